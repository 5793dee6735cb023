/* The copies between devices, with their totals. A row goes to its edge, and says why its two ends differ. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"

#define PV_TYPE_COPIES_PANE (pv_copies_pane_get_type ())
G_DECLARE_FINAL_TYPE (PvCopiesPane, pv_copies_pane, PV, COPIES_PANE, GtkBox)

/* Makes the widget follow @graph_view, and keeps a reference to it. Call it once. */
void pv_copies_pane_attach (PvCopiesPane *self, PvGraphView *graph_view);
