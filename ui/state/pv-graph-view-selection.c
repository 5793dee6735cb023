#include "core/report/pv-filter.h"
#include "ui/state/pv-graph-view-private.h"

#define MAX_NODES_OPENED_FOR 8

static const PvTree *
get_tree (PvGraphView *self)
{
  return self->picture->layout->tree;
}

static void
add_item (PvGraphView *self, guint item)
{
  if (item != PV_ROOT)
    g_hash_table_add (self->selected_names[get_tree (self)->items[item].kind == PV_ITEM_GROUP],
                      g_strdup (get_tree (self)->items[item].name));
}

/* PV_ROOT if it is gone, or left out. */
static guint
find_item (PvGraphView *self, const char *name, gboolean is_group)
{
  guint node;

  if (is_group)
    return GPOINTER_TO_UINT (g_hash_table_lookup (get_tree (self)->groups, name));
  node = pv_graph_find (get_tree (self)->typing->graph, name);
  return node == PV_NONE ? PV_ROOT : get_tree (self)->item_of_node[node];
}

/* Whether no closed group holds @item. A silent chip is then still without a box of its own. */
static gboolean
is_in_the_open (PvGraphView *self, guint item)
{
  guint host = pv_tree_get_host (get_tree (self), item);

  return pv_layout_get_box_of (self->picture->layout, host)->item == host;
}

static void
flag_item (PvGraphView *self, guint item)
{
  guint shown = pv_layout_get_box_of (self->picture->layout, item)->item;

  if (item == PV_ROOT || (!is_in_the_open (self, item) && !self->selects_inside))
    return;
  self->selected[item] = TRUE;
  self->holds_selected[shown] |= shown != item;
}

static void
update_flags (PvGraphView *self)
{
  GHashTableIter iter;
  gpointer name;

  g_free (self->selected);
  g_free (self->holds_selected);
  self->selected = g_new0 (guint8, get_tree (self)->n_items);
  self->holds_selected = g_new0 (guint8, get_tree (self)->n_items);
  for (int is_group = FALSE; is_group <= TRUE; is_group++)
    for (g_hash_table_iter_init (&iter, self->selected_names[is_group]);
         g_hash_table_iter_next (&iter, &name, NULL);)
      flag_item (self, find_item (self, name, is_group));
}

void
pv_graph_view_announce_selection (PvGraphView *self)
{
  /* The new picture, in which nothing is faded, makes the announcement. */
  if (self->picture && self->picture->copy && !self->overlay.copy.node && !self->laying_out)
    {
      pv_graph_view_repaint (self);
      return;
    }

  pv_graph_view_emit (self, PV_GRAPH_VIEW_SELECTION_CHANGED);
  if (self->wants_reveal && !self->laying_out)
    {
      self->wants_reveal = FALSE;
      pv_graph_view_emit (self, PV_GRAPH_VIEW_REVEAL_REQUESTED);
    }
}

/* A new array of those that are there, as guint. */
static GArray *
find_nodes (PvGraphView *self, const char *const *names, guint n_names)
{
  GArray *nodes = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < n_names; i++)
    {
      guint node = pv_graph_get_shown_node (self->picture->study->graph,
                                            pv_graph_find (self->picture->study->graph, names[i]));

      if (node != PV_NONE)
        g_array_append_val (nodes, node);
    }
  return nodes;
}

/* TRUE if the filter had to give way, so that the tree is out of date. */
static gboolean
let_through (PvGraphView *self, const GArray *nodes)
{
  return pv_filter_let_through (&pv_workspace_get_view (self->workspace)->filter, self->picture->study,
                                (gconstpointer) nodes->data, nodes->len);
}

/* FALSE if the item is on show already. */
static gboolean
open_groups_around (PvGraphView *self, guint item)
{
  if (is_in_the_open (self, item))
    return FALSE;
  for (guint outer = get_tree (self)->items[item].parent; outer != PV_ROOT;
       outer = get_tree (self)->items[outer].parent)
    pv_graph_view_choose (self, outer, TRUE);
  return TRUE;
}

