/* A search box, over the nodes that match it or, while it is empty, over the outline.
 *
 * Signals:
 *   menu-requested (GdkEvent *)    for the selection
 *   done                           the user has left the search
 */
#pragma once

#include "ui/panes/pv-outline.h"

#define PV_TYPE_FINDER (pv_finder_get_type ())
G_DECLARE_FINAL_TYPE (PvFinder, pv_finder, PV, FINDER, GtkBox)

/* Makes the widget follow @graph_view, and keeps a reference to it. Call it once. */
void pv_finder_attach (PvFinder *self, PvGraphView *graph_view);

/* Gives the search box the focus. */
void pv_finder_focus (PvFinder *self);
