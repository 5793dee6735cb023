/* Ops that group, search or partition elements by the values of another tensor. */
#include <float.h>
#include <math.h>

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
run_where (const PvHostCall *call, GError **error)
{
  const PvShape *shape = &call->in[0]->shape;
  g_autoptr (GArray) coordinates = g_array_new (FALSE, FALSE, sizeof (gint64));
  gint64 n_found = 0;

  for (gint64 i = 0; i < pv_shape_count (shape); i++)
    {
      if (pv_tensor_get_double (call->in[0]->tensor, i) == 0)
        continue;
      n_found++;
      for (int axis = 0; axis < shape->rank; axis++)
        g_array_append_vals (
            coordinates,
            &(gint64){ i / pv_shape_count_range (shape, axis + 1, shape->rank) % shape->dim[axis] }, 1);
    }
  return pv_host_call_give_integers (call, 0, &PV_SHAPE (n_found, shape->rank),
                                     (const gint64 *) coordinates->data, error);
}

static gboolean
infer_unique (const PvOpContext *context, GError **error)
{
  for (guint i = 0; i < context->n_out; i++)
    context->out[i].shape =
        (PvShape){ .rank = 1, .dim = { i == 1 ? pv_shape_count (&context->in[0]->shape) : PV_UNKNOWN } };
  return TRUE;
}

/* Sets @key to what equal elements share. FALSE for a NaN, which equals nothing. */
static gboolean
identify_element (const PvTensor *tensor, gint64 index, gint64 *key)
{
  double value;

  if (!pv_dtype_is_real (tensor->dtype))
    {
      *key = pv_tensor_get_int (tensor, index);
      return TRUE;
    }

  /* The sum has only one zero. */
  value = pv_tensor_get_double (tensor, index) + 0.0;
  memcpy (key, &value, sizeof value);
  return !isnan (value);
}

static gboolean
run_unique (const PvHostCall *call, GError **error)
{
  gint64 length = pv_datum_count (call->in[0]);
  g_autofree gint64 *keys = g_new (gint64, (gsize) length);
  g_autofree gint64 *numbers = g_new (gint64, (gsize) length);
  g_autofree gint64 *firsts = g_new (gint64, (gsize) length);
  g_autofree gint64 *counts = g_new0 (gint64, (gsize) length);
  g_autoptr (GHashTable) seen = g_hash_table_new (g_int64_hash, g_int64_equal);
  gint64 n_distinct = 0;

  if (!pv_host_call_check_rank (call, 0, "x", 1, error))
    return FALSE;
  for (gint64 i = 0; i < length; i++)
    {
      const gint64 *known =
          identify_element (call->in[0]->tensor, i, &keys[i]) ? g_hash_table_lookup (seen, &keys[i]) : NULL;

      numbers[i] = known ? *known : n_distinct++;
      counts[numbers[i]]++;
      if (known)
        continue;
      firsts[numbers[i]] = i;
      g_hash_table_insert (seen, &keys[i], &numbers[i]);
    }

  if (!pv_host_call_give_picked (call, 0, &PV_SHAPE (n_distinct), firsts, error)
      || !pv_host_call_give_integers (call, 1, &PV_SHAPE (length), numbers, error))
    return FALSE;
  return call->context.n_out < 3
         || pv_host_call_give_integers (call, 2, &PV_SHAPE (n_distinct), counts, error);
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

/* The sort is stable, so the first of equal elements wins. */
static gboolean
run_top_k (const PvHostCall *call, GError **error)
{
  PvShape shape = call->in[0]->shape;
  gint64 width = shape.rank > 0 ? shape.dim[shape.rank - 1] : PV_UNKNOWN;
  g_autoptr (GArray) row = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GArray) best = g_array_new (FALSE, FALSE, sizeof (gint64));
  gint64 k;

  if (!pv_host_call_read_integer (call, 1, "k", &k, error))
    return FALSE;
  if (k < 0 || k > width)
    return pv_host_call_fail (call, error, _ ("the rows of %s do not have %lld elements"),
                              PV_SHAPE_TEXT (&shape), (long long) k);

  for (gint64 start = 0; start < pv_shape_count (&shape); start += width)
    {
      g_array_set_size (row, 0);
      for (gint64 position = start; position < start + width; position++)
        g_array_append_val (row, position);
      g_array_sort_with_data (row, pv_compare_elements, call->in[0]->tensor);
      g_array_append_vals (best, row->data, (guint) k);
    }

  shape.dim[shape.rank - 1] = k;
  if (!pv_host_call_give_picked (call, 0, &shape, (const gint64 *) best->data, error))
    return FALSE;
  for (guint i = 0; i < best->len; i++)
    g_array_index (best, gint64, i) %= width;
  return pv_host_call_give_integers (call, 1, &shape, (const gint64 *) best->data, error);
}

