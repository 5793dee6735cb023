#include "core/jobs/pv-execution.h"

#include "core/jobs/pv-production.h"
#include "core/run/pv-fast-paths.h"
#include "core/run/pv-obstacles.h"

#define PROGRESS_INTERVAL (40 * G_TIME_SPAN_MILLISECOND)

static PvExecuteFunc delegate;

typedef struct
{
  const PvExecution *execution;
  const PvExecutionListener *listener;
  PvExecutor *executor;
  PvOutcome *outcome;
  guint step;
  gint64 last_progress;
} Stepper;

static void
free_result (gpointer tensor)
{
  if (tensor)
    pv_tensor_unref (tensor);
}

PvOutcome *
pv_outcome_new (void)
{
  PvOutcome *self = g_new (PvOutcome, 1);

  *self = (PvOutcome){
    .problems = pv_problems_new (),
    .results = g_ptr_array_new_with_free_func (free_result),
    .histories = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref),
    .step_times = g_array_new (FALSE, FALSE, sizeof (gint64)),
    .peaks = g_array_new (FALSE, FALSE, sizeof (gsize)),
  };
  return self;
}

void
pv_outcome_free (PvOutcome *self)
{
  g_array_unref (self->peaks);
  g_array_unref (self->step_times);
  g_ptr_array_unref (self->histories);
  g_ptr_array_unref (self->results);
  g_array_unref (self->problems);
  g_free (self);
}

static void
event_cb (const PvEvent *event, gpointer data)
{
  const Stepper *self = data;

  if (self->listener->event)
    self->listener->event (self->step, event, self->listener->data);
}

static void
progress_cb (double fraction, const char *activity, gpointer data)
{
  Stepper *self = data;

  self->last_progress = g_get_monotonic_time ();
  if (self->listener->progress)
    self->listener->progress (self->step, fraction, activity, self->listener->data);
}

static gboolean
is_timed (const Stepper *self)
{
  if (self->execution->timing == PV_TIMING_FIRST_AND_LAST)
    return self->step <= 1 || self->step == self->execution->n_steps;
  return self->execution->timing == PV_TIMING_ALL;
}

static PvExecutorCallbacks
make_callbacks (Stepper *self)
{
  return (PvExecutorCallbacks){
    .event = is_timed (self) ? event_cb : NULL,
    .progress = progress_cb,
    .data = self,
    .cancellable = self->listener->cancellable,
  };
}

/* Replaces the results by those of the latest step. */
static void
collect_results (const Stepper *self)
{
  g_ptr_array_set_size (self->outcome->results, 0);
  for (guint i = 0; i < self->execution->fetches->len; i++)
    {
      PvTensor *tensor = pv_executor_dup_result (self->executor, i);

      g_ptr_array_add (self->outcome->results, tensor);
      if (tensor && pv_dtype_is_real (tensor->dtype) && pv_shape_count (&tensor->shape) == 1)
        g_array_append_vals (self->outcome->histories->pdata[i],
                             &(double){ pv_tensor_get_double (tensor, 0) }, 1);
    }
}

/* It stands still while a step sets up for new shapes. */
static gint64
read_step_clock (const Stepper *self)
{
  return pv_get_nanoseconds () - pv_executor_get_set_up_time (self->executor);
}

static gboolean
run_step (Stepper *self, GError **error)
{
  PvExecutorCallbacks callbacks = make_callbacks (self);
  gint64 start = read_step_clock (self);
  gboolean is_done = pv_executor_step (self->executor, &callbacks, error);
  gint64 duration = read_step_clock (self) - start;

  if (is_timed (self) && self->listener->step_timed)
    self->listener->step_timed (self->step, self->listener->data);
  if (!is_done)
    return FALSE;

  g_array_append_val (self->outcome->step_times, duration);
  collect_results (self);
  if (g_get_monotonic_time () - self->last_progress > PROGRESS_INTERVAL)
    progress_cb (1, NULL, self);
  return TRUE;
}

static gboolean
run_steps (Stepper *self, GError **error)
{
  PvExecutorCallbacks callbacks = make_callbacks (self);

  for (guint i = 0; i < self->execution->fetches->len; i++)
    g_ptr_array_add (self->outcome->histories, g_array_new (FALSE, FALSE, sizeof (double)));
  if (!pv_executor_set_up (self->executor, &callbacks, error))
    return FALSE;
  for (self->step = 1; self->step <= self->execution->n_steps; self->step++)
    if (!run_step (self, error))
      return FALSE;
  return TRUE;
}

static void
perform (const PvStudy *study, Stepper *stepper)
{
  PvOutcome *outcome = stepper->outcome;
  g_autoptr (GError) error = NULL;

  outcome->has_begun = TRUE;
  if (!run_steps (stepper, &error))
    {
      guint culprit = pv_executor_get_culprit (stepper->executor);

      g_ptr_array_set_size (outcome->results, 0);
      pv_problems_add_failure (outcome->problems, pv_graph_get_shown_node (study->graph, culprit), error);
      return;
    }

  outcome->set_up_time = pv_executor_get_set_up_time (stepper->executor);
  for (guint i = 0; i < study->machine->n_devices; i++)
    g_array_append_vals (outcome->peaks, &(gsize){ pv_executor_get_peak (stepper->executor, i) }, 1);
}

static PvOutcome *
execute_here (const PvStudy *study, const PvExecution *execution, const PvExecutionListener *listener)
{
  Stepper stepper = { .execution = execution, .listener = listener, .outcome = pv_outcome_new () };
  g_autoptr (PvProduction) production = NULL;
  g_autoptr (GError) error = NULL;
  PvFastPaths fast_paths;

  if (!pv_fast_paths_find_allowed (execution->allows_tf32, &fast_paths, &error))
    {
      pv_problems_add_failure (stepper.outcome->problems, PV_NONE, error);
      return stepper.outcome;
    }

  production =
      pv_production_new (study, execution->fetches, execution->seed, fast_paths, stepper.outcome->problems);
  if (!production)
    return stepper.outcome;

  stepper.executor = production->executor;
  stepper.last_progress = g_get_monotonic_time ();
  perform (study, &stepper);
  return stepper.outcome;
}

PvOutcome *
pv_execute (const PvStudy *study, const PvExecution *execution, const PvExecutionListener *listener)
{
  g_return_val_if_fail (study != NULL && execution != NULL && listener != NULL, NULL);

  return delegate ? delegate (study, execution, listener) : execute_here (study, execution, listener);
}

void
pv_execution_delegate (PvExecuteFunc func)
{
  delegate = func;
}
