#include "core/frameworks/onnx/ops/pv-onnx-typing.h"

#include "core/frameworks/onnx/ops/pv-onnx-kernels.h"
#include "core/frameworks/onnx/ops/pv-onnx-output-types.h"
#include "core/frameworks/onnx/tables/pv-onnx-header.h"
#include "core/frameworks/onnx/tables/pv-onnx-types.h"
#include "core/ops/pv-shapes.h"

/* No reader nests graphs deeper. A document can say anything, even that they hold each other. */
#define MAX_DEPTH 128

static const PvOpDef value_defs[] = {
  { .name = PV_ONNX_INPUT_OP, .roles = PV_ROLE_INPUT | PV_ROLE_PLACEHOLDER },
  { .name = PV_ONNX_BODY_INPUT_OP },
  { .name = PV_LOOP_INPUT_OP },
  { .name = PV_ONNX_INITIALISER_OP },
  { .name = PV_ONNX_CONSTANT_OP },
};

const char *
pv_onnx_facts_get_type (const PvOnnxFacts *self, PvEndpoint tensor)
{
  const PvOnnxSignature *maker = &self->nodes[tensor.node].signature;

  if (tensor.port < 0 || (guint) tensor.port >= maker->n_outputs || !maker->outputs[tensor.port])
    return PV_ONNX_UNKNOWN_TYPE;
  return maker->outputs[tensor.port];
}

guint
pv_onnx_facts_find_holder (const PvOnnxFacts *self, guint inner, guint outer)
{
  for (guint depth = 0; depth < MAX_DEPTH && self->owners[inner] != PV_NONE; depth++)
    {
      guint owner = self->owners[inner];

      if (self->nodes[owner].graph == outer)
        return owner;
      inner = self->nodes[owner].graph;
    }
  return PV_NONE;
}

static void
find_graphs (PvOnnxFacts *self, const PvGraph *graph)
{
  g_autoptr (GHashTable) by_scope = g_hash_table_new (g_str_hash, g_str_equal);

  self->owners[PV_ONNX_MAIN_GRAPH] = PV_NONE;
  self->n_graphs = 1;
  for (guint node = 0; node < graph->n_nodes; node++)
    {
      const char *scope = pv_node_get_string (graph->nodes[node], PV_ONNX_BODY_ATTR, NULL);

      if (!scope)
        continue;
      if (!g_hash_table_contains (by_scope, scope))
        {
          self->owners[self->n_graphs] =
              pv_graph_find (graph, pv_node_get_string (graph->nodes[node], PV_ONNX_OWNER_ATTR, ""));
          g_hash_table_insert (by_scope, (gpointer) scope, GUINT_TO_POINTER (self->n_graphs++));
        }
      self->nodes[node].graph = GPOINTER_TO_UINT (g_hash_table_lookup (by_scope, scope));
    }
}

static void
look_up_op (PvOnnxNodeFacts *self, const PvGraph *graph, const PvNode *node)
{
  self->domain = pv_node_get_string (node, PV_ONNX_DOMAIN_ATTR, PV_ONNX_DEFAULT_DOMAIN);
  self->opset = pv_onnx_header_get_opset (&graph->library, self->domain);
  self->op = pv_onnx_find_op (self->domain, node->op);
  if (self->op && self->opset <= pv_onnx_latest_opset)
    self->signature.schema = pv_onnx_op_find_schema (self->op, self->opset);
}

/* The types of all that @node reads, the results of its subgraphs too. */
static const char **
list_input_types (const PvTyping *typing, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (typing->graph, node);
  const char **types = pv_arena_new0 (typing->arena, const char *, typing->graph->nodes[node]->n_data_inputs);

  for (guint i = 0; i < in.n; i++)
    if (!pv_edge_is_control (in.items[i]))
      types[in.items[i]->input] = pv_onnx_facts_get_type (typing->details, pv_edge_get_source (in.items[i]));
  return types;
}

static guint
count_outputs (const PvGraph *graph, guint node)
{
  guint n_named = graph->nodes[node]->n_output_names;

  while (n_named > 0 && !pv_node_get_output_name (graph->nodes[node], (int) n_named - 1))
    n_named--;
  return MAX (MAX (n_named, 1), pv_graph_count_used_outputs (graph, node));
}

static void
find_signature (const PvTyping *typing, guint index, PvOnnxSignature *signature)
{
  const PvNode *node = typing->graph->nodes[index];
  guint n_outputs = count_outputs (typing->graph, index);
  const char **outputs = pv_arena_new0 (typing->arena, const char *, n_outputs);

  signature->inputs = list_input_types (typing, index);
  signature->n_inputs = pv_onnx_node_count_own_inputs (node);
  for (guint port = 0; port < n_outputs; port++)
    if (pv_node_get_output_name (node, (int) port))
      outputs[port] = pv_onnx_find_output_type (node, signature, port);
  signature->outputs = outputs;
  signature->n_outputs = n_outputs;
}

/* The number of inputs nearest to the node's that its op can have. */
static guint
count_declared_inputs (const PvOnnxSignature *signature)
{
  PvOnnxSlots slots = signature->schema->inputs;
  guint least = 0;

  for (guint i = 0; i < slots.n; i++)
    if (slots.items[i].arity == PV_ONNX_SINGLE || slots.items[i].arity == PV_ONNX_VARIADIC)
      least = i + 1;
  if (signature->n_inputs > 0 && !pv_onnx_slots_find (slots, signature->n_inputs - 1))
    return slots.n;
  return MAX (signature->n_inputs, least);
}

