/* Ops that tell a shape, or give a tensor another one. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

/* A position among @rank axes, which counts from the end if it is negative, and is cut off at both ends. */
static int
clamp_position (gint64 position, int rank)
{
  return (int) CLAMP (position < 0 ? position + rank : position, 0, rank);
}

static gboolean
infer_shape (const PvOpContext *context, GError **error)
{
  const PvShape *whole = &context->in[0]->shape;
  PvShape part = PV_SHAPE_UNKNOWN;

  if (whole->rank != PV_UNKNOWN)
    {
      int start = clamp_position (pv_node_get_int (context->node, "start", 0), whole->rank);
      int end = clamp_position (pv_node_get_int (context->node, "end", whole->rank), whole->rank);

      part = PV_SHAPE_SCALAR;
      pv_shape_append (&part, whole, start, MAX (start, end));
    }
  pv_tensor_info_spell (&context->out[0], &part, context->arena);
  return TRUE;
}

static gboolean
infer_identity (const PvOpContext *context, GError **error)
{
  context->out[0].shape = context->in[0]->shape;
  pv_onnx_keep_elements (context);
  return TRUE;
}

/* A size of 0 stands for the one that the axis has, unless the node allows zeros. */
static gboolean
infer_reshape (const PvOpContext *context, GError **error)
{
  PvTensorInfo wanted = pv_onnx_read_list (context, "shape", 1);
  gboolean allows_zero = pv_node_get_int (context->node, "allowzero", 0) != 0;
  gint64 sizes[PV_MAX_KNOWN_VALUES];

  for (int i = 0; wanted.values && i < wanted.shape.dim[0]; i++)
    {
      gint64 kept = pv_onnx_get_dim (context, 0, i);

      sizes[i] = wanted.values[i];
      if (sizes[i] == 0 && !allows_zero)
        sizes[i] = kept == PV_UNKNOWN ? PV_NO_VALUE : kept;
    }
  if (wanted.values)
    wanted.values = sizes;

  if (!pv_infer_reshaped (context, &wanted, error))
    return FALSE;
  pv_onnx_keep_elements (context);
  return TRUE;
}

static gboolean
infer_flatten (const PvOpContext *context, GError **error)
{
  const PvShape *shape = &context->in[0]->shape;
  int axis;

  context->out[0].shape = PV_SHAPE (PV_UNKNOWN, PV_UNKNOWN);
  if (shape->rank == PV_UNKNOWN)
    return TRUE;

  axis = clamp_position (pv_onnx_get_axis (context, 1), shape->rank);
  context->out[0].shape =
      PV_SHAPE (pv_shape_count_range (shape, 0, axis), pv_shape_count_range (shape, axis, shape->rank));
  pv_onnx_keep_elements (context);
  return TRUE;
}

static gboolean
infer_squeeze (const PvOpContext *context, GError **error)
{
  PvTensorInfo axes = pv_onnx_read_list (context, "axes", 1);

  if (!pv_infer_squeezed (context, &axes, error))
    return FALSE;
  pv_onnx_keep_elements (context);
  return TRUE;
}

/* The axes are counted in the result. */
static gboolean
infer_unsqueeze (const PvOpContext *context, GError **error)
{
  PvTensorInfo named = pv_onnx_read_list (context, "axes", 1);
  PvShape shape = context->in[0]->shape;
  guint axes = 0;
  int rank;
  int axis;

  if (shape.rank == PV_UNKNOWN || !pv_tensor_info_is_known (&named)
      || named.shape.dim[0] > PV_MAX_RANK - shape.rank)
    return TRUE;

  rank = shape.rank + (int) named.shape.dim[0];
  for (gint64 i = 0; i < named.shape.dim[0]; i++)
    {
      if (!pv_op_context_find_axis (context, named.values[i], rank, &axis, error))
        return FALSE;
      if (axes >> axis & 1)
        return pv_op_context_fail (context, error, _ ("axis %d is named twice"), axis);
      axes |= 1u << axis;
    }
  for (axis = 0; axis < rank; axis++)
    if (axes >> axis & 1)
      pv_shape_insert (&shape, axis, 1);

  context->out[0].shape = shape;
  pv_onnx_keep_elements (context);
  return TRUE;
}

