#include "core/frameworks/tensorflow/ops/pv-window.h"

/* The axes as the primitives have them. */
enum
{
  BATCH,
  ROWS,
  COLUMNS,
  CHANNELS,
  RANK,
};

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
      if (numbers[i] < least || numbers[i] > PV_MAX_EXTENT)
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

PvShape
pv_window_get_result_shape (const PvWindowing *window, gint64 channels)
{
  return (PvShape){ .rank = RANK, .dim = { window->batch, window->rows.out, window->columns.out, channels } };
}

void
pv_window_set_result_shape (const PvOpContext *context, const PvWindowing *window, gint64 channels)
{
  PvShape ours = pv_window_get_result_shape (window, channels);

  context->out[0].shape.rank = RANK;
  for (int i = 0; i < RANK; i++)
    context->out[0].shape.dim[get_axes (context)[i]] = ours.dim[i];
}

PvOperand
pv_window_take_image (const PvLowering *self, guint input)
{
  return pv_emit_transpose (self->program, &self->in[input], get_axes (&self->context));
}

void
pv_window_give_image (const PvLowering *self, const PvOperand *image)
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
gboolean
pv_window_describe_conv (const PvOpContext *context, PvConv *conv, GError **error)
{
  gint64 strides[RANK], channels, depth;
  PvShape filter;

  if (!pv_op_context_read_ranked (context, 1, "filter", RANK, &filter, error)
      || !read_spatial_list (context, "strides", 1, 1, strides, error))
    return FALSE;
  if (filter.dim[0] == 0 || filter.dim[1] == 0 || filter.dim[2] == 0
      || MAX (filter.dim[0], filter.dim[1]) > PV_MAX_EXTENT)
    return pv_op_context_fail (context, error, _ ("a filter cannot have the shape %s"),
                               PV_SHAPE_TEXT (&filter));
  if (!describe_window (context, filter.dim, strides, &conv->window, error))
    return FALSE;

  channels = conv->window.channels;
  depth = filter.dim[2];
  if (context->op->variant == PV_CONV_DEPTHWISE && pv_dim_merge (&channels, depth))
    {
      conv->groups = channels;
      conv->out_channels = pv_dim_multiply (filter.dim[3], channels);
      return TRUE;
    }
  if (context->op->variant == PV_CONV_DENSE && makes_whole_groups (channels, depth, filter.dim[3]))
    {
      conv->groups = channels / depth;
      conv->out_channels = filter.dim[3];
      return TRUE;
    }
  return pv_op_context_fail (context, error, _ ("a filter of shape %s does not suit the channels of %s"),
                             PV_SHAPE_TEXT (&filter), PV_SHAPE_TEXT (&context->in[0]->shape));
}

/* @depth is how many neighbouring channels become one. TensorFlow pools over those or over pixels, never
 * both. */
gboolean
pv_window_describe_pool (const PvOpContext *context, PvPool *pool, gint64 *depth, GError **error)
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
has_only_ones (const PvNode *node, const char *attr)
{
  const PvValue *list = pv_node_get_attr_of_kind (node, attr, PV_VALUE_LIST);

  for (guint i = 0; list && i < list->length; i++)
    if (list->items[i].kind == PV_VALUE_INT && list->items[i].i != 1)
      return FALSE;
  return TRUE;
}

/* @source and @result are shaped like what the forward pass reads and writes. */
void
pv_window_count_convolution (const PvOpContext *context, PvWork *work, const PvTensorInfo *source,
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

const PvOpAttr pv_conv_attrs[] = {
  STEPS ("strides", ones, TRUE),
  PADDING ("SAME VALID EXPLICIT"),
  PV_LIST_ATTR ("explicit_paddings"),
  STEPS ("dilations", ones, FALSE),
  PV_FORMAT_ATTR,
  { 0 },
};
const PvOpAttr pv_max_pool_attrs[] = {
  STEPS ("ksize", twos, TRUE),
  STEPS ("strides", twos, TRUE),
  PADDING ("SAME VALID EXPLICIT"),
  PV_LIST_ATTR ("explicit_paddings"),
  PV_FORMAT_ATTR,
  { 0 },
};
const PvOpAttr pv_average_pool_attrs[] = {
  STEPS ("ksize", twos, TRUE), STEPS ("strides", twos, TRUE), PADDING ("SAME VALID"), PV_FORMAT_ATTR, { 0 },
};
