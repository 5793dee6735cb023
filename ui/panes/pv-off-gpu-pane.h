/* The nodes that are not on a GPU, grouped by cause. A click opens a cause, or goes to a node. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"

#define PV_TYPE_OFF_GPU_PANE (pv_off_gpu_pane_get_type ())
G_DECLARE_FINAL_TYPE (PvOffGpuPane, pv_off_gpu_pane, PV, OFF_GPU_PANE, GtkScrolledWindow)

/* Makes the widget follow @graph_view, and keeps a reference to it. Call it once. */
void pv_off_gpu_pane_attach (PvOffGpuPane *self, PvGraphView *graph_view);
