/* Ops that group, search or partition elements by the values of another tensor. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* @length, followed by the axes of @shape from @first_axis on. */
static PvShape
replace_leading (const PvShape *shape, int first_axis, gint64 length)
{
  PvShape result = { .rank = 1, .dim = { length } };

  if (first_axis == PV_UNKNOWN || first_axis > shape->rank)
    return PV_SHAPE_UNKNOWN;
  pv_shape_append (&result, shape, first_axis, shape->rank);
  return result;
}

static gboolean
infer_where (const PvOpContext *context, GError **error)
{
  context->out[0].shape = (PvShape){ .rank = 2, .dim = { PV_UNKNOWN, context->in[0]->shape.rank } };
  return TRUE;
}

static gboolean
infer_unique (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape =
        (PvShape){ .rank = 1, .dim = { i == 1 ? pv_shape_count (&context->in[0]->shape) : PV_UNKNOWN } };
  return TRUE;
}

/* The ids are a sorted vector. The row's input counts the segments, or is 0 if none does. */
static gboolean
infer_segments (const PvOpContext *context, GError **error)
{
  guint counter = context->op->input;
  gint64 n_segments = counter > 0 ? pv_tensor_info_get_size (context->in[counter], 0) : PV_UNKNOWN;

  context->out[0].shape = replace_leading (&context->in[0]->shape, 1, n_segments);
  return TRUE;
}

/* The ids may have any rank, and the third input counts the segments. */
static gboolean
infer_unsorted_segments (const PvOpContext *context, GError **error)
{
  context->out[0].shape = replace_leading (&context->in[0]->shape, context->in[1]->shape.rank,
                                           pv_tensor_info_get_size (context->in[2], 0));
  return TRUE;
}

static gboolean
infer_partition (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape = replace_leading (&context->in[0]->shape, context->in[1]->shape.rank, PV_UNKNOWN);
  return TRUE;
}

/* The gradient of a reduction works out its shape with this, so the values matter too. */
static gboolean
infer_stitch (const PvOpContext *context, GError **error)
{
  guint n_parts = context->n_in / 2;
  gint64 length = 0;
  gint64 *values;

  for (guint i = 0; i < n_parts && length != PV_UNKNOWN; i++)
    if (!pv_tensor_info_is_known (context->in[i]))
      length = PV_UNKNOWN;
    else
      for (gint64 k = 0; k < pv_shape_count (&context->in[i]->shape); k++)
        length = MAX (length, pv_dim_add (context->in[i]->values[k], 1));
  for (guint i = 0; i < n_parts && context->out[0].shape.rank == PV_UNKNOWN; i++)
    context->out[0].shape =
        replace_leading (&context->in[n_parts + i]->shape, context->in[i]->shape.rank, length);

  values =
      context->out[0].shape.rank == 1 ? pv_tensor_info_add_values (&context->out[0], context->arena) : NULL;
  for (guint i = 0; values && i < n_parts; i++)
    for (gint64 k = 0; k < pv_shape_count (&context->in[i]->shape); k++)
      if (context->in[i]->values[k] >= 0 && context->in[i]->values[k] < length)
        values[context->in[i]->values[k]] = pv_tensor_info_get_value (context->in[n_parts + i], k);
  return TRUE;
}

const PvOp pv_segment_ops[] = {
  { .name = "LowerBound UpperBound", .infer = pv_infer_like, .input = 1 },
  { .name = "Where", .infer = infer_where },
  { .name = "Unique UniqueWithCounts", .infer = infer_unique },
  { .name = "SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum SparseSegmentMean "
            "SparseSegmentSqrtN SparseSegmentSum",
    .infer = infer_segments,
    .input = 0 },
  { .name = "UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum",
    .infer = infer_unsorted_segments },
  { .name = "SparseSegmentMeanGrad SparseSegmentSqrtNGrad SparseSegmentSumGrad "
            "SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments "
            "SparseSegmentSumWithNumSegments",
    .infer = infer_segments,
    .input = 3 },
  { .name = "DynamicPartition", .infer = infer_partition },
  { .name = "DynamicStitch ParallelDynamicStitch", .infer = infer_stitch },
  { 0 },
};
