#include "core/ops/pv-shapes-private.h"

#include "core/graph/pv-sort.h"
#include "core/ops/pv-ops-shared.h"

/* A loop rarely needs a second pass. After this many, what still changes is unknown. */
#define MAX_PASSES 8

typedef struct
{
  PvShapes *shapes;
  const PvTyping *typing;
  const GArray *feeds;
  const PvSizes *sizes;
  const PvFact *arguments; /* of a function, whose body has their nodes in front */
  guint n_arguments;
  PvCallees *callees;
  GPtrArray *scratch;
  guint pass;
} Inference;

const PvFact *
pv_shapes_get (const PvShapes *self, PvEndpoint tensor)
{
  return &self->facts[pv_typing_get_tensor_id (self->typing, tensor)];
}

gint64
pv_shapes_get_bytes (const PvShapes *self, PvEndpoint tensor)
{
  return pv_fact_get_bytes (pv_shapes_get (self, tensor));
}

gboolean
pv_shapes_is_captured_variable (const PvShapes *self, guint node)
{
  return pv_typing_has_role (self->typing, node, PV_ROLE_INPUT)
         && pv_shapes_get (self, (PvEndpoint){ node, 0 })->held;
}

gint64
pv_shapes_get_variable_bytes (const PvShapes *self, guint node)
{
  const PvFact *fact = pv_shapes_get (self, (PvEndpoint){ node, 0 });
  PvShape held = pv_fact_get_held (fact, 0);

  return fact->dtype == PV_DTYPE_RESOURCE ? pv_shape_bytes (&held, fact->held_dtype)
                                          : pv_fact_get_bytes (fact);
}

static void
reset_outputs (const PvSignature *signature, PvFact *out)
{
  for (guint i = 0; i < signature->n_outputs; i++)
    out[i] = (PvFact){ .dtype = signature->outputs[i].dtype, .shape = PV_SHAPE_UNKNOWN };
}

static PvCall
make_call (const PvTyping *typing, guint node, const PvFact *facts, PvFact *out, GPtrArray *scratch,
           PvArena *arena)
{
  const PvSignature *signature = &typing->signatures[node];
  PvEdgeList in = pv_graph_get_in_edges (typing->graph, node);

  g_ptr_array_set_size (scratch, 0);
  for (guint i = 0; i < in.n && !pv_edge_is_control (in.items[i]); i++)
    g_ptr_array_add (scratch,
                     (gpointer) &facts[pv_typing_get_tensor_id (typing, pv_edge_get_source (in.items[i]))]);

  return (PvCall){
    .op = signature->def ? pv_op_find (signature->def->name) : NULL,
    .node = typing->graph->nodes[node],
    .in = (const PvFact *const *) scratch->pdata,
    .out = out,
    .n_in = scratch->len,
    .n_out = signature->n_outputs,
    .arena = arena,
  };
}

PvCall
pv_call_for_node (const PvTyping *typing, guint node, const PvFact *facts, PvFact *out, GPtrArray *scratch,
                  PvArena *arena)
{
  reset_outputs (&typing->signatures[node], out);
  return make_call (typing, node, facts, out, scratch, arena);
}

PvCall
pv_shapes_get_call (const PvShapes *self, guint node, GPtrArray *scratch)
{
  return make_call (self->typing, node, self->facts,
                    &self->facts[self->typing->signatures[node].first_tensor], scratch, NULL);
}

