/* Runs the step of a study from start to finish, and tells the log about it. */
#pragma once

#include "core/base/pv-progress-sink.h"
#include "core/place/pv-timeline.h"
#include "core/report/pv-log.h"

typedef struct
{
  guint n_steps;
  guint64 seed; /* for the random ops that have none */

  /* Takes an array of PvLogLine, on the thread that runs. It may be NULL. */
  void (*log) (GArray *lines, gpointer data);
  gpointer data;

  gboolean splits_every_step; /* into computing and copying, at the cost of timing each instruction */
  gboolean allows_tf32;
} PvRunOptions;

/* It holds no device, and no memory but that of its results. */
typedef struct
{
  PvStudy *study;
  guint64 seed;
  gboolean allows_tf32;
  gboolean has_used_tf32;
  GArray *problems;   /* why it failed; empty if it did not */
  GPtrArray *results; /* by target: a PvTensor, or NULL for what has no value */
  GPtrArray
      *histories; /* by target: a GArray with the double of each step, which is empty unless it is one real */
  PvTimeline *timeline; /* NULL if it failed */
  double set_up_ms;
  GArray *step_ms;      /* double, sorted */
  GArray *computing_ms; /* double, sorted: the sum over the devices, for each step that was split */
  GArray *copying_ms;   /* double, sorted: the sum over the copies, for each step that was split */
  char *caution;        /* why the results may not be those that the user expects, or NULL */
} PvRun;

/* Any thread. Runs the step of @study, and returns a new record of that, never NULL. It logs the placement,
 * each copy of the set-up and of the first step, and the results, with the course of any loss. It does not
 * log the run's problems, of which being cancelled is one. @progress may be NULL; it gets texts such as
 * "Setting up, 40%" and "Step 3 of 10". */
PvRun *pv_run (PvStudy *study, const PvRunOptions *options, PvProgressSink *progress);

void pv_run_free (PvRun *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvRun, pv_run_free)

/* The median of @sorted, an array of at least one double. */
double pv_get_median (const GArray *sorted);

/* Whether the CPU stood in for a planned device, so that the times are not that machine's. */
gboolean pv_run_is_emulated (const PvRun *self);
