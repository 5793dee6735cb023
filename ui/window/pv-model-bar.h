/* Offers to locate a document's model. The bar shows itself while the model is missing. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-runner.h"

#define PV_TYPE_MODEL_BAR (pv_model_bar_get_type ())
G_DECLARE_FINAL_TYPE (PvModelBar, pv_model_bar, PV, MODEL_BAR, GtkInfoBar)

/* Makes the bar follow @workspace and @runner, and keeps a reference to the workspace. Call it once. */
void pv_model_bar_attach (PvModelBar *self, PvWorkspace *workspace, PvRunner *runner);
