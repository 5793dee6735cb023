/* What ops are lowered with. Each function adds the instructions for one operation on whole tensors, and
 * returns its result. Shapes are known and suit each other; a tensor may be empty. */
#pragma once

#include "core/program/pv-datum.h"
#include "core/program/pv-program.h"

/* The value of @tensor, to which the program keeps a reference. */
PvOperand pv_emit_constant (PvProgram *self, PvTensor *tensor);

/* The value of @datum: as a constant if it is one that lies on the host, and else as a buffer to import. */
PvOperand pv_emit_datum (PvProgram *self, const PvDatum *datum);

/* A scalar of @dtype with that @value, which is 0 for a type that backends only move. */
PvOperand pv_emit_scalar (PvProgram *self, PvDType dtype, double value);

/* A constant of @shape, whose elements are copied from @values. */
PvOperand pv_emit_integers (PvProgram *self, PvDType dtype, const PvShape *shape, const gint64 *values);

/* A constant of @shape, whose elements are the nearest to @values that @dtype has. */
PvOperand pv_emit_reals (PvProgram *self, PvDType dtype, const PvShape *shape, const double *values);

/* The int64 from 0 to before @length. */
PvOperand pv_emit_count (PvProgram *self, gint64 length);

/* A tensor of @shape, each of whose elements is @value. */
PvOperand pv_emit_filled (PvProgram *self, PvDType dtype, const PvShape *shape, double value);

/* The result, of @dtype and @shape, of @primitive on the operands @a and @b, which may be NULL and are not
 * empty unless the result is. This sets the primitive's own type and count. */
PvOperand pv_emit_primitive (PvProgram *self, PvPrimitive primitive, PvDType dtype, const PvShape *shape,
                             const PvOperand *a, const PvOperand *b);

/* The same for a primitive with three operands. */
PvOperand pv_emit_ternary (PvProgram *self, PvPrimitive primitive, const PvShape *shape, const PvOperand *a,
                           const PvOperand *b, const PvOperand *c);

/* The result of @link, whose op has one argument, on each element of @x. */
PvOperand pv_emit_link (PvProgram *self, PvChainLink link, const PvOperand *x);

/* The result of @op, which has one argument, on each element of @x. */
PvOperand pv_emit_unary (PvProgram *self, PvScalarOp op, const PvOperand *x);

/* The result of @op, which has two arguments, on @a and @b. They have one type, and are broadcast together.
 */
PvOperand pv_emit_binary (PvProgram *self, PvScalarOp op, const PvOperand *a, const PvOperand *b);

/* The result of @op, which has two arguments, on each element of @x and on @value. */
PvOperand pv_emit_by_scalar (PvProgram *self, PvScalarOp op, const PvOperand *x, double value);

/* The result of @op, which has two arguments, on @value and on each element of @x. */
PvOperand pv_emit_from_scalar (PvProgram *self, PvScalarOp op, double value, const PvOperand *x);

/* The bools that say where the comparison @op holds for @a and @b. */
PvOperand pv_emit_comparison (PvProgram *self, PvScalarOp op, const PvOperand *a, const PvOperand *b);

/* @a where the bool @condition is true, and else @b. All three are broadcast together. */
PvOperand pv_emit_select (PvProgram *self, const PvOperand *condition, const PvOperand *a,
                          const PvOperand *b);

/* @x converted to @dtype; @x itself if it has that type. */
PvOperand pv_emit_cast (PvProgram *self, const PvOperand *x, PvDType dtype);

/* @x reduced over @axes, which has a bit for each axis. Those axes are left with a size of 1. */
PvOperand pv_emit_reduce (PvProgram *self, PvReducer reducer, const PvOperand *x, guint axes);

/* The running results of @scan along that @axis of @x. This sets the scan's sizes. */
PvOperand pv_emit_scan (PvProgram *self, PvScan scan, const PvOperand *x, int axis);

/* The shape of the int64 that hold a PvRandomState. */
#define PV_RANDOM_STATE_SHAPE PV_SHAPE (sizeof (PvRandomState) / sizeof (guint64))

