/* Helps to fill menus, and to put them on buttons. */
#pragma once

#include <gtk/gtk.h>

/* Appends an item that activates @action with the string @target. @name is the user's text, so an underscore
 * in it marks no mnemonic. */
void pv_menu_append_name (GMenu *menu, const char *name, const char *action, const char *target);

/* Makes @button open the menu that has @id in @menus. */
void pv_menu_set_on_button (GtkMenuButton *button, GtkBuilder *menus, const char *id);

/* Appends an item for each preset of a machine. */
void pv_menu_append_presets (GMenu *menu);
