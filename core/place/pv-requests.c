#include "core/place/pv-requests.h"

/* By name alone, whatever the node is part of. */
static const char **
apply_by_name (const PvGraph *graph, const PvPins *pins)
{
  g_autofree PvPinned *names = g_new (PvPinned, graph->n_nodes + 1);
  const char **requests = g_new (const char *, graph->n_nodes + 1);

  for (guint i = 0; i < graph->n_nodes; i++)
    {
      names[i] = pv_node_get_pinned (graph->nodes[i]);
      requests[i] = graph->nodes[i]->device;
    }
  pv_pins_apply (pins, graph->n_nodes, names, requests);
  return requests;
}

static void
add_function_pin (GHashTable *by_function, const PvFunctionDef *function, PvPin pin)
{
  GArray *pins = g_hash_table_lookup (by_function, function);

  if (!pins)
    {
      pins = g_array_new (FALSE, FALSE, sizeof (PvPin));
      g_hash_table_insert (by_function, (gpointer) function, pins);
    }
  g_array_append_val (pins, pin);
}

/* A pin under the name of a call is one on the nodes of its function. A branch or a loop's body has no device
 * of its own, so a pin on one is on all its nodes. */
static void
sort_into_functions (const PvGraph *graph, const PvPin *pin, GHashTable *by_function)
{
  g_autofree char *scope = g_strdup (pin->scope);
  const PvFunctionDef *function = g_hash_table_lookup (graph->expansion->bodies, scope);

  if (function && !pin->node_only && pv_graph_is_helper (graph, pv_graph_find (graph, scope)))
    add_function_pin (by_function, function, (PvPin){ .scope = "", .spec = pin->spec });
  for (char *slash = strrchr (scope, '/'); slash; slash = strrchr (scope, '/'))
    {
      PvPin inner = { .scope = pin->scope + (slash - scope) + 1,
                      .spec = pin->spec,
                      .node_only = pin->node_only };

      *slash = '\0';
      function = g_hash_table_lookup (graph->expansion->bodies, scope);
      if (function)
        add_function_pin (by_function, function, inner);
    }
}

/* A new table from each function with pins to the requests of its body. */
static GHashTable *
apply_to_functions (const PvGraph *graph, const PvPins *pins)
{
  g_autoptr (GHashTable) by_function =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref);
  GHashTable *requests = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  GHashTableIter iter;
  gpointer function;
  gpointer list;

  for (guint i = 0; i < pv_pins_get_n_pins (pins); i++)
    sort_into_functions (graph, pv_pins_get_pin (pins, i), by_function);

  g_hash_table_iter_init (&iter, by_function);
  while (g_hash_table_iter_next (&iter, &function, &list))
    {
      g_autoptr (PvPins) own = pv_pins_new_from_array (list);

      g_hash_table_insert (requests, function, apply_by_name (((const PvFunctionDef *) function)->body, own));
    }
  return requests;
}

const char **
pv_requests_new_own (const PvGraph *graph, const PvPins *pins)
{
  g_autoptr (GHashTable) of_functions = NULL;
  const char **requests = apply_by_name (graph, pins);

  if (!graph->expansion)
    return requests;

  of_functions = apply_to_functions (graph, pins);
  for (guint node = 0; node < graph->n_nodes; node++)
    if (!pv_graph_is_top_level (graph, node))
      {
        const PvLineage *lineage = pv_graph_get_lineage (graph, node);
        const char **of_body = g_hash_table_lookup (of_functions, lineage->function);

        requests[node] = of_body ? of_body[lineage->index] : graph->nodes[node]->device;
      }
  return requests;
}

static const char *
fill_gaps (const char *own, const char *outer)
{
  g_autofree char *merged = NULL;
  PvDeviceName name;
  PvDeviceName inner;

  if (!own[0])
    return outer;
  if (!pv_device_name_parse (outer, &name) || !pv_device_name_parse (own, &inner))
    return own;
  pv_device_name_overwrite (&name, &inner);
  merged = pv_device_name_to_string (&name);
  return g_intern_string (merged);
}

const char **
pv_requests_inherit (const char **requests, const PvGraph *graph)
{
  if (!graph->expansion)
    return requests;

  for (guint i = 0; i < graph->n_nodes; i++)
    {
      guint node = graph->expansion->by_age[i];
      const PvLineage *lineage = pv_graph_get_lineage (graph, node);

      switch (lineage->inheritance)
        {
        case PV_INHERITS_NOTHING:
          break;
        case PV_INHERITS_GAPS:
          requests[node] = fill_gaps (requests[node], requests[lineage->device_source]);
          break;
        case PV_INHERITS_ALL:
          requests[node] = requests[lineage->device_source];
          break;
        }
    }
  return requests;
}

const char **
pv_requests_new (const PvGraph *graph, const PvPins *pins)
{
  return pv_requests_inherit (pv_requests_new_own (graph, pins), graph);
}

gboolean
pv_requests_survive_widening (const PvGraph *graph, const PvPins *pins)
{
  g_autoptr (GArray) array = pv_pins_dup_array (pins);
  g_autoptr (PvPins) widened = NULL;
  g_autofree const char **before = pv_requests_new (graph, pins);
  g_autofree const char **after = NULL;

  for (guint i = 0; i < array->len; i++)
    g_array_index (array, PvPin, i).node_only = FALSE;
  widened = pv_pins_new_from_array (array);
  after = pv_requests_new (graph, widened);
  return memcmp (before, after, graph->n_nodes * sizeof *before) == 0;
}

/* A pin that sets this overwrites every field, and no file has it. */
#define MARKER "/job:-/replica:0/task:0/device:-:0"

guint8 *
pv_requests_find_covered (const PvGraph *graph, const GArray *scopes)
{
  g_autoptr (GArray) marking = g_array_copy ((GArray *) scopes);
  g_autoptr (PvPins) pins = NULL;
  g_autofree const char **requests = NULL;
  const char *marker = g_intern_static_string (MARKER);
  guint8 *is_covered = g_new0 (guint8, graph->n_nodes + 1);

  for (guint i = 0; i < marking->len; i++)
    g_array_index (marking, PvPin, i).spec = marker;
  pins = pv_pins_new_from_array (marking);
  requests = apply_by_name (graph, pins);
  for (guint i = 0; i < graph->n_nodes; i++)
    is_covered[i] = requests[i] == marker;
  return is_covered;
}
