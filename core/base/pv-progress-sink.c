#include "core/base/pv-progress-sink.h"

#include <glib/gi18n.h>

gboolean
pv_progress_sink_report (PvProgressSink *self, const char *activity, double fraction, GError **error)
{
  if (!self)
    return TRUE;

  g_atomic_pointer_set (&self->activity, activity);
  g_atomic_int_set (&self->thousandths, (int) (1000 * fraction));
  return !g_cancellable_set_error_if_cancelled (self->cancellable, error);
}

const char *
pv_progress_sink_read (PvProgressSink *self, double *fraction)
{
  const char *activity = g_atomic_pointer_get (&self->activity);

  *fraction = g_atomic_int_get (&self->thousandths) / 1000.0;
  return activity ? _ (activity) : NULL;
}
