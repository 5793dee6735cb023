/* What the files of the op table lend to each other. */
#pragma once

#include "core/ops/pv-op.h"

gboolean pv_infer_reduction (const PvOpContext *context, GError **error);
extern const PvOpAttr pv_reduction_attrs[];

gboolean pv_infer_pad (const PvOpContext *context, GError **error);

/* The first output is @params with @axis replaced by the axes of @indices, less the @batch_dims that both
 * share. */
gboolean pv_infer_gathered (const PvOpContext *context, const PvShape *params, const PvShape *indices,
                            int axis, int batch_dims, GError **error);

/* What a variable of any kind declares. */
PvShape pv_variable_get_shape (const PvNode *node);

/* Makes a fact the vector that spells @shape. */
void pv_tensor_info_spell (PvTensorInfo *self, const PvShape *shape, PvArena *arena);
