/* Ops that fold axes away, or classify its rows. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

static gboolean
keeps_dims (const PvOpContext *context)
{
  return pv_node_get_int (context->node, "keepdims", 1) != 0;
}

/* Exporters count elements so. */
static double
multiply_all (const PvOpContext *context, gint64 index, gconstpointer unused)
{
  double product = 1;

  for (gint64 i = 0; i < pv_shape_count (&context->in[0]->shape); i++)
    product *= pv_onnx_get_number (context->in[0], i);
  return product;
}

/* No axes stand for all, unless the node says that they stand for none. */
static gboolean
infer_reduction (const PvOpContext *context, GError **error)
{
  static const gint64 all_axes[PV_MAX_RANK] = { 0, 1, 2, 3, 4, 5, 6, 7 };
  PvTensorInfo axes = pv_onnx_read_list (context, "axes", 1);

  if (axes.shape.dim[0] == 0 && pv_node_get_int (context->node, "noop_with_empty_axes", 0))
    return pv_infer_same (context, error);
  if (axes.shape.dim[0] == 0 && !keeps_dims (context))
    context->out[0].shape = PV_SHAPE_SCALAR;
  if (axes.shape.dim[0] == 0)
    axes = (PvTensorInfo){ .shape = PV_SHAPE (context->in[0]->shape.rank), .values = all_axes };

  return pv_infer_reduced (context, &axes, keeps_dims (context), error);
}

static gboolean
infer_product (const PvOpContext *context, GError **error)
{
  if (!infer_reduction (context, error))
    return FALSE;
  if (context->in[0]->values && pv_shape_count (&context->out[0].shape) == 1)
    pv_onnx_work_out (context, multiply_all, NULL);
  return TRUE;
}

/* Sets a bit of @axes for each axis of the operand that is reduced. */
static gboolean
read_reduced_axes (const PvLowering *self, guint *axes, GError **error)
{
  PvTensorInfo named = pv_onnx_read_list (&self->context, "axes", 1);

  if (!pv_read_axes (&self->context, &named, axes, error))
    return FALSE;
  if (named.shape.dim[0] == 0 && !pv_onnx_has_flag (&self->context, "noop_with_empty_axes"))
    *axes = pv_onnx_list_axes_from (0, self->in[0].shape.rank);
  *axes = pv_lowering_locate_axes (self, *axes);
  return TRUE;
}

/* @reduced still has all its axes. */
static gboolean
give_reduced (const PvLowering *self, const PvOperand *reduced)
{
  self->out[0] = *reduced;
  if (keeps_dims (&self->context))
    return TRUE;

  self->out[0] = pv_lowering_restore_order (self, reduced);
  self->out[0].shape = self->context.out[0].shape;
  return TRUE;
}

/* The largest of no truth values is false, which their wide type would not give. */
static gboolean
lower_reduction (const PvLowering *self, GError **error)
{
  PvReducer reducer = self->context.op->reducer;
  PvOperand x;
  guint axes;

  if (!read_reduced_axes (self, &axes, error))
    return FALSE;
  if (self->context.in[0]->dtype == PV_DTYPE_BOOL)
    reducer = reducer == PV_REDUCER_MAX ? PV_REDUCER_SUM : PV_REDUCER_PRODUCT;
  x = pv_emit_reduce (self->program, reducer, &self->in[0], axes);
  return give_reduced (self, &x);
}

/* The function @op of @x, which is made real for that if need be. */
static PvOperand
apply_to_real (PvProgram *program, PvScalarOp op, const PvOperand *x)
{
  PvOperand real = pv_dtype_is_float (x->dtype) ? *x : pv_emit_cast (program, x, PV_DTYPE_FLOAT64);

  return pv_emit_unary (program, op, &real);
}

