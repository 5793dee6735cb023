/* Ops that join tensors, or rearrange one. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* Gives @shape the rank that an input with a row for each axis says that it has. */
static gboolean
match_axes (const PvOpContext *context, const char *what, int list_rank, PvShape *shape, GError **error)
{
  PvShape list;

  if (!pv_op_context_read_ranked (context, 1, what, list_rank, &list, error))
    return FALSE;
  return pv_match_axes (context, what, &list, shape, error);
}

static gboolean
infer_transpose (const PvOpContext *context, GError **error)
{
  PvShape perm;

  if (!pv_op_context_read_ranked (context, 1, "perm", 1, &perm, error))
    return FALSE;
  return pv_infer_transposed (context, context->in[1], error);
}

static gboolean
lower_transpose (const PvLowering *self, GError **error)
{
  gint64 order[PV_MAX_RANK];

  if (!pv_read_order (&self->context, self->context.in[1], self->in[0].shape.rank, order, error))
    return FALSE;
  self->out[0] = pv_emit_transpose (self->program, &self->in[0], order);
  return TRUE;
}

/* The row's input is where the tensors start: the older op has its axis before them, the newer after. */
static guint
find_concat_axis (const PvOpContext *context)
{
  return context->op->input > 0 ? 0 : context->n_in - 1;
}

static gboolean
infer_concat (const PvOpContext *context, GError **error)
{
  gint64 axis;

  if (!pv_op_context_read_scalar (context, find_concat_axis (context), "axis", &axis, error))
    return FALSE;
  return pv_infer_joined (context, &context->in[context->op->input], context->n_in - 1, axis, error);
}

/* Parts that lack @axis have a size of 1 along it. */
static void
join (const PvLowering *self, const PvOperand *parts, guint n_parts, int axis)
{
  gint64 corner[PV_MAX_RANK] = { 0 };

  self->out[0] = pv_program_add_buffer (self->program, parts[0].dtype, &self->context.out[0].shape);
  for (guint i = 0; i < n_parts; i++)
    {
      PvOperand part = parts[i];

      if (part.shape.rank < self->out[0].shape.rank)
        pv_shape_insert (&part.shape, axis, 1);
      pv_emit_paste (self->program, &self->out[0], corner, &part, &part.shape);
      corner[axis] += part.shape.dim[axis];
    }
}

static gboolean
lower_concat (const PvLowering *self, GError **error)
{
  int axis;

  if (!pv_op_context_read_axis (&self->context, find_concat_axis (&self->context),
                                self->context.out[0].shape.rank, &axis, error))
    return FALSE;
  join (self, &self->in[self->context.op->input], self->context.n_in - 1, axis);
  return TRUE;
}

static gboolean
describe_pack (const PvOpContext *context, PvShape *shape, int *axis, GError **error)
{
  return pv_op_context_merge_inputs (context, shape, error)
         && pv_op_context_find_axis (context, MAX (pv_op_context_get_attr (context, "axis")->i, -G_MAXINT64),
                                     shape->rank == PV_UNKNOWN ? PV_UNKNOWN : shape->rank + 1, axis, error);
}

static gboolean
infer_pack (const PvOpContext *context, GError **error)
{
  PvShape shape;
  int axis;

  if (!describe_pack (context, &shape, &axis, error))
    return FALSE;
  pv_shape_insert (&shape, axis, context->n_in);
  context->out[0].shape = shape;
  return TRUE;
}

static gboolean
lower_pack (const PvLowering *self, GError **error)
{
  PvShape shape;
  int axis;

  if (!describe_pack (&self->context, &shape, &axis, error))
    return FALSE;
  join (self, self->in, self->context.n_in, axis);
  return TRUE;
}

static gboolean
infer_pad (const PvOpContext *context, GError **error)
{
  PvShape shape = context->in[0]->shape;
  gint64 width = pv_shape_get_dim (&context->in[1]->shape, 1);
  gint64 filler;

  if (!match_axes (context, "paddings", 2, &shape, error)
      || (context->n_in > 2 && !pv_op_context_read_scalar (context, 2, "constant_values", &filler, error)))
    return FALSE;
  if (!pv_dim_merge (&width, 2))
    return pv_op_context_fail (context, error, _ ("each axis needs 2 paddings, not %lld"), (long long) width);

  for (int i = 0; i < 2 * shape.rank; i++)
    {
      gint64 padding = pv_tensor_info_get_value (context->in[1], i);

      if (padding < 0 && padding != PV_NO_VALUE)
        return pv_op_context_fail (context, error, _ ("a padding cannot be %lld"), (long long) padding);
      shape.dim[i / 2] = pv_dim_add (shape.dim[i / 2], padding);
    }
  context->out[0].shape = shape;
  return TRUE;
}

