/* Writes the nodes of a step as statements. Folded nodes are written too: a run works them out as constants.
 */
#include "core/frameworks/tensorflow/run/pv-tf-writer.h"

static guint *
new_table (guint length)
{
  guint *table = g_new (guint, length + 1);

  for (guint i = 0; i < length; i++)
    table[i] = PV_NONE;
  return table;
}

gboolean
pv_writer_start (PvWriter *self, GError **error)
{
  guint culprit = PV_NONE;

  self->graph = self->typing->graph;
  self->values = new_table (self->typing->n_tensors);
  self->positions = new_table (self->graph->n_nodes);
  self->arrivals = g_hash_table_new (NULL, NULL);
  self->frames = pv_frames_new (self->typing, self->step, &culprit, error);
  if (!self->frames && self->optimised)
    self->script->node = culprit;
  return self->frames != NULL;
}

void
pv_writer_clear (PvWriter *self)
{
  g_clear_pointer (&self->frames, pv_frames_free);
  g_clear_pointer (&self->arrivals, g_hash_table_unref);
  g_clear_pointer (&self->positions, g_free);
  g_clear_pointer (&self->values, g_free);
}

/* The values of a twin serve only where they are sure to be there. */
static gboolean
can_share_twin (const PvWriter *self, guint node)
{
  PvEndpoint twin = pv_optimised_get_source (self->optimised, (PvEndpoint){ .node = node, .port = 0 });
  guint value = *pv_writer_locate (self, twin);

  if (value == PV_NONE)
    return FALSE;
  if (self->frames->by_node[twin.node] == PV_OUTER_FRAME
      && !pv_script_get_value (self->script, value)->can_be_dead)
    return TRUE;
  return self->frames->by_node[twin.node] == self->frames->by_node[node]
         && pv_graph_get_gate (self->graph, twin.node) == pv_graph_get_gate (self->graph, node);
}

/* What the consumers of a removed @node read in place of its output at @port. */
static guint
find_substitute (const PvWriter *self, guint node, guint port)
{
  PvEndpoint tensor = { .node = node, .port = (int) port };

  if (pv_optimised_get_fate (self->optimised, node) == PV_FATE_MERGED)
    return *pv_writer_locate (self, pv_optimised_get_source (self->optimised, tensor));
  return *pv_writer_locate (self, pv_edge_get_source (pv_graph_get_input (self->graph, node, port)));
}

/* Nothing is copied for such a node. But its outputs are still dead if what it waits for is. */
static void
write_removed (PvWriter *self, guint node)
{
  g_autoptr (GArray) awaited = pv_value_array_new ();

  pv_writer_list_awaited (self, node, awaited);
  for (guint port = 0; port < self->typing->node_types[node].n_outputs; port++)
    {
      guint value = find_substitute (self, node, port);
      PvStatement pass = {
        .kind = PV_STATEMENT_PASS, .in = { &value, 1 }, .awaited = PV_VALUES_OF (awaited), .n_out = 1
      };

      self->script->device = pv_script_get_value (self->script, value)->device;
      if (awaited->len > 0)
        value = pv_script_add (self->script, pass, NULL)->first_out;
      value = pv_script_dereference (self->script, value);
      pv_writer_give (self, (PvEndpoint){ .node = node, .port = (int) port }, value);
    }
}

static gboolean
is_removed (const PvWriter *self, guint node)
{
  PvFate fate = self->optimised ? pv_optimised_get_fate (self->optimised, node) : PV_FATE_KEPT;

  if (fate == PV_FATE_BYPASSED)
    return find_substitute (self, node, 0) != PV_NONE;
  return fate == PV_FATE_MERGED && can_share_twin (self, node);
}

static gboolean
refuse_op (const PvWriter *self, guint node, GError **error)
{
  return pv_node_fail (self->graph->nodes[node], error, PV_ERROR_UNSUPPORTED,
                       _ ("Placeviz cannot run this op, or not with these types or inputs"));
}

