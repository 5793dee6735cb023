/* Follows each input of a node back through the helpers, to the nodes that users know. */
#include "core/frameworks/tensorflow/expand/pv-rewrite.h"

/* For one input. Calls take two for each level, and only bodies that do nothing let a path grow further. */
#define MAX_STEPS 1024

typedef struct
{
  const PvGraph *graph;
  GArray *edges;
  GArray *first_hop;
  GArray *hops;
  GArray *path;       /* the edges from the input back to where the walk is */
  guint8 *is_covered; /* by edge */
  guint *visited_by;  /* by node: the number of the last walk that came to it */
  guint walk;
  guint n_steps;
  gboolean bypasses_loops; /* for what a loop only hands on */
} Tracer;

static gboolean
has_op (const Tracer *self, guint node, const char *op)
{
  return g_str_equal (self->graph->nodes[node]->op, op);
}

static void
add_shown_edge (Tracer *self, PvEdge edge)
{
  g_array_append_val (self->edges, edge);
  g_array_append_vals (self->hops, self->path->data, self->path->len);
  g_array_append_val (self->first_hop, self->hops->len);
  for (guint i = 0; i < self->path->len; i++)
    self->is_covered[g_array_index (self->path, guint, i)] = TRUE;
}

/* Whether what a helper gives out along @out can have come in along @in. What leaves a loop is drawn as
 * coming from its body. */
static gboolean
passes (const Tracer *self, const PvEdge *in, const PvEdge *out, gboolean leaves_loop)
{
  if (pv_edge_is_control (out) || pv_edge_is_control (in))
    return pv_edge_is_control (out) && pv_edge_is_control (in);
  if (has_op (self, in->to, "Merge"))
    return !leaves_loop || self->bypasses_loops || in->input > 0;
  return in->input == 0;
}

/* @shown has the end of the edge that is to be drawn. */
static void
trace (Tracer *self, const PvEdge *edge, PvEdge shown, gboolean leaves_loop)
{
  PvEdgeList in = pv_graph_get_in_edges (self->graph, edge->from);
  guint index = (guint) (edge - self->graph->edges);

  g_array_append_val (self->path, index);
  if (!pv_graph_is_helper (self->graph, edge->from))
    add_shown_edge (self, (PvEdge){ .from = edge->from,
                                    .to = shown.to,
                                    .output = pv_edge_is_control (&shown) ? PV_CONTROL : edge->output,
                                    .input = shown.input });
  else if (self->visited_by[edge->from] != self->walk && self->n_steps++ < MAX_STEPS)
    {
      self->visited_by[edge->from] = self->walk;
      for (guint i = 0; i < in.n; i++)
        if (passes (self, in.items[i], edge, leaves_loop))
          trace (self, in.items[i], shown,
                 has_op (self, edge->from, "Exit") || (leaves_loop && has_op (self, edge->from, "Switch")));
    }
  g_array_set_size (self->path, self->path->len - 1);
}

static void
start_walk (Tracer *self, const PvEdge *edge, PvEdge shown)
{
  guint n_before = self->edges->len;

  for (guint attempt = 0; attempt < 2 && self->edges->len == n_before; attempt++)
    {
      self->walk++;
      self->n_steps = 0;
      self->bypasses_loops = attempt > 0;
      trace (self, edge, shown, FALSE);
    }
}

/* Data that reaches no node, such as the condition of an If, may still be copied. It is drawn as far as the
 * stand-in. */
static void
cover_dead_end (Tracer *self, guint index)
{
  const PvEdge *edge = &self->graph->edges[index];
  PvEdge shown = { .from = pv_graph_get_shown_node (self->graph, edge->from),
                   .to = pv_graph_is_helper (self->graph, edge->to)
                             ? pv_graph_get_lineage (self->graph, edge->to)->owner
                             : edge->to,
                   .output = PV_CONTROL,
                   .input = PV_NONE };

  start_walk (self, edge, shown);
  if (self->is_covered[index])
    return;
  g_array_append_val (self->path, index);
  add_shown_edge (self, shown);
  g_array_set_size (self->path, 0);
}

static gpointer
keep (const PvGraph *graph, GArray *array)
{
  return pv_arena_keep (graph->arena, g_array_free (array, FALSE), g_free);
}

void
pv_expansion_find_shown_edges (PvExpansion *expansion, const PvGraph *graph)
{
  g_autofree guint8 *is_covered = g_new0 (guint8, graph->n_edges + 1);
  g_autofree guint *visited_by = g_new0 (guint, graph->n_nodes);
  g_autoptr (GArray) path = g_array_new (FALSE, FALSE, sizeof (guint));
  Tracer self = {
    .graph = graph,
    .edges = g_array_new (FALSE, FALSE, sizeof (PvEdge)),
    .first_hop = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (guint)), 1),
    .hops = g_array_new (FALSE, FALSE, sizeof (guint)),
    .path = path,
    .is_covered = is_covered,
    .visited_by = visited_by,
    .walk = 0,
  };

  /* That a stand-in waits for its body goes without saying. */
  for (const PvEdge *edge = graph->edges; edge < graph->edges + graph->n_edges; edge++)
    if (!pv_graph_is_helper (graph, edge->to)
        && !(pv_edge_is_control (edge) && expansion->lineages[edge->to].stands_in
             && graph->nodes[edge->to]->n_data_inputs > 0))
      start_walk (&self, edge, *edge);
  for (guint i = graph->n_edges; i-- > 0;)
    if (!is_covered[i] && !pv_edge_is_control (&graph->edges[i]))
      cover_dead_end (&self, i);

  expansion->n_shown_edges = self.edges->len;
  expansion->shown_edges = keep (graph, self.edges);
  expansion->first_hop = keep (graph, self.first_hop);
  expansion->hops = keep (graph, self.hops);
}