/* Zeros around an image are the sum over a window of one pixel, which a convolution can then absorb. */
static gboolean
pad_as_pool (const PvLowering *self, const gint64 *corner)
{
  const PvShape *in = &self->in[0].shape;
  const PvShape *out = &self->context.out[0].shape;
  PvPool pool = { .window = { .batch = in->dim[0],
                              .channels = in->dim[3],
                              .rows = { .in = in->dim[1],
                                        .out = out->dim[1],
                                        .taps = 1,
                                        .stride = 1,
                                        .dilation = 1,
                                        .padding = corner[1] },
                              .columns = { .in = in->dim[2],
                                           .out = out->dim[2],
                                           .taps = 1,
                                           .stride = 1,
                                           .dilation = 1,
                                           .padding = corner[2] } },
                  .reducer = PV_REDUCER_SUM };

  if (self->context.n_in > 2 || in->rank != 4 || in->dim[0] != out->dim[0] || in->dim[3] != out->dim[3]
      || !pv_dtype_is_float (self->in[0].dtype) || pv_operand_is_empty (&self->in[0]))
    return FALSE;
  self->out[0] = pv_emit_primitive (self->program, (PvPrimitive){ .kind = PV_PRIMITIVE_POOL, .pool = pool },
                                    self->in[0].dtype, out, &self->in[0], NULL);
  return TRUE;
}

static gboolean
lower_pad (const PvLowering *self, GError **error)
{
  const PvOperand *x = &self->in[0];
  gint64 corner[PV_MAX_RANK] = { 0 };
  PvOperand filler;

  for (gint64 i = 0; i < x->shape.rank; i++)
    corner[i] = pv_tensor_info_get_value (self->context.in[1], 2 * i);
  if (pad_as_pool (self, corner))
    return TRUE;

  filler = self->context.n_in > 2 ? pv_operand_reshape (&self->in[2], &PV_SHAPE_SCALAR)
                                  : pv_emit_scalar (self->program, x->dtype, 0);
  self->out[0] = pv_program_add_buffer (self->program, x->dtype, &self->context.out[0].shape);
  pv_emit_paste (self->program, &self->out[0], NULL, &filler, &self->out[0].shape);
  pv_emit_paste (self->program, &self->out[0], corner, x, &x->shape);
  return TRUE;
}

/* One axis at a time, since all at once would take twice the rank. */
static gboolean
lower_tile (const PvLowering *self, GError **error)
{
  PvOperand x = self->in[0];

  for (int axis = x.shape.rank; axis-- > 0;)
    {
      PvShape shape = x.shape;
      gint64 outer = pv_shape_count_range (&shape, 0, axis);
      gint64 inner = pv_shape_count_range (&shape, axis, shape.rank);

      x.shape = (PvShape){ .rank = 3, .dim = { outer, 1, inner } };
      x = pv_emit_broadcast (
          self->program, &x,
          &(PvShape){ .rank = 3,
                      .dim = { outer, pv_tensor_info_get_value (self->context.in[1], axis), inner } });
      x.shape = shape;
      x.shape.dim[axis] = self->context.out[0].shape.dim[axis];
    }
  self->out[0] = x;
  return TRUE;
}

static gboolean
infer_broadcast_to (const PvOpContext *context, GError **error)
{
  const PvShape *in = &context->in[0]->shape;
  PvShape shape, joined;

  if (!pv_op_context_read_shape (context, 1, &shape, error))
    return FALSE;
  if (!pv_shape_broadcast (in, &shape, &joined) || !pv_shape_merge (&shape, &joined))
    return pv_op_context_fail (context, error, _ ("a tensor of shape %s cannot be broadcast to %s"),
                               PV_SHAPE_TEXT (in), PV_SHAPE_TEXT (&shape));
  context->out[0].shape = shape;
  return TRUE;
}

