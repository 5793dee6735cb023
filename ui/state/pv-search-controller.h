/* Runs the cost placers and the calibration in the background, one at a time, and hands their results to the
 * workspace. Main thread only.
 *
 * Properties:
 *   busy            a search or a calibration is under way (read-only)
 *
 * Signals:
 *   state-changed   work has begun or ended
 *   progressed      every so often, while it lasts
 *   proposed        the workspace shows a new proposal
 */
#pragma once

#include "ui/state/pv-workspace.h"

#define PV_TYPE_SEARCH_CONTROLLER (pv_search_controller_get_type ())
G_DECLARE_FINAL_TYPE (PvSearchController, pv_search_controller, PV, SEARCH_CONTROLLER, GObject)

/* A controller that follows @workspace, and keeps a reference to it. The caller owns the result. */
PvSearchController *pv_search_controller_new (PvWorkspace *workspace);

/* Withdraws any proposal and, unless @options asks for the rules, starts to work out another. An edit that
 * changes the problem stops the work. @options is copied. */
void pv_search_controller_place (PvSearchController *self, const PvPlacerOptions *options);

/* Starts to measure the real devices, in place of any other work. The result is saved, and goes to the
 * workspace. */
void pv_search_controller_calibrate (PvSearchController *self);

/* Abandons the work under way, if there is any. */
void pv_search_controller_stop (PvSearchController *self);

/* The progress of the work under way, or NULL if there is none. It lasts until the work ends. */
PvProgressSink *pv_search_controller_get_watch (PvSearchController *self);

/* The placer that is at work, or whose result is on show. */
PvPlacerKind pv_search_controller_get_placer (PvSearchController *self);

/* Abandons the work under way, and stops following the workspace. */
void pv_search_controller_shutdown (PvSearchController *self);
