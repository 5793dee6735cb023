/* Tables that are filled once, such as vocabularies. They live on the host. A key is an integer or the number
 * of a string. */
#include "core/base/pv-file.h"
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"
#include "core/graph/pv-tensor-parse.h"

/* In place of the number of a column of a file. */
#define LINE_NUMBER (-1)
#define WHOLE_LINE (-2)

#define TABLE_TYPES (PV_ANY_RUNNABLE | PV_STRINGS | PV_HANDLES)

static gboolean
lower_table (const PvLowering *self, GError **error)
{
  const char *shared_name = pv_op_context_get_attr (&self->context, "shared_name")->s;
  g_autofree char *key =
      g_strdup_printf ("table\n%s\n%s", pv_op_context_get_attr (&self->context, "container")->s,
                       shared_name[0] ? shared_name : self->context.node->name);

  self->out[0] = pv_operand_for_handle (
      pv_resources_declare (self->resources, &self->context, self->program->device, key, NULL));
  return TRUE;
}

static PvResource *
get_table (const PvHostCall *call)
{
  return pv_resources_get (call->resources, call->in[0]->resource);
}

static gboolean
check_types (const PvHostCall *call, PvDType keys, PvDType values, GError **error)
{
  const PvNode *table = get_table (call)->handle;

  if (keys == pv_node_get_type (table, "key_dtype") && values == pv_node_get_type (table, "value_dtype")
      && pv_dtype_is_index (pv_dtype_get_carrier (keys)))
    return TRUE;
  return pv_host_call_fail (call, error, _ ("'%s' is no table from %s to %s"), table->name,
                            pv_dtype_get_name (keys), pv_dtype_get_name (values));
}

static gboolean
are_equal (const PvDatum *values, gint64 a, gint64 b)
{
  gint64 elements[2] = { 0 };

  pv_datum_copy_element (values, a, &elements[0], 0);
  pv_datum_copy_element (values, b, &elements[1], 0);
  return elements[0] == elements[1];
}

static gboolean
fill_table (const PvHostCall *call, const PvDatum *keys, PvDatum *values, GError **error)
{
  g_autoptr (GHashTable) positions = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL);
  PvResource *table = get_table (call);

  if (!check_types (call, keys->dtype, values->dtype, error))
    return FALSE;
  if (pv_datum_count (keys) != pv_datum_count (values))
    return pv_host_call_fail (call, error, _ ("keys of shape %s do not suit values of shape %s"),
                              PV_SHAPE_TEXT (&keys->shape), PV_SHAPE_TEXT (&values->shape));

  for (gint64 i = 0; i < pv_datum_count (keys); i++)
    {
      gint64 key = pv_tensor_get_int (keys->tensor, i);
      gpointer earlier;

      if (!g_hash_table_lookup_extended (positions, &key, NULL, &earlier))
        g_hash_table_insert (positions, g_memdup2 (&key, sizeof key), GSIZE_TO_POINTER ((gsize) i));
      else if (!are_equal (values, (gint64) GPOINTER_TO_SIZE (earlier), i))
        return pv_host_call_fail (call, error,
                                  _ ("entries %zu and %lld have the same key, but different values"),
                                  GPOINTER_TO_SIZE (earlier), (long long) i);
    }

  g_clear_pointer (&table->table, g_hash_table_unref);
  table->table = g_steal_pointer (&positions);
  pv_datum_replace (&table->datum, pv_datum_ref (values));
  return TRUE;
}

static gboolean
run_fill (const PvHostCall *call, GError **error)
{
  return fill_table (call, call->in[1], call->in[2], error);
}

/* A new array of the lines of a file. TensorFlow drops every carriage return. */
static GStrv
read_lines (const PvHostCall *call, const char *path, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (GBytes) content = pv_file_read (path, &failure);
  g_autoptr (GString) text = NULL;
  gsize size;
  const char *bytes;

  if (!content)
    {
      pv_node_set_error (call->context.node, error, PV_ERROR_FILE, "%s", failure->message);
      return NULL;
    }
  bytes = g_bytes_get_data (content, &size);
  text = g_string_sized_new (size);
  for (gsize i = 0; i < size; i++)
    if (bytes[i] != '\r')
      g_string_append_c (text, bytes[i]);
  if (strlen (text->str) < text->len)
    {
      pv_node_set_error (call->context.node, error, PV_ERROR_FILE, _ ("%s: it is no text"), path);
      return NULL;
    }
  if (g_str_has_suffix (text->str, "\n"))
    g_string_truncate (text, text->len - 1);
  return g_strsplit (text->str, "\n", -1);
}

