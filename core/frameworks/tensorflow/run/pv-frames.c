/* The graph's own order is kept where it can be. But a loop starts only after the last of its Enter nodes,
 * and a body only after its gate, so some nodes have to be put off. */
#include "core/frameworks/tensorflow/run/pv-frames.h"

#include "core/graph/pv-sort.h"

/* Each level takes a little of the stack. */
#define MAX_NESTING 256

/* A node or, numbered after those, the start of a loop. */
typedef struct
{
  guint n_awaited;
  GSList *followers; /* vertices, as pointers */
  guint start;       /* of an Enter: the vertex of its loop */
  guint frame;       /* that its followers lie in */
} Vertex;

typedef struct
{
  const PvTyping *typing;
  const PvGraph *graph;
  const PvStep *step;
  PvFrames *frames;
  GArray *vertices;
  GArray *parents; /* guint, by frame */
} Sorter;

gboolean
pv_node_has_flow_op (const PvNode *node, const char *op)
{
  return g_str_equal (g_str_has_prefix (node->op, "Ref") ? node->op + strlen ("Ref") : node->op, op);
}

static Vertex *
get_vertex (const Sorter *self, guint vertex)
{
  return &g_array_index (self->vertices, Vertex, vertex);
}

static gboolean
has_op (const Sorter *self, guint vertex, const char *op)
{
  return vertex < self->graph->n_nodes && pv_node_has_flow_op (self->graph->nodes[vertex], op);
}

static void
order (Sorter *self, guint first, guint second)
{
  get_vertex (self, first)->followers =
      g_slist_prepend (get_vertex (self, first)->followers, GUINT_TO_POINTER (second));
  get_vertex (self, second)->n_awaited++;
}

static void
add_starts (Sorter *self)
{
  g_autoptr (GHashTable) by_name = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint node = 0; node < self->graph->n_nodes; node++)
    {
      const PvLineage *lineage = pv_graph_get_lineage (self->graph, node);
      g_autofree char *name = NULL;

      if (!self->step->runs[node] || !has_op (self, node, "Enter"))
        continue;
      name = g_strdup_printf ("%u %s", lineage ? lineage->owner : PV_NONE,
                              pv_node_get_string (self->graph->nodes[node], "frame_name", ""));
      if (!g_hash_table_contains (by_name, name))
        {
          g_hash_table_insert (by_name, g_strdup (name), GUINT_TO_POINTER (self->vertices->len));
          g_array_set_size (self->vertices, self->vertices->len + 1);
        }
      get_vertex (self, node)->start = GPOINTER_TO_UINT (g_hash_table_lookup (by_name, name));
      order (self, node, get_vertex (self, node)->start);
    }
}

static gboolean
orders_nodes (const Sorter *self, const PvEdge *edge)
{
  if (!self->step->runs[edge->from] || pv_edge_is_loop_back (self->graph, edge))
    return FALSE;
  return pv_edge_is_control (edge)
         || !self->step->is_fed[pv_typing_get_tensor_id (self->typing, pv_edge_get_source (edge))];
}

static void
add_orders (Sorter *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->graph, node);

  if (pv_graph_get_gate (self->graph, node) != PV_NONE)
    order (self, pv_graph_get_gate (self->graph, node), node);
  for (guint i = 0; i < in.n; i++)
    {
      guint from = in.items[i]->from;

      if (orders_nodes (self, in.items[i]))
        order (self, has_op (self, from, "Enter") ? get_vertex (self, from)->start : from, node);
    }
}

static guint
get_parent (const Sorter *self, guint frame)
{
  return g_array_index (self->parents, guint, frame);
}

static guint
add_frame (Sorter *self, guint parent)
{
  g_array_append_val (self->parents, parent);
  g_ptr_array_add (self->frames->members, g_array_new (FALSE, FALSE, sizeof (PvMember)));
  return self->parents->len - 1;
}

/* A vertex lies in the innermost frame of those before it. Any other has to lie around that one. */
static gboolean
meet_frames (const Sorter *self, guint *frame, guint other)
{
  guint outer = MIN (*frame, other);
  guint between = MAX (*frame, other);

  *frame = between;
  while (between > outer)
    between = get_parent (self, between);
  return between == outer;
}

