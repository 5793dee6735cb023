/* Why a step cannot run, in words for the user. */
#pragma once

#include "core/place/pv-placement.h"
#include "core/place/pv-step.h"

/* Adds to @problems, an array of PvProblem, all that keeps the step from running: errors of placement and of
 * shape, inputs that are not fed, and the ops and types that we lack, each op once. @initialisers may be
 * NULL. */
void pv_list_obstacles (const PvPlacement *placement, const PvStep *step, const PvStep *initialisers,
                        const PvShapes *shapes, GArray *problems);

/* Adds to @problems, an array of PvProblem, the @error that ended a run, which may be that it was cancelled.
 * @node may be PV_NONE. */
void pv_problems_add_failure (GArray *problems, guint node, const GError *error);

/* The ops and types that we lack for the nodes with a flag in @runs, as in "Conv3D" and "MatMul on
 * complex64": a new array that owns its strings. */
GPtrArray *pv_list_lacks (const PvTyping *typing, const guint8 *runs);
