/* TensorFlow's ops. */
#pragma once

#include "core/ops/pv-op.h"

extern const PvOpSet pv_tf_ops;

/* Generated from data/catalogue. */
extern const PvCatalogue pv_tf_catalogue;

/* What TensorFlow's registries say of the op; NULL if they lack it. */
const PvOpDef *pv_tf_find_op_def (const char *name);

/* The op's row in the op table; NULL if it has none. */
const PvOp *pv_tf_find_op (const char *name);

/* Each ends in a row without a name. */
extern const PvOp pv_source_ops[], pv_variable_ops[], pv_matrix_ops[], pv_window_ops[], pv_nn_ops[],
    pv_activation_ops[], pv_arithmetic_ops[], pv_reduction_ops[], pv_shape_ops[], pv_array_ops[],
    pv_slice_ops[];

/* Likewise, for the ops of which we know only the shapes. */
extern const PvOp pv_plain_rules[], pv_state_rules[], pv_list_rules[], pv_array_rules[], pv_gradient_rules[],
    pv_media_rules[], pv_signal_rules[], pv_vision_rules[], pv_sparse_rules[];
extern const PvOp *const pv_rule_families[];
