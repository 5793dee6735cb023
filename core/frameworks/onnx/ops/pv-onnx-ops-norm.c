/* Softmax, and the other ops that scale a tensor by what some of its axes add up to. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

#define USUAL_EPSILON 1e-5
#define SKIP_NORM_EPSILON 1e-12
#define MEAN_VARIANCE_EPSILON 1e-9
#define USUAL_MOMENTUM 0.9

/* The variants of a softmax. */
enum
{
  SOFT,
  LOGARITHMIC,
  HARD,
};

/* The variants of a layer norm. */
enum
{
  CENTRED,
  UNCENTRED,
};

/* The inputs of a batch norm. The others have the first two as well. */
enum
{
  SCALE = 1,
  OFFSET,
  MEAN,
  VARIANCE,
};

static PvOperand
emit_softmax (const PvLowering *self, const PvOperand *x, int axis)
{
  PvOperand best;

  if (self->context.op->variant == SOFT)
    return pv_emit_softmax (self->program, x, 1u << axis);
  if (self->context.op->variant == LOGARITHMIC)
    return pv_emit_log_softmax (self->program, x, 1u << axis);

  best = pv_emit_reduce (self->program, PV_REDUCER_ARG_MAX, x, 1u << axis);
  pv_shape_remove (&best.shape, axis);
  return pv_emit_one_hot (self->program, &best, axis, x->shape.dim[axis]);
}

static gboolean
lower_softmax (const PvLowering *self, GError **error)
{
  int axis;

  if (!pv_onnx_read_axis (&self->context, -1, &axis, error))
    return FALSE;
  self->out[0] = emit_softmax (self, &self->in[0], pv_lowering_locate_axis (self, axis));
  return TRUE;
}

/* Until opset 13, it took all the axes from the named one on. */
static gboolean
lower_flat_softmax (const PvLowering *self, GError **error)
{
  const PvShape *shape = &self->in[0].shape;
  PvOperand rows;
  int axis;

  if (!pv_onnx_read_axis (&self->context, 1, &axis, error))
    return FALSE;
  rows = pv_operand_reshape (&self->in[0], &PV_SHAPE (pv_shape_count_range (shape, 0, axis),
                                                      pv_shape_count_range (shape, axis, shape->rank)));
  rows = emit_softmax (self, &rows, 1);
  self->out[0] = pv_operand_reshape (&rows, shape);
  return TRUE;
}

/* An @input with a number for each channel, shaped to broadcast over the first. */
static PvOperand
along_channels (const PvLowering *self, const PvOperand *vector)
{
  PvOperand alike = pv_emit_cast (self->program, vector, self->in[0].dtype);

  return pv_operand_along (&alike, pv_lowering_locate_axis (self, PV_CHANNEL_AXIS), self->in[0].shape.rank);
}

static gboolean
check_channels (const PvLowering *self, GError **error)
{
  static const char *const names[] = {
    [SCALE] = "scale", [OFFSET] = "B", [MEAN] = "mean", [VARIANCE] = "var"
  };

  if (!pv_lowering_check_least_rank (self, 2, error))
    return FALSE;
  for (guint i = SCALE; i <= VARIANCE; i++)
    if (!pv_onnx_check_count (self, i, names[i], self->context.in[0]->shape.dim[PV_CHANNEL_AXIS], error))
      return FALSE;
  return TRUE;
}

static PvOperand
scale_and_shift (PvProgram *program, const PvOperand *x, const PvOperand *scale, const PvOperand *offset)
{
  PvOperand scaled = pv_emit_binary (program, PV_SCALAR_MUL, x, scale);

  return pv_emit_binary (program, PV_SCALAR_ADD, &scaled, offset);
}

/* 1 over the root of @variance plus epsilon. */
static PvOperand
emit_precision (const PvLowering *self, const PvOperand *variance)
{
  PvOperand padded = pv_emit_by_scalar (self->program, PV_SCALAR_ADD, variance,
                                        pv_onnx_get_real (&self->context, "epsilon", USUAL_EPSILON));

  return pv_emit_unary (self->program, PV_SCALAR_RSQRT, &padded);
}

