#include "ui/widgets/pv-shortcuts.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ui/widgets/pv-widget.h"

#define MAX_ROWS_IN_COLUMN 14

/* A row without keys starts a group. One without an action is only listed. */
static const struct Shortcut
{
  const char *title;
  const char *keys;
  const char *action;
  gboolean is_canvas_only;
} shortcuts[] = {
  { .title = N_ ("Documents") },
  { .title = N_ ("New"), .keys = "<Primary>n", .action = "win.new" },
  { .title = N_ ("Open"), .keys = "<Primary>o", .action = "win.open" },
  { .title = N_ ("Reload"), .keys = "<Primary>F5", .action = "win.reload" },
  { .title = N_ ("Export the model with the pins"), .keys = "<Primary><Shift>e", .action = "win.write-pins" },
  { .title = N_ ("Save"), .keys = "<Primary>s", .action = "win.save" },
  { .title = N_ ("Save as"), .keys = "<Primary><Shift>s", .action = "win.save-as" },
  { .title = N_ ("Export the picture"), .keys = "<Primary>e", .action = "win.export" },
  { .title = N_ ("Copy the picture"), .keys = "<Primary><Shift>c", .action = "win.copy-picture" },
  { .title = N_ ("Undo"), .keys = "<Primary>z", .action = "win.undo" },
  { .title = N_ ("Redo"), .keys = "<Primary><Shift>z <Primary>y", .action = "win.redo" },
  { .title = N_ ("Main menu"), .keys = "F10" },
  { .title = N_ ("Keyboard shortcuts"), .keys = "<Primary>question", .action = "win.shortcuts" },
  { .title = N_ ("Help"), .keys = "F1", .action = "app.help" },
  { .title = N_ ("Quit"), .keys = "<Primary>q <Primary>w", .action = "app.quit" },
  { .title = N_ ("Drawing") },
  { .title = N_ ("Add a node"), .keys = "n Insert", .action = "win.add-node", .is_canvas_only = TRUE },
  { .title = N_ ("Search the palette"), .keys = "<Primary>k", .action = "win.search-ops" },
  { .title = N_ ("Edit inputs and attributes"), .keys = "<Primary>i", .action = "win.inspect" },
  { .title = N_ ("Rename"), .keys = "F2", .action = "win.rename" },
  { .title = N_ ("Move"), .keys = "<Alt>Left <Alt>Right", .is_canvas_only = TRUE },
  { .title = N_ ("Cut"), .keys = "<Primary>x", .action = "win.cut", .is_canvas_only = TRUE },
  { .title = N_ ("Copy"), .keys = "<Primary>c", .action = "win.copy", .is_canvas_only = TRUE },
  { .title = N_ ("Paste"), .keys = "<Primary>v", .action = "win.paste", .is_canvas_only = TRUE },
  { .title = N_ ("Duplicate"), .keys = "<Primary>d", .action = "win.duplicate" },
  { .title = N_ ("Delete"), .keys = "Delete BackSpace", .action = "win.delete", .is_canvas_only = TRUE },
  { .title = N_ ("Group into a name scope"), .keys = "<Primary>g", .action = "win.group" },
  { .title = N_ ("Ungroup"), .keys = "<Primary><Shift>g", .action = "win.ungroup" },
  { .title = N_ ("Arrange"), .keys = "<Primary><Shift>a", .action = "win.arrange" },
  { .title = N_ ("Devices and runs") },
  { .title = N_ ("Choose a device"), .keys = "1...9", .is_canvas_only = TRUE },
  { .title = N_ ("Automatic device"), .keys = "0", .is_canvas_only = TRUE },
  { .title = N_ ("Type a device scope"), .keys = "d", .action = "win.type-scope", .is_canvas_only = TRUE },
  { .title = N_ ("Colocate"), .keys = "<Primary>l", .action = "win.colocate" },
  { .title = N_ ("Replace a device"), .keys = "<Primary>h", .action = "win.replace-device" },
  { .title = N_ ("Machine"), .keys = "<Primary>m", .action = "win.machine" },
  { .title = N_ ("Make a target, or not"), .keys = "t", .action = "win.target", .is_canvas_only = TRUE },
  { .title = N_ ("Run"), .keys = "<Primary>r F5", .action = "win.run" },
  { .title = N_ ("Run 20 steps"), .keys = "<Shift>F5", .action = "win.run-steps" },
  { .title = N_ ("Run to here"), .keys = "<Primary>Return", .action = "win.run-to-here" },
  { .title = N_ ("Compare devices"), .keys = "<Primary><Shift>r", .action = "win.compare" },
  { .title = N_ ("Search for a better placement"), .keys = "<Primary>p", .action = "win.search" },
  { .title = N_ ("Apply it as pins"), .keys = "<Primary><Shift>p", .action = "win.apply-pins" },
  { .title = N_ ("Stop"), .keys = "<Primary>period", .action = "win.stop" },
  { .title = N_ ("Exploring") },
  { .title = N_ ("Find nodes"), .keys = "<Primary>f", .action = "win.find" },
  { .title = N_ ("Trace inputs"), .keys = "i", .action = "win.trace-inputs", .is_canvas_only = TRUE },
  { .title = N_ ("Trace consumers"), .keys = "o", .action = "win.trace-consumers", .is_canvas_only = TRUE },
  { .title = N_ ("Outline the colocation group"),
    .keys = "c",
    .action = "win.show-colocation",
    .is_canvas_only = TRUE },
  { .title = N_ ("End a highlight"), .keys = "Escape", .is_canvas_only = TRUE },
  { .title = N_ ("Isolate the neighbourhood"), .keys = "x", .action = "win.isolate", .is_canvas_only = TRUE },
  { .title = N_ ("Set aside"), .keys = "h", .action = "win.set-aside", .is_canvas_only = TRUE },
  { .title = N_ ("Step only"), .keys = "s", .action = "win.step-only", .is_canvas_only = TRUE },
  { .title = N_ ("Device boundaries only"),
    .keys = "b",
    .action = "win.boundaries-only",
    .is_canvas_only = TRUE },
  { .title = N_ ("Keep as baseline"), .keys = "<Primary>b", .action = "win.keep-baseline" },
  { .title = N_ ("Getting around") },
  { .title = N_ ("Go to the graph"), .keys = "F6", .action = "win.focus-canvas" },
  { .title = N_ ("Hide or show the panes"), .keys = "F9", .action = "win.toggle-panes" },
  { .title = N_ ("Select a neighbour"), .keys = "Left Right Up Down", .is_canvas_only = TRUE },
  { .title = N_ ("Select all"), .keys = "<Primary>a", .action = "win.select-all", .is_canvas_only = TRUE },
  { .title = N_ ("Menu of the selection"), .keys = "Menu <Shift>F10", .is_canvas_only = TRUE },
  { .title = N_ ("Open or close a group"),
    .keys = "Return",
    .action = "win.toggle-group",
    .is_canvas_only = TRUE },
  { .title = N_ ("Open all groups"), .keys = "<Primary>bracketright", .action = "win.open-groups" },
  { .title = N_ ("Close all groups"), .keys = "<Primary>bracketleft", .action = "win.close-groups" },
  { .title = N_ ("Pan"), .keys = "<Primary>Left <Primary>Right", .is_canvas_only = TRUE },
  { .title = N_ ("Zoom in"), .keys = "<Primary>plus <Primary>equal", .action = "win.zoom-in" },
  { .title = N_ ("Zoom out"), .keys = "<Primary>minus", .action = "win.zoom-out" },
  { .title = N_ ("Full size"), .keys = "<Primary>0", .action = "win.zoom-reset" },
  { .title = N_ ("Fit"), .keys = "f", .action = "win.zoom-fit", .is_canvas_only = TRUE },
};

