#include "core/run/pv-obstacles.h"

#include <gio/gio.h>

/* Something that Placeviz cannot run, and the nodes that need it. */
typedef struct
{
  char *what;
  guint first_node;
  guint n_nodes;
} Lack;

static void
free_lack (gpointer data)
{
  Lack *lack = data;

  g_free (lack->what);
  g_free (lack);
}

/* "Conv2D" or "MatMul on complex64"; NULL if the node can run. */
static char *
describe_lack (const PvTyping *typing, guint node)
{
  const PvNodeTypes *types = &typing->node_types[node];
  const char *name = types->def ? types->def->name : typing->graph->nodes[node]->op;
  const PvOp *op = types->def ? pv_graph_find_op (typing->graph, name) : NULL;
  PvDType foreign;

  /* The helpers of a call lack nothing that its other nodes do not. What a function that stays whole lacks is
   * found when its script is written. */
  if (pv_graph_is_helper (typing->graph, node) || pv_typing_runs_functions (typing, node))
    return NULL;
  if (!pv_op_can_run (op))
    return g_strdup (name);

  foreign = pv_op_find_foreign_type (op, types);
  if (foreign == PV_DTYPE_RESOURCE && pv_typing_has_role (typing, node, PV_ROLE_PLACEHOLDER))
    return g_strdup (_ ("variables whose values are not in the file"));
  return foreign != PV_DTYPE_UNKNOWN ? g_strdup_printf (_ ("%s on %s"), name, pv_dtype_get_name (foreign))
                                     : NULL;
}

static void
report_lack (const PvGraph *graph, const Lack *lack, GArray *problems)
{
  const char *name = graph->nodes[lack->first_node]->name;

  if (lack->n_nodes == 1)
    pv_problems_add (problems, PV_PROBLEM_CANNOT_RUN, lack->first_node,
                     _ ("Placeviz cannot run %s, which the step needs for '%s'."), lack->what, name);
  else
    pv_problems_add (problems, PV_PROBLEM_CANNOT_RUN, lack->first_node,
                     _ ("Placeviz cannot run %s, which the step needs for '%s' and %u more."), lack->what,
                     name, lack->n_nodes - 1);
}

/* A new array that owns pointers to Lack. */
static GPtrArray *
find_lacks (const PvTyping *typing, const guint8 *runs)
{
  GPtrArray *lacks = g_ptr_array_new_with_free_func (free_lack);
  g_autoptr (GHashTable) by_what = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint node = 0; node < typing->graph->n_nodes; node++)
    {
      g_autofree char *what = runs[node] ? describe_lack (typing, node) : NULL;
      Lack *lack;

      if (!what)
        continue;

      lack = g_hash_table_lookup (by_what, what);
      if (lack)
        {
          lack->n_nodes++;
          continue;
        }

      lack = g_new (Lack, 1);
      *lack = (Lack){ .what = g_steal_pointer (&what), .first_node = node, .n_nodes = 1 };
      g_ptr_array_add (lacks, lack);
      g_hash_table_insert (by_what, lack->what, lack);
    }
  return lacks;
}

static void
list_lacks (const PvTyping *typing, const guint8 *runs, GArray *problems)
{
  g_autoptr (GPtrArray) lacks = find_lacks (typing, runs);

  for (guint i = 0; i < lacks->len; i++)
    report_lack (typing->graph, lacks->pdata[i], problems);
}

GPtrArray *
pv_list_lacks (const PvTyping *typing, const guint8 *runs)
{
  g_autoptr (GPtrArray) lacks = find_lacks (typing, runs);
  GPtrArray *names = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < lacks->len; i++)
    g_ptr_array_add (names, g_strdup (((const Lack *) lacks->pdata[i])->what));
  return names;
}

