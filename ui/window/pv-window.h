/* The main window: its layout, and the actions that its menus, buttons and keys activate. */
#pragma once

#include <gtk/gtk.h>

#include "core/study/pv-open.h"
#include "ui/canvas/pv-canvas.h"
#include "ui/state/pv-search-controller.h"

#define PV_TYPE_WINDOW (pv_window_get_type ())
G_DECLARE_FINAL_TYPE (PvWindow, pv_window, PV, WINDOW, GtkApplicationWindow)

/* A window with an empty graph. It belongs to GTK, and is not yet shown. */
PvWindow *pv_window_new (GtkApplication *application);

/* Loads @file in the background, in place of what is open. @options is copied, and may be NULL. */
void pv_window_open (PvWindow *self, GFile *file, const PvOptions *options);

/* Asks whether to recover the work that a crash left, if there is any. */
void pv_window_offer_recovery (PvWindow *self);

/* Opens a built-in example. @name is that of a file in data/examples, without its extension. @options is
 * copied, and may be NULL. */
void pv_window_open_example (PvWindow *self, const char *name, const PvOptions *options);

/* What the window has open. It belongs to the window, and is never replaced. */
PvWorkspace *pv_window_get_workspace (PvWindow *self);

/* The picture and the selection. They belong to the window, and are never replaced. */
PvGraphView *pv_window_get_graph_view (PvWindow *self);

/* The object that runs the step. It belongs to the window, and is never replaced. */
PvRunner *pv_window_get_runner (PvWindow *self);

/* The object that searches and calibrates. It belongs to the window, and is never replaced. */
PvSearchController *pv_window_get_search_controller (PvWindow *self);

/* The widget that shows the graph. It belongs to the window, and is never replaced. */
PvCanvas *pv_window_get_canvas (PvWindow *self);

/* What is remembered from one start to the next. It belongs to the window, and is never replaced. */
GSettings *pv_window_get_settings (PvWindow *self);

/* Whether the window is to close, or to open another file, as soon as its files are written. */
gboolean pv_window_awaits_writing (PvWindow *self);
