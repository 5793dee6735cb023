/* The actions that read and write files. */
#include "ui/pv-chooser.h"
#include "ui/pv-window-private.h"
#include "ui/scene/pv-export.h"

typedef struct
{
  PvPicture *picture;
  char *path;
  char *note;
} Export;

static void
open_chosen_cb (GtkWidget *window, GFile *file)
{
  pv_window_open (PV_WINDOW (window), file, NULL);
}

static void
open_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  static const PvFileKind kinds[] = { { N_("Graphs"), "*.pb *.pbtxt" }, { N_("All files"), "*" }, { 0 } };

  pv_choose_to_open (window, _("Open a Graph"), kinds, pv_session_get_file (PV_WINDOW (window)->session),
                                open_chosen_cb);
}

static void
open_example_cb (GSimpleAction *action, GVariant *name, gpointer window)
{
  pv_window_open_example (window, g_variant_get_string (name, NULL), NULL);
}

static void
free_export (gpointer data)
{
  Export *export = data;

  pv_picture_unref (export->picture);
  g_free (export->path);
  g_free (export->note);
  g_free (export);
}

static void
export_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Export *export = data;
  GError *error = NULL;

  if (pv_export (export->picture, &pv_theme_light, export->path, &export->note, &error))
    g_task_return_boolean (task, TRUE);
  else
    g_task_return_error (task, error);
}

static void
exported_cb (GObject *session, GAsyncResult *result, gpointer application)
{
  Export *export = g_task_get_task_data (G_TASK (result));
  g_autoptr (GError) error = NULL;

  if (!g_task_propagate_boolean (G_TASK (result), &error) || export->note)
    pv_session_tell (PV_SESSION (session), error ? error->message : export->note);
  g_application_release (application);
}

static void
export_chosen_cb (GtkWidget *window, GFile *file)
{
  PvWindow *self = PV_WINDOW (window);
  GApplication *application = G_APPLICATION (gtk_window_get_application (GTK_WINDOW (window)));
  g_autoptr (GTask) task = NULL;
  Export *export;

  if (!pv_stage_get_picture (self->stage))
    return;

  export = g_new0 (Export, 1);
  export->picture = pv_picture_ref (pv_stage_get_picture (self->stage));
  export->path = g_file_get_path (file);

  /* Closing the window must not cut the file short. */
  g_application_hold (application);
  task = g_task_new (self->session, NULL, exported_cb, application);
  g_task_set_task_data (task, export, free_export);
  g_task_run_in_thread (task, export_in_thread);
}

static void
export_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  static const PvFileKind kinds[] = {
    { N_("PNG image"), "*.png" }, { N_("SVG image"), "*.svg" }, { N_("PDF document"), "*.pdf" }, { 0 } };

  pv_choose_to_save (window, _("Export the Picture"), kinds,
                                pv_session_get_file (PV_WINDOW (window)->session), export_chosen_cb);
}

void
pv_window_add_file_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "open", .activate = open_cb },
    { .name = "open-example", .activate = open_example_cb, .parameter_type = "s" },
    { .name = "export", .activate = export_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}
