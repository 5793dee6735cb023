#include "core/frameworks/tensorflow/place/pv-function-runtime.h"

#include <string.h>

#include "core/graph/pv-callees.h"

guint
pv_machine_find_default_device (const PvMachine *machine)
{
  for (guint i = 0; i < machine->n_devices; i++)
    if (machine->devices[machine->preferred[i]].is_local)
      return machine->preferred[i];
  g_return_val_if_reached (0);
}

/* Only tf.saved_model.save makes functions of these names, and it makes at least one. */
gboolean
pv_graph_wraps_functions (const PvGraph *graph)
{
  g_autoptr (GPtrArray) callees = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; graph->library.functions && i < graph->n_nodes; i++)
    pv_node_list_callees (graph->nodes[i], "f", callees);
  for (guint i = 0; i < callees->len; i++)
    if (g_str_has_prefix (callees->pdata[i], "__inference_signature_wrapper_")
        || g_str_has_prefix (callees->pdata[i], "__inference__traced_restore_"))
      return TRUE;
  return FALSE;
}

gboolean
pv_graph_takes_resources (const PvGraph *graph)
{
  for (guint i = 0; i < graph->n_nodes; i++)
    {
      const PvNode *node = graph->nodes[i];

      if (node->n_inputs > 0)
        continue;
      if (g_str_equal (node->op, "Placeholder") && pv_node_get_type (node, "dtype") == PV_DTYPE_RESOURCE)
        return TRUE;
      if (g_str_equal (node->op, "_Arg") && pv_node_get_type (node, "T") == PV_DTYPE_RESOURCE)
        return TRUE;
    }
  return FALSE;
}

/* Tracing passes each result through a node named Identity, Identity_1 and so on. */
static gboolean
is_named_as_result (const char *name)
{
  const char *number = name + strlen ("Identity_");

  if (!g_str_has_prefix (name, "Identity_"))
    return g_str_equal (name, "Identity");
  return g_ascii_string_to_unsigned (number, 10, 0, G_MAXUINT, NULL, NULL);
}

GArray *
pv_list_function_results (const PvTyping *typing)
{
  const PvGraph *graph = typing->graph;
  GArray *results = g_array_new (FALSE, FALSE, sizeof (PvEndpoint));

  for (guint node = 0; node < graph->n_nodes; node++)
    {
      PvEndpoint result = { .node = node, .port = 0 };

      if (pv_graph_is_sink (graph, node) && pv_typing_has_role (typing, node, PV_ROLE_IDENTITY)
          && is_named_as_result (graph->nodes[node]->name))
        g_array_append_val (results, result);
    }
  return results;
}

static PvDType
get_output_type (const PvTyping *typing, guint node)
{
  const PvNodeTypes *types = &typing->node_types[node];

  return types->n_outputs == 1 ? types->outputs[0].dtype : PV_DTYPE_UNKNOWN;
}

static gboolean
feeds_a_call (const PvTyping *typing, guint node)
{
  PvEdgeList out = pv_graph_get_out_edges (typing->graph, node);

  for (guint i = 0; i < out.n; i++)
    if (!pv_edge_is_control (out.items[i])
        && (pv_graph_is_helper (typing->graph, out.items[i]->to)
            || pv_typing_has_role (typing, out.items[i]->to, PV_ROLE_CALL)))
      return TRUE;
  return FALSE;
}

/* The graph of a function does not say where the variables are that it captures, so the placer decides. */
static gboolean
is_argument (const PvFunctionCall *call, guint node)
{
  const PvTyping *typing = call->typing;
  gboolean is_resource = get_output_type (typing, node) == PV_DTYPE_RESOURCE;

  if (!pv_graph_is_editable (typing->graph, node) || typing->node_types[node].n_inputs > 0
      || typing->node_types[node].n_outputs != 1)
    return FALSE;
  if (call->wraps_functions)
    return is_resource || feeds_a_call (typing, node);
  return pv_typing_has_role (typing, node, PV_ROLE_INPUT) && !is_resource;
}

/* PV_NONE if @request is empty or malformed, or the machine lacks such a device. */
static guint
find_requested_device (const PvMachine *machine, const char *request)
{
  const PvDevice *device;
  PvDeviceName name;

  if (!pv_device_name_parse (request, &name) || !name.set)
    return PV_NONE;
  device = pv_machine_find (machine, &name);
  return device ? (guint) (device - machine->devices) : PV_NONE;
}

/* The CPU in the task of @device, or that device itself if there is none. */
static guint
find_cpu_beside (const PvMachine *machine, guint device)
{
  PvDeviceName name = machine->devices[device].name;
  PvDeviceName any_cpu;
  const PvDevice *cpu;

  if (!pv_device_is_gpu (&machine->devices[device]))
    return device;
  pv_device_name_parse ("/device:CPU", &any_cpu);
  pv_device_name_unset (&name, PV_FIELDS_OF_DEVICE);
  pv_device_name_overwrite (&name, &any_cpu);
  cpu = pv_machine_find (machine, &name);
  return cpu ? (guint) (cpu - machine->devices) : device;
}

