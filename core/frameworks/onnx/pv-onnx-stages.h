/* ONNX's part in the stages of a study. The functions are those of PvFrameworkPlacing, which describes them.
 */
#pragma once

#include "core/study/pv-study.h"

/* There is one, --optimise, and then one without a key. */
extern const PvSetting pv_onnx_settings[];

PvGraph *pv_onnx_expand (PvGraph *graph, GPtrArray *notes, GError **error);
GArray *pv_onnx_list_default_targets (const PvDocument *document, const PvTyping *typing);
void pv_onnx_adjust_requests (const char **requests, const PvDocument *document, const PvTyping *typing);
gboolean pv_onnx_is_optimised (const PvDocument *document);
PvPlacement *pv_onnx_place_document (const PvStudy *study, const PvDocument *document);
gboolean pv_onnx_is_placed_by (const PvStudy *study, const PvPlacement *placement);
PvOptimised *pv_onnx_optimise_step (const PvStudy *study, PvPlacement *placement, PvOptimiseFlags flags);
PvLoops *pv_onnx_find_loops (const PvShapes *shapes, const PvStep *step);
GArray *pv_onnx_list_hazards (const PvOptimised *optimised, const PvCopies *copies);
void pv_onnx_add_cautions (const PvStudy *study, GPtrArray *notes);
