/* How far a change of requests can reach: to all that is tied to a node, and to all that may follow it. */
#include <string.h>

#include "core/frameworks/tensorflow/place/pv-placer-private.h"

/* Ties and colocations seldom alternate more often. A graph in which they do is placed whole. */
#define MAX_ROUNDS 8

typedef struct
{
  const PvTyping *typing;
  guint8 *is_reached;
  GArray *pending; /* guint: nodes whose neighbours are yet to be looked at */
} Search;

static void
reach (Search *self, guint node)
{
  if (self->is_reached[node])
    return;
  self->is_reached[node] = TRUE;
  g_array_append_val (self->pending, node);
}

/* A generator follows its consumers, and an Identity looks at what its consumer asks for. */
static gboolean
may_follow_consumer (const PvTyping *typing, guint node)
{
  return typing->node_types[node].n_inputs == 0 || pv_typing_has_role (typing, node, PV_ROLE_IDENTITY);
}

static void
reach_neighbours (Search *self, guint node)
{
  const PvTyping *typing = self->typing;
  PvEdgeList in = pv_graph_get_in_edges (typing->graph, node);
  PvEdgeList out = pv_graph_get_out_edges (typing->graph, node);

  for (guint i = 0; i < in.n; i++)
    if (may_follow_consumer (typing, in.items[i]->from)
        || pv_placer_classify_edge (typing, in.items[i]) != PV_TIE_NONE)
      reach (self, in.items[i]->from);
  for (guint i = 0; i < out.n; i++)
    if (pv_typing_has_role (typing, out.items[i]->to, PV_ROLE_METADATA | PV_ROLE_IDENTITY)
        || pv_placer_classify_edge (typing, out.items[i]) != PV_TIE_NONE)
      reach (self, out.items[i]->to);
}

static void
spread (Search *self)
{
  const GArray *colocations = self->typing->colocations;

  for (guint i = 0; i < self->pending->len; i++)
    reach_neighbours (self, g_array_index (self->pending, guint, i));
  g_array_set_size (self->pending, 0);

  for (guint i = 0; i < colocations->len; i++)
    {
      PvColocation wish = g_array_index (colocations, PvColocation, i);

      if (self->is_reached[wish.node] == self->is_reached[wish.holder])
        continue;
      reach (self, wish.node);
      reach (self, wish.holder);
    }
}

/* Errors are numbered, so one that stays would have to keep its place among new ones. */
static gboolean
is_comparable (const PvPlacement *earlier, const PvPlacement *later)
{
  if (!earlier || earlier->typing != later->typing || earlier->machine != later->machine
      || earlier->soft != later->soft || earlier->errors->len > 0)
    return FALSE;
  if (!earlier->invocation || !later->invocation)
    return earlier->invocation == later->invocation;
  return memcmp (earlier->invocation->is_outside, later->invocation->is_outside,
                 later->typing->graph->n_nodes)
         == 0;
}

static gboolean
has_changed (const PvPlacement *earlier, const PvPlacement *later, guint node)
{
  if (earlier->requests[node] != later->requests[node])
    return TRUE;
  return later->invocation
         && (earlier->invocation->arguments[node].kind != later->invocation->arguments[node].kind
             || earlier->invocation->arguments[node].device != later->invocation->arguments[node].device);
}

guint8 *
pv_placer_find_reach (const PvPlacement *earlier, const PvPlacement *later)
{
  const PvGraph *graph = later->typing->graph;
  g_autoptr (GArray) pending = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autofree guint8 *is_reached = g_new0 (guint8, graph->n_nodes + 1);
  Search search = { .typing = later->typing, .is_reached = is_reached, .pending = pending };

  if (!is_comparable (earlier, later))
    return NULL;
  for (guint node = 0; node < graph->n_nodes; node++)
    {
      /* Such a node stands for its call, to which no edge leads from it. */
      if (pv_graph_is_in_compiled_body (graph, node))
        return NULL;
      if (has_changed (earlier, later, node))
        reach (&search, node);
    }

  for (guint round = 0; round < MAX_ROUNDS && pending->len > 0; round++)
    spread (&search);
  return pending->len == 0 ? g_steal_pointer (&is_reached) : NULL;
}
