#include "core/formats/pv-graph-json.h"

typedef struct
{
  const PvGraph *graph;
  const PvByteStore *store;
} Printing;

/* For a member that a node does not have. */
#define UNDECLARED (-1)

static json_t *
inputs_to_json (const PvNode *node)
{
  json_t *inputs = json_array ();

  for (guint i = 0; i < node->n_inputs; i++)
    {
      g_autofree char *input = pv_input_to_string (&node->inputs[i]);

      json_array_append_new (inputs, node->inputs[i].node ? json_string (input) : json_null ());
    }
  return inputs;
}

static json_t *
outputs_to_json (const PvNode *node)
{
  json_t *outputs = json_array ();

  for (guint i = 0; i < node->n_output_names; i++)
    json_array_append_new (outputs, json_string (node->output_names[i]));
  return outputs;
}

static json_t *
attrs_to_json (const PvNode *node, const PvByteStore *store)
{
  json_t *attrs = json_object ();

  for (guint i = 0; i < node->n_attrs; i++)
    json_object_set_new (attrs, node->attrs[i].name, pv_value_store_as_json (&node->attrs[i].value, store));
  return attrs;
}

static json_t *
node_to_json (const PvNode *node, const PvByteStore *store)
{
  json_t *json = json_pack ("{s:s, s:s}", "name", node->name, "op", node->op);

  if (node->n_inputs > 0)
    json_object_set_new (json, "inputs", inputs_to_json (node));
  if (node->n_output_names > 0)
    json_object_set_new (json, "outputs", outputs_to_json (node));
  if (node->path)
    json_object_set_new (json, "path", json_string (node->path));
  if (node->device[0] != '\0')
    json_object_set_new (json, "device", json_string (node->device));
  if (node->n_attrs > 0)
    json_object_set_new (json, "attrs", attrs_to_json (node, store));
  if (node->outputs_kind != PV_OUTPUTS_UNDECLARED)
    json_object_set_new (json, "host_only", json_boolean (node->outputs_kind == PV_OUTPUTS_HOST_ONLY));
  if (node->extras.length > 0)
    json_object_set_new (json, "extras", pv_opaque_to_json (&node->extras, store));
  return json;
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

  node->inputs = inputs;
  node->n_inputs = (guint) json_array_size (json);
  for (guint i = 0; i < node->n_inputs; i++)
    {
      json_t *item = json_array_get (json, i);
      PvInput *input = &inputs[i];
      const char *name;
      gsize length;

      if (json_is_string (item))
        {
          input->port = pv_input_split (json_string_value (item), json_string_length (item), &name, &length);
          input->node = pv_arena_strndup (arena, name, length);
        }
      else if (!json_is_null (item))
        return pv_fail (error, PV_ERROR_FILE, _ ("an input is a name, or null"));

      if (input->port == PV_CONTROL)
        continue;
      if (node->n_data_inputs != i)
        return pv_fail (error, PV_ERROR_FILE, _ ("control inputs have to come last"));
      node->n_data_inputs++;
    }
  return TRUE;
}

static gboolean
read_outputs (json_t *json, PvArena *arena, PvNode *node, GError **error)
{
  const char **names = pv_arena_new0 (arena, const char *, json_array_size (json));

  node->output_names = names;
  node->n_output_names = (guint) json_array_size (json);
  for (guint i = 0; i < node->n_output_names; i++)
    {
      if (!json_is_string (json_array_get (json, i)))
        return pv_fail (error, PV_ERROR_FILE, _ ("an output is a name"));
      names[i] = pv_arena_strdup (arena, json_string_value (json_array_get (json, i)));
    }
  return TRUE;
}

static gboolean
read_node (json_t *json, const PvByteStore *store, PvArena *arena, PvNode *node, GError **error)
{
  const char *name;
  const char *op;
  const char *device = "";
  const char *path = NULL;
  json_t *extras = NULL;
  int host_only = UNDECLARED;

  if (!pv_json_unpack (json, error, "{s:s, s:s, s?[*], s?s, s?{*}, s?b, s?o, s?[*], s?s !}", "name", &name,
                       "op", &op, "inputs", "device", &device, "attrs", "host_only", &host_only, "extras",
                       &extras, "outputs", "path", &path))
    return FALSE;
  if (!name[0] || !op[0])
    return pv_fail (error, PV_ERROR_FILE, _ ("a node needs a name and an op"));

  *node = (PvNode){
    .name = pv_arena_strdup (arena, name),
    .op = pv_arena_strdup (arena, op),
    .device = g_intern_string (device),
    .path = path && path[0] ? pv_arena_strdup (arena, path) : NULL,
    .outputs_kind = PV_OUTPUTS_UNDECLARED,
    .origin = PV_NO_ORIGIN,
  };
  if (host_only != UNDECLARED)
    node->outputs_kind = host_only ? PV_OUTPUTS_HOST_ONLY : PV_OUTPUTS_PORTABLE;

  if (!read_inputs (json_object_get (json, "inputs"), arena, node, error))
    return FALSE;
  if (!read_outputs (json_object_get (json, "outputs"), arena, node, error))
    return FALSE;
  if (!pv_attrs_from_json (json_object_get (json, "attrs"), store, arena, node, error))
    return FALSE;
  if (!extras)
    return TRUE;
  return pv_opaque_from_json (extras, store, arena, &node->extras, error);
}

static gboolean
read_extras (json_t *extras, const PvByteStore *store, PvLibraryReader read_library, PvArena *arena,
             PvLibrary *library, GError **error)
{
  if (!pv_opaque_from_json (extras, store, arena, &library->extras, error))
    return FALSE;
  return read_library (library, arena, error);
}

PvGraph *
pv_graph_from_json (json_t *document, const PvByteStore *store, const PvOpSet *ops,
                    PvLibraryReader read_library, GError **error)
{
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  json_t *extras = NULL;
  json_t *item;
  PvLibrary library = { .ops = ops };
  size_t i;

  if (!pv_json_unpack (document, error, "{s:[], s?o}", "nodes", "library", &extras))
    return NULL;
  if (extras && !read_extras (extras, store, read_library, arena, &library, error))
    {
      g_prefix_error (error, "library: ");
      return NULL;
    }

  json_array_foreach (json_object_get (document, "nodes"), i, item)
    {
      PvNode *node = pv_arena_new0 (arena, PvNode, 1);

      g_ptr_array_add (nodes, node);
      if (!read_node (item, store, arena, node, error))
        {
          g_prefix_error (error, "nodes[%zu] '%s': ", i, node->name ? node->name : "");
          return NULL;
        }
    }
  return pv_graph_new (arena, (const PvNode *const *) nodes->pdata, nodes->len, &library, error);
}
