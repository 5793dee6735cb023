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

/* Makes the canvas show @graph_view, with the memory that @runner has measured, and keeps a reference to
 * both. Call it once. */
void pv_canvas_attach (PvCanvas *self, PvRunner *runner, PvGraphView *graph_view);

/* The part of the picture that is on show. It belongs to the canvas. */
const PvViewport *pv_canvas_get_viewport (PvCanvas *self);

/* Zooms around the middle of the view. */
void pv_canvas_set_zoom (PvCanvas *self, double zoom);

/* Puts @point, which is in the picture, in the middle of the view. */
void pv_canvas_centre_on (PvCanvas *self, PvPoint point);

/* Shows the whole picture, at once or as soon as the layout under way is there. */
void pv_canvas_fit (PvCanvas *self);

/* Says how many pixels other widgets take: along the @top, and at the @bottom_right. */
void pv_canvas_set_cover (PvCanvas *self, double top, double bottom_right);

/* Once the layout under way is there, shows it as if it had just been opened. */
void pv_canvas_show_first_view (PvCanvas *self);

/* Opens or closes a group, and keeps its corner where it is on the screen. */
void pv_canvas_toggle_group (PvCanvas *self, guint item);

/* Adds a node in the upper middle of the view. */
void pv_canvas_add_node (PvCanvas *self, const char *op);

/* Asks which op to add in the upper middle of the view. */
void pv_canvas_ask_for_node (PvCanvas *self);

/* Where the selection is, for a menu or a popover to point at. It is in the widget's pixels, and always
 * within the widget. */
GdkRectangle pv_canvas_get_selection_area (PvCanvas *self);
