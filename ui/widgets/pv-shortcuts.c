#include "ui/widgets/pv-shortcuts.h"

#include <glib/gi18n.h>
#include <string.h>

#include "ui/widgets/pv-widget.h"

/* A row without keys starts a group. One without an action is only listed. */
static const struct Shortcut
{
  const char *title;
  const char *keys;
  const char *action;
  gboolean is_canvas_only;
} shortcuts[] = {
  { .title = N_ ("Documents") },
  { N_ ("New"), "<Primary>n", "win.new", FALSE },
  { N_ ("Open"), "<Primary>o", "win.open", FALSE },
  { N_ ("Reload"), "<Primary>F5", "win.reload", FALSE },
  { N_ ("Write the pins into a copy"), "<Primary><Shift>e", "win.write-pins", FALSE },
  { N_ ("Save"), "<Primary>s", "win.save", FALSE },
  { N_ ("Save as"), "<Primary><Shift>s", "win.save-as", FALSE },
  { N_ ("Export the picture"), "<Primary>e", "win.export", FALSE },
  { N_ ("Copy the picture"), "<Primary><Shift>c", "win.copy-picture", FALSE },
  { N_ ("Undo"), "<Primary>z", "win.undo", FALSE },
  { N_ ("Redo"), "<Primary><Shift>z <Primary>y", "win.redo", FALSE },
  { N_ ("Main menu"), "F10", NULL, FALSE },
  { N_ ("Keyboard shortcuts"), "<Primary>question", "win.shortcuts", FALSE },
  { N_ ("Quit"), "<Primary>q <Primary>w", "app.quit", FALSE },
  { .title = N_ ("Drawing") },
  { N_ ("Add a node"), "n Insert", "win.add-node", TRUE },
  { N_ ("Search the palette"), "<Primary>k", "win.search-ops", FALSE },
  { N_ ("Edit inputs and attributes"), "<Primary>i", "win.inspect", FALSE },
  { N_ ("Rename"), "F2", "win.rename", FALSE },
  { N_ ("Move"), "<Alt>Left <Alt>Right", NULL, TRUE },
  { N_ ("Cut"), "<Primary>x", "win.cut", TRUE },
  { N_ ("Copy"), "<Primary>c", "win.copy", TRUE },
  { N_ ("Paste"), "<Primary>v", "win.paste", TRUE },
  { N_ ("Duplicate"), "<Primary>d", "win.duplicate", FALSE },
  { N_ ("Delete"), "Delete BackSpace", "win.delete", TRUE },
  { N_ ("Group into a name scope"), "<Primary>g", "win.group", FALSE },
  { N_ ("Ungroup"), "<Primary><Shift>g", "win.ungroup", FALSE },
  { N_ ("Arrange"), "<Primary><Shift>a", "win.arrange", FALSE },
  { .title = N_ ("Devices and runs") },
  { N_ ("Choose a device"), "1...9", NULL, TRUE },
  { N_ ("Automatic device"), "0", NULL, TRUE },
  { N_ ("Type a device scope"), "d", "win.type-scope", TRUE },
  { N_ ("Colocate"), "<Primary>l", "win.colocate", FALSE },
  { N_ ("Replace a device"), "<Primary>h", "win.replace-device", FALSE },
  { N_ ("Machine"), "<Primary>m", "win.machine", FALSE },
  { N_ ("Make a target, or not"), "t", "win.target", TRUE },
  { N_ ("Run"), "<Primary>r F5", "win.run", FALSE },
  { N_ ("Run to here"), "<Primary>Return", "win.run-to-here", FALSE },
  { N_ ("Compare devices"), "<Primary><Shift>r", "win.compare", FALSE },
  { N_ ("Search for a better placement"), "<Primary>p", "win.search", FALSE },
  { N_ ("Apply it as pins"), "<Primary><Shift>p", "win.apply-pins", FALSE },
  { N_ ("Stop"), "<Primary>period", "win.stop", FALSE },
  { .title = N_ ("Exploring") },
  { N_ ("Find nodes"), "<Primary>f", "win.find", FALSE },
  { N_ ("Trace inputs"), "i", "win.trace-inputs", TRUE },
  { N_ ("Trace consumers"), "o", "win.trace-consumers", TRUE },
  { N_ ("Outline the colocation group"), "c", "win.show-colocation", TRUE },
  { N_ ("End a highlight"), "Escape", NULL, TRUE },
  { N_ ("Isolate the neighbourhood"), "x", "win.isolate", TRUE },
  { N_ ("Set aside"), "h", "win.set-aside", TRUE },
  { N_ ("Step only"), "s", "win.step-only", TRUE },
  { N_ ("Device boundaries only"), "b", "win.boundaries-only", TRUE },
  { N_ ("Keep as baseline"), "<Primary>b", "win.keep-baseline", FALSE },
  { .title = N_ ("Getting around") },
  { N_ ("Go to the graph"), "F6", "win.focus-canvas", FALSE },
  { N_ ("Select a neighbour"), "Left Right Up Down", NULL, TRUE },
  { N_ ("Select all"), "<Primary>a", "win.select-all", TRUE },
  { N_ ("Menu of the selection"), "Menu <Shift>F10", NULL, TRUE },
  { N_ ("Open or close a group"), "Return", "win.toggle-group", TRUE },
  { N_ ("Open all groups"), "<Primary>bracketright", "win.open-groups", FALSE },
  { N_ ("Close all groups"), "<Primary>bracketleft", "win.close-groups", FALSE },
  { N_ ("Pan"), "<Primary>Left <Primary>Right", NULL, TRUE },
  { N_ ("Zoom in"), "<Primary>plus <Primary>equal", "win.zoom-in", FALSE },
  { N_ ("Zoom out"), "<Primary>minus", "win.zoom-out", FALSE },
  { N_ ("Full size"), "<Primary>0", "win.zoom-reset", FALSE },
  { N_ ("Fit"), "f", "win.zoom-fit", TRUE },
};

#define FOR_EACH_SHORTCUT(shortcut)                                                                  \
  for (const struct Shortcut *shortcut = shortcuts; shortcut < shortcuts + G_N_ELEMENTS (shortcuts); \
       shortcut++)

void
pv_shortcuts_install (GtkApplication *application)
{
  FOR_EACH_SHORTCUT (shortcut)
    {
      g_auto (GStrv) keys =
          shortcut->action && !shortcut->is_canvas_only ? g_strsplit (shortcut->keys, " ", -1) : NULL;

      if (keys)
        gtk_application_set_accels_for_action (application, shortcut->action, (const char *const *) keys);
    }
}

gboolean
pv_shortcuts_activate_on_canvas (GtkWidget *canvas, guint key, GdkModifierType modifiers)
{
  g_autofree char *pressed = gtk_accelerator_name (key, modifiers);

  FOR_EACH_SHORTCUT (shortcut)
    {
      g_auto (GStrv) keys =
          shortcut->action && shortcut->is_canvas_only ? g_strsplit (shortcut->keys, " ", -1) : NULL;

      if (keys && g_strv_contains ((const char *const *) keys, pressed))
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

GtkShortcutsWindow *
pv_shortcuts_new_window (void)
{
  GtkContainer *section = g_object_new (GTK_TYPE_SHORTCUTS_SECTION, "visible", TRUE, "section-name",
                                        "shortcuts", "max-height", 14, NULL);
  GtkContainer *window =
      g_object_new (GTK_TYPE_SHORTCUTS_WINDOW, "modal", TRUE, "destroy-with-parent", TRUE, NULL);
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
  return GTK_SHORTCUTS_WINDOW (window);
}
