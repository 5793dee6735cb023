#include "core/program/pv-emit-indices.h"

static PvGather
describe_indexing (const PvShape *whole, const PvShape *indices, int axis, int batch_dims)
{
  return (PvGather){
    .batch = pv_shape_count_range (whole, 0, batch_dims),
    .outer = pv_shape_count_range (whole, batch_dims, axis),
    .length = whole->dim[axis],
    .n_indices = pv_shape_count_range (indices, batch_dims, indices->rank),
    .inner = pv_shape_count_range (whole, axis + 1, whole->rank),
  };
}

PvOperand
pv_emit_gather (PvProgram *self, const PvOperand *x, const PvOperand *indices, int axis, int batch_dims)
{
  PvPrimitive gather = { .kind = PV_PRIMITIVE_GATHER,
                         .gather = describe_indexing (&x->shape, &indices->shape, axis, batch_dims) };
  PvOperand wide = pv_emit_cast (self, indices, PV_DTYPE_INT64);
  PvShape shape = PV_SHAPE_SCALAR;

  pv_shape_append (&shape, &x->shape, 0, axis);
  pv_shape_append (&shape, &indices->shape, batch_dims, indices->shape.rank);
  pv_shape_append (&shape, &x->shape, axis + 1, x->shape.rank);
  return pv_emit_primitive (self, gather, x->dtype, &shape, x, &wide);
}

PvOperand
pv_emit_scatter (PvProgram *self, PvScatter scatter, const PvOperand *base, const PvOperand *indices,
                 const PvOperand *updates, int axis, int batch_dims)
{
  PvOperand wide;

  if (pv_operand_is_empty (updates))
    return *base;
  wide = pv_emit_cast (self, indices, PV_DTYPE_INT64);
  scatter.indexing = describe_indexing (&base->shape, &indices->shape, axis, batch_dims);
  return pv_emit_ternary (self, (PvPrimitive){ .kind = PV_PRIMITIVE_SCATTER, .scatter = scatter },
                          &base->shape, base, &wide, updates);
}

PvOperand
pv_emit_checked_indices (PvProgram *self, const PvOperand *indices, gint64 length)
{
  PvOperand allowed = pv_emit_count (self, length);

  return pv_emit_gather (self, &allowed, indices, 0, 0);
}

/* Each coordinate is checked by itself, since one that is too large would pass for the next row's. */
PvOperand
pv_emit_positions (PvProgram *self, const PvOperand *coordinates, const PvShape *shape)
{
  int last = coordinates->shape.rank - 1;
  PvShape result = coordinates->shape;
  PvOperand positions = PV_NO_OPERAND;

  result.rank = last;
  if (coordinates->shape.dim[last] == 0)
    return pv_emit_filled (self, PV_DTYPE_INT64, &result, 0);
  if (coordinates->shape.dim[last] == 1)
    return pv_operand_reshape (coordinates, &result);

  for (int axis = 0; axis < coordinates->shape.dim[last]; axis++)
    {
      PvOperand column = pv_emit_slices (self, coordinates, last, axis, 1);

      column = pv_emit_checked_indices (self, &column, shape->dim[axis]);
      if (axis > 0)
        {
          positions = pv_emit_by_scalar (self, PV_SCALAR_MUL, &positions, (double) shape->dim[axis]);
          column = pv_emit_binary (self, PV_SCALAR_ADD, &positions, &column);
        }
      positions = column;
    }
  return pv_operand_reshape (&positions, &result);
}
