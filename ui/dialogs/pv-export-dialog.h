/* Chooses how a picture is exported, and shows what that gives.
 *
 * It responds with GTK_RESPONSE_ACCEPT for a file, and with GTK_RESPONSE_APPLY for the clipboard.
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/scene/layout/pv-viewport.h"
#include "ui/state/pv-export-request.h"

#define PV_TYPE_EXPORT_DIALOG (pv_export_dialog_get_type ())
G_DECLARE_FINAL_TYPE (PvExportDialog, pv_export_dialog, PV, EXPORT_DIALOG, GtkDialog)

/* A dialog for what @graph_view has on show through @viewport. It keeps its choices in @settings, and belongs
 * to GTK.
 */
PvExportDialog *pv_export_dialog_new (GtkWindow *parent, PvGraphView *graph_view, const PvViewport *viewport,
                                      GSettings *settings);

/* Chooses the two pictures of before and after. */
void pv_export_dialog_compare (PvExportDialog *self);

/* A new request for what is chosen now; NULL if there is no picture. */
PvExportRequest *pv_export_dialog_dup_request (PvExportDialog *self);

/* The options that @settings have kept. @zoom is that of the window. */
PvExportOptions pv_export_options_from_settings (GSettings *settings, double zoom);