static PvOperand
emit_variance (PvProgram *program, const PvOperand *x, const PvOperand *mean, guint axes)
{
  PvOperand squares = pv_emit_binary (program, PV_SCALAR_SQUARED_DIFFERENCE, x, mean);

  return pv_emit_reduce (program, PV_REDUCER_MEAN, &squares, axes);
}

/* Gives the running figure that comes in at @input and goes out at @port. */
static void
give_running (const PvLowering *self, guint input, guint port, const PvOperand *fresh)
{
  double momentum = pv_onnx_get_real (&self->context, "momentum", USUAL_MOMENTUM);
  PvOperand kept = pv_emit_cast (self->program, &self->in[input], fresh->dtype);
  PvOperand added = pv_emit_by_scalar (self->program, PV_SCALAR_MUL, fresh, 1 - momentum);

  added.shape = kept.shape;
  kept = pv_emit_by_scalar (self->program, PV_SCALAR_MUL, &kept, momentum);
  kept = pv_emit_binary (self->program, PV_SCALAR_ADD, &kept, &added);
  pv_lowering_give (self, port, &kept);
}

static gboolean
infer_batch_norm (const PvOpContext *context, GError **error)
{
  for (guint port = 1; port < context->n_out; port++)
    context->out[port].shape = context->in[1]->shape;
  return pv_infer_same (context, error);
}

/* In this order of steps, a convolution before it takes all of it into its weights. */
static gboolean
lower_batch_norm (const PvLowering *self, GError **error)
{
  gboolean is_training = pv_onnx_has_flag (&self->context, "training_mode");
  PvOperand x = self->in[0];
  PvOperand mean, variance, gain, scale, offset;

  if (!check_channels (self, error))
    return FALSE;
  if (self->context.n_out > (is_training ? 3 : 1))
    return pv_op_context_refuse (&self->context, error,
                                 _ ("Placeviz runs its training form only from opset 14 on"));

  mean = along_channels (self, &self->in[MEAN]);
  variance = along_channels (self, &self->in[VARIANCE]);
  if (is_training)
    {
      guint others =
          pv_lowering_locate_axes (self, pv_onnx_list_axes_from (0, x.shape.rank) - (1u << PV_CHANNEL_AXIS));

      mean = pv_emit_reduce (self->program, PV_REDUCER_MEAN, &x, others);
      variance = emit_variance (self->program, &x, &mean, others);
      give_running (self, MEAN, 1, &mean);
      give_running (self, VARIANCE, 2, &variance);
    }

  scale = along_channels (self, &self->in[SCALE]);
  offset = along_channels (self, &self->in[OFFSET]);
  gain = emit_precision (self, &variance);
  gain = pv_emit_binary (self->program, PV_SCALAR_MUL, &gain, &scale);
  x = pv_emit_binary (self->program, PV_SCALAR_SUB, &x, &mean);
  self->out[0] = scale_and_shift (self->program, &x, &gain, &offset);
  return TRUE;
}

static gboolean
lower_instance_norm (const PvLowering *self, GError **error)
{
  PvOperand x = self->in[0];
  PvOperand scale, offset;

  if (!check_channels (self, error))
    return FALSE;

  scale = along_channels (self, &self->in[SCALE]);
  offset = along_channels (self, &self->in[OFFSET]);
  x = pv_emit_standardise (self->program, &x,
                           pv_lowering_locate_axes (self, pv_onnx_list_axes_from (2, x.shape.rank)),
                           pv_onnx_get_real (&self->context, "epsilon", USUAL_EPSILON));
  self->out[0] = scale_and_shift (self->program, &x, &scale, &offset);
  return TRUE;
}

