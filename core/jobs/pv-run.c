#include "core/jobs/pv-run.h"

#include "core/base/pv-text.h"
#include "core/graph/pv-tensor-text.h"
#include "core/jobs/pv-production.h"
#include "core/run/pv-obstacles.h"
#include "core/run/pv-timeline-recorded.h"

#define PROGRESS_INTERVAL (40 * G_TIME_SPAN_MILLISECOND)
#define NS_PER_MS 1e6

/* Steps count from 1. */
#define SET_UP_STEP 0

/* A loop may turn for ever. */
#define MAX_SPANS 500000

/* The most steps whose loss the log names. */
#define MAX_LOSSES_SHOWN 8

typedef struct
{
  PvRun *run;
  const PvRunOptions *options;
  PvProgressSink *progress; /* may be NULL */
  PvExecutor *executor;
  PvTimeline *timeline;
  guint64 n_spans;
  guint64 *n_copies;   /* by copy of the study: how often it has been made, up to the end of the first step */
  GArray *loop_copies; /* guint: those that loops have made */
  GHashTable *host_nodes; /* those of a GPU whose work the host has done */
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
event_cb (const PvEvent *event, gpointer data)
{
  Runner *self = data;
  gint64 duration = event->in_set_up ? 0 : event->end - event->start;

  /* Later steps make the same copies as the first. */
  if (event->kind == PV_SPAN_COPY && !event->initialises && self->step <= 1)
    count_copy (self, event);
  if (event->kind == PV_SPAN_HOST && !event->initialises)
    report_host_work (self, event);

  if (pv_span_is_copying (&(PvSpan){ .kind = event->kind }))
    self->copying += duration;
  else
    self->computing += duration;

  if ((event->in_set_up || self->step == self->options->n_steps) && self->n_spans++ < MAX_SPANS)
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

/* A handle or a list that nothing reads is a target by default, but has no value. */
static gboolean
has_value (const PvStudy *study, PvEndpoint target)
{
  PvDType dtype =
      target.port != PV_CONTROL ? pv_shapes_get (study->shapes, target)->dtype : PV_DTYPE_RESOURCE;

  return dtype != PV_DTYPE_RESOURCE && dtype != PV_DTYPE_VARIANT;
}

/* Replaces the run's results by those of the latest step. */
static void
collect_results (const Runner *self)
{
  const PvStudy *study = self->run->study;
  guint next_result = 0;

  g_ptr_array_set_size (self->run->results, 0);
  for (guint i = 0; i < study->step->targets->len; i++)
    {
      gboolean is_fetched = has_value (study, g_array_index (study->step->targets, PvEndpoint, i));
      PvTensor *tensor = is_fetched ? pv_executor_dup_result (self->executor, next_result++) : NULL;

      g_ptr_array_add (self->run->results, tensor);
      if (tensor && pv_dtype_is_real (tensor->dtype) && pv_shape_count (&tensor->shape) == 1)
        g_array_append_vals (self->run->histories->pdata[i], &(double){ pv_tensor_get_double (tensor, 0) },
                             1);
    }
}

static PvExecutorCallbacks
make_callbacks (Runner *self, gboolean is_timed)
{
  return (PvExecutorCallbacks){
    .event = is_timed ? event_cb : NULL,
    .progress = progress_cb,
    .data = self,
    .cancellable = pv_progress_sink_get_cancellable (self->progress),
  };
}

/* What a step spends on setting up for new shapes does not count as its own. */
static gboolean
run_step (Runner *self, GError **error)
{
  gboolean is_split =
      self->options->splits_every_step || self->step == 1 || self->step == self->options->n_steps;
  PvExecutorCallbacks callbacks = make_callbacks (self, is_split);
  gint64 start = pv_get_nanoseconds () - pv_executor_get_set_up_time (self->executor);
  gboolean is_done;

  self->computing = 0;
  self->copying = 0;
  is_done = pv_executor_step (self->executor, &callbacks, error);
  add_time (self->run->step_ms, pv_get_nanoseconds () - pv_executor_get_set_up_time (self->executor) - start);
  if (self->step == 1)
    report_loop_copies (self);
  if (!is_done)
    return FALSE;

  collect_results (self);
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
run_steps (Runner *self, GError **error)
{
  PvExecutorCallbacks callbacks = make_callbacks (self, TRUE);

  if (!pv_executor_set_up (self->executor, &callbacks, error))
    return FALSE;
  for (self->step = 1; self->step <= self->options->n_steps; self->step++)
    if (!run_step (self, error))
      return FALSE;

  self->run->set_up_ms = (double) pv_executor_get_set_up_time (self->executor) / NS_PER_MS;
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
execute (PvRun *run, const PvRunOptions *options, PvExecutor *executor, PvProgressSink *progress)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (PvTimeline) timeline = pv_timeline_new (run->study->placement, run->study->step);
  g_autofree guint64 *n_copies = g_new0 (guint64, run->study->copies->between->len + 1);
  g_autoptr (GArray) loop_copies = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GHashTable) host_nodes = g_hash_table_new (NULL, NULL);
  Runner self = {
    .run = run,
    .options = options,
    .progress = progress,
    .executor = executor,
    .timeline = timeline,
    .n_copies = n_copies,
    .loop_copies = loop_copies,
    .host_nodes = host_nodes,
    .last_progress = g_get_monotonic_time (),
  };

  for (guint i = 0; i < run->study->step->targets->len; i++)
    g_ptr_array_add (run->histories, g_array_new (FALSE, FALSE, sizeof (double)));
  if (!run_steps (&self, &error))
    {
      g_ptr_array_set_size (run->results, 0);
      pv_problems_add_failure (
          run->problems, pv_graph_get_shown_node (run->study->graph, pv_executor_get_culprit (executor)),
          error);
      return;
    }

  report_results (&self);
  pv_timeline_record_end (timeline, executor);
  pv_timeline_finish (timeline);
  run->timeline = g_steal_pointer (&timeline);
  if (self.n_spans > MAX_SPANS)
    report (&self, PV_LOG_NOTE, PV_NONE,
            g_strdup_printf (_ ("The timeline has only the first %d pieces of work."), MAX_SPANS));
  report (&self, PV_LOG_NOTE, PV_NONE, describe_time (run));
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
  g_autoptr (GArray) fetches = list_fetches (study);
  g_autoptr (PvProduction) production = NULL;
  GArray *lines = pv_log_new ();

  *self = (PvRun){
    .study = pv_study_ref (study),
    .seed = options->seed,
    .problems = pv_problems_new (),
    .results = g_ptr_array_new_with_free_func (free_result),
    .histories = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref),
    .step_ms = g_array_new (FALSE, FALSE, sizeof (double)),
    .computing_ms = g_array_new (FALSE, FALSE, sizeof (double)),
    .copying_ms = g_array_new (FALSE, FALSE, sizeof (double)),
  };
  production = pv_production_new (study, fetches, options->seed, self->problems);
  if (study->framework->jobs.dup_weights_caution)
    self->caution = study->framework->jobs.dup_weights_caution (study);

  pv_log_add_placement (lines, study);
  if (!production)
    pv_log_add_copies (lines, study);
  report_lines (options, lines);

  if (production)
    execute (self, options, production->executor, progress);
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
