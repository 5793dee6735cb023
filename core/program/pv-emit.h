/* What ops are lowered with. Each function adds the instructions for one operation on whole tensors, and
 * returns its result. Shapes are known and suit each other; a tensor may be empty. */
#pragma once

#include "core/program/pv-program.h"

/* The value of @tensor, to which the program keeps a reference. */
PvOperand pv_emit_constant (PvProgram *self, PvTensor *tensor);

/* A scalar of @dtype with that @value. */
PvOperand pv_emit_scalar (PvProgram *self, PvDType dtype, double value);

/* A constant of @shape, whose elements are copied from @values. */
PvOperand pv_emit_integers (PvProgram *self, PvDType dtype, const PvShape *shape, const gint64 *values);

/* A tensor of @shape, each of whose elements is @value. */
PvOperand pv_emit_filled (PvProgram *self, PvDType dtype, const PvShape *shape, double value);

/* The result, of @dtype and @shape, of @primitive on the operands @a and @b, which may be NULL and are not
 * empty unless the result is. This sets the primitive's own type and count. */
PvOperand pv_emit_primitive (PvProgram *self, PvPrimitive primitive, PvDType dtype, const PvShape *shape,
                             const PvOperand *a, const PvOperand *b);

/* The result of @link, whose op has one argument, on each element of @x. */
PvOperand pv_emit_link (PvProgram *self, PvChainLink link, const PvOperand *x);

/* The result of @op, which has one argument, on each element of @x. */
PvOperand pv_emit_unary (PvProgram *self, PvScalarOp op, const PvOperand *x);

/* The result of @op, which has two arguments, on @a and @b. They have one type, and are broadcast together.
 */
PvOperand pv_emit_binary (PvProgram *self, PvScalarOp op, const PvOperand *a, const PvOperand *b);

/* The result of @op, which has two arguments, on each element of @x and on @value. */
PvOperand pv_emit_by_scalar (PvProgram *self, PvScalarOp op, const PvOperand *x, double value);

/* @x converted to @dtype; @x itself if it has that type. */
PvOperand pv_emit_cast (PvProgram *self, const PvOperand *x, PvDType dtype);

/* @x reduced over @axes, which has a bit for each axis. Those axes are left with a size of 1. */
PvOperand pv_emit_reduce (PvProgram *self, PvReducer reducer, const PvOperand *x, guint axes);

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

/* Writes @x, broadcast to @shape, into @target from the index @corner on. NULL is the origin. */
void pv_emit_paste (PvProgram *self, const PvOperand *target, const gint64 *corner, const PvOperand *x,
                    const PvShape *shape);

/* A copy of @x in a buffer of its own. */
PvOperand pv_emit_duplicate (PvProgram *self, const PvOperand *x);

/* The buffer of @x, seen under another @shape with as many elements. */
static inline PvOperand
pv_operand_reshape (const PvOperand *x, const PvShape *shape)
{
  return (PvOperand){ .buffer = x->buffer, .dtype = x->dtype, .shape = *shape };
}

static inline gboolean
pv_operand_is_empty (const PvOperand *x)
{
  return pv_shape_count (&x->shape) == 0;
}
