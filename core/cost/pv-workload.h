/* The step as the simulator sees it: tasks with times and sizes, whatever their devices. docs/costs.md has
 * the model. Times are in microseconds, and sizes in bytes. */
#pragma once

#include <math.h>

#include "core/cost/pv-measurements.h"
#include "core/place/pv-optimised.h"

/* One task waits for another. */
typedef struct
{
  guint task; /* the other end */
  double bytes;
  double delay[PV_N_ROUTES + 1];
} PvWait;

typedef struct
{
  guint *first; /* by task, and one more */
  PvWait *items;
} PvWaits;

/* The number of @waits that @task has. */
static inline guint
pv_waits_count (PvWaits waits, guint task)
{
  return waits.first[task + 1] - waits.first[task];
}

/* Declares @wait, and sets it to each of the @waits of the task @of. */
#define PV_FOR_EACH_WAIT(wait, waits, of)                                  \
  for (const PvWait *wait = (waits).items + (waits).first[of],             \
                    *wait##_end = (waits).items + (waits).first[(of) + 1]; \
       wait < wait##_end; wait++)

/* Immutable. A task is a node of the optimised step, and comes after those that it waits for. */
typedef struct
{
  PvShapes *shapes;
  PvStep *step;
  PvMachine *machine;
  PvMeasurements *measurements;

  guint n_tasks;
  guint n_devices;
  guint *nodes; /* by task */
  guint *tasks; /* by node; PV_NONE outside the step */
  guint *ranks; /* by task: its place in the file */
  PvWaits inputs;
  PvWaits outputs;
  double *memory;       /* by task */
  const double **times; /* by device, then by task; infinite where it cannot run */
  double *capacities;   /* by device */
  PvLinkSpeed links[PV_N_ROUTES];

  gboolean is_given; /* the file has all the costs */
  guint n_guessed;   /* the tasks whose work rests on a shape that is not known */

  /*< private >*/
  guint8 *routes;
  PvArena *arena;
} PvWorkload;

/* A workload that the caller owns. @file is the graph before it was expanded. Of @optimised it takes the
 * machine, and which nodes run and what they read, but not their devices. Any thread. */
PvWorkload *pv_workload_new (const PvGraph *file, PvShapes *shapes, const PvOptimised *optimised,
                             PvMeasurements *measurements);
PvWorkload *pv_workload_ref (PvWorkload *self);
void pv_workload_unref (PvWorkload *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvWorkload, pv_workload_unref)

/* The bytes that a copy of @tensor moves: none for a control edge or a handle. */
double pv_workload_guess_copied_bytes (const PvWorkload *self, PvEndpoint tensor);

/* Borrows the PvRouteKind between @device and each device, by the index of that. */
static inline const guint8 *
pv_workload_get_routes (const PvWorkload *self, guint device)
{
  return &self->routes[(gsize) device * self->n_devices];
}

/* A size or a time that is not negative, as an integer; the largest, if it is too large. */
static inline gint64
pv_round_amount (double amount)
{
  return amount < 9e18 ? (gint64) round (amount) : G_MAXINT64;
}

/* The bytes that do not fit, if the devices have @used that much. @used is by device. */
double pv_workload_get_overflow (const PvWorkload *self, const double *used);
