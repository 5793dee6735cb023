#include "core/run/pv-plan.h"

#include "core/ops/pv-variables.h"
#include "core/run/pv-executor.h"
#include "core/run/pv-fusion.h"
#include "core/run/pv-obstacles.h"

/* For send_outputs(), in place of one port. */
#define ALL_PORTS PV_UNKNOWN

/* Lowers the initialisers, and then the step. Shapes are inferred afresh, from the tensors as they really
 * are. */
typedef struct
{
  const PvPlanRequest *request;
  const PvTyping *typing;
  const guint *devices;
  GCancellable *cancellable;
  PvProgram *program;
  PvVariables *variables;
  PvArena *arena;

  const PvOptimised *optimised; /* the initialisers, or else the step */
  const PvStep *step;
  PvTensorInfo *facts;  /* by tensor id */
  PvOperand *operands;  /* by tensor id, on the producer's device */
  GHashTable *arrivals; /* a route to its Arrival */

  /* From a node to a GPtrArray of the edges that now read it in place of their own producers. */
  GHashTable *redirected;
} Planner;

/* What a device has been sent. */
typedef struct
{
  guint buffer;
  gboolean is_awaited;
} Arrival;

static void
emit_for (Planner *self, guint node)
{
  self->program->node = node;
  self->program->device = self->devices[node];
}

static PvOperand *
get_operand (const Planner *self, PvEndpoint tensor)
{
  return &self->operands[pv_typing_get_tensor_id (self->typing, tensor)];
}

/* A key for the way from @source to @device. The control outputs are numbered after all tensors. */
static gpointer
get_route (const Planner *self, PvEndpoint source, guint device)
{
  gsize id;

  if (source.port == PV_CONTROL)
    id = self->typing->n_tensors + source.node;
  else
    id = pv_typing_get_tensor_id (self->typing, source);
  return GSIZE_TO_POINTER (id * PV_MAX_DEVICES + device);
}

/* News of a node goes along with its first output, which keeps that from being fused into a later one. */
static const PvOperand *
find_cargo (const Planner *self, PvEndpoint source)
{
  const PvOperand *operand;

  if (self->typing->node_types[source.node].n_outputs == 0)
    return NULL;
  operand = get_operand (self, (PvEndpoint){ .node = source.node, .port = MAX (source.port, 0) });
  return operand->dtype != PV_DTYPE_RESOURCE ? operand : NULL;
}

/* Sends @source to @device once, however many nodes read it there. */
static void
send (Planner *self, PvEndpoint source, guint device)
{
  static const PvShape empty = { .rank = 1, .dim = { 0 } };
  const PvOperand *cargo = find_cargo (self, source);
  PvInstruction *instruction;
  Arrival *arrival;

  if (device == self->devices[source.node]
      || g_hash_table_contains (self->arrivals, get_route (self, source, device)))
    return;

  arrival = pv_arena_new0 (self->arena, Arrival, 1);
  g_hash_table_insert (self->arrivals, get_route (self, source, device), arrival);
  self->program->node = source.node;
  self->program->device = device;
  if (cargo && source.port != PV_CONTROL)
    arrival->buffer = pv_program_add_buffer (self->program, cargo->dtype, &cargo->shape).buffer;
  else
    arrival->buffer = pv_program_add_buffer (self->program, PV_DTYPE_BOOL, &empty).buffer;
  pv_program_get_buffer (self->program, arrival->buffer)->varies = !cargo && !self->program->initialises;

  emit_for (self, source.node);
  instruction =
      pv_program_add (self->program, PV_INSTRUCTION_SEND, cargo ? cargo->buffer : PV_NONE, arrival->buffer);
  instruction->sent = source;
}

static PvEndpoint
get_source (const Planner *self, const PvEdge *edge)
{
  return pv_optimised_get_source (self->optimised, pv_edge_get_source (edge));
}

/* Folded nodes are worked out here, as constants, and so is all that they need. */
static gboolean
is_lowered (const Planner *self, guint node)
{
  PvFate fate = pv_optimised_get_fate (self->optimised, node);

  return self->step->runs[node] && fate != PV_FATE_BYPASSED && fate != PV_FATE_MERGED;
}