static double
read_transposed (const PvOpContext *context, gint64 index, gconstpointer data)
{
  const PvShape *from = &context->in[0]->shape;
  const gint64 *order = data;
  gint64 source = 0;

  for (int i = from->rank; i-- > 0; index /= context->out[0].shape.dim[i])
    source +=
        index % context->out[0].shape.dim[i] * pv_shape_count_range (from, (int) order[i] + 1, from->rank);
  return pv_onnx_get_number (context->in[0], source);
}

/* Without a permutation, it reverses the axes. */
static gboolean
infer_transpose (const PvOpContext *context, GError **error)
{
  PvTensorInfo perm = pv_onnx_read_list (context, "perm", 1);
  int rank = context->in[0]->shape.rank;
  gint64 order[PV_MAX_RANK];

  if (perm.shape.dim[0] == 0)
    {
      for (int i = 0; i < rank; i++)
        order[i] = rank - 1 - i;
      perm = (PvTensorInfo){ .shape = PV_SHAPE (rank), .values = order };
    }
  if (!pv_infer_transposed (context, &perm, error))
    return FALSE;
  if (pv_shape_count (&context->out[0].shape) > 0 && pv_read_order (context, &perm, rank, order, NULL))
    pv_onnx_work_out (context, read_transposed, order);
  return TRUE;
}

/* It moves nothing where it only says how the channels lie already, as at the ends of a model from Keras. */
static gboolean
lower_transpose (const PvLowering *self, GError **error)
{
  PvTensorInfo perm = pv_onnx_read_list (&self->context, "perm", 1);
  int rank = self->in[0].shape.rank;
  gboolean brings_last_forward = rank > PV_CHANNEL_AXIS + 1;
  gint64 order[PV_MAX_RANK];

  for (int i = 0; i < rank; i++)
    order[i] = rank - 1 - i;
  if (perm.shape.dim[0] > 0 && !pv_read_order (&self->context, &perm, rank, order, error))
    return FALSE;

  for (int i = 0; i < rank; i++)
    {
      order[i] = pv_lowering_locate_axis (self, (int) order[i]);
      brings_last_forward &= order[i] == (i == PV_CHANNEL_AXIS ? rank - 1 : MAX (i - 1, 0));
    }
  *self->layout = brings_last_forward ? PV_LAYOUT_CHANNELS_LAST : PV_LAYOUT_AS_WRITTEN;
  self->out[0] = brings_last_forward ? self->in[0] : pv_emit_transpose (self->program, &self->in[0], order);
  return TRUE;
}

static double
read_expanded (const PvOpContext *context, gint64 index, gconstpointer unused)
{
  return pv_onnx_get_number (context->in[0],
                             pv_onnx_find_broadcast (&context->out[0].shape, index, &context->in[0]->shape));
}

/* Unlike TensorFlow's BroadcastTo, it stretches the shape that it is given too. */
static gboolean
infer_expand (const PvOpContext *context, GError **error)
{
  PvShape wanted;

  if (!pv_op_context_read_shape (context, 1, &wanted, error))
    return FALSE;
  if (!pv_shape_broadcast (&context->in[0]->shape, &wanted, &context->out[0].shape))
    return pv_op_context_fail (context, error, _ ("a tensor of shape %s cannot be broadcast to %s"),
                               PV_SHAPE_TEXT (&context->in[0]->shape), PV_SHAPE_TEXT (&wanted));
  pv_onnx_work_out (context, read_expanded, NULL);
  return TRUE;
}

/* The one of opset 1 had a third input, and another meaning. */
static gboolean
infer_tile (const PvOpContext *context, GError **error)
{
  return context->n_in > 2 || pv_infer_tile (context, error);
}

static gboolean
infer_depth_to_space (const PvOpContext *context, GError **error)
{
  gint64 block = pv_onnx_get_size (context, "blocksize");

  context->out[0].shape =
      PV_SHAPE (pv_onnx_get_dim (context, 0, 0),
                pv_onnx_divide (pv_onnx_get_dim (context, 0, 1), pv_dim_multiply (block, block)),
                pv_dim_multiply (pv_onnx_get_dim (context, 0, 2), block),
                pv_dim_multiply (pv_onnx_get_dim (context, 0, 3), block));
  return TRUE;
}