/* What holds for every op, so that no row of the table has to check it. */
static gboolean
check_inputs (const PvTyping *typing, guint index, GError **error)
{
  const PvSignature *signature = &typing->signatures[index];
  const PvNode *node = typing->graph->nodes[index];

  if (signature->missing_attr)
    return pv_node_fail (node, error, PV_ERROR_SHAPE, _ ("it lacks the attribute '%s'"),
                         signature->missing_attr);
  if (node->n_data_inputs != signature->n_declared_inputs)
    return pv_node_fail (node, error, PV_ERROR_SHAPE,
                         ngettext ("it takes %u input, but has %u", "it takes %u inputs, but has %u",
                                   signature->n_declared_inputs),
                         signature->n_declared_inputs, node->n_data_inputs);

  for (guint i = 0; i < node->n_data_inputs; i++)
    {
      const PvEdge *edge = pv_graph_get_input (typing->graph, index, i);
      const char *name = signature->prototype->inputs[signature->inputs[i].arg].name;
      PvDType given;

      if (!edge)
        return pv_node_fail (node, error, PV_ERROR_SHAPE, _ ("its input '%s' is not connected"), name);
      given = pv_typing_get_output (typing, pv_edge_get_source (edge))->dtype;
      if (given != signature->inputs[i].dtype && given != PV_DTYPE_UNKNOWN)
        return pv_node_fail (node, error, PV_ERROR_SHAPE, _ ("its input '%s' must be %s, but '%s' is %s"),
                             name, pv_dtype_get_name (signature->inputs[i].dtype), node->inputs[i].node,
                             pv_dtype_get_name (given));
    }
  return TRUE;
}

static gboolean
check_lists (const PvCall *call, const PvPrototype *prototype, GError **error)
{
  for (const PvArg *arg = prototype->inputs; arg < prototype->inputs + prototype->n_inputs; arg++)
    if (arg->count_attr && (call->op->lower || arg == prototype->inputs)
        && pv_node_get_int (call->node, arg->count_attr, 1) < 1)
      return pv_call_fail (call, error, _ ("its input '%s' needs at least one tensor"), arg->name);
  return TRUE;
}

/* Whether what comes back to the Merge @node is only what it gave out. */
static gboolean
is_loop_invariant (const PvTyping *typing, guint node)
{
  const PvEdge *edge = pv_graph_get_input (typing->graph, node, 1);

  if (!edge || edge->from < node || typing->graph->nodes[node]->n_data_inputs != 2)
    return FALSE;
  while (edge->from > node && pv_typing_has_role (typing, edge->from, PV_ROLE_IDENTITY | PV_ROLE_FLOW)
         && !g_str_has_suffix (typing->graph->nodes[edge->from]->op, "Merge"))
    {
      edge = pv_graph_get_input (typing->graph, edge->from, 0);
      if (!edge || pv_edge_is_control (edge))
        return FALSE;
    }
  return edge->from == node && edge->output == 0;
}

/* What comes round a loop is taken to be like what enters it, until a pass has shown otherwise. If nothing at
 * all is known of it, we assume so for good, as TensorFlow does. */
static void
close_loops (const Inference *self, guint node, PvCall *call)
{
  static const PvFact unknown = { .shape = { .rank = PV_UNKNOWN } };
  PvEdgeList in = pv_graph_get_in_edges (self->typing->graph, node);
  guint n_kept = 0;

  for (guint i = 0; i < call->n_in; i++)
    if (in.items[i]->from < node
        || (self->pass > 0 && call->in[i]->shape.rank != PV_UNKNOWN && self->pass < MAX_PASSES))
      self->scratch->pdata[n_kept++] = self->scratch->pdata[i];
    else if (self->pass == MAX_PASSES || (n_kept == 0 && i + 1 == call->n_in))
      self->scratch->pdata[n_kept++] = (gpointer) &unknown;
  call->n_in = n_kept;
}

/* Only the checkpoint knows what is restored, but it has to fit the variable that it is assigned to. */
static void
infer_restored (const PvTyping *typing, guint node, PvFact *out)
{
  PvEdgeList uses = pv_graph_get_out_edges (typing->graph, node);

  for (guint i = 0; i < uses.n; i++)
    {
      const PvEdge *use = uses.items[i], *target;
      PvEdgeList onward = pv_graph_get_out_edges (typing->graph, use->to);

      if (pv_typing_has_role (typing, use->to, PV_ROLE_IDENTITY) && onward.n == 1)
        use = onward.items[0];
      if (pv_edge_is_control (uses.items[i]) || pv_edge_is_control (use) || use->input != 1
          || !pv_typing_has_role (typing, use->to, PV_ROLE_ASSIGNMENT))
        continue;
      target = pv_graph_get_input (typing->graph, use->to, 0);
      if (target && pv_typing_has_role (typing, target->from, PV_ROLE_VARIABLE))
        out[uses.items[i]->output].shape = pv_variable_get_shape (typing->graph->nodes[target->from]);
    }
}