static void
select_new_nodes (PvGraphView *self, const GArray *nodes)
{
  gboolean has_opened = FALSE;

  for (guint i = 0; i < nodes->len; i++)
    {
      guint item = get_tree (self)->item_of_node[g_array_index (nodes, guint, i)];

      has_opened |= self->opens_new && open_groups_around (self, item);
      add_item (self, self->opens_new ? item : pv_layout_get_box_of (self->picture->layout, item)->item);
    }
  g_ptr_array_set_size (self->new_nodes, 0);
  if (has_opened)
    pv_graph_view_lay_out (self);
}

void
pv_graph_view_renew_selection (PvGraphView *self)
{
  g_autoptr (GArray) nodes =
      find_nodes (self, (const char *const *) self->new_nodes->pdata, self->new_nodes->len);

  if (nodes->len > 0 && let_through (self, nodes))
    pv_graph_view_lay_out (self);
  if (!self->laying_out)
    select_new_nodes (self, nodes);
  update_flags (self);
}

void
pv_graph_view_forget_selection (PvGraphView *self)
{
  self->selects_inside = FALSE;
  self->overlay.copy = (PvCopyName){ 0 };
  g_ptr_array_set_size (self->new_nodes, 0);
  for (guint i = 0; i < G_N_ELEMENTS (self->selected_names); i++)
    g_hash_table_remove_all (self->selected_names[i]);
}

const guint8 *
pv_graph_view_get_selected (PvGraphView *self)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (self), NULL);

  return self->selected;
}

const guint8 *
pv_graph_view_get_holds_selected (PvGraphView *self)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (self), NULL);

  return self->holds_selected;
}

guint
pv_graph_view_get_only_selected (PvGraphView *self)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (self), PV_NONE);

  const guint8 *first;
  guint item;

  if (!self->picture)
    return PV_NONE;
  first = memchr (self->selected, TRUE, get_tree (self)->n_items);
  if (!first)
    return PV_NONE;

  item = (guint) (first - self->selected);
  if (memchr (first + 1, TRUE, get_tree (self)->n_items - item - 1))
    return PV_NONE;
  return item;
}

GArray *
pv_graph_view_dup_selected_scopes (PvGraphView *self)
{
  g_return_val_if_fail (PV_IS_GRAPH_VIEW (self), NULL);

  GArray *scopes = g_array_new (FALSE, FALSE, sizeof (PvPin));

  for (guint i = 0; self->picture && i < get_tree (self)->n_items; i++)
    if (self->selected[i])
      pv_tree_add_scopes (get_tree (self), i, scopes);
  return scopes;
}

void
pv_graph_view_select (PvGraphView *self, const guint *items, guint n_items, gboolean extend)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  if (!self->picture)
    return;
  if (!extend)
    pv_graph_view_forget_selection (self);
  self->overlay.copy = (PvCopyName){ 0 };
  for (guint i = 0; i < n_items; i++)
    add_item (self, items[i]);
  g_ptr_array_set_size (self->peeked, 0);
  update_flags (self);
  pv_graph_view_announce_selection (self);
}

void
pv_graph_view_select_nodes (PvGraphView *self, const GArray *nodes)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));
  g_return_if_fail (nodes != NULL);

  pv_graph_view_forget_selection (self);
  self->selects_inside = TRUE;
  for (guint i = 0; i < nodes->len; i++)
    add_item (self, get_tree (self)->item_of_node[g_array_index (nodes, guint, i)]);
  pv_graph_view_select (self, NULL, 0, TRUE);
}

void
pv_graph_view_deselect (PvGraphView *self, guint item)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));
  g_return_if_fail (self->picture != NULL);
  g_return_if_fail (item < get_tree (self)->n_items);

  g_hash_table_remove (self->selected_names[get_tree (self)->items[item].kind == PV_ITEM_GROUP],
                       get_tree (self)->items[item].name);
  pv_graph_view_select (self, NULL, 0, TRUE);
}

void
pv_graph_view_select_new (PvGraphView *self, const char *const *nodes, guint n_nodes)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  pv_graph_view_forget_selection (self);
  for (guint i = 0; i < n_nodes; i++)
    g_ptr_array_add (self->new_nodes, g_strdup (nodes[i]));
  self->opens_new = FALSE;
  self->wants_reveal = TRUE;
}

void
pv_graph_view_select_name (PvGraphView *self, const char *name, gboolean is_group)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  pv_graph_view_forget_selection (self);
  g_hash_table_add (self->selected_names[is_group], g_strdup (name));
}

