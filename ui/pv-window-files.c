/* The actions that read and write files. */
#include "ui/pv-chooser.h"
#include "ui/pv-style.h"
#include "ui/pv-window-private.h"
#include "ui/scene/pv-export.h"

typedef struct
{
  PvPicture *picture;
  double zoom;
  char *path;
  char *note;
} Export;

static void
open_file (PvWindow *self, GFile *file)
{
  pv_window_open (self, file, NULL);
}

static void
start_new (PvWindow *self, GFile *unused)
{
  pv_session_start (self->session);
}

static void
open_chosen_cb (GtkWidget *window, GFile *file)
{
  pv_window_guard_work (PV_WINDOW (window), open_file, file);
}

static void
open_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  static const PvFileKind kinds[] = { { N_ ("Graphs and documents"), "*.pb *.pbtxt *.placeviz" },
                                      { N_ ("All files"), "*" },
                                      { 0 } };

  pv_choose_to_open (window, _ ("Open a Graph"), kinds, pv_session_get_file (PV_WINDOW (window)->session),
                     open_chosen_cb);
}

static void
open_uri_cb (GSimpleAction *action, GVariant *uri, gpointer window)
{
  g_autoptr (GFile) file = g_file_new_for_uri (g_variant_get_string (uri, NULL));

  open_chosen_cb (window, file);
}

static GFile *
find_example (const char *name)
{
  g_autofree char *uri = g_strconcat ("resource://" PV_RESOURCE_PATH "/examples/", name, ".pbtxt", NULL);

  return g_file_new_for_uri (uri);
}

void
pv_window_open (PvWindow *self, GFile *file, const PvOptions *options)
{
  pv_session_open (self->session, file, options);
}

void
pv_window_open_example (PvWindow *self, const char *name, const PvOptions *options)
{
  g_autoptr (GFile) file = find_example (name);

  pv_window_open (self, file, options);
}

static void
open_example_cb (GSimpleAction *action, GVariant *name, gpointer window)
{
  g_autoptr (GFile) file = find_example (g_variant_get_string (name, NULL));

  open_chosen_cb (window, file);
}

static void
dropped_cb (GtkWidget *window, GdkDragContext *context, int x, int y, GtkSelectionData *data)
{
  g_auto (GStrv) uris = gtk_selection_data_get_uris (data);

  if (uris && uris[0])
    g_action_group_activate_action (G_ACTION_GROUP (window), "open-uri", g_variant_new_string (uris[0]));
}

static void
new_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_window_guard_work (window, start_new, NULL);
}

static void
save_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_window_save (window, g_str_equal (g_action_get_name (G_ACTION (action)), "save-as"));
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

  if (pv_export (export->picture, &pv_theme_light, export->zoom, export->path, &export->note, &error))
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
  export->zoom = pv_session_get_view (self->session)->zoom;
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
    { N_ ("PNG image"), "*.png" }, { N_ ("SVG image"), "*.svg" }, { N_ ("PDF document"), "*.pdf" }, { 0 }
  };

  pv_choose_to_save (window, _ ("Export the Picture"), kinds,
                     pv_session_get_file (PV_WINDOW (window)->session), export_chosen_cb);
}

void
pv_window_add_file_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "open", .activate = open_cb },
    { .name = "open-example", .activate = open_example_cb, .parameter_type = "s" },
    { .name = "open-uri", .activate = open_uri_cb, .parameter_type = "s" },
    { .name = "new", .activate = new_cb },
    { .name = "save", .activate = save_cb },
    { .name = "save-as", .activate = save_cb },
    { .name = "export", .activate = export_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  gtk_drag_dest_set (GTK_WIDGET (self), GTK_DEST_DEFAULT_ALL, NULL, 0, GDK_ACTION_COPY);
  gtk_drag_dest_add_uri_targets (GTK_WIDGET (self));
  g_signal_connect (self, "drag-data-received", G_CALLBACK (dropped_cb), NULL);
}
