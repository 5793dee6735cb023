/* Which function a node or a scope of a study lies in. */
#include <string.h>

#include "core/study/pv-study.h"

static const PvFunctionDef *
find_enclosing_function (const PvGraph *graph, const char *name)
{
  g_autofree char *scope = g_strdup (name);

  for (char *slash = strrchr (scope, '/'); slash; slash = strrchr (scope, '/'))
    {
      const PvFunctionDef *function;

      *slash = '\0';
      function = g_hash_table_lookup (graph->expansion->bodies, scope);
      if (function)
        return function;
    }
  return NULL;
}

const PvFunctionDef *
pv_study_find_function (const PvStudy *self, const char *name)
{
  const PvGraph *graph = self->graph;
  guint node = pv_graph_find (graph, name);

  if (!graph->expansion)
    return NULL;
  if (node == PV_NONE)
    return find_enclosing_function (graph, name);
  if (pv_graph_is_helper (graph, node))
    return g_hash_table_lookup (graph->expansion->bodies, name);
  return pv_graph_get_lineage (graph, node)->function;
}

char *
pv_study_dup_shared_function_note (const PvStudy *self, const char *name)
{
  const PvFunctionDef *function = pv_study_find_function (self, name);
  g_autoptr (GList) called = NULL;
  guint n_callers = 0;

  if (!function)
    return NULL;

  called = g_hash_table_get_values (self->graph->expansion->bodies);
  for (const GList *item = called; item; item = item->next)
    if (item->data == function)
      n_callers++;
  if (n_callers <= 1)
    return NULL;
  return g_strdup_printf (_ ("Its function has %u callers, and a pin in it affects them all."), n_callers);
}
