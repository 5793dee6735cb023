#include <string.h>

#include "core/base/pv-text.h"
#include "core/document/pv-edit.h"
#include "core/graph/pv-scope-index.h"
#include "core/ops/pv-op.h"

gboolean
pv_edit_check_node (const PvGraph *graph, const char *name, GError **error)
{
  if (pv_graph_find (graph, name) != PV_NONE)
    return TRUE;
  if (graph->library.functions)
    return pv_fail (
        error, PV_ERROR_USAGE,
        _ ("'%s' is not one of the graph's own nodes. Those of a function can be pinned, but not edited"),
        name);
  return pv_fail (error, PV_ERROR_USAGE, _ ("the graph has no node named '%s'"), name);
}

PvNode *
pv_edit_touch (PvDraft *draft, const char *name, GError **error)
{
  if (!pv_edit_check_node (draft->base, name, error))
    return NULL;
  return pv_draft_touch (draft, name);
}

PvDocument *
pv_edit_finish (const PvDocument *self, PvDraft *draft, GError **error)
{
  PvGraph *graph = pv_draft_finish (draft, error);
  PvDocument *document;

  if (!graph)
    return NULL;
  document = pv_document_copy (self);
  pv_document_take_graph (document, graph);
  return document;
}

char *
pv_edit_dup_free_name (const PvDraft *draft, const char *wish)
{
  g_autoptr (PvScopeIndex) existing = pv_scope_index_new (draft->base);
  char *name = g_strdup (wish);

  for (guint serial = 1; pv_draft_get (draft, name) || pv_scope_index_has (existing, name); serial++)
    {
      g_free (name);
      name = g_strdup_printf ("%s_%u", wish, serial);
    }
  return name;
}

gboolean
pv_edit_check_drawable (const PvDocument *self, GError **error)
{
  if (!pv_graph_is_drawable (self->graph))
    return pv_fail (error, PV_ERROR_USAGE, _ ("the models of %s can be pinned, but not edited"),
                    pv_graph_get_framework (self->graph)->title);
  return TRUE;
}

PvDocument *
pv_edit_add_node (const PvDocument *self, const char *op, const char *scope, const char **name,
                  GError **error)
{
  g_autoptr (PvDraft) draft = pv_draft_new (self->graph);
  g_autofree char *wish = g_strconcat (scope, scope[0] ? "/" : "", op + strspn (op, "_"), NULL);
  g_autofree char *free_name = pv_edit_dup_free_name (draft, wish);
  g_autofree char *tensor = pv_dup_feed_name (free_name);
  const PvOpDef *def = pv_graph_find_op_def (draft->base, op);
  PvDocument *document;
  PvNode *node;

  if (!pv_edit_check_drawable (self, error))
    return NULL;
  g_return_val_if_fail (def, NULL);

  node = pv_draft_add (draft, &(PvNode){ .name = pv_arena_strdup (draft->arena, free_name),
                                         .op = def->name,
                                         .device = g_intern_static_string (""),
                                         .origin = PV_NO_ORIGIN });
  pv_edit_equip (draft, node, def);
  *name = node->name;
  document = pv_edit_finish (self, draft, error);
  if (document && (def->roles & PV_ROLE_PLACEHOLDER))
    pv_document_set_feed (document, tensor, &(PvFeedSpec){ .kind = PV_FEED_RANDOM, .seed = 1 });
  return document;
}

static char *
keep_unless_removed (const char *name, gboolean is_node, gpointer data)
{
  const PvDraft *draft = data;
  gboolean is_removed = pv_graph_find (draft->base, name) != PV_NONE && !pv_draft_get (draft, name);

  return is_removed ? NULL : g_strdup (name);
}

/* A name under that of a node may be in the body of a call. */
static gboolean
may_be_in_body (const PvGraph *graph, const char *name)
{
  g_autofree char *scope = g_strdup (name);

  if (!graph->library.functions)
    return FALSE;
  for (char *slash = strrchr (scope, '/'); slash; slash = strrchr (scope, '/'))
    {
      *slash = '\0';
      if (pv_graph_find (graph, scope) != PV_NONE)
        return TRUE;
    }
  return FALSE;
}

typedef struct
{
  const PvGraph *graph;
  const PvScopeIndex *scopes;
} Remains;

static char *
keep_if_present (const char *name, gboolean is_node, gpointer data)
{
  const Remains *remains = data;
  gboolean is_present =
      is_node ? pv_graph_find (remains->graph, name) != PV_NONE : pv_scope_index_has (remains->scopes, name);

  return is_present || may_be_in_body (remains->graph, name) ? g_strdup (name) : NULL;
}

static void
forget_what_is_gone (PvDocument *document)
{
  g_autoptr (PvScopeIndex) scopes = pv_scope_index_new (document->graph);

  pv_document_follow_names (document, keep_if_present,
                            &(Remains){ .graph = document->graph, .scopes = scopes });
}

static gboolean
refers_to_removed (const PvDraft *draft, const PvNode *node)
{
  const char *label;

  for (guint i = 0; i < node->n_inputs; i++)
    if (node->inputs[i].node && !pv_draft_get (draft, node->inputs[i].node))
      return TRUE;
  for (guint cursor = 0; (label = pv_node_next_colocation (node, &cursor));)
    if (!pv_draft_get (draft, label))
      return TRUE;
  return FALSE;
}

PvDocument *
pv_edit_delete (const PvDocument *self, const GArray *scopes, GError **error)
{
  g_autoptr (PvDraft) draft = pv_draft_new (self->graph);
  g_autofree guint8 *is_covered = pv_requests_find_covered (self->graph, scopes);
  PvDocument *document;

  for (guint i = 0; i < self->graph->n_nodes; i++)
    if (is_covered[i])
      pv_draft_remove (draft, self->graph->nodes[i]->name);
  for (guint i = 0; i < self->graph->n_nodes; i++)
    if (!is_covered[i] && refers_to_removed (draft, self->graph->nodes[i]))
      pv_edit_map_names (draft, pv_draft_touch (draft, self->graph->nodes[i]->name), keep_unless_removed,
                         draft);

  document = pv_edit_finish (self, draft, error);
  if (document)
    forget_what_is_gone (document);
  return document;
}
