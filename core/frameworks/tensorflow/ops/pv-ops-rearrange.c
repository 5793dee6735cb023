/* Ops that put the elements of a tensor in another order, or blank some. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* Each takes two axes, and the batch and the rest one each. */
#define MAX_BLOCKED_AXES ((PV_MAX_RANK - 2) / 2)

static gboolean
lower_reverse (const PvLowering *self, GError **error)
{
  guint axes;

  if (!pv_read_axes (&self->context, self->context.in[1], &axes, error))
    return FALSE;
  self->out[0] = pv_emit_reverse (self->program, &self->in[0], axes);
  return TRUE;
}

static gboolean
lower_reverse_sequence (const PvLowering *self, GError **error)
{
  const PvOpContext *context = &self->context;
  const PvShape *shape = &self->in[0].shape;
  int batch;
  int sequence;

  if (!pv_op_context_find_axis (context, MAX (pv_op_context_get_attr (context, "batch_dim")->i, -G_MAXINT64),
                                shape->rank, &batch, error)
      || !pv_op_context_find_axis (context, MAX (pv_op_context_get_attr (context, "seq_dim")->i, -G_MAXINT64),
                                   shape->rank, &sequence, error)
      || !pv_lowering_check_shape (self, 1, "seq_lengths", &PV_SHAPE (shape->dim[batch]), error))
    return FALSE;
  if (batch == sequence)
    return pv_op_context_fail (context, error, _ ("batch_dim and seq_dim must differ"));

  self->out[0] = pv_emit_reverse_sequences (self->program, &self->in[0], &self->in[1], batch, sequence);
  return TRUE;
}

static gboolean
lower_roll (const PvLowering *self, GError **error)
{
  PvOperand x = self->in[0];

  if (!pv_lowering_check_shape (self, 1, "shift", &self->in[2].shape, error))
    return FALSE;
  for (gint64 i = 0; i < pv_shape_count (&self->in[1].shape); i++)
    {
      PvOperand parts[2];
      gint64 length;
      gint64 shift;
      int axis;

      if (!pv_op_context_find_axis (&self->context, self->context.in[2]->values[i], x.shape.rank, &axis,
                                    error))
        return FALSE;
      length = x.shape.dim[axis];
      shift = (self->context.in[1]->values[i] % length + length) % length;
      parts[0] = pv_emit_slices (self->program, &x, axis, length - shift, shift);
      parts[1] = pv_emit_slices (self->program, &x, axis, 0, length - shift);
      x = pv_emit_join (self->program, parts, G_N_ELEMENTS (parts), axis);
    }
  self->out[0] = x;
  return TRUE;
}

