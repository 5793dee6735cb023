/* If, Loop and Scan, in the terms of a script. What a loop does beside its body is written with ONNX's own
 * ops. */
#include "core/frameworks/onnx/run/pv-onnx-writer.h"

/* A Loop has a count and a condition before the values that it carries, and its body gives a condition first.
 */
#define N_LOOP_CONTROLS 2

/* The first of the values that go round. The carried ones follow, and then a sequence for each scanned
 * output. */
enum
{
  TURN,
  CONDITION,
  FIRST_CARRIED,
};

#define INT_ATTR(key, number)                                      \
  {                                                                \
    .name = (key), .value = {.kind = PV_VALUE_INT, .i = (number) } \
  }
#define TWO_VALUES(a, b) ((PvValueList){ .items = (const guint[]){ a, b }, .n = 2 })

/* A Loop or a Scan. */
typedef struct
{
  PvOnnxWriter *writer;
  guint owner;
  const PvNode *node;
  guint body;
  gboolean is_scan;
  guint n_inputs;      /* its own */
  guint first_carried; /* among its inputs */
  guint first_result;  /* the input that has the next value of that */
  guint n_carried;
  guint n_stacked;
  guint limit;       /* the value with the most turns; PV_NONE if there is none */
  GArray *variables; /* the values that go round, as they are at the statement being written */
} Loop;

static PvDType
get_dtype (const PvOnnxWriter *self, guint value)
{
  return pv_script_get_value (self->script, value)->dtype;
}

static guint
get_device (const PvOnnxWriter *self, guint value)
{
  return pv_script_get_value (self->script, value)->device;
}

static gboolean
refuse (const PvOnnxWriter *self, guint owner, GError **error)
{
  return pv_node_fail (self->graph->nodes[owner], error, PV_ERROR_SHAPE,
                       _ ("its subgraphs do not suit its inputs and outputs"));
}

/* The subgraph that @owner has in @attr; the main graph if it has none, or one without nodes. */
static guint
find_subgraph (const PvOnnxWriter *self, guint owner, const char *attr)
{
  g_autofree char *ending = g_strconcat ("/", attr, NULL);

  for (guint graph = 1; graph < self->facts->n_graphs; graph++)
    {
      const GArray *members = self->members->pdata[graph];
      const PvNode *first = members->len > 0 ? self->graph->nodes[g_array_index (members, guint, 0)] : NULL;

      if (first && self->facts->owners[graph] == owner
          && g_str_has_suffix (pv_node_get_string (first, PV_ONNX_BODY_ATTR, ""), ending))
        return graph;
    }
  return PV_ONNX_MAIN_GRAPH;
}

static gboolean
write_subgraph (PvOnnxWriter *self, guint owner, guint graph, GError **error)
{
  if (graph != PV_ONNX_MAIN_GRAPH && !pv_onnx_writer_write_graph (self, graph, error))
    return FALSE;
  pv_onnx_writer_turn_to (self, owner);
  return TRUE;
}

/* As pv_onnx_writer_read(), for an input that has to be there, and to be of @dtype unless that is unknown. */
static gboolean
read_required (PvOnnxWriter *self, guint owner, guint input, guint device, PvDType dtype, guint *value,
               GError **error)
{
  if (!pv_onnx_writer_read (self, owner, input, device, value, error))
    return FALSE;
  if (*value == PV_NONE || (dtype != PV_DTYPE_UNKNOWN && get_dtype (self, *value) != dtype))
    return refuse (self, owner, error);
  return TRUE;
}

/* Sets @value to the one element of an @input, as a scalar on the host. */
static gboolean
read_control (PvOnnxWriter *self, guint owner, guint input, PvDType dtype, guint *value, GError **error)
{
  static const PvAttr to_scalar[] = { { .name = "shape", .value.kind = PV_VALUE_LIST }, { 0 } };

  self->script->device = self->host;
  if (!read_required (self, owner, input, self->host, dtype, value, error))
    return FALSE;
  *value = pv_onnx_writer_add_op (self, "Reshape", to_scalar, PV_ONE_VALUE (*value), dtype);
  return TRUE;
}

/* Sets @results to values that live only if the script's pivot does. They are the inputs of @owner from
 * @first on. */