static guint
measure_nesting (const Sorter *self, guint frame)
{
  guint depth = 0;

  for (; frame != PV_OUTER_FRAME; frame = get_parent (self, frame))
    depth++;
  return depth;
}

/* Makes @vertex the next member of its frame. Its followers up to the node @reached that can run then go into
 * @ready. */
static gboolean
admit (Sorter *self, guint vertex, guint reached, GQueue *ready)
{
  Vertex *own = get_vertex (self, vertex);
  PvMember member = { .is_loop = vertex >= self->graph->n_nodes, .index = vertex };
  guint frame = has_op (self, vertex, "Exit") ? get_parent (self, own->frame) : own->frame;

  if (member.is_loop && measure_nesting (self, frame) == MAX_NESTING)
    return FALSE;
  own->frame = member.is_loop ? add_frame (self, frame) : frame;
  if (member.is_loop)
    member.index = own->frame;
  else
    self->frames->by_node[vertex] = frame;
  g_array_append_val (self->frames->members->pdata[frame], member);

  own->followers = g_slist_reverse (own->followers);
  for (const GSList *link = own->followers; link; link = link->next)
    {
      guint follower = GPOINTER_TO_UINT (link->data);

      if (!meet_frames (self, &get_vertex (self, follower)->frame, own->frame))
        return FALSE;
      if (--get_vertex (self, follower)->n_awaited == 0
          && (follower <= reached || follower >= self->graph->n_nodes))
        g_queue_push_tail (ready, link->data);
    }
  return TRUE;
}

/* Returns the node at which it fails, or else PV_NONE. */
static guint
admit_all (Sorter *self)
{
  g_autoptr (GQueue) ready = g_queue_new ();

  for (guint node = 0; node < self->graph->n_nodes; node++)
    {
      if (self->step->runs[node] && get_vertex (self, node)->n_awaited == 0)
        g_queue_push_tail (ready, GUINT_TO_POINTER (node));
      while (!g_queue_is_empty (ready))
        if (!admit (self, GPOINTER_TO_UINT (g_queue_pop_head (ready)), node, ready))
          return node;
    }
  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (get_vertex (self, node)->n_awaited > 0)
      return node;
  return PV_NONE;
}

static void
clear_vertex (gpointer vertex)
{
  g_slist_free (((Vertex *) vertex)->followers);
}

PvFrames *
pv_frames_new (const PvTyping *typing, const PvStep *step, guint *culprit, GError **error)
{
  g_autoptr (PvFrames) frames = g_new (PvFrames, 1);
  g_autoptr (GArray) vertices = g_array_new (FALSE, TRUE, sizeof (Vertex));
  g_autoptr (GArray) parents = g_array_new (FALSE, FALSE, sizeof (guint));
  Sorter self = { .typing = typing,
                  .graph = typing->graph,
                  .step = step,
                  .frames = frames,
                  .vertices = vertices,
                  .parents = parents };
  guint stuck;

  frames->members = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  frames->by_node = g_new0 (guint, self.graph->n_nodes + 1);
  g_array_set_clear_func (vertices, clear_vertex);
  g_array_set_size (vertices, self.graph->n_nodes);
  add_frame (&self, PV_OUTER_FRAME);

  add_starts (&self);
  for (guint node = 0; node < self.graph->n_nodes; node++)
    if (step->runs[node])
      add_orders (&self, node);
  stuck = admit_all (&self);
  if (stuck == PV_NONE)
    return g_steal_pointer (&frames);

  *culprit = stuck;
  pv_node_set_error (self.graph->nodes[stuck], error, PV_ERROR_UNSUPPORTED,
                     _ ("the loops around it are tangled, or more than %d deep"), MAX_NESTING);
  return NULL;
}

void
pv_frames_free (PvFrames *self)
{
  g_ptr_array_unref (self->members);
  g_free (self->by_node);
  g_free (self);
}
