/* The placement log. Clicking a line selects its node. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"
#include "ui/state/pv-runner.h"

#define PV_TYPE_LOG_PANE (pv_log_pane_get_type ())
G_DECLARE_FINAL_TYPE (PvLogPane, pv_log_pane, PV, LOG_PANE, GtkScrolledWindow)

/* Makes the widget follow @runner and @graph_view, and keeps a reference to both. Call it once. */
void pv_log_pane_attach (PvLogPane *self, PvRunner *runner, PvGraphView *graph_view);

/* Keeps only the lines that match the text of @entry. If that is no valid query, it marks @entry and changes
 * nothing else. */
void pv_log_pane_filter (PvLogPane *self, GtkEntry *entry);

/* Asks for a file, and writes the lines that match the filter to it. */
void pv_log_pane_save (PvLogPane *self);
