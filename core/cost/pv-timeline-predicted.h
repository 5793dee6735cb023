/* The timeline of a step that has not run. */
#pragma once

#include "core/cost/pv-prediction.h"
#include "core/place/pv-copies.h"
#include "core/place/pv-timeline.h"

/* A new, finished timeline of @prediction. That and @copies belong to @placement. */
PvTimeline *pv_timeline_new_predicted (PvPlacement *placement, const PvCopies *copies,
                                       const PvPrediction *prediction);
