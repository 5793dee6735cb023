/* A graph that is being edited. It shares every node that it does not change with the graph that it began as.
 */
#pragma once

#include "core/graph/pv-graph.h"

typedef struct
{
  PvGraph *base;
  PvArena *arena; /* for the values that go into its nodes */

  /*< private >*/
  GPtrArray *nodes; /* NULL where one was removed */
  GHashTable *by_name;
  GHashTable *owned;
} PvDraft;

PvDraft *pv_draft_new (PvGraph *base);
void pv_draft_free (PvDraft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvDraft, pv_draft_free)

/* Fails on a repeated name, on an input that names no node, and on a cycle that is no loop. */
PvGraph *pv_draft_finish (PvDraft *self, GError **error);

/* Both give NULL if there is no such node. Nodes are found by the names that they began with. */
const PvNode *pv_draft_get (const PvDraft *self, const char *name);
PvNode *pv_draft_touch (PvDraft *self, const char *name);

/* Copies the struct, and returns the copy. What it points to must last as long as the arena. */
PvNode *pv_draft_add (PvDraft *self, const PvNode *node);
void pv_draft_remove (PvDraft *self, const char *name);

/* These take a node from pv_draft_touch() or pv_draft_add(), and copy the names that they are given. */
void pv_draft_set_attr (PvDraft *self, PvNode *node, const char *name, PvValue value);
void pv_draft_remove_attr (PvDraft *self, PvNode *node, const char *name);
void pv_draft_set_input (PvDraft *self, PvNode *node, guint index, PvInput input);
void pv_draft_insert_input (PvDraft *self, PvNode *node, guint index, PvInput input);
void pv_draft_remove_input (PvDraft *self, PvNode *node, guint index);
