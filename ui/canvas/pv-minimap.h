/* The whole picture in small, with the canvas's view marked on it. It shows only while some of the picture is
 * out of sight, and a click or a drag moves the view. */
#pragma once

#include "ui/canvas/pv-canvas.h"

#define PV_TYPE_MINIMAP (pv_minimap_get_type ())
G_DECLARE_FINAL_TYPE (PvMinimap, pv_minimap, PV, MINIMAP, GtkDrawingArea)

/* Makes the map follow @canvas, which must outlive it, and @graph_view, to which it keeps a reference. Call
 * it once. */
void pv_minimap_attach (PvMinimap *self, PvCanvas *canvas, PvGraphView *graph_view);
