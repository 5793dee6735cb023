/* Folds the arithmetic of shapes. A call is lowered as for a run, and its primitives are interpreted over
 * integers that may be unknown, so no op needs a rule of its own for this. */
#pragma once

#include "core/ops/pv-op-context.h"

/* Gives the outputs of @context their values, if it computes small integer tensors from others. Its shapes
 * have been inferred. Fails where the lowering does. */
gboolean pv_fold (const PvOpContext *context, GError **error);
