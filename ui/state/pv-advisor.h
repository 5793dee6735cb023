/* Works out advice in the background, when it is first asked for. Main thread only.
 *
 * Signals:
 *   advised    what was last asked for is there
 */
#pragma once

#include <gio/gio.h>

#include "core/advice/pv-findings.h"
#include "core/advice/pv-move.h"

#define PV_TYPE_ADVISOR (pv_advisor_get_type ())
G_DECLARE_FINAL_TYPE (PvAdvisor, pv_advisor, PV, ADVISOR, GObject)

PvAdvisor *pv_advisor_new (void);

/* The findings of @study, as from pv_list_findings(); NULL until "advised". They are borrowed, and last until
 * the findings of another study are asked for. */
const GPtrArray *pv_advisor_get_findings (PvAdvisor *self, PvStudy *study);

/* The moves of the ends of a copy of @study, by PvCopyEnd; NULL until "advised". One that is not possible is
 * NULL. They are borrowed, and last until those of another copy or study are asked for. */
PvMove *const *pv_advisor_get_moves (PvAdvisor *self, PvStudy *study, const PvCopy *copy);

/* Abandons the work under way, whose result is no longer wanted. */
void pv_advisor_stop (PvAdvisor *self);
