/* Fourier transforms and their windows. The last axis of a signal has a real part, and perhaps an imaginary
 * one. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"
#include "core/program/pv-emit-signals.h"

#define N_PARTS 2

/* The variants of a window. */
enum
{
  HANN,
  HAMMING,
  BLACKMAN,
};

static gboolean
infer_window (const PvOpContext *context, GError **error)
{
  context->out[0].shape = PV_SHAPE (pv_tensor_info_get_size (context->in[0], 0));
  return TRUE;
}

/* Each is a sum of cosines. */
static gboolean
lower_window (const PvLowering *self, GError **error)
{
  static const double terms[][3] = {
    [HANN] = { 0.5, -0.5 }, [HAMMING] = { 25.0 / 46, -21.0 / 46 }, [BLACKMAN] = { 0.42, -0.5, 0.08 }
  };
  gint64 length = self->context.out[0].shape.dim[0];
  gint64 period = pv_node_get_int (self->context.node, "periodic", 1) ? length : length - 1;
  PvOperand steps = pv_emit_count (self->program, length);

  steps = pv_emit_cast (self->program, &steps,
                        self->context.out[0].dtype == PV_DTYPE_FLOAT64 ? PV_DTYPE_FLOAT64 : PV_DTYPE_FLOAT32);
  self->out[0] = pv_emit_scalar (self->program, steps.dtype, terms[self->context.op->variant][0]);
  for (guint i = 1; i < G_N_ELEMENTS (terms[0]); i++)
    {
      PvOperand wave =
          pv_emit_by_scalar (self->program, PV_SCALAR_MUL, &steps, 2 * G_PI * i / (double) period);

      wave = pv_emit_unary (self->program, PV_SCALAR_COS, &wave);
      wave = pv_emit_by_scalar (self->program, PV_SCALAR_MUL, &wave, terms[self->context.op->variant][i]);
      self->out[0] = pv_emit_binary (self->program, PV_SCALAR_ADD, &wave, &self->out[0]);
    }
  return TRUE;
}

static PvOperand
scale_parts (PvProgram *program, const PvOperand *x, double real, double imaginary)
{
  PvOperand factors =
      pv_emit_reals (program, x->dtype, &PV_SHAPE (N_PARTS), (const double[]){ real, imaginary });

  return pv_emit_binary (program, PV_SCALAR_MUL, x, &factors);
}

/* The spectrum of one @part of @signals, which are [rows, length, parts], as [rows, bins, 2]. */
static PvOperand
transform_part (PvProgram *program, const PvOperand *signals, gint64 part, gint64 n_bins)
{
  PvOperand x = pv_emit_slices (program, signals, 2, part, 1);

  x.shape.rank = 2;
  x = pv_emit_spectrum (program, &x, n_bins);
  return pv_operand_reshape (&x, &PV_SHAPE (signals->shape.dim[0], n_bins, N_PARTS));
}

/* The spectrum of the imaginary part counts i times. The inverse is the conjugate of the conjugate's
 * spectrum. */
static PvOperand
transform (PvProgram *program, const PvOperand *signals, gint64 n_bins, gboolean is_inverse)
{
  double share = 1 / (double) signals->shape.dim[1];
  double sign = is_inverse ? -1 : 1;
  PvOperand spectra = transform_part (program, signals, 0, n_bins);

  if (signals->shape.dim[2] == N_PARTS)
    {
      PvOperand turned = transform_part (program, signals, 1, n_bins);

      turned = pv_emit_reverse (program, &turned, 1u << 2);
      turned = scale_parts (program, &turned, -sign, sign);
      spectra = pv_emit_binary (program, PV_SCALAR_ADD, &turned, &spectra);
    }
  return is_inverse ? scale_parts (program, &spectra, share, -share) : spectra;
}

static gboolean
check_signal (const PvLowering *self, gint64 n_parts, gint64 length, GError **error)
{
  if (n_parts < 1 || n_parts > N_PARTS || pv_operand_is_empty (&self->in[0]))
    return pv_op_context_fail (&self->context, error, _ ("a signal cannot have the shape %s"),
                               PV_SHAPE_TEXT (&self->in[0].shape));
  if (length < 1 || length > PV_MAX_TRANSFORM_LENGTH)
    return pv_op_context_refuse (&self->context, error, _ ("the length of a transform must be from 1 to %d"),
                                 PV_MAX_TRANSFORM_LENGTH);
  return TRUE;
}

/* Sets the @axis, and the @length of the transform along it, as far as they are known. The row's variant is
 * the usual axis. */
static gboolean
read_transform (const PvOpContext *context, int *axis, gint64 *length, GError **error)
{
  const PvTensorInfo *given_axis = pv_op_context_find_input (context, 2);
  const PvTensorInfo *given_length = pv_op_context_find_input (context, 1);
  const PvShape *shape = &context->in[0]->shape;

  if (!pv_op_context_find_axis (context,
                                given_axis ? pv_tensor_info_get_value (given_axis, 0)
                                           : pv_onnx_get_axis (context, context->op->variant),
                                shape->rank, axis, error))
    return FALSE;
  if (*axis == PV_UNKNOWN)
    return TRUE;
  if (*axis == shape->rank - 1)
    return pv_op_context_fail (context, error, _ ("its axis must not be the last"));

  *length = shape->dim[*axis];
  if (pv_onnx_has_flag (context, "inverse") && pv_onnx_has_flag (context, "onesided") && *length > 0)
    *length = pv_dim_multiply (*length - 1, 2);
  if (given_length)
    *length = pv_tensor_info_get_size (given_length, 0);
  return TRUE;
}

