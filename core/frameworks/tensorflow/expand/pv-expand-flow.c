/* If, Case and While give way to Switch and Merge nodes round calls of their bodies, which are expanded in
 * their turn. */
#include "core/frameworks/tensorflow/expand/pv-rewrite.h"

static void
set_count (PvCallSite *self, PvRewriteNode *part, const char *attr, guint count)
{
  pv_rewrite_set_attr (self->rewrite, part, attr, (PvValue){ .kind = PV_VALUE_INT, .i = count });
}

/* A call that cannot be expanded is shown after all, or its function would leave no trace. */
static PvRewriteNode *
add_call (PvCallSite *self, const char *name, const PvFunctionDef *function, const PvRewritePort *inputs,
          PvRewriteNode *after)
{
  const PvPrototype *prototype = &function->prototype;
  PvRewriteNode *call = pv_call_site_add (self, &(PvNode){ .name = name,
                                                           .op = "PartitionedCall",
                                                           .device = g_intern_static_string (""),
                                                           .origin = self->call->node.origin });
  PvSite *site = pv_arena_alloc (self->rewrite->arena, sizeof (PvSite) + sizeof (PvFunctionDef *));
  gboolean stays_whole = function->stays_whole && !self->site->is_compiled;

  *site = (PvSite){ .kind = PV_SITE_CALL, .is_compiled = self->site->is_compiled, .n_callees = 1 };
  site->callees[0] = function;
  call->site = stays_whole ? NULL : site;
  call->lineage.written = stays_whole ? &call->node : NULL;
  pv_rewrite_set_attr (self->rewrite, call, "Tin",
                       pv_rewrite_list_types (self->rewrite, prototype->inputs, prototype->n_inputs));
  pv_rewrite_set_attr (self->rewrite, call, "Tout",
                       pv_rewrite_list_types (self->rewrite, prototype->outputs, prototype->n_outputs));
  for (guint i = 0; i < prototype->n_inputs; i++)
    pv_rewrite_connect (self->rewrite, inputs[i], call, i);
  pv_rewrite_await (self->rewrite, after, call);
  return call;
}

/* The If's colocation holds for some of its helpers. A Case's is lost. */
static PvRewriteNode *
keep_colocation (PvCallSite *self, PvRewriteNode *part)
{
  const PvValue *labels = pv_node_get_attr (&self->call->node, PV_COLOCATION_ATTR);

  if (labels && self->site->kind == PV_SITE_IF)
    pv_rewrite_set_attr (self->rewrite, part, PV_COLOCATION_ATTR, *labels);
  return part;
}

static PvDType
get_selector_type (const PvCallSite *self)
{
  PvDType declared = pv_node_get_type (&self->call->node, "Tcond");

  if (self->site->kind == PV_SITE_CASE)
    return PV_DTYPE_INT32;
  return declared != PV_DTYPE_UNKNOWN ? declared : PV_DTYPE_BOOL;
}

static PvRewriteNode *
add_switch (PvCallSite *self, PvDType dtype, PvRewritePort data)
{
  PvRewriteNode *part =
      pv_call_site_add_helper (self, self->site->kind == PV_SITE_CASE ? "_SwitchN" : "Switch", dtype, data);

  if (self->site->kind == PV_SITE_CASE)
    set_count (self, part, "num_outs", self->site->n_callees);
  pv_rewrite_connect (self->rewrite, self->inputs[0], part, 1);
  return part;
}

/* A Switch has false at output 0, and "then" is the first branch. */
static PvRewritePort
get_side (const PvCallSite *self, PvRewriteNode *part, guint branch)
{
  return (PvRewritePort){ part, (int) (self->site->kind == PV_SITE_IF ? 1 - branch : branch) };
}

