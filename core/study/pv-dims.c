#include "core/study/pv-dims.h"

#include <string.h>

#include "core/base/pv-text.h"

#define MAX_DIMS_LISTED 8

static void
add_names (const PvGraph *graph, PvEndpoint tensor, GHashTable *seen, GPtrArray *names)
{
  for (int axis = 0; axis < PV_MAX_RANK; axis++)
    {
      const char *name = pv_graph_get_dim_name (graph, tensor, axis);

      if (name && g_hash_table_add (seen, (gpointer) name))
        g_ptr_array_add (names, (gpointer) name);
    }
}

static GPtrArray *
list_dims (const PvTyping *typing, gboolean of_inputs_only)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *names = g_ptr_array_new ();

  for (guint node = 0; node < typing->graph->n_nodes; node++)
    {
      if (of_inputs_only && !pv_typing_is_input (typing, node))
        continue;
      for (guint port = 0; port < typing->node_types[node].n_outputs; port++)
        add_names (typing->graph, (PvEndpoint){ .node = node, .port = (int) port }, seen, names);
    }
  return names;
}

GPtrArray *
pv_typing_list_input_dims (const PvTyping *typing)
{
  g_return_val_if_fail (typing != NULL, NULL);

  return list_dims (typing, TRUE);
}

/* The cache of a language model is empty in its first step, so 0 is a size. */
gboolean
pv_dim_parse (const char *text, gint64 *size, GError **error)
{
  g_autofree char *number = g_strstrip (g_strdup (text));

  if (!g_ascii_string_to_signed (number, 10, 0, PV_MAX_BATCH, size, NULL))
    return pv_fail (error, PV_ERROR_USAGE, _ ("a size is a number from 0 to %d, not '%s'"), PV_MAX_BATCH,
                    text);
  return TRUE;
}

static gboolean
check_name (const PvTyping *typing, const char *name, GError **error)
{
  g_autoptr (GPtrArray) names = list_dims (typing, FALSE);
  g_autofree char *list = pv_text_list (names, MAX_DIMS_LISTED);

  if (g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
    return TRUE;
  if (names->len == 0)
    return pv_fail (error, PV_ERROR_USAGE, _ ("the graph names no dimensions; give --batch or --shape"));
  return pv_fail (error, PV_ERROR_USAGE, _ ("the graph has no dimension '%s'; it has %s"), name, list);
}

gboolean
pv_document_parse_dim (PvDocument *self, const PvTyping *typing, const char *typed, GError **error)
{
  const char *equals = strrchr (typed, '=');
  g_autofree char *name = NULL;
  gint64 size;

  if (!equals)
    return pv_fail (error, PV_ERROR_USAGE, _ ("it takes NAME=N, such as batch_size=8, not '%s'"), typed);

  name = g_strstrip (g_strndup (typed, (gsize) (equals - typed)));
  if (!check_name (typing, name, error))
    return FALSE;
  if (!pv_dim_parse (equals + 1, &size, error))
    return FALSE;
  pv_document_set_dim (self, name, size);
  return TRUE;
}

static void
name_batch (const PvTyping *typing, PvSizes *sizes)
{
  for (guint node = 0; node < typing->graph->n_nodes; node++)
    {
      const char *name = NULL;

      if (pv_typing_has_role (typing, node, PV_ROLE_INPUT))
        name = pv_graph_get_dim_name (typing->graph, (PvEndpoint){ .node = node, .port = 0 }, 0);
      if (name)
        pv_sizes_give_dim (sizes, name, sizes->batch);
    }
}

static void
name_shape (const PvTyping *typing, const char *tensor_name, const PvShape *shape, PvSizes *sizes)
{
  PvEndpoint tensor;

  if (!pv_typing_find_tensor (typing, tensor_name, &tensor, NULL))
    return;
  for (int axis = 0; axis < shape->rank; axis++)
    {
      const char *name = pv_graph_get_dim_name (typing->graph, tensor, axis);

      if (name && shape->dim[axis] != PV_UNKNOWN)
        pv_sizes_give_dim (sizes, name, shape->dim[axis]);
    }
}

/* From the least particular to the most, since the later prevail. */
void
pv_document_add_dims (const PvDocument *self, const PvTyping *typing, PvSizes *sizes)
{
  GHashTableIter iter;
  gpointer name;
  gpointer value;

  if (sizes->batch > 0)
    name_batch (typing, sizes);

  g_hash_table_iter_init (&iter, self->shapes);
  while (g_hash_table_iter_next (&iter, &name, &value))
    name_shape (typing, name, value, sizes);

  g_hash_table_iter_init (&iter, self->dims);
  while (g_hash_table_iter_next (&iter, &name, &value))
    pv_sizes_give_dim (sizes, name, *(const gint64 *) value);
}