static gboolean
suits_a_gpu (const PvNodeTypes *types)
{
  if (types->gpu.status != PV_KERNEL_FOUND)
    return FALSE;
  return !types->gpu.kernel || !types->cpu.kernel
         || types->gpu.kernel->priority >= types->cpu.kernel->priority;
}

static PvArgument
settle_resource (const PvFunctionCall *call, guint node, const char *request, guint default_device)
{
  guint requested = find_requested_device (call->machine, request);
  PvArgument argument = { .kind = PV_ARGUMENT_REQUESTED_RESOURCE, .device = requested };

  if (requested == PV_NONE)
    argument = (PvArgument){ .kind = PV_ARGUMENT_RESOURCE, .device = default_device };
  if (pv_device_is_gpu (&call->machine->devices[argument.device])
      && !suits_a_gpu (&call->typing->node_types[node]))
    return (PvArgument){ .kind = PV_ARGUMENT_HOST_RESOURCE,
                         .device = find_cpu_beside (call->machine, argument.device) };
  return argument;
}

/* A placeholder's own device string has no effect on where the caller has the tensor. That of an _Arg is a
 * record of where it was. */
static PvArgument
settle_tensor (const PvFunctionCall *call, guint node, const char *request, guint default_device)
{
  const PvNode *subject = call->typing->graph->nodes[node];
  PvDType dtype = get_output_type (call->typing, node);
  guint requested = find_requested_device (call->machine, request);

  if (requested != PV_NONE
      && (pv_pins_find_covering (call->pins, subject->name, TRUE) || g_str_equal (subject->op, "_Arg")))
    return (PvArgument){ .kind = PV_ARGUMENT_REQUESTED_TENSOR, .device = requested };
  if (dtype == PV_DTYPE_INT32 || dtype == PV_DTYPE_STRING)
    return (PvArgument){ .kind = PV_ARGUMENT_HOST_TENSOR,
                         .device = find_cpu_beside (call->machine, default_device) };
  return (PvArgument){ .kind = PV_ARGUMENT_TENSOR, .device = default_device };
}

static guint
find_top_level_node (const PvGraph *graph, guint node)
{
  while (!pv_graph_is_top_level (graph, node))
    node = pv_graph_get_lineage (graph, node)->owner;
  return node;
}

/* Python calls one function of a SavedModel at a time: here, those that the step has a part of. */
static void
find_outside (const PvFunctionCall *call, guint8 *is_outside)
{
  const PvGraph *graph = call->typing->graph;
  g_autofree guint8 *is_called = g_new0 (guint8, graph->n_nodes);

  if (!call->wraps_functions)
    return;
  for (guint node = 0; node < graph->n_nodes; node++)
    if (call->step->runs[node])
      is_called[find_top_level_node (graph, node)] = TRUE;
  for (guint node = 0; node < graph->n_nodes; node++)
    is_outside[node] = !is_called[find_top_level_node (graph, node)] && !is_argument (call, node);
}

gboolean
pv_function_call_is_placed_by (const PvFunctionCall *call, const PvPlacement *placement)
{
  guint n_nodes = call->typing->graph->n_nodes;
  g_autofree guint8 *is_outside = g_new0 (guint8, n_nodes);

  g_return_val_if_fail (placement->typing == call->typing && placement->invocation, FALSE);

  find_outside (call, is_outside);
  return n_nodes == 0 || memcmp (is_outside, placement->invocation->is_outside, n_nodes) == 0;
}

/* The helpers that take an argument ask for its device. The argument keeps its own request, for people to
 * see.
 */
static const char **
inherit_requests (const PvFunctionCall *call, const PvInvocation *invocation, const char **requests)
{
  const PvGraph *graph = call->typing->graph;
  g_autofree const char **own = g_memdup2 (requests, graph->n_nodes * sizeof *requests);

  for (guint node = 0; node < graph->n_nodes; node++)
    if (pv_invocation_is_argument (invocation, node))
      requests[node] = call->machine->devices[invocation->arguments[node].device].full_name;
  pv_requests_inherit (requests, graph);
  for (guint node = 0; node < graph->n_nodes; node++)
    if (pv_invocation_is_argument (invocation, node))
      requests[node] = own[node];
  return requests;
}

PvPlacement *
pv_place_function (const PvFunctionCall *call, const char **own_requests)
{
  const PvGraph *graph = call->typing->graph;
  PvInvocation *invocation = pv_invocation_new (graph);
  guint default_device = pv_machine_find_default_device (call->machine);

  for (guint node = 0; node < graph->n_nodes; node++)
    {
      if (!is_argument (call, node))
        continue;
      if (get_output_type (call->typing, node) == PV_DTYPE_RESOURCE)
        invocation->arguments[node] = settle_resource (call, node, own_requests[node], default_device);
      else
        invocation->arguments[node] = settle_tensor (call, node, own_requests[node], default_device);
    }
  find_outside (call, invocation->is_outside);
  return pv_place (call->typing, inherit_requests (call, invocation, own_requests), call->machine, call->soft,
                   invocation, call->earlier);
}
