/* The line at the foot of the window: the copies of the step, the work under way, and the prediction. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"
#include "ui/state/pv-runner.h"
#include "ui/state/pv-search-controller.h"

#define PV_TYPE_STATUS_BAR (pv_status_bar_get_type ())
G_DECLARE_FINAL_TYPE (PvStatusBar, pv_status_bar, PV, STATUS_BAR, GtkBox)

/* Makes the bar follow these objects, and keeps a reference to each. Call it once. */
void pv_status_bar_attach (PvStatusBar *self, PvGraphView *graph_view, PvRunner *runner,
                           PvSearchController *search_controller);

/* Labels the button that chooses how the graph is run with @title, and gives it @description as a tooltip. */
void pv_status_bar_show_runtime (PvStatusBar *self, const PvFramework *framework,
                                 const PvSettingChoice *runtime);
