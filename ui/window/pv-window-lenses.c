/* The actions that leave nodes out of the picture, pick them out in it, or change what its colours mean. */
#include "core/report/pv-filter.h"
#include "ui/state/pv-signal.h"
#include "ui/window/pv-window-private.h"

static PvFilter *
get_filter (PvWindow *self)
{
  return &pv_workspace_get_view (self->workspace)->filter;
}

static gboolean
is_named (GSimpleAction *action, const char *name)
{
  return g_str_equal (g_action_get_name (G_ACTION (action)), name);
}

static void
switch_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  PvWindow *self = window;

  if (is_named (action, "step-only"))
    get_filter (self)->step_only = g_variant_get_boolean (state);
  else if (is_named (action, "boundaries-only"))
    get_filter (self)->boundaries_only = g_variant_get_boolean (state);
  else
    pv_workspace_get_view (self->workspace)->is_flat = !g_variant_get_boolean (state);
  pv_graph_view_refilter (self->graph_view);
}

static void
narrow_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (self->graph_view);

  (is_named (action, "set-aside") ? pv_filter_set_aside : pv_filter_isolate) (get_filter (self), scopes);
  if (is_named (action, "set-aside"))
    pv_graph_view_select (self->graph_view, NULL, 0, FALSE);
  pv_graph_view_refilter (self->graph_view);
}

static void
radius_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvFilter *filter = get_filter (window);

  filter->radius = is_named (action, "widen-isolation") ? filter->radius + 1 : MAX (filter->radius, 1) - 1;
  pv_graph_view_refilter (PV_WINDOW (window)->graph_view);
}

static void
bring_back_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvFilter *filter = get_filter (window);

  g_clear_pointer (is_named (action, "bring-back") ? &filter->aside : &filter->isolated, pv_pins_unref);
  pv_graph_view_refilter (PV_WINDOW (window)->graph_view);
}

static void
highlight_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;
  g_autoptr (GArray) scopes = pv_graph_view_dup_selected_scopes (self->graph_view);

  pv_graph_view_highlight (self->graph_view,
                           is_named (action, "trace-inputs")      ? PV_HIGHLIGHT_INPUTS
                           : is_named (action, "trace-consumers") ? PV_HIGHLIGHT_CONSUMERS
                                                                  : PV_HIGHLIGHT_COLOCATION,
                           scopes);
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

static void
baseline_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_graph_view_set_baseline (PV_WINDOW (window)->graph_view, is_named (action, "keep-baseline"));
}

/* The times of a run to one node would make the rest of the step look free. */
static void
run_changed_cb (PvWindow *self)
{
  const PvRun *run = pv_runner_get_run (self->runner);

  pv_graph_view_set_timeline (
      self->graph_view,
      run && run->study->copies == pv_workspace_get_study (self->workspace)->copies ? run->timeline : NULL);
}

static void
show_switches (PvWindow *self)
{
  pv_window_set_switch (self, "step-only", get_filter (self)->step_only);
  pv_window_set_switch (self, "boundaries-only", get_filter (self)->boundaries_only);
  pv_window_set_switch (self, "automatic-groups", !pv_workspace_get_view (self->workspace)->is_flat);
  pv_window_enable_actions (self, "bring-back", get_filter (self)->aside != NULL);
  pv_window_enable_actions (self, "forget-baseline", pv_graph_view_has_baseline (self->graph_view));
}

/* On a narrow canvas the two would overlap. A hidden bar has no height. */
static void
put_minimap_below_bar (PvWindow *self)
{
  GtkWidget *minimap = GTK_WIDGET (self->minimap);
  int height;

  gtk_widget_get_preferred_height (GTK_WIDGET (self->lens_bar), NULL, &height);
  gtk_widget_set_margin_top (minimap, MAX (height, gtk_widget_get_margin_end (minimap)));
}

void
pv_window_add_lens_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "step-only", .state = "false", .change_state = switch_cb },
    { .name = "boundaries-only", .state = "false", .change_state = switch_cb },
    { .name = "automatic-groups", .state = "true", .change_state = switch_cb },
    { .name = "set-aside", .activate = narrow_cb },
    { .name = "isolate", .activate = narrow_cb },
    { .name = "widen-isolation", .activate = radius_cb },
    { .name = "narrow-isolation", .activate = radius_cb },
    { .name = "bring-back", .activate = bring_back_cb },
    { .name = "end-isolation", .activate = bring_back_cb },
    { .name = "trace-inputs", .activate = highlight_cb },
    { .name = "trace-consumers", .activate = highlight_cb },
    { .name = "show-colocation", .activate = highlight_cb },
    { .name = "end-highlight", .activate = end_highlight_cb },
    { .name = "colour-by", .parameter_type = "s", .state = "'device'", .change_state = colour_by_cb },
    { .name = "keep-baseline", .activate = baseline_cb },
    { .name = "forget-baseline", .activate = baseline_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  pv_listen (self->graph_view, "picture-changed", show_switches, self);
  pv_listen (self->graph_view, "picture-changed", put_minimap_below_bar, self);
  pv_listen (self->graph_view, "refiltered", show_switches, self);
  pv_listen (self->runner, "state-changed", run_changed_cb, self);
}
