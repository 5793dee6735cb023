/* Sequences of tensors. One only refers to its items, which stay on their devices. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

#define MAX_LENGTH (1 << 26)

#define ITEMS (PV_ANY_MOVABLE | PV_LISTS)

static gboolean
check_sequence (const PvHostCall *call, GError **error)
{
  return call->in[0]->items || pv_host_call_fail (call, error, _ ("its first input must be a sequence"));
}

/* Sets @position from an optional @input, which counts from the end if it is negative. It is the last of
 * @n_places by default. */
static gboolean
read_position (const PvHostCall *call, guint input, gint64 n_places, guint *position, GError **error)
{
  gint64 length = call->in[0]->items->len;
  gint64 named = n_places - 1;

  if (input < call->context.n_in && call->in[input]
      && !pv_host_call_read_integer (call, input, "position", &named, error))
    return FALSE;
  if (named < -length || named >= n_places)
    return pv_host_call_fail (call, error, _ ("the index %lld is out of range for a list of length %u"),
                              (long long) named, call->in[0]->items->len);
  *position = (guint) (named < 0 ? named + length : named);
  return TRUE;
}

static gboolean
run_construct (const PvHostCall *call, GError **error)
{
  call->out[0] = pv_datum_new_list (&PV_SHAPE_UNKNOWN, call->context.n_in);
  for (guint i = 0; i < call->context.n_in; i++)
    call->out[0]->items->pdata[i] = pv_datum_ref (call->in[i]);
  return TRUE;
}

static gboolean
run_insert (const PvHostCall *call, GError **error)
{
  guint position;

  if (!check_sequence (call, error)
      || !read_position (call, 2, (gint64) call->in[0]->items->len + 1, &position, error))
    return FALSE;
  if (call->in[0]->items->len >= MAX_LENGTH)
    return pv_host_call_fail (call, error, _ ("a list cannot have %lld items"), (long long) MAX_LENGTH + 1);
  g_ptr_array_insert (pv_host_call_give_changed (call), (int) position, pv_datum_thaw (call->in[1]));
  return TRUE;
}

static gboolean
run_erase (const PvHostCall *call, GError **error)
{
  guint position;

  if (!check_sequence (call, error) || !read_position (call, 1, call->in[0]->items->len, &position, error))
    return FALSE;
  g_ptr_array_remove_index (pv_host_call_give_changed (call), position);
  return TRUE;
}

static gboolean
check_item (const PvHostCall *call, const PvDatum *item, GError **error)
{
  return item->dtype == call->context.out[0].dtype
         || pv_host_call_fail (call, error, _ ("the list does not hold %s"),
                               pv_dtype_get_name (call->context.out[0].dtype));
}

static gboolean
run_at (const PvHostCall *call, GError **error)
{
  guint position;

  if (!check_sequence (call, error) || !read_position (call, 1, call->in[0]->items->len, &position, error)
      || !check_item (call, call->in[0]->items->pdata[position], error))
    return FALSE;
  call->out[0] = pv_datum_ref (call->in[0]->items->pdata[position]);
  return TRUE;
}

static gboolean
run_length (const PvHostCall *call, GError **error)
{
  return check_sequence (call, error)
         && pv_host_call_give_integers (call, 0, &PV_SHAPE_SCALAR, &(gint64){ call->in[0]->items->len },
                                        error);
}

/* Sets @shape to that of the items end to end along @axis, which with new_axis they first get. */
static gboolean
measure_joined (const PvHostCall *call, PvShape *shape, int *axis, GError **error)
{
  const GPtrArray *items = call->in[0]->items;
  gboolean stacks = pv_onnx_has_flag (&call->context, "new_axis");
  gint64 length = 0;

  *shape = ((const PvDatum *) items->pdata[0])->shape;
  if (!pv_op_context_find_axis (&call->context, pv_onnx_get_axis (&call->context, 0),
                                MIN (shape->rank + stacks, PV_MAX_RANK), axis, error))
    return FALSE;
  if (!stacks)
    shape->dim[*axis] = PV_UNKNOWN;

  for (guint i = 0; i < items->len; i++)
    {
      const PvDatum *item = items->pdata[i];
      PvShape merged = *shape;

      if (!check_item (call, item, error))
        return FALSE;
      if (!pv_shape_merge (&merged, &item->shape) || shape->rank + stacks > PV_MAX_RANK)
        return pv_host_call_fail (call, error, _ ("an item of shape %s does not suit a list of %s"),
                                  PV_SHAPE_TEXT (&item->shape), PV_SHAPE_TEXT (shape));
      length += stacks ? 1 : item->shape.dim[*axis];
    }
  if (stacks)
    pv_shape_insert (shape, *axis, length);
  shape->dim[*axis] = length;
  return TRUE;
}

/* A view of @count elements of @whole. They lie in one @part of @n_parts equal ones, after the @skipped
 * elements of that. */
static PvDatum *
new_part (const PvDatum *whole, gint64 n_parts, gint64 part, gint64 skipped, gint64 count)
{
  gint64 start = part * (pv_datum_count (whole) / n_parts) + skipped;

  return pv_datum_new_view (whole, whole->dtype, &PV_SHAPE (count),
                            (gsize) (start * pv_dtype_get_runnable_size (whole->dtype)));
}

/* Each item gives a stretch to each index of the axes before the joined one. Nothing tells the shape of no
 * items. */
