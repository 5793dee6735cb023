/* The steps of building a tree. */
#pragma once

#include "ui/scene/tree/pv-tree.h"

/* A child with more links than this, in or out, is a hub. */
#define PV_MAX_DEGREE 12

/* Of the chips of one node. */
#define PV_MAX_ROWS 6

/* Borrows an empty array of PvItem. A tree uses two in turn, since fresh memory is slow to get. */
GArray *pv_tree_get_spare_items (PvTree *self);

/* Lets go of that array, and returns @self. */
PvTree *pv_tree_finish (PvTree *self);

/* Makes @items, either of its two arrays, those of the tree. They know their names and their parents, and
 * this fills in all but the links. */
void pv_tree_take_items (PvTree *self, GArray *items);

/* A new tree of the name scopes alone, with neither chips nor links. */
PvTree *pv_tree_new_bare (PvTyping *typing, const guint8 *is_hidden);

/* A copy of @item with only what pv_tree_take_items() needs. */
PvItem pv_item_copy_bare (const PvItem *item);

/* An automatic group called @label, in the item @parent of @self. Its name is one that no group has yet. */
PvItem pv_tree_make_automatic_group (PvTree *self, guint parent, const char *label);

/* Whether some child of @group is a layer, or is made of layers. */
gboolean pv_tree_holds_layers (const PvTree *self, const PvItem *group);

/* pv-tree-links.c: makes the links, by lifting each edge to the lowest group that holds both its ends. */
void pv_tree_lift_edges (PvTree *self);

/* pv-tree-crowds.c: adds automatic groups, level by level, until no group has too many children. */
void pv_tree_group_crowds (PvTree *self, GHashTable *positions);

/* pv-bins-by-name.c: puts a number into @bins for each child of @group, the same for those whose labels start
 * alike. FALSE unless those starts follow the flow of data. */
gboolean pv_bin_by_name (const PvTree *tree, const PvItem *group, guint *bins);

/* pv-bins-by-links.c: puts a number into @bins for each child of @group, the same for those that are closely
 * linked. */
void pv_bin_by_links (const PvTree *tree, const PvItem *group, guint *bins);

/* The length of the whole words at the start of two labels that they share, with the separator after them. */
gsize pv_labels_measure_shared (const char *a, const char *b, gsize most);