static void
send_along (Planner *self, const PvEdge *edge, int port)
{
  PvEndpoint source = get_source (self, edge);

  if (port != ALL_PORTS && source.port != port)
    return;
  if (!is_lowered (self, edge->to)
      || pv_optimised_get_fate (self->optimised, edge->to) == PV_FATE_FOLDED_SHAPE)
    return;
  send (self, source, self->devices[edge->to]);
}

/* Sends the output at @port, or at ALL_PORTS, as soon as it exists, so that the other devices can get on. */
static void
send_outputs (Planner *self, guint node, int port)
{
  PvEdgeList out = pv_graph_get_out_edges (self->typing->graph, node);
  const GPtrArray *redirected = g_hash_table_lookup (self->redirected, GUINT_TO_POINTER (node));

  for (guint i = 0; i < out.n; i++)
    send_along (self, out.items[i], port);
  for (guint i = 0; redirected && i < redirected->len; i++)
    send_along (self, redirected->pdata[i], port);
}

static void
list_redirected_edges (Planner *self)
{
  const PvGraph *graph = self->typing->graph;

  if (!self->optimised->sources)
    return;
  for (PvEdge *edge = graph->edges; edge < graph->edges + graph->n_edges; edge++)
    {
      gpointer source = GUINT_TO_POINTER (get_source (self, edge).node);

      if (source == GUINT_TO_POINTER (edge->from))
        continue;
      if (!g_hash_table_contains (self->redirected, source))
        g_hash_table_insert (self->redirected, source, g_ptr_array_new ());
      g_ptr_array_add (g_hash_table_lookup (self->redirected, source), edge);
    }
}

/* Waits for @source on the device being emitted for, and gives its buffer there; PV_NONE if it was not sent.
 */
static guint
receive (Planner *self, PvEndpoint source)
{
  Arrival *arrival = g_hash_table_lookup (self->arrivals, get_route (self, source, self->program->device));

  if (!arrival)
    return PV_NONE;
  if (!arrival->is_awaited)
    pv_program_add (self->program, PV_INSTRUCTION_AWAIT, arrival->buffer, PV_NONE);
  arrival->is_awaited = TRUE;
  return arrival->buffer;
}

static PvOperand
receive_tensor (Planner *self, PvEndpoint tensor)
{
  PvOperand operand = *get_operand (self, tensor);
  guint buffer = receive (self, tensor);

  if (buffer != PV_NONE && operand.dtype != PV_DTYPE_RESOURCE)
    operand.buffer = buffer;
  return operand;
}

/* Runs the program so far, to learn a value that the rest depends on. Each step then checks that it still
 * holds. */
static gboolean
probe (Planner *self, const PvNode *node, const PvOperand *operand, PvTensorInfo *info, GError **error)
{
  g_autoptr (GPtrArray) results = NULL;
  guint index;

  if (pv_shape_count (&operand->shape) > PV_MAX_KNOWN_VALUES)
    return pv_node_fail (node, error, PV_ERROR_UNSUPPORTED,
                         _ ("an input that decides its shape has more than %d numbers"), PV_MAX_KNOWN_VALUES);

  index = pv_program_add_result (self->program, operand);
  pv_program_find_constants (self->program);
  results = pv_execute (self->request->optimised->placement, self->program, self->cancellable, error);
  if (!results)
    return FALSE;
  pv_program_get_result (self->program, index)->assumed = pv_tensor_ref (results->pdata[index]);
  pv_tensor_info_set_tensor (info, results->pdata[index], self->arena);
  return TRUE;
}

static gboolean
gather_inputs (Planner *self, guint node, const PvOpContext *context, PvOperand *operands, GError **error)
{
  PvEdgeList in = pv_graph_get_in_edges (self->typing->graph, node);

  for (guint i = 0; i < in.n; i++)
    if (pv_edge_is_control (in.items[i]))
      receive (self, get_source (self, in.items[i]));
    else
      operands[i] = receive_tensor (self, get_source (self, in.items[i]));

  for (guint i = 0; i < context->n_in; i++)
    {
      if (!pv_op_needs_input (context, i) || pv_tensor_info_is_known (context->in[i]))
        continue;
      if (!probe (self, context->node, &operands[i], (PvTensorInfo *) context->in[i], error))
        return FALSE;
    }
  return TRUE;
}

