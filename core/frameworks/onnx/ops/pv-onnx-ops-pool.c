/* Pools, and the ops that spread windows out again. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"
#include "core/frameworks/onnx/ops/pv-onnx-window.h"

static gboolean
describe_pool (const PvOpContext *context, PvOnnxWindow *window, GError **error)
{
  PvShape image;

  if (!pv_onnx_read_image (context, &image, NULL, error)
      || !pv_onnx_slide_window (context, &image, NULL, window, error))
    return FALSE;
  pv_onnx_set_shape (context, 0, image);
  pv_onnx_set_shape (context, 1, image);
  return TRUE;
}

static gboolean
infer_pool (const PvOpContext *context, GError **error)
{
  PvOnnxWindow window;

  return describe_pool (context, &window, error);
}

static gboolean
read_pool (const PvLowering *self, PvOnnxWindow *window, GError **error)
{
  if (pv_onnx_node_count_items (self->context.node, "kernel_shape") + PV_ONNX_N_LEADING_AXES
      != (guint) self->in[0].shape.rank)
    return pv_op_context_fail (&self->context, error, _ ("kernel_shape does not suit the shape %s"),
                               PV_SHAPE_TEXT (&self->context.in[0]->shape));
  if (pv_operand_is_empty (&self->in[0]))
    return pv_op_context_fail (&self->context, error, _ ("an empty image has nothing to pool"));
  return describe_pool (&self->context, window, error);
}

/* @image has its channels last. Any axes before the last two are pooled one at a time. */
static PvOperand
emit_pool (const PvLowering *self, PvReducer reducer, const PvOnnxWindow *window, const PvOperand *image)
{
  PvShape shape = pv_lowering_arrange_shape (self, &self->context.out[0].shape);
  int n_outer = MAX (window->n_axes - 2, 0);
  PvPool pool = {
    .window = pv_onnx_window_get_plane (window, pv_shape_count_range (&shape, 0, 1 + n_outer),
                                        pv_shape_get_dim (&shape, -1)),
    .reducer = reducer,
  };
  PvOperand x = *image;

  for (int i = 0; i < n_outer; i++)
    x = pv_emit_pool_along (self->program, reducer, &x, 1 + i, &window->axes[i]);
  return pv_emit_primitive (self->program, (PvPrimitive){ .kind = PV_PRIMITIVE_POOL, .pool = pool }, x.dtype,
                            &shape, &x, NULL);
}

/* The pixel that has the same coordinates as @pixel, in an image whose first axis varies fastest. */
static gint64
turn_pixel (const PvOnnxWindow *window, gint64 pixel)
{
  gint64 turned = 0;

  for (int i = window->n_axes; i-- > 0; pixel /= window->axes[i].in)
    turned = turned * window->axes[i].in + pixel % window->axes[i].in;
  return turned;
}

/* A tap in the padding gets the pixel of another tap of its window, which changes no maximum. */
static void
fill_padding (gint64 *pixels, gint64 n_taps)
{
  gint64 first = 0;

  while (first + 1 < n_taps && pixels[first] < 0)
    first++;
  for (gint64 tap = 0; tap < n_taps; tap++)
    if (pixels[tap] < 0)
      pixels[tap] = MAX (pixels[first], 0);
}

/* The second output has the position of each maximum in the flat input. */
static gboolean
give_positions (const PvLowering *self, const PvOnnxWindow *window, const PvOperand *image, GError **error)
{
  PvProgram *program = self->program;
  g_autoptr (GArray) listed = pv_onnx_window_list_pixels (window, &self->context, error);
  const PvShape *shape = &self->out[0].shape;
  gint64 channels = pv_shape_get_dim (shape, -1);
  gint64 n_windows = pv_shape_count_range (shape, 1, shape->rank - 1);
  gint64 n_pixels = pv_shape_count_range (&image->shape, 1, shape->rank - 1);
  PvOperand x = pv_operand_reshape (image, &PV_SHAPE (shape->dim[0], n_pixels, channels));
  PvOperand table, starts;
  gint64 *pixels;
  gint64 n_taps;

  if (!listed)
    return FALSE;
  pixels = (gint64 *) listed->data;
  n_taps = listed->len / n_windows;
  for (gint64 i = 0; i < n_windows; i++)
    fill_padding (pixels + i * n_taps, n_taps);

  x = pv_emit_pick (program, &x, 1, pixels, listed->len);
  x.shape = PV_SHAPE (shape->dim[0], n_windows, n_taps, channels);
  x = pv_emit_reduce (program, PV_REDUCER_ARG_MAX, &x, 1u << 2);
  starts = pv_emit_count (program, n_windows);
  starts = pv_emit_by_scalar (program, PV_SCALAR_MUL, &starts, (double) n_taps);
  starts = pv_operand_along (&starts, 1, x.shape.rank);
  x = pv_emit_binary (program, PV_SCALAR_ADD, &x, &starts);

  for (guint i = 0; i < listed->len && pv_onnx_has_flag (&self->context, "storage_order"); i++)
    pixels[i] = turn_pixel (window, pixels[i]);
  table = pv_emit_integers (program, PV_DTYPE_INT64, &PV_SHAPE (listed->len), pixels);
  x = pv_emit_gather (program, &table, &x, 0, 0);
  starts = pv_emit_count (program, shape->dim[0] * channels);
  starts = pv_emit_by_scalar (program, PV_SCALAR_MUL, &starts, (double) n_pixels);
  starts.shape = PV_SHAPE (shape->dim[0], 1, 1, channels);
  self->out[1] = pv_emit_binary (program, PV_SCALAR_ADD, &x, &starts);
  self->out[1].shape = *shape;
  return TRUE;
}

