/* The step as the simulator sees it: tasks with times and sizes, whatever their devices. docs/predictions.md
 * has the model. Times are in microseconds, and sizes in bytes. */
#pragma once

#include <math.h>

#include "core/cost/pv-measurements.h"
#include "core/place/pv-loops.h"
#include "core/place/pv-optimised.h"

/* One task waits for another. */
typedef struct
{
  guint task; /* the other end */
  guint read; /* its index among the inputs of all tasks, and so of its PvRead */
  double bytes;
  double delay[PV_N_ROUTES + 1]; /* in all turns together */
} PvWait;

/* What a wait is for. */
typedef struct
{
  guint product;              /* PV_NONE for a control edge */
  gboolean is_wanted_on_host; /* even if the reader is on a GPU */
  double turns;
} PvRead;

/* An output of a task. */
typedef struct
{
  PvEndpoint tensor;
  double bytes;             /* of its own buffer */
  guint shares;             /* the read whose buffer it has in place of one of its own; else PV_NONE */
  gboolean overwrites;      /* it takes over an input of its size that nothing else needs */
  gboolean is_resident;     /* it is there for all of the step: a variable, a constant or an input */
  gboolean is_fetched;      /* it stays until the step ends */
  gboolean is_kept_on_host; /* even if the task is on a GPU */
} PvProduct;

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
  PvRead *reads;
  PvProduct *products;
  guint *first_product; /* by task, and one more */
  double *memory;       /* by task: the bytes that it holds for all of the step */
  const double **times; /* by device, then by task; infinite where it cannot run */
  double *capacities;   /* by device */
  PvLinkSpeed links[PV_N_ROUTES];

  gboolean is_given; /* the file has all the costs */
  guint n_guessed;   /* the tasks whose work rests on a shape that is not known */
  guint n_uncounted_loops;
  gboolean lacks_sizes; /* some of those shapes matter, so the real costs may be far higher */

  /*< private >*/
  guint8 *routes;
  PvArena *arena;
} PvWorkload;

/* What a workload is made from. */
typedef struct
{
  const PvGraph *file; /* the graph before it was expanded */
  PvShapes *shapes;
  const PvOptimised
      *optimised;       /* its machine, and which nodes run and what they read, but not their devices */
  const PvLoops *loops; /* NULL if there are none */
  PvMeasurements *measurements;
} PvWorkloadSource;

/* A workload that the caller owns. Any thread. */
PvWorkload *pv_workload_new (const PvWorkloadSource *source);

/* A workload like @self, which the caller owns, for a batch that is @factor times as large. It is for a graph
 * whose batch is fixed: what grows is guessed, and only the memory changes. */
PvWorkload *pv_workload_new_scaled (PvWorkload *self, double factor);

PvWorkload *pv_workload_ref (PvWorkload *self);
void pv_workload_unref (PvWorkload *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvWorkload, pv_workload_unref)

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
