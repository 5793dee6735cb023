/* Convolutions and pools: ops that slide a window over an image. */
#include "core/frameworks/tensorflow/ops/pv-window.h"

static gboolean
infer_conv (const PvOpContext *context, GError **error)
{
  PvConv conv;

  if (!pv_window_describe_conv (context, &conv, error))
    return FALSE;
  pv_window_set_result_shape (context, &conv.window, conv.out_channels);
  return TRUE;
}

static gboolean
lower_conv (const PvLowering *self, GError **error)
{
  PvOperand image = pv_window_take_image (self, 0);
  PvShape shape;
  PvConv conv;

  if (!pv_window_describe_conv (&self->context, &conv, error))
    return FALSE;
  shape = pv_window_get_result_shape (&conv.window, conv.out_channels);
  image = pv_operand_is_empty (&image)
              ? pv_emit_filled (self->program, image.dtype, &shape, 0)
              : pv_emit_primitive (self->program, (PvPrimitive){ .kind = PV_PRIMITIVE_CONV, .conv = conv },
                                   image.dtype, &shape, &image, &self->in[1]);
  pv_window_give_image (self, &image);
  return TRUE;
}

static gboolean
infer_pool (const PvOpContext *context, GError **error)
{
  PvPool pool;
  gint64 depth;

  if (!pv_window_describe_pool (context, &pool, &depth, error))
    return FALSE;
  pv_window_set_result_shape (context, &pool.window,
                              pool.window.channels < 0 ? PV_UNKNOWN : pool.window.channels / depth);
  return TRUE;
}

static gboolean
lower_pool (const PvLowering *self, GError **error)
{
  PvOperand image = pv_window_take_image (self, 0);
  PvShape shape;
  PvPool pool;
  gint64 depth;

  if (!pv_window_describe_pool (&self->context, &pool, &depth, error))
    return FALSE;
  if (pv_operand_is_empty (&image))
    return pv_op_context_fail (&self->context, error, _ ("an empty image has nothing to pool"));
  if (depth > 1)
    {
      pool.window.channels /= depth;
      image.shape = (PvShape){ .rank = 2, .dim = { pv_shape_count (&image.shape) / depth, depth } };
      image = pv_emit_reduce (self->program, pool.reducer, &image, 1u << 1);
    }
  shape = pv_window_get_result_shape (&pool.window, pool.window.channels);
  image = pv_emit_primitive (self->program, (PvPrimitive){ .kind = PV_PRIMITIVE_POOL, .pool = pool },
                             image.dtype, &shape, &image, NULL);
  pv_window_give_image (self, &image);
  return TRUE;
}

/* One number of an attribute that has one for each axis. Unknown if it is out of range. */
static gint64
get_for_axis (const PvOpContext *context, const char *attr, int axis, gint64 fallback)
{
  const PvValue *list = pv_node_get_attr_of_kind (context->node, attr, PV_VALUE_LIST);
  const PvValue *item = list && (guint) axis < list->length ? &list->items[axis] : NULL;

  if (!item)
    return fallback;
  return item->kind == PV_VALUE_INT && item->i >= 1 && item->i <= PV_MAX_EXTENT ? item->i : PV_UNKNOWN;
}

static gint64
count_positions (const PvOpContext *context, int axis, gint64 size, gint64 n_taps, const char *dilation_attr)
{
  const char *padding = pv_node_get_string (context->node, "padding", "");
  gint64 stride = get_for_axis (context, "strides", axis, PV_UNKNOWN);
  gint64 dilation = get_for_axis (context, dilation_attr, axis, 1);
  gint64 reach;

  if (size == PV_UNKNOWN || stride == PV_UNKNOWN)
    return PV_UNKNOWN;
  if (g_str_equal (padding, "SAME"))
    return size / stride + (size % stride != 0);
  if (!g_str_equal (padding, "VALID") || n_taps < 1 || n_taps > PV_MAX_EXTENT || dilation == PV_UNKNOWN)
    return PV_UNKNOWN;

  reach = (n_taps - 1) * dilation + 1;
  return reach > size ? 0 : (size - reach) / stride + 1;
}

static gboolean
has_channels_first (const PvOpContext *context)
{
  return g_str_has_prefix (pv_node_get_string (context->node, "data_format", ""), "NC");
}

