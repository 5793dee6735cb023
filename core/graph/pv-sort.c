#include "core/graph/pv-sort.h"

#define MAX_CYCLE_SHOWN 8

static gboolean
is_op_or_ref_form (const PvNode *node, const char *op)
{
  const char *plain_op = node->op;

  /* The first letter rules out most ops without a call. */
  if (plain_op[0] == 'R' && g_str_has_prefix (plain_op, "Ref"))
    plain_op += strlen ("Ref");
  return g_str_equal (plain_op, op);
}

gboolean
pv_edge_is_loop_back (const PvGraph *graph, const PvEdge *edge)
{
  if (edge->input == 1 && g_str_equal (graph->nodes[edge->to]->op, PV_LOOP_INPUT_OP))
    return TRUE;
  return is_op_or_ref_form (graph->nodes[edge->to], "Merge")
         && is_op_or_ref_form (graph->nodes[edge->from], "NextIteration");
}

/* The head of a loop starts on its first data input, since the other one depends on it. */
static guint
count_awaited (const PvGraph *graph, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (graph, node);
  guint n_control = graph->nodes[node]->n_inputs - graph->nodes[node]->n_data_inputs;

  for (guint i = 0; i < in.n; i++)
    if (!pv_edge_is_control (in.items[i]) && pv_edge_is_loop_back (graph, in.items[i]))
      return n_control + (in.n == graph->nodes[node]->n_inputs);
  return in.n;
}

static int
compare_indices (gconstpointer a, gconstpointer b)
{
  return (a > b) - (a < b);
}

/* Takes the earliest ready node, again and again. A cursor sweeps the file, so only the nodes that become
 * ready behind it need sorting, and a file that is already in order costs nothing more. */
static void
sort_nodes (const PvGraph *graph, guint *awaited, GPtrArray *sorted)
{
  g_autoptr (GTree) behind = g_tree_new (compare_indices);

  for (guint cursor = 0; cursor < graph->n_nodes || g_tree_nnodes (behind) > 0;)
    {
      GTreeNode *first = g_tree_node_first (behind);
      guint node;
      PvEdgeList out;

      if (first)
        {
          node = GPOINTER_TO_UINT (g_tree_node_key (first));
          g_tree_remove (behind, GUINT_TO_POINTER (node));
        }
      else
        {
          node = cursor++;
          if (awaited[node] > 0)
            continue;
        }

      g_ptr_array_add (sorted, (gpointer) graph->nodes[node]);
      out = pv_graph_get_out_edges (graph, node);
      for (guint i = 0; i < out.n; i++)
        {
          guint to = out.items[i]->to;

          if (awaited[to] == 0 || pv_edge_is_loop_back (graph, out.items[i]))
            continue;
          awaited[to]--;
          if (awaited[to] == 0 && to < cursor)
            g_tree_insert (behind, GUINT_TO_POINTER (to), NULL);
        }
    }
}

static guint
find_stuck_input (const PvGraph *graph, const guint *awaited, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (graph, node);

  for (guint i = 0; i < in.n; i++)
    if (awaited[in.items[i]->from] > 0)
      return in.items[i]->from;
  return node;
}

/* Follows the cycle from @start back to @start: "'a' reads 'b', which reads 'a'". */
static char *
describe_cycle (const PvGraph *graph, const guint *awaited, guint start)
{
  guint node = find_stuck_input (graph, awaited, start);

  /* Translators: the names of two nodes. */
  char *path = g_strdup_printf (_ ("'%s' reads '%s'"), graph->nodes[start]->name, graph->nodes[node]->name);

  for (guint n = 1; node != start; n++)
    {
      g_autofree char *so_far = NULL;

      node = find_stuck_input (graph, awaited, node);
      if (n > MAX_CYCLE_SHOWN && node != start)
        continue;

      so_far = path;
      if (n == MAX_CYCLE_SHOWN && node != start)
        path = g_strconcat (so_far, ", ...", NULL);
      else
        /* Translators: the first %s is a chain such as "'a' reads 'b'", which this makes longer. */
        path = g_strdup_printf (_ ("%s, which reads '%s'"), so_far, graph->nodes[node]->name);
    }
  return path;
}

static void
report_cycle (const PvGraph *graph, const guint *awaited, GError **error)
{
  g_autofree guint8 *seen = g_new0 (guint8, graph->n_nodes);
  g_autofree char *path = NULL;
  guint start = 0;

  /* Walking back from any stuck node ends up going round a cycle. */
  while (awaited[start] == 0)
    start++;
  for (; !seen[start]; start = find_stuck_input (graph, awaited, start))
    seen[start] = TRUE;

  path = describe_cycle (graph, awaited, start);
  pv_origin_set_error (graph->nodes[start]->origin, error, _ ("a cycle that is no while loop: %s"), path);
}

static gboolean
is_in_file_order (const PvGraph *graph, const GPtrArray *sorted)
{
  for (guint i = 0; i < graph->n_nodes; i++)
    if (sorted->pdata[i] != graph->nodes[i])
      return FALSE;
  return TRUE;
}

static gboolean
has_loop_end (const PvGraph *graph)
{
  for (guint i = 0; i < graph->n_nodes; i++)
    if (is_op_or_ref_form (graph->nodes[i], "NextIteration"))
      return TRUE;
  return FALSE;
}

PvGraph *
pv_graph_sort (PvGraph *graph, GError **error)
{
  g_autofree guint *awaited = g_new0 (guint, graph->n_nodes + 1);
  g_autoptr (GPtrArray) sorted = g_ptr_array_sized_new (graph->n_nodes);

  if (!pv_graph_has_backward_edges (graph) && !has_loop_end (graph))
    return pv_graph_ref (graph);

  for (guint i = 0; i < graph->n_nodes; i++)
    awaited[i] = count_awaited (graph, i);
  sort_nodes (graph, awaited, sorted);

  if (sorted->len < graph->n_nodes)
    {
      report_cycle (graph, awaited, error);
      return NULL;
    }
  if (is_in_file_order (graph, sorted))
    return pv_graph_ref (graph);
  return pv_graph_new (graph->arena, (const PvNode *const *) sorted->pdata, sorted->len, &graph->library,
                       error);
}
