/* The one table of keys, from which the accelerators, the menus and the list of shortcuts are made. */
#pragma once

#include <gtk/gtk.h>

/* Gives the application's actions their keys. */
void pv_shortcuts_install (GtkApplication *application);

/* Activates the action of a key that counts only on the canvas, because it means something else in an entry.
 */
gboolean pv_shortcuts_activate_on_canvas (GtkWidget *canvas, guint key, GdkModifierType modifiers);

/* The first key of @action, for a menu to show, or NULL if it has none. The caller frees it. */
char *pv_shortcuts_dup_key (const char *action);

/* Shows a window that lists the keys. */
void pv_shortcuts_show (GtkWindow *parent);
