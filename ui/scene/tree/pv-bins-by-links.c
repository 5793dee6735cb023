/* Merges neighbours along their heaviest connections. On training graphs, cutting by rank would split half of
 * the edges, and cutting at narrow places would leave one huge group. */
#include <math.h>
#include <string.h>

#include "ui/scene/tree/pv-bin-order.h"
#include "ui/scene/tree/pv-tree-private.h"

#define MIN_CAPACITY 16
#define MAX_CAPACITY 48
#define MIN_BINS_OF_LAYERS 8
#define MAX_HUBS 12
#define MAX_KINDS_APART 16

/* A child with this share of the nodes would be lost in a group. */
#define LANDMARK_SHARE 0.125

/* A child of the group, and if it leads its bin, that bin. */
typedef struct
{
  guint size;
  guint n_links_in;
  guint n_links_out;
  guint round; /* the last in which it was merged */
  gboolean stays_out;
  gboolean has_neighbours;
} Bin;

typedef struct
{
  guint a;
  guint b;
  double weight;
} Bond;

typedef struct
{
  const PvTree *tree;
  const PvItem *group;
  Bin *bins;
  PvBinOrder *order;
  guint capacity;
} Binner;

static guint
find_leader (const Binner *self, guint child)
{
  return pv_bin_order_find_leader (self->order, child);
}

static gboolean
try_to_merge (const Binner *self, guint leader, guint other)
{
  if (!pv_bin_order_merge (self->order, leader, other))
    return FALSE;
  self->bins[leader].size += self->bins[other].size;
  return TRUE;
}

static Bond
get_bond (const Binner *self, guint index)
{
  const PvLink *link = &self->tree->links[self->group->links[index]];

  return (Bond){ .a = self->tree->items[link->from].position,
                 .b = self->tree->items[link->to].position,
                 .weight = link->n_edges };
}

static gboolean
is_hub (const Bin *bin)
{
  return MAX (bin->n_links_in, bin->n_links_out) > PV_MAX_DEGREE;
}

static void
start_bins (const Binner *self)
{
  guint n_hubs = 0;

  for (guint i = 0; i < self->group->n_links; i++)
    {
      self->bins[get_bond (self, i).a].n_links_out++;
      self->bins[get_bond (self, i).b].n_links_in++;
    }
  for (guint i = 0; i < self->group->n_children; i++)
    n_hubs += is_hub (&self->bins[i]) != FALSE;
  for (guint i = 0; i < self->group->n_children; i++)
    {
      self->bins[i].size = 1;
      self->bins[i].stays_out =
          (is_hub (&self->bins[i]) && n_hubs <= MAX_HUBS)
          || self->tree->items[self->group->children[i]].n_nodes >= LANDMARK_SHARE * self->group->n_nodes;
    }
}

static int
compare_ends (gconstpointer a, gconstpointer b)
{
  const Bond *x = a, *y = b;

  return x->a != y->a ? PV_COMPARE (x->a, y->a) : PV_COMPARE (x->b, y->b);
}

/* Leaves one bond for each two bins that still fit together. */
static void
renew_bonds (const Binner *self, GArray *bonds)
{
  Bond *all = (gpointer) bonds->data;
  guint n_kept = 0;

  for (guint i = 0; i < bonds->len; i++)
    {
      guint a = find_leader (self, all[i].a), b = find_leader (self, all[i].b);

      if (a == b)
        continue;
      self->bins[a].has_neighbours = self->bins[b].has_neighbours = TRUE;
      if (self->bins[a].size + self->bins[b].size <= self->capacity)
        all[n_kept++] = (Bond){ .a = MIN (a, b), .b = MAX (a, b), .weight = all[i].weight };
    }
  g_array_sort (g_array_set_size (bonds, n_kept), compare_ends);

  n_kept = 0;
  for (guint i = 0; i < bonds->len; i++)
    if (n_kept > 0 && compare_ends (&all[i], &all[n_kept - 1]) == 0)
      all[n_kept - 1].weight += all[i].weight;
    else
      all[n_kept++] = all[i];
  g_array_set_size (bonds, n_kept);
}

/* Small bins go first, so that all grow alike. */
static int
compare_pulls (gconstpointer a, gconstpointer b, gpointer bins)
{
  const Bond *x = a, *y = b;
  const Bin *of = bins;

  return PV_COMPARE (y->weight / MIN (of[y->a].size, of[y->b].size),
                     x->weight / MIN (of[x->a].size, of[x->b].size));
}