static gboolean
write_branch (PvOnnxWriter *self, guint owner, const char *attr, guint first, guint *results, GError **error)
{
  const PvNodeTypes *types = &self->typing->node_types[owner];
  guint start = self->script->statements->len;

  if (!write_subgraph (self, owner, find_subgraph (self, owner, attr), error))
    return FALSE;

  for (guint port = 0; port < types->n_outputs; port++)
    {
      PvStatement pass = { .kind = PV_STATEMENT_PASS, .in = { .items = &results[port], .n = 1 }, .n_out = 1 };

      if (!read_required (self, owner, first + port, self->script->device, types->outputs[port].dtype,
                          &results[port], error))
        return FALSE;
      results[port] = pv_script_add (self->script, pass, NULL)->first_out;
    }
  pv_onnx_writer_forget (self, start);
  return TRUE;
}

static gboolean
write_if (PvOnnxWriter *self, guint owner, GError **error)
{
  static const PvSlot news[2] = { 0 };
  const PvNodeTypes *types = &self->typing->node_types[owner];
  guint n_results = (types->n_inputs - 1) / 2;
  g_autofree guint *if_true = g_new (guint, types->n_outputs);
  g_autofree guint *if_false = g_new (guint, types->n_outputs);
  guint outer_pivot = self->script->pivot;
  guint condition;
  guint ways;

  if (n_results < types->n_outputs)
    return refuse (self, owner, error);
  if (!read_control (self, owner, 0, PV_DTYPE_BOOL, &condition, error))
    return FALSE;
  ways = pv_script_add (
             self->script,
             (PvStatement){ .kind = PV_STATEMENT_SWITCH, .in = PV_ONE_VALUE (condition), .n_out = 2 }, news)
             ->first_out;

  self->script->pivot = ways + TRUE;
  if (!write_branch (self, owner, "then_branch", 1, if_true, error))
    return FALSE;
  self->script->pivot = ways + FALSE;
  if (!write_branch (self, owner, "else_branch", 1 + n_results, if_false, error))
    return FALSE;
  self->script->pivot = outer_pivot;

  for (guint port = 0; port < types->n_outputs; port++)
    {
      PvStatement merge = { .kind = PV_STATEMENT_MERGE,
                            .in = TWO_VALUES (if_true[port], if_false[port]),
                            .n_out = 1 };

      pv_onnx_writer_give (self, owner, port, pv_script_add (self->script, merge, NULL)->first_out);
    }
  return TRUE;
}

static guint *
locate (const Loop *self, guint variable)
{
  return &g_array_index (self->variables, guint, variable);
}

/* NULL if @input has none. */
static const PvEdge *
find_edge (const PvOnnxWriter *self, guint node, guint input)
{
  const PvEdge *edge = pv_graph_get_input (self->graph, node, input);

  return edge && !pv_edge_is_control (edge) ? edge : NULL;
}

static gboolean
have_one_source (const PvEdge *a, const PvEdge *b)
{
  return a && b && pv_endpoint_equal (pv_edge_get_source (a), pv_edge_get_source (b));
}

/* The input of the body that stands for that @input of the loop; PV_NONE if there is none. It reads the same
 * tensor, and those that share a tensor are in order. */
static guint
find_body_input (const Loop *self, guint input)
{
  const PvOnnxWriter *writer = self->writer;
  const GArray *members = writer->members->pdata[self->body];
  const PvEdge *handed = find_edge (writer, self->owner, input);
  guint n_earlier = 0;

  for (guint i = self->first_carried; i < input; i++)
    n_earlier += have_one_source (handed, find_edge (writer, self->owner, i)) ? 1 : 0;

  for (guint i = 0; i < members->len; i++)
    {
      guint node = g_array_index (members, guint, i);

      if (writer->facts->nodes[node].kind == PV_ONNX_NODE_INPUT
          && have_one_source (handed, find_edge (writer, node, 0)) && n_earlier-- == 0)
        return node;
    }
  return PV_NONE;
}

static gint64
get_scan_attr (const Loop *self, const char *name, guint index)
{
  return pv_onnx_node_get_int_at (self->node, name, index, 0);
}

