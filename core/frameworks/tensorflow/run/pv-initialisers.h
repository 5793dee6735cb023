#pragma once

#include "core/study/pv-study.h"

/* What has to run once before the step of @study. For a variable V that is V itself if it is a key of
 * @weights, and else the node V/Assign. For a table it is the node that fills it. The caller owns the step,
 * which is NULL if there is nothing to run. Any thread. */
PvStep *pv_tf_find_initialisers (const PvStudy *study, GHashTable *weights);
