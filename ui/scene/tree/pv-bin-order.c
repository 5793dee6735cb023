/* Two bins can merge if the upper one can sink to the rank of the lower without passing a consumer, or the
 * lower can rise to the upper without passing a producer. Every link then still points downwards. */
#include "ui/scene/tree/pv-bin-order.h"

#include "ui/scene/tree/pv-parts.h"

/* An entry of a list. All lists share one array, since a group may have 100,000 children. */
typedef struct
{
  guint child;
  guint next; /* PV_NONE for the last */
} Neighbour;

typedef struct
{
  guint first; /* PV_NONE if it is empty */
  guint last;
} Neighbours;

typedef struct
{
  guint leader;
  guint rank;
  Neighbours above; /* the children that feed one of its members */
  Neighbours below;
} Bin;

struct PvBinOrder
{
  Bin *bins;
  Neighbour *neighbours;
  guint n_neighbours;
};

static void
append_list (PvBinOrder *self, Neighbours *list, Neighbours more)
{
  if (more.first == PV_NONE)
    return;
  if (list->first == PV_NONE)
    list->first = more.first;
  else
    self->neighbours[list->last].next = more.first;
  list->last = more.last;
}

static void
append_child (PvBinOrder *self, Neighbours *list, guint child)
{
  guint entry = self->n_neighbours++;

  self->neighbours[entry] = (Neighbour){ .child = child, .next = PV_NONE };
  append_list (self, list, (Neighbours){ .first = entry, .last = entry });
}

/* Where name scopes feed each other, the links that close their loop are left out. */
static void
add_link (PvBinOrder *self, guint from, guint to)
{
  if (self->bins[from].rank > self->bins[to].rank)
    return;
  append_child (self, &self->bins[from].below, to);
  append_child (self, &self->bins[to].above, from);
}

PvBinOrder *
pv_bin_order_new (const PvTree *tree, const PvItem *group)
{
  g_autoptr (GArray) order = pv_parts_order_children (tree, group);
  PvBinOrder *self = g_new (PvBinOrder, 1);

  self->bins = g_new0 (Bin, group->n_children);
  self->neighbours = g_new0 (Neighbour, 2 * (gsize) group->n_links + 1);
  self->n_neighbours = 0;
  for (guint rank = 0; rank < order->len; rank++)
    {
      guint child = g_array_index (order, guint, rank);

      self->bins[child] =
          (Bin){ .leader = child, .rank = rank, .above.first = PV_NONE, .below.first = PV_NONE };
    }
  for (guint i = 0; i < group->n_links; i++)
    {
      const PvLink *link = &tree->links[group->links[i]];

      add_link (self, tree->items[link->from].position, tree->items[link->to].position);
    }
  return self;
}

void
pv_bin_order_free (PvBinOrder *self)
{
  g_free (self->neighbours);
  g_free (self->bins);
  g_free (self);
}

guint
pv_bin_order_find_leader (PvBinOrder *self, guint child)
{
  while (self->bins[child].leader != child)
    {
      guint grandparent = self->bins[self->bins[child].leader].leader;

      self->bins[child].leader = grandparent;
      child = grandparent;
    }
  return child;
}

static gboolean
has_any_between (PvBinOrder *self, Neighbours list, const Bin *upper, const Bin *lower)
{
  for (guint entry = list.first; entry != PV_NONE; entry = self->neighbours[entry].next)
    {
      guint rank = self->bins[pv_bin_order_find_leader (self, self->neighbours[entry].child)].rank;

      if (rank > upper->rank && rank < lower->rank)
        return TRUE;
    }
  return FALSE;
}

gboolean
pv_bin_order_merge (PvBinOrder *self, guint leader, guint other)
{
  Bin *kept = &self->bins[leader];
  Bin *merged = &self->bins[other];
  const Bin *upper = kept->rank < merged->rank ? kept : merged;
  const Bin *lower = kept->rank < merged->rank ? merged : kept;

  if (!has_any_between (self, upper->below, upper, lower))
    kept->rank = lower->rank;
  else if (!has_any_between (self, lower->above, upper, lower))
    kept->rank = upper->rank;
  else
    return FALSE;

  merged->leader = leader;
  append_list (self, &kept->above, merged->above);
  append_list (self, &kept->below, merged->below);
  return TRUE;
}
