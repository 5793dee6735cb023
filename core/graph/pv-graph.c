#include "core/graph/pv-graph.h"

#include "core/base/pv-text.h"

static gboolean
index_names (PvGraph *self, GError **error)
{
  for (guint i = 0; i < self->n_nodes; i++)
    {
      const PvNode *node = self->nodes[i];
      g_autofree char *earlier = NULL;
      guint first = 0;

      if (g_hash_table_insert (self->by_name, (gpointer) node->name, GUINT_TO_POINTER (i + 1)))
        continue;

      while (!g_str_equal (self->nodes[first]->name, node->name))
        first++;
      earlier = pv_origin_to_string (self->nodes[first]->origin);
      return pv_origin_fail (node->origin, error,
                             _ ("duplicate name '%s': an earlier node, in %s, has it too"), node->name,
                             earlier);
    }
  return TRUE;
}

static gboolean
resolve_inputs (const PvGraph *self, GArray *edges, GError **error)
{
  for (guint to = 0; to < self->n_nodes; to++)
    {
      const PvNode *node = self->nodes[to];

      for (guint i = 0; i < node->n_inputs; i++)
        {
          const PvInput *input = &node->inputs[i];
          PvEdge edge = { .to = to, .output = input->port, .input = i };

          if (!input->node)
            continue;
          edge.from = pv_graph_find (self, input->node);
          if (edge.from == PV_NONE)
            return pv_origin_fail (node->origin, error,
                                   _ ("missing input: '%s' reads '%s', but no node has that name"),
                                   node->name, input->node);
          g_array_append_val (edges, edge);
        }
    }
  return TRUE;
}

/* @found is in the order of consumers, which is just what the lists of incoming edges need. */
static void
store_edges (PvGraph *self, const GArray *found)
{
  guint n_forward = 0, next_forward = 0, next_backward;

  self->n_edges = found->len;
  self->edges = g_new0 (PvEdge, found->len + 1);
  self->in =
      (struct PvAdjacency){ g_new0 (guint, self->n_nodes + 1), g_new (const PvEdge *, found->len + 1) };
  for (guint i = 0; i < found->len; i++)
    {
      const PvEdge *edge = &g_array_index (found, PvEdge, i);

      n_forward += edge->from < edge->to;
      self->in.first[edge->to + 1]++;
    }
  for (guint i = 0; i < self->n_nodes; i++)
    self->in.first[i + 1] += self->in.first[i];

  next_backward = n_forward;
  for (guint i = 0; i < found->len; i++)
    {
      const PvEdge *edge = &g_array_index (found, PvEdge, i);
      PvEdge *stored = &self->edges[edge->from < edge->to ? next_forward++ : next_backward++];

      *stored = *edge;
      self->in.edges[i] = stored;
    }
}

static void
index_out_edges (PvGraph *self)
{
  self->out =
      (struct PvAdjacency){ g_new0 (guint, self->n_nodes + 1), g_new (const PvEdge *, self->n_edges + 1) };
  for (guint i = 0; i < self->n_edges; i++)
    self->out.first[self->edges[i].from]++;
  for (guint i = 0; i < self->n_nodes; i++)
    self->out.first[i + 1] += self->out.first[i];
  for (guint i = self->n_edges; i-- > 0;)
    self->out.edges[--self->out.first[self->edges[i].from]] = &self->edges[i];
}

PvGraph *
pv_graph_new (PvArena *arena, const PvNode *const *nodes, guint n_nodes, const PvLibrary *library,
              GError **error)
{
  g_autoptr (PvGraph) self = g_atomic_rc_box_new0 (PvGraph);
  g_autoptr (GArray) edges = g_array_new (FALSE, FALSE, sizeof (PvEdge));

  self->arena = pv_arena_ref (arena);
  self->library = library ? *library : (PvLibrary){ 0 };
  self->nodes = g_memdup2 (nodes, n_nodes * sizeof (const PvNode *));
  self->n_nodes = n_nodes;
  self->by_name = g_hash_table_new (g_str_hash, g_str_equal);
  if (!index_names (self, error) || !resolve_inputs (self, edges, error))
    return NULL;

  store_edges (self, edges);
  index_out_edges (self);
  return g_steal_pointer (&self);
}

PvGraph *
pv_graph_ref (PvGraph *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvGraph *self = data;

  g_hash_table_unref (self->by_name);
  g_free (self->in.first);
  g_free (self->in.edges);
  g_free (self->out.first);
  g_free (self->out.edges);
  g_free (self->edges);
  g_free (self->nodes);
  pv_arena_unref (self->arena);
}

void
pv_graph_unref (PvGraph *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

guint
pv_graph_find (const PvGraph *self, const char *name)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->by_name, name)) - 1;
}

gboolean
pv_graph_has_scope (const PvGraph *self, const char *scope)
{
  if (pv_graph_find (self, scope) != PV_NONE)
    return TRUE;
  for (guint i = 0; i < self->n_nodes; i++)
    if (pv_name_is_in_scope (self->nodes[i]->name, scope))
      return TRUE;
  return FALSE;
}

const PvPrototype *
pv_graph_get_function (const PvGraph *self, const char *name)
{
  return self->library.functions ? g_hash_table_lookup (self->library.functions, name) : NULL;
}

static PvEdgeList
list_edges (const struct PvAdjacency *adjacency, guint node)
{
  return (PvEdgeList){ adjacency->edges + adjacency->first[node],
                       adjacency->first[node + 1] - adjacency->first[node] };
}

PvEdgeList
pv_graph_get_in_edges (const PvGraph *self, guint node)
{
  return list_edges (&self->in, node);
}

PvEdgeList
pv_graph_get_out_edges (const PvGraph *self, guint node)
{
  return list_edges (&self->out, node);
}

const PvEdge *
pv_graph_get_input (const PvGraph *self, guint node, guint input)
{
  PvEdgeList in = pv_graph_get_in_edges (self, node);

  /* Only unconnected inputs can move an edge, and only towards the front. */
  for (guint i = MIN (input + 1, in.n); i-- > 0 && in.items[i]->input >= input;)
    if (in.items[i]->input == input)
      return in.items[i];
  return NULL;
}

char *
pv_graph_dup_tensor_name (const PvGraph *self, PvEndpoint tensor)
{
  const char *name = self->nodes[tensor.node]->name;

  return tensor.port == PV_CONTROL ? g_strdup (name) : g_strdup_printf ("%s:%d", name, tensor.port);
}
