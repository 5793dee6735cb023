#include "core/study/pv-open-inputs.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-progress-bar.h"
#include "ui/widgets/pv-style.h"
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
  g_simple_action_set_state (G_SIMPLE_ACTION (g_action_map_lookup_action (G_ACTION_MAP (self), action)),
                             state);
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
  gboolean is_editable = selection->len > 0 && !is_any_in_function (picture->study, selection);
  gboolean has_group = only != PV_NONE && node == PV_NONE;
  gboolean is_named = only != PV_NONE && !picture->layout->tree->items[only].is_automatic;

  pv_window_enable_actions (self, "zoom-in zoom-out zoom-reset zoom-fit select-all add-node paste",
                            picture != NULL);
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

static char *
describe_folder (GFile *file)
{
  g_autoptr (GFile) folder = g_file_get_parent (file);
  g_autoptr (GFile) home = g_file_new_for_path (g_get_home_dir ());
  g_autofree char *below_home = folder ? g_file_get_relative_path (home, folder) : NULL;
  g_autofree char *shown = below_home ? g_filename_display_name (below_home) : NULL;

  if (!g_file_is_native (file))
    return g_strdup (_ ("Example"));
  if (shown)
    return g_build_filename ("~", shown, NULL);
  return folder ? g_file_get_parse_name (folder) : NULL;
}

static void
update_title (PvWindow *self)
{
  GFile *file = pv_workspace_get_file (self->workspace);
  g_autofree char *base_name = file ? g_file_get_basename (file) : g_strdup (_ ("New graph"));
  g_autofree char *name = g_filename_display_name (base_name);
  g_autofree char *title = g_strconcat (pv_workspace_is_modified (self->workspace) ? "• " : "", name, NULL);
  g_autofree char *folder = file ? describe_folder (file) : NULL;

  gtk_header_bar_set_title (self->header_bar, title);
  gtk_header_bar_set_subtitle (self->header_bar, folder);
}

static void
label_page (PvWindow *self, gpointer page, const char *title, guint count)
{
  g_autofree char *text = count ? g_strdup_printf ("%s (%u)", title, count) : g_strdup (title);
  GtkLabel *label = GTK_LABEL (gtk_notebook_get_tab_label (self->notebook, page));

  if (!g_str_equal (gtk_label_get_label (label), text))
    gtk_label_set_text_with_mnemonic (label, text);
}

static PvProgressSink *
get_watch (PvWindow *self)
{
  return pv_workspace_get_watch (self->workspace) ? pv_workspace_get_watch (self->workspace)
                                                  : pv_search_controller_get_watch (self->search_controller);
}

static void
update_progress (PvWindow *self)
{
  PvGauge *gauge = pv_runner_get_gauge (self->runner);
  PvProgressSink *progress = get_watch (self);
  double fraction = 1;
  const char *activity = progress ? pv_progress_sink_read (progress, &fraction)
                         : pv_graph_view_get_picture (self->graph_view) ? NULL
                                                                        : _ ("Laying out");

  if (activity)
    g_object_set (self->progress_bar, "fraction", fraction, "text", activity, NULL);
  gtk_widget_set_visible (self->progress_box,
                          activity || (gauge && pv_progress_bar_show_gauge (self->progress_bar, gauge)));
  gtk_widget_set_visible (self->cancel_button, progress != NULL);
}

static void
update_summary (PvWindow *self)
{
  const PvDifference *difference = pv_graph_view_get_overlay (self->graph_view)->difference;
  gboolean has_baseline = pv_graph_view_has_baseline (self->graph_view);
  g_autofree char *summary = pv_study_dup_summary (pv_workspace_get_study (self->workspace));
  g_autofree char *change = difference && (has_baseline || !pv_difference_is_empty (difference))
                                ? pv_difference_dup_summary (difference)
                                : NULL;
  g_autofree char *text =
      change ? g_strdup_printf (
          has_baseline ? _ ("%s  ·  since the baseline: %s") : _ ("%s  ·  just now: %s"), summary, change)
             : NULL;

  gtk_label_set_text (self->summary_label, text ? text : summary);
}

