/* The timeline of a step that has not run. */
#pragma once

#include "core/cost/pv-prediction.h"
#include "core/place/pv-timeline.h"

/* A finished timeline of @prediction, owned by the caller. @prediction and @copies are those of @placement.
 */
PvTimeline *pv_timeline_new_predicted (PvPlacement *placement, const PvPrediction *prediction);
