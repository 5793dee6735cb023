#include "core/jobs/pv-run.h"

#include "core/base/pv-text.h"
#include "core/graph/pv-tensor-text.h"
#include "core/jobs/pv-readiness.h"
#include "core/run/pv-obstacles.h"
#include "core/run/pv-timeline-recorded.h"

#define PROGRESS_INTERVAL (40 * G_TIME_SPAN_MILLISECOND)
#define NS_PER_MS 1e6

/* Steps count from 1. */
#define SET_UP_STEP 0

typedef struct
{
  PvRun *run;
  const PvRunOptions *options;
  PvProgressSink *progress; /* may be NULL */
  const PvProgram *program;
  PvTimeline *timeline;
  guint step;
  gint64 last_progress;
  gint64 computing; /* in the step under way */
  gint64 copying;
} Runner;

static void
report_lines (const PvRunOptions *options, GArray *lines)
{
  if (options->log)
    options->log (lines, options->data);
  else
    g_array_unref (lines);
}

static void
report (const Runner *self, PvLogKind kind, guint index, char *text)
{
  GArray *lines = pv_log_new ();

  pv_log_add (lines, kind, index, text);
  report_lines (self->options, lines);
}

/* What only serves to fold a constant is sent too, but is no copy of the step. */
static void
report_copy (const Runner *self, const PvInstruction *send)
{
  guint copy = pv_copies_find (self->run->study->copies, send->sent,
                               pv_program_get_buffer (self->program, send->out)->device);

  if (copy != PV_NONE)
    report (self, PV_LOG_COPY, copy, NULL);
}

static void
event_cb (const PvEvent *event, gpointer data)
{
  Runner *self = data;
  const PvInstruction *instruction = event->instruction;
  gboolean is_copy = instruction->kind == PV_INSTRUCTION_SEND && instruction->sent.port != PV_CONTROL
                     && !instruction->initialises;
  gint64 duration = event->end - event->start;

  /* Later steps make the same copies as the first. */
  if (is_copy && self->step <= 1)
    report_copy (self, instruction);

  if (instruction->kind == PV_INSTRUCTION_LAUNCH)
    self->computing += duration;
  else if (instruction->kind != PV_INSTRUCTION_AWAIT)
    self->copying += duration;

  if (self->step == SET_UP_STEP || self->step == self->options->n_steps)
    pv_timeline_record_event (self->timeline, self->program, event);
}

/* @activity is what holds the set-up up, or NULL. */
static void
report_set_up (const Runner *self, double fraction, const char *activity)
{
  const char *label = activity ? activity : _ ("Setting up");

  pv_progress_sink_printf (self->progress, fraction, "%s, %.0f%%", label, 100 * fraction);
}

static void
report_step (const Runner *self, double fraction_of_step)
{
  guint n_steps = self->options->n_steps;
  double fraction = (self->step - 1 + fraction_of_step) / n_steps;

  if (n_steps == 1)
    pv_progress_sink_printf (self->progress, fraction, _ ("Running, %.0f%%"), 100 * fraction);
  else
    pv_progress_sink_printf (self->progress, fraction, _ ("Step %u of %u"), self->step, n_steps);
}

static void
progress_cb (double fraction, const char *activity, gpointer data)
{
  Runner *self = data;

  self->last_progress = g_get_monotonic_time ();
  if (self->step == SET_UP_STEP)
    report_set_up (self, fraction, activity);
  else
    report_step (self, fraction);
}

static int
compare_doubles (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (*(const double *) a, *(const double *) b);
}

static void
add_time (GArray *times, gint64 nanoseconds)
{
  double milliseconds = (double) nanoseconds / NS_PER_MS;

  g_array_append_val (times, milliseconds);
}

static gboolean
run_step (Runner *self, PvExecutor *executor, GError **error)
{
  gboolean is_split =
      self->options->splits_every_step || self->step == 1 || self->step == self->options->n_steps;
  PvExecutorCallbacks callbacks = {
    .event = is_split ? event_cb : NULL,
    .progress = progress_cb,
    .data = self,
    .cancellable = pv_progress_sink_get_cancellable (self->progress),
  };
  gint64 start = pv_get_nanoseconds ();

  self->computing = 0;
  self->copying = 0;
  if (!pv_executor_step (executor, &callbacks, error))
    return FALSE;

  add_time (self->run->step_ms, pv_get_nanoseconds () - start);
  if (is_split)
    {
      add_time (self->run->computing_ms, self->computing);
      add_time (self->run->copying_ms, self->copying);
    }
  if (g_get_monotonic_time () - self->last_progress > PROGRESS_INTERVAL)
    progress_cb (1, NULL, self);
  return TRUE;
}

