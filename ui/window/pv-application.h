#pragma once

#include <gtk/gtk.h>

/* Has the application's actions, keys and style, and opens no window by itself. */
GtkApplication *pv_application_new (void);
