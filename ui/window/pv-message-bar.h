/* Shows a workspace's latest message, until the user closes it or the study changes. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-workspace.h"

#define PV_TYPE_MESSAGE_BAR (pv_message_bar_get_type ())
G_DECLARE_FINAL_TYPE (PvMessageBar, pv_message_bar, PV, MESSAGE_BAR, GtkInfoBar)

/* Makes the bar follow @workspace, of which it keeps no reference. Call it once. */
void pv_message_bar_attach (PvMessageBar *self, PvWorkspace *workspace);