static gboolean
lower_buckets (const PvLowering *self, GError **error)
{
  const PvValue *list = pv_node_get_attr_of_kind (self->context.node, "boundaries", PV_VALUE_LIST);
  guint n_boundaries = list ? list->length : 0;
  g_autofree double *values = g_new (double, n_boundaries);
  PvOperand x = pv_operand_reshape (&self->in[0], &PV_SHAPE (pv_shape_count (&self->in[0].shape), 1));
  PvOperand boundaries;

  for (guint i = 0; i < n_boundaries; i++)
    {
      if (list->items[i].kind != PV_VALUE_FLOAT || (i > 0 && list->items[i].f < list->items[i - 1].f))
        return pv_op_context_fail (&self->context, error, _ ("boundaries must be floats in rising order"));
      values[i] = (double) list->items[i].f;
    }
  if (!pv_dtype_is_float (x.dtype))
    x = pv_emit_cast (self->program, &x, PV_DTYPE_FLOAT32);

  /* By those that lie above it, so that a NaN comes last. */
  boundaries = pv_emit_reals (self->program, x.dtype, &PV_SHAPE (n_boundaries), values);
  x = pv_emit_binary (self->program, PV_SCALAR_LESS, &x, &boundaries);
  x = pv_emit_reduce (self->program, PV_REDUCER_SUM, &x, 1u << 1);
  x = pv_emit_from_scalar (self->program, PV_SCALAR_SUB, n_boundaries, &x);
  self->out[0] = pv_operand_reshape (&x, &self->in[0].shape);
  return TRUE;
}

static gboolean
infer_bins (const PvOpContext *context, GError **error)
{
  if (context->in[0]->shape.rank == PV_UNKNOWN)
    return TRUE;
  context->out[0].shape = (PvShape){ .rank = 1, .dim = { pv_tensor_info_get_size (context->in[1], 0) } };
  if (context->in[0]->shape.rank == 2)
    pv_shape_insert (&context->out[0].shape, 0, context->in[0]->shape.dim[0]);
  return TRUE;
}

static gboolean
infer_flat_bins (const PvOpContext *context, GError **error)
{
  context->out[0].shape = PV_SHAPE (pv_tensor_info_get_size (context->in[1], 0));
  return TRUE;
}

