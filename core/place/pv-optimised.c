#include "core/place/pv-optimised.h"

#include <string.h>

PvOptimised *
pv_optimised_new (PvPlacement *placement, PvStep *step)
{
  PvOptimised *self = g_atomic_rc_box_new0 (PvOptimised);

  self->placement = pv_placement_ref (placement);
  self->step = pv_step_ref (step);
  self->deliveries = g_array_new (FALSE, FALSE, sizeof (PvDelivery));
  self->result_devices = g_hash_table_new (NULL, NULL);
  return self;
}

PvOptimised *
pv_optimised_ref (PvOptimised *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvOptimised *self = data;

  g_free (self->sources);
  g_free (self->partners);
  g_free (self->fates);
  g_hash_table_unref (self->result_devices);
  g_array_unref (self->deliveries);
  pv_step_unref (self->step);
  pv_placement_unref (self->placement);
}

void
pv_optimised_unref (PvOptimised *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

const char *
pv_fate_get_word (PvFate fate)
{
  if (pv_fate_is_folded (fate))
    return N_ ("folded");
  if (pv_fate_is_removed (fate))
    return N_ ("removed");
  if (fate == PV_FATE_FUSED)
    return N_ ("fused");
  return NULL;
}

gboolean
pv_optimised_has_edge (const PvOptimised *self, const PvEdge *edge)
{
  PvFate fate = pv_optimised_get_fate (self, edge->to);

  if (!pv_optimised_runs (self, edge->to))
    return FALSE;
  if (pv_edge_is_control (edge))
    return TRUE;
  if (fate == PV_FATE_FORWARDS)
    return edge->input == 0;
  return !pv_fate_is_folded (fate);
}

PvEndpoint
pv_optimised_get_source (const PvOptimised *self, PvEndpoint tensor)
{
  const PvTyping *typing = self->placement->typing;
  PvEndpoint first_output = { .node = tensor.node, .port = 0 };

  if (!self->sources || typing->node_types[tensor.node].n_outputs == 0)
    return tensor;
  if (tensor.port != PV_CONTROL)
    return self->sources[pv_typing_get_tensor_id (typing, tensor)];
  return (PvEndpoint){ .node = pv_optimised_get_source (self, first_output).node, .port = PV_CONTROL };
}

void
pv_optimised_deliver (PvOptimised *self, PvDelivery delivery)
{
  guint tensor = pv_typing_get_tensor_id (self->placement->typing, delivery.tensor);

  g_array_append_val (self->deliveries, delivery);
  if (delivery.kind == PV_DELIVERY_RESULT)
    g_hash_table_insert (self->result_devices, GUINT_TO_POINTER (tensor), GUINT_TO_POINTER (delivery.device));
}

guint
pv_optimised_get_result_device (const PvOptimised *self, PvEndpoint target)
{
  if (target.port != PV_CONTROL)
    {
      guint tensor = pv_typing_get_tensor_id (self->placement->typing, target);
      gpointer device;

      if (g_hash_table_lookup_extended (self->result_devices, GUINT_TO_POINTER (tensor), NULL, &device))
        return GPOINTER_TO_UINT (device);
    }
  return self->placement->devices[pv_optimised_get_source (self, target).node];
}

gboolean
pv_optimised_has_same_work (const PvOptimised *a, const PvOptimised *b)
{
  const PvTyping *typing = a->placement->typing;

  if (a->step != b->step)
    return FALSE;
  if (!a->fates || !b->fates)
    return !a->fates && !b->fates;
  if (memcmp (a->fates, b->fates, typing->graph->n_nodes) != 0)
    return FALSE;
  return typing->n_tensors == 0
         || memcmp (a->sources, b->sources, typing->n_tensors * sizeof *a->sources) == 0;
}

static char *
describe_fusion (const PvOptimised *self, guint node)
{
  const PvPlacement *placement = self->placement;
  const char *partner = pv_graph_get_shown_name (placement->typing->graph, self->partners[node]);

  if (placement->devices[node] == pv_placement_get_original (placement)->devices[node])
    return g_strdup_printf (_ ("The optimiser then fuses it into '%s'."), partner);
  return g_strdup_printf (_ ("The optimiser then fuses it into '%s', which moves it to %s."), partner,
                          pv_placement_get_device (placement, node)->label);
}

char *
pv_optimised_describe_fate (const PvOptimised *self, guint node)
{
  const PvGraph *graph = self->placement->typing->graph;

  g_return_val_if_fail (node < graph->n_nodes, NULL);

  switch (pv_optimised_get_fate (self, node))
    {
    case PV_FATE_KEPT:
      return NULL;
    case PV_FATE_FOLDED:
      return g_strdup (
          _ ("The optimiser then folds it into a constant, since all its inputs are constants."));
    case PV_FATE_FOLDED_SHAPE:
      return g_strdup (
          _ ("The optimiser then folds it into a constant, since the shape that it reads is known."));
    case PV_FATE_FORWARDS:
      return g_strdup (_ ("It changes nothing, so the optimiser then makes an Identity of it."));
    case PV_FATE_FUSED:
      return describe_fusion (self, node);
    case PV_FATE_BYPASSED:
      return g_strdup (
          _ ("It only passes its input on, so it is then removed, and nothing is copied for its sake."));
    case PV_FATE_MERGED:
      return g_strdup_printf (_ ("The optimiser then removes it, since '%s' gives the same."),
                              pv_graph_get_shown_name (graph, self->partners[node]));
    case PV_FATE_UNUSED:
      return g_strdup (
          _ ("The optimiser then removes it, since nothing needs it once constants are folded."));
    }
  g_return_val_if_reached (NULL);
}
