#include "core/frameworks/onnx/place/pv-onnx-flow.h"

/* The casts of the file come first, by the depth of their calls. */
#define RANK_OF_EXPANDED_CAST (G_MAXINT64 - 1)
#define RANK_OF_ADDED_CAST G_MAXINT64

static guint
add_value (PvOnnxFlow *self, PvEndpoint tensor, const char *type, PvOnnxValueOrigin origin, guint side)
{
  PvOnnxValue value = {
    .tensor = tensor,
    .type = type,
    .origin = origin,
    .side = side,
    .first_read = PV_NONE,
    .outer = PV_NONE,
    .widened = PV_NONE,
    .replacement = PV_NONE,
  };

  g_array_append_val (self->values, value);
  return self->values->len - 1;
}

/* A new value with the name of @like. */
static guint
derive_value (PvOnnxFlow *self, guint like, const char *type, PvOnnxValueOrigin origin, guint side)
{
  return add_value (self, pv_onnx_flow_get_value (self, like)->tensor, type, origin, side);
}

static guint
add_read (PvOnnxFlow *self, guint value, const PvEdge *edge, guint side)
{
  PvOnnxRead read = {
    .edge = edge,
    .value = value,
    .side = side,
    .cast = PV_NONE,
    .next = pv_onnx_flow_get_value (self, value)->first_read,
  };

  pv_onnx_flow_get_value (self, value)->first_read = self->reads->len;
  g_array_append_val (self->reads, read);
  return self->reads->len - 1;
}

static void
add_cast (PvOnnxFlow *self, PvOnnxCast cast)
{
  pv_onnx_flow_get_read (self, cast.read)->cast = self->casts->len;
  g_array_append_val (self->casts, cast);
}

/* One that ONNX Runtime adds on a CPU, from the value @from to the value @to. */
static void
insert_cast (PvOnnxFlow *self, guint from, guint to, const PvEdge *edge, guint device)
{
  PvOnnxCast cast = {
    .node = PV_NONE,
    .device = device,
    .read = add_read (self, from, edge, device),
    .output = to,
    .rank = RANK_OF_ADDED_CAST,
  };

  add_cast (self, cast);
}

static PvOnnxValueOrigin
find_origin (const PvOnnxPlacer *placer, guint node)
{
  if (pv_onnx_placer_runs (placer, node))
    return PV_ONNX_VALUE_WRITTEN;
  return pv_onnx_placer_stores (placer, node) ? PV_ONNX_VALUE_STORED : PV_ONNX_VALUE_ENTERS;
}

static void
add_outputs (PvOnnxFlow *self, guint node)
{
  const PvOnnxPlacer *placer = self->placer;

  for (guint port = 0; port < placer->typing->node_types[node].n_outputs; port++)
    {
      PvEndpoint tensor = { .node = node, .port = (int) port };
      gboolean is_on_host = pv_onnx_kernel_writes_on_host (placer->choices[node].kernel, port);
      guint value =
          add_value (self, tensor, pv_onnx_facts_get_type (placer->facts, tensor), find_origin (placer, node),
                     is_on_host ? placer->outcome->host : placer->placement->devices[node]);

      pv_onnx_flow_get_value (self, value)->is_result =
          pv_onnx_node_gives_result (placer->graph->nodes[node], port);
    }
}

/* What a subgraph, @graph, has of the value @outer. */
static guint
capture (PvOnnxFlow *self, guint outer, guint graph)
{
  guint64 key = (guint64) graph << 32 | outer;
  gpointer known;
  guint inner;

  if (g_hash_table_lookup_extended (self->captured, &key, NULL, &known))
    return GPOINTER_TO_UINT (known);

  inner =
      derive_value (self, outer, pv_onnx_flow_get_value (self, outer)->type, PV_ONNX_VALUE_ENTERS, PV_NONE);
  pv_onnx_flow_get_value (self, inner)->outer = outer;
  pv_onnx_flow_get_value (self, outer)->is_captured = TRUE;
  g_hash_table_insert (self->captured, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (inner));
  return inner;
}

static gboolean
is_half (const PvOnnxFlow *self, guint value)
{
  return g_str_equal (pv_onnx_flow_get_value (self, value)->type, "float16");
}

/* A node that computes in float writes that, and a cast then makes @value of it. */
static void
narrow_output (PvOnnxFlow *self, guint value, guint device)
{
  guint wide = derive_value (self, value, "float", PV_ONNX_VALUE_WRITTEN, device);

  insert_cast (self, wide, value, NULL, device);
}

/* Each input that reads a DequantizeLinear gets one of its own. */
static guint
duplicate (PvOnnxFlow *self, guint original)
{
  PvOnnxValue like = *pv_onnx_flow_get_value (self, original);
  guint own = add_value (self, like.tensor, like.type, like.origin, like.side);

  if (self->placer->choices[like.tensor.node].is_widened && is_half (self, own))
    narrow_output (self, own, like.side);
  return own;
}

static guint
find_read_value (PvOnnxFlow *self, const PvEdge *edge)
{
  const PvOnnxPlacer *placer = self->placer;
  guint value = pv_typing_get_tensor_id (placer->typing, pv_edge_get_source (edge));
  guint graph = placer->facts->nodes[edge->to].graph;

  if (placer->facts->nodes[edge->from].graph != graph)
    return capture (self, value, graph);
  if (g_str_equal (placer->graph->nodes[edge->from]->op, "DequantizeLinear"))
    return duplicate (self, value);
  return value;
}

