/* TensorFlow adds nodes of its own that read tensors: a _Retval for each result, and on each device of a loop
 * one that learns whether there is another turn. */
#include "core/frameworks/tensorflow/optimise/pv-grappler-private.h"

#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"
#include "core/frameworks/tensorflow/place/pv-function-runtime.h"

static void
deliver (PvGrappler *self, PvDeliveryKind kind, PvEndpoint tensor, guint device)
{
  PvDelivery delivery = { .kind = kind, .tensor = tensor, .device = device };

  pv_optimised_deliver (self->result, delivery);
}

/* The first device with a kernel that returns a tensor of this type. */
static guint
find_free_device (const PvMachine *machine, PvDType dtype)
{
  const PvAttr type = { .name = "T", .value = { .kind = PV_VALUE_TYPE, .type = dtype } };
  const PvNode retval = { .op = "_Retval", .attrs = &type, .n_attrs = 1 };
  guint device = pv_machine_find_default_device (machine);

  if (pv_op_def_find_kernel (pv_tf_find_op_def (retval.op), &retval, "GPU").status == PV_KERNEL_FOUND)
    return device;
  return pv_machine_find_host (machine) == PV_NONE ? device : pv_machine_find_host (machine);
}

static gboolean
has_opinion (const PvGrappler *self, guint node)
{
  return self->result->placement->requests[node][0]
         || pv_node_get_attr (self->graph->nodes[node], PV_COLOCATION_ATTR);
}

/* The node whose wishes a result follows. TensorFlow looks for it before it expands any call, so what comes
 * out of a helper counts as coming from the call, the condition or the loop itself. */
static guint
find_origin (const PvGrappler *self, guint node)
{
  while (pv_typing_has_role (self->typing, node, PV_ROLE_IDENTITY) && !has_opinion (self, node))
    {
      const PvEdge *input = pv_graph_get_input (self->graph, node, 0);

      if (!input || pv_edge_is_control (input))
        break;
      node = input->from;
      if (pv_graph_is_helper (self->graph, node))
        node = pv_graph_get_lineage (self->graph, node)->owner;
    }
  return node;
}

/* @node is the last one of the function that is called. */
static guint
find_result_device (const PvGrappler *self, guint node, PvDType dtype)
{
  const PvPlacement *placement = self->result->placement;
  guint origin = find_origin (self, node);
  guint device;

  if (pv_invocation_is_argument (placement->invocation, origin)
      || pv_node_get_attr (self->graph->nodes[origin], PV_COLOCATION_ATTR))
    return self->devices[origin];

  if (!placement->requests[origin][0])
    return find_free_device (placement->machine, dtype);
  device = pv_machine_find_only (placement->machine, placement->requests[origin]);
  return device == PV_NONE ? find_free_device (placement->machine, dtype) : device;
}

/* The call of a signature is not made by any graph, so its stand-in never runs. */
static gboolean
is_outer_call (const PvGrappler *self, guint node)
{
  const PvLineage *lineage = pv_graph_get_lineage (self->graph, node);

  return lineage && lineage->stands_in && pv_grappler_may_change (self, node);
}

static void
bypass_outer_call (PvGrappler *self, guint node)
{
  self->result->fates[node] = PV_FATE_BYPASSED;
  for (guint port = 0; port < self->typing->node_types[node].n_outputs; port++)
    pv_grappler_redirect (self, (PvEndpoint){ node, (int) port }, pv_grappler_get_input (self, node, port));
}

void
pv_grappler_deliver_results (PvGrappler *self)
{
  for (guint i = 0; i < self->step->targets->len; i++)
    {
      PvEndpoint target = g_array_index (self->step->targets, PvEndpoint, i);
      guint last_node;
      guint device;

      if (target.port == PV_CONTROL || !pv_graph_is_sink (self->graph, target.node))
        continue;
      if (is_outer_call (self, target.node))
        bypass_outer_call (self, target.node);

      last_node = pv_graph_get_shown_node (self->graph, pv_optimised_get_source (self->result, target).node);
      device = find_result_device (self, last_node, pv_typing_get_output (self->typing, target)->dtype);
      if (device != PV_NONE)
        deliver (self, PV_DELIVERY_RESULT, target, device);
    }
}

/* By the stand-in of each loop in the step: its LoopCond. Other nodes have PV_NONE. */
static guint *
dup_loop_conditions (const PvGrappler *self)
{
  guint *conditions = g_new (guint, self->graph->n_nodes);

  for (guint node = 0; node < self->graph->n_nodes; node++)
    conditions[node] = PV_NONE;
  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (pv_graph_is_helper (self->graph, node) && pv_typing_has_role (self->typing, node, PV_ROLE_FLOW)
        && g_str_equal (self->graph->nodes[node]->op, "LoopCond") && pv_grappler_may_change (self, node))
      conditions[pv_graph_get_lineage (self->graph, node)->owner] = node;
  return conditions;
}

void
pv_grappler_deliver_loop_conditions (PvGrappler *self)
{
  g_autofree guint *conditions = dup_loop_conditions (self);
  g_autoptr (GHashTable) served = g_hash_table_new (NULL, NULL);

  for (guint node = 0; self->graph->expansion && node < self->graph->n_nodes; node++)
    {
      guint device = self->devices[node];

      if (!pv_optimised_runs (self->result, node) || device == PV_NONE)
        continue;
      for (guint loop = pv_graph_get_lineage (self->graph, node)->owner; loop != PV_NONE;
           loop = pv_graph_get_lineage (self->graph, loop)->owner)
        {
          guint condition = conditions[loop];

          if (condition != PV_NONE && self->devices[condition] != device
              && g_hash_table_add (served, GSIZE_TO_POINTER ((gsize) condition * PV_MAX_DEVICES + device)))
            deliver (self, PV_DELIVERY_LOOP_CONDITION, (PvEndpoint){ condition, 0 }, device);
        }
    }
}
