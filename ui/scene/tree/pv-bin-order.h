/* Keeps the children of a group in topological order while they are merged into bins, and refuses the merges
 * that could make a loop where the graph has none. Children are given by their position. */
#pragma once

#include "ui/scene/tree/pv-tree.h"

typedef struct PvBinOrder PvBinOrder;

/* A new order, in which each child of @group is a bin of its own. */
PvBinOrder *pv_bin_order_new (const PvTree *tree, const PvItem *group);
void pv_bin_order_free (PvBinOrder *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvBinOrder, pv_bin_order_free)

/* The child that stands for the bin that holds @child. */
guint pv_bin_order_find_leader (PvBinOrder *self, guint child);

/* Merges two bins. Both arguments are leaders, and @leader stays one. FALSE, with nothing changed, if some
 * bin may lie between them. */
gboolean pv_bin_order_merge (PvBinOrder *self, guint leader, guint other);