/* It takes two layouts if the filter hides them, since their groups are not known until the first is done. */
void
pv_graph_view_reveal_all (PvGraphView *self, const char *const *nodes, guint n_nodes)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  if (!self->picture)
    return;

  pv_graph_view_select_new (self, nodes, n_nodes);
  self->opens_new = TRUE;
  g_ptr_array_set_size (self->peeked, 0);
  pv_graph_view_renew_selection (self);
  pv_graph_view_announce_selection (self);
}

void
pv_graph_view_reveal (PvGraphView *self, const char *node)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  pv_graph_view_reveal_all (self, &node, 1);
}

/* Whether a new layout is needed. */
static gboolean
uncover_copy (PvGraphView *self, const PvCopy *copy)
{
  const PvTree *tree = get_tree (self);
  g_autoptr (GArray) ends = pv_copy_list_consumers (copy, self->picture->study);
  guint producer = pv_copy_get_producer (copy, self->picture->study);
  guint common;

  g_array_set_size (ends, MIN (ends->len, 1));
  g_array_append_val (ends, producer);
  if (let_through (self, ends))
    return TRUE;

  common = pv_tree_get_common_ancestor (tree, tree->item_of_node[producer],
                                        tree->item_of_node[g_array_index (ends, guint, 0)]);
  if (ends->len == 1 || (tree->items[common].kind != PV_ITEM_GROUP))
    return ends->len > 1 && open_groups_around (self, common);
  return open_groups_around (self, pv_tree_get_child_towards (tree, common, tree->item_of_node[producer]));
}

void
pv_graph_view_select_copy (PvGraphView *self, PvCopyName name, gboolean reveals)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  const PvCopy *copy = self->picture ? pv_study_find_copy (self->picture->study, name) : NULL;

  if (!copy)
    return;

  pv_graph_view_forget_selection (self);
  self->overlay.copy = name;
  self->wants_reveal = reveals;
  if (reveals && uncover_copy (self, copy))
    pv_graph_view_lay_out (self);
  else
    pv_graph_view_repaint (self);
}

void
pv_graph_view_show_nodes (PvGraphView *self, const GArray *nodes)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));
  g_return_if_fail (self->picture != NULL);

  const char *names[MAX_NODES_OPENED_FOR];

  if (nodes->len > MAX_NODES_OPENED_FOR)
    {
      self->wants_reveal = TRUE;
      pv_graph_view_select_nodes (self, nodes);
      return;
    }

  for (guint i = 0; i < nodes->len; i++)
    names[i] = g_intern_string (self->picture->study->graph->nodes[g_array_index (nodes, guint, i)]->name);
  pv_graph_view_reveal_all (self, names, nodes->len);
}

void
pv_graph_view_reveal_item (PvGraphView *self, guint item)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));

  self->wants_reveal = TRUE;
  pv_graph_view_select (self, &item, 1, FALSE);
}

void
pv_graph_view_peek (PvGraphView *self, guint node)
{
  g_return_if_fail (PV_IS_GRAPH_VIEW (self));
  g_return_if_fail (self->picture != NULL);
  g_return_if_fail (node < get_tree (self)->typing->graph->n_nodes);

  GHashTable *choices = pv_workspace_get_view (self->workspace)->is_open;
  guint item = get_tree (self)->item_of_node[node];
  g_autofree guint8 *is_open = NULL;

  for (guint i = 0; i < self->peeked->len; i++)
    g_hash_table_remove (choices, self->peeked->pdata[i]);
  g_ptr_array_set_size (self->peeked, 0);

  is_open = pv_tree_dup_open_flags (get_tree (self), choices);
  for (guint outer = get_tree (self)->items[item].parent; outer != PV_ROOT;
       outer = get_tree (self)->items[outer].parent)
    if (!is_open[outer] && get_tree (self)->items[outer].kind == PV_ITEM_GROUP)
      {
        pv_graph_view_choose (self, outer, TRUE);
        g_ptr_array_add (self->peeked, g_strdup (get_tree (self)->items[outer].name));
      }
  pv_graph_view_select_name (self, get_tree (self)->items[item].name, FALSE);
  self->wants_reveal = TRUE;
  pv_graph_view_lay_out (self);
}
