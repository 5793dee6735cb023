/* Losses and gradients. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

static gint64
get_channels (const PvOpContext *context, const PvShape *shape)
{
  return pv_shape_get_dim (
      shape, g_str_has_prefix (pv_node_get_string (context->node, "data_format", ""), "NC") ? 1 : -1);
}

static gboolean
infer_bias_gradient (const PvOpContext *context, GError **error)
{
  context->out[0].shape = (PvShape){ .rank = 1, .dim = { get_channels (context, &context->in[0]->shape) } };
  return TRUE;
}

static gboolean
infer_batch_norm_gradient (const PvOpContext *context, GError **error)
{
  context->out[0].shape = context->in[0]->shape;
  pv_shape_merge (&context->out[0].shape, &context->in[1]->shape);
  context->out[1].shape = context->out[2].shape = context->in[2]->shape;
  context->out[3].shape = context->out[4].shape = (PvShape){ .rank = 1, .dim = { 0 } };
  return TRUE;
}

static gboolean
infer_cross_entropy (const PvOpContext *context, GError **error)
{
  const PvShape *labels = &context->in[1]->shape;
  PvShape *logits = &context->out[1].shape;

  if (!pv_op_context_read_ranked (context, 0, "features", 2, logits, error))
    return FALSE;
  for (int i = 0; i < MIN (labels->rank, 2); i++)
    if (labels->dim[i] > 1 && logits->dim[i] <= 1)
      logits->dim[i] = labels->dim[i];
  context->out[0].shape = (PvShape){ .rank = 1, .dim = { logits->dim[0] } };
  return TRUE;
}

/* The axes of @joined along which @shape was broadcast; unknown if that depends on an unknown size. */
static PvShape
list_broadcast_axes (const PvShape *shape, const PvShape *joined)
{
  PvShape axes = joined->rank == PV_UNKNOWN ? PV_SHAPE_UNKNOWN : PV_SHAPE_SCALAR;

  for (int i = 0; i < joined->rank; i++)
    {
      int own = i - (joined->rank - shape->rank);

      if (own >= 0 && shape->dim[own] == PV_UNKNOWN)
        return PV_SHAPE_UNKNOWN;
      if (own < 0 || shape->dim[own] == 1)
        pv_shape_insert (&axes, axes.rank, i);
    }
  return axes;
}

static gboolean
infer_broadcast_axes (const PvOpContext *context, GError **error)
{
  PvShape shapes[2];
  PvShape joined = PV_SHAPE_UNKNOWN;

  if (!pv_op_context_read_shape (context, 0, &shapes[0], error)
      || !pv_op_context_read_shape (context, 1, &shapes[1], error))
    return FALSE;
  pv_shape_broadcast (&shapes[0], &shapes[1], &joined);
  for (guint i = 0; i < G_N_ELEMENTS (shapes); i++)
    {
      gboolean are_alike = pv_shape_count (&joined) != PV_UNKNOWN && pv_shape_equal (&shapes[0], &shapes[1]);
      PvShape axes = are_alike ? PV_SHAPE_SCALAR : list_broadcast_axes (&shapes[i], &joined);

      pv_tensor_info_spell (&context->out[i], &axes, context->arena);
    }
  return TRUE;
}

/* Where each input of a concatenation starts. */
static gboolean
infer_offsets (const PvOpContext *context, GError **error)
{
  gint64 start = 0;

  for (guint i = 0; i + 1 < context->n_in; i++)
    {
      PvShape part, corner;
      int axis;

      if (!pv_op_context_read_shape (context, i + 1, &part, error)
          || !pv_op_context_read_axis (context, 0, part.rank, &axis, error))
        return FALSE;
      corner = part;
      for (int k = 0; k < corner.rank; k++)
        corner.dim[k] = axis == PV_UNKNOWN ? PV_UNKNOWN : 0;
      if (axis != PV_UNKNOWN)
        corner.dim[axis] = start;
      pv_tensor_info_spell (&context->out[i], &corner, context->arena);
      start = pv_dim_add (start, axis == PV_UNKNOWN ? PV_UNKNOWN : part.dim[axis]);
    }
  return TRUE;
}

static gboolean
infer_unpadded (const PvOpContext *context, GError **error)
{
  PvShape *shape = &context->out[0].shape;

  *shape = context->in[0]->shape;
  for (int i = 0; i < 2 * shape->rank; i++)
    {
      gint64 padding = pv_tensor_info_get_value (context->in[1], i);

      shape->dim[i / 2] =
          padding >= 0 && padding <= shape->dim[i / 2] ? shape->dim[i / 2] - padding : PV_UNKNOWN;
    }
  return TRUE;
}

/* It reads the image and its gradient twice each, and writes once. */
static void
refine_batch_norm_gradient (const PvOpContext *context, PvWork *work)
{
  pv_work_count_passes (work, pv_work_get_input (context, 1), 5);
}

static const PvOpCost batch_norm_gradient_cost = { .kind = PV_WORK_OTHER,
                                                   .operations_per_element = 4,
                                                   .refine = refine_batch_norm_gradient };
static const PvOpCost pool_gradient_cost = { .kind = PV_WORK_POOL, .operations_per_element = 1 };

const PvOp pv_gradient_ops[] = {
  { .name = "EluGrad InvGrad LeakyReluGrad ReciprocalGrad Relu6Grad ReluGrad RsqrtGrad SeluGrad "
            "SigmoidGrad SoftplusGrad SoftsignGrad SqrtGrad TanhGrad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise },
  { .name = "LRNGrad", .infer = pv_infer_merged, .cost = &pv_cost_intricate },
  { .name = "MaxPoolGrad MaxPoolGradV2 MaxPoolGradWithArgmax MaxPool3DGrad",
    .infer = pv_infer_like,
    .cost = &pool_gradient_cost,
    .input = 0 },
  { .name = "FakeQuantWithMinMaxArgsGradient", .infer = pv_infer_like, .input = 0 },
  { .name = "MaxPoolGradGrad ResizeBicubicGrad ResizeBilinearGrad", .infer = pv_infer_like, .input = 1 },
  { .name = "AvgPoolGrad AvgPool3DGrad FractionalAvgPoolGrad",
    .infer = pv_infer_spelled,
    .cost = &pool_gradient_cost,
    .input = 0 },
  { .name = "StridedSliceGrad", .infer = pv_infer_spelled, .input = 0 },
  { .name = "CropAndResizeGradImage", .infer = pv_infer_spelled, .input = 3 },
  { .name = "BiasAddGrad", .infer = infer_bias_gradient },
  { .name = "FusedBatchNormGrad FusedBatchNormGradV2 FusedBatchNormGradV3",
    .infer = infer_batch_norm_gradient,
    .cost = &batch_norm_gradient_cost },
  { .name = "SoftmaxCrossEntropyWithLogits SparseSoftmaxCrossEntropyWithLogits",
    .infer = infer_cross_entropy,
    .cost = &pv_cost_intricate },
  { .name = "BroadcastGradientArgs", .infer = infer_broadcast_axes, .cost = &pv_cost_none },
  { .name = "ConcatOffset", .infer = infer_offsets, .cost = &pv_cost_none },
  { .name = "MirrorPadGrad", .infer = infer_unpadded },
  { 0 },
};
