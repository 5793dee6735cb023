/* The layers of neural networks that need no window over an image. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* The inputs of a batch norm, and the outputs that follow its result. */
enum
{
  SCALE = 1,
  OFFSET,
  MEAN,
  VARIANCE,
};

enum
{
  NEXT_MEAN = 1,
  NEXT_VARIANCE,
  USED_MEAN,
  USED_VARIANCE,
  RESERVE,
};

static int
find_channel_axis (const PvOpContext *context)
{
  return g_str_has_prefix (pv_op_context_get_attr (context, "data_format")->s, "NC")
             ? 1
             : context->in[0]->shape.rank - 1;
}

/* A vector, shaped so that it broadcasts along the channels of the first input. */
static PvOperand
along_channels (const PvLowering *self, const PvOperand *vector)
{
  return pv_operand_along (vector, find_channel_axis (&self->context), self->in[0].shape.rank);
}

/* A bit for each axis of the first input but that of the channels. */
static guint
list_other_axes (const PvLowering *self)
{
  return (1u << self->in[0].shape.rank) - 1 - (1u << find_channel_axis (&self->context));
}

static gboolean
merge_channels (const PvOpContext *context, guint input, const char *what, gint64 *channels, GError **error)
{
  PvShape vector;

  return pv_op_context_read_ranked (context, input, what, 1, &vector, error)
         && (pv_dim_merge (channels, vector.dim[0])
             /* Translators: the first %s is TensorFlow's name for an input, such as "bias". */
             || pv_op_context_fail (context, error, _ ("a %s of shape %s does not suit the channels of %s"),
                                    what, PV_SHAPE_TEXT (&vector), PV_SHAPE_TEXT (&context->in[0]->shape)));
}

static gboolean
infer_bias_add (const PvOpContext *context, GError **error)
{
  PvShape shape = context->in[0]->shape;
  gint64 unknown = PV_UNKNOWN;

  if (shape.rank == 0 || shape.rank == 1)
    return pv_op_context_fail (context, error, _ ("the input must have 2 dimensions or more, not %s"),
                               PV_SHAPE_TEXT (&shape));
  if (!merge_channels (context, 1, "bias",
                       shape.rank > 0 ? &shape.dim[find_channel_axis (context)] : &unknown, error))
    return FALSE;
  context->out[0].shape = shape;
  return TRUE;
}

static gboolean
lower_bias_add (const PvLowering *self, GError **error)
{
  PvOperand bias = along_channels (self, &self->in[1]);

  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_ADD, &self->in[0], &bias);
  return TRUE;
}

static gboolean
infer_bias_gradient (const PvOpContext *context, GError **error)
{
  const PvShape *shape = &context->in[0]->shape;

  if (shape->rank == 0 || shape->rank == 1)
    return pv_op_context_fail (context, error, _ ("the input must have 2 dimensions or more, not %s"),
                               PV_SHAPE_TEXT (shape));
  context->out[0].shape = PV_SHAPE (pv_shape_get_dim (shape, find_channel_axis (context)));
  return TRUE;
}

static gboolean
lower_bias_gradient (const PvLowering *self, GError **error)
{
  PvOperand sum = pv_emit_reduce (self->program, PV_REDUCER_SUM, &self->in[0], list_other_axes (self));

  self->out[0] = pv_operand_reshape (&sum, &self->context.out[0].shape);
  return TRUE;
}

static gboolean
infer_softmax (const PvOpContext *context, GError **error)
{
  return context->in[0]->shape.rank != 0
             ? pv_infer_same (context, error)
             : pv_op_context_fail (context, error, _ ("the input must not be a scalar"));
}

static gboolean
lower_softmax (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_softmax (self->program, &self->in[0], 1u << (self->in[0].shape.rank - 1));
  return TRUE;
}

static gboolean
lower_log_softmax (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_log_softmax (self->program, &self->in[0], 1u << (self->in[0].shape.rank - 1));
  return TRUE;
}

/* In training, the mean and the variance that come in may be empty. */
static gboolean
reads_statistics (const PvOpContext *context)
{
  return !pv_op_context_get_attr (context, "is_training")->b
         || pv_op_context_get_attr (context, "exponential_avg_factor")->f != 1;
}

