/* A model says itself which entry of its checkpoint belongs to which variable: in the nodes that restore it.
 * A SavedModel also has a constant with the entry of each object, which it writes into each checkpoint. */
#include "core/frameworks/tensorflow/files/pv-saved-variables.h"

#include "core/frameworks/tensorflow/files/pv-checkpoint.h"
#include "core/frameworks/tensorflow/files/pv-little-endian.h"
#include "core/frameworks/tensorflow/files/pv-tf-schema.h"
#include "core/graph/pv-callees.h"

#define RESTORE_NAMES 1
#define RESTORE_SLICES 2
#define ASSIGN_HANDLE 0
#define ASSIGN_VALUE 1

/* What an input of @node comes from, through any Identity nodes. Its node is PV_NONE if it is not connected.
 */
static PvEndpoint
trace_input (const PvTyping *typing, guint node, guint input)
{
  const PvEdge *edge = pv_graph_get_input (typing->graph, node, input);

  while (edge && pv_typing_has_role (typing, edge->from, PV_ROLE_IDENTITY))
    edge = pv_graph_get_input (typing->graph, edge->from, 0);
  return edge && !pv_edge_is_control (edge) ? pv_edge_get_source (edge) : (PvEndpoint){ PV_NONE, 0 };
}

static GPtrArray *
list_strings (const PvTyping *typing, guint constant)
{
  GPtrArray *strings = g_ptr_array_new_with_free_func (g_free);
  const PvValue *value;
  PvWire rest;

  if (constant == PV_NONE)
    return strings;
  value = pv_node_get_attr_of_kind (typing->graph->nodes[constant], "value", PV_VALUE_TENSOR);
  if (!value || value->tensor->dtype != PV_DTYPE_STRING)
    return strings;

  rest = pv_wire_from_bytes (value->tensor->data);

  while (pv_wire_get_size (rest) >= sizeof (guint32))
    {
      gsize length =
          MIN (pv_read_little_endian (rest.at, sizeof (guint32)), pv_wire_get_size (rest) - sizeof (guint32));

      rest.at += sizeof (guint32) + length;
      g_ptr_array_add (strings, g_strndup ((const char *) rest.at - length, length));
    }
  return strings;
}

/* By output of the RestoreV2. */
static GPtrArray *
list_keys (const PvTyping *typing, guint restore)
{
  g_autoptr (GPtrArray) names = list_strings (typing, trace_input (typing, restore, RESTORE_NAMES).node);
  g_autoptr (GPtrArray) slices = list_strings (typing, trace_input (typing, restore, RESTORE_SLICES).node);
  GPtrArray *keys = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < names->len; i++)
    {
      /* In a constant, the last value stands for all that follow. */
      const char *slice = slices->len > 0 ? slices->pdata[MIN (i, slices->len - 1)] : "";

      g_ptr_array_add (keys, pv_checkpoint_name_part (names->pdata[i], slice));
    }
  return keys;
}

GHashTable *
pv_find_checkpoint_keys (const PvTyping *typing)
{
  g_autoptr (GHashTable) lists = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  GHashTable *keys = g_hash_table_new_full (NULL, NULL, NULL, g_free);

  for (guint node = 0; node < typing->graph->n_nodes; node++)
    {
      PvEndpoint value = pv_typing_has_role (typing, node, PV_ROLE_ASSIGNMENT)
                             ? trace_input (typing, node, ASSIGN_VALUE)
                             : (PvEndpoint){ PV_NONE, 0 };
      const GPtrArray *names = g_hash_table_lookup (lists, GUINT_TO_POINTER (value.node));

      if (g_str_equal (typing->graph->nodes[node]->op, "RestoreV2"))
        g_hash_table_insert (lists, GUINT_TO_POINTER (node), list_keys (typing, node));
      if (names && (guint) value.port < names->len)
        g_hash_table_insert (keys, GUINT_TO_POINTER (trace_input (typing, node, ASSIGN_HANDLE).node),
                             g_strdup (names->pdata[value.port]));
    }
  return keys;
}

