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

/* A new array of the function's results, one for each output of @context; NULL if it cannot be followed. */
static PvTensorInfo *
dup_results (PvCallees *self, const PvOpContext *context, const char *name, const PvTensorInfo *arguments,
             guint n_arguments)
{
  const PvFunctionDef *function = pv_graph_get_function (self->graph, name);
  const PvTensorInfo *infos;
  PvTyping *typing;
  PvTensorInfo *results;

  if (!function || !function->body || function->prototype.n_inputs != n_arguments
      || function->prototype.n_outputs < context->n_out)
    return NULL;
  if (self->depth == MAX_DEPTH || self->n_nodes_inferred > MAX_NODES_INFERRED)
    return NULL;

  typing = get_typing (self, function);
  self->n_nodes_inferred += function->body->n_nodes;
  self->depth++;
  infos = pv_infer_body (typing, arguments, n_arguments, self, context->arena);
  self->depth--;

  results = g_new (PvTensorInfo, context->n_out);
  for (guint i = 0; i < context->n_out; i++)
    {
      PvEndpoint result = function->results[i];

      results[i] = (PvTensorInfo){ .dtype = context->out[i].dtype, .shape = PV_SHAPE_UNKNOWN };
      if ((guint) result.port < typing->node_types[result.node].n_outputs)
        results[i] = infos[pv_typing_get_tensor_id (typing, result)];
    }
  return results;
}

static PvTensorInfo *
dup_inputs (const PvOpContext *context, guint first)
{
  PvTensorInfo *inputs = g_new (PvTensorInfo, context->n_in);

  for (guint i = first; i < context->n_in; i++)
    inputs[i - first] = *context->in[i];
  return inputs;
}

/* A call is a choice among one function, with no input to choose by. */
static PvTensorInfo *
infer_choice (PvCallees *self, const PvOpContext *context, const GPtrArray *names, guint n_selectors)
{
  g_autofree PvTensorInfo *arguments = dup_inputs (context, n_selectors);
  g_autofree PvTensorInfo *results = NULL;

  if (context->n_in < n_selectors)
    return NULL;
  for (guint i = 0; i < names->len; i++)
    {
      g_autofree PvTensorInfo *of_branch =
          dup_results (self, context, names->pdata[i], arguments, context->n_in - n_selectors);

      if (!of_branch)
        return NULL;
      if (!results)
        results = g_steal_pointer (&of_branch);
      else
        for (guint k = 0; k < context->n_out; k++)
          pv_tensor_info_relax (&results[k], &of_branch[k], context->arena);
    }
  return g_steal_pointer (&results);
}

static PvTensorInfo *
infer_loop (PvCallees *self, const PvOpContext *context, const char *body)
{
  g_autofree PvTensorInfo *variables = dup_inputs (context, 0);

  if (context->n_in != context->n_out)
    return NULL;
  for (guint i = 0; i < context->n_in; i++)
    variables[i].values = NULL;
  for (guint turn = 0; turn < MAX_TURNS; turn++)
    {
      g_autofree PvTensorInfo *next = dup_results (self, context, body, variables, context->n_in);
      gboolean is_settled = TRUE;

      if (!next)
        return NULL;
      for (guint i = 0; i < context->n_in; i++)
        {
          is_settled &= pv_tensor_info_covers (&variables[i], &next[i]);
          pv_tensor_info_relax (&variables[i], &next[i], context->arena);
        }
      if (is_settled)
        return g_steal_pointer (&variables);
    }
  return NULL;
}

static PvTensorInfo *
infer_functions (PvCallees *self, const PvOpContext *context)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);

  switch (self->graph->library.ops->list_bodies (self->graph, context->node, names))
    {
    case PV_CALLING_ONCE:
      return infer_choice (self, context, names, 0);
    case PV_CALLING_CHOICE:
      return infer_choice (self, context, names, 1);
    case PV_CALLING_LOOP:
      return names->len == 1 ? infer_loop (self, context, names->pdata[0]) : NULL;
    }
  g_return_val_if_reached (NULL);
}

void
pv_callees_infer (PvCallees *self, const PvOpContext *context)
{
  g_autofree PvTensorInfo *results = NULL;

  if (!self->graph->library.functions || context->n_out == 0)
    return;

  results = infer_functions (self, context);
  if (!results)
    return;
  for (guint i = 0; i < context->n_out; i++)
    {
      PvTensorInfo *out = &context->out[i];

      if (out->dtype != PV_DTYPE_UNKNOWN && out->dtype != results[i].dtype)
        continue;
      if (pv_shape_merge (&results[i].shape, &out->shape))
        *out = results[i];
    }
}