/* Opset 18 has a scale for each group, and 21 one for each channel. */
static gboolean
lower_group_norm (const PvLowering *self, GError **error)
{
  const PvShape *shape = &self->in[0].shape;
  gint64 n_groups = pv_onnx_get_size (&self->context, "num_groups");
  gint64 n_scales = pv_shape_count (&self->in[SCALE].shape);
  PvOperand scale = pv_operand_along (&self->in[SCALE], 0, 2);
  PvOperand offset = pv_operand_along (&self->in[OFFSET], 0, 2);
  PvOperand x;

  if (!pv_lowering_check_least_rank (self, 2, error)
      || !pv_onnx_check_count (self, OFFSET, "bias", n_scales, error))
    return FALSE;
  if (n_groups < 1 || shape->dim[1] % n_groups != 0 || (n_scales != n_groups && n_scales != shape->dim[1]))
    return pv_op_context_fail (&self->context, error,
                               _ ("its groups and scales do not suit the channels of %s"),
                               PV_SHAPE_TEXT (shape));

  x = pv_operand_reshape (
      &self->in[0], &PV_SHAPE (shape->dim[0], n_groups, pv_shape_count (shape) / shape->dim[0] / n_groups));
  x = pv_emit_standardise (self->program, &x, 1u << 2,
                           pv_onnx_get_real (&self->context, "epsilon", USUAL_EPSILON));
  x.shape = PV_SHAPE (shape->dim[0], n_scales, pv_shape_count (shape) / shape->dim[0] / n_scales);
  x = scale_and_shift (self->program, &x, &scale, &offset);
  self->out[0] = pv_operand_reshape (&x, shape);
  return TRUE;
}

/* @x normalised over @axes, and then times the input @scale, plus the input after that. */
static PvOperand
emit_layer_norm (const PvLowering *self, const PvOperand *x, guint axes, double epsilon, guint scale)
{
  gboolean is_centred = self->context.op->variant == CENTRED;
  PvOperand gain = pv_emit_cast (self->program, &self->in[scale], x->dtype);
  PvOperand y = (is_centred ? pv_emit_standardise : pv_emit_rms_norm) (
      self->program, x, axes, pv_onnx_get_real (&self->context, "epsilon", epsilon));

  y = pv_emit_binary (self->program, PV_SCALAR_MUL, &y, &gain);
  return is_centred ? pv_onnx_add_input (self, &y, scale + 1) : y;
}

static gboolean
wants_output (const PvLowering *self, guint port)
{
  return pv_node_get_output_name (self->context.node, (int) port) != NULL;
}

static gboolean
refuse_statistics (const PvLowering *self, GError **error)
{
  return pv_op_context_refuse (&self->context, error, _ ("Placeviz does not give its statistics"));
}

/* The further outputs have one number for each row. */
static gboolean
infer_layer_norm (const PvOpContext *context, GError **error)
{
  PvShape rows = context->in[0]->shape;
  int first;

  if (!pv_op_context_find_axis (context, pv_onnx_get_axis (context, -1), rows.rank, &first, error))
    return FALSE;
  for (int axis = MAX (first, 0); axis < rows.rank; axis++)
    rows.dim[axis] = 1;
  for (guint port = 1; port < context->n_out; port++)
    context->out[port].shape = rows;
  return pv_infer_same (context, error);
}

static gboolean
lower_layer_norm (const PvLowering *self, GError **error)
{
  const PvOperand *x = &self->in[0];
  PvOperand mean, variance, precision;
  guint axes;
  int first;

  if (!pv_onnx_read_axis (&self->context, -1, &first, error)
      || !pv_lowering_check_broadcast (self, SCALE, "Scale", &x->shape, error)
      || !pv_lowering_check_broadcast (self, OFFSET, "B", &x->shape, error))
    return FALSE;

  axes = pv_onnx_list_axes_from (first, x->shape.rank);
  self->out[0] = emit_layer_norm (self, x, axes, USUAL_EPSILON, SCALE);
  if (self->context.n_out == 1)
    return TRUE;
  if (self->context.op->variant != CENTRED)
    return refuse_statistics (self, error);

  mean = pv_emit_reduce (self->program, PV_REDUCER_MEAN, x, axes);
  variance = emit_variance (self->program, x, &mean, axes);
  precision = emit_precision (self, &variance);
  pv_lowering_give (self, 1, &mean);
  pv_lowering_give (self, 2, &precision);
  return TRUE;
}

