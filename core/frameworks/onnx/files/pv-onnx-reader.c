/* Reads the main graph and subgraphs: their inputs, initialisers and outputs. */
#include <string.h>

#include "core/frameworks/onnx/files/pv-onnx-reader-private.h"
#include "core/frameworks/onnx/tables/pv-onnx-header.h"

/* The body of a Loop takes the number of the turn and the condition before the values that it carries. */
#define N_LOOP_COUNTERS 2

typedef struct
{
  PvOnnxReader *reader;
  PvWire wire;
  const PvOnnxPlace *place;
  const PvOnnxDraft *owner; /* NULL for the main graph */
  GPtrArray *inputs;        /* the names of values */
  GPtrArray *outputs;
} Graph;

static const char *
get_name (const Graph *self, PvWire message, guint number)
{
  return pv_onnx_name_value (self->reader, self->place->call, pv_wire_get (message, number));
}

static GPtrArray *
list_names (const Graph *self, guint number)
{
  GPtrArray *names = g_ptr_array_new ();

  PV_FOR_EACH_FIELD (info, self->wire, number)
    g_ptr_array_add (names, (gpointer) get_name (self, info.payload, PV_ONNX_INFO_NAME));
  return names;
}

static void
declare (PvOnnxReader *self, PvOnnxScope *scope, const char *name, const PvOnnxDeclaration *declared)
{
  g_hash_table_insert (scope->declared, (gpointer) name,
                       pv_arena_memdup (self->builder->scratch, declared, sizeof *declared));
}

void
pv_onnx_declare_values (PvOnnxReader *self, PvWire message, guint number, const PvOnnxPlace *place)
{
  PV_FOR_EACH_FIELD (info, message, number)
    {
      const char *name =
          pv_onnx_name_value (self, place->call, pv_wire_get (info.payload, PV_ONNX_INFO_NAME));
      PvOnnxDeclaration declared =
          pv_onnx_decode_type (pv_wire_get (info.payload, PV_ONNX_INFO_TYPE), self->builder->arena);

      if (name[0] && declared.type[0] && !g_hash_table_contains (place->scope->declared, name))
        declare (self, place->scope, name, &declared);
    }
}

/* By its spelling alone, since Hugging Face's cache links each file of a model to another folder. */
static gboolean
stays_in_folder (const char *location)
{
  g_auto (GStrv) parts = g_strsplit_set (location, "/\\", -1);
  int depth = 0;

  if (!parts[0] || parts[0][0] == '\0' || strchr (parts[0], ':'))
    return FALSE;
  for (guint i = 0; parts[i] && depth >= 0; i++)
    if (g_str_equal (parts[i], ".."))
      depth--;
    else if (parts[i][0] && !g_str_equal (parts[i], "."))
      depth++;
  return depth > 0;
}

gboolean
pv_onnx_check_location (const char *location, const PvNode *node, GError **error)
{
  g_autofree char *shown = NULL;

  if (!location || stays_in_folder (location))
    return TRUE;
  shown = g_utf8_make_valid (location, -1);
  return pv_origin_fail (
      node->origin, error,
      _ ("the external data of '%s' is said to be at '%s', which is outside the model's folder"), node->name,
      shown);
}

gboolean
pv_onnx_hold_constant (PvOnnxReader *self, PvOnnxDraft *draft, const PvOnnxDeclaration *held, GError **error)
{
  declare (self, draft->scope, draft->outputs->pdata[0], held);
  if (held->tensor)
    pv_onnx_draft_add_attr (draft, PV_ONNX_VALUE_ATTR,
                            (PvValue){ .kind = PV_VALUE_TENSOR, .tensor = held->tensor });
  if (held->location)
    pv_onnx_draft_add_attr (draft, PV_ONNX_LOCATION_ATTR, pv_onnx_string_value (held->location));
  return pv_onnx_check_location (held->location, &draft->node, error);
}

/* Names the node of @draft after the one @value that it gives. */
static gboolean
name_after_value (const Graph *self, PvOnnxDraft *draft, const char *value, GError **error)
{
  PvArena *arena = self->reader->builder->arena;
  g_autofree char *name = g_strconcat (self->place->prefix, value, NULL);
  g_autofree char *leaf = g_strdelimit (g_strdup (value), "/", '.');
  g_autofree char *path = g_strconcat (self->place->path, "/", leaf, NULL);

  if (value[0] == '\0')
    return pv_origin_fail (draft->node.origin, error, _ ("an input or an initialiser has no name"));

  draft->node.name = pv_arena_strdup (arena, name);
  if (self->owner && !g_str_equal (path, name))
    draft->node.path = pv_arena_strdup (arena, path);
  g_ptr_array_add (draft->outputs, (gpointer) value);
  return TRUE;
}

