/* From the work of the tasks, and the rates of a device, to times. */
#pragma once

#include "core/cost/pv-estimate.h"

/* All that the times of one device depend on. */
typedef struct
{
  guint device;
  const char *type;
  PvRates rates;
  const double *measured; /* by node, or NULL */
  PvLinkSpeed host;       /* no rate for a device that shares the host's memory */
} PvTimer;

/* The timer of one @device, which borrows from @workload. */
PvTimer pv_timer_for (const PvWorkload *workload, guint device);

/* Whether every task takes as long with the one as with the other. */
gboolean pv_timer_is_alike (const PvTimer *a, const PvTimer *b);

/* The microseconds that each task takes, in an array that the caller frees. @estimates are by task. */
double *pv_timer_dup_times (const PvTimer *self, const PvWorkload *workload, const PvEstimate *estimates);