/* The last output is the sum that is normalised. */
static gboolean
infer_skip_norm (const PvOpContext *context, GError **error)
{
  pv_onnx_set_shape (context, 1, pv_onnx_resize_last (context->in[0]->shape, 1));
  pv_onnx_set_shape (context, 2, pv_onnx_resize_last (context->in[0]->shape, 1));
  pv_onnx_set_shape (context, 3, context->in[0]->shape);
  return pv_infer_same (context, error);
}

/* It first adds its second input, and a bias that is its last. */
static gboolean
lower_skip_norm (const PvLowering *self, GError **error)
{
  PvOperand sum = self->in[0];

  if (wants_output (self, 1) || wants_output (self, 2))
    return refuse_statistics (self, error);
  if (!pv_lowering_check_least_rank (self, 1, error))
    return FALSE;
  for (guint i = 1; i < self->context.n_in; i++)
    if (!pv_lowering_check_broadcast (self, i, i == 1 ? "skip" : "gamma", &sum.shape, error))
      return FALSE;

  sum = pv_onnx_add_input (self, &sum, 1);
  sum = pv_onnx_add_input (self, &sum, self->context.op->variant == CENTRED ? 4 : 3);
  self->out[0] = emit_layer_norm (self, &sum, 1u << (sum.shape.rank - 1), SKIP_NORM_EPSILON, 2);
  pv_lowering_give (self, 3, &sum);
  return TRUE;
}

static gboolean
lower_mean_variance (const PvLowering *self, GError **error)
{
  PvTensorInfo named = pv_onnx_read_list (&self->context, "axes", 1);
  guint axes = pv_onnx_list_axes_from (0, self->in[0].shape.rank) & ~(1u << PV_CHANNEL_AXIS);

  if (named.shape.dim[0] > 0 && !pv_read_axes (&self->context, &named, &axes, error))
    return FALSE;
  self->out[0] =
      pv_emit_standardise (self->program, &self->in[0], axes, MEAN_VARIANCE_EPSILON * MEAN_VARIANCE_EPSILON);
  return TRUE;
}

/* A row of zeros stays so. */
static gboolean
lower_unit_length (const PvLowering *self, GError **error)
{
  gboolean is_euclidean = pv_node_get_int (self->context.node, "p", 2) == 2;
  PvOperand length =
      pv_emit_unary (self->program, is_euclidean ? PV_SCALAR_SQUARE : PV_SCALAR_ABS, &self->in[0]);
  int axis;

  if (!pv_onnx_read_axis (&self->context, -1, &axis, error))
    return FALSE;

  length = pv_emit_reduce (self->program, PV_REDUCER_SUM, &length, 1u << axis);
  if (is_euclidean)
    length = pv_emit_unary (self->program, PV_SCALAR_SQRT, &length);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_DIV, &self->in[0], &length);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_IF_NOT_ZERO, &self->out[0], &length);
  return TRUE;
}

static gboolean
lower_response_norm (const PvLowering *self, GError **error)
{
  gint64 size = pv_onnx_get_size (&self->context, "size");
  PvResponseNorm norm = {
    .before = (size - 1) / 2,
    .after = size / 2,
    .bias = pv_onnx_get_real (&self->context, "bias", 1),
    .alpha = pv_onnx_get_real (&self->context, "alpha", 1e-4) / (double) MAX (size, 1),
    .beta = pv_onnx_get_real (&self->context, "beta", 0.75),
  };

  if (size < 1)
    return pv_op_context_fail (&self->context, error, _ ("size must be positive"));
  if (!pv_lowering_check_least_rank (self, 2, error))
    return FALSE;
  self->out[0] = pv_emit_response_norm (self->program, &self->in[0],
                                        pv_lowering_locate_axis (self, PV_CHANNEL_AXIS), &norm);
  return TRUE;
}