#define FOR_EACH_SHORTCUT(shortcut)                                                                  \
  for (const struct Shortcut *shortcut = shortcuts; shortcut < shortcuts + G_N_ELEMENTS (shortcuts); \
       shortcut++)

void
pv_shortcuts_install (GtkApplication *application)
{
  g_return_if_fail (GTK_IS_APPLICATION (application));

  FOR_EACH_SHORTCUT (shortcut)
    {
      g_auto (GStrv) keys = NULL;

      if (!shortcut->action || shortcut->is_canvas_only)
        continue;
      keys = g_strsplit (shortcut->keys, " ", -1);
      gtk_application_set_accels_for_action (application, shortcut->action, (const char *const *) keys);
    }
}

gboolean
pv_shortcuts_activate_on_canvas (GtkWidget *canvas, guint key, GdkModifierType modifiers)
{
  g_return_val_if_fail (GTK_IS_WIDGET (canvas), FALSE);

  g_autofree char *pressed = gtk_accelerator_name (key, modifiers);

  FOR_EACH_SHORTCUT (shortcut)
    {
      g_auto (GStrv) keys = NULL;

      if (!shortcut->action || !shortcut->is_canvas_only)
        continue;
      keys = g_strsplit (shortcut->keys, " ", -1);
      if (g_strv_contains ((const char *const *) keys, pressed))
        {
          g_action_group_activate_action (gtk_widget_get_action_group (canvas, "win"),
                                          shortcut->action + strlen ("win."), NULL);
          return TRUE;
        }
    }
  return FALSE;
}

