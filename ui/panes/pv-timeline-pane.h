/* When each device and link did what in the last run. It lights up the selection, and a click selects. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"
#include "ui/state/pv-runner.h"

#define PV_TYPE_TIMELINE_PANE (pv_timeline_pane_get_type ())
G_DECLARE_FINAL_TYPE (PvTimelinePane, pv_timeline_pane, PV, TIMELINE_PANE, GtkStack)

/* Makes the widget follow @runner and @graph_view, and keeps a reference to both. Call it once. */
void pv_timeline_pane_attach (PvTimelinePane *self, PvRunner *runner, PvGraphView *graph_view);