static gboolean
run_steps (Runner *self, PvExecutor *executor, GError **error)
{
  PvExecutorCallbacks callbacks = {
    .event = event_cb,
    .progress = progress_cb,
    .data = self,
    .cancellable = pv_progress_sink_get_cancellable (self->progress),
  };
  gint64 start = pv_get_nanoseconds ();

  if (!pv_executor_set_up (executor, &callbacks, error))
    return FALSE;
  self->run->set_up_ms = (double) (pv_get_nanoseconds () - start) / NS_PER_MS;

  for (self->step = 1; self->step <= self->options->n_steps; self->step++)
    if (!run_step (self, executor, error))
      return FALSE;
  g_array_sort (self->run->step_ms, compare_doubles);
  g_array_sort (self->run->computing_ms, compare_doubles);
  g_array_sort (self->run->copying_ms, compare_doubles);
  return TRUE;
}

static char *
describe_device (const PvDevice *device)
{
  if (pv_device_is_planned (device))
    return g_strdup_printf (_ ("%s (planned)"), device->full_name);
  return g_strdup (device->full_name);
}

static char *
describe_result (const PvStudy *study, PvEndpoint target, const PvTensor *tensor)
{
  const PvDevice *device =
      &study->machine->devices[pv_optimised_get_result_device (study->optimised, target)];
  g_autofree char *place = describe_device (device);
  g_autofree char *name = pv_graph_dup_tensor_name (study->graph, target);
  g_autofree char *values = NULL;

  if (!tensor)
    return g_strdup_printf (_ ("%s ran on %s"), name, place);
  values = pv_tensor_to_summary (tensor);

  /* Translators: a tensor, its values, its data type, its shape and its device. */
  return g_strdup_printf (_ ("%s = %s  %s %s on %s"), name, values, pv_dtype_get_name (tensor->dtype),
                          PV_SHAPE_TEXT (&tensor->shape), place);
}

/* A handle that nothing reads is a target by default, but has no value. */
static gboolean
has_value (const PvStudy *study, PvEndpoint target)
{
  return target.port != PV_CONTROL && pv_shapes_get (study->shapes, target)->dtype != PV_DTYPE_RESOURCE;
}

static GArray *
list_fetches (const PvStudy *study)
{
  GArray *fetches = g_array_new (FALSE, FALSE, sizeof (PvFetch));

  for (guint i = 0; i < study->step->targets->len; i++)
    {
      PvEndpoint target = g_array_index (study->step->targets, PvEndpoint, i);
      PvFetch fetch = { .tensor = target };

      if (!has_value (study, target))
        continue;
      fetch.device = pv_optimised_get_result_device (study->optimised, target);
      g_array_append_val (fetches, fetch);
    }
  return fetches;
}

static void
collect_results (const Runner *self, const PvExecutor *executor, guint first_result)
{
  const PvStudy *study = self->run->study;
  guint next_result = first_result;

  for (guint i = 0; i < study->step->targets->len; i++)
    {
      PvEndpoint target = g_array_index (study->step->targets, PvEndpoint, i);
      PvTensor *tensor = NULL;

      if (has_value (study, target))
        tensor = pv_executor_dup_result (executor, next_result++);
      g_ptr_array_add (self->run->results, tensor);
      report (self, PV_LOG_RESULT, target.node, describe_result (study, target, tensor));
    }
}

static char *
describe_time (const PvRun *self)
{
  g_autofree char *planned = pv_machine_dup_planned_note (self->study->machine);

  if (pv_run_is_emulated (self))
    /* Translators: %s is a clause such as "GPU:0 is planned: its ops run on the CPU". */
    return g_strdup_printf (_ ("The step took %.3f ms, emulated, after %.3f ms to set up the constants. %s."),
                            pv_get_median (self->step_ms), self->set_up_ms, planned);
  return g_strdup_printf (_ ("The step took %.3f ms, after %.3f ms to set up the constants."),
                          pv_get_median (self->step_ms), self->set_up_ms);
}

