/* Shows what an export would look like. It is drawn in the background.
 *
 * Signals:
 *   outdated    the widget has another size, and so needs a new request
 *   drawn
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/state/pv-export-request.h"

#define PV_TYPE_PAGE_PREVIEW (pv_page_preview_get_type ())
G_DECLARE_FINAL_TYPE (PvPagePreview, pv_page_preview, PV, PAGE_PREVIEW, GtkDrawingArea)

/* Takes @request, and shows it in place of the last as soon as it is drawn. */
void pv_page_preview_show (PvPagePreview *self, PvExportRequest *request);

/* The size of the page that is on show; it has no width until "drawn". */
PvSize pv_page_preview_get_page_size (PvPagePreview *self);

/* How many of the page's pixels high the names on it are; 0 if they are left out. */
double pv_page_preview_get_name_size (PvPagePreview *self);
