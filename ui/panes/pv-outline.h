/* The tree of what is on show, whose groups open and close with the canvas's.
 *
 * Signals:
 *   menu-requested (GdkEvent *)    for the selection
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"

#define PV_TYPE_OUTLINE (pv_outline_get_type ())
G_DECLARE_FINAL_TYPE (PvOutline, pv_outline, PV, OUTLINE, GtkScrolledWindow)

/* Makes the widget follow @graph_view, and keeps a reference to it. Call it once. */
void pv_outline_attach (PvOutline *self, PvGraphView *graph_view);
