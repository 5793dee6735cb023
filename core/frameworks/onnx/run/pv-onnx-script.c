/* Writes the nodes of a model as statements. Folded nodes are written too: a run works them out as constants.
 */
#include "core/frameworks/onnx/run/pv-onnx-script.h"

#include "core/frameworks/onnx/ops/pv-onnx-ops.h"
#include "core/frameworks/onnx/run/pv-onnx-writer.h"

/* Before this, an op broadcast only where an attribute said so. */
#define OLDEST_OPSET 7

static gboolean
measures (const PvNode *node)
{
  return g_str_equal (node->op, "Shape") || g_str_equal (node->op, "Size");
}

/* Lowerings count on inputs of one type parameter having one type. */
static gboolean
check_types (const PvOnnxWriter *self, guint node, GError **error)
{
  const PvOnnxSignature *signature = &self->facts->nodes[node].signature;
  const PvSlot *types = self->typing->node_types[node].inputs;

  for (guint i = 1; i < signature->n_inputs; i++)
    for (guint earlier = 0; earlier < MIN (i, signature->schema->inputs.n); earlier++)
      {
        const PvOnnxSlot *one = pv_onnx_slots_find (signature->schema->inputs, earlier);
        const PvOnnxSlot *other = pv_onnx_slots_find (signature->schema->inputs, i);

        if (!signature->inputs[i] || !signature->inputs[earlier] || types[i].dtype == types[earlier].dtype)
          continue;
        if (other && other->arity != PV_ONNX_MIXED && g_str_equal (one->type, other->type))
          return pv_node_fail (self->graph->nodes[node], error, PV_ERROR_SHAPE,
                               _ ("its inputs %u and %u must have one type, not %s and %s"), earlier, i,
                               pv_dtype_get_name (types[earlier].dtype), pv_dtype_get_name (types[i].dtype));
      }
  return TRUE;
}

static gboolean
check_op (const PvOnnxWriter *self, guint node, GError **error)
{
  const PvOnnxNodeFacts *facts = &self->facts->nodes[node];
  const PvNodeTypes *types = &self->typing->node_types[node];

  if (g_str_equal (facts->domain, PV_ONNX_DEFAULT_DOMAIN) && facts->opset < OLDEST_OPSET
      && pv_node_get_int (self->graph->nodes[node], "broadcast", 0))
    return pv_node_fail (self->graph->nodes[node], error, PV_ERROR_UNSUPPORTED,
                         _ ("Placeviz does not run the broadcasting of opsets before %d"), OLDEST_OPSET);
  if (types->n_inputs != types->n_declared_inputs
      || self->graph->nodes[node]->n_data_inputs != types->n_inputs)
    return pv_node_fail (self->graph->nodes[node], error, PV_ERROR_SHAPE, _ ("it cannot have %u inputs"),
                         self->graph->nodes[node]->n_data_inputs);

  for (guint port = 0; port < types->n_outputs; port++)
    if (types->outputs[port].dtype == PV_DTYPE_UNKNOWN
        && pv_node_get_output_name (self->graph->nodes[node], (int) port))
      return pv_node_fail (self->graph->nodes[node], error, PV_ERROR_UNSUPPORTED,
                           _ ("the type of its output %u is not known"), port);
  return check_types (self, node, error);
}

/* A shape is known on the host. A Cast that ONNX Runtime removes must not make a copy. */
static guint
find_device (const PvOnnxWriter *self, guint node)
{
  const PvEdge *edge = pv_graph_get_input (self->graph, node, 0);
  guint value = edge && !pv_edge_is_control (edge)
                    ? self->values[pv_typing_get_tensor_id (self->typing, pv_edge_get_source (edge))]
                    : PV_NONE;

  if (measures (self->graph->nodes[node]))
    return self->host;
  if (pv_optimised_get_fate (self->step, node) == PV_FATE_BYPASSED && value != PV_NONE)
    return pv_script_get_value (self->script, value)->device;
  return self->step->placement->devices[node];
}

/* No kernel reads the elements of an input that only decides shapes, nor does an op of the host. */
static gboolean
is_read_on_device (const PvStatement *statement, guint input)
{
  PvOpContext context = { .op = statement->op, .n_in = statement->in.n };

  return !measures (statement->written) && !statement->op->run && !pv_op_needs_input (&context, input);
}

static gboolean
write_op (PvOnnxWriter *self, guint node, GError **error)
{
  const PvNodeTypes *types = &self->typing->node_types[node];
  g_autofree guint *in = g_new (guint, types->n_inputs + 1);
  PvStatement statement = {
    .kind = PV_STATEMENT_OP,
    .in = { .items = in, .n = types->n_inputs },
    .n_out = types->n_outputs,
    .op = pv_graph_find_op (self->graph, types->def->name),
    .written = self->graph->nodes[node],
  };
  guint first;

  self->script->device = find_device (self, node);
  for (guint i = 0; i < types->n_inputs; i++)
    if (!pv_onnx_writer_read (
            self, node, i, is_read_on_device (&statement, i) ? self->script->device : PV_NONE, &in[i], error))
      return FALSE;

  first = pv_script_add (self->script, statement, types->outputs)->first_out;
  for (guint port = 0; port < types->n_outputs; port++)
    pv_onnx_writer_give (self, node, port, first + port);
  return TRUE;
}

