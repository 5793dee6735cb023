/* The emitters that move elements, all by strided copies. */
#include "core/program/pv-emit.h"

PvStrides
pv_strides_dense (const PvShape *shape)
{
  PvStrides strides = { 0 };

  for (int i = 0; i < shape->rank; i++)
    strides.stride[i] = MAX (pv_shape_count_range (shape, i + 1, shape->rank), 0);
  return strides;
}

static PvStrides
strides_from (const PvShape *shape, const gint64 *corner)
{
  PvStrides strides = pv_strides_dense (shape);

  for (int i = 0; corner && i < shape->rank; i++)
    strides.offset += corner[i] * strides.stride[i];
  return strides;
}

static PvStrides
strides_broadcast (const PvShape *in, const PvShape *out)
{
  PvStrides dense = pv_strides_dense (in);
  PvStrides strides = { 0 };

  for (int i = 0; i < in->rank; i++)
    strides.stride[i + out->rank - in->rank] = in->dim[i] == 1 ? 0 : dense.stride[i];
  return strides;
}

/* Drops axes of size 1 and joins neighbours that both sides walk as one, which makes inner loops long. */
static PvStridedCopy
describe_copy (const PvShape *shape, const PvStrides *from, const PvStrides *to)
{
  PvStridedCopy copy = { .shape = { .rank = 0, .dim = { 1 } },
                         .from = { .offset = from->offset, .stride = { 1 } },
                         .to = { .offset = to->offset, .stride = { 1 } } };
  int rank = 0;

  for (int i = 0; i < shape->rank; i++)
    {
      gint64 dim = shape->dim[i];

      if (dim == 1)
        continue;
      if (rank > 0 && copy.from.stride[rank - 1] == from->stride[i] * dim
          && copy.to.stride[rank - 1] == to->stride[i] * dim)
        dim *= copy.shape.dim[--rank];
      copy.shape.dim[rank] = dim;
      copy.from.stride[rank] = from->stride[i];
      copy.to.stride[rank++] = to->stride[i];
    }
  copy.shape.rank = MAX (rank, 1);
  return copy;
}

PvOperand
pv_emit_view (PvProgram *self, const PvOperand *x, const PvShape *shape, const PvStrides *strides)
{
  PvStrides dense = pv_strides_dense (shape);
  PvPrimitive primitive = { .kind = PV_PRIMITIVE_COPY };

  g_return_val_if_fail (shape->rank != PV_UNKNOWN, PV_NO_OPERAND);

  if (pv_shape_count (shape) <= 0)
    return pv_program_add_buffer (self, x->dtype, shape);

  primitive.copy = describe_copy (shape, strides, &dense);
  if (primitive.copy.shape.rank == 1 && primitive.copy.from.stride[0] == 1
      && pv_shape_count (shape) == pv_shape_count (&x->shape))
    return pv_operand_reshape (x, shape);
  return pv_emit_primitive (self, primitive, x->dtype, shape, x, NULL);
}

PvOperand
pv_emit_cut (PvProgram *self, const PvOperand *x, const gint64 *corner, const PvShape *shape)
{
  PvStrides strides = strides_from (&x->shape, pv_shape_count (shape) > 0 ? corner : NULL);

  return pv_emit_view (self, x, shape, &strides);
}

PvOperand
pv_emit_broadcast (PvProgram *self, const PvOperand *x, const PvShape *shape)
{
  PvStrides strides = strides_broadcast (&x->shape, shape);

  return pv_emit_view (self, x, shape, &strides);
}

PvOperand
pv_emit_transpose (PvProgram *self, const PvOperand *x, const gint64 *order)
{
  PvStrides dense = pv_strides_dense (&x->shape);
  PvStrides strides = { 0 };
  PvShape shape = x->shape;

  g_return_val_if_fail (order != NULL, PV_NO_OPERAND);

  for (int i = 0; i < shape.rank; i++)
    {
      shape.dim[i] = x->shape.dim[order[i]];
      strides.stride[i] = dense.stride[order[i]];
    }
  return pv_emit_view (self, x, &shape, &strides);
}

PvOperand
pv_emit_move_axis (PvProgram *self, const PvOperand *x, int from, int to)
{
  PvShape order = PV_SHAPE_SCALAR;

  for (int axis = 0; axis < x->shape.rank; axis++)
    if (axis != from)
      order.dim[order.rank++] = axis;
  pv_shape_insert (&order, to, from);
  return pv_emit_transpose (self, x, order.dim);
}

PvOperand
pv_emit_shuffle (PvProgram *self, const PvOperand *x, const PvShape *split, const gint64 *order,
                 gboolean undoes)
{
  PvOperand seen = pv_operand_reshape (x, split);
  gint64 inverse[PV_MAX_RANK] = { 0 };

  if (!undoes)
    return pv_emit_transpose (self, &seen, order);
  for (int axis = 0; axis < split->rank; axis++)
    {
      seen.shape.dim[axis] = split->dim[order[axis]];
      inverse[order[axis]] = axis;
    }
  return pv_emit_transpose (self, &seen, inverse);
}

