#include "core/frameworks/onnx/files/pv-onnx-builder.h"

#include <string.h>

#include "core/base/pv-hash.h"
#include "core/frameworks/onnx/files/pv-onnx-paths.h"
#include "core/frameworks/onnx/tables/pv-onnx-nodes.h"
#include "core/ops/pv-shapes.h"

typedef struct
{
  const PvNode *node;
  int port;
} Maker;

/* An input that is yet to be connected. The file's nodes need not be sorted. */
typedef struct
{
  const PvNode *reader;
  PvInput *input;
  PvOnnxReference value;
} Link;

PvOnnxBuilder *
pv_onnx_builder_new (void)
{
  PvOnnxBuilder *self = g_new (PvOnnxBuilder, 1);

  *self = (PvOnnxBuilder){
    .arena = pv_arena_new (NULL),
    .scratch = pv_arena_new (NULL),
    .nodes = g_ptr_array_new (),
    .links = g_array_new (FALSE, FALSE, sizeof (Link)),
    .names = g_hash_table_new (pv_hash_name, g_str_equal),
  };
  return self;
}

void
pv_onnx_builder_free (PvOnnxBuilder *self)
{
  g_hash_table_unref (self->names);
  g_array_unref (self->links);
  g_ptr_array_unref (self->nodes);
  pv_arena_unref (self->scratch);
  pv_arena_unref (self->arena);
  g_free (self);
}

static GHashTable *
add_table (PvOnnxBuilder *self)
{
  return pv_arena_keep (self->scratch, g_hash_table_new (pv_hash_name, g_str_equal),
                        (GDestroyNotify) g_hash_table_unref);
}

PvOnnxScope *
pv_onnx_builder_add_scope (PvOnnxBuilder *self, const PvOnnxScope *outer, const char *name, const char *owner)
{
  PvOnnxScope scope = {
    .outer = outer,
    .name = name,
    .owner = owner,
    .declared = add_table (self),
    .results = add_table (self),
    .makers = add_table (self),
  };

  return pv_arena_memdup (self->scratch, &scope, sizeof scope);
}

/* The table of names has the last number that was tried after each. */
const char *
pv_onnx_builder_claim_name (PvOnnxBuilder *self, const char *wish)
{
  /* In a document, an input that starts with a caret only orders two nodes. */
  g_autofree char *stem = g_strconcat (wish[0] == '^' ? "_" : "", wish, NULL);
  g_autofree char *name = g_strdup (stem);
  gpointer taken_stem;
  gpointer number;
  char *claimed;

  while (g_hash_table_contains (self->names, name))
    {
      g_hash_table_lookup_extended (self->names, stem, &taken_stem, &number);
      g_hash_table_insert (self->names, taken_stem, GUINT_TO_POINTER (GPOINTER_TO_UINT (number) + 1));
      g_free (name);
      name = g_strdup_printf ("%s_%u", stem, GPOINTER_TO_UINT (number) + 1);
    }
  claimed = pv_arena_strdup (self->arena, name);
  g_hash_table_insert (self->names, claimed, GUINT_TO_POINTER (0));
  return claimed;
}

PvOnnxDraft
pv_onnx_draft_start (PvOnnxScope *scope, const char *op, PvOrigin origin)
{
  return (PvOnnxDraft){
    .node = { .op = op, .device = g_intern_static_string (""), .origin = origin },
    .scope = scope,
    .inputs = g_array_new (FALSE, FALSE, sizeof (PvOnnxReference)),
    .outputs = g_ptr_array_new (),
    .attrs = g_array_new (FALSE, FALSE, sizeof (PvAttr)),
  };
}

void
pv_onnx_draft_clear (PvOnnxDraft *self)
{
  g_clear_pointer (&self->inputs, g_array_unref);
  g_clear_pointer (&self->outputs, g_ptr_array_unref);
  g_clear_pointer (&self->attrs, g_array_unref);
}

void
pv_onnx_draft_add_attr (PvOnnxDraft *self, const char *name, PvValue value)
{
  PvAttr attr = { .name = name, .value = value };

  g_array_append_val (self->attrs, attr);
}

void
pv_onnx_draft_add_int (PvOnnxDraft *self, const char *name, gint64 number)
{
  pv_onnx_draft_add_attr (self, name, (PvValue){ .kind = PV_VALUE_INT, .i = number });
}