/* Writes the entry for the line at @index into @element. */
static gboolean
read_field (const PvHostCall *call, const char *line, gint64 index, gint64 column, PvDType dtype,
            gpointer element)
{
  const char delimiter[] = { pv_op_context_get_attr (&call->context, "delimiter")->s[0], '\0' };
  g_auto (GStrv) fields = column >= 0 ? g_strsplit_set (line, delimiter, -1) : NULL;
  g_autoptr (GByteArray) parsed = g_byte_array_new ();

  if (!line[0] || column < WHOLE_LINE || (fields && column >= g_strv_length (fields)))
    return FALSE;
  if (column == LINE_NUMBER && pv_dtype_is_index (dtype))
    {
      pv_element_store (element, dtype,
                        (double) index + (double) pv_op_context_get_attr (&call->context, "offset")->i);
      return TRUE;
    }

  if (fields)
    line = fields[column];
  if (dtype == PV_DTYPE_STRING)
    g_byte_array_append (
        parsed, (const guint8 *) &(gint64){ pv_strings_add (call->resources->strings, line, strlen (line)) },
        sizeof (gint64));
  else if (!pv_tensor_is_numeric (&(PvTensor){ .dtype = dtype })
           || !pv_element_parse (line, dtype, parsed, NULL))
    return FALSE;
  memcpy (element, parsed->data, parsed->len);
  return column != LINE_NUMBER;
}

/* A new vector with one column of the first @n_lines. The table has its type in @type_attr. */
static PvDatum *
read_column (const PvHostCall *call, GStrv lines, gint64 n_lines, const char *column_attr,
             const char *type_attr, GError **error)
{
  PvDType dtype = pv_node_get_type (get_table (call)->handle, type_attr);
  gint64 column = pv_op_context_get_attr (&call->context, column_attr)->i;
  const char *path = pv_host_call_get_string (call, 1, 0)->str;
  gpointer elements;
  g_autoptr (PvDatum) vector = pv_dtype_is_in (dtype, PV_ANY_MOVABLE)
                                   ? pv_datum_new_on_host (dtype, &PV_SHAPE (n_lines), &elements)
                                   : NULL;

  if (!vector)
    {
      pv_node_set_error (call->context.node, error, PV_ERROR_RUN, _ ("%s: there is no room for it in '%s'"),
                         path, get_table (call)->handle->name);
      return NULL;
    }
  for (gint64 i = 0; i < n_lines; i++)
    if (!read_field (call, lines[i], i, column, dtype,
                     (char *) elements + i * pv_dtype_get_runnable_size (dtype)))
      {
        pv_node_set_error (call->context.node, error, PV_ERROR_FILE,
                           _ ("%s: line %lld: it has no %s where %s says"), path, (long long) i + 1,
                           pv_dtype_get_name (dtype), column_attr);
        return NULL;
      }
  return g_steal_pointer (&vector);
}

static gboolean
run_fill_from_file (const PvHostCall *call, GError **error)
{
  gint64 wanted = pv_op_context_get_attr (&call->context, "vocab_size")->i;
  g_auto (GStrv) lines = NULL;
  g_autoptr (PvDatum) keys = NULL;
  g_autoptr (PvDatum) values = NULL;
  const char *path;
  gint64 n_lines;

  if (!pv_host_call_check_rank (call, 1, "filename", 0, error))
    return FALSE;
  path = pv_host_call_get_string (call, 1, 0)->str;
  lines = read_lines (call, path, error);
  if (!lines)
    return FALSE;
  n_lines = wanted < 0 ? g_strv_length (lines) : wanted;
  if (n_lines > g_strv_length (lines))
    return pv_host_call_fail (call, error, _ ("%s: it has fewer than %lld lines"), path, (long long) wanted);

  keys = read_column (call, lines, n_lines, "key_index", "key_dtype", error);
  values = keys ? read_column (call, lines, n_lines, "value_index", "value_dtype", error) : NULL;
  return values && fill_table (call, keys, values, error);
}

