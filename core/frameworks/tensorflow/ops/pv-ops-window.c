/* Convolutions and pools: ops that slide a window over an image. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* The variants of a convolution. */
enum
{
  DENSE,
  DEPTHWISE,
};

/* The axes as the primitives have them. */
enum
{
  BATCH,
  ROWS,
  COLUMNS,
  CHANNELS,
  RANK,
};

/* Sizes up to this can be multiplied and added without care. */
#define MAX_EXTENT G_MAXINT32

static const gint64 *
get_axes (const PvOpContext *context)
{
  static const gint64 channels_last[] = { 0, 1, 2, 3 };
  static const gint64 channels_first[] = { 0, 2, 3, 1 };

  return pv_op_context_attr_is (context, "data_format", "NCHW") ? channels_first : channels_last;
}

/* Reads an attribute with @width numbers for each axis into our order of axes. */
static gboolean
read_list (const PvOpContext *context, const char *name, guint width, gint64 least, gint64 *numbers,
           GError **error)
{
  const PvValue *list = pv_op_context_get_attr (context, name);

  if (list->length != RANK * width)
    return pv_op_context_fail (context, error, _ ("%s must have %u numbers, not %u"), name, RANK * width,
                               list->length);
  for (guint i = 0; i < list->length; i++)
    {
      numbers[i] = list->items[get_axes (context)[i / width] * width + i % width].i;
      if (numbers[i] < least || numbers[i] > MAX_EXTENT)
        return pv_op_context_fail (context, error, _ ("%s must not hold %lld"), name, (long long) numbers[i]);
    }
  return TRUE;
}

static gboolean
read_spatial_list (const PvOpContext *context, const char *name, guint width, gint64 neutral, gint64 *numbers,
                   GError **error)
{
  if (!read_list (context, name, width, neutral, numbers, error))
    return FALSE;
  for (guint i = 0; i < width; i++)
    if (numbers[BATCH * width + i] != neutral || numbers[CHANNELS * width + i] != neutral)
      return pv_op_context_refuse (context, error, _ ("%s must be %d for the batch and the channels"), name,
                                   (int) neutral);
  return TRUE;
}

/* Works out the output and the padding. @pads are those before and after, where they are explicit. */
static gboolean
fit_axis (const PvOpContext *context, PvWindowAxis *axis, const gint64 *pads, GError **error)
{
  PvWindowPadding padding = {
    .before = pads[0],
    .after = pads[1],
    .is_same = pv_op_context_attr_is (context, "padding", "SAME"),
  };

  return pv_fit_window (context, axis, padding, error);
}

static gboolean
describe_window (const PvOpContext *context, const gint64 *taps, const gint64 *strides, PvWindowing *window,
                 GError **error)
{
  const gint64 *axes = get_axes (context);
  gint64 dilations[RANK] = { 1, 1, 1, 1 };
  gint64 pads[RANK][2] = { { 0 } };
  gboolean is_explicit = pv_op_context_attr_is (context, "padding", "EXPLICIT");
  PvShape image;

  if (!pv_op_context_read_ranked (context, 0, "input", RANK, &image, error)
      || (pv_op_find_attr (context->op, "dilations")
          && !read_spatial_list (context, "dilations", 1, 1, dilations, error))
      || (is_explicit && !read_spatial_list (context, "explicit_paddings", 2, 0, (gint64 *) pads, error)))
    return FALSE;
  if (!is_explicit && pv_op_find_attr (context->op, "explicit_paddings")
      && pv_op_context_get_attr (context, "explicit_paddings")->length > 0)
    return pv_op_context_fail (context, error,
                               _ ("explicit_paddings must be empty unless padding is EXPLICIT"));

  *window = (PvWindowing){
    .batch = image.dim[axes[BATCH]],
    .channels = image.dim[axes[CHANNELS]],
    .rows = { .in = image.dim[axes[ROWS]],
              .taps = taps[0],
              .stride = strides[ROWS],
              .dilation = dilations[ROWS] },
    .columns = { .in = image.dim[axes[COLUMNS]],
                 .taps = taps[1],
                 .stride = strides[COLUMNS],
                 .dilation = dilations[COLUMNS] },
  };
  return fit_axis (context, &window->rows, pads[ROWS], error)
         && fit_axis (context, &window->columns, pads[COLUMNS], error);
}

static PvShape
get_result_shape (const PvWindowing *window, gint64 channels)
{
  return (PvShape){ .rank = RANK, .dim = { window->batch, window->rows.out, window->columns.out, channels } };
}

