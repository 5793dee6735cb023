/* What Grappler, TensorFlow's optimiser, does to a step, as far as that bears on devices, copies
 * and costs. docs/runtimes.md has the rules. */
#pragma once

#include "core/place/pv-optimised.h"

typedef enum
{
  PV_TWINS_MERGE, /* as in TensorFlow */
  PV_TWINS_STAY,  /* as if no two of them shared a device */
} PvTwinPolicy;

/* Any thread. The optimised step, which the caller owns. @placement is that of a function. @shapes are those
 * that the file alone gives: Grappler sees neither the feeds nor the batch of a call. */
PvOptimised *pv_grappler_optimise (PvPlacement *placement, PvStep *step, const PvShapes *shapes,
                                   PvTwinPolicy twins);

/* Any thread. The optimised step of a Session, which the caller owns. The optimiser works within each device,
 * so it moves no node and spares no copy. */
PvOptimised *pv_grappler_optimise_in_place (PvPlacement *placement, PvStep *step, const PvShapes *shapes);
