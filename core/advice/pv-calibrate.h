/* Measuring this computer, for the sake of predictions. */
#pragma once

#include "core/base/pv-progress-sink.h"
#include "core/jobs/pv-run.h"

/* Any thread. The study's measurements, with the rates of its machine's real devices and of the links between
 * them measured afresh, on small graphs of our own. @progress may be NULL. */
PvMeasurements *pv_calibrate (const PvStudy *study, PvProgressSink *progress, GError **error);

/* A new study like @study, with the times that @timeline has for real devices. NULL if it has none, or is of
 * another step. */
PvStudy *pv_study_learn (const PvStudy *study, const PvTimeline *timeline);
