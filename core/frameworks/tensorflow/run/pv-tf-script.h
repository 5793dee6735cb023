#pragma once

#include "core/place/pv-optimised.h"
#include "core/place/pv-script.h"

/* As PvFrameworkJobs.write_script does it. Any thread. */
PvScript *pv_tf_write_script (const PvOptimised *step, const GArray *fetches, GHashTable *weights,
                              guint *culprit, GError **error);
