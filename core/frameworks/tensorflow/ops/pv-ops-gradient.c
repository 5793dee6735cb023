/* Losses and gradients. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

static gboolean
infer_cross_entropy (const PvOpContext *context, GError **error)
{
  const PvShape *labels = &context->in[1]->shape;
  PvShape *logits = &context->out[1].shape;

  if (!pv_op_context_read_ranked (context, 0, "features", 2, logits, error))
    return FALSE;
  for (int i = 0; i < MIN (labels->rank, 2); i++)
    if (labels->dim[i] > 1 && logits->dim[i] <= 1)
      logits->dim[i] = labels->dim[i];
  context->out[0].shape = (PvShape){ .rank = 1, .dim = { logits->dim[0] } };
  return TRUE;
}

#define CLASS_AXIS 1

/* The second output is the gradient of the loss. */
static gboolean
lower_cross_entropy (const PvLowering *self, GError **error)
{
  PvProgram *program = self->program;
  const PvShape *shape = &self->context.out[1].shape;
  PvShape joined;
  PvOperand logarithms;
  PvOperand terms;

  if (!pv_shape_broadcast (&self->in[0].shape, &self->in[1].shape, &joined)
      || !pv_shape_equal (&joined, shape))
    return pv_lowering_check_shape (self, 1, "labels", &self->in[0].shape, error);

  logarithms = pv_emit_broadcast (program, &self->in[0], shape);
  logarithms = pv_emit_log_softmax (program, &logarithms, 1u << CLASS_AXIS);
  terms = pv_emit_binary (program, PV_SCALAR_MUL, &logarithms, &self->in[1]);
  terms = pv_emit_reduce (program, PV_REDUCER_SUM, &terms, 1u << CLASS_AXIS);
  self->out[0] = pv_emit_unary (program, PV_SCALAR_NEG, &terms);
  self->out[0].shape = self->context.out[0].shape;
  terms = pv_emit_unary (program, PV_SCALAR_EXP, &logarithms);
  self->out[1] = pv_emit_binary (program, PV_SCALAR_SUB, &terms, &self->in[1]);
  return TRUE;
}

static gboolean
lower_sparse_cross_entropy (const PvLowering *self, GError **error)
{
  PvProgram *program = self->program;
  const PvOperand *labels = &self->in[1];
  PvOperand logarithms, picked, probabilities, ones;

  if (!pv_lowering_check_shape (self, 1, "labels", &PV_SHAPE (self->in[0].shape.dim[0]), error))
    return FALSE;
  if (pv_operand_is_empty (&self->in[0]))
    return pv_op_context_fail (&self->context, error, _ ("there are no classes"));

  logarithms = pv_emit_log_softmax (program, &self->in[0], 1u << CLASS_AXIS);
  picked = pv_emit_gather (program, &logarithms, labels, CLASS_AXIS, CLASS_AXIS);
  self->out[0] = pv_emit_unary (program, PV_SCALAR_NEG, &picked);
  probabilities = pv_emit_unary (program, PV_SCALAR_EXP, &logarithms);
  ones = pv_emit_filled (program, probabilities.dtype, &labels->shape, 1);
  self->out[1] = pv_emit_scatter (program, (PvScatter){ .op = PV_SCALAR_SUB }, &probabilities, labels, &ones,
                                  CLASS_AXIS, CLASS_AXIS);
  return TRUE;
}

static gboolean
lower_l2_loss (const PvLowering *self, GError **error)
{
  PvOperand sum = pv_emit_unary (self->program, PV_SCALAR_SQUARE, &self->in[0]);

  sum = pv_emit_reduce (self->program, PV_REDUCER_SUM, &sum, (1u << sum.shape.rank) - 1);
  sum.shape = PV_SHAPE_SCALAR;
  self->out[0] = pv_emit_by_scalar (self->program, PV_SCALAR_MUL, &sum, 0.5);
  return TRUE;
}

