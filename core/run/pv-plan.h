/* A placed step, lowered to instructions for each device, with explicit copies between them. */
#pragma once

#include "core/place/pv-placement.h"
#include "core/place/pv-step.h"

/* Immutable. */
typedef struct
{
  PvPlacement *placement;
  PvProgram *program;
  PvOperand *tensors; /* by tensor id, on the producer's device; the buffer is PV_NONE outside the step */
} PvPlan;

/* Any thread. NULL if the step cannot run, and then @problems gains everything that is in the way.
 * @shapes were inferred with the step's feeds. */
PvPlan *pv_plan_new (PvPlacement *placement, const PvStep *step, const PvShapes *shapes, GArray *problems);
void pv_plan_free (PvPlan *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvPlan, pv_plan_free)
