/* Asks whether a Keras file may be loaded, and with which Python. */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-workspace.h"

/* If the user agrees, @workspace goes on loading the file at @path, and @settings remember the Python. */
void pv_python_dialog_show (GtkWindow *parent, PvWorkspace *workspace, GSettings *settings, const char *path);
