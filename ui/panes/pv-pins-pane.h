/* The document's pins, each of which one click removes. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-workspace.h"

#define PV_TYPE_PINS_PANE (pv_pins_pane_get_type ())
G_DECLARE_FINAL_TYPE (PvPinsPane, pv_pins_pane, PV, PINS_PANE, GtkScrolledWindow)

/* Makes the pane follow @workspace, and keeps a reference to it. Call it once. */
void pv_pins_pane_attach (PvPinsPane *self, PvWorkspace *workspace);
