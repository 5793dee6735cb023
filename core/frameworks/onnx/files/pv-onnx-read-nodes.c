/* Reads the nodes of a graph or a function. */
#include <string.h>

#include "core/base/pv-file.h"
#include "core/base/pv-text.h"
#include "core/frameworks/onnx/files/pv-onnx-paths.h"
#include "core/frameworks/onnx/files/pv-onnx-reader-private.h"
#include "core/frameworks/onnx/tables/pv-onnx-tables.h"

/* Of subgraphs and calls together. */
#define MAX_DEPTH 100

/* A subgraph that is yet to be read. */
typedef struct
{
  const char *name;
  PvOnnxAttr attr;
} Body;

/* A node without a name is called after its first output, or else after its op. */
static PvWire
find_name (PvWire node)
{
  PvWire name = pv_wire_get (node, PV_ONNX_NODE_NAME);

  PV_FOR_EACH_FIELD (output, node, PV_ONNX_NODE_OUTPUTS)
    if (pv_wire_get_size (name) == 0)
      name = output.payload;
  return pv_wire_get_size (name) > 0 ? name : pv_wire_get (node, PV_ONNX_NODE_OP_TYPE);
}

static void
name_node (PvOnnxReader *self, PvWire node, const PvOnnxPlace *place, PvOnnxDraft *draft)
{
  PvArena *arena = self->builder->arena;
  PvWire own_name = pv_wire_get (node, PV_ONNX_NODE_NAME);
  PvWire stem = find_name (node);
  g_autofree char *wish = g_strdup_printf ("%s%.*s", place->prefix, (int) pv_wire_get_size (stem), stem.at);

  draft->node.name = pv_onnx_builder_claim_name (self->builder, wish);
  draft->node.path = pv_onnx_find_path (node, draft->node.name, place->prefix, place->path, arena);
  if (!g_str_equal (draft->node.name, wish))
    pv_notes_add_slip (self->notes, _ ("the node '%s' is called '%s' here, since that name is taken."), wish,
                       draft->node.name);

  if (!pv_wire_is_text (own_name, draft->node.name))
    pv_onnx_draft_add_attr (draft, PV_ONNX_OWN_NAME_ATTR,
                            pv_onnx_string_value (pv_onnx_copy_text (own_name, arena)));
  if (place->call)
    {
      pv_onnx_draft_add_attr (draft, PV_ONNX_FUNCTION_ATTR,
                              pv_onnx_string_value (place->call->function_name));
      pv_onnx_draft_add_int (draft, PV_ONNX_CALL_DEPTH_ATTR, place->call->depth);
    }
  else if (pv_wire_get_size (own_name) == 0)
    pv_onnx_draft_add_int (draft, PV_ONNX_POSITION_ATTR, place->scope->n_positions);
}

/* ONNX Runtime reads no annotation inside a function. What else it has goes for all that the node holds. */
static void
read_annotation (PvOnnxReader *self, PvWire node, const PvOnnxPlace *place, PvOnnxDraft *draft)
{
  PvWire annotation = pv_onnx_look_up (node, PV_ONNX_NODE_METADATA, PV_ONNX_ANNOTATION_KEY);

  draft->node.device = place->device;
  if (place->call || pv_wire_get_size (annotation) == 0)
    return;

  if (pv_wire_is_text (annotation, PV_ONNX_CPU_ANNOTATION))
    draft->node.device = g_intern_static_string ("/device:CPU:0");
  else if (pv_wire_is_text (annotation, PV_ONNX_GPU_ANNOTATION))
    draft->node.device = g_intern_static_string ("/device:GPU:0");
  else
    pv_onnx_draft_add_attr (draft, PV_ONNX_ANNOTATION_KEY,
                            pv_onnx_string_value (pv_onnx_copy_text (annotation, self->builder->arena)));
}

static void
read_values (PvOnnxReader *self, PvWire node, const PvOnnxPlace *place, PvOnnxDraft *draft)
{
  PV_FOR_EACH_FIELD (input, node, PV_ONNX_NODE_INPUTS)
    pv_onnx_draft_add_input (draft, place->scope, pv_onnx_name_value (self, place->call, input.payload));
  PV_FOR_EACH_FIELD (output, node, PV_ONNX_NODE_OUTPUTS)
    g_ptr_array_add (draft->outputs, (gpointer) pv_onnx_name_value (self, place->call, output.payload));
}

