#include "core/ops/pv-typing.h"

#include <math.h>
#include <string.h>

#include "core/base/pv-hash.h"
#include "core/base/pv-parallel.h"

#define N_EXEMPLARS 1024

/* A count in a file is only a claim, so it cannot make us allocate more than this for one node. */
#define MAX_CLAIMED_SLOTS 65536

/* The nodes that one thread types. */
typedef struct
{
  PvTyping *typing;
  PvArena *arena;
  GArray *scratch;              /* PvSlot */
  guint exemplars[N_EXEMPLARS]; /* 1 + the index of a node of each kind */
} Batch;

static PvSlot
make_slot (const PvValue *type, const PvArg *arg, guint index)
{
  PvSlot slot = { .dtype = arg->dtype, .is_ref = arg->is_ref, .arg = index };

  if (type && type->kind == PV_VALUE_TYPE)
    slot.dtype = type->type;
  if (slot.dtype > PV_DTYPE_REF_OFFSET)
    {
      slot.dtype -= PV_DTYPE_REF_OFFSET;
      slot.is_ref = TRUE;
    }
  return slot;
}

static const PvValue *
need_attr (PvNodeTypes *self, const PvNode *node, const char *name, PvValueKind kind)
{
  const PvValue *value;

  if (!name)
    return NULL;

  value = pv_op_def_get_attr (self->def, node, name);
  if (value && value->kind == kind)
    return value;
  if (!self->missing_attr)
    self->missing_attr = name;
  return NULL;
}

static void
expand_args (PvNodeTypes *self, const PvNode *node, const PvArg *args, guint n_args, GArray *slots)
{
  for (guint i = 0; i < n_args; i++)
    {
      const PvValue *list = need_attr (self, node, args[i].type_list_attr, PV_VALUE_LIST);
      const PvValue *type = need_attr (self, node, args[i].type_attr, PV_VALUE_TYPE);
      const PvValue *count = need_attr (self, node, args[i].count_attr, PV_VALUE_INT);
      gint64 n_slots = 1;

      if (list)
        n_slots = list->length;
      else if (count)
        n_slots = MIN (count->i, MAX (MAX_CLAIMED_SLOTS, node->n_inputs));

      for (gint64 k = 0; k < n_slots; k++)
        {
          PvSlot slot = make_slot (list ? &list->items[k] : type, &args[i], i);

          g_array_append_val (slots, slot);
        }
    }
}

/* Moves @slots into the arena, padded with slots of unknown type up to @n_used. */
static PvSlot *
store_slots (PvArena *arena, GArray *slots, guint n_used, guint *n_declared, guint *n_slots)
{
  PvSlot padding = { .arg = PV_NONE };
  PvSlot *stored;

  *n_declared = slots->len;
  while (slots->len < n_used)
    g_array_append_val (slots, padding);
  *n_slots = slots->len;
  stored = pv_arena_memdup (arena, slots->data, slots->len * sizeof (PvSlot));
  g_array_set_size (slots, 0);
  return stored;
}

static PvKernelMatch
match_given (const PvGivenCosts *given, const PvNode *node, const char *device_type)
{
  gboolean has_time = !isinf (given->get_time (node, device_type));

  return (PvKernelMatch){ .status = has_time ? PV_KERNEL_FOUND : PV_KERNEL_NONE };
}

/* Fills in all that depends on what the op is: a function, an op of the catalogue, one whose costs are given,
 * or an unknown one. */
static void
look_up_op (const PvGraph *graph, const PvNode *node, PvNodeTypes *types)
{
  const PvFunctionDef *function = pv_graph_get_function (graph, node->op);
  const PvOpSet *ops = graph->library.ops;

  if (!function)
    types->def = pv_graph_find_op_def (graph, node->op);
  if (types->def)
    {
      types->prototype = &types->def->prototype;
      types->roles = types->def->roles;
      types->cpu = pv_op_def_find_kernel (types->def, node, "CPU");
      types->gpu = pv_op_def_find_kernel (types->def, node, "GPU");
      return;
    }

  types->cpu = (PvKernelMatch){ .status = PV_KERNEL_FOUND };
  types->gpu = types->cpu;
  if (function)
    {
      types->prototype = &function->prototype;
      types->roles = PV_ROLE_FORWARDS;
    }

  if (ops->find_given_costs)
    types->given = ops->find_given_costs (node);
  if (types->given)
    {
      types->prototype = types->given->prototype;
      types->cpu = match_given (types->given, node, "CPU");
      types->gpu = match_given (types->given, node, "GPU");
    }
}

