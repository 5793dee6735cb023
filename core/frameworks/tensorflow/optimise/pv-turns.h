/* Counts the turns of loops that are built of Enter, Merge, Switch, NextIteration and Exit. */
#pragma once

#include "core/place/pv-loops.h"
#include "core/place/pv-step.h"

/* Any thread. The loops of @step, which the caller owns; NULL if the graph has none. */
PvLoops *pv_tf_find_loops (const PvShapes *shapes, const PvStep *step);
