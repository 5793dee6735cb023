/* The placement log. Clicking a line selects its node. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"
#include "ui/state/pv-runner.h"

#define PV_TYPE_LOG_PANE (pv_log_pane_get_type ())
G_DECLARE_FINAL_TYPE (PvLogPane, pv_log_pane, PV, LOG_PANE, GtkScrolledWindow)

void pv_log_pane_attach (PvLogPane *self, PvRunner *runner, PvGraphView *graph_view);

/* Keeps the lines that match the text of @entry, which is marked if that makes no sense. */
void pv_log_pane_filter (PvLogPane *self, GtkEntry *entry);

/* Asks for a file, and writes those lines to it. */
void pv_log_pane_save (PvLogPane *self);
