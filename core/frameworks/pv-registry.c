#include "core/frameworks/pv-framework.h"
#include "core/frameworks/tensorflow/pv-tensorflow.h"
#include "core/frameworks/workload/pv-workloads.h"

/* The default is the first. */
static const PvFramework *(*const registry[]) (void) = { pv_tensorflow_get, pv_workloads_get };

const PvFramework *
pv_framework_get (guint index)
{
  return index < G_N_ELEMENTS (registry) ? registry[index]() : NULL;
}

const PvFramework *
pv_framework_get_default (void)
{
  return pv_framework_get (0);
}

const PvFramework *
pv_graph_get_framework (const PvGraph *graph)
{
  for (guint i = 0; pv_framework_get (i); i++)
    if (pv_framework_get (i)->ops == graph->library.ops)
      return pv_framework_get (i);
  g_assert_not_reached ();
}

PvGraph *
pv_framework_adopt_graph (PvGraph *graph)
{
  PvLibrary library = graph->library;

  for (guint i = 0; pv_framework_get (i); i++)
    {
      const PvFramework *framework = pv_framework_get (i);

      if (framework->claims && framework->claims (graph))
        library.ops = framework->ops;
    }
  if (library.ops == graph->library.ops)
    return pv_graph_ref (graph);
  return pv_graph_new (graph->arena, graph->nodes, graph->n_nodes, &library, NULL);
}
