#include "core/advice/pv-calibrate.h"
#include "core/run/pv-hardware.h"
#include "ui/state/pv-signal.h"
#include "ui/state/pv-workspace-private.h"

#define MAX_PREVIEWS_KEPT 10

/* The directions of a step through the history. */
#define BACK (-1)
#define FORWARD 1

static guint event_signals[PV_WORKSPACE_N_EVENTS];
static guint message_signal;
static guint confirmed_signal;
static guint exported_signal;
static guint written_signal;
static guint python_needed_signal;
static GParamSpec *properties[PV_WORKSPACE_N_PROPS];

G_DEFINE_FINAL_TYPE (PvWorkspace, pv_workspace, G_TYPE_OBJECT)

void
pv_workspace_emit (PvWorkspace *self, PvWorkspaceEvent event)
{
  if (!self->is_shut_down)
    g_signal_emit (self, event_signals[event], 0);
}

static void
publish (PvWorkspace *self, PvWorkspaceProperty property, gboolean value)
{
  if (self->is_shut_down || self->published[property] == value)
    return;

  self->published[property] = value;
  g_object_notify_by_pspec (G_OBJECT (self), properties[property]);
}

static void
publish_properties (PvWorkspace *self)
{
  publish (self, PV_WORKSPACE_PROP_BUSY, pv_workspace_is_busy (self));
  publish (self, PV_WORKSPACE_PROP_MODIFIED, pv_workspace_is_modified (self));
  publish (self, PV_WORKSPACE_PROP_CAN_UNDO, pv_workspace_can_undo (self));
  publish (self, PV_WORKSPACE_PROP_CAN_REDO, pv_workspace_can_redo (self));
}

void
pv_workspace_announce_study (PvWorkspace *self)
{
  pv_workspace_emit (self, PV_WORKSPACE_CHANGING);
  publish_properties (self);
  pv_workspace_emit (self, PV_WORKSPACE_CHANGED);
}

void
pv_workspace_announce_state (PvWorkspace *self)
{
  publish_properties (self);
  pv_workspace_emit (self, PV_WORKSPACE_STATE_CHANGED);
}

void
pv_workspace_announce_written (PvWorkspace *self, gboolean has_succeeded)
{
  if (!self->is_shut_down)
    g_signal_emit (self, written_signal, 0, has_succeeded);
}

void
pv_workspace_ask_for_python (PvWorkspace *self, const char *path)
{
  if (!self->is_shut_down)
    g_signal_emit (self, python_needed_signal, 0, path);
}

void
pv_workspace_shutdown (PvWorkspace *self)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));

  self->is_shut_down = TRUE;
  g_cancellable_cancel (self->discovering);
  pv_workspace_stop_loading (self);
  pv_workspace_discard_recovery (self);
}

gboolean
pv_workspace_is_busy (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), FALSE);

  return self->loading || pv_workspace_is_writing (self);
}

PvStudy *
pv_workspace_get_study (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), NULL);

  return self->study;
}

PvDocument *
pv_workspace_get_document (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), NULL);

  return self->study->document;
}

PvView *
pv_workspace_get_view (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), NULL);

  return &self->view;
}

const GPtrArray *
pv_workspace_get_notes (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), NULL);

  return self->notes;
}

/* Takes @study. */
static void
show_study (PvWorkspace *self, PvStudy *study)
{
  pv_study_unref (self->study);
  self->study = study;
  pv_workspace_announce_study (self);
}

void
pv_workspace_keep_preview (PvWorkspace *self, PvDifference *preview)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (preview != NULL);

  if (self->previews->len < MAX_PREVIEWS_KEPT)
    g_ptr_array_add (self->previews, pv_difference_ref (preview));
}

void
pv_workspace_drop_previews (PvWorkspace *self)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));

  g_ptr_array_set_size (self->previews, 0);
}

const GPtrArray *
pv_workspace_get_previews (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), NULL);

  return self->previews;
}

/* Stages are shared by the identity of their inputs, so new pins give way to a preview's that are the same.
 */
static void
share_previewed_pins (PvWorkspace *self, PvDocument *document)
{
  for (guint i = 0; i < self->previews->len && document->pins != self->study->document->pins; i++)
    {
      PvPins *pins = ((const PvDifference *) self->previews->pdata[i])->after->document->pins;

      if (pv_pins_equal (pins, document->pins))
        pv_document_share_pins (document, pins);
    }
}

/* The one that has the most stages to share with that of @document. */
static const PvStudy *
find_nearest_study (PvWorkspace *self, const PvDocument *document)
{
  for (guint i = 0; i < self->previews->len; i++)
    {
      const PvDifference *preview = self->previews->pdata[i];

      if (preview->before == self->study && pv_document_has_same_step (preview->after->document, document))
        return preview->after;
    }
  return self->study;
}

