/* The predicted memory of each device over the step, and the tensors that are live at a device's peak. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"

#define PV_TYPE_MEMORY_PANE (pv_memory_pane_get_type ())
G_DECLARE_FINAL_TYPE (PvMemoryPane, pv_memory_pane, PV, MEMORY_PANE, GtkStack)

/* Makes the widget follow @graph_view, and keeps a reference to it. Call it once. */
void pv_memory_pane_attach (PvMemoryPane *self, PvGraphView *graph_view);