static gboolean
read_constant (PvOnnxReader *self, PvWire node, const PvOnnxPlace *place, PvOnnxDraft *draft, GError **error)
{
  PvOnnxDeclaration held = PV_ONNX_UNDECLARED;

  PV_FOR_EACH_FIELD (field, node, PV_ONNX_NODE_ATTR)
    {
      PvOnnxAttr attr = { .wire = field.payload, .call = place->call };

      if (pv_onnx_resolve_attr (&attr))
        held = pv_onnx_decode_constant (attr.wire, self->builder->arena);
    }
  if (draft->outputs->len != 1 || draft->inputs->len != 0 || held.type[0] == '\0')
    return pv_origin_fail (draft->node.origin, error,
                           _ ("the Constant '%s' must have a value, one output and no input"),
                           draft->node.name);
  return pv_onnx_hold_constant (self, draft, &held, error);
}

static gboolean
has_attr (const PvOnnxDraft *draft, const char *name)
{
  for (guint i = 0; i < draft->attrs->len; i++)
    if (g_array_index (draft->attrs, PvAttr, i).name == name)
      return TRUE;
  return FALSE;
}

static gboolean
check_tensor_attr (PvOnnxReader *self, PvWire attr, const PvNode *node, GError **error)
{
  PvWireField tensor;

  if (!pv_wire_find (attr, PV_ONNX_ATTR_TENSOR, &tensor))
    return TRUE;
  return pv_onnx_check_location (pv_onnx_decode_tensor (tensor.payload, self->builder->scratch).location,
                                 node, error);
}

/* Adds the attributes to @draft, but those that hold graphs to @bodies. No op has one that starts with an
 * underscore, as our own do. */
static gboolean
read_attrs (PvOnnxReader *self, PvWire node, const PvOnnxPlace *place, PvOnnxDraft *draft, GArray *bodies,
            GError **error)
{
  PV_FOR_EACH_FIELD (field, node, PV_ONNX_NODE_ATTR)
    {
      g_autofree char *name = pv_wire_dup_text (pv_wire_get (field.payload, PV_ONNX_ATTR_NAME));
      Body body = { .name = g_intern_string (name), .attr = { .wire = field.payload, .call = place->call } };
      PvWireField graph;

      if (name[0] == '_' || !pv_onnx_resolve_attr (&body.attr))
        continue;
      if (has_attr (draft, body.name))
        return pv_origin_fail (draft->node.origin, error, _ ("'%s' has the attribute '%s' twice"),
                               draft->node.name, name);
      if (!check_tensor_attr (self, body.attr.wire, &draft->node, error))
        return FALSE;

      if (!pv_wire_find (body.attr.wire, PV_ONNX_ATTR_GRAPH, &graph))
        pv_onnx_draft_add_attr (draft, body.name, pv_onnx_decode_attr (body.attr.wire, self->builder->arena));
      else if (g_str_equal (name, "then_branch"))
        g_array_prepend_val (bodies, body);
      else
        g_array_append_val (bodies, body);
    }
  return TRUE;
}

static gboolean
read_body (PvOnnxReader *self, const Body *body, PvOnnxDraft *owner, GError **error)
{
  g_autofree char *name = g_strconcat (owner->node.name, "/", body->name, NULL);
  g_autofree char *prefix = g_strconcat (name, "/", NULL);
  g_autofree char *path = g_strconcat (pv_node_get_path (&owner->node), "/", body->name, NULL);
  PvOnnxPlace inside = {
    .scope = pv_onnx_builder_add_scope (self->builder, owner->scope,
                                        pv_arena_strdup (self->builder->arena, name), owner->node.name),
    .call = body->attr.call,
    .prefix = prefix,
    .path = path,
    .device = owner->node.device,
  };

  return pv_onnx_read_body (self, pv_wire_get (body->attr.wire, PV_ONNX_ATTR_GRAPH), &inside, owner, error);
}