/* Empty unless @node is a constant with one string. */
static PvWire
get_only_string (const PvNode *node)
{
  const PvValue *value = pv_node_get_attr_of_kind (node, "value", PV_VALUE_TENSOR);
  PvWire string;

  if (!value || value->tensor->dtype != PV_DTYPE_STRING || value->tensor->shape.rank != 0
      || g_bytes_get_size (value->tensor->data) < sizeof (guint32))
    return pv_wire_from_data (NULL, 0);

  string = pv_wire_from_bytes (value->tensor->data);
  string.at += sizeof (guint32);
  return string;
}

/* Adds one node for each object of @object_graph, which may be any bytes. FALSE if none is a variable. */
static gboolean
match_objects (PvWire object_graph, GHashTable *by_key, GArray *nodes)
{
  gboolean has_variable = FALSE;

  PV_FOR_EACH_FIELD (object, object_graph, PV_OBJECT_GRAPH_OBJECT)
    {
      PvWire attribute = pv_wire_get (object.payload, PV_TRACKABLE_ATTRIBUTE);
      g_autofree char *key = pv_wire_dup_text (pv_wire_get (attribute, PV_TRACKABLE_CHECKPOINT_KEY));
      gpointer found;
      guint node = PV_NONE;

      if (g_hash_table_lookup_extended (by_key, key, NULL, &found))
        node = GPOINTER_TO_UINT (found);
      g_array_append_val (nodes, node);
      has_variable |= node != PV_NONE;
    }
  return has_variable;
}

GArray *
pv_find_variable_objects (const PvTyping *typing, const PvGraph *in_file)
{
  g_autoptr (GHashTable) keys = pv_find_checkpoint_keys (typing);
  g_autoptr (GHashTable) by_key = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *nodes = g_array_new (FALSE, FALSE, sizeof (guint));
  GHashTableIter iter;
  gpointer variable;
  gpointer key;

  g_hash_table_iter_init (&iter, keys);
  while (g_hash_table_iter_next (&iter, &variable, &key))
    g_hash_table_insert (by_key, key, variable);

  for (guint node = 0; node < in_file->n_nodes; node++)
    {
      if (match_objects (get_only_string (in_file->nodes[node]), by_key, nodes))
        break;
      g_array_set_size (nodes, 0);
    }
  return nodes;
}

/* A new array of guint64: the objects that the function called @name takes after its arguments. */
static GArray *
list_bound_objects (PvWire object_graph, const char *name)
{
  GArray *bound = g_array_new (FALSE, FALSE, sizeof (guint64));
  guint64 object;

  PV_FOR_EACH_FIELD (entry, object_graph, PV_OBJECT_GRAPH_FUNCTION)
    {
      PvWire function = pv_wire_get (entry.payload, PV_ENTRY_VALUE);

      if (!pv_wire_is_text (pv_wire_get (entry.payload, PV_ENTRY_KEY), name))
        continue;
      PV_FOR_EACH_FIELD (field, function, PV_SAVED_FUNCTION_BOUND_INPUT)
        for (PvWire rest = field.payload; pv_wire_next_scalar (&rest, PV_WIRE_VARINT, &object);)
          g_array_append_val (bound, object);
    }
  return bound;
}

static void
bind_captures (const PvTyping *typing, const PvNode *call, const GArray *bound, GArray *objects)
{
  if (bound->len > call->n_data_inputs)
    return;

  for (guint i = 0; i < bound->len; i++)
    {
      const char *name = call->inputs[call->n_data_inputs - bound->len + i].node;
      guint node = name ? pv_graph_find (typing->graph, name) : PV_NONE;
      guint64 object = g_array_index (bound, guint64, i);

      if (node != PV_NONE && object < objects->len && pv_typing_has_role (typing, node, PV_ROLE_VARIABLE))
        g_array_index (objects, guint, object) = node;
    }
}

void
pv_bind_variable_objects (const PvTyping *typing, const PvGraph *in_file, PvWire object_graph,
                          GArray *objects)
{
  for (guint node = 0; node < in_file->n_nodes && objects->len > 0; node++)
    {
      g_autoptr (GPtrArray) callees = g_ptr_array_new_with_free_func (g_free);
      g_autoptr (GArray) bound = NULL;

      pv_node_list_callees (in_file->nodes[node], "f", callees);
      if (callees->len != 1)
        continue;
      bound = list_bound_objects (object_graph, callees->pdata[0]);
      bind_captures (typing, in_file->nodes[node], bound, objects);
    }
}
