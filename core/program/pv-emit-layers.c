#include "core/program/pv-emit-layers.h"

#include <math.h>

#include "core/program/pv-emit-indices.h"

/* Gives @x either one matrix or one for each product, and returns the stride from one to the next. */
static gint64
broadcast_matrices (PvProgram *self, PvOperand *x, const PvShape *batch)
{
  PvShape shape = *batch;
  int rank = x->shape.rank;

  if (pv_shape_count_range (&x->shape, 0, rank - 2) == 1)
    return 0;
  pv_shape_append (&shape, &x->shape, rank - 2, rank);
  *x = pv_emit_broadcast (self, x, &shape);
  return pv_shape_count_range (&shape, shape.rank - 2, shape.rank);
}

PvOperand
pv_emit_product (PvProgram *self, const PvOperand *a, gboolean transposes_a, const PvOperand *b,
                 gboolean transposes_b)
{
  PvGemm gemm = {
    .m = pv_shape_get_dim (&a->shape, transposes_a ? -1 : -2),
    .k = pv_shape_get_dim (&a->shape, transposes_a ? -2 : -1),
    .n = pv_shape_get_dim (&b->shape, transposes_b ? -2 : -1),
    .transpose_a = transposes_a,
    .transpose_b = transposes_b,
  };
  PvShape batch_of_a = pv_shape_get_batch (&a->shape);
  PvShape batch_of_b = pv_shape_get_batch (&b->shape);
  PvOperand left = *a;
  PvOperand right = *b;
  PvShape batch;
  PvShape shape;

  pv_shape_broadcast (&batch_of_a, &batch_of_b, &batch);
  shape = batch;
  pv_shape_append (&shape, &PV_SHAPE (gemm.m, gemm.n), 0, 2);
  if (gemm.k == 0 || pv_shape_count (&shape) == 0)
    return pv_emit_filled (self, a->dtype, &shape, 0);

  gemm.batch = pv_shape_count (&batch);
  gemm = pv_gemm_make_dense (gemm);
  gemm.a.stride = broadcast_matrices (self, &left, &batch);
  gemm.b.stride = broadcast_matrices (self, &right, &batch);

  /* Matrices that lie one below the other and share their partner are one tall matrix. */
  if (gemm.b.stride == 0 && !gemm.transpose_a)
    {
      gemm.m *= gemm.batch;
      gemm.batch = 1;
    }
  return pv_emit_primitive (self, (PvPrimitive){ .kind = PV_PRIMITIVE_GEMM, .gemm = gemm }, a->dtype, &shape,
                            &left, &right);
}

/* Taking away the maximum changes no softmax, and keeps exp from overflowing. */
static PvOperand
shift_below_zero (PvProgram *self, const PvOperand *x, guint axes)
{
  PvOperand max = pv_emit_reduce (self, PV_REDUCER_MAX, x, axes);

  return pv_emit_binary (self, PV_SCALAR_SUB, x, &max);
}

PvOperand
pv_emit_softmax (PvProgram *self, const PvOperand *x, guint axes)
{
  PvOperand shifted = shift_below_zero (self, x, axes);
  PvOperand powers = pv_emit_unary (self, PV_SCALAR_EXP, &shifted);
  PvOperand sum = pv_emit_reduce (self, PV_REDUCER_SUM, &powers, axes);

  return pv_emit_binary (self, PV_SCALAR_DIV, &powers, &sum);
}

PvOperand
pv_emit_log_softmax (PvProgram *self, const PvOperand *x, guint axes)
{
  PvOperand shifted = shift_below_zero (self, x, axes);
  PvOperand powers = pv_emit_unary (self, PV_SCALAR_EXP, &shifted);
  PvOperand sum = pv_emit_reduce (self, PV_REDUCER_SUM, &powers, axes);
  PvOperand logarithm = pv_emit_unary (self, PV_SCALAR_LOG, &sum);

  return pv_emit_binary (self, PV_SCALAR_SUB, &shifted, &logarithm);
}

