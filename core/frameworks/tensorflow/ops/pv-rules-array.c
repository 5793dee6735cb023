/* The shapes of the ops that rearrange, pick or sum elements, and which we do not run. */
#include "core/ops/pv-ops-shared.h"

/* @length, followed by the axes of @shape from @first_axis on. */
static PvShape
replace_leading (const PvShape *shape, int first_axis, gint64 length)
{
  PvShape result = { 1, { length } };

  if (first_axis == PV_UNKNOWN || first_axis > shape->rank)
    return PV_SHAPE_UNKNOWN;
  pv_shape_append (&result, shape, first_axis, shape->rank);
  return result;
}

static gboolean
infer_one_hot (const PvCall *call, GError **error)
{
  PvShape shape = call->in[0]->shape;
  int axis;

  if (!pv_call_find_axis (call, MAX (pv_node_get_int (call->node, "axis", -1), -1),
                          shape.rank == PV_UNKNOWN ? PV_UNKNOWN : shape.rank + 1, &axis, error))
    return FALSE;
  pv_shape_insert (&shape, axis, pv_fact_get_size (call->in[1], 0));
  call->out[0].shape = shape;
  return TRUE;
}

static gboolean
infer_top_k (const PvCall *call, GError **error)
{
  PvShape shape = call->in[0]->shape;

  if (shape.rank > 0)
    shape.dim[shape.rank - 1] = call->n_in > 1 ? pv_fact_get_size (call->in[1], 0)
                                               : MAX (pv_node_get_int (call->node, "k", -1), PV_UNKNOWN);
  call->out[0].shape = call->out[1].shape = shape;
  return TRUE;
}

static gboolean
infer_where (const PvCall *call, GError **error)
{
  call->out[0].shape = (PvShape){ 2, { PV_UNKNOWN, call->in[0]->shape.rank } };
  return TRUE;
}

static gboolean
infer_unique (const PvCall *call, GError **error)
{
  for (guint i = 0; i < call->n_out; i++)
    call->out[i].shape = (PvShape){ 1, { i == 1 ? pv_shape_count (&call->in[0]->shape) : PV_UNKNOWN } };
  return TRUE;
}

static gboolean
infer_gather_nd (const PvCall *call, GError **error)
{
  const PvShape *params = &call->in[0]->shape, *indices = &call->in[1]->shape;
  gint64 depth = pv_shape_get_dim (indices, -1);

  if (depth == PV_UNKNOWN || depth > params->rank)
    return TRUE;
  call->out[0].shape = PV_SHAPE_SCALAR;
  pv_shape_append (&call->out[0].shape, indices, 0, indices->rank - 1);
  pv_shape_append (&call->out[0].shape, params, (int) depth, params->rank);
  return TRUE;
}

/* The row's code is the input that counts the segments, or 0 if none does. */
static gboolean
infer_segments (const PvCall *call, GError **error)
{
  call->out[0].shape =
      replace_leading (&call->in[0]->shape, call->op->code == 2 ? call->in[1]->shape.rank : 1,
                       call->op->code ? pv_fact_get_size (call->in[call->op->code], 0) : PV_UNKNOWN);
  return TRUE;
}

static gboolean
infer_partition (const PvCall *call, GError **error)
{
  for (guint i = 0; i < call->n_out; i++)
    call->out[i].shape = replace_leading (&call->in[0]->shape, call->in[1]->shape.rank, PV_UNKNOWN);
  return TRUE;
}

/* The gradient of a reduction works out its shape with this, so the values matter too. */
static gboolean
infer_stitch (const PvCall *call, GError **error)
{
  guint n_parts = call->n_in / 2;
  gint64 length = 0, *values;

  for (guint i = 0; i < n_parts && length != PV_UNKNOWN; i++)
    if (!pv_fact_is_known (call->in[i]))
      length = PV_UNKNOWN;
    else
      for (gint64 k = 0; k < pv_shape_count (&call->in[i]->shape); k++)
        length = MAX (length, pv_dim_add (call->in[i]->values[k], 1));
  for (guint i = 0; i < n_parts && call->out[0].shape.rank == PV_UNKNOWN; i++)
    call->out[0].shape = replace_leading (&call->in[n_parts + i]->shape, call->in[i]->shape.rank, length);

  values = call->out[0].shape.rank == 1 ? pv_fact_add_values (&call->out[0], call->arena) : NULL;
  for (guint i = 0; values && i < n_parts; i++)
    for (gint64 k = 0; k < pv_shape_count (&call->in[i]->shape); k++)
      if (call->in[i]->values[k] >= 0 && call->in[i]->values[k] < length)
        values[call->in[i]->values[k]] = pv_fact_get_value (call->in[n_parts + i], k);
  return TRUE;
}

