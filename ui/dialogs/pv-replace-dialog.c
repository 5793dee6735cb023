#include "ui/dialogs/pv-replace-dialog.h"

#include <string.h>

#include "core/study/pv-assign.h"
#include "ui/widgets/pv-widget.h"

#define DIALOG_WIDTH 500

typedef struct
{
  PvWorkspace *workspace;
  GtkComboBoxText *from;
  GtkComboBoxText *to;
} Choices;

static GtkComboBoxText *
add_choice (GtkGrid *grid, int row, const char *label, gboolean has_entry)
{
  GtkWidget *combo = g_object_new (GTK_TYPE_COMBO_BOX_TEXT, "has-entry", has_entry, "hexpand", TRUE, NULL);

  gtk_grid_attach (grid,
                   g_object_new (GTK_TYPE_LABEL, "label", label, "use-underline", TRUE, "xalign", 1.0,
                                 "mnemonic-widget", combo, NULL),
                   0, row, 1, 1);
  gtk_grid_attach (grid, combo, 1, row, 1, 1);
  return GTK_COMBO_BOX_TEXT (combo);
}

static void
replace (const Choices *choices)
{
  g_autofree char *from = gtk_combo_box_text_get_active_text (choices->from);
  g_autofree char *to = gtk_combo_box_text_get_active_text (choices->to);
  const PvStudy *study = pv_workspace_get_study (choices->workspace);
  g_autoptr (GError) error = NULL;
  PvPin pin;

  if (!from)
    return;
  if (pv_pin_init (&pin, "", to, &error))
    pv_workspace_edit (choices->workspace, pv_assign_replace (study, from, pin.spec));
  else
    pv_workspace_warn_printf (choices->workspace, _ ("The device could not be replaced: %s"), error->message);
}

static void
response_cb (GtkDialog *dialog, int response, const Choices *choices)
{
  if (response == GTK_RESPONSE_ACCEPT)
    replace (choices);
  gtk_widget_destroy (GTK_WIDGET (dialog));
}

void
pv_replace_dialog_show (GtkWindow *parent, PvWorkspace *workspace)
{
  g_return_if_fail (GTK_IS_WINDOW (parent));
  g_return_if_fail (PV_IS_WORKSPACE (workspace));

  const PvMachine *machine = pv_workspace_get_study (workspace)->machine;
  g_autoptr (GPtrArray) requests = pv_assign_list_requests (pv_workspace_get_study (workspace));
  GtkWidget *dialog = gtk_dialog_new_with_buttons (
      _ ("Replace a Device"), parent,
      GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT | GTK_DIALOG_USE_HEADER_BAR, _ ("_Cancel"),
      GTK_RESPONSE_CANCEL, _ ("_Replace"), GTK_RESPONSE_ACCEPT, NULL);
  GtkGrid *grid = g_object_new (GTK_TYPE_GRID, "margin", 18, "row-spacing", 8, "column-spacing", 12,
                                "width-request", DIALOG_WIDTH, NULL);
  gboolean asks_for_first = requests->len > 0 && pv_machine_find_only (machine, requests->pdata[0]) == 0;
  Choices *choices = g_new (Choices, 1);

  choices->workspace = workspace;
  choices->from = add_choice (grid, 0, _ ("_What asks for"), FALSE);
  choices->to = add_choice (grid, 1, _ ("Asks _instead for"), TRUE);
  for (guint i = 0; i < requests->len; i++)
    gtk_combo_box_text_append_text (choices->from, requests->pdata[i]);
  for (guint i = 0; i < machine->n_devices; i++)
    gtk_combo_box_text_append_text (choices->to, machine->has_several_tasks
                                                     ? machine->devices[i].full_name
                                                     : strstr (machine->devices[i].full_name, "/device:"));
  gtk_combo_box_set_active (GTK_COMBO_BOX (choices->from), 0);
  gtk_combo_box_set_active (GTK_COMBO_BOX (choices->to), asks_for_first && machine->n_devices > 1 ? 1 : 0);

  gtk_container_add (GTK_CONTAINER (gtk_dialog_get_content_area (GTK_DIALOG (dialog))), GTK_WIDGET (grid));
  pv_widget_prepare_window (GTK_WINDOW (dialog));
  gtk_dialog_set_default_response (GTK_DIALOG (dialog), GTK_RESPONSE_ACCEPT);
  gtk_dialog_set_response_sensitive (GTK_DIALOG (dialog), GTK_RESPONSE_ACCEPT, requests->len > 0);
  g_object_set_data_full (G_OBJECT (dialog), "choices", choices, g_free);
  g_signal_connect (dialog, "response", G_CALLBACK (response_cb), choices);
  gtk_widget_show_all (dialog);
}
