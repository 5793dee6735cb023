#pragma once

#include "core/place/pv-optimised.h"
#include "core/place/pv-script.h"

/* As PvFrameworkJobs describes it. */
PvScript *pv_onnx_write_script (const PvOptimised *step, const GArray *fetches, GHashTable *weights,
                                guint *culprit, GError **error);
