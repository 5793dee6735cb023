/* Runs a workspace's step in the background, and keeps its log. Until a run, and again after any change,
 * the log lists the placement and the copies that it needs. Main thread only.
 *
 * Properties:
 *   running          a run is under way (read-only)
 *
 * Signals:
 *   log-reset
 *   log-grown
 *   state-changed    a run has begun or ended
 *   progressed       every so often, during a run
 *   values-arrived   the tensor fetcher has tensors that were asked for
 */
#pragma once

#include "core/jobs/pv-readiness.h"
#include "core/jobs/pv-run.h"
#include "ui/state/pv-tensor-fetcher.h"
#include "ui/state/pv-workspace.h"

#define PV_TYPE_RUNNER (pv_runner_get_type ())
G_DECLARE_FINAL_TYPE (PvRunner, pv_runner, PV, RUNNER, GObject)

/* A runner that follows @workspace, and keeps a reference to it. The caller owns the result. */
PvRunner *pv_runner_new (PvWorkspace *workspace);

/* Sets how often later runs take the step, which is once at first. */
void pv_runner_set_n_steps (PvRunner *self, guint n_steps);

/* Whether CUDA cards may compute the products of the next runs in TF32. At first they may not. */
void pv_runner_set_allows_tf32 (PvRunner *self, gboolean allows_tf32);

/* Runs the step, or if @node is not PV_NONE just what that node needs. */
void pv_runner_start (PvRunner *self, guint node);

/* What stands in the way of running the workspace's step. It is borrowed, and lasts until the next change. */
const PvReadiness *pv_runner_get_readiness (PvRunner *self);

/* Asks the run under way, if there is one, to stop. It then ends as a run that failed. */
void pv_runner_stop (PvRunner *self);

/* Whether a run is under way. */
gboolean pv_runner_is_running (PvRunner *self);

/* The progress of the run under way, or NULL if there is none. It lasts until the run ends. */
PvProgressSink *pv_runner_get_progress (PvRunner *self);

/* The last run, or NULL once something has changed that it depends on. It belongs to the runner. */
PvRun *pv_runner_get_run (PvRunner *self);

/* The timeline of the last run, which belongs to the runner. NULL if the run failed, or is out of date. */
const PvTimeline *pv_runner_get_timeline (PvRunner *self);

/* The tensors of the last run, which belong to the runner. NULL if the run failed, or is out of date. */
PvTensorFetcher *pv_runner_get_tensor_fetcher (PvRunner *self);

/* The log: an array of PvLogLine about pv_runner_get_study(), which belongs to the runner. */
const GArray *pv_runner_get_log (PvRunner *self);

/* The study that the log is about, which belongs to the runner. After a run to one node its targets differ
 * from the workspace's. */
const PvStudy *pv_runner_get_study (PvRunner *self);

/* Abandons the run under way, drops the last one, and stops following the workspace. */
void pv_runner_shutdown (PvRunner *self);
