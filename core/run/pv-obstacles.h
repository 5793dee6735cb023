#pragma once

#include "core/place/pv-placement.h"
#include "core/place/pv-step.h"

/* Adds to @problems all that keeps the step from running: errors of placement and of shape, inputs that
 * are not fed, and the ops and types that we lack, each op once. */
void pv_list_obstacles (const PvPlacement *placement, const PvStep *step, const PvShapes *shapes,
                        GArray *problems);
