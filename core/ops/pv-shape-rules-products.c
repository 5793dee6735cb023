/* The shared rules of products and windows. */
#include "core/ops/pv-shape-rules.h"

gboolean
pv_size_product (const PvOpContext *context, const PvShape *a, const PvShape *b, PvGemm *gemm, GError **error)
{
  gemm->m = pv_shape_get_dim (a, gemm->transpose_a ? -1 : -2);
  gemm->k = pv_shape_get_dim (a, gemm->transpose_a ? -2 : -1);
  gemm->n = pv_shape_get_dim (b, gemm->transpose_b ? -2 : -1);
  if (!pv_dim_merge (&gemm->k, pv_shape_get_dim (b, gemm->transpose_b ? -1 : -2)))
    return pv_op_context_fail (context, error, _ ("the inner sizes of %s and %s differ"), PV_SHAPE_TEXT (a),
                               PV_SHAPE_TEXT (b));
  return TRUE;
}

gboolean
pv_infer_product (const PvOpContext *context, const PvShape *a, const PvShape *b, const PvGemm *gemm,
                  GError **error)
{
  PvShape batch_of_a = pv_shape_get_batch (a);
  PvShape batch_of_b = pv_shape_get_batch (b);
  PvShape shape;

  if (!pv_shape_broadcast (&batch_of_a, &batch_of_b, &shape))
    return pv_op_context_fail (context, error, _ ("the batches %s and %s cannot be broadcast together"),
                               PV_SHAPE_TEXT (&batch_of_a), PV_SHAPE_TEXT (&batch_of_b));

  pv_shape_append (&shape, &(PvShape){ .rank = 2, .dim = { gemm->m, gemm->n } }, 0, 2);
  context->out[0].shape = shape;
  return TRUE;
}

gboolean
pv_fit_window (const PvOpContext *context, PvWindowAxis *axis, PvWindowPadding padding, GError **error)
{
  gint64 reach = (axis->taps - 1) * axis->dilation + 1;
  gint64 padded = pv_dim_add (axis->in, padding.before + padding.after);

  axis->out = PV_UNKNOWN;
  axis->padding = padding.before;
  if (padded == PV_UNKNOWN)
    return TRUE;
  if (padding.is_same)
    {
      axis->out = axis->in / axis->stride + (axis->in % axis->stride != 0);
      axis->padding = MAX ((axis->out - 1) * axis->stride - axis->in + reach, 0) / 2;
      return TRUE;
    }
  if (axis->taps == PV_UNKNOWN)
    return TRUE;

  if (reach - axis->stride > padded)
    return pv_op_context_fail (context, error,
                               _ ("a window that spans %lld does not fit into an image of shape %s"),
                               (long long) reach, PV_SHAPE_TEXT (&context->in[0]->shape));
  axis->out = reach > padded ? 0 : (padded - reach) / axis->stride + 1;

  /* A last window may hang over the end, but must not start in the padding there. */
  if (padding.rounds_up && (padded - reach) % axis->stride != 0
      && axis->out <= (axis->in + padding.before - 1) / axis->stride)
    axis->out++;
  return TRUE;
}