/* Even the strides of an empty tensor have to fit. */
static gboolean
check_sizes (const PvOpContext *context, GError **error)
{
  if (context->op->shapes_late)
    return TRUE;

  for (guint i = 0; i < context->n_out; i++)
    {
      PvShape extent = context->out[i].shape;

      for (int axis = 0; axis < extent.rank; axis++)
        if (extent.dim[axis] == 0)
          extent.dim[axis] = 1;
      if (pv_shape_bytes (&extent, PV_DTYPE_INT64) == PV_UNKNOWN)
        return pv_op_context_refuse (
            context, error,
            _ ("its output, of shape %s, is too large for any memory or has more than %d dimensions"),
            PV_SHAPE_TEXT (&context->out[i].shape), PV_MAX_RANK);
    }
  return TRUE;
}

static gboolean
has_only_empty_outputs (const PvOpContext *context)
{
  for (guint i = 0; i < context->n_out; i++)
    if (pv_shape_count (&context->out[i].shape) != 0)
      return FALSE;
  return context->n_out > 0;
}

static gboolean
lower_call (const PvLowering *lowering, GError **error)
{
  const PvOpContext *context = &lowering->context;

  if (!has_only_empty_outputs (context))
    return context->op->lower (lowering, error);

  for (guint i = 0; i < context->n_out; i++)
    lowering->out[i] =
        pv_program_add_buffer (lowering->program, context->out[i].dtype, &context->out[i].shape);
  return TRUE;
}

static gboolean
lower_node (Planner *self, guint node, GError **error)
{
  const PvNodeTypes *types = &self->typing->node_types[node];
  g_autoptr (GPtrArray) scratch = g_ptr_array_new ();
  g_autofree PvTensorInfo *infos = g_new (PvTensorInfo, types->n_outputs + 1);
  g_autofree PvOperand *operands = g_new0 (PvOperand, types->n_inputs + types->n_outputs + 1);
  PvLowering lowering = {
    .context = pv_op_context_for_node (self->typing, node, self->facts, infos, scratch, self->arena),
    .program = self->program,
    .in = operands,
    .out = operands + types->n_inputs,
    .variables = self->variables,
    .seed = self->request->seed,
  };

  if (self->request->weights)
    lowering.restored = g_hash_table_lookup (self->request->weights, GUINT_TO_POINTER (node));

  emit_for (self, node);
  if (!gather_inputs (self, node, &lowering.context, operands, error))
    return FALSE;
  if (!pv_op_infer (&lowering.context, error) || !check_sizes (&lowering.context, error))
    return FALSE;
  if (!lower_call (&lowering, error))
    return FALSE;

  for (guint i = 0, id = types->first_tensor; i < types->n_outputs; i++, id++)
    if (!self->step->is_fed[id])
      {
        self->operands[id] = lowering.out[i];
        self->facts[id] = infos[i];
        self->facts[id].shape = lowering.out[i].shape;
      }
  send_outputs (self, node, ALL_PORTS);
  return TRUE;
}

/* A node that is not lowered has no instructions, but its consumers' shapes are inferred from its facts. */
static void
pass_over (Planner *self, guint node)
{
  for (int port = 0; port < (int) self->typing->node_types[node].n_outputs; port++)
    {
      PvEndpoint tensor = { .node = node, .port = port };
      PvEndpoint source = pv_optimised_get_source (self->optimised, tensor);

      self->facts[pv_typing_get_tensor_id (self->typing, tensor)] =
          self->facts[pv_typing_get_tensor_id (self->typing, source)];
    }
}

/* NULL if there is no room for random numbers. */
static PvTensor *
dup_fed_tensor (const PvFeed *feed)
{
  if (feed->is_random)
    return pv_tensor_new_random (feed->tensor->dtype, &feed->tensor->shape, feed->seed);
  return pv_tensor_ref (feed->tensor);
}

static gboolean
lower_feed (Planner *self, const PvFeed *feed, GError **error)
{
  g_autoptr (PvTensor) tensor = dup_fed_tensor (feed);
  PvOperand *operand = get_operand (self, feed->at);

  emit_for (self, feed->at.node);
  if (!tensor)
    return pv_node_fail (self->typing->graph->nodes[feed->at.node], error, PV_ERROR_RUN,
                         _ ("out of memory for its random numbers"));

  *operand = pv_emit_constant (self->program, tensor);
  pv_program_get_buffer (self->program, operand->buffer)->varies = !self->program->initialises;
  pv_tensor_info_set_tensor (&self->facts[pv_typing_get_tensor_id (self->typing, feed->at)], tensor,
                             self->arena);
  send_outputs (self, feed->at.node, feed->at.port);
  return TRUE;
}

