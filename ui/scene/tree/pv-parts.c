#include "ui/scene/tree/pv-parts.h"

#define MAX_BORDER_PORTS 6

/* A child of the group. Other children are given by their position. */
typedef struct
{
  guint leader; /* of its part, in a union-find */
  guint n_awaited;
  guint first_link; /* the links that leave it form a list */
  gboolean is_ordered;
  guint index;  /* in its part */
  PvPart *part; /* for a leader */
} Child;

typedef struct
{
  const PvTree *tree;
  const PvItem *group;
  Child *children;
  guint *next_link;
  gboolean heeds_all_links;
  gboolean has_entries;
  gboolean has_exits;
} Splitter;

static void
free_part (gpointer data)
{
  PvPart *part = data;

  g_array_unref (part->items);
  g_array_unref (part->arcs);
  g_array_unref (part->entries);
  g_array_unref (part->exits);
  g_free (part);
}

static const PvLink *
get_link (const Splitter *self, guint index)
{
  return &self->tree->links[self->group->links[index]];
}

static Child *
get_child (const Splitter *self, guint item)
{
  return &self->children[self->tree->items[item].position];
}

static Child *
get_leader (const Splitter *self, Child *child)
{
  while (child != &self->children[child->leader])
    {
      child->leader = self->children[child->leader].leader;
      child = &self->children[child->leader];
    }
  return child;
}

static void
join (const Splitter *self, Child *a, Child *b)
{
  get_leader (self, a)->leader = get_leader (self, b)->leader;
}

static void
follow_links (Splitter *self)
{
  for (guint i = 0; i < self->group->n_children; i++)
    self->children[i] = (Child){ .leader = i, .first_link = PV_NONE };

  for (guint i = self->group->n_links; i-- > 0;)
    {
      Child *from = get_child (self, get_link (self, i)->from);
      Child *to = get_child (self, get_link (self, i)->to);

      if (get_link (self, i)->is_set_aside && !self->heeds_all_links)
        continue;
      join (self, from, to);
      to->n_awaited++;
      self->next_link[i] = from->first_link;
      from->first_link = i;
    }
}

gboolean
pv_parts_has_border_ports (const PvTree *tree, const PvItem *group, gboolean exits)
{
  guint n_border_ports = 0;

  for (guint i = 0; i < group->n_children && n_border_ports <= MAX_BORDER_PORTS; i++)
    {
      const PvItem *child = &tree->items[group->children[i]];

      if (exits ? child->feeds_outside : child->reads_outside)
        n_border_ports++;
    }
  return n_border_ports <= MAX_BORDER_PORTS;
}

static void
join_border_ports (Splitter *self)
{
  Child *previous = NULL;

  self->has_entries = pv_parts_has_border_ports (self->tree, self->group, FALSE);
  self->has_exits = pv_parts_has_border_ports (self->tree, self->group, TRUE);

  for (guint i = 0; i < self->group->n_children; i++)
    {
      const PvItem *item = &self->tree->items[self->group->children[i]];

      if ((self->has_entries && item->reads_outside) || (self->has_exits && item->feeds_outside))
        {
          if (previous)
            join (self, &self->children[i], previous);
          previous = &self->children[i];
        }
    }
}

static void
add_to_part (const Splitter *self, guint position, GPtrArray *parts)
{
  guint item = self->group->children[position];
  Child *child = &self->children[position], *leader = get_leader (self, child);

  if (!leader->part)
    {
      leader->part = g_new (PvPart, 1);
      *leader->part = (PvPart){ .items = g_array_new (FALSE, FALSE, sizeof (guint)),
                                .arcs = g_array_new (FALSE, FALSE, sizeof (PvPartArc)),
                                .entries = g_array_new (FALSE, FALSE, sizeof (guint)),
                                .exits = g_array_new (FALSE, FALSE, sizeof (guint)) };
      g_ptr_array_add (parts, leader->part);
    }
  child->index = leader->part->items->len;
  g_array_append_val (leader->part->items, item);
  if (self->has_entries && self->tree->items[item].reads_outside)
    g_array_append_val (leader->part->entries, child->index);
  if (self->has_exits && self->tree->items[item].feeds_outside)
    g_array_append_val (leader->part->exits, child->index);
}

static void
enqueue (const Splitter *self, Child *child, GArray *order)
{
  guint position = (guint) (child - self->children);

  if (!child->is_ordered)
    g_array_append_val (order, position);
  child->is_ordered = TRUE;
}

/* Groups can feed each other. Where that blocks a topological order, the one that was built first goes
 * first, which puts a model above its gradients and its saver. */
static GArray *
order_children (const Splitter *self)
{
  GArray *order = g_array_new (FALSE, FALSE, sizeof (guint));
  guint earliest = 0;

  for (guint i = 0; i < self->group->n_children; i++)
    if (self->children[i].n_awaited == 0)
      enqueue (self, &self->children[i], order);

  for (guint done = 0; done < self->group->n_children; done++)
    {
      while (done == order->len)
        enqueue (self, &self->children[earliest++], order);

      for (guint link = self->children[g_array_index (order, guint, done)].first_link; link != PV_NONE;
           link = self->next_link[link])
        if (--get_child (self, get_link (self, link)->to)->n_awaited == 0)
          enqueue (self, get_child (self, get_link (self, link)->to), order);
    }
  return order;
}

GArray *
pv_parts_order_children (const PvTree *tree, const PvItem *group)
{
  g_autofree Child *children = g_new0 (Child, group->n_children + 1);
  g_autofree guint *next_link = g_new0 (guint, group->n_links + 1);
  Splitter self = {
    .tree = tree, .group = group, .children = children, .next_link = next_link, .heeds_all_links = TRUE
  };

  follow_links (&self);
  return order_children (&self);
}

GPtrArray *
pv_parts_find (const PvTree *tree, guint group)
{
  g_autofree Child *children = g_new0 (Child, tree->items[group].n_children + 1);
  g_autofree guint *next_link = g_new0 (guint, tree->items[group].n_links + 1);
  g_autoptr (GArray) order = NULL;
  GPtrArray *parts = g_ptr_array_new_with_free_func (free_part);
  Splitter self = {
    .tree = tree, .group = &tree->items[group], .children = children, .next_link = next_link
  };

  follow_links (&self);
  join_border_ports (&self);
  order = order_children (&self);
  for (guint i = 0; i < order->len; i++)
    add_to_part (&self, g_array_index (order, guint, i), parts);

  for (guint i = 0; i < self.group->n_links; i++)
    {
      Child *from = get_child (&self, get_link (&self, i)->from);
      Child *to = get_child (&self, get_link (&self, i)->to);
      PvPartArc arc = { .link = self.group->links[i],
                        .upper = MIN (from->index, to->index),
                        .lower = MAX (from->index, to->index) };

      if (!get_link (&self, i)->is_set_aside)
        g_array_append_val (get_leader (&self, from)->part->arcs, arc);
    }
  return parts;
}