/* That of an If or a While may have any type. */
static gboolean
is_condition (const PvNode *node, guint input)
{
  return pv_node_has_flow_op (node, input == 0 ? "LoopCond" : "Switch");
}

/* The obstacles of a step are known before it is written, but not those within a function that stays whole.
 */
static gboolean
is_runnable (const PvWriter *self, guint node, const PvOp *op, const GArray *in)
{
  const PvNodeTypes *types = &self->typing->node_types[node];

  if (!pv_op_can_run (op) || !types->def || types->missing_attr || types->n_inputs != types->n_declared_inputs
      || types->n_outputs != types->n_declared_outputs)
    return FALSE;
  for (guint i = 0; i < in->len; i++)
    if (pv_script_get_value (self->script, g_array_index (in, guint, i))->dtype != types->inputs[i].dtype
        && !is_condition (self->graph->nodes[node], i))
      return FALSE;
  return pv_op_find_foreign_type (op, types) == PV_DTYPE_UNKNOWN;
}

static PvStatement
describe_op (const PvWriter *self, guint node, const PvOp *op)
{
  const PvNodeTypes *types = &self->typing->node_types[node];
  gboolean takes_list = types->n_inputs > 0 && types->inputs[0].dtype == PV_DTYPE_VARIANT;

  return (PvStatement){
    .kind = PV_STATEMENT_OP,
    .op = takes_list && op->for_lists ? op->for_lists : op,
    .written = self->graph->nodes[node],
    .restored = self->weights ? g_hash_table_lookup (self->weights, GUINT_TO_POINTER (node)) : NULL,
  };
}

/* A script's switch has its selector first. */
static PvStatement
describe_flow (const PvNode *node, GArray *in)
{
  guint *values = (guint *) in->data;

  if (pv_node_has_flow_op (node, "Switch") || pv_node_has_flow_op (node, "_SwitchN"))
    {
      guint data = values[0];

      values[0] = values[1];
      values[1] = data;
      return (PvStatement){ .kind = PV_STATEMENT_SWITCH,
                            .is_indexed = pv_node_has_flow_op (node, "_SwitchN") };
    }
  return (PvStatement){ .kind =
                            pv_node_has_flow_op (node, "Merge") ? PV_STATEMENT_MERGE : PV_STATEMENT_PASS };
}

static gboolean
write_op (PvWriter *self, guint node, GError **error)
{
  const PvNodeTypes *types = &self->typing->node_types[node];
  const PvOp *op = pv_graph_find_op (self->graph, self->graph->nodes[node]->op);
  g_autoptr (GArray) in = pv_writer_read_inputs (self, node, error);
  g_autoptr (GArray) awaited = pv_value_array_new ();
  PvStatement statement;

  if (!in)
    return FALSE;
  if (!is_runnable (self, node, op, in))
    return refuse_op (self, node, error);

  pv_writer_list_awaited (self, node, awaited);
  statement = op->is_flow ? describe_flow (self->graph->nodes[node], in) : describe_op (self, node, op);
  statement.in = PV_VALUES_OF (in);
  statement.awaited = PV_VALUES_OF (awaited);
  statement.n_out = types->n_outputs;
  pv_script_add (self->script, statement, types->outputs);
  pv_writer_conclude (self, node);
  return TRUE;
}

static gboolean
write_node (PvWriter *self, guint node, GError **error)
{
  gboolean is_argument = !self->optimised && pv_typing_has_role (self->typing, node, PV_ROLE_INPUT)
                         && *pv_writer_locate (self, (PvEndpoint){ .node = node }) != PV_NONE;

  if (is_argument || pv_writer_is_part_of_loop (self, node))
    return TRUE;

  pv_writer_turn_to (self, node);
  if (pv_writer_is_call (self, node))
    return pv_writer_write_call (self, node, error);
  if (is_removed (self, node))
    {
      write_removed (self, node);
      return TRUE;
    }
  if (!write_op (self, node, error))
    return FALSE;
  return !g_str_equal (self->graph->nodes[node]->op, "LoopCond") || pv_writer_write_test (self, node, error);
}