static gboolean
infer_batch_norm (const PvOpContext *context, GError **error)
{
  static const char *const names[] = {
    [SCALE] = "scale", [OFFSET] = "offset", [MEAN] = "mean", [VARIANCE] = "variance"
  };
  int rank = (int) pv_op_context_get_attr (context, "data_format")->length;
  PvShape shape;
  gint64 *channels = &shape.dim[find_channel_axis (context) == 1 ? 1 : rank - 1];

  if (!pv_op_context_read_ranked (context, 0, "x", rank, &shape, error))
    return FALSE;
  for (guint i = SCALE; i <= (reads_statistics (context) ? VARIANCE : OFFSET); i++)
    if (!merge_channels (context, i, names[i], channels, error))
      return FALSE;

  context->out[0].shape = shape;
  for (guint i = NEXT_MEAN; i <= USED_VARIANCE; i++)
    context->out[i].shape = (PvShape){ .rank = 1, .dim = { *channels } };

  /* TensorFlow leaves this open. Its CPU kernel gives a scalar, and only cuDNN may want more. */
  if (context->n_out > RESERVE)
    context->out[RESERVE].shape = PV_SHAPE_SCALAR;
  return TRUE;
}

static PvOperand
blend (const PvLowering *self, const PvOperand *old, const PvOperand *fresh)
{
  double factor = (double) pv_op_context_get_attr (&self->context, "exponential_avg_factor")->f;
  PvOperand kept, added;

  if (!reads_statistics (&self->context))
    return *fresh;
  kept = pv_emit_by_scalar (self->program, PV_SCALAR_MUL, old, 1 - factor);
  added = pv_emit_by_scalar (self->program, PV_SCALAR_MUL, fresh, factor);
  return pv_emit_binary (self->program, PV_SCALAR_ADD, &kept, &added);
}

/* The batch is normalised by its own variance, but the running one is that of the population. */
static void
measure_batch (const PvLowering *self)
{
  const PvShape *vector = &self->in[SCALE].shape;
  guint axes = list_other_axes (self);
  double n = (double) pv_shape_count (&self->in[0].shape) / (double) vector->dim[0];
  PvOperand mean = pv_emit_reduce (self->program, PV_REDUCER_MEAN, &self->in[0], axes);
  PvOperand squares = pv_emit_binary (self->program, PV_SCALAR_SQUARED_DIFFERENCE, &self->in[0], &mean);
  PvOperand variance = pv_emit_reduce (self->program, PV_REDUCER_MEAN, &squares, axes);

  self->out[USED_MEAN] = pv_operand_reshape (&mean, vector);
  self->out[USED_VARIANCE] = pv_operand_reshape (&variance, vector);
  variance = pv_emit_by_scalar (self->program, PV_SCALAR_MUL, &self->out[USED_VARIANCE], n / MAX (n - 1, 1));
  self->out[NEXT_MEAN] = blend (self, &self->in[MEAN], &self->out[USED_MEAN]);
  self->out[NEXT_VARIANCE] = blend (self, &self->in[VARIANCE], &variance);
}

static gboolean
lower_batch_norm (const PvLowering *self, GError **error)
{
  PvProgram *program = self->program;
  PvOperand offset = along_channels (self, &self->in[OFFSET]);
  PvOperand mean;
  PvOperand gain;
  PvOperand y;

  self->out[NEXT_MEAN] = self->out[USED_MEAN] = self->in[MEAN];
  self->out[NEXT_VARIANCE] = self->out[USED_VARIANCE] = self->in[VARIANCE];
  if (pv_op_context_get_attr (&self->context, "is_training")->b)
    measure_batch (self);
  if (self->context.n_out > RESERVE)
    self->out[RESERVE] = pv_emit_scalar (program, offset.dtype, 0);

  gain = pv_emit_by_scalar (program, PV_SCALAR_ADD, &self->out[USED_VARIANCE],
                            (double) pv_op_context_get_attr (&self->context, "epsilon")->f);
  gain = pv_emit_unary (program, PV_SCALAR_RSQRT, &gain);
  gain = pv_emit_binary (program, PV_SCALAR_MUL, &gain, &self->in[SCALE]);
  gain = along_channels (self, &gain);
  mean = along_channels (self, &self->out[USED_MEAN]);

  y = pv_emit_binary (program, PV_SCALAR_SUB, &self->in[0], &mean);
  y = pv_emit_binary (program, PV_SCALAR_MUL, &y, &gain);
  self->out[0] = pv_emit_binary (program, PV_SCALAR_ADD, &y, &offset);
  return TRUE;
}

