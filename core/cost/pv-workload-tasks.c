/* Which nodes are the tasks of a workload, and what each waits for. */
#include "core/cost/pv-workload-private.h"
#include "core/place/pv-host-memory.h"

/* After this many, the results of the remaining loops do not wait for their bodies. */
#define MAX_PASSES 256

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

static gboolean
has_inputs_among (const PvGraph *graph, const PvLoops *loops, guint node, const guint8 *is_sorted)
{
  PvEdgeList in = pv_graph_get_in_edges (graph, node);
  guint last_turn = pv_loops_get_last_turn (loops, node);

  for (guint i = 0; i < in.n; i++)
    if (in.items[i]->from < node && !is_sorted[in.items[i]->from])
      return FALSE;
  return last_turn == PV_NONE || is_sorted[last_turn];
}

/* A new array of all nodes in the graph's order, but with the results of each loop after its body. */
static guint *
sort_nodes (const PvGraph *graph, const PvLoops *loops)
{
  guint *sorted = g_new0 (guint, graph->n_nodes + 1);
  g_autofree guint8 *is_sorted = g_new0 (guint8, graph->n_nodes + 1);
  guint n_sorted = 0;

  /* Each pass gets through at least one more of the loops that follow each other. */
  for (guint pass = 0; n_sorted < graph->n_nodes; pass++)
    for (guint node = 0; node < graph->n_nodes; node++)
      {
        gboolean takes_any = !loops || pass == MAX_PASSES;

        if (is_sorted[node] || !(takes_any || has_inputs_among (graph, loops, node, is_sorted)))
          continue;
        is_sorted[node] = TRUE;
        sorted[n_sorted++] = node;
      }
  return sorted;
}

static void
list_tasks (PvWorkload *self, const PvWorkloadSource *source)
{
  const PvGraph *graph = self->shapes->typing->graph;
  g_autofree guint *sorted = sort_nodes (graph, source->loops);

  self->nodes = pv_arena_new0 (self->arena, guint, graph->n_nodes);
  self->tasks = pv_arena_new0 (self->arena, guint, graph->n_nodes);
  self->ranks = pv_arena_new0 (self->arena, guint, graph->n_nodes);
  self->is_given = pv_typing_has_given_costs (self->shapes->typing);
  for (guint i = 0; i < graph->n_nodes; i++)
    {
      guint node = sorted[i];
      guint task = self->n_tasks;

      if (!is_task (self, source->optimised, node))
        {
          self->tasks[node] = PV_NONE;
          continue;
        }
      self->n_tasks++;
      self->tasks[node] = task;
      self->nodes[task] = node;
      self->ranks[task] = node;
      if (source->file != graph && !graph->expansion)
        self->ranks[task] = pv_graph_find (source->file, graph->nodes[node]->name);
      if (!self->shapes->typing->node_types[node].given)
        self->is_given = FALSE;
    }
}

static void
list_products (PvWorkload *self)
{
  const PvTyping *typing = self->shapes->typing;
  guint *first = pv_arena_new0 (self->arena, guint, self->n_tasks + 1);

  for (guint task = 0; task < self->n_tasks; task++)
    first[task + 1] = first[task] + typing->node_types[self->nodes[task]].n_outputs;
  self->first_product = first;
  self->products = pv_arena_new0 (self->arena, PvProduct, first[self->n_tasks]);
  for (guint task = 0; task < self->n_tasks; task++)
    for (guint i = first[task]; i < first[task + 1]; i++)
      self->products[i] = (PvProduct){
        .tensor = { .node = self->nodes[task], .port = (int) (i - first[task]) },
        .shares = PV_NONE,
      };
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
  if (info->list)
    return (double) MAX (pv_tensor_info_get_bytes (info), 0);
  return pv_tensor_info_guess_bytes (info);
}

typedef struct
{
  PvWorkload *workload;
  const PvWorkloadSource *source;
  guint n_waits;
  guint *latest_readers; /* by product, and then by task for control edges: 1 + the last task that waits for
                            it */
} Linker;

