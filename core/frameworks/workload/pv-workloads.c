#include "core/frameworks/workload/pv-workloads.h"

#include "core/frameworks/workload/pv-given.h"

/* Ordinary ops can be drawn into a workload. */
static gpointer
extend_default_ops (gpointer ops)
{
  *(PvOpSet *) ops = *pv_framework_get_default ()->get_ops ();
  ((PvOpSet *) ops)->find_given_costs = pv_node_find_given_costs;
  return ops;
}

static const PvOpSet *
get_ops (void)
{
  static GOnce once = G_ONCE_INIT;
  static PvOpSet ops;

  return g_once (&once, extend_default_ops, &ops);
}

/* A workload may have been saved as a document or exported as DOT. */
static gboolean
claims (const PvGraph *graph)
{
  for (guint i = 0; i < graph->n_nodes; i++)
    if (pv_node_find_given_costs (graph->nodes[i]))
      return TRUE;
  return FALSE;
}

const PvFramework pv_workloads = {
  .id = "workload",
  .get_ops = get_ops,
  .claims = claims,
};
