/* The emitters of the layers that every framework has. */
#pragma once

#include "core/program/pv-emit.h"

/* The products of the matrices in the last two axes of @a and @b, which are broadcast over their other axes.
 */
PvOperand pv_emit_product (PvProgram *self, const PvOperand *a, gboolean transposes_a, const PvOperand *b,
                           gboolean transposes_b);

/* The softmax of @x over @axes, which has a bit for each axis. */
PvOperand pv_emit_softmax (PvProgram *self, const PvOperand *x, guint axes);

/* Its logarithm. */
PvOperand pv_emit_log_softmax (PvProgram *self, const PvOperand *x, guint axes);

/* log (1 + exp x). */
PvOperand pv_emit_softplus (PvProgram *self, const PvOperand *x);

/* x / (1 + |x|). */
PvOperand pv_emit_softsign (PvProgram *self, const PvOperand *x);

/* @x with new samples along @axis, one at each of the @n_places. Those are indices, and between two whole
 * ones the samples are interpolated linearly. */
PvOperand pv_emit_resample (PvProgram *self, const PvOperand *x, int axis, const double *places,
                            gint64 n_places);

/* The gradient of that, from the @gradient of its result. The axis had that @length. */
PvOperand pv_emit_resample_gradient (PvProgram *self, const PvOperand *gradient, int axis,
                                     const double *places, gint64 length);
