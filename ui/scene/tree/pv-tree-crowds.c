#include <string.h>

#include "core/base/pv-hash.h"
#include "ui/scene/tree/pv-tree-private.h"

#define MAX_CHILDREN 64

/* So many layers still fit a small window. */
#define MAX_LAYERS 26

/* An automatic group with more than this is split again if its names show how. */
#define FEW_CHILDREN 20

/* A label names the commonest op if that is at least one node in so many. */
#define COMMON_OP_DIVISOR 3

/* An automatic group in the making. */
typedef struct
{
  GArray *members; /* guint: items */
  gsize n_shared;  /* the bytes at the start of their labels that name it, or 0 */
  guint item;      /* in the new tree; PV_ROOT until it is there */
} Band;

static void
free_band (gpointer data)
{
  g_autofree Band *band = data;

  g_array_unref (band->members);
}

static guint
get_most_children (const PvTree *tree, const PvItem *group)
{
  return pv_tree_holds_layers (tree, group) && group->fold != PV_FOLD_SERIES ? MAX_LAYERS : MAX_CHILDREN;
}

static gboolean
is_crowded (const PvTree *tree, const PvItem *group, GHashTable *positions)
{
  guint n_positioned = 0;

  if (group->n_children <= (group->is_automatic ? FEW_CHILDREN : get_most_children (tree, group)))
    return FALSE;

  /* What the user has arranged stays as it is. */
  for (guint i = 0; i < group->n_children && !group->is_auto_grouped && g_hash_table_size (positions) > 0;
       i++)
    n_positioned += pv_positions_get (positions, tree->items[group->children[i]].name,
                                      tree->items[group->children[i]].kind == PV_ITEM_GROUP)
                    != NULL;
  return n_positioned <= group->n_children / 2;
}

static void
form_bands (const PvTree *tree, const PvItem *group, Band **band_of_item, GPtrArray *bands)
{
  g_autofree guint *bins = g_new0 (guint, group->n_children);
  gboolean is_by_name = pv_bin_by_name (tree, group, bins);

  if (!is_by_name && group->n_children <= get_most_children (tree, group))
    return;
  if (!is_by_name)
    pv_bin_by_links (tree, group, bins);
  for (guint i = 0; i < group->n_children; i++)
    {
      Band **band = &band_of_item[group->children[bins[i]]];

      if (bins[i] != i && !*band)
        {
          *band = g_new (Band, 1);
          **band = (Band){ .members = g_array_new (FALSE, FALSE, sizeof (guint)),
                           .n_shared = is_by_name ? G_MAXSIZE : 0,
                           .item = PV_ROOT };
          g_ptr_array_add (bands, *band);
        }
    }
  for (guint i = 0; i < group->n_children; i++)
    {
      Band *band = band_of_item[group->children[bins[i]]];

      band_of_item[group->children[i]] = band;

      if (!band)
        continue;
      g_array_append_val (band->members, group->children[i]);
      band->n_shared = pv_labels_measure_shared (tree->items[group->children[bins[i]]].label,
                                                 tree->items[group->children[i]].label, band->n_shared);
    }
}

static const PvItem *
get_member (const PvTree *tree, const Band *band, guint index)
{
  return &tree->items[g_array_index (band->members, guint, index)];
}

/* The first or the last thing in a band that has a name of its own. */
static const PvItem *
find_end (const PvTree *tree, const Band *band, gboolean last)
{
  const PvItem *item = get_member (tree, band, last ? band->members->len - 1 : 0);

  while (item->is_automatic && item->fold != PV_FOLD_LAYER)
    item = &tree->items[item->children[last ? item->n_children - 1 : 0]];
  return item;
}

/* Whether the label says what the item is, as those of scopes and TensorFlow's default names do. */
static gboolean
is_telling (const PvTree *tree, const PvItem *item)
{
  const PvNode *node = item->node == PV_NONE ? NULL : tree->typing->graph->nodes[item->node];

  return !node || tree->typing->node_types[item->node].given || g_str_has_prefix (item->label, node->op);
}