static gboolean
is_replicated (const PvOptimised *optimised, guint node)
{
  const PvPlacement *placement = optimised->placement;

  return placement->replicates_constants
         && (pv_typing_has_role (placement->typing, node, PV_ROLE_CONSTANT | PV_ROLE_VARIABLE)
             || pv_fate_is_folded (pv_optimised_get_fate (optimised, node)));
}

/* A task waits once for each tensor, however many of its inputs that is. The edge that closes a loop is left
 * out. */
static void
add_wait (Linker *self, guint task, PvEndpoint tensor, gboolean is_wanted_on_host)
{
  PvWorkload *workload = self->workload;
  const PvLoops *loops = self->source->loops;
  guint from = workload->tasks[tensor.node];
  PvRead read = { .product = PV_NONE, .is_wanted_on_host = is_wanted_on_host };
  PvWait wait = { .task = from, .read = self->n_waits };
  guint subject;

  if (from >= task)
    return;
  subject = workload->first_product[workload->n_tasks] + from;
  if (tensor.port != PV_CONTROL)
    {
      read.product = workload->first_product[from] + (guint) tensor.port;
      subject = read.product;
    }
  if (self->latest_readers[subject] == task + 1)
    return;
  self->latest_readers[subject] = task + 1;

  read.turns =
      MIN (pv_loops_get_turns (loops, tensor.node), pv_loops_get_turns (loops, workload->nodes[task]));
  if (is_replicated (self->source->optimised, tensor.node))
    read.turns = 0;
  wait.bytes = pv_workload_guess_copied_bytes (workload, tensor);
  for (PvRouteKind route = 0; route < PV_N_ROUTES; route++)
    wait.delay[route] = read.turns * pv_link_get_delay (workload->links[route], wait.bytes);
  workload->reads[self->n_waits] = read;
  workload->inputs.items[self->n_waits] = wait;
  self->n_waits++;
}

static void
add_inputs (Linker *self, guint task)
{
  const PvOptimised *optimised = self->source->optimised;
  const PvTyping *typing = self->workload->shapes->typing;
  guint node = self->workload->nodes[task];
  guint last_turn = pv_loops_get_last_turn (self->source->loops, node);
  PvEdgeList in = pv_graph_get_in_edges (typing->graph, node);

  if (last_turn != PV_NONE && typing->node_types[last_turn].n_outputs > 0)
    {
      PvEndpoint value = { .node = last_turn, .port = 0 };

      add_wait (self, task, value, pv_gpu_keeps_output_on_host (optimised, value));
    }
  for (guint i = 0; i < in.n; i++)
    if (pv_optimised_has_edge (optimised, in.items[i]))
      add_wait (self, task, pv_optimised_get_source (optimised, pv_edge_get_source (in.items[i])),
                !pv_edge_is_control (in.items[i]) && pv_gpu_wants_input_on_host (optimised, in.items[i]));
}

static void
link_inputs (PvWorkload *self, const PvWorkloadSource *source)
{
  g_autofree guint *latest_readers = g_new0 (guint, self->first_product[self->n_tasks] + self->n_tasks + 1);
  Linker linker = { .workload = self, .source = source, .latest_readers = latest_readers };
  gsize most = source->loops ? self->n_tasks : 0;

  for (guint task = 0; task < self->n_tasks; task++)
    most += pv_graph_get_in_edges (self->shapes->typing->graph, self->nodes[task]).n;
  self->reads = pv_arena_new0 (self->arena, PvRead, most);
  self->inputs = (PvWaits){
    .first = pv_arena_new0 (self->arena, guint, self->n_tasks + 1),
    .items = pv_arena_new0 (self->arena, PvWait, most),
  };
  for (guint task = 0; task < self->n_tasks; task++)
    {
      add_inputs (&linker, task);
      self->inputs.first[task + 1] = linker.n_waits;
    }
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

void
pv_workload_link_tasks (PvWorkload *self, const PvWorkloadSource *source)
{
  list_tasks (self, source);
  list_products (self);
  link_inputs (self, source);
  link_outputs (self);
}
