#include "core/frameworks/tensorflow/place/pv-placer-private.h"

static gboolean
holds_string (const PvValue *value)
{
  if (value && value->kind == PV_VALUE_LIST)
    for (guint i = 0; i < value->length; i++)
      if (holds_string (&value->items[i]))
        return TRUE;
  return value && value->kind == PV_VALUE_TYPE && value->type == PV_DTYPE_STRING;
}

static gboolean
has_host_only_output (const PvTyping *typing, guint node)
{
  const PvOpDef *def = typing->node_types[node].def;
  PvOutputsKind declared = typing->graph->nodes[node]->outputs_kind;

  if (declared != PV_OUTPUTS_UNDECLARED)
    return declared == PV_OUTPUTS_HOST_ONLY;
  return pv_typing_has_role (typing, node, PV_ROLE_HOST_OUTPUT)
         || (def && def->host_output_attr
             && holds_string (pv_typing_get_attr (typing, node, def->host_output_attr)));
}

static gboolean
forwards_host_data (const PvTyping *typing, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (typing->graph, node);

  for (guint i = 0; pv_typing_has_role (typing, node, PV_ROLE_FORWARDS) && i < in.n; i++)
    if (has_host_only_output (typing, in.items[i]->from))
      return TRUE;
  return FALSE;
}

/* Unknown unless the node is a list op that tells; a list of lists does not. */
static PvDType
get_element_type (const PvTyping *typing, guint node)
{
  PvDType dtype = pv_typing_has_role (typing, node, PV_ROLE_TENSOR_LIST)
                      ? pv_node_get_type (typing->graph->nodes[node], "element_dtype")
                      : PV_DTYPE_UNKNOWN;

  return dtype == PV_DTYPE_VARIANT ? PV_DTYPE_UNKNOWN : dtype;
}

static gboolean
is_host_type (PvDType dtype)
{
  return dtype == PV_DTYPE_STRING || dtype == PV_DTYPE_RESOURCE;
}

/* Walks back along variant edges to the nearest list op. Like TensorFlow's walk, it then still visits the
 * nodes that it has already met, and a list op among those has the last word. */
static gboolean
reads_host_list (const PvTyping *typing, guint start, guint *visited_by)
{
  g_autoptr (GArray) stack = g_array_new (FALSE, FALSE, sizeof (guint));
  PvDType found = PV_DTYPE_UNKNOWN;

  g_array_append_val (stack, start);
  while (stack->len > 0)
    {
      guint node = g_array_index (stack, guint, stack->len - 1);
      PvEdgeList in = pv_graph_get_in_edges (typing->graph, node);

      g_array_set_size (stack, stack->len - 1);
      if (visited_by[node] == start + 1)
        continue;
      visited_by[node] = start + 1;

      if (get_element_type (typing, node) != PV_DTYPE_UNKNOWN)
        found = get_element_type (typing, node);
      for (guint i = 0; found == PV_DTYPE_UNKNOWN && i < in.n; i++)
        if (!pv_edge_is_control (in.items[i])
            && pv_typing_get_output (typing, pv_edge_get_source (in.items[i]))->dtype == PV_DTYPE_VARIANT)
          g_array_append_val (stack, in.items[i]->from);
    }
  return is_host_type (found);
}

static gboolean
has_variant_input (const PvNodeTypes *types)
{
  for (guint i = 0; i < types->n_inputs; i++)
    if (types->inputs[i].dtype == PV_DTYPE_VARIANT)
      return TRUE;
  return FALSE;
}

void
pv_placer_confine_host_data (PvPlacer *self)
{
  g_autofree guint *visited_by = g_new0 (guint, self->graph->n_nodes + 1);
  gboolean has_host_lists = FALSE;
  guint cpu = self->cpu_types;
  for (guint node = 0; node < self->graph->n_nodes; node++)
    has_host_lists |= is_host_type (get_element_type (self->typing, node));

  for (guint turn = 0; turn < self->graph->n_nodes; turn++)
    {
      guint node = pv_graph_get_node_in_turn (self->graph, turn);
      guint placed = pv_graph_get_placed_node (self->graph, node);
      PvMember *group;

      /* Of a compiled body, only the helpers that take its inputs count. */
      if (placed != node && !pv_graph_is_helper (self->graph, node))
        continue;
      if (!pv_placer_reaches (self, node))
        continue;

      group = pv_placer_get_group (self, placed);
      if (group->argument != PV_NONE && pv_invocation_leaves_out (self->result->invocation, node))
        continue;
      if ((group->support.types & cpu) && group->support.types != cpu
          && has_variant_input (&self->typing->node_types[node])
          && (forwards_host_data (self->typing, node)
              || (has_host_lists && reads_host_list (self->typing, node, visited_by))))
        {
          group->support.types = cpu;
          group->host_bound = placed;
        }
    }
}
