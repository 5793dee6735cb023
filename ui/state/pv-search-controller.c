#include "ui/state/pv-search-controller.h"

#include "core/advice/pv-calibrate.h"
#include "core/formats/pv-calibration-json.h"
#include "ui/state/pv-signal.h"

#define PROGRESS_INTERVAL_MS 80

struct _PvSearchController
{
  GObject parent_instance;

  PvWorkspace *workspace;
  GTask *task;
  guint progress_source;
};

typedef struct
{
  PvStudy *study;
  PvPlacerOptions options; /* the rules, for a calibration */
  PvProgressSink watch;
} Job;

enum
{
  STATE_CHANGED,
  PROGRESSED,
  PROPOSED,
  N_SIGNALS
};

enum
{
  PROP_BUSY = 1,
  N_PROPS
};

static guint signals[N_SIGNALS];
static GParamSpec *properties[N_PROPS];

G_DEFINE_FINAL_TYPE (PvSearchController, pv_search_controller, G_TYPE_OBJECT)

static void
announce_state (PvSearchController *self)
{
  g_object_notify_by_pspec (G_OBJECT (self), properties[PROP_BUSY]);
  g_signal_emit (self, signals[STATE_CHANGED], 0);
}

static void
free_job (gpointer data)
{
  pv_study_unref (((Job *) data)->study);
  g_free (data);
}

static Job *
get_job (PvSearchController *self)
{
  return self->task ? g_task_get_task_data (self->task) : NULL;
}

/* Work that is under way ends by itself, unheard. */
static void
forget_task (PvSearchController *self)
{
  if (self->task)
    g_cancellable_cancel (g_task_get_cancellable (self->task));
  g_clear_object (&self->task);
  g_clear_handle_id (&self->progress_source, g_source_remove);
}

void
pv_search_controller_stop (PvSearchController *self)
{
  forget_task (self);
  announce_state (self);
}

static void
work_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Job *job = data;
  GError *error = NULL;
  gboolean calibrates = job->options.kind == PV_PLACER_RULES;
  gpointer result = calibrates ? (gpointer) pv_calibrate (job->study, &job->watch, &error)
                               : pv_propose (job->study, &job->options, &job->watch, &error);

  if (result)
    g_task_return_pointer (task, result,
                           calibrates ? (GDestroyNotify) pv_measurements_unref
                                      : (GDestroyNotify) pv_proposal_unref);
  else
    g_task_return_error (task, error);
}

/* Both take what they are given. */
static void
adopt_measurements (PvSearchController *self, PvMeasurements *measurements, GError **error)
{
  pv_workspace_set_measurements (self->workspace, measurements);
  pv_calibration_save (measurements, error);
  pv_measurements_unref (measurements);
}

static void
adopt_proposal (PvSearchController *self, PvProposal *proposal)
{
  pv_workspace_propose (self->workspace, proposal);
  pv_proposal_unref (proposal);
  g_signal_emit (self, signals[PROPOSED], 0);
}

static void
finished_cb (GObject *source, GAsyncResult *result, gpointer unused)
{
  PvSearchController *self = PV_SEARCH_CONTROLLER (source);
  const Job *job = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;
  gpointer made;

  if (G_TASK (result) != self->task)
    return;

  made = g_task_propagate_pointer (G_TASK (result), &error);
  forget_task (self);
  if (made && job->options.kind == PV_PLACER_RULES)
    adopt_measurements (self, made, &error);
  else if (made)
    adopt_proposal (self, made);
  announce_state (self);
  if (error)
    pv_workspace_warn (self->workspace, error->message);
}

static gboolean
progress_cb (gpointer self)
{
  g_signal_emit (self, signals[PROGRESSED], 0);
  return G_SOURCE_CONTINUE;
}

static void
start (PvSearchController *self, PvPlacerOptions options)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  Job job = { pv_study_ref (pv_workspace_get_study (self->workspace)),
              options,
              { .cancellable = cancellable } };

  forget_task (self);
  self->task = g_task_new (self, cancellable, finished_cb, NULL);
  self->progress_source = g_timeout_add (PROGRESS_INTERVAL_MS, progress_cb, self);
  g_task_set_task_data (self->task, g_memdup2 (&job, sizeof job), free_job);
  g_task_run_in_thread (self->task, work_in_thread);
  announce_state (self);
}

void
pv_search_controller_place (PvSearchController *self, const PvPlacerOptions *options)
{
  pv_workspace_propose (self->workspace, NULL);
  if (options->kind == PV_PLACER_RULES)
    pv_search_controller_stop (self);
  else
    start (self, *options);
}

void
pv_search_controller_calibrate (PvSearchController *self)
{
  start (self, PV_PLACER_OPTIONS (PV_PLACER_RULES));
}

PvProgressSink *
pv_search_controller_get_watch (PvSearchController *self)
{
  return self->task ? &get_job (self)->watch : NULL;
}

PvPlacerKind
pv_search_controller_get_placer (PvSearchController *self)
{
  const PvProposal *proposal = pv_workspace_get_proposal (self->workspace);

  return proposal ? proposal->kind : self->task ? get_job (self)->options.kind : PV_PLACER_RULES;
}

static void
workspace_changed_cb (PvSearchController *self)
{
  const Job *job = get_job (self);

  if (job && job->options.kind != PV_PLACER_RULES
      && !pv_document_has_same_step (job->study->document, pv_workspace_get_document (self->workspace)))
    {
      pv_search_controller_stop (self);
      pv_workspace_warn (self->workspace,
                         _ ("The search was stopped, since the graph or its devices have changed."));
    }
}

void
pv_search_controller_shutdown (PvSearchController *self)
{
  g_signal_handlers_disconnect_by_data (self->workspace, self);
  forget_task (self);
}

static void
pv_search_controller_finalize (GObject *object)
{
  g_object_unref (PV_SEARCH_CONTROLLER (object)->workspace);
  G_OBJECT_CLASS (pv_search_controller_parent_class)->finalize (object);
}

static void
pv_search_controller_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_boolean (value, PV_SEARCH_CONTROLLER (object)->task != NULL);
}

static void
pv_search_controller_class_init (PvSearchControllerClass *klass)
{

  G_OBJECT_CLASS (klass)->finalize = pv_search_controller_finalize;
  G_OBJECT_CLASS (klass)->get_property = pv_search_controller_get_property;

  properties[PROP_BUSY] = pv_flag_property_new ("busy");
  g_object_class_install_properties (G_OBJECT_CLASS (klass), N_PROPS, properties);

  signals[STATE_CHANGED] = pv_signal_new (klass, "state-changed", G_TYPE_NONE);
  signals[PROGRESSED] = pv_signal_new (klass, "progressed", G_TYPE_NONE);
  signals[PROPOSED] = pv_signal_new (klass, "proposed", G_TYPE_NONE);
}

static void
pv_search_controller_init (PvSearchController *self)
{
}

PvSearchController *
pv_search_controller_new (PvWorkspace *workspace)
{
  PvSearchController *self = g_object_new (PV_TYPE_SEARCH_CONTROLLER, NULL);

  self->workspace = g_object_ref (workspace);
  pv_listen (workspace, "changed", workspace_changed_cb, self);
  return self;
}
