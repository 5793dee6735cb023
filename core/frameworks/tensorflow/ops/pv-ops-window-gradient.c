/* The gradients of convolutions and pools. Each is described as its forward op would be. */
#include "core/frameworks/tensorflow/ops/pv-window.h"

/* Sets @gradient to the last input, with its channels last. It has to be like the result of the forward op.
 */
static gboolean
take_gradient (const PvLowering *self, const PvWindowing *window, gint64 channels, PvOperand *gradient,
               GError **error)
{
  PvTensorInfo result = { 0 };
  PvOpContext forward = self->context;

  forward.out = &result;
  pv_window_set_result_shape (&forward, window, channels);
  if (!pv_lowering_check_shape (self, self->context.n_in - 1, "out_backprop", &result.shape, error))
    return FALSE;
  *gradient = pv_window_take_image (self, self->context.n_in - 1);
  return TRUE;
}

static gboolean
describe_conv (const PvLowering *self, const PvTensorInfo *image, const PvTensorInfo *filter, PvConv *conv,
               PvOperand *gradient, GError **error)
{
  const PvTensorInfo *in[] = { image, filter };
  PvOpContext forward = self->context;

  forward.in = in;
  return pv_window_describe_conv (&forward, conv, error)
         && take_gradient (self, &conv->window, conv->out_channels, gradient, error);
}

/* Zeros if an operand is empty. */
static PvOperand
emit_gradient (PvProgram *program, PvPrimitive primitive, const PvShape *shape, const PvOperand *a,
               const PvOperand *b)
{
  if (pv_operand_is_empty (a) || (b && pv_operand_is_empty (b)))
    return pv_emit_filled (program, a->dtype, shape, 0);
  return pv_emit_primitive (program, primitive, a->dtype, shape, a, b);
}

static PvShape
get_image_shape (const PvWindowing *window)
{
  return PV_SHAPE (window->batch, window->rows.in, window->columns.in, window->channels);
}

static gboolean
lower_image_gradient (const PvLowering *self, GError **error)
{
  PvPrimitive primitive = { .kind = PV_PRIMITIVE_IMAGE_GRADIENT };
  PvOperand gradient;
  PvShape shape;

  if (!describe_conv (self, &self->context.out[0], self->context.in[1], &primitive.conv, &gradient, error))
    return FALSE;
  shape = get_image_shape (&primitive.conv.window);
  gradient = emit_gradient (self->program, primitive, &shape, &gradient, &self->in[1]);
  pv_window_give_image (self, &gradient);
  return TRUE;
}

static gboolean
lower_filter_gradient (const PvLowering *self, GError **error)
{
  PvPrimitive primitive = { .kind = PV_PRIMITIVE_FILTER_GRADIENT };
  PvOperand gradient;
  PvOperand image;

  if (!describe_conv (self, self->context.in[0], &self->context.out[0], &primitive.conv, &gradient, error))
    return FALSE;
  image = pv_window_take_image (self, 0);
  self->out[0] = emit_gradient (self->program, primitive, &self->context.out[0].shape, &image, &gradient);
  return TRUE;
}

static gboolean
lower_pool_gradient (const PvLowering *self, GError **error)
{
  PvPrimitive primitive = { .kind = PV_PRIMITIVE_POOL_GRADIENT };
  const PvTensorInfo *in[] = { &self->context.out[0] };
  gboolean is_maximum = self->context.op->reducer == PV_REDUCER_MAX;
  PvOpContext forward = self->context;
  PvOperand image = PV_NO_OPERAND;
  PvOperand gradient;
  PvShape shape;
  gint64 depth;

  forward.in = in;
  if (!pv_window_describe_pool (&forward, &primitive.pool, &depth, error))
    return FALSE;
  if (depth > 1)
    return pv_op_context_refuse (&self->context, error, _ ("ksize and strides must be 1 for the channels"));
  if (!take_gradient (self, &primitive.pool.window, primitive.pool.window.channels, &gradient, error))
    return FALSE;

  if (is_maximum)
    image = pv_window_take_image (self, 0);
  shape = get_image_shape (&primitive.pool.window);
  gradient = emit_gradient (self->program, primitive, &shape, &gradient, is_maximum ? &image : NULL);
  pv_window_give_image (self, &gradient);
  return TRUE;
}

static gboolean
infer_image (const PvOpContext *context, GError **error)
{
  return pv_op_context_read_shape (context, 0, &context->out[0].shape, error);
}

static gboolean
infer_filter (const PvOpContext *context, GError **error)
{
  return pv_op_context_read_shape (context, 1, &context->out[0].shape, error);
}

