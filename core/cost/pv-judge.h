/* Tells how long a placement of the tasks takes, and how much memory it needs. It keeps its scratch space, so
 * that a search can ask thousands of times. */
#pragma once

#include "core/cost/pv-memory-use.h"

typedef struct
{
  PvSimulation *simulation;
  PvMemoryUse *memory;
} PvJudge;

/* A judge that the caller owns, and that borrows @workload. */
PvJudge *pv_judge_new (const PvWorkload *workload);
void pv_judge_free (PvJudge *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvJudge, pv_judge_free)

/* Works out all of @schedule from its devices. */
void pv_judge_dispatch (PvJudge *self, PvSchedule *schedule);

/* Works out all of @schedule from its devices and its order. */
void pv_judge_replay (PvJudge *self, PvSchedule *schedule);

/* A schedule, owned by the caller, with all tasks on the machine's first choice of device, whether or not
 * they can run there. @workload is the judge's. */
PvSchedule *pv_judge_dispatch_on_one_device (PvJudge *self, PvWorkload *workload);

/* The dispatched schedule of @devices, which are by node. The caller owns it. NULL if a task has no device,
 * or cannot run on it. */
PvSchedule *pv_schedule_for_devices (PvWorkload *workload, const guint *devices);

/* The bytes that each task has live when the step, all on one device, needs most. The caller frees the array.
 * Unlike true peaks these add up, which is what a quick placer needs. */
double *pv_workload_dup_shares_of_peak (PvWorkload *workload);
