#include "core/frameworks/tensorflow/optimise/pv-grappler-private.h"

static gboolean
has_fed_output (const PvGrappler *self, guint node)
{
  const PvNodeTypes *types = &self->typing->node_types[node];

  for (guint port = 0; port < types->n_outputs; port++)
    if (self->step->is_fed[types->first_tensor + port])
      return TRUE;
  return FALSE;
}

/* A drawing may be unfinished, and a file may be wrong. */
static gboolean
is_well_formed (const PvGrappler *self, guint node)
{
  const PvNodeTypes *types = &self->typing->node_types[node];
  const PvNode *subject = self->graph->nodes[node];

  return types->def && !types->missing_attr && subject->n_data_inputs == types->n_declared_inputs
         && types->n_outputs == types->n_declared_outputs
         && pv_graph_get_in_edges (self->graph, node).n == subject->n_inputs;
}

static gboolean
reads_other_device (const PvGrappler *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->graph, node);

  for (guint i = 0; i < in.n; i++)
    if (self->devices[in.items[i]->from] != self->devices[node])
      return TRUE;
  return FALSE;
}

gboolean
pv_grappler_may_change (const PvGrappler *self, guint node)
{
  if (self->works_in_place && reads_other_device (self, node))
    return FALSE;
  return pv_optimised_runs (self->result, node) && self->devices[node] != PV_NONE
         && is_well_formed (self, node) && !has_fed_output (self, node)
         && !pv_invocation_is_argument (self->result->placement->invocation, node)
         && pv_graph_get_compiled_call (self->graph, node) == PV_NONE;
}

gboolean
pv_grappler_is_pure (const PvGrappler *self, guint node)
{
  return self->typing->node_types[node].n_outputs > 0
         && !pv_typing_has_role (self->typing, node,
                                 PV_ROLE_STATEFUL | PV_ROLE_FLOW | PV_ROLE_INPUT | PV_ROLE_CALL);
}

gboolean
pv_grappler_is_constant (const PvGrappler *self, guint node)
{
  if (pv_fate_is_folded (self->result->fates[node]))
    return TRUE;
  return pv_typing_has_role (self->typing, node, PV_ROLE_CONSTANT) && pv_grappler_may_change (self, node);
}

/* A later pass may have removed the node that an earlier one redirected to. */
static PvEndpoint
follow (const PvGrappler *self, PvEndpoint tensor)
{
  PvEndpoint source = pv_optimised_get_source (self->result, tensor);

  while (!pv_endpoint_equal (source, tensor))
    {
      tensor = source;
      source = pv_optimised_get_source (self->result, tensor);
    }
  return source;
}

PvEndpoint
pv_grappler_get_input (const PvGrappler *self, guint node, guint input)
{
  return follow (self, pv_edge_get_source (pv_graph_get_input (self->graph, node, input)));
}

void
pv_grappler_redirect (PvGrappler *self, PvEndpoint tensor, PvEndpoint source)
{
  g_return_if_fail (source.node < tensor.node);

  self->result->sources[pv_typing_get_tensor_id (self->typing, tensor)] = source;
}

static void
add_reader (PvReaders *readers, guint node, guint device)
{
  if (readers->count == 0)
    *readers = (PvReaders){ .count = 1, .node = node, .device = device };
  else if (readers->node != node || node == PV_NONE)
    readers->count = 2;
}

PvReaders *
pv_grappler_dup_readers (const PvGrappler *self)
{
  PvReaders *readers = g_new0 (PvReaders, self->graph->n_nodes);

  for (const PvEdge *edge = self->graph->edges; edge < self->graph->edges + self->graph->n_edges; edge++)
    if (!pv_edge_is_control (edge) && pv_optimised_has_edge (self->result, edge))
      add_reader (&readers[follow (self, pv_edge_get_source (edge)).node], edge->to, self->devices[edge->to]);

  for (guint i = 0; i < self->step->targets->len; i++)
    {
      PvEndpoint target = g_array_index (self->step->targets, PvEndpoint, i);

      if (target.port != PV_CONTROL)
        add_reader (&readers[follow (self, target).node], PV_NONE,
                    pv_optimised_get_result_device (self->result, target));
    }
  return readers;
}

static void
start_result (PvGrappler *self)
{
  PvOptimised *result = self->result;

  result->fates = g_new0 (guint8, self->graph->n_nodes + 1);
  result->partners = g_new0 (guint, self->graph->n_nodes);
  result->sources = g_new (PvEndpoint, self->typing->n_tensors);
  for (guint node = 0; node < self->graph->n_nodes; node++)
    for (guint port = 0; port < self->typing->node_types[node].n_outputs; port++)
      {
        PvEndpoint tensor = { .node = node, .port = (int) port };

        result->sources[pv_typing_get_tensor_id (self->typing, tensor)] = tensor;
      }
}

static void
finish_result (PvGrappler *self)
{
  PvOptimised *result = self->result;
  PvPlacement *original = result->placement;
  gboolean has_moved = FALSE;

  for (guint id = 0; id < self->typing->n_tensors; id++)
    result->sources[id] = follow (self, result->sources[id]);
  for (guint node = 0; node < self->graph->n_nodes; node++)
    has_moved |= self->devices[node] != original->devices[node];
  if (!has_moved)
    return;

  result->placement = pv_placement_new_moved (original, g_steal_pointer (&self->devices));
  pv_placement_unref (original);
}

static PvOptimised *
optimise (PvPlacement *placement, PvStep *step, const PvShapes *shapes, PvTwinPolicy twins,
          gboolean works_in_place)
{
  const PvGraph *graph = placement->typing->graph;
  PvGrappler self = {
    .result = pv_optimised_new (placement, step),
    .typing = placement->typing,
    .graph = graph,
    .step = step,
    .shapes = shapes,
    .devices = g_memdup2 (placement->devices, graph->n_nodes * sizeof (guint)),
    .works_in_place = works_in_place,
  };

  start_result (&self);
  if (placement->invocation)
    pv_grappler_deliver_results (&self);
  pv_grappler_fold (&self);
  pv_grappler_remove_unused (&self);
  pv_grappler_bypass_identities (&self);
  if (twins == PV_TWINS_MERGE)
    pv_grappler_merge_twins (&self);
  pv_grappler_fuse (&self);
  if (placement->invocation)
    pv_grappler_deliver_loop_conditions (&self);

  finish_result (&self);
  g_free (self.devices);
  return self.result;
}

PvOptimised *
pv_grappler_optimise (PvPlacement *placement, PvStep *step, const PvShapes *shapes, PvTwinPolicy twins)
{
  g_return_val_if_fail (placement->invocation && shapes->typing == placement->typing, NULL);

  return optimise (placement, step, shapes, twins, FALSE);
}

PvOptimised *
pv_grappler_optimise_in_place (PvPlacement *placement, PvStep *step, const PvShapes *shapes)
{
  g_return_val_if_fail (!placement->invocation && shapes->typing == placement->typing, NULL);

  return optimise (placement, step, shapes, PV_TWINS_MERGE, TRUE);
}
