#include "ui/state/pv-runner.h"

#include "ui/state/pv-signal.h"

#define DRAIN_INTERVAL_MS 30

struct _PvRunner
{
  GObject parent_instance;

  PvWorkspace *workspace;
  PvStudy *seen;         /* the workspace's, when the log was last reset */
  PvStudy *study;        /* the one that the log is about, which may have other targets */
  PvReadiness readiness; /* of the step of @seen */
  PvRun *run;
  PvTensorFetcher *tensor_fetcher;
  GArray *log;
  guint n_repeats; /* the steps after the first that a run takes */
  gboolean allows_tf32;
  PvJob *job; /* of the run under way */
};

typedef struct
{
  PvStudy *study;
  guint n_steps;
  gboolean allows_tf32;
  GAsyncQueue *batches; /* of log lines */
  PvRun *run;           /* the result */
} Job;

enum
{
  LOG_RESET,
  LOG_GROWN,
  STATE_CHANGED,
  PROGRESSED,
  VALUES_ARRIVED,
  N_SIGNALS
};

enum
{
  PROP_RUNNING = 1,
  N_PROPS
};

static guint signals[N_SIGNALS];
static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (PvRunner, pv_runner, G_TYPE_OBJECT)

static void
announce_state (PvRunner *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_RUNNING]);
  g_signal_emit (self, signals[STATE_CHANGED], 0);
}

static void
free_job (gpointer data)
{
  Job *job = data;

  pv_study_unref (job->study);
  g_async_queue_unref (job->batches);
  g_clear_pointer (&job->run, pv_run_free);
  g_free (job);
}

static void
queue_lines (GArray *lines, gpointer job)
{
  g_async_queue_push (((Job *) job)->batches, lines);
}

/* A run lists its own problems, and being stopped is one of them. */
static gboolean
run_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  Job *job = data;
  PvRunOptions options = {
    .n_steps = job->n_steps,
    .seed = g_random_int (),
    .log = queue_lines,
    .data = job,
    .allows_tf32 = job->allows_tf32,
  };

  job->run = pv_run (job->study, &options, progress);
  return TRUE;
}

static void
drain_cb (gpointer runner, gpointer data)
{
  PvRunner *self = runner;
  Job *job = data;
  guint n_before = self->log->len;
  GArray *batch;

  while ((batch = g_async_queue_try_pop (job->batches)))
    {
      g_array_append_vals (self->log, batch->data, batch->len);
      g_free (g_array_free (batch, FALSE));
    }
  if (self->log->len > n_before)
    g_signal_emit (self, signals[LOG_GROWN], 0);
  g_signal_emit (self, signals[PROGRESSED], 0);
}

/* Lets a run that is under way end by itself, unheard. */
static void
forget_run (PvRunner *self)
{
  pv_job_abandon (&self->job);
  g_clear_pointer (&self->run, pv_run_free);
  if (self->tensor_fetcher)
    pv_tensor_fetcher_shutdown (self->tensor_fetcher);
  g_clear_object (&self->tensor_fetcher);
}

static void
arrived_cb (PvRunner *self)
{
  g_signal_emit (self, signals[VALUES_ARRIVED], 0);
}

static void
copied_cb (PvRunner *self, const char *line, guint node)
{
  pv_log_add (self->log, PV_LOG_EXTRA_COPY, node, g_strdup (line));
  g_signal_emit (self, signals[LOG_GROWN], 0);
}

static void
start_tensor_fetcher (PvRunner *self)
{
  self->tensor_fetcher = pv_tensor_fetcher_new (self->run);
  pv_listen (self->tensor_fetcher, "arrived", arrived_cb, self);
  pv_listen (self->tensor_fetcher, "copied", copied_cb, self);
  pv_listen (self->tensor_fetcher, "failed", pv_workspace_warn, self->workspace);
}

static void
run_finished_cb (gpointer runner, gpointer data, const GError *error)
{
  PvRunner *self = runner;
  Job *job = data;
  g_autoptr (PvRun) run = g_steal_pointer (&job->run);

  drain_cb (self, job);
  self->job = NULL;
  pv_log_add_problems (self->log, PV_LOG_ERROR, run->problems);
  if (run->caution)
    {
      pv_log_add (self->log, PV_LOG_NOTE, PV_NONE, g_strdup (run->caution));
      pv_workspace_warn (self->workspace, run->caution);
    }
  self->run = g_steal_pointer (&run);
  if (self->run->timeline)
    {
      start_tensor_fetcher (self);
      pv_workspace_add_timings (self->workspace, self->run->timeline);
    }
  g_signal_emit (self, signals[LOG_GROWN], 0);
  announce_state (self);
}

static void
take_study (PvRunner *self, PvStudy *study)
{
  forget_run (self);
  g_clear_pointer (&self->study, pv_study_unref);
  self->study = study;
  g_array_set_size (self->log, 0);
}

void
pv_runner_set_n_steps (PvRunner *self, guint n_steps)
{
  g_return_if_fail (PV_IS_RUNNER (self));
  g_return_if_fail (n_steps > 0);

  self->n_repeats = n_steps - 1;
}

void
pv_runner_set_allows_tf32 (PvRunner *self, gboolean allows_tf32)
{
  g_return_if_fail (PV_IS_RUNNER (self));

  self->allows_tf32 = allows_tf32;
}

