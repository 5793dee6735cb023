#include "core/base/pv-progress-sink.h"

#include <glib/gi18n.h>

#define THOUSAND 1000.0

static void
publish (PvProgressSink *self, const char *activity, double fraction)
{
  g_atomic_pointer_set (&self->activity, activity);
  g_atomic_int_set (&self->thousandths, (int) (THOUSAND * fraction));
  if (self->reported)
    self->reported (self, self->data);
}

gboolean
pv_progress_sink_report (PvProgressSink *self, const char *activity, double fraction, GError **error)
{
  if (!self)
    return TRUE;

  publish (self, activity, fraction);
  return !g_cancellable_set_error_if_cancelled (self->cancellable, error);
}

void
pv_progress_sink_printf (PvProgressSink *self, double fraction, const char *format, ...)
{
  va_list args;

  g_return_if_fail (format != NULL);

  if (!self)
    return;

  g_mutex_lock (&self->text_lock);
  va_start (args, format);
  g_vsnprintf (self->text, sizeof self->text, format, args);
  va_end (args);
  g_mutex_unlock (&self->text_lock);
  publish (self, NULL, fraction);
}

char *
pv_progress_sink_dup_text (PvProgressSink *self, double *fraction)
{
  const char *activity;
  char *text = NULL;

  g_return_val_if_fail (self != NULL, NULL);
  g_return_val_if_fail (fraction != NULL, NULL);

  activity = g_atomic_pointer_get (&self->activity);
  *fraction = g_atomic_int_get (&self->thousandths) / THOUSAND;
  if (activity)
    return g_strdup (_ (activity));

  /* A text that was cut short may end in part of a character. */
  g_mutex_lock (&self->text_lock);
  if (self->text[0] != '\0')
    text = g_utf8_make_valid (self->text, -1);
  g_mutex_unlock (&self->text_lock);
  return text;
}

GCancellable *
pv_progress_sink_get_cancellable (const PvProgressSink *self)
{
  return self ? self->cancellable : NULL;
}