static void
work_out_types (PvTyping *self, guint index, guint n_used, GArray *scratch, PvArena *arena)
{
  const PvNode *node = self->graph->nodes[index];
  PvNodeTypes *types = &self->node_types[index];
  const PvPrototype *prototype;

  look_up_op (self->graph, node, types);
  prototype = types->prototype;

  if (prototype)
    expand_args (types, node, prototype->inputs, prototype->n_inputs, scratch);
  types->inputs =
      store_slots (arena, scratch, node->n_data_inputs, &types->n_declared_inputs, &types->n_inputs);

  /* An unknown op is taken to have the outputs that are read, and at least one. */
  if (prototype)
    expand_args (types, node, prototype->outputs, prototype->n_outputs, scratch);
  else
    n_used = MAX (n_used, 1);
  types->outputs = store_slots (arena, scratch, n_used, &types->n_declared_outputs, &types->n_outputs);
}

/* No kernel and no type depends on a shape, a tensor, a variable's name, or an attribute that starts with an
 * underscore, other than _kernel. */
static gboolean
bears_on_types (const PvAttr *attr)
{
  if (attr->value.kind == PV_VALUE_SHAPE || attr->value.kind == PV_VALUE_TENSOR)
    return FALSE;
  if (attr->name[0] == '_')
    return g_str_equal (attr->name, "_kernel");
  return !g_str_equal (attr->name, "shared_name") && !g_str_equal (attr->name, "debug_name");
}

/* The integer covers every member of a value's union. */
static inline gboolean
is_attr_alike (const PvAttr *a, const PvAttr *b)
{
  if (a->name != b->name || a->value.kind != b->value.kind)
    return FALSE;
  if (a->value.i == b->value.i && a->value.length == b->value.length)
    return TRUE;
  return !bears_on_types (a);
}

/* By address, since readers share what repeats. To miss a likeness only costs time. */
static gboolean
is_alike (const PvNode *a, const PvNode *b)
{
  if (a->op != b->op || a->n_attrs != b->n_attrs || a->n_inputs != b->n_inputs
      || a->n_data_inputs != b->n_data_inputs)
    return FALSE;
  for (guint i = 0; i < a->n_attrs; i++)
    if (!is_attr_alike (&a->attrs[i], &b->attrs[i]))
      return FALSE;
  return TRUE;
}

static guint
hash_kind (const PvNode *node)
{
  guint64 hash = pv_hash_mix (GPOINTER_TO_SIZE (node->op), node->n_inputs);

  for (guint i = 0; i < node->n_attrs; i++)
    {
      const PvAttr *attr = &node->attrs[i];

      hash = pv_hash_mix (hash, attr->value.kind == PV_VALUE_TYPE ? attr->value.type
                                                                  : GPOINTER_TO_SIZE (attr->name));
    }
  return (guint) (hash >> 32);
}

/* A large graph has few kinds of node.  */
static void
type_node (Batch *batch, guint index)
{
  PvTyping *self = batch->typing;
  guint *exemplar = &batch->exemplars[hash_kind (self->graph->nodes[index]) % N_EXEMPLARS];
  guint n_used = pv_graph_count_used_outputs (self->graph, index);
  PvNodeTypes *types = &self->node_types[index];

  if (*exemplar && n_used <= self->node_types[*exemplar - 1].n_outputs
      && is_alike (self->graph->nodes[index], self->graph->nodes[*exemplar - 1]))
    *types = self->node_types[*exemplar - 1];
  else
    work_out_types (self, index, n_used, batch->scratch, batch->arena);

  /* The slots of an unknown op are yet to be filled in, so they cannot be shared. */
  if (types->def && types->n_outputs == types->n_declared_outputs)
    *exemplar = index + 1;
}

static void
meet_label (PvTyping *self, guint *holder, guint node)
{
  if (*holder == 0)
    *holder = node + 1;
  else
    {
      PvColocation colocation = { .node = node, .holder = *holder - 1 };

      g_array_append_val (self->colocations, colocation);
    }
}