static gboolean
run_concat (const PvHostCall *call, GError **error)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func ((GDestroyNotify) pv_datum_unref);
  const GPtrArray *items = call->in[0]->items;
  PvShape shape = PV_SHAPE (0);
  gint64 n_outer;
  int axis = 0;

  if (!check_sequence (call, error) || (items->len > 0 && !measure_joined (call, &shape, &axis, error)))
    return FALSE;

  n_outer = pv_shape_count (&shape) > 0 ? pv_shape_count_range (&shape, 0, axis) : 0;
  for (gint64 outer = 0; outer < n_outer; outer++)
    for (guint i = 0; i < items->len; i++)
      g_ptr_array_add (
          parts, new_part (items->pdata[i], n_outer, outer, 0, pv_datum_count (items->pdata[i]) / n_outer));
  call->out[0] = call->join (call, call->context.out[0].dtype, &shape, parts, error);
  return call->out[0] != NULL;
}

/* This and the next add to @lengths, and return how much of the @length is left. */
static gint64
take_listed_lengths (const PvDatum *given, gint64 length, GArray *lengths)
{
  for (gint64 i = 0; i < pv_datum_count (given); i++)
    {
      gint64 wanted = pv_tensor_get_int (given->tensor, i);

      if (wanted < 0 || wanted > length)
        break;
      g_array_append_val (lengths, wanted);
      length -= wanted;
    }
  return length;
}

static gint64
take_equal_lengths (gint64 wanted, gint64 length, GArray *lengths)
{
  while (wanted > 0 && length > 0 && lengths->len < MAX_LENGTH)
    {
      gint64 taken = MIN (wanted, length);

      g_array_append_val (lengths, taken);
      length -= taken;
    }
  return length;
}

/* A new array of gint64: the length of each part of an axis of that @length. */
static GArray *
list_lengths (const PvHostCall *call, const PvDatum *given, gint64 length, GError **error)
{
  g_autoptr (GArray) lengths = g_array_new (FALSE, FALSE, sizeof (gint64));

  if (given && given->shape.rank > 0)
    length = take_listed_lengths (given, length, lengths);
  else
    length = take_equal_lengths (given ? pv_tensor_get_int (given->tensor, 0) : 1, length, lengths);
  if (length == 0)
    return g_steal_pointer (&lengths);

  pv_node_set_error (call->context.node, error, PV_ERROR_RUN, _ ("its parts do not add up to an axis of %s"),
                     PV_SHAPE_TEXT (&call->in[0]->shape));
  return NULL;
}

/* The @length slices of the first input along @axis, from @start on. */
static PvDatum *
cut_item (const PvHostCall *call, int axis, gint64 start, gint64 length, GError **error)
{
  g_autoptr (GPtrArray) parts = g_ptr_array_new_with_free_func ((GDestroyNotify) pv_datum_unref);
  PvShape shape = call->in[0]->shape;
  gint64 n_outer = pv_shape_count_range (&shape, 0, axis);
  gint64 n_inner = pv_shape_count_range (&shape, axis + 1, shape.rank);

  for (gint64 outer = 0; length * n_inner > 0 && outer < n_outer; outer++)
    g_ptr_array_add (parts, new_part (call->in[0], n_outer, outer, start * n_inner, length * n_inner));

  shape.dim[axis] = length;
  if ((call->context.n_in < 2 || !call->in[1]) && !pv_node_get_int (call->context.node, "keepdims", 1))
    pv_shape_remove (&shape, axis);
  return call->join (call, call->in[0]->dtype, &shape, parts, error);
}

static gboolean
run_split (const PvHostCall *call, GError **error)
{
  g_autoptr (GArray) lengths = NULL;
  gint64 start = 0;
  int axis;

  if (!pv_op_context_find_axis (&call->context, pv_onnx_get_axis (&call->context, 0), call->in[0]->shape.rank,
                                &axis, error))
    return FALSE;
  lengths =
      list_lengths (call, call->context.n_in > 1 ? call->in[1] : NULL, call->in[0]->shape.dim[axis], error);
  if (!lengths)
    return FALSE;

  call->out[0] = pv_datum_new_list (&PV_SHAPE_UNKNOWN, lengths->len);
  for (guint i = 0; i < lengths->len; i++)
    {
      call->out[0]->items->pdata[i] = cut_item (call, axis, start, g_array_index (lengths, gint64, i), error);
      if (!call->out[0]->items->pdata[i])
        return FALSE;
      start += g_array_index (lengths, gint64, i);
    }
  return TRUE;
}

const PvOp pv_onnx_sequence_ops[] = {
  { .name = "SequenceEmpty SequenceConstruct",
    .infer = pv_infer_unknown,
    .run = run_construct,
    .dtypes = ITEMS,
    .keeps_books = TRUE },
  { .name = "SequenceInsert",
    .infer = pv_infer_unknown,
    .run = run_insert,
    .dtypes = ITEMS,
    .keeps_books = TRUE },
  { .name = "SequenceErase",
    .infer = pv_infer_unknown,
    .run = run_erase,
    .dtypes = ITEMS,
    .keeps_books = TRUE },
  { .name = "SequenceAt", .infer = pv_infer_unknown, .run = run_at, .dtypes = ITEMS, .keeps_books = TRUE },
  { .name = "SequenceLength",
    .infer = pv_infer_scalars,
    .cost = &pv_cost_none,
    .run = run_length,
    .dtypes = ITEMS,
    .keeps_books = TRUE },
  { .name = "ConcatFromSequence",
    .infer = pv_infer_unknown,
    .run = run_concat,
    .dtypes = ITEMS,
    .keeps_books = TRUE },
  { .name = "SplitToSequence", .infer = pv_infer_unknown, .run = run_split, .dtypes = ITEMS },
  { 0 },
};
