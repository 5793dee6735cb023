/* Where GTK's look and the scene's meet. */
#pragma once

#include <glib/gi18n.h>
#include <gtk/gtk.h>

#include "ui/scene/paint/pv-theme.h"

#define PV_RESOURCE_PATH "/org/placeviz/Placeviz"

/* Light or dark, as the widget's theme is. */
const PvTheme *pv_style_get_theme (GtkWidget *widget);

GdkRGBA pv_style_to_rgba (PvColour colour);

void pv_style_set_class (GtkWidget *widget, const char *name, gboolean is_set);

/* For a menu or popover that is closing: GTK is not done with it until the event has been handled. */
void pv_style_destroy_later (GtkWidget *widget);

/* Names a control that has no label, for screen readers and in a tooltip. */
void pv_style_describe (GtkWidget *widget, const char *name);

/* @name is the user's text, so an underscore in it marks no mnemonic. */
void pv_style_add_menu_item (GMenu *menu, const char *name, const char *action, const char *target);