static guint
widen_input (PvOnnxFlow *self, guint value, const PvEdge *edge, guint device)
{
  guint wide = pv_onnx_flow_get_value (self, value)->widened;

  if (wide != PV_NONE)
    return wide;
  wide = derive_value (self, value, "float", PV_ONNX_VALUE_WRITTEN, device);
  pv_onnx_flow_get_value (self, value)->widened = wide;
  insert_cast (self, value, wide, edge, device);
  return wide;
}

static void
add_own_cast (PvOnnxFlow *self, guint node, guint read)
{
  const PvOnnxPlacer *placer = self->placer;
  PvOnnxCast cast = {
    .node = node,
    .device = placer->placement->devices[node],
    .read = read,
    .output = placer->typing->node_types[node].first_tensor,
    .rank = pv_node_get_int (placer->graph->nodes[node], PV_ONNX_CALL_DEPTH_ATTR, 0),
  };

  if (placer->choices[node].is_expanded)
    cast.rank = RANK_OF_EXPANDED_CAST;
  add_cast (self, cast);
}

static gboolean
is_cast (const PvOnnxPlacer *placer, guint node)
{
  if (placer->choices[node].is_expanded)
    return placer->facts->nodes[node].becomes_cast;
  return g_str_equal (placer->graph->nodes[node]->op, "Cast");
}

static void
add_input (PvOnnxFlow *self, const PvEdge *edge)
{
  const PvOnnxPlacer *placer = self->placer;
  const PvOnnxChoice *choice = &placer->choices[edge->to];
  guint device = placer->placement->devices[edge->to];
  guint value = find_read_value (self, edge);
  guint read;

  if (choice->is_widened && is_half (self, value))
    value = widen_input (self, value, edge, device);
  read =
      add_read (self, value, edge,
                pv_onnx_kernel_reads_on_host (choice->kernel, edge->input) ? placer->outcome->host : device);
  if (edge->input == 0 && is_cast (placer, edge->to))
    add_own_cast (self, edge->to, read);
}

/* @edge brings a node a result of one of its subgraphs, which may be a value from around that. */
static void
add_result (PvOnnxFlow *self, const PvEdge *edge)
{
  const PvOnnxFacts *facts = self->placer->facts;
  PvOnnxValue *value = pv_onnx_flow_get_value (
      self, pv_typing_get_tensor_id (self->placer->typing, pv_edge_get_source (edge)));

  if (facts->owners[facts->nodes[edge->from].graph] == edge->to)
    value->is_result = TRUE;
  else
    value->is_captured = TRUE;
}

static void
add_op (PvOnnxFlow *self, guint node)
{
  const PvOnnxPlacer *placer = self->placer;
  const PvNodeTypes *types = &placer->typing->node_types[node];
  PvEdgeList in = pv_graph_get_in_edges (placer->graph, node);

  for (guint i = 0; i < in.n && !pv_edge_is_control (in.items[i]); i++)
    if (in.items[i]->input < pv_onnx_placer_count_inputs (placer, node))
      add_input (self, in.items[i]);
    else if (in.items[i]->input >= placer->facts->nodes[node].signature.n_inputs)
      add_result (self, in.items[i]);

  for (guint port = 0; port < types->n_outputs && placer->choices[node].is_widened; port++)
    if (is_half (self, types->first_tensor + port))
      narrow_output (self, types->first_tensor + port, placer->placement->devices[node]);
}

PvOnnxFlow *
pv_onnx_flow_new (PvOnnxPlacer *placer)
{
  PvOnnxFlow *self = g_new (PvOnnxFlow, 1);

  *self = (PvOnnxFlow){
    .placer = placer,
    .values = g_array_sized_new (FALSE, FALSE, sizeof (PvOnnxValue), placer->typing->n_tensors),
    .reads = g_array_sized_new (FALSE, FALSE, sizeof (PvOnnxRead), placer->graph->n_edges),
    .casts = g_array_new (FALSE, FALSE, sizeof (PvOnnxCast)),
    .captured = g_hash_table_new_full (g_int64_hash, g_int64_equal, g_free, NULL),
  };
  for (guint node = 0; node < placer->graph->n_nodes; node++)
    add_outputs (self, node);
  for (guint node = 0; node < placer->graph->n_nodes; node++)
    if (pv_onnx_placer_runs (placer, node) && placer->placement->devices[node] != PV_NONE)
      add_op (self, node);
  return self;
}

void
pv_onnx_flow_free (PvOnnxFlow *self)
{
  g_hash_table_unref (self->captured);
  g_array_unref (self->casts);
  g_array_unref (self->reads);
  g_array_unref (self->values);
  g_free (self);
}

void
pv_onnx_flow_replace (PvOnnxFlow *self, guint old, guint replacement)
{
  PvOnnxValue *from = pv_onnx_flow_get_value (self, old);
  PvOnnxValue *to = pv_onnx_flow_get_value (self, replacement);

  while (from->first_read != PV_NONE)
    {
      guint moved = from->first_read;
      PvOnnxRead *read = pv_onnx_flow_get_read (self, moved);

      from->first_read = read->next;
      read->value = replacement;
      read->next = to->first_read;
      to->first_read = moved;
    }
  to->is_captured |= from->is_captured;
  from->replacement = replacement;
}

const PvOnnxValue *
pv_onnx_flow_trace (const PvOnnxFlow *self, guint value)
{
  const PvOnnxValue *found = pv_onnx_flow_get_value (self, value);

  while (found->outer != PV_NONE || found->replacement != PV_NONE)
    found = pv_onnx_flow_get_value (self, found->outer != PV_NONE ? found->outer : found->replacement);
  return found;
}
