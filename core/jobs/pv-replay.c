#include "core/jobs/pv-replay.h"

#include "core/base/pv-text.h"
#include "core/jobs/pv-execution.h"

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
pv_replay (const PvStudy *study, guint64 seed, gboolean allows_tf32, const GArray *fetches,
           GCancellable *cancellable, GError **error)
{
  PvExecution execution = { .fetches = fetches, .n_steps = 1, .seed = seed, .allows_tf32 = allows_tf32 };
  g_autoptr (PvOutcome) outcome =
      pv_execute (study, &execution, &(PvExecutionListener){ .cancellable = cancellable });

  if (g_cancellable_set_error_if_cancelled (cancellable, error))
    return NULL;
  if (outcome->problems->len > 0)
    {
      g_set_error_literal (error, PV_ERROR, PV_ERROR_RUN, pv_problems_get (outcome->problems, 0)->message);
      return NULL;
    }

  for (guint i = 0; i < fetches->len; i++)
    if (!outcome->results->pdata[i])
      {
        pv_node_set_error (study->graph->nodes[g_array_index (fetches, PvFetch, i).tensor.node], error,
                           PV_ERROR_RUN, _ ("it has no value, because its branch was not taken"));
        return NULL;
      }
  return g_ptr_array_ref (outcome->results);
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
