#include <string.h>

#include "core/frameworks/tensorflow/files/pv-graphdef.h"
#include "core/frameworks/tensorflow/files/pv-tf-schema.h"
#include "core/frameworks/tensorflow/files/pv-tf-value.h"
#include "core/proto/pv-proto-print.h"

#define MAX_ELEMENTS_LISTED 256

static void
put_string (GString *out, guint number, const char *text)
{
  pv_wire_put_bytes (out, number, text, strlen (text));
}

static void
put_shape (GString *out, guint number, const PvShape *shape)
{
  gsize opened = pv_wire_open (out, number);

  if (shape->rank == PV_UNKNOWN)
    pv_wire_put_scalar (out, PV_SHAPE_UNKNOWN_RANK, PV_WIRE_VARINT, TRUE);
  for (int i = 0; i < shape->rank; i++)
    {
      gsize dim = pv_wire_open (out, PV_SHAPE_DIM);

      pv_wire_put_scalar (out, PV_DIM_SIZE, PV_WIRE_VARINT, (guint64) shape->dim[i]);
      pv_wire_close (out, dim);
    }
  pv_wire_close (out, opened);
}

static void
put_elements (GString *out, const PvTensor *tensor)
{
  PvTensorEncoding encoding = pv_tf_get_encoding (tensor->dtype);
  gsize part_size = pv_dtype_get_size (tensor->dtype) / encoding.n_parts, size;
  const char *data = g_bytes_get_data (tensor->data, &size);

  for (gsize at = 0; at < size; at += part_size)
    {
      guint64 bits = 0;

      if (tensor->dtype == PV_DTYPE_STRING)
        {
          memcpy (&bits, data + at, sizeof (guint32));
          pv_wire_put_bytes (out, encoding.field, data + at + sizeof (guint32), bits);
          at += sizeof (guint32) + bits;
          continue;
        }
      if (encoding.type == PV_WIRE_VARINT && pv_tensor_is_numeric (tensor))
        bits = (guint64) pv_tensor_get_int (tensor, (gint64) (at / part_size));
      else
        memcpy (&bits, data + at, part_size);
      pv_wire_put_scalar (out, encoding.field, encoding.type, bits);
    }
}

static void
put_tensor (GString *out, const PvTensor *tensor)
{
  gsize opened = pv_wire_open (out, PV_ATTR_TENSOR);

  pv_wire_put_scalar (out, PV_TENSOR_DTYPE, PV_WIRE_VARINT, tensor->dtype);
  put_shape (out, PV_TENSOR_SHAPE, &tensor->shape);
  if (pv_tensor_is_dense (tensor)
      && (pv_shape_count (&tensor->shape) > MAX_ELEMENTS_LISTED || !pv_tensor_is_numeric (tensor)))
    pv_wire_put_bytes (out, PV_TENSOR_CONTENT, g_bytes_get_data (tensor->data, NULL),
                       g_bytes_get_size (tensor->data));
  else
    put_elements (out, tensor);
  pv_wire_close (out, opened);
}

static void
put_value (GString *out, const PvValue *value)
{
  gsize opened;

  switch (value->kind)
    {
    case PV_VALUE_OPAQUE:
      g_string_append_len (out, value->s, value->length);
      break;
    case PV_VALUE_STRING:
      pv_wire_put_bytes (out, PV_ATTR_S, value->s, value->length);
      break;
    case PV_VALUE_INT:
      pv_wire_put_scalar (out, PV_ATTR_I, PV_WIRE_VARINT, (guint64) value->i);
      break;
    case PV_VALUE_FLOAT:
      pv_wire_put_scalar (out, PV_ATTR_F, PV_WIRE_FIXED32, (guint32) value->i);
      break;
    case PV_VALUE_BOOL:
      pv_wire_put_scalar (out, PV_ATTR_B, PV_WIRE_VARINT, value->b != FALSE);
      break;
    case PV_VALUE_TYPE:
      pv_wire_put_scalar (out, PV_ATTR_TYPE, PV_WIRE_VARINT, value->type);
      break;
    case PV_VALUE_SHAPE:
      put_shape (out, PV_ATTR_SHAPE, value->shape);
      break;
    case PV_VALUE_TENSOR:
      put_tensor (out, value->tensor);
      break;
    case PV_VALUE_LIST:
      opened = pv_wire_open (out, PV_ATTR_LIST);
      for (guint i = 0; i < value->length; i++)
        put_value (out, &value->items[i]);
      pv_wire_close (out, opened);
      break;
    }
}

static void
put_attr (GString *out, const PvAttr *attr)
{
  gsize entry = pv_wire_open (out, PV_NODE_ATTR), value;

  put_string (out, PV_ENTRY_KEY, attr->name);
  value = pv_wire_open (out, PV_ENTRY_VALUE);
  put_value (out, &attr->value);
  pv_wire_close (out, value);
  pv_wire_close (out, entry);
}

static void
put_node (GString *out, const PvNode *node)
{
  gsize opened = pv_wire_open (out, PV_GRAPH_NODE);

  put_string (out, PV_NODE_NAME, node->name);
  put_string (out, PV_NODE_OP, node->op);
  for (guint i = 0; i < node->n_inputs; i++)
    {
      g_autofree char *input = pv_input_to_string (&node->inputs[i]);

      put_string (out, PV_NODE_INPUT, input);
    }
  if (node->device[0])
    put_string (out, PV_NODE_DEVICE, node->device);
  for (guint i = 0; i < node->n_attrs; i++)
    put_attr (out, &node->attrs[i]);
  put_value (out, &node->extras);
  pv_wire_close (out, opened);
}

/* Without one, TensorFlow takes a scalar placeholder for a tensor of any shape. */
static void
put_producer (GString *out, guint producer)
{
  gsize opened = pv_wire_open (out, PV_GRAPH_VERSIONS);

  pv_wire_put_scalar (out, PV_VERSIONS_PRODUCER, PV_WIRE_VARINT, producer);
  pv_wire_close (out, opened);
}

char *
pv_graphdef_print_nodes (const GPtrArray *nodes)
{
  g_autoptr (GString) wire = g_string_new (NULL);
  gboolean has_scalar_placeholder = FALSE;

  for (guint i = 0; i < nodes->len; i++)
    {
      put_node (wire, nodes->pdata[i]);
      has_scalar_placeholder |= pv_node_is_scalar_placeholder (nodes->pdata[i]);
    }
  if (has_scalar_placeholder)
    put_producer (wire, PV_FIRST_PRODUCER_WITH_SCALARS);
  return pv_proto_print (pv_wire_from_data (wire->str, wire->len), pv_tf_graph_def);
}

GBytes *
pv_graphdef_encode (const PvGraph *graph, const char *const *devices)
{
  GString *wire = g_string_new (NULL);
  gboolean has_scalar_placeholder = FALSE;

  for (guint i = 0; i < graph->n_nodes; i++)
    {
      PvNode node = *graph->nodes[i];

      node.device = devices ? devices[i] : "";
      put_node (wire, &node);
      has_scalar_placeholder |= pv_node_is_scalar_placeholder (&node);
    }
  put_value (wire, &graph->library.extras);
  if (has_scalar_placeholder && graph->library.extras.length == 0)
    put_producer (wire, PV_FIRST_PRODUCER_WITH_SCALARS);
  return g_string_free_to_bytes (wire);
}
