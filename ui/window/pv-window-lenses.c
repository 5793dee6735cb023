/* The actions that leave nodes out of the picture, pick them out in it, or change what its colours mean. */
#include "core/report/pv-filter.h"
#include "ui/state/pv-signal.h"
#include "ui/window/pv-window-private.h"

static PvFilter *
get_filter (PvWindow *self)
{
  return &pv_workspace_get_view (self->workspace)->filter;
}

static void
step_only_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  PvWindow *self = window;

  get_filter (self)->step_only = g_variant_get_boolean (state);
  pv_graph_view_refilter (self->graph_view);
}

static void
boundaries_only_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  PvWindow *self = window;

  get_filter (self)->boundaries_only = g_variant_get_boolean (state);
  pv_graph_view_refilter (self->graph_view);
}

static void
automatic_groups_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  PvWindow *self = window;

  pv_workspace_get_view (self->workspace)->is_flat = !g_variant_get_boolean (state);
  pv_graph_view_refilter (self->graph_view);
}

static void
fold_layers_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  PvWindow *self = window;
  PvView *view = pv_workspace_get_view (self->workspace);

  view->is_folded = g_variant_get_boolean (state);
  view->is_flat &= !view->is_folded;
  pv_graph_view_refilter (self->graph_view);
}

static void
fold_again_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_graph_view_refilter (PV_WINDOW (window)->graph_view);
}

static void
direction_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  PvWindow *self = window;

  if (pv_orientation_parse (g_variant_get_string (state, NULL),
                            &pv_workspace_get_view (self->workspace)->orientation))
    pv_graph_view_refilter (self->graph_view);
}

static void
set_aside_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (self->graph_view);

  pv_filter_set_aside (get_filter (self), scopes);
  pv_graph_view_select (self->graph_view, NULL, 0, FALSE);
  pv_graph_view_refilter (self->graph_view);
}

static void
isolate_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (self->graph_view);

  pv_filter_isolate (get_filter (self), scopes);
  pv_graph_view_refilter (self->graph_view);
}

static void
widen_isolation_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  get_filter (self)->radius++;
  pv_graph_view_refilter (self->graph_view);
}

static void
narrow_isolation_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  if (get_filter (self)->radius > 0)
    get_filter (self)->radius--;
  pv_graph_view_refilter (self->graph_view);
}

static void
bring_back_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  g_clear_pointer (&get_filter (self)->aside, pv_pins_unref);
  pv_graph_view_refilter (self->graph_view);
}

static void
end_isolation_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  g_clear_pointer (&get_filter (self)->isolated, pv_pins_unref);
  pv_graph_view_refilter (self->graph_view);
}

static void
highlight_selection (PvWindow *self, PvHighlightKind kind)
{
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (self->graph_view);

  pv_graph_view_highlight (self->graph_view, kind, scopes);
}

static void
trace_inputs_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  highlight_selection (window, PV_HIGHLIGHT_INPUTS);
}

static void
trace_consumers_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  highlight_selection (window, PV_HIGHLIGHT_CONSUMERS);
}

static void
show_colocation_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  highlight_selection (window, PV_HIGHLIGHT_COLOCATION);
}

static void
end_highlight_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_graph_view_highlight (PV_WINDOW (window)->graph_view, PV_HIGHLIGHT_NONE, NULL);
}

static void
colour_by_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  g_simple_action_set_state (action, state);
  for (PvColourBy by = 0; by < PV_N_COLOURINGS; by++)
    if (g_str_equal (pv_colour_by_names[by], g_variant_get_string (state, NULL)))
      pv_graph_view_set_colour_by (PV_WINDOW (window)->graph_view, by);
}

/* The times of a run to one node would make the rest of the step look free. */
static void
run_changed_cb (PvWindow *self)
{
  const PvRun *run = pv_runner_get_run (self->runner);
  gboolean is_of_whole_step = run && run->study->copies == pv_workspace_get_study (self->workspace)->copies;

  pv_graph_view_set_timeline (self->graph_view, is_of_whole_step ? run->timeline : NULL);
}

static void
show_switches (PvWindow *self)
{
  const PvView *view = pv_workspace_get_view (self->workspace);

  pv_window_set_switch (self, "step-only", get_filter (self)->step_only);
  pv_window_set_switch (self, "boundaries-only", get_filter (self)->boundaries_only);
  pv_window_set_switch (self, "automatic-groups", !view->is_flat);
  pv_window_enable_actions (self, "bring-back", get_filter (self)->aside != NULL);
  pv_window_set_switch (self, "fold-layers", view->is_folded && !view->is_flat);
  pv_window_enable_actions (self, "fold-again", view->is_folded && !view->is_flat);
  pv_window_set_state (self, "direction", g_variant_new_string (pv_orientation_names[view->orientation]));
}

/* The minimap, the graph and its legend keep clear of the bars. A hidden bar has no height. */
static void
keep_clear_of_bars (PvWindow *self)
{
  GtkWidget *minimap = GTK_WIDGET (self->minimap);
  int height;
  int width;

  gtk_widget_get_preferred_height (GTK_WIDGET (self->lens_bar), NULL, &height);
  gtk_widget_get_preferred_width (self->zoom_bar, NULL, &width);
  pv_canvas_set_cover (self->canvas, height, width);
  gtk_widget_set_margin_top (minimap, MAX (height, gtk_widget_get_margin_end (minimap)));
}

void
pv_window_add_lens_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "step-only", .state = "false", .change_state = step_only_cb },
    { .name = "boundaries-only", .state = "false", .change_state = boundaries_only_cb },
    { .name = "automatic-groups", .state = "true", .change_state = automatic_groups_cb },
    { .name = "set-aside", .activate = set_aside_cb },
    { .name = "isolate", .activate = isolate_cb },
    { .name = "widen-isolation", .activate = widen_isolation_cb },
    { .name = "narrow-isolation", .activate = narrow_isolation_cb },
    { .name = "bring-back", .activate = bring_back_cb },
    { .name = "end-isolation", .activate = end_isolation_cb },
    { .name = "trace-inputs", .activate = trace_inputs_cb },
    { .name = "trace-consumers", .activate = trace_consumers_cb },
    { .name = "show-colocation", .activate = show_colocation_cb },
    { .name = "end-highlight", .activate = end_highlight_cb },
    { .name = "colour-by", .parameter_type = "s", .state = "'device'", .change_state = colour_by_cb },
    { .name = "fold-layers", .state = "false", .change_state = fold_layers_cb },
    { .name = "fold-again", .activate = fold_again_cb },
    { .name = "direction", .parameter_type = "s", .state = "'automatic'", .change_state = direction_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  pv_listen (self->graph_view, "picture-changed", show_switches, self);
  pv_listen (self->graph_view, "picture-changed", keep_clear_of_bars, self);
  pv_listen (self->graph_view, "refiltered", show_switches, self);
  pv_listen (self->runner, "state-changed", run_changed_cb, self);
}
