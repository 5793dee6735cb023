/* If, Case and While give way to Switch and Merge nodes round calls of their bodies, which are expanded in
 * their turn. */
#include "core/frameworks/tensorflow/expand/pv-rewrite.h"

static void
set_count (PvGap *self, PvPart *part, const char *attr, guint count)
{
  pv_rewrite_set_attr (self->rewrite, part, attr, (PvValue){ PV_VALUE_INT, .i = count });
}

/* A call that cannot be expanded is shown after all, or its function would leave no trace. */
static PvPart *
add_call (PvGap *self, const char *name, const PvFunctionDef *function, const PvTap *inputs, PvPart *after)
{
  const PvPrototype *prototype = &function->prototype;
  PvPart *call = pv_gap_add (self, &(PvNode){ name, "PartitionedCall", g_intern_static_string (""),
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
static PvPart *
keep_colocation (PvGap *self, PvPart *part)
{
  const PvValue *labels = pv_node_get_attr (&self->call->node, PV_COLOCATION_ATTR);

  if (labels && self->site->kind == PV_SITE_IF)
    pv_rewrite_set_attr (self->rewrite, part, PV_COLOCATION_ATTR, *labels);
  return part;
}

static PvDType
get_selector_type (const PvGap *self)
{
  PvDType declared = pv_node_get_type (&self->call->node, "Tcond");

  return self->site->kind == PV_SITE_CASE ? PV_DTYPE_INT32
         : declared != PV_DTYPE_UNKNOWN   ? declared
                                          : PV_DTYPE_BOOL;
}

static PvPart *
add_switch (PvGap *self, PvDType dtype, PvTap data)
{
  PvPart *part =
      pv_gap_add_helper (self, self->site->kind == PV_SITE_CASE ? "_SwitchN" : "Switch", dtype, data);

  if (self->site->kind == PV_SITE_CASE)
    set_count (self, part, "num_outs", self->site->n_callees);
  pv_rewrite_connect (self->rewrite, self->inputs[0], part, 1);
  return part;
}

/* A Switch has false at output 0, and "then" is the first branch. */
static PvTap
get_side (const PvGap *self, PvPart *part, guint branch)
{
  return (PvTap){ part, (int) (self->site->kind == PV_SITE_IF ? 1 - branch : branch) };
}

static PvPart *
add_merge (PvGap *self, PvDType dtype, PvPart *const *sides, guint port)
{
  PvPart *merge = keep_colocation (self, pv_gap_add_helper (self, "Merge", dtype, (PvTap){ 0 }));

  set_count (self, merge, "N", self->site->n_callees);
  for (guint branch = 0; branch < self->site->n_callees; branch++)
    pv_rewrite_connect (self->rewrite, (PvTap){ sides[branch], (int) port }, merge, branch);
  return merge;
}

static void
add_branches (PvGap *self, PvPart *const *pivots, PvPart **calls)
{
  const PvPrototype *prototype = &self->site->callees[0]->prototype;
  g_autofree PvPart **switches = g_new0 (PvPart *, self->n_inputs);
  g_autofree PvTap *inputs = g_new0 (PvTap, self->n_inputs);

  for (guint i = 0; i < prototype->n_inputs; i++)
    {
      switches[i] = add_switch (self, prototype->inputs[i].dtype, self->inputs[i + 1]);
      switches[i]->donor = self->inputs[i + 1].part;
      if (self->site->kind == PV_SITE_IF)
        pv_rewrite_tie (self->rewrite, switches[i], self->inputs[i + 1].part);
    }
  for (guint branch = 0; branch < self->site->n_callees; branch++)
    {
      g_autofree char *name = self->site->kind == PV_SITE_IF ? g_strdup (branch == 0 ? "then" : "else")
                                                             : g_strdup_printf ("branch%u", branch);

      for (guint i = 0; i < prototype->n_inputs; i++)
        inputs[i] = get_side (self, switches[i], branch);
      calls[branch] = add_call (self, name, self->site->callees[branch], inputs, pivots[branch]);
    }
}

void
pv_gap_fill_with_branches (PvGap *gap)
{
  const PvPrototype *prototype = &gap->site->callees[0]->prototype;
  guint n_branches = gap->site->n_callees;
  g_autofree PvPart **pivots = g_new0 (PvPart *, n_branches);
  g_autofree PvPart **calls = g_new0 (PvPart *, n_branches);
  g_autofree PvTap *outputs = g_new0 (PvTap, prototype->n_outputs + 1);
  PvDType selector = get_selector_type (gap);
  PvPart *choice = keep_colocation (gap, add_switch (gap, selector, gap->inputs[0])), *done;

  pv_gap_pass_awaited (gap, choice);
  for (guint branch = 0; branch < n_branches; branch++)
    pivots[branch] =
        keep_colocation (gap, pv_gap_add_helper (gap, "Identity", selector, get_side (gap, choice, branch)));
  add_branches (gap, pivots, calls);
  for (guint i = 0; i < prototype->n_outputs; i++)
    {
      outputs[i] = (PvTap){ add_merge (gap, prototype->outputs[i].dtype, calls, i), 0 };
      outputs[i].part->face = (PvTap){ gap->call, (int) i };
    }

  done = add_merge (gap, selector, pivots, 0);
  for (guint branch = 0; branch < n_branches; branch++)
    pv_rewrite_await (gap->rewrite, calls[branch], done);
  pv_gap_add_stand_in (gap, prototype, outputs, done);
  pv_gap_close (gap, outputs, done);
}

typedef struct
{
  PvGap *gap;
  const PvFunctionDef *body;
  PvTap *latest;     /* by input: where it has come to */
  GArray *variables; /* the inputs that go round, as guint */
} Loop;

/* Takes an input one node further. All such nodes ask for the device that its producer asks for. */
static PvPart *
advance (Loop *self, guint input, const char *op)
{
  PvPart *part =
      pv_gap_add_helper (self->gap, op, self->body->prototype.inputs[input].dtype, self->latest[input]);

  part->donor = self->gap->inputs[input].part;
  self->latest[input] = (PvTap){ part, 0 };
  return part;
}

#define FOR_EACH_VARIABLE(input, loop)                                                                    \
  for (guint turn_ = 0, input;                                                                            \
       turn_ < (loop)->variables->len && (input = g_array_index ((loop)->variables, guint, turn_), TRUE); \
       turn_++)

static void
enter_loop (Loop *self)
{
  PvPart *start;

  for (guint i = 0; i < self->gap->n_inputs; i++)
    {
      advance (self, i, "Enter");
      if (!pv_loop_keeps_input (self->body, i))
        g_array_append_val (self->variables, i);
    }
  if (self->gap->awaited->len == 0)
    return;
  pv_gap_pass_awaited (self->gap, start = pv_gap_add_no_op (self->gap));
  for (guint i = 0; i < self->gap->n_inputs; i++)
    pv_rewrite_await (self->gap->rewrite, start, self->latest[i].part);
}

/* From the Merge nodes, which go into @merges, to the call of the body. */
static PvPart *
add_turn (Loop *self, PvPart **merges)
{
  PvGap *gap = self->gap;
  guint first = g_array_index (self->variables, guint, 0);
  PvPart *condition;

  FOR_EACH_VARIABLE (input, self)
    {
      merges[input] = advance (self, input, "Merge");
      merges[input]->face = (PvTap){ gap->call, (int) input };
      set_count (gap, merges[input], "N", 2);
    }
  condition = add_call (gap, "cond", gap->site->callees[0], self->latest, merges[first]);
  condition = pv_gap_add_helper (gap, "LoopCond", PV_DTYPE_UNKNOWN, (PvTap){ condition, 0 });
  FOR_EACH_VARIABLE (input, self)
    {
      pv_rewrite_connect (gap->rewrite, (PvTap){ condition, 0 }, advance (self, input, "Switch"), 1);
      self->latest[input].port = 1;
    }
  return add_call (
      gap, "body", self->body, self->latest,
      pv_gap_add_helper (gap, "Identity", self->body->prototype.inputs[first].dtype, self->latest[first]));
}

void
pv_gap_fill_with_loop (PvGap *gap)
{
  g_autofree PvTap *latest = g_memdup2 (gap->inputs, gap->n_inputs * sizeof (PvTap));
  g_autofree PvTap *outputs = g_memdup2 (gap->inputs, gap->n_inputs * sizeof (PvTap));
  g_autofree PvPart **merges = g_new0 (PvPart *, gap->n_inputs);
  g_autoptr (GArray) variables = g_array_new (FALSE, FALSE, sizeof (guint));
  Loop self = { gap, gap->site->callees[1], latest, variables };
  PvPart *body, *done;

  enter_loop (&self);
  body = add_turn (&self, merges);
  FOR_EACH_VARIABLE (input, &self)
    {
      latest[input].port = 0;
      outputs[input] = (PvTap){ advance (&self, input, "Exit"), 0 };
    }
  done = pv_gap_add_no_op (gap);
  FOR_EACH_VARIABLE (input, &self)
    pv_rewrite_await (gap->rewrite, outputs[input].part, done);
  pv_gap_add_stand_in (gap, &self.body->prototype, outputs, done);

  FOR_EACH_VARIABLE (input, &self)
    {
      latest[input] = (PvTap){ body, (int) input };
      pv_rewrite_await (gap->rewrite, body, advance (&self, input, "NextIteration"));
      pv_rewrite_connect (gap->rewrite, latest[input], merges[input], 1);
    }
  pv_gap_close (gap, outputs, done);
}
