#include "core/graph/pv-draft.h"

#include <string.h>

#include "core/graph/pv-sort.h"

PvDraft *
pv_draft_new (PvGraph *base)
{
  PvDraft *self = g_new0 (PvDraft, 1);

  self->base = pv_graph_ref (base);
  self->arena = pv_arena_new (base->arena);
  self->nodes = g_ptr_array_sized_new (base->n_nodes);
  self->by_name = g_hash_table_new (g_str_hash, g_str_equal);
  self->owned = g_hash_table_new (NULL, NULL);
  for (guint i = 0; i < base->n_nodes; i++)
    g_ptr_array_add (self->nodes, (gpointer) base->nodes[i]);
  return self;
}

void
pv_draft_free (PvDraft *self)
{
  g_hash_table_unref (self->owned);
  g_hash_table_unref (self->by_name);
  g_ptr_array_unref (self->nodes);
  pv_arena_unref (self->arena);
  pv_graph_unref (self->base);
  g_free (self);
}

PvGraph *
pv_draft_finish (PvDraft *self, GError **error)
{
  g_autoptr (GPtrArray) kept = g_ptr_array_sized_new (self->nodes->len);
  g_autoptr (PvGraph) graph = NULL;
  g_autoptr (PvGraph) sorted = NULL;

  for (guint i = 0; i < self->nodes->len; i++)
    if (self->nodes->pdata[i])
      g_ptr_array_add (kept, self->nodes->pdata[i]);

  graph = pv_graph_new_compact (self->arena, (const PvNode *const *) kept->pdata, kept->len,
                                &self->base->library, error);
  if (!graph)
    return NULL;

  /* Only to find cycles: the nodes keep their order. */
  sorted = pv_graph_sort (graph, error);
  if (!sorted)
    return NULL;
  return g_steal_pointer (&graph);
}

/* @by_name has only the added nodes; the base knows the others. */
static guint
find (const PvDraft *self, const char *name)
{
  gpointer added = g_hash_table_lookup (self->by_name, name);

  return added ? GPOINTER_TO_UINT (added) - 1 : pv_graph_find (self->base, name);
}

const PvNode *
pv_draft_get (const PvDraft *self, const char *name)
{
  guint index = find (self, name);

  return index == PV_NONE ? NULL : self->nodes->pdata[index];
}

static PvNode *
own (PvDraft *self, const PvNode *node)
{
  PvNode *copy = pv_arena_memdup (self->arena, node, sizeof *node);

  g_hash_table_add (self->owned, copy);
  return copy;
}

PvNode *
pv_draft_touch (PvDraft *self, const char *name)
{
  const PvNode *node = pv_draft_get (self, name);
  PvNode *copy;

  if (!node || g_hash_table_contains (self->owned, node))
    return (PvNode *) node;

  copy = own (self, node);
  self->nodes->pdata[find (self, name)] = copy;
  return copy;
}

PvNode *
pv_draft_add (PvDraft *self, const PvNode *node)
{
  PvNode *copy = own (self, node);

  g_ptr_array_add (self->nodes, copy);
  g_hash_table_insert (self->by_name, (gpointer) copy->name, GUINT_TO_POINTER (self->nodes->len));
  return copy;
}

void
pv_draft_remove (PvDraft *self, const char *name)
{
  guint index = find (self, name);

  g_return_if_fail (index != PV_NONE);

  self->nodes->pdata[index] = NULL;
}

/* A copy of an array, in which @n_removed items at @index give way to @item, unless that is NULL. */
static gpointer
splice (PvDraft *self, gconstpointer items, guint *n_items, gsize size, guint index, guint n_removed,
        gconstpointer item)
{
  guint n_after = *n_items - index - n_removed;
  guint n_added = item ? 1 : 0;
  char *copy = pv_arena_alloc (self->arena, size * (index + n_added + n_after));

  if (index > 0)
    memcpy (copy, items, size * index);
  if (item)
    memcpy (copy + size * index, item, size);
  if (n_after > 0)
    memcpy (copy + size * (index + n_added), (const char *) items + size * (index + n_removed),
            size * n_after);
  *n_items = index + n_added + n_after;
  return copy;
}

static void
replace_attr (PvDraft *self, PvNode *node, const char *name, const PvAttr *attr)
{
  guint index = 0;

  while (index < node->n_attrs && !g_str_equal (node->attrs[index].name, name))
    index++;
  node->attrs =
      splice (self, node->attrs, &node->n_attrs, sizeof (PvAttr), index, index < node->n_attrs, attr);
}

void
pv_draft_set_attr (PvDraft *self, PvNode *node, const char *name, PvValue value)
{
  PvAttr attr = { .name = pv_arena_strdup (self->arena, name), .value = value };

  replace_attr (self, node, name, &attr);
}

void
pv_draft_remove_attr (PvDraft *self, PvNode *node, const char *name)
{
  replace_attr (self, node, name, NULL);
}

static void
replace_inputs (PvDraft *self, PvNode *node, guint index, guint n_removed, PvInput *input)
{
  g_return_if_fail (index + n_removed <= node->n_inputs);

  if (input && input->node)
    input->node = pv_arena_strdup (self->arena, input->node);

  if (n_removed > 0 && index < node->n_data_inputs)
    node->n_data_inputs--;
  if (input && input->port != PV_CONTROL)
    node->n_data_inputs++;
  node->inputs = splice (self, node->inputs, &node->n_inputs, sizeof (PvInput), index, n_removed, input);
}

void
pv_draft_set_input (PvDraft *self, PvNode *node, guint index, PvInput input)
{
  replace_inputs (self, node, index, 1, &input);
}

void
pv_draft_insert_input (PvDraft *self, PvNode *node, guint index, PvInput input)
{
  replace_inputs (self, node, index, 0, &input);
}

void
pv_draft_remove_input (PvDraft *self, PvNode *node, guint index)
{
  replace_inputs (self, node, index, 1, NULL);
}