const PvOpCost pv_onnx_cost_norm = { .kind = PV_WORK_OTHER, .operations_per_element = 8, .overwrites = TRUE };

const PvOp pv_onnx_older_softmax = { .name = "Softmax",
                                     .infer = pv_infer_same,
                                     .cost = &pv_cost_softmax,
                                     .lower = lower_flat_softmax,
                                     .dtypes = PV_FLOATS,
                                     .variant = SOFT };
const PvOp pv_onnx_older_log_softmax = { .name = "LogSoftmax",
                                         .infer = pv_infer_same,
                                         .cost = &pv_cost_softmax,
                                         .lower = lower_flat_softmax,
                                         .dtypes = PV_FLOATS,
                                         .variant = LOGARITHMIC };
const PvOp pv_onnx_older_hardmax = {
  .name = "Hardmax", .infer = pv_infer_same, .lower = lower_flat_softmax, .dtypes = PV_FLOATS, .variant = HARD
};

const PvOp pv_onnx_norm_ops[] = {
  { .name = "Softmax",
    .infer = pv_infer_same,
    .cost = &pv_cost_softmax,
    .lower = lower_softmax,
    .dtypes = PV_FLOATS,
    .variant = SOFT,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "LogSoftmax",
    .infer = pv_infer_same,
    .cost = &pv_cost_softmax,
    .lower = lower_softmax,
    .dtypes = PV_FLOATS,
    .variant = LOGARITHMIC,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Hardmax",
    .infer = pv_infer_same,
    .lower = lower_softmax,
    .dtypes = PV_FLOATS,
    .variant = HARD,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "BatchNormalization",
    .infer = infer_batch_norm,
    .cost = &pv_cost_elementwise,
    .lower = lower_batch_norm,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "InstanceNormalization",
    .infer = pv_infer_same,
    .cost = &pv_onnx_cost_norm,
    .lower = lower_instance_norm,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "GroupNormalization",
    .infer = pv_infer_same,
    .cost = &pv_onnx_cost_norm,
    .lower = lower_group_norm,
    .dtypes = PV_FLOATS },
  { .name = "LayerNormalization",
    .infer = infer_layer_norm,
    .cost = &pv_onnx_cost_norm,
    .lower = lower_layer_norm,
    .dtypes = PV_FLOATS,
    .variant = CENTRED },
  { .name = "RMSNormalization SimplifiedLayerNormalization",
    .infer = infer_layer_norm,
    .cost = &pv_onnx_cost_norm,
    .lower = lower_layer_norm,
    .dtypes = PV_FLOATS,
    .variant = UNCENTRED },
  { .name = "com.microsoft.SkipLayerNormalization",
    .infer = infer_skip_norm,
    .cost = &pv_onnx_cost_norm,
    .lower = lower_skip_norm,
    .dtypes = PV_FLOATS,
    .variant = CENTRED },
  { .name = "com.microsoft.SkipSimplifiedLayerNormalization",
    .infer = infer_skip_norm,
    .cost = &pv_onnx_cost_norm,
    .lower = lower_skip_norm,
    .dtypes = PV_FLOATS,
    .variant = UNCENTRED },
  { .name = "MeanVarianceNormalization",
    .infer = pv_infer_same,
    .cost = &pv_onnx_cost_norm,
    .lower = lower_mean_variance,
    .dtypes = PV_FLOATS },
  { .name = "LpNormalization",
    .infer = pv_infer_same,
    .cost = &pv_onnx_cost_norm,
    .lower = lower_unit_length,
    .dtypes = PV_FLOATS },
  { .name = "LRN",
    .infer = pv_infer_same,
    .cost = &pv_cost_intricate,
    .lower = lower_response_norm,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "com.microsoft.BiasSoftmax com.microsoft.QLinearSoftmax",
    .infer = pv_infer_same,
    .cost = &pv_cost_softmax },
  { .name = "com.microsoft.GroupNorm ai.onnx.ml.Normalizer",
    .infer = pv_infer_same,
    .cost = &pv_onnx_cost_norm },
  { 0 },
};
