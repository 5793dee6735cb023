/* What the window has on show, and how the user wants it drawn. It can be worked on in any thread. */
#pragma once

#include "ui/scene/export/pv-export.h"
#include "ui/state/pv-graph-view.h"

typedef struct
{
  PvExportOptions options; /* its picture of before is left to pv_export_request_prepare() */

  /*< private >*/
  PvPicture *on_show;
  PvOverlay overlay; /* borrowed from that */
  PvView view;
  guint8 *is_hidden; /* NULL unless the selection is to be laid out alone */
  PvStudy *before;
  PvPicture *pictures[2];
} PvExportRequest;

typedef enum
{
  PV_EXPORT_SELECTION = 1 << 0, /* if there is one, it is laid out alone */
  PV_EXPORT_BEFORE = 1 << 1,    /* the baseline, or what was before the last change, stands beside it */
} PvExportFlags;

/* Main thread only. A new request for what @graph_view has now, which must be a picture. */
PvExportRequest *pv_export_request_new (PvGraphView *graph_view, const PvExportOptions *options,
                                        PvExportFlags flags);

void pv_export_request_free (PvExportRequest *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvExportRequest, pv_export_request_free)

/* Lays the request out for its page, once. Returns the picture that goes with its options; it is borrowed. */
const PvPicture *pv_export_request_prepare (PvExportRequest *self, GCancellable *cancellable);

/* Why the layout that was made for the request is poor; NULL if it is not. */
const char *pv_export_request_get_failure (const PvExportRequest *self);