static gboolean
infer_inverse (const PvCall *call, GError **error)
{
  gint64 *values, length;

  if (!pv_call_read_ranked (call, 0, "x", 1, &call->out[0].shape, error))
    return FALSE;
  length = call->out[0].shape.dim[0];
  values = pv_fact_add_values (&call->out[0], call->arena);
  for (gint64 i = 0; values && i < length; i++)
    if (pv_fact_get_size (call->in[0], i) >= 0 && pv_fact_get_size (call->in[0], i) < length)
      values[pv_fact_get_size (call->in[0], i)] = i;
  return TRUE;
}

static gboolean
infer_broadcast_args (const PvCall *call, GError **error)
{
  PvShape a, b, joined;

  if (!pv_call_read_shape (call, 0, &a, error) || !pv_call_read_shape (call, 1, &b, error))
    return FALSE;
  pv_fact_spell (&call->out[0], pv_shape_broadcast (&a, &b, &joined) ? &joined : &PV_SHAPE_UNKNOWN,
                 call->arena);
  return TRUE;
}

static gboolean
infer_bitcast (const PvCall *call, GError **error)
{
  gsize from = pv_dtype_get_size (call->in[0]->dtype), to = pv_dtype_get_size (call->out[0].dtype);
  PvShape *shape = &call->out[0].shape;

  *shape = from > 0 && to > 0 ? call->in[0]->shape : PV_SHAPE_UNKNOWN;
  if (from > to && to > 0)
    pv_shape_insert (shape, shape->rank, (gint64) (from / to));
  else if (from < to && shape->rank > 0)
    shape->rank--;
  return TRUE;
}

static gboolean
infer_sparse_product (const PvCall *call, GError **error)
{
  call->out[0].shape = (PvShape){
    2,
    { pv_fact_get_size (call->in[2], pv_node_get_bool (call->node, "adjoint_a", FALSE)),
      pv_shape_get_dim (&call->in[3]->shape, !pv_node_get_bool (call->node, "adjoint_b", FALSE)) }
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
infer_einsum (const PvCall *call, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (pv_node_get_string (call->node, "equation", ""), "->", -1);
  g_auto (GStrv) operands = g_strv_length (sides) == 2 ? g_strsplit (sides[0], ",", -1) : NULL;
  PvShape dots = PV_SHAPE_SCALAR, shape = PV_SHAPE_SCALAR;
  gint64 sizes[G_MAXUINT8 + 1];

  if (!operands || g_strv_length (operands) != call->n_in)
    return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    sizes[i] = PV_UNKNOWN;
  for (guint i = 0; i < call->n_in; i++)
    read_subscripts (operands[i], &call->in[i]->shape, sizes, &dots);

  for (const char *letter = sides[1]; *letter; letter += g_str_has_prefix (letter, "...") ? 3 : 1)
    if (g_str_has_prefix (letter, "..."))
      pv_shape_append (&shape, &dots, 0, dots.rank);
    else
      pv_shape_insert (&shape, shape.rank, sizes[(guchar) *letter]);
  call->out[0].shape = shape;
  return TRUE;
}

const PvOp pv_array_rules[] = {
  { "MirrorPad", .infer = pv_infer_pad },
  { "OneHot", .infer = infer_one_hot },
  { "TopK TopKV2", .infer = infer_top_k },
  { "InTopK InTopKV2", pv_infer_like, .code = 1 },
  { "Where", .infer = infer_where },
  { "Unique UniqueWithCounts", .infer = infer_unique },
  { "GatherNd", .infer = infer_gather_nd },
  { "SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum SparseSegmentMean SparseSegmentSqrtN SparseSegmentSum",
    infer_segments, .code = 0 },
  { "UnsortedSegmentMax UnsortedSegmentMin UnsortedSegmentProd UnsortedSegmentSum", infer_segments,
    .code = 2 },
  { "SparseSegmentMeanGrad SparseSegmentSqrtNGrad SparseSegmentSumGrad SparseSegmentMeanWithNumSegments "
    "SparseSegmentSqrtNWithNumSegments SparseSegmentSumWithNumSegments",
    infer_segments, .code = 3 },
  { "DynamicPartition", .infer = infer_partition },
  { "DynamicStitch ParallelDynamicStitch", .infer = infer_stitch },
  { "InvertPermutation", .infer = infer_inverse },
  { "BroadcastArgs", .infer = infer_broadcast_args },
  { "Bitcast", .infer = infer_bitcast },
  { "SparseTensorDenseMatMul", .infer = infer_sparse_product },
  { "Einsum", .infer = infer_einsum },
  { 0 },
};
