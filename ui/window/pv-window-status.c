/* Keeps the actions and the tabs of the window up to date. */
#include "core/place/pv-off-gpu.h"
#include "ui/state/pv-signal.h"
#include "ui/window/pv-window-private.h"

static GSimpleAction *
get_action (PvWindow *self, const char *name)
{
  return G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), name));
}

void
pv_window_enable_actions (PvWindow *self, const char *names, gboolean enabled)
{
  g_auto (GStrv) list = g_strsplit (names, " ", -1);

  for (guint i = 0; list[i]; i++)
    g_simple_action_set_enabled (get_action (self, list[i]), enabled);
}

void
pv_window_set_state (PvWindow *self, const char *action, GVariant *state)
{
  g_simple_action_set_state (get_action (self, action), state);
}

void
pv_window_set_switch (PvWindow *self, const char *action, gboolean is_on)
{
  pv_window_set_state (self, action, g_variant_new_boolean (is_on));
}

static gboolean
is_any_in_function (const PvStudy *study, const GArray *scopes)
{
  for (guint i = 0; study->graph->expansion && i < scopes->len; i++)
    if (pv_study_find_function (study, g_array_index (scopes, PvPin, i).scope))
      return TRUE;
  return FALSE;
}

static void
update_selection_actions (PvWindow *self)
{
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);
  g_autoptr (GArray) selection = pv_graph_view_dup_selected_scopes (self->graph_view);
  guint only = pv_graph_view_get_only_selected (self->graph_view);
  guint node = only == PV_NONE ? PV_NONE : picture->layout->tree->items[only].node;
  gboolean is_drawable = picture && pv_graph_is_drawable (picture->study->graph);
  gboolean is_editable = is_drawable && selection->len > 0 && !is_any_in_function (picture->study, selection);
  gboolean has_group = only != PV_NONE && node == PV_NONE;
  gboolean is_named = only != PV_NONE && !picture->layout->tree->items[only].is_automatic;

  pv_window_enable_actions (self, "zoom-in zoom-out zoom-reset zoom-fit select-all paste", picture != NULL);
  pv_window_enable_actions (self, "add-node", is_drawable);
  pv_window_enable_actions (self, "export copy-picture", picture && picture->study->graph->n_nodes > 0);
  pv_window_enable_actions (self, "arrange",
                            picture && g_hash_table_size (picture->study->document->positions) > 0);
  pv_window_enable_actions (self, "open-groups close-groups",
                            picture && g_hash_table_size (picture->layout->tree->groups) > 0);
  pv_window_enable_actions (self, "assign type-scope set-aside isolate trace-inputs trace-consumers",
                            selection->len > 0);
  pv_window_enable_actions (self, "cut copy duplicate delete group", is_editable);
  pv_window_enable_actions (self, "colocate", is_editable && !has_group);
  pv_window_enable_actions (self, "rename", is_editable && is_named);
  pv_window_enable_actions (self, "toggle-group", has_group);
  pv_window_enable_actions (self, "ungroup", is_editable && has_group && is_named);
  pv_window_enable_actions (self, "target run-to-here show-colocation", node != PV_NONE);
  pv_window_set_switch (self, "target", node != PV_NONE && pv_study_is_target (picture->study, node));
}

static void
label_page (PvWindow *self, gpointer page, const char *title, guint count)
{
  g_autofree char *text = count ? g_strdup_printf ("%s (%u)", title, count) : g_strdup (title);
  GtkLabel *label = GTK_LABEL (gtk_notebook_get_tab_label (self->notebook, page));

  if (!g_str_equal (gtk_label_get_label (label), text))
    gtk_label_set_text_with_mnemonic (label, text);
}

static void
update_settings (PvWindow *self)
{
  const PvStudy *study = pv_workspace_get_study (self->workspace);
  const PvSettings *settings = &study->document->settings;
  const PvSettingChoice *runtime = pv_settings_get_choice (settings, PV_SETTING_RUNTIME);

  pv_window_set_state (self, "runtime", g_variant_new_string (runtime->key));
  pv_status_bar_show_runtime (self->status_bar, study->framework, runtime);
  pv_window_enable_actions (self, "soft", pv_settings_find (settings, PV_SETTING_LENIENCE) != NULL);
  pv_window_set_switch (self, "soft", study->placement->soft);
}

/* The timeline has nothing to say about a run that failed. */
static void
run_changed_cb (PvWindow *self)
{
  const PvRun *run = pv_runner_get_run (self->runner);

  if (run && !run->timeline && gtk_widget_get_mapped (GTK_WIDGET (self->timeline_pane)))
    pv_window_show_page (self->log_pane);
}

static void
update_controls (PvWindow *self)
{
  const PvStudy *study = pv_workspace_get_study (self->workspace);
  gboolean is_running = pv_runner_is_running (self->runner);
  gboolean can_stop = is_running || pv_workspace_get_watch (self->workspace)
                      || pv_search_controller_get_watch (self->search_controller);

  pv_window_enable_actions (self, "run compare", study->graph->n_nodes > 0 && !is_running);
  pv_window_enable_actions (self, "stop", can_stop);
  pv_window_enable_actions (self, "reset-targets", study->document->targets->len > 0);
  update_selection_actions (self);
  label_page (self, self->copies_pane, _ ("Copi_es"), study->copies->in_step.count);
  label_page (self, self->off_gpu_pane, _ ("Not on _GPU"), pv_count_off_gpu (study->placement, study->step));
  label_page (self, self->problems_pane, _ ("_Problems"), pv_problems_pane_count (self->problems_pane));
  label_page (self, self->pins_pane, _ ("P_ins"), pv_pins_get_n_pins (study->document->pins));

  gtk_widget_set_visible (self->empty_state, study->graph->n_nodes == 0 && !study->evidence
                                                 && !pv_workspace_is_busy (self->workspace));
}

static void
workspace_changed_cb (PvWindow *self)
{
  update_settings (self);
  update_controls (self);
}

void
pv_window_follow_state (PvWindow *self)
{
  g_object_bind_property (self->workspace, "can-undo", get_action (self, "undo"), "enabled",
                          G_BINDING_SYNC_CREATE);
  g_object_bind_property (self->workspace, "can-redo", get_action (self, "redo"), "enabled",
                          G_BINDING_SYNC_CREATE);
  g_object_bind_property (self->search_controller, "busy", get_action (self, "calibrate"), "enabled",
                          G_BINDING_SYNC_CREATE | G_BINDING_INVERT_BOOLEAN);

  pv_listen (self->workspace, "changed", workspace_changed_cb, self);
  pv_listen (self->workspace, "state-changed", update_controls, self);
  pv_listen (self->graph_view, "selection-changed", update_controls, self);
  pv_listen (self->graph_view, "predicted", update_controls, self);
  pv_listen (self->runner, "state-changed", update_controls, self);
  pv_listen (self->runner, "state-changed", run_changed_cb, self);
  pv_listen (self->search_controller, "state-changed", update_controls, self);
}
