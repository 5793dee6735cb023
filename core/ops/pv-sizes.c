#include "core/ops/pv-sizes.h"

PvSizes *
pv_sizes_new (gint64 batch)
{
  PvSizes *self = g_new (PvSizes, 1);

  *self = (PvSizes){ .batch = batch, .shapes = g_hash_table_new_full (NULL, NULL, NULL, g_free) };
  return self;
}

void
pv_sizes_free (PvSizes *self)
{
  g_hash_table_unref (self->shapes);
  g_free (self);
}

static gpointer
get_key (const PvTyping *typing, PvEndpoint tensor)
{
  return GUINT_TO_POINTER (pv_typing_get_tensor_id (typing, tensor));
}

void
pv_sizes_give (PvSizes *self, const PvTyping *typing, PvEndpoint tensor, const PvShape *shape)
{
  g_return_if_fail (tensor.node < typing->graph->n_nodes);

  g_hash_table_insert (self->shapes, get_key (typing, tensor), g_memdup2 (shape, sizeof *shape));
}

gboolean
pv_sizes_is_empty (const PvSizes *self)
{
  return self->batch == 0 && g_hash_table_size (self->shapes) == 0;
}

/* Keras asks its iterator for an optional. The gradient of a condition has optionals too, but no batch in
 * them. */
static gboolean
unpacks_next_element (const PvTyping *typing, guint node)
{
  const PvEdge *input = pv_graph_get_input (typing->graph, node, 0);

  if (!g_str_equal (typing->graph->nodes[node]->op, "OptionalGetValue"))
    return FALSE;
  while (input && input->from < input->to && pv_typing_has_role (typing, input->from, PV_ROLE_FORWARDS))
    input = pv_graph_get_input (typing->graph, input->from, 0);
  return input && g_str_equal (typing->graph->nodes[input->from]->op, "IteratorGetNextAsOptional");
}

gboolean
pv_typing_is_input (const PvTyping *typing, guint node)
{
  return pv_typing_has_role (typing, node, PV_ROLE_INPUT | PV_ROLE_NEXT_ELEMENT)
         || unpacks_next_element (typing, node);
}

gboolean
pv_sizes_apply (const PvSizes *self, const PvTyping *typing, PvEndpoint tensor, PvShape *shape,
                GError **error)
{
  const PvShape *given = g_hash_table_lookup (self->shapes, get_key (typing, tensor));
  gboolean is_resource = pv_typing_get_output (typing, tensor)->dtype == PV_DTYPE_RESOURCE;

  if (given && !pv_shape_merge (shape, given))
    return pv_node_fail (typing->graph->nodes[tensor.node], error, PV_ERROR_SHAPE,
                         _ ("its shape is %s, but it is given the shape %s"), PV_SHAPE_TEXT (shape),
                         PV_SHAPE_TEXT (given));

  if (self->batch > 0 && shape->rank > 0 && shape->dim[0] == PV_UNKNOWN && !is_resource
      && pv_typing_is_input (typing, tensor.node))
    shape->dim[0] = self->batch;
  return TRUE;
}