static void
show_document (PvWorkspace *self, PvDocument *document)
{
  gboolean was_loading = self->loading != NULL;

  pv_workspace_stop_loading (self);
  pv_workspace_schedule_recovery (self);
  show_study (self, pv_study_update (find_nearest_study (self, document), document));
  if (was_loading)
    pv_workspace_warn (self, _ ("Loading was called off, so that it would not replace your edit."));
}

/* Takes @document. */
static void
record (PvWorkspace *self, PvDocument *document, gboolean amends)
{
  g_autoptr (PvDocument) edited = document;
  g_autoptr (PvDocument) withdrawn = NULL;

  if (!self->proposal)
    {
      pv_history_push (&self->history, edited, amends);
      show_document (self, pv_history_get_current (&self->history));
      return;
    }

  /* An edit from which the proposed pins cannot be withdrawn applies them, as a step of its own. */
  withdrawn = pv_proposal_withdraw (self->proposal, edited);
  if (!withdrawn && self->proposal->pins->len > 0)
    pv_history_push (&self->history, self->study->document, FALSE);
  pv_history_push (&self->history, withdrawn ? withdrawn : edited, amends);

  if (!pv_document_has_same_step (self->study->document, edited))
    g_clear_pointer (&self->proposal, pv_proposal_unref);
  show_document (self, self->proposal ? edited : pv_history_get_current (&self->history));
}

void
pv_workspace_propose (PvWorkspace *self, PvProposal *proposal)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));

  g_autoptr (PvProposal) old = g_steal_pointer (&self->proposal);
  g_autoptr (PvDocument) document = pv_document_copy (pv_history_get_current (&self->history));

  if (proposal)
    {
      /* Boxes may have been moved during the search. */
      pv_document_share_pins (document, proposal->after->document->pins);
      self->proposal = pv_proposal_ref (proposal);
      show_study (self, pv_study_update (proposal->after, document));
    }
  else if (old)
    show_study (self, pv_study_update (self->study, pv_history_get_current (&self->history)));
}

void
pv_workspace_apply_proposal (PvWorkspace *self)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));

  g_clear_pointer (&self->proposal, pv_proposal_unref);
  record (self, pv_document_ref (self->study->document), FALSE);
}

const PvProposal *
pv_workspace_get_proposal (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), NULL);

  return self->proposal;
}

/* Its profiles and backends are worth keeping. */
static gboolean
has_same_names (const PvMachine *a, const PvMachine *b)
{
  for (guint i = 0; i < a->n_devices; i++)
    if (pv_evidence_find_device (b, a->devices[i].full_name) == PV_NONE)
      return FALSE;
  return a->n_devices == b->n_devices;
}

void
pv_workspace_observe (PvWorkspace *self, PvObservation *observation)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));

  g_autoptr (PvMachine) machine =
      observation ? pv_observation_dup_machine (observation, pv_hardware_discover, NULL) : NULL;
  gboolean changes_machine = machine && !has_same_names (machine, self->study->machine);

  pv_workspace_propose (self, NULL);
  if (changes_machine)
    pv_workspace_edit_machine (self, g_steal_pointer (&machine));
  show_study (self, pv_study_with_observation (self->study, observation));
  pv_workspace_emit (self, PV_WORKSPACE_OBSERVED);
  if (changes_machine && self->study->graph->n_nodes > 0)
    pv_workspace_warn (self,
                       _ ("The machine now has the devices that were observed. Undo brings yours back."));
}

void
pv_workspace_set_measurements (PvWorkspace *self, PvMeasurements *measurements)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (measurements != NULL);

  show_study (self, pv_study_with_measurements (self->study, measurements));
}

void
pv_workspace_add_timings (PvWorkspace *self, const PvTimeline *timeline)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));

  PvStudy *study = pv_study_learn (self->study, timeline);

  if (study)
    show_study (self, study);
}

void
pv_workspace_edit (PvWorkspace *self, PvDocument *document)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (document != NULL);

  share_previewed_pins (self, document);
  record (self, document, FALSE);
}

void
pv_workspace_edit_machine (PvWorkspace *self, PvMachine *machine)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (machine != NULL);

  PvDocument *document = pv_document_copy (self->study->document);

  pv_document_take_machine (document, machine);
  pv_workspace_edit (self, document);
}

void
pv_workspace_amend (PvWorkspace *self, PvDocument *document)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (document != NULL);

  record (self, document, TRUE);
}

gboolean
pv_workspace_try_edit (PvWorkspace *self, PvDocument *document, GError **error)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), FALSE);
  g_return_val_if_fail (error != NULL, FALSE);
  g_return_val_if_fail (document || *error, FALSE);

  if (document)
    pv_workspace_edit (self, document);
  else
    pv_workspace_warn_printf (self, _ ("The change could not be made: %s"), (*error)->message);
  g_clear_error (error);
  return document != NULL;
}

