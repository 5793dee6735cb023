/* Says what is being left out of the picture or picked out in it, with a button to end each. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"

#define PV_TYPE_LENS_BAR (pv_lens_bar_get_type ())
G_DECLARE_FINAL_TYPE (PvLensBar, pv_lens_bar, PV, LENS_BAR, GtkBox)

/* Makes the bar follow @graph_view, and keeps a reference to it. Call it once. */
void pv_lens_bar_attach (PvLensBar *self, PvGraphView *graph_view);
