/* Which outputs of the tasks need memory of their own, and for how long. */
#include "core/cost/pv-workload-private.h"
#include "core/place/pv-host-memory.h"

/* The read with which @task gets @tensor; PV_NONE if there is none. */
static guint
find_read (const PvWorkload *self, guint task, PvEndpoint tensor, guint likely)
{
  guint first = self->inputs.first[task];
  guint n_reads = pv_waits_count (self->inputs, task);

  for (guint i = 0; i < n_reads; i++)
    {
      guint read = first + (likely + i) % n_reads;
      guint product = self->reads[read].product;

      if (product != PV_NONE && pv_endpoint_equal (self->products[product].tensor, tensor))
        return read;
    }
  return PV_NONE;
}

/* The read whose buffer an op hands on as @product. One with several outputs hands on its inputs in turn. */
static guint
find_forwarded (const PvWorkload *self, const PvWorkloadSource *source, guint task, const PvProduct *product)
{
  const PvTyping *typing = self->shapes->typing;
  guint node = self->nodes[task];
  guint last_turn = pv_loops_get_last_turn (source->loops, node);
  gboolean has_one_for_each = typing->graph->nodes[node]->n_data_inputs == typing->node_types[node].n_outputs
                              && !pv_typing_has_role (typing, node, PV_ROLE_FLOW);
  guint input = has_one_for_each ? (guint) product->tensor.port : 0;
  const PvEdge *edge = pv_graph_get_input (typing->graph, node, input);

  if (last_turn != PV_NONE)
    return find_read (self, task, (PvEndpoint){ .node = last_turn, .port = 0 }, 0);
  if (!edge || pv_edge_is_control (edge))
    return PV_NONE;

  /* What is made from the shape alone, such as a size, has nothing of the input. */
  if (pv_shapes_get (self->shapes, product->tensor)->dtype == PV_DTYPE_INT32)
    return PV_NONE;
  return find_read (self, task, pv_optimised_get_source (source->optimised, pv_edge_get_source (edge)),
                    input);
}

static double
find_bytes (const PvWorkload *self, const PvEstimate *estimate, guint task, const PvProduct *product)
{
  const PvTensorInfo *info = pv_shapes_get (self->shapes, product->tensor);
  gboolean is_only_product = self->first_product[task + 1] - self->first_product[task] == 1;

  if (info->dtype == PV_DTYPE_RESOURCE && estimate->work.kind != PV_WORK_HOLD)
    return 0;
  if (!is_only_product)
    return pv_tensor_info_guess_bytes (info);
  return estimate->work.memory * (estimate->work.accumulates ? estimate->turns : 1);
}

static void
size_product (PvWorkload *self, const PvWorkloadSource *source, const PvEstimate *estimate, guint task,
              PvProduct *product)
{
  const PvWork *work = &estimate->work;
  gboolean is_reference = pv_typing_get_output (self->shapes->typing, product->tensor)->is_ref;

  product->is_kept_on_host = pv_gpu_keeps_output_on_host (source->optimised, product->tensor);
  if (work->kind == PV_WORK_NONE || (is_reference && work->kind != PV_WORK_HOLD))
    {
      product->shares = find_forwarded (self, source, task, product);
      return;
    }
  product->bytes = find_bytes (self, estimate, task, product);
  product->overwrites = work->overwrites && product->tensor.port == 0;
  product->is_resident = work->kind == PV_WORK_HOLD;
}

static void
mark_fetched (PvWorkload *self, const PvOptimised *optimised)
{
  for (guint i = 0; self->step->fetches_targets && i < self->step->targets->len; i++)
    {
      PvEndpoint target =
          pv_optimised_get_source (optimised, g_array_index (self->step->targets, PvEndpoint, i));
      guint task = self->tasks[target.node];

      if (task != PV_NONE && target.port != PV_CONTROL)
        self->products[self->first_product[task] + (guint) target.port].is_fetched = TRUE;
    }
}

void
pv_workload_size_products (PvWorkload *self, const PvWorkloadSource *source, const PvEstimate *estimates)
{
  self->memory = pv_arena_new0 (self->arena, double, self->n_tasks);
  for (guint task = 0; task < self->n_tasks; task++)
    {
      if (estimates[task].work.kind == PV_WORK_HOLD)
        self->memory[task] = estimates[task].work.memory;
      for (guint i = self->first_product[task]; i < self->first_product[task + 1]; i++)
        size_product (self, source, &estimates[task], task, &self->products[i]);
    }
  mark_fetched (self, source->optimised);
}

static gboolean
is_input (const PvWorkload *self, PvEndpoint tensor)
{
  return pv_typing_is_input (self->shapes->typing, tensor.node)
         && pv_shapes_get (self->shapes, tensor)->dtype != PV_DTYPE_RESOURCE;
}

static guint
hash_shape (gconstpointer shape)
{
  return (guint) pv_shape_count (shape);
}

/* A new set of the PvShape of all variables. */
static GHashTable *
list_shapes_of_variables (const PvWorkload *self)
{
  GHashTable *shapes = g_hash_table_new_full (hash_shape, (GEqualFunc) pv_shape_equal, g_free, NULL);

  for (guint i = 0; i < self->first_product[self->n_tasks]; i++)
    {
      const PvProduct *product = &self->products[i];
      PvShape shape = pv_tensor_info_guess_shape (pv_shapes_get (self->shapes, product->tensor));

      if (product->is_resident && !is_input (self, product->tensor))
        g_hash_table_add (shapes, g_memdup2 (&shape, sizeof shape));
    }
  return shapes;
}

/* A tensor that is shaped like a variable is taken for its gradient or its update, and so keeps its size. */
void
pv_workload_scale_products (PvWorkload *self, double factor)
{
  g_autoptr (GHashTable) fixed = list_shapes_of_variables (self);
  guint n_products = self->first_product[self->n_tasks];
  guint n_waits = self->inputs.first[self->n_tasks];
  g_autofree double *factors = g_new (double, n_products + 1);

  self->products = pv_arena_memdup (self->arena, self->products, n_products * sizeof (PvProduct));
  for (guint i = 0; i < n_products; i++)
    {
      PvProduct *product = &self->products[i];
      PvShape shape = pv_tensor_info_guess_shape (pv_shapes_get (self->shapes, product->tensor));

      factors[i] = g_hash_table_contains (fixed, &shape) ? 1 : factor;
      product->bytes *= factors[i];
    }

  self->outputs.items = pv_arena_memdup (self->arena, self->outputs.items, n_waits * sizeof (PvWait));
  for (PvWait *wait = self->outputs.items; wait < self->outputs.items + n_waits; wait++)
    if (self->reads[wait->read].product != PV_NONE)
      wait->bytes *= factors[self->reads[wait->read].product];
}
