/* Things that any widget may need, and that GTK has no single call for. */
#pragma once

#include <gtk/gtk.h>

/* Destroys @widget from an idle callback. This is for a menu or a popover that is closing, since GTK is not
 * done with it until the event has been handled. */
void pv_widget_destroy_later (GtkWidget *widget);

/* Gives @name to a control that has no label, for screen readers and in a tooltip. */
void pv_widget_describe (GtkWidget *widget, const char *name);

/* Call it on each window and dialog that is made. The window then has the style class "on-dark" while the
 * theme is dark, and its entries offer no emoji. */
void pv_widget_prepare_window (GtkWindow *window);