/* A negative number of diagonals stands for all. */
static gboolean
lower_band (const PvLowering *self, GError **error)
{
  const PvShape *shape = &self->in[0].shape;
  gint64 n_below;
  gint64 n_above;

  if (shape->rank < 2)
    return pv_op_context_fail (&self->context, error, _ ("the input must have 2 dimensions or more, not %s"),
                               PV_SHAPE_TEXT (shape));
  if (!pv_op_context_read_scalar (&self->context, 1, "num_lower", &n_below, error)
      || !pv_op_context_read_scalar (&self->context, 2, "num_upper", &n_above, error))
    return FALSE;

  self->out[0] = pv_emit_band (self->program, &self->in[0], n_below < 0 ? -G_MAXINT64 : -n_below,
                               n_above < 0 ? G_MAXINT64 : n_above);
  return TRUE;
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

static gboolean
run_inverse (const PvHostCall *call, GError **error)
{
  gint64 length = pv_datum_count (call->in[0]);
  g_autofree gint64 *inverse = g_new (gint64, (gsize) length);

  if (!pv_host_call_check_rank (call, 0, "x", 1, error))
    return FALSE;
  for (gint64 i = 0; i < length; i++)
    inverse[i] = PV_UNKNOWN;
  for (gint64 i = 0; i < length; i++)
    {
      gint64 place = pv_tensor_get_int (call->in[0]->tensor, i);

      if (place < 0 || place >= length || inverse[place] != PV_UNKNOWN)
        return pv_host_call_fail (call, error,
                                  _ ("its input is no permutation: %lld is out of range or repeated"),
                                  (long long) place);
      inverse[place] = i;
    }
  return pv_host_call_give_integers (call, 0, &call->in[0]->shape, inverse, error);
}

static gint64
divide (gint64 dim, gint64 divisor)
{
  return dim != PV_UNKNOWN && divisor > 0 && dim % divisor == 0 ? dim / divisor : PV_UNKNOWN;
}

/* The variants of the ops that move blocks of pixels. */
enum
{
  FROM_SPACE,
  TO_SPACE,
};

/* The blocks go into the channels, or come from them. */
static gboolean
infer_blocks (const PvOpContext *context, GError **error)
{
  const char *format = pv_node_get_string (context->node, "data_format", "NHWC");
  gint64 block = pv_node_get_int (context->node, "block_size", PV_UNKNOWN);
  int channel_axis = g_str_equal (format, "NCHW") ? 1 : 3;
  PvShape *shape = &context->out[0].shape;

  if (strlen (format) != 4)
    return TRUE;
  if (!pv_op_context_read_ranked (context, 0, "input", 4, shape, error))
    return FALSE;
  for (int i = 1; i < 4; i++)
    {
      gint64 factor = i == channel_axis ? pv_dim_multiply (block, block) : block;
      gboolean grows = (i == channel_axis) == (context->op->variant == FROM_SPACE);

      shape->dim[i] = grows ? pv_dim_multiply (shape->dim[i], factor) : divide (shape->dim[i], factor);
    }
  return TRUE;
}

static gboolean
lower_blocks (const PvLowering *self, GError **error)
{
  static const gint64 to_last_channels[] = { 0, 1, 3, 2, 4, 5 };
  static const gint64 to_first_channels[] = { 0, 3, 5, 1, 2, 4 };
  gboolean undoes = self->context.op->variant == TO_SPACE;
  const gint64 *space = undoes ? self->context.out[0].shape.dim : self->in[0].shape.dim;
  gint64 block = pv_op_context_get_attr (&self->context, "block_size")->i;

  if (pv_op_context_attr_is (&self->context, "data_format", "NHWC"))
    self->out[0] =
        pv_emit_shuffle (self->program, &self->in[0],
                         &PV_SHAPE (space[0], space[1] / block, block, space[2] / block, block, space[3]),
                         to_last_channels, undoes);
  else
    self->out[0] =
        pv_emit_shuffle (self->program, &self->in[0],
                         &PV_SHAPE (space[0], space[1], space[2] / block, block, space[3] / block, block),
                         to_first_channels, undoes);
  self->out[0].shape = self->context.out[0].shape;
  return TRUE;
}

/* The blocks go into the batch, or come from it. */
static gboolean
infer_batch_blocks (const PvOpContext *context, GError **error)
{
  gint64 n_axes = pv_shape_count (&context->in[1]->shape);
  PvShape *shape = &context->out[0].shape;

  if (n_axes != PV_UNKNOWN && n_axes < context->in[0]->shape.rank)
    *shape = context->in[0]->shape;
  for (gint64 i = 0; shape->rank != PV_UNKNOWN && i < n_axes; i++)
    {
      gint64 block = pv_tensor_info_get_size (context->in[1], i);
      gint64 *dim = &shape->dim[i + 1];
      gint64 margin = pv_dim_add (pv_tensor_info_get_size (context->in[2], 2 * i),
                                  pv_tensor_info_get_size (context->in[2], 2 * i + 1));
      gint64 spread = pv_dim_multiply (*dim, block);

      if (context->op->variant == FROM_SPACE)
        {
          shape->dim[0] = pv_dim_multiply (shape->dim[0], block);
          *dim = divide (pv_dim_add (*dim, margin), block);
        }
      else
        {
          shape->dim[0] = divide (shape->dim[0], block);
          *dim = margin != PV_UNKNOWN && margin <= spread ? spread - margin : PV_UNKNOWN;
        }
    }
  return TRUE;
}

/* The places within a block come before the batch. */
static gboolean
lower_batch_blocks (const PvLowering *self, GError **error)
{
  gboolean undoes = self->context.op->variant == TO_SPACE;
  const PvShape *space = undoes ? &self->context.out[0].shape : &self->in[0].shape;
  const PvShape *batched = undoes ? &self->in[0].shape : &self->context.out[0].shape;
  int n_axes = (int) pv_shape_count (&self->in[1].shape);
  PvShape split = PV_SHAPE (space->dim[0]);
  PvShape padded = *space;
  gint64 corner[PV_MAX_RANK] = { 0 };
  gint64 order[PV_MAX_RANK];
  PvOperand x = self->in[0];

  if (n_axes > MAX_BLOCKED_AXES)
    return pv_op_context_refuse (&self->context, error, _ ("it has blocks along more than %d axes"),
                                 MAX_BLOCKED_AXES);
  for (int i = 0; i < n_axes; i++)
    {
      gint64 block = self->context.in[1]->values[i];

      corner[i + 1] = self->context.in[2]->values[2 * (gsize) i];
      padded.dim[i + 1] = batched->dim[i + 1] * block;
      order[n_axes + 1 + i] = split.rank;
      order[i] = split.rank + 1;
      pv_shape_append (&split, &PV_SHAPE (batched->dim[i + 1], block), 0, 2);
    }
  order[n_axes] = 0;
  order[split.rank] = split.rank;
  pv_shape_insert (&split, split.rank, pv_shape_count_range (space, n_axes + 1, space->rank));

  if (!undoes)
    x = pv_emit_pad (self->program, &x, corner, &padded, NULL);
  x = pv_emit_shuffle (self->program, &x, &split, order, undoes);
  x.shape = undoes ? padded : *batched;
  self->out[0] = undoes ? pv_emit_cut (self->program, &x, corner, space) : x;
  return TRUE;
}

static const PvOpAttr sequence_attrs[] = {
  { .name = "seq_dim", .value = { .kind = PV_VALUE_INT, .i = 1 }, .is_required = TRUE },
  PV_INT_ATTR ("batch_dim", 0),
  { 0 }
};
static const PvOpAttr block_attrs[] = {
  { .name = "block_size", .value = { .kind = PV_VALUE_INT, .i = 2 }, .is_required = TRUE },
  PV_FORMAT_ATTR,
  { 0 }
};

const PvOp pv_rearranging_ops[] = {
  { .name = "ReverseV2",
    .infer = pv_infer_same,
    .lower = lower_reverse,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Reverses the order along the given axes.") },
  { .name = "ReverseSequence",
    .infer = pv_infer_same,
    .lower = lower_reverse_sequence,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Reverses each sequence of a batch, as far as its length goes."),
    .attrs = sequence_attrs },
  { .name = "Roll",
    .infer = pv_infer_same,
    .lower = lower_roll,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1) | PV_INPUT (2),
    .summary = N_ ("Shifts along the given axes, and brings what falls off round to the start.") },
  { .name = "MatrixBandPart",
    .infer = pv_infer_same,
    .lower = lower_band,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1) | PV_INPUT (2),
    .summary = N_ ("Keeps some diagonals of each matrix, and zeroes the rest.") },
  { .name = "InvertPermutation",
    .infer = infer_inverse,
    .run = run_inverse,
    .dtypes = PV_INDICES,
    .summary = N_ ("Gives the permutation that undoes another.") },
  { .name = "SpaceToDepth",
    .infer = infer_blocks,
    .lower = lower_blocks,
    .dtypes = PV_ANY_MOVABLE,
    .variant = FROM_SPACE,
    .summary = N_ ("Turns blocks of pixels into channels."),
    .attrs = block_attrs },
  { .name = "DepthToSpace",
    .infer = infer_blocks,
    .lower = lower_blocks,
    .dtypes = PV_ANY_MOVABLE,
    .variant = TO_SPACE,
    .summary = N_ ("Turns channels into blocks of pixels."),
    .attrs = block_attrs },
  { .name = "SpaceToBatchND",
    .infer = infer_batch_blocks,
    .lower = lower_batch_blocks,
    .dtypes = PV_ANY_MOVABLE,
    .variant = FROM_SPACE,
    .needs = PV_INPUT (1) | PV_INPUT (2),
    .summary = N_ ("Makes an image of each place within a block, as a dilated convolution needs.") },
  { .name = "BatchToSpaceND",
    .infer = infer_batch_blocks,
    .lower = lower_batch_blocks,
    .dtypes = PV_ANY_MOVABLE,
    .variant = TO_SPACE,
    .needs = PV_INPUT (1) | PV_INPUT (2),
    .summary = N_ ("Undoes SpaceToBatchND.") },
  { 0 },
};
