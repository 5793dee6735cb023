/* Where GTK's look and the scene's meet. */
#pragma once

#include <glib/gi18n.h>
#include <gtk/gtk.h>

#include "ui/scene/paint/pv-theme.h"

#define PV_RESOURCE_PATH "/org/placeviz/Placeviz"

/* The scene's light or dark theme, to match that of @widget. It is static. */
const PvTheme *pv_style_get_theme (GtkWidget *widget);

/* @colour as an opaque colour of GDK's. */
GdkRGBA pv_style_to_rgba (PvColour colour);

/* Adds the style class @name to @widget or, unless @is_set, removes it. */
void pv_style_set_class (GtkWidget *widget, const char *name, gboolean is_set);