static gboolean
read_scan_length (Loop *self, GError **error)
{
  PvOnnxWriter *writer = self->writer;
  guint shape;
  guint axis;

  if (!read_required (writer, self->owner, self->n_carried, PV_NONE, PV_DTYPE_UNKNOWN, &shape, error))
    return FALSE;
  shape = pv_onnx_writer_add_op (writer, "Shape", NULL, PV_ONE_VALUE (shape), PV_DTYPE_INT64);
  axis =
      pv_onnx_writer_add_scalar (writer, PV_DTYPE_INT64, (double) get_scan_attr (self, "scan_input_axes", 0));
  self->limit = pv_onnx_writer_add_op (writer, "Gather", NULL, TWO_VALUES (shape, axis), PV_DTYPE_INT64);
  return TRUE;
}

static gboolean
start_controls (Loop *self, GError **error)
{
  PvOnnxWriter *writer = self->writer;

  writer->script->device = writer->host;
  *locate (self, TURN) = pv_onnx_writer_add_scalar (writer, PV_DTYPE_INT64, 0);
  *locate (self, CONDITION) = pv_onnx_writer_add_scalar (writer, PV_DTYPE_BOOL, TRUE);
  if (self->is_scan)
    return read_scan_length (self, error);

  if (find_edge (writer, self->owner, 0)
      && !read_control (writer, self->owner, 0, PV_DTYPE_INT64, &self->limit, error))
    return FALSE;
  return !find_edge (writer, self->owner, 1)
         || read_control (writer, self->owner, 1, PV_DTYPE_BOOL, locate (self, CONDITION), error);
}

/* Each carried value stays on the device on which the body reads it. */
static gboolean
start_variables (Loop *self, GError **error)
{
  PvOnnxWriter *writer = self->writer;

  for (guint i = 0; i < self->n_carried; i++)
    {
      guint reader = find_body_input (self, self->first_carried + i);

      if (reader == PV_NONE)
        return refuse (writer, self->owner, error);
      if (!read_required (writer, self->owner, self->first_carried + i,
                          writer->step->placement->devices[reader], PV_DTYPE_UNKNOWN,
                          locate (self, FIRST_CARRIED + i), error))
        return FALSE;
    }

  pv_onnx_writer_turn_to (writer, self->owner);
  for (guint i = FIRST_CARRIED + self->n_carried; i < self->variables->len; i++)
    *locate (self, i) =
        pv_onnx_writer_add_op (writer, "SequenceEmpty", NULL, (PvValueList){ 0 }, PV_DTYPE_VARIANT);
  return TRUE;
}

/* What the body reads from outside is brought to it once, and not in each turn. */
static void
bring_captured (const Loop *self)
{
  PvOnnxWriter *writer = self->writer;
  const GArray *members = writer->members->pdata[self->body];

  for (guint i = 0; i < members->len; i++)
    {
      guint node = g_array_index (members, guint, i);
      PvEdgeList in = pv_graph_get_in_edges (writer->graph, node);

      for (guint k = 0; k < in.n && writer->facts->nodes[node].kind == PV_ONNX_NODE_OP; k++)
        if (!pv_edge_is_control (in.items[k])
            && writer->facts->nodes[in.items[k]->from].kind != PV_ONNX_NODE_INITIALISER
            && !g_hash_table_contains (writer->copied_reads, in.items[k]))
          pv_onnx_writer_bring (writer, pv_edge_get_source (in.items[k]),
                                writer->step->placement->devices[node]);
    }
}

/* Returns the first of the values that the loop leaves, which are the variables from FIRST_CARRIED on. */
static guint
write_test (const Loop *self)
{
  PvOnnxWriter *writer = self->writer;
  g_autoptr (GArray) in = g_array_copy (self->variables);
  guint goes_on = *locate (self, CONDITION);

  writer->script->device = writer->host;
  if (self->limit != PV_NONE)
    {
      guint has_turns = pv_onnx_writer_add_op (writer, "Less", NULL,
                                               TWO_VALUES (*locate (self, TURN), self->limit), PV_DTYPE_BOOL);

      goes_on = pv_onnx_writer_add_op (writer, "And", NULL, TWO_VALUES (goes_on, has_turns), PV_DTYPE_BOOL);
    }
  g_array_remove_range (in, 0, FIRST_CARRIED);
  g_array_prepend_val (in, goes_on);
  return pv_script_add_test (writer->script, PV_VALUES_OF (in));
}

