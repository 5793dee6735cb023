/* Sets the sizes that a graph leaves open. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-workspace.h"

/* Asks for the batch, and for the shapes of the inputs that the graph leaves open. */
void pv_sizes_dialog_show (GtkWindow *parent, PvWorkspace *workspace);

/* A floating label that says that some sizes are unknown, and links to the dialog for input sizes. */
GtkWidget *pv_sizes_link_new (void);
