/* The shapes of the ops that rearrange, pick or sum elements, and which we do not run. */
#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"
#include "core/ops/pv-ops-shared.h"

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
infer_one_hot (const PvOpContext *context, GError **error)
{
  PvShape shape = context->in[0]->shape;
  int axis;

  if (!pv_op_context_find_axis (context, MAX (pv_node_get_int (context->node, "axis", -1), -1),
                                shape.rank == PV_UNKNOWN ? PV_UNKNOWN : shape.rank + 1, &axis, error))
    return FALSE;
  pv_shape_insert (&shape, axis, pv_tensor_info_get_size (context->in[1], 0));
  context->out[0].shape = shape;
  return TRUE;
}

static gboolean
infer_top_k (const PvOpContext *context, GError **error)
{
  PvShape shape = context->in[0]->shape;

  if (shape.rank > 0)
    shape.dim[shape.rank - 1] = context->n_in > 1
                                    ? pv_tensor_info_get_size (context->in[1], 0)
                                    : MAX (pv_node_get_int (context->node, "k", -1), PV_UNKNOWN);
  context->out[0].shape = context->out[1].shape = shape;
  return TRUE;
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

static gboolean
infer_gather_nd (const PvOpContext *context, GError **error)
{
  const PvShape *params = &context->in[0]->shape, *indices = &context->in[1]->shape;
  gint64 depth = pv_shape_get_dim (indices, -1);

  if (depth == PV_UNKNOWN || depth > params->rank)
    return TRUE;
  context->out[0].shape = PV_SHAPE_SCALAR;
  pv_shape_append (&context->out[0].shape, indices, 0, indices->rank - 1);
  pv_shape_append (&context->out[0].shape, params, (int) depth, params->rank);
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
  gint64 length = 0, *values;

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

static gboolean
infer_inverse (const PvOpContext *context, GError **error)
{
  gint64 *values, length;

  if (!pv_op_context_read_ranked (context, 0, "x", 1, &context->out[0].shape, error))
    return FALSE;
  length = context->out[0].shape.dim[0];
  values = pv_tensor_info_add_values (&context->out[0], context->arena);
  for (gint64 i = 0; values && i < length; i++)
    if (pv_tensor_info_get_size (context->in[0], i) >= 0
        && pv_tensor_info_get_size (context->in[0], i) < length)
      values[pv_tensor_info_get_size (context->in[0], i)] = i;
  return TRUE;
}

static gboolean
infer_broadcast_args (const PvOpContext *context, GError **error)
{
  PvShape a, b, joined;

  if (!pv_op_context_read_shape (context, 0, &a, error) || !pv_op_context_read_shape (context, 1, &b, error))
    return FALSE;
  pv_tensor_info_spell (&context->out[0], pv_shape_broadcast (&a, &b, &joined) ? &joined : &PV_SHAPE_UNKNOWN,
                        context->arena);
  return TRUE;
}

static gboolean
infer_bitcast (const PvOpContext *context, GError **error)
{
  gsize from = pv_dtype_get_size (context->in[0]->dtype), to = pv_dtype_get_size (context->out[0].dtype);
  PvShape *shape = &context->out[0].shape;

  *shape = from > 0 && to > 0 ? context->in[0]->shape : PV_SHAPE_UNKNOWN;
  if (from > to && to > 0)
    pv_shape_insert (shape, shape->rank, (gint64) (from / to));
  else if (from < to && shape->rank > 0)
    shape->rank--;
  return TRUE;
}

static gboolean
infer_sparse_product (const PvOpContext *context, GError **error)
{
  context->out[0].shape = (PvShape){
    .rank = 2,
    .dim = { pv_tensor_info_get_size (context->in[2], pv_node_get_bool (context->node, "adjoint_a", FALSE)),
             pv_shape_get_dim (&context->in[3]->shape,
                               !pv_node_get_bool (context->node, "adjoint_b", FALSE)) }
  };
  return TRUE;
}

/* Each letter is an axis, and the dots stand for those that are left. Adds their sizes to @sizes and @dots.
 */
static void
read_subscripts (const char *letters, const PvShape *shape, gint64 *sizes, PvShape *dots)
{
  const char *gap = strstr (letters, "...");
  int n_letters = (int) strlen (letters) - (gap ? 3 : 0), n_before = gap ? (int) (gap - letters) : n_letters;
  PvShape rest = PV_SHAPE_SCALAR;

  for (int i = 0; i < n_letters; i++)
    pv_dim_merge (&sizes[(guchar) letters[i < n_before ? i : i + 3]],
                  pv_shape_get_dim (shape, i < n_before ? i : i - n_letters));
  if (gap)
    pv_shape_append (&rest, shape, n_before, shape->rank - (n_letters - n_before));
  pv_shape_broadcast (dots, &rest, dots);
}

static gboolean
infer_einsum (const PvOpContext *context, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (pv_node_get_string (context->node, "equation", ""), "->", -1);
  g_auto (GStrv) operands = g_strv_length (sides) == 2 ? g_strsplit (sides[0], ",", -1) : NULL;
  PvShape dots = PV_SHAPE_SCALAR, shape = PV_SHAPE_SCALAR;
  gint64 sizes[G_MAXUINT8 + 1];

  if (!operands || g_strv_length (operands) != context->n_in)
    return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    sizes[i] = PV_UNKNOWN;
  for (guint i = 0; i < context->n_in; i++)
    read_subscripts (operands[i], &context->in[i]->shape, sizes, &dots);

  for (const char *letter = sides[1]; *letter; letter += g_str_has_prefix (letter, "...") ? 3 : 1)
    if (g_str_has_prefix (letter, "..."))
      pv_shape_append (&shape, &dots, 0, dots.rank);
    else
      pv_shape_insert (&shape, shape.rank, sizes[(guchar) *letter]);
  context->out[0].shape = shape;
  return TRUE;
}

const PvOp pv_array_rules[] = {
  { .name = "MirrorPad", .infer = pv_infer_pad },
  { .name = "OneHot", .infer = infer_one_hot },
  { .name = "TopK TopKV2", .infer = infer_top_k },
  { .name = "InTopK InTopKV2", .infer = pv_infer_like, .input = 1 },
  { .name = "Where", .infer = infer_where },
  { .name = "Unique UniqueWithCounts", .infer = infer_unique },
  { .name = "GatherNd", .infer = infer_gather_nd },
  { .name =
        "SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum SparseSegmentMean SparseSegmentSqrtN SparseSegmentSum",
    .infer = infer_segments,
    .input = 0 },
  { .name = "UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum",
    .infer = infer_unsorted_segments },
  { .name =
        "SparseSegmentMeanGrad SparseSegmentSqrtNGrad SparseSegmentSumGrad SparseSegmentMeanWithNumSegments "
        "SparseSegmentSqrtNWithNumSegments SparseSegmentSumWithNumSegments",
    .infer = infer_segments,
    .input = 3 },
  { .name = "DynamicPartition", .infer = infer_partition },
  { .name = "DynamicStitch ParallelDynamicStitch", .infer = infer_stitch },
  { .name = "InvertPermutation", .infer = infer_inverse },
  { .name = "BroadcastArgs", .infer = infer_broadcast_args },
  { .name = "Bitcast", .infer = infer_bitcast },
  { .name = "SparseTensorDenseMatMul", .infer = infer_sparse_product },
  { .name = "Einsum", .infer = infer_einsum },
  { 0 },
};
