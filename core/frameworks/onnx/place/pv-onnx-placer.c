#include "core/frameworks/onnx/place/pv-onnx-flow.h"
#include "core/frameworks/onnx/place/pv-onnx-reasons.h"

static guint
find_first_gpu (const PvMachine *machine)
{
  for (guint i = 0; i < machine->n_devices; i++)
    if (pv_device_is_gpu (&machine->devices[machine->preferred[i]]))
      return machine->preferred[i];
  return PV_NONE;
}

gboolean
pv_onnx_asks_for_cpu (const char *request)
{
  PvDeviceName name;

  return pv_device_name_parse (request, &name) && g_strcmp0 (pv_device_name_get_type (&name), "CPU") == 0;
}

/* ONNX Runtime passes over a device that it does not have. */
guint
pv_onnx_find_wanted_device (const PvMachine *machine, const char *request)
{
  gboolean asks_for_cpu = pv_onnx_asks_for_cpu (request);
  guint gpu = find_first_gpu (machine);
  const PvDevice *device = NULL;
  PvDeviceName name;

  if (request[0] && pv_device_name_parse (request, &name))
    device = pv_machine_find (machine, &name);
  if (device && (asks_for_cpu || pv_device_is_gpu (device)))
    return (guint) (device - machine->devices);
  return asks_for_cpu || gpu == PV_NONE ? pv_machine_find_host (machine) : gpu;
}

static PvPlacement *
new_empty_placement (PvTyping *typing, const char **requests, PvMachine *machine)
{
  guint n_nodes = typing->graph->n_nodes;
  PvPlacement *self = g_atomic_rc_box_new0 (PvPlacement);
  PvArena *arena = pv_arena_new (NULL);

  *self = (PvPlacement){
    .typing = pv_typing_ref (typing),
    .machine = pv_machine_ref (machine),
    .soft = TRUE,
    .requests = requests,
    .devices = pv_arena_new0 (arena, guint, n_nodes),
    .groups = pv_arena_new0 (arena, guint, n_nodes),
    .explainer = &pv_onnx_explainer,
    .errors = pv_problems_new (),
    .copied_reads = g_array_new (FALSE, FALSE, sizeof (PvCopiedRead)),
    .replicates_constants = TRUE,
    .arena = arena,
  };
  for (guint node = 0; node < n_nodes; node++)
    {
      self->devices[node] = PV_NONE;
      self->groups[node] = node;
    }
  return self;
}

static PvOnnxOutcome *
add_outcome (PvPlacement *placement, gboolean is_optimised)
{
  const PvTyping *typing = placement->typing;
  PvOnnxOutcome *self = pv_arena_new0 (placement->arena, PvOnnxOutcome, 1);

  *self = (PvOnnxOutcome){
    .choices = pv_arena_new0 (placement->arena, PvOnnxChoice, typing->graph->n_nodes),
    .sources = pv_arena_new0 (placement->arena, PvEndpoint, typing->n_tensors),
    .host = pv_machine_find_host (placement->machine),
    .gpu = find_first_gpu (placement->machine),
    .is_optimised = is_optimised,
  };
  for (guint node = 0; node < typing->graph->n_nodes; node++)
    self->choices[node].shape_source = PV_NONE;
  placement->details = self;
  return self;
}

/* Only an op that runs can be asked to. */
static void
forget_idle_requests (const PvOnnxPlacer *self)
{
  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (!pv_onnx_placer_runs (self, node))
      self->placement->requests[node] = g_intern_static_string ("");
}

static void
run_passes (PvOnnxPlacer *self, const PvShapes *file_shapes)
{
  g_autoptr (PvOnnxFlow) flow = NULL;

  pv_onnx_fold_constants (self, file_shapes);
  forget_idle_requests (self);
  pv_onnx_choose_providers (self);
  flow = pv_onnx_flow_new (self);
  pv_onnx_remove_casts (flow);
  pv_onnx_add_copies (flow);
}

PvPlacement *
pv_onnx_place (PvTyping *typing, const char **requests, PvMachine *machine, const PvShapes *file_shapes)
{
  PvPlacement *placement = new_empty_placement (typing, requests, machine);
  PvOnnxOutcome *outcome = add_outcome (placement, file_shapes != NULL);
  g_autofree guint8 *is_small = g_new0 (guint8, typing->graph->n_nodes + 1);
  PvOnnxPlacer self = {
    .placement = placement,
    .outcome = outcome,
    .typing = typing,
    .graph = typing->graph,
    .facts = pv_onnx_get_facts (typing),
    .choices = outcome->choices,
    .is_small = is_small,
  };

  if (outcome->host != PV_NONE)
    run_passes (&self, file_shapes);
  else
    pv_problems_add (placement->errors, PV_PROBLEM_NO_DEVICE, PV_NONE, "%s",
                     _ ("ONNX Runtime always needs a CPU, and the machine has none."));
  return placement;
}

PvOptimised *
pv_onnx_optimise (PvPlacement *placement, PvStep *step)
{
  const PvOnnxOutcome *outcome = pv_onnx_get_outcome (placement);
  const PvTyping *typing = placement->typing;
  PvOptimised *self = pv_optimised_new (placement, step);

  if (outcome->host == PV_NONE)
    return self;

  self->fates = g_new0 (guint8, typing->graph->n_nodes + 1);
  self->partners = g_new0 (guint, typing->graph->n_nodes + 1);
  self->sources = g_memdup2 (outcome->sources, typing->n_tensors * sizeof (PvEndpoint));
  for (guint node = 0; node < typing->graph->n_nodes; node++)
    self->fates[node] = (guint8) outcome->choices[node].fate;
  return self;
}
