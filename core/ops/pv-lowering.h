/* The lowerings that several frameworks have, and what lowerings check and read their operands with. */
#pragma once

#include "core/ops/pv-op.h"

/* A lowering: the row's scalar op on each element. */
gboolean pv_lower_unary (const PvLowering *self, GError **error);

/* A lowering: log (1 + exp x) of each element. */
gboolean pv_lower_softplus (const PvLowering *self, GError **error);

/* A lowering: x / (1 + |x|) of each element. */
gboolean pv_lower_softsign (const PvLowering *self, GError **error);

/* A lowering: whether each element is 0. */
gboolean pv_lower_not (const PvLowering *self, GError **error);

/* A lowering: whether each element is a NaN. */
gboolean pv_lower_is_nan (const PvLowering *self, GError **error);

/* A lowering: each output is the input of the same index. */
gboolean pv_lower_identity (const PvLowering *self, GError **error);

/* A lowering: each output has the values that were inferred. */
gboolean pv_lower_known (const PvLowering *self, GError **error);

/* A lowering: the first input is repeated along each axis, as often as fills the output. */
gboolean pv_lower_tile (const PvLowering *self, GError **error);

/* A lowering: the first input is broadcast to the shape of the output. */
gboolean pv_lower_broadcast (const PvLowering *self, GError **error);

/* Borrows an optional @input; NULL if the node leaves it out. */
const PvOperand *pv_lowering_find_input (const PvLowering *self, guint input);

/* Makes @operand the output at @port, if the node has one. */
void pv_lowering_give (const PvLowering *self, guint port, const PvOperand *operand);

/* Fails unless that @input, which the error calls @what, has that @shape or is left out. */
gboolean pv_lowering_check_shape (const PvLowering *self, guint input, const char *what, const PvShape *shape,
                                  GError **error);

/* Fails unless that @input, which the error calls @what, is a scalar or has that @shape. */
gboolean pv_lowering_check_shape_or_scalar (const PvLowering *self, guint input, const char *what,
                                            const PvShape *shape, GError **error);

/* Fails unless that @input, which the error calls @what, can be broadcast to that @shape or is left out. */
gboolean pv_lowering_check_broadcast (const PvLowering *self, guint input, const char *what,
                                      const PvShape *shape, GError **error);

/* Fails unless the first input has at least that @rank. */
gboolean pv_lowering_check_least_rank (const PvLowering *self, int rank, GError **error);

/* The state for drawing @count random numbers, which moves on with each step. A @key and a @stream that are
 * both 0 stand for the run's own seed. */
PvOperand pv_lowering_advance_randomness (const PvLowering *self, gint64 key, gint64 stream, gint64 count);

/* The rest is for rows that have a PvTensorLayoutRule. */

/* Where the operands have that @axis of the node's own tensors. */
int pv_lowering_locate_axis (const PvLowering *self, int axis);

/* The same for @axes, which has a bit for each. */
guint pv_lowering_locate_axes (const PvLowering *self, guint axes);

/* A @shape of the node's, in the order of the operands' axes. */
PvShape pv_lowering_arrange_shape (const PvLowering *self, const PvShape *shape);

/* The first input, whose channels are the node's axis 1, with those last. The outputs are then taken to have
 * them last too. */
PvOperand pv_lowering_take_channels_last (const PvLowering *self);

/* @x, which has its axes as the operands do, with them in the node's order. The outputs are then taken to
 * have that order too. */
PvOperand pv_lowering_restore_order (const PvLowering *self, const PvOperand *x);
