#include "core/jobs/pv-replay.h"

#include "core/base/pv-text.h"
#include "core/run/pv-executor.h"

gboolean
pv_replay_can_fetch (const PvStudy *study, PvEndpoint tensor)
{
  return pv_shapes_get (study->shapes, tensor)->dtype != PV_DTYPE_RESOURCE
         && (study->step->runs[tensor.node]
             || study->step->is_fed[pv_typing_get_tensor_id (study->typing, tensor)]);
}

GPtrArray *
pv_replay (const PvStudy *study, guint64 seed, const GArray *fetches, GCancellable *cancellable,
           GError **error)
{
  g_autoptr (GArray) problems = pv_problems_new ();
  g_autoptr (PvProgram) program = pv_study_plan (study, fetches, seed, cancellable, problems);
  GPtrArray *results;

  if (!program)
    {
      g_set_error_literal (error, PV_ERROR, PV_ERROR_RUN, pv_problems_get (problems, 0)->message);
      return NULL;
    }
  results = pv_execute (study->placement, program, cancellable, error);
  if (!results)
    return NULL;

  /* What was fetched comes last among a program's results. */
  return g_ptr_array_remove_range (results, 0, results->len - fetches->len);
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