static gboolean
lower_broadcast_to (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_broadcast (self->program, &self->in[0], &self->context.out[0].shape);
  return TRUE;
}

static gboolean
infer_one_hot (const PvOpContext *context, GError **error)
{
  return pv_infer_one_hot (context, MAX (pv_node_get_int (context->node, "axis", -1), -1),
                           pv_tensor_info_get_size (context->in[1], 0), error);
}

static gboolean
infer_inverse (const PvOpContext *context, GError **error)
{
  gint64 *values, length;

  if (!pv_op_context_read_ranked (context, 0, "x", 1, &context->out[0].shape, error))
    return FALSE;
  length = context->out[0].shape.dim[0];
  values = pv_tensor_info_add_values (&context->out[0], context->arena);
  for (gint64 i = 0; values && i < length; i++)
    if (pv_tensor_info_get_size (context->in[0], i) >= 0
        && pv_tensor_info_get_size (context->in[0], i) < length)
      values[pv_tensor_info_get_size (context->in[0], i)] = i;
  return TRUE;
}

static const PvOpAttr pack_attrs[] = { PV_INT_ATTR ("axis", 0), { 0 } };

/* With the axes in their order, as Tensordot often has them, TensorFlow hands the input on. */
static void
refine_transpose (const PvOpContext *context, PvWork *work)
{
  int rank = pv_work_get_input (context, 0)->shape.rank;

  if (rank == PV_UNKNOWN)
    return;
  for (int axis = 0; axis < rank; axis++)
    if (pv_tensor_info_get_value (pv_work_get_input (context, 1), axis) != axis)
      return;
  *work = (PvWork){ .kind = PV_WORK_NONE };
}

static const PvOpCost transpose_cost = { .kind = PV_WORK_OTHER,
                                         .operations_per_element = 1,
                                         .refine = refine_transpose };

const PvOp pv_array_ops[] = {
  { .name = "Transpose",
    .infer = infer_transpose,
    .cost = &transpose_cost,
    .lower = lower_transpose,
    .dtypes = PV_ANY_RUNNABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Puts the axes in the order that perm gives.") },
  { .name = "ConcatV2",
    .infer = infer_concat,
    .lower = lower_concat,
    .dtypes = PV_ANY_RUNNABLE,
    .input = 0,
    .needs = PV_LAST_INPUT,
    .summary = N_ ("Joins tensors end to end along one axis.") },
  { .name = "Concat",
    .infer = infer_concat,
    .lower = lower_concat,
    .dtypes = PV_ANY_RUNNABLE,
    .input = 1,
    .needs = PV_INPUT (0),
    .summary = N_ ("The older form of ConcatV2.") },
  { .name = "Pack",
    .infer = infer_pack,
    .lower = lower_pack,
    .dtypes = PV_ANY_RUNNABLE,
    .summary = N_ ("Stacks tensors of one shape along a new axis."),
    .attrs = pack_attrs },
  { .name = "Pad",
    .infer = infer_pad,
    .cost = &pv_cost_padding,
    .lower = lower_pad,
    .dtypes = PV_ANY_RUNNABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Adds zeros before and after each axis.") },
  { .name = "PadV2",
    .infer = infer_pad,
    .lower = lower_pad,
    .dtypes = PV_ANY_RUNNABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Adds a given value before and after each axis.") },
  { .name = "Tile",
    .infer = pv_infer_tile,
    .lower = lower_tile,
    .dtypes = PV_ANY_RUNNABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Repeats a tensor along each axis.") },
  { .name = "BroadcastTo",
    .infer = infer_broadcast_to,
    .lower = lower_broadcast_to,
    .dtypes = PV_ANY_RUNNABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Repeats a tensor's axes of size 1 to fill the given shape.") },

  { .name = "Reverse ReverseSequence ReverseV2 Roll RandomShuffle StatelessShuffle DataFormatDimMap "
            "DataFormatVecPermute",
    .infer = pv_infer_same },
  { .name = "ParallelConcat", .infer = pv_infer_declared },
  { .name = "MirrorPad", .infer = infer_pad },
  { .name = "OneHot", .infer = infer_one_hot },
  { .name = "InvertPermutation", .infer = infer_inverse },
  { 0 },
};
