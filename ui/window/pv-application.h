/* What all the windows of a process share. */
#pragma once

#include <gtk/gtk.h>

/* An application with its actions, keys and style, which opens no window by itself. The caller owns it. */
GtkApplication *pv_application_new (void);