static PvSlot
make_slot (PvOnnxSlots slots, guint position, const char *type)
{
  const PvOnnxSlot *slot = pv_onnx_slots_find (slots, position);

  return (PvSlot){
    .dtype = pv_onnx_type_to_dtype (type),
    .is_optional = !slot || slot->arity == PV_ONNX_OPTIONAL || slot->arity == PV_ONNX_MIXED,
    .arg = slot ? (guint) (slot - slots.items) : PV_NONE,
  };
}

static void
fill_slots (PvNodeTypes *types, const PvNode *node, const PvOnnxSignature *signature, PvArena *arena)
{
  static const PvOnnxSlots no_slots = { 0 };
  const PvOnnxSchema *schema = signature->schema;
  guint n_results = node->n_data_inputs - signature->n_inputs;

  types->n_declared_inputs = schema ? count_declared_inputs (signature) + n_results : node->n_data_inputs;
  types->n_inputs = MAX (types->n_declared_inputs, node->n_data_inputs);
  types->inputs = pv_arena_new0 (arena, PvSlot, types->n_inputs);
  for (guint i = 0; i < types->n_inputs; i++)
    {
      gboolean is_result = i >= signature->n_inputs && n_results > 0;

      types->inputs[i] = make_slot (schema && !is_result ? schema->inputs : no_slots, i,
                                    i < node->n_data_inputs ? signature->inputs[i] : NULL);
    }

  types->n_declared_outputs = signature->n_outputs;
  types->n_outputs = signature->n_outputs;
  types->outputs = pv_arena_new0 (arena, PvSlot, types->n_outputs);
  for (guint i = 0; i < types->n_outputs; i++)
    types->outputs[i] = make_slot (schema ? schema->outputs : no_slots, i, signature->outputs[i]);
}

/* Indices, sizes and single numbers are constants, and the rest are weights. */
static PvRoles
find_role_of_initialiser (const PvNode *node, PvDType dtype)
{
  PvShape shape = pv_value_get_shape (pv_node_get_attr (node, PV_DECLARED_SHAPES_ATTR), 0);

  if (g_str_equal (node->op, PV_ONNX_CONSTANT_OP) || pv_dtype_is_index (dtype)
      || pv_shape_count (&shape) == 1)
    return PV_ROLE_CONSTANT;
  return PV_ROLE_VARIABLE;
}

static void
describe_value (PvNodeTypes *types, const PvNode *node, PvOnnxNodeKind kind)
{
  for (guint i = 0; i < G_N_ELEMENTS (value_defs); i++)
    if (g_str_equal (value_defs[i].name, node->op))
      {
        types->def = &value_defs[i];
        types->prototype = &value_defs[i].prototype;
        types->roles = PV_ROLE_VALUE | value_defs[i].roles;
      }
  if (kind == PV_ONNX_NODE_INITIALISER)
    types->roles |= find_role_of_initialiser (node, types->outputs[0].dtype);
  types->cpu.status = PV_KERNEL_FOUND;
  types->gpu.status = PV_KERNEL_FOUND;
}

static PvRoles
find_roles (const PvNode *node)
{
  static const char *const random_ops[] = { "Bernoulli", "Dropout", "Multinomial", NULL };

  if (g_str_equal (node->op, "Identity"))
    return PV_ROLE_IDENTITY;
  if (g_str_has_prefix (node->op, "Random") || g_strv_contains (random_ops, node->op))
    return PV_ROLE_STATEFUL;
  return 0;
}

static void
describe_op (PvNodeTypes *types, const PvNode *node, const PvOnnxNodeFacts *facts)
{
  if (!facts->signature.schema)
    return;
  types->def = &facts->signature.schema->def;
  types->prototype = &types->def->prototype;
  types->roles = find_roles (node);
  types->cpu = pv_onnx_match_on_cpu (facts);
  types->gpu = pv_onnx_match_on_gpu (facts);
}

static void
type_node (PvTyping *typing, guint index, PvOnnxNodeFacts *facts)
{
  const PvNode *node = typing->graph->nodes[index];
  PvNodeTypes *types = &typing->node_types[index];

  facts->kind = pv_onnx_node_get_kind (node);
  if (facts->kind == PV_ONNX_NODE_OP)
    look_up_op (facts, typing->graph, node);
  find_signature (typing, index, &facts->signature);
  if (facts->signature.schema)
    pv_onnx_find_kernels (facts, typing->graph, index);

  fill_slots (types, node, &facts->signature, typing->arena);
  if (facts->kind == PV_ONNX_NODE_OP)
    describe_op (types, node, facts);
  else
    describe_value (types, node, facts->kind);
}

void
pv_onnx_type_nodes (PvTyping *typing)
{
  guint n_nodes = typing->graph->n_nodes;
  PvOnnxFacts *self = pv_arena_new0 (typing->arena, PvOnnxFacts, 1);

  self->nodes = pv_arena_new0 (typing->arena, PvOnnxNodeFacts, n_nodes);
  self->owners = pv_arena_new0 (typing->arena, guint, n_nodes + 1);
  typing->details = self;

  find_graphs (self, typing->graph);
  for (guint node = 0; node < n_nodes; node++)
    type_node (typing, node, &self->nodes[node]);
}
