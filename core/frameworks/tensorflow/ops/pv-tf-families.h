/* The families of TensorFlow's ops, and what their files lend to each other. */
#pragma once

#include "core/ops/pv-lowering.h"
#include "core/ops/pv-shape-rules.h"

/* The rows of each family. Each array ends in a row without a name. */
extern const PvOp pv_source_ops[];
extern const PvOp pv_matrix_ops[];
extern const PvOp pv_nn_ops[];
extern const PvOp pv_window_ops[];
extern const PvOp pv_activation_ops[];
extern const PvOp pv_arithmetic_ops[];
extern const PvOp pv_reduction_ops[];
extern const PvOp pv_shape_ops[];
extern const PvOp pv_array_ops[];
extern const PvOp pv_slice_ops[];
extern const PvOp pv_variable_ops[];
extern const PvOp pv_segment_ops[];
extern const PvOp pv_gradient_ops[];
extern const PvOp pv_control_ops[];
extern const PvOp pv_list_ops[];
extern const PvOp pv_media_ops[];
extern const PvOp pv_signal_ops[];
extern const PvOp pv_detection_ops[];
extern const PvOp pv_sparse_ops[];
extern const PvOp pv_logic_ops[];
extern const PvOp pv_random_ops[];
extern const PvOp pv_rearranging_ops[];
extern const PvOp pv_scatter_ops[];
extern const PvOp pv_resize_ops[];
extern const PvOp pv_window_gradient_ops[];
extern const PvOp pv_optimiser_ops[];
extern const PvOp pv_string_ops[];
extern const PvOp pv_table_ops[];

#define PV_FORMAT_ATTR                                                               \
  {                                                                                  \
    .name = "data_format", .value = PV_STRING_VALUE ("NHWC"), .choices = "NHWC NCHW" \
  }

/* A shape rule: the first output has the shape in the attribute 'shape'. */
gboolean pv_infer_declared (const PvOpContext *context, GError **error);

/* The rows of two ops for when they are given lists. */
extern const PvOp pv_list_sum_op;
extern const PvOp pv_list_zeros_op;
