/* Ops that take parts of a tensor. */
#include "core/frameworks/tensorflow/ops/pv-strided-slice.h"
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

static gboolean
infer_strided_slice (const PvOpContext *context, GError **error)
{
  PvStridedSlice slice;

  if (!pv_strided_slice_describe (context, &slice, error))
    return FALSE;
  context->out[0].shape = slice.result;
  return TRUE;
}

static PvStrides
find_strides (const PvShape *whole, const PvStridedSlice *slice)
{
  PvStrides strides = pv_strides_dense (whole);

  for (int i = 0; i < slice->taken.rank; i++)
    {
      strides.offset += slice->start[i] * strides.stride[i];
      strides.stride[i] *= slice->step[i];
    }
  return strides;
}

static gboolean
lower_strided_slice (const PvLowering *self, GError **error)
{
  PvStridedSlice slice;
  PvStrides strides;

  if (!pv_strided_slice_describe (&self->context, &slice, error))
    return FALSE;
  strides = find_strides (&self->in[0].shape, &slice);
  self->out[0] = pv_emit_view (self->program, &self->in[0], &slice.taken, &strides);
  self->out[0].shape = slice.result;
  return TRUE;
}

static gboolean
lower_strided_slice_gradient (const PvLowering *self, GError **error)
{
  const PvTensorInfo *whole = &self->context.out[0];
  const PvTensorInfo *in[] = { whole, self->context.in[1], self->context.in[2], self->context.in[3] };
  PvOpContext forward = self->context;
  PvStridedSlice slice;
  PvStrides strides;
  PvOperand zero;
  PvOperand gradient;

  forward.in = in;
  if (!pv_strided_slice_describe (&forward, &slice, error)
      || !pv_lowering_check_shape (self, 4, "dy", &slice.result, error))
    return FALSE;

  strides = find_strides (&whole->shape, &slice);
  gradient = pv_operand_reshape (&self->in[4], &slice.taken);
  zero = pv_emit_scalar (self->program, whole->dtype, 0);
  self->out[0] = pv_program_add_buffer (self->program, whole->dtype, &whole->shape);
  pv_emit_paste (self->program, &self->out[0], NULL, &zero, &whole->shape);
  pv_emit_spread (self->program, &self->out[0], &strides, &gradient);
  return TRUE;
}

static gboolean
infer_slice (const PvOpContext *context, GError **error)
{
  PvShape shape = context->in[0]->shape;
  PvShape begins;
  PvShape sizes;

  if (!pv_op_context_read_ranked (context, 1, "begin", 1, &begins, error)
      || !pv_op_context_read_ranked (context, 2, "size", 1, &sizes, error))
    return FALSE;
  if (pv_dim_merge (&sizes.dim[0], begins.dim[0]))
    pv_shape_set_rank (&shape, (int) MIN (sizes.dim[0], G_MAXINT));
  if (!pv_dim_merge (&sizes.dim[0], begins.dim[0]) || !pv_dim_merge (&sizes.dim[0], shape.rank))
    return pv_op_context_fail (context, error,
                               _ ("begin and size must each have a number for every axis of %s"),
                               PV_SHAPE_TEXT (&shape));

  for (int i = 0; i < shape.rank; i++)
    {
      gint64 begin = pv_tensor_info_get_value (context->in[1], i);
      gint64 size = pv_tensor_info_get_value (context->in[2], i);
      gint64 dim = shape.dim[i];
      gint64 room = (dim == PV_UNKNOWN ? G_MAXINT64 : dim) - MAX (begin, 0);

      if ((begin < 0 && begin != PV_NO_VALUE) || (size < -1 && size != PV_NO_VALUE) || room < MAX (size, 0))
        return pv_op_context_fail (context, error, _ ("the slice is out of range for axis %d of %s"), i,
                                   PV_SHAPE_TEXT (&context->in[0]->shape));
      shape.dim[i] = size == -1 && dim != PV_UNKNOWN && begin != PV_NO_VALUE ? room : MAX (size, PV_UNKNOWN);
    }
  context->out[0].shape = shape;
  return TRUE;
}

static gboolean
lower_slice (const PvLowering *self, GError **error)
{
  self->out[0] =
      pv_emit_cut (self->program, &self->in[0], self->context.in[1]->values, &self->context.out[0].shape);
  return TRUE;
}

static gboolean
describe_gather (const PvOpContext *context, int *axis, int *batch_dims, GError **error)
{
  gint64 wanted = context->n_in > 2 ? pv_op_context_get_attr (context, "batch_dims")->i : 0;

  *batch_dims = (int) CLAMP (wanted, -G_MAXINT / 2, G_MAXINT) + (wanted < 0 ? context->in[1]->shape.rank : 0);
  return context->n_in > 2 ? pv_op_context_read_axis (context, 2, context->in[0]->shape.rank, axis, error)
                           : pv_op_context_find_axis (context, 0, context->in[0]->shape.rank, axis, error);
}

static gboolean
infer_gather (const PvOpContext *context, GError **error)
{
  int axis, batch_dims;

  return describe_gather (context, &axis, &batch_dims, error)
         && (axis == PV_UNKNOWN
             || pv_infer_gathered (context, &context->in[0]->shape, &context->in[1]->shape, axis, batch_dims,
                                   error));
}

static gboolean
lower_gather (const PvLowering *self, GError **error)
{
  const PvShape *params = &self->in[0].shape;
  int axis, batch_dims;

  if (!describe_gather (&self->context, &axis, &batch_dims, error))
    return FALSE;
  if (params->dim[axis] == 0)
    return pv_op_context_fail (&self->context, error, _ ("axis %d of %s is empty"), axis,
                               PV_SHAPE_TEXT (params));
  self->out[0] = pv_emit_gather (self->program, &self->in[0], &self->in[1], axis, batch_dims);
  return TRUE;
}

