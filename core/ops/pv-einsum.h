/* Sums of products in Einstein's notation, which is in the attribute 'equation'. */
#pragma once

#include "core/ops/pv-op.h"

gboolean pv_infer_einsum (const PvOpContext *context, GError **error);
gboolean pv_lower_einsum (const PvLowering *self, GError **error);
extern const PvOpCost pv_cost_einsum;
