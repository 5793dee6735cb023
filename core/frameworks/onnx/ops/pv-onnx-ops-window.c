/* Convolutions, pools and the other ops on images and signals. Their tensors start with a batch and channels.
 */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

#define N_LEADING_AXES 2

/* Sizes up to this can be multiplied and added without care. */
#define MAX_EXTENT G_MAXINT32

/* A node's window along one of the axes of its image. */
typedef struct
{
  PvWindowAxis axis;
  PvWindowPadding padding;
} Window;

/* @filter is NULL for a pool. */
static gboolean
read_window (const PvOpContext *context, const PvShape *image, const PvShape *filter, int axis,
             Window *window, GError **error)
{
  const PvNode *node = context->node;
  const char *auto_pad = pv_node_get_string (node, "auto_pad", "NOTSET");
  guint index = (guint) (axis - N_LEADING_AXES);
  guint n_axes = (guint) (image->rank - N_LEADING_AXES);

  window->axis = (PvWindowAxis){
    .in = image->dim[axis],
    .taps = pv_onnx_node_get_int_at (node, "kernel_shape", index, filter ? filter->dim[axis] : PV_UNKNOWN),
    .stride = pv_onnx_node_get_int_at (node, "strides", index, 1),
    .dilation = pv_onnx_node_get_int_at (node, "dilations", index, 1),
  };
  window->padding = (PvWindowPadding){
    .is_same = g_str_has_prefix (auto_pad, "SAME"),
    .rounds_up = pv_node_get_int (node, "ceil_mode", 0) != 0,
  };
  if (!g_str_equal (auto_pad, "VALID"))
    {
      window->padding.before = pv_onnx_node_get_int_at (node, "pads", index, 0);
      window->padding.after = pv_onnx_node_get_int_at (node, "pads", n_axes + index, 0);
    }

  if (MIN (window->axis.stride, window->axis.dilation) < 1 || window->axis.taps < PV_UNKNOWN
      || window->axis.taps == 0 || MIN (window->padding.before, window->padding.after) < 0
      || MAX (window->axis.taps, MAX (window->axis.stride, window->axis.dilation)) > MAX_EXTENT
      || MAX (window->padding.before, window->padding.after) > MAX_EXTENT)
    return pv_op_context_fail (context, error, _ ("the window along axis %d has a size that is out of range"),
                               axis);
  return TRUE;
}

/* Gives both shapes the rank that either has. */
static gboolean
read_image (const PvOpContext *context, PvShape *image, PvShape *filter, GError **error)
{
  *image = context->in[0]->shape;
  if (filter)
    {
      *filter = context->in[context->op->input]->shape;
      pv_shape_set_rank (image, filter->rank);
      pv_shape_set_rank (filter, image->rank);
    }
  if (filter && filter->rank != image->rank)
    return pv_op_context_fail (context, error, _ ("a filter cannot have the shape %s"),
                               PV_SHAPE_TEXT (filter));
  if (image->rank != PV_UNKNOWN && image->rank <= N_LEADING_AXES)
    return pv_op_context_fail (context, error, _ ("an image cannot have the shape %s"),
                               PV_SHAPE_TEXT (image));
  return TRUE;
}

static gboolean
slide_window (const PvOpContext *context, PvShape *image, const PvShape *filter, GError **error)
{
  for (int axis = N_LEADING_AXES; axis < image->rank; axis++)
    {
      Window window;

      if (!read_window (context, image, filter, axis, &window, error))
        return FALSE;
      if (!pv_fit_window (context, &window.axis, window.padding, error))
        return FALSE;
      image->dim[axis] = window.axis.out;
    }
  return TRUE;
}

/* The row's input is the filter. */
static gboolean
infer_conv (const PvOpContext *context, GError **error)
{
  PvShape image;
  PvShape filter;

  if (!read_image (context, &image, &filter, error))
    return FALSE;
  if (!slide_window (context, &image, &filter, error))
    return FALSE;
  image.dim[1] = filter.dim[0];
  context->out[0].shape = image;
  return TRUE;
}

static gint64
spread_window (const PvOpContext *context, const Window *window, guint index)
{
  const PvWindowAxis *axis = &window->axis;
  double extra = (double) pv_onnx_node_get_int_at (context->node, "output_padding", index, 0);

  if (index < pv_onnx_node_count_items (context->node, "output_shape"))
    return pv_onnx_to_size (
        (double) pv_onnx_node_get_int_at (context->node, "output_shape", index, PV_UNKNOWN));
  if (window->padding.is_same)
    return pv_dim_multiply (axis->in, axis->stride);
  if (axis->in == PV_UNKNOWN || axis->taps == PV_UNKNOWN)
    return PV_UNKNOWN;
  return pv_onnx_to_size (
      (double) (axis->in - 1) * (double) axis->stride + extra
      + (double) ((axis->taps - 1) * axis->dilation + 1 - window->padding.before - window->padding.after));
}

