/* The emitters that move elements, all by strided copies. */
#include "core/program/pv-emit.h"

PvWalk
pv_walk_dense (const PvShape *shape)
{
  PvWalk walk = { 0 };

  for (int i = 0; i < shape->rank; i++)
    walk.stride[i] = MAX (pv_shape_count_range (shape, i + 1, shape->rank), 0);
  return walk;
}

static PvWalk
walk_from (const PvShape *shape, const gint64 *corner)
{
  PvWalk walk = pv_walk_dense (shape);

  for (int i = 0; corner && i < shape->rank; i++)
    walk.offset += corner[i] * walk.stride[i];
  return walk;
}

static PvWalk
walk_broadcast (const PvShape *in, const PvShape *out)
{
  PvWalk dense = pv_walk_dense (in), walk = { 0 };

  for (int i = 0; i < in->rank; i++)
    walk.stride[i + out->rank - in->rank] = in->dim[i] == 1 ? 0 : dense.stride[i];
  return walk;
}

/* Drops axes of size 1 and joins neighbours that both sides walk as one, which makes inner loops long. */
static PvStridedCopy
describe_copy (const PvShape *shape, const PvWalk *from, const PvWalk *to)
{
  PvStridedCopy copy = { { 0, { 1 } }, { from->offset, { 1 } }, { to->offset, { 1 } } };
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
pv_emit_view (PvProgram *self, const PvOperand *x, const PvShape *shape, const PvWalk *walk)
{
  PvWalk dense = pv_walk_dense (shape);
  PvPrimitive primitive = { .kind = PV_PRIMITIVE_COPY };

  if (pv_shape_count (shape) <= 0)
    return pv_program_add_buffer (self, x->dtype, shape);

  primitive.copy = describe_copy (shape, walk, &dense);
  if (primitive.copy.shape.rank == 1 && primitive.copy.from.stride[0] == 1
      && pv_shape_count (shape) == pv_shape_count (&x->shape))
    return pv_operand_reshape (x, shape);
  return pv_emit_primitive (self, primitive, x->dtype, shape, x, NULL);
}

PvOperand
pv_emit_cut (PvProgram *self, const PvOperand *x, const gint64 *corner, const PvShape *shape)
{
  PvWalk walk = walk_from (&x->shape, pv_shape_count (shape) > 0 ? corner : NULL);

  return pv_emit_view (self, x, shape, &walk);
}

PvOperand
pv_emit_broadcast (PvProgram *self, const PvOperand *x, const PvShape *shape)
{
  PvWalk walk = walk_broadcast (&x->shape, shape);

  return pv_emit_view (self, x, shape, &walk);
}

PvOperand
pv_emit_transpose (PvProgram *self, const PvOperand *x, const gint64 *order)
{
  PvWalk dense = pv_walk_dense (&x->shape), walk = { 0 };
  PvShape shape = x->shape;

  for (int i = 0; i < shape.rank; i++)
    {
      shape.dim[i] = x->shape.dim[order[i]];
      walk.stride[i] = dense.stride[order[i]];
    }
  return pv_emit_view (self, x, &shape, &walk);
}

void
pv_emit_paste (PvProgram *self, const PvOperand *target, const gint64 *corner, const PvOperand *x,
               const PvShape *shape)
{
  PvWalk from, to;

  if (pv_shape_count (shape) == 0)
    return;

  from = walk_broadcast (&x->shape, shape);
  to = walk_from (&target->shape, corner);
  pv_program_add (self, PV_INSTRUCTION_LAUNCH, x->buffer, target->buffer)->primitive =
      (PvPrimitive){ PV_PRIMITIVE_COPY, x->dtype, pv_shape_count (shape),
                     .copy = describe_copy (shape, &from, &to) };
}
