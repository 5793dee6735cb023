#include "core/frameworks/onnx/ops/pv-onnx-window.h"

/* Sizes up to this can be multiplied and added without care. */
#define MAX_EXTENT G_MAXINT32

#define MAX_LISTED_PIXELS (1 << 26)

gboolean
pv_onnx_read_image (const PvOpContext *context, PvShape *image, PvShape *filter, GError **error)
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
  if (image->rank != PV_UNKNOWN && image->rank <= PV_ONNX_N_LEADING_AXES)
    return pv_op_context_fail (context, error, _ ("an image cannot have the shape %s"),
                               PV_SHAPE_TEXT (image));
  return TRUE;
}

static gboolean
is_in_range (const PvWindowAxis *axis, const PvWindowPadding *padding)
{
  if (MIN (axis->stride, axis->dilation) < 1 || axis->taps < PV_UNKNOWN || axis->taps == 0
      || MIN (padding->before, padding->after) < 0)
    return FALSE;
  return MAX (axis->taps, MAX (axis->stride, axis->dilation)) <= MAX_EXTENT
         && MAX (padding->before, padding->after) <= MAX_EXTENT;
}

gboolean
pv_onnx_read_window (const PvOpContext *context, const PvShape *image, const PvShape *filter,
                     PvOnnxWindow *window, GError **error)
{
  const PvNode *node = context->node;
  const char *auto_pad = pv_node_get_string (node, "auto_pad", "NOTSET");

  *window = (PvOnnxWindow){ .n_axes = MAX (image->rank - PV_ONNX_N_LEADING_AXES, 0) };
  for (guint i = 0; i < (guint) window->n_axes; i++)
    {
      guint axis = i + PV_ONNX_N_LEADING_AXES;

      window->axes[i] = (PvWindowAxis){
        .in = image->dim[axis],
        .taps = pv_onnx_node_get_int_at (node, "kernel_shape", i, filter ? filter->dim[axis] : PV_UNKNOWN),
        .stride = pv_onnx_node_get_int_at (node, "strides", i, 1),
        .dilation = pv_onnx_node_get_int_at (node, "dilations", i, 1),
      };
      window->paddings[i].is_same = g_str_has_prefix (auto_pad, "SAME");
      window->paddings[i].rounds_up = pv_onnx_has_flag (context, "ceil_mode");
      if (!g_str_equal (auto_pad, "VALID"))
        {
          window->paddings[i].before = pv_onnx_node_get_int_at (node, "pads", i, 0);
          window->paddings[i].after = pv_onnx_node_get_int_at (node, "pads", (guint) window->n_axes + i, 0);
        }
      if (!is_in_range (&window->axes[i], &window->paddings[i]))
        return pv_op_context_fail (
            context, error, _ ("the window along axis %d has a size that is out of range"), (int) axis);
    }
  return TRUE;
}

/* Padding that is worked out has its odd one at the end, unless the node wants that lower. */
static void
share_padding (const PvOpContext *context, PvWindowAxis *axis, PvWindowPadding *padding)
{
  gint64 total = MAX ((axis->out - 1) * axis->stride + (axis->taps - 1) * axis->dilation + 1 - axis->in, 0);

  if (g_str_equal (pv_node_get_string (context->node, "auto_pad", ""), "SAME_LOWER"))
    axis->padding = total - total / 2;
  padding->before = axis->padding;
  padding->after = total - axis->padding;
}

gboolean
pv_onnx_slide_window (const PvOpContext *context, PvShape *image, const PvShape *filter, PvOnnxWindow *window,
                      GError **error)
{
  if (!pv_onnx_read_window (context, image, filter, window, error))
    return FALSE;

  for (int i = 0; i < window->n_axes; i++)
    {
      if (!pv_fit_window (context, &window->axes[i], window->paddings[i], error))
        return FALSE;
      if (window->paddings[i].is_same && window->axes[i].in <= MAX_EXTENT)
        share_padding (context, &window->axes[i], &window->paddings[i]);
      image->dim[PV_ONNX_N_LEADING_AXES + i] = window->axes[i].out;
    }
  return TRUE;
}

PvWindowing
pv_onnx_window_get_plane (const PvOnnxWindow *self, gint64 batch, gint64 channels)
{
  return (PvWindowing){
    .batch = batch,
    .channels = channels,
    .rows = self->n_axes > 1 ? self->axes[self->n_axes - 2] : PV_SINGLE_POSITION,
    .columns = self->axes[self->n_axes - 1],
  };
}

static gint64
find_pixel (const PvOnnxWindow *self, gint64 position, gint64 tap)
{
  gint64 pixel = 0;
  gint64 stride = 1;

  for (int i = self->n_axes; i-- > 0;)
    {
      const PvWindowAxis *axis = &self->axes[i];
      gint64 place = position % axis->out * axis->stride + tap % axis->taps * axis->dilation - axis->padding;

      if (place < 0 || place >= axis->in)
        return -1;
      pixel += place * stride;
      stride *= axis->in;
      position /= axis->out;
      tap /= axis->taps;
    }
  return pixel;
}

GArray *
pv_onnx_window_list_pixels (const PvOnnxWindow *self, const PvOpContext *context, GError **error)
{
  gint64 n_positions = 1;
  gint64 n_taps = 1;
  GArray *pixels;

  for (int i = 0; i < self->n_axes; i++)
    {
      n_positions = pv_dim_multiply (n_positions, self->axes[i].out);
      n_taps = pv_dim_multiply (n_taps, self->axes[i].taps);
    }
  if (n_positions < 0 || n_taps < 0 || (double) n_positions * (double) n_taps > MAX_LISTED_PIXELS)
    {
      pv_node_set_error (context->node, error, PV_ERROR_UNSUPPORTED,
                         _ ("its windows cover more than %d places"), MAX_LISTED_PIXELS);
      return NULL;
    }

  pixels = g_array_new (FALSE, FALSE, sizeof (gint64));
  for (gint64 i = 0; i < n_positions * n_taps; i++)
    g_array_append_vals (pixels, &(gint64){ find_pixel (self, i / n_taps, i % n_taps) }, 1);
  return pixels;
}