static gboolean
infer_conv_transpose (const PvOpContext *context, GError **error)
{
  PvShape image;
  PvShape filter;

  if (!read_image (context, &image, &filter, error))
    return FALSE;
  for (int axis = N_LEADING_AXES; axis < image.rank; axis++)
    {
      Window window;

      if (!read_window (context, &image, &filter, axis, &window, error))
        return FALSE;
      image.dim[axis] = spread_window (context, &window, (guint) (axis - N_LEADING_AXES));
    }
  image.dim[1] =
      pv_dim_multiply (filter.dim[1], MAX (pv_node_get_int (context->node, "group", 1), PV_UNKNOWN));
  context->out[0].shape = image;
  return TRUE;
}

static gboolean
infer_pool (const PvOpContext *context, GError **error)
{
  PvShape image;

  if (!read_image (context, &image, NULL, error))
    return FALSE;
  if (!slide_window (context, &image, NULL, error))
    return FALSE;
  pv_onnx_set_shape (context, 0, image);
  pv_onnx_set_shape (context, 1, image);
  return TRUE;
}

static gboolean
infer_global_pool (const PvOpContext *context, GError **error)
{
  PvShape image = context->in[0]->shape;

  if (pv_node_get_int (context->node, "channels_last", 0))
    return TRUE;
  for (int axis = N_LEADING_AXES; axis < image.rank; axis++)
    image.dim[axis] = 1;
  context->out[0].shape = image;
  return TRUE;
}

/* The grid has a point for each pixel of the result. */
static gboolean
infer_grid_sample (const PvOpContext *context, GError **error)
{
  const PvShape *grid = &context->in[1]->shape;
  PvShape shape = PV_SHAPE (pv_onnx_get_dim (context, 0, 0), pv_onnx_get_dim (context, 0, 1));

  if (grid->rank <= N_LEADING_AXES)
    return TRUE;
  pv_shape_append (&shape, grid, 1, grid->rank - 1);
  context->out[0].shape = shape;
  return TRUE;
}

static gboolean
infer_roi_align (const PvOpContext *context, GError **error)
{
  context->out[0].shape = PV_SHAPE (pv_onnx_get_dim (context, 1, 0), pv_onnx_get_dim (context, 0, 1),
                                    MAX (pv_node_get_int (context->node, "output_height", 1), PV_UNKNOWN),
                                    MAX (pv_node_get_int (context->node, "output_width", 1), PV_UNKNOWN));
  return TRUE;
}

/* Upsample had its scales in an attribute, and until opset 11 they were the second input. */
static gint64
scale_dim (const PvOpContext *context, gint64 size, guint index)
{
  const PvValue *listed = pv_onnx_node_get_item (context->node, "scales", index, PV_VALUE_FLOAT);
  double scale = pv_onnx_get_number (pv_op_context_find_input (context, context->n_in == 2 ? 1 : 2), index);

  if (size == PV_UNKNOWN)
    return PV_UNKNOWN;
  return pv_onnx_to_size ((double) ((listed ? listed->f : (float) scale) * (float) size));
}

static gboolean
infer_resize (const PvOpContext *context, GError **error)
{
  PvTensorInfo sizes = pv_onnx_read_list (context, "sizes", 3);
  guint n_named = pv_onnx_node_count_items (context->node, "axes");
  PvShape shape = context->in[0]->shape;

  pv_shape_set_rank (&context->out[0].shape, shape.rank);
  if (shape.rank == PV_UNKNOWN
      || !g_str_equal (pv_node_get_string (context->node, "keep_aspect_ratio_policy", "stretch"), "stretch"))
    return TRUE;

  for (guint i = 0; i < (n_named > 0 ? n_named : (guint) shape.rank); i++)
    {
      gint64 named = MAX (pv_onnx_node_get_int_at (context->node, "axes", i, i), PV_NO_VALUE + 1);
      int axis;

      if (!pv_op_context_find_axis (context, named, shape.rank, &axis, error))
        return FALSE;
      shape.dim[axis] = sizes.shape.dim[0] != 0 ? pv_tensor_info_get_size (&sizes, i)
                                                : scale_dim (context, shape.dim[axis], i);
    }
  context->out[0].shape = shape;
  return TRUE;
}

