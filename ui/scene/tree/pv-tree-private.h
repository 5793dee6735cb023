/* The steps of building a tree. */
#pragma once

#include "ui/scene/tree/pv-tree.h"

/* A child with more links than this, in or out, is a hub. */
#define PV_MAX_DEGREE 12

/* Takes an array of PvItem that know their names and their parents, and fills in the rest. */
void pv_tree_take_items (PvTree *self, GArray *items);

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
