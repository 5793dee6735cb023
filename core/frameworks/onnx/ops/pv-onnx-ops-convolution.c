/* Convolutions. A filter is [out, in / groups, taps...], and the primitives want it as [taps..., in / groups,
 * out]. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"
#include "core/frameworks/onnx/ops/pv-onnx-window.h"

#define PLANE_RANK 4
#define VOLUME_AXES 3

/* The row's input is the filter. */
static gboolean
describe_conv (const PvOpContext *context, PvOnnxWindow *window, GError **error)
{
  PvShape image;
  PvShape filter;

  if (!pv_onnx_read_image (context, &image, &filter, error)
      || !pv_onnx_slide_window (context, &image, &filter, window, error))
    return FALSE;
  image.dim[1] = filter.dim[0];
  context->out[0].shape = image;
  return TRUE;
}

static gboolean
infer_conv (const PvOpContext *context, GError **error)
{
  PvOnnxWindow window;

  return describe_conv (context, &window, error);
}

static PvOperand
arrange_filter (PvProgram *program, const PvOperand *filter)
{
  int rank = filter->shape.rank;
  gint64 order[PV_MAX_RANK];

  for (int axis = 0; axis < rank - PV_ONNX_N_LEADING_AXES; axis++)
    order[axis] = axis + PV_ONNX_N_LEADING_AXES;
  order[rank - 2] = 1;
  order[rank - 1] = 0;
  return pv_emit_transpose (program, filter, order);
}

/* The second axis of the filter has the @channels of one group. */
static gboolean
check_filter (const PvLowering *self, const PvOnnxWindow *window, gint64 channels, int most_axes,
              GError **error)
{
  const PvShape *filter = &self->context.in[self->context.op->input]->shape;
  gint64 n_groups = pv_node_get_int (self->context.node, "group", 1);
  gboolean suits = pv_shape_count (filter) > 0 && n_groups > 0 && filter->dim[0] % n_groups == 0
                   && pv_dim_multiply (filter->dim[1], n_groups) == channels;

  if (window->n_axes > most_axes)
    return pv_op_context_refuse (&self->context, error, _ ("Placeviz runs it along at most %d axes"),
                                 most_axes);
  for (int i = 0; i < window->n_axes; i++)
    suits &= window->axes[i].taps == filter->dim[PV_ONNX_N_LEADING_AXES + i];
  if (suits && pv_shape_count (&self->context.in[0]->shape) > 0)
    return TRUE;
  return pv_op_context_fail (&self->context, error,
                             _ ("a filter of shape %s does not suit the channels of %s"),
                             PV_SHAPE_TEXT (filter), PV_SHAPE_TEXT (&self->context.in[0]->shape));
}

/* Along the last one or two axes of @window. The axes of @image before those are the batch. */
static PvOperand
convolve_planes (const PvLowering *self, const PvOnnxWindow *window, const PvOperand *image,
                 const PvOperand *filter)
{
  PvShape shape = pv_lowering_arrange_shape (self, &self->context.out[0].shape);
  gint64 batch = pv_shape_count_range (&shape, 0, MAX (shape.rank - (PLANE_RANK - 1), 1));
  PvConv conv = {
    .window = pv_onnx_window_get_plane (window, batch, pv_shape_get_dim (&image->shape, -1)),
    .out_channels = pv_shape_get_dim (&shape, -1),
    .groups = pv_node_get_int (self->context.node, "group", 1),
  };

  return pv_emit_primitive (self->program, (PvPrimitive){ .kind = PV_PRIMITIVE_CONV, .conv = conv },
                            image->dtype, &shape, image, filter);
}

/* Each tap along the depth is a convolution of planes. */
static PvOperand
convolve_volume (const PvLowering *self, const PvOnnxWindow *window, const PvOperand *image,
                 const PvOperand *filter)
{
  const PvWindowAxis *depth = &window->axes[0];
  PvShape shape = image->shape;
  PvOperand sum = PV_NO_OPERAND;
  PvOperand padded;

  shape.dim[1] = MAX (depth->padding + depth->in,
                      (depth->out - 1) * depth->stride + (depth->taps - 1) * depth->dilation + 1);
  padded = pv_emit_pad (self->program, image, (const gint64[PV_MAX_RANK]){ 0, depth->padding }, &shape, NULL);
  shape.dim[1] = depth->out;

  for (gint64 tap = 0; tap < depth->taps; tap++)
    {
      PvStrides strides = pv_strides_dense (&padded.shape);
      PvOperand weights = pv_emit_slices (self->program, filter, 0, tap, 1);
      PvOperand planes;

      strides.offset = tap * depth->dilation * strides.stride[1];
      strides.stride[1] *= depth->stride;
      planes = pv_emit_view (self->program, &padded, &shape, &strides);
      planes = convolve_planes (self, window, &planes, &weights);
      sum = tap == 0 ? planes : pv_emit_binary (self->program, PV_SCALAR_ADD, &planes, &sum);
    }
  return sum;
}

