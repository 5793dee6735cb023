#include "core/formats/pv-graph-json.h"

typedef struct
{
  const PvGraph *graph;
  const PvByteStore *store;
} Printing;

static json_t *
node_to_json (const PvNode *node, const PvByteStore *store)
{
  json_t *inputs = node->n_inputs ? json_array () : NULL, *attrs = node->n_attrs ? json_object () : NULL;

  for (guint i = 0; i < node->n_inputs; i++)
    {
      g_autofree char *input = pv_input_to_string (&node->inputs[i]);

      json_array_append_new (inputs, node->inputs[i].node ? json_string (input) : json_null ());
    }
  for (guint i = 0; i < node->n_attrs; i++)
    json_object_set_new (attrs, node->attrs[i].name, pv_value_store_as_json (&node->attrs[i].value, store));

  return json_pack ("{s:s, s:s, s:o*, s:s*, s:o*, s:o*, s:o*}", "name", node->name, "op", node->op, "inputs",
                    inputs, "device", node->device[0] ? node->device : NULL, "attrs", attrs, "host_only",
                    node->outputs_kind ? json_boolean (node->outputs_kind == PV_OUTPUTS_HOST_ONLY) : NULL,
                    "extras", node->extras.length ? pv_opaque_to_json (&node->extras, store) : NULL);
}

static json_t *
make_node (gconstpointer data, guint index)
{
  const Printing *printing = data;

  return node_to_json (printing->graph->nodes[index], printing->store);
}

void
pv_graph_add_to_json (const PvGraph *graph, json_t *document, const PvByteStore *store)
{
  json_object_set_new (document, "nodes", json_array ());
  if (graph->library.extras.length > 0)
    json_object_set_new (document, "library", pv_opaque_to_json (&graph->library.extras, store));
}

GBytes *
pv_graph_print_json (const PvGraph *graph, json_t *document, const PvByteStore *store)
{
  Printing printing = { .graph = graph, .store = store };
  PvJsonStream nodes = {
    .stand_in = json_object_get (document, "nodes"),
    .n_items = graph->n_nodes,
    .make_item = make_node,
    .data = &printing,
  };

  return pv_json_print (document, &nodes);
}

static gboolean
read_inputs (json_t *json, PvArena *arena, PvNode *node, GError **error)
{
  PvInput *inputs = pv_arena_new0 (arena, PvInput, json_array_size (json));

  for (node->inputs = inputs; node->n_inputs < json_array_size (json); node->n_inputs++)
    {
      json_t *item = json_array_get (json, node->n_inputs);
      PvInput *input = &inputs[node->n_inputs];
      const char *name;
      gsize length;

      if (json_is_string (item))
        {
          input->port = pv_input_split (json_string_value (item), json_string_length (item), &name, &length);
          input->node = pv_arena_strndup (arena, name, length);
        }
      else if (!json_is_null (item))
        return pv_fail (error, PV_ERROR_FILE, _ ("an input is a name, or null"));

      if (input->port != PV_CONTROL && node->n_data_inputs++ != node->n_inputs)
        return pv_fail (error, PV_ERROR_FILE, _ ("control inputs have to come last"));
    }
  return TRUE;
}

static gboolean
read_node (json_t *json, PvArena *arena, PvNode *node, GError **error)
{
  const char *name, *op, *device = "";
  json_t *extras = NULL;
  int host_only = -1;

  if (!pv_json_unpack (json, error, "{s:s, s:s, s?[*], s?s, s?{*}, s?b, s?o !}", "name", &name, "op", &op,
                       "inputs", "device", &device, "attrs", "host_only", &host_only, "extras", &extras))
    return FALSE;
  if (!name[0] || !op[0])
    return pv_fail (error, PV_ERROR_FILE, _ ("a node needs a name and an op"));

  *node = (PvNode){ .name = pv_arena_strdup (arena, name),
                    .op = pv_arena_strdup (arena, op),
                    .device = g_intern_string (device),
                    .origin = PV_NO_ORIGIN };
  node->outputs_kind = host_only < 0 ? PV_OUTPUTS_UNDECLARED
                       : host_only   ? PV_OUTPUTS_HOST_ONLY
                                     : PV_OUTPUTS_PORTABLE;
  return read_inputs (json_object_get (json, "inputs"), arena, node, error)
         && pv_attrs_from_json (json_object_get (json, "attrs"), arena, node, error)
         && (!extras || pv_opaque_from_json (extras, arena, &node->extras, error));
}

PvGraph *
pv_graph_from_json (json_t *document, const PvOpSet *ops, PvLibraryReader read_library, GError **error)
{
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  json_t *item, *extras = NULL;
  PvLibrary library = { .ops = ops };
  size_t i;

  if (!pv_json_unpack (document, error, "{s:[], s?o}", "nodes", "library", &extras))
    return NULL;
  if (extras
      && !(pv_opaque_from_json (extras, arena, &library.extras, error)
           && read_library (&library, arena, error)))
    {
      g_prefix_error (error, "library: ");
      return NULL;
    }

  json_array_foreach (json_object_get (document, "nodes"), i, item)
    {
      PvNode *node = pv_arena_new0 (arena, PvNode, 1);

      g_ptr_array_add (nodes, node);
      if (!read_node (item, arena, node, error))
        {
          g_prefix_error (error, "nodes[%zu] '%s': ", i, node->name ? node->name : "");
          return NULL;
        }
    }
  return pv_graph_new (arena, (const PvNode *const *) nodes->pdata, nodes->len, &library, error);
}
