#include "core/frameworks/tensorflow/place/pv-replica-setter.h"

#include "core/device/pv-device-spec.h"

/* The fields that the node already sets win. What nothing can read stays, for the placer to report. */
static const char *
choose_task (const char *request, gboolean is_parameter, guint n_tasks, guint *turn)
{
  g_autofree char *outer = NULL;
  PvDeviceSpec own;

  if (!pv_device_spec_parse_stored (request, &own))
    return request;
  if (!is_parameter || (own.field[PV_FIELD_JOB] && !g_str_equal (own.field[PV_FIELD_JOB], "ps")))
    return pv_device_spec_nest ("/job:worker", &own);

  outer = g_strdup_printf ("/job:ps/task:%u", (*turn)++ % n_tasks);
  return pv_device_spec_nest (outer, &own);
}

static guint
find_partner (const PvGraph *graph, guint node)
{
  const char *label;

  for (guint cursor = 0; (label = pv_node_next_colocation (graph->nodes[node], &cursor));)
    if (pv_graph_find (graph, label) != PV_NONE && pv_graph_find (graph, label) != node)
      return pv_graph_find (graph, label);
  return PV_NONE;
}

void
pv_requests_spread_variables (const char **requests, const PvTyping *typing, const PvGraph *file,
                              guint n_tasks)
{
  const char *on_worker = g_intern_static_string ("/job:worker");
  guint turn = 0;

  for (guint i = 0; i < file->n_nodes; i++)
    {
      guint node = pv_graph_find (typing->graph, file->nodes[i]->name);
      gboolean is_parameter = pv_typing_has_role (typing, node, PV_ROLE_PARAMETER);

      if (is_parameter || requests[node][0])
        requests[node] = choose_task (requests[node], is_parameter, n_tasks, &turn);
      else
        requests[node] = on_worker;
    }
  for (guint i = 0; i < file->n_nodes; i++)
    {
      guint node = pv_graph_find (typing->graph, file->nodes[i]->name);
      guint partner = find_partner (typing->graph, node);

      if (partner != PV_NONE)
        requests[node] = requests[partner];
    }
}