static gboolean
infer_volume_convolution (const PvOpContext *context, GError **error)
{
  int first_axis = has_channels_first (context) ? 2 : 1;
  PvShape *shape = &context->out[0].shape;
  PvShape filter;

  if (!pv_op_context_read_ranked (context, 0, "input", 5, shape, error)
      || !pv_op_context_read_ranked (context, 1, "filter", 5, &filter, error))
    return FALSE;
  for (int i = 0; i < 3; i++)
    shape->dim[first_axis + i] =
        count_positions (context, first_axis + i, shape->dim[first_axis + i], filter.dim[i], "dilations");
  shape->dim[has_channels_first (context) ? 1 : 4] = filter.dim[4];
  return TRUE;
}

/*  The window is 1 along the batch and the channels. */
static gboolean
infer_any_pool (const PvOpContext *context, GError **error)
{
  PvShape shape;

  if (!pv_op_context_read_ranked (context, 0, "input", context->op->rank, &shape, error))
    return FALSE;
  for (int axis = 0; axis < shape.rank; axis++)
    shape.dim[axis] = count_positions (context, axis, shape.dim[axis],
                                       get_for_axis (context, "ksize", axis, PV_UNKNOWN), "dilations");
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape = shape;
  return TRUE;
}

static gboolean
infer_patches (const PvOpContext *context, GError **error)
{
  PvShape *shape = &context->out[0].shape;

  if (!pv_op_context_read_ranked (context, 0, "images", 4, shape, error))
    return FALSE;
  for (int axis = 1; axis <= 2; axis++)
    {
      gint64 n_taps = get_for_axis (context, "ksizes", axis, PV_UNKNOWN);

      shape->dim[axis] = count_positions (context, axis, shape->dim[axis], n_taps, "rates");
      shape->dim[3] = pv_dim_multiply (shape->dim[3], n_taps);
    }
  return TRUE;
}

static void
refine_pool (const PvOpContext *context, PvWork *work)
{
  const PvValue *window = pv_node_get_attr_of_kind (context->node, "ksize", PV_VALUE_LIST);

  work->operations = pv_tensor_info_guess_count (pv_work_get_output (context));
  for (guint i = 0; window && i < MIN (window->length, PV_MAX_RANK); i++)
    if (window->items[i].kind == PV_VALUE_INT)
      work->operations *= (double) MAX (window->items[i].i, 1);
}

static void
refine_convolution (const PvOpContext *context, PvWork *work)
{
  pv_window_count_convolution (context, work, pv_work_get_input (context, 0), pv_work_get_input (context, 1),
                               pv_work_get_output (context));
}

static const PvOpCost pool_cost = { .kind = PV_WORK_POOL, .refine = refine_pool };
static const PvOpCost convolution_cost = { .kind = PV_WORK_CONVOLUTION, .refine = refine_convolution };
static const PvOpCost depthwise_cost = { .kind = PV_WORK_DEPTHWISE, .refine = refine_convolution };

const PvOp pv_window_ops[] = {
  { .name = "Conv2D",
    .infer = infer_conv,
    .cost = &convolution_cost,
    .lower = lower_conv,
    .dtypes = PV_NUMBERS,
    .variant = PV_CONV_DENSE,
    .summary = N_ ("Slides a filter of shape [rows, columns, in, out] over a batch of images."),
    .attrs = pv_conv_attrs },
  { .name = "DepthwiseConv2dNative",
    .infer = infer_conv,
    .cost = &depthwise_cost,
    .lower = lower_conv,
    .dtypes = PV_FLOATS,
    .variant = PV_CONV_DEPTHWISE,
    .summary = N_ ("Slides filters of its own over each channel of a batch of images."),
    .attrs = pv_conv_attrs },
  { .name = "MaxPool",
    .infer = infer_pool,
    .cost = &pool_cost,
    .lower = lower_pool,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_MAX,
    .summary = N_ ("Keeps the largest element of each window."),
    .attrs = pv_max_pool_attrs },
  { .name = "AvgPool",
    .infer = infer_pool,
    .cost = &pool_cost,
    .lower = lower_pool,
    .dtypes = PV_FLOATS,
    .reducer = PV_REDUCER_MEAN,
    .summary = N_ ("Takes the mean of each window, leaving the padding out."),
    .attrs = pv_average_pool_attrs },

  { .name = "Conv3D", .infer = infer_volume_convolution, .cost = &convolution_cost },
  { .name = "AvgPool3D MaxPool3D", .infer = infer_any_pool, .cost = &pool_cost, .rank = 5 },
  { .name = "MaxPoolWithArgmax", .infer = infer_any_pool, .cost = &pool_cost, .rank = 4 },
  { .name = "ExtractImagePatches", .infer = infer_patches },
  { .name = "_FusedConv2D", .infer = pv_infer_unknown, .cost = &convolution_cost },
  { 0 },
};
