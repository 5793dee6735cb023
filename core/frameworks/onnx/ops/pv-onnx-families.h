/* The families of ONNX's ops, and what their files share. A row names an op of another domain with that in
 * front. A rule can count on the inputs that every version of its op needs, and on one output. */
#pragma once

#include <math.h>

#include "core/frameworks/onnx/tables/pv-onnx-nodes.h"
#include "core/ops/pv-shape-rules.h"

/* The rows of each family. Each array ends in a row without a name. */
extern const PvOp pv_onnx_source_ops[];
extern const PvOp pv_onnx_elementwise_ops[];
extern const PvOp pv_onnx_shape_ops[];
extern const PvOp pv_onnx_slice_ops[];
extern const PvOp pv_onnx_reduction_ops[];
extern const PvOp pv_onnx_matrix_ops[];
extern const PvOp pv_onnx_window_ops[];
extern const PvOp pv_onnx_attention_ops[];
extern const PvOp pv_onnx_control_ops[];

/* Gives the element of the first output at @index; NAN if it is not known. */
typedef double (*PvOnnxElementFunc) (const PvOpContext *context, gint64 index, gconstpointer data);

/* The element of @info at @index; NAN if it is not known. @info may be NULL. */
double pv_onnx_get_number (const PvTensorInfo *info, gint64 index);

/* @number as a size; PV_UNKNOWN unless it can be one. */
gint64 pv_onnx_to_size (double number);

/* Works out the elements of the first output, which has its shape, if they are few. Exporters compute shapes
 * with floats and truth values too. */
void pv_onnx_work_out (const PvOpContext *context, PvOnnxElementFunc func, gconstpointer data);

/* Gives the first output the elements of the first input, in their order. */
void pv_onnx_keep_elements (const PvOpContext *context);

/* The index in a tensor of the shape @part of what is broadcast to @index of one of the shape @whole. */
gint64 pv_onnx_find_broadcast (const PvShape *whole, gint64 index, const PvShape *part);

/* The integers that older opsets have in the attribute @attr, and newer ones in an @input. The vector is
 * empty if the node has neither. */
PvTensorInfo pv_onnx_read_list (const PvOpContext *context, const char *attr, guint input);

/* The attribute 'axis', or else @fallback. It is never PV_NO_VALUE. */
gint64 pv_onnx_get_axis (const PvOpContext *context, gint64 fallback);

/* The size in an attribute; PV_UNKNOWN if the node lacks it, or it is none. */
gint64 pv_onnx_get_size (const PvOpContext *context, const char *attr);

/* The size of @axis of an @input; PV_UNKNOWN if the node has no such input, or that no such axis. */
gint64 pv_onnx_get_dim (const PvOpContext *context, guint input, int axis);

/* @a divided by @b, rounded down; PV_UNKNOWN unless both are known, and @b is not 0. */
gint64 pv_onnx_divide (gint64 a, gint64 b);

/* Gives the output at @port that @shape, if the node has such an output. */
void pv_onnx_set_shape (const PvOpContext *context, guint port, PvShape shape);

/* @shape with another @size for its last axis, if it has one. */
PvShape pv_onnx_resize_last (PvShape shape, gint64 size);
