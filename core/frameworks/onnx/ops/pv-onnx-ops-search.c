/* Ops that sort a tensor, or keep the parts of it that its own elements decide. The host does them. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"
#include "core/ops/pv-boxes.h"

/* A tensor, seen as [outer, length, inner]. */
typedef struct
{
  PvShape shape;
  int axis;
  gint64 outer;
  gint64 length;
  gint64 inner;
} Lines;

/* The first input along the attribute 'axis'. With PV_NO_VALUE for a @fallback, it is flat unless there is
 * one. */
static gboolean
read_lines (const PvHostCall *call, gint64 fallback, Lines *lines, GError **error)
{
  gboolean is_flat = pv_node_get_int (call->context.node, "axis", fallback) == PV_NO_VALUE;

  lines->shape = is_flat ? PV_SHAPE (pv_datum_count (call->in[0])) : call->in[0]->shape;
  if (!pv_op_context_find_axis (&call->context, is_flat ? 0 : pv_onnx_get_axis (&call->context, fallback),
                                lines->shape.rank, &lines->axis, error))
    return FALSE;
  lines->outer = pv_shape_count_range (&lines->shape, 0, lines->axis);
  lines->length = lines->shape.dim[lines->axis];
  lines->inner = pv_shape_count_range (&lines->shape, lines->axis + 1, lines->shape.rank);
  return TRUE;
}

static GArray *
new_positions (void)
{
  return g_array_new (FALSE, TRUE, sizeof (gint64));
}

/* Makes the slices at the @picked places along the axis the first output. */
static gboolean
give_slices (const PvHostCall *call, const Lines *lines, const GArray *picked, GError **error)
{
  g_autoptr (GArray) positions = new_positions ();
  PvShape shape = lines->shape;

  for (gint64 outer = 0; outer < lines->outer; outer++)
    for (guint i = 0; i < picked->len; i++)
      for (gint64 inner = 0; inner < lines->inner; inner++)
        g_array_append_vals (
            positions,
            &(gint64){ (outer * lines->length + g_array_index (picked, gint64, i)) * lines->inner + inner },
            1);

  shape.dim[lines->axis] = picked->len;
  return pv_host_call_give_picked (call, 0, &shape, (const gint64 *) positions->data, error);
}

/* An output that the node leaves out has no type. */
static gboolean
wants_output (const PvHostCall *call, guint port)
{
  return port < call->context.n_out && call->context.out[port].dtype != PV_DTYPE_UNKNOWN;
}

static int
compare_ascending (gconstpointer a, gconstpointer b, gpointer tensor)
{
  return pv_compare_elements (b, a, tensor);
}

static gboolean
infer_top (const PvOpContext *context, GError **error)
{
  const PvTensorInfo *count = pv_op_context_find_input (context, 1);
  PvShape shape = context->in[0]->shape;
  int axis;

  if (!pv_op_context_find_axis (context, pv_onnx_get_axis (context, -1), shape.rank, &axis, error))
    return FALSE;
  if (axis != PV_UNKNOWN)
    shape.dim[axis] = count ? pv_tensor_info_get_size (count, 0) : pv_onnx_get_size (context, "k");
  pv_onnx_set_shape (context, 0, shape);
  pv_onnx_set_shape (context, 1, shape);
  return TRUE;
}

static gboolean
infer_non_zero (const PvOpContext *context, GError **error)
{
  int rank = context->in[0]->shape.rank;

  context->out[0].shape = PV_SHAPE (rank > 0 ? rank : PV_UNKNOWN, PV_UNKNOWN);
  return TRUE;
}

/* Each box that is kept is a batch, a class and an index. */
static gboolean
infer_suppression (const PvOpContext *context, GError **error)
{
  context->out[0].shape = PV_SHAPE (PV_UNKNOWN, 3);
  return TRUE;
}

/* The sort is stable, so the first of equal elements wins. */
static gboolean
run_top (const PvHostCall *call, GError **error)
{
  GCompareDataFunc compare =
      pv_node_get_int (call->context.node, "largest", 1) ? pv_compare_elements : compare_ascending;
  gint64 k = pv_onnx_get_size (&call->context, "k");
  g_autoptr (GArray) line = new_positions ();
  g_autofree gint64 *best = NULL;
  Lines lines;

  if (!read_lines (call, -1, &lines, error)
      || (call->context.n_in > 1 && !pv_host_call_read_integer (call, 1, "K", &k, error)))
    return FALSE;
  if (k < 0 || k > lines.length)
    return pv_host_call_fail (call, error, _ ("the rows of %s do not have %lld elements"),
                              PV_SHAPE_TEXT (&lines.shape), (long long) k);

  lines.shape.dim[lines.axis] = k;
  best = g_new0 (gint64, (gsize) pv_shape_count (&lines.shape));
  for (gint64 i = 0; k > 0 && i < lines.outer * lines.inner; i++)
    {
      g_array_set_size (line, (guint) lines.length);
      for (gint64 place = 0; place < lines.length; place++)
        g_array_index (line, gint64, place) =
            (i / lines.inner * lines.length + place) * lines.inner + i % lines.inner;
      g_array_sort_with_data (line, compare, call->in[0]->tensor);
      for (gint64 place = 0; place < k; place++)
        best[(i / lines.inner * k + place) * lines.inner + i % lines.inner] =
            g_array_index (line, gint64, place);
    }
  if (wants_output (call, 0) && !pv_host_call_give_picked (call, 0, &lines.shape, best, error))
    return FALSE;

  for (gint64 i = 0; i < pv_shape_count (&lines.shape); i++)
    best[i] = best[i] / lines.inner % lines.length;
  return !wants_output (call, 1) || pv_host_call_give_integers (call, 1, &lines.shape, best, error);
}

