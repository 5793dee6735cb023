#include "ui/state/pv-search-controller.h"

#include "core/advice/pv-calibrate.h"
#include "core/formats/pv-calibration-json.h"
#include "ui/state/pv-signal.h"

struct _PvSearchController
{
  GObject parent_instance;

  PvWorkspace *workspace;
  PvJob *job;
};

typedef struct
{
  PvStudy *study;
  PvPlacerOptions options;      /* the rules, for a calibration */
  PvProposal *proposal;         /* the result of a search */
  PvMeasurements *measurements; /* the result of a calibration */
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
  Job *job = data;

  pv_study_unref (job->study);
  g_clear_pointer (&job->proposal, pv_proposal_unref);
  g_clear_pointer (&job->measurements, pv_measurements_unref);
  g_free (job);
}

static Job *
get_job (PvSearchController *self)
{
  return self->job ? pv_job_get_data (self->job) : NULL;
}

void
pv_search_controller_stop (PvSearchController *self)
{
  g_return_if_fail (PV_IS_SEARCH_CONTROLLER (self));

  pv_job_abandon (&self->job);
  announce_state (self);
}

static gboolean
search_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  Job *job = data;

  job->proposal = pv_propose (job->study, &job->options, progress, error);
  return job->proposal != NULL;
}

static gboolean
calibrate_in_thread (gpointer data, PvProgressSink *progress, GError **error)
{
  Job *job = data;

  job->measurements = pv_calibrate (job->study, progress, error);
  return job->measurements != NULL;
}

static void
finished_cb (gpointer controller, gpointer data, const GError *error)
{
  PvSearchController *self = controller;
  const Job *job = data;
  g_autoptr (GError) saving_error = NULL;

  self->job = NULL;
  if (job->measurements)
    {
      pv_workspace_set_measurements (self->workspace, job->measurements);
      pv_calibration_save (job->measurements, &saving_error);
    }
  if (job->proposal)
    {
      pv_workspace_propose (self->workspace, job->proposal);
      g_signal_emit (self, signals[PROPOSED], 0);
    }
  announce_state (self);

  if (error && job->options.kind == PV_PLACER_RULES)
    pv_workspace_warn_printf (self->workspace, _ ("The calibration failed: %s"), error->message);
  else if (error)
    pv_workspace_warn_printf (self->workspace, _ ("No placement could be proposed: %s"), error->message);
  if (saving_error)
    pv_workspace_warn_printf (self->workspace, _ ("The calibration could not be saved: %s"),
                              saving_error->message);
}

static void
progress_cb (gpointer controller, gpointer data)
{
  g_signal_emit (controller, signals[PROGRESSED], 0);
}

static const PvJobKind search_kind = {
  .work = search_in_thread,
  .done = finished_cb,
  .tick = progress_cb,
  .tick_ms = PV_JOB_DEFAULT_TICK_MS,
  .free_data = free_job,
};

static const PvJobKind calibration_kind = {
  .work = calibrate_in_thread,
  .done = finished_cb,
  .tick = progress_cb,
  .tick_ms = PV_JOB_DEFAULT_TICK_MS,
  .free_data = free_job,
};

static void
start (PvSearchController *self, const PvJobKind *kind, PvPlacerOptions options)
{
  Job *job = g_new (Job, 1);

  *job = (Job){ .study = pv_study_ref (pv_workspace_get_study (self->workspace)), .options = options };
  pv_job_abandon (&self->job);
  self->job = pv_job_start (kind, self, job);
  announce_state (self);
}

void
pv_search_controller_place (PvSearchController *self, const PvPlacerOptions *options)
{
  g_return_if_fail (PV_IS_SEARCH_CONTROLLER (self));
  g_return_if_fail (options != NULL);

  pv_workspace_propose (self->workspace, NULL);
  if (options->kind == PV_PLACER_RULES)
    pv_search_controller_stop (self);
  else
    start (self, &search_kind, *options);
}

void
pv_search_controller_calibrate (PvSearchController *self)
{
  g_return_if_fail (PV_IS_SEARCH_CONTROLLER (self));

  start (self, &calibration_kind, PV_PLACER_OPTIONS (PV_PLACER_RULES));
}

PvProgressSink *
pv_search_controller_get_watch (PvSearchController *self)
{
  g_return_val_if_fail (PV_IS_SEARCH_CONTROLLER (self), NULL);

  return self->job ? pv_job_get_progress (self->job) : NULL;
}

PvPlacerKind
pv_search_controller_get_placer (PvSearchController *self)
{
  g_return_val_if_fail (PV_IS_SEARCH_CONTROLLER (self), PV_PLACER_RULES);

  const PvProposal *proposal = pv_workspace_get_proposal (self->workspace);

  if (proposal)
    return proposal->kind;
  if (self->job)
    return get_job (self)->options.kind;
  return PV_PLACER_RULES;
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
  g_return_if_fail (PV_IS_SEARCH_CONTROLLER (self));

  g_signal_handlers_disconnect_by_data (self->workspace, self);
  pv_job_abandon (&self->job);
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
  g_value_set_boolean (value, PV_SEARCH_CONTROLLER (object)->job != NULL);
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
  g_return_val_if_fail (PV_IS_WORKSPACE (workspace), NULL);

  PvSearchController *self = g_object_new (PV_TYPE_SEARCH_CONTROLLER, NULL);

  self->workspace = g_object_ref (workspace);
  pv_listen (workspace, "changed", workspace_changed_cb, self);
  return self;
}
