/* The shapes of detectors' ops, and of the windowed ops that we do not run. */
#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"
#include "core/ops/pv-ops-shared.h"

/* Sizes up to this can be multiplied and added without care. */
#define MAX_EXTENT G_MAXINT32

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

/* One number of an attribute that has one for each axis. Unknown if it is out of range. */
static gint64
get_for_axis (const PvOpContext *context, const char *attr, int axis, gint64 fallback)
{
  const PvValue *list = pv_node_get_attr_of_kind (context->node, attr, PV_VALUE_LIST);
  const PvValue *item = list && (guint) axis < list->length ? &list->items[axis] : NULL;

  if (!item)
    return fallback;
  return item->kind == PV_VALUE_INT && item->i >= 1 && item->i <= MAX_EXTENT ? item->i : PV_UNKNOWN;
}

static gint64
count_positions (const PvOpContext *context, int axis, gint64 size, gint64 n_taps, const char *dilation_attr)
{
  const char *padding = pv_node_get_string (context->node, "padding", "");
  gint64 stride = get_for_axis (context, "strides", axis, PV_UNKNOWN);
  gint64 dilation = get_for_axis (context, dilation_attr, axis, 1);
  gint64 reach;

  if (size == PV_UNKNOWN || stride == PV_UNKNOWN)
    return PV_UNKNOWN;
  if (g_str_equal (padding, "SAME"))
    return size / stride + (size % stride != 0);
  if (!g_str_equal (padding, "VALID") || n_taps < 1 || n_taps > MAX_EXTENT || dilation == PV_UNKNOWN)
    return PV_UNKNOWN;

  reach = (n_taps - 1) * dilation + 1;
  return reach > size ? 0 : (size - reach) / stride + 1;
}

static gboolean
has_channels_first (const PvOpContext *context)
{
  return g_str_has_prefix (pv_node_get_string (context->node, "data_format", ""), "NC");
}

static gboolean
infer_volume_convolution (const PvOpContext *context, GError **error)
{
  int first_axis = has_channels_first (context) ? 2 : 1;
  PvShape *shape = &context->out[0].shape;
  PvShape filter;

  if (!pv_op_context_read_ranked (context, 0, "input", 5, shape, error)
      || !pv_op_context_read_ranked (context, 1, "filter", 5, &filter, error))
    return FALSE;
  for (int i = 0; i < 3; i++)
    shape->dim[first_axis + i] =
        count_positions (context, first_axis + i, shape->dim[first_axis + i], filter.dim[i], "dilations");
  shape->dim[has_channels_first (context) ? 1 : 4] = filter.dim[4];
  return TRUE;
}

/*  The window is 1 along the batch and the channels. */
static gboolean
infer_pool (const PvOpContext *context, GError **error)
{
  PvShape shape;

  if (!pv_op_context_read_ranked (context, 0, "input", context->op->rank, &shape, error))
    return FALSE;
  for (int axis = 0; axis < shape.rank; axis++)
    shape.dim[axis] = count_positions (context, axis, shape.dim[axis],
                                       get_for_axis (context, "ksize", axis, PV_UNKNOWN), "dilations");
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape = shape;
  return TRUE;
}

static gboolean
infer_patches (const PvOpContext *context, GError **error)
{
  PvShape *shape = &context->out[0].shape;

  if (!pv_op_context_read_ranked (context, 0, "images", 4, shape, error))
    return FALSE;
  for (int axis = 1; axis <= 2; axis++)
    {
      gint64 n_taps = get_for_axis (context, "ksizes", axis, PV_UNKNOWN);

      shape->dim[axis] = count_positions (context, axis, shape->dim[axis], n_taps, "rates");
      shape->dim[3] = pv_dim_multiply (shape->dim[3], n_taps);
    }
  return TRUE;
}

const PvOp pv_vision_rules[] = {
  { .name = "NonMaxSuppressionV4 NonMaxSuppressionV5", .infer = infer_suppression },
  { .name = "CombinedNonMaxSuppression", .infer = infer_combined_suppression },
  { .name = "Conv3D", .infer = infer_volume_convolution },
  { .name = "AvgPool3D MaxPool3D", .infer = infer_pool, .rank = 5 },
  { .name = "MaxPoolWithArgmax", .infer = infer_pool, .rank = 4 },
  { .name = "ExtractImagePatches", .infer = infer_patches },
  { 0 },
};
