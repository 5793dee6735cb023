/* Ops on sparse and ragged tensors, in which text models keep their words. The number of
 * words depends on the data, but the shape of the batch that they are padded into mostly does not. */
#define _GNU_SOURCE /* for memmem() */

#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

#include "core/frameworks/tensorflow/text/pv-spaces.h"

/* Its last output spells the shape of the words: one row for each string. */
static gboolean
infer_words (const PvOpContext *context, GError **error)
{
  PvShape words = { .rank = 2, .dim = { pv_shape_count (&context->in[0]->shape), PV_UNKNOWN } };

  context->out[0].shape = (PvShape){ .rank = 2, .dim = { PV_UNKNOWN, 2 } };
  context->out[1].shape = (PvShape){ .rank = 1, .dim = { PV_UNKNOWN } };
  pv_tensor_info_spell (&context->out[2], &words, context->arena);
  return TRUE;
}

typedef struct
{
  PvStrings *strings;
  const GString *separator; /* empty for any run of spaces */
  gint64 max_splits;        /* not positive for any number */
  GArray *words;            /* gint64 */
} Splitter;

static void
add_word (Splitter *self, const char *start, const char *end)
{
  g_array_append_vals (self->words, &(gint64){ pv_strings_add (self->strings, start, (gsize) (end - start)) },
                       1);
}

static void
split_at_spaces (Splitter *self, const char *start, const char *end)
{
  start = pv_skip_spaces (start, end);
  for (gint64 n_splits = 1; start < end; n_splits++)
    {
      const char *space = start;

      while (space < end && !pv_is_space (*space))
        space++;
      add_word (self, start, space);
      start = pv_skip_spaces (space, end);
      if (n_splits == self->max_splits)
        {
          add_word (self, start, end);
          return;
        }
    }
}

static void
split_at_separator (Splitter *self, const char *start, const char *end)
{
  for (gint64 n_splits = 0; self->max_splits <= 0 || n_splits < self->max_splits; n_splits++)
    {
      const char *found = memmem (start, (gsize) (end - start), self->separator->str, self->separator->len);

      if (!found)
        break;
      add_word (self, start, found);
      start = found + self->separator->len;
    }
  add_word (self, start, end);
}

static gboolean
run_split (const PvHostCall *call, GError **error)
{
  g_autoptr (GArray) words = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GArray) coordinates = g_array_new (FALSE, FALSE, sizeof (gint64));
  Splitter splitter = { .strings = call->resources->strings,
                        .max_splits = pv_op_context_get_attr (&call->context, "maxsplit")->i,
                        .words = words };
  gint64 extent[] = { pv_datum_count (call->in[0]), 0 };

  if (!pv_host_call_check_rank (call, 0, "input", 1, error)
      || !pv_host_call_check_rank (call, 1, "sep", 0, error))
    return FALSE;
  splitter.separator = pv_host_call_get_string (call, 1, 0);

  for (gint64 row = 0; row < extent[0]; row++)
    {
      const GString *text = pv_host_call_get_string (call, 0, row);
      guint first = words->len;

      if (splitter.separator->len > 0)
        split_at_separator (&splitter, text->str, text->str + text->len);
      else
        split_at_spaces (&splitter, text->str, text->str + text->len);
      for (gint64 column = 0; column < words->len - first; column++)
        g_array_append_vals (coordinates, (const gint64[]){ row, column }, 2);
      extent[1] = MAX (extent[1], words->len - first);
    }
  return pv_host_call_give_integers (call, 0, &PV_SHAPE (words->len, 2), (const gint64 *) coordinates->data,
                                     error)
         && pv_host_call_give_vector (call, 1, words, error)
         && pv_host_call_give_integers (call, 2, &PV_SHAPE (2), extent, error);
}

/* PV_UNKNOWN unless the first of its partitions tells. */
static gint64
count_rows (const PvOpContext *context)
{
  const PvValue *kinds = pv_node_get_attr_of_kind (context->node, "row_partition_types", PV_VALUE_LIST);
  const PvTensorInfo *first = context->n_in > 3 ? context->in[3] : NULL;

  if (!first || !kinds || kinds->length == 0 || kinds->items[0].kind != PV_VALUE_STRING)
    return PV_UNKNOWN;
  if (g_str_equal (kinds->items[0].s, "FIRST_DIM_SIZE"))
    return pv_tensor_info_get_size (first, 0);
  if (g_str_equal (kinds->items[0].s, "ROW_SPLITS") && pv_shape_count (&first->shape) > 0)
    return pv_shape_count (&first->shape) - 1;
  return PV_UNKNOWN;
}

