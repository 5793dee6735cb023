#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-workspace.h"

/* Asks for the batch, and for the shapes of the inputs that the graph leaves open. */
void pv_sizes_dialog_show (GtkWindow *parent, PvWorkspace *workspace);

/* A new label that says why sizes are unknown, and links to that dialog. */
GtkWidget *pv_sizes_link_new (void);
