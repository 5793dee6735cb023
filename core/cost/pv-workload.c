#include "core/cost/pv-workload.h"

#include <string.h>

#include "core/cost/pv-estimate.h"

/* A node that is only read for what it is fed does not run, but its feed has to get to its device. */
static gboolean
is_task (const PvWorkload *self, const PvOptimised *optimised, guint node)
{
  PvEdgeList out = pv_graph_get_out_edges (self->shapes->typing->graph, node);

  for (guint i = 0; i < out.n && !self->step->runs[node]; i++)
    if (self->step->runs[out.items[i]->to])
      return TRUE;
  return pv_optimised_runs (optimised, node);
}

static void
list_tasks (PvWorkload *self, const PvOptimised *optimised, const PvGraph *file)
{
  const PvGraph *graph = self->shapes->typing->graph;

  self->nodes = pv_arena_new0 (self->arena, guint, graph->n_nodes);
  self->tasks = pv_arena_new0 (self->arena, guint, graph->n_nodes);
  self->ranks = pv_arena_new0 (self->arena, guint, graph->n_nodes);
  self->is_given = pv_typing_has_given_costs (self->shapes->typing);
  for (guint node = 0; node < graph->n_nodes; node++)
    {
      guint task = self->n_tasks;

      if (!is_task (self, optimised, node))
        {
          self->tasks[node] = PV_NONE;
          continue;
        }
      self->n_tasks++;
      self->tasks[node] = task;
      self->nodes[task] = node;
      self->ranks[task] = file == graph ? node : pv_graph_find (file, graph->nodes[node]->name);
      if (!self->shapes->typing->node_types[node].given)
        self->is_given = FALSE;
    }
}

double
pv_workload_guess_copied_bytes (const PvWorkload *self, PvEndpoint tensor)
{
  const PvTensorInfo *info;

  if (tensor.port == PV_CONTROL)
    return 0;
  info = pv_shapes_get (self->shapes, tensor);
  if (!info || info->handle_shape)
    return 0;
  return pv_tensor_info_guess_bytes (info);
}

/* Copies do not queue, so of several tensors from one node only the largest counts. The edge that closes a
 * loop is left out. */
static guint
add_inputs (PvWorkload *self, const PvOptimised *optimised, guint task, guint n_waits, guint *latest)
{
  PvEdgeList in = pv_graph_get_in_edges (self->shapes->typing->graph, self->nodes[task]);

  for (guint i = 0; i < in.n; i++)
    {
      PvEndpoint source = pv_optimised_get_source (optimised, pv_edge_get_source (in.items[i]));
      guint from = self->tasks[source.node];
      double bytes;
      PvWait *wait;

      if (from >= task || !pv_optimised_has_edge (optimised, in.items[i]))
        continue;
      if (latest[from] <= self->inputs.first[task])
        latest[from] = ++n_waits;
      wait = &self->inputs.items[latest[from] - 1];
      wait->task = from;
      bytes = pv_workload_guess_copied_bytes (self, source);
      wait->bytes = MAX (wait->bytes, bytes);
    }
  return n_waits;
}

static void
link_inputs (PvWorkload *self, const PvOptimised *optimised)
{
  g_autofree guint *latest = g_new0 (guint, self->n_tasks + 1); /* 1 + the index of a task's last wait */
  guint *first = pv_arena_new0 (self->arena, guint, self->n_tasks + 1);
  gsize most = 0;

  for (guint task = 0; task < self->n_tasks; task++)
    most += pv_graph_get_in_edges (self->shapes->typing->graph, self->nodes[task]).n;
  self->inputs = (PvWaits){ .first = first, .items = pv_arena_new0 (self->arena, PvWait, most) };
  for (guint task = 0; task < self->n_tasks; task++)
    first[task + 1] = add_inputs (self, optimised, task, first[task], latest);

  for (PvWait *wait = self->inputs.items; wait < self->inputs.items + first[self->n_tasks]; wait++)
    for (PvRouteKind route = 0; route < PV_N_ROUTES; route++)
      wait->delay[route] = pv_link_get_delay (self->links[route], wait->bytes);
}