static gboolean
lower_step (Planner *self, const PvOptimised *optimised, GError **error)
{
  const PvStep *step = optimised->step;

  self->optimised = optimised;
  self->step = step;
  list_redirected_edges (self);
  g_hash_table_remove_all (self->arrivals);
  for (guint i = 0; i < step->feeds->len; i++)
    if (!lower_feed (self, &g_array_index (step->feeds, PvFeed, i), error))
      return FALSE;
  for (guint node = 0; node < self->typing->graph->n_nodes; node++)
    {
      if (!step->runs[node])
        continue;
      if (!is_lowered (self, node))
        pass_over (self, node);
      else if (!lower_node (self, node, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
lower_fetch (Planner *self, const PvFetch *fetch, GError **error)
{
  PvEndpoint source = pv_optimised_get_source (self->optimised, fetch->tensor);
  PvOperand operand;

  send (self, source, fetch->device);
  self->program->node = fetch->tensor.node;
  self->program->device = fetch->device;
  operand = receive_tensor (self, source);
  if (operand.dtype == PV_DTYPE_RESOURCE)
    return pv_node_fail (self->typing->graph->nodes[fetch->tensor.node], error, PV_ERROR_UNSUPPORTED,
                         _ ("a handle has no value to fetch; fetch a ReadVariableOp of it"));
  pv_program_add_result (self->program, &operand);
  return TRUE;
}

static gboolean
lower_all (Planner *self, PvStep *initialisers, GError **error)
{
  g_autoptr (PvOptimised) as_placed =
      initialisers ? pv_optimised_new (self->request->optimised->placement, initialisers) : NULL;

  self->program->initialises = TRUE;
  if (as_placed && !lower_step (self, as_placed, error))
    return FALSE;
  pv_variables_keep (self->variables, self->program);
  self->program->initialises = FALSE;

  if (!lower_step (self, self->request->optimised, error))
    return FALSE;
  for (guint i = 0; i < self->request->fetches->len; i++)
    if (!lower_fetch (self, &g_array_index (self->request->fetches, PvFetch, i), error))
      return FALSE;
  return pv_variables_store (self->variables, self->program, error);
}

static PvProgram *
lower (const PvPlanRequest *request, PvStep *initialisers, GCancellable *cancellable, GArray *problems)
{
  const PvTyping *typing = request->optimised->placement->typing;
  g_autoptr (PvProgram) program = pv_program_new ();
  g_autoptr (PvVariables) variables = pv_variables_new ();
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  g_autoptr (GHashTable) arrivals = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) redirected =
      g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  g_autoptr (GError) error = NULL;
  Planner self = { .request = request,
                   .typing = typing,
                   .devices = request->optimised->placement->devices,
                   .cancellable = cancellable,
                   .program = program,
                   .variables = variables,
                   .arena = arena,
                   .facts = pv_arena_new0 (arena, PvTensorInfo, typing->n_tensors),
                   .operands = pv_arena_new0 (arena, PvOperand, typing->n_tensors),
                   .arrivals = arrivals,
                   .redirected = redirected };

  if (!lower_all (&self, initialisers, &error))
    {
      pv_problems_add_failure (problems, program->node, error);
      return NULL;
    }
  pv_fuse (program, request->optimised->placement->machine->n_devices);
  return g_steal_pointer (&program);
}

PvProgram *
pv_plan (const PvPlanRequest *request, GCancellable *cancellable, GArray *problems)
{
  g_autoptr (PvStep) initialisers = NULL;
  const PvOptimised *optimised;
  guint n_earlier;

  g_return_val_if_fail (request != NULL, NULL);
  g_return_val_if_fail (problems != NULL, NULL);

  optimised = request->optimised;
  initialisers = pv_step_new_initialisers (optimised->step, optimised->placement->typing, request->weights);
  n_earlier = problems->len;
  pv_list_obstacles (optimised->placement, optimised->step, initialisers, request->shapes, problems);
  if (problems->len > n_earlier)
    return NULL;
  return lower (request, initialisers, cancellable, problems);
}
