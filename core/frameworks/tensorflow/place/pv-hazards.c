#include "core/frameworks/tensorflow/place/pv-hazards.h"

#include "core/frameworks/tensorflow/place/pv-placer.h"

/* Of each kind. A model that has one mostly has dozens, for the same cause. */
#define MAX_LISTED 8

static void
check_formats (const PvOptimised *optimised, GArray *hazards)
{
  const PvPlacement *placement = optimised->placement;
  const PvGraph *graph = placement->typing->graph;
  guint n_listed = 0;

  for (guint node = 0; node < graph->n_nodes && n_listed < MAX_LISTED; node++)
    {
      const PvDevice *device = pv_placement_get_device (placement, node);
      const char *format;

      if (!pv_typing_has_role (placement->typing, node, PV_ROLE_CHANNELS_LAST) || !device
          || !pv_optimised_runs (optimised, node) || pv_graph_is_in_compiled_body (graph, node)
          || !g_str_equal (placement->machine->types[device->type], "CPU"))
        continue;
      format = pv_node_get_string (graph->nodes[node], "data_format", "");
      if (!g_str_has_prefix (format, "NC"))
        continue;

      pv_problems_add (
          hazards, PV_PROBLEM_HAZARD, node,
          _ ("'%s' has the data format %s, and is on %s. TensorFlow's own CPU kernel for %s takes only channels last, and stops with an error. Only oneDNN's kernels, where they are turned on, may run it."),
          graph->nodes[node]->name, format, device->label, graph->nodes[node]->op);
      n_listed++;
    }
}

static void
check_compiled_calls (const PvOptimised *optimised, GArray *hazards)
{
  const PvPlacement *placement = optimised->placement;
  const PvGraph *graph = placement->typing->graph;
  guint n_listed = 0;

  for (guint i = 0; graph->expansion && i < graph->n_edges && n_listed < MAX_LISTED; i++)
    {
      const PvEdge *edge = &graph->edges[i];
      guint call = pv_graph_get_compiled_call (graph, edge->to);

      if (!pv_placement_strands_resource (placement, edge) || !optimised->step->runs[call])
        continue;
      pv_problems_add (
          hazards, PV_PROBLEM_HAZARD, call,
          _ ("The compiled call '%s' is on %s, but uses the resource '%s', which is on %s. XLA cannot reach that, and TensorFlow stops with \"Trying to access resource\". Put both on one device, or do not compile the call."),
          graph->nodes[call]->name, pv_placement_get_device (placement, call)->label,
          pv_graph_get_shown_name (graph, edge->from),
          pv_placement_get_device (placement, edge->from)->label);
      n_listed++;
    }
}

/* The variable that @edge carries the value of, if it has no device and is copied because the consumer has
 * one; else PV_NONE. */
static guint
find_variable_left_behind (const PvPlacement *placement, const PvCopies *copies, guint edge)
{
  const PvGraph *graph = placement->typing->graph;
  guint consumer = graph->edges[edge].to;
  const PvCopy *copy;
  const PvCause *cause;
  guint reader;

  if (copies->by_edge[edge] == PV_NONE || !placement->requests[consumer][0]
      || pv_placement_is_overridden (placement, consumer))
    return PV_NONE;

  /* A single number, such as a learning rate, serves all devices and costs nothing to copy. */
  copy = pv_copies_get (copies->between, copies->by_edge[edge]);
  if (copy->bytes != PV_UNKNOWN && copy->bytes <= (gint64) sizeof (gint64))
    return PV_NONE;

  reader = copy->tensor.node;
  cause = &placement->causes[reader];
  if (cause->kind != PV_CAUSE_ARGUMENT
      || placement->invocation->arguments[cause->decider].kind != PV_ARGUMENT_RESOURCE
      || !pv_typing_has_role (placement->typing, cause->decider, PV_ROLE_VARIABLE))
    return PV_NONE;
  return cause->decider;
}

static void
check_variables (const PvPlacement *placement, const PvCopies *copies, GArray *hazards)
{
  const PvGraph *graph = placement->typing->graph;
  g_autoptr (GHashTable) left = g_hash_table_new (NULL, NULL);
  guint first = PV_NONE;

  for (guint edge = 0; placement->invocation && edge < graph->n_edges; edge++)
    {
      guint variable = find_variable_left_behind (placement, copies, edge);

      if (variable == PV_NONE)
        continue;
      g_hash_table_add (left, GUINT_TO_POINTER (variable));
      if (first == PV_NONE)
        first = variable;
    }
  if (first == PV_NONE)
    return;

  pv_problems_add (
      hazards, PV_PROBLEM_HAZARD, first,
      ngettext (
          "%u variable, '%s', was saved without a device, so it is loaded on %s and copied to its op on every call. Pin it too, or save and load the model with experimental_variable_policy=\"save_variable_devices\".",
          "%u variables, such as '%s', were saved without their devices, so they are loaded on %s and copied to their ops on every call. Pin them too, or save and load the model with experimental_variable_policy=\"save_variable_devices\".",
          g_hash_table_size (left)),
      g_hash_table_size (left), graph->nodes[first]->name, pv_placement_get_device (placement, first)->label);
}

GArray *
pv_list_hazards (const PvOptimised *optimised, const PvCopies *copies)
{
  GArray *hazards = pv_problems_new ();

  check_compiled_calls (optimised, hazards);
  check_formats (optimised, hazards);
  check_variables (optimised->placement, copies, hazards);
  return hazards;
}