/* The variants of the ops that cut a tensor into all of its parts. */
enum
{
  EVENLY,
  BY_SIZES,
  UNSTACKED,
};

static gboolean
describe_split (const PvOpContext *context, guint *input, int *axis, GError **error)
{
  *input = context->op->variant == EVENLY ? 1 : 0;
  if (context->op->variant == UNSTACKED)
    return pv_op_context_find_axis (context, MAX (pv_op_context_get_attr (context, "axis")->i, -G_MAXINT64),
                                    context->in[0]->shape.rank, axis, error);
  return pv_op_context_read_axis (context, context->op->variant == EVENLY ? 0 : 2,
                                  context->in[*input]->shape.rank, axis, error);
}

static gboolean
infer_unstacked (const PvOpContext *context, int axis, GError **error)
{
  PvShape part = context->in[0]->shape;

  if (part.dim[axis] != PV_UNKNOWN && part.dim[axis] != context->n_out)
    return pv_op_context_fail (context, error, _ ("axis %d of %s cannot be cut into these %u parts"), axis,
                               PV_SHAPE_TEXT (&part), context->n_out);
  pv_shape_remove (&part, axis);
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape = part;
  return TRUE;
}

static gboolean
infer_split (const PvOpContext *context, GError **error)
{
  guint input;
  int axis;

  if (!describe_split (context, &input, &axis, error))
    return FALSE;
  if (axis == PV_UNKNOWN || context->n_out == 0)
    return TRUE;
  if (context->op->variant == UNSTACKED)
    return infer_unstacked (context, axis, error);
  return pv_infer_cut (context, &context->in[input]->shape, axis,
                       context->op->variant == BY_SIZES ? context->in[1] : NULL, error);
}

static gboolean
lower_split (const PvLowering *self, GError **error)
{
  gint64 corner[PV_MAX_RANK] = { 0 };
  guint input;
  int axis;

  if (!describe_split (&self->context, &input, &axis, error))
    return FALSE;
  for (guint i = 0; i < self->context.n_out; i++)
    {
      PvShape part = self->context.out[i].shape;

      if (self->context.op->variant == UNSTACKED)
        pv_shape_insert (&part, axis, 1);
      self->out[i] = pv_emit_cut (self->program, &self->in[input], corner, &part);
      self->out[i].shape = self->context.out[i].shape;
      corner[axis] += part.dim[axis];
    }
  return TRUE;
}

static const PvOpAttr strided_slice_attrs[] = {
  PV_INT_ATTR ("begin_mask", 0),    PV_INT_ATTR ("end_mask", 0),         PV_INT_ATTR ("ellipsis_mask", 0),
  PV_INT_ATTR ("new_axis_mask", 0), PV_INT_ATTR ("shrink_axis_mask", 0), { 0 },
};
static const PvOpAttr gather_attrs[] = { PV_INT_ATTR ("batch_dims", 0), { 0 } };
static const PvOpAttr unpack_attrs[] = { PV_INT_ATTR ("axis", 0), { 0 } };

const PvOp pv_slice_ops[] = {
  { .name = "StridedSlice",
    .infer = infer_strided_slice,
    .cost = &pv_cost_pick,
    .lower = lower_strided_slice,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1) | PV_INPUT (2) | PV_INPUT (3),
    .summary = N_ ("Indexes a tensor as Python's brackets do."),
    .attrs = strided_slice_attrs },
  { .name = "Slice",
    .infer = infer_slice,
    .cost = &pv_cost_pick,
    .lower = lower_slice,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1) | PV_INPUT (2),
    .summary = N_ ("Takes a block of the given size, from begin on.") },
  { .name = "GatherV2",
    .infer = infer_gather,
    .cost = &pv_cost_pick,
    .lower = lower_gather,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (2),
    .summary = N_ ("Picks slices along one axis by their indices."),
    .attrs = gather_attrs },
  { .name = "Gather",
    .infer = infer_gather,
    .cost = &pv_cost_pick,
    .lower = lower_gather,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Picks rows by their indices.") },
  { .name = "Split",
    .infer = infer_split,
    .lower = lower_split,
    .dtypes = PV_ANY_MOVABLE,
    .variant = EVENLY,
    .needs = PV_INPUT (0),
    .summary = N_ ("Cuts a tensor into equal parts along one axis.") },
  { .name = "SplitV",
    .infer = infer_split,
    .lower = lower_split,
    .dtypes = PV_ANY_MOVABLE,
    .variant = BY_SIZES,
    .needs = PV_INPUT (1) | PV_INPUT (2),
    .summary = N_ ("Cuts a tensor into parts of the given sizes.") },
  { .name = "Unpack",
    .infer = infer_split,
    .lower = lower_split,
    .dtypes = PV_ANY_MOVABLE,
    .variant = UNSTACKED,
    .summary = N_ ("Gives each slice along one axis as a tensor of its own."),
    .attrs = unpack_attrs },
  { .name = "StridedSliceGrad",
    .infer = pv_infer_spelled,
    .lower = lower_strided_slice_gradient,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (0) | PV_INPUT (1) | PV_INPUT (2) | PV_INPUT (3),
    .summary = N_ ("Passes a gradient back through StridedSlice."),
    .attrs = strided_slice_attrs },

  { .name = "ScatterNdNonAliasingAdd InplaceAdd InplaceSub InplaceUpdate TensorStridedSliceUpdate",
    .infer = pv_infer_same },
  { 0 },
};
