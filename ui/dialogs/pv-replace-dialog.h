#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-session.h"

/* Asks which requested device to replace throughout, and by which. */
void pv_replace_dialog_show (GtkWindow *parent, PvSession *session);
