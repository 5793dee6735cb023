/* Runs the step of a study from start to finish, and tells the log about it. */
#pragma once

#include "core/document/pv-log.h"
#include "core/run/pv-executor.h"

/* Takes @lines. Called on any thread, but on one at a time. */
typedef void (*PvLogFunc) (GArray *lines, gpointer data);

typedef struct
{
  PvStudy *study;
  PvExecutor *executor; /* still holds every tensor; NULL if the run failed */
  GArray *problems;     /* why it failed; empty if it did not */
  GPtrArray *results;   /* by target: a PvTensor, or NULL for a node without outputs */
  GArray *step_ms;      /* double, sorted */
} PvRun;

/* Any thread. Logs the placement, each copy of the first step as it is made, and the results. The
 * problems, among them being cancelled, are left to the caller. */
PvRun *pv_run (PvStudy *study, guint n_steps, PvLogFunc func, gpointer data, GCancellable *cancellable);
void pv_run_free (PvRun *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvRun, pv_run_free)

/* NULL, with no error, if the run did not compute that tensor. */
PvTensor *pv_run_peek (PvRun *self, PvEndpoint tensor, GError **error);

/* The device that Copy to CPU copies to: the local task's first CPU, or PV_NONE. */
guint pv_run_find_cpu (const PvRun *self);

/* Transfers a tensor that the run computed to that CPU, and adds a line to @log. */
gboolean pv_run_copy_to_cpu (PvRun *self, PvEndpoint tensor, GArray *log, GError **error);

double pv_run_get_median_ms (const PvRun *self);

/* Whether the CPU stood in for a planned device, so that the times are not that machine's. */
gboolean pv_run_is_emulated (const PvRun *self);
