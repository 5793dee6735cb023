#include "core/ops/pv-shapes.h"

const PvFact *
pv_shapes_get (const PvShapes *self, PvEndpoint tensor)
{
  return &self->facts[pv_typing_get_tensor_id (self->typing, tensor)];
}

gint64
pv_shapes_get_bytes (const PvShapes *self, PvEndpoint tensor)
{
  const PvFact *fact = pv_shapes_get (self, tensor);

  return pv_shape_bytes (&fact->shape, fact->dtype);
}

PvCall
pv_shapes_get_call (const PvShapes *self, guint node, GPtrArray *scratch)
{
  const PvGraph *graph = self->typing->graph;
  const PvSignature *signature = &self->typing->signatures[node];
  PvEdgeList in = pv_graph_get_in_edges (graph, node);

  g_ptr_array_set_size (scratch, 0);
  for (guint i = 0; i < in.n && !pv_edge_is_control (in.items[i]); i++)
    g_ptr_array_add (scratch, (gpointer) pv_shapes_get (self, pv_edge_get_source (in.items[i])));

  return (PvCall){
    .op = signature->def ? pv_op_find (signature->def->name) : NULL,
    .node = graph->nodes[node],
    .in = (const PvFact *const *) scratch->pdata,
    .out = &self->facts[signature->first_tensor],
    .n_in = scratch->len,
    .n_out = signature->n_outputs,
  };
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
infer_node (PvShapes *self, guint node, GPtrArray *scratch, GError **error)
{
  PvCall call;

  if (!self->typing->signatures[node].def)
    return TRUE;
  if (!check_inputs (self->typing, node, error))
    return FALSE;

  call = pv_shapes_get_call (self, node, scratch);
  return !call.op || call.op->infer (&call, error);
}

/* What the file says fills the gaps. It can be out of date, so it never overrules what we worked out. */
static void
apply_declared_shapes (PvShapes *self, guint node)
{
  const PvSignature *signature = &self->typing->signatures[node];
  const PvValue *declared =
      pv_node_get_attr_of_kind (self->typing->graph->nodes[node], PV_DECLARED_SHAPES_ATTR, PV_VALUE_LIST);

  for (guint i = 0; declared && i < MIN (declared->length, signature->n_outputs); i++)
    if (declared->items[i].kind == PV_VALUE_SHAPE)
      pv_shape_merge (&self->facts[signature->first_tensor + i].shape, declared->items[i].shape);
}

static gboolean
apply_feed (PvShapes *self, const PvFeed *feed, GError **error)
{
  PvFact *fact = &self->facts[pv_typing_get_tensor_id (self->typing, feed->at)];
  const PvTensor *tensor = feed->tensor;

  if (fact->dtype == PV_DTYPE_UNKNOWN)
    fact->dtype = tensor->dtype;
  if (fact->dtype == tensor->dtype && pv_shape_merge (&fact->shape, &tensor->shape))
    return TRUE;

  return pv_node_fail (self->typing->graph->nodes[feed->at.node], error, PV_ERROR_SHAPE,
                       _ ("it is %s %s, but is fed %s %s"), pv_dtype_get_name (fact->dtype),
                       PV_SHAPE_TEXT (&fact->shape), pv_dtype_get_name (tensor->dtype),
                       PV_SHAPE_TEXT (&tensor->shape));
}

static void
start_facts (PvShapes *self)
{
  for (guint node = 0; node < self->typing->graph->n_nodes; node++)
    {
      const PvSignature *signature = &self->typing->signatures[node];

      for (guint i = 0; i < signature->n_outputs; i++)
        self->facts[signature->first_tensor + i] =
            (PvFact){ .dtype = signature->outputs[i].dtype, .shape = PV_SHAPE_UNKNOWN };
    }
}

PvShapes *
pv_shapes_new (PvTyping *typing, const GArray *feeds)
{
  g_autoptr (GPtrArray) scratch = g_ptr_array_new ();
  PvShapes *self = g_atomic_rc_box_new0 (PvShapes);

  self->typing = pv_typing_ref (typing);
  self->facts = g_new0 (PvFact, typing->n_tensors + 1);
  self->problems = pv_problems_new ();
  start_facts (self);

  for (guint node = 0; node < typing->graph->n_nodes; node++)
    {
      g_autoptr (GError) error = NULL;

      if (infer_node (self, node, scratch, &error))
        apply_declared_shapes (self, node);
      for (guint i = 0; feeds && i < feeds->len && !error; i++)
        if (g_array_index (feeds, PvFeed, i).at.node == node)
          apply_feed (self, &g_array_index (feeds, PvFeed, i), &error);
      if (error)
        pv_problems_add (self->problems, PV_PROBLEM_NODE, node, "%s", error->message);
    }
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
  g_free (self->facts);
  pv_typing_unref (self->typing);
}

void
pv_shapes_unref (PvShapes *self)
{
  g_atomic_rc_box_release_full (self, clear);
}