/* The inputs of the gradient of a batch norm. */
enum
{
  BACK_GRADIENT,
  BACK_IMAGE,
  BACK_SCALE,
  BACK_MEAN,
  BACK_VARIANCE,
};

static gboolean
infer_batch_norm_gradient (const PvOpContext *context, GError **error)
{
  context->out[0].shape = context->in[0]->shape;
  pv_shape_merge (&context->out[0].shape, &context->in[1]->shape);
  context->out[1].shape = context->out[2].shape = context->in[2]->shape;
  context->out[3].shape = context->out[4].shape = (PvShape){ .rank = 1, .dim = { 0 } };
  return TRUE;
}

static gboolean
check_batch_norm_gradient (const PvLowering *self, GError **error)
{
  PvShape image;
  PvShape channels;

  if (!pv_op_context_read_ranked (&self->context, BACK_GRADIENT, "y_backprop",
                                  (int) pv_op_context_get_attr (&self->context, "data_format")->length,
                                  &image, error))
    return FALSE;
  channels = PV_SHAPE (image.dim[find_channel_axis (&self->context)]);
  return pv_lowering_check_shape (self, BACK_IMAGE, "x", &image, error)
         && pv_lowering_check_shape (self, BACK_SCALE, "scale", &channels, error)
         && pv_lowering_check_shape (self, BACK_MEAN, "reserve_space_1", &channels, error)
         && pv_lowering_check_shape (self, BACK_VARIANCE, "reserve_space_2", &channels, error);
}

/* In training the mean and the variance depend on each pixel too. This takes their share from the gradient,
 * given the sums of that and of its products with the @centred image. */
static PvOperand
correct_for_statistics (const PvLowering *self, const PvOperand *centred, const PvOperand *sum,
                        const PvOperand *covariance, const PvOperand *precision)
{
  PvProgram *program = self->program;
  double n = (double) pv_shape_count (&centred->shape) / (double) pv_shape_count (&sum->shape);
  PvOperand mean = pv_emit_by_scalar (program, PV_SCALAR_DIV, sum, n);
  PvOperand slope = pv_emit_unary (program, PV_SCALAR_SQUARE, precision);
  PvOperand share;

  slope = pv_emit_binary (program, PV_SCALAR_MUL, &slope, covariance);
  slope = pv_emit_by_scalar (program, PV_SCALAR_DIV, &slope, n);
  share = pv_emit_binary (program, PV_SCALAR_MUL, centred, &slope);
  share = pv_emit_binary (program, PV_SCALAR_ADD, &share, &mean);
  return pv_emit_binary (program, PV_SCALAR_SUB, &self->in[BACK_GRADIENT], &share);
}

