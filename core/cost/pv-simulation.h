/* One step as an executor would run it: when each task starts, and when each copy gets its turn on its link.
 */
#pragma once

#include "core/cost/pv-ready-queue.h"
#include "core/cost/pv-schedule.h"

/* A tensor's way to another device, or between a GPU's memory and the host's. */
typedef struct
{
  guint task;    /* that sends it */
  guint product; /* PV_NONE for a control edge */
  guint from;
  guint to;
  gboolean ends_on_host;
  double bytes;
  double start; /* once its link is free */
  double end;
} PvTimedTransfer;

/* It can run any number of schedules of its workload, and holds what it found for the last. */
typedef struct
{
  const PvWorkload *workload;
  double *starts;             /* by task */
  PvTimedTransfer *transfers; /* in the order in which their senders ran */
  guint n_transfers;
  guint *transfers_by_read; /* PV_NONE where the reader finds the tensor in place */

  /* The tasks of each device in their order, one device after another. An index into this is a *position*. */
  guint *sequence;
  guint *first_positions; /* by device, and one more */
  guint *positions;       /* by task */

  guint8 *is_gpu; /* by device */

  /*< private >*/
  double *free_at;      /* by device */
  double *link_free_at; /* by pair of devices */
  double *arrivals;     /* by task: when the last of its inputs so far is there */
  guint *n_awaited;     /* by task */
  PvReadyQueue ready;
  guint n_made_ready;
  PvArena *arena;
} PvSimulation;

/* A simulation that the caller owns, and that borrows @workload. */
PvSimulation *pv_simulation_new (const PvWorkload *workload);
void pv_simulation_free (PvSimulation *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvSimulation, pv_simulation_free)

/* Runs the tasks on the devices of @schedule as they become ready. Sets its order, its ends and its makespan.
 */
void pv_simulation_dispatch (PvSimulation *self, PvSchedule *schedule);

/* Runs the tasks on the devices of @schedule in its order. Sets its ends and its makespan. */
void pv_simulation_replay (PvSimulation *self, PvSchedule *schedule);

/* Borrows the transfer that @wait is for; NULL if the reader finds the tensor in place. */
static inline const PvTimedTransfer *
pv_simulation_get_transfer (const PvSimulation *self, const PvWait *wait)
{
  guint transfer = self->transfers_by_read[wait->read];

  return transfer == PV_NONE ? NULL : &self->transfers[transfer];
}

/* The first position of @device whose task ends after @time; past its last if there is none. */
guint pv_simulation_find_position (const PvSimulation *self, const PvSchedule *schedule, guint device,
                                   double time);

/* The task that @task had to wait for longest; PV_NONE if it started at once. Sets @transfer to the copy by
 * which it waited, or to NULL. */
guint pv_simulation_find_delayer (const PvSimulation *self, const PvSchedule *schedule, guint task,
                                  const PvTimedTransfer **transfer);
