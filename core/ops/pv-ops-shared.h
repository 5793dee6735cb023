/* What shape inference asks of the op table by name, and not through a row. */
#pragma once

#include "core/ops/pv-op.h"

/* The shape that @node, a variable of any kind, declares for its value. It is unknown if there is none. */
PvShape pv_variable_get_shape (const PvNode *node);