static gboolean
lower_max_pool (const PvLowering *self, GError **error)
{
  PvOnnxWindow window;
  PvOperand image;

  if (!read_pool (self, &window, error))
    return FALSE;
  image = pv_lowering_take_channels_last (self);
  self->out[0] = emit_pool (self, PV_REDUCER_MAX, &window, &image);
  return self->context.n_out == 1 || give_positions (self, &window, &image, error);
}

/* @sums divided by the taps along the axis with that @index that lie on the image or its padding. */
static PvOperand
divide_by_padded_taps (PvProgram *program, const PvOperand *sums, const PvOnnxWindow *window, int index)
{
  const PvWindowAxis *axis = &window->axes[index];
  gint64 padded = window->paddings[index].before + axis->in + window->paddings[index].after;
  PvOperand n_taps = pv_emit_count (program, axis->out);

  n_taps = pv_emit_by_scalar (program, PV_SCALAR_MUL, &n_taps, (double) axis->stride);
  n_taps = pv_emit_from_scalar (program, PV_SCALAR_SUB, (double) (padded + axis->dilation - 1), &n_taps);
  n_taps = pv_emit_by_scalar (program, PV_SCALAR_DIV, &n_taps, (double) axis->dilation);
  n_taps = pv_emit_by_scalar (program, PV_SCALAR_MIN, &n_taps, (double) axis->taps);
  n_taps = pv_emit_cast (program, &n_taps, sums->dtype);
  n_taps = pv_operand_along (&n_taps, 1 + index, sums->shape.rank);
  return pv_emit_binary (program, PV_SCALAR_DIV, sums, &n_taps);
}

/* Where a dilated window hangs over the padding, ONNX's test and ONNX Runtime count its taps differently. */
static gboolean
has_disputed_taps (const PvOnnxWindow *window)
{
  for (int i = 0; i < window->n_axes; i++)
    {
      const PvWindowAxis *axis = &window->axes[i];
      gint64 last_tap = (axis->out - 1) * axis->stride + (axis->taps - 1) * axis->dilation - axis->padding;

      if (axis->dilation > 1 && last_tap >= axis->in + window->paddings[i].after)
        return TRUE;
    }
  return FALSE;
}

static gboolean
lower_average_pool (const PvLowering *self, GError **error)
{
  gboolean counts_padding = pv_onnx_has_flag (&self->context, "count_include_pad");
  PvOnnxWindow window;
  PvOperand image;

  if (!read_pool (self, &window, error))
    return FALSE;
  if (counts_padding && has_disputed_taps (&window))
    return pv_op_context_refuse (
        &self->context, error,
        _ ("Placeviz does not run it with all of ceil_mode, dilations and count_include_pad"));

  image = pv_lowering_take_channels_last (self);
  self->out[0] = emit_pool (self, counts_padding ? PV_REDUCER_SUM : PV_REDUCER_MEAN, &window, &image);
  for (int i = 0; counts_padding && i < window.n_axes; i++)
    self->out[0] = divide_by_padded_taps (self->program, &self->out[0], &window, i);
  return TRUE;
}

static double
get_exponent (const PvLowering *self)
{
  return pv_onnx_get_real (&self->context, "p", (double) pv_node_get_int (self->context.node, "p", 2));
}