/* One more bin takes the numbers that are too large, and is dropped. */
static gboolean
lower_bins (const PvLowering *self, GError **error)
{
  const PvTensorInfo *out = &self->context.out[0];
  gboolean is_binary = pv_node_get_bool (self->context.node, "binary_output", FALSE);
  int axis = out->shape.rank - 1;
  PvShape roomy = out->shape;
  PvOperand weights = self->in[2];
  PvOperand indices;
  PvOperand bins;

  if (is_binary || pv_operand_is_empty (&weights))
    weights = pv_emit_filled (self->program, out->dtype, &self->in[0].shape, 1);
  else if (!pv_lowering_check_shape (self, 2, "weights", &self->in[0].shape, error))
    return FALSE;

  roomy.dim[axis]++;
  indices = pv_emit_by_scalar (self->program, PV_SCALAR_MIN, &self->in[0], (double) out->shape.dim[axis]);
  bins = pv_emit_filled (self->program, out->dtype, &roomy, 0);
  bins = pv_emit_scatter (self->program, (PvScatter){ .op = is_binary ? PV_SCALAR_REPLACE : PV_SCALAR_ADD },
                          &bins, &indices, &weights, axis, axis);
  self->out[0] = pv_emit_cut (self->program, &bins, NULL, &out->shape);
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

/* What a segment without members gives. */
static double
find_neutral (PvScalarOp op, PvDType dtype)
{
  double largest = dtype == PV_DTYPE_FLOAT32 ? (double) FLT_MAX : DBL_MAX;

  if (op == PV_SCALAR_MAX || op == PV_SCALAR_MIN)
    return op == PV_SCALAR_MAX ? -largest : largest;
  return op == PV_SCALAR_MUL;
}

static gboolean
lower_unsorted_segments (const PvLowering *self, GError **error)
{
  PvScatter scatter = { .op = self->context.op->scalar_op, .skips_negative = TRUE };
  const PvTensorInfo *out = &self->context.out[0];
  PvShape leading = self->in[0].shape;
  PvOperand base;

  leading.rank = self->in[1].shape.rank;
  if (!pv_lowering_check_shape (self, 1, "segment_ids", &leading, error))
    return FALSE;
  base = pv_emit_filled (self->program, out->dtype, &out->shape, find_neutral (scatter.op, out->dtype));
  self->out[0] = pv_emit_scatter (self->program, scatter, &base, &self->in[1], &self->in[0], 0, 0);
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

/* Sets @shape to that of the stitched tensor. */
static gboolean
measure_stitch (const PvHostCall *call, PvShape *shape, GError **error)
{
  guint n_parts = call->context.n_in / 2;
  gint64 length = 0;

  *shape = replace_leading (&call->in[n_parts]->shape, call->in[0]->shape.rank, 0);
  for (guint i = 0; i < n_parts; i++)
    {
      PvShape expected = call->in[i]->shape;

      pv_shape_append (&expected, shape, 1, shape->rank);
      if (!pv_shape_equal (&expected, &call->in[n_parts + i]->shape))
        return pv_host_call_fail (call, error, _ ("data of shape %s do not suit indices of shape %s"),
                                  PV_SHAPE_TEXT (&call->in[n_parts + i]->shape),
                                  PV_SHAPE_TEXT (&call->in[i]->shape));
      for (gint64 k = 0; k < pv_datum_count (call->in[i]); k++)
        {
          gint64 index = pv_tensor_get_int (call->in[i]->tensor, k);

          if (index < 0)
            return pv_host_call_fail (call, error, _ ("the index %lld is negative"), (long long) index);
          length = MAX (length, index + 1);
        }
    }
  shape->dim[0] = length;
  return TRUE;
}

static gboolean
run_stitch (const PvHostCall *call, GError **error)
{
  guint n_parts = call->context.n_in / 2;
  gpointer elements;
  gint64 width;
  PvShape shape;

  if (!measure_stitch (call, &shape, error))
    return FALSE;
  elements = pv_host_call_give (call, 0, &shape, error);
  width = pv_shape_count_range (&shape, 1, shape.rank);
  for (guint i = 0; elements && i < n_parts; i++)
    for (gint64 k = 0; k < pv_datum_count (call->in[n_parts + i]); k++)
      pv_datum_copy_element (call->in[n_parts + i], k, elements,
                             pv_tensor_get_int (call->in[i]->tensor, k / width) * width + k % width);
  return elements != NULL;
}

const PvOp pv_segment_ops[] = {
  { .name = "Where",
    .infer = infer_where,
    .run = run_where,
    .dtypes = PV_ANY_RUNNABLE,
    .summary = N_ ("Gives the coordinates of the elements that are true.") },
  { .name = "Unique",
    .infer = infer_unique,
    .run = run_unique,
    .dtypes = PV_ANY_RUNNABLE | PV_STRINGS,
    .summary = N_ ("Gives each value once, and which of those each element is.") },
  { .name = "UniqueWithCounts",
    .infer = infer_unique,
    .run = run_unique,
    .dtypes = PV_ANY_RUNNABLE | PV_STRINGS,
    .summary = N_ ("The same as Unique, and how often each value occurs.") },
  { .name = "TopKV2",
    .infer = infer_top_k,
    .run = run_top_k,
    .dtypes = PV_ANY_RUNNABLE,
    .summary = N_ ("Finds the k largest elements of each row, and where they are.") },
  { .name = "Bucketize",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_buckets,
    .dtypes = PV_NUMBERS,
    .summary = N_ ("Counts the boundaries that each element has reached.") },
  { .name = "DenseBincount",
    .infer = infer_bins,
    .lower = lower_bins,
    .dtypes = PV_NUMBERS,
    .needs = PV_INPUT (1),
    .summary = N_ ("Counts how often each integer occurs, in all or in each row.") },
  { .name = "Bincount",
    .infer = infer_flat_bins,
    .lower = lower_bins,
    .dtypes = PV_NUMBERS,
    .needs = PV_INPUT (1),
    .summary = N_ ("The older form of DenseBincount.") },
  { .name = "UnsortedSegmentSum",
    .infer = infer_unsorted_segments,
    .lower = lower_unsorted_segments,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_ADD,
    .needs = PV_INPUT (2),
    .summary = N_ ("Adds up the slices that share an id.") },
  { .name = "UnsortedSegmentProd",
    .infer = infer_unsorted_segments,
    .lower = lower_unsorted_segments,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MUL,
    .needs = PV_INPUT (2),
    .summary = N_ ("Multiplies the slices that share an id.") },
  { .name = "UnsortedSegmentMax",
    .infer = infer_unsorted_segments,
    .lower = lower_unsorted_segments,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MAX,
    .needs = PV_INPUT (2),
    .summary = N_ ("Finds the largest of the slices that share an id.") },
  { .name = "UnsortedSegmentMin",
    .infer = infer_unsorted_segments,
    .lower = lower_unsorted_segments,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MIN,
    .needs = PV_INPUT (2),
    .summary = N_ ("Finds the smallest of the slices that share an id.") },
  { .name = "DynamicStitch",
    .infer = infer_stitch,
    .run = run_stitch,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Puts the slices of several tensors where their indices say.") },

  { .name = "TopK", .infer = infer_top_k },
  { .name = "LowerBound UpperBound", .infer = pv_infer_like, .input = 1 },
  { .name = "SegmentMax SegmentMean SegmentMin SegmentProd SegmentSum SparseSegmentMean "
            "SparseSegmentSqrtN SparseSegmentSum",
    .infer = infer_segments,
    .input = 0 },
  { .name = "SparseSegmentMeanGrad SparseSegmentSqrtNGrad SparseSegmentSumGrad "
            "SparseSegmentMeanWithNumSegments SparseSegmentSqrtNWithNumSegments "
            "SparseSegmentSumWithNumSegments",
    .infer = infer_segments,
    .input = 3 },
  { .name = "DynamicPartition", .infer = infer_partition },
  { .name = "ParallelDynamicStitch", .infer = infer_stitch },
  { 0 },
};
