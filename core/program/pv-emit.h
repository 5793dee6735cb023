/* What ops are lowered with. Each function adds the instructions for one operation on whole tensors, and
 * returns its result. Shapes are known and suit each other; a tensor may be empty. */
#pragma once

#include "core/program/pv-program.h"

PvOperand pv_emit_constant (PvProgram *self, PvTensor *tensor);
PvOperand pv_emit_scalar (PvProgram *self, PvDType dtype, double value);
PvOperand pv_emit_integers (PvProgram *self, PvDType dtype, const PvShape *shape, const gint64 *values);
PvOperand pv_emit_filled (PvProgram *self, PvDType dtype, const PvShape *shape, double value);

/* Sets the primitive's count. @a and @b may be NULL, and are not empty unless the result is. */
PvOperand pv_emit_primitive (PvProgram *self, PvPrimitive primitive, PvDType dtype, const PvShape *shape,
                             const PvOperand *a, const PvOperand *b);

PvOperand pv_emit_link (PvProgram *self, PvChainLink link, const PvOperand *x);
PvOperand pv_emit_unary (PvProgram *self, PvScalarOp op, const PvOperand *x);
PvOperand pv_emit_binary (PvProgram *self, PvScalarOp op, const PvOperand *a, const PvOperand *b);
PvOperand pv_emit_by_scalar (PvProgram *self, PvScalarOp op, const PvOperand *x, double value);
PvOperand pv_emit_cast (PvProgram *self, const PvOperand *x, PvDType dtype);

/* @axes has a bit for each; they are left with a size of 1. */
PvOperand pv_emit_reduce (PvProgram *self, PvReducer reducer, const PvOperand *x, guint axes);

/* The rest only move elements, and add nothing where those already lie as they should. */

PvStrides pv_strides_dense (const PvShape *shape);

/* Reads @x along @strides. */
PvOperand pv_emit_view (PvProgram *self, const PvOperand *x, const PvShape *shape, const PvStrides *strides);

/* The part of @x of that @shape, from the index @corner on. */
PvOperand pv_emit_cut (PvProgram *self, const PvOperand *x, const gint64 *corner, const PvShape *shape);
PvOperand pv_emit_broadcast (PvProgram *self, const PvOperand *x, const PvShape *shape);
PvOperand pv_emit_transpose (PvProgram *self, const PvOperand *x, const gint64 *order);

/* Writes @x, broadcast to @shape, into @target from the index @corner on. NULL is the origin. */
void pv_emit_paste (PvProgram *self, const PvOperand *target, const gint64 *corner, const PvOperand *x,
                    const PvShape *shape);

/* A copy of @x in a buffer of its own. */
PvOperand pv_emit_duplicate (PvProgram *self, const PvOperand *x);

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
