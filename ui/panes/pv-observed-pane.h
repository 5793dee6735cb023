/* What a placement log or a RunMetadata says, beside the prediction. It is on show only while there is one.
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"

#define PV_TYPE_OBSERVED_PANE (pv_observed_pane_get_type ())
G_DECLARE_FINAL_TYPE (PvObservedPane, pv_observed_pane, PV, OBSERVED_PANE, GtkBox)

/* Makes the widget follow @graph_view, and keeps a reference to it. Call it once. */
void pv_observed_pane_attach (PvObservedPane *self, PvGraphView *graph_view);
