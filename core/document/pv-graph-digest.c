#include "core/document/pv-graph-digest.h"

#include <string.h>

#include "core/graph/pv-callees.h"

#define DIGEST_SIZE 32
#define PROTO_FIELD_TWO 0x12

/* These tell of the process that exported the model, and not of the model. */
static const char *const passing_attrs[] = { "_gradient_op_type", "_user_specified_name", "config_proto",
                                             NULL };

/* The sum of the digests of some things, which is the same in whatever order they are added. */
typedef struct
{
  guint8 bytes[DIGEST_SIZE];
} Sum;

static GChecksum *
new_checksum (void)
{
  return g_checksum_new (G_CHECKSUM_SHA256);
}

static void
add_to_sum (Sum *sum, GChecksum *checksum)
{
  guint8 digest[DIGEST_SIZE];
  gsize size = sizeof digest;
  guint carry = 0;

  g_checksum_get_digest (checksum, digest, &size);
  for (guint i = 0; i < DIGEST_SIZE; i++)
    {
      carry += (guint) sum->bytes[i] + digest[i];
      sum->bytes[i] = (guint8) carry;
      carry >>= 8;
    }
}

static void
feed_number (GChecksum *checksum, gint64 number)
{
  gint64 little_endian = GINT64_TO_LE (number);

  g_checksum_update (checksum, (const guchar *) &little_endian, sizeof little_endian);
}

static void
feed_bytes (GChecksum *checksum, gconstpointer data, gsize size)
{
  feed_number (checksum, (gint64) size);
  if (size > 0)
    g_checksum_update (checksum, data, (gssize) size);
}

static void
feed_text (GChecksum *checksum, const char *text)
{
  feed_bytes (checksum, text, text ? strlen (text) : 0);
}

static void
feed_shape (GChecksum *checksum, const PvShape *shape)
{
  feed_number (checksum, shape->rank);
  for (int i = 0; i < shape->rank; i++)
    feed_number (checksum, shape->dim[i]);
}

/* A saver's list of Python objects, which is binary, and the temporary name that it draws at random. */
static gboolean
is_made_anew (const PvTensor *tensor)
{
  gsize size;
  const char *data = g_bytes_get_data (tensor->data, &size);

  if (tensor->dtype != PV_DTYPE_STRING || tensor->shape.rank != 0 || size <= sizeof (guint32))
    return FALSE;
  data += sizeof (guint32);
  size -= sizeof (guint32);
  return memchr (data, PROTO_FIELD_TWO, size) || g_strstr_len (data, (gssize) size, "_temp_");
}

/* Without the number at its end, which counts what the exporting process has traced so far. */
static void
feed_function_name (GChecksum *checksum, const char *name)
{
  gsize length = strlen (name);

  while (length > 0 && g_ascii_isdigit (name[length - 1]))
    length--;
  feed_bytes (checksum, name, length);
}

static void
feed_tensor (GChecksum *checksum, const PvTensor *tensor)
{
  feed_number (checksum, tensor->dtype);
  feed_shape (checksum, &tensor->shape);
  if (is_made_anew (tensor))
    return;
  feed_bytes (checksum, g_bytes_get_data (tensor->data, NULL), g_bytes_get_size (tensor->data));
}

static void
feed_value (GChecksum *checksum, const PvValue *value)
{
  switch (value->kind)
    {
    case PV_VALUE_OPAQUE:
    case PV_VALUE_STRING:
      feed_bytes (checksum, value->s, value->length);
      break;
    case PV_VALUE_INT:
      feed_number (checksum, value->i);
      break;
    case PV_VALUE_FLOAT:
      feed_bytes (checksum, &value->f, sizeof value->f);
      break;
    case PV_VALUE_BOOL:
      feed_number (checksum, value->b != FALSE);
      break;
    case PV_VALUE_TYPE:
      feed_number (checksum, value->type);
      break;
    case PV_VALUE_SHAPE:
      feed_shape (checksum, value->shape);
      break;
    case PV_VALUE_TENSOR:
      feed_tensor (checksum, value->tensor);
      break;
    case PV_VALUE_LIST:
      for (guint i = 0; i < value->length; i++)
        feed_value (checksum, &value->items[i]);
      break;
    }
}

