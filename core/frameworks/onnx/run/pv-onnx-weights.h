#pragma once

#include "core/study/pv-study.h"

/* As PvFrameworkJobs describes it. The table has each constant of the step whose node does not hold its
 * value. */
GHashTable *pv_onnx_read_weights (const PvStudy *study, GError **error);
