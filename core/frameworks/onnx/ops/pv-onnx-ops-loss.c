/* The losses of classifiers. Scores are [batch, classes, ...], and labels lack the classes. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

typedef enum
{
  MEAN,
  SUM,
  NONE,
} Reduction;

static gboolean
read_reduction (const PvOpContext *context, int *reduction, GError **error)
{
  static const char *const names[] = { [MEAN] = "mean", [SUM] = "sum", [NONE] = "none", NULL };

  return pv_onnx_read_choice (context, "reduction", names, reduction, error);
}

static gboolean
infer_loss (const PvOpContext *context, GError **error)
{
  int reduction;

  if (!read_reduction (context, &reduction, error))
    return FALSE;
  context->out[0].shape = reduction == NONE ? context->in[1]->shape : PV_SHAPE_SCALAR;
  pv_onnx_set_shape (context, 1, context->in[0]->shape);
  return TRUE;
}

static gboolean
check_labels (const PvLowering *self, GError **error)
{
  PvShape labels = self->in[0].shape;

  if (!pv_lowering_check_least_rank (self, 2, error))
    return FALSE;
  if (labels.dim[PV_CHANNEL_AXIS] == 0)
    return pv_op_context_fail (&self->context, error, _ ("axis %d of %s is empty"), PV_CHANNEL_AXIS,
                               PV_SHAPE_TEXT (&labels));
  pv_shape_remove (&labels, PV_CHANNEL_AXIS);
  return pv_lowering_check_shape (self, 1, "labels", &labels, error)
         && pv_onnx_check_count (self, 2, "weights", self->in[0].shape.dim[PV_CHANNEL_AXIS], error);
}

/* Sets @labels to the second input, with 0 for those that are ignored, and returns the weight of each. */
static PvOperand
weigh_labels (const PvLowering *self, PvOperand *labels)
{
  gint64 ignored = pv_node_get_int (self->context.node, "ignore_index", G_MININT64);
  PvOperand is_counted;
  PvOperand weights;

  *labels = pv_emit_cast (self->program, &self->in[1], PV_DTYPE_INT64);
  is_counted = pv_emit_by_scalar (self->program, PV_SCALAR_NOT_EQUAL, labels, (double) ignored);
  *labels = pv_emit_binary (self->program, PV_SCALAR_MUL, labels, &is_counted);
  is_counted = pv_emit_cast (self->program, &is_counted, self->in[0].dtype);
  if (!pv_lowering_find_input (self, 2))
    return is_counted;

  weights = pv_operand_along (&self->in[2], 0, 1);
  weights = pv_emit_gather (self->program, &weights, labels, 0, 0);
  return pv_emit_binary (self->program, PV_SCALAR_MUL, &weights, &is_counted);
}

static gboolean
give_loss (const PvLowering *self, const PvOperand *log_probabilities, GError **error)
{
  PvProgram *program = self->program;
  int last = log_probabilities->shape.rank - 1;
  PvOperand losses = pv_emit_move_axis (program, log_probabilities, PV_CHANNEL_AXIS, last);
  PvOperand labels;
  PvOperand weights = weigh_labels (self, &labels);
  int reduction;

  if (!read_reduction (&self->context, &reduction, error))
    return FALSE;

  losses = pv_emit_gather (program, &losses, &labels, last, last);
  losses = pv_emit_binary (program, PV_SCALAR_IF_NOT_ZERO, &losses, &weights);
  losses = pv_emit_binary (program, PV_SCALAR_MUL, &losses, &weights);
  losses = pv_emit_unary (program, PV_SCALAR_NEG, &losses);
  if (reduction != NONE)
    losses = pv_emit_reduce (program, PV_REDUCER_SUM, &losses, pv_onnx_list_axes_from (0, last));
  if (reduction == MEAN)
    {
      weights = pv_emit_reduce (program, PV_REDUCER_SUM, &weights, pv_onnx_list_axes_from (0, last));
      losses = pv_emit_binary (program, PV_SCALAR_DIV, &losses, &weights);
    }
  self->out[0] = pv_operand_reshape (&losses, &self->context.out[0].shape);
  return TRUE;
}

static gboolean
lower_likelihood (const PvLowering *self, GError **error)
{
  return check_labels (self, error) && give_loss (self, &self->in[0], error);
}

static gboolean
lower_cross_entropy (const PvLowering *self, GError **error)
{
  PvOperand log_probabilities;

  if (!check_labels (self, error))
    return FALSE;
  log_probabilities = pv_emit_log_softmax (self->program, &self->in[0], 1u << PV_CHANNEL_AXIS);
  pv_lowering_give (self, 1, &log_probabilities);
  return give_loss (self, &log_probabilities, error);
}

const PvOp pv_onnx_loss_ops[] = {
  { .name = "NegativeLogLikelihoodLoss",
    .infer = infer_loss,
    .lower = lower_likelihood,
    .dtypes = PV_NUMBERS },
  { .name = "SoftmaxCrossEntropyLoss",
    .infer = infer_loss,
    .cost = &pv_cost_softmax,
    .lower = lower_cross_entropy,
    .dtypes = PV_NUMBERS },
  { 0 },
};
