/* Lets one thread follow, and call off, the work of another. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  GCancellable *cancellable;

  /*< private >*/
  const char *activity;
  int thousandths;
} PvProgressSink;

/* Fails once the work has been called off. @self may be NULL; @activity is static, and not yet translated. */
gboolean pv_progress_sink_report (PvProgressSink *self, const char *activity, double fraction,
                                  GError **error);

/* NULL until there is news. */
const char *pv_progress_sink_read (PvProgressSink *self, double *fraction);
