#pragma once

#include <gtk/gtk.h>

#include "core/study/pv-open.h"

#define PV_TYPE_WINDOW (pv_window_get_type ())
G_DECLARE_FINAL_TYPE (PvWindow, pv_window, PV, WINDOW, GtkApplicationWindow)

PvWindow *pv_window_new (GtkApplication *application);

/* @options may be NULL. */
void pv_window_open (PvWindow *self, GFile *file, const PvOptions *options);

/* Asks whether to recover the work that a crash left, if there is any. */
void pv_window_offer_recovery (PvWindow *self);

/* @name is that of a file in data/examples, without its extension. */
void pv_window_open_example (PvWindow *self, const char *name, const PvOptions *options);
