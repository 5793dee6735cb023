#include "core/document/pv-run.h"

#include "core/base/pv-text.h"
#include "core/graph/pv-tensor-text.h"

typedef struct
{
  PvRun *run;
  PvLogFunc func;
  gpointer data;
  GMutex lock;
} Reporter;

static void
report (Reporter *self, PvLogKind kind, guint index, char *text)
{
  GArray *lines = pv_log_new ();

  pv_log_add (lines, kind, index, text);
  g_mutex_lock (&self->lock);
  self->func (lines, self->data);
  g_mutex_unlock (&self->lock);
}

static void
report_event (const PvEvent *event, gpointer data)
{
  Reporter *self = data;

  if (event->kind == PV_EVENT_COPIED)
    report (self, PV_LOG_COPY, pv_copies_find (self->run->study->copies, event->tensor, event->destination),
            NULL);
}

static char *
describe_result (const PvStudy *study, PvEndpoint target, const PvTensor *tensor)
{
  const PvDevice *device = pv_placement_get_device (study->placement, target.node);
  const char *planned = pv_device_is_planned (device) ? _ (" (planned)") : "";
  g_autofree char *name = pv_graph_dup_tensor_name (study->graph, target);
  g_autofree char *values = tensor ? pv_tensor_to_summary (tensor) : NULL;

  if (!tensor)
    return g_strdup_printf (_ ("%s ran on %s%s"), name, device->full_name, planned);
  return g_strdup_printf (_ ("%s = %s  %s %s on %s%s"), name, values, pv_dtype_get_name (tensor->dtype),
                          PV_SHAPE_TEXT (&tensor->shape), device->full_name, planned);
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return (*(const double *) a > *(const double *) b) - (*(const double *) a < *(const double *) b);
}

static gboolean
run_steps (Reporter *self, PvExecutor *executor, guint n_steps, GCancellable *cancellable, GError **error)
{
  for (guint i = 0; i < n_steps; i++)
    {
      gint64 start = g_get_monotonic_time ();
      double elapsed;

      if (!pv_executor_step (executor, i == 0 ? report_event : NULL, self, cancellable, error))
        return FALSE;
      elapsed = (double) (g_get_monotonic_time () - start) / G_TIME_SPAN_MILLISECOND;
      g_array_append_val (self->run->step_ms, elapsed);
    }
  g_array_sort (self->run->step_ms, compare_doubles);
  return TRUE;
}

static gboolean
fetch_results (Reporter *self, PvExecutor *executor, GError **error)
{
  const PvStudy *study = self->run->study;

  for (guint i = 0; i < study->step->targets->len; i++)
    {
      PvEndpoint target = g_array_index (study->step->targets, PvEndpoint, i);
      PvTensor *tensor = target.port == PV_CONTROL ? NULL : pv_executor_fetch (executor, target, error);

      if (!tensor && target.port != PV_CONTROL)
        return FALSE;
      g_ptr_array_add (self->run->results, tensor);
      report (self, PV_LOG_RESULT, target.node, describe_result (study, target, tensor));
    }
  return TRUE;
}

static char *
describe_time (const PvRun *self)
{
  g_autofree char *planned = pv_machine_dup_planned_note (self->study->machine);

  if (pv_run_is_emulated (self))
    return g_strdup_printf (_ ("The step took %.3f ms, emulated. %s."), pv_run_get_median_ms (self), planned);
  return g_strdup_printf (_ ("The step took %.3f ms."), pv_run_get_median_ms (self));
}

static void
execute (Reporter *self, PvPlan *plan, guint n_steps, GCancellable *cancellable)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PvExecutor) executor = pv_executor_new (plan, cancellable, &error);

  if (executor && run_steps (self, executor, n_steps, cancellable, &error)
      && fetch_results (self, executor, &error))
    {
      report (self, PV_LOG_NOTE, PV_NONE, describe_time (self->run));
      self->run->executor = g_steal_pointer (&executor);
    }
  else
    pv_problems_add (self->run->problems, PV_PROBLEM_CANNOT_RUN, PV_NONE, "%s",
                     g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED) ? _ ("The run was stopped.")
                                                                               : error->message);
}

static void
free_result (gpointer tensor)
{
  if (tensor)
    pv_tensor_unref (tensor);
}

PvRun *
pv_run (PvStudy *study, guint n_steps, PvLogFunc func, gpointer data, GCancellable *cancellable)
{
  PvRun *self = g_new0 (PvRun, 1);
  Reporter reporter = { .run = self, .func = func, .data = data };
  GArray *lines = pv_log_new ();
  PvPlan *plan;

  *self =
      (PvRun){ pv_study_ref (study), NULL, pv_problems_new (), g_ptr_array_new_with_free_func (free_result),
               g_array_new (FALSE, FALSE, sizeof (double)) };
  plan = pv_plan_new (study->placement, study->step, study->shapes, self->problems);

  pv_log_add_placement (lines, study);
  if (!plan)
    pv_log_add_copies (lines, study);
  func (lines, data);

  g_mutex_init (&reporter.lock);
  if (plan)
    execute (&reporter, plan, n_steps, cancellable);
  g_mutex_clear (&reporter.lock);
  return self;
}

void
pv_run_free (PvRun *self)
{
  g_clear_pointer (&self->executor, pv_executor_free);
  g_array_unref (self->step_ms);
  g_ptr_array_unref (self->results);
  g_array_unref (self->problems);
  pv_study_unref (self->study);
  g_free (self);
}

double
pv_run_get_median_ms (const PvRun *self)
{
  return (g_array_index (self->step_ms, double, (self->step_ms->len - 1) / 2)
          + g_array_index (self->step_ms, double, self->step_ms->len / 2))
         / 2;
}

gboolean
pv_run_is_emulated (const PvRun *self)
{
  for (guint node = 0; node < self->study->graph->n_nodes; node++)
    if (self->study->step->runs[node]
        && pv_device_is_planned (pv_placement_get_device (self->study->placement, node)))
      return TRUE;
  return FALSE;
}

PvTensor *
pv_run_peek (PvRun *self, PvEndpoint tensor, GError **error)
{
  return self->executor && pv_executor_has_tensor (self->executor, tensor)
             ? pv_executor_fetch (self->executor, tensor, error)
             : NULL;
}

guint
pv_run_find_cpu (const PvRun *self)
{
  const PvMachine *machine = self->study->machine;
  const PvDevice *cpu;
  PvDeviceName name;

  pv_device_name_parse ("/device:CPU", &name);
  cpu = pv_machine_find (machine, &name);
  return cpu ? (guint) (cpu - machine->devices) : PV_NONE;
}

gboolean
pv_run_copy_to_cpu (PvRun *self, PvEndpoint tensor, GArray *log, GError **error)
{
  guint cpu = pv_run_find_cpu (self);
  g_autoptr (PvTensor) arrived = pv_executor_copy (self->executor, tensor, cpu, error);
  g_autofree char *name = pv_graph_dup_tensor_name (self->study->graph, tensor);
  g_autofree char *size = arrived ? pv_text_size ((gint64) g_bytes_get_size (arrived->data)) : NULL;

  if (arrived)
    pv_log_add (log, PV_LOG_EXTRA_COPY, tensor.node,
                g_strdup_printf (_ ("Copy %s  %s -> %s  %s  (on request)"), name,
                                 pv_placement_get_device (self->study->placement, tensor.node)->label,
                                 self->study->machine->devices[cpu].label, size));
  return arrived != NULL;
}