/* In the shape that it is asked for, -1 stands for as much as it takes. */
static gboolean
infer_padded (const PvOpContext *context, GError **error)
{
  const PvTensorInfo *wanted = context->in[0];
  const PvShape *values = &context->in[1]->shape;
  PvShape *shape = &context->out[0].shape;

  if (wanted->shape.rank != 1 || wanted->shape.dim[0] < 1 || wanted->shape.dim[0] > PV_MAX_RANK)
    return TRUE;

  shape->rank = (int) wanted->shape.dim[0];
  for (int axis = 0; axis < shape->rank; axis++)
    shape->dim[axis] = pv_tensor_info_get_size (wanted, axis);
  if (pv_tensor_info_get_value (wanted, 0) == -1)
    shape->dim[0] = count_rows (context);
  for (int from_end = 1; from_end < MIN (values->rank, shape->rank); from_end++)
    if (pv_tensor_info_get_value (wanted, shape->rank - from_end) == -1)
      shape->dim[shape->rank - from_end] = values->dim[values->rank - from_end];
  return TRUE;
}

/* The inputs of RaggedTensorToTensor. */
enum
{
  WANTED_SHAPE,
  VALUES,
  DEFAULT_VALUE,
  PARTITIONS,
};

static gboolean
is_partitioned_by (const PvHostCall *call, guint input, const char *kind)
{
  const PvValue *kinds = pv_node_get_attr_of_kind (call->context.node, "row_partition_types", PV_VALUE_LIST);
  const PvValue *own = kinds && input - PARTITIONS < kinds->length ? &kinds->items[input - PARTITIONS] : NULL;

  return own && own->kind == PV_VALUE_STRING && g_str_equal (own->s, kind);
}

/* A new array of gint64 with the row of each element that an @input shares out among @n_rows; NULL if it does
 * not. */
static GArray *
read_rows (const PvHostCall *call, guint input, gint64 n_rows, gint64 most_elements)
{
  const PvTensor *partition = call->in[input]->tensor;
  gboolean has_splits = is_partitioned_by (call, input, "ROW_SPLITS");
  g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (gint64));
  gint64 previous = 0;

  if (has_splits ? pv_datum_count (call->in[input]) != n_rows + 1
                 : !is_partitioned_by (call, input, "VALUE_ROWIDS"))
    return NULL;
  for (gint64 i = 0; i < pv_datum_count (call->in[input]); i++)
    {
      gint64 number = pv_tensor_get_int (partition, i);

      if (number < previous || number > (has_splits ? (i > 0) * most_elements : n_rows - 1))
        return NULL;
      for (gint64 k = previous; has_splits && k < number; k++)
        g_array_append_vals (rows, &(gint64){ i - 1 }, 1);
      if (!has_splits)
        g_array_append_val (rows, number);
      previous = number;
    }
  return g_steal_pointer (&rows);
}

/* The size that the node asks for along @axis, or else the @needed one. */
static gint64
choose_size (const PvHostCall *call, int axis, gint64 needed)
{
  const PvDatum *wanted = call->in[WANTED_SHAPE];
  gint64 size = wanted->shape.rank == 1 && axis < wanted->shape.dim[0]
                    ? pv_tensor_get_int (wanted->tensor, axis)
                    : PV_UNKNOWN;

  return size >= 0 ? size : needed;
}

/* Adds an axis to @shape. @places says where each row lies among all, or has PV_UNKNOWN if it is cut off. It
 * then says the same of the elements in those @rows. With no @places, each row lies at its own number. */
static GArray *
descend (const PvHostCall *call, const GArray *places, const GArray *rows, PvShape *shape)
{
  GArray *columns = g_array_sized_new (FALSE, FALSE, sizeof (gint64), rows->len);
  const gint64 *row = (const gint64 *) rows->data;
  gint64 n_rows = pv_shape_count (shape);
  gint64 width = 0;

  for (gint64 i = 0, column = 0; i < rows->len; i++)
    {
      column = i > 0 && row[i] == row[i - 1] ? column + 1 : 0;
      g_array_append_val (columns, column);
      width = MAX (width, column + 1);
    }
  width = choose_size (call, shape->rank, width);
  pv_shape_insert (shape, shape->rank, width);

  for (guint i = 0; i < rows->len; i++)
    {
      gint64 place = places ? g_array_index (places, gint64, row[i]) : row[i];
      gint64 *column = &g_array_index (columns, gint64, i);

      *column = place < n_rows && *column < width ? pv_dim_add (pv_dim_multiply (place, width), *column)
                                                  : PV_UNKNOWN;
    }
  return columns;
}

/* A new array with the place of each value, and the @shape of the ragged axes. NULL if the partitions make no
 * sense. */