static void
count_ops (const PvTree *tree, const PvItem *item, GHashTable *counts, const char **commonest)
{
  if (item->kind == PV_ITEM_NODE)
    {
      const char *op = tree->typing->graph->nodes[item->node]->op;
      guint count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, op)) + 1;

      if (count > GPOINTER_TO_UINT (g_hash_table_lookup (counts, *commonest)))
        *commonest = op;
      g_hash_table_insert (counts, (gpointer) op, GUINT_TO_POINTER (count));
    }
  for (guint i = 0; i < item->n_children; i++)
    count_ops (tree, &tree->items[item->children[i]], counts, commonest);
}

/* "conv2" for names that start alike, "AddN_1 … AddN_40" for a run, and "Neg: s1 … s40" if that says too
 * little. */
static char *
dup_label (const PvTree *tree, const Band *band)
{
  const PvItem *first = find_end (tree, band, FALSE), *last = find_end (tree, band, TRUE);
  g_autoptr (GHashTable) counts = g_hash_table_new (pv_hash_name, g_str_equal);
  const char *op = "";
  guint n_nodes = 0;

  if (band->n_shared > 0)
    return g_strndup (first->label, MAX (band->n_shared - 1, 1));

  for (guint i = 0; i < band->members->len; i++)
    {
      n_nodes += get_member (tree, band, i)->n_nodes;
      if (!is_telling (tree, first) && !is_telling (tree, last))
        count_ops (tree, get_member (tree, band, i), counts, &op);
    }
  if (GPOINTER_TO_UINT (g_hash_table_lookup (counts, op)) < n_nodes / COMMON_OP_DIVISOR)
    op = "";
  return g_strdup_printf ("%s%s%s … %s", op, op[0] ? ": " : "", first->label, last->label);
}

static PvItem
make_group (PvTree *tree, const Band *band, guint parent)
{
  g_autofree char *label = dup_label (tree, band);
  PvItem group = pv_tree_make_automatic_group (tree, get_member (tree, band, 0)->parent, label);

  group.parent = parent;
  if (get_member (tree, band, 0)->fold != PV_FOLD_NONE)
    group.fold = PV_FOLD_BLOCK;
  return group;
}

/* Each band comes just before its first member. */
static GArray *
insert_bands (PvTree *tree, Band *const *band_of_item)
{
  GArray *items = pv_tree_get_spare_items (tree);
  g_autofree guint *renumbered = g_new0 (guint, tree->n_items);

  for (guint i = 0; i < tree->n_items; i++)
    {
      Band *band = band_of_item[i];
      PvItem item = pv_item_copy_bare (&tree->items[i]);

      if (i != PV_ROOT)
        item.parent = renumbered[item.parent];
      if (band && band->item == PV_ROOT)
        {
          PvItem group = make_group (tree, band, item.parent);

          g_array_index (items, PvItem, item.parent).is_auto_grouped = TRUE;
          band->item = items->len;
          g_array_append_val (items, group);
        }
      if (band)
        item.parent = band->item;
      renumbered[i] = items->len;
      g_array_append_val (items, item);
    }
  return items;
}

static gboolean
add_level (PvTree *self, GHashTable *positions)
{
  g_autoptr (GPtrArray) bands = g_ptr_array_new_with_free_func (free_band);
  g_autofree Band **band_of_item = g_new0 (Band *, self->n_items);

  for (guint i = 0; i < self->n_items; i++)
    if (is_crowded (self, &self->items[i], positions))
      form_bands (self, &self->items[i], band_of_item, bands);
  if (bands->len == 0)
    return FALSE;

  pv_tree_take_items (self, insert_bands (self, band_of_item));
  pv_tree_lift_edges (self);
  return TRUE;
}

void
pv_tree_group_crowds (PvTree *self, GHashTable *positions)
{
  while (add_level (self, positions))
    continue;
}