static gboolean
read_op (PvOnnxReader *self, PvWire node, const PvOnnxPlace *place, PvOnnxDraft *draft, GError **error)
{
  g_autoptr (GArray) bodies = g_array_new (FALSE, FALSE, sizeof (Body));
  PvOrigin site = place->call ? place->call->site : draft->node.origin;

  if (!read_attrs (self, node, place, draft, bodies, error))
    return FALSE;
  if (bodies->len > 0)
    pv_onnx_draft_add_int (draft, PV_ONNX_N_INPUTS_ATTR, draft->inputs->len);
  for (guint i = 0; i < bodies->len; i++)
    if (!read_body (self, &g_array_index (bodies, Body, i), draft, error))
      return FALSE;

  if (self->sites)
    g_hash_table_insert (self->sites, (gpointer) draft->node.name, GUINT_TO_POINTER (site.offset));
  return TRUE;
}

/* Returns whether the node is a Constant. An op that is named like one of our nodes for values is told from
 * them by its domain. */
static gboolean
read_domain (PvWire node, PvOnnxDraft *draft)
{
  g_autofree char *text = pv_wire_dup_text (pv_wire_get (node, PV_ONNX_NODE_DOMAIN));
  const char *domain = text[0] ? g_intern_string (text) : PV_ONNX_DEFAULT_DOMAIN;
  gboolean is_default = g_str_equal (domain, PV_ONNX_DEFAULT_DOMAIN);

  if (is_default && g_str_equal (draft->node.op, PV_ONNX_CONSTANT_OP))
    return TRUE;
  if (!is_default || pv_onnx_node_get_kind (&draft->node) != PV_ONNX_NODE_OP)
    pv_onnx_draft_add_attr (draft, PV_ONNX_DOMAIN_ATTR, pv_onnx_string_value (domain));
  return FALSE;
}

static gboolean
read_node (PvOnnxReader *self, const PvWireField *field, const PvOnnxPlace *place, GError **error)
{
  PvWire node = field->payload;
  g_autofree char *op = pv_wire_dup_text (pv_wire_get (node, PV_ONNX_NODE_OP_TYPE));
  g_auto (PvOnnxDraft) draft =
      pv_onnx_draft_start (place->scope, g_intern_string (op), pv_proto_locate (self->proto, field->start));
  const PvWire *function = pv_onnx_find_function (self, node);
  gboolean is_constant = read_domain (node, &draft);

  if (op[0] == '\0')
    return pv_origin_fail (draft.node.origin, error, _ ("a node has no op"));

  name_node (self, node, place, &draft);
  read_annotation (self, node, place, &draft);
  if (!is_constant && !place->call)
    place->scope->n_positions++;
  if (function)
    return pv_onnx_inline_call (self, node, *function, &draft.node, place, error);

  read_values (self, node, place, &draft);
  if (is_constant && !read_constant (self, node, place, &draft, error))
    return FALSE;
  if (!is_constant && !read_op (self, node, place, &draft, error))
    return FALSE;
  return pv_onnx_builder_add (self->builder, &draft, error);
}

/* A few functions that call each other twice stand for more nodes than there is room for. */
static gboolean
check_limits (PvOnnxReader *self, const PvWireField *field, GError **error)
{
  if (self->depth > MAX_DEPTH)
    return pv_origin_fail (pv_proto_locate (self->proto, field->start), error,
                           _ ("subgraphs and calls are nested more than %d deep"), MAX_DEPTH);
  if (pv_arena_get_size (self->builder->arena) > PV_MAX_FILE_SIZE)
    return pv_fail (error, PV_ERROR_FILE, _ ("its nodes take more than the limit of 2 GiB"));
  return pv_graph_check_size (++self->n_read, error);
}

gboolean
pv_onnx_read_nodes (PvOnnxReader *self, PvWire message, guint number, const PvOnnxPlace *place,
                    GError **error)
{
  self->depth++;
  PV_FOR_EACH_FIELD (field, message, number)
    {
      if (!check_limits (self, &field, error))
        return FALSE;
      if (!pv_proto_report (self->proto, PV_PASS_DECODE, field.start, error))
        return FALSE;
      if (!read_node (self, &field, place, error))
        return FALSE;
    }
  self->depth--;
  return TRUE;
}
