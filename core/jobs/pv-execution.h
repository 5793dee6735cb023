/* The part of a run that uses devices. It may be done in another process, so what it takes and gives is plain
 * data. */
#pragma once

#include "core/run/pv-executor.h"
#include "core/study/pv-study.h"

/* Steps count from 1. */
#define PV_SET_UP_STEP 0

/* Which steps have each instruction timed, which slows them. The set-up has, if any step has. */
typedef enum
{
  PV_TIMING_NONE,
  PV_TIMING_FIRST_AND_LAST,
  PV_TIMING_ALL,
} PvTiming;

typedef struct
{
  const GArray *fetches; /* PvFetch */
  guint n_steps;
  guint64 seed; /* for the random ops that have none */
  PvTiming timing;
  gboolean allows_tf32;
} PvExecution;

/* The functions are called on the caller's thread. Each field may be NULL. */
typedef struct
{
  /* Gets each device's events in order, for the set-up and the steps that are timed. */
  void (*event) (guint step, const PvEvent *event, gpointer data);

  /* Is called after the last event of such a step, even if that has failed. */
  void (*step_timed) (guint step, gpointer data);

  /* Is called every so often while the work advances. @activity may be NULL. */
  void (*progress) (guint step, double fraction, const char *activity, gpointer data);

  gpointer data;
  GCancellable *cancellable;
} PvExecutionListener;

/* Unless it has no problems, only those and @has_begun count. */
typedef struct
{
  GArray *problems;     /* PvProblem; being cancelled is one */
  gboolean has_begun;   /* nothing stood in the way of setting up */
  GPtrArray *results;   /* by fetch: a PvTensor, or NULL for a branch that was not taken */
  GPtrArray *histories; /* by fetch: a GArray with the double of each step, if it is one real number */
  GArray *step_times;   /* gint64, in nanoseconds */
  gint64 set_up_time;
  GArray *peaks; /* gsize, by device */
} PvOutcome;

/* An outcome with empty arrays, owned by the caller. */
PvOutcome *pv_outcome_new (void);
void pv_outcome_free (PvOutcome *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvOutcome, pv_outcome_free)

/* Any thread. Sets up the step of @study, and runs it. The caller owns the result, which is never NULL. */
PvOutcome *pv_execute (const PvStudy *study, const PvExecution *execution,
                       const PvExecutionListener *listener);

typedef PvOutcome *(*PvExecuteFunc) (const PvStudy *study, const PvExecution *execution,
                                     const PvExecutionListener *listener);

/* Has pv_execute() leave its work to @func. Call it before there are other threads. */
void pv_execution_delegate (PvExecuteFunc func);