static gboolean
read_initialiser (const Graph *self, const PvWireField *field, GHashTable *inputs, GError **error)
{
  PvOnnxReader *reader = self->reader;
  gboolean is_sparse = field->number == PV_ONNX_GRAPH_SPARSE_INITIALISER;
  PvWire tensor = is_sparse ? pv_wire_get (field->payload, PV_ONNX_SPARSE_VALUES) : field->payload;
  const char *value = get_name (self, tensor, PV_ONNX_TENSOR_NAME);
  PvOnnxDeclaration held = is_sparse ? pv_onnx_decode_sparse_tensor (field->payload, reader->builder->arena)
                                     : pv_onnx_decode_tensor (tensor, reader->builder->arena);
  g_auto (PvOnnxDraft) draft = pv_onnx_draft_start (self->place->scope, PV_ONNX_INITIALISER_OP,
                                                    pv_proto_locate (reader->proto, field->start));

  if (!name_after_value (self, &draft, value, error))
    return FALSE;
  if (!pv_onnx_hold_constant (reader, &draft, &held, error))
    return FALSE;
  if (g_hash_table_contains (inputs, value))
    pv_onnx_draft_add_attr (&draft, PV_ONNX_IS_INPUT_ATTR, (PvValue){ .kind = PV_VALUE_BOOL, .b = TRUE });
  return pv_onnx_builder_add (reader->builder, &draft, error);
}

static gboolean
read_initialisers (const Graph *self, GError **error)
{
  g_autoptr (GHashTable) inputs = g_hash_table_new (g_str_hash, g_str_equal);
  PvWire rest = self->wire;
  PvWireField field;

  for (guint i = 0; i < self->inputs->len; i++)
    g_hash_table_add (inputs, self->inputs->pdata[i]);
  while (pv_wire_next (&rest, &field))
    {
      if (field.number != PV_ONNX_GRAPH_INITIALISER && field.number != PV_ONNX_GRAPH_SPARSE_INITIALISER)
        continue;
      if (!read_initialiser (self, &field, inputs, error))
        return FALSE;
    }
  return TRUE;
}

/* The owner as far as it has been read. */
static PvNode
view_owner (const Graph *self)
{
  PvNode owner = self->owner->node;

  owner.attrs = (const PvAttr *) (gconstpointer) self->owner->attrs->data;
  owner.n_attrs = self->owner->attrs->len;
  owner.n_data_inputs = self->owner->inputs->len;
  return owner;
}

static void
hand_in (const Graph *self, PvOnnxDraft *draft, guint position)
{
  PvNode owner = view_owner (self);

  if (position < pv_onnx_node_count_own_inputs (&owner))
    g_array_append_val (draft->inputs, g_array_index (self->owner->inputs, PvOnnxReference, position));
}

/* It starts as what is handed in, and then is the body's output at @position. */
static void
carry (const Graph *self, PvOnnxDraft *draft, guint position)
{
  if (draft->inputs->len == 0 || position >= self->outputs->len
      || g_str_equal (self->outputs->pdata[position], draft->outputs->pdata[0]))
    return;
  draft->node.op = PV_LOOP_INPUT_OP;
  pv_onnx_draft_add_input (draft, self->place->scope, self->outputs->pdata[position]);
}

static void
connect_to_loop (const Graph *self, PvOnnxDraft *draft, guint position)
{
  PvOnnxDeclaration counter = { .type = position == 0 ? "int64" : "bool", .shape = PV_SHAPE_SCALAR };

  if (position >= N_LOOP_COUNTERS)
    {
      hand_in (self, draft, position);
      carry (self, draft, position - 1);
    }
  else if (!g_hash_table_contains (draft->scope->declared, draft->outputs->pdata[0]))
    declare (self->reader, draft->scope, draft->outputs->pdata[0], &counter);
}

/* Its states keep their shapes, so they need no way back. At opset 8 it has one more input in front, and a
 * batch. */
static void
connect_to_scan (const Graph *self, PvOnnxDraft *draft, guint position)
{
  PvNode owner = view_owner (self);
  gint64 n_scanned = CLAMP (pv_node_get_int (&owner, "num_scan_inputs", 0), 0, self->inputs->len);
  guint n_states = self->inputs->len - (guint) n_scanned;
  gboolean is_batched = pv_onnx_node_count_own_inputs (&owner) > self->inputs->len;

  hand_in (self, draft, is_batched ? position + 1 : position);
  if (is_batched)
    pv_onnx_draft_add_attr (draft, PV_ONNX_IS_PART_ATTR, (PvValue){ .kind = PV_VALUE_BOOL, .b = TRUE });
  else if (position >= n_states)
    pv_onnx_draft_add_int (draft, PV_ONNX_SCAN_AXIS_ATTR,
                           pv_onnx_node_get_int_at (&owner, "scan_input_axes", position - n_states, 0));
}

