#include "core/frameworks/tensorflow/files/pv-library.h"

#include <string.h>

#include "core/frameworks/tensorflow/files/pv-tf-schema.h"
#include "core/frameworks/tensorflow/files/pv-tf-value.h"
#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"
#include "core/graph/pv-sort.h"

typedef struct
{
  PvNodeReader *reader;
  PvArena *arena;
  GHashTable *functions;
  GHashTable *by_name; /* the nodes of the body that is being read */
} Librarian;

static const char *
read_optional_string (PvWire wire, guint number, PvArena *arena)
{
  PvWire text = pv_wire_get (wire, number);

  return pv_wire_get_size (text) > 0 ? pv_tf_read_string (text, arena) : NULL;
}

static void
read_handle_data (PvWire arg_def, PvArena *arena, PvArg *arg)
{
  PvWire handle_data = pv_wire_get (arg_def, PV_ARG_HANDLE_DATA);
  PvShape shape;

  if (arg->dtype != PV_DTYPE_RESOURCE || pv_wire_get_size (handle_data) == 0
      || !pv_tf_read_shape (pv_wire_get (handle_data, PV_HANDLE_DATA_SHAPE), &shape))
    return;
  arg->held_dtype = (PvDType) pv_wire_get_value (handle_data, PV_HANDLE_DATA_DTYPE);
  arg->held_shape = pv_arena_memdup (arena, &shape, sizeof shape);
}

static const PvArg *
read_args (PvWire op_def, guint number, PvArena *arena, guint *n_args)
{
  g_autoptr (GArray) args = g_array_new (FALSE, FALSE, sizeof (PvArg));

  PV_FOR_EACH_FIELD (field, op_def, number)
    {
      PvArg arg = {
        .name = pv_tf_read_string (pv_wire_get (field.payload, PV_ARG_NAME), arena),
        .dtype = (PvDType) pv_wire_get_value (field.payload, PV_ARG_TYPE),
        .type_attr = read_optional_string (field.payload, PV_ARG_TYPE_ATTR, arena),
        .type_list_attr = read_optional_string (field.payload, PV_ARG_TYPE_LIST_ATTR, arena),
        .count_attr = read_optional_string (field.payload, PV_ARG_NUMBER_ATTR, arena),
        .is_ref = pv_wire_get_value (field.payload, PV_ARG_IS_REF) != 0,
      };

      read_handle_data (field.payload, arena, &arg);
      g_array_append_val (args, arg);
    }
  *n_args = args->len;
  return pv_arena_memdup (arena, args->data, args->len * sizeof (PvArg));
}

/* The value under @key in one of the maps of a message. */
static gboolean
find_entry (PvWire message, guint number, const char *key, PvWire *value)
{
  PV_FOR_EACH_FIELD (entry, message, number)
    if (pv_wire_is_text (pv_wire_get (entry.payload, PV_ENTRY_KEY), key))
      {
        *value = pv_wire_get (entry.payload, PV_ENTRY_VALUE);
        return TRUE;
      }
  return FALSE;
}

static PvFunctionDef *
read_heading (PvWire wire, PvArena *arena)
{
  PvFunctionDef *function = pv_arena_new0 (arena, PvFunctionDef, 1);
  PvWire op_def = pv_wire_get (wire, PV_FUNCTION_DEF_SIGNATURE), value;

  function->name = pv_tf_read_string (pv_wire_get (op_def, PV_OP_DEF_NAME), arena);
  function->prototype.inputs = read_args (op_def, PV_OP_DEF_INPUT, arena, &function->prototype.n_inputs);
  function->prototype.outputs = read_args (op_def, PV_OP_DEF_OUTPUT, arena, &function->prototype.n_outputs);
  function->stays_whole = find_entry (wire, PV_FUNCTION_DEF_ATTR, "api_implements", &value)
                          || (find_entry (wire, PV_FUNCTION_DEF_ATTR, "_noinline", &value)
                              && pv_wire_get_value (value, PV_ATTR_B));
  return function;
}