/* Sets @sum to that of @op on each element. */
static gboolean
emit_sum_of (const PvLowering *self, PvScalarOp op, PvOperand *sum, GError **error)
{
  guint axes;

  if (!read_reduced_axes (self, &axes, error))
    return FALSE;
  *sum = pv_emit_unary (self->program, op, &self->in[0]);
  *sum = pv_emit_reduce (self->program, PV_REDUCER_SUM, sum, axes);
  return TRUE;
}

static gboolean
lower_sum_of (const PvLowering *self, GError **error)
{
  PvOperand sum;

  return emit_sum_of (self, self->context.op->scalar_op, &sum, error) && give_reduced (self, &sum);
}

static gboolean
lower_length (const PvLowering *self, GError **error)
{
  PvOperand sum;

  if (!emit_sum_of (self, PV_SCALAR_SQUARE, &sum, error))
    return FALSE;
  sum = apply_to_real (self->program, PV_SCALAR_SQRT, &sum);
  return give_reduced (self, &sum);
}

static gboolean
lower_log_sum (const PvLowering *self, GError **error)
{
  if (!lower_reduction (self, error))
    return FALSE;
  self->out[0] = apply_to_real (self->program, PV_SCALAR_LOG, &self->out[0]);
  return TRUE;
}

/* Taking the maximum out keeps exp from overflowing, unless that is infinite itself. */
static gboolean
lower_log_sum_exp (const PvLowering *self, GError **error)
{
  PvProgram *program = self->program;
  PvOperand x = self->in[0];
  PvOperand shift;
  PvOperand is_finite;
  guint axes;

  if (!read_reduced_axes (self, &axes, error))
    return FALSE;

  shift = pv_emit_reduce (program, PV_REDUCER_MAX, &x, axes);
  is_finite = pv_emit_unary (program, PV_SCALAR_ABS, &shift);
  is_finite = pv_emit_by_scalar (program, PV_SCALAR_LESS, &is_finite, HUGE_VAL);
  shift = pv_emit_binary (program, PV_SCALAR_IF_NOT_ZERO, &shift, &is_finite);
  x = pv_emit_binary (program, PV_SCALAR_SUB, &x, &shift);
  x = apply_to_real (program, PV_SCALAR_EXP, &x);
  x = pv_emit_reduce (program, PV_REDUCER_SUM, &x, axes);
  x = pv_emit_unary (program, PV_SCALAR_LOG, &x);
  shift = pv_emit_cast (program, &shift, x.dtype);
  x = pv_emit_binary (program, PV_SCALAR_ADD, &x, &shift);
  return give_reduced (self, &x);
}

static gboolean
infer_arg (const PvOpContext *context, GError **error)
{
  gint64 axis = pv_onnx_get_axis (context, 0);
  PvTensorInfo axes = { .shape = PV_SHAPE (1), .values = &axis };

  return pv_infer_reduced (context, &axes, keeps_dims (context), error);
}

static gboolean
lower_arg (const PvLowering *self, GError **error)
{
  gboolean wants_last = pv_onnx_has_flag (&self->context, "select_last_index");
  PvOperand x = self->in[0];
  int axis;

  if (!pv_onnx_read_axis (&self->context, 0, &axis, error))
    return FALSE;

  axis = pv_lowering_locate_axis (self, axis);
  if (wants_last)
    x = pv_emit_reverse (self->program, &x, 1u << axis);
  x = pv_emit_reduce (self->program, self->context.op->reducer, &x, 1u << axis);
  if (wants_last)
    x = pv_emit_from_scalar (self->program, PV_SCALAR_SUB, (double) self->in[0].shape.dim[axis] - 1, &x);
  return give_reduced (self, &x);
}

static gboolean
lower_scan (const PvLowering *self, GError **error)
{
  PvScan scan = {
    .reduce.reducer = self->context.op->reducer,
    .is_exclusive = pv_onnx_has_flag (&self->context, "exclusive"),
    .is_reversed = pv_onnx_has_flag (&self->context, "reverse"),
  };
  int axis;

  if (!pv_op_context_read_axis (&self->context, 1, self->in[0].shape.rank, &axis, error))
    return FALSE;
  if (axis == PV_UNKNOWN)
    return pv_op_context_fail (&self->context, error, _ ("its axis must be an integer"));
  self->out[0] = pv_emit_scan (self->program, scan, &self->in[0], axis);
  return TRUE;
}

