/* The shared rules of ops that tell a shape, or add and drop axes. */
#include "core/ops/pv-shape-rules.h"

void
pv_tensor_info_spell (PvTensorInfo *self, const PvShape *shape, PvArena *arena)
{
  gint64 *values;

  self->shape = (PvShape){ .rank = 1, .dim = { shape->rank } };
  values = pv_tensor_info_add_values (self, arena);
  for (int i = 0; values && i < shape->rank; i++)
    if (shape->dim[i] != PV_UNKNOWN && (self->dtype == PV_DTYPE_INT64 || shape->dim[i] <= G_MAXINT32))
      values[i] = shape->dim[i];
}

gboolean
pv_infer_number (const PvOpContext *context, gint64 number)
{
  pv_tensor_info_spell (&context->out[0], &(PvShape){ .rank = 1, .dim = { number } }, context->arena);
  context->out[0].shape = PV_SHAPE_SCALAR;
  return TRUE;
}

gboolean
pv_infer_size (const PvOpContext *context, GError **error)
{
  return pv_infer_number (context, pv_shape_count (&context->in[0]->shape));
}

/* Reads the shape that is asked for. The -1 in it, if there is one, is at @free_axis. */
static gboolean
read_new_shape (const PvOpContext *context, const PvTensorInfo *wanted, PvShape *shape, int *free_axis,
                GError **error)
{
  gint64 values[PV_MAX_KNOWN_VALUES];
  PvTensorInfo spelled = *wanted;
  const PvTensorInfo *in = &spelled;

  *free_axis = PV_UNKNOWN;
  for (int i = 0; spelled.values && i < pv_shape_count (&spelled.shape); i++)
    {
      if (spelled.values[i] == -1 && *free_axis != PV_UNKNOWN)
        return pv_op_context_fail (context, error, _ ("only one dimension of the new shape can be -1"));
      if (spelled.values[i] == -1)
        *free_axis = i;
      values[i] = spelled.values[i] == -1 ? PV_NO_VALUE : spelled.values[i];
    }
  spelled.values = spelled.values ? values : NULL;
  return pv_op_context_read_shape (&(PvOpContext){ .node = context->node, .in = &in }, 0, shape, error);
}

/* The product of the dimensions that are known, and in @open how many are not. */
static gint64
count_known (const PvShape *shape, gboolean skips_zeros, int *n_open, int *last_open)
{
  gint64 count = 1;

  *n_open = 0;
  for (int i = 0; i < shape->rank; i++)
    if (shape->dim[i] == PV_UNKNOWN)
      {
        ++*n_open;
        *last_open = i;
      }
    else if (shape->dim[i] > 0 || !skips_zeros)
      count = pv_dim_multiply (count, shape->dim[i]);
  return count;
}

gboolean
pv_infer_reshaped (const PvOpContext *context, const PvTensorInfo *wanted, GError **error)
{
  const PvShape *in = &context->in[0]->shape;
  gint64 count = pv_shape_count (in);
  gint64 given;
  int free_axis;
  int n_open;
  int open = 0;
  PvShape shape;

  if (!read_new_shape (context, wanted, &shape, &free_axis, error))
    return FALSE;
  given = count_known (&shape, FALSE, &n_open, &open);

  /* Where both shapes have a zero, TensorFlow finds the -1 from the other dimensions. */
  if (given == 0 && count == 0 && n_open == 1 && free_axis != PV_UNKNOWN)
    {
      int n_unknown, unused;

      given = count_known (&shape, TRUE, &n_open, &open);
      count = count_known (in, TRUE, &n_unknown, &unused);
      count = n_unknown > 0 ? PV_UNKNOWN : count;
    }
  if (shape.rank != PV_UNKNOWN && count != PV_UNKNOWN && n_open <= 1)
    {
      if (n_open == 0 || given <= 0 ? given != count : count % given != 0)
        return pv_op_context_fail (context, error, _ ("a tensor of shape %s cannot take the shape %s"),
                                   PV_SHAPE_TEXT (in), PV_SHAPE_TEXT (&shape));
      if (n_open == 1 && given > 0)
        shape.dim[open] = count / given;
    }
  context->out[0].shape = shape;
  return TRUE;
}

gboolean
pv_infer_squeezed (const PvOpContext *context, const PvTensorInfo *named, GError **error)
{
  PvShape shape = context->in[0]->shape;
  gint64 n_named = pv_shape_count (&named->shape);
  guint axes = 0;
  int axis;

  if (!pv_tensor_info_is_known (named))
    return TRUE;
  for (gint64 i = 0; i < n_named && shape.rank != PV_UNKNOWN; i++)
    {
      if (!pv_op_context_find_axis (context, named->values[i], shape.rank, &axis, error))
        return FALSE;
      if (!pv_dim_merge (&shape.dim[axis], 1))
        return pv_op_context_fail (context, error, _ ("axis %d of %s does not have the size 1"), axis,
                                   PV_SHAPE_TEXT (&shape));
      axes |= 1u << axis;
    }

  for (axis = shape.rank; axis-- > 0;)
    {
      gboolean is_dropped = n_named == 0 ? shape.dim[axis] == 1 : (axes >> axis & 1) != 0;

      if (n_named == 0 && shape.dim[axis] == PV_UNKNOWN)
        return TRUE;
      if (is_dropped)
        pv_shape_remove (&shape, axis);
    }
  context->out[0].shape = shape;
  return TRUE;
}

PvTensorInfo
pv_op_context_spell_list (const PvOpContext *self, const PvValue *list)
{
  PvTensorInfo info = { .dtype = PV_DTYPE_INT64, .shape = { .rank = 1, .dim = { list->length } } };
  gint64 *values = pv_tensor_info_add_values (&info, self->arena);

  for (guint i = 0; values && i < list->length; i++)
    if (list->items[i].kind == PV_VALUE_INT)
      values[i] = MAX (list->items[i].i, PV_NO_VALUE + 1);
  return info;
}

gboolean
pv_read_axes (const PvOpContext *context, const PvTensorInfo *list, guint *axes, GError **error)
{
  *axes = 0;

  for (gint64 i = 0; list->values && i < pv_shape_count (&list->shape); i++)
    {
      int axis;

      if (!pv_op_context_find_axis (context, list->values[i], context->in[0]->shape.rank, &axis, error))
        return FALSE;
      if (axis != PV_UNKNOWN && (*axes >> axis & 1))
        return pv_op_context_fail (context, error, _ ("axis %d is named twice"), axis);
      *axes |= axis == PV_UNKNOWN ? 0 : 1u << axis;
    }
  return TRUE;
}

gboolean
pv_infer_reduced (const PvOpContext *context, const PvTensorInfo *list, gboolean keeps_dims, GError **error)
{
  PvShape shape = context->in[0]->shape;
  gboolean is_known = pv_tensor_info_is_known (list);
  guint axes;

  if (!pv_read_axes (context, list, &axes, error))
    return FALSE;
  if (!is_known && !keeps_dims)
    return TRUE;

  for (int axis = shape.rank; axis-- > 0;)
    if (!(axes >> axis & 1))
      shape.dim[axis] = is_known || shape.dim[axis] == 1 ? shape.dim[axis] : PV_UNKNOWN;
    else if (keeps_dims)
      shape.dim[axis] = 1;
    else
      pv_shape_remove (&shape, axis);
  context->out[0].shape = shape;
  return TRUE;
}