PvOperand
pv_emit_rms_norm (PvProgram *self, const PvOperand *x, guint axes, double epsilon)
{
  PvOperand gain = pv_emit_unary (self, PV_SCALAR_SQUARE, x);

  gain = pv_emit_reduce (self, PV_REDUCER_MEAN, &gain, axes);
  gain = pv_emit_by_scalar (self, PV_SCALAR_ADD, &gain, epsilon);
  gain = pv_emit_unary (self, PV_SCALAR_SQRT, &gain);
  return pv_emit_binary (self, PV_SCALAR_DIV, x, &gain);
}

PvOperand
pv_emit_standardise (PvProgram *self, const PvOperand *x, guint axes, double epsilon)
{
  PvOperand mean = pv_emit_reduce (self, PV_REDUCER_MEAN, x, axes);
  PvOperand centred = pv_emit_binary (self, PV_SCALAR_SUB, x, &mean);

  return pv_emit_rms_norm (self, &centred, axes, epsilon);
}

/* The axes before it count as the batch, and those after it as the channels. */
PvOperand
pv_emit_pool_along (PvProgram *self, PvReducer reducer, const PvOperand *x, int axis,
                    const PvWindowAxis *window)
{
  PvPool pool = {
    .window = { .batch = pv_shape_count_range (&x->shape, 0, axis),
                .channels = pv_shape_count_range (&x->shape, axis + 1, x->shape.rank),
                .rows = *window,
                .columns = PV_SINGLE_POSITION },
    .reducer = reducer,
  };
  PvShape shape = x->shape;

  shape.dim[axis] = window->out;
  return pv_emit_primitive (self, (PvPrimitive){ .kind = PV_PRIMITIVE_POOL, .pool = pool }, x->dtype, &shape,
                            x, NULL);
}

/* With that axis first, the sum over neighbours is a pool with long inner loops. */
PvOperand
pv_emit_response_norm (PvProgram *self, const PvOperand *x, int axis, const PvResponseNorm *norm)
{
  gint64 depth = x->shape.dim[axis];
  PvWindowAxis neighbours = { .in = depth,
                              .out = depth,
                              .taps = MIN (norm->before, depth) + 1 + MIN (norm->after, depth),
                              .stride = 1,
                              .dilation = 1,
                              .padding = MIN (norm->before, depth) };
  PvOperand gain = pv_emit_unary (self, PV_SCALAR_SQUARE, x);

  gain = pv_emit_move_axis (self, &gain, axis, 0);
  gain = pv_emit_pool_along (self, PV_REDUCER_SUM, &gain, 0, &neighbours);
  gain = pv_emit_move_axis (self, &gain, 0, axis);
  gain = pv_emit_by_scalar (self, PV_SCALAR_MUL, &gain, norm->alpha);
  gain = pv_emit_by_scalar (self, PV_SCALAR_ADD, &gain, norm->bias);
  gain = pv_emit_by_scalar (self, PV_SCALAR_POW, &gain, -norm->beta);
  return pv_emit_binary (self, PV_SCALAR_MUL, x, &gain);
}

PvOperand
pv_emit_selu (PvProgram *self, const PvOperand *x, double alpha, double scale)
{
  PvOperand elu = pv_emit_link (self, (PvChainLink){ .op = PV_SCALAR_ELU, .slope = 1 }, x);
  PvOperand below = pv_emit_by_scalar (self, PV_SCALAR_MIN, &elu, 0);
  PvOperand above = pv_emit_unary (self, PV_SCALAR_RELU, &elu);

  below = pv_emit_by_scalar (self, PV_SCALAR_MUL, &below, alpha);
  below = pv_emit_binary (self, PV_SCALAR_ADD, &below, &above);
  return pv_emit_by_scalar (self, PV_SCALAR_MUL, &below, scale);
}

/* As max (x, 0) + log (1 + exp (-|x|)), in which exp cannot overflow. */
PvOperand
pv_emit_softplus (PvProgram *self, const PvOperand *x)
{
  PvOperand magnitude = pv_emit_unary (self, PV_SCALAR_ABS, x);
  PvOperand exponent = pv_emit_unary (self, PV_SCALAR_NEG, &magnitude);
  PvOperand power = pv_emit_unary (self, PV_SCALAR_EXP, &exponent);
  PvOperand curve = pv_emit_unary (self, PV_SCALAR_LOG1P, &power);
  PvOperand ramp = pv_emit_unary (self, PV_SCALAR_RELU, x);

  return pv_emit_binary (self, PV_SCALAR_ADD, &curve, &ramp);
}