static gint64
count_rows (const PvOpContext *context)
{
  return context->in[0]->shape.rank == 1 ? 1 : pv_onnx_get_dim (context, 0, 0);
}

static gboolean
infer_classifier (const PvOpContext *context, GError **error)
{
  static const char *const lists[] = { "classlabels_strings", "classlabels_ints", "classlabels_int64s" };
  gint64 n_classes = 0;

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    n_classes += pv_onnx_node_count_items (context->node, lists[i]);
  pv_onnx_set_shape (context, 0, PV_SHAPE (count_rows (context)));
  pv_onnx_set_shape (context, 1, PV_SHAPE (count_rows (context), n_classes));
  return TRUE;
}

static gboolean
infer_regressor (const PvOpContext *context, GError **error)
{
  gint64 n_targets =
      pv_node_get_int (context->node, "n_targets", pv_node_get_int (context->node, "targets", 1));

  context->out[0].shape = PV_SHAPE (count_rows (context), MAX (n_targets, PV_UNKNOWN));
  return TRUE;
}

const PvOp pv_onnx_reduction_ops[] = {
  { .name = "ReduceSum",
    .infer = infer_reduction,
    .lower = lower_reduction,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_SUM,
    .needs = PV_INPUT (1),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "ReduceMean",
    .infer = infer_reduction,
    .lower = lower_reduction,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_MEAN,
    .needs = PV_INPUT (1),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "ReduceMax",
    .infer = infer_reduction,
    .lower = lower_reduction,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_MAX,
    .needs = PV_INPUT (1),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "ReduceMin",
    .infer = infer_reduction,
    .lower = lower_reduction,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_MIN,
    .needs = PV_INPUT (1),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "ReduceProd",
    .infer = infer_product,
    .lower = lower_reduction,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_PRODUCT,
    .needs = PV_INPUT (1),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "ReduceL1",
    .infer = infer_reduction,
    .lower = lower_sum_of,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_ABS,
    .needs = PV_INPUT (1),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "ReduceSumSquare",
    .infer = infer_reduction,
    .lower = lower_sum_of,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_SQUARE,
    .needs = PV_INPUT (1),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "ReduceL2",
    .infer = infer_reduction,
    .lower = lower_length,
    .dtypes = PV_NUMBERS,
    .needs = PV_INPUT (1),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "ReduceLogSum",
    .infer = infer_reduction,
    .lower = lower_log_sum,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_SUM,
    .needs = PV_INPUT (1),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "ReduceLogSumExp",
    .infer = infer_reduction,
    .cost = &pv_cost_intricate,
    .lower = lower_log_sum_exp,
    .dtypes = PV_NUMBERS,
    .needs = PV_INPUT (1),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "ArgMax",
    .infer = infer_arg,
    .lower = lower_arg,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_ARG_MAX,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "ArgMin",
    .infer = infer_arg,
    .lower = lower_arg,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_ARG_MIN,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "CumSum",
    .infer = pv_infer_same,
    .lower = lower_scan,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_SUM,
    .needs = PV_INPUT (1) },
  { .name = "CumProd",
    .infer = pv_infer_same,
    .lower = lower_scan,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_PRODUCT,
    .needs = PV_INPUT (1) },
  { .name = "ai.onnx.ml.LinearClassifier ai.onnx.ml.SVMClassifier ai.onnx.ml.TreeEnsembleClassifier",
    .infer = infer_classifier,
    .cost = &pv_cost_intricate },
  { .name = "ai.onnx.ml.LinearRegressor ai.onnx.ml.SVMRegressor ai.onnx.ml.TreeEnsemble "
            "ai.onnx.ml.TreeEnsembleRegressor",
    .infer = infer_regressor,
    .cost = &pv_cost_intricate },
  { 0 },
};