gboolean
pv_workspace_can_undo (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), FALSE);

  return self->proposal || pv_history_can_step (&self->history, BACK);
}

gboolean
pv_workspace_can_redo (PvWorkspace *self)
{
  g_return_val_if_fail (PV_IS_WORKSPACE (self), FALSE);

  return pv_history_can_step (&self->history, FORWARD);
}

void
pv_workspace_undo (PvWorkspace *self)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (pv_workspace_can_undo (self));

  g_autoptr (PvProposal) withdrawn = g_steal_pointer (&self->proposal);

  if (withdrawn)
    show_document (self, pv_history_get_current (&self->history));
  else
    show_document (self, pv_history_step (&self->history, BACK));
}

void
pv_workspace_redo (PvWorkspace *self)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (pv_workspace_can_redo (self));

  g_autoptr (PvProposal) withdrawn = g_steal_pointer (&self->proposal);

  show_document (self, pv_history_step (&self->history, FORWARD));
}

void
pv_workspace_warn (PvWorkspace *self, const char *message)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (message != NULL);

  if (!self->is_shut_down)
    g_signal_emit (self, message_signal, 0, message);
}

void
pv_workspace_warn_printf (PvWorkspace *self, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list args;

  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (format != NULL);

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);
  pv_workspace_warn (self, message);
}

void
pv_workspace_confirm (PvWorkspace *self, const char *message)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));
  g_return_if_fail (message != NULL);

  if (!self->is_shut_down)
    g_signal_emit (self, confirmed_signal, 0, message);
}

void
pv_workspace_confirm_file (PvWorkspace *self, const char *message, const char *path)
{
  g_return_if_fail (PV_IS_WORKSPACE (self));

  pv_workspace_confirm (self, message);
  if (path && !self->is_shut_down)
    g_signal_emit (self, exported_signal, 0, path);
}

static void
pv_workspace_finalize (GObject *object)
{
  PvWorkspace *self = PV_WORKSPACE (object);

  pv_workspace_shutdown (self);
  pv_workspace_set_saved (self, NULL, FALSE, NULL);
  pv_history_clear (&self->history);
  g_clear_pointer (&self->proposal, pv_proposal_unref);
  g_clear_pointer (&self->study, pv_study_unref);
  pv_view_clear (&self->view);
  g_clear_pointer (&self->notes, g_ptr_array_unref);
  g_ptr_array_unref (self->previews);
  g_object_unref (self->discovering);
  G_OBJECT_CLASS (pv_workspace_parent_class)->finalize (object);
}

static void
pv_workspace_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_boolean (value, PV_WORKSPACE (object)->published[id]);
}

static void
pv_workspace_class_init (PvWorkspaceClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);

  object_class->finalize = pv_workspace_finalize;
  object_class->get_property = pv_workspace_get_property;

  properties[PV_WORKSPACE_PROP_BUSY] = pv_flag_property_new ("busy");
  properties[PV_WORKSPACE_PROP_MODIFIED] = pv_flag_property_new ("modified");
  properties[PV_WORKSPACE_PROP_CAN_UNDO] = pv_flag_property_new ("can-undo");
  properties[PV_WORKSPACE_PROP_CAN_REDO] = pv_flag_property_new ("can-redo");
  g_object_class_install_properties (object_class, PV_WORKSPACE_N_PROPS, properties);

  event_signals[PV_WORKSPACE_OPENED] = pv_signal_new (klass, "opened", G_TYPE_NONE);
  event_signals[PV_WORKSPACE_CHANGING] = pv_signal_new (klass, "changing", G_TYPE_NONE);
  event_signals[PV_WORKSPACE_CHANGED] = pv_signal_new (klass, "changed", G_TYPE_NONE);
  event_signals[PV_WORKSPACE_OBSERVED] = pv_signal_new (klass, "observed", G_TYPE_NONE);
  event_signals[PV_WORKSPACE_STATE_CHANGED] = pv_signal_new (klass, "state-changed", G_TYPE_NONE);
  event_signals[PV_WORKSPACE_PROGRESSED] = pv_signal_new (klass, "progressed", G_TYPE_NONE);
  message_signal = pv_signal_new (klass, "message", G_TYPE_STRING);
  confirmed_signal = pv_signal_new (klass, "confirmed", G_TYPE_STRING);
  exported_signal = pv_signal_new (klass, "exported", G_TYPE_STRING);
  python_needed_signal = pv_signal_new (klass, "python-needed", G_TYPE_STRING);
  written_signal = pv_signal_new (klass, "written", G_TYPE_BOOLEAN);
}

static void
pv_workspace_init (PvWorkspace *self)
{
  self->previews = g_ptr_array_new_with_free_func ((GDestroyNotify) pv_difference_unref);
  self->discovering = g_cancellable_new ();
}

PvWorkspace *
pv_workspace_new (void)
{
  return g_object_new (PV_TYPE_WORKSPACE, NULL);
}
