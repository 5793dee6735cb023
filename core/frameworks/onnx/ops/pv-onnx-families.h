/* The families of ONNX's ops, and what their files share. A row names an op of another domain with that in
 * front. A rule can count on the inputs that every version of its op needs, and on one output. */
#pragma once

#include <math.h>

#include "core/frameworks/onnx/tables/pv-onnx-nodes.h"
#include "core/ops/pv-lowering.h"
#include "core/ops/pv-shape-rules.h"

/* The rows of each family. Each array ends in a row without a name. */
extern const PvOp pv_onnx_source_ops[];
extern const PvOp pv_onnx_elementwise_ops[];
extern const PvOp pv_onnx_logic_ops[];
extern const PvOp pv_onnx_activation_ops[];
extern const PvOp pv_onnx_norm_ops[];
extern const PvOp pv_onnx_quantising_ops[];
extern const PvOp pv_onnx_shape_ops[];
extern const PvOp pv_onnx_slice_ops[];
extern const PvOp pv_onnx_padding_ops[];
extern const PvOp pv_onnx_index_ops[];
extern const PvOp pv_onnx_reduction_ops[];
extern const PvOp pv_onnx_search_ops[];
extern const PvOp pv_onnx_matrix_ops[];
extern const PvOp pv_onnx_recurrent_ops[];
extern const PvOp pv_onnx_convolution_ops[];
extern const PvOp pv_onnx_pool_ops[];
extern const PvOp pv_onnx_resize_ops[];
extern const PvOp pv_onnx_sampling_ops[];
extern const PvOp pv_onnx_signal_ops[];
extern const PvOp pv_onnx_attention_ops[];
extern const PvOp pv_onnx_linear_attention_ops[];
extern const PvOp pv_onnx_loss_ops[];
extern const PvOp pv_onnx_sequence_ops[];
extern const PvOp pv_onnx_control_ops[];

/* The rows of ops whose attributes once meant something else, or had other defaults. */
extern const PvOp pv_onnx_older_softmax;
extern const PvOp pv_onnx_older_log_softmax;
extern const PvOp pv_onnx_older_hardmax;
extern const PvOp pv_onnx_older_roi_align;
extern const PvOp pv_onnx_older_transform;

#define PV_ONNX_BYTES (PV_DTYPE_BIT (PV_DTYPE_INT8) | PV_DTYPE_BIT (PV_DTYPE_UINT8))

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

/* The element of an @input that is broadcast to @index of the first output; NAN if it is not known. */
double pv_onnx_read_broadcast (const PvOpContext *context, guint input, gint64 index);

/* The integers that older opsets have in the attribute @attr, and newer ones in an @input. The vector is
 * empty if the node has neither. */
PvTensorInfo pv_onnx_read_list (const PvOpContext *context, const char *attr, guint input);

/* The item at @index of an optional @list; @fallback if the list is left out. */
gint64 pv_onnx_get_item_or (const PvTensorInfo *list, gint64 index, gint64 fallback);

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

/* The number in a float attribute; @fallback if the node lacks it. */
double pv_onnx_get_real (const PvOpContext *context, const char *attr, double fallback);

/* Whether an integer attribute, which is 0 by default, is not 0. */
gboolean pv_onnx_has_flag (const PvOpContext *context, const char *attr);

/* Sets @choice to the index of the string attribute @attr among the @choices, which end in NULL. The first is
 * the default. */
gboolean pv_onnx_read_choice (const PvOpContext *context, const char *attr, const char *const *choices,
                              int *choice, GError **error);

/* Sets @axis to the one of the first input that the attribute 'axis', or else @fallback, names. */
gboolean pv_onnx_read_axis (const PvOpContext *context, gint64 fallback, int *axis, GError **error);

/* The one number of an optional @input; NAN unless it has just one, and that is known. */
double pv_onnx_get_scalar (const PvOpContext *context, guint input);

/* A shape rule: the row's scalar op on all inputs in turn, which are broadcast together. */
gboolean pv_onnx_infer_binary (const PvOpContext *context, GError **error);

/* The lowering that goes with it. */
gboolean pv_onnx_lower_binary (const PvLowering *self, GError **error);

/* A shape rule: the row's scalar op on each element. If it has two arguments, the second is 0. */
gboolean pv_onnx_infer_unary (const PvOpContext *context, GError **error);

/* A shape rule for a product of the first input and the row's. */
gboolean pv_onnx_infer_product (const PvOpContext *context, GError **error);

/* The product of @a and @b as that rule has it, in the shape of the first output. */
PvOperand pv_onnx_emit_product (const PvLowering *self, const PvOperand *a, const PvOperand *b);

/* @x with an optional @input added, if the node has that. It has been checked to broadcast. */
PvOperand pv_onnx_add_input (const PvLowering *self, const PvOperand *x, guint input);

/* Fails unless an @input, which the error calls @what, has @count elements or is left out. */
gboolean pv_onnx_check_count (const PvLowering *self, guint input, const char *what, gint64 count,
                              GError **error);

/* The floats of @x rounded, with @zero added, and kept within the range of the small integers of @dtype. */
PvOperand pv_onnx_round_to_type (PvProgram *program, const PvOperand *x, const PvOperand *zero,
                                 PvDType dtype);

/* Sets @scale, @zero and @quantised to the bytes that stand for @x, as floats: x is about scale (quantised -
 * zero). */
void pv_onnx_quantise_dynamically (PvProgram *program, const PvOperand *x, PvOperand *quantised,
                                   PvOperand *scale, PvOperand *zero);

/* The product of two matrices, or batches of them, of floats that are differences of bytes. The result is
 * exact, and int32. */
PvOperand pv_onnx_multiply_exactly (PvProgram *program, const PvOperand *a, const PvOperand *b);

extern const PvOpCost pv_onnx_cost_norm;
extern const PvOpCost pv_onnx_cost_product;
extern const PvOpCost pv_onnx_cost_interpolation;

/* A bit for each axis of @rank from @first on. */
static inline guint
pv_onnx_list_axes_from (int first, int rank)
{
  return (1u << rank) - (1u << first);
}