/* A new array of the positions below @end at which an @input is not zero. */
static GArray *
list_non_zero (const PvHostCall *call, guint input, gint64 end)
{
  GArray *found = new_positions ();

  for (gint64 i = 0; i < MIN (end, pv_datum_count (call->in[input])); i++)
    if (pv_tensor_get_double (call->in[input]->tensor, i) != 0)
      g_array_append_val (found, i);
  return found;
}

/* A scalar counts as a vector. */
static gboolean
run_non_zero (const PvHostCall *call, GError **error)
{
  PvShape shape = call->in[0]->shape.rank > 0 ? call->in[0]->shape : PV_SHAPE (1);
  g_autoptr (GArray) found = list_non_zero (call, 0, G_MAXINT64);
  g_autoptr (GArray) coordinates = new_positions ();

  for (int axis = 0; axis < shape.rank; axis++)
    for (guint i = 0; i < found->len; i++)
      g_array_append_vals (
          coordinates,
          &(gint64){ g_array_index (found, gint64, i) / pv_shape_count_range (&shape, axis + 1, shape.rank)
                     % shape.dim[axis] },
          1);
  return pv_host_call_give_integers (call, 0, &PV_SHAPE (shape.rank, found->len),
                                     (const gint64 *) coordinates->data, error);
}

static gboolean
infer_compress (const PvOpContext *context, GError **error)
{
  PvShape shape = context->in[0]->shape;
  int axis;

  if (!pv_node_get_attr (context->node, "axis"))
    shape = PV_SHAPE (PV_UNKNOWN);
  if (!pv_op_context_find_axis (context, pv_onnx_get_axis (context, 0), shape.rank, &axis, error))
    return FALSE;
  if (axis != PV_UNKNOWN)
    shape.dim[axis] = PV_UNKNOWN;
  context->out[0].shape = shape;
  return TRUE;
}

static gboolean
run_compress (const PvHostCall *call, GError **error)
{
  g_autoptr (GArray) kept = NULL;
  Lines lines;

  if (!read_lines (call, PV_NO_VALUE, &lines, error))
    return FALSE;
  kept = list_non_zero (call, 1, lines.length);
  return give_slices (call, &lines, kept, error);
}

typedef struct
{
  Lines lines;
  PvTensor *tensor;
} Slices;

/* Orders two places along the axis by the elements of their slices. */
static int
compare_slices (gconstpointer a, gconstpointer b, gpointer data)
{
  const Slices *slices = data;
  const Lines *lines = &slices->lines;
  int order = 0;

  for (gint64 i = 0; order == 0 && i < lines->outer * lines->inner; i++)
    {
      gint64 start = i / lines->inner * lines->length * lines->inner + i % lines->inner;

      order = compare_ascending (&(gint64){ start + *(const gint64 *) a * lines->inner },
                                 &(gint64){ start + *(const gint64 *) b * lines->inner }, slices->tensor);
    }
  return order;
}

/* A new array that has, for each place along the axis, the first with an equal slice. @firsts gains those,
 * sorted. */
static gint64 *
find_firsts (Slices *slices, GArray *firsts)
{
  g_autoptr (GArray) order = new_positions ();
  gint64 *first_of = g_new0 (gint64, (gsize) slices->lines.length);

  for (gint64 i = 0; i < slices->lines.length; i++)
    g_array_append_val (order, i);
  g_array_sort_with_data (order, compare_slices, slices);

  for (guint i = 0; i < order->len; i++)
    {
      const gint64 *place = &g_array_index (order, gint64, i);

      if (i == 0 || compare_slices (place - 1, place, slices) != 0)
        g_array_append_vals (firsts, place, 1);
      first_of[*place] = g_array_index (firsts, gint64, firsts->len - 1);
    }
  return first_of;
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (*(const gint64 *) a, *(const gint64 *) b);
}

/* The outputs are the distinct slices, where each is first, which of them each slice is, and how often each
 * occurs. */
