#include "ui/state/pv-gauge.h"

void
pv_gauge_set (PvGauge *self, const PvProgress *progress)
{
  g_mutex_lock (&self->lock);
  self->progress = *progress;
  g_mutex_unlock (&self->lock);
}

gboolean
pv_gauge_show (PvGauge *self, GtkProgressBar *bar)
{
  g_autofree char *text = NULL;
  PvProgress progress;

  g_mutex_lock (&self->lock);
  progress = self->progress;
  g_mutex_unlock (&self->lock);
  if (progress.n_steps == 0)
    return FALSE;

  text = pv_progress_to_string (&progress);
  g_object_set (bar, "fraction", progress.fraction, "text", text, NULL);
  return TRUE;
}
