/* The window's title, and the buttons beside it. The buttons activate the window's actions. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-graph-view.h"
#include "ui/state/pv-runner.h"
#include "ui/state/pv-search-controller.h"

#define PV_TYPE_HEADER_BAR (pv_header_bar_get_type ())
G_DECLARE_FINAL_TYPE (PvHeaderBar, pv_header_bar, PV, HEADER_BAR, GtkHeaderBar)

/* Makes the bar follow these objects, and keeps a reference to each. @menus is built from menus.ui. Call it
 * once, when the bar is in its window. */
void pv_header_bar_attach (PvHeaderBar *self, GtkBuilder *menus, PvGraphView *graph_view, PvRunner *runner,
                           PvSearchController *search_controller);

/* A narrow bar leaves out what its menus offer too. */
void pv_header_bar_set_narrow (PvHeaderBar *self, gboolean is_narrow);
