/* The before-and-after table: against the baseline, or without one against the placement before the last
 * change. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"

#define PV_TYPE_CHANGES_PANE (pv_changes_pane_get_type ())
G_DECLARE_FINAL_TYPE (PvChangesPane, pv_changes_pane, PV, CHANGES_PANE, GtkBox)

/* Makes the widget follow @graph_view, and keeps a reference to it. Call it once. */
void pv_changes_pane_attach (PvChangesPane *self, PvGraphView *graph_view);
