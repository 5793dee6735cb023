/* Shapes the document's machine. Each change is an edit at once, and can be undone. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-workspace.h"

#define PV_TYPE_MACHINE_DIALOG (pv_machine_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PvMachineDialog, pv_machine_dialog, PV, MACHINE_DIALOG, GtkDialog)

/* Shows the dialog for the machine of @workspace. It destroys itself when it closes. */
void pv_machine_dialog_show (GtkWindow *parent, PvWorkspace *workspace);
