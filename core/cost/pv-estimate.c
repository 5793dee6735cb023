#include "core/cost/pv-estimate.h"

#include <math.h>

typedef struct
{
  const PvWorkload *workload;
  const PvOptimised *optimised;
  const PvTyping *typing;
  PvEstimate *estimates;
  guint8 *varies; /* by task: it is not the same on every step */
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

static gboolean
varies_by_itself (const Estimator *self, guint task)
{
  guint node = self->workload->nodes[task];

  if (pv_typing_has_role (self->typing, node, PV_ROLE_VARIABLE))
    return pv_step_changes_variable (self->workload->step, self->typing, node);
  if (self->estimates[task].fed > 0 || pv_typing_has_role (self->typing, node, PV_ROLE_INPUT))
    return TRUE;

  /* Nothing can be assumed of an unknown op. */
  if (!self->typing->node_types[node].def)
    return TRUE;
  return pv_typing_has_role (self->typing, node, PV_ROLE_STATEFUL)
         && self->estimates[task].work.kind != PV_WORK_NONE;
}

/* For a step that no optimiser has been over. What is the same on every step is worked out once, and takes no
 * time. But a result that depends on nothing else stands for the work of making it, so all that leads up to
 * that counts. */
static void
fold_constants (const Estimator *self)
{
  const PvWorkload *workload = self->workload;
  g_autofree guint8 *counts = g_new0 (guint8, workload->n_tasks + 1);

  for (guint task = 0; task < workload->n_tasks; task++)
    {
      self->varies[task] = (guint8) varies_by_itself (self, task);
      PV_FOR_EACH_WAIT (input, workload->inputs, task)
        self->varies[task] |= self->varies[input->task];
    }
  for (guint task = workload->n_tasks; task-- > 0;)
    {
      counts[task] = self->estimates[task].fetched > 0;
      PV_FOR_EACH_WAIT (output, workload->outputs, task)
        counts[task] |= counts[output->task] && !self->varies[output->task];
    }
  for (guint task = 0; task < workload->n_tasks; task++)
    if (!self->varies[task] && !counts[task] && self->estimates[task].work.kind != PV_WORK_NONE)
      self->estimates[task].work =
          (PvWork){ .kind = PV_WORK_HOLD, .memory = self->estimates[task].work.memory };
}

static gboolean
has_one_reader (const Estimator *self, guint task)
{
  return pv_waits_count (self->workload->outputs, task) == 1 && self->estimates[task].fetched == 0;
}

/* Whether another op computes a tensor of @bytes for @task alone. */
static gboolean
has_private_input (const Estimator *self, guint task, double bytes)
{
  PV_FOR_EACH_WAIT (input, self->workload->inputs, task)
    if (input->bytes == bytes && has_one_reader (self, input->task)
        && self->estimates[input->task].work.kind > PV_WORK_HOLD)
      return TRUE;
  return FALSE;
}

/* An elementwise op takes over the tensor that only it reads, which then never goes to memory. */
static void
fuse (const Estimator *self, guint task)
{
  PvEstimate *estimate = &self->estimates[task];
  PvWork *work = &estimate->work;
  gboolean is_fused = pv_optimised_get_fate (self->optimised, self->workload->nodes[task]) == PV_FATE_FUSED;

  if (work->kind != PV_WORK_ELEMENTWISE)
    return;
  if (!is_fused && !has_private_input (self, task, work->memory))
    return;
  estimate->is_fused = TRUE;
  work->traffic = MAX (work->traffic - 2 * work->memory, 0);
  work->memory = 0;
}

static void
absorb_padding (const Estimator *self, guint task)
{
  const PvWaits *outputs = &self->workload->outputs;
  PvEstimate *estimate = &self->estimates[task];
  PvWorkKind reader;

  if (estimate->work.kind != PV_WORK_PADDING || !has_one_reader (self, task))
    return;

  reader = self->estimates[outputs->items[outputs->first[task]].task].work.kind;
  if (reader == PV_WORK_CONVOLUTION || reader == PV_WORK_DEPTHWISE)
    *estimate = (PvEstimate){
      .work = { .kind = PV_WORK_PADDING, .is_guess = estimate->work.is_guess },
      .is_fused = TRUE,
    };
}

PvEstimate *
pv_estimate_tasks (const PvWorkload *workload, const PvOptimised *optimised)
{
  g_autoptr (GPtrArray) scratch = g_ptr_array_new ();
  g_autofree guint8 *varies = g_new0 (guint8, workload->n_tasks + 1);
  Estimator self = {
    .workload = workload,
    .optimised = optimised,
    .typing = workload->shapes->typing,
    .estimates = g_new0 (PvEstimate, workload->n_tasks + 1),
    .varies = varies,
  };

  for (guint task = 0; task < workload->n_tasks; task++)
    self.estimates[task].work = find_work (&self, workload->nodes[task], scratch);
  add_transfers (&self);
  if (!optimised->fates)
    fold_constants (&self);
  for (guint task = 0; task < workload->n_tasks; task++)
    {
      absorb_padding (&self, task);
      fuse (&self, task);
    }
  return self.estimates;
}

PvTimer
pv_timer_for (const PvWorkload *workload, guint device)
{
  const PvDevice *subject = &workload->machine->devices[device];
  PvTimer timer = {
    .device = device,
    .type = workload->machine->types[subject->type],
    .rates = pv_measurements_get_rates (workload->measurements, subject),
    .measured = pv_measurements_get_times (workload->measurements, workload->shapes, workload->step, subject),
  };

  if (pv_device_is_gpu (subject))
    timer.host = workload->links[PV_ROUTE_HOST];
  return timer;
}

gboolean
pv_timer_is_alike (const PvTimer *a, const PvTimer *b)
{
  for (PvFigureKind kind = 0; kind < PV_N_FIGURES; kind++)
    if (kind != PV_FIGURE_MEMORY && a->rates.figures[kind] != b->rates.figures[kind])
      return FALSE;
  return a->type == b->type && a->measured == b->measured;
}

static double
get_rate (PvWorkKind kind, const double *figures)
{
  if (kind == PV_WORK_PRODUCT)
    return figures[PV_FIGURE_PRODUCTS];
  if (kind == PV_WORK_CONVOLUTION)
    return figures[PV_FIGURE_CONVOLUTIONS];
  return figures[PV_FIGURE_OTHER_OPS];
}

static double
time_work (const PvEstimate *estimate, const double *figures)
{
  const PvWork *work = &estimate->work;
  double launch = estimate->is_fused ? 0 : figures[PV_FIGURE_LAUNCH];

  if (work->kind <= PV_WORK_HOLD)
    return 0;
  return launch
         + fmax (work->operations / get_rate (work->kind, figures),
                 work->traffic / figures[PV_FIGURE_BANDWIDTH]);
}

static double
time_transfer (PvLinkSpeed link, double bytes)
{
  return link.rate > 0 && bytes > 0 ? pv_link_get_delay (link, bytes) : 0;
}

static double
time_node (const PvTimer *self, const PvTyping *typing, guint node, const PvEstimate *estimate)
{
  double computing;

  if (typing->node_types[node].given)
    return typing->node_types[node].given->get_time (typing->graph->nodes[node], self->type);

  if (self->measured && estimate->work.kind > PV_WORK_HOLD && !isnan (self->measured[node]))
    computing = self->measured[node];
  else
    computing = time_work (estimate, self->rates.figures);
  return computing + time_transfer (self->host, estimate->fed)
         + time_transfer (self->host, estimate->fetched);
}

double *
pv_timer_dup_times (const PvTimer *self, const PvWorkload *workload, const PvEstimate *estimates)
{
  const PvTyping *typing = workload->shapes->typing;
  double *times = g_new (double, workload->n_tasks + 1);

  for (guint task = 0; task < workload->n_tasks; task++)
    times[task] = time_node (self, typing, workload->nodes[task], &estimates[task]);
  return times;
}