static void
link_outputs (PvWorkload *self)
{
  guint n_waits = self->inputs.first[self->n_tasks];
  PvWaits outputs = {
    .first = pv_arena_new0 (self->arena, guint, self->n_tasks + 1),
    .items = pv_arena_new0 (self->arena, PvWait, n_waits),
  };

  for (guint i = 0; i < n_waits; i++)
    outputs.first[self->inputs.items[i].task]++;
  for (guint task = 0; task < self->n_tasks; task++)
    outputs.first[task + 1] += outputs.first[task];
  for (guint task = self->n_tasks; task-- > 0;)
    PV_FOR_EACH_WAIT (input, self->inputs, task)
      {
        PvWait *output = &outputs.items[--outputs.first[input->task]];

        *output = *input;
        output->task = task;
      }
  self->outputs = outputs;
}

/* Devices that are alike share their times. */
static void
add_devices (PvWorkload *self, const PvEstimate *estimates)
{
  g_autoptr (GArray) distinct = g_array_new (FALSE, FALSE, sizeof (PvTimer));

  self->times = pv_arena_new0 (self->arena, const double *, self->n_devices);
  self->capacities = pv_arena_new0 (self->arena, double, self->n_devices);
  self->routes = pv_arena_new0 (self->arena, guint8, (gsize) self->n_devices * self->n_devices);
  for (guint device = 0; device < self->n_devices; device++)
    {
      PvTimer timer = pv_timer_for (self, device);

      self->capacities[device] = timer.rates.figures[PV_FIGURE_MEMORY];
      for (guint other = 0; other < self->n_devices; other++)
        self->routes[(gsize) device * self->n_devices + other] =
            (guint8) pv_machine_get_route (self->machine, device, other);

      for (guint i = 0; i < distinct->len && !self->times[device]; i++)
        if (pv_timer_is_alike (&timer, &g_array_index (distinct, PvTimer, i)))
          self->times[device] = self->times[g_array_index (distinct, PvTimer, i).device];
      if (self->times[device])
        continue;
      self->times[device] = pv_arena_keep (self->arena, pv_timer_dup_times (&timer, self, estimates), g_free);
      g_array_append_val (distinct, timer);
    }
}

PvWorkload *
pv_workload_new (const PvGraph *file, PvShapes *shapes, const PvOptimised *optimised,
                 PvMeasurements *measurements)
{
  PvMachine *machine = optimised->placement->machine;
  PvWorkload *self = g_atomic_rc_box_new0 (PvWorkload);
  g_autofree PvEstimate *estimates = NULL;
  PvBasis basis;

  *self = (PvWorkload){
    .shapes = pv_shapes_ref (shapes),
    .step = pv_step_ref (optimised->step),
    .machine = pv_machine_ref (machine),
    .measurements = pv_measurements_ref (measurements),
    .n_devices = machine->n_devices,
    .arena = pv_arena_new (NULL),
  };
  for (PvRouteKind route = 0; route < PV_N_ROUTES; route++)
    self->links[route] = pv_measurements_get_link (measurements, machine, route, &basis);

  list_tasks (self, optimised, file);
  link_inputs (self, optimised);
  link_outputs (self);
  estimates = pv_estimate_tasks (self, optimised);
  self->memory = pv_arena_new0 (self->arena, double, self->n_tasks);
  for (guint task = 0; task < self->n_tasks; task++)
    {
      self->memory[task] = estimates[task].work.memory;
      if (estimates[task].work.is_guess)
        self->n_guessed++;
    }
  add_devices (self, estimates);
  return self;
}

PvWorkload *
pv_workload_ref (PvWorkload *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvWorkload *self = data;

  pv_arena_unref (self->arena);
  pv_measurements_unref (self->measurements);
  pv_machine_unref (self->machine);
  pv_step_unref (self->step);
  pv_shapes_unref (self->shapes);
}

void
pv_workload_unref (PvWorkload *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

double
pv_workload_get_overflow (const PvWorkload *self, const double *used)
{
  double overflow = 0;

  for (guint device = 0; device < self->n_devices; device++)
    overflow += MAX (used[device] - self->capacities[device], 0);
  return overflow;
}
