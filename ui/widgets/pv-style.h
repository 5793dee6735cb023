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