/* The port at which the outputs of that name begin; -1 unless there are more than @index of them. */
static gint64
find_first_port (const Librarian *self, const PvNode *node, const char *output, guint index)
{
  const PvFunctionDef *function = g_hash_table_lookup (self->functions, node->op);
  const PvOpDef *def = function ? NULL : pv_tf_find_op_def (node->op);
  const PvPrototype *prototype;
  gint64 port = 0;

  if (function)
    prototype = &function->prototype;
  else if (def)
    prototype = &def->prototype;
  else
    return 0;

  for (guint i = 0; i < prototype->n_outputs; i++)
    {
      guint n_slots = pv_op_def_count_slots (def, node, &prototype->outputs[i]);

      if (g_str_equal (prototype->outputs[i].name, output))
        return index < n_slots ? port : -1;
      port += n_slots;
    }
  return -1;
}

/* In a body an input is an argument's name, or NODE:OUTPUT:INDEX. Its INDEX has been taken for the port. */
static gboolean
resolve_input (const Librarian *self, PvInput *input, GError **error)
{
  const char *colon = strchr (input->node, ':');
  g_autofree char *name = colon ? g_strndup (input->node, (gsize) (colon - input->node)) : NULL;
  const PvNode *producer = g_hash_table_lookup (self->by_name, name ? name : input->node);
  gint64 first = producer && colon ? find_first_port (self, producer, colon + 1, (guint) input->port) : 0;

  if (!producer || first < 0 || first + input->port > PV_MAX_PORT || (!colon && input->port > 0))
    return pv_fail (error, PV_ERROR_FILE, _ ("nothing gives the input '%s'"), input->node);
  *input = (PvInput){ producer->name, (int) first + input->port };
  return TRUE;
}

static gboolean
read_nodes (Librarian *self, const PvFunctionDef *function, PvWire wire, GPtrArray *nodes, GError **error)
{
  for (guint i = 0; i < function->prototype.n_inputs; i++)
    {
      PvNode argument = {
        .name = function->prototype.inputs[i].name,
        .op = "_Arg",
        .device = g_intern_static_string (""),
        .origin = PV_NO_ORIGIN,
      };

      g_ptr_array_add (nodes, pv_arena_memdup (self->arena, &argument, sizeof argument));
    }
  PV_FOR_EACH_FIELD (field, wire, PV_FUNCTION_DEF_NODE)
    {
      PvNode *node = pv_node_reader_read (self->reader, &field, error);

      if (!node)
        return FALSE;
      g_ptr_array_add (nodes, node);
    }

  for (guint i = 0; i < nodes->len; i++)
    g_hash_table_insert (self->by_name, (gpointer) ((PvNode *) nodes->pdata[i])->name, nodes->pdata[i]);
  for (guint i = 0; i < nodes->len; i++)
    for (guint k = 0; k < ((PvNode *) nodes->pdata[i])->n_inputs; k++)
      if (!resolve_input (self, (PvInput *) &((PvNode *) nodes->pdata[i])->inputs[k], error))
        return FALSE;
  return TRUE;
}

static gboolean
find_endpoint (const Librarian *self, const PvGraph *body, PvWire text, PvEndpoint *endpoint, GError **error)
{
  const char *start;
  gsize length;
  int port = pv_input_split ((const char *) text.at, pv_wire_get_size (text), &start, &length);
  g_autofree char *name = g_strndup (start, length);
  PvInput input = { name, MAX (port, 0) };

  if (!resolve_input (self, &input, error))
    return FALSE;
  *endpoint = (PvEndpoint){ pv_graph_find (body, input.node), input.port };
  return TRUE;
}

