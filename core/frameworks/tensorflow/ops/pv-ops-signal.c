/* Fourier transforms, spectrograms and cuDNN's recurrent layers. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"
#include "core/program/pv-emit-signals.h"

#define SIGNALS (PV_DTYPE_BIT (PV_DTYPE_FLOAT32) | PV_DTYPE_BIT (PV_DTYPE_COMPLEX64))

/* Mfcc's default. */
#define N_DCT_COEFFICIENTS 13

/* The second input gives the lengths of the last axes. Of a real signal's spectrum, the last is cut in half.
 */
static gboolean
infer_transform (const PvOpContext *context, gboolean gives_half)
{
  gint64 n_axes = pv_shape_count (&context->in[1]->shape);
  PvShape *shape = &context->out[0].shape;

  if (n_axes < 1 || n_axes > context->in[0]->shape.rank)
    return TRUE;

  *shape = context->in[0]->shape;
  for (gint64 i = 0; i < n_axes; i++)
    shape->dim[shape->rank - n_axes + i] = pv_tensor_info_get_size (context->in[1], i);
  if (gives_half && shape->dim[shape->rank - 1] > 0)
    shape->dim[shape->rank - 1] = shape->dim[shape->rank - 1] / 2 + 1;
  return TRUE;
}

static gboolean
infer_spectrum (const PvOpContext *context, GError **error)
{
  return infer_transform (context, TRUE);
}

static gboolean
infer_signal (const PvOpContext *context, GError **error)
{
  return infer_transform (context, FALSE);
}

/* The complex numbers of @x as rows of two floats. */
static PvOperand
as_pairs (const PvOperand *x)
{
  PvOperand floats = pv_operand_reinterpret (x, PV_DTYPE_FLOAT32);

  return pv_operand_reshape (&floats, &PV_SHAPE (pv_shape_count (&x->shape), 2));
}

/* Makes the floats of @x the first output, in its own type and shape. */
static void
give_floats (const PvLowering *self, const PvOperand *x)
{
  self->out[0] = (PvOperand){ .buffer = x->buffer,
                              .dtype = self->context.out[0].dtype,
                              .shape = self->context.out[0].shape };
}

/* Sets @rows to the first input as a matrix with as many columns as a transform of @length uses. */
static gboolean
take_rows (const PvLowering *self, gint64 *length, PvOperand *rows, GError **error)
{
  const PvShape *shape = &self->in[0].shape;
  gint64 width;

  if (!pv_op_context_read_scalar (&self->context, 1, "fft_length", length, error))
    return FALSE;
  if (*length < 1 || *length > PV_MAX_TRANSFORM_LENGTH)
    return pv_op_context_refuse (&self->context, error, _ ("fft_length must be from 1 to %d"),
                                 PV_MAX_TRANSFORM_LENGTH);
  width = self->in[0].dtype == PV_DTYPE_COMPLEX64 ? *length / 2 + 1 : *length;
  if (pv_shape_get_dim (shape, -1) < width)
    return pv_op_context_fail (&self->context, error, _ ("the rows of %s do not have %lld elements"),
                               PV_SHAPE_TEXT (shape), (long long) width);

  *rows = pv_emit_slices (self->program, &self->in[0], shape->rank - 1, 0, width);
  rows->shape = PV_SHAPE (pv_shape_count_range (shape, 0, shape->rank - 1), width);
  return TRUE;
}

static gboolean
lower_spectrum (const PvLowering *self, GError **error)
{
  PvOperand rows;
  gint64 length;

  if (!take_rows (self, &length, &rows, error))
    return FALSE;
  rows = pv_emit_spectrum (self->program, &rows, length / 2 + 1);
  give_floats (self, &rows);
  return TRUE;
}

static gboolean
lower_signal (const PvLowering *self, GError **error)
{
  PvOperand rows;
  gint64 length;

  if (!take_rows (self, &length, &rows, error))
    return FALSE;

  rows.dtype = PV_DTYPE_FLOAT32;
  rows.shape.dim[1] *= 2;
  rows = pv_emit_signal (self->program, &rows, length);
  give_floats (self, &rows);
  return TRUE;
}

/* The row's variant is the index of the part. */
static gboolean
lower_part (const PvLowering *self, GError **error)
{
  PvOperand pairs = as_pairs (&self->in[0]);
  PvOperand part = pv_emit_slices (self->program, &pairs, 1, self->context.op->variant, 1);

  give_floats (self, &part);
  return TRUE;
}

static gboolean
lower_magnitude (const PvLowering *self, GError **error)
{
  PvOperand x = as_pairs (&self->in[0]);

  x = pv_emit_unary (self->program, PV_SCALAR_SQUARE, &x);
  x = pv_emit_reduce (self->program, PV_REDUCER_SUM, &x, 1u << 1);
  x = pv_emit_unary (self->program, PV_SCALAR_SQRT, &x);
  give_floats (self, &x);
  return TRUE;
}

