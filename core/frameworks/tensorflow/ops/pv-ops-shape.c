/* Ops that tell a tensor's shape, or give it another without moving anything. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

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

static gboolean
infer_shape (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    pv_tensor_info_spell (&context->out[i], &context->in[i]->shape, context->arena);
  return TRUE;
}

static gboolean
give_number (const PvOpContext *context, gint64 number)
{
  pv_tensor_info_spell (&context->out[0], &(PvShape){ .rank = 1, .dim = { number } }, context->arena);
  context->out[0].shape = PV_SHAPE_SCALAR;
  return TRUE;
}

static gboolean
infer_size (const PvOpContext *context, GError **error)
{
  return give_number (context, pv_shape_count (&context->in[0]->shape));
}

static gboolean
infer_rank (const PvOpContext *context, GError **error)
{
  return give_number (context, context->in[0]->shape.rank);
}

static gboolean
lower_known (const PvLowering *self, GError **error)
{
  for (guint i = 0; i < self->context.n_out; i++)
    {
      const PvTensorInfo *out = &self->context.out[i];

      if (!pv_tensor_info_is_known (out))
        return pv_op_context_fail (&self->context, error,
                                   _ ("a tensor of shape %s is too large for an out_type of %s"),
                                   PV_SHAPE_TEXT (&self->in[i].shape), pv_dtype_get_name (out->dtype));
      self->out[i] = pv_emit_integers (self->program, out->dtype, &out->shape, out->values);
    }
  return TRUE;
}

/* Reads the shape that is asked for. The -1 in it, if there is one, is at @free_axis. */
static gboolean
read_new_shape (const PvOpContext *context, PvShape *shape, int *free_axis, GError **error)
{
  gint64 values[PV_MAX_KNOWN_VALUES];
  PvTensorInfo spelled = *context->in[1];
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

static gboolean
infer_reshape (const PvOpContext *context, GError **error)
{
  const PvShape *in = &context->in[0]->shape;
  gint64 count = pv_shape_count (in);
  gint64 given;
  int free_axis;
  int n_open;
  int open = 0;
  PvShape shape;

  if (!read_new_shape (context, &shape, &free_axis, error))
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

static gboolean
infer_squeeze (const PvOpContext *context, GError **error)
{
  const PvValue *named = pv_op_context_get_attr (context, "squeeze_dims");
  PvShape shape = context->in[0]->shape;
  guint axes = 0;
  int axis;

  for (guint i = 0; i < named->length && shape.rank != PV_UNKNOWN; i++)
    {
      if (!pv_op_context_find_axis (context, MAX (named->items[i].i, -G_MAXINT64), shape.rank, &axis, error))
        return FALSE;
      if (!pv_dim_merge (&shape.dim[axis], 1))
        return pv_op_context_fail (context, error, _ ("axis %d of %s does not have the size 1"), axis,
                                   PV_SHAPE_TEXT (&shape));
      axes |= 1u << axis;
    }
  for (axis = shape.rank; axis-- > 0;)
    if (named->length == 0 && shape.dim[axis] == PV_UNKNOWN)
      return TRUE;
    else if (named->length == 0 ? shape.dim[axis] == 1 : axes >> axis & 1)
      pv_shape_remove (&shape, axis);
  context->out[0].shape = shape;
  return TRUE;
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

static const PvOpAttr squeeze_attrs[] = { PV_LIST_ATTR ("squeeze_dims"), { 0 } };

const PvOp pv_shape_ops[] = {
  { .name = "Reshape",
    .infer = infer_reshape,
    .cost = &pv_cost_none,
    .lower = pv_lower_reshape,
    .dtypes = PV_ANY_RUNNABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Gives the same elements another shape, in which one size may be -1.") },
  { .name = "Squeeze",
    .infer = infer_squeeze,
    .cost = &pv_cost_none,
    .lower = pv_lower_reshape,
    .dtypes = PV_ANY_RUNNABLE,
    .summary = N_ ("Drops axes of size 1."),
    .attrs = squeeze_attrs },
  { .name = "ExpandDims",
    .infer = infer_expand_dims,
    .cost = &pv_cost_none,
    .lower = pv_lower_reshape,
    .dtypes = PV_ANY_RUNNABLE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Adds an axis of size 1.") },
  { .name = "Shape",
    .infer = infer_shape,
    .cost = &pv_cost_none,
    .lower = lower_known,
    .dtypes = PV_ANY_RUNNABLE,
    .summary = N_ ("Gives the size of each axis.") },
  { .name = "ShapeN",
    .infer = infer_shape,
    .cost = &pv_cost_none,
    .lower = lower_known,
    .dtypes = PV_ANY_RUNNABLE,
    .summary = N_ ("Gives the shape of each of its inputs.") },
  { .name = "Size",
    .infer = infer_size,
    .cost = &pv_cost_none,
    .lower = lower_known,
    .dtypes = PV_ANY_RUNNABLE,
    .summary = N_ ("Counts the elements.") },
  { .name = "Rank",
    .infer = infer_rank,
    .cost = &pv_cost_none,
    .lower = lower_known,
    .dtypes = PV_ANY_RUNNABLE,
    .summary = N_ ("Counts the axes.") },

  { .name = "BroadcastArgs", .infer = infer_broadcast_args },
  { .name = "Bitcast", .infer = infer_bitcast, .cost = &pv_cost_none },
  { 0 },
};
