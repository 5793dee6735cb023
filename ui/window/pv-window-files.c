/* The actions that open and save. */
#include "ui/widgets/pv-chooser.h"
#include "ui/widgets/pv-style.h"
#include "ui/window/pv-window-private.h"

#define LARGE_EXAMPLE "encoder-decoder"

static void
open_file (PvWindow *self, GFile *file)
{
  pv_window_open (self, file, NULL);
}

static void
start_new (PvWindow *self, GFile *unused)
{
  pv_workspace_start (self->workspace);
}

static void
open_chosen_cb (GtkWidget *window, GFile *file)
{
  pv_window_guard_work (PV_WINDOW (window), open_file, file);
}

static void
open_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  static PvFileKind kinds[] = {
    { .name = N_ ("Graphs and documents"), .patterns = NULL },
    { .name = N_ ("All files"), .patterns = "*" },
    { 0 },
  };

  kinds[0].patterns = pv_open_get_patterns ();

  pv_choose_to_open (window, _ ("Open a Graph"), kinds, pv_workspace_get_file (PV_WINDOW (window)->workspace),
                     open_chosen_cb);
}

static void
open_folder_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_choose_folder (window, _ ("Open a SavedModel or a TensorBoard Run"),
                    pv_workspace_get_file (PV_WINDOW (window)->workspace), open_chosen_cb);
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
  const char *extension = strchr (name, '.') ? "" : ".pbtxt";
  g_autofree char *uri = g_strconcat ("resource://" PV_RESOURCE_PATH "/examples/", name, extension, NULL);

  return g_file_new_for_uri (uri);
}

void
pv_window_open (PvWindow *self, GFile *file, const PvOptions *options)
{
  g_return_if_fail (PV_IS_WINDOW (self));
  g_return_if_fail (G_IS_FILE (file));

  if (options)
    pv_placer_options_parse (&self->placer, options, NULL);
  pv_workspace_open (self->workspace, file, options);
}

void
pv_window_open_example (PvWindow *self, const char *name, const PvOptions *options)
{
  g_return_if_fail (PV_IS_WINDOW (self));

  g_autoptr (GFile) file = find_example (name);

  pv_window_open (self, file, options);
}

/* This computer's own card might be large enough. */
static void
open_on_planned_gpus (PvWindow *self, GFile *file)
{
  PvOptions options = { .machine = (char *) "CPU:0,GPU:0=planned,GPU:1=planned" };

  pv_workspace_open (self->workspace, file, &options);
}

static void
open_example_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  const char *name = g_variant_get_string (parameter, NULL);
  g_autoptr (GFile) file = find_example (name);

  pv_window_guard_work (window, g_str_equal (name, LARGE_EXAMPLE) ? open_on_planned_gpus : open_file, file);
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
  pv_window_save (window, FALSE);
}

static void
save_as_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_window_save (window, TRUE);
}

void
pv_window_add_file_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "open", .activate = open_cb },
    { .name = "open-folder", .activate = open_folder_cb },
    { .name = "open-example", .activate = open_example_cb, .parameter_type = "s" },
    { .name = "open-uri", .activate = open_uri_cb, .parameter_type = "s" },
    { .name = "new", .activate = new_cb },
    { .name = "save", .activate = save_cb },
    { .name = "save-as", .activate = save_as_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  gtk_drag_dest_set (GTK_WIDGET (self), GTK_DEST_DEFAULT_ALL, NULL, 0, GDK_ACTION_COPY);
  gtk_drag_dest_add_uri_targets (GTK_WIDGET (self));
  g_signal_connect (self, "drag-data-received", G_CALLBACK (dropped_cb), NULL);
}
