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

void
pv_emit_paste (PvProgram *self, const PvOperand *target, const gint64 *corner, const PvOperand *x,
               const PvShape *shape)
{
  PvStrides from, to;

  g_return_if_fail (target->dtype == x->dtype);

  if (pv_shape_count (shape) == 0)
    return;

  from = strides_broadcast (&x->shape, shape);
  to = strides_from (&target->shape, corner);
  pv_program_add (self, PV_INSTRUCTION_LAUNCH, x->buffer, target->buffer)->primitive =
      (PvPrimitive){ .kind = PV_PRIMITIVE_COPY,
                     .dtype = x->dtype,
                     .count = pv_shape_count (shape),
                     .copy = describe_copy (shape, &from, &to) };
}

PvOperand
pv_emit_duplicate (PvProgram *self, const PvOperand *x)
{
  PvOperand copy = pv_program_add_buffer (self, x->dtype, &x->shape);

  pv_emit_paste (self, &copy, NULL, x, &x->shape);
  return copy;
}
