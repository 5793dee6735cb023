/* The actions of the Placer menu and of the proposal bar. */
#include "core/formats/pv-pins-text.h"
#include "ui/state/pv-signal.h"
#include "ui/window/pv-window-private.h"

#define ONLY_GPUS "GPU"

static void
update (PvWindow *self)
{
  const PvProposal *proposal = pv_workspace_get_proposal (self->workspace);
  PvPlacerKind kind = pv_search_controller_get_placer (self->search_controller);

  pv_window_set_state (self, "placer", g_variant_new_int32 ((int) kind));
  pv_window_set_state (self, "max-pins", g_variant_new_int32 ((int) self->placer.max_pins));
  pv_window_set_state (self, "effort", g_variant_new_double (self->placer.effort));
  pv_window_set_switch (self, "only-gpus",
                        self->placer.use && g_ascii_strcasecmp (self->placer.use, ONLY_GPUS) == 0);
  pv_window_enable_actions (self, "placer search",
                            pv_workspace_get_study (self->workspace)->graph->n_nodes > 0);
  pv_window_enable_actions (self, "apply-pins", proposal && proposal->pins->len > 0);
  pv_window_enable_actions (self, "copy-pin-options copy-pin-python",
                            pv_pins_get_n_pins (pv_workspace_get_document (self->workspace)->pins) > 0);
}

static void
place (PvWindow *self, PvPlacerKind kind)
{
  PvPlacerOptions options = self->placer;

  options.kind = kind;
  if (kind != PV_PLACER_SEARCH)
    options.max_pins = PV_NONE;
  pv_window_focus_canvas (self);
  pv_search_controller_place (self->search_controller, &options);
}

static void
placer_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  int kind = g_variant_get_int32 (parameter);

  place (window, (PvPlacerKind) CLAMP (kind, PV_PLACER_RULES, PV_PLACER_SEARCH));
}

static void
search_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  place (window, PV_PLACER_SEARCH);
}

/* A search that is under way or on show starts again with the new setting. */
static void
setting_changed (PvWindow *self)
{
  if (pv_search_controller_get_placer (self->search_controller) == PV_PLACER_SEARCH)
    place (self, PV_PLACER_SEARCH);
  update (self);
}

static void
max_pins_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  self->placer.max_pins = (guint) g_variant_get_int32 (parameter);
  setting_changed (self);
}

static void
effort_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  self->placer.effort = g_variant_get_double (parameter);
  setting_changed (self);
}

/* Unlike the other settings, this one is for the greedy placer too. */
static void
only_gpus_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  PvWindow *self = window;
  PvPlacerKind kind = pv_search_controller_get_placer (self->search_controller);

  self->placer.use = g_variant_get_boolean (state) ? g_intern_static_string (ONLY_GPUS) : NULL;
  if (kind != PV_PLACER_RULES)
    place (self, kind);
  update (self);
}

static void
apply_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_workspace_apply_proposal (PV_WINDOW (window)->workspace);
  pv_window_show_page (PV_WINDOW (window)->pins_pane);
}

static void
copy_text (PvWindow *self, const char *text)
{
  gtk_clipboard_set_text (gtk_widget_get_clipboard (GTK_WIDGET (self), GDK_SELECTION_CLIPBOARD), text, -1);
}

static void
copy_pins (PvWindow *self, char *(*to_text) (const PvStudy *study))
{
  const PvStudy *study = pv_workspace_get_study (self->workspace);
  g_autofree char *text = to_text (study);

  copy_text (self, text);
  if (!pv_requests_survive_widening (study->graph, study->document->pins))
    pv_workspace_warn (
        self->workspace,
        _ ("Some pins are for one node only. As they were copied, they also cover the nodes under its name."));
}

static char *
dup_pin_options (const PvStudy *study)
{
  g_autoptr (GArray) pins = pv_pins_dup_array (study->document->pins);

  return pv_pins_to_options (pins, "--pin");
}

/* A proposal can be told in terms of layers, but its options leave out the pins that came before it. */
static void
copy_pin_options_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  const PvProposal *proposal = pv_workspace_get_proposal (PV_WINDOW (window)->workspace);
  g_autofree char *options = NULL;

  if (!proposal || pv_pins_get_n_pins (proposal->before->document->pins) > 0)
    {
      copy_pins (window, dup_pin_options);
      return;
    }
  options = pv_proposal_dup_options (proposal, FALSE);
  copy_text (window, options);
}

static void
copy_pin_python_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  copy_pins (window, pv_workspace_get_study (PV_WINDOW (window)->workspace)->framework->jobs.dup_pin_code);
}

static void
calibrate_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_search_controller_calibrate (PV_WINDOW (window)->search_controller);
}

static void
proposed_cb (PvWindow *self)
{
  /* Else the cut may lie hidden in a box of alike layers. */
  g_action_group_activate_action (G_ACTION_GROUP (self), "fold-again", NULL);
  if (!gtk_widget_get_mapped (GTK_WIDGET (self->timeline_pane))
      && !gtk_widget_get_mapped (GTK_WIDGET (self->memory_pane))
      && pv_workspace_get_proposal (self->workspace)->pins->len > 0)
    pv_window_show_page (self->changes_pane);
}

/* The placer of the command line is for the file that came with it. */
static void
workspace_changed_cb (PvWindow *self)
{
  PvPlacerKind kind = self->placer.kind;

  if (kind != PV_PLACER_RULES && pv_workspace_get_file (self->workspace))
    {
      self->placer.kind = PV_PLACER_RULES;
      place (self, kind);
    }
  update (self);
}

void
pv_window_add_placer_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "placer", .activate = placer_cb, .parameter_type = "i", .state = "0" },
    { .name = "search", .activate = search_cb },
    { .name = "max-pins", .activate = max_pins_cb, .parameter_type = "i", .state = "-1" },
    { .name = "effort", .activate = effort_cb, .parameter_type = "d", .state = "1.0" },
    { .name = "only-gpus", .state = "false", .change_state = only_gpus_cb },
    { .name = "apply-pins", .activate = apply_cb },
    { .name = "copy-pin-options", .activate = copy_pin_options_cb },
    { .name = "copy-pin-python", .activate = copy_pin_python_cb },
    { .name = "calibrate", .activate = calibrate_cb },
  };

  self->placer = PV_PLACER_OPTIONS (PV_PLACER_RULES);
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_object (self->workspace, "changed", G_CALLBACK (workspace_changed_cb), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  pv_listen (self->search_controller, "state-changed", update, self);
  pv_listen (self->search_controller, "proposed", proposed_cb, self);
}
