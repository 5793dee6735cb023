/* Carries the progress of a run from its thread to a progress bar. */
#pragma once

#include <gtk/gtk.h>

#include "core/jobs/pv-run.h"

/* All zeros to start with. */
typedef struct
{
  GMutex lock;
  PvProgress progress;
} PvGauge;

/* Any thread. */
void pv_gauge_set (PvGauge *self, const PvProgress *progress);

/* FALSE, with @bar as it was, while there has been no news. */
gboolean pv_gauge_show (PvGauge *self, GtkProgressBar *bar);
