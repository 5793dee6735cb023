#include "ui/dialogs/pv-python-dialog.h"

#include "ui/widgets/pv-widget.h"

#define KEY "python"
#define SPACING 8
#define ENTRY_WIDTH_CHARS 36

typedef struct
{
  PvWorkspace *workspace;
  GSettings *settings;
  GtkEntry *entry;
} Question;

static void
free_question (gpointer data, GClosure *closure)
{
  g_autofree Question *self = data;

  g_object_unref (self->workspace);
  g_object_unref (self->settings);
}

/* That of an active environment, or else the one that was used last. */
static char *
dup_likely_python (GSettings *settings)
{
  g_autofree char *last = g_settings_get_string (settings, KEY);
  const char *environment = g_getenv ("VIRTUAL_ENV");

  if (environment)
    return g_filename_display_name (environment);
  return g_strdup (last[0] ? last : "python3");
}

static char *
dup_expanded (const char *typed)
{
  g_autofree char *text = g_strstrip (g_strdup (typed));

  return g_str_has_prefix (text, "~/") ? g_build_filename (g_get_home_dir (), text + 2, NULL)
                                       : g_steal_pointer (&text);
}

static void
answered_cb (GtkWidget *dialog, int response, const Question *self)
{
  g_autofree char *python = dup_expanded (gtk_entry_get_text (self->entry));

  if (response == GTK_RESPONSE_ACCEPT)
    {
      g_settings_set_string (self->settings, KEY, python);
      pv_workspace_resume_with_python (self->workspace, python);
    }
  else
    pv_workspace_cancel_loading (self->workspace);
  gtk_widget_destroy (dialog);
}

static GtkEntry *
add_entry (GtkMessageDialog *dialog, const char *python)
{
  GtkWidget *row = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, SPACING);
  GtkWidget *label = gtk_label_new_with_mnemonic (_ ("_Python"));
  GtkWidget *entry = g_object_new (GTK_TYPE_ENTRY, "text", python, "activates-default", TRUE, "hexpand", TRUE,
                                   "width-chars", ENTRY_WIDTH_CHARS, NULL);

  gtk_label_set_mnemonic_widget (GTK_LABEL (label), entry);
  gtk_container_add (GTK_CONTAINER (row), label);
  gtk_container_add (GTK_CONTAINER (row), entry);
  gtk_container_add (GTK_CONTAINER (gtk_message_dialog_get_message_area (dialog)), row);
  gtk_widget_show_all (row);
  gtk_widget_grab_focus (entry);
  return GTK_ENTRY (entry);
}

void
pv_python_dialog_show (GtkWindow *parent, PvWorkspace *workspace, GSettings *settings, const char *path)
{
  g_autofree char *name = g_filename_display_basename (path);
  g_autofree char *python = dup_likely_python (settings);
  GtkWidget *dialog =
      gtk_message_dialog_new (parent, GTK_DIALOG_MODAL | GTK_DIALOG_DESTROY_WITH_PARENT, GTK_MESSAGE_QUESTION,
                              GTK_BUTTONS_CANCEL, _ ("Load %s with Keras?"), name);
  Question *self = g_new (Question, 1);

  gtk_message_dialog_format_secondary_text (
      GTK_MESSAGE_DIALOG (dialog), "%s",
      _ ("Only Keras can make a graph of this file. Loading a model can run code from it, so go on only if you trust it. Name a Python that has Keras and TensorFlow, or the folder of its virtual environment."));
  *self = (Question){
    .workspace = g_object_ref (workspace),
    .settings = g_object_ref (settings),
    .entry = add_entry (GTK_MESSAGE_DIALOG (dialog), python),
  };
  gtk_dialog_add_button (GTK_DIALOG (dialog), _ ("_Load"), GTK_RESPONSE_ACCEPT);
  gtk_dialog_set_default_response (GTK_DIALOG (dialog), GTK_RESPONSE_ACCEPT);
  pv_widget_prepare_window (GTK_WINDOW (dialog));
  g_signal_connect_data (dialog, "response", G_CALLBACK (answered_cb), self, free_question, 0);
  gtk_window_present (GTK_WINDOW (dialog));
}
