/* Menu items that show the user's own text. */
#pragma once

#include <gio/gio.h>

/* Appends an item that activates @action with the string @target. @name is the user's text, so an underscore
 * in it marks no mnemonic. */
void pv_menu_append_name (GMenu *menu, const char *name, const char *action, const char *target);
