/* Edits the specifications of a device or a link of the workspace's machine. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-workspace.h"

#define PV_TYPE_RATES_DIALOG (pv_rates_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PvRatesDialog, pv_rates_dialog, PV, RATES_DIALOG, GtkDialog)

/* A floating button that sums up the specifications of @physical, and opens the dialog. @physical is a device
 * of the unmasked machine, so make a new button when the machine changes. */
GtkWidget *pv_rates_button_new_for_device (PvWorkspace *workspace, const PvDevice *physical);

/* A floating button that sums up the specifications of the links of kind @route, and opens the dialog. Make a
 * new button when the machine changes. */
GtkWidget *pv_rates_button_new_for_link (PvWorkspace *workspace, PvRouteKind route);
