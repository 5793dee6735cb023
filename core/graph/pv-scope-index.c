#include "core/graph/pv-scope-index.h"

#include <string.h>

#include "core/base/pv-hash.h"

struct PvScopeIndex
{
  const PvGraph *graph;
  GHashTable *scopes; /* those that have a node under them */
};

/* From the inside out, since a scope that is known has brought those around it along. */
static void
add_scopes_around (GHashTable *scopes, const char *name)
{
  g_autofree char *scope = g_strdup (name);

  for (char *slash = strrchr (scope, '/'); slash; slash = strrchr (scope, '/'))
    {
      *slash = '\0';
      if (g_hash_table_contains (scopes, scope))
        return;
      g_hash_table_add (scopes, g_strdup (scope));
    }
}

PvScopeIndex *
pv_scope_index_new (const PvGraph *graph)
{
  PvScopeIndex *self = g_new (PvScopeIndex, 1);

  self->graph = graph;
  self->scopes = g_hash_table_new_full (pv_hash_name, g_str_equal, g_free, NULL);
  for (guint i = 0; i < graph->n_nodes; i++)
    {
      const PvNode *node = graph->nodes[i];

      add_scopes_around (self->scopes, node->name);
      if (!node->path)
        continue;
      add_scopes_around (self->scopes, node->path);
      g_hash_table_add (self->scopes, g_strdup (node->path));
    }
  return self;
}

void
pv_scope_index_free (PvScopeIndex *self)
{
  g_hash_table_unref (self->scopes);
  g_free (self);
}

gboolean
pv_scope_index_has (const PvScopeIndex *self, const char *scope)
{
  if (scope[0] == '\0')
    return self->graph->n_nodes > 0;
  return pv_graph_find (self->graph, scope) != PV_NONE || g_hash_table_contains (self->scopes, scope);
}