static gboolean
infer_node (const Inference *self, guint node, GError **error)
{
  const PvSignature *signature = &self->typing->signatures[node];
  PvCall call =
      pv_call_for_node (self->typing, node, self->shapes->facts,
                        &self->shapes->facts[signature->first_tensor], self->scratch, self->shapes->arena);

  if (node < self->n_arguments)
    {
      if (call.n_out > 0)
        call.out[0] = self->arguments[node];
      return TRUE;
    }
  if (signature->def && !check_inputs (self->typing, node, error))
    return FALSE;

  close_loops (self, node, &call);
  if (signature->roles & PV_ROLE_RESTORE)
    infer_restored (self->typing, node, call.out);
  if (call.op && !(check_lists (&call, signature->prototype, error) && pv_op_infer (&call, error)))
    {
      reset_outputs (signature, call.out);
      return FALSE;
    }

  if ((signature->roles & PV_ROLE_FLOW) && is_loop_invariant (self->typing, node) && call.n_in > 0)
    call.out[0] = *call.in[0];
  else if ((signature->roles & PV_ROLE_INPUT) && call.out[0].dtype == PV_DTYPE_RESOURCE)
    pv_infer_captured_variable (self->typing, node, &call.out[0], call.arena);
  else if (!signature->def || (signature->roles & (PV_ROLE_CALL | PV_ROLE_HAS_BODIES)))
    pv_callees_infer (self->callees, &call);
  return TRUE;
}

/* What the file says fills the gaps. It can be out of date, so it never overrules what we worked out. */
static void
apply_declared_shapes (PvShapes *self, guint node)
{
  const PvSignature *signature = &self->typing->signatures[node];
  const PvValue *declared = pv_node_get_attr (self->typing->graph->nodes[node], PV_DECLARED_SHAPES_ATTR);

  for (guint i = 0; declared && declared->kind == PV_VALUE_LIST && i < signature->n_outputs; i++)
    {
      PvShape shape = pv_value_get_shape (declared, i);

      pv_shape_merge (&self->facts[signature->first_tensor + i].shape, &shape);
    }
}

static gboolean
is_fed (const Inference *self, PvEndpoint tensor)
{
  for (guint i = 0; self->feeds && i < self->feeds->len; i++)
    if (pv_endpoint_equal (g_array_index (self->feeds, PvFeed, i).at, tensor))
      return TRUE;
  return FALSE;
}

static gboolean
apply_sizes (const Inference *self, PvEndpoint tensor, GError **error)
{
  PvFact *fact = &self->shapes->facts[pv_typing_get_tensor_id (self->typing, tensor)];
  PvShape held = pv_fact_get_held (fact, 0);

  if (fact->dtype != PV_DTYPE_RESOURCE)
    return is_fed (self, tensor) || pv_sizes_apply (self->sizes, self->typing, tensor, &fact->shape, error);
  if (!fact->held || !pv_typing_has_role (self->typing, tensor.node, PV_ROLE_INPUT))
    return TRUE;
  if (!pv_sizes_apply (self->sizes, self->typing, tensor, &held, error))
    return FALSE;
  pv_fact_set_held (fact, &held, self->shapes->arena);
  return TRUE;
}

static gboolean
apply_feed (PvShapes *self, const PvFeed *feed, GError **error)
{
  PvFact *fact = &self->facts[pv_typing_get_tensor_id (self->typing, feed->at)];
  const PvTensor *tensor = feed->tensor;

  if (fact->dtype == PV_DTYPE_UNKNOWN)
    fact->dtype = tensor->dtype;
  if (fact->dtype == tensor->dtype && pv_shape_merge (&fact->shape, &tensor->shape))
    {
      pv_fact_set_tensor (fact, tensor, self->arena);
      fact->values = feed->is_random ? NULL : fact->values;
      return TRUE;
    }

  return pv_node_fail (self->typing->graph->nodes[feed->at.node], error, PV_ERROR_SHAPE,
                       _ ("it is %s %s, but is fed %s %s"), pv_dtype_get_name (fact->dtype),
                       PV_SHAPE_TEXT (&fact->shape), pv_dtype_get_name (tensor->dtype),
                       PV_SHAPE_TEXT (&tensor->shape));
}

