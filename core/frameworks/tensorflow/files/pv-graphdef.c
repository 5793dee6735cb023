#include "core/frameworks/tensorflow/files/pv-graphdef.h"

#include "core/frameworks/tensorflow/files/pv-library.h"
#include "core/frameworks/tensorflow/files/pv-tf-schema.h"

static gboolean
read_nodes (const PvProto *proto, PvWire wire, PvArena *arena, GPtrArray *nodes, PvLibrary *library,
            GError **error)
{
  g_autoptr (PvNodeReader) reader = pv_node_reader_new (proto, arena);
  PvWire rest = wire; /* from the first field that is no node */
  PvWireField field;

  while (pv_wire_next (&wire, &field))
    if (field.number == PV_GRAPH_NODE)
      {
        PvNode *node = pv_node_reader_read (reader, &field, error);

        if (!node)
          return FALSE;
        if (!pv_proto_report (proto, PV_PASS_DECODE, wire.at, error))
          return FALSE;
        if (!pv_graph_check_size (nodes->len + 1, error))
          return FALSE;
        g_ptr_array_add (nodes, node);
        if (rest.at == field.start)
          rest.at = wire.at;
      }
  *library = pv_library_read (rest, reader, arena);
  if (nodes->len == 0)
    return pv_fail (error, PV_ERROR_FILE, _ ("it holds no nodes: it is an empty graph, or not a GraphDef"));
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

PvGraph *
pv_graphdef_decode (const PvProto *proto, PvWire graph_def, GError **error)
{
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  PvLibrary library;

  if (!read_nodes (proto, graph_def, arena, nodes, &library, error))
    return NULL;
  if (get_producer (&library) < PV_FIRST_PRODUCER_WITH_SCALARS)
    forget_scalar_shapes (nodes, arena);
  return pv_graph_new (arena, (const PvNode *const *) nodes->pdata, nodes->len, &library, error);
}

GPtrArray *
pv_graphdef_read_nodes (GBytes *content, PvArena *arena, GError **error)
{
  g_autoptr (PvProto) proto = pv_proto_parse (content, pv_tf_graph_def, pv_tf_attr_entry, NULL, error);
  g_autoptr (GPtrArray) nodes = g_ptr_array_new ();
  PvLibrary library;

  if (!proto)
    return NULL;
  if (!read_nodes (proto, pv_proto_get_wire (proto), arena, nodes, &library, error))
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