static gboolean
read_input (const Graph *self, const PvWireField *field, guint position, GError **error)
{
  const char *op = self->owner ? PV_ONNX_BODY_INPUT_OP : PV_ONNX_INPUT_OP;
  g_auto (PvOnnxDraft) draft =
      pv_onnx_draft_start (self->place->scope, op, pv_proto_locate (self->reader->proto, field->start));

  if (!name_after_value (self, &draft, self->inputs->pdata[position], error))
    return FALSE;
  if (self->owner && g_str_equal (self->owner->node.op, "Loop"))
    connect_to_loop (self, &draft, position);
  else if (self->owner && g_str_equal (self->owner->node.op, "Scan"))
    connect_to_scan (self, &draft, position);
  return pv_onnx_builder_add (self->reader->builder, &draft, error);
}

/* A name that is also an initialiser's counts as that. */
static gboolean
read_inputs (const Graph *self, GError **error)
{
  guint position = 0;

  PV_FOR_EACH_FIELD (field, self->wire, PV_ONNX_GRAPH_INPUT)
    {
      gboolean is_initialiser = pv_onnx_scope_has_value (self->place->scope, self->inputs->pdata[position]);

      if (!is_initialiser && !read_input (self, &field, position, error))
        return FALSE;
      position++;
    }
  return TRUE;
}

static void
clear_graph (Graph *self)
{
  g_clear_pointer (&self->inputs, g_ptr_array_unref);
  g_clear_pointer (&self->outputs, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Graph, clear_graph)

static gboolean
read_graph (Graph *self, GError **error)
{
  self->inputs = list_names (self, PV_ONNX_GRAPH_INPUT);
  self->outputs = list_names (self, PV_ONNX_GRAPH_OUTPUT);
  for (guint i = 0; !self->owner && i < self->outputs->len; i++)
    g_hash_table_add (self->place->scope->results, self->outputs->pdata[i]);

  pv_onnx_declare_values (self->reader, self->wire, PV_ONNX_GRAPH_INPUT, self->place);
  pv_onnx_declare_values (self->reader, self->wire, PV_ONNX_GRAPH_OUTPUT, self->place);
  pv_onnx_declare_values (self->reader, self->wire, PV_ONNX_GRAPH_VALUE_INFO, self->place);
  if (!read_initialisers (self, error))
    return FALSE;
  if (!read_inputs (self, error))
    return FALSE;
  return pv_onnx_read_nodes (self->reader, self->wire, PV_ONNX_GRAPH_NODE, self->place, error);
}

gboolean
pv_onnx_read_body (PvOnnxReader *self, PvWire graph, const PvOnnxPlace *place, PvOnnxDraft *owner,
                   GError **error)
{
  g_auto (Graph) body = { .reader = self, .wire = graph, .place = place, .owner = owner };

  if (!read_graph (&body, error))
    return FALSE;
  for (guint i = 0; i < body.outputs->len; i++)
    pv_onnx_draft_add_input (owner, place->scope, body.outputs->pdata[i]);
  return TRUE;
}

static gboolean
check_outputs (const Graph *self, GError **error)
{
  guint position = 0;

  PV_FOR_EACH_FIELD (field, self->wire, PV_ONNX_GRAPH_OUTPUT)
    {
      const char *name = self->outputs->pdata[position++];

      if (!pv_onnx_scope_has_value (self->place->scope, name))
        return pv_origin_fail (pv_proto_locate (self->reader->proto, field.start), error,
                               _ ("missing output: no node, input or initialiser gives '%s'"), name);
    }
  return TRUE;
}

PvGraph *
pv_onnx_read_graph (const PvProto *proto, const PvOpSet *ops, GHashTable *sites, GPtrArray *notes,
                    GError **error)
{
  PvWire model = pv_proto_get_wire (proto);
  g_autoptr (PvOnnxBuilder) builder = pv_onnx_builder_new ();
  g_autoptr (GHashTable) functions = pv_onnx_index_functions (model);
  PvOnnxReader reader = {
    .proto = proto, .builder = builder, .functions = functions, .sites = sites, .notes = notes
  };
  PvOnnxPlace top = {
    .scope = pv_onnx_builder_add_scope (builder, NULL, "", NULL),
    .prefix = "",
    .path = "",
    .device = g_intern_static_string (""),
  };
  g_auto (Graph)
      graph = { .reader = &reader, .wire = pv_wire_get (model, PV_ONNX_MODEL_GRAPH), .place = &top };
  PvLibrary library = { .ops = ops, .extras = pv_onnx_header_extract (model, builder->arena) };

  if (!read_graph (&graph, error))
    return NULL;
  if (!check_outputs (&graph, error))
    return NULL;
  return pv_onnx_builder_finish (builder, &library, error);
}
