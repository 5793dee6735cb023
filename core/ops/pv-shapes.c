#include "core/ops/pv-shapes-private.h"

#include "core/graph/pv-sort.h"

/* A loop rarely needs a second pass. After this many, what still changes is unknown. */
#define MAX_PASSES 8

typedef struct
{
  PvShapes *shapes;
  const PvTyping *typing;
  const GArray *feeds;
  const PvSizes *sizes;
  const PvTensorInfo *arguments; /* of a function, whose body has their nodes in front */
  guint n_arguments;
  PvCallees *callees;
  GPtrArray *scratch;
  guint pass;
} Inference;

const PvTensorInfo *
pv_shapes_get (const PvShapes *self, PvEndpoint tensor)
{
  return &self->facts[pv_typing_get_tensor_id (self->typing, tensor)];
}

gint64
pv_shapes_get_bytes (const PvShapes *self, PvEndpoint tensor)
{
  return pv_tensor_info_get_bytes (pv_shapes_get (self, tensor));
}

gboolean
pv_shapes_is_captured_variable (const PvShapes *self, guint node)
{
  return pv_typing_has_role (self->typing, node, PV_ROLE_INPUT)
         && pv_shapes_get (self, (PvEndpoint){ node, 0 })->handle_shape;
}

gint64
pv_shapes_get_variable_bytes (const PvShapes *self, guint node)
{
  const PvTensorInfo *info = pv_shapes_get (self, (PvEndpoint){ node, 0 });
  PvShape held = pv_tensor_info_get_handle_shape (info, 0);

  if (info->dtype == PV_DTYPE_RESOURCE)
    return pv_shape_bytes (&held, info->held_dtype);
  return pv_tensor_info_get_bytes (info);
}

static void
reset_outputs (const PvNodeTypes *types, PvTensorInfo *out)
{
  for (guint i = 0; i < types->n_outputs; i++)
    out[i] = (PvTensorInfo){ .dtype = types->outputs[i].dtype, .shape = PV_SHAPE_UNKNOWN };
}

static PvOpContext
make_call (const PvTyping *typing, guint node, const PvTensorInfo *infos, PvTensorInfo *out,
           GPtrArray *scratch, PvArena *arena)
{
  const PvNodeTypes *types = &typing->node_types[node];
  PvEdgeList in = pv_graph_get_in_edges (typing->graph, node);

  g_ptr_array_set_size (scratch, 0);
  for (guint i = 0; i < in.n && !pv_edge_is_control (in.items[i]); i++)
    {
      const PvEdge *edge = in.items[i];

      while (scratch->len < edge->input && types->inputs[scratch->len].is_optional)
        g_ptr_array_add (scratch, (gpointer) &pv_absent_tensor);
      g_ptr_array_add (scratch,
                       (gpointer) &infos[pv_typing_get_tensor_id (typing, pv_edge_get_source (edge))]);
    }

  return (PvOpContext){
    .op = types->def ? pv_graph_find_op (typing->graph, types->def->name) : NULL,
    .node = typing->graph->nodes[node],
    .in = (const PvTensorInfo *const *) scratch->pdata,
    .out = out,
    .n_in = scratch->len,
    .n_out = types->n_outputs,
    .arena = arena,
  };
}

PvOpContext
pv_op_context_for_node (const PvTyping *typing, guint node, const PvTensorInfo *infos, PvTensorInfo *out,
                        GPtrArray *scratch, PvArena *arena)
{
  reset_outputs (&typing->node_types[node], out);
  return make_call (typing, node, infos, out, scratch, arena);
}

PvOpContext
pv_shapes_get_call (const PvShapes *self, guint node, GPtrArray *scratch)
{
  return make_call (self->typing, node, self->facts,
                    &self->facts[self->typing->node_types[node].first_tensor], scratch, NULL);
}

/* What holds for every op, so that no row of the table has to check it. */
static gboolean
check_inputs (const PvTyping *typing, guint index, GError **error)
{
  const PvNodeTypes *types = &typing->node_types[index];
  const PvNode *node = typing->graph->nodes[index];

  if (types->missing_attr)
    return pv_node_fail (node, error, PV_ERROR_SHAPE, _ ("it lacks the attribute '%s'"), types->missing_attr);
  if (node->n_data_inputs != types->n_declared_inputs)
    return pv_node_fail (node, error, PV_ERROR_SHAPE,
                         ngettext ("it takes %u input, but has %u", "it takes %u inputs, but has %u",
                                   types->n_declared_inputs),
                         types->n_declared_inputs, node->n_data_inputs);

  for (guint i = 0; i < node->n_data_inputs; i++)
    {
      const PvEdge *edge = pv_graph_get_input (typing->graph, index, i);
      const char *name;
      PvDType given;

      if (types->inputs[i].is_optional)
        continue;
      name = types->prototype->inputs[types->inputs[i].arg].name;
      if (!edge)
        return pv_node_fail (node, error, PV_ERROR_SHAPE, _ ("its input '%s' is not connected"), name);
      given = pv_typing_get_output (typing, pv_edge_get_source (edge))->dtype;
      if (given != types->inputs[i].dtype && given != PV_DTYPE_UNKNOWN)
        return pv_node_fail (node, error, PV_ERROR_SHAPE, _ ("its input '%s' must be %s, but '%s' is %s"),
                             name, pv_dtype_get_name (types->inputs[i].dtype), node->inputs[i].node,
                             pv_dtype_get_name (given));
    }
  return TRUE;
}

