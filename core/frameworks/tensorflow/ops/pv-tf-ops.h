/* TensorFlow's ops. */
#pragma once

#include "core/ops/pv-op.h"

extern const PvOpSet pv_tf_ops;

/* Generated from data/catalogue. */
extern const PvCatalogue pv_tf_catalogue;

/* What TensorFlow's registries say of the op; NULL if they lack it. */
const PvOpDef *pv_tf_find_op_def (const char *name);

/* The shape that @node, a variable of any kind, declares for its value. It is unknown if there is none. */
PvShape pv_variable_get_shape (const PvNode *node);

/* The op's row in the op table; NULL if it has none. */
const PvOp *pv_tf_find_op (const char *name);