char *
pv_shortcuts_dup_key (const char *action)
{
  FOR_EACH_SHORTCUT (shortcut)
    if (g_strcmp0 (shortcut->action, action) == 0)
      return g_strndup (shortcut->keys, strcspn (shortcut->keys, " "));
  return NULL;
}

static GtkWindow *
new_window (void)
{
  GtkContainer *section = g_object_new (GTK_TYPE_SHORTCUTS_SECTION, "visible", TRUE, "section-name",
                                        "shortcuts", "max-height", MAX_ROWS_IN_COLUMN, NULL);
  GtkContainer *window = g_object_new (GTK_TYPE_SHORTCUTS_WINDOW, "modal", TRUE, NULL);
  GtkContainer *group = NULL;

  FOR_EACH_SHORTCUT (shortcut)
    {
      if (shortcut->keys)
        gtk_container_add (group, g_object_new (GTK_TYPE_SHORTCUTS_SHORTCUT, "visible", TRUE, "title",
                                                _ (shortcut->title), "accelerator", shortcut->keys, NULL));
      else
        group = g_object_new (GTK_TYPE_SHORTCUTS_GROUP, "visible", TRUE, "title", _ (shortcut->title), NULL);

      /* A section pages its groups by their size, so each goes in when it is whole. */
      if (shortcut + 1 == shortcuts + G_N_ELEMENTS (shortcuts) || !shortcut[1].keys)
        gtk_container_add (section, GTK_WIDGET (group));
    }
  gtk_container_add (window, GTK_WIDGET (section));
  pv_widget_prepare_window (GTK_WINDOW (window));
  g_signal_connect (window, "delete-event", G_CALLBACK (gtk_widget_hide_on_delete), NULL);
  return GTK_WINDOW (window);
}

/* The window is never destroyed: GTK 3 would leak parts of its search bar, and crash on them at the next
 * change of theme. */
void
pv_shortcuts_show (GtkWindow *parent)
{
  static GtkWindow *window;

  g_return_if_fail (GTK_IS_WINDOW (parent));

  if (!window)
    window = new_window ();
  if (gtk_window_get_transient_for (window) != parent)
    g_signal_connect_object (parent, "destroy", G_CALLBACK (gtk_widget_hide), window, G_CONNECT_SWAPPED);
  gtk_window_set_transient_for (window, parent);
  gtk_window_present (window);
}