static PvRewriteNode *
add_merge (PvCallSite *self, PvDType dtype, PvRewriteNode *const *sides, guint port)
{
  PvRewriteNode *merge =
      keep_colocation (self, pv_call_site_add_helper (self, "Merge", dtype, (PvRewritePort){ 0 }));

  set_count (self, merge, "N", self->site->n_callees);
  for (guint branch = 0; branch < self->site->n_callees; branch++)
    pv_rewrite_connect (self->rewrite, (PvRewritePort){ sides[branch], (int) port }, merge, branch);
  return merge;
}

static char *
dup_branch_name (const PvCallSite *self, guint branch)
{
  if (self->site->kind != PV_SITE_IF)
    return g_strdup_printf ("branch%u", branch);
  return g_strdup (branch == 0 ? "then" : "else");
}

static void
add_branches (PvCallSite *self, PvRewriteNode *const *pivots, PvRewriteNode **calls)
{
  const PvPrototype *prototype = &self->site->callees[0]->prototype;
  g_autofree PvRewriteNode **switches = g_new0 (PvRewriteNode *, self->n_inputs);
  g_autofree PvRewritePort *inputs = g_new0 (PvRewritePort, self->n_inputs);

  for (guint i = 0; i < prototype->n_inputs; i++)
    {
      switches[i] = add_switch (self, prototype->inputs[i].dtype, self->inputs[i + 1]);
      switches[i]->device_source = self->inputs[i + 1].part;
      if (self->site->kind == PV_SITE_IF)
        pv_rewrite_tie (self->rewrite, switches[i], self->inputs[i + 1].part);
    }
  for (guint branch = 0; branch < self->site->n_callees; branch++)
    {
      g_autofree char *name = dup_branch_name (self, branch);

      for (guint i = 0; i < prototype->n_inputs; i++)
        inputs[i] = get_side (self, switches[i], branch);
      calls[branch] = add_call (self, name, self->site->callees[branch], inputs, pivots[branch]);
    }
}

void
pv_call_site_fill_with_branches (PvCallSite *call_site)
{
  const PvPrototype *prototype = &call_site->site->callees[0]->prototype;
  guint n_branches = call_site->site->n_callees;
  g_autofree PvRewriteNode **pivots = g_new0 (PvRewriteNode *, n_branches);
  g_autofree PvRewriteNode **calls = g_new0 (PvRewriteNode *, n_branches);
  g_autofree PvRewritePort *outputs = g_new0 (PvRewritePort, prototype->n_outputs + 1);
  PvDType selector = get_selector_type (call_site);
  PvRewriteNode *choice = keep_colocation (call_site, add_switch (call_site, selector, call_site->inputs[0]));
  PvRewriteNode *done;

  pv_call_site_pass_awaited (call_site, choice);
  for (guint branch = 0; branch < n_branches; branch++)
    pivots[branch] =
        keep_colocation (call_site, pv_call_site_add_helper (call_site, "Identity", selector,
                                                             get_side (call_site, choice, branch)));
  add_branches (call_site, pivots, calls);
  for (guint i = 0; i < prototype->n_outputs; i++)
    {
      outputs[i] = (PvRewritePort){ add_merge (call_site, prototype->outputs[i].dtype, calls, i), 0 };
      outputs[i].part->shown_tensor = (PvRewritePort){ call_site->call, (int) i };
    }

  done = add_merge (call_site, selector, pivots, 0);
  for (guint branch = 0; branch < n_branches; branch++)
    pv_rewrite_await (call_site->rewrite, calls[branch], done);
  pv_call_site_add_stand_in (call_site, prototype, outputs, done);
  pv_call_site_close (call_site, outputs, done);
}

typedef struct
{
  PvCallSite *call_site;
  const PvFunctionDef *body;
  PvRewritePort *latest; /* by input: where it has come to */
  GArray *variables;     /* the inputs that go round, as guint */
} Loop;

/* Takes an input one node further. All such nodes ask for the device that its producer asks for. */
static PvRewriteNode *
advance (Loop *self, guint input, const char *op)
{
  PvRewriteNode *part = pv_call_site_add_helper (
      self->call_site, op, self->body->prototype.inputs[input].dtype, self->latest[input]);

  part->device_source = self->call_site->inputs[input].part;
  self->latest[input] = (PvRewritePort){ part, 0 };
  return part;
}

