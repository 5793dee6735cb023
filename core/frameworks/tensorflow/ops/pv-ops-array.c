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

static gboolean
lower_concat (const PvLowering *self, GError **error)
{
  int axis;

  if (!pv_op_context_read_axis (&self->context, find_concat_axis (&self->context),
                                self->context.out[0].shape.rank, &axis, error))
    return FALSE;
  self->out[0] =
      pv_emit_join (self->program, &self->in[self->context.op->input], self->context.n_in - 1, axis);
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
  g_autofree PvOperand *parts = g_new (PvOperand, self->context.n_in);
  PvShape shape;
  int axis;

  if (!describe_pack (&self->context, &shape, &axis, error))
    return FALSE;
  pv_shape_insert (&shape, axis, 1);
  for (guint i = 0; i < self->context.n_in; i++)
    parts[i] = pv_operand_reshape (&self->in[i], &shape);
  self->out[0] = pv_emit_join (self->program, parts, self->context.n_in, axis);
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

static gboolean
lower_pad (const PvLowering *self, GError **error)
{
  gint64 corner[PV_MAX_RANK] = { 0 };

  for (gint64 i = 0; i < self->in[0].shape.rank; i++)
    corner[i] = pv_tensor_info_get_value (self->context.in[1], 2 * i);
  self->out[0] = pv_emit_pad (self->program, &self->in[0], corner, &self->context.out[0].shape,
                              self->context.n_in > 2 ? &self->in[2] : NULL);
  return TRUE;
}

/* Sets @margins to the paddings of @axis, and @skip to how far from the edge its mirror images start. Fails
 * unless those can be taken from that many slices. */
static gboolean
read_mirror (const PvLowering *self, int axis, gint64 length, gint64 margins[2], gint64 *skip, GError **error)
{
  *skip = pv_op_context_attr_is (&self->context, "mode", "REFLECT");
  for (gint64 side = 0; side < 2; side++)
    {
      margins[side] = pv_tensor_info_get_value (self->context.in[1], 2 * (gint64) axis + side);
      if (margins[side] != 0 && (margins[side] < 0 || margins[side] + *skip > length))
        return pv_op_context_fail (&self->context, error, _ ("axis %d is too short to be mirrored that far"),
                                   axis);
    }
  return TRUE;
}

static PvOperand
emit_mirrored (PvProgram *program, const PvOperand *x, int axis, gint64 start, gint64 length)
{
  PvOperand slices = pv_emit_slices (program, x, axis, start, length);

  return pv_emit_reverse (program, &slices, 1u << axis);
}

static gboolean
lower_mirror_pad (const PvLowering *self, GError **error)
{
  PvOperand x = self->in[0];

  for (int axis = 0; axis < x.shape.rank; axis++)
    {
      gint64 length = x.shape.dim[axis];
      gint64 margins[2];
      gint64 skip;
      PvOperand parts[3];

      if (!read_mirror (self, axis, length, margins, &skip, error))
        return FALSE;
      if (margins[0] + margins[1] == 0)
        continue;
      parts[0] = emit_mirrored (self->program, &x, axis, skip, margins[0]);
      parts[1] = x;
      parts[2] = emit_mirrored (self->program, &x, axis, length - skip - margins[1], margins[1]);
      x = pv_emit_join (self->program, parts, G_N_ELEMENTS (parts), axis);
    }
  self->out[0] = x;
  return TRUE;
}

static gboolean
infer_unpadded (const PvOpContext *context, GError **error)
{
  PvShape *shape = &context->out[0].shape;

  *shape = context->in[0]->shape;
  for (int i = 0; i < 2 * shape->rank; i++)
    {
      gint64 padding = pv_tensor_info_get_value (context->in[1], i);

      shape->dim[i / 2] =
          padding >= 0 && padding <= shape->dim[i / 2] ? shape->dim[i / 2] - padding : PV_UNKNOWN;
    }
  return TRUE;
}

/* @sum with @part added from @start on along @axis. */
static PvOperand
add_slices (PvProgram *program, const PvOperand *sum, const PvOperand *part, int axis, gint64 start)
{
  gint64 corner[PV_MAX_RANK] = { 0 };
  PvOperand padded;

  if (pv_operand_is_empty (part))
    return *sum;
  corner[axis] = start;
  padded = pv_emit_pad (program, part, corner, &sum->shape, NULL);
  return pv_emit_binary (program, PV_SCALAR_ADD, sum, &padded);
}

static gboolean
lower_mirror_pad_gradient (const PvLowering *self, GError **error)
{
  PvOperand x = self->in[0];

  for (int axis = 0; axis < x.shape.rank; axis++)
    {
      gint64 length = self->context.out[0].shape.dim[axis];
      gint64 margins[2];
      gint64 skip;
      PvOperand before;
      PvOperand after;

      if (!read_mirror (self, axis, length, margins, &skip, error))
        return FALSE;
      before = emit_mirrored (self->program, &x, axis, 0, margins[0]);
      after = emit_mirrored (self->program, &x, axis, margins[0] + length, margins[1]);
      x = pv_emit_slices (self->program, &x, axis, margins[0], length);
      x = add_slices (self->program, &x, &before, axis, skip);
      x = add_slices (self->program, &x, &after, axis, length - skip - margins[1]);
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
infer_one_hot (const PvOpContext *context, GError **error)
{
  return pv_infer_one_hot (context, MAX (pv_node_get_int (context->node, "axis", -1), -1),
                           pv_tensor_info_get_size (context->in[1], 0), error);
}

static gboolean
lower_one_hot (const PvLowering *self, GError **error)
{
  const PvShape *shape = &self->context.out[0].shape;
  gint64 named = pv_op_context_get_attr (&self->context, "axis")->i;
  int axis = named < 0 ? shape->rank - 1 : (int) named;
  PvOperand is_hot;

  if (!pv_lowering_check_shape (self, 2, "on_value", &PV_SHAPE_SCALAR, error)
      || !pv_lowering_check_shape (self, 3, "off_value", &PV_SHAPE_SCALAR, error))
    return FALSE;
  is_hot = pv_emit_one_hot (self->program, &self->in[0], axis, shape->dim[axis]);
  self->out[0] = pv_emit_select (self->program, &is_hot, &self->in[2], &self->in[3]);
  return TRUE;
}

static const PvOpAttr one_hot_attrs[] = { PV_INT_ATTR ("axis", -1), { 0 } };
static const PvOpAttr mirror_attrs[] = { { .name = "mode",
                                           .value = PV_STRING_VALUE ("REFLECT"),
                                           .choices = "REFLECT SYMMETRIC",
                                           .is_required = TRUE },
                                         { 0 } };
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
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Puts the axes in the order that perm gives.") },
  { .name = "ConcatV2",
    .infer = infer_concat,
    .lower = lower_concat,
    .dtypes = PV_ANY_MOVABLE,
    .input = 0,
    .needs = PV_LAST_INPUT,
    .summary = N_ ("Joins tensors end to end along one axis.") },
  { .name = "Concat",
    .infer = infer_concat,
    .lower = lower_concat,
    .dtypes = PV_ANY_MOVABLE,
    .input = 1,
    .needs = PV_INPUT (0),
    .summary = N_ ("The older form of ConcatV2.") },
  { .name = "Pack",
    .infer = infer_pack,
    .lower = lower_pack,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Stacks tensors of one shape along a new axis."),
    .attrs = pack_attrs },
  { .name = "Pad",
    .infer = infer_pad,
    .cost = &pv_cost_padding,
    .lower = lower_pad,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Adds zeros before and after each axis.") },
  { .name = "PadV2",
    .infer = infer_pad,
    .lower = lower_pad,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Adds a given value before and after each axis.") },
  { .name = "Tile",
    .infer = pv_infer_tile,
    .lower = pv_lower_tile,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Repeats a tensor along each axis.") },
  { .name = "BroadcastTo",
    .infer = infer_broadcast_to,
    .lower = pv_lower_broadcast,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Repeats a tensor's axes of size 1 to fill the given shape.") },
  { .name = "MirrorPad",
    .infer = infer_pad,
    .lower = lower_mirror_pad,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Adds mirror images before and after each axis."),
    .attrs = mirror_attrs },
  { .name = "MirrorPadGrad",
    .infer = infer_unpadded,
    .lower = lower_mirror_pad_gradient,
    .dtypes = PV_NUMBERS,
    .needs = PV_INPUT (1),
    .summary = N_ ("Passes a gradient back through MirrorPad."),
    .attrs = mirror_attrs },
  { .name = "OneHot",
    .infer = infer_one_hot,
    .lower = lower_one_hot,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Turns each index into a row in which only that place is on."),
    .attrs = one_hot_attrs },

  { .name = "Reverse RandomShuffle StatelessShuffle DataFormatDimMap DataFormatVecPermute",
    .infer = pv_infer_same },
  { .name = "ParallelConcat", .infer = pv_infer_declared },
  { 0 },
};
