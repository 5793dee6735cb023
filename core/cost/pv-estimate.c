#include "core/cost/pv-workload-private.h"

typedef struct
{
  const PvWorkload *workload;
  const PvOptimised *optimised;
  const PvTyping *typing;
  PvEstimate *estimates;
} Estimator;

static PvWork
find_work (const Estimator *self, guint node, GPtrArray *scratch)
{
  const PvShapes *shapes = self->workload->shapes;
  const PvNodeTypes *types = &self->typing->node_types[node];
  PvOpContext context;

  if (types->given)
    return (PvWork){ .kind = PV_WORK_HOLD,
                     .memory = types->given->get_memory (self->typing->graph->nodes[node]) };

  context = pv_shapes_get_call (shapes, node, scratch);
  if (pv_optimised_get_fate (self->optimised, node) == PV_FATE_FORWARDS)
    return (PvWork){ .kind = PV_WORK_NONE };
  if (self->workload->step->runs[node] && !pv_fate_is_folded (pv_optimised_get_fate (self->optimised, node)))
    return pv_work_estimate (&context);
  if (context.n_out == 0)
    return (PvWork){ .kind = PV_WORK_HOLD };
  return (PvWork){ .kind = PV_WORK_HOLD, .memory = pv_tensor_info_guess_bytes (context.out) };
}

/* A variable that a function captures is an input too, but lives on its device. */
static gboolean
is_fed (const Estimator *self, guint node)
{
  if (!self->workload->step->runs[node])
    return TRUE;
  return pv_typing_has_role (self->typing, node, PV_ROLE_INPUT)
         && pv_typing_get_output (self->typing, (PvEndpoint){ node, 0 })->dtype != PV_DTYPE_RESOURCE;
}

static void
add_transfers (const Estimator *self)
{
  const PvWorkload *workload = self->workload;
  const PvStep *step = workload->step;

  for (guint task = 0; task < workload->n_tasks; task++)
    if (is_fed (self, workload->nodes[task]))
      self->estimates[task].fed = self->estimates[task].work.memory;

  if (!step->fetches_targets)
    return;
  for (guint i = 0; i < step->targets->len; i++)
    {
      PvEndpoint target =
          pv_optimised_get_source (self->optimised, g_array_index (step->targets, PvEndpoint, i));
      guint task = workload->tasks[target.node];

      if (task != PV_NONE)
        self->estimates[task].fetched += pv_workload_guess_copied_bytes (workload, target);
    }
}

void
pv_estimate_fuse (PvEstimate *self)
{
  self->is_fused = TRUE;
  self->work.traffic = MAX (self->work.traffic - 2 * self->work.memory, 0);
}

PvEstimate *
pv_estimate_tasks (const PvWorkload *workload, const PvWorkloadSource *source)
{
  g_autoptr (GPtrArray) scratch = g_ptr_array_new ();
  Estimator self = {
    .workload = workload,
    .optimised = source->optimised,
    .typing = workload->shapes->typing,
    .estimates = g_new0 (PvEstimate, workload->n_tasks + 1),
  };

  for (guint task = 0; task < workload->n_tasks; task++)
    {
      guint node = workload->nodes[task];
      PvEstimate *estimate = &self.estimates[task];

      estimate->work = find_work (&self, node, scratch);
      estimate->turns = pv_loops_get_turns (source->loops, node);
      if (pv_optimised_get_fate (self.optimised, node) == PV_FATE_FUSED
          && estimate->work.kind == PV_WORK_ELEMENTWISE)
        pv_estimate_fuse (estimate);
    }
  add_transfers (&self);
  return self.estimates;
}
