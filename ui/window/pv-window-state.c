/* What a window remembers from one start to the next. */
#include "core/base/pv-file.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-menu.h"
#include "ui/widgets/pv-style.h"
#include "ui/window/pv-window-private.h"

#define SCHEMA "org.placeviz.Placeviz"
#define BORDERS 10 /* pixels that the frame of a window may take */
#define MAX_RECENT 6

/* In a narrower window the graph would be the smallest part. */
#define MIN_WIDTH_FOR_SIDEBAR 1000

/* The schema that was built beside the program, so that it runs without being installed. */
static GSettings *
open_settings (void)
{
  g_autofree char *folder = pv_file_find_helper ("data", "");
  g_autoptr (GSettingsSchemaSource) source =
      g_settings_schema_source_new_from_directory (folder, NULL, TRUE, NULL);
  g_autoptr (GSettingsSchema) schema = NULL;

  if (source)
    schema = g_settings_schema_source_lookup (source, SCHEMA, FALSE);
  if (!schema)
    return g_settings_new (SCHEMA);
  return g_settings_new_full (schema, NULL, NULL);
}

static void
list_recent_files (PvWindow *self)
{
  g_auto (GStrv) uris = g_settings_get_strv (self->settings, "recent-files");

  g_menu_remove_all (self->recent_menu);
  for (guint i = 0; uris[i]; i++)
    {
      g_autoptr (GFile) file = g_file_new_for_uri (uris[i]);
      g_autofree char *name =
          g_filename_display_basename (g_file_peek_path (file) ? g_file_peek_path (file) : uris[i]);

      pv_menu_append_name (self->recent_menu, name, "win.open-uri", uris[i]);
    }
}

void
pv_window_remember_file (PvWindow *self)
{
  GFile *file = pv_workspace_get_file (self->workspace);
  g_autofree char *uri = file && g_file_is_native (file) ? g_file_get_uri (file) : NULL;
  g_auto (GStrv) old = g_settings_get_strv (self->settings, "recent-files");
  const char *uris[MAX_RECENT + 1] = { uri };

  if (!uri)
    return;
  for (guint i = 0, n_kept = 1; old[i] && n_kept < MAX_RECENT; i++)
    if (!g_str_equal (old[i], uri))
      uris[n_kept++] = old[i];
  g_settings_set_strv (self->settings, "recent-files", uris);
}

void
pv_window_restore_state (PvWindow *self)
{
  GdkMonitor *monitor = gdk_display_get_monitor (gtk_widget_get_display (GTK_WIDGET (self)), 0);
  GdkRectangle area = { .width = G_MAXINT, .height = G_MAXINT };
  int width, height, header_height, palette_width, inspector_width, log_height;

  self->settings = open_settings ();
  g_settings_get (self->settings, "window-size", "(ii)", &width, &height);
  g_settings_get (self->settings, "pane-sizes", "(iii)", &palette_width, &inspector_width, &log_height);
  if (monitor)
    gdk_monitor_get_workarea (monitor, &area);
  gtk_widget_get_preferred_height (GTK_WIDGET (self->header_bar), NULL, &header_height);
  width = CLAMP (width, 1, area.width - BORDERS);
  height = CLAMP (height, 1, area.height - BORDERS - header_height);

  gtk_window_set_default_size (GTK_WINDOW (self), width, height);
  gtk_paned_set_position (self->palette_paned, palette_width);
  gtk_widget_set_visible (self->sidebar, width >= MIN_WIDTH_FOR_SIDEBAR);
  pv_header_bar_set_narrow (self->header_bar, width < MIN_WIDTH_FOR_SIDEBAR);
  if (width < MIN_WIDTH_FOR_SIDEBAR)
    palette_width = 0;
  gtk_paned_set_position (self->inspector_paned, width - palette_width - MIN (inspector_width, width / 3));
  gtk_paned_set_position (self->log_paned, height - MIN (log_height, height / 4));
  if (g_settings_get_boolean (self->settings, "is-maximized"))
    gtk_window_maximize (GTK_WINDOW (self));

  pv_listen (self->settings, "changed::recent-files", list_recent_files, self);
  list_recent_files (self);
}

static gboolean
shows_all_panes (PvWindow *self)
{
  return gtk_widget_get_visible (self->sidebar) && gtk_widget_get_visible (GTK_WIDGET (self->notebook))
         && gtk_widget_get_visible (GTK_WIDGET (self->inspector));
}

void
pv_window_store_state (PvWindow *self)
{
  int width, height;

  g_settings_set_boolean (self->settings, "is-maximized", gtk_window_is_maximized (GTK_WINDOW (self)));
  gtk_window_get_size (GTK_WINDOW (self), &width, &height);
  if (!gtk_window_is_maximized (GTK_WINDOW (self)))
    g_settings_set (self->settings, "window-size", "(ii)", width, height);
  if (!gtk_window_is_maximized (GTK_WINDOW (self)) && shows_all_panes (self))
    {
      int palette_width = gtk_paned_get_position (self->palette_paned);

      g_settings_set (self->settings, "pane-sizes", "(iii)", palette_width,
                      width - palette_width - gtk_paned_get_position (self->inspector_paned),
                      height - gtk_paned_get_position (self->log_paned));
    }
  g_settings_sync ();
}
