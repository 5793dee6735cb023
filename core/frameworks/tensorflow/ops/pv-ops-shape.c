/* Ops that tell a tensor's shape, or give it another without moving anything. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

static gboolean
infer_shape (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    pv_tensor_info_spell (&context->out[i], &context->in[i]->shape, context->arena);
  return TRUE;
}

static gboolean
infer_rank (const PvOpContext *context, GError **error)
{
  return pv_infer_number (context, context->in[0]->shape.rank);
}

static gboolean
infer_reshape (const PvOpContext *context, GError **error)
{
  return pv_infer_reshaped (context, context->in[1], error);
}

static gboolean
infer_squeeze (const PvOpContext *context, GError **error)
{
  PvTensorInfo named = pv_op_context_spell_list (context, pv_op_context_get_attr (context, "squeeze_dims"));

  return pv_infer_squeezed (context, &named, error);
}

static gboolean
infer_expand_dims (const PvOpContext *context, GError **error)
{
  PvShape shape = context->in[0]->shape;
  int rank = shape.rank == PV_UNKNOWN ? PV_UNKNOWN : shape.rank + 1;
  int axis;

  if (!pv_op_context_read_axis (context, 1, rank, &axis, error))
    return FALSE;
  pv_shape_set_rank (&context->out[0].shape, rank);
  if (axis != PV_UNKNOWN)
    {
      pv_shape_insert (&shape, axis, 1);
      context->out[0].shape = shape;
    }
  return TRUE;
}

static gboolean
infer_broadcast_args (const PvOpContext *context, GError **error)
{
  PvShape a, b, joined;

  if (!pv_op_context_read_shape (context, 0, &a, error) || !pv_op_context_read_shape (context, 1, &b, error))
    return FALSE;
  pv_tensor_info_spell (&context->out[0], pv_shape_broadcast (&a, &b, &joined) ? &joined : &PV_SHAPE_UNKNOWN,
                        context->arena);
  return TRUE;
}

static gboolean
infer_bitcast (const PvOpContext *context, GError **error)
{
  gsize from = pv_dtype_get_size (context->in[0]->dtype);
  gsize to = pv_dtype_get_size (context->out[0].dtype);
  PvShape *shape = &context->out[0].shape;

  *shape = from > 0 && to > 0 ? context->in[0]->shape : PV_SHAPE_UNKNOWN;
  if (from > to && to > 0)
    pv_shape_insert (shape, shape->rank, (gint64) (from / to));
  else if (from < to && shape->rank > 0)
    shape->rank--;
  return TRUE;
}

static gboolean
lower_bitcast (const PvLowering *self, GError **error)
{
  const PvTensorInfo *out = &self->context.out[0];

  self->out[0] = pv_operand_reinterpret (&self->in[0], out->dtype);
  if (pv_shape_bytes (&self->in[0].shape, self->in[0].dtype) != pv_shape_bytes (&out->shape, out->dtype))
    return pv_op_context_fail (&self->context, error, _ ("the last axis of %s does not make one %s"),
                               PV_SHAPE_TEXT (&self->in[0].shape), pv_dtype_get_name (out->dtype));
  self->out[0].shape = out->shape;
  return TRUE;
}

static const PvOpAttr squeeze_attrs[] = { PV_LIST_ATTR ("squeeze_dims"), { 0 } };

const PvOp pv_shape_ops[] = {
  { .name = "Reshape",
    .infer = infer_reshape,
    .cost = &pv_cost_none,
    .lower = pv_lower_reshape,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Gives the same elements another shape, in which one size may be -1.") },
  { .name = "Squeeze",
    .infer = infer_squeeze,
    .cost = &pv_cost_none,
    .lower = pv_lower_reshape,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Drops axes of size 1."),
    .attrs = squeeze_attrs },
  { .name = "ExpandDims",
    .infer = infer_expand_dims,
    .cost = &pv_cost_none,
    .lower = pv_lower_reshape,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Adds an axis of size 1.") },
  { .name = "Shape",
    .infer = infer_shape,
    .cost = &pv_cost_none,
    .lower = pv_lower_known,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Gives the size of each axis.") },
  { .name = "ShapeN",
    .infer = infer_shape,
    .cost = &pv_cost_none,
    .lower = pv_lower_known,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Gives the shape of each of its inputs.") },
  { .name = "Size",
    .infer = pv_infer_size,
    .cost = &pv_cost_none,
    .lower = pv_lower_known,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Counts the elements.") },
  { .name = "Rank",
    .infer = infer_rank,
    .cost = &pv_cost_none,
    .lower = pv_lower_known,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Counts the axes.") },
  { .name = "BroadcastArgs",
    .infer = infer_broadcast_args,
    .lower = pv_lower_known,
    .dtypes = PV_INDICES,
    .needs = PV_INPUT (0) | PV_INPUT (1),
    .summary = N_ ("Gives the shape that two shapes broadcast to.") },
  { .name = "Bitcast",
    .infer = infer_bitcast,
    .cost = &pv_cost_none,
    .lower = lower_bitcast,
    .dtypes = PV_ANY_MOVABLE & ~PV_STRINGS,
    .summary = N_ ("Reads the same bytes as another type.") },
  { 0 },
};
