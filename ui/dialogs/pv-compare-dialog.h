/* Compares the real devices on one step. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-workspace.h"

#define PV_TYPE_COMPARE_DIALOG (pv_compare_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PvCompareDialog, pv_compare_dialog, PV, COMPARE_DIALOG, GtkDialog)

/* Runs the step on each real device in the background, charts the times, and lets the workspace learn from
 * them. Closing it stops that. */
void pv_compare_dialog_show (GtkWindow *parent, PvWorkspace *workspace);
