/* From the ops of a step, and the rates of a device, to times. */
#pragma once

#include "core/cost/pv-workload.h"
#include "core/ops/pv-work.h"

typedef struct
{
  PvWork work;       /* what is left of it, after fusion and the folding of constants */
  gboolean is_fused; /* so it needs no launch */
  double fed;        /* the bytes that come from the host on each step, or 0 */
  double fetched;
} PvEstimate;

/* An estimate for each task, in an array that the caller frees. Of @workload it needs only the tasks and
 * their waits. */
PvEstimate *pv_estimate_tasks (const PvWorkload *workload, const PvOptimised *optimised);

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