PvOperand
pv_emit_softsign (PvProgram *self, const PvOperand *x)
{
  PvOperand magnitude = pv_emit_unary (self, PV_SCALAR_ABS, x);
  PvOperand divisor = pv_emit_by_scalar (self, PV_SCALAR_ADD, &magnitude, 1);

  return pv_emit_binary (self, PV_SCALAR_DIV, x, &divisor);
}

/* The samples on either side of each place. */
typedef struct
{
  PvOperand below;
  PvOperand above;     /* this and the next have no buffer if every place is a whole index */
  PvOperand fractions; /* of the way from the one to the other, along the axis */
} Neighbours;

static Neighbours
find_neighbours (PvProgram *self, const PvOperand *x, int axis, const double *places, gint64 n_places)
{
  g_autofree gint64 *below = g_new (gint64, (gsize) n_places);
  g_autofree gint64 *above = g_new (gint64, (gsize) n_places);
  g_autofree double *fractions = g_new (double, (gsize) n_places);
  Neighbours neighbours = { .above = PV_NO_OPERAND, .fractions = PV_NO_OPERAND };
  gboolean interpolates = FALSE;

  for (gint64 i = 0; i < n_places; i++)
    {
      below[i] = (gint64) floor (places[i]);
      above[i] = (gint64) ceil (places[i]);
      fractions[i] = places[i] - floor (places[i]);
      interpolates |= above[i] != below[i];
    }

  neighbours.below = pv_emit_integers (self, PV_DTYPE_INT64, &PV_SHAPE (n_places), below);
  if (!interpolates)
    return neighbours;
  neighbours.above = pv_emit_integers (self, PV_DTYPE_INT64, &PV_SHAPE (n_places), above);
  neighbours.fractions = pv_emit_reals (self, x->dtype, &PV_SHAPE (n_places), fractions);
  neighbours.fractions = pv_operand_along (&neighbours.fractions, axis, x->shape.rank);
  return neighbours;
}

PvOperand
pv_emit_resample (PvProgram *self, const PvOperand *x, int axis, const double *places, gint64 n_places)
{
  Neighbours neighbours = find_neighbours (self, x, axis, places, n_places);
  PvOperand below = pv_emit_gather (self, x, &neighbours.below, axis, 0);
  PvOperand rise;

  if (neighbours.above.buffer == PV_NONE)
    return below;
  rise = pv_emit_gather (self, x, &neighbours.above, axis, 0);
  rise = pv_emit_binary (self, PV_SCALAR_SUB, &rise, &below);
  rise = pv_emit_binary (self, PV_SCALAR_MUL, &rise, &neighbours.fractions);
  return pv_emit_binary (self, PV_SCALAR_ADD, &rise, &below);
}

PvOperand
pv_emit_resample_gradient (PvProgram *self, const PvOperand *gradient, int axis, const double *places,
                           gint64 length)
{
  static const PvScatter add = { .op = PV_SCALAR_ADD };
  Neighbours neighbours = find_neighbours (self, gradient, axis, places, gradient->shape.dim[axis]);
  PvOperand share = *gradient;
  PvShape shape = gradient->shape;
  PvOperand sum;

  shape.dim[axis] = length;
  sum = pv_emit_filled (self, gradient->dtype, &shape, 0);
  if (neighbours.above.buffer != PV_NONE)
    {
      share = pv_emit_binary (self, PV_SCALAR_MUL, gradient, &neighbours.fractions);
      sum = pv_emit_scatter (self, add, &sum, &neighbours.above, &share, axis, 0);
      share = pv_emit_binary (self, PV_SCALAR_SUB, gradient, &share);
    }
  return pv_emit_scatter (self, add, &sum, &neighbours.below, &share, axis, 0);
}
