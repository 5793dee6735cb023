#include "core/run/pv-obstacles.h"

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

/* "Conv2D" or "MatMul on float16"; NULL if the node can run. */
static char *
describe_lack (const PvTyping *typing, guint node)
{
  const PvSignature *signature = &typing->signatures[node];
  const char *name = typing->graph->nodes[node]->op;
  const PvOp *op = signature->def ? pv_op_find (name) : NULL;
  PvDType dtype = signature->n_outputs ? signature->outputs[0].dtype : PV_DTYPE_FLOAT32;

  if (!op || !op->lower)
    return g_strdup (name);
  if (pv_dtype_is_runnable (dtype) && (op->dtypes & PV_DTYPE_BIT (dtype)))
    return NULL;
  return g_strdup_printf (_ ("%s on %s"), name, pv_dtype_get_name (dtype));
}

static void
list_lacks (const PvTyping *typing, const PvStep *step, GArray *problems)
{
  g_autoptr (GPtrArray) lacks = g_ptr_array_new_with_free_func (free_lack);
  g_autoptr (GHashTable) by_what = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint node = 0; node < typing->graph->n_nodes; node++)
    {
      g_autofree char *what = step->runs[node] ? describe_lack (typing, node) : NULL;
      Lack *lack = what ? g_hash_table_lookup (by_what, what) : NULL;

      if (lack)
        lack->n_nodes++;
      else if (what)
        {
          lack = g_memdup2 (&(Lack){ g_steal_pointer (&what), node, 1 }, sizeof (Lack));
          g_ptr_array_add (lacks, lack);
          g_hash_table_insert (by_what, lack->what, lack);
        }
    }

  for (guint i = 0; i < lacks->len; i++)
    {
      const Lack *lack = lacks->pdata[i];
      const char *name = typing->graph->nodes[lack->first_node]->name;

      if (lack->n_nodes == 1)
        pv_problems_add (problems, PV_PROBLEM_CANNOT_RUN, lack->first_node,
                         _ ("Placeviz cannot run %s, which the step needs for '%s'."), lack->what, name);
      else
        pv_problems_add (problems, PV_PROBLEM_CANNOT_RUN, lack->first_node,
                         _ ("Placeviz cannot run %s, which the step needs for '%s' and %u more."), lack->what,
                         name, lack->n_nodes - 1);
    }
}

static void
list_unfed (const PvShapes *shapes, const PvStep *step, GArray *problems)
{
  for (guint node = 0; node < shapes->typing->graph->n_nodes; node++)
    if (step->runs[node] && pv_typing_has_role (shapes->typing, node, PV_ROLE_PLACEHOLDER))
      {
        const PvFact *fact = pv_shapes_get (shapes, (PvEndpoint){ node, 0 });

        pv_problems_add (problems, PV_PROBLEM_NOT_FED, node,
                         _ ("The placeholder '%s' is not fed: it needs %s values of shape %s."),
                         shapes->typing->graph->nodes[node]->name, pv_dtype_get_name (fact->dtype),
                         PV_SHAPE_TEXT (&fact->shape));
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

void
pv_list_obstacles (const PvPlacement *placement, const PvStep *step, const PvShapes *shapes, GArray *problems)
{
  for (guint i = 0; i < placement->errors->len; i++)
    pv_problems_add_copy (problems, pv_problems_get (placement->errors, i));
  for (guint i = 0; i < shapes->problems->len; i++)
    {
      const PvProblem *problem = pv_problems_get (shapes->problems, i);

      if (step->runs[problem->node] || is_fed (step, problem->node))
        pv_problems_add_copy (problems, problem);
    }
  list_unfed (shapes, step, problems);
  list_lacks (placement->typing, step, problems);

  if (step->targets->len == 0)
    pv_problems_add (
        problems, PV_PROBLEM_CANNOT_RUN, PV_NONE,
        _ ("There is nothing to run: the graph has no result but for saving, summaries and initialising. Name a tensor to fetch."));
}
