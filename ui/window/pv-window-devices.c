/* The actions that place. */
#include "core/study/pv-presets.h"
#include "ui/dialogs/pv-machine-dialog.h"
#include "ui/dialogs/pv-replace-dialog.h"
#include "ui/dialogs/pv-sizes-dialog.h"
#include "ui/widgets/pv-prompt.h"
#include "ui/window/pv-window-private.h"

static void
assign_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;
  const PvStudy *study = pv_workspace_get_study (self->workspace);
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (self->graph_view);
  PvMoveFlags flags = pv_graph_view_get_move_flags (self->graph_view);
  int choice = g_variant_get_int32 (parameter);
  guint device = choice == PV_ASSIGN_AUTOMATIC ? PV_NONE : (guint) choice;

  /* A digit key may name a device that the machine lacks. */
  if (choice >= (int) study->machine->n_devices)
    return;
  pv_workspace_edit (self->workspace, pv_assign_choose (study, scopes, device, flags));
}

static char *
check_scope (const char *text, gpointer window, GError **error)
{
  return pv_assign_describe_scope (pv_workspace_get_study (PV_WINDOW (window)->workspace)->machine, text,
                                   error);
}

static void
accept_scope (const char *text, gpointer window)
{
  PvWindow *self = window;
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (self->graph_view);
  PvPin pin;

  if (pv_pin_init (&pin, "", text, NULL))
    pv_workspace_edit (self->workspace,
                       pv_assign_move (pv_workspace_get_study (self->workspace), scopes, pin.spec,
                                       pv_graph_view_get_move_flags (self->graph_view)));
}

static void
type_scope_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  static const PvQuestion question = {
    .title = N_ ("Device scope"),
    .placeholder = "/job:worker/task:0/device:GPU:1",
    .check = check_scope,
    .accept = accept_scope,
  };
  PvWindow *self = window;
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (self->graph_view);
  const char *current = pv_assign_get_common_request (pv_workspace_get_study (self->workspace), scopes);

  pv_prompt_ask (GTK_WIDGET (self->canvas), pv_canvas_get_selection_area (self->canvas), &question,
                 current ? current : "", self);
}

static void
soft_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  PvWindow *self = window;
  PvDocument *document = pv_document_copy (pv_workspace_get_study (self->workspace)->document);

  pv_settings_set (&document->settings, PV_SETTING_LENIENCE, (guint) g_variant_get_boolean (state));
  pv_workspace_edit (self->workspace, document);
}

static void
runtime_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  PvWindow *self = window;
  const PvDocument *current = pv_workspace_get_study (self->workspace)->document;
  const PvSetting *setting = pv_settings_find (&current->settings, PV_SETTING_RUNTIME);
  PvDocument *document;
  guint runtime;

  if (!pv_setting_parse_choice (setting, g_variant_get_string (state, NULL), &runtime, NULL))
    return;
  if (runtime == pv_settings_get (&current->settings, PV_SETTING_RUNTIME))
    return;

  document = pv_document_copy (current);
  pv_settings_set (&document->settings, PV_SETTING_RUNTIME, runtime);
  pv_workspace_edit (self->workspace, document);
}

static void
sizes_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_sizes_dialog_show (window, PV_WINDOW (window)->workspace);
}

static void
set_move_flag (PvWindow *self, PvMoveFlags flag, gboolean is_set)
{
  PvMoveFlags others = pv_graph_view_get_move_flags (self->graph_view) & ~flag;

  pv_graph_view_set_move_flags (self->graph_view, is_set ? others | flag : others);
}

static void
move_layers_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  g_simple_action_set_state (action, state);
  set_move_flag (window, PV_MOVE_WHOLE_LAYERS, g_variant_get_boolean (state));
}

static void
move_variables_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  g_simple_action_set_state (action, state);
  set_move_flag (window, PV_MOVE_VARIABLES, g_variant_get_boolean (state));
}

static void
clear_devices_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  pv_workspace_edit (self->workspace, pv_assign_clear_all (pv_workspace_get_study (self->workspace)));
}

static void
replace_device_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_replace_dialog_show (window, PV_WINDOW (window)->workspace);
}

static void
machine_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_machine_dialog_show (window, PV_WINDOW (window)->workspace);
}

static void
preset_cb (GSimpleAction *action, GVariant *index, gpointer window)
{
  PvWindow *self = window;
  g_autoptr (GError) error = NULL;

  pv_workspace_try_edit (
      self->workspace,
      pv_preset_apply ((guint) g_variant_get_int32 (index), pv_workspace_get_study (self->workspace), &error),
      &error);
}

guint
pv_window_find_selected_node (PvWindow *self)
{
  guint item = pv_graph_view_get_only_selected (self->graph_view);
  const char *name;

  if (item == PV_NONE)
    return PV_NONE;
  name = pv_graph_view_get_layout (self->graph_view)->tree->items[item].name;
  return pv_graph_find (pv_workspace_get_study (self->workspace)->graph, name);
}

static void
target_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  PvWindow *self = window;
  const PvStudy *study = pv_workspace_get_study (self->workspace);
  guint node = pv_window_find_selected_node (self);

  if (node != PV_NONE)
    pv_workspace_edit (self->workspace, pv_study_set_target (study, node, g_variant_get_boolean (state)));
}

static void
reset_targets_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;
  PvDocument *document = pv_document_copy (pv_workspace_get_document (self->workspace));

  pv_document_take_targets (document, g_ptr_array_new ());
  pv_workspace_edit (self->workspace, document);
}

void
pv_window_add_device_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "assign", .activate = assign_cb, .parameter_type = "i", .state = "-2" },
    { .name = "type-scope", .activate = type_scope_cb },
    { .name = "soft", .state = "true", .change_state = soft_cb },
    { .name = "runtime", .parameter_type = "s", .state = "''", .change_state = runtime_cb },
    { .name = "sizes", .activate = sizes_cb },
    { .name = "move-layers", .state = "true", .change_state = move_layers_cb },
    { .name = "move-variables", .state = "false", .change_state = move_variables_cb },
    { .name = "clear-devices", .activate = clear_devices_cb },
    { .name = "replace-device", .activate = replace_device_cb },
    { .name = "machine", .activate = machine_cb },
    { .name = "preset", .activate = preset_cb, .parameter_type = "i" },
    { .name = "target", .state = "false", .change_state = target_cb },
    { .name = "reset-targets", .activate = reset_targets_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}