static GArray *
place_values (const PvHostCall *call, PvShape *shape)
{
  gboolean has_size =
      is_partitioned_by (call, PARTITIONS, "FIRST_DIM_SIZE") && pv_datum_count (call->in[PARTITIONS]) == 1;
  gint64 n_rows = has_size ? pv_tensor_get_int (call->in[PARTITIONS]->tensor, 0)
                           : pv_datum_count (call->in[PARTITIONS]) - 1;
  g_autoptr (GArray) places = NULL;

  *shape = PV_SHAPE (choose_size (call, 0, n_rows));
  for (guint input = PARTITIONS + (has_size ? 1 : 0); input < call->context.n_in; input++)
    {
      gint64 most = pv_datum_count (call->in[input + 1 < call->context.n_in ? input + 1 : VALUES]);
      g_autoptr (GArray) rows =
          read_rows (call, input, n_rows, MAX (most, pv_shape_get_dim (&call->in[VALUES]->shape, 0)));
      g_autoptr (GArray) outer = g_steal_pointer (&places);

      if (!rows || n_rows < 0 || shape->rank == PV_MAX_RANK)
        return NULL;
      places = descend (call, outer, rows, shape);
      n_rows = places->len;
    }
  return g_steal_pointer (&places);
}

static gboolean
run_padding (const PvHostCall *call, GError **error)
{
  const PvDatum *values = call->in[VALUES];
  const PvDatum *filler = call->in[DEFAULT_VALUE];
  PvShape shape;
  g_autoptr (GArray) places = values->shape.rank > 0 ? place_values (call, &shape) : NULL;
  gint64 width = pv_shape_count_range (&values->shape, 1, MAX (values->shape.rank, 1));
  gpointer elements;

  if (!places || places->len != values->shape.dim[0])
    return pv_host_call_fail (call, error, _ ("its partitions do not suit values of shape %s"),
                              PV_SHAPE_TEXT (&values->shape));
  if (pv_datum_count (filler) != 1 && pv_datum_count (filler) != width)
    return pv_host_call_fail (call, error, _ ("default_value must be one element, or one whole value"));

  pv_shape_append (&shape, &values->shape, 1, values->shape.rank);
  elements = pv_host_call_give (call, 0, &shape, error);
  for (gint64 i = 0; elements && i < pv_shape_count (&shape); i++)
    pv_datum_copy_element (filler, i % pv_datum_count (filler), elements, i);
  for (gint64 i = 0; elements && i < pv_datum_count (values); i++)
    if (g_array_index (places, gint64, i / width) != PV_UNKNOWN)
      pv_datum_copy_element (values, i, elements,
                             g_array_index (places, gint64, i / width) * width + i % width);
  return elements != NULL;
}

/* It counts by rows if its sparse input is a matrix. */
static gboolean
infer_sparse_bins (const PvOpContext *context, GError **error)
{
  const PvTensorInfo *dense_shape = context->in[2];

  if (pv_shape_count (&dense_shape->shape) == PV_UNKNOWN)
    return TRUE;
  context->out[0].shape = (PvShape){ .rank = 1, .dim = { pv_tensor_info_get_size (context->in[3], 0) } };
  if (pv_shape_count (&dense_shape->shape) == 2)
    pv_shape_insert (&context->out[0].shape, 0, pv_tensor_info_get_size (dense_shape, 0));
  return TRUE;
}

static gboolean
infer_filled_rows (const PvOpContext *context, GError **error)
{
  context->out[0].shape =
      (PvShape){ .rank = 2, .dim = { PV_UNKNOWN, pv_shape_count (&context->in[2]->shape) } };
  context->out[1].shape = (PvShape){ .rank = 1, .dim = { PV_UNKNOWN } };
  context->out[2].shape = (PvShape){ .rank = 1, .dim = { pv_tensor_info_get_size (context->in[2], 0) } };
  context->out[3].shape = context->in[1]->shape;
  return TRUE;
}

/* There is one row of n-grams for each row of words. */
static gboolean
infer_n_grams (const PvOpContext *context, GError **error)
{
  context->out[0].shape = (PvShape){ .rank = 1, .dim = { PV_UNKNOWN } };
  context->out[1].shape = context->in[1]->shape;
  return TRUE;
}

static const PvOpAttr split_attrs[] = { PV_INT_ATTR ("maxsplit", -1), { 0 } };

const PvOp pv_sparse_ops[] = {
  { .name = "StringSplitV2",
    .infer = infer_words,
    .run = run_split,
    .dtypes = PV_STRINGS | PV_INDICES,
    .summary = N_ ("Splits each string into words, which make a sparse matrix."),
    .attrs = split_attrs },
  { .name = "RaggedTensorToTensor",
    .infer = infer_padded,
    .run = run_padding,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Pads rows of different lengths to one shape.") },

  { .name = "StringSplit", .infer = infer_words },
  { .name = "StringNGrams", .infer = infer_n_grams },
  { .name = "SparseBincount", .infer = infer_sparse_bins },
  { .name = "SparseFillEmptyRows", .infer = infer_filled_rows },
  { .name = "SparseToDense", .infer = pv_infer_spelled, .input = 1 },
  { 0 },
};
