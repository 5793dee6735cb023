/* Ops that keep some of the boxes that a detector has found, and others that give lists of unknown length. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

#define N_BOX_COORDINATES 4

/* All outputs but the last, which is a count, have one element for each box that is kept. */
static gboolean
infer_suppression (const PvOpContext *context, GError **error)
{
  gboolean is_padded = pv_node_get_bool (context->node, "pad_to_max_output_size", FALSE);
  gint64 n_boxes = is_padded ? pv_tensor_info_get_size (context->in[2], 0) : PV_UNKNOWN;

  for (guint i = 0; i + 1 < context->n_out; i++)
    context->out[i].shape = (PvShape){ .rank = 1, .dim = { n_boxes } };
  context->out[context->n_out - 1].shape = PV_SHAPE_SCALAR;
  return TRUE;
}

static gboolean
infer_combined_suppression (const PvOpContext *context, GError **error)
{
  gint64 n_boxes = pv_tensor_info_get_size (context->in[3], 0);
  PvShape scores;
  gint64 batch;

  if (!pv_op_context_read_ranked (context, 1, "scores", 3, &scores, error))
    return FALSE;
  batch = scores.dim[0];
  pv_dim_merge (&batch, pv_shape_get_dim (&context->in[0]->shape, 0));
  if (pv_node_get_bool (context->node, "pad_per_class", FALSE))
    n_boxes = MIN (n_boxes, pv_dim_multiply (pv_tensor_info_get_size (context->in[2], 0), scores.dim[2]));

  context->out[0].shape = (PvShape){ .rank = 3, .dim = { batch, n_boxes, N_BOX_COORDINATES } };
  context->out[1].shape = (PvShape){ .rank = 2, .dim = { batch, n_boxes } };
  context->out[2].shape = context->out[1].shape;
  context->out[3].shape = (PvShape){ .rank = 1, .dim = { batch } };
  return TRUE;
}

static gboolean
infer_vectors (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape = (PvShape){ .rank = 1, .dim = { PV_UNKNOWN } };
  return TRUE;
}

const PvOp pv_detection_ops[] = {
  { .name = "Bincount ListDiff MatchingFiles NonMaxSuppression NonMaxSuppressionV2 NonMaxSuppressionV3 "
            "NonMaxSuppressionWithOverlaps",
    .infer = infer_vectors },
  { .name = "NonMaxSuppressionV4 NonMaxSuppressionV5", .infer = infer_suppression },
  { .name = "CombinedNonMaxSuppression", .infer = infer_combined_suppression },
  { 0 },
};