/* The axes of @joined along which @shape was broadcast; unknown if that depends on an unknown size. */
static PvShape
list_broadcast_axes (const PvShape *shape, const PvShape *joined)
{
  PvShape axes = joined->rank == PV_UNKNOWN ? PV_SHAPE_UNKNOWN : PV_SHAPE_SCALAR;

  for (int i = 0; i < joined->rank; i++)
    {
      int own = i - (joined->rank - shape->rank);

      if (own >= 0 && shape->dim[own] == PV_UNKNOWN)
        return PV_SHAPE_UNKNOWN;
      if (own < 0 || shape->dim[own] == 1)
        pv_shape_insert (&axes, axes.rank, i);
    }
  return axes;
}

static gboolean
infer_broadcast_axes (const PvOpContext *context, GError **error)
{
  PvShape shapes[2];
  PvShape joined = PV_SHAPE_UNKNOWN;

  if (!pv_op_context_read_shape (context, 0, &shapes[0], error)
      || !pv_op_context_read_shape (context, 1, &shapes[1], error))
    return FALSE;
  pv_shape_broadcast (&shapes[0], &shapes[1], &joined);
  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
    {
      gboolean are_alike = pv_shape_count (&joined) != PV_UNKNOWN && pv_shape_equal (&shapes[0], &shapes[1]);
      PvShape axes = are_alike ? PV_SHAPE_SCALAR : list_broadcast_axes (&shapes[i], &joined);

      pv_tensor_info_spell (&context->out[i], &axes, context->arena);
    }
  return TRUE;
}

/* Where each input of a concatenation starts. */
static gboolean
infer_offsets (const PvOpContext *context, GError **error)
{
  gint64 start = 0;

  for (guint i = 0; i + 1 < context->n_in; i++)
    {
      PvShape part, corner;
      int axis;

      if (!pv_op_context_read_shape (context, i + 1, &part, error)
          || !pv_op_context_read_axis (context, 0, part.rank, &axis, error))
        return FALSE;
      corner = part;
      for (int k = 0; k < corner.rank; k++)
        corner.dim[k] = axis == PV_UNKNOWN ? PV_UNKNOWN : 0;
      if (axis != PV_UNKNOWN)
        corner.dim[axis] = start;
      pv_tensor_info_spell (&context->out[i], &corner, context->arena);
      start = pv_dim_add (start, axis == PV_UNKNOWN ? PV_UNKNOWN : part.dim[axis]);
    }
  return TRUE;
}

const PvOp pv_gradient_ops[] = {
  { .name = "SparseSoftmaxCrossEntropyWithLogits",
    .infer = infer_cross_entropy,
    .cost = &pv_cost_intricate,
    .lower = lower_sparse_cross_entropy,
    .dtypes = PV_NUMBERS,
    .summary = N_ ("Gives the loss of scores against the right classes, and its gradient.") },
  { .name = "SoftmaxCrossEntropyWithLogits",
    .infer = infer_cross_entropy,
    .cost = &pv_cost_intricate,
    .lower = lower_cross_entropy,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Gives the loss of scores against the right probabilities, and its gradient.") },
  { .name = "L2Loss",
    .infer = pv_infer_scalars,
    .lower = lower_l2_loss,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Gives half the sum of the squares.") },
  { .name = "BroadcastGradientArgs",
    .infer = infer_broadcast_axes,
    .cost = &pv_cost_none,
    .lower = pv_lower_known,
    .dtypes = PV_INDICES,
    .needs = PV_INPUT (0) | PV_INPUT (1),
    .summary = N_ ("Gives the axes along which each of two shapes was broadcast.") },
  { .name = "ConcatOffset",
    .infer = infer_offsets,
    .cost = &pv_cost_none,
    .lower = pv_lower_known,
    .dtypes = PV_INDICES,
    .needs = PV_ALL_INPUTS,
    .summary = N_ ("Gives where each input of a ConcatV2 starts.") },

  { .name = "LRNGrad", .infer = pv_infer_merged, .cost = &pv_cost_intricate },
  { .name = "FakeQuantWithMinMaxArgsGradient", .infer = pv_infer_like, .input = 0 },
  { .name = "MaxPoolGradGrad ResizeBicubicGrad", .infer = pv_infer_like, .input = 1 },
  { .name = "CropAndResizeGradImage", .infer = pv_infer_spelled, .input = 3 },
  { 0 },
};
