/* The stages of a study that differ between TensorFlow's two runtimes. PvFrameworkPlacing describes each. */
#pragma once

#include "core/study/pv-study.h"

gboolean pv_tf_is_called_as_function (const PvDocument *document);
GArray *pv_tf_list_default_targets (const PvDocument *document, const PvTyping *typing);
void pv_tf_adjust_requests (const char **requests, const PvDocument *document, const PvTyping *typing);
PvPlacement *pv_tf_place (const PvStudy *study, const PvDocument *document);
gboolean pv_tf_is_placed_by (const PvStudy *study, const PvPlacement *placement);
PvOptimised *pv_tf_optimise (const PvStudy *study, PvPlacement *placement, PvOptimiseFlags flags);
