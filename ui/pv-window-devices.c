/* The actions that place and run. */
#include "core/document/pv-assign.h"
#include "ui/pv-prompt.h"
#include "ui/pv-window-private.h"

static void
assign_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;
  const PvStudy *study = pv_session_get_study (self->session);
  g_autoptr (GArray) scopes = pv_stage_dup_selected_scopes (self->stage);
  int device = g_variant_get_int32 (parameter);

  if (device < (int) study->machine->n_devices)
    pv_session_edit (self->session,
                     pv_assign (study, scopes,
                                device == PV_ASSIGN_AUTOMATIC
                                    ? ""
                                    : pv_assign_get_spec (study, scopes, &study->machine->devices[device])));
}

static char *
check_scope (const char *text, gpointer window, GError **error)
{
  return pv_assign_describe_scope (pv_session_get_study (PV_WINDOW (window)->session)->machine, text, error);
}

static void
accept_scope (const char *text, gpointer window)
{
  PvWindow *self = window;
  g_autoptr (GArray) scopes = pv_stage_dup_selected_scopes (self->stage);
  PvPin pin;

  if (pv_pin_init (&pin, "", text, NULL))
    pv_session_edit (self->session, pv_assign (pv_session_get_study (self->session), scopes, pin.spec));
}

static void
type_scope_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  static const PvQuestion question = { N_("Device scope"), "/job:worker/task:0/device:GPU:1", check_scope,
                                           accept_scope };
  PvWindow *self = window;
  g_autoptr (GArray) scopes = pv_stage_dup_selected_scopes (self->stage);
  const char *current = pv_assign_get_common_request (pv_session_get_study (self->session), scopes);

  pv_prompt_ask (GTK_WIDGET (self->canvas), pv_canvas_get_selection_area (self->canvas), &question,
                 current ? current : "", self);
}

static void
soft_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  PvWindow *self = window;
  PvDocument *document = pv_document_copy (pv_session_get_study (self->session)->document);

  document->soft = g_variant_get_boolean (state);
  pv_session_edit (self->session, document);
}

static void
run_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_runner_start (PV_WINDOW (window)->runner);
}

static void
stop_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_runner_stop (PV_WINDOW (window)->runner);
}

void
pv_window_add_device_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "assign", .activate = assign_cb, .parameter_type = "i", .state = "-2" },
    { .name = "type-scope", .activate = type_scope_cb },
    { .name = "soft", .state = "true", .change_state = soft_cb },
    { .name = "run", .activate = run_cb },
    { .name = "stop", .activate = stop_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}
