/* A call gives way to its body, with an Identity for each argument and each result. */
#include "core/frameworks/tensorflow/expand/pv-rewrite.h"

typedef struct
{
  PvCallSite *call_site;
  PvRewrite *rewrite;
  const PvFunctionDef *function;
  gboolean shares_device; /* then all is on the device of the call, and nothing is tied */
  PvRewriteNode *start;   /* what the body waits for, or NULL */
  PvRewriteNode **copies; /* by node of the body */
} Inliner;

/* A graph that captures a variable may record its shape nowhere but in the functions that it is passed to. */
static void
describe_variable (Inliner *self, PvRewriteNode *argument, const PvArg *arg)
{
  PvArena *arena = self->rewrite->arena;
  PvValue dtype = { .kind = PV_VALUE_TYPE, .type = arg->held_dtype };
  PvValue dtypes = { .kind = PV_VALUE_LIST,
                     .length = 1,
                     .items = pv_arena_memdup (arena, &dtype, sizeof dtype) };

  pv_rewrite_set_attr (self->rewrite, argument, PV_HANDLE_DTYPES_ATTR, dtypes);
  pv_rewrite_set_attr (self->rewrite, argument, PV_HANDLE_SHAPES_ATTR,
                       (PvValue){ .kind = PV_VALUE_SHAPE, .shape = arg->held_shape });
}

static void
add_arguments (Inliner *self)
{
  for (guint i = 0; i < self->call_site->n_inputs; i++)
    {
      PvRewritePort input = self->call_site->inputs[i];
      PvRewriteNode *argument = pv_call_site_add_helper (self->call_site, "Identity",
                                                         self->function->prototype.inputs[i].dtype, input);

      self->copies[i] = argument;
      if (self->function->prototype.inputs[i].held_shape)
        describe_variable (self, argument, &self->function->prototype.inputs[i]);
      if (self->start)
        pv_rewrite_await (self->rewrite, self->start, argument);
      if (self->shares_device)
        continue;
      argument->device_source = input.part;
      pv_rewrite_tie (self->rewrite, argument, input.part);
    }
}

static void
rename_labels (Inliner *self, PvRewriteNode *copy)
{
  const PvValue *old = pv_node_get_attr_of_kind (&copy->node, PV_COLOCATION_ATTR, PV_VALUE_LIST);
  PvValue *labels;

  if (!old)
    return;
  labels = pv_arena_memdup (self->rewrite->arena, old->items, old->length * sizeof (PvValue));
  for (guint i = 0; i < old->length; i++)
    {
      guint named;

      if (labels[i].kind != PV_VALUE_STRING || !g_str_has_prefix (labels[i].s, PV_COLOCATION_PREFIX))
        continue;
      named = pv_graph_find (self->function->body, labels[i].s + strlen (PV_COLOCATION_PREFIX));
      if (named != PV_NONE)
        labels[i] = pv_rewrite_make_label (self->rewrite, self->copies[named]);
    }
  pv_rewrite_set_attr (self->rewrite, copy, PV_COLOCATION_ATTR,
                       (PvValue){ .kind = PV_VALUE_LIST, .length = old->length, .items = labels });
}

static void
add_nodes (Inliner *self)
{
  const PvGraph *body = self->function->body;

  for (guint node = self->call_site->n_inputs; node < body->n_nodes; node++)
    {
      PvRewriteNode *copy = pv_call_site_add (self->call_site, body->nodes[node]);

      self->copies[node] = copy;
      copy->gate = self->start;
      copy->lineage.function = self->function;
      copy->lineage.index = node;
      copy->lineage.inheritance = self->shares_device ? PV_INHERITS_ALL : PV_INHERITS_GAPS;
      if (self->start && copy->site && copy->node.n_inputs == copy->node.n_data_inputs)
        pv_rewrite_await (self->rewrite, self->start, copy);
    }
  for (guint node = self->call_site->n_inputs; node < body->n_nodes; node++)
    rename_labels (self, self->copies[node]);
}

static void
copy_edge (Inliner *self, const PvEdge *edge)
{
  pv_rewrite_connect (self->rewrite, (PvRewritePort){ self->copies[edge->from], edge->output },
                      self->copies[edge->to], edge->input);
}

/* Those from the arguments come last. */
static void
add_edges (Inliner *self)
{
  const PvGraph *body = self->function->body;

  for (guint i = 0; i < body->n_edges; i++)
    if (body->edges[i].from >= self->call_site->n_inputs)
      copy_edge (self, &body->edges[i]);
  for (guint argument = 0; argument < self->call_site->n_inputs; argument++)
    for (guint i = 0; i < pv_graph_get_out_edges (body, argument).n; i++)
      copy_edge (self, pv_graph_get_out_edges (body, argument).items[i]);
}

static PvRewritePort
add_result (Inliner *self, guint index)
{
  PvRewritePort producer = { self->copies[self->function->results[index].node],
                             self->function->results[index].port };
  PvRewriteNode *result = pv_call_site_add_helper (self->call_site, "Identity",
                                                   self->function->prototype.outputs[index].dtype, producer);

  result->gate = self->start;
  if (!self->shares_device)
    {
      result->lineage.inheritance = PV_INHERITS_NOTHING;
      pv_rewrite_tie (self->rewrite, result, producer.part);
    }
  return (PvRewritePort){ result, 0 };
}

void
pv_call_site_fill_with_call (PvCallSite *call_site)
{
  const PvFunctionDef *function = call_site->site->callees[0];
  g_autofree PvRewriteNode **copies = g_new0 (PvRewriteNode *, function->body->n_nodes + 1);
  g_autofree PvRewritePort *outputs = g_new0 (PvRewritePort, function->prototype.n_outputs + 1);
  Inliner self = {
    .call_site = call_site,
    .rewrite = call_site->rewrite,
    .function = function,
    .shares_device = call_site->site->kind == PV_SITE_DIRECT_CALL || call_site->call->compiled_call,
    .copies = copies,
  };
  gboolean awaits_outputs = call_site->site->kind == PV_SITE_DIRECT_CALL;
  PvRewriteNode *done;

  g_hash_table_insert (call_site->rewrite->bodies, (gpointer) call_site->call->node.name,
                       (gpointer) function);
  if (call_site->awaited->len > 0 || (call_site->n_inputs == 0 && !call_site->call->owner))
    {
      self.start = pv_call_site_add_no_op (call_site);
      pv_call_site_pass_awaited (call_site, self.start);
    }
  add_arguments (&self);
  add_nodes (&self);
  add_edges (&self);
  for (guint i = 0; i < function->prototype.n_outputs; i++)
    outputs[i] = add_result (&self, i);

  done = pv_call_site_add_no_op (call_site);
  if (awaits_outputs)
    for (guint i = 0; i < function->prototype.n_outputs; i++)
      pv_rewrite_await (call_site->rewrite, outputs[i].part, done);
  else
    for (guint i = 0; i < function->n_effects; i++)
      pv_rewrite_await (call_site->rewrite, copies[function->effects[i]], done);
  pv_call_site_add_stand_in (call_site, &function->prototype, outputs, done);
  pv_call_site_close (call_site, outputs, done);
}
