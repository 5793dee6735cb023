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

#include "ui/state/pv-gauge.h"
#include "ui/state/pv-tensor-fetcher.h"
#include "ui/state/pv-workspace.h"

#define PV_TYPE_RUNNER (pv_runner_get_type ())
G_DECLARE_FINAL_TYPE (PvRunner, pv_runner, PV, RUNNER, GObject)

PvRunner *pv_runner_new (PvWorkspace *workspace);

/* Runs the step, or if @node is not PV_NONE just what that node needs. */
void pv_runner_start (PvRunner *self, guint node);
void pv_runner_stop (PvRunner *self);
gboolean pv_runner_is_running (PvRunner *self);

/* NULL unless a run is under way. */
PvGauge *pv_runner_get_gauge (PvRunner *self);

/* The last run, until something changes that it depends on; else NULL. The other two also if it failed. */
PvRun *pv_runner_get_run (PvRunner *self);
const PvTimeline *pv_runner_get_timeline (PvRunner *self);
PvTensorFetcher *pv_runner_get_tensor_fetcher (PvRunner *self);

/* PvLogLine, about the study. */
const GArray *pv_runner_get_log (PvRunner *self);
const PvStudy *pv_runner_get_study (PvRunner *self);

/* Abandons the run under way, drops the last one, and stops following the workspace. */
void pv_runner_shutdown (PvRunner *self);
