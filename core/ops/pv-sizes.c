#include "core/ops/pv-sizes.h"

PvSizes *
pv_sizes_new (gint64 batch)
{
  PvSizes *self = g_new (PvSizes, 1);

  *self = (PvSizes){
    .batch = batch,
    .shapes = g_hash_table_new_full (NULL, NULL, NULL, g_free),
    .dims = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
  };
  return self;
}

void
pv_sizes_free (PvSizes *self)
{
  g_hash_table_unref (self->shapes);
  g_hash_table_unref (self->dims);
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

void
pv_sizes_give_dim (PvSizes *self, const char *name, gint64 size)
{
  g_hash_table_insert (self->dims, g_strdup (name), g_memdup2 (&size, sizeof size));
}

gboolean
pv_sizes_is_empty (const PvSizes *self)
{
  return self->batch == 0 && g_hash_table_size (self->shapes) == 0 && g_hash_table_size (self->dims) == 0;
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

const char *
pv_graph_get_dim_name (const PvGraph *graph, PvEndpoint tensor, int axis)
{
  const PvNode *node = graph->nodes[tensor.node];
  const PvValue *names = pv_node_get_attr_of_kind (node, PV_DIM_NAMES_ATTR, PV_VALUE_LIST);
  const PvValue *name;
  guint n_axes;

  if (!names || (guint) tensor.port >= node->n_output_names)
    return NULL;
  n_axes = names->length / node->n_output_names;
  if ((guint) axis >= n_axes)
    return NULL;

  name = &names->items[(guint) tensor.port * n_axes + (guint) axis];
  return name->kind == PV_VALUE_STRING && name->length > 0 ? name->s : NULL;
}

static void
fill_named_dims (const PvSizes *self, const PvGraph *graph, PvEndpoint tensor, PvShape *shape)
{
  for (int axis = 0; axis < shape->rank; axis++)
    {
      const char *name = shape->dim[axis] == PV_UNKNOWN ? pv_graph_get_dim_name (graph, tensor, axis) : NULL;
      const gint64 *size = name ? g_hash_table_lookup (self->dims, name) : NULL;

      if (size)
        shape->dim[axis] = *size;
    }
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

  if (g_hash_table_size (self->dims) > 0)
    fill_named_dims (self, typing->graph, tensor, shape);
  if (self->batch > 0 && shape->rank > 0 && shape->dim[0] == PV_UNKNOWN && !is_resource
      && pv_typing_is_input (typing, tensor.node))
    shape->dim[0] = self->batch;
  return TRUE;
}
