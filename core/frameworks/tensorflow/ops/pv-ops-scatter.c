/* Ops that pick or change the slices which rows of coordinates name. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* Sets @rows to @whole as a matrix with a row for each slice that @coordinates can name, @positions to the
 * rows that they do name, and @picked to the shape of those. */
static gboolean
locate_slices (const PvLowering *self, const PvOperand *whole, const PvOperand *coordinates, PvOperand *rows,
               PvOperand *positions, PvShape *picked, GError **error)
{
  const PvShape *shape = &whole->shape;
  gint64 depth = coordinates->shape.rank > 0 ? pv_shape_get_dim (&coordinates->shape, -1) : G_MAXINT64;

  if (depth > shape->rank || pv_shape_count_range (shape, 0, (int) depth) == 0)
    return pv_op_context_fail (&self->context, error,
                               _ ("indices of shape %s do not suit a tensor of shape %s"),
                               PV_SHAPE_TEXT (&coordinates->shape), PV_SHAPE_TEXT (shape));

  *rows = pv_operand_reshape (whole, &PV_SHAPE (pv_shape_count_range (shape, 0, (int) depth),
                                                pv_shape_count_range (shape, (int) depth, shape->rank)));
  *positions = pv_emit_positions (self->program, coordinates, shape);
  *picked = positions->shape;
  pv_shape_append (picked, shape, (int) depth, shape->rank);
  return TRUE;
}

static gboolean
infer_gather_nd (const PvOpContext *context, GError **error)
{
  pv_infer_gathered_slices (context, 0);
  return TRUE;
}

static gboolean
lower_gather_nd (const PvLowering *self, GError **error)
{
  PvOperand rows;
  PvOperand positions;
  PvShape picked;

  if (!locate_slices (self, &self->in[0], &self->in[1], &rows, &positions, &picked, error))
    return FALSE;
  self->out[0] = pv_emit_gather (self->program, &rows, &positions, 0, 0);
  self->out[0].shape = picked;
  return TRUE;
}

/* The updates are the input after that of the @indices. */
static gboolean
scatter_slices (const PvLowering *self, PvScalarOp op, const PvOperand *base, guint indices, GError **error)
{
  PvOperand rows;
  PvOperand positions;
  PvShape picked;

  if (!locate_slices (self, base, &self->in[indices], &rows, &positions, &picked, error)
      || !pv_lowering_check_shape (self, indices + 1, "updates", &picked, error))
    return FALSE;
  self->out[0] = pv_emit_scatter (self->program, (PvScatter){ .op = op }, &rows, &positions,
                                  &self->in[indices + 1], 0, 0);
  self->out[0].shape = base->shape;
  return TRUE;
}

static gboolean
lower_scatter (const PvLowering *self, GError **error)
{
  return scatter_slices (self, self->context.op->scalar_op, &self->in[0], 1, error);
}

static gboolean
lower_scatter_into_zeros (const PvLowering *self, GError **error)
{
  PvOperand zeros = pv_emit_filled (self->program, self->in[1].dtype, &self->context.out[0].shape, 0);

  return scatter_slices (self, PV_SCALAR_ADD, &zeros, 0, error);
}

const PvOp pv_scatter_ops[] = {
  { .name = "GatherNd",
    .infer = infer_gather_nd,
    .cost = &pv_cost_pick,
    .lower = lower_gather_nd,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Picks the slices that rows of coordinates name.") },
  { .name = "ScatterNd",
    .infer = pv_infer_spelled,
    .lower = lower_scatter_into_zeros,
    .dtypes = PV_NUMBERS,
    .input = 2,
    .needs = PV_INPUT (2),
    .summary = N_ ("Adds slices into zeros, where rows of coordinates say.") },
  { .name = "TensorScatterUpdate",
    .infer = pv_infer_same,
    .lower = lower_scatter,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_REPLACE,
    .summary = N_ ("Replaces the slices that rows of coordinates name.") },
  { .name = "TensorScatterAdd",
    .infer = pv_infer_same,
    .lower = lower_scatter,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_ADD,
    .summary = N_ ("Adds to the slices that rows of coordinates name.") },
  { .name = "TensorScatterSub",
    .infer = pv_infer_same,
    .lower = lower_scatter,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_SUB,
    .summary = N_ ("Takes away from the slices that rows of coordinates name.") },
  { .name = "TensorScatterMin",
    .infer = pv_infer_same,
    .lower = lower_scatter,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MIN,
    .summary = N_ ("Lowers the slices that rows of coordinates name.") },
  { .name = "TensorScatterMax",
    .infer = pv_infer_same,
    .lower = lower_scatter,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MAX,
    .summary = N_ ("Raises the slices that rows of coordinates name.") },
  { 0 },
};
