/* A call, an If, a Case or a While that stays whole is one node on one device. Its functions are written in
 * its place, and all their statements count as that node's. */
#include "core/frameworks/tensorflow/run/pv-tf-writer.h"

#include "core/graph/pv-callees.h"

/* A function may call itself. */
#define MAX_DEPTH 32

gboolean
pv_writer_is_call (const PvWriter *self, guint node)
{
  if (pv_typing_has_role (self->typing, node, PV_ROLE_CALL | PV_ROLE_HAS_BODIES))
    return TRUE;
  return pv_graph_get_function (self->library, self->graph->nodes[node]->op) != NULL;
}

static const PvFunctionDef *
find_function (const PvWriter *self, const PvNode *call, const char *name, guint n_arguments, GError **error)
{
  const PvFunctionDef *function = pv_graph_get_function (self->library, name);

  if (!function || !function->body)
    pv_node_set_error (call, error, PV_ERROR_UNSUPPORTED,
                       _ ("its function '%s' is missing or cannot be used"), name);
  else if (function->prototype.n_inputs != n_arguments)
    pv_node_set_error (call, error, PV_ERROR_SHAPE, _ ("its inputs do not suit its function '%s'"), name);
  else if (self->depth == MAX_DEPTH || self->script->statements->len > PV_MAX_NODES)
    pv_node_set_error (call, error, PV_ERROR_UNSUPPORTED,
                       _ ("its function '%s' calls itself, or too many others"), name);
  else
    return function;
  return NULL;
}

/* NULL if a result names an output that is not there. */
static PvStep *
new_step_of_body (const PvFunctionDef *function, const PvTyping *typing)
{
  g_autoptr (GArray) targets = g_array_new (FALSE, FALSE, sizeof (PvEndpoint));

  for (guint i = 0; i < function->prototype.n_outputs; i++)
    if ((guint) function->results[i].port >= typing->node_types[function->results[i].node].n_outputs)
      return NULL;

  g_array_append_vals (targets, function->results, function->prototype.n_outputs);
  for (guint i = 0; i < function->n_effects; i++)
    g_array_append_vals (targets, &(PvEndpoint){ .node = function->effects[i], .port = PV_CONTROL }, 1);
  return pv_step_new (typing, targets, NULL);
}

/* They are passed on once more, so that they are dead in a branch that is not taken. */
static GArray *
pass_results (PvWriter *body, const PvFunctionDef *function)
{
  GArray *results = pv_value_array_new ();

  for (guint i = 0; i < function->prototype.n_outputs; i++)
    {
      guint value = *pv_writer_locate (body, function->results[i]);

      body->script->device = body->device;
      if (pv_script_get_value (body->script, value)->dtype != PV_DTYPE_RESOURCE)
        value = pv_writer_bring (body, value, function->results[i]);
      value = pv_script_add (
                  body->script,
                  (PvStatement){ .kind = PV_STATEMENT_PASS, .in = PV_ONE_VALUE (value), .n_out = 1 }, NULL)
                  ->first_out;
      g_array_append_val (results, value);
    }
  body->script->device = body->device;
  return results;
}

/* A new array of the results of the function called @name. */
static GArray *
write_function (PvWriter *self, const PvNode *call, const char *name, PvValueList arguments, GError **error)
{
  const PvFunctionDef *function = find_function (self, call, name, arguments.n, error);
  g_autoptr (PvTyping) typing = function ? pv_typing_new (function->body) : NULL;
  g_autoptr (PvStep) step = function ? new_step_of_body (function, typing) : NULL;
  g_auto (PvWriter) body = {
    .script = self->script,
    .library = self->library,
    .typing = typing,
    .step = step,
    .device = self->script->device,
    .depth = self->depth + 1,
  };

  if (function && !step)
    pv_node_set_error (call, error, PV_ERROR_SHAPE, _ ("a result of its function '%s' is missing"), name);
  if (!step || !pv_typing_check_ports (typing, error) || !pv_writer_start (&body, error))
    return NULL;

  for (guint i = 0; i < arguments.n; i++)
    *pv_writer_locate (&body, (PvEndpoint){ .node = i }) = arguments.items[i];
  if (function->prototype.n_outputs + function->n_effects > 0
      && !pv_writer_write_frame (&body, PV_OUTER_FRAME, error))
    {
      g_prefix_error (error, _ ("%s, in its function '%s': "), call->name, name);
      return NULL;
    }
  return pass_results (&body, function);
}

/* Whether @values are what the outputs of @node have to be. */
static gboolean
check_results (const PvWriter *self, guint node, const GArray *values, GError **error)
{
  const PvNodeTypes *types = &self->typing->node_types[node];
  gboolean suits = values->len == types->n_outputs;

  for (guint i = 0; suits && i < values->len; i++)
    suits = pv_script_get_value (self->script, g_array_index (values, guint, i))->dtype
            == types->outputs[i].dtype;
  return suits
         || pv_node_fail (self->graph->nodes[node], error, PV_ERROR_SHAPE,
                          _ ("its outputs do not suit its function"));
}

/* Writes a function whose results are the outputs of @node. */
static GArray *
write_body (PvWriter *self, guint node, const char *name, PvValueList arguments, GError **error)
{
  g_autoptr (GArray) results = write_function (self, self->graph->nodes[node], name, arguments, error);

  return results && check_results (self, node, results, error) ? g_steal_pointer (&results) : NULL;
}