void
pv_runner_start (PvRunner *self, guint node)
{
  g_return_if_fail (PV_IS_RUNNER (self));

  static const PvJobKind kind = {
    .work = run_in_thread,
    .done = run_finished_cb,
    .tick = drain_cb,
    .tick_ms = DRAIN_INTERVAL_MS,
    .free_data = free_job,
  };
  PvStudy *study = pv_workspace_get_study (self->workspace);
  Job *job = g_new0 (Job, 1);

  take_study (self, node == PV_NONE ? pv_study_ref (study) : pv_study_with_target (study, node));
  *job = (Job){ .study = pv_study_ref (self->study),
                .n_steps = 1 + self->n_repeats,
                .allows_tf32 = self->allows_tf32,
                .batches = g_async_queue_new_full ((GDestroyNotify) g_array_unref) };
  self->job = pv_job_start (&kind, self, job);
  g_signal_emit (self, signals[LOG_RESET], 0);
  announce_state (self);
}

const PvReadiness *
pv_runner_get_readiness (PvRunner *self)
{
  g_return_val_if_fail (PV_IS_RUNNER (self), NULL);

  return &self->readiness;
}

void
pv_runner_stop (PvRunner *self)
{
  g_return_if_fail (PV_IS_RUNNER (self));

  if (self->job)
    pv_job_cancel (self->job);
}

gboolean
pv_runner_is_running (PvRunner *self)
{
  g_return_val_if_fail (PV_IS_RUNNER (self), FALSE);

  return self->job != NULL;
}

PvRun *
pv_runner_get_run (PvRunner *self)
{
  g_return_val_if_fail (PV_IS_RUNNER (self), NULL);

  return self->run;
}

const PvTimeline *
pv_runner_get_timeline (PvRunner *self)
{
  g_return_val_if_fail (PV_IS_RUNNER (self), NULL);

  return self->run ? self->run->timeline : NULL;
}

PvTensorFetcher *
pv_runner_get_tensor_fetcher (PvRunner *self)
{
  g_return_val_if_fail (PV_IS_RUNNER (self), NULL);

  return self->tensor_fetcher;
}

PvProgressSink *
pv_runner_get_progress (PvRunner *self)
{
  g_return_val_if_fail (PV_IS_RUNNER (self), NULL);

  return self->job ? pv_job_get_progress (self->job) : NULL;
}

const GArray *
pv_runner_get_log (PvRunner *self)
{
  g_return_val_if_fail (PV_IS_RUNNER (self), NULL);

  return self->log;
}

const PvStudy *
pv_runner_get_study (PvRunner *self)
{
  g_return_val_if_fail (PV_IS_RUNNER (self), NULL);

  return self->study;
}

static void
workspace_changed_cb (PvRunner *self)
{
  const GPtrArray *notes = pv_workspace_get_notes (self->workspace);
  PvStudy *study = pv_workspace_get_study (self->workspace);

  /* Moving a box changes nothing that a run depends on. */
  if (self->seen && self->seen->copies == study->copies)
    return;

  if (pv_runner_is_running (self))
    pv_workspace_warn (self->workspace,
                       _ ("The run was stopped, since the graph or its devices have changed."));
  if (!self->seen || self->seen->step != study->step)
    {
      pv_readiness_clear (&self->readiness);
      self->readiness = pv_readiness_find (study);
    }
  g_clear_pointer (&self->seen, pv_study_unref);
  self->seen = pv_study_ref (study);
  take_study (self, pv_study_ref (study));
  for (guint i = 0; i < notes->len && !pv_workspace_can_undo (self->workspace); i++)
    pv_log_add (self->log, PV_LOG_NOTE, PV_NONE, g_strdup (notes->pdata[i]));
  pv_log_add_problems (self->log, PV_LOG_ERROR, self->study->placement->errors);

  pv_log_add_placement (self->log, self->study);
  pv_log_add_copies (self->log, self->study);
  g_signal_emit (self, signals[LOG_RESET], 0);
  announce_state (self);
}

void
pv_runner_shutdown (PvRunner *self)
{
  g_return_if_fail (PV_IS_RUNNER (self));

  g_signal_handlers_disconnect_by_data (self->workspace, self);
  forget_run (self);
}

static void
pv_runner_finalize (GObject *object)
{
  PvRunner *self = PV_RUNNER (object);

  pv_runner_shutdown (self);
  g_object_unref (self->workspace);
  g_clear_pointer (&self->seen, pv_study_unref);
  g_clear_pointer (&self->study, pv_study_unref);
  pv_readiness_clear (&self->readiness);
  g_array_unref (self->log);
  G_OBJECT_CLASS (pv_runner_parent_class)->finalize (object);
}

static void
pv_runner_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_boolean (value, pv_runner_is_running (PV_RUNNER (object)));
}

static void
pv_runner_class_init (PvRunnerClass *klass)
{

  G_OBJECT_CLASS (klass)->finalize = pv_runner_finalize;
  G_OBJECT_CLASS (klass)->get_property = pv_runner_get_property;

  properties[PROP_RUNNING] = pv_flag_property_new ("running");
  g_object_class_install_properties (G_OBJECT_CLASS (klass), N_PROPS, properties);

  signals[LOG_RESET] = pv_signal_new (klass, "log-reset", G_TYPE_NONE);
  signals[LOG_GROWN] = pv_signal_new (klass, "log-grown", G_TYPE_NONE);
  signals[STATE_CHANGED] = pv_signal_new (klass, "state-changed", G_TYPE_NONE);
  signals[PROGRESSED] = pv_signal_new (klass, "progressed", G_TYPE_NONE);
  signals[VALUES_ARRIVED] = pv_signal_new (klass, "values-arrived", G_TYPE_NONE);
}

static void
pv_runner_init (PvRunner *self)
{
  self->log = pv_log_new ();
}

PvRunner *
pv_runner_new (PvWorkspace *workspace)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (workspace), NULL);

  PvRunner *self = g_object_new (PV_TYPE_RUNNER, NULL);

  self->workspace = g_object_ref (workspace);
  pv_listen (workspace, "changed", workspace_changed_cb, self);
  return self;
}