/* Gives the body the slice of this turn of the scanned input with that @index. */
static gboolean
hand_in_slice (const Loop *self, guint index, GError **error)
{
  PvOnnxWriter *writer = self->writer;
  const PvAttr along[] = { INT_ATTR ("axis", get_scan_attr (self, "scan_input_axes", index)), { 0 } };
  guint reader = find_body_input (self, self->n_carried + index);
  guint position = *locate (self, TURN);
  guint whole;

  if (reader == PV_NONE)
    return refuse (writer, self->owner, error);

  pv_onnx_writer_turn_to (writer, reader);
  if (!read_required (writer, self->owner, self->n_carried + index, writer->script->device, PV_DTYPE_UNKNOWN,
                      &whole, error))
    return FALSE;

  /* That is -1 - turn, which counts from the end. */
  position = pv_onnx_writer_move (writer, position, writer->script->device);
  if (get_scan_attr (self, "scan_input_directions", index))
    position = pv_onnx_writer_add_op (writer, "BitwiseNot", NULL, PV_ONE_VALUE (position), PV_DTYPE_INT64);
  pv_onnx_writer_give (writer, reader, 0,
                       pv_onnx_writer_add_op (writer, "Gather", along, TWO_VALUES (whole, position),
                                              get_dtype (writer, whole)));
  return TRUE;
}

/* The inputs of a Loop's body that read nothing are the turn and the condition. */
static gboolean
hand_in (const Loop *self, GError **error)
{
  PvOnnxWriter *writer = self->writer;
  const GArray *members = writer->members->pdata[self->body];

  for (guint i = 0; i < members->len; i++)
    {
      guint node = g_array_index (members, guint, i);
      PvDType dtype = writer->typing->node_types[node].outputs[0].dtype;

      if (writer->facts->nodes[node].kind != PV_ONNX_NODE_INPUT || find_edge (writer, node, 0))
        continue;
      if (dtype != PV_DTYPE_BOOL && dtype != PV_DTYPE_INT64)
        return refuse (writer, self->owner, error);
      pv_onnx_writer_give (writer, node, 0, *locate (self, dtype == PV_DTYPE_BOOL ? CONDITION : TURN));
    }

  for (guint i = 0; i < self->n_carried; i++)
    pv_onnx_writer_give (writer, find_body_input (self, self->first_carried + i), 0,
                         *locate (self, FIRST_CARRIED + i));
  for (guint i = 0; self->is_scan && self->n_carried + i < self->n_inputs; i++)
    if (!hand_in_slice (self, i, error))
      return FALSE;
  return TRUE;
}

static gboolean
append_turn (const Loop *self, guint index, GError **error)
{
  PvOnnxWriter *writer = self->writer;
  guint *sequence = locate (self, FIRST_CARRIED + self->n_carried + index);
  PvDType dtype = writer->typing->node_types[self->owner].outputs[self->n_carried + index].dtype;
  guint in[] = { *sequence, PV_NONE, PV_NONE };

  if (!read_required (writer, self->owner, self->first_result + self->n_carried + index, PV_NONE, dtype,
                      &in[1], error))
    return FALSE;
  if (get_scan_attr (self, "scan_output_directions", index))
    in[2] = pv_onnx_writer_add_scalar (writer, PV_DTYPE_INT64, 0);
  *sequence = pv_onnx_writer_add_op (writer, "SequenceInsert", NULL,
                                     (PvValueList){ .items = in, .n = G_N_ELEMENTS (in) }, PV_DTYPE_VARIANT);
  return TRUE;
}

/* Sets the variables to their values for the next turn. */
static gboolean
advance (const Loop *self, GError **error)
{
  PvOnnxWriter *writer = self->writer;
  guint one;

  writer->script->device = writer->host;
  one = pv_onnx_writer_add_scalar (writer, PV_DTYPE_INT64, 1);
  *locate (self, TURN) =
      pv_onnx_writer_add_op (writer, "Add", NULL, TWO_VALUES (*locate (self, TURN), one), PV_DTYPE_INT64);
  if (!self->is_scan
      && !read_control (writer, self->owner, self->n_inputs, PV_DTYPE_BOOL, locate (self, CONDITION), error))
    return FALSE;

  pv_onnx_writer_turn_to (writer, self->owner);
  for (guint i = 0; i < self->n_carried; i++)
    {
      guint *value = locate (self, FIRST_CARRIED + i);

      if (!read_required (writer, self->owner, self->first_result + i, get_device (writer, *value),
                          get_dtype (writer, *value), value, error))
        return FALSE;
    }
  for (guint i = 0; i < self->n_stacked; i++)
    if (!append_turn (self, i, error))
      return FALSE;
  return TRUE;
}

