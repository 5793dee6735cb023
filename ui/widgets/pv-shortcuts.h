#pragma once

#include <gtk/gtk.h>

/* Gives the application's actions their keys. */
void pv_shortcuts_install (GtkApplication *application);

/* Activates the action of a key that counts only on the canvas, because it means something else in an entry.
 */
gboolean pv_shortcuts_activate_on_canvas (GtkWidget *canvas, guint key, GdkModifierType modifiers);

/* The first key of an action, for a menu to show; NULL if it has none. */
char *pv_shortcuts_dup_key (const char *action);

GtkShortcutsWindow *pv_shortcuts_new_window (void);