static void
set_result_shape (const PvOpContext *context, const PvWindowing *window, gint64 channels)
{
  PvShape ours = get_result_shape (window, channels);

  context->out[0].shape.rank = RANK;
  for (int i = 0; i < RANK; i++)
    context->out[0].shape.dim[get_axes (context)[i]] = ours.dim[i];
}

static PvOperand
get_image (const PvLowering *self)
{
  return pv_emit_transpose (self->program, &self->in[0], get_axes (&self->context));
}

static void
set_result (const PvLowering *self, const PvOperand *image)
{
  gint64 order[RANK];

  for (int i = 0; i < RANK; i++)
    order[get_axes (&self->context)[i]] = i;
  self->out[0] = pv_emit_transpose (self->program, image, order);
}

/* Whether a filter of that @depth can cut the channels on both sides into the same number of groups. */
static gboolean
makes_whole_groups (gint64 channels, gint64 depth, gint64 out_channels)
{
  if (channels == PV_UNKNOWN || depth == PV_UNKNOWN)
    return TRUE;
  if (channels == 0 || channels % depth != 0)
    return FALSE;
  return out_channels == PV_UNKNOWN || out_channels % (channels / depth) == 0;
}

/* A depthwise filter lies in memory as that of a convolution with a group for each channel does. */
static gboolean
describe_conv (const PvOpContext *context, PvConv *conv, GError **error)
{
  gint64 strides[RANK], channels, depth;
  PvShape filter;

  if (!pv_op_context_read_ranked (context, 1, "filter", RANK, &filter, error)
      || !read_spatial_list (context, "strides", 1, 1, strides, error))
    return FALSE;
  if (filter.dim[0] == 0 || filter.dim[1] == 0 || filter.dim[2] == 0
      || MAX (filter.dim[0], filter.dim[1]) > MAX_EXTENT)
    return pv_op_context_fail (context, error, _ ("a filter cannot have the shape %s"),
                               PV_SHAPE_TEXT (&filter));
  if (!describe_window (context, filter.dim, strides, &conv->window, error))
    return FALSE;

  channels = conv->window.channels;
  depth = filter.dim[2];
  if (context->op->variant == DEPTHWISE && pv_dim_merge (&channels, depth))
    {
      conv->groups = channels;
      conv->out_channels = pv_dim_multiply (filter.dim[3], channels);
      return TRUE;
    }
  if (context->op->variant == DENSE && makes_whole_groups (channels, depth, filter.dim[3]))
    {
      conv->groups = channels / depth;
      conv->out_channels = filter.dim[3];
      return TRUE;
    }
  return pv_op_context_fail (context, error, _ ("a filter of shape %s does not suit the channels of %s"),
                             PV_SHAPE_TEXT (&filter), PV_SHAPE_TEXT (&context->in[0]->shape));
}

static gboolean
infer_conv (const PvOpContext *context, GError **error)
{
  PvConv conv;

  if (!describe_conv (context, &conv, error))
    return FALSE;
  set_result_shape (context, &conv.window, conv.out_channels);
  return TRUE;
}

static gboolean
lower_conv (const PvLowering *self, GError **error)
{
  PvOperand image = get_image (self);
  PvShape shape;
  PvConv conv;

  if (!describe_conv (&self->context, &conv, error))
    return FALSE;
  shape = get_result_shape (&conv.window, conv.out_channels);
  image = pv_operand_is_empty (&image)
              ? pv_emit_filled (self->program, image.dtype, &shape, 0)
              : pv_emit_primitive (self->program, (PvPrimitive){ .kind = PV_PRIMITIVE_CONV, .conv = conv },
                                   image.dtype, &shape, &image, &self->in[1]);
  set_result (self, &image);
  return TRUE;
}

/* @depth is how many neighbouring channels become one. TensorFlow pools over those or over pixels, never
 * both. */
static gboolean
describe_pool (const PvOpContext *context, PvPool *pool, gint64 *depth, GError **error)
{
  gint64 taps[RANK], strides[RANK];

  if (!read_list (context, "ksize", 1, 1, taps, error)
      || !read_list (context, "strides", 1, 1, strides, error)
      || !describe_window (context, &taps[ROWS], strides, &pool->window, error))
    return FALSE;

  pool->reducer = context->op->reducer;
  *depth = taps[CHANNELS];
  if (taps[BATCH] != 1 || strides[BATCH] != 1)
    return pv_op_context_refuse (context, error, _ ("ksize and strides must be 1 for the batch"));
  if (*depth != strides[CHANNELS]
      || (*depth > 1
          && (pool->reducer != PV_REDUCER_MAX || taps[ROWS] * taps[COLUMNS] > 1
              || MAX (pool->window.channels, 0) % *depth != 0)))
    return pv_op_context_refuse (
        context, error,
        _ ("ksize and strides must be 1 for the channels, unless a MaxPool splits those evenly and pools over nothing else"));
  return TRUE;
}