static void
run_pass (const Inference *self)
{
  g_array_set_size (self->shapes->problems, 0);
  for (guint node = 0; node < self->typing->graph->n_nodes; node++)
    {
      g_autoptr (GError) error = NULL;

      if (infer_node (self, node, &error))
        apply_declared_shapes (self->shapes, node);
      for (guint port = 0; self->sizes && port < self->typing->signatures[node].n_outputs && !error; port++)
        apply_sizes (self, (PvEndpoint){ node, (int) port }, &error);
      for (guint i = 0; self->feeds && i < self->feeds->len && !error; i++)
        if (g_array_index (self->feeds, PvFeed, i).at.node == node)
          apply_feed (self->shapes, &g_array_index (self->feeds, PvFeed, i), &error);
      if (error)
        pv_problems_add (self->shapes->problems, PV_PROBLEM_NODE, node, "%s", error->message);
    }
}

static gboolean
has_unsettled_loop (const PvShapes *self)
{
  const PvGraph *graph = self->typing->graph;

  for (const PvEdge *edge = graph->edges; edge < graph->edges + graph->n_edges; edge++)
    if (!pv_edge_is_control (edge) && pv_edge_is_loop_back (graph, edge))
      {
        const PvFact *assumed = pv_shapes_get (self, (PvEndpoint){ edge->to, 0 });
        const PvFact *found = pv_shapes_get (self, pv_edge_get_source (edge));

        if (found->shape.rank != PV_UNKNOWN && !pv_fact_covers (assumed, found))
          return TRUE;
      }
  return FALSE;
}

/* @self has all but its scratch, and its shapes have only their typing and their arena. */
static void
infer_graph (Inference *self)
{
  g_autoptr (GPtrArray) scratch = g_ptr_array_new ();

  self->scratch = scratch;
  self->shapes->facts = pv_arena_new0 (self->shapes->arena, PvFact, self->typing->n_tensors + 1);
  self->shapes->problems = pv_problems_new ();
  do
    run_pass (self);
  while (self->pass++ < MAX_PASSES && pv_graph_has_backward_edges (self->typing->graph)
         && has_unsettled_loop (self->shapes));
  self->scratch = NULL;
}

const PvFact *
pv_infer_body (PvTyping *typing, const PvFact *arguments, guint n_arguments, PvCallees *callees,
               PvArena *arena)
{
  PvShapes shapes = { .typing = typing, .arena = arena };
  Inference inference = {
    .shapes = &shapes,
    .typing = typing,
    .arguments = arguments,
    .n_arguments = n_arguments,
    .callees = callees,
  };

  /* Its problems have no node to be shown at. */
  infer_graph (&inference);
  g_array_unref (shapes.problems);
  return shapes.facts;
}

PvShapes *
pv_shapes_new (PvTyping *typing, const GArray *feeds, const PvSizes *sizes)
{
  g_autoptr (PvCallees) callees = pv_callees_new (typing->graph);
  PvShapes *self = g_atomic_rc_box_new0 (PvShapes);
  Inference inference = {
    .shapes = self,
    .typing = typing,
    .feeds = feeds,
    .sizes = sizes && !pv_sizes_is_empty (sizes) ? sizes : NULL,
    .callees = callees,
  };

  self->typing = pv_typing_ref (typing);
  self->arena = pv_arena_new (NULL);
  infer_graph (&inference);
  return self;
}

PvShapes *
pv_shapes_ref (PvShapes *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvShapes *self = data;

  g_array_unref (self->problems);
  pv_arena_unref (self->arena);

  pv_typing_unref (self->typing);
}

void
pv_shapes_unref (PvShapes *self)
{
  g_atomic_rc_box_release_full (self, clear);
}
