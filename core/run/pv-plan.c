#include "core/run/pv-plan.h"

#include "core/run/pv-obstacles.h"

typedef struct
{
  PvPlan *plan;
  const PvStep *step;
  const PvShapes *shapes;
  GHashTable *received; /* (tensor id, device) to its buffer there */
  GPtrArray *facts;     /* scratch for one node */
  GArray *operands;
} Planner;

/* The tensor on the device being emitted for. It is sent there once, however many read it. */
static PvOperand
receive (Planner *self, PvEndpoint tensor)
{
  PvProgram *program = self->plan->program;
  guint id = pv_typing_get_tensor_id (self->shapes->typing, tensor);
  gpointer key = GSIZE_TO_POINTER ((gsize) id * PV_MAX_DEVICES + program->device), buffer;
  PvOperand operand = self->plan->tensors[id];

  if (self->plan->placement->devices[tensor.node] == program->device)
    return operand;

  if (g_hash_table_lookup_extended (self->received, key, NULL, &buffer))
    operand.buffer = GPOINTER_TO_UINT (buffer);
  else
    {
      operand = pv_emit_transfer (program, tensor, &operand);
      g_hash_table_insert (self->received, key, GUINT_TO_POINTER (operand.buffer));
    }
  return operand;
}

static gboolean
check_sizes (const PvCall *call, GError **error)
{
  for (guint i = 0; i < call->n_out; i++)
    if (pv_shape_bytes (&call->out[i].shape, call->out[i].dtype) == PV_UNKNOWN)
      return pv_node_fail (call->node, error, PV_ERROR_UNSUPPORTED,
                           _ ("its output, of shape %s, is too large or has more than %d dimensions"),
                           PV_SHAPE_TEXT (&call->out[i].shape), PV_MAX_RANK);
  return TRUE;
}

static void
emit_for (PvPlan *plan, guint node)
{
  plan->program->node = node;
  plan->program->device = plan->placement->devices[node];
}

static gboolean
lower_node (Planner *self, guint node, GError **error)
{
  const PvTyping *typing = self->shapes->typing;
  guint first_tensor = typing->signatures[node].first_tensor;
  PvLowering lowering = { .call = pv_shapes_get_call (self->shapes, node, self->facts),
                          .program = self->plan->program };
  PvOperand *operands =
      (gpointer) g_array_set_size (self->operands, lowering.call.n_in + lowering.call.n_out + 1)->data;

  emit_for (self->plan, node);
  for (guint i = 0; i < lowering.call.n_in; i++)
    operands[i] = receive (self, pv_edge_get_source (pv_graph_get_input (typing->graph, node, i)));

  lowering.in = operands;
  lowering.out = operands + lowering.call.n_in;
  if (!check_sizes (&lowering.call, error) || !lowering.call.op->lower (&lowering, error))
    return FALSE;

  for (guint i = 0; i < lowering.call.n_out; i++)
    if (!self->step->is_fed[first_tensor + i])
      self->plan->tensors[first_tensor + i] = lowering.out[i];
  return TRUE;
}

static gboolean
lower_feed (PvPlan *plan, const PvFeed *feed, GError **error)
{
  const PvTyping *typing = plan->placement->typing;
  g_autoptr (PvTensor) tensor =
      feed->is_random ? pv_tensor_new_random (feed->tensor->dtype, &feed->tensor->shape, feed->seed)
                      : pv_tensor_ref (feed->tensor);

  if (!tensor)
    return pv_node_fail (typing->graph->nodes[feed->at.node], error, PV_ERROR_RUN,
                         _ ("out of memory for its random numbers"));

  emit_for (plan, feed->at.node);
  plan->tensors[pv_typing_get_tensor_id (typing, feed->at)] = pv_emit_constant (plan->program, tensor);
  return TRUE;
}

static void
lower_step (PvPlan *plan, const PvStep *step, const PvShapes *shapes, GArray *problems)
{
  g_autoptr (GHashTable) received = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) facts = g_ptr_array_new ();
  g_autoptr (GArray) operands = g_array_new (FALSE, TRUE, sizeof (PvOperand));
  g_autoptr (GError) error = NULL;
  Planner self = { plan, step, shapes, received, facts, operands };

  for (guint i = 0; i < step->feeds->len && !error; i++)
    if (!lower_feed (plan, &g_array_index (step->feeds, PvFeed, i), &error))
      pv_problems_add (problems, PV_PROBLEM_CANNOT_RUN, g_array_index (step->feeds, PvFeed, i).at.node, "%s",
                       error->message);
  for (guint node = 0; node < shapes->typing->graph->n_nodes && !error; node++)
    if (step->runs[node] && !lower_node (&self, node, &error))
      pv_problems_add (problems, PV_PROBLEM_CANNOT_RUN, node, "%s", error->message);
}

PvPlan *
pv_plan_new (PvPlacement *placement, const PvStep *step, const PvShapes *shapes, GArray *problems)
{
  g_autoptr (PvPlan) self = g_new0 (PvPlan, 1);
  guint n_earlier = problems->len;

  self->placement = pv_placement_ref (placement);
  self->program = pv_program_new ();
  self->tensors = g_new0 (PvOperand, placement->typing->n_tensors + 1);
  for (guint i = 0; i < placement->typing->n_tensors; i++)
    self->tensors[i].buffer = PV_NONE;

  pv_list_obstacles (placement, step, shapes, problems);
  if (problems->len == n_earlier)
    lower_step (self, step, shapes, problems);
  return problems->len == n_earlier ? g_steal_pointer (&self) : NULL;
}

void
pv_plan_free (PvPlan *self)
{
  pv_placement_unref (self->placement);
  pv_program_free (self->program);
  g_free (self->tensors);
  g_free (self);
}