static void
update_prediction (PvWindow *self)
{
  const PvPrediction *prediction = pv_study_get_prediction (pv_workspace_get_study (self->workspace));
  g_autofree char *summary = prediction ? pv_prediction_dup_summary (prediction) : NULL;
  g_autofree char *basis = prediction ? pv_prediction_dup_basis (prediction) : NULL;
  g_autofree char *text = prediction ? g_strdup_printf (_ ("Predicted step: %s"), summary) : NULL;

  g_object_set (self->prediction_label, "label", text ? text : "", "tooltip-text", basis, "visible",
                prediction != NULL, NULL);
  pv_style_set_class (GTK_WIDGET (self->prediction_label), "problem",
                      prediction && prediction->schedule->overflow > 0);
}

static void
update_runtime (PvWindow *self)
{
  PvRuntime runtime = pv_workspace_get_study (self->workspace)->document->runtime;

  pv_window_set_state (self, "runtime", g_variant_new_string (pv_runtime_get_key (runtime)));
  g_object_set (self->runtime_button, "label", pv_runtime_get_title (runtime), "tooltip-text",
                pv_runtime_get_description (runtime), NULL);
}

static void
update_sizes (PvWindow *self)
{
  g_autofree char *sizes = pv_study_describe_sizes (pv_workspace_get_study (self->workspace));

  g_object_set (self->sizes_button, "label", sizes ? sizes : "", "visible", sizes != NULL, NULL);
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

  pv_window_enable_actions (self, "run compare", study->graph->n_nodes > 0 && !is_running);
  pv_window_enable_actions (self, "stop", is_running || get_watch (self));
  pv_window_enable_actions (self, "undo", pv_workspace_can_undo (self->workspace));
  pv_window_enable_actions (self, "redo", pv_workspace_can_redo (self->workspace));
  pv_window_enable_actions (self, "reset-targets", study->document->targets->len > 0);
  update_selection_actions (self);
  update_title (self);
  update_summary (self);
  update_progress (self);
  label_page (self, self->copies_pane, _ ("Copi_es"), study->copies->in_step.count);
  label_page (self, self->problems_pane, _ ("_Problems"), pv_problems_pane_count (self->problems_pane));
  label_page (self, self->pins_pane, _ ("P_ins"), pv_pins_get_n_pins (study->document->pins));

  gtk_stack_set_visible_child_name (self->run_stack, is_running ? "stop" : "run");
  gtk_widget_set_visible (self->empty_state, study->graph->n_nodes == 0 && !study->evidence
                                                 && !pv_workspace_is_busy (self->workspace));
  g_object_set (self->spinner, "active",
                is_running || get_watch (self) || pv_workspace_is_busy (self->workspace)
                    || !pv_graph_view_get_picture (self->graph_view),
                NULL);
}

static void
workspace_changed_cb (PvWindow *self)
{
  const PvStudy *study = pv_workspace_get_study (self->workspace);
  g_autofree char *planned = pv_machine_dup_planned_note (study->machine);
  g_autofree char *machine = pv_machine_dup_summary (study->machine);

  gtk_label_set_text (self->planned_label, planned ? planned : "");
  gtk_label_set_text (self->machine_label, machine);

  update_prediction (self);
  update_runtime (self);
  update_sizes (self);
  pv_window_set_switch (self, "soft", study->document->soft);
  update_controls (self);
}

void
pv_window_follow_state (PvWindow *self)
{
  pv_listen (self->workspace, "changed", workspace_changed_cb, self);
  pv_listen (self->workspace, "state-changed", update_controls, self);
  pv_listen (self->graph_view, "selection-changed", update_controls, self);
  pv_listen (self->runner, "state-changed", update_controls, self);
  pv_listen (self->runner, "state-changed", run_changed_cb, self);
  pv_listen (self->search_controller, "state-changed", update_controls, self);
  pv_listen (self->search_controller, "progressed", update_progress, self);
  pv_listen (self->runner, "progressed", update_progress, self);
  pv_listen (self->workspace, "progressed", update_progress, self);
}
