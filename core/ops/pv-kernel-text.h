/* What the kernel tables say of an op, in words, where there is no node to look at. */
#pragma once

#include "core/ops/pv-op-def.h"

/* "T is float16 or float32", which the caller frees. NULL if the device type has no kernel, or has one for
 * any type. */
char *pv_op_def_describe_kernel_types (const PvOpDef *self, const char *device_type);