static gboolean
read_results (const Librarian *self, PvFunctionDef *function, const PvGraph *body, PvWire wire,
              GError **error)
{
  g_autoptr (GHashTable) values = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  PvEndpoint *results = pv_arena_new0 (self->arena, PvEndpoint, function->prototype.n_outputs);

  PV_FOR_EACH_FIELD (entry, wire, PV_FUNCTION_DEF_RESULT)
    g_hash_table_insert (values, pv_wire_dup_text (pv_wire_get (entry.payload, PV_ENTRY_KEY)),
                         pv_wire_dup_text (pv_wire_get (entry.payload, PV_ENTRY_VALUE)));
  function->results = results;
  for (guint i = 0; i < function->prototype.n_outputs; i++)
    {
      const char *value = g_hash_table_lookup (values, function->prototype.outputs[i].name);

      if (!value)
        return pv_fail (error, PV_ERROR_FILE, _ ("nothing gives the output '%s'"),
                        function->prototype.outputs[i].name);
      if (!find_endpoint (self, body, pv_wire_from_data (value, strlen (value)), &results[i], error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
read_effects (const Librarian *self, PvFunctionDef *function, const PvGraph *body, PvWire wire,
              GError **error)
{
  g_autoptr (GArray) effects = g_array_new (FALSE, FALSE, sizeof (guint));
  PvEndpoint effect;

  PV_FOR_EACH_FIELD (entry, wire, PV_FUNCTION_DEF_EFFECT)
    {
      if (!find_endpoint (self, body, pv_wire_get (entry.payload, PV_ENTRY_VALUE), &effect, error))
        return FALSE;
      g_array_append_val (effects, effect.node);
    }
  function->n_effects = effects->len;
  function->effects = pv_arena_memdup (self->arena, effects->data, effects->len * sizeof (guint));
  return TRUE;
}

static PvGraph *
read_body (Librarian *self, PvFunctionDef *function, PvWire wire, GError **error)
{
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  g_autoptr (PvArena) unowned =
      pv_arena_new (NULL); /* the library's arena holds the body, so not the reverse */
  g_autoptr (PvGraph) unsorted = NULL;
  g_autoptr (PvGraph) body = NULL;
  PvWireField attr;

  g_hash_table_remove_all (self->by_name);
  if (pv_wire_find (pv_wire_get (wire, PV_FUNCTION_DEF_SIGNATURE), PV_OP_DEF_ATTR, &attr))
    {
      g_set_error (error, PV_ERROR, PV_ERROR_UNSUPPORTED,
                   _ ("attributes are left for the caller to fill in"));
      return NULL;
    }
  if (!read_nodes (self, function, wire, nodes, error))
    return NULL;

  unsorted = pv_graph_new (unowned, (const PvNode *const *) nodes->pdata, nodes->len,
                           &(PvLibrary){ .ops = &pv_tf_ops }, error);
  if (!unsorted)
    return NULL;
  body = pv_graph_sort (unsorted, error);
  if (!body)
    return NULL;

  if (!read_results (self, function, body, wire, error))
    return NULL;
  if (!read_effects (self, function, body, wire, error))
    return NULL;
  return pv_arena_keep (self->arena, g_steal_pointer (&body), (GDestroyNotify) pv_graph_unref);
}

/* The headings come first, since a body names the outputs of the functions that it calls. */
static void
read_functions (Librarian *self, const GArray *wires)
{
  g_autofree PvFunctionDef **functions = g_new0 (PvFunctionDef *, wires->len + 1);

  for (guint i = 0; i < wires->len; i++)
    {
      functions[i] = read_heading (g_array_index (wires, PvWire, i), self->arena);
      g_hash_table_insert (self->functions, (gpointer) functions[i]->name, functions[i]);
    }
  for (guint i = 0; i < wires->len; i++)
    {
      g_autoptr (GError) flaw = NULL;

      functions[i]->body = read_body (self, functions[i], g_array_index (wires, PvWire, i), &flaw);
      functions[i]->flaw = flaw ? pv_arena_strdup (self->arena, flaw->message) : NULL;
    }
}

PvLibrary
pv_library_read (PvWire graph_def, PvNodeReader *reader, PvArena *arena)
{
  g_autoptr (GString) extras = g_string_new (NULL);
  g_autoptr (GArray) wires = g_array_new (FALSE, FALSE, sizeof (PvWire));
  g_autoptr (GHashTable) by_name = g_hash_table_new (g_str_hash, g_str_equal);
  Librarian self = { .reader = reader, .arena = arena, .functions = NULL, .by_name = by_name };
  PvWireField field;

  while (pv_wire_next (&graph_def, &field))
    {
      if (field.number == PV_GRAPH_LIBRARY)
        PV_FOR_EACH_FIELD (function, field.payload, PV_LIBRARY_FUNCTION)
          g_array_append_val (wires, function.payload);
      if (field.number >= PV_GRAPH_LIBRARY && field.number <= PV_GRAPH_VERSIONS)
        pv_wire_put_field (extras, &field);
    }
  if (wires->len > 0)
    self.functions = pv_arena_keep (arena, g_hash_table_new (g_str_hash, g_str_equal),
                                    (GDestroyNotify) g_hash_table_unref);
  read_functions (&self, wires);
  return (PvLibrary){ .ops = &pv_tf_ops,
                      .functions = self.functions,
                      .extras = pv_tf_read_opaque (pv_wire_from_data (extras->str, extras->len), arena) };
}
