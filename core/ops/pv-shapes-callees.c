#include "core/graph/pv-callees.h"
#include "core/ops/pv-shapes-private.h"

/* Functions may call themselves, or each other so often that following them would never end. */
#define MAX_DEPTH 32
#define MAX_NODES_INFERRED PV_MAX_NODES

/* Each turn makes at least one shape less certain. */
#define MAX_TURNS 8

struct PvCallees
{
  const PvGraph *graph;
  GHashTable *typings; /* PvFunctionDef to the PvTyping of its body */
  guint depth;
  gsize n_nodes_inferred;
};

PvCallees *
pv_callees_new (const PvGraph *graph)
{
  PvCallees *self = g_new0 (PvCallees, 1);

  self->graph = graph;
  self->typings = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) pv_typing_unref);
  return self;
}

void
pv_callees_free (PvCallees *self)
{
  g_hash_table_unref (self->typings);
  g_free (self);
}

static PvTyping *
get_typing (PvCallees *self, const PvFunctionDef *function)
{
  if (!g_hash_table_contains (self->typings, function))
    g_hash_table_insert (self->typings, (gpointer) function, pv_typing_new (function->body));
  return g_hash_table_lookup (self->typings, function);
}

/* A new array of the function's results, one for each output of @call; NULL if it cannot be followed. */
static PvFact *
dup_results (PvCallees *self, const PvCall *call, const char *name, const PvFact *arguments,
             guint n_arguments)
{
  const PvFunctionDef *function = pv_graph_get_function (self->graph, name);
  const PvFact *facts;
  PvTyping *typing;
  PvFact *results;

  if (!function || !function->body || function->prototype.n_inputs != n_arguments
      || function->prototype.n_outputs < call->n_out)
    return NULL;
  if (self->depth == MAX_DEPTH || self->n_nodes_inferred > MAX_NODES_INFERRED)
    return NULL;

  typing = get_typing (self, function);
  self->n_nodes_inferred += function->body->n_nodes;
  self->depth++;
  facts = pv_infer_body (typing, arguments, n_arguments, self, call->arena);
  self->depth--;

  results = g_new (PvFact, call->n_out);
  for (guint i = 0; i < call->n_out; i++)
    {
      PvEndpoint result = function->results[i];

      results[i] = (PvFact){ .dtype = call->out[i].dtype, .shape = PV_SHAPE_UNKNOWN };
      if ((guint) result.port < typing->signatures[result.node].n_outputs)
        results[i] = facts[pv_typing_get_tensor_id (typing, result)];
    }
  return results;
}

static PvFact *
dup_inputs (const PvCall *call, guint first)
{
  PvFact *inputs = g_new (PvFact, call->n_in);

  for (guint i = first; i < call->n_in; i++)
    inputs[i - first] = *call->in[i];
  return inputs;
}

/* A call is a choice among one function, with no input to choose by. */
static PvFact *
infer_choice (PvCallees *self, const PvCall *call, const GPtrArray *names, guint n_selectors)
{
  g_autofree PvFact *arguments = dup_inputs (call, n_selectors);
  g_autofree PvFact *results = NULL;

  for (guint i = 0; i < names->len && call->n_in >= n_selectors; i++)
    {
      g_autofree PvFact *of_branch =
          dup_results (self, call, names->pdata[i], arguments, call->n_in - n_selectors);

      if (!of_branch)
        return NULL;
      for (guint k = 0; results && k < call->n_out; k++)
        pv_fact_relax (&results[k], &of_branch[k], call->arena);
      if (!results)
        results = g_steal_pointer (&of_branch);
    }
  return g_steal_pointer (&results);
}

static PvFact *
infer_loop (PvCallees *self, const PvCall *call, const char *body)
{
  g_autofree PvFact *variables = dup_inputs (call, 0);

  for (guint i = 0; i < call->n_in; i++)
    variables[i].values = NULL;
  for (guint turn = 0; turn < MAX_TURNS && call->n_in == call->n_out; turn++)
    {
      g_autofree PvFact *next = dup_results (self, call, body, variables, call->n_in);
      gboolean is_settled = TRUE;

      if (!next)
        return NULL;
      for (guint i = 0; i < call->n_in; i++)
        {
          is_settled &= pv_fact_covers (&variables[i], &next[i]);
          pv_fact_relax (&variables[i], &next[i], call->arena);
        }
      if (is_settled)
        return g_steal_pointer (&variables);
    }
  return NULL;
}

static PvFact *
infer_functions (PvCallees *self, const PvCall *call)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  const char *op = call->node->op;

  if (g_str_equal (op, "While") || g_str_equal (op, "StatelessWhile"))
    {
      pv_node_list_callees (call->node, "body", names);
      return names->len == 1 ? infer_loop (self, call, names->pdata[0]) : NULL;
    }
  if (g_str_equal (op, "PartitionedCall") || g_str_equal (op, "StatefulPartitionedCall"))
    {
      pv_node_list_callees (call->node, "f", names);
      return infer_choice (self, call, names, 0);
    }
  if (pv_graph_get_function (self->graph, op))
    {
      g_ptr_array_add (names, g_strdup (op));
      return infer_choice (self, call, names, 0);
    }

  pv_node_list_callees (call->node, "then_branch", names);
  pv_node_list_callees (call->node, "else_branch", names);
  pv_node_list_callees (call->node, "branches", names);
  return infer_choice (self, call, names, 1);
}

void
pv_callees_infer (PvCallees *self, const PvCall *call)
{
  g_autofree PvFact *results = NULL;

  if (!self->graph->library.functions || call->n_out == 0)
    return;

  results = infer_functions (self, call);
  for (guint i = 0; results && i < call->n_out; i++)
    if ((results[i].dtype == call->out[i].dtype || call->out[i].dtype == PV_DTYPE_UNKNOWN)
        && pv_shape_merge (&results[i].shape, &call->out[i].shape))
      call->out[i] = results[i];
}
