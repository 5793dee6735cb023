/* The shared rules of ops that rearrange, join and cut tensors. */
#include "core/ops/pv-shape-rules.h"

gboolean
pv_match_axes (const PvOpContext *context, const char *what, const PvShape *list, PvShape *shape,
               GError **error)
{
  gint64 n_axes = pv_shape_get_dim (list, 0);

  if (n_axes == PV_UNKNOWN || (n_axes > PV_MAX_RANK && shape->rank == PV_UNKNOWN))
    return TRUE;
  if (n_axes <= PV_MAX_RANK && pv_shape_set_rank (shape, (int) n_axes))
    return TRUE;
  return pv_op_context_fail (context, error,
                             _ ("its input '%s' has the shape %s, which does not suit the axes of %s"), what,
                             PV_SHAPE_TEXT (list), PV_SHAPE_TEXT (shape));
}

gboolean
pv_read_order (const PvOpContext *context, const PvTensorInfo *perm, int rank, gint64 *order, GError **error)
{
  guint seen = 0;

  for (int i = 0, axis; i < rank; i++)
    {
      if (!pv_op_context_find_axis (context, pv_tensor_info_get_value (perm, i), rank, &axis, error))
        return FALSE;
      if (axis != PV_UNKNOWN && (seen >> axis & 1))
        return pv_op_context_fail (context, error, _ ("axis %d is named twice"), axis);
      seen |= axis == PV_UNKNOWN ? 0 : 1u << axis;
      order[i] = axis;
    }
  return TRUE;
}

gboolean
pv_infer_transposed (const PvOpContext *context, const PvTensorInfo *perm, GError **error)
{
  PvShape shape = context->in[0]->shape;
  gint64 order[PV_MAX_RANK];

  if (!pv_match_axes (context, "perm", &perm->shape, &shape, error))
    return FALSE;
  if (!pv_read_order (context, perm, shape.rank, order, error))
    return FALSE;

  context->out[0].shape = shape;
  for (int i = 0; i < shape.rank; i++)
    context->out[0].shape.dim[i] = order[i] == PV_UNKNOWN ? PV_UNKNOWN : shape.dim[order[i]];
  return TRUE;
}

gboolean
pv_infer_joined (const PvOpContext *context, const PvTensorInfo *const *parts, guint n_parts,
                 gint64 named_axis, GError **error)
{
  PvShape shape = PV_SHAPE_UNKNOWN;
  gint64 length = 0;
  int axis;

  for (guint i = 0; i < n_parts; i++)
    pv_shape_set_rank (&shape, parts[i]->shape.rank);
  if (!pv_op_context_find_axis (context, named_axis, shape.rank, &axis, error))
    return FALSE;

  for (guint i = 0; i < n_parts && axis != PV_UNKNOWN; i++)
    {
      PvShape part = parts[i]->shape;

      length = pv_dim_add (length, pv_shape_get_dim (&part, axis));
      part.dim[axis] = PV_UNKNOWN;
      if (!pv_shape_merge (&shape, &part))
        return pv_op_context_fail (
            context, error, _ ("a tensor of shape %s cannot be joined to those of shape %s along axis %d"),
            PV_SHAPE_TEXT (&parts[i]->shape), PV_SHAPE_TEXT (&shape), axis);
    }
  if (axis != PV_UNKNOWN)
    shape.dim[axis] = length;
  context->out[0].shape = shape;
  return TRUE;
}

gboolean
pv_infer_tile (const PvOpContext *context, GError **error)
{
  PvShape shape = context->in[0]->shape;
  PvShape multiples;
  PvShape list;

  if (!pv_op_context_read_ranked (context, 1, "multiples", 1, &list, error))
    return FALSE;
  if (!pv_match_axes (context, "multiples", &list, &shape, error))
    return FALSE;
  if (!pv_op_context_read_shape (context, 1, &multiples, error))
    return FALSE;
  for (int i = 0; i < shape.rank; i++)
    shape.dim[i] = pv_dim_multiply (shape.dim[i], pv_shape_get_dim (&multiples, i));
  context->out[0].shape = shape;
  return TRUE;
}