static PvOperand
emit_powers (const PvLowering *self, const PvOperand *x)
{
  PvOperand magnitudes = pv_emit_unary (self->program, PV_SCALAR_ABS, x);

  return pv_emit_by_scalar (self->program, PV_SCALAR_POW, &magnitudes, get_exponent (self));
}

static gboolean
lower_norm_pool (const PvLowering *self, GError **error)
{
  PvOnnxWindow window;
  PvOperand x;

  if (!read_pool (self, &window, error))
    return FALSE;
  x = pv_lowering_take_channels_last (self);
  x = emit_powers (self, &x);
  x = emit_pool (self, PV_REDUCER_SUM, &window, &x);
  self->out[0] = pv_emit_by_scalar (self->program, PV_SCALAR_POW, &x, 1 / get_exponent (self));
  return TRUE;
}

static gboolean
infer_global_pool (const PvOpContext *context, GError **error)
{
  PvShape image = context->in[0]->shape;

  if (pv_node_get_int (context->node, "channels_last", 0))
    return TRUE;
  for (int axis = PV_ONNX_N_LEADING_AXES; axis < image.rank; axis++)
    image.dim[axis] = 1;
  context->out[0].shape = image;
  return TRUE;
}

/* A sum stands for a norm. */
static gboolean
lower_global_pool (const PvLowering *self, GError **error)
{
  PvReducer reducer = self->context.op->reducer;
  PvOperand x = self->in[0];

  if (!pv_lowering_check_least_rank (self, PV_ONNX_N_LEADING_AXES, error))
    return FALSE;

  if (reducer == PV_REDUCER_SUM)
    x = emit_powers (self, &x);
  x = pv_emit_reduce (
      self->program, reducer, &x,
      pv_lowering_locate_axes (self, pv_onnx_list_axes_from (PV_ONNX_N_LEADING_AXES, x.shape.rank)));
  self->out[0] = reducer == PV_REDUCER_SUM
                     ? pv_emit_by_scalar (self->program, PV_SCALAR_POW, &x, 1 / get_exponent (self))
                     : x;
  return TRUE;
}

/* The smallest image that the first input can have been pooled from. */
static gboolean
measure_unpooled (const PvOpContext *context, PvShape *image, GError **error)
{
  PvOnnxWindow window;

  if (!pv_onnx_read_image (context, image, NULL, error)
      || !pv_onnx_read_window (context, image, NULL, &window, error))
    return FALSE;

  for (int i = 0; i < window.n_axes; i++)
    {
      const PvWindowAxis *axis = &window.axes[i];
      double size = (double) (axis->in - 1) * (double) axis->stride
                    + (double) (axis->taps - window.paddings[i].before - window.paddings[i].after);

      image->dim[PV_ONNX_N_LEADING_AXES + i] =
          MIN (axis->in, axis->taps) < 0 ? PV_UNKNOWN : pv_onnx_to_size (size);
    }
  return TRUE;
}

static gboolean
infer_unpool (const PvOpContext *context, GError **error)
{
  if (pv_op_context_find_input (context, 2))
    return pv_op_context_read_shape (context, 2, &context->out[0].shape, error);
  return measure_unpooled (context, &context->out[0].shape, error);
}

/* ONNX's test and ONNX Runtime disagree on where the indices point in an output of another shape. */
static gboolean
lower_unpool (const PvLowering *self, GError **error)
{
  const PvShape *shape = &self->context.out[0].shape;
  PvOperand zeros = pv_emit_filled (self->program, self->in[0].dtype, &PV_SHAPE (pv_shape_count (shape)), 0);
  PvShape smallest;

  if (!measure_unpooled (&self->context, &smallest, error)
      || !pv_lowering_check_shape (self, 1, "I", &self->in[0].shape, error))
    return FALSE;
  if (!pv_shape_equal (shape, &smallest))
    return pv_op_context_refuse (&self->context, error, _ ("Placeviz runs it only for the output_shape %s"),
                                 PV_SHAPE_TEXT (&smallest));

  self->out[0] = pv_emit_scatter (self->program, (PvScatter){ .op = PV_SCALAR_REPLACE }, &zeros, &self->in[1],
                                  &self->in[0], 0, 0);
  self->out[0].shape = *shape;
  return TRUE;
}

/* Sets @image and @block from the second and third inputs of a Col2Im, each with a batch and channels in
 * front. */