gboolean
pv_writer_write_frame (PvWriter *self, guint frame, GError **error)
{
  const GArray *members = self->frames->members->pdata[frame];

  for (guint i = 0; i < members->len; i++)
    {
      PvMember member = g_array_index (members, PvMember, i);

      if (!(member.is_loop ? pv_writer_write_loop (self, member.index, error)
                           : write_node (self, member.index, error)))
        return FALSE;
    }
  return TRUE;
}

static gboolean
is_read (const PvWriter *self, PvEndpoint tensor, const GArray *fetches)
{
  PvEdgeList out = pv_graph_get_out_edges (self->graph, tensor.node);

  for (guint i = 0; i < out.n; i++)
    if (out.items[i]->output == tensor.port && self->step->runs[out.items[i]->to])
      return TRUE;
  for (guint i = 0; fetches && i < fetches->len; i++)
    if (pv_endpoint_equal (g_array_index (fetches, PvFetch, i).tensor, tensor))
      return TRUE;
  return FALSE;
}

static void
write_feed (PvWriter *self, const PvFeed *feed)
{
  PvSlot type = { .dtype = feed->tensor->dtype };

  pv_writer_turn_to (self, feed->at.node);
  pv_writer_give (self, feed->at,
                  pv_script_add (self->script,
                                 (PvStatement){ .kind = PV_STATEMENT_FEED, .n_out = 1, .feed = *feed }, &type)
                      ->first_out);
}

static const char *
find_fault_of_fetch (const PvWriter *self, PvEndpoint tensor)
{
  PvDType dtype = pv_typing_get_output (self->typing, tensor)->dtype;

  if (dtype == PV_DTYPE_RESOURCE)
    return _ ("a handle has no value to fetch; fetch a ReadVariableOp of it");
  if (dtype == PV_DTYPE_VARIANT)
    return _ ("a list has no value to fetch; fetch a TensorListStack of it");
  if (*pv_writer_locate (self, tensor) == PV_NONE || self->frames->by_node[tensor.node] != PV_OUTER_FRAME)
    return _ ("it has another value in each turn of its loop; fetch a result of the loop");
  return NULL;
}

static gboolean
write_fetch (PvWriter *self, const PvFetch *fetch, GError **error)
{
  const char *fault = find_fault_of_fetch (self, fetch->tensor);
  guint value;

  self->script->node = fetch->tensor.node;
  self->script->device = fetch->device;
  if (fault)
    return pv_node_fail (self->graph->nodes[fetch->tensor.node], error, PV_ERROR_UNSUPPORTED, "%s", fault);

  value = pv_writer_bring (self, *pv_writer_locate (self, fetch->tensor), fetch->tensor);
  pv_script_add_fetch (self->script, value);
  return TRUE;
}

static gboolean
write_step (PvWriter *self, const GArray *fetches, GError **error)
{
  if (!pv_writer_start (self, error))
    return FALSE;
  for (guint i = 0; i < self->step->feeds->len; i++)
    if (is_read (self, g_array_index (self->step->feeds, PvFeed, i).at, fetches))
      write_feed (self, &g_array_index (self->step->feeds, PvFeed, i));
  if (!pv_writer_write_frame (self, PV_OUTER_FRAME, error))
    return FALSE;
  for (guint i = 0; fetches && i < fetches->len; i++)
    if (!write_fetch (self, &g_array_index (fetches, PvFetch, i), error))
      return FALSE;
  return TRUE;
}

PvScript *
pv_tf_write_script (const PvOptimised *step, const GArray *fetches, GHashTable *weights, guint *culprit,
                    GError **error)
{
  g_autoptr (PvScript) script = pv_script_new ();
  g_auto (PvWriter) self = {
    .script = script,
    .library = step->placement->typing->graph,
    .typing = step->placement->typing,
    .step = step->step,
    .optimised = step,
    .weights = weights,
  };

  if (!write_step (&self, fetches, error))
    {
      *culprit = script->node;
      return NULL;
    }
  pv_script_finish (script);
  return g_steal_pointer (&script);
}
