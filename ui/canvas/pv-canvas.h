/* Shows a graph view's picture, and takes the pointer and the keys for it.
 *
 * Signals:
 *   menu-requested (GdkEvent *)    for the selection; the event is NULL if a key asked
 *   node-activated                 the selected node was double-clicked
 *   view-changed
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/scene/layout/pv-viewport.h"
#include "ui/state/pv-graph-view.h"
#include "ui/state/pv-runner.h"

#define PV_TYPE_CANVAS (pv_canvas_get_type ())
G_DECLARE_FINAL_TYPE (PvCanvas, pv_canvas, PV, CANVAS, GtkDrawingArea)

void pv_canvas_attach (PvCanvas *self, PvRunner *runner, PvGraphView *graph_view);

const PvViewport *pv_canvas_get_viewport (PvCanvas *self);
void pv_canvas_set_zoom (PvCanvas *self, double zoom);
void pv_canvas_centre_on (PvCanvas *self, PvPoint point);
void pv_canvas_fit (PvCanvas *self);

/* Once the layout under way is there, shows it as if it had just been opened. */
void pv_canvas_show_first_view (PvCanvas *self);

/* Opens or closes a group, and keeps its corner where it is on the screen. */
void pv_canvas_toggle_group (PvCanvas *self, guint item);

/* Adds a node in the upper middle of the view. */
void pv_canvas_add_node (PvCanvas *self, const char *op);

/* Asks which op to add there. */
void pv_canvas_ask_for_node (PvCanvas *self);

/* In the widget's pixels, and within it: something for a menu or a popover to point at. */
GdkRectangle pv_canvas_get_selection_area (PvCanvas *self);
