/* Changes to a tree, which are gathered and then made all at once. Until then the tree stays as it was, and
 * its items keep their numbers. */
#pragma once

#include "core/study/pv-study.h"
#include "ui/scene/tree/pv-tree-private.h"

typedef struct
{
  PvTree *tree;
  const PvLayerMap *layers;

  /*< private >*/
  GArray *items;         /* PvItem: those of the tree, and then the new groups */
  GByteArray *dissolved; /* a flag for each item */
} PvRegrouping;

/* A regrouping of @tree that changes nothing yet. It has to be committed. */
PvRegrouping pv_regrouping_begin (PvTree *tree, const PvLayerMap *layers);

/* Borrows @item as it will be, until the next group is added. Its parent, kind, label and fold may be
 * changed. */
static inline PvItem *
pv_regrouping_edit (PvRegrouping *self, guint item)
{
  return &g_array_index (self->items, PvItem, item);
}

/* Adds an automatic group to @parent, which may be new itself, and returns its number. */
guint pv_regrouping_add_group (PvRegrouping *self, guint parent, const char *label, PvFold fold);

/* Makes the children of @group take its place. */
void pv_regrouping_dissolve (PvRegrouping *self, guint group);

/* Makes the changes, drops the groups that are left empty, and puts the children of each group into the order
 * of the forward pass. The tree then has no links. */
void pv_regrouping_commit (PvRegrouping *self);

/* Whether any item has been added, dissolved or given another parent or fold. */
gboolean pv_regrouping_has_changes (const PvRegrouping *self);