static gboolean
run_unique (const PvHostCall *call, GError **error)
{
  Slices slices = { .tensor = call->in[0]->tensor };
  g_autoptr (GArray) firsts = new_positions ();
  g_autoptr (GArray) numbers = new_positions ();
  g_autoptr (GArray) counts = new_positions ();
  g_autofree gint64 *first_of = NULL;
  const GArray *vectors[] = { firsts, numbers, counts };

  if (!read_lines (call, PV_NO_VALUE, &slices.lines, error))
    return FALSE;
  first_of = find_firsts (&slices, firsts);
  if (!pv_node_get_int (call->context.node, "sorted", 1))
    g_array_sort (firsts, compare_places);

  g_array_set_size (numbers, (guint) slices.lines.length);
  g_array_set_size (counts, firsts->len);
  for (guint i = 0; i < firsts->len; i++)
    g_array_index (numbers, gint64, g_array_index (firsts, gint64, i)) = i;
  for (guint i = 0; i < numbers->len; i++)
    {
      g_array_index (numbers, gint64, i) = g_array_index (numbers, gint64, first_of[i]);
      g_array_index (counts, gint64, g_array_index (numbers, gint64, i))++;
    }

  for (guint i = 0; i < G_N_ELEMENTS (vectors); i++)
    if (wants_output (call, i + 1) && !pv_host_call_give_vector (call, i + 1, vectors[i], error))
      return FALSE;
  return !wants_output (call, 0) || give_slices (call, &slices.lines, firsts, error);
}

static double
read_threshold (const PvHostCall *call, guint input, double fallback)
{
  if (input >= call->context.n_in || !call->in[input] || pv_datum_count (call->in[input]) == 0)
    return fallback;
  return pv_tensor_get_double (call->in[input]->tensor, 0);
}

/* A new array of the boxes of one image, with their scores for one class. @row counts both. */
static GArray *
list_boxes (const PvHostCall *call, gint64 row)
{
  gboolean has_centres = pv_onnx_has_flag (&call->context, "center_point_box");
  gint64 n_boxes = call->in[1]->shape.dim[2];
  gint64 first = row / call->in[1]->shape.dim[1] * n_boxes;
  GArray *boxes = g_array_new (FALSE, FALSE, sizeof (PvScoredBox));

  for (gint64 i = 0; i < n_boxes; i++)
    {
      PvScoredBox box = { .score = (float) pv_tensor_get_double (call->in[1]->tensor, row * n_boxes + i),
                          .index = i };

      for (gint64 k = 0; k < PV_N_BOX_COORDINATES; k++)
        box.corners[k] =
            (float) pv_tensor_get_double (call->in[0]->tensor, (first + i) * PV_N_BOX_COORDINATES + k);
      for (guint axis = 0; has_centres && axis < 2; axis++)
        {
          box.corners[axis] -= box.corners[axis + 2] / 2;
          box.corners[axis + 2] += box.corners[axis];
        }
      g_array_append_val (boxes, box);
    }
  return boxes;
}

static gboolean
run_suppression (const PvHostCall *call, GError **error)
{
  const PvShape *scores = &call->in[1]->shape;
  g_autoptr (GArray) triples = new_positions ();
  PvSuppression limits = {
    .most = (gint64) fmax (fmin (read_threshold (call, 2, 0), G_MAXINT32), 0),
    .overlap = read_threshold (call, 3, 0),
    .score = read_threshold (call, 4, -HUGE_VAL),
  };

  if (scores->rank != 3
      || !pv_shape_equal (&call->in[0]->shape,
                          &PV_SHAPE (scores->dim[0], scores->dim[2], PV_N_BOX_COORDINATES)))
    return pv_host_call_fail (call, error, _ ("boxes of shape %s do not suit scores of shape %s"),
                              PV_SHAPE_TEXT (&call->in[0]->shape), PV_SHAPE_TEXT (scores));

  for (gint64 row = 0; scores->dim[2] > 0 && row < scores->dim[0] * scores->dim[1]; row++)
    {
      g_autoptr (GArray) boxes = list_boxes (call, row);
      g_autoptr (GArray) kept = pv_boxes_suppress (boxes, &limits);

      for (guint i = 0; i < kept->len; i++)
        g_array_append_vals (triples,
                             ((const gint64[]){ row / scores->dim[1], row % scores->dim[1],
                                                g_array_index (kept, PvScoredBox, i).index }),
                             3);
    }
  return pv_host_call_give_integers (call, 0, &PV_SHAPE (triples->len / 3, 3), (const gint64 *) triples->data,
                                     error);
}

const PvOp pv_onnx_search_ops[] = {
  { .name = "TopK",
    .infer = infer_top,
    .cost = &pv_cost_intricate,
    .run = run_top,
    .dtypes = PV_ANY_RUNNABLE },
  { .name = "NonZero", .infer = infer_non_zero, .run = run_non_zero, .dtypes = PV_ANY_RUNNABLE },
  { .name = "Compress",
    .infer = infer_compress,
    .cost = &pv_cost_pick,
    .run = run_compress,
    .dtypes = PV_ANY_MOVABLE },
  { .name = "Unique", .infer = pv_infer_unknown, .run = run_unique, .dtypes = PV_ANY_RUNNABLE },
  { .name = "NonMaxSuppression",
    .infer = infer_suppression,
    .cost = &pv_cost_intricate,
    .run = run_suppression,
    .dtypes = PV_ANY_RUNNABLE },
  { 0 },
};