static void
copy_into (PvProgram *self, const PvOperand *target, const PvStrides *to, const PvOperand *x,
           const PvShape *shape)
{
  PvStrides from = strides_broadcast (&x->shape, shape);
  PvPrimitive copy = { .kind = PV_PRIMITIVE_COPY,
                       .dtype = x->dtype,
                       .count = pv_shape_count (shape),
                       .copy = describe_copy (shape, &from, to) };

  pv_program_add (self, PV_INSTRUCTION_LAUNCH, x->buffer, target->buffer)->primitive = copy;
}

void
pv_emit_paste (PvProgram *self, const PvOperand *target, const gint64 *corner, const PvOperand *x,
               const PvShape *shape)
{
  PvStrides to;

  g_return_if_fail (target->dtype == x->dtype);

  if (pv_shape_count (shape) == 0)
    return;
  to = strides_from (&target->shape, corner);
  copy_into (self, target, &to, x, shape);
}

void
pv_emit_spread (PvProgram *self, const PvOperand *target, const PvStrides *strides, const PvOperand *x)
{
  g_return_if_fail (target->dtype == x->dtype);

  if (!pv_operand_is_empty (x))
    copy_into (self, target, strides, x, &x->shape);
}

PvOperand
pv_emit_slices (PvProgram *self, const PvOperand *x, int axis, gint64 start, gint64 length)
{
  gint64 corner[PV_MAX_RANK] = { 0 };
  PvShape shape = x->shape;

  corner[axis] = start;
  shape.dim[axis] = length;
  return pv_emit_cut (self, x, corner, &shape);
}

PvOperand
pv_emit_join (PvProgram *self, const PvOperand *parts, guint n_parts, int axis)
{
  gint64 corner[PV_MAX_RANK] = { 0 };
  PvShape shape = parts[0].shape;
  PvOperand whole;

  if (n_parts == 1)
    return parts[0];

  for (guint i = 1; i < n_parts; i++)
    shape.dim[axis] += parts[i].shape.dim[axis];
  whole = pv_program_add_buffer (self, parts[0].dtype, &shape);
  for (guint i = 0; i < n_parts; i++)
    {
      pv_emit_paste (self, &whole, corner, &parts[i], &parts[i].shape);
      corner[axis] += parts[i].shape.dim[axis];
    }
  return whole;
}

static PvWindowAxis
pad_axis (const PvShape *in, const PvShape *out, const gint64 *corner, int axis)
{
  return (PvWindowAxis){
    .in = in->dim[axis], .out = out->dim[axis], .taps = 1, .stride = 1, .dilation = 1, .padding = corner[axis]
  };
}

/* Zeros around an image are the sum over a window of one pixel, which a convolution can then absorb. */
static PvOperand
pad_image (PvProgram *self, const PvOperand *x, const gint64 *corner, const PvShape *shape)
{
  PvPool pool = {
    .window = { .batch = shape->dim[0],
                .channels = shape->dim[3],
                .rows = pad_axis (&x->shape, shape, corner, 1),
                .columns = pad_axis (&x->shape, shape, corner, 2) },
    .reducer = PV_REDUCER_SUM,
  };

  return pv_emit_primitive (self, (PvPrimitive){ .kind = PV_PRIMITIVE_POOL, .pool = pool }, x->dtype, shape,
                            x, NULL);
}

PvOperand
pv_emit_pad (PvProgram *self, const PvOperand *x, const gint64 *corner, const PvShape *shape,
             const PvOperand *filler)
{
  gboolean is_image =
      shape->rank == 4 && x->shape.dim[0] == shape->dim[0] && x->shape.dim[3] == shape->dim[3];
  PvOperand background;
  PvOperand whole;

  if (pv_shape_equal (&x->shape, shape))
    return *x;
  if (!filler && corner && is_image && pv_dtype_is_float (x->dtype) && !pv_operand_is_empty (x))
    return pad_image (self, x, corner, shape);

  background = filler ? pv_operand_reshape (filler, &PV_SHAPE_SCALAR) : pv_emit_scalar (self, x->dtype, 0);
  whole = pv_program_add_buffer (self, x->dtype, shape);
  pv_emit_paste (self, &whole, NULL, &background, shape);
  pv_emit_paste (self, &whole, corner, x, &x->shape);
  return whole;
}

PvOperand
pv_emit_reverse (PvProgram *self, const PvOperand *x, guint axes)
{
  PvStrides strides = pv_strides_dense (&x->shape);

  for (int i = 0; i < x->shape.rank; i++)
    if (axes >> i & 1)
      {
        strides.offset += (x->shape.dim[i] - 1) * strides.stride[i];
        strides.stride[i] = -strides.stride[i];
      }
  return pv_emit_view (self, x, &x->shape, &strides);
}