static gboolean
read_columns (const PvOpContext *context, PvShape *image, PvShape *block, GError **error)
{
  if (!pv_op_context_read_shape (context, 1, image, error)
      || !pv_op_context_read_shape (context, 2, block, error))
    return FALSE;
  if (image->rank == 0 || (image->rank != block->rank && MIN (image->rank, block->rank) != PV_UNKNOWN))
    return pv_op_context_fail (context, error, _ ("its blocks do not suit the shape %s"),
                               PV_SHAPE_TEXT (image));

  pv_shape_insert (image, 0, pv_onnx_divide (pv_onnx_get_dim (context, 0, 1), pv_shape_count (block)));
  pv_shape_insert (image, 0, pv_onnx_get_dim (context, 0, 0));
  pv_shape_insert (block, 0, 1);
  pv_shape_insert (block, 0, 1);
  return TRUE;
}

static gboolean
infer_columns (const PvOpContext *context, GError **error)
{
  PvShape block;

  return read_columns (context, &context->out[0].shape, &block, error);
}

/* The input is [batch, channels * taps, windows], and each element is added to the pixel under its tap. */
static gboolean
lower_columns (const PvLowering *self, GError **error)
{
  const PvShape *shape = &self->context.out[0].shape;
  gint64 n_planes = pv_shape_count_range (shape, 0, PV_ONNX_N_LEADING_AXES);
  g_autoptr (GArray) pixels = NULL;
  PvOperand columns, places, sums;
  PvOnnxWindow window;
  PvShape image, block;

  if (!read_columns (&self->context, &image, &block, error)
      || !pv_onnx_slide_window (&self->context, &image, &block, &window, error))
    return FALSE;
  pixels = pv_onnx_window_list_pixels (&window, &self->context, error);
  if (!pixels || !pv_onnx_check_count (self, 0, "input", pv_dim_multiply (n_planes, pixels->len), error))
    return FALSE;

  columns = pv_operand_reshape (
      &self->in[0], &PV_SHAPE (n_planes, pv_shape_count (&block), pixels->len / pv_shape_count (&block)));
  columns = pv_emit_move_axis (self->program, &columns, 1, 2);
  places = pv_emit_integers (self->program, PV_DTYPE_INT64, &PV_SHAPE (pixels->len),
                             (const gint64 *) pixels->data);
  sums = pv_emit_filled (self->program, columns.dtype,
                         &PV_SHAPE (n_planes, pv_shape_count (shape) / n_planes), 0);
  sums = pv_emit_scatter (self->program, (PvScatter){ .op = PV_SCALAR_ADD, .skips_negative = TRUE }, &sums,
                          &places, &columns, 1, 0);
  self->out[0] = pv_operand_reshape (&sums, shape);
  return TRUE;
}

static void
refine_pool (const PvOpContext *context, PvWork *work)
{
  work->operations = pv_tensor_info_guess_count (pv_work_get_output (context));
  for (guint i = 0; i < MIN (pv_onnx_node_count_items (context->node, "kernel_shape"), PV_MAX_RANK); i++)
    work->operations *= (double) MAX (pv_onnx_node_get_int_at (context->node, "kernel_shape", i, 1), 1);
}

static const PvOpCost pool_cost = { .kind = PV_WORK_POOL, .refine = refine_pool };

const PvOp pv_onnx_pool_ops[] = {
  { .name = "MaxPool",
    .infer = infer_pool,
    .cost = &pool_cost,
    .lower = lower_max_pool,
    .dtypes = PV_NUMBERS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "AveragePool",
    .infer = infer_pool,
    .cost = &pool_cost,
    .lower = lower_average_pool,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "LpPool",
    .infer = infer_pool,
    .cost = &pool_cost,
    .lower = lower_norm_pool,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "GlobalMaxPool",
    .infer = infer_global_pool,
    .lower = lower_global_pool,
    .dtypes = PV_FLOATS,
    .reducer = PV_REDUCER_MAX,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "GlobalAveragePool",
    .infer = infer_global_pool,
    .lower = lower_global_pool,
    .dtypes = PV_FLOATS,
    .reducer = PV_REDUCER_MEAN,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "GlobalLpPool",
    .infer = infer_global_pool,
    .lower = lower_global_pool,
    .dtypes = PV_FLOATS,
    .reducer = PV_REDUCER_SUM,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "MaxUnpool",
    .infer = infer_unpool,
    .lower = lower_unpool,
    .dtypes = PV_NUMBERS,
    .needs = PV_INPUT (2) },
  { .name = "Col2Im",
    .infer = infer_columns,
    .lower = lower_columns,
    .dtypes = PV_NUMBERS,
    .needs = PV_INPUT (1) | PV_INPUT (2) },
  { .name = "com.microsoft.QLinearGlobalAveragePool", .infer = infer_global_pool },
  { 0 },
};
