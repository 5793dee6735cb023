#include "core/graph/pv-reach.h"

#include "core/graph/pv-expansion.h"

static PvEdgeList
get_edges (const PvGraph *graph, guint node, PvDirection direction)
{
  if (direction == PV_UPSTREAM)
    return pv_graph_get_in_edges (graph, node);
  return pv_graph_get_out_edges (graph, node);
}

/* Helpers add nothing to the distance, so they are taken before the rest of the queue. */
void
pv_graph_reach (const PvGraph *graph, const guint8 *is_start, PvDirection direction, guint radius,
                guint8 *is_reached)
{
  g_autofree guint *queue = g_new (guint, graph->n_nodes + 1);
  g_autofree guint *distances = g_new (guint, graph->n_nodes + 1);
  g_autofree guint *helpers = g_new (guint, graph->n_nodes + 1);
  guint n_queued = 0;
  guint n_helpers = 0;

  for (guint node = 0; node < graph->n_nodes; node++)
    {
      distances[node] = is_start[node] ? 0 : PV_NONE;
      if (is_start[node])
        queue[n_queued++] = node;
    }
  for (guint done = 0; done < n_queued || n_helpers > 0;)
    {
      guint node;
      PvEdgeList edges;

      if (n_helpers > 0)
        node = helpers[--n_helpers];
      else
        node = queue[done++];

      edges = get_edges (graph, node, direction);
      is_reached[node] = TRUE;
      for (guint i = 0; i < edges.n && distances[node] < radius; i++)
        {
          guint next = direction == PV_UPSTREAM ? edges.items[i]->from : edges.items[i]->to;

          if (distances[next] != PV_NONE)
            continue;
          if (pv_graph_is_helper (graph, next))
            {
              distances[next] = distances[node];
              helpers[n_helpers++] = next;
            }
          else
            {
              distances[next] = distances[node] + 1;
              queue[n_queued++] = next;
            }
        }
    }
}