static gboolean
infer_space_to_depth (const PvOpContext *context, GError **error)
{
  gint64 block = pv_onnx_get_size (context, "blocksize");

  context->out[0].shape =
      PV_SHAPE (pv_onnx_get_dim (context, 0, 0),
                pv_dim_multiply (pv_onnx_get_dim (context, 0, 1), pv_dim_multiply (block, block)),
                pv_onnx_divide (pv_onnx_get_dim (context, 0, 2), block),
                pv_onnx_divide (pv_onnx_get_dim (context, 0, 3), block));
  return TRUE;
}

/* The row's variant is TRUE if the blocks come out of the channels. There the place within a block comes
 * first, unless the mode is CRD. */
static gboolean
lower_blocks (const PvLowering *self, GError **error)
{
  static const char *const modes[] = { "DCR", "CRD", NULL };
  static const gint64 to_depth[][PV_MAX_RANK] = { { 0, 3, 5, 1, 2, 4 }, { 0, 1, 3, 5, 2, 4 } };
  gboolean undoes = self->context.op->variant;
  const PvShape *space = undoes ? &self->context.out[0].shape : &self->in[0].shape;
  gint64 block = pv_onnx_get_size (&self->context, "blocksize");
  PvShape split;
  int mode;

  if (!pv_onnx_read_choice (&self->context, "mode", modes, &mode, error))
    return FALSE;
  if (self->in[0].shape.rank != 4
      || pv_shape_count (&self->in[0].shape) != pv_shape_count (&self->context.out[0].shape))
    return pv_op_context_fail (&self->context, error, _ ("its blocks do not suit the shape %s"),
                               PV_SHAPE_TEXT (&self->in[0].shape));

  split = PV_SHAPE (space->dim[0], space->dim[1], space->dim[2] / block, block, space->dim[3] / block, block);
  self->out[0] = pv_emit_shuffle (self->program, &self->in[0], &split, to_depth[mode], undoes);
  self->out[0].shape = self->context.out[0].shape;
  return TRUE;
}

const PvOp pv_onnx_shape_ops[] = {
  { .name = "Shape",
    .infer = infer_shape,
    .cost = &pv_cost_none,
    .lower = pv_lower_known,
    .dtypes = PV_ANY_MOVABLE,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Size",
    .infer = pv_infer_size,
    .cost = &pv_cost_none,
    .lower = pv_lower_known,
    .dtypes = PV_ANY_MOVABLE,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Identity",
    .infer = infer_identity,
    .cost = &pv_cost_none,
    .lower = pv_lower_identity,
    .dtypes = PV_ANY_MOVABLE | PV_LISTS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Reshape",
    .infer = infer_reshape,
    .cost = &pv_cost_none,
    .lower = pv_lower_reshape,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1) },
  { .name = "Flatten",
    .infer = infer_flatten,
    .cost = &pv_cost_none,
    .lower = pv_lower_reshape,
    .dtypes = PV_ANY_MOVABLE },
  { .name = "Squeeze",
    .infer = infer_squeeze,
    .cost = &pv_cost_none,
    .lower = pv_lower_reshape,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1) },
  { .name = "Unsqueeze",
    .infer = infer_unsqueeze,
    .cost = &pv_cost_none,
    .lower = pv_lower_reshape,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1) },
  { .name = "Transpose",
    .infer = infer_transpose,
    .lower = lower_transpose,
    .dtypes = PV_ANY_MOVABLE,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Expand",
    .infer = infer_expand,
    .lower = pv_lower_broadcast,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1) },
  { .name = "Tile",
    .infer = infer_tile,
    .lower = pv_lower_tile,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1) },
  { .name = "DepthToSpace",
    .infer = infer_depth_to_space,
    .lower = lower_blocks,
    .dtypes = PV_ANY_MOVABLE,
    .variant = TRUE },
  { .name = "SpaceToDepth",
    .infer = infer_space_to_depth,
    .lower = lower_blocks,
    .dtypes = PV_ANY_MOVABLE,
    .variant = FALSE },
  { 0 },
};
