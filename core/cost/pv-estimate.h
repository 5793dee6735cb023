/* The work of each task of a step, whatever its device. */
#pragma once

#include "core/cost/pv-workload.h"
#include "core/ops/pv-work.h"

typedef struct
{
  PvWork work;       /* in one turn, and what is left of it after fusion and the folding of constants */
  gboolean is_fused; /* so it needs no launch */
  double turns;
  double fed; /* the bytes that come from the host on each step, or 0 */
  double fetched;
} PvEstimate;

/* An estimate for each task as the framework runs it, in an array that the caller frees. Of @workload it
 * needs only the tasks and their waits. */
PvEstimate *pv_estimate_tasks (const PvWorkload *workload, const PvWorkloadSource *source);

/* pv-estimate-own.c: a copy of @estimates, which the caller frees, as Placeviz's own executor runs the tasks.
 * That folds and fuses more than a framework does. */
PvEstimate *pv_estimate_own_run (const PvWorkload *workload, const PvEstimate *estimates);

/* Makes @self that of an elementwise op that works on a tensor before that goes to memory. */
void pv_estimate_fuse (PvEstimate *self);
