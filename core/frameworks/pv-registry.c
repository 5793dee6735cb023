#include "core/frameworks/pv-framework.h"
#include "core/frameworks/tensorflow/pv-tensorflow.h"
#include "core/frameworks/workload/pv-workloads.h"

/* The default is the first. */
static const PvFramework *const frameworks[] = { &pv_tensorflow, &pv_workloads };

const PvFramework *
pv_framework_get_default (void)
{
  return frameworks[0];
}

PvGraph *
pv_framework_adopt_graph (PvGraph *graph)
{
  PvLibrary library = graph->library;

  for (guint i = 0; i < G_N_ELEMENTS (frameworks); i++)
    if (frameworks[i]->claims && frameworks[i]->claims (graph))
      library.ops = frameworks[i]->get_ops ();
  if (library.ops == graph->library.ops)
    return pv_graph_ref (graph);
  return pv_graph_new (graph->arena, graph->nodes, graph->n_nodes, &library, NULL);
}
