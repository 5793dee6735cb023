/* Edits the specifications of a device or a link of the workspace's machine. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-workspace.h"

#define PV_TYPE_RATES_DIALOG (pv_rates_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PvRatesDialog, pv_rates_dialog, PV, RATES_DIALOG, GtkDialog)

/* Buttons that say what the specifications are, and open the dialog. @physical is a device of the unmasked
 * machine, and they are of no use once that is gone. */
GtkWidget *pv_rates_button_new_for_device (PvWorkspace *workspace, const PvDevice *physical);
GtkWidget *pv_rates_button_new_for_link (PvWorkspace *workspace, PvRouteKind route);
