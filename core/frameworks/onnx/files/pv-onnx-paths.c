#include "core/frameworks/onnx/files/pv-onnx-paths.h"

#include <string.h>

#include "core/frameworks/onnx/files/pv-onnx-decode.h"
#include "core/frameworks/onnx/tables/pv-onnx-nodes.h"

/* PyTorch's exporter lists the modules around a node in each of these, and then the op:
 * "['', 'encoder', 'encoder.layer.0', 'linear']" and ": Net/encoder: Encoder/encoder.layer.0: Layer/linear:
 * aten.linear".
 */
#define NAME_SCOPES_KEY "pkg.torch.onnx.name_scopes"
#define NAMESPACE_KEY "namespace"

/* What that exporter writes for an op that no module has called. */
#define NO_MODULE_PREFIX "_empty_nn_module"

static void
add_quoted_names (GPtrArray *modules, const char *list)
{
  g_auto (GStrv) pieces = g_strsplit (list, "'", -1);
  guint n_pieces = g_strv_length (pieces);

  for (guint i = 1; i + 1 < n_pieces; i += 2)
    g_ptr_array_add (modules, g_strdup (pieces[i]));
}

static void
add_namespace (GPtrArray *modules, const char *namespace)
{
  g_auto (GStrv) parts = g_strsplit (namespace, "/", -1);

  for (guint i = 0; parts[i]; i++)
    g_ptr_array_add (modules, g_strndup (parts[i], strcspn (parts[i], ":")));
}

/* A new array of the full names of the modules around @node, the outermost first. */
static GPtrArray *
list_modules (PvWire node)
{
  g_autofree char *scopes = pv_wire_dup_text (pv_onnx_look_up (node, PV_ONNX_NODE_METADATA, NAME_SCOPES_KEY));
  g_autofree char *namespace =
      pv_wire_dup_text (pv_onnx_look_up (node, PV_ONNX_NODE_METADATA, NAMESPACE_KEY));
  GPtrArray *modules = g_ptr_array_new_with_free_func (g_free);
  gboolean ends_in_op = scopes[0] || strchr (namespace, ':');

  if (scopes[0])
    add_quoted_names (modules, scopes);
  else
    add_namespace (modules, namespace);
  if (ends_in_op && modules->len > 0)
    g_ptr_array_remove_index (modules, modules->len - 1);
  return modules;
}

/* "encoder/layer.0/", as the older exporter writes it into names. Returns whether @node names any module, if
 * only the outermost. */
static gboolean
append_modules (GString *path, PvWire node)
{
  g_autoptr (GPtrArray) modules = list_modules (node);
  const char *outer = "";

  for (guint i = 0; i < modules->len; i++)
    {
      const char *module = modules->pdata[i];
      const char *own = module;

      if (g_str_equal (module, outer) || module[0] == '\0' || g_str_has_prefix (module, NO_MODULE_PREFIX))
        continue;
      if (g_str_has_prefix (module, outer) && module[strlen (outer)] == '.')
        own += strlen (outer) + 1;
      g_string_append_c (g_string_append (path, own), '/');
      outer = module;
    }
  return modules->len > 0;
}

const char *
pv_onnx_find_path (PvWire node, const char *name, const char *prefix, const char *outer, PvArena *arena)
{
  const char *own = g_str_has_prefix (name, prefix) ? name + strlen (prefix) : name;
  g_autoptr (GString) path = g_string_new (outer);
  gboolean has_modules = FALSE;
  PvWireField metadata;

  if (outer[0] && own[0] != '/')
    g_string_append_c (path, '/');
  if (!strchr (own, '/') && pv_wire_find (node, PV_ONNX_NODE_METADATA, &metadata))
    has_modules = append_modules (path, node);
  g_string_append (path, own);
  return g_str_equal (path->str, name) && !has_modules ? NULL : pv_arena_strdup (arena, path->str);
}

