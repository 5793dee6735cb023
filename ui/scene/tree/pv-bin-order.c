/* Two bins can merge if the upper one can sink to the rank of the lower without passing a consumer, or the
 * lower can rise to the upper without passing a producer. Every link then still points downwards. */
#include "ui/scene/tree/pv-bin-order.h"

#include "ui/scene/tree/pv-parts.h"

typedef struct
{
  guint leader;
  guint rank;
  GArray *above; /* guint: the children that feed one of its members */
  GArray *below;
} Bin;

struct PvBinOrder
{
  Bin *bins;
  guint n_bins;
};

/* Where name scopes feed each other, the links that close their loop are left out. */
static void
add_link (PvBinOrder *self, guint from, guint to)
{
  if (self->bins[from].rank > self->bins[to].rank)
    return;
  g_array_append_val (self->bins[from].below, to);
  g_array_append_val (self->bins[to].above, from);
}

PvBinOrder *
pv_bin_order_new (const PvTree *tree, const PvItem *group)
{
  g_autoptr (GArray) order = pv_parts_order_children (tree, group);
  PvBinOrder *self = g_new (PvBinOrder, 1);

  self->n_bins = group->n_children;
  self->bins = g_new0 (Bin, self->n_bins);
  for (guint rank = 0; rank < order->len; rank++)
    {
      guint child = g_array_index (order, guint, rank);

      self->bins[child] = (Bin){ .leader = child,
                                 .rank = rank,
                                 .above = g_array_new (FALSE, FALSE, sizeof (guint)),
                                 .below = g_array_new (FALSE, FALSE, sizeof (guint)) };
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
  for (guint i = 0; i < self->n_bins; i++)
    {
      g_array_unref (self->bins[i].above);
      g_array_unref (self->bins[i].below);
    }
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
has_any_between (PvBinOrder *self, const GArray *children, const Bin *upper, const Bin *lower)
{
  for (guint i = 0; i < children->len; i++)
    {
      guint rank = self->bins[pv_bin_order_find_leader (self, g_array_index (children, guint, i))].rank;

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
  g_array_append_vals (kept->above, merged->above->data, merged->above->len);
  g_array_append_vals (kept->below, merged->below->data, merged->below->len);
  return TRUE;
}
