/* The weights that opening a model has left on disk: in its own file, or in those beside it. */
#include "core/frameworks/onnx/run/pv-onnx-weights.h"

#include "core/base/pv-file.h"
#include "core/frameworks/onnx/files/pv-onnx-decode.h"
#include "core/frameworks/onnx/files/pv-onnx-source.h"
#include "core/frameworks/onnx/ops/pv-onnx-typing.h"

typedef struct
{
  const PvStudy *study;
  const PvProto *proto;
  const PvGraph *graph; /* read from @proto, so that each node has its place in that */
} Model;

/* A new array of the nodes, as guint. A type that cannot run is reported with the other obstacles. */
static GArray *
list_wanted (const PvStudy *study)
{
  GArray *nodes = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint index = 0; index < study->graph->n_nodes; index++)
    {
      const PvNode *node = study->graph->nodes[index];

      if (study->step->runs[index] && pv_onnx_node_get_kind (node) == PV_ONNX_NODE_INITIALISER
          && !pv_node_get_attr_of_kind (node, PV_ONNX_VALUE_ATTR, PV_VALUE_TENSOR)
          && pv_dtype_is_in (study->typing->node_types[index].outputs[0].dtype, PV_ANY_MOVABLE))
        g_array_append_val (nodes, index);
    }
  return nodes;
}

static GBytes *
read_external (const Model *self, PvWire tensor, const char *location, gint64 size, GError **error)
{
  const char *model_path = self->study->document->source->path;
  g_autofree char *folder = g_path_get_dirname (model_path ? model_path : ".");
  g_autofree char *path = g_build_filename (folder, location, NULL);
  g_autofree char *text = pv_wire_dup_text (pv_onnx_look_up (tensor, PV_ONNX_TENSOR_EXTERNAL, "offset"));
  guint64 offset = 0;

  if (text[0] && !g_ascii_string_to_unsigned (text, 10, 0, G_MAXINT64, &offset, error))
    return NULL;
  return pv_file_read_part (path, offset, (guint64) MAX (size, 0), error);
}

/* @message is the initialiser, or else the NodeProto of a Constant. */
static GBytes *
read_elements (const Model *self, const PvNode *node, PvWireField message, PvDType dtype, gint64 size,
               GError **error)
{
  const char *location = pv_node_get_string (node, PV_ONNX_LOCATION_ATTR, NULL);
  PvWire attr = pv_wire_get (message.payload, PV_ONNX_NODE_ATTR);
  gboolean is_constant = g_str_equal (node->op, PV_ONNX_CONSTANT_OP);
  gboolean has_tensor = is_constant ? pv_wire_find (attr, PV_ONNX_ATTR_TENSOR, &message)
                                    : message.number == PV_ONNX_GRAPH_INITIALISER;
  GBytes *listed;

  if (has_tensor && location && dtype != PV_DTYPE_STRING)
    return read_external (self, message.payload, location, size, error);
  if (has_tensor)
    return pv_onnx_dup_elements (message.payload, dtype);

  listed = is_constant ? pv_onnx_dup_listed_elements (attr, dtype) : NULL;
  if (!listed)
    g_set_error_literal (
        error, PV_ERROR, PV_ERROR_UNSUPPORTED,
        _ ("Placeviz reads neither a sparse tensor, nor a large one that is handed to a function"));
  return listed;
}

static gboolean
has_every_element (const PvTensor *tensor)
{
  PvStringReader reader;
  gint64 n_strings = 0;

  if (tensor->dtype != PV_DTYPE_STRING)
    return (gint64) g_bytes_get_size (tensor->data) == pv_shape_bytes (&tensor->shape, tensor->dtype);

  for (reader = pv_string_reader_start (tensor); pv_string_reader_next (&reader);)
    n_strings++;
  return n_strings == pv_shape_count (&tensor->shape);
}

static PvTensor *
read_weight (const Model *self, guint index, GError **error)
{
  const PvNode *node =
      self->graph->nodes[pv_graph_find (self->graph, self->study->graph->nodes[index]->name)];
  PvDType dtype = self->study->typing->node_types[index].outputs[0].dtype;
  PvShape shape = pv_value_get_shape (pv_node_get_attr (node, PV_DECLARED_SHAPES_ATTR), 0);
  PvWire rest = pv_proto_get_wire (self->proto);
  g_autoptr (PvTensor) tensor = NULL;
  PvWireField message;
  GBytes *elements;

  rest.at += node->origin.offset;
  if (pv_shape_count (&shape) != PV_UNKNOWN && pv_wire_next (&rest, &message))
    {
      elements = read_elements (self, node, message, dtype, pv_shape_bytes (&shape, dtype), error);
      if (!elements)
        return NULL;
      tensor = pv_tensor_new (dtype, &shape, elements);
    }
  if (tensor && has_every_element (tensor))
    return g_steal_pointer (&tensor);

  g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("the file does not have just the elements of %s %s"),
               pv_dtype_get_name (dtype), PV_SHAPE_TEXT (&shape));
  return NULL;
}

static gboolean
read_weights (const PvStudy *study, GBytes *content, const GArray *nodes, GHashTable *weights, GError **error)
{
  g_autoptr (PvProto) proto = pv_proto_parse (content, pv_onnx_model_proto, NULL, NULL, error);
  g_autoptr (PvGraph) graph = proto ? pv_onnx_read_again (study->document, proto, NULL, error) : NULL;
  Model model = { .study = study, .proto = proto, .graph = graph };

  for (guint i = 0; graph && i < nodes->len; i++)
    {
      guint node = g_array_index (nodes, guint, i);
      PvTensor *tensor = read_weight (&model, node, error);

      if (!tensor)
        {
          g_prefix_error (error, _ ("the weight '%s' cannot be read: "), study->graph->nodes[node]->name);
          return FALSE;
        }
      g_hash_table_insert (weights, GUINT_TO_POINTER (node), tensor);
    }
  return graph != NULL;
}

GHashTable *
pv_onnx_read_weights (const PvStudy *study, GError **error)
{
  g_autoptr (GHashTable) weights = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) pv_tensor_unref);
  g_autoptr (GArray) nodes = list_wanted (study);
  const PvSource *source = study->document->source;
  g_autoptr (GBytes) content = NULL;

  if (nodes->len == 0)
    return g_steal_pointer (&weights);

  content = pv_onnx_read_whole_model (source, error);
  if (!content)
    return NULL;
  if (read_weights (study, content, nodes, weights, error))
    return g_steal_pointer (&weights);

  if (source->path)
    pv_file_blame (source->path, error);
  return NULL;
}
