/* Lets one thread follow, and cancel, the work of another. */
#pragma once

#include <gio/gio.h>

/* In bytes. A longer text is cut short. */
#define PV_PROGRESS_TEXT_SIZE 256

typedef struct PvProgressSink PvProgressSink;

/* Each public field may be NULL, and the rest starts as zeros. It needs no clearing. */
struct PvProgressSink
{
  GCancellable *cancellable;

  /* Is called after each report, on the thread of the work. It is for callers that have no thread to spare
   * for following the work. */
  void (*reported) (PvProgressSink *self, gpointer data);
  gpointer data;

  /*< private >*/
  int thousandths;      /* atomic */
  const char *activity; /* atomic; NULL where @text is the latest */
  GMutex text_lock;
  char text[PV_PROGRESS_TEXT_SIZE];
};

/* Records how far the work has come, and fails once it has been cancelled. @self may be NULL; @activity is
 * static, and not yet translated. It is cheap enough to call for each node of a graph. */
gboolean pv_progress_sink_report (PvProgressSink *self, const char *activity, double fraction,
                                  GError **error);

/* Records how far the work has come, with a text such as "Step 3 of 10". It does not check whether the work
 * has been cancelled. @self may be NULL; @format is already translated. */
void pv_progress_sink_printf (PvProgressSink *self, double fraction, const char *format, ...)
    G_GNUC_PRINTF (3, 4);

/* Any thread. A new copy of the latest text, translated, with its @fraction. NULL until something has been
 * reported. */
char *pv_progress_sink_dup_text (PvProgressSink *self, double *fraction);

/* The cancellable of @self, which is borrowed. NULL if it has none, or if @self is NULL. */
GCancellable *pv_progress_sink_get_cancellable (const PvProgressSink *self);
