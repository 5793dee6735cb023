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

/* @x less its mean over @axes, and divided by the root of its variance plus @epsilon. */
PvOperand pv_emit_standardise (PvProgram *self, const PvOperand *x, guint axes, double epsilon);

/* @x divided by the root of its mean square over @axes plus @epsilon. */
PvOperand pv_emit_rms_norm (PvProgram *self, const PvOperand *x, guint axes, double epsilon);

/* Each element is divided by (bias + alpha * s) ^ beta, where s is the sum of the squares of itself and its
 * neighbours. */
typedef struct
{
  gint64 before; /* the neighbours on either side */
  gint64 after;
  double bias;
  double alpha;
  double beta;
} PvResponseNorm;

/* @x, normalised by its neighbours along @axis. */
PvOperand pv_emit_response_norm (PvProgram *self, const PvOperand *x, int axis, const PvResponseNorm *norm);

/* What @reducer makes of each window along that @axis of @x. It leaves the padding out. */
PvOperand pv_emit_pool_along (PvProgram *self, PvReducer reducer, const PvOperand *x, int axis,
                              const PvWindowAxis *window);

/* @scale times x, or times alpha (exp x - 1) where x is negative. */
PvOperand pv_emit_selu (PvProgram *self, const PvOperand *x, double alpha, double scale);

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
