/* Every error of placement, shape and type, and what kept the last run from running, with remedies. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"
#include "ui/state/pv-runner.h"

#define PV_TYPE_PROBLEMS_PANE (pv_problems_pane_get_type ())
G_DECLARE_FINAL_TYPE (PvProblemsPane, pv_problems_pane, PV, PROBLEMS_PANE, GtkScrolledWindow)

void pv_problems_pane_attach (PvProblemsPane *self, PvRunner *runner, PvGraphView *graph_view);
guint pv_problems_pane_count (PvProblemsPane *self);