/* Each frame gives complex numbers, of which a real signal needs only half. */
static gboolean
infer_stft (const PvOpContext *context, GError **error)
{
  const PvTensorInfo *given_length = pv_op_context_find_input (context, 3);
  gint64 length = given_length ? pv_tensor_info_get_size (given_length, 0) : pv_onnx_get_dim (context, 2, 0);
  gint64 n_samples = pv_onnx_get_dim (context, 0, 1);
  gint64 n_steps = PV_UNKNOWN;
  gint64 n_bins = length;

  if (length != PV_UNKNOWN && n_samples >= length)
    n_steps = pv_onnx_divide (n_samples - length, pv_tensor_info_get_size (context->in[1], 0));
  if (pv_node_get_int (context->node, "onesided", 1))
    n_bins = pv_dim_add (pv_onnx_divide (length, 2), 1);
  context->out[0].shape = PV_SHAPE (pv_onnx_get_dim (context, 0, 0), pv_dim_add (n_steps, 1), n_bins, 2);
  return TRUE;
}

static gboolean
has_only_ones (const PvNode *node, const char *attr)
{
  for (guint i = 0; i < pv_onnx_node_count_items (node, attr); i++)
    if (pv_onnx_node_get_int_at (node, attr, i, 1) != 1)
      return FALSE;
  return TRUE;
}

/* Each element of @image takes the taps of one row of the filter. */
static void
count_taps (const PvOpContext *context, const PvTensorInfo *image, PvWork *work)
{
  const PvTensorInfo *filter = pv_work_get_input (context, context->op->input);
  gboolean is_grouped = pv_node_get_int (context->node, "group", 1) > 1;
  gboolean is_wide =
      pv_shape_guess_dim (&filter->shape, 2) >= 3 && pv_shape_guess_dim (&filter->shape, 3) >= 3;
  gboolean is_dense = has_only_ones (context->node, "strides") && has_only_ones (context->node, "dilations");

  work->operations = 2 * pv_tensor_info_guess_count (image) * pv_tensor_info_guess_count (filter)
                     / MAX (pv_shape_guess_dim (&filter->shape, 0), 1);
  work->has_shortcut = is_wide && is_dense && !is_grouped;
  if (is_grouped && pv_shape_guess_dim (&filter->shape, 1) == 1)
    work->kind = PV_WORK_DEPTHWISE;
}

static void
refine_conv (const PvOpContext *context, PvWork *work)
{
  count_taps (context, pv_work_get_output (context), work);
}

static void
refine_conv_transpose (const PvOpContext *context, PvWork *work)
{
  count_taps (context, pv_work_get_input (context, 0), work);
}

static void
refine_pool (const PvOpContext *context, PvWork *work)
{
  work->operations = pv_tensor_info_guess_count (pv_work_get_output (context));
  for (guint i = 0; i < MIN (pv_onnx_node_count_items (context->node, "kernel_shape"), PV_MAX_RANK); i++)
    work->operations *= (double) MAX (pv_onnx_node_get_int_at (context->node, "kernel_shape", i, 1), 1);
}

static const PvOpCost conv_cost = { .kind = PV_WORK_CONVOLUTION, .refine = refine_conv };
static const PvOpCost conv_transpose_cost = { .kind = PV_WORK_CONVOLUTION, .refine = refine_conv_transpose };
static const PvOpCost pool_cost = { .kind = PV_WORK_POOL, .refine = refine_pool };
static const PvOpCost interpolation_cost = { .kind = PV_WORK_OTHER, .operations_per_element = 8 };

const PvOp pv_onnx_window_ops[] = {
  { .name = "Conv ConvInteger DeformConv com.microsoft.FusedConv",
    .infer = infer_conv,
    .cost = &conv_cost,
    .input = 1 },
  { .name = "QLinearConv", .infer = infer_conv, .cost = &conv_cost, .input = 3 },
  { .name = "ConvTranspose", .infer = infer_conv_transpose, .cost = &conv_transpose_cost, .input = 1 },
  { .name = "AveragePool LpPool MaxPool", .infer = infer_pool, .cost = &pool_cost },
  { .name = "GlobalAveragePool GlobalLpPool GlobalMaxPool com.microsoft.QLinearGlobalAveragePool",
    .infer = infer_global_pool },
  { .name = "Resize Upsample", .infer = infer_resize, .cost = &interpolation_cost },
  { .name = "GridSample com.microsoft.GridSample", .infer = infer_grid_sample, .cost = &interpolation_cost },
  { .name = "RoiAlign", .infer = infer_roi_align, .cost = &pv_cost_intricate },
  { .name = "STFT", .infer = infer_stft, .cost = &pv_cost_intricate },
  { 0 },
};