/* Where the holder of @label is kept: in @of_nodes if a node has that name, else in @of_strays. */
static guint *
find_holder (const PvGraph *graph, const char *label, guint *of_nodes, GHashTable *of_strays)
{
  guint named = pv_graph_find (graph, label);
  guint *holder;

  if (named != PV_NONE)
    return &of_nodes[named];

  holder = g_hash_table_lookup (of_strays, label);
  if (!holder)
    {
      holder = g_new0 (guint, 1);
      g_hash_table_insert (of_strays, (gpointer) label, holder);
    }
  return holder;
}

/* A label need not be the name of a node. Holders are kept as 1 + their index. */
static void
list_colocations (PvTyping *self)
{
  g_autoptr (GHashTable) of_strays = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
  g_autofree guint *of_nodes = g_new0 (guint, self->graph->n_nodes + 1);
  const char *previous = NULL;
  guint *holder = NULL;

  for (guint turn = 0; turn < self->graph->n_nodes; turn++)
    {
      guint node = pv_graph_get_node_in_turn (self->graph, turn);
      guint cursor = 0;

      if (pv_graph_is_in_compiled_body (self->graph, node))
        continue;
      for (const char *label = pv_node_next_colocation (self->graph->nodes[node], &cursor); label;
           label = pv_node_next_colocation (self->graph->nodes[node], &cursor))
        {
          /* Neighbours mostly share one label. */
          if (!holder || label != previous)
            holder = find_holder (self->graph, label, of_nodes, of_strays);
          previous = label;
          meet_label (self, holder, node);
        }
      meet_label (self, &of_nodes[node], node);
    }
}

/* Both ends of an edge have one type, which tells us something about unknown ops. */
static void
share_types (PvTyping *self)
{
  for (guint i = 0; i < self->graph->n_edges; i++)
    {
      const PvEdge *edge = &self->graph->edges[i];
      PvNodeTypes *from = &self->node_types[edge->from];
      PvNodeTypes *to = &self->node_types[edge->to];

      if (pv_edge_is_control (edge))
        continue;
      if (!to->prototype)
        to->inputs[edge->input].dtype = from->outputs[edge->output].dtype;
      else if (!from->prototype)
        from->outputs[edge->output].dtype = to->inputs[edge->input].dtype;
    }
}

static void
type_batch (guint part, guint n_parts, gpointer batches)
{
  Batch *batch = (Batch *) batches + part;
  guint n_nodes = batch->typing->graph->n_nodes;
  guint end = pv_parallel_find_start (n_nodes, part + 1, n_parts);

  batch->scratch = g_array_new (FALSE, FALSE, sizeof (PvSlot));
  for (guint i = pv_parallel_find_start (n_nodes, part, n_parts); i < end; i++)
    type_node (batch, i);
  g_array_unref (batch->scratch);
}

static void
type_by_catalogue (PvTyping *self)
{
  guint n_parts = pv_parallel_count_parts (self->graph->n_nodes);
  g_autofree Batch *batches = g_new0 (Batch, n_parts);

  for (guint i = 0; i < n_parts; i++)
    {
      batches[i].typing = self;
      batches[i].arena = i == 0 ? self->arena : pv_arena_add_annex (self->arena);
    }
  pv_parallel_run (n_parts, type_batch, batches);
  share_types (self);
}

/* Subgraphs may use a name again. They come before the values of the graph around them, which so prevail. */
static void
number_tensors (PvTyping *self, guint node)
{
  const PvNode *subject = self->graph->nodes[node];
  PvNodeTypes *types = &self->node_types[node];

  types->first_tensor = self->n_tensors;
  self->n_tensors += types->n_outputs;
  for (guint port = 0; port < MIN (subject->n_output_names, types->n_outputs); port++)
    {
      PvEndpoint tensor = { .node = node, .port = (int) port };
      const char *name = pv_node_get_output_name (subject, tensor.port);

      if (name)
        g_hash_table_insert (self->named_tensors, (gpointer) name,
                             pv_arena_memdup (self->arena, &tensor, sizeof tensor));
    }
}

PvTyping *
pv_typing_new (PvGraph *graph)
{
  PvTyping *self = g_atomic_rc_box_new0 (PvTyping);

  self->graph = pv_graph_ref (graph);
  self->arena = pv_arena_new (NULL);
  self->node_types = pv_arena_new0 (self->arena, PvNodeTypes, graph->n_nodes);
  if (graph->library.ops->type_nodes)
    graph->library.ops->type_nodes (self);
  else
    type_by_catalogue (self);

  self->named_tensors = g_hash_table_new (pv_hash_name, g_str_equal);
  for (guint i = 0; i < graph->n_nodes; i++)
    number_tensors (self, i);
  self->colocations = g_array_new (FALSE, FALSE, sizeof (PvColocation));
  list_colocations (self);
  return self;
}

