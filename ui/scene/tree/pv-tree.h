/* The graph as a tree of name scopes, with each edge lifted to the lowest group that holds both its ends. */
#pragma once

#include <stdbool.h>

#include "core/document/pv-document.h"

#define PV_ROOT 0u

typedef enum
{
  PV_ITEM_GROUP,
  PV_ITEM_NODE,
  PV_ITEM_CHIP, /* a constant or a weight, folded into the node that is its parent */
} PvItemKind;

/* What an item stands for in a folded tree. */
typedef enum
{
  PV_FOLD_NONE,
  PV_FOLD_LAYER,
  PV_FOLD_BLOCK,  /* layers whose names start alike */
  PV_FOLD_SERIES, /* layers or blocks that are alike */
  PV_FOLD_FRAME, /* a loop, a condition or a compiled call that holds most of the model, and so starts open */
  PV_FOLD_ASIDE, /* what a training step does for all layers at once; its edges are set aside */
} PvFold;

/* All the edges from one child of a group to another. */
typedef struct
{
  guint from;
  guint to;
  guint n_edges;
  gboolean carries_data;
  gboolean is_set_aside; /* one end is a hub, whose edges would ruin the picture */
} PvLink;

/* There is one for each node, and building a tree copies them several times, so the flags are small. */
typedef struct
{
  const char *name;
  const char *label; /* the end of the name, after its parent's */
  guint node;        /* PV_NONE for a group */
  guint parent;
  guint depth;
  guint position;  /* among its parent's children */
  guint *children; /* in the order of their first nodes */
  guint n_children;
  guint n_rows;   /* of a node: its first children, the chips that are drawn */
  guint n_nodes;  /* at any depth */
  guint n_listed; /* those of them that counts for people include */
  guint *links;   /* between its children */
  guint n_links;
  PvItemKind kind : 8;
  PvFold fold : 8;
  bool reads_outside; /* data comes to it from outside its parent */
  bool feeds_outside;
  bool is_source_hub;   /* a hub that reads from none of its siblings */
  bool is_automatic;    /* a group that is no name scope, but a part of one that has too many children */
  bool is_auto_grouped; /* an automatic group, or the scope of some; it cannot be arranged by hand */
  bool is_silent;       /* a chip that has no row of its own: the read of a weight, or the tail of a call */
} PvItem;

/* Immutable. It stays the same when devices change. A parent comes before its children. */
typedef struct
{
  PvTyping *typing;
  PvItem *items;
  guint n_items;
  PvLink *links;
  guint n_links;
  guint *item_of_node; /* PV_ROOT for one that is left out */
  guint *link_of_edge; /* by shown edge; PV_NONE within one node, and where an end is left out */
  GHashTable *groups;  /* name to item */
  gboolean is_folded;

  /*< private >*/
  GArray *store; /* of the items */
  GArray *spare; /* for the next version of them, while the tree is being built */
  PvArena *arena;
  PvArena *lists; /* what changes when a level of automatic groups is added */
} PvTree;

/* Any thread. A new tree, which keeps @typing alive. A scope that holds only one thing is no group, unless it
 * has one of the @positions. @is_hidden flags the nodes to leave out beside the helpers, and may be NULL. If
 * @is_flat there are no automatic groups. */
PvTree *pv_tree_new (PvTyping *typing, GHashTable *positions, const guint8 *is_hidden, gboolean is_flat);

PvTree *pv_tree_ref (PvTree *self);
void pv_tree_unref (PvTree *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvTree, pv_tree_unref)

/* The ancestor of @item, or the item itself, that is a child of @group. */
guint pv_tree_get_child_towards (const PvTree *self, guint group, guint item);

/* The lowest item that holds both @a and @b, or is one of them and holds the other. */
guint pv_tree_get_common_ancestor (const PvTree *self, guint a, guint b);

/* @item, or for a chip the node that has it. */
guint pv_tree_get_host (const PvTree *self, guint item);

/* A new array with a flag for each node, set for those that lie in the items with a flag in @is_chosen. */
guint8 *pv_tree_dup_held_flags (const PvTree *self, const guint8 *is_chosen);

/* What a pin on the item covers, unless it is an automatic group. */
PvPin pv_tree_get_scope (const PvTree *self, guint item);

/* Adds what a pin on @item covers to @scopes, an array of PvPin that borrow their names from the tree. For an
 * automatic group, it adds one for each member. */
void pv_tree_add_scopes (const PvTree *self, guint item, GArray *scopes);

/* Whether @node is left out of the tree. */
static inline gboolean
pv_tree_hides (const PvTree *self, guint node)
{
  return self->item_of_node[node] == PV_ROOT;
}

/* A new array with a flag for each item that is open. @choices is the table of a PvView. Where it is silent,
 * the groups of a small graph are open, and those that hold nearly everything. */
guint8 *pv_tree_dup_open_flags (const PvTree *self, GHashTable *choices);

/* Opens the groups that hold @item. FALSE if they were open already. */
gboolean pv_tree_reveal (const PvTree *self, guint item, guint8 *is_open);

/* Opens a scope, and the groups that hold it. In a folded tree it may lie in several places. */
void pv_tree_open_scope (const PvTree *self, const char *scope, guint8 *is_open);