static void
feed_attr_value (GChecksum *checksum, const PvNode *node, const PvAttr *attr)
{
  g_autoptr (GPtrArray) callees = g_ptr_array_new_with_free_func (g_free);

  pv_node_list_callees (node, attr->name, callees);
  for (guint i = 0; i < callees->len; i++)
    feed_function_name (checksum, callees->pdata[i]);
  if (callees->len == 0)
    feed_value (checksum, &attr->value);
}

static void
feed_attrs (GChecksum *checksum, const PvNode *node)
{
  Sum sum = { 0 };

  for (guint i = 0; i < node->n_attrs; i++)
    {
      g_autoptr (GChecksum) of_attr = new_checksum ();

      if (g_strv_contains (passing_attrs, node->attrs[i].name))
        continue;
      feed_text (of_attr, node->attrs[i].name);
      feed_attr_value (of_attr, node, &node->attrs[i]);
      add_to_sum (&sum, of_attr);
    }
  feed_bytes (checksum, sum.bytes, sizeof sum.bytes);
}

/* Those that only order two nodes come from a set in Python. */
static void
feed_inputs (GChecksum *checksum, const PvNode *node)
{
  Sum controls = { 0 };

  for (guint i = 0; i < node->n_data_inputs; i++)
    {
      feed_text (checksum, node->inputs[i].node);
      feed_number (checksum, node->inputs[i].port);
    }
  for (guint i = node->n_data_inputs; i < node->n_inputs; i++)
    {
      g_autoptr (GChecksum) of_input = new_checksum ();

      feed_text (of_input, node->inputs[i].node);
      add_to_sum (&controls, of_input);
    }
  feed_bytes (checksum, controls.bytes, sizeof controls.bytes);
}

static void
feed_nodes (GChecksum *checksum, const PvGraph *graph)
{
  Sum sum = { 0 };

  for (guint i = 0; i < graph->n_nodes; i++)
    {
      g_autoptr (GChecksum) of_node = new_checksum ();

      feed_text (of_node, graph->nodes[i]->name);
      feed_text (of_node, graph->nodes[i]->op);
      feed_inputs (of_node, graph->nodes[i]);
      feed_attrs (of_node, graph->nodes[i]);
      add_to_sum (&sum, of_node);
    }
  feed_bytes (checksum, sum.bytes, sizeof sum.bytes);
}

static void
feed_function (GChecksum *checksum, const PvFunctionDef *function)
{
  feed_function_name (checksum, function->name);
  if (!function->body)
    return;

  feed_nodes (checksum, function->body);
  for (guint i = 0; i < function->prototype.n_outputs; i++)
    {
      feed_text (checksum, function->body->nodes[function->results[i].node]->name);
      feed_number (checksum, function->results[i].port);
    }
}

static void
feed_library (GChecksum *checksum, const PvLibrary *library)
{
  g_autoptr (GList) functions = library->functions ? g_hash_table_get_values (library->functions) : NULL;
  Sum sum = { 0 };

  for (const GList *function = functions; function; function = function->next)
    {
      g_autoptr (GChecksum) of_function = new_checksum ();

      feed_function (of_function, function->data);
      add_to_sum (&sum, of_function);
    }
  feed_bytes (checksum, sum.bytes, sizeof sum.bytes);
}

char *
pv_graph_dup_digest (const PvGraph *graph)
{
  g_autoptr (GChecksum) checksum = new_checksum ();

  feed_nodes (checksum, graph);
  feed_library (checksum, &graph->library);
  return g_strdup (g_checksum_get_string (checksum));
}

char *
pv_graph_dup_library_digest (const PvGraph *graph)
{
  g_autoptr (GChecksum) checksum = new_checksum ();

  feed_library (checksum, &graph->library);
  return g_strdup (g_checksum_get_string (checksum));
}
