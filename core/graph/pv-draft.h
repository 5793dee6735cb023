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

/* A draft, owned by the caller, that starts with the nodes of @base and keeps it alive. */
PvDraft *pv_draft_new (PvGraph *base);
void pv_draft_free (PvDraft *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvDraft, pv_draft_free)

/* The graph as edited, owned by the caller. Fails on a repeated name, on an input that names no node, and on
 * a cycle that is no loop. */
PvGraph *pv_draft_finish (PvDraft *self, GError **error);

/* Borrows the node that began with @name, even if it has been renamed since; NULL if there is none. */
const PvNode *pv_draft_get (const PvDraft *self, const char *name);

/* The draft's own copy of the node that began with @name, which may be changed; NULL if there is none. */
PvNode *pv_draft_touch (PvDraft *self, const char *name);

/* Adds a shallow copy of @node, and returns the copy. What it points to must last as long as the arena. */
PvNode *pv_draft_add (PvDraft *self, const PvNode *node);

/* Removes the node that began with @name, which must exist. Inputs that read it stay as they are. */
void pv_draft_remove (PvDraft *self, const char *name);

/* Adds or replaces an attribute of @node, which is from pv_draft_touch() or pv_draft_add(). Copies @name, but
 * not what @value points to. */
void pv_draft_set_attr (PvDraft *self, PvNode *node, const char *name, PvValue value);

/* Removes an attribute, if it is there, from @node, which is from pv_draft_touch() or pv_draft_add(). */
void pv_draft_remove_attr (PvDraft *self, PvNode *node, const char *name);

/* Replaces an input of @node, which is from pv_draft_touch() or pv_draft_add(). Copies the name in @input. */
void pv_draft_set_input (PvDraft *self, PvNode *node, guint index, PvInput input);

/* Inserts an input into @node, which is from pv_draft_touch() or pv_draft_add(). Copies the name in @input.
 */
void pv_draft_insert_input (PvDraft *self, PvNode *node, guint index, PvInput input);

/* Removes an input from @node, which is from pv_draft_touch() or pv_draft_add(). */
void pv_draft_remove_input (PvDraft *self, PvNode *node, guint index);
