/* The caller has its data in the memory of its own CPU, and wants the results there. Those transfers come
 * before and after the step, so they are listed apart from its copies. */
#include "core/place/pv-copies.h"
#include "core/place/pv-host-memory.h"

typedef struct
{
  const PvOptimised *optimised;
  const PvShapes *shapes;
  const PvMachine *machine;
  guint host;
  GArray *copies;
} Lister;

static void
add_copy (Lister *self, PvEndpoint tensor, guint device, gboolean is_result, gboolean is_in_host_memory)
{
  guint from = is_result ? device : self->host;
  guint to = is_result ? self->host : device;
  PvCopy copy = {
    .tensor = tensor,
    .from = from,
    .to = to,
    .to_host = is_result,
    .bytes = pv_shapes_get_bytes (self->shapes, tensor),
    .in_step = TRUE,
    .is_loose = TRUE,
  };

  if (pv_shapes_get (self->shapes, tensor)->dtype == PV_DTYPE_RESOURCE)
    return;
  if (!is_in_host_memory || !self->machine->devices[device].is_local)
    g_array_append_val (self->copies, copy);
}

static gboolean
is_read_in_step (const PvOptimised *optimised, PvEndpoint tensor)
{
  PvEdgeList out = pv_graph_get_out_edges (optimised->placement->typing->graph, tensor.node);

  for (guint i = 0; i < out.n; i++)
    if (out.items[i]->output == tensor.port && optimised->step->runs[out.items[i]->to])
      return TRUE;
  return FALSE;
}

static void
add_feeds_of (Lister *self, guint node)
{
  const PvOptimised *optimised = self->optimised;
  const PvTyping *typing = optimised->placement->typing;
  gboolean is_input = pv_typing_has_role (typing, node, PV_ROLE_INPUT);
  guint device = optimised->placement->devices[node];

  if (device == PV_NONE)
    return;
  for (guint port = 0; port < typing->node_types[node].n_outputs; port++)
    {
      PvEndpoint tensor = { .node = node, .port = (int) port };
      gboolean is_fed = is_input || optimised->step->is_fed[pv_typing_get_tensor_id (typing, tensor)];

      if (is_fed && is_read_in_step (optimised, tensor))
        add_copy (self, tensor, device, FALSE, pv_output_is_in_host_memory (optimised, tensor));
    }
}

static void
add_result (Lister *self, PvEndpoint target)
{
  const PvOptimised *optimised = self->optimised;
  PvDelivery delivery = {
    .kind = PV_DELIVERY_RESULT,
    .tensor = target,
    .device = pv_optimised_get_result_device (optimised, target),
  };
  gboolean is_in_host_memory;

  if (target.port == PV_CONTROL || delivery.device == PV_NONE)
    return;

  if (optimised->placement->invocation)
    is_in_host_memory = pv_delivery_is_in_host_memory (optimised, &delivery);
  else
    is_in_host_memory = pv_output_is_in_host_memory (optimised, target);
  add_copy (self, target, delivery.device, TRUE, is_in_host_memory);
}

GArray *
pv_list_feed_copies (const PvOptimised *optimised, const PvShapes *shapes)
{
  const PvStep *step = optimised->step;
  Lister self = {
    .optimised = optimised,
    .shapes = shapes,
    .machine = optimised->placement->machine,
    .host = pv_machine_find_host (optimised->placement->machine),
    .copies = g_array_new (FALSE, FALSE, sizeof (PvCopy)),
  };

  if (self.host == PV_NONE)
    return self.copies;
  for (guint node = 0; node < shapes->typing->graph->n_nodes; node++)
    if (step->feeds->len > 0 || pv_typing_has_role (shapes->typing, node, PV_ROLE_INPUT))
      add_feeds_of (&self, node);
  for (guint i = 0; step->fetches_targets && i < step->targets->len; i++)
    add_result (&self, g_array_index (step->targets, PvEndpoint, i));
  return self.copies;
}
