/* Lets one thread follow, and cancel, the work of another. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  GCancellable *cancellable;

  /*< private >*/
  const char *activity;
  int thousandths;
} PvProgressSink;

/* Records how far the work has come, and fails once it has been cancelled. @self may be NULL; @activity is
 * static, and not yet translated. */
gboolean pv_progress_sink_report (PvProgressSink *self, const char *activity, double fraction,
                                  GError **error);

/* The latest activity, translated and static, with its @fraction. NULL until something has been reported. */
const char *pv_progress_sink_read (PvProgressSink *self, double *fraction);