static gboolean
lower_complex (const PvLowering *self, GError **error)
{
  const PvShape *shape = &self->context.out[0].shape;
  PvOperand parts[2];
  PvOperand pairs;

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      parts[i] = pv_emit_broadcast (self->program, &self->in[i], shape);
      parts[i].shape = PV_SHAPE (pv_shape_count (shape), 1);
    }
  pairs = pv_emit_join (self->program, parts, G_N_ELEMENTS (parts), 1);
  give_floats (self, &pairs);
  return TRUE;
}

static gboolean
infer_spectrogram (const PvOpContext *context, GError **error)
{
  gint64 window = pv_node_get_int (context->node, "window_size", 0);
  gint64 stride = pv_node_get_int (context->node, "stride", 0);
  gint64 n_frames = PV_UNKNOWN;
  gint64 n_bins;
  PvShape samples;

  if (!pv_op_context_read_ranked (context, 0, "input", 2, &samples, error))
    return FALSE;
  if (window < 2 || window > G_MAXINT32 || stride < 1)
    return TRUE;

  /* The window is padded to a power of two. */
  n_bins = ((gint64) 1 << g_bit_storage ((gulong) window - 1)) / 2 + 1;
  if (samples.dim[0] != PV_UNKNOWN)
    n_frames = samples.dim[0] < window ? 0 : 1 + (samples.dim[0] - window) / stride;
  context->out[0].shape = (PvShape){ .rank = 3, .dim = { samples.dim[1], n_frames, n_bins } };
  return TRUE;
}

static gboolean
infer_cepstrum (const PvOpContext *context, GError **error)
{
  if (!pv_op_context_read_ranked (context, 0, "spectrogram", 3, &context->out[0].shape, error))
    return FALSE;
  context->out[0].shape.dim[2] =
      MAX (pv_node_get_int (context->node, "dct_coefficient_count", N_DCT_COEFFICIENTS), PV_UNKNOWN);
  return TRUE;
}

/* Only cuDNN knows the size of the reserve that follows these three outputs. */
static gboolean
infer_recurrent (const PvOpContext *context, GError **error)
{
  gboolean is_lstm = g_str_equal (pv_node_get_string (context->node, "rnn_mode", "lstm"), "lstm");
  gboolean goes_both_ways =
      g_str_equal (pv_node_get_string (context->node, "direction", ""), "bidirectional");
  PvShape *sequence = &context->out[0].shape;

  if (!pv_op_context_read_ranked (context, 0, "input", 3, sequence, error)
      || !pv_op_context_read_ranked (context, 1, "input_h", 3, &context->out[1].shape, error))
    return FALSE;
  sequence->dim[2] = pv_dim_multiply (context->out[1].shape.dim[2], goes_both_ways ? 2 : 1);
  context->out[2].shape = is_lstm ? context->in[2]->shape : PV_SHAPE_SCALAR;
  return TRUE;
}

static gboolean
infer_recurrent_gradient (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape = context->in[i]->shape;
  return TRUE;
}

const PvOp pv_signal_ops[] = {
  { .name = "RFFT",
    .infer = infer_spectrum,
    .lower = lower_spectrum,
    .dtypes = SIGNALS,
    .needs = PV_INPUT (1),
    .summary = N_ ("Gives the spectrum of each row of real samples.") },
  { .name = "IRFFT",
    .infer = infer_signal,
    .lower = lower_signal,
    .dtypes = SIGNALS,
    .needs = PV_INPUT (1),
    .summary = N_ ("Gives the real samples of each row of a spectrum.") },
  { .name = "Real",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_part,
    .dtypes = SIGNALS,
    .variant = 0,
    .summary = N_ ("Takes the real part of each complex number.") },
  { .name = "Imag",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_part,
    .dtypes = SIGNALS,
    .variant = 1,
    .summary = N_ ("Takes the imaginary part of each complex number.") },
  { .name = "ComplexAbs",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_magnitude,
    .dtypes = SIGNALS,
    .summary = N_ ("Takes the magnitude of each complex number.") },
  { .name = "Complex",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_complex,
    .dtypes = SIGNALS,
    .summary = N_ ("Makes complex numbers of real and imaginary parts.") },

  { .name = "RFFT2D RFFT3D", .infer = infer_spectrum },
  { .name = "IRFFT2D IRFFT3D", .infer = infer_signal },
  { .name = "AudioSpectrogram", .infer = infer_spectrogram },
  { .name = "Mfcc", .infer = infer_cepstrum },
  { .name = "CudnnRNN CudnnRNNV2 CudnnRNNV3", .infer = infer_recurrent },
  { .name = "CudnnRNNBackprop CudnnRNNBackpropV2 CudnnRNNBackpropV3", .infer = infer_recurrent_gradient },
  { .name = "FFT FFT2D FFT3D IFFT IFFT2D IFFT3D", .infer = pv_infer_same },
  { 0 },
};