/* The random numbers that @state stands for, with the precision of @dtype and in its wide type. */
PvOperand pv_emit_random (PvProgram *self, PvDistribution distribution, PvDType dtype, const PvShape *shape,
                          const PvOperand *state);

/* The rest only move elements, and add nothing where those already lie as they should. */

/* The strides of a row-major buffer of @shape. */
PvStrides pv_strides_dense (const PvShape *shape);

/* A tensor of @shape whose elements are read from @x along @strides. */
PvOperand pv_emit_view (PvProgram *self, const PvOperand *x, const PvShape *shape, const PvStrides *strides);

/* The part of @x of that @shape, from @corner on. That has an index for each axis, or is NULL for the origin.
 */
PvOperand pv_emit_cut (PvProgram *self, const PvOperand *x, const gint64 *corner, const PvShape *shape);

/* @x with its axes of size 1 repeated, so that it has @shape. */
PvOperand pv_emit_broadcast (PvProgram *self, const PvOperand *x, const PvShape *shape);

/* @x with its axes in another order: axis i of the result is axis @order[i] of @x. */
PvOperand pv_emit_transpose (PvProgram *self, const PvOperand *x, const gint64 *order);

/* @x with the axis @from moved, so that it becomes the axis @to. */
PvOperand pv_emit_move_axis (PvProgram *self, const PvOperand *x, int from, int to);

/* Sees @x as of the shape @split and transposes that by @order, or else @undoes just that. */
PvOperand pv_emit_shuffle (PvProgram *self, const PvOperand *x, const PvShape *split, const gint64 *order,
                           gboolean undoes);

/* Writes @x, broadcast to @shape, into @target from the index @corner on. NULL is the origin. */
void pv_emit_paste (PvProgram *self, const PvOperand *target, const gint64 *corner, const PvOperand *x,
                    const PvShape *shape);

/* Writes the elements of @x into @target along @strides. */
void pv_emit_spread (PvProgram *self, const PvOperand *target, const PvStrides *strides, const PvOperand *x);

/* The @length slices of @x along @axis, from @start on. */
PvOperand pv_emit_slices (PvProgram *self, const PvOperand *x, int axis, gint64 start, gint64 length);

/* The @parts, of which there is at least one, end to end along @axis. */
PvOperand pv_emit_join (PvProgram *self, const PvOperand *parts, guint n_parts, int axis);

/* A tensor of @shape with @x from @corner on, and the one element of @filler elsewhere. NULL stands for the
 * origin, and for zeros. */
PvOperand pv_emit_pad (PvProgram *self, const PvOperand *x, const gint64 *corner, const PvShape *shape,
                       const PvOperand *filler);

/* @x with the order reversed along @axes, which has a bit for each axis. */
PvOperand pv_emit_reverse (PvProgram *self, const PvOperand *x, guint axes);

/* The buffer of @x, seen under another @shape with as many elements. */
static inline PvOperand
pv_operand_reshape (const PvOperand *x, const PvShape *shape)
{
  return (PvOperand){ .buffer = x->buffer, .dtype = x->dtype, .shape = *shape };
}

/* The bytes of @x, seen as a vector of another @dtype. */
static inline PvOperand
pv_operand_reinterpret (const PvOperand *x, PvDType dtype)
{
  gint64 size = pv_shape_count (&x->shape) * pv_dtype_get_runnable_size (x->dtype);

  return (PvOperand){ .buffer = x->buffer,
                      .dtype = dtype,
                      .shape = PV_SHAPE (size / MAX (pv_dtype_get_runnable_size (dtype), 1)) };
}

/* The buffer of @x as a vector that broadcasts along that @axis of a tensor of that @rank. */
static inline PvOperand
pv_operand_along (const PvOperand *x, int axis, int rank)
{
  PvShape shape = PV_SHAPE (pv_shape_count (&x->shape));

  while (shape.rank < rank - axis)
    shape.dim[shape.rank++] = 1;
  return pv_operand_reshape (x, &shape);
}

static inline gboolean
pv_operand_is_empty (const PvOperand *x)
{
  return pv_shape_count (&x->shape) == 0;
}