void
pv_onnx_draft_add_input (PvOnnxDraft *self, const PvOnnxScope *scope, const char *name)
{
  PvOnnxReference value = { .scope = scope, .name = name };

  g_array_append_val (self->inputs, value);
}

static PvValue
make_list (const PvValue *items, guint length)
{
  return (PvValue){ .kind = PV_VALUE_LIST, .length = length, .items = items };
}

static PvOnnxDeclaration
get_declaration (const PvOnnxDraft *draft, guint port)
{
  const PvOnnxDeclaration *found = g_hash_table_lookup (draft->scope->declared, draft->outputs->pdata[port]);

  return found ? *found : PV_ONNX_UNDECLARED;
}

/* Up to the last axis that has a name in any output. */
static guint
count_named_axes (const PvOnnxDraft *draft)
{
  guint n_axes = 0;

  for (guint port = 0; port < draft->outputs->len; port++)
    {
      PvOnnxDeclaration declared = get_declaration (draft, port);

      for (int axis = 0; axis < declared.shape.rank; axis++)
        if (declared.dim_names[axis])
          n_axes = MAX (n_axes, (guint) axis + 1);
    }
  return n_axes;
}

static void
add_dim_names (PvOnnxDraft *draft, PvArena *arena)
{
  guint n_axes = count_named_axes (draft);
  guint length = draft->outputs->len * n_axes;
  PvValue *names;

  if (length == 0)
    return;

  names = pv_arena_new0 (arena, PvValue, length);
  for (guint i = 0; i < length; i++)
    {
      const char *name = get_declaration (draft, i / n_axes).dim_names[i % n_axes];

      names[i] = pv_onnx_string_value (name ? name : "");
    }
  pv_onnx_draft_add_attr (draft, PV_DIM_NAMES_ATTR, make_list (names, length));
}

static gboolean
has_declared_output (const PvOnnxDraft *draft)
{
  for (guint port = 0; port < draft->outputs->len; port++)
    if (g_hash_table_contains (draft->scope->declared, draft->outputs->pdata[port]))
      return TRUE;
  return FALSE;
}

static void
add_declarations (PvOnnxDraft *draft, PvArena *arena)
{
  guint n_outputs = draft->outputs->len;
  PvValue *types = pv_arena_new0 (arena, PvValue, n_outputs);
  PvValue *shapes = pv_arena_new0 (arena, PvValue, n_outputs);

  for (guint port = 0; port < n_outputs; port++)
    {
      PvOnnxDeclaration declared = get_declaration (draft, port);

      types[port] = pv_onnx_string_value (declared.type);
      shapes[port] = (PvValue){
        .kind = PV_VALUE_SHAPE,
        .shape = pv_arena_memdup (arena, &declared.shape, sizeof declared.shape),
      };
    }

  pv_onnx_draft_add_attr (draft, PV_ONNX_TYPES_ATTR, make_list (types, n_outputs));
  pv_onnx_draft_add_attr (draft, PV_DECLARED_SHAPES_ATTR, make_list (shapes, n_outputs));
  add_dim_names (draft, arena);
}

static void
add_results (PvOnnxDraft *draft, PvArena *arena)
{
  PvValue *ports = NULL;
  guint n_results = 0;

  for (guint port = 0; port < draft->outputs->len; port++)
    {
      if (!g_hash_table_contains (draft->scope->results, draft->outputs->pdata[port]))
        continue;
      if (!ports)
        ports = pv_arena_new0 (arena, PvValue, draft->outputs->len);
      ports[n_results++] = (PvValue){ .kind = PV_VALUE_INT, .i = port };
    }
  if (ports)
    pv_onnx_draft_add_attr (draft, PV_ONNX_RESULTS_ATTR, make_list (ports, n_results));
}

static void
add_scope_attrs (PvOnnxDraft *draft, PvArena *arena)
{
  if (has_declared_output (draft))
    add_declarations (draft, arena);
  add_results (draft, arena);
  if (!draft->scope->owner)
    return;
  pv_onnx_draft_add_attr (draft, PV_ONNX_BODY_ATTR, pv_onnx_string_value (draft->scope->name));
  pv_onnx_draft_add_attr (draft, PV_ONNX_OWNER_ATTR, pv_onnx_string_value (draft->scope->owner));
}