/* Each bin merges once at most. FALSE if none did. */
static gboolean
merge_once (const Binner *self, GArray *bonds, guint round)
{
  gboolean has_merged = FALSE;

  renew_bonds (self, bonds);
  g_array_sort_with_data (bonds, compare_pulls, self->bins);
  for (guint i = 0; i < bonds->len; i++)
    {
      const Bond *bond = &g_array_index (bonds, Bond, i);

      if (self->bins[bond->a].round >= round || self->bins[bond->b].round >= round)
        continue;
      if (!try_to_merge (self, bond->a, bond->b))
        continue;
      self->bins[bond->a].round = round;
      self->bins[bond->b].round = round;
      self->bins[bond->a].has_neighbours = FALSE;
      has_merged = TRUE;
    }
  return has_merged;
}

static void
merge_neighbours (const Binner *self)
{
  g_autoptr (GArray) bonds = g_array_new (FALSE, FALSE, sizeof (Bond));
  guint round = 1;

  for (guint i = 0; i < self->group->n_links; i++)
    {
      Bond bond = get_bond (self, i);

      if (!self->bins[bond.a].stays_out && !self->bins[bond.b].stays_out)
        g_array_append_val (bonds, bond);
    }
  while (merge_once (self, bonds, round))
    round++;
}

static const char *
get_kind (const Binner *self, guint child)
{
  const PvItem *item = &self->tree->items[self->group->children[child]];

  while (item->is_automatic)
    item = &self->tree->items[item->children[0]];
  return item->node == PV_NONE ? "" : self->tree->typing->graph->nodes[item->node]->op;
}

static int
compare_kinds (gconstpointer a, gconstpointer b, gpointer self)
{
  return strcmp (get_kind (self, *(const guint *) a), get_kind (self, *(const guint *) b));
}

/* Those that touch no other bin, sorted by kind. Where merging has done little, all the small ones. */
static GArray *
list_loners (Binner *self)
{
  GArray *loners = g_array_new (FALSE, FALSE, sizeof (guint));
  guint n_stuck = 0;

  for (guint i = 0; i < self->group->n_children; i++)
    n_stuck += find_leader (self, i) == i && self->bins[i].has_neighbours;
  for (guint i = 0; i < self->group->n_children; i++)
    if (find_leader (self, i) == i && !self->bins[i].stays_out && 2 * self->bins[i].size <= self->capacity
        && (!self->bins[i].has_neighbours || n_stuck > self->group->n_children / 2))
      g_array_append_val (loners, i);
  g_array_sort_with_data (loners, compare_kinds, self);
  return loners;
}

/* Like goes with like, unless there are too many kinds. */
static void
pack_loners (Binner *self)
{
  g_autoptr (GArray) list = list_loners (self);
  const guint *loners = (gpointer) list->data;
  guint n_kinds = 1, open = PV_NONE;

  for (guint i = 1; i < list->len; i++)
    n_kinds += compare_kinds (&loners[i - 1], &loners[i], self) != 0;
  for (guint i = 0; i < list->len; i++)
    {
      gboolean suits = open != PV_NONE && self->bins[open].size + self->bins[loners[i]].size <= self->capacity
                       && (n_kinds > MAX_KINDS_APART || compare_kinds (&open, &loners[i], self) == 0);

      if (!suits || !try_to_merge (self, open, loners[i]))
        open = loners[i];
    }
}

void
pv_bin_by_links (const PvTree *tree, const PvItem *group, guint *bins)
{
  g_autofree Bin *all = g_new0 (Bin, group->n_children);
  double n_levels = ceil (log (group->n_children) / log (MAX_CAPACITY));
  g_autoptr (PvBinOrder) order = pv_bin_order_new (tree, group);
  Binner self = {
    .tree = tree,
    .group = group,
    .bins = all,
    .order = order,
    .capacity = (guint) CLAMP (2 * pow (group->n_children, 1 / n_levels), MIN_CAPACITY, MAX_CAPACITY),
  };

  if (pv_tree_holds_layers (tree, group))
    self.capacity = MIN (self.capacity, group->n_children / MIN_BINS_OF_LAYERS);
  start_bins (&self);
  merge_neighbours (&self);
  pack_loners (&self);
  for (guint i = 0; i < group->n_children; i++)
    bins[i] = find_leader (&self, i);
}