static gboolean
lower_batch_norm_gradient (const PvLowering *self, GError **error)
{
  PvProgram *program = self->program;
  PvOperand gradient = self->in[BACK_GRADIENT];
  PvOperand mean, precision, centred, sum, covariance, gain;

  if (!check_batch_norm_gradient (self, error))
    return FALSE;

  mean = along_channels (self, &self->in[BACK_MEAN]);
  precision = along_channels (self, &self->in[BACK_VARIANCE]);
  precision = pv_emit_by_scalar (program, PV_SCALAR_ADD, &precision,
                                 (double) pv_op_context_get_attr (&self->context, "epsilon")->f);
  precision = pv_emit_unary (program, PV_SCALAR_RSQRT, &precision);
  centred = pv_emit_binary (program, PV_SCALAR_SUB, &self->in[BACK_IMAGE], &mean);
  sum = pv_emit_reduce (program, PV_REDUCER_SUM, &gradient, list_other_axes (self));
  covariance = pv_emit_binary (program, PV_SCALAR_MUL, &centred, &gradient);
  covariance = pv_emit_reduce (program, PV_REDUCER_SUM, &covariance, list_other_axes (self));
  if (pv_op_context_get_attr (&self->context, "is_training")->b)
    gradient = correct_for_statistics (self, &centred, &sum, &covariance, &precision);

  gain = along_channels (self, &self->in[BACK_SCALE]);
  gain = pv_emit_binary (program, PV_SCALAR_MUL, &gain, &precision);
  self->out[0] = pv_emit_binary (program, PV_SCALAR_MUL, &gradient, &gain);
  self->out[SCALE] = pv_emit_binary (program, PV_SCALAR_MUL, &covariance, &precision);
  self->out[OFFSET] = sum;
  self->out[SCALE].shape = self->out[OFFSET].shape = self->in[BACK_SCALE].shape;
  self->out[MEAN] = self->out[VARIANCE] = pv_program_add_buffer (program, sum.dtype, &PV_SHAPE (0));
  return TRUE;
}

static gboolean
infer_lrn (const PvOpContext *context, GError **error)
{
  if (pv_op_context_get_attr (context, "depth_radius")->i < 0)
    return pv_op_context_fail (context, error, _ ("depth_radius must not be negative"));
  return pv_op_context_read_ranked (context, 0, "input", 4, &context->out[0].shape, error);
}

static gboolean
lower_lrn (const PvLowering *self, GError **error)
{
  gint64 radius = pv_op_context_get_attr (&self->context, "depth_radius")->i;
  PvResponseNorm norm = {
    .before = radius,
    .after = radius,
    .bias = (double) pv_op_context_get_attr (&self->context, "bias")->f,
    .alpha = (double) pv_op_context_get_attr (&self->context, "alpha")->f,
    .beta = (double) pv_op_context_get_attr (&self->context, "beta")->f,
  };

  self->out[0] = pv_emit_response_norm (self->program, &self->in[0], 3, &norm);
  return TRUE;
}

/* In training it first reads the image for its mean and variance. */
static void
refine_batch_norm (const PvOpContext *context, PvWork *work)
{
  gboolean is_training = pv_node_get_bool (context->node, "is_training", TRUE);

  pv_work_count_passes (work, pv_work_get_input (context, 0), is_training ? 3 : 2);
  if (is_training)
    work->kind = PV_WORK_OTHER;
}

/* It reads the image and its gradient twice each, and writes once. */
static void
refine_batch_norm_gradient (const PvOpContext *context, PvWork *work)
{
  pv_work_count_passes (work, pv_work_get_input (context, 1), 5);
}

static const PvOpCost batch_norm_gradient_cost = { .kind = PV_WORK_OTHER,
                                                   .operations_per_element = 4,
                                                   .refine = refine_batch_norm_gradient };
static const PvOpCost batch_norm_cost = { .kind = PV_WORK_ELEMENTWISE,
                                          .operations_per_element = 2,
                                          .refine = refine_batch_norm };

static const PvOpAttr bias_add_attrs[] = { PV_FORMAT_ATTR, { 0 } };
static const PvOpAttr batch_norm_attrs[] = {
  { .name = "data_format", .value = PV_STRING_VALUE ("NHWC"), .choices = "NHWC NCHW NDHWC NCDHW" },
  PV_FLOAT_ATTR ("epsilon", 1e-4f),
  PV_FLOAT_ATTR ("exponential_avg_factor", 1),
  PV_FLAG_ATTR ("is_training", TRUE),
  { 0 },
};
static const PvOpAttr batch_norm_gradient_attrs[] = {
  { .name = "data_format", .value = PV_STRING_VALUE ("NHWC"), .choices = "NHWC NCHW NDHWC NCDHW" },
  PV_FLOAT_ATTR ("epsilon", 1e-4f),
  PV_FLAG_ATTR ("is_training", TRUE),
  { 0 },
};
static const PvOpAttr lrn_attrs[] = {
  PV_INT_ATTR ("depth_radius", 5),
  PV_FLOAT_ATTR ("bias", 1),
  PV_FLOAT_ATTR ("alpha", 1),
  PV_FLOAT_ATTR ("beta", 0.5f),
  { 0 },
};