static gboolean
check_lists (const PvOpContext *context, const PvPrototype *prototype, GError **error)
{
  for (const PvArg *arg = prototype->inputs; arg < prototype->inputs + prototype->n_inputs; arg++)
    {
      gboolean needs_tensors = arg->count_attr && (pv_op_can_run (context->op) || arg == prototype->inputs);

      if (needs_tensors && pv_node_get_int (context->node, arg->count_attr, 1) < 1)
        return pv_op_context_fail (context, error, _ ("its input '%s' needs at least one tensor"), arg->name);
    }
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
close_loops (const Inference *self, guint node, PvOpContext *context)
{
  static const PvTensorInfo unknown = { .shape = { .rank = PV_UNKNOWN } };
  PvEdgeList in = pv_graph_get_in_edges (self->typing->graph, node);
  guint n_kept = 0;

  /* The head of a loop leaves no input out. */
  if (in.n < context->n_in)
    return;
  for (guint i = 0; i < context->n_in; i++)
    {
      gboolean enters = in.items[i]->from < node;
      gboolean has_come_round =
          self->pass > 0 && self->pass < MAX_PASSES && context->in[i]->shape.rank != PV_UNKNOWN;
      gboolean is_last_chance = n_kept == 0 && i + 1 == context->n_in;

      if (enters || has_come_round)
        self->scratch->pdata[n_kept++] = self->scratch->pdata[i];
      else if (self->pass == MAX_PASSES || is_last_chance)
        self->scratch->pdata[n_kept++] = (gpointer) &unknown;
    }
  context->n_in = n_kept;
}

/* Only the checkpoint knows what is restored, but it has to fit the variable that it is assigned to. */
static void
infer_restored (const PvTyping *typing, guint node, PvTensorInfo *out)
{
  PvEdgeList uses = pv_graph_get_out_edges (typing->graph, node);

  for (guint i = 0; i < uses.n; i++)
    {
      const PvEdge *use = uses.items[i];
      const PvEdge *target;
      PvEdgeList onward = pv_graph_get_out_edges (typing->graph, use->to);

      if (pv_typing_has_role (typing, use->to, PV_ROLE_IDENTITY) && onward.n == 1)
        use = onward.items[0];
      if (pv_edge_is_control (uses.items[i]) || pv_edge_is_control (use) || use->input != 1
          || !pv_typing_has_role (typing, use->to, PV_ROLE_ASSIGNMENT))
        continue;
      target = pv_graph_get_input (typing->graph, use->to, 0);
      if (target && pv_typing_has_role (typing, target->from, PV_ROLE_VARIABLE))
        out[uses.items[i]->output].shape =
            typing->graph->library.ops->get_variable_shape (typing->graph->nodes[target->from]);
    }
}

static gboolean
infer_op (const PvOpContext *context, const PvPrototype *prototype, GError **error)
{
  if (!check_lists (context, prototype, error))
    return FALSE;
  return pv_op_infer (context, error);
}

static gboolean
infer_node (const Inference *self, guint node, GError **error)
{
  const PvNodeTypes *types = &self->typing->node_types[node];
  PvOpContext context =
      pv_op_context_for_node (self->typing, node, self->shapes->facts,
                              &self->shapes->facts[types->first_tensor], self->scratch, self->shapes->arena);

  if (node < self->n_arguments)
    {
      if (context.n_out > 0)
        context.out[0] = self->arguments[node];
      return TRUE;
    }
  if (types->def && !check_inputs (self->typing, node, error))
    return FALSE;

  close_loops (self, node, &context);
  if (types->roles & PV_ROLE_RESTORE)
    infer_restored (self->typing, node, context.out);
  if (context.op && !infer_op (&context, types->prototype, error))
    {
      reset_outputs (types, context.out);
      return FALSE;
    }

  if ((types->roles & PV_ROLE_FLOW) && is_loop_invariant (self->typing, node) && context.n_in > 0)
    context.out[0] = *context.in[0];
  else if ((types->roles & PV_ROLE_INPUT) && context.out[0].dtype == PV_DTYPE_RESOURCE)
    pv_infer_captured_variable (self->typing, node, &context.out[0], context.arena);
  else if (!types->def || (types->roles & (PV_ROLE_CALL | PV_ROLE_HAS_BODIES)))
    pv_callees_infer (self->callees, &context);
  return TRUE;
}

/* What the file says fills the gaps. It can be out of date, so it never overrules what we worked out. */
static void
apply_declared_shapes (PvShapes *self, guint node)
{
  const PvNodeTypes *types = &self->typing->node_types[node];
  const PvValue *declared = pv_node_get_attr (self->typing->graph->nodes[node], PV_DECLARED_SHAPES_ATTR);

  if (!declared || declared->kind != PV_VALUE_LIST)
    return;
  for (guint i = 0; i < types->n_outputs; i++)
    {
      PvShape shape = pv_value_get_shape (declared, i);

      pv_shape_merge (&self->facts[types->first_tensor + i].shape, &shape);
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
  PvTensorInfo *info = &self->shapes->facts[pv_typing_get_tensor_id (self->typing, tensor)];
  PvShape held = pv_tensor_info_get_handle_shape (info, 0);

  if (info->dtype != PV_DTYPE_RESOURCE)
    {
      if (is_fed (self, tensor))
        return TRUE;
      return pv_sizes_apply (self->sizes, self->typing, tensor, &info->shape, error);
    }
  if (!info->handle_shape || !pv_typing_has_role (self->typing, tensor.node, PV_ROLE_INPUT))
    return TRUE;
  if (!pv_sizes_apply (self->sizes, self->typing, tensor, &held, error))
    return FALSE;
  pv_tensor_info_set_held (info, &held, self->shapes->arena);
  return TRUE;
}

static gboolean
apply_feed (PvShapes *self, const PvFeed *feed, GError **error)
{
  PvTensorInfo *info = &self->facts[pv_typing_get_tensor_id (self->typing, feed->at)];
  const PvTensor *tensor = feed->tensor;

  if (info->dtype == PV_DTYPE_UNKNOWN)
    info->dtype = tensor->dtype;
  if (info->dtype == tensor->dtype && pv_shape_merge (&info->shape, &tensor->shape))
    {
      pv_tensor_info_set_tensor (info, tensor, self->arena);
      if (feed->is_random)
        info->values = NULL;
      return TRUE;
    }

  return pv_node_fail (self->typing->graph->nodes[feed->at.node], error, PV_ERROR_SHAPE,
                       _ ("it is %s %s, but is fed %s %s"), pv_dtype_get_name (info->dtype),
                       PV_SHAPE_TEXT (&info->shape), pv_dtype_get_name (tensor->dtype),
                       PV_SHAPE_TEXT (&tensor->shape));
}

/* Infers the node, and then adds what the file and the user say of it. */
static gboolean
settle_node (const Inference *self, guint node, GError **error)
{
  guint n_sized = self->sizes ? self->typing->node_types[node].n_outputs : 0;
  guint n_feeds = self->feeds ? self->feeds->len : 0;

  if (!infer_node (self, node, error))
    return FALSE;
  apply_declared_shapes (self->shapes, node);

  for (guint port = 0; port < n_sized; port++)
    if (!apply_sizes (self, (PvEndpoint){ .node = node, .port = (int) port }, error))
      return FALSE;
  for (guint i = 0; i < n_feeds; i++)
    {
      const PvFeed *feed = &g_array_index (self->feeds, PvFeed, i);

      if (feed->at.node == node && !apply_feed (self->shapes, feed, error))
        return FALSE;
    }
  return TRUE;
}

static void
run_pass (const Inference *self)
{
  g_array_set_size (self->shapes->problems, 0);
  for (guint node = 0; node < self->typing->graph->n_nodes; node++)
    {
      g_autoptr (GError) error = NULL;

      settle_node (self, node, &error);
      if (error)
        pv_problems_add (self->shapes->problems, PV_PROBLEM_NODE, node, "%s", error->message);
    }
}

static gboolean
has_unsettled_loop (const PvShapes *self)
{
  const PvGraph *graph = self->typing->graph;

  if (!pv_graph_has_backward_edges (graph))
    return FALSE;
  for (const PvEdge *edge = graph->edges; edge < graph->edges + graph->n_edges; edge++)
    if (!pv_edge_is_control (edge) && pv_edge_is_loop_back (graph, edge))
      {
        const PvTensorInfo *assumed = pv_shapes_get (self, (PvEndpoint){ edge->to, 0 });
        const PvTensorInfo *found = pv_shapes_get (self, pv_edge_get_source (edge));

        if (found->shape.rank != PV_UNKNOWN && !pv_tensor_info_covers (assumed, found))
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
  self->shapes->facts = pv_arena_new0 (self->shapes->arena, PvTensorInfo, self->typing->n_tensors + 1);
  self->shapes->problems = pv_problems_new ();
  run_pass (self);
  while (self->pass < MAX_PASSES && has_unsettled_loop (self->shapes))
    {
      self->pass++;
      run_pass (self);
    }
  self->scratch = NULL;
}

const PvTensorInfo *
pv_infer_body (PvTyping *typing, const PvTensorInfo *arguments, guint n_arguments, PvCallees *callees,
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
