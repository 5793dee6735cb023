#include "core/frameworks/tensorflow/files/pv-graphdef.h"

#include "core/base/pv-parallel.h"
#include "core/frameworks/tensorflow/files/pv-library.h"
#include "core/frameworks/tensorflow/files/pv-tf-schema.h"

/* A stretch of the file's nodes, which one thread decodes. */
typedef struct
{
  const PvProto *proto;
  const guint8 *const *starts; /* of all nodes */
  const guint8 *end;
  gpointer *nodes;
  guint n_nodes;
  PvArena *arena;
  PvArena *of_input_names;
  GError *error;
} Batch;

static void
read_batch (guint part, guint n_parts, gpointer batches)
{
  Batch *self = (Batch *) batches + part;
  g_autoptr (PvNodeReader) reader = pv_node_reader_new (self->proto, self->arena);
  guint end = pv_parallel_find_start (self->n_nodes, part + 1, n_parts);

  pv_node_reader_keep_input_names_in (reader, self->of_input_names);
  for (guint i = pv_parallel_find_start (self->n_nodes, part, n_parts); i < end && !self->error; i++)
    {
      PvWire wire = { .at = self->starts[i], .end = self->end };
      PvWireField field;

      pv_wire_next (&wire, &field);
      self->nodes[i] = pv_node_reader_read (reader, &field, &self->error);

      /* The others get on as fast as the first. */
      if (part == 0 && !self->error)
        pv_proto_report (self->proto, PV_PASS_DECODE, self->starts[MIN (i * n_parts, self->n_nodes - 1)],
                         &self->error);
    }
}

/* Puts the node in place of each start that @nodes has. The error is the first in the file. */
static gboolean
decode_nodes (const PvProto *proto, const guint8 *end, PvArena *arena, PvArena *of_input_names,
              GPtrArray *nodes, GError **error)
{
  guint n_parts = pv_parallel_count_parts (nodes->len);
  g_autofree gpointer *starts = g_memdup2 (nodes->pdata, nodes->len * sizeof (gpointer));
  g_autofree Batch *batches = g_new (Batch, n_parts);
  gboolean is_read = TRUE;

  for (guint i = 0; i < n_parts; i++)
    batches[i] = (Batch){ .proto = proto,
                          .starts = (const guint8 *const *) starts,
                          .end = end,
                          .nodes = nodes->pdata,
                          .n_nodes = nodes->len,
                          .arena = i == 0 ? arena : pv_arena_add_annex (arena),
                          .of_input_names = pv_arena_add_annex (of_input_names) };
  pv_parallel_run (n_parts, read_batch, batches);

  for (guint i = 0; i < n_parts; i++)
    if (batches[i].error)
      {
        g_propagate_error (is_read ? error : NULL, batches[i].error);
        is_read = FALSE;
      }
  return is_read;
}

static gboolean
read_nodes (const PvProto *proto, PvWire wire, PvArena *arena, PvArena *of_input_names, GPtrArray *nodes,
            PvLibrary *library, GError **error)
{
  g_autoptr (PvNodeReader) reader = pv_node_reader_new (proto, arena);
  PvWire rest = wire; /* from the first field that is no node */
  PvWireField field;

  while (pv_wire_next (&wire, &field))
    if (field.number == PV_GRAPH_NODE)
      {
        if (!pv_graph_check_size (nodes->len + 1, error))
          return FALSE;
        g_ptr_array_add (nodes, (gpointer) field.start);
        if (rest.at == field.start)
          rest.at = wire.at;
      }
  if (nodes->len == 0)
    return pv_fail (error, PV_ERROR_FILE, _ ("it holds no nodes: it is an empty graph, or not a GraphDef"));
  if (!decode_nodes (proto, wire.end, arena, of_input_names, nodes, error))
    return FALSE;
  *library = pv_library_read (rest, reader, arena);
  return TRUE;
}

gboolean
pv_node_is_scalar_placeholder (const PvNode *self)
{
  const PvValue *shape;

  if (self->n_inputs > 0 || !g_str_equal (self->op, "Placeholder"))
    return FALSE;
  shape = pv_node_get_attr_of_kind (self, "shape", PV_VALUE_SHAPE);
  return shape && shape->shape->rank == 0;
}

/* Old files had no other way to say that a placeholder takes any shape. Readers share attributes between
 * nodes. */
static void
forget_scalar_shapes (GPtrArray *nodes, PvArena *arena)
{
  static const PvShape unknown = { .rank = PV_UNKNOWN };

  for (guint i = 0; i < nodes->len; i++)
    {
      PvNode *node = nodes->pdata[i];
      PvAttr *attrs;

      if (!pv_node_is_scalar_placeholder (node))
        continue;
      attrs = pv_arena_memdup (arena, node->attrs, node->n_attrs * sizeof (PvAttr));
      for (guint k = 0; k < node->n_attrs; k++)
        if (g_str_equal (attrs[k].name, "shape"))
          attrs[k].value = (PvValue){ .kind = PV_VALUE_SHAPE, .shape = &unknown };
      node->attrs = attrs;
    }
}

static gint32
get_producer (const PvLibrary *library)
{
  PvWire extras = pv_wire_from_data (library->extras.s, library->extras.length);

  return (gint32) pv_wire_get_value (pv_wire_get (extras, PV_GRAPH_VERSIONS), PV_VERSIONS_PRODUCER);
}

/* An input can borrow the name of the node that it reads. Their own copies are a sixteenth of all that the
 * window holds for a large graph. */
static void
share_input_names (const PvGraph *graph)
{
  for (const PvEdge *edge = graph->edges; edge < graph->edges + graph->n_edges; edge++)
    ((PvInput *) graph->nodes[edge->to]->inputs)[edge->input].node = graph->nodes[edge->from]->name;
}

PvGraph *
pv_graphdef_decode (const PvProto *proto, PvWire graph_def, GError **error)
{
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  g_autoptr (PvArena) of_input_names = pv_arena_new (NULL);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  PvLibrary library;
  PvGraph *graph;

  if (!read_nodes (proto, graph_def, arena, of_input_names, nodes, &library, error))
    return NULL;
  if (get_producer (&library) < PV_FIRST_PRODUCER_WITH_SCALARS)
    forget_scalar_shapes (nodes, arena);
  graph = pv_graph_new (arena, (const PvNode *const *) nodes->pdata, nodes->len, &library, error);
  if (graph)
    share_input_names (graph);
  return graph;
}

GPtrArray *
pv_graphdef_read_nodes (GBytes *content, PvArena *arena, GError **error)
{
  g_autoptr (PvProto) proto = pv_proto_parse (content, pv_tf_graph_def, pv_tf_attr_entry, NULL, error);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  PvLibrary library;

  if (!proto)
    return NULL;
  if (!read_nodes (proto, pv_proto_get_wire (proto), arena, arena, nodes, &library, error))
    return NULL;
  return g_steal_pointer (&nodes);
}

gboolean
pv_graphdef_read_library (PvLibrary *library, PvArena *arena, GError **error)
{
  /* A copy, because tensors share these bytes and may outlast the arena. */
  g_autoptr (GBytes) wire = g_bytes_new (library->extras.s, library->extras.length);
  g_autoptr (PvProto) proto = pv_proto_parse (wire, pv_tf_graph_def, pv_tf_attr_entry, NULL, error);
  g_autoptr (PvNodeReader) reader = NULL;

  if (!proto)
    return FALSE;
  reader = pv_node_reader_new (proto, arena);
  *library = pv_library_read (pv_proto_get_wire (proto), reader, arena);
  return TRUE;
}