/* Makes the convolution the first output. @image has its channels last, and @filter is as the node has it. */
static gboolean
give_convolved (const PvLowering *self, const PvOperand *image, const PvOperand *filter, GError **error)
{
  PvOnnxWindow window;
  PvOperand weights;

  if (!describe_conv (&self->context, &window, error)
      || !check_filter (self, &window, pv_shape_get_dim (&image->shape, -1), VOLUME_AXES, error))
    return FALSE;
  weights = arrange_filter (self->program, filter);
  self->out[0] =
      (window.n_axes == VOLUME_AXES ? convolve_volume : convolve_planes) (self, &window, image, &weights);
  return TRUE;
}

/* Applies @op to the first output and an optional @input, which has one number for all channels or for each.
 */
static gboolean
apply_by_channel (const PvLowering *self, PvScalarOp op, guint input, const char *what, GError **error)
{
  PvOperand vector;

  if (!pv_lowering_find_input (self, input))
    return TRUE;
  if (pv_shape_count (&self->in[input].shape) != 1
      && !pv_onnx_check_count (self, input, what, pv_shape_get_dim (&self->out[0].shape, -1), error))
    return FALSE;

  vector = pv_emit_cast (self->program, &self->in[input], self->out[0].dtype);
  vector = pv_operand_along (&vector, 0, 1);
  self->out[0] = pv_emit_binary (self->program, op, &self->out[0], &vector);
  return TRUE;
}

static gboolean
lower_conv (const PvLowering *self, GError **error)
{
  PvOperand image = pv_lowering_take_channels_last (self);

  return give_convolved (self, &image, &self->in[1], error)
         && apply_by_channel (self, PV_SCALAR_ADD, 2, "B", error);
}

/* Sets @centred to @x as int32, less the zero points in an @input. There is one for all, or for each of
 * @n_rows. */
static gboolean
centre (const PvLowering *self, const PvOperand *x, guint input, gint64 n_rows, PvOperand *centred,
        GError **error)
{
  PvOperand zeros;

  *centred = pv_emit_cast (self->program, x, PV_DTYPE_INT32);
  if (!pv_lowering_find_input (self, input))
    return TRUE;
  if (pv_shape_count (&self->in[input].shape) != 1
      && !pv_onnx_check_count (self, input, "zero_point", n_rows, error))
    return FALSE;

  zeros = pv_emit_cast (self->program, &self->in[input], PV_DTYPE_INT32);
  zeros = pv_operand_along (&zeros, 0, x->shape.rank);
  *centred = pv_emit_binary (self->program, PV_SCALAR_SUB, centred, &zeros);
  return TRUE;
}

/* The arguments are the inputs with the zero points. */
static gboolean
give_integer_conv (const PvLowering *self, guint zero_of_image, guint zero_of_filter, GError **error)
{
  PvOperand image = pv_lowering_take_channels_last (self);
  PvOperand filter = self->in[self->context.op->input];

  return centre (self, &image, zero_of_image, 1, &image, error)
         && centre (self, &filter, zero_of_filter, filter.shape.dim[0], &filter, error)
         && give_convolved (self, &image, &filter, error);
}

static gboolean
lower_integer_conv (const PvLowering *self, GError **error)
{
  return give_integer_conv (self, 2, 3, error);
}

/* The inputs of a QLinearConv. */
enum
{
  IMAGE_SCALE = 1,
  IMAGE_ZERO,
  FILTER,
  FILTER_SCALE,
  FILTER_ZERO,
  RESULT_SCALE,
  RESULT_ZERO,
  INTEGER_BIAS,
};

static gboolean
lower_linear_conv (const PvLowering *self, GError **error)
{
  PvOperand zero = pv_emit_cast (self->program, &self->in[RESULT_ZERO], PV_DTYPE_FLOAT32);

  if (!give_integer_conv (self, IMAGE_ZERO, FILTER_ZERO, error)
      || !apply_by_channel (self, PV_SCALAR_ADD, INTEGER_BIAS, "B", error))
    return FALSE;

  self->out[0] = pv_emit_cast (self->program, &self->out[0], PV_DTYPE_FLOAT32);
  if (!apply_by_channel (self, PV_SCALAR_MUL, IMAGE_SCALE, "x_scale", error)
      || !apply_by_channel (self, PV_SCALAR_MUL, FILTER_SCALE, "w_scale", error)
      || !apply_by_channel (self, PV_SCALAR_DIV, RESULT_SCALE, "y_scale", error)
      || !pv_onnx_check_count (self, RESULT_ZERO, "y_zero_point", 1, error))
    return FALSE;

  zero.shape = PV_SHAPE_SCALAR;
  self->out[0] = pv_onnx_round_to_type (self->program, &self->out[0], &zero, self->context.out[0].dtype);
  return TRUE;
}

