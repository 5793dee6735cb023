/* Fills a timeline with what an executor has measured. */
#pragma once

#include "core/run/pv-executor.h"

/* Adds the span of @event. The events of the set-up may come between those of the one step. */
void pv_timeline_record_event (PvTimeline *self, const PvEvent *event);

/* Puts the step after the set-up, and notes the @peaks of memory, by device. */
void pv_timeline_record_end (PvTimeline *self, const gsize *peaks);