static void
execute (PvRun *run, const PvRunOptions *options, const PvProgram *program, guint n_fetches,
         PvProgressSink *progress)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PvTimeline) timeline = pv_timeline_new (run->study->placement, run->study->step);
  g_autoptr (PvExecutor) executor = pv_executor_new (run->study->placement, program);
  Runner self = {
    .run = run,
    .options = options,
    .progress = progress,
    .program = program,
    .timeline = timeline,
    .last_progress = g_get_monotonic_time (),
  };

  if (!run_steps (&self, executor, &error))
    {
      pv_problems_add_failure (run->problems, pv_executor_get_culprit (executor), error);
      return;
    }
  collect_results (&self, executor, program->results->len - n_fetches);
  pv_timeline_record_peaks (timeline, executor);
  pv_timeline_finish (timeline);
  run->timeline = g_steal_pointer (&timeline);
  report (&self, PV_LOG_NOTE, PV_NONE, describe_time (run));
}

static void
free_result (gpointer tensor)
{
  if (tensor)
    pv_tensor_unref (tensor);
}

static PvProgram *
plan_with_weights (const PvStudy *study, const GArray *fetches, guint64 seed, GCancellable *cancellable,
                   GArray *problems)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GHashTable) weights = study->framework->jobs.read_weights (study, &error);
  PvPlanRequest request = {
    .optimised = study->optimised,
    .shapes = study->shapes,
    .fetches = fetches,
    .seed = seed,
    .weights = weights,
  };
  PvProgram *program = NULL;

  if (weights)
    program = pv_plan (&request, cancellable, problems);
  else
    {
      pv_problems_add_failure (problems, PV_NONE, error);
      pv_list_obstacles (study->placement, study->step, NULL, study->shapes, problems);
    }
  for (guint i = 0; i < problems->len; i++)
    {
      PvProblem *problem = pv_problems_get (problems, i);

      problem->node = pv_graph_get_shown_node (study->graph, problem->node);
    }
  return program;
}

PvProgram *
pv_study_plan (const PvStudy *study, const GArray *fetches, guint64 seed, GCancellable *cancellable,
               GArray *problems)
{
  g_autofree char *refusal = pv_study_dup_refusal_to_run (study);

  if (!refusal)
    return plan_with_weights (study, fetches, seed, cancellable, problems);
  pv_problems_add (problems, PV_PROBLEM_CANNOT_RUN, PV_NONE, "%s", refusal);
  return NULL;
}

PvRun *
pv_run (PvStudy *study, const PvRunOptions *options, PvProgressSink *progress)
{
  GCancellable *cancellable = pv_progress_sink_get_cancellable (progress);
  PvRun *self = g_new0 (PvRun, 1);
  g_autoptr (GArray) fetches = list_fetches (study);
  g_autoptr (PvProgram) program = NULL;
  GArray *lines = pv_log_new ();

  *self = (PvRun){
    .study = pv_study_ref (study),
    .seed = options->seed,
    .problems = pv_problems_new (),
    .results = g_ptr_array_new_with_free_func (free_result),
    .step_ms = g_array_new (FALSE, FALSE, sizeof (double)),
    .computing_ms = g_array_new (FALSE, FALSE, sizeof (double)),
    .copying_ms = g_array_new (FALSE, FALSE, sizeof (double)),
  };
  program = pv_study_plan (study, fetches, options->seed, cancellable, self->problems);
  if (study->framework->jobs.dup_weights_caution)
    self->caution = study->framework->jobs.dup_weights_caution (study);

  pv_log_add_placement (lines, study);
  if (!program)
    pv_log_add_copies (lines, study);
  report_lines (options, lines);

  if (program)
    execute (self, options, program, fetches->len, progress);
  return self;
}

void
pv_run_free (PvRun *self)
{
  g_clear_pointer (&self->timeline, pv_timeline_unref);
  g_array_unref (self->step_ms);
  g_array_unref (self->computing_ms);
  g_array_unref (self->copying_ms);
  g_ptr_array_unref (self->results);
  g_array_unref (self->problems);
  g_free (self->caution);
  pv_study_unref (self->study);
  g_free (self);
}

double
pv_get_median (const GArray *sorted)
{
  double lower;
  double upper;

  g_return_val_if_fail (sorted->len > 0, 0);

  lower = g_array_index (sorted, double, (sorted->len - 1) / 2);
  upper = g_array_index (sorted, double, sorted->len / 2);
  return (lower + upper) / 2;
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