PvTyping *
pv_typing_ref (PvTyping *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvTyping *self = data;

  g_array_unref (self->colocations);
  g_hash_table_unref (self->named_tensors);
  pv_arena_unref (self->arena);
  pv_graph_unref (self->graph);
}

void
pv_typing_unref (PvTyping *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gboolean
pv_typing_check_ports (const PvTyping *self, GError **error)
{
  for (guint i = 0; i < self->graph->n_edges; i++)
    {
      const PvEdge *edge = &self->graph->edges[i];
      const PvNodeTypes *types = &self->node_types[edge->from];
      const PvNode *from = self->graph->nodes[edge->from];
      const PvNode *to = self->graph->nodes[edge->to];

      if (!types->prototype || types->missing_attr || edge->output < (int) types->n_declared_outputs)
        continue;
      if (types->n_declared_outputs >= MAX_CLAIMED_SLOTS)
        return pv_origin_fail (to->origin, error,
                               _ ("'%s' reads '%s:%d', past the limit of 65,536 outputs for one node"),
                               to->name, from->name, edge->output);
      return pv_origin_fail (to->origin, error,
                             ngettext ("missing input: '%s' reads '%s:%d', but that %s has %u output",
                                       "missing input: '%s' reads '%s:%d', but that %s has %u outputs",
                                       types->n_declared_outputs),
                             to->name, from->name, edge->output, from->op, types->n_declared_outputs);
    }
  return TRUE;
}

PvKernelMatch
pv_typing_find_kernel (const PvTyping *self, guint node, const char *device_type)
{
  const PvNodeTypes *types = &self->node_types[node];

  if (types->given)
    return match_given (types->given, self->graph->nodes[node], device_type);
  if (!types->def || g_str_equal (device_type, "CPU"))
    return types->cpu;
  if (g_str_equal (device_type, "GPU"))
    return types->gpu;
  return pv_op_def_find_kernel (types->def, self->graph->nodes[node], device_type);
}

const PvValue *
pv_typing_get_attr (const PvTyping *self, guint node, const char *name)
{
  g_return_val_if_fail (node < self->graph->n_nodes, NULL);

  return pv_op_def_get_attr (self->node_types[node].def, self->graph->nodes[node], name);
}

static gboolean
find_by_node (const PvTyping *self, const char *name, PvEndpoint *out, GError **error)
{
  const char *start;
  gsize length;
  int port = pv_input_split (name, strlen (name), &start, &length);
  g_autofree char *node_name = g_strndup (start, length);
  guint node = pv_graph_find (self->graph, node_name);
  guint n_outputs;

  if (node == PV_NONE && g_hash_table_size (self->named_tensors) > 0)
    return pv_fail (error, PV_ERROR_USAGE, _ ("the graph has no value and no node named '%s'"), name);
  if (node == PV_NONE)
    return pv_fail (error, PV_ERROR_USAGE, _ ("the graph has no node named '%s'"), node_name);

  n_outputs = self->node_types[node].n_outputs;
  if (n_outputs == 0 && start[length] == '\0')
    port = PV_CONTROL;
  if (port >= (int) n_outputs && n_outputs >= MAX_CLAIMED_SLOTS)
    return pv_fail (error, PV_ERROR_USAGE, _ ("'%s' is past the limit of 65,536 outputs for one node"), name);
  if (port >= (int) n_outputs)
    return pv_fail (error, PV_ERROR_USAGE,
                    ngettext ("there is no '%s': that node has %u output",
                              "there is no '%s': that node has %u outputs", n_outputs),
                    name, n_outputs);
  *out = (PvEndpoint){ .node = node, .port = port };
  return TRUE;
}

gboolean
pv_typing_find_tensor (const PvTyping *self, const char *name, PvEndpoint *out, GError **error)
{
  const PvEndpoint *named = g_hash_table_lookup (self->named_tensors, name);

  if (!named)
    return find_by_node (self, name, out, error);
  *out = *named;
  return TRUE;
}

guint
pv_typing_count_listed (const PvTyping *self)
{
  guint n_listed = 0;

  for (guint node = 0; node < self->graph->n_nodes; node++)
    n_listed += pv_typing_is_listed (self, node) ? 1 : 0;
  return n_listed;
}
