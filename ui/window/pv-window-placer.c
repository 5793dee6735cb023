/* The Placer menu, and the bar that shows a proposal. */
#include "core/formats/pv-pins-text.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-style.h"
#include "ui/window/pv-window-private.h"

static const char *const titles[] = { N_ ("Placer: Rules ▾"), N_ ("Placer: Greedy ▾"),
                                      N_ ("Placer: Search ▾") };

static void
update (PvWindow *self)
{
  const PvProposal *proposal = pv_session_get_proposal (self->session);
  PvPlacerKind kind = pv_advisor_get_placer (self->advisor);
  g_autofree char *summary = proposal ? pv_proposal_dup_summary (proposal) : NULL;
  g_autofree char *shortage = proposal ? pv_proposal_dup_shortage (proposal) : NULL;
  g_autofree char *outlook = proposal ? pv_proposal_dup_outlook (proposal) : NULL;

  pv_window_set_state (self, "placer", g_variant_new_int32 ((int) kind));
  pv_window_set_state (self, "max-pins", g_variant_new_int32 ((int) self->placer.max_pins));
  pv_window_set_state (self, "effort", g_variant_new_double (self->placer.effort));
  gtk_button_set_label (self->placer_button, _ (titles[kind]));
  pv_window_enable_actions (self, "placer search", pv_session_get_study (self->session)->graph->n_nodes > 0);
  pv_window_enable_actions (self, "apply-pins", proposal && proposal->pins->len > 0);
  pv_window_enable_actions (self, "copy-pin-options copy-pin-python",
                            pv_pins_get_n_pins (pv_session_get_document (self->session)->pins) > 0);
  pv_window_enable_actions (self, "calibrate", !pv_advisor_get_watch (self->advisor));

  gtk_widget_set_visible (self->proposal_bar, proposal != NULL);
  if (!proposal)
    return;
  gtk_label_set_text (self->proposal_summary, summary);
  gtk_label_set_text (self->proposal_outlook, shortage ? shortage : outlook);
  pv_style_set_class (GTK_WIDGET (self->proposal_outlook), "problem", shortage != NULL);
}

static void
place (PvWindow *self, PvPlacerKind kind)
{
  PvPlacerOptions options = self->placer;

  options.kind = kind;
  options.max_pins = kind == PV_PLACER_SEARCH ? options.max_pins : PV_NONE;
  pv_window_focus_canvas (self);
  pv_advisor_place (self->advisor, &options);
}

static void
placer_cb (GSimpleAction *action, GVariant *kind, gpointer window)
{
  place (window, kind ? (PvPlacerKind) CLAMP (g_variant_get_int32 (kind), PV_PLACER_RULES, PV_PLACER_SEARCH)
                      : PV_PLACER_SEARCH);
}

static void
setting_cb (GSimpleAction *action, GVariant *value, gpointer window)
{
  PvWindow *self = window;

  if (g_variant_is_of_type (value, G_VARIANT_TYPE_DOUBLE))
    self->placer.effort = g_variant_get_double (value);
  else
    self->placer.max_pins = (guint) g_variant_get_int32 (value);
  if (pv_advisor_get_placer (self->advisor) == PV_PLACER_SEARCH)
    place (self, PV_PLACER_SEARCH);
  update (self);
}

static void
apply_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_session_apply_proposal (PV_WINDOW (window)->session);
  pv_window_show_page (PV_WINDOW (window)->pins_pane);
}

static void
copy_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;
  const PvStudy *study = pv_session_get_study (self->session);
  g_autoptr (GArray) pins = pv_pins_dup_array (study->document->pins);
  g_autofree char *text = g_str_equal (g_action_get_name (G_ACTION (action)), "copy-pin-options")
                              ? pv_pins_to_options (pins)
                              : pv_pins_to_python (pins);

  gtk_clipboard_set_text (gtk_widget_get_clipboard (window, GDK_SELECTION_CLIPBOARD), text, -1);
  if (!pv_requests_survive_widening (study->graph, study->document->pins))
    pv_session_tell (
        self->session,
        _ ("Some pins are for one node only. As they were copied, they also cover the nodes under its name."));
}

static void
calibrate_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_advisor_calibrate (PV_WINDOW (window)->advisor);
}

static void
proposed_cb (PvWindow *self)
{
  if (!gtk_widget_get_mapped (GTK_WIDGET (self->timeline_pane))
      && pv_session_get_proposal (self->session)->pins->len > 0)
    pv_window_show_page (self->changes_pane);
}

/* The placer of the command line is for the file that came with it. */
static void
session_changed_cb (PvWindow *self)
{
  PvPlacerKind kind = self->placer.kind;

  if (kind != PV_PLACER_RULES && pv_session_get_file (self->session))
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
    { .name = "search", .activate = placer_cb },
    { .name = "max-pins", .activate = setting_cb, .parameter_type = "i", .state = "-1" },
    { .name = "effort", .activate = setting_cb, .parameter_type = "d", .state = "1.0" },
    { .name = "apply-pins", .activate = apply_cb },
    { .name = "copy-pin-options", .activate = copy_cb },
    { .name = "copy-pin-python", .activate = copy_cb },
    { .name = "calibrate", .activate = calibrate_cb },
  };

  self->placer = PV_PLACER_OPTIONS (PV_PLACER_RULES);
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  g_signal_connect_object (self->session, "changed", G_CALLBACK (session_changed_cb), self,
                           G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  pv_listen (self->advisor, "state-changed", update, self);
  pv_listen (self->advisor, "proposed", proposed_cb, self);
}