/* @branches has an array of results for each branch. */
static GArray *
merge_branches (PvWriter *self, guint node, const GPtrArray *branches)
{
  const PvNodeTypes *types = &self->typing->node_types[node];
  GArray *results = pv_value_array_new ();

  for (guint port = 0; port < types->n_outputs; port++)
    {
      g_autoptr (GArray) sides = pv_value_array_new ();
      guint merged;

      for (guint i = 0; i < branches->len; i++)
        g_array_append_val (sides, g_array_index ((GArray *) branches->pdata[i], guint, port));
      merged =
          pv_script_add (self->script,
                         (PvStatement){ .kind = PV_STATEMENT_MERGE, .in = PV_VALUES_OF (sides), .n_out = 1 },
                         &types->outputs[port])
              ->first_out;
      g_array_append_val (results, merged);
    }
  return results;
}

/* An If names the function for true first, where a switch has that for false. */
static GArray *
write_choice (PvWriter *self, guint node, const GPtrArray *names, PvValueList in, GError **error)
{
  gboolean is_indexed = pv_node_get_attr (self->graph->nodes[node], "branches") != NULL;
  g_autofree PvSlot *news = g_new0 (PvSlot, names->len);
  g_autoptr (GPtrArray) branches = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  PvStatement choice = {
    .kind = PV_STATEMENT_SWITCH, .in = { in.items, 1 }, .n_out = names->len, .is_indexed = is_indexed
  };
  guint first = pv_script_add (self->script, choice, news)->first_out;
  guint pivot = self->script->pivot;

  for (guint i = 0; i < names->len; i++)
    {
      GArray *results;

      self->script->pivot = first + (is_indexed ? i : names->len - 1 - i);
      results = write_body (self, node, names->pdata[i], (PvValueList){ in.items + 1, in.n - 1 }, error);
      if (!results)
        return NULL;
      g_ptr_array_add (branches, results);
    }
  self->script->pivot = pivot;
  return merge_branches (self, node, branches);
}

static GArray *
new_run_of_values (guint first, guint n_values)
{
  GArray *values = pv_value_array_new ();

  for (guint value = first; value < first + n_values; value++)
    g_array_append_val (values, value);
  return values;
}

static GArray *
write_while (PvWriter *self, guint node, const char *body, PvValueList in, GError **error)
{
  const PvNode *call = self->graph->nodes[node];
  g_autoptr (GPtrArray) conditions = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GArray) variables =
      new_run_of_values (pv_script_start_loop (self->script, in, (PvValueList){ 0 }), in.n);
  g_autoptr (GArray) tested = NULL;
  g_autoptr (GArray) next = NULL;
  guint first_result;

  pv_node_list_callees (call, "cond", conditions);
  tested = write_function (self, call, conditions->len > 0 ? conditions->pdata[0] : "",
                           PV_VALUES_OF (variables), error);
  if (!tested || !check_results (self, node, variables, error))
    return NULL;
  if (tested->len != 1)
    {
      pv_node_set_error (call, error, PV_ERROR_SHAPE, _ ("its condition must have one result"));
      return NULL;
    }

  g_array_append_vals (tested, variables->data, variables->len);
  first_result = pv_script_add_test (self->script, PV_VALUES_OF (tested));
  next = write_body (self, node, body, PV_VALUES_OF (variables), error);
  if (!next)
    return NULL;
  pv_script_end_loop (self->script, PV_VALUES_OF (next));
  return new_run_of_values (first_result, in.n);
}

static GArray *
write_bodies (PvWriter *self, guint node, PvValueList in, GError **error)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
  PvCalling calling = self->graph->library.ops->list_bodies (self->library, self->graph->nodes[node], names);

  if (names->len == 0 || (calling == PV_CALLING_CHOICE && in.n == 0))
    {
      pv_node_set_error (self->graph->nodes[node], error, PV_ERROR_SHAPE,
                         _ ("it lacks its function or its condition"));
      return NULL;
    }
  if (calling == PV_CALLING_CHOICE)
    return write_choice (self, node, names, in, error);
  if (calling == PV_CALLING_LOOP)
    return write_while (self, node, names->pdata[0], in, error);
  return write_body (self, node, names->pdata[0], in, error);
}

/* Nothing of the call runs if any of its inputs is dead. */
static void
open_gate (PvWriter *self, guint node, const GArray *in)
{
  g_autoptr (GArray) awaited = g_array_copy ((GArray *) in);
  guint news;

  pv_writer_list_awaited (self, node, awaited);
  pv_script_add (self->script, (PvStatement){ .kind = PV_STATEMENT_PASS, .awaited = PV_VALUES_OF (awaited) },
                 NULL);
  news = pv_script_get_news (self->script, self->script->statements->len - 1);
  if (pv_script_get_value (self->script, news)->can_be_dead)
    self->script->pivot = news;
}

gboolean
pv_writer_write_call (PvWriter *self, guint node, GError **error)
{
  guint pivot = self->script->pivot;
  g_autoptr (GArray) in = NULL;
  g_autoptr (GArray) results = NULL;

  if (!self->optimised)
    self->script->device = self->device;
  in = pv_writer_read_inputs (self, node, error);
  if (!in)
    return FALSE;

  open_gate (self, node, in);
  results = write_bodies (self, node, PV_VALUES_OF (in), error);
  if (!results)
    return FALSE;
  pv_script_add (
      self->script,
      (PvStatement){ .kind = PV_STATEMENT_PASS, .in = PV_VALUES_OF (results), .n_out = results->len }, NULL);
  self->script->pivot = pivot;
  pv_writer_conclude (self, node);
  return TRUE;
}
