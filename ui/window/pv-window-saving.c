/* Saving, and all that keeps work from being lost. */
#include "ui/widgets/pv-chooser.h"
#include "ui/window/pv-window-private.h"

static void
run_pending (gpointer window)
{
  PvWindow *self = window;
  g_autoptr (GFile) file = g_steal_pointer (&self->pending_file);
  PvGuardedFunc pending = self->pending;

  self->pending = NULL;
  if (pending)
    pending (self, file);
}

/* Edits that were made while it was being saved are asked about again. */
static void
saved_cb (gpointer window)
{
  PvWindow *self = window;
  const PvProposal *proposal = pv_workspace_get_proposal (self->workspace);
  g_autoptr (GFile) file = g_steal_pointer (&self->pending_file);

  /* It may tell of an earlier save that failed. */
  gtk_widget_hide (GTK_WIDGET (self->message_bar));
  pv_window_remember_file (self);
  if (proposal && proposal->pins->len > 0)
    pv_workspace_warn (
        self->workspace,
        _ ("Saved without the proposed pins. To keep them, choose Apply as Pins and save again."));
  if (self->pending)
    pv_window_guard_work (self, self->pending, file);
}

static void
save_to (GtkWidget *window, GFile *file)
{
  pv_workspace_save (PV_WINDOW (window)->workspace, file, saved_cb, G_OBJECT (window));
}

/* Only the document as we last saw it is written over unasked. */
static void
save (PvWindow *self, gboolean asks_for_name)
{
  static const PvFileKind kinds[] = {
    { .name = N_ ("Placeviz document"), .patterns = "*.placeviz" },
    { 0 },
  };
  GFile *file = pv_workspace_get_file (self->workspace);
  gboolean is_replaced = !asks_for_name && pv_workspace_is_file_replaced (self->workspace);

  if (is_replaced)
    pv_workspace_warn (
        self->workspace,
        _ ("Another program has changed the document since you opened it. Save under another name to keep both."));
  if (asks_for_name || is_replaced || !pv_workspace_has_document_file (self->workspace))
    pv_choose_to_save (GTK_WIDGET (self), _ ("Save the Document"), kinds, file, save_to);
  else
    save_to (GTK_WIDGET (self), file);
}

void
pv_window_save (PvWindow *self, gboolean asks_for_name)
{
  pv_window_focus_canvas (self);
  self->pending = NULL;
  save (self, asks_for_name);
}

static void
guard_response_cb (GtkWidget *dialog, int response, PvWindow *self)
{
  gtk_widget_destroy (dialog);
  if (response == GTK_RESPONSE_YES)
    save (self, FALSE);
  else if (response == GTK_RESPONSE_NO)
    run_pending (self);
}

void
pv_window_guard_work (PvWindow *self, PvGuardedFunc then, GFile *file)
{
  GtkWidget *dialog;

  pv_window_focus_canvas (self);
  self->pending = then;
  g_set_object (&self->pending_file, file);
  self->awaits_writing = pv_workspace_is_writing (self->workspace);
  if (self->awaits_writing)
    return;
  if (!pv_workspace_is_modified (self->workspace))
    {
      run_pending (self);
      return;
    }

  dialog = gtk_message_dialog_new (GTK_WINDOW (self), GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT,
                                   GTK_MESSAGE_WARNING, GTK_BUTTONS_NONE, _ ("Save your changes first?"));
  gtk_message_dialog_format_secondary_text (GTK_MESSAGE_DIALOG (dialog),
                                            _ ("If you do not, they will be lost."));
  gtk_dialog_add_buttons (GTK_DIALOG (dialog), _ ("_Discard Changes"), GTK_RESPONSE_NO, _ ("_Cancel"),
                          GTK_RESPONSE_CANCEL, _ ("_Save"), GTK_RESPONSE_YES, NULL);
  gtk_dialog_set_default_response (GTK_DIALOG (dialog), GTK_RESPONSE_YES);
  g_signal_connect (dialog, "response", G_CALLBACK (guard_response_cb), self);
  gtk_widget_show (dialog);
}

gboolean
pv_window_awaits_writing (PvWindow *self)
{
  g_return_val_if_fail (PV_IS_WINDOW (self), FALSE);

  return self->awaits_writing;
}

/* After a failure the window stays, so that its message can be read. */
void
pv_window_resume_after_writing (PvWindow *self, gboolean has_succeeded)
{
  g_autoptr (GFile) file = NULL;

  if (!self->awaits_writing)
    return;
  self->awaits_writing = FALSE;
  file = g_steal_pointer (&self->pending_file);
  if (has_succeeded && self->pending)
    pv_window_guard_work (self, self->pending, file);
}

void
pv_window_offer_recovery (PvWindow *self)
{
  g_return_if_fail (PV_IS_WINDOW (self));

  pv_recovery_bar_offer (self->recovery_bar);
}

static void
recover (PvWindow *self, GFile *unused)
{
  PvRecovery *orphan = pv_recovery_bar_steal_orphan (self->recovery_bar);

  if (orphan)
    pv_workspace_recover (self->workspace, orphan);
}

void
pv_window_recover (PvWindow *self)
{
  pv_window_guard_work (self, recover, NULL);
}
