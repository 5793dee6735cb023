/* Ops on images, strings, records and summaries. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

static gboolean
infer_decoded (const PvOpContext *context, GError **error)
{
  gint64 channels = pv_node_get_int (context->node, "channels", 0);
  gboolean is_cropped = context->n_in > 1;
  PvShape shape = { .rank = 3, .dim = { PV_UNKNOWN, PV_UNKNOWN, PV_UNKNOWN } };

  if (is_cropped)
    {
      shape.dim[0] = pv_tensor_info_get_size (context->in[1], 2);
      shape.dim[1] = pv_tensor_info_get_size (context->in[1], 3);
    }
  if (channels > 0)
    shape.dim[2] = channels;
  context->out[0].shape = shape;
  return TRUE;
}

static gboolean
infer_distorted_box (const PvOpContext *context, GError **error)
{
  context->out[0].shape = context->out[1].shape = (PvShape){ .rank = 1, .dim = { 3 } };
  context->out[2].shape = (PvShape){ .rank = 3, .dim = { 1, 1, 4 } };
  return TRUE;
}

static gboolean
infer_raw (const PvOpContext *context, GError **error)
{
  context->out[0].shape = context->in[0]->shape;
  pv_shape_insert (&context->out[0].shape, context->in[0]->shape.rank, PV_UNKNOWN);
  return TRUE;
}

/* The dense features follow the indices, values and shapes of the sparse ones. */
static gboolean
infer_examples (const PvOpContext *context, GError **error)
{
  const PvValue *sparse = pv_node_get_attr_of_kind (context->node, "sparse_types", PV_VALUE_LIST);
  const PvValue *dense = pv_node_get_attr_of_kind (context->node, "dense_shapes", PV_VALUE_LIST);
  guint n_sparse = sparse ? sparse->length : 0;
  guint first = 3 * n_sparse;
  gint64 rank = pv_dim_add (context->in[0]->shape.rank, 1);

  for (guint i = 0; i < MIN (first, context->n_out); i++)
    if (i < n_sparse)
      context->out[i].shape = (PvShape){ .rank = 2, .dim = { PV_UNKNOWN, rank } };
    else if (i < 2 * n_sparse)
      context->out[i].shape = (PvShape){ .rank = 1, .dim = { PV_UNKNOWN } };
    else
      context->out[i].shape = (PvShape){ .rank = 1, .dim = { rank } };

  for (guint i = 0; dense && i < dense->length && first + i < context->n_out; i++)
    {
      PvShape feature = pv_value_get_shape (dense, i);

      context->out[first + i].shape = context->in[0]->shape;
      pv_shape_append (&context->out[first + i].shape, &feature, 0, feature.rank);
    }
  return TRUE;
}

const PvOp pv_media_ops[] = {
  { .name = "AdjustContrast AdjustContrastv2 AdjustHue AdjustSaturation DrawBoundingBoxes "
            "DrawBoundingBoxesV2 HSVToRGB RGBToHSV DecodeBase64 DecodeCSV DecodeCompressed EncodeBase64 "
            "RegexFullMatch RegexReplace StaticRegexFullMatch StringToHashBucket StringToHashBucketStrong "
            "StringToNumber",
    .infer = pv_infer_like,
    .input = 0 },
  { .name = "AudioSummary AudioSummaryV2 HistogramSummary ImageSummary MergeSummary ScalarSummary "
            "TensorSummary TensorSummaryV2 SummaryWriter EncodeJpeg EncodeWav ReadFile SerializeTensor "
            "StringFormat",
    .infer = pv_infer_scalars },
  { .name = "DecodeAndCropJpeg DecodeBmp DecodeJpeg DecodePng", .infer = infer_decoded },
  { .name = "SampleDistortedBoundingBox SampleDistortedBoundingBoxV2", .infer = infer_distorted_box },
  { .name = "DecodeRaw", .infer = infer_raw },
  { .name = "ParseExample ParseExampleV2 ParseSingleExample", .infer = infer_examples },
  { .name = "UnicodeScript", .infer = pv_infer_same },
  { 0 },
};
