#include "core/place/pv-host-memory.h"

#define N_MASK_BITS 64

static gboolean
is_gpu (const PvMachine *machine, guint device)
{
  return pv_device_type_is_gpu (machine->types[machine->devices[device].type]);
}

static gboolean
never_leaves_host (PvDType dtype)
{
  return dtype == PV_DTYPE_STRING || dtype == PV_DTYPE_RESOURCE;
}

/* As constants, identities, arguments and results have it. */
static gboolean
is_passed_in_host_memory (PvDType dtype)
{
  return dtype == PV_DTYPE_INT32 || never_leaves_host (dtype);
}

/* Whether the node's own kernel has given way to one that only holds or passes on a tensor. */
static gboolean
has_lost_its_kernel (const PvOptimised *optimised, guint node)
{
  PvFate fate = pv_optimised_get_fate (optimised, node);

  return pv_fate_is_folded (fate) || fate == PV_FATE_FORWARDS
         || pv_invocation_is_argument (optimised->placement->invocation, node);
}

static gboolean
is_kept_on_host (const PvOptimised *optimised, guint node, const PvSlot *slot, gboolean is_output)
{
  const PvPlacement *placement = optimised->placement;
  const PvKernel *kernel = placement->typing->node_types[node].gpu.kernel;
  guint64 host_args;

  if (never_leaves_host (slot->dtype))
    return TRUE;
  if (has_lost_its_kernel (optimised, node))
    return is_passed_in_host_memory (slot->dtype);

  /* XLA keeps even int32 on the device. */
  if (!kernel || slot->arg >= N_MASK_BITS
      || pv_graph_get_compiled_call (placement->typing->graph, node) != PV_NONE)
    return FALSE;
  host_args = is_output ? kernel->host_outputs : kernel->host_inputs;
  return (host_args >> slot->arg & 1) != 0;
}

gboolean
pv_gpu_keeps_output_on_host (const PvOptimised *optimised, PvEndpoint tensor)
{
  return is_kept_on_host (optimised, tensor.node, pv_typing_get_output (optimised->placement->typing, tensor),
                          TRUE);
}

gboolean
pv_gpu_wants_input_on_host (const PvOptimised *optimised, const PvEdge *edge)
{
  return is_kept_on_host (optimised, edge->to, pv_typing_get_input (optimised->placement->typing, edge),
                          FALSE);
}

gboolean
pv_output_is_in_host_memory (const PvOptimised *optimised, PvEndpoint tensor)
{
  const PvPlacement *placement = optimised->placement;

  return !is_gpu (placement->machine, placement->devices[tensor.node])
         || pv_gpu_keeps_output_on_host (optimised, tensor);
}

gboolean
pv_input_is_in_host_memory (const PvOptimised *optimised, const PvEdge *edge)
{
  const PvPlacement *placement = optimised->placement;

  return !is_gpu (placement->machine, placement->devices[edge->to])
         || pv_gpu_wants_input_on_host (optimised, edge);
}

gboolean
pv_delivery_is_in_host_memory (const PvOptimised *optimised, const PvDelivery *delivery)
{
  const PvPlacement *placement = optimised->placement;

  return delivery->kind == PV_DELIVERY_LOOP_CONDITION || !is_gpu (placement->machine, delivery->device)
         || is_passed_in_host_memory (pv_typing_get_output (placement->typing, delivery->tensor)->dtype);
}