/* How far the windows of a ConvTranspose spread along the axis with that @index, before any is cut off. */
static double
measure_spread (const PvOpContext *context, const PvWindowAxis *axis, guint index)
{
  if (axis->in == PV_UNKNOWN || axis->taps == PV_UNKNOWN)
    return NAN;
  return (double) (axis->in - 1) * (double) axis->stride + (double) ((axis->taps - 1) * axis->dilation + 1)
         + (double) pv_onnx_node_get_int_at (context->node, "output_padding", index, 0);
}

static gint64
find_spread_size (const PvOpContext *context, const PvOnnxWindow *window, guint index)
{
  const PvWindowPadding *padding = &window->paddings[index];

  if (index < pv_onnx_node_count_items (context->node, "output_shape"))
    return pv_onnx_to_size (
        (double) pv_onnx_node_get_int_at (context->node, "output_shape", index, PV_UNKNOWN));
  if (padding->is_same)
    return pv_dim_multiply (window->axes[index].in, window->axes[index].stride);
  return pv_onnx_to_size (measure_spread (context, &window->axes[index], index)
                          - (double) (padding->before + padding->after));
}

static gboolean
describe_conv_transpose (const PvOpContext *context, PvOnnxWindow *window, GError **error)
{
  PvShape image;
  PvShape filter;

  if (!pv_onnx_read_image (context, &image, &filter, error)
      || !pv_onnx_read_window (context, &image, &filter, window, error))
    return FALSE;

  for (int i = 0; i < window->n_axes; i++)
    image.dim[PV_ONNX_N_LEADING_AXES + i] = find_spread_size (context, window, (guint) i);
  image.dim[1] =
      pv_dim_multiply (filter.dim[1], MAX (pv_node_get_int (context->node, "group", 1), PV_UNKNOWN));
  context->out[0].shape = image;
  return TRUE;
}

static gboolean
infer_conv_transpose (const PvOpContext *context, GError **error)
{
  PvOnnxWindow window;

  return describe_conv_transpose (context, &window, error);
}

/* Turns the axis with that @index into that of the convolution which goes the other way. */
static void
turn_round (const PvOpContext *context, PvOnnxWindow *window, guint index)
{
  PvWindowAxis *axis = &window->axes[index];
  gint64 size = context->out[0].shape.dim[PV_ONNX_N_LEADING_AXES + index];
  gint64 total = MAX (pv_onnx_to_size (measure_spread (context, axis, index)) - size, 0);

  axis->padding = window->paddings[index].before;
  if (window->paddings[index].is_same || pv_onnx_node_count_items (context->node, "output_shape") > 0)
    axis->padding = g_str_equal (pv_node_get_string (context->node, "auto_pad", ""), "SAME_UPPER")
                        ? total / 2
                        : total - total / 2;
  axis->out = axis->in;
  axis->in = size;
}

/* It is the gradient of a convolution for its image. */
static gboolean
lower_conv_transpose (const PvLowering *self, GError **error)
{
  PvOperand image = pv_lowering_take_channels_last (self);
  PvShape shape = pv_lowering_arrange_shape (self, &self->context.out[0].shape);
  PvPrimitive gradient = { .kind = PV_PRIMITIVE_IMAGE_GRADIENT };
  PvOnnxWindow window;
  PvOperand filter;

  if (!describe_conv_transpose (&self->context, &window, error)
      || !check_filter (self, &window, pv_shape_get_dim (&shape, -1), VOLUME_AXES - 1, error))
    return FALSE;
  if (self->in[1].shape.dim[0] != pv_shape_get_dim (&image.shape, -1))
    return pv_op_context_fail (
        &self->context, error, _ ("a filter of shape %s does not suit the channels of %s"),
        PV_SHAPE_TEXT (&self->in[1].shape), PV_SHAPE_TEXT (&self->context.in[0]->shape));

  for (int i = 0; i < window.n_axes; i++)
    turn_round (&self->context, &window, (guint) i);
  gradient.conv = (PvConv){
    .window = pv_onnx_window_get_plane (&window, shape.dim[0], pv_shape_get_dim (&shape, -1)),
    .out_channels = self->in[1].shape.dim[0],
    .groups = pv_node_get_int (self->context.node, "group", 1),
  };
  filter = arrange_filter (self->program, &self->in[1]);
  self->out[0] = pv_emit_primitive (self->program, gradient, image.dtype, &shape, &image, &filter);
  return apply_by_channel (self, PV_SCALAR_ADD, 2, "B", error);
}