static gboolean
infer_transform (const PvOpContext *context, GError **error)
{
  gboolean is_one_sided = pv_onnx_has_flag (context, "onesided");
  gboolean is_inverse = pv_onnx_has_flag (context, "inverse");
  PvShape shape = context->in[0]->shape;
  gint64 length;
  int axis;

  if (!read_transform (context, &axis, &length, error))
    return FALSE;
  if (axis == PV_UNKNOWN)
    return TRUE;
  shape.dim[axis] = is_one_sided && !is_inverse ? pv_dim_add (pv_onnx_divide (length, 2), 1) : length;
  context->out[0].shape = pv_onnx_resize_last (shape, is_one_sided && is_inverse ? 1 : N_PARTS);
  return TRUE;
}

static gboolean
lower_transform (const PvLowering *self, GError **error)
{
  gboolean is_inverse = pv_onnx_has_flag (&self->context, "inverse");
  gboolean gives_real = is_inverse && pv_onnx_has_flag (&self->context, "onesided");
  PvOperand x = self->in[0];
  int last = x.shape.rank - 1;
  PvShape shape, rows;
  gint64 length = 0;
  int axis;

  if (!read_transform (&self->context, &axis, &length, error)
      || !check_signal (self, x.shape.dim[last], length, error))
    return FALSE;

  /* The signal is cut or padded to what the transform reads. */
  x = pv_emit_move_axis (self->program, &x, axis, last - 1);
  shape = x.shape;
  rows = PV_SHAPE (pv_shape_count_range (&shape, 0, last - 1), gives_real ? length / 2 + 1 : length,
                   gives_real ? N_PARTS : shape.dim[last]);
  x = pv_emit_slices (self->program, &x, last - 1, 0, MIN (rows.dim[1], shape.dim[last - 1]));
  x.shape = PV_SHAPE (rows.dim[0], x.shape.dim[last - 1], shape.dim[last]);
  x = pv_emit_pad (self->program, &x, NULL, &rows, NULL);

  shape.dim[last - 1] = self->context.out[0].shape.dim[axis];
  shape.dim[last] = self->context.out[0].shape.dim[last];
  if (gives_real)
    x.shape = PV_SHAPE (rows.dim[0], rows.dim[1] * N_PARTS);
  x = gives_real ? pv_emit_signal (self->program, &x, length)
                 : transform (self->program, &x, shape.dim[last - 1], is_inverse);
  x.shape = shape;
  self->out[0] = pv_emit_move_axis (self->program, &x, last - 1, axis);
  return TRUE;
}

static gint64
get_frame_length (const PvOpContext *context)
{
  const PvTensorInfo *given = pv_op_context_find_input (context, 3);

  return given ? pv_tensor_info_get_size (given, 0) : pv_onnx_get_dim (context, 2, 0);
}

/* Each frame gives complex numbers, of which a real signal needs only half. */
static gboolean
infer_stft (const PvOpContext *context, GError **error)
{
  gint64 length = get_frame_length (context);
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
lower_stft (const PvLowering *self, GError **error)
{
  const PvShape *shape = &self->context.out[0].shape;
  gint64 length = get_frame_length (&self->context);
  gint64 n_samples = self->in[0].shape.dim[1];
  gint64 n_parts = pv_shape_count_range (&self->in[0].shape, 2, self->in[0].shape.rank);
  gint64 step = MIN (pv_tensor_info_get_size (self->context.in[1], 0), n_samples);
  PvStrides strides = { .stride = { n_samples * n_parts, step * n_parts, n_parts, 1 } };
  PvOperand frames;

  if (!check_signal (self, n_parts, length, error) || !pv_onnx_check_count (self, 2, "window", length, error))
    return FALSE;

  frames = pv_emit_view (self->program, &self->in[0],
                         &PV_SHAPE (shape->dim[0], shape->dim[1], length, n_parts), &strides);
  frames.shape = PV_SHAPE (shape->dim[0] * shape->dim[1], length, n_parts);
  if (pv_lowering_find_input (self, 2))
    {
      PvOperand window = pv_operand_along (&self->in[2], 0, 2);

      frames = pv_emit_binary (self->program, PV_SCALAR_MUL, &frames, &window);
    }
  self->out[0] = transform (self->program, &frames, shape->dim[2], FALSE);
  self->out[0].shape = *shape;
  return TRUE;
}

const PvOp pv_onnx_older_transform = { .name = "DFT",
                                       .infer = infer_transform,
                                       .lower = lower_transform,
                                       .dtypes = PV_FLOATS,
                                       .needs = PV_INPUT (1),
                                       .variant = 1 };

const PvOp pv_onnx_signal_ops[] = {
  { .name = "HannWindow",
    .infer = infer_window,
    .cost = &pv_cost_intricate,
    .lower = lower_window,
    .dtypes = PV_NUMBERS,
    .variant = HANN,
    .needs = PV_INPUT (0) },
  { .name = "HammingWindow",
    .infer = infer_window,
    .cost = &pv_cost_intricate,
    .lower = lower_window,
    .dtypes = PV_NUMBERS,
    .variant = HAMMING,
    .needs = PV_INPUT (0) },
  { .name = "BlackmanWindow",
    .infer = infer_window,
    .cost = &pv_cost_intricate,
    .lower = lower_window,
    .dtypes = PV_NUMBERS,
    .variant = BLACKMAN,
    .needs = PV_INPUT (0) },
  { .name = "DFT",
    .infer = infer_transform,
    .cost = &pv_cost_intricate,
    .lower = lower_transform,
    .dtypes = PV_FLOATS,
    .variant = -2,
    .needs = PV_INPUT (1) | PV_INPUT (2) },
  { .name = "STFT",
    .infer = infer_stft,
    .cost = &pv_cost_intricate,
    .lower = lower_stft,
    .dtypes = PV_FLOATS,
    .needs = PV_INPUT (1) | PV_INPUT (3) },
  { 0 },
};