static gboolean
infer_pool (const PvOpContext *context, GError **error)
{
  PvPool pool;
  gint64 depth;

  if (!describe_pool (context, &pool, &depth, error))
    return FALSE;
  set_result_shape (context, &pool.window,
                    pool.window.channels < 0 ? PV_UNKNOWN : pool.window.channels / depth);
  return TRUE;
}

static gboolean
lower_pool (const PvLowering *self, GError **error)
{
  PvOperand image = get_image (self);
  PvShape shape;
  PvPool pool;
  gint64 depth;

  if (!describe_pool (&self->context, &pool, &depth, error))
    return FALSE;
  if (pv_operand_is_empty (&image))
    return pv_op_context_fail (&self->context, error, _ ("an empty image has nothing to pool"));
  if (depth > 1)
    {
      pool.window.channels /= depth;
      image.shape = (PvShape){ .rank = 2, .dim = { pv_shape_count (&image.shape) / depth, depth } };
      image = pv_emit_reduce (self->program, pool.reducer, &image, 1u << 1);
    }
  shape = get_result_shape (&pool.window, pool.window.channels);
  image = pv_emit_primitive (self->program, (PvPrimitive){ .kind = PV_PRIMITIVE_POOL, .pool = pool },
                             image.dtype, &shape, &image, NULL);
  set_result (self, &image);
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
  return item->kind == PV_VALUE_INT && item->i >= 1 && item->i <= MAX_EXTENT ? item->i : PV_UNKNOWN;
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
  if (!g_str_equal (padding, "VALID") || n_taps < 1 || n_taps > MAX_EXTENT || dilation == PV_UNKNOWN)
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

static gboolean
has_only_ones (const PvNode *node, const char *attr)
{
  const PvValue *list = pv_node_get_attr_of_kind (node, attr, PV_VALUE_LIST);

  for (guint i = 0; list && i < list->length; i++)
    if (list->items[i].kind == PV_VALUE_INT && list->items[i].i != 1)
      return FALSE;
  return TRUE;
}

/* @source and @result are shaped like what the forward pass reads and writes. */
static void
count_convolution (const PvOpContext *context, PvWork *work, const PvTensorInfo *source,
                   const PvTensorInfo *filter, const PvTensorInfo *result)
{
  gboolean has_channels_first =
      g_str_has_prefix (pv_node_get_string (context->node, "data_format", ""), "NC");
  gboolean is_grouped = pv_shape_guess_dim (&source->shape, has_channels_first ? 1 : -1)
                        > pv_shape_guess_dim (&filter->shape, -2);
  gboolean is_wide =
      pv_shape_guess_dim (&filter->shape, 0) >= 3 && pv_shape_guess_dim (&filter->shape, 1) >= 3;
  gboolean is_dense = has_only_ones (context->node, "strides") && has_only_ones (context->node, "dilations");

  pv_work_count_convolution (work, filter, result);
  work->has_shortcut = work->kind == PV_WORK_CONVOLUTION && is_wide && is_dense && !is_grouped;
}

static void
refine_convolution (const PvOpContext *context, PvWork *work)
{
  count_convolution (context, work, pv_work_get_input (context, 0), pv_work_get_input (context, 1),
                     pv_work_get_output (context));
}

static void
refine_input_gradient (const PvOpContext *context, PvWork *work)
{
  count_convolution (context, work, pv_work_get_output (context), pv_work_get_input (context, 1),
                     pv_work_get_input (context, 2));
}

static void
refine_filter_gradient (const PvOpContext *context, PvWork *work)
{
  count_convolution (context, work, pv_work_get_input (context, 0), pv_work_get_output (context),
                     pv_work_get_input (context, 2));
}

static const PvOpCost pool_cost = { .kind = PV_WORK_POOL, .refine = refine_pool };
static const PvOpCost convolution_cost = { .kind = PV_WORK_CONVOLUTION, .refine = refine_convolution };
static const PvOpCost depthwise_cost = { .kind = PV_WORK_DEPTHWISE, .refine = refine_convolution };
static const PvOpCost input_gradient_cost = { .kind = PV_WORK_CONVOLUTION, .refine = refine_input_gradient };
static const PvOpCost filter_gradient_cost = { .kind = PV_WORK_CONVOLUTION,
                                               .refine = refine_filter_gradient };
static const PvOpCost depthwise_input_gradient_cost = { .kind = PV_WORK_DEPTHWISE,
                                                        .refine = refine_input_gradient };
static const PvOpCost depthwise_filter_gradient_cost = { .kind = PV_WORK_DEPTHWISE,
                                                         .refine = refine_filter_gradient };

#define ONE                      \
  {                              \
    .kind = PV_VALUE_INT, .i = 1 \
  }
#define TWO                      \
  {                              \
    .kind = PV_VALUE_INT, .i = 2 \
  }
#define STEPS(key, list, required)                                                      \
  {                                                                                     \
    .name = (key), .value = { .kind = PV_VALUE_LIST, .length = RANK, .items = (list) }, \
    .is_required = (required)                                                           \
  }
#define PADDING(allowed)                                                                            \
  {                                                                                                 \
    .name = "padding", .value = PV_STRING_VALUE ("SAME"), .choices = (allowed), .is_required = TRUE \
  }

static const PvValue ones[] = { ONE, ONE, ONE, ONE };
static const PvValue twos[] = { ONE, TWO, TWO, ONE };

static const PvOpAttr conv_attrs[] = {
  STEPS ("strides", ones, TRUE),
  PADDING ("SAME VALID EXPLICIT"),
  PV_LIST_ATTR ("explicit_paddings"),
  STEPS ("dilations", ones, FALSE),
  PV_FORMAT_ATTR,
  { 0 },
};
static const PvOpAttr max_pool_attrs[] = {
  STEPS ("ksize", twos, TRUE),
  STEPS ("strides", twos, TRUE),
  PADDING ("SAME VALID EXPLICIT"),
  PV_LIST_ATTR ("explicit_paddings"),
  PV_FORMAT_ATTR,
  { 0 },
};
static const PvOpAttr avg_pool_attrs[] = {
  STEPS ("ksize", twos, TRUE), STEPS ("strides", twos, TRUE), PADDING ("SAME VALID"), PV_FORMAT_ATTR, { 0 },
};

const PvOp pv_window_ops[] = {
  { .name = "Conv2D",
    .infer = infer_conv,
    .cost = &convolution_cost,
    .lower = lower_conv,
    .dtypes = PV_NUMBERS,
    .variant = DENSE,
    .summary = N_ ("Slides a filter of shape [rows, columns, in, out] over a batch of images."),
    .attrs = conv_attrs },
  { .name = "DepthwiseConv2dNative",
    .infer = infer_conv,
    .cost = &depthwise_cost,
    .lower = lower_conv,
    .dtypes = PV_FLOATS,
    .variant = DEPTHWISE,
    .summary = N_ ("Slides filters of its own over each channel of a batch of images."),
    .attrs = conv_attrs },
  { .name = "MaxPool",
    .infer = infer_pool,
    .cost = &pool_cost,
    .lower = lower_pool,
    .dtypes = PV_NUMBERS,
    .reducer = PV_REDUCER_MAX,
    .summary = N_ ("Keeps the largest element of each window."),
    .attrs = max_pool_attrs },
  { .name = "AvgPool",
    .infer = infer_pool,
    .cost = &pool_cost,
    .lower = lower_pool,
    .dtypes = PV_FLOATS,
    .reducer = PV_REDUCER_MEAN,
    .summary = N_ ("Takes the mean of each window, leaving the padding out."),
    .attrs = avg_pool_attrs },

  { .name = "Conv3D", .infer = infer_volume_convolution, .cost = &convolution_cost },
  { .name = "AvgPool3D MaxPool3D", .infer = infer_any_pool, .cost = &pool_cost, .rank = 5 },
  { .name = "MaxPoolWithArgmax", .infer = infer_any_pool, .cost = &pool_cost, .rank = 4 },
  { .name = "ExtractImagePatches", .infer = infer_patches },
  { .name = "Conv2DBackpropInputV2", .infer = pv_infer_like, .cost = &input_gradient_cost, .input = 0 },
  { .name = "Conv2DBackpropFilterV2", .infer = pv_infer_like, .cost = &filter_gradient_cost, .input = 1 },
  { .name = "Conv2DBackpropInput Conv3DBackpropInputV2",
    .infer = pv_infer_spelled,
    .cost = &input_gradient_cost,
    .input = 0 },
  { .name = "DepthwiseConv2dNativeBackpropInput",
    .infer = pv_infer_spelled,
    .cost = &depthwise_input_gradient_cost,
    .input = 0 },
  { .name = "Conv2DBackpropFilter Conv3DBackpropFilterV2",
    .infer = pv_infer_spelled,
    .cost = &filter_gradient_cost,
    .input = 1 },
  { .name = "DepthwiseConv2dNativeBackpropFilter",
    .infer = pv_infer_spelled,
    .cost = &depthwise_filter_gradient_cost,
    .input = 1 },
  { .name = "_FusedConv2D", .infer = pv_infer_unknown, .cost = &convolution_cost },
  { 0 },
};
