#include "core/ops/pv-lowering.h"
#include "core/program/pv-emit-layers.h"

/* A stateful op moves its counter on by this much for each number that it draws, as TensorFlow's do. */
#define RESERVED_FOR_EACH 256

gboolean
pv_lower_unary (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_unary (self->program, self->context.op->scalar_op, &self->in[0]);
  return TRUE;
}

gboolean
pv_lower_identity (const PvLowering *self, GError **error)
{
  for (guint i = 0; i < self->context.n_out; i++)
    self->out[i] = self->in[i];
  return TRUE;
}

gboolean
pv_lower_known (const PvLowering *self, GError **error)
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

gboolean
pv_lowering_check_shape (const PvLowering *self, guint input, const char *what, const PvShape *shape,
                         GError **error)
{
  if (!pv_lowering_find_input (self, input) || pv_shape_equal (&self->in[input].shape, shape))
    return TRUE;
  return pv_op_context_fail (&self->context, error, _ ("its input '%s' must have the shape %s, not %s"), what,
                             PV_SHAPE_TEXT (shape), PV_SHAPE_TEXT (&self->in[input].shape));
}

gboolean
pv_lowering_check_shape_or_scalar (const PvLowering *self, guint input, const char *what,
                                   const PvShape *shape, GError **error)
{
  return self->in[input].shape.rank == 0 || pv_lowering_check_shape (self, input, what, shape, error);
}

/* One axis at a time, since all at once would take twice the rank. */
gboolean
pv_lower_tile (const PvLowering *self, GError **error)
{
  PvOperand x = self->in[0];

  for (int axis = x.shape.rank; axis-- > 0;)
    {
      PvShape shape = x.shape;
      gint64 outer = pv_shape_count_range (&shape, 0, axis);
      gint64 inner = pv_shape_count_range (&shape, axis, shape.rank);

      x.shape = (PvShape){ .rank = 3, .dim = { outer, 1, inner } };
      x = pv_emit_broadcast (self->program, &x,
                             &PV_SHAPE (outer, pv_tensor_info_get_value (self->context.in[1], axis), inner));
      x.shape = shape;
      x.shape.dim[axis] = self->context.out[0].shape.dim[axis];
    }
  self->out[0] = x;
  return TRUE;
}

gboolean
pv_lower_broadcast (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_broadcast (self->program, &self->in[0], &self->context.out[0].shape);
  return TRUE;
}

const PvOperand *
pv_lowering_find_input (const PvLowering *self, guint input)
{
  return pv_op_context_find_input (&self->context, input) ? &self->in[input] : NULL;
}

void
pv_lowering_give (const PvLowering *self, guint port, const PvOperand *operand)
{
  if (port < self->context.n_out)
    self->out[port] = *operand;
}

gboolean
pv_lowering_check_broadcast (const PvLowering *self, guint input, const char *what, const PvShape *shape,
                             GError **error)
{
  const PvTensorInfo *given = pv_op_context_find_input (&self->context, input);
  PvShape joined;

  if (!given || (pv_shape_broadcast (&given->shape, shape, &joined) && pv_shape_equal (&joined, shape)))
    return TRUE;
  return pv_op_context_fail (&self->context, error,
                             _ ("its input '%s', of shape %s, cannot be broadcast to %s"), what,
                             PV_SHAPE_TEXT (&given->shape), PV_SHAPE_TEXT (shape));
}

gboolean
pv_lowering_check_least_rank (const PvLowering *self, int rank, GError **error)
{
  const PvShape *shape = &self->context.in[0]->shape;

  if (shape->rank >= rank)
    return TRUE;
  return pv_op_context_fail (&self->context, error,
                             _ ("its first input has the shape %s, which is too few dimensions"),
                             PV_SHAPE_TEXT (shape));
}

/* The state is a variable that only this node knows. */
PvOperand
pv_lowering_advance_randomness (const PvLowering *self, gint64 key, gint64 stream, gint64 count)
{
  g_autofree char *name =
      g_strdup_printf ("random\n%u\n%p", self->program->node, (gconstpointer) self->context.node);
  gint64 n_reserved = (gint64) ((guint64) count * RESERVED_FOR_EACH);
  g_autoptr (PvTensor) first = NULL;
  PvResource *variable;
  PvOperand advance;
  PvOperand state;
  guint index;

  if (key == 0 && stream == 0)
    {
      key = (gint64) self->seed;
      stream = (gint64) self->program->node << 32 | g_str_hash (self->context.node->name);
    }
  first = pv_tensor_new_integers (PV_DTYPE_INT64, &PV_RANDOM_STATE_SHAPE, (const gint64[]){ key, 0, stream });
  index = pv_resources_declare (self->resources, &self->context, self->program->device, name, first);

  /* Or it would be planned as a constant first. */
  variable = pv_resources_get (self->resources, index);
  pv_datum_replace (&variable->datum, pv_datum_thaw (variable->datum));

  pv_resources_open (self->resources, self->program, index);
  state = variable->value;
  advance = pv_emit_integers (self->program, PV_DTYPE_INT64, &PV_RANDOM_STATE_SHAPE,
                              (const gint64[]){ 0, n_reserved, 0 });
  variable->value = pv_emit_binary (self->program, PV_SCALAR_ADD, &state, &advance);
  return state;
}

static gboolean
has_channels_last (const PvLowering *self)
{
  return *self->layout == PV_LAYOUT_CHANNELS_LAST;
}

int
pv_lowering_locate_axis (const PvLowering *self, int axis)
{
  if (!has_channels_last (self) || axis < PV_CHANNEL_AXIS)
    return axis;
  return axis == PV_CHANNEL_AXIS ? self->context.in[0]->shape.rank - 1 : axis - 1;
}

guint
pv_lowering_locate_axes (const PvLowering *self, guint axes)
{
  guint located = 0;

  for (int axis = 0; axis < self->context.in[0]->shape.rank; axis++)
    if (axes >> axis & 1)
      located |= 1u << pv_lowering_locate_axis (self, axis);
  return located;
}

PvShape
pv_lowering_arrange_shape (const PvLowering *self, const PvShape *shape)
{
  PvShape arranged = *shape;

  for (int axis = 0; axis < shape->rank; axis++)
    arranged.dim[pv_lowering_locate_axis (self, axis)] = shape->dim[axis];
  return arranged;
}

PvOperand
pv_lowering_take_channels_last (const PvLowering *self)
{
  if (has_channels_last (self))
    return self->in[0];
  *self->layout = PV_LAYOUT_CHANNELS_LAST;
  return pv_emit_move_axis (self->program, &self->in[0], PV_CHANNEL_AXIS, self->in[0].shape.rank - 1);
}

PvOperand
pv_lowering_restore_order (const PvLowering *self, const PvOperand *x)
{
  if (!has_channels_last (self))
    return *x;
  *self->layout = PV_LAYOUT_AS_WRITTEN;
  return pv_emit_move_axis (self->program, x, x->shape.rank - 1, PV_CHANNEL_AXIS);
}

gboolean
pv_lower_softplus (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_softplus (self->program, &self->in[0]);
  return TRUE;
}

gboolean
pv_lower_softsign (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_softsign (self->program, &self->in[0]);
  return TRUE;
}

gboolean
pv_lower_not (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_by_scalar (self->program, PV_SCALAR_EQUAL, &self->in[0], 0);
  return TRUE;
}

gboolean
pv_lower_is_nan (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_NOT_EQUAL, &self->in[0], &self->in[0]);
  return TRUE;
}
