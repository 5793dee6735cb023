/* Local functions, which ONNX Runtime inlines before it places anything. */
#include "core/frameworks/onnx/files/pv-onnx-reader-private.h"
#include "core/frameworks/onnx/tables/pv-onnx-tables.h"

static char *
dup_key (PvWire domain, PvWire name, PvWire overload)
{
  GString *key = g_string_new (NULL);

  if (!pv_wire_is_text (domain, PV_ONNX_DEFAULT_DOMAIN))
    g_string_append_len (key, (const char *) domain.at, (gssize) pv_wire_get_size (domain));
  g_string_append_c (key, '\n');
  g_string_append_len (key, (const char *) name.at, (gssize) pv_wire_get_size (name));
  g_string_append_c (key, '\n');
  g_string_append_len (key, (const char *) overload.at, (gssize) pv_wire_get_size (overload));
  return g_string_free (key, FALSE);
}

GHashTable *
pv_onnx_index_functions (PvWire model)
{
  GHashTable *functions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);

  PV_FOR_EACH_FIELD (field, model, PV_ONNX_MODEL_FUNCTION)
    {
      PvWire function = field.payload;
      char *key = dup_key (pv_wire_get (function, PV_ONNX_FUNCTION_DOMAIN),
                           pv_wire_get (function, PV_ONNX_FUNCTION_NAME),
                           pv_wire_get (function, PV_ONNX_FUNCTION_OVERLOAD));

      g_hash_table_insert (functions, key, g_memdup2 (&function, sizeof function));
    }
  return functions;
}

const PvWire *
pv_onnx_find_function (const PvOnnxReader *self, PvWire node)
{
  g_autofree char *key = NULL;

  if (g_hash_table_size (self->functions) == 0)
    return NULL;
  key = dup_key (pv_wire_get (node, PV_ONNX_NODE_DOMAIN), pv_wire_get (node, PV_ONNX_NODE_OP_TYPE),
                 pv_wire_get (node, PV_ONNX_NODE_OVERLOAD));
  return g_hash_table_lookup (self->functions, key);
}

const char *
pv_onnx_name_value (PvOnnxReader *self, const PvOnnxCall *call, PvWire name)
{
  g_autofree char *own = NULL;
  g_autofree char *full = NULL;
  const char *actual;

  if (!call || pv_wire_get_size (name) == 0)
    return pv_onnx_copy_text (name, self->builder->arena);

  own = pv_wire_dup_text (name);
  actual = g_hash_table_lookup (call->actuals, own);
  if (actual)
    return actual;
  full = g_strconcat (call->prefix, own, NULL);
  return pv_arena_strdup (self->builder->arena, full);
}

static gboolean
find_attr (PvWire message, guint number, const char *name, PvWire *attr)
{
  PV_FOR_EACH_FIELD (field, message, number)
    if (pv_wire_is_text (pv_wire_get (field.payload, PV_ONNX_ATTR_NAME), name))
      {
        *attr = field.payload;
        return TRUE;
      }
  return FALSE;
}

gboolean
pv_onnx_resolve_attr (PvOnnxAttr *attr)
{
  PvWire reference = pv_wire_get (attr->wire, PV_ONNX_ATTR_REFERENCE);
  const PvOnnxCall *call = attr->call;
  g_autofree char *name = NULL;
  PvOnnxAttr given;

  if (pv_wire_get_size (reference) == 0)
    return TRUE;
  if (!call)
    return FALSE;

  name = pv_wire_dup_text (reference);
  given.call = call->outer;
  if (find_attr (call->node, PV_ONNX_NODE_ATTR, name, &given.wire) && pv_onnx_resolve_attr (&given))
    {
      *attr = given;
      return TRUE;
    }
  return find_attr (call->function, PV_ONNX_FUNCTION_DEFAULT, name, &attr->wire);
}

/* An input that the call omits is left out. An output that it omits stays a value of the function's own. */
static void
bind_values (PvOnnxReader *self, PvOnnxCall *call, gboolean are_inputs)
{
  guint formal_number = are_inputs ? PV_ONNX_FUNCTION_INPUT : PV_ONNX_FUNCTION_OUTPUT;
  guint actual_number = are_inputs ? PV_ONNX_NODE_INPUTS : PV_ONNX_NODE_OUTPUTS;
  PvWireField actual = { .payload = { .end = call->node.at } };
  gboolean has_more = TRUE;

  PV_FOR_EACH_FIELD (formal, call->function, formal_number)
    {
      const char *name = "";

      has_more = has_more && pv_wire_find_next (call->node, actual_number, &actual);
      if (has_more)
        name = pv_onnx_name_value (self, call->outer, actual.payload);
      if (are_inputs || name[0])
        g_hash_table_insert (call->actuals, pv_wire_dup_text (formal.payload), (gpointer) name);
    }
}

static gboolean
is_recursive (const PvOnnxCall *call)
{
  for (const PvOnnxCall *outer = call->outer; outer; outer = outer->outer)
    if (outer->function.at == call->function.at)
      return TRUE;
  return FALSE;
}

gboolean
pv_onnx_inline_call (PvOnnxReader *self, PvWire node, PvWire function, const PvNode *caller,
                     const PvOnnxPlace *place, GError **error)
{
  g_autoptr (GHashTable) actuals = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autofree char *prefix = g_strconcat (caller->name, "/", NULL);
  PvOnnxCall call = {
    .outer = place->call,
    .node = node,
    .function = function,
    .function_name = caller->op,
    .prefix = prefix,
    .actuals = actuals,
    .site = place->call ? place->call->site : caller->origin,
    .depth = place->call ? place->call->depth + 1 : 1,
  };
  PvOnnxPlace inside = {
    .scope = place->scope,
    .call = &call,
    .prefix = prefix,
    .path = pv_node_get_path (caller),
    .device = caller->device,
  };

  if (is_recursive (&call))
    return pv_origin_fail (caller->origin, error, _ ("the function '%s' calls itself"), caller->op);

  bind_values (self, &call, TRUE);
  bind_values (self, &call, FALSE);
  pv_onnx_declare_values (self, function, PV_ONNX_FUNCTION_VALUE_INFO, &inside);
  return pv_onnx_read_nodes (self, function, PV_ONNX_FUNCTION_NODE, &inside, error);
}