static void
refine_input_gradient (const PvOpContext *context, PvWork *work)
{
  pv_window_count_convolution (context, work, pv_work_get_output (context), pv_work_get_input (context, 1),
                               pv_work_get_input (context, 2));
}

static void
refine_filter_gradient (const PvOpContext *context, PvWork *work)
{
  pv_window_count_convolution (context, work, pv_work_get_input (context, 0), pv_work_get_output (context),
                               pv_work_get_input (context, 2));
}

static const PvOpCost input_gradient_cost = { .kind = PV_WORK_CONVOLUTION, .refine = refine_input_gradient };
static const PvOpCost filter_gradient_cost = { .kind = PV_WORK_CONVOLUTION,
                                               .refine = refine_filter_gradient };
static const PvOpCost depthwise_input_gradient_cost = { .kind = PV_WORK_DEPTHWISE,
                                                        .refine = refine_input_gradient };
static const PvOpCost depthwise_filter_gradient_cost = { .kind = PV_WORK_DEPTHWISE,
                                                         .refine = refine_filter_gradient };
static const PvOpCost pool_gradient_cost = { .kind = PV_WORK_POOL, .operations_per_element = 1 };

const PvOp pv_window_gradient_ops[] = {
  { .name = "Conv2DBackpropInput",
    .infer = infer_image,
    .cost = &input_gradient_cost,
    .lower = lower_image_gradient,
    .dtypes = PV_FLOATS,
    .variant = PV_CONV_DENSE,
    .needs = PV_INPUT (0),
    .summary = N_ ("Passes a gradient back through Conv2D, which is also a transposed convolution."),
    .attrs = pv_conv_attrs },
  { .name = "Conv2DBackpropFilter",
    .infer = infer_filter,
    .cost = &filter_gradient_cost,
    .lower = lower_filter_gradient,
    .dtypes = PV_FLOATS,
    .variant = PV_CONV_DENSE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Gives the gradient of the filter of a Conv2D."),
    .attrs = pv_conv_attrs },
  { .name = "DepthwiseConv2dNativeBackpropInput",
    .infer = infer_image,
    .cost = &depthwise_input_gradient_cost,
    .lower = lower_image_gradient,
    .dtypes = PV_FLOATS,
    .variant = PV_CONV_DEPTHWISE,
    .needs = PV_INPUT (0),
    .summary = N_ ("Passes a gradient back through a depthwise convolution."),
    .attrs = pv_conv_attrs },
  { .name = "DepthwiseConv2dNativeBackpropFilter",
    .infer = infer_filter,
    .cost = &depthwise_filter_gradient_cost,
    .lower = lower_filter_gradient,
    .dtypes = PV_FLOATS,
    .variant = PV_CONV_DEPTHWISE,
    .needs = PV_INPUT (1),
    .summary = N_ ("Gives the gradient of the filter of a depthwise convolution."),
    .attrs = pv_conv_attrs },
  { .name = "MaxPoolGrad",
    .infer = pv_infer_same,
    .cost = &pool_gradient_cost,
    .lower = lower_pool_gradient,
    .dtypes = PV_FLOATS,
    .reducer = PV_REDUCER_MAX,
    .summary = N_ ("Passes a gradient back through MaxPool."),
    .attrs = pv_max_pool_attrs },
  { .name = "AvgPoolGrad",
    .infer = infer_image,
    .cost = &pool_gradient_cost,
    .lower = lower_pool_gradient,
    .dtypes = PV_FLOATS,
    .reducer = PV_REDUCER_MEAN,
    .needs = PV_INPUT (0),
    .summary = N_ ("Passes a gradient back through AvgPool."),
    .attrs = pv_average_pool_attrs },

  { .name = "Conv2DBackpropInputV2", .infer = pv_infer_like, .cost = &input_gradient_cost, .input = 0 },
  { .name = "Conv2DBackpropFilterV2", .infer = pv_infer_like, .cost = &filter_gradient_cost, .input = 1 },
  { .name = "Conv3DBackpropInputV2", .infer = infer_image, .cost = &input_gradient_cost },
  { .name = "Conv3DBackpropFilterV2", .infer = infer_filter, .cost = &filter_gradient_cost },
  { .name = "MaxPoolGradV2 MaxPoolGradWithArgmax MaxPool3DGrad",
    .infer = pv_infer_same,
    .cost = &pool_gradient_cost },
  { .name = "AvgPool3DGrad FractionalAvgPoolGrad", .infer = infer_image, .cost = &pool_gradient_cost },
  { 0 },
};