#define FOR_EACH_VARIABLE(input, loop)                                                                    \
  for (guint turn_ = 0, input;                                                                            \
       turn_ < (loop)->variables->len && (input = g_array_index ((loop)->variables, guint, turn_), TRUE); \
       turn_++)

static void
enter_loop (Loop *self)
{
  PvRewriteNode *start;

  for (guint i = 0; i < self->call_site->n_inputs; i++)
    {
      advance (self, i, "Enter");
      if (!pv_loop_keeps_input (self->body, i))
        g_array_append_val (self->variables, i);
    }
  if (self->call_site->awaited->len == 0)
    return;
  start = pv_call_site_add_no_op (self->call_site);
  pv_call_site_pass_awaited (self->call_site, start);
  for (guint i = 0; i < self->call_site->n_inputs; i++)
    pv_rewrite_await (self->call_site->rewrite, start, self->latest[i].part);
}

/* From the Merge nodes, which go into @merges, to the call of the body. */
static PvRewriteNode *
add_turn (Loop *self, PvRewriteNode **merges)
{
  PvCallSite *call_site = self->call_site;
  guint first = g_array_index (self->variables, guint, 0);
  PvRewriteNode *condition;

  FOR_EACH_VARIABLE (input, self)
    {
      merges[input] = advance (self, input, "Merge");
      merges[input]->shown_tensor = (PvRewritePort){ call_site->call, (int) input };
      set_count (call_site, merges[input], "N", 2);
    }
  condition = add_call (call_site, "cond", call_site->site->callees[0], self->latest, merges[first]);
  condition =
      pv_call_site_add_helper (call_site, "LoopCond", PV_DTYPE_UNKNOWN, (PvRewritePort){ condition, 0 });
  FOR_EACH_VARIABLE (input, self)
    {
      pv_rewrite_connect (call_site->rewrite, (PvRewritePort){ condition, 0 },
                          advance (self, input, "Switch"), 1);
      self->latest[input].port = 1;
    }
  return add_call (call_site, "body", self->body, self->latest,
                   pv_call_site_add_helper (call_site, "Identity", self->body->prototype.inputs[first].dtype,
                                            self->latest[first]));
}

void
pv_call_site_fill_with_loop (PvCallSite *call_site)
{
  g_autofree PvRewritePort *latest =
      g_memdup2 (call_site->inputs, call_site->n_inputs * sizeof (PvRewritePort));
  g_autofree PvRewritePort *outputs =
      g_memdup2 (call_site->inputs, call_site->n_inputs * sizeof (PvRewritePort));
  g_autofree PvRewriteNode **merges = g_new0 (PvRewriteNode *, call_site->n_inputs);
  g_autoptr (GArray) variables = g_array_new (FALSE, FALSE, sizeof (guint));
  Loop self = {
    .call_site = call_site, .body = call_site->site->callees[1], .latest = latest, .variables = variables
  };
  PvRewriteNode *body, *done;

  enter_loop (&self);
  body = add_turn (&self, merges);
  FOR_EACH_VARIABLE (input, &self)
    {
      latest[input].port = 0;
      outputs[input] = (PvRewritePort){ advance (&self, input, "Exit"), 0 };
    }
  done = pv_call_site_add_no_op (call_site);
  FOR_EACH_VARIABLE (input, &self)
    pv_rewrite_await (call_site->rewrite, outputs[input].part, done);
  pv_call_site_add_stand_in (call_site, &self.body->prototype, outputs, done);

  FOR_EACH_VARIABLE (input, &self)
    {
      latest[input] = (PvRewritePort){ body, (int) input };
      pv_rewrite_await (call_site->rewrite, body, advance (&self, input, "NextIteration"));
      pv_rewrite_connect (call_site->rewrite, latest[input], merges[input], 1);
    }
  pv_call_site_close (call_site, outputs, done);
}