/* The second output is the last of the input, which a later call needs before its own. */
static gboolean
infer_causal_conv (const PvOpContext *context, GError **error)
{
  gint64 n_taps = pv_onnx_get_dim (context, 1, -1);

  pv_onnx_set_shape (context, 1,
                     pv_onnx_resize_last (context->in[0]->shape, n_taps > 0 ? n_taps - 1 : PV_UNKNOWN));
  return pv_infer_same (context, error);
}

static gboolean
lower_causal_conv (const PvLowering *self, GError **error)
{
  static const char *const activations[] = { "none", "silu", "swish", NULL };
  gint64 n_taps = pv_onnx_get_dim (&self->context, 1, -1);
  PvPrimitive conv = { .kind = PV_PRIMITIVE_CONV };
  PvOperand parts[2], whole, filter;
  PvShape shape, past;
  int is_activated;

  if (!pv_op_context_read_ranked (&self->context, 0, "input", 3, &shape, error)
      || !pv_onnx_read_choice (&self->context, "activation", activations, &is_activated, error))
    return FALSE;
  past = pv_onnx_resize_last (shape, n_taps - 1);
  if (!pv_lowering_check_shape (self, 1, "weight", &PV_SHAPE (shape.dim[1], 1, MAX (n_taps, 1)), error)
      || !pv_lowering_check_shape (self, 3, "past_state", &past, error))
    return FALSE;

  parts[0] = pv_lowering_find_input (self, 3) ? self->in[3]
                                              : pv_emit_filled (self->program, self->in[0].dtype, &past, 0);
  parts[0] = pv_emit_move_axis (self->program, &parts[0], PV_CHANNEL_AXIS, 2);
  parts[1] = pv_lowering_take_channels_last (self);
  whole = pv_emit_join (self->program, parts, G_N_ELEMENTS (parts), 1);
  parts[0] = pv_emit_slices (self->program, &whole, 1, shape.dim[2], n_taps - 1);
  pv_lowering_give (self, 1, &parts[0]);

  conv.conv = (PvConv){
    .window = { .batch = shape.dim[0],
                .channels = shape.dim[1],
                .rows = PV_SINGLE_POSITION,
                .columns = { .in = whole.shape.dim[1],
                             .out = shape.dim[2],
                             .taps = n_taps,
                             .stride = 1,
                             .dilation = 1 } },
    .out_channels = shape.dim[1],
    .groups = shape.dim[1],
  };
  filter = arrange_filter (self->program, &self->in[1]);
  self->out[0] = pv_emit_primitive (self->program, conv, whole.dtype, &parts[1].shape, &whole, &filter);
  if (!apply_by_channel (self, PV_SCALAR_ADD, 2, "bias", error))
    return FALSE;
  if (is_activated)
    self->out[0] = pv_emit_unary (self->program, PV_SCALAR_SWISH, &self->out[0]);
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

static const PvOpCost conv_cost = { .kind = PV_WORK_CONVOLUTION, .refine = refine_conv };
static const PvOpCost conv_transpose_cost = { .kind = PV_WORK_CONVOLUTION, .refine = refine_conv_transpose };

const PvOp pv_onnx_convolution_ops[] = {
  { .name = "Conv",
    .infer = infer_conv,
    .cost = &conv_cost,
    .lower = lower_conv,
    .dtypes = PV_FLOATS,
    .input = 1,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "ConvInteger",
    .infer = infer_conv,
    .cost = &conv_cost,
    .lower = lower_integer_conv,
    .dtypes = PV_INTEGERS | PV_ONNX_BYTES,
    .input = 1,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "QLinearConv",
    .infer = infer_conv,
    .cost = &conv_cost,
    .lower = lower_linear_conv,
    .dtypes = PV_NUMBERS | PV_ONNX_BYTES,
    .input = FILTER,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "ConvTranspose",
    .infer = infer_conv_transpose,
    .cost = &conv_transpose_cost,
    .lower = lower_conv_transpose,
    .dtypes = PV_FLOATS,
    .input = 1,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "CausalConvWithState",
    .infer = infer_causal_conv,
    .lower = lower_causal_conv,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "DeformConv com.microsoft.FusedConv", .infer = infer_conv, .cost = &conv_cost, .input = 1 },
  { 0 },
};