static gboolean
write_node (PvOnnxWriter *self, guint node, GError **error)
{
  pv_onnx_writer_turn_to (self, node);
  if (!check_op (self, node, error))
    return FALSE;
  if (pv_graph_find_op (self->graph, self->typing->node_types[node].def->name)->is_flow)
    return pv_onnx_writer_write_flow (self, node, error);
  return write_op (self, node, error);
}

/* What comes after its owner gives that nothing. */
gboolean
pv_onnx_writer_write_graph (PvOnnxWriter *self, guint graph, GError **error)
{
  const GArray *members = self->members->pdata[graph];

  for (guint i = 0; i < members->len; i++)
    {
      guint node = g_array_index (members, guint, i);

      if (node < self->facts->owners[graph] && self->facts->nodes[node].kind == PV_ONNX_NODE_OP
          && !write_node (self, node, error))
        return FALSE;
    }
  return TRUE;
}

static void
write_feed (PvOnnxWriter *self, const PvFeed *feed)
{
  PvSlot type = { .dtype = feed->tensor->dtype };
  PvStatement statement = { .kind = PV_STATEMENT_FEED, .n_out = 1, .feed = *feed };

  pv_onnx_writer_turn_to (self, feed->at.node);
  self->values[pv_typing_get_tensor_id (self->typing, feed->at)] =
      pv_script_add (self->script, statement, &type)->first_out;
}

static gboolean
write_fetch (PvOnnxWriter *self, const PvFetch *fetch, GError **error)
{
  const PvNode *node = self->graph->nodes[fetch->tensor.node];
  guint value;

  self->script->node = fetch->tensor.node;
  self->script->device = fetch->device;
  if (self->facts->nodes[fetch->tensor.node].graph != PV_ONNX_MAIN_GRAPH)
    return pv_node_fail (node, error, PV_ERROR_UNSUPPORTED,
                         _ ("it lies in a subgraph; fetch a result of the node that owns that"));

  value = pv_onnx_writer_bring (self, fetch->tensor, fetch->device);
  if (value == PV_NONE || !pv_dtype_is_in (pv_script_get_value (self->script, value)->dtype, PV_ANY_MOVABLE))
    return pv_node_fail (node, error, PV_ERROR_UNSUPPORTED, _ ("it has no value to fetch"));

  pv_script_add_fetch (self->script, value);
  return TRUE;
}

static gboolean
write_step (PvOnnxWriter *self, const GArray *fetches, GError **error)
{
  const GArray *feeds = self->step->step->feeds;

  for (guint i = 0; i < feeds->len; i++)
    write_feed (self, &g_array_index (feeds, PvFeed, i));
  if (!pv_onnx_writer_write_graph (self, PV_ONNX_MAIN_GRAPH, error))
    return FALSE;
  for (guint i = 0; fetches && i < fetches->len; i++)
    if (!write_fetch (self, &g_array_index (fetches, PvFetch, i), error))
      return FALSE;
  return TRUE;
}

static void
fill_tables (PvOnnxWriter *self)
{
  GArray *copied_reads = self->step->placement->copied_reads;

  for (guint tensor = 0; tensor < self->typing->n_tensors; tensor++)
    self->values[tensor] = PV_NONE;

  for (guint i = 0; i < copied_reads->len; i++)
    {
      PvCopiedRead *copied = &g_array_index (copied_reads, PvCopiedRead, i);

      g_hash_table_insert (self->copied_reads, (gpointer) copied->edge, copied);
    }

  for (guint graph = 0; graph < self->facts->n_graphs; graph++)
    g_ptr_array_add (self->members, g_array_new (FALSE, FALSE, sizeof (guint)));
  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (self->step->step->runs[node] || self->facts->nodes[node].kind == PV_ONNX_NODE_INPUT)
      g_array_append_val (self->members->pdata[self->facts->nodes[node].graph], node);
}

PvScript *
pv_onnx_write_script (const PvOptimised *step, const GArray *fetches, GHashTable *weights, guint *culprit,
                      GError **error)
{
  const PvTyping *typing = step->placement->typing;
  g_autoptr (PvScript) script = pv_script_new ();
  g_autofree guint *values = g_new (guint, typing->n_tensors + 1);
  g_autoptr (GHashTable) arrivals = g_hash_table_new (NULL, NULL);
  g_autoptr (GHashTable) copied_reads = g_hash_table_new (NULL, NULL);
  g_autoptr (GPtrArray) members = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  PvOnnxWriter self = {
    .script = script,
    .step = step,
    .typing = typing,
    .graph = typing->graph,
    .facts = pv_onnx_get_facts (typing),
    .weights = weights,
    .host = pv_onnx_get_outcome (step->placement)->host,
    .values = values,
    .arrivals = arrivals,
    .copied_reads = copied_reads,
    .members = members,
  };

  fill_tables (&self);
  if (!write_step (&self, fetches, error))
    {
      *culprit = script->node;
      return NULL;
    }
  pv_script_finish (script);
  return g_steal_pointer (&script);
}
