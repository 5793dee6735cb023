/* What each node does in a step: whether it is of the forward or the backward pass, and which variable it
 * uses. */
#include "core/base/pv-name.h"
#include "core/layers/pv-layer-map-private.h"

/* A call in no name scope, such as the StatefulPartitionedCall of a signature, only wraps the model. The
 * nodes of any other call go by the name of that call. */
static const char *
find_name (const PvGraph *graph, guint node)
{
  const PvLineage *lineage = pv_graph_get_lineage (graph, node);
  const char *name;

  if (!lineage)
    return pv_node_get_path (graph->nodes[node]);

  name = lineage->written ? lineage->written->name : NULL;
  while (lineage->owner != PV_NONE)
    {
      lineage = pv_graph_get_lineage (graph, lineage->owner);
      if (strchr (lineage->written->name, '/'))
        name = lineage->written->name;
    }
  return name;
}

static gboolean
is_variable (const PvTyping *typing, guint node)
{
  const PvNodeTypes *types = &typing->node_types[node];

  if (pv_typing_has_role (typing, node, PV_ROLE_VARIABLE))
    return TRUE;
  return pv_typing_has_role (typing, node, PV_ROLE_INPUT) && types->n_outputs == 1
         && types->outputs[0].dtype == PV_DTYPE_RESOURCE;
}

/* As a frozen graph has its weights. */
static gboolean
is_constant_weight (const PvTyping *typing, guint node)
{
  const PvValue *value;

  if (!pv_typing_has_role (typing, node, PV_ROLE_CONSTANT))
    return FALSE;
  value = pv_node_get_attr_of_kind (typing->graph->nodes[node], typing->graph->library.ops->value_attr,
                                    PV_VALUE_TENSOR);
  return value && !pv_dtype_is_index (value->tensor->dtype) && pv_shape_count (&value->tensor->shape) > 1;
}

static guint
find_variable (const PvLayerFinder *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->graph, node);

  if (is_variable (self->typing, node))
    return node;
  for (guint i = 0; i < in.n; i++)
    {
      const PvEdge *edge = in.items[i];

      if (pv_edge_is_control (edge) || edge->from >= node || self->variables[edge->from] == PV_NONE)
        continue;
      if (pv_typing_get_input (self->typing, edge)->is_ref
          || pv_typing_get_output (self->typing, pv_edge_get_source (edge))->dtype == PV_DTYPE_RESOURCE)
        return self->variables[edge->from];
    }
  return PV_NONE;
}

static gboolean
only_passes_on (const PvLayerFinder *self, guint node)
{
  const PvOp *op = pv_graph_find_op (self->graph, self->graph->nodes[node]->op);

  if (pv_typing_has_role (self->typing, node, PV_ROLE_IDENTITY | PV_ROLE_FLOW)
      || pv_graph_is_helper (self->graph, node))
    return TRUE;

  /* Such as the read of a variable. */
  return op && op->cost == &pv_cost_none && self->variables[node] != PV_NONE;
}

static guint
find_weight (const PvLayerFinder *self, guint node)
{
  const PvEdge *input = pv_graph_get_input (self->graph, node, 0);

  if (self->variables[node] == node || is_constant_weight (self->typing, node))
    return node;
  if (!input || pv_edge_is_control (input) || input->from >= node || self->weights[input->from] == PV_NONE)
    return PV_NONE;
  return only_passes_on (self, node) ? self->weights[input->from] : PV_NONE;
}

gboolean
pv_layer_finder_computes (const PvLayerFinder *self, guint node)
{
  const PvLineage *lineage = pv_graph_get_lineage (self->graph, node);

  if (self->graph->nodes[node]->n_data_inputs == 0 || (lineage && lineage->stands_in))
    return FALSE;
  return !only_passes_on (self, node);
}

gboolean
pv_layer_finder_is_update (const PvLayerFinder *self, guint node)
{
  const PvNodeTypes *types = &self->typing->node_types[node];

  if (self->variables[node] == PV_NONE || !pv_layer_finder_computes (self, node))
    return FALSE;
  return types->n_outputs == 0 || types->outputs[0].is_ref;
}

gboolean
pv_layer_finder_has_gradient_name (const PvLayerFinder *self, guint node)
{
  return self->names[node] && pv_name_measure_gradient_scope (self->names[node]) > 0;
}

static gboolean
is_backward (const PvLayerFinder *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->graph, node);

  for (guint i = 0; i < in.n; i++)
    if (!pv_edge_is_control (in.items[i]) && self->flows[in.items[i]->from] == PV_FLOW_BACKWARD)
      return TRUE;
  return pv_layer_finder_has_gradient_name (self, node);
}

static void
reach_forward (PvLayerFinder *self, guint node, GArray *pending)
{
  if (self->flows[node] != PV_FLOW_OTHER || !self->step->runs[node] || pv_layer_finder_is_update (self, node))
    return;
  self->flows[node] = PV_FLOW_FORWARD;
  g_array_append_val (pending, node);
}

/* A new array of the nodes that need the forward pass: the gradients or, where none is named as one, the
 * updates. */
static GArray *
list_users_of_forward_pass (const PvLayerFinder *self)
{
  GArray *users = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (self->flows[node] == PV_FLOW_BACKWARD && pv_layer_finder_has_gradient_name (self, node))
      g_array_append_val (users, node);
  if (users->len > 0)
    return users;

  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (self->step->runs[node] && pv_layer_finder_is_update (self, node))
      g_array_append_val (users, node);
  return users;
}

/* The stand-in of a call gives all of its results, so the search goes on through it even if some are
 * backward. */
static void
reach_results (PvLayerFinder *self, guint node, GArray *pending)
{
  const PvLineage *lineage = pv_graph_get_lineage (self->graph, node);

  if (lineage && lineage->stands_in && self->flows[node] == PV_FLOW_BACKWARD)
    g_array_append_val (pending, node);
  else
    reach_forward (self, node, pending);
}

static void
mark_forward_pass (PvLayerFinder *self)
{
  g_autoptr (GArray) pending = list_users_of_forward_pass (self);

  for (guint i = 0; i < self->step->targets->len; i++)
    reach_results (self, g_array_index (self->step->targets, PvEndpoint, i).node, pending);
  for (guint i = 0; i < pending->len; i++)
    {
      guint node = g_array_index (pending, guint, i);
      PvEdgeList in = pv_graph_get_in_edges (self->graph, node);
      gboolean only_groups = pv_typing_has_role (self->typing, node, PV_ROLE_BARRIER);

      for (guint k = 0; k < in.n; k++)
        if (!pv_edge_is_control (in.items[k]) || only_groups)
          reach_forward (self, in.items[k]->from, pending);
    }
}

void
pv_layer_finder_trace_flow (PvLayerFinder *self)
{
  for (guint node = 0; node < self->graph->n_nodes; node++)
    {
      self->names[node] = find_name (self->graph, node);
      self->variables[node] = find_variable (self, node);
      self->weights[node] = find_weight (self, node);
      if (self->step->runs[node] && is_backward (self, node))
        self->flows[node] = PV_FLOW_BACKWARD;
    }
  mark_forward_pass (self);
}
