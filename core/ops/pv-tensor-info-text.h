/* What is known about a tensor, in words. */
#pragma once

#include "core/ops/pv-op-context.h"

/* A description, owned by the caller, such as "float32 [32, 10], 1.3 kB", "variable of float32 [10], 40
 * bytes" or "list of 12 float32 [?, 16], size unknown".
 */
char *pv_tensor_info_describe (const PvTensorInfo *self);

/* The shape alone, owned by the caller, as in "1×224×224×3". For a handle it is that of the value behind it.
 * NULL if not even the rank is known. */
char *pv_tensor_info_describe_shape (const PvTensorInfo *self);
