#include "ui/scene/fold/pv-regrouping.h"

#include "core/ops/pv-sizes.h"

/* An item on its way into the new tree. */
typedef struct
{
  guint first_child;
  guint next_sibling;
  guint link;            /* the first place in the chain of layers that it has; else PV_NONE */
  guint n_forward;       /* the ops of the forward pass that it holds */
  double sum_of_forward; /* of their places in the graph */
  guint last;            /* 1 + the last node of any kind; 0 if it is empty */
  gboolean is_input;
  gboolean is_silent;
} Draft;

PvRegrouping
pv_regrouping_begin (PvTree *tree, const PvLayerMap *layers)
{
  PvRegrouping self = {
    .tree = tree,
    .layers = layers,
    .items = pv_tree_get_spare_items (tree),
    .dissolved = g_byte_array_new_take (g_malloc0 (tree->n_items), tree->n_items),
  };

  g_array_append_vals (self.items, tree->items, tree->n_items);
  return self;
}

guint
pv_regrouping_add_group (PvRegrouping *self, guint parent, const char *label, PvFold fold)
{
  gboolean is_parent_new = parent >= self->tree->n_items;
  g_autofree char *path = g_strconcat (pv_regrouping_edit (self, parent)->name, "/", label, NULL);
  PvItem group = is_parent_new ? pv_tree_make_automatic_group (self->tree, PV_ROOT, path)
                               : pv_tree_make_automatic_group (self->tree, parent, label);
  const guint8 is_dissolved = FALSE;

  group.label = pv_arena_strdup (self->tree->arena, label);
  group.parent = parent;
  group.fold = fold;
  g_array_append_val (self->items, group);
  g_byte_array_append (self->dissolved, &is_dissolved, 1);
  return self->items->len - 1;
}

void
pv_regrouping_dissolve (PvRegrouping *self, guint group)
{
  g_return_if_fail (group != PV_ROOT);

  self->dissolved->data[group] = TRUE;
}

gboolean
pv_regrouping_has_changes (const PvRegrouping *self)
{
  if (self->items->len > self->tree->n_items)
    return TRUE;
  for (guint item = PV_ROOT + 1; item < self->items->len; item++)
    {
      const PvItem *now = &g_array_index (self->items, PvItem, item);
      const PvItem *before = &self->tree->items[item];

      if (self->dissolved->data[item] || now->parent != before->parent || now->fold != before->fold)
        return TRUE;
    }
  return FALSE;
}

static void
link_children (PvRegrouping *self, Draft *drafts)
{
  for (guint item = PV_ROOT + 1; item < self->items->len; item++)
    {
      guint parent = pv_regrouping_edit (self, item)->parent;

      if (self->dissolved->data[item])
        continue;
      while (self->dissolved->data[parent])
        parent = pv_regrouping_edit (self, parent)->parent;

      /* The root is nobody's child, so 0 can end a list. */
      drafts[item].next_sibling = drafts[parent].first_child;
      drafts[parent].first_child = item;
    }
}

static void
measure (PvRegrouping *self, Draft *drafts, guint index)
{
  const PvItem *item = pv_regrouping_edit (self, index);
  Draft *draft = &drafts[index];

  draft->is_silent = item->is_silent;
  draft->link = PV_NONE;
  if (item->kind != PV_ITEM_GROUP)
    draft->last = item->node + 1;
  if (item->kind == PV_ITEM_NODE && pv_is_forward_op (self->layers, item->node)
      && self->layers->is_named[item->node])
    {
      draft->link = pv_layer_map_get_link_of (self->layers, item->node);
      draft->n_forward = 1;
      draft->sum_of_forward = item->node;
    }
  draft->is_input = item->kind == PV_ITEM_NODE && pv_typing_is_input (self->layers->typing, item->node);

  for (guint child = draft->first_child; child != 0; child = drafts[child].next_sibling)
    {
      measure (self, drafts, child);
      draft->last = MAX (draft->last, drafts[child].last);
      draft->link = MIN (draft->link, drafts[child].link);
      draft->n_forward += drafts[child].n_forward;
      draft->sum_of_forward += drafts[child].sum_of_forward;
    }
}

/* The order of the forward pass, since gradients link the same layers the other way. */
static int
compare_drafts (gconstpointer a, gconstpointer b, gpointer drafts)
{
  const Draft *x = (const Draft *) drafts + *(const guint *) a;
  const Draft *y = (const Draft *) drafts + *(const guint *) b;

  if (x->is_silent != y->is_silent)
    return x->is_silent - y->is_silent;
  if (x->is_input != y->is_input)
    return y->is_input - x->is_input;
  if (x->link != y->link)
    return PV_COMPARE (x->link, y->link);
  if ((x->n_forward == 0) != (y->n_forward == 0))
    return x->n_forward == 0 ? 1 : -1;
  if (x->n_forward > 0)
    return PV_COMPARE (x->sum_of_forward / x->n_forward, y->sum_of_forward / y->n_forward);
  return PV_COMPARE (x->last, y->last);
}

/* Adds the item @index and all that it holds to @items. */
static void
add_items (PvRegrouping *self, Draft *drafts, guint index, guint parent, GArray *items)
{
  PvItem item = pv_item_copy_bare (pv_regrouping_edit (self, index));
  guint number = items->len;
  g_autoptr (GArray) children = NULL;

  /* The places of boxes are kept by scope, which these groups no longer follow. */
  item.is_auto_grouped = item.kind == PV_ITEM_GROUP;
  item.parent = parent;
  g_array_append_val (items, item);
  if (drafts[index].first_child == 0)
    return;

  children = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint child = drafts[index].first_child; child != 0; child = drafts[child].next_sibling)
    if (drafts[child].last > 0)
      g_array_append_val (children, child);
  g_array_sort_with_data (children, compare_drafts, drafts);
  for (guint i = 0; i < children->len; i++)
    add_items (self, drafts, g_array_index (children, guint, i), number, items);
}

void
pv_regrouping_commit (PvRegrouping *self)
{
  g_autofree Draft *drafts = g_new0 (Draft, self->items->len);
  GArray *items = g_array_set_size (self->tree->store, 0);

  link_children (self, drafts);
  measure (self, drafts, PV_ROOT);
  add_items (self, drafts, PV_ROOT, PV_NONE, items);
  pv_tree_take_items (self->tree, items);

  self->items = NULL;
  g_clear_pointer (&self->dissolved, g_byte_array_unref);
}