static gboolean
give_results (const Loop *self, guint first, GError **error)
{
  PvOnnxWriter *writer = self->writer;
  const PvNodeTypes *types = &writer->typing->node_types[self->owner];

  for (guint port = 0; port < types->n_outputs; port++)
    {
      const PvAttr stacking[] = { INT_ATTR ("axis",
                                            get_scan_attr (self, "scan_output_axes", port - self->n_carried)),
                                  INT_ATTR ("new_axis", 1),
                                  { 0 } };
      guint value = first + port;

      if (port >= self->n_carried)
        value = pv_onnx_writer_add_op (writer, "ConcatFromSequence", stacking, PV_ONE_VALUE (value),
                                       types->outputs[port].dtype);
      else if (get_dtype (writer, value) != types->outputs[port].dtype
               && types->outputs[port].dtype != PV_DTYPE_UNKNOWN)
        return refuse (writer, self->owner, error);
      pv_onnx_writer_give (writer, self->owner, port, value);
    }
  return TRUE;
}

static gboolean
write_turns (Loop *self, GError **error)
{
  PvOnnxWriter *writer = self->writer;
  guint start;
  guint first;

  if (!start_controls (self, error) || !start_variables (self, error))
    return FALSE;
  bring_captured (self);

  start = writer->script->statements->len;
  first = pv_script_start_loop (writer->script, PV_VALUES_OF (self->variables), (PvValueList){ 0 });
  for (guint i = 0; i < self->variables->len; i++)
    *locate (self, i) = first + i;

  first = write_test (self);
  if (!hand_in (self, error) || !write_subgraph (writer, self->owner, self->body, error)
      || !advance (self, error))
    return FALSE;
  pv_script_end_loop (writer->script, PV_VALUES_OF (self->variables));
  pv_onnx_writer_forget (writer, start);
  return give_results (self, first, error);
}

static gboolean
write_loop (PvOnnxWriter *writer, guint owner, GError **error)
{
  const PvNodeTypes *types = &writer->typing->node_types[owner];
  g_autoptr (GArray) variables = g_array_new (FALSE, TRUE, sizeof (guint));
  Loop self = {
    .writer = writer,
    .owner = owner,
    .node = writer->graph->nodes[owner],
    .body = find_subgraph (writer, owner, "body"),
    .is_scan = g_str_equal (writer->graph->nodes[owner]->op, "Scan"),
    .n_inputs = pv_onnx_node_count_own_inputs (writer->graph->nodes[owner]),
    .limit = PV_NONE,
    .variables = variables,
  };
  gint64 n_others = self.is_scan ? pv_node_get_int (self.node, "num_scan_inputs", 0) : N_LOOP_CONTROLS;

  if (self.is_scan && !find_edge (writer, owner, 0))
    return pv_node_fail (self.node, error, PV_ERROR_UNSUPPORTED,
                         _ ("Placeviz does not run the Scan of opset 8"));
  if (self.body == PV_ONNX_MAIN_GRAPH || n_others < 1 || (self.is_scan && n_others > self.n_inputs))
    return refuse (writer, owner, error);

  self.n_carried = (guint) MAX (self.n_inputs - n_others, 0);
  self.n_stacked = types->n_outputs - MIN (self.n_carried, types->n_outputs);
  self.first_carried = self.is_scan ? 0 : N_LOOP_CONTROLS;
  self.first_result = self.is_scan ? self.n_inputs : self.n_inputs + 1;
  g_array_set_size (variables, FIRST_CARRIED + self.n_carried + self.n_stacked);
  return write_turns (&self, error);
}

gboolean
pv_onnx_writer_write_flow (PvOnnxWriter *self, guint owner, GError **error)
{
  if (g_str_equal (self->graph->nodes[owner]->op, "If"))
    return write_if (self, owner, error);
  return write_loop (self, owner, error);
}
