/* Runs the cost placers and the calibration in the background, one at a time, and hands their results to the
 * session. Main thread only.
 *
 * Signals:
 *   state-changed   work has begun or ended
 *   progressed      every so often, while it lasts
 *   proposed        the session shows a new proposal
 */
#pragma once

#include "ui/state/pv-session.h"

#define PV_TYPE_ADVISOR (pv_advisor_get_type ())
G_DECLARE_FINAL_TYPE (PvAdvisor, pv_advisor, PV, ADVISOR, GObject)

PvAdvisor *pv_advisor_new (PvSession *session);

/* Withdraws any proposal, and unless these are the rules starts on another. An edit that changes the problem
 * stops that. */
void pv_advisor_place (PvAdvisor *self, const PvPlacerOptions *options);

void pv_advisor_calibrate (PvAdvisor *self);
void pv_advisor_stop (PvAdvisor *self);

/* NULL unless there is work under way. */
PvWatch *pv_advisor_get_watch (PvAdvisor *self);

/* The placer that is at work, or whose result is on show. */
PvPlacerKind pv_advisor_get_placer (PvAdvisor *self);
