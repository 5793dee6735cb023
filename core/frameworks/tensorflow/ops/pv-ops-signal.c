/* Fourier transforms, spectrograms and cuDNN's recurrent layers. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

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
  { .name = "RFFT RFFT2D RFFT3D", .infer = infer_spectrum },
  { .name = "IRFFT IRFFT2D IRFFT3D", .infer = infer_signal },
  { .name = "AudioSpectrogram", .infer = infer_spectrogram },
  { .name = "Mfcc", .infer = infer_cepstrum },
  { .name = "CudnnRNN CudnnRNNV2 CudnnRNNV3", .infer = infer_recurrent },
  { .name = "CudnnRNNBackprop CudnnRNNBackpropV2 CudnnRNNBackpropV3", .infer = infer_recurrent_gradient },
  { .name = "FFT FFT2D FFT3D IFFT IFFT2D IFFT3D", .infer = pv_infer_same },
  { 0 },
};