gboolean
pv_infer_one_hot (const PvOpContext *context, gint64 named_axis, gint64 depth, GError **error)
{
  PvShape shape = context->in[0]->shape;
  int axis;

  if (!pv_op_context_find_axis (context, named_axis, shape.rank == PV_UNKNOWN ? PV_UNKNOWN : shape.rank + 1,
                                &axis, error))
    return FALSE;
  pv_shape_insert (&shape, axis, depth);
  context->out[0].shape = shape;
  return TRUE;
}

gboolean
pv_infer_gathered (const PvOpContext *context, const PvShape *params, const PvShape *indices, int axis,
                   int batch_dims, GError **error)
{
  PvShape shape = PV_SHAPE_SCALAR, source = *params;

  if (params->rank == PV_UNKNOWN || indices->rank == PV_UNKNOWN)
    return TRUE;
  if (batch_dims < 0 || batch_dims > indices->rank || batch_dims > axis || axis >= params->rank)
    return pv_op_context_fail (context, error,
                               _ ("batch_dims of %d and axis %d do not suit the shapes %s and %s"),
                               batch_dims, axis, PV_SHAPE_TEXT (params), PV_SHAPE_TEXT (indices));
  for (int i = 0; i < batch_dims; i++)
    if (!pv_dim_merge (&source.dim[i], indices->dim[i]))
      return pv_op_context_fail (context, error, _ ("the batches of %s and %s differ"),
                                 PV_SHAPE_TEXT (params), PV_SHAPE_TEXT (indices));

  pv_shape_append (&shape, &source, 0, axis);
  pv_shape_append (&shape, indices, batch_dims, indices->rank);
  pv_shape_append (&shape, &source, axis + 1, source.rank);
  context->out[0].shape = shape;
  return TRUE;
}

void
pv_infer_gathered_slices (const PvOpContext *context, int batch_dims)
{
  const PvShape *params = &context->in[0]->shape;
  const PvShape *indices = &context->in[1]->shape;
  gint64 depth = pv_shape_get_dim (indices, -1);

  if (depth == PV_UNKNOWN || depth > params->rank - batch_dims)
    return;
  context->out[0].shape = PV_SHAPE_SCALAR;
  pv_shape_append (&context->out[0].shape, indices, 0, indices->rank - 1);
  pv_shape_append (&context->out[0].shape, params, batch_dims + (int) depth, params->rank);
}

/* One of the sizes may be -1, for what the others leave. */
static gboolean
share_by_sizes (const PvOpContext *context, const PvTensorInfo *sizes, int axis, gint64 dim)
{
  gint64 n_sizes = pv_shape_count (&sizes->shape);
  gint64 used = 0;
  gint64 *rest = NULL;

  for (guint i = 0; i < context->n_out; i++)
    {
      gint64 size = pv_tensor_info_get_value (sizes, i);

      context->out[i].shape.dim[axis] = MAX (size, PV_UNKNOWN);
      if (size == -1 && !rest)
        rest = &context->out[i].shape.dim[axis];
      else if (size < 0 && size != PV_NO_VALUE)
        return FALSE;
      else
        used = pv_dim_add (used, size);
    }
  if (rest && dim != PV_UNKNOWN && used != PV_UNKNOWN)
    *rest = dim - used;
  return pv_dim_merge (&n_sizes, context->n_out)
         && (dim == PV_UNKNOWN || used == PV_UNKNOWN || (rest ? used <= dim : used == dim));
}

gboolean
pv_infer_cut (const PvOpContext *context, const PvShape *whole, int axis, const PvTensorInfo *sizes,
              GError **error)
{
  gint64 dim = whole->dim[axis];
  gboolean fits = dim == PV_UNKNOWN || dim % context->n_out == 0;

  for (guint i = 0; i < context->n_out; i++)
    {
      context->out[i].shape = *whole;
      context->out[i].shape.dim[axis] = dim == PV_UNKNOWN ? PV_UNKNOWN : dim / context->n_out;
    }
  if (sizes)
    fits = share_by_sizes (context, sizes, axis, dim);
  if (!fits)
    return pv_op_context_fail (context, error, _ ("axis %d of %s cannot be cut into these %u parts"), axis,
                               PV_SHAPE_TEXT (whole), context->n_out);
  return TRUE;
}