const PvOp pv_nn_ops[] = {
  { .name = "BiasAdd",
    .infer = infer_bias_add,
    .cost = &pv_cost_elementwise,
    .lower = lower_bias_add,
    .dtypes = PV_NUMBERS,
    .summary = N_ ("Adds a vector along the axis of channels."),
    .attrs = bias_add_attrs },
  { .name = "Softmax",
    .infer = infer_softmax,
    .cost = &pv_cost_softmax,
    .lower = lower_softmax,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Turns each row of scores into probabilities that add up to 1.") },
  { .name = "FusedBatchNormV3",
    .infer = infer_batch_norm,
    .cost = &batch_norm_cost,
    .lower = lower_batch_norm,
    .dtypes = PV_DTYPE_BIT (PV_DTYPE_FLOAT32),
    .summary = N_ ("Normalises each channel by a mean and a variance, then scales and shifts it."),
    .attrs = batch_norm_attrs,
    .shapes_late = TRUE },
  { .name = "FusedBatchNormV2",
    .infer = infer_batch_norm,
    .cost = &batch_norm_cost,
    .lower = lower_batch_norm,
    .dtypes = PV_DTYPE_BIT (PV_DTYPE_FLOAT32),
    .summary = N_ ("An older form of FusedBatchNormV3."),
    .attrs = batch_norm_attrs,
    .shapes_late = TRUE },
  { .name = "FusedBatchNorm",
    .infer = infer_batch_norm,
    .cost = &batch_norm_cost,
    .lower = lower_batch_norm,
    .dtypes = PV_DTYPE_BIT (PV_DTYPE_FLOAT32),
    .summary = N_ ("The oldest form of FusedBatchNormV3."),
    .attrs = batch_norm_attrs,
    .shapes_late = TRUE },
  { .name = "LRN",
    .infer = infer_lrn,
    .cost = &pv_cost_intricate,
    .lower = lower_lrn,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Divides each element by a power of the squares in the neighbouring channels."),
    .attrs = lrn_attrs },
  { .name = "LogSoftmax",
    .infer = infer_softmax,
    .cost = &pv_cost_softmax,
    .lower = lower_log_softmax,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Gives the logarithm of Softmax, without losing small probabilities.") },
  { .name = "BiasAddGrad",
    .infer = infer_bias_gradient,
    .lower = lower_bias_gradient,
    .dtypes = PV_NUMBERS,
    .summary = N_ ("Adds up a gradient over all but the channels."),
    .attrs = bias_add_attrs },
  { .name = "FusedBatchNormGradV3",
    .infer = infer_batch_norm_gradient,
    .cost = &batch_norm_gradient_cost,
    .lower = lower_batch_norm_gradient,
    .dtypes = PV_DTYPE_BIT (PV_DTYPE_FLOAT32),
    .summary = N_ ("Passes a gradient back through FusedBatchNormV3."),
    .attrs = batch_norm_gradient_attrs },
  { .name = "FusedBatchNormGradV2",
    .infer = infer_batch_norm_gradient,
    .cost = &batch_norm_gradient_cost,
    .lower = lower_batch_norm_gradient,
    .dtypes = PV_DTYPE_BIT (PV_DTYPE_FLOAT32),
    .summary = N_ ("An older form of FusedBatchNormGradV3."),
    .attrs = batch_norm_gradient_attrs },
  { .name = "FusedBatchNormGrad",
    .infer = infer_batch_norm_gradient,
    .cost = &batch_norm_gradient_cost,
    .lower = lower_batch_norm_gradient,
    .dtypes = PV_DTYPE_BIT (PV_DTYPE_FLOAT32),
    .summary = N_ ("The oldest form of FusedBatchNormGradV3."),
    .attrs = batch_norm_gradient_attrs },

  { .name = "BiasAddV1", .infer = pv_infer_same, .cost = &pv_cost_elementwise },
  { 0 },
};
