/* Where each task runs and in which order, and the times that follow from that if copies do not queue and no
 * memory is freed. That is the whole model of a workload with given costs. For a graph it is a quick
 * approximation, which pv-simulation.h replaces. */
#pragma once

#include "core/cost/pv-workload.h"

typedef struct
{
  PvWorkload *workload;
  guint *devices; /* by task */
  guint *order;   /* of all tasks; each comes after its inputs, and a device runs its own in this order */

  /* What pv_schedule_replay() makes of those. */
  double *ends; /* by task */
  double *used; /* the memory, by device */
  double makespan;
  double overflow; /* the bytes that do not fit */
} PvSchedule;

/* A schedule that the caller owns: all on device 0, in the order of the tasks, and not yet replayed. */
PvSchedule *pv_schedule_new (PvWorkload *workload);

/* A copy that the caller owns. It shares the workload. */
PvSchedule *pv_schedule_copy (const PvSchedule *self);
void pv_schedule_free (PvSchedule *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvSchedule, pv_schedule_free)

/* Overwrites @self with @other, which is a schedule of the same workload. */
void pv_schedule_assign (PvSchedule *self, const PvSchedule *other);

/* Works out the ends, the memory in use and the makespan from the devices and the order. */
void pv_schedule_replay (PvSchedule *self);

/* Chooses the device of a task whose inputs have their ends. @free_at is by device. */
typedef guint (*PvChooseFunc) (const PvSchedule *schedule, guint task, const double *free_at, gpointer data);

/* Orders the tasks as an executor takes them, by the time at which their last input ends, and replays that.
 * Without @choose they keep their devices. */
void pv_schedule_dispatch (PvSchedule *self, PvChooseFunc choose, gpointer data);

/* Sorts the order by @keys, which are by task. Ties keep their order. */
void pv_schedule_sort (PvSchedule *self, double *keys);

/* The sum of the delays of all waits between devices. */
double pv_schedule_sum_copying (const PvSchedule *self);

/* Whether @self overflows less than @other, or as much and is faster. TRUE if @other is NULL. */
gboolean pv_schedule_is_better (const PvSchedule *self, const PvSchedule *other);

/* The device that lacks the most memory, or has the least to spare. */
guint pv_schedule_find_shortest_device (const PvSchedule *self);

/* The start of each task, in an array that the caller frees. */
double *pv_schedule_dup_starts (const PvSchedule *self);

/* Fills @path, which has room for every task, with those that each had to wait for the next, from the one
 * that ends last. Returns their number. */
guint pv_schedule_find_critical_path (const PvSchedule *self, guint *path);

/* When the last input of @task would get to @device. */
static inline double
pv_schedule_get_arrival (const PvSchedule *self, guint task, guint device)
{
  const guint8 *routes = pv_workload_get_routes (self->workload, device);
  double latest = 0;

  PV_FOR_EACH_WAIT (input, self->workload->inputs, task)
    {
      double arrival = self->ends[input->task] + input->delay[routes[self->devices[input->task]]];

      latest = MAX (latest, arrival);
    }
  return latest;
}

/* Runs @task once its device is free, and returns its start. Updates @free_at, which is by device. */
static inline double
pv_schedule_run_task (PvSchedule *self, guint task, double *free_at)
{
  guint device = self->devices[task];
  double arrival = pv_schedule_get_arrival (self, task, device);
  double start = MAX (arrival, free_at[device]);
  double end = start + self->workload->times[device][task];

  self->ends[task] = end;
  free_at[device] = end;
  return start;
}
