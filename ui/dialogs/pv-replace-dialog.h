/* Replaces a requested device throughout the graph. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-workspace.h"

/* Asks which requested device to replace throughout, and by which. */
void pv_replace_dialog_show (GtkWindow *parent, PvWorkspace *workspace);
