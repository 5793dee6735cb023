#include "core/jobs/pv-replay.h"

#include "core/base/pv-text.h"
#include "core/jobs/pv-production.h"

static gboolean
lies_in_loop (const PvGraph *graph, guint node)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  while (!pv_graph_is_top_level (graph, node))
    {
      node = pv_graph_get_lineage (graph, node)->owner;
      if (graph->library.ops->list_bodies (graph, pv_graph_get_lineage (graph, node)->written, names)
          == PV_CALLING_LOOP)
        return TRUE;
    }
  return FALSE;
}

gboolean
pv_replay_can_fetch (const PvStudy *study, PvEndpoint tensor)
{
  if (lies_in_loop (study->graph, tensor.node))
    return FALSE;
  return pv_dtype_is_in (pv_shapes_get (study->shapes, tensor)->dtype, PV_ANY_MOVABLE)
         && (study->step->runs[tensor.node]
             || study->step->is_fed[pv_typing_get_tensor_id (study->typing, tensor)]);
}

GPtrArray *
pv_replay (const PvStudy *study, guint64 seed, const GArray *fetches, GCancellable *cancellable,
           GError **error)
{
  g_autoptr (GArray) problems = pv_problems_new ();
  g_autoptr (PvProduction) production = pv_production_new (study, fetches, seed, problems);
  g_autoptr (GPtrArray) results = g_ptr_array_new_with_free_func ((GDestroyNotify) pv_tensor_unref);
  PvExecutorCallbacks callbacks = { .cancellable = cancellable };

  if (!production)
    {
      g_set_error_literal (error, PV_ERROR, PV_ERROR_RUN, pv_problems_get (problems, 0)->message);
      return NULL;
    }
  if (!pv_executor_set_up (production->executor, &callbacks, error)
      || !pv_executor_step (production->executor, &callbacks, error))
    return NULL;

  for (guint i = 0; i < fetches->len; i++)
    {
      PvTensor *result = pv_executor_dup_result (production->executor, i);

      if (!result)
        {
          pv_node_set_error (study->graph->nodes[g_array_index (fetches, PvFetch, i).tensor.node], error,
                             PV_ERROR_RUN, _ ("it has no value, because its branch was not taken"));
          return NULL;
        }
      g_ptr_array_add (results, result);
    }
  return g_steal_pointer (&results);
}

guint
pv_replay_find_cpu (const PvStudy *study)
{
  const PvDevice *cpu;
  PvDeviceName name;

  pv_device_name_parse ("/device:CPU", &name);
  cpu = pv_machine_find (study->machine, &name);
  return cpu ? (guint) (cpu - study->machine->devices) : PV_NONE;
}

char *
pv_replay_describe_copy (const PvStudy *study, const PvFetch *fetch, const PvTensor *arrived)
{
  g_autofree char *name = pv_graph_dup_tensor_name (study->graph, fetch->tensor);
  g_autofree char *size = pv_text_size ((gint64) g_bytes_get_size (arrived->data));

  return g_strdup_printf (_ ("Copy %s  %s -> %s  %s  (on request)"), name,
                          pv_placement_get_device (study->placement, fetch->tensor.node)->label,
                          study->machine->devices[fetch->device].label, size);
}
