#include "ui/state/pv-gauge.h"

void
pv_gauge_set (PvGauge *self, const PvProgress *progress)
{
  g_return_if_fail (self != NULL);

  g_mutex_lock (&self->lock);
  self->progress = *progress;
  g_mutex_unlock (&self->lock);
}

PvProgress
pv_gauge_read (PvGauge *self)
{
  g_return_val_if_fail (self != NULL, (PvProgress){ 0 });

  PvProgress progress;

  g_mutex_lock (&self->lock);
  progress = self->progress;
  g_mutex_unlock (&self->lock);
  return progress;
}