static gboolean
infer_lookup (const PvOpContext *context, GError **error)
{
  if (context->in[2]->shape.rank == 0)
    context->out[0].shape = context->in[1]->shape;
  return TRUE;
}

static gboolean
run_lookup (const PvHostCall *call, GError **error)
{
  const PvResource *table = get_table (call);
  const PvDatum *keys = call->in[1];
  gpointer elements;

  if (!table->table)
    return pv_host_call_fail (call, error,
                              _ ("the table '%s' has not been filled: no node that initialises it has run"),
                              table->handle->name);
  if (!check_types (call, keys->dtype, call->in[2]->dtype, error)
      || !pv_host_call_check_rank (call, 2, "default_value", 0, error))
    return FALSE;

  elements = pv_host_call_give (call, 0, &keys->shape, error);
  for (gint64 i = 0; elements && i < pv_datum_count (keys); i++)
    {
      gpointer position;

      if (g_hash_table_lookup_extended (table->table, &(gint64){ pv_tensor_get_int (keys->tensor, i) }, NULL,
                                        &position))
        pv_datum_copy_element (table->datum, (gint64) GPOINTER_TO_SIZE (position), elements, i);
      else
        pv_datum_copy_element (call->in[2], 0, elements, i);
    }
  return elements != NULL;
}

static gboolean
run_size (const PvHostCall *call, GError **error)
{
  GHashTable *table = get_table (call)->table;

  return pv_host_call_give_integers (call, 0, &PV_SHAPE_SCALAR,
                                     &(gint64){ table ? g_hash_table_size (table) : 0 }, error);
}

static const PvOpAttr table_attrs[] = {
  { .name = "key_dtype", .value = { .kind = PV_VALUE_TYPE, .type = PV_DTYPE_STRING }, .is_required = TRUE },
  { .name = "value_dtype", .value = { .kind = PV_VALUE_TYPE, .type = PV_DTYPE_INT64 }, .is_required = TRUE },
  { .name = "container", .value = PV_STRING_VALUE ("") },
  { .name = "shared_name", .value = PV_STRING_VALUE ("") },
  { 0 },
};
static const PvOpAttr file_attrs[] = {
  { .name = "key_index", .value = { .kind = PV_VALUE_INT, .i = WHOLE_LINE }, .is_required = TRUE },
  { .name = "value_index", .value = { .kind = PV_VALUE_INT, .i = LINE_NUMBER }, .is_required = TRUE },
  PV_INT_ATTR ("vocab_size", -1),
  { .name = "delimiter", .value = PV_STRING_VALUE ("\t") },
  PV_INT_ATTR ("offset", 0),
  { 0 },
};

const PvOp pv_table_ops[] = {
  { .name = "HashTableV2",
    .infer = pv_infer_scalars,
    .lower = lower_table,
    .dtypes = PV_HANDLES,
    .summary = N_ ("Names a table, which is filled once."),
    .attrs = table_attrs,
    .has_state = TRUE },
  { .name = "LookupTableImportV2",
    .infer = pv_infer_unknown,
    .run = run_fill,
    .dtypes = TABLE_TYPES,
    .summary = N_ ("Fills a table with keys and values.") },
  { .name = "InitializeTableV2",
    .infer = pv_infer_unknown,
    .run = run_fill,
    .dtypes = TABLE_TYPES,
    .summary = N_ ("The older form of LookupTableImportV2.") },
  { .name = "InitializeTableFromTextFileV2",
    .infer = pv_infer_unknown,
    .run = run_fill_from_file,
    .dtypes = TABLE_TYPES,
    .summary = N_ ("Fills a table from the lines of a file."),
    .attrs = file_attrs },
  { .name = "LookupTableFindV2",
    .infer = infer_lookup,
    .run = run_lookup,
    .dtypes = TABLE_TYPES,
    .summary = N_ ("Gives the value of each key, or a default.") },
  { .name = "LookupTableSizeV2",
    .infer = pv_infer_scalars,
    .run = run_size,
    .dtypes = TABLE_TYPES,
    .summary = N_ ("Counts the keys of a table.") },

  { .name = "LookupTableFind", .infer = infer_lookup },
  { 0 },
};