static void
list_unfed (const PvShapes *shapes, const guint8 *runs, GArray *problems)
{
  for (guint node = 0; node < shapes->typing->graph->n_nodes; node++)
    if (runs[node] && pv_typing_has_role (shapes->typing, node, PV_ROLE_PLACEHOLDER))
      {
        const PvTensorInfo *info = pv_shapes_get (shapes, (PvEndpoint){ .node = node, .port = 0 });

        pv_problems_add (problems, PV_PROBLEM_NOT_FED, node,
                         _ ("The placeholder '%s' is not fed: it needs %s values of shape %s."),
                         shapes->typing->graph->nodes[node]->name, pv_dtype_get_name (info->dtype),
                         PV_SHAPE_TEXT (&info->shape));
      }
}

static void
list_stranded_resources (const PvPlacement *placement, const guint8 *runs, GArray *problems)
{
  const PvGraph *graph = placement->typing->graph;

  if (!graph->expansion)
    return;
  for (const PvEdge *edge = graph->edges; edge < graph->edges + graph->n_edges; edge++)
    if (runs[edge->to] && pv_placement_strands_resource (placement, edge))
      {
        guint call = pv_graph_get_compiled_call (graph, edge->to);

        pv_problems_add (problems, PV_PROBLEM_CANNOT_RUN, call,
                         _ ("The compiled call '%s' cannot use '%s', which is on another device."),
                         graph->nodes[call]->name, pv_graph_get_shown_name (graph, edge->from));
      }
}

static gboolean
is_fed (const PvStep *step, guint node)
{
  for (guint i = 0; i < step->feeds->len; i++)
    if (g_array_index (step->feeds, PvFeed, i).at.node == node)
      return TRUE;
  return FALSE;
}

/* A branch is often written for other shapes than it is given, and then not taken. If it is, the run says so.
 */
static gboolean
is_sure_to_run (const PvTyping *typing, const guint8 *runs, guint node)
{
  const PvOpSet *ops = typing->graph->library.ops;

  return runs[node] && !(ops->is_in_subgraph && ops->is_in_subgraph (typing, node));
}

void
pv_list_obstacles (const PvPlacement *placement, const PvStep *step, const PvStep *initialisers,
                   const PvShapes *shapes, GArray *problems)
{
  guint n_nodes = placement->typing->graph->n_nodes;
  g_autofree guint8 *runs = g_memdup2 (step->runs, n_nodes + 1);

  g_return_if_fail (shapes != NULL);
  g_return_if_fail (problems != NULL);

  for (guint node = 0; initialisers && node < n_nodes; node++)
    runs[node] |= initialisers->runs[node];
  for (guint i = 0; i < placement->errors->len; i++)
    pv_problems_add_copy (problems, pv_problems_get (placement->errors, i));
  for (guint i = 0; i < shapes->problems->len; i++)
    {
      const PvProblem *problem = pv_problems_get (shapes->problems, i);

      if (is_sure_to_run (placement->typing, runs, problem->node) || is_fed (step, problem->node))
        pv_problems_add_copy (problems, problem);
    }
  list_unfed (shapes, runs, problems);
  list_stranded_resources (placement, runs, problems);

  /* What the framework itself cannot run is no lack of ours. */
  for (guint i = 0; i < placement->errors->len; i++)
    {
      const PvProblem *problem = pv_problems_get (placement->errors, i);

      if (problem->kind == PV_PROBLEM_NO_KERNEL && problem->node != PV_NONE)
        runs[problem->node] = FALSE;
    }
  list_lacks (placement->typing, runs, problems);

  if (step->targets->len == 0)
    pv_problems_add (
        problems, PV_PROBLEM_CANNOT_RUN, PV_NONE,
        _ ("There is nothing to run: the graph has no result but for saving, summaries and initialising. Name a tensor to fetch."));
}

void
pv_problems_add_failure (GArray *problems, guint node, const GError *error)
{
  g_return_if_fail (problems != NULL);
  g_return_if_fail (error != NULL);

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    pv_problems_add (problems, PV_PROBLEM_CANNOT_RUN, PV_NONE, "%s", _ ("The run was stopped."));
  else
    pv_problems_add (problems, PV_PROBLEM_CANNOT_RUN, node, "%s", error->message);
}