static void
add_links (PvOnnxBuilder *self, PvNode *node, const GArray *values)
{
  PvInput *inputs = pv_arena_new0 (self->arena, PvInput, values->len);

  node->inputs = inputs;
  node->n_inputs = values->len;
  node->n_data_inputs = values->len;
  for (guint i = 0; i < values->len; i++)
    {
      Link link = { .reader = node,
                    .input = &inputs[i],
                    .value = g_array_index (values, PvOnnxReference, i) };

      if (link.value.name[0])
        g_array_append_val (self->links, link);
    }
}

static gboolean
add_makers (PvOnnxBuilder *self, const PvNode *node, PvOnnxScope *scope, GError **error)
{
  if (node->n_output_names > PV_MAX_PORT)
    return pv_origin_fail (node->origin, error, _ ("'%s' has %u outputs, and the limit is %d"), node->name,
                           node->n_output_names, PV_MAX_PORT);

  for (int port = 0; port < (int) node->n_output_names; port++)
    {
      const char *name = pv_node_get_output_name (node, port);
      const Maker *earlier = name ? g_hash_table_lookup (scope->makers, name) : NULL;
      Maker maker = { .node = node, .port = port };

      if (earlier)
        return pv_origin_fail (node->origin, error, _ ("duplicate value: '%s' and '%s' both give '%s'"),
                               earlier->node->name, node->name, name);
      if (name)
        g_hash_table_insert (scope->makers, (gpointer) name,
                             pv_arena_memdup (self->scratch, &maker, sizeof maker));
    }
  return TRUE;
}

gboolean
pv_onnx_builder_add (PvOnnxBuilder *self, PvOnnxDraft *draft, GError **error)
{
  PvNode *node = pv_arena_memdup (self->arena, &draft->node, sizeof draft->node);

  add_scope_attrs (draft, self->arena);
  node->attrs = pv_arena_memdup (self->arena, draft->attrs->data, draft->attrs->len * sizeof (PvAttr));
  node->n_attrs = draft->attrs->len;
  node->output_names =
      pv_arena_memdup (self->arena, draft->outputs->pdata, draft->outputs->len * sizeof (char *));
  node->n_output_names = draft->outputs->len;
  add_links (self, node, draft->inputs);
  g_ptr_array_add (self->nodes, node);

  if (!add_makers (self, node, draft->scope, error))
    return FALSE;
  return pv_graph_check_size (self->nodes->len, error);
}

gboolean
pv_onnx_scope_has_value (const PvOnnxScope *scope, const char *name)
{
  return g_hash_table_contains (scope->makers, name);
}

static gboolean
connect_link (const Link *link, GError **error)
{
  for (const PvOnnxScope *scope = link->value.scope; scope; scope = scope->outer)
    {
      const Maker *maker = g_hash_table_lookup (scope->makers, link->value.name);

      if (!maker)
        continue;
      *link->input = (PvInput){ .node = maker->node->name, .port = maker->port };
      return TRUE;
    }
  return pv_origin_fail (link->reader->origin, error,
                         _ ("missing input: '%s' reads '%s', but no node, input or initialiser gives that"),
                         link->reader->name, link->value.name);
}

static gboolean
is_named_after_value (const PvNode *node)
{
  return pv_onnx_node_get_kind (node) != PV_ONNX_NODE_OP && !g_str_equal (node->op, PV_ONNX_CONSTANT_OP);
}

PvGraph *
pv_onnx_builder_finish (PvOnnxBuilder *self, const PvLibrary *library, GError **error)
{
  PvNode **nodes = (PvNode **) self->nodes->pdata;
  PvGraph *graph;

  for (guint i = 0; i < self->nodes->len; i++)
    if (is_named_after_value (nodes[i]))
      nodes[i]->name = pv_onnx_builder_claim_name (self, nodes[i]->name);
  for (guint i = 0; i < self->links->len; i++)
    if (!connect_link (&g_array_index (self->links, Link, i), error))
      return NULL;

  graph = pv_graph_new (self->arena, (const PvNode *const *) nodes, self->nodes->len, library, error);
  if (graph)
    pv_onnx_house_nodes (graph, nodes);
  return graph;
}
