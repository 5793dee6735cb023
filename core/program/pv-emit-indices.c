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

PvOperand
pv_emit_pick (PvProgram *self, const PvOperand *x, int axis, const gint64 *indices, gint64 n_indices)
{
  PvOperand picked = pv_emit_integers (self, PV_DTYPE_INT64, &PV_SHAPE (n_indices), indices);

  return pv_emit_gather (self, x, &picked, axis, 0);
}

PvOperand
pv_emit_from_end (PvProgram *self, const PvOperand *indices, gint64 length)
{
  PvOperand wide = pv_emit_cast (self, indices, PV_DTYPE_INT64);
  PvOperand shift = pv_emit_by_scalar (self, PV_SCALAR_LESS, &wide, 0);

  shift = pv_emit_by_scalar (self, PV_SCALAR_MUL, &shift, (double) length);
  return pv_emit_binary (self, PV_SCALAR_ADD, &shift, &wide);
}

PvOperand
pv_emit_one_hot (PvProgram *self, const PvOperand *indices, int axis, gint64 depth)
{
  PvOperand wide = pv_emit_cast (self, indices, PV_DTYPE_INT64);
  PvOperand classes = pv_emit_count (self, depth);

  pv_shape_insert (&wide.shape, axis, 1);
  classes = pv_operand_along (&classes, axis, wide.shape.rank);
  return pv_emit_comparison (self, PV_SCALAR_EQUAL, &wide, &classes);
}

PvOperand
pv_emit_band (PvProgram *self, const PvOperand *x, gint64 lowest, gint64 highest)
{
  PvOperand rows = pv_emit_count (self, pv_shape_get_dim (&x->shape, -2));
  PvOperand columns = pv_emit_count (self, pv_shape_get_dim (&x->shape, -1));
  PvOperand zero = pv_emit_scalar (self, x->dtype, 0);
  PvOperand diagonals;
  PvOperand band;

  rows = pv_operand_along (&rows, 0, 2);
  diagonals = pv_emit_binary (self, PV_SCALAR_SUB, &columns, &rows);
  band = pv_emit_by_scalar (self, PV_SCALAR_MAX, &diagonals, (double) lowest);
  band = pv_emit_by_scalar (self, PV_SCALAR_MIN, &band, (double) highest);
  band = pv_emit_comparison (self, PV_SCALAR_EQUAL, &band, &diagonals);
  return pv_emit_select (self, &band, x, &zero);
}

/* For each of the @lengths, the order of @n_steps steps in which that many are reversed. */
static PvOperand
emit_reversed_steps (PvProgram *self, const PvOperand *lengths, gint64 n_steps)
{
  PvOperand column = pv_emit_checked_indices (self, lengths, n_steps + 1);
  PvOperand steps = pv_emit_count (self, n_steps);
  PvOperand is_within;
  PvOperand reversed;

  column = pv_operand_along (&column, 0, 2);
  is_within = pv_emit_comparison (self, PV_SCALAR_LESS, &steps, &column);
  reversed = pv_emit_binary (self, PV_SCALAR_SUB, &column, &steps);
  reversed = pv_emit_by_scalar (self, PV_SCALAR_SUB, &reversed, 1);
  return pv_emit_select (self, &is_within, &reversed, &steps);
}

PvOperand
pv_emit_reverse_sequences (PvProgram *self, const PvOperand *x, const PvOperand *lengths, int batch_axis,
                           int sequence_axis)
{
  PvOperand steps = emit_reversed_steps (self, lengths, x->shape.dim[sequence_axis]);
  PvOperand batch_first = pv_emit_move_axis (self, x, batch_axis, 0);

  batch_first = pv_emit_gather (self, &batch_first, &steps, sequence_axis + (sequence_axis < batch_axis), 1);
  return pv_emit_move_axis (self, &batch_first, 0, batch_axis);
}
