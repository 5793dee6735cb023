/* The actions that run the step. */
#include "core/report/pv-filter.h"
#include "core/study/pv-open-inputs.h"
#include "ui/dialogs/pv-compare-dialog.h"
#include "ui/widgets/pv-widget.h"
#include "ui/window/pv-window-private.h"

/* Enough to see a loss fall. The menu names this number. */
#define N_TRAINING_STEPS 20

static void
prepare_to_run (PvWindow *self, guint n_steps)
{
  pv_runner_set_n_steps (self->runner, n_steps);
  pv_window_focus_canvas (self);
  if (!gtk_widget_get_mapped (GTK_WIDGET (self->timeline_pane)))
    pv_window_show_page (self->log_pane);
}

static void
feed_and_run (PvWindow *self)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autofree char *assumed = NULL;

  pv_workspace_edit (self->workspace,
                     pv_study_feed_at_random (pv_workspace_get_study (self->workspace), notes));
  pv_runner_start (self->runner, PV_NONE);
  if (notes->len == 0)
    return;
  g_ptr_array_add (notes, NULL);
  assumed = g_strjoinv (" ", (GStrv) notes->pdata);
  pv_workspace_confirm (self->workspace, assumed);
}

static void
offer_answered_cb (GtkWidget *dialog, int response, PvWindow *self)
{
  gtk_widget_destroy (dialog);
  if (response == GTK_RESPONSE_ACCEPT)
    feed_and_run (self);
}

static void
offer_random_inputs (PvWindow *self, const char *unfed)
{
  GtkWidget *dialog =
      gtk_message_dialog_new (GTK_WINDOW (self), GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT,
                              GTK_MESSAGE_QUESTION, GTK_BUTTONS_CANCEL, "%s", _ ("Run with random inputs?"));

  gtk_message_dialog_format_secondary_text (
      GTK_MESSAGE_DIALOG (dialog),
      _ ("Nothing is fed to %s. Random numbers are enough to see the copies and the times."), unfed);
  gtk_dialog_add_button (GTK_DIALOG (dialog), _ ("_Run with Random Numbers"), GTK_RESPONSE_ACCEPT);
  gtk_dialog_set_default_response (GTK_DIALOG (dialog), GTK_RESPONSE_ACCEPT);
  pv_widget_prepare_window (GTK_WINDOW (dialog));
  g_signal_connect (dialog, "response", G_CALLBACK (offer_answered_cb), self);
  gtk_window_present (GTK_WINDOW (dialog));
}

/* In a drawing, the run itself points to the few nodes that are at fault. */
static void
run (PvWindow *self, guint n_steps)
{
  const PvStudy *study;
  const PvReadiness *readiness;

  prepare_to_run (self, n_steps);
  study = pv_workspace_get_study (self->workspace);
  readiness = pv_runner_get_readiness (self->runner);
  if (readiness->obstacle && pv_study_is_of_model (study))
    pv_workspace_warn (self->workspace, readiness->obstacle);
  else if (readiness->unfed && !readiness->obstacle && study->placement->errors->len == 0)
    offer_random_inputs (self, readiness->unfed);
  else
    pv_runner_start (self->runner, PV_NONE);
}

static void
run_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  run (window, 1);
}

static void
run_steps_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  run (window, N_TRAINING_STEPS);
}

static void
run_to_here_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  prepare_to_run (self, 1);
  pv_runner_start (self->runner, pv_window_find_selected_node (self));
}

static void
compare_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_window_focus_canvas (window);
  pv_compare_dialog_show (window, PV_WINDOW (window)->workspace);
}

static void
change_tf32_cb (GSimpleAction *action, GVariant *state, gpointer window)
{
  g_simple_action_set_state (action, state);
  pv_runner_set_allows_tf32 (PV_WINDOW (window)->runner, g_variant_get_boolean (state));
}

static void
stop_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_workspace_cancel_loading (PV_WINDOW (window)->workspace);
  pv_search_controller_stop (PV_WINDOW (window)->search_controller);
  pv_runner_stop (PV_WINDOW (window)->runner);
}

void
pv_window_add_run_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "run", .activate = run_cb },
    { .name = "run-steps", .activate = run_steps_cb },
    { .name = "run-to-here", .activate = run_to_here_cb },
    { .name = "compare", .activate = compare_cb },
    { .name = "allow-tf32", .state = "false", .change_state = change_tf32_cb },
    { .name = "stop", .activate = stop_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}
