#include "ui/scene/tree/pv-tree-private.h"

/* So many heads on one trunk, or feeders of one joint, still fit side by side. */
#define MAX_BRANCHES 48

/* Counts of an item's links. */
typedef struct
{
  guint n_in;
  guint n_out;
  guint n_flows_in; /* those with data from an item that has inputs itself, so not from a weight */
  guint n_flows_out;
  guint n_heads;   /* those to an item that it alone feeds */
  guint n_feeders; /* those from an item that feeds it alone */
} Degree;

/* The tail of a call hangs on one of the nodes that it reads, but what else it reads does not flow there. */
static gboolean
leads_to_tail (const PvTree *self, guint item)
{
  return self->items[item].is_silent && self->items[self->items[item].parent].kind == PV_ITEM_NODE;
}

static guint
lift_edge (PvTree *self, const PvEdge *edge, GArray *links, GHashTable *by_ends)
{
  guint from = self->item_of_node[edge->from], to = self->item_of_node[edge->to];
  guint group = pv_tree_get_common_ancestor (self, from, to);
  gpointer key, index;

  if (from == group || to == group || self->items[group].kind != PV_ITEM_GROUP)
    return PV_NONE;
  if (leads_to_tail (self, to))
    return PV_NONE;

  for (; self->items[from].parent != group; from = self->items[from].parent)
    self->items[from].feeds_outside |= !pv_edge_is_control (edge);
  for (; self->items[to].parent != group; to = self->items[to].parent)
    self->items[to].reads_outside |= !pv_edge_is_control (edge);

  key = GSIZE_TO_POINTER ((gsize) from * self->n_items + to);
  if (!g_hash_table_lookup_extended (by_ends, key, NULL, &index))
    {
      index = GUINT_TO_POINTER (links->len);
      g_hash_table_insert (by_ends, key, index);
      g_array_append_vals (links, &(PvLink){ .from = from, .to = to }, 1);
      self->items[group].n_links++;
    }
  g_array_index (links, PvLink, GPOINTER_TO_UINT (index)).n_edges++;
  g_array_index (links, PvLink, GPOINTER_TO_UINT (index)).carries_data |= !pv_edge_is_control (edge);
  return GPOINTER_TO_UINT (index);
}

static gboolean
is_flow (const PvTree *self, const PvLink *link, const Degree *degrees)
{
  return link->carries_data && (degrees[link->from].n_in > 0 || self->items[link->from].reads_outside);
}

/* Without the link, its consumer would seem to come from nowhere. */
static gboolean
leads_to_head (const PvTree *self, const PvLink *link, const Degree *degrees)
{
  if (is_flow (self, link, degrees))
    return degrees[link->to].n_flows_in == 1;
  return link->carries_data && degrees[link->to].n_in == 1 && !self->items[link->to].reads_outside;
}

/* Without the link, what its producer computes would seem to go nowhere. */
static gboolean
comes_from_feeder (const PvTree *self, const PvLink *link, const Degree *degrees)
{
  return is_flow (self, link, degrees) && degrees[link->from].n_flows_out == 1;
}

static Degree *
count_degrees (const PvTree *self)
{
  Degree *degrees = g_new0 (Degree, self->n_items);
  const PvLink *end = self->links + self->n_links;

  for (const PvLink *link = self->links; link < end; link++)
    {
      degrees[link->from].n_out++;
      degrees[link->to].n_in++;
    }
  for (const PvLink *link = self->links; link < end; link++)
    if (is_flow (self, link, degrees))
      {
        degrees[link->from].n_flows_out++;
        degrees[link->to].n_flows_in++;
      }
  for (const PvLink *link = self->links; link < end; link++)
    {
      if (leads_to_head (self, link, degrees))
        degrees[link->from].n_heads++;
      if (comes_from_feeder (self, link, degrees))
        degrees[link->to].n_feeders++;
    }
  return degrees;
}

/* What has many links both ways, as a scope of gradients has, is neither of these. */
static gboolean
is_trunk (const Degree *degree)
{
  return degree->n_heads <= MAX_BRANCHES && degree->n_in <= PV_MAX_DEGREE;
}

static gboolean
is_junction (const Degree *degree)
{
  return degree->n_feeders <= MAX_BRANCHES && degree->n_out <= PV_MAX_DEGREE;
}

/* Whether @link is no part of the flow through a model's layers. */
static gboolean
is_beside_the_model (const PvTree *self, const PvLink *link)
{
  if (!self->is_folded)
    return FALSE;
  return !link->carries_data || self->items[link->from].fold == PV_FOLD_ASIDE
         || self->items[link->to].fold == PV_FOLD_ASIDE;
}

/* A learning rate or a saver touches everything, and its edges say little. A trunk's are the model. */
static void
set_hubs_aside (PvTree *self)
{
  g_autofree Degree *degrees = count_degrees (self);

  for (guint i = 0; i < self->n_items; i++)
    self->items[i].is_source_hub = degrees[i].n_out > PV_MAX_DEGREE && degrees[i].n_in == 0;
  for (guint i = 0; i < self->n_links; i++)
    {
      PvLink *link = &self->links[i];
      const Degree *from = &degrees[link->from];
      const Degree *to = &degrees[link->to];
      gboolean is_branch = is_trunk (from) && leads_to_head (self, link, degrees);
      gboolean is_joint = is_junction (to) && comes_from_feeder (self, link, degrees);

      link->is_set_aside = (from->n_out > PV_MAX_DEGREE && !is_branch)
                           || (to->n_in > PV_MAX_DEGREE && !is_joint) || is_beside_the_model (self, link);
    }
}

static void
list_links_by_group (PvTree *self)
{
  for (guint i = 0; i < self->n_items; i++)
    {
      if (self->items[i].n_links > 0)
        self->items[i].links = pv_arena_new0 (self->lists, guint, self->items[i].n_links);
      self->items[i].n_links = 0;
    }
  for (guint i = 0; i < self->n_links; i++)
    {
      PvItem *group = &self->items[self->items[self->links[i].from].parent];

      group->links[group->n_links++] = i;
    }
}

void
pv_tree_lift_edges (PvTree *self)
{
  const PvGraph *graph = self->typing->graph;
  g_autoptr (GArray) links = g_array_sized_new (FALSE, FALSE, sizeof (PvLink), 1);
  g_autoptr (GHashTable) by_ends = g_hash_table_new (NULL, NULL);

  self->link_of_edge = pv_arena_new0 (self->lists, guint, pv_graph_count_shown_edges (graph));
  for (guint i = 0; i < pv_graph_count_shown_edges (graph); i++)
    self->link_of_edge[i] = lift_edge (self, pv_graph_get_shown_edge (graph, i), links, by_ends);

  self->n_links = links->len;
  self->links = pv_arena_keep (self->lists, g_array_steal (links, NULL), g_free);
  set_hubs_aside (self);
  list_links_by_group (self);
}
