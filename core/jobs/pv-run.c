#include "core/jobs/pv-run.h"

#include "core/base/pv-text.h"
#include "core/graph/pv-tensor-text.h"
#include "core/jobs/pv-execution.h"
#include "core/run/pv-timeline-recorded.h"

#define NS_PER_MS 1e6

/* A loop may turn for ever. */
#define MAX_SPANS 500000

/* The most steps whose loss the log names. */
#define MAX_LOSSES_SHOWN 8

typedef struct
{
  PvRun *run;
  const PvRunOptions *options;
  PvProgressSink *progress; /* may be NULL */
  PvTimeline *timeline;
  guint64 n_spans;
  guint64 *n_copies;   /* by copy of the study: how often it has been made, up to the end of the first step */
  GArray *loop_copies; /* guint: those that loops have made */
  GHashTable *host_nodes; /* those of a GPU whose work the host has done */
  gint64 computing;       /* in the step under way */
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
count_copy (Runner *self, const PvEvent *event)
{
  guint copy = pv_copies_find (self->run->study->copies, event->sent, event->receiver);

  if (copy == PV_NONE || self->n_copies[copy]++ > 0)
    return;
  if (event->is_in_loop)
    g_array_append_val (self->loop_copies, copy);
  else
    report (self, PV_LOG_COPY, copy, NULL);
}

static void
report_loop_copies (const Runner *self)
{
  GArray *lines = pv_log_new ();

  for (guint i = 0; i < self->loop_copies->len; i++)
    {
      PvLogLine line = { .kind = PV_LOG_COPY, .index = g_array_index (self->loop_copies, guint, i) };

      line.n_times = self->n_copies[line.index];
      g_array_append_val (lines, line);
    }
  report_lines (self->options, lines);
}

static void
report_host_work (Runner *self, const PvEvent *event)
{
  const PvStudy *study = self->run->study;
  const PvDevice *device = &study->machine->devices[event->device];
  const PvNode *node = study->graph->nodes[event->nodes[0]];

  if (pv_device_is_gpu (device) && g_hash_table_add (self->host_nodes, GUINT_TO_POINTER (event->nodes[0])))
    report (self, PV_LOG_NOTE, event->nodes[0],
            g_strdup_printf (_ ("%s (%s) is placed on %s, but Placeviz has the host do this work."),
                             node->name, node->op, device->label));
}

static void
event_cb (guint step, const PvEvent *event, gpointer data)
{
  Runner *self = data;
  gint64 duration = event->in_set_up ? 0 : event->end - event->start;

  /* Later steps make the same copies as the first. */
  if (event->kind == PV_SPAN_COPY && !event->initialises && step <= 1)
    count_copy (self, event);
  if (event->kind == PV_SPAN_HOST && !event->initialises)
    report_host_work (self, event);
  if (event->fast_paths & PV_FAST_PATH_TF32)
    self->run->has_used_tf32 = TRUE;

  if (pv_span_is_copying (&(PvSpan){ .kind = event->kind }))
    self->copying += duration;
  else
    self->computing += duration;

  if ((event->in_set_up || step == self->options->n_steps) && self->n_spans++ < MAX_SPANS)
    pv_timeline_record_event (self->timeline, event);
}

/* @activity is what holds the set-up up, or NULL. */
static void
report_set_up (const Runner *self, double fraction, const char *activity)
{
  const char *label = activity ? activity : _ ("Setting up");

  pv_progress_sink_printf (self->progress, fraction, "%s, %.0f%%", label, 100 * fraction);
}

static void
report_step (const Runner *self, guint step, double fraction_of_step)
{
  guint n_steps = self->options->n_steps;
  double fraction = (step - 1 + fraction_of_step) / n_steps;

  if (n_steps == 1)
    pv_progress_sink_printf (self->progress, fraction, _ ("Running, %.0f%%"), 100 * fraction);
  else
    pv_progress_sink_printf (self->progress, fraction, _ ("Step %u of %u"), step, n_steps);
}

static void
progress_cb (guint step, double fraction, const char *activity, gpointer data)
{
  if (step == PV_SET_UP_STEP)
    report_set_up (data, fraction, activity);
  else
    report_step (data, step, fraction);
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

static void
step_timed_cb (guint step, gpointer data)
{
  Runner *self = data;

  if (step == 1)
    report_loop_copies (self);
  add_time (self->run->computing_ms, self->computing);
  add_time (self->run->copying_ms, self->copying);
  self->computing = 0;
  self->copying = 0;
}

/* A handle or a list that nothing reads is a target by default, but has no value. */
static gboolean
has_value (const PvStudy *study, PvEndpoint target)
{
  PvDType dtype =
      target.port != PV_CONTROL ? pv_shapes_get (study->shapes, target)->dtype : PV_DTYPE_RESOURCE;

  return dtype != PV_DTYPE_RESOURCE && dtype != PV_DTYPE_VARIANT;
}

/* The outcome has results only for the targets that have a value. */
static void
take_results (PvRun *self, const PvOutcome *outcome)
{
  const GArray *targets = self->study->step->targets;
  guint fetch = 0;

  for (guint i = 0; i < targets->len; i++)
    {
      if (!has_value (self->study, g_array_index (targets, PvEndpoint, i)))
        {
          g_ptr_array_add (self->results, NULL);
          g_ptr_array_add (self->histories, g_array_new (FALSE, FALSE, sizeof (double)));
          continue;
        }
      g_ptr_array_add (self->results, g_steal_pointer (&outcome->results->pdata[fetch]));
      g_ptr_array_add (self->histories, g_array_ref (outcome->histories->pdata[fetch++]));
    }
}

static void
take_times (PvRun *self, const PvOutcome *outcome)
{
  for (guint i = 0; i < outcome->step_times->len; i++)
    add_time (self->step_ms, g_array_index (outcome->step_times, gint64, i));
  self->set_up_ms = (double) outcome->set_up_time / NS_PER_MS;
  g_array_sort (self->step_ms, compare_doubles);
  g_array_sort (self->computing_ms, compare_doubles);
  g_array_sort (self->copying_ms, compare_doubles);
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

  if (!tensor && has_value (study, target))
    return g_strdup_printf (_ ("%s has no value, because its branch was not taken"), name);
  if (!tensor)
    return g_strdup_printf (_ ("%s ran on %s"), name, place);
  values = pv_tensor_to_summary (tensor);

  /* Translators: a tensor, its values, its data type, its shape and its device. */
  return g_strdup_printf (_ ("%s = %s  %s %s on %s"), name, values, pv_dtype_get_name (tensor->dtype),
                          PV_SHAPE_TEXT (&tensor->shape), place);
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

/* "loss in 100 steps: 2.303 → 1.871 → ..."; NULL unless it has changed. */
static char *
describe_history (const PvStudy *study, PvEndpoint target, const GArray *history)
{
  guint n_shown = MIN (history->len, MAX_LOSSES_SHOWN);
  g_autofree char *name = pv_graph_dup_tensor_name (study->graph, target);
  const PvSource *source = study->document->source;
  const char *key = pv_source_find_key (source, pv_source_get_usual_signature (source), "outputs", name);
  g_autoptr (GString) values = g_string_new (NULL);

  if (n_shown < 2 || g_array_index (history, double, 0) == g_array_index (history, double, history->len - 1))
    return NULL;
  for (guint i = 0; i < n_shown; i++)
    {
      char text[G_ASCII_DTOSTR_BUF_SIZE];
      double value = g_array_index (history, double, (gsize) i *(history->len - 1) / (n_shown - 1));

      g_string_append_printf (values, "%s%s", i > 0 ? " → " : "",
                              g_ascii_formatd (text, sizeof text, "%.4g", value));
    }
  /* Translators: a tensor, and some of the values that it has had. */
  return g_strdup_printf (_ ("%s in %u steps: %s"), key ? key : name, history->len, values->str);
}

static void
report_results (const Runner *self)
{
  const PvStudy *study = self->run->study;

  for (guint i = 0; i < study->step->targets->len; i++)
    {
      PvEndpoint target = g_array_index (study->step->targets, PvEndpoint, i);
      char *history = describe_history (study, target, self->run->histories->pdata[i]);

      report (self, PV_LOG_RESULT, target.node,
              describe_result (study, target, self->run->results->pdata[i]));
      if (history)
        report (self, PV_LOG_NOTE, target.node, history);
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
report_tf32 (const Runner *self)
{
  const char *note = _ (
      "TF32 was allowed, but no product used it. That takes a CUDA card of compute capability 8.0 or more.");

  if (self->run->has_used_tf32)
    note = _ ("Products of float32 were computed in TF32, which rounds their operands to 11 bits.");
  report (self, PV_LOG_NOTE, PV_NONE, g_strdup (note));
}

static void
conclude (Runner *self, const PvOutcome *outcome)
{
  take_results (self->run, outcome);
  take_times (self->run, outcome);
  report_results (self);

  pv_timeline_record_end (self->timeline, (const gsize *) outcome->peaks->data);
  pv_timeline_finish (self->timeline);
  self->run->timeline = pv_timeline_ref (self->timeline);
  if (self->n_spans > MAX_SPANS)
    report (self, PV_LOG_NOTE, PV_NONE,
            g_strdup_printf (_ ("The timeline has only the first %d pieces of work."), MAX_SPANS));
  if (self->run->allows_tf32)
    report_tf32 (self);
  report (self, PV_LOG_NOTE, PV_NONE, describe_time (self->run));
}

/* For a run that cannot begin, the log has the copies that it would make. */
static void
report_planned_copies (const Runner *self)
{
  GArray *lines = pv_log_new ();

  pv_log_add_copies (lines, self->run->study);
  report_lines (self->options, lines);
}

static PvOutcome *
execute (Runner *self)
{
  g_autoptr (GArray) fetches = list_fetches (self->run->study);
  PvExecution execution = {
    .fetches = fetches,
    .n_steps = self->options->n_steps,
    .seed = self->options->seed,
    .timing = self->options->splits_every_step ? PV_TIMING_ALL : PV_TIMING_FIRST_AND_LAST,
    .allows_tf32 = self->options->allows_tf32,
  };
  PvExecutionListener listener = {
    .event = event_cb,
    .step_timed = step_timed_cb,
    .progress = progress_cb,
    .data = self,
    .cancellable = pv_progress_sink_get_cancellable (self->progress),
  };

  return pv_execute (self->run->study, &execution, &listener);
}

static void
carry_out (PvRun *run, const PvRunOptions *options, PvProgressSink *progress)
{
  g_autoptr (PvTimeline) timeline = pv_timeline_new (run->study->placement, run->study->step);
  g_autofree guint64 *n_copies = g_new0 (guint64, run->study->copies->between->len + 1);
  g_autoptr (GArray) loop_copies = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GHashTable) host_nodes = g_hash_table_new (NULL, NULL);
  Runner self = {
    .run = run,
    .options = options,
    .progress = progress,
    .timeline = timeline,
    .n_copies = n_copies,
    .loop_copies = loop_copies,
    .host_nodes = host_nodes,
  };
  g_autoptr (PvOutcome) outcome = execute (&self);

  for (guint i = 0; i < outcome->problems->len; i++)
    pv_problems_add_copy (run->problems, pv_problems_get (outcome->problems, i));
  if (run->problems->len == 0)
    conclude (&self, outcome);
  else if (!outcome->has_begun)
    report_planned_copies (&self);
}

static void
free_result (gpointer tensor)
{
  if (tensor)
    pv_tensor_unref (tensor);
}

PvRun *
pv_run (PvStudy *study, const PvRunOptions *options, PvProgressSink *progress)
{
  PvRun *self = g_new0 (PvRun, 1);
  GArray *lines = pv_log_new ();

  *self = (PvRun){
    .study = pv_study_ref (study),
    .seed = options->seed,
    .allows_tf32 = options->allows_tf32,
    .problems = pv_problems_new (),
    .results = g_ptr_array_new_with_free_func (free_result),
    .histories = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref),
    .step_ms = g_array_new (FALSE, FALSE, sizeof (double)),
    .computing_ms = g_array_new (FALSE, FALSE, sizeof (double)),
    .copying_ms = g_array_new (FALSE, FALSE, sizeof (double)),
  };
  pv_log_add_placement (lines, study);
  report_lines (options, lines);

  carry_out (self, options, progress);
  if (study->framework->jobs.dup_weights_caution)
    self->caution = study->framework->jobs.dup_weights_caution (study);
  return self;
}

void
pv_run_free (PvRun *self)
{
  g_clear_pointer (&self->timeline, pv_timeline_unref);
  g_array_unref (self->step_ms);
  g_array_unref (self->computing_ms);
  g_array_unref (self->copying_ms);
  g_ptr_array_unref (self->histories);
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
