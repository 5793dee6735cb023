/* Fills a timeline with what an executor reports. */
#pragma once

#include "core/place/pv-timeline.h"
#include "core/run/pv-executor.h"

/* Adds a span for @event. Give it the events of the set-up first, and then those of one step. */
void pv_timeline_record_event (PvTimeline *self, const PvProgram *program, const PvEvent *event);

/* Notes the most memory that each device of @executor has held. */
void pv_timeline_record_peaks (PvTimeline *self, const PvExecutor *executor);
