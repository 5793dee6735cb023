/* Ops on images, strings, records and summaries. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

static gint64
divide (gint64 dim, gint64 divisor)
{
  return dim != PV_UNKNOWN && divisor > 0 && dim % divisor == 0 ? dim / divisor : PV_UNKNOWN;
}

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

/* The row's input gives the new size. */
static gboolean
infer_resized (const PvOpContext *context, GError **error)
{
  const PvTensorInfo *size = context->in[context->op->input];
  PvShape *shape = &context->out[0].shape;

  if (!pv_op_context_read_ranked (context, 0, "images", 4, shape, error))
    return FALSE;

  shape->dim[1] = pv_tensor_info_get_size (size, 0);
  shape->dim[2] = pv_tensor_info_get_size (size, 1);
  return TRUE;
}

/* There is one result for each box. */
static gboolean
infer_cropped (const PvOpContext *context, GError **error)
{
  if (!infer_resized (context, error))
    return FALSE;
  context->out[0].shape.dim[0] = pv_shape_get_dim (&context->in[1]->shape, 0);
  return TRUE;
}

/* The variants of the ops that move blocks of pixels. */
enum
{
  FROM_SPACE,
  TO_SPACE,
};

/* The blocks go into the channels, or come from them. */
static gboolean
infer_blocks (const PvOpContext *context, GError **error)
{
  const char *format = pv_node_get_string (context->node, "data_format", "NHWC");
  gint64 block = pv_node_get_int (context->node, "block_size", PV_UNKNOWN);
  int channel_axis = g_str_equal (format, "NCHW") ? 1 : 3;
  PvShape *shape = &context->out[0].shape;

  if (strlen (format) != 4)
    return TRUE;
  if (!pv_op_context_read_ranked (context, 0, "input", 4, shape, error))
    return FALSE;
  for (int i = 1; i < 4; i++)
    {
      gint64 factor = i == channel_axis ? pv_dim_multiply (block, block) : block;
      gboolean grows = (i == channel_axis) == (context->op->variant == FROM_SPACE);

      shape->dim[i] = grows ? pv_dim_multiply (shape->dim[i], factor) : divide (shape->dim[i], factor);
    }
  return TRUE;
}

/* The blocks go into the batch, or come from it. */
static gboolean
infer_batch_blocks (const PvOpContext *context, GError **error)
{
  gint64 n_axes = pv_shape_count (&context->in[1]->shape);
  PvShape *shape = &context->out[0].shape;

  if (n_axes != PV_UNKNOWN && n_axes < context->in[0]->shape.rank)
    *shape = context->in[0]->shape;
  for (gint64 i = 0; shape->rank != PV_UNKNOWN && i < n_axes; i++)
    {
      gint64 block = pv_tensor_info_get_size (context->in[1], i);
      gint64 *dim = &shape->dim[i + 1];
      gint64 margin = pv_dim_add (pv_tensor_info_get_size (context->in[2], 2 * i),
                                  pv_tensor_info_get_size (context->in[2], 2 * i + 1));
      gint64 spread = pv_dim_multiply (*dim, block);

      if (context->op->variant == FROM_SPACE)
        {
          shape->dim[0] = pv_dim_multiply (shape->dim[0], block);
          *dim = divide (pv_dim_add (*dim, margin), block);
        }
      else
        {
          shape->dim[0] = divide (shape->dim[0], block);
          *dim = margin != PV_UNKNOWN && margin <= spread ? spread - margin : PV_UNKNOWN;
        }
    }
  return TRUE;
}

static gboolean
infer_distorted_box (const PvOpContext *context, GError **error)
{
  context->out[0].shape = context->out[1].shape = (PvShape){ .rank = 1, .dim = { 3 } };
  context->out[2].shape = (PvShape){ .rank = 3, .dim = { 1, 1, 4 } };
  return TRUE;
}

/* Scalars go with anything. */
static gboolean
infer_joined (const PvOpContext *context, GError **error)
{
  PvShape shape = PV_SHAPE_UNKNOWN;
  gboolean are_scalars = TRUE;

  for (guint i = 0; i < context->n_in; i++)
    {
      are_scalars &= context->in[i]->shape.rank == 0;
      if (context->in[i]->shape.rank != 0)
        pv_shape_merge (&shape, &context->in[i]->shape);
    }
  context->out[0].shape = are_scalars ? PV_SHAPE_SCALAR : shape;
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
            "DrawBoundingBoxesV2 HSVToRGB RGBToHSV AsString DecodeBase64 DecodeCSV DecodeCompressed "
            "EncodeBase64 RegexFullMatch RegexReplace StaticRegexFullMatch StaticRegexReplace "
            "StringLength StringLower StringStrip StringToHashBucket StringToHashBucketFast "
            "StringToHashBucketStrong StringToNumber StringUpper",
    .infer = pv_infer_like,
    .input = 0 },
  { .name = "AudioSummary AudioSummaryV2 HistogramSummary ImageSummary MergeSummary ScalarSummary "
            "TensorSummary TensorSummaryV2 SummaryWriter EncodeJpeg EncodeWav ReadFile SerializeTensor "
            "StringFormat",
    .infer = pv_infer_scalars },
  { .name = "DecodeAndCropJpeg DecodeBmp DecodeJpeg DecodePng", .infer = infer_decoded },
  { .name = "ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor ResizeNearestNeighborGrad "
            "ScaleAndTranslate",
    .infer = infer_resized,
    .input = 1 },
  { .name = "ImageProjectiveTransformV2 ImageProjectiveTransformV3", .infer = infer_resized, .input = 2 },
  { .name = "CropAndResize", .infer = infer_cropped, .input = 3 },
  { .name = "SpaceToDepth", .infer = infer_blocks, .variant = FROM_SPACE },
  { .name = "DepthToSpace", .infer = infer_blocks, .variant = TO_SPACE },
  { .name = "SpaceToBatchND", .infer = infer_batch_blocks, .variant = FROM_SPACE },
  { .name = "BatchToSpaceND", .infer = infer_batch_blocks, .variant = TO_SPACE },
  { .name = "SampleDistortedBoundingBox SampleDistortedBoundingBoxV2", .infer = infer_distorted_box },
  { .name = "StringJoin Substr", .infer = infer_joined },
  { .name = "DecodeRaw", .infer = infer_raw },
  { .name = "ParseExample ParseExampleV2 ParseSingleExample", .infer = infer_examples },
  { .name = "UnicodeScript", .infer = pv_infer_same },
  { 0 },
};
