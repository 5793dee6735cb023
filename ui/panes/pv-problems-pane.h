/* Every error of placement, shape and type, and what kept the last run from running, with remedies. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"
#include "ui/state/pv-runner.h"

#define PV_TYPE_PROBLEMS_PANE (pv_problems_pane_get_type ())
G_DECLARE_FINAL_TYPE (PvProblemsPane, pv_problems_pane, PV, PROBLEMS_PANE, GtkScrolledWindow)

/* Makes the widget follow @runner and @graph_view, and keeps a reference to both. Call it once. */
void pv_problems_pane_attach (PvProblemsPane *self, PvRunner *runner, PvGraphView *graph_view);

/* The number of problems in the list. */
guint pv_problems_pane_count (PvProblemsPane *self);
