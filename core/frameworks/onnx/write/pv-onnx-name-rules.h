/* Pins as ONNX Runtime's option session.name_based_layer_assignment. It gives each node the device of the
 * longest pattern that occurs anywhere in its name. */
#pragma once

#include "core/study/pv-study.h"

/* The value of the option, such as "cpu(/encoder/);gpu(/encoder/layer.3/)", which the caller frees. @missed
 * gains the names of the nodes that no pattern can send where they are pinned, which it borrows. */
char *pv_onnx_dup_name_rules (const PvStudy *study, GPtrArray *missed);

/* Python that sets the option, which the caller frees. */
char *pv_onnx_dup_pin_code (const PvStudy *study);
