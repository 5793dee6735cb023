/* What TensorFlow places without complaint, and then fails on, or pays for on every call. */
#pragma once

#include "core/place/pv-copies.h"

/* Any thread. A new array of PvProblem, all of the kind PV_PROBLEM_HAZARD, and all in the step. */
GArray *pv_list_hazards (const PvOptimised *optimised, const PvCopies *copies);