/* The length of the innermost scope within the first @length bytes of @path, with its slash. */
static gsize
measure_scope (const char *path, gsize length)
{
  while (length > 0 && path[length - 1] != '/')
    length--;

  /* A leading slash closes no scope. */
  return length > 1 ? length : 0;
}

static gsize
measure_common_scope (const char *path, const PvNode *other)
{
  const char *other_path = pv_node_get_path (other);
  gsize n_alike = 0;

  while (path[n_alike] && path[n_alike] == other_path[n_alike])
    n_alike++;
  return measure_scope (path, n_alike);
}

static const PvNode *
get_first_reader (const PvGraph *graph, guint node)
{
  return graph->nodes[pv_graph_get_out_edges (graph, node).items[0]->to];
}

/* The length of the innermost scope that holds all the readers of @node. */
static gsize
measure_scope_of_readers (const PvGraph *graph, guint node)
{
  const char *first = pv_node_get_path (get_first_reader (graph, node));
  PvEdgeList out = pv_graph_get_out_edges (graph, node);
  gsize length = G_MAXSIZE;

  for (guint i = 0; i < out.n; i++)
    length = MIN (length, measure_common_scope (first, graph->nodes[out.items[i]->to]));
  return length;
}

/* An activation is a module of its own, so what feeds it lies beside it, unless its input comes from there
 * too. */
static gsize
measure_scope_of_stray (const PvGraph *graph, guint node)
{
  const PvNode *reader = get_first_reader (graph, node);
  const char *path = pv_node_get_path (reader);
  const PvEdge *input = pv_graph_get_input (graph, node, 0);
  gsize length = measure_scope_of_readers (graph, node);

  if (length == 0 || reader->n_inputs > 1 || length < measure_scope (path, strlen (path)))
    return length;
  if (input && measure_common_scope (path, graph->nodes[input->from]) == length)
    return length;
  return measure_scope (path, length - 1);
}

/* Puts @node into the scope that the first @length bytes of the path of @reader name. */
static void
house (PvNode *node, const PvNode *reader, gsize length, PvArena *arena)
{
  g_autofree char *leaf = g_strdelimit (g_strdup (node->name), "/", '.');
  g_autofree char *path = g_strdup_printf ("%.*s%s", (int) length, pv_node_get_path (reader), leaf);

  node->path = g_str_equal (path, node->name) ? NULL : pv_arena_strdup (arena, path);
}

static gboolean
is_op_with_plain_name (const PvNode *node)
{
  return pv_onnx_node_get_kind (node) == PV_ONNX_NODE_OP && !strchr (node->name, '/');
}

/* The exporter's optimiser gives no metadata to what it fuses, such as a convolution with its batch norm. */
static void
house_strays (const PvGraph *graph, PvNode **nodes)
{
  gboolean has_metadata = FALSE;

  for (guint node = 0; node < graph->n_nodes; node++)
    has_metadata |= is_op_with_plain_name (nodes[node]) && nodes[node]->path;

  for (guint node = graph->n_nodes; has_metadata && node-- > 0;)
    if (is_op_with_plain_name (nodes[node]) && !nodes[node]->path
        && pv_graph_get_out_edges (graph, node).n > 0)
      house (nodes[node], get_first_reader (graph, node), measure_scope_of_stray (graph, node), graph->arena);
}

static gboolean
is_homeless (const PvNode *node)
{
  if (pv_onnx_node_get_kind (node) != PV_ONNX_NODE_INITIALISER)
    return FALSE;
  return g_str_equal (node->op, PV_ONNX_INITIALISER_OP) || !strchr (pv_node_get_path (node) + 1, '/');
}

void
pv_onnx_house_nodes (const PvGraph *graph, PvNode **nodes)
{
  house_strays (graph, nodes);
  for (guint node = 0; node < graph->n_nodes; node++)
    if (is_homeless (nodes[node]) && pv_graph_get_out_edges (graph, node).n > 0)
      house (nodes[node], get_first_reader (graph, node), measure_scope_of_readers (graph, node),
             graph->arena);
}
