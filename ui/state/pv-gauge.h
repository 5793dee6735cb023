/* Carries the progress of a run from its thread to the main thread. */
#pragma once

#include "core/jobs/pv-run.h"

/* All zeros to start with. */
typedef struct
{
  GMutex lock;
  PvProgress progress;
} PvGauge;

/* Stores a copy of @progress. Any thread. */
void pv_gauge_set (PvGauge *self, const PvProgress *progress);

/* The progress that was last stored. Its n_steps is 0 until there is any. Any thread. */
PvProgress pv_gauge_read (PvGauge *self);
