/* Ops that fold axes of a tensor away. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

static gboolean
infer_reduction (const PvOpContext *context, GError **error)
{
  return pv_infer_reduced (context, context->in[1], pv_op_context_get_attr (context, "keep_dims")->b, error);
}

static gboolean
lower_reduction (const PvLowering *self, GError **error)
{
  PvReducer reducer = self->context.op->reducer;
  PvOperand result;
  guint axes;

  if (!pv_read_axes (&self->context, self->context.in[1], &axes, error))
    return FALSE;
  result = pv_emit_reduce (self->program, reducer, &self->in[0], axes);
  self->out[0] = pv_operand_reshape (&result, &self->context.out[0].shape);
  return TRUE;
}

static gboolean
infer_arg (const PvOpContext *context, GError **error)
{
  PvShape shape = context->in[0]->shape;
  int axis;

  if (!pv_op_context_read_axis (context, 1, shape.rank, &axis, error))
    return FALSE;
  if (axis != PV_UNKNOWN && shape.dim[axis] == 0)
    return pv_op_context_fail (context, error, _ ("axis %d of %s is empty"), axis, PV_SHAPE_TEXT (&shape));

  pv_shape_remove (&shape, MAX (axis, 0));
  pv_shape_set_rank (&context->out[0].shape, shape.rank);
  if (axis != PV_UNKNOWN)
    context->out[0].shape = shape;
  return TRUE;
}

static gboolean
lower_arg (const PvLowering *self, GError **error)
{
  PvOperand x = self->in[0];
  int axis;

  if (!pv_op_context_read_axis (&self->context, 1, x.shape.rank, &axis, error))
    return FALSE;
  x = pv_emit_reduce (self->program, self->context.op->reducer, &x, 1u << axis);
  x = pv_emit_cast (self->program, &x, self->context.out[0].dtype);
  self->out[0] = pv_operand_reshape (&x, &self->context.out[0].shape);
  return TRUE;
}

static gboolean
lower_scan (const PvLowering *self, GError **error)
{
  PvScan scan = {
    .reduce.reducer = self->context.op->reducer,
    .is_exclusive = pv_op_context_get_attr (&self->context, "exclusive")->b,
    .is_reversed = pv_op_context_get_attr (&self->context, "reverse")->b,
  };
  int axis;

  if (!pv_op_context_read_axis (&self->context, 1, self->in[0].shape.rank, &axis, error))
    return FALSE;
  self->out[0] = pv_emit_scan (self->program, scan, &self->in[0], axis);
  return TRUE;
}

static const PvOpAttr scan_attrs[] = { PV_FLAG_ATTR ("exclusive", FALSE),
                                       PV_FLAG_ATTR ("reverse", FALSE),
                                       { 0 } };
static const PvOpAttr reduction_attrs[] = { PV_FLAG_ATTR ("keep_dims", FALSE), { 0 } };

const PvOp pv_reduction_ops[] = {
  { .name = "Sum",
    .infer = infer_reduction,
    .lower = lower_reduction,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_SUM,
    .needs = PV_INPUT (1),
    .summary = N_ ("Adds up along the given axes."),
    .attrs = reduction_attrs },
  { .name = "Mean",
    .infer = infer_reduction,
    .lower = lower_reduction,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_MEAN,
    .needs = PV_INPUT (1),
    .summary = N_ ("Takes the mean along the given axes."),
    .attrs = reduction_attrs },
  { .name = "Prod",
    .infer = infer_reduction,
    .lower = lower_reduction,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_PRODUCT,
    .needs = PV_INPUT (1),
    .summary = N_ ("Multiplies along the given axes."),
    .attrs = reduction_attrs },
  { .name = "Max",
    .infer = infer_reduction,
    .lower = lower_reduction,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_MAX,
    .needs = PV_INPUT (1),
    .summary = N_ ("Finds the largest element along the given axes."),
    .attrs = reduction_attrs },
  { .name = "Min",
    .infer = infer_reduction,
    .lower = lower_reduction,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_MIN,
    .needs = PV_INPUT (1),
    .summary = N_ ("Finds the smallest element along the given axes."),
    .attrs = reduction_attrs },
  { .name = "ArgMax",
    .infer = infer_arg,
    .lower = lower_arg,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_ARG_MAX,
    .needs = PV_INPUT (1),
    .summary = N_ ("Finds where the largest element is along one axis.") },
  { .name = "ArgMin",
    .infer = infer_arg,
    .lower = lower_arg,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_ARG_MIN,
    .needs = PV_INPUT (1),
    .summary = N_ ("Finds where the smallest element is along one axis.") },
  { .name = "All",
    .infer = infer_reduction,
    .lower = lower_reduction,
    .dtypes = PV_INTEGERS,
    .reducer = PV_REDUCER_PRODUCT,
    .needs = PV_INPUT (1),
    .summary = N_ ("Says whether all elements along the given axes are true."),
    .attrs = reduction_attrs },
  { .name = "Any",
    .infer = infer_reduction,
    .lower = lower_reduction,
    .dtypes = PV_INTEGERS,
    .reducer = PV_REDUCER_SUM,
    .needs = PV_INPUT (1),
    .summary = N_ ("Says whether any element along the given axes is true."),
    .attrs = reduction_attrs },
  { .name = "Cumsum",
    .infer = pv_infer_same,
    .lower = lower_scan,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_SUM,
    .needs = PV_INPUT (1),
    .summary = N_ ("Gives the running sums along one axis."),
    .attrs = scan_attrs },
  { .name = "Cumprod",
    .infer = pv_infer_same,
    .lower = lower_scan,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_PRODUCT,
    .needs = PV_INPUT (1),
    .summary = N_ ("Gives the running products along one axis."),
    .attrs = scan_attrs },

  { .name = "CumulativeLogsumexp NcclAllReduce NcclBroadcast NcclReduce CollectiveReduce "
            "CollectiveReduceV2 CrossReplicaSum",
    .infer = pv_infer_same },
  { .name = "EuclideanNorm ReduceJoin", .infer = infer_reduction, .attrs = reduction_attrs },
  { .name = "InTopK InTopKV2", .infer = pv_infer_like, .input = 1 },
  { 0 },
};
