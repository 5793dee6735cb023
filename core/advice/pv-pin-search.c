#include "core/advice/pv-pin-search.h"

#include <string.h>

#include "core/cost/pv-judge.h"

/* The chances of the kinds of move, in percent. They add up to 100. */
#define CHANCE_TO_ADD 30
#define CHANCE_TO_ADD_OR_REPLACE 40 /* a pin makes room first, if there is none */
#define CHANCE_TO_REMOVE 15
#define CHANCE_TO_RELABEL 12
#define CHANCE_TO_EXCHANGE 3

/* The chances of the details of a move, in percent. */
#define CHANCE_OF_TWO_PINS 20
#define CHANCE_OF_WHOLE_GRAPH 2
#define CHANCE_OF_NO_SIBLINGS 60
#define CHANCE_OF_TWINS 80
#define CHANCE_TO_CLEAR_BENEATH 70

#define MAX_SIBLINGS 63
#define MAX_PINS_ADDED 2

/* What all tasks share evenly, beside a weight of 1 for time and 1 for memory, so that any can be drawn. */
#define EVEN_WEIGHT 0.2

/* The share of the time that it costs at first to overflow by all the memory of the step, and the factor by
 * which that grows with each stage that ends in an overflow. */
#define FIRST_OVERFLOW_PRICE 2
#define OVERFLOW_PRICE_GROWTH 1.15

/* In tasks simulated, for each scope and for each task. */
#define WORK_OF_RESOLVING 1.0
#define WORK_OF_REPLAY 1.5
#define WORK_OF_DISPATCH 8.0
#define WORK_OF_JUDGING_A_GRAPH 14.0

/* The temperatures are fractions of the makespan. */
static const struct
{
  gboolean moves_nodes;
  double share;
  double hot;
  double cold;
} phases[] = {
  { .moves_nodes = FALSE, .share = 0.65, .hot = 2e-2, .cold = 5e-4 },
  { .moves_nodes = TRUE, .share = 0.35, .hot = 1e-3, .cold = 1e-4 },
};

typedef enum
{
  MOVE_ADD,
  MOVE_REPLACE, /* removes a pin, and adds others elsewhere */
  MOVE_REMOVE,
  MOVE_RELABEL,
  MOVE_EXCHANGE, /* two labels change places in all pins */
} MoveKind;

typedef struct
{
  PvSpecId *labels; /* by scope */
  guint n_pins;
  PvSchedule *schedule;
  double cost; /* with the price of the pins, but not that of overflowing */
} State;

typedef struct
{
  const PvPinSpace *space;
  const PvScopeTree *tree;
  const PvWorkload *workload;
  PvJudge *judge;
  PvBudget *budget;
  guint max_pins;
  double slowest; /* the makespan that no result may pass */
  gboolean moves_nodes;
  double overflow_weight; /* the share of the time that is added for each byte */
  double *weights;        /* by task, summed up to it: its shares of the time and the memory */
  State current;
  State trial;
  State best;

  /* Scratch. */
  PvSpecId *inherited;      /* by scope */
  guint8 *is_cleared;       /* by scope: the pins beneath it go */
  PvSpecId *votes;          /* by group: the label of the members that have a say */
  PvSpecId *yielding_votes; /* by group: the label of the members that yield */
  guint8 *devices;          /* by node */
} Search;

/* In place of a vote: the members have different labels. */
#define CLASH G_MAXUINT8

/* Hands the labels down the scopes, and drops the pins that change nothing. */
static void
inherit_labels (Search *self, State *state)
{
  PvSpecId *labels = state->labels, *inherited = self->inherited;

  inherited[0] = labels[0];
  state->n_pins = labels[0] != PV_NO_LABEL;
  for (guint scope = 1; scope < self->tree->n; scope++)
    {
      guint parent = self->tree->items[scope].parent;

      if (self->is_cleared[parent] || labels[scope] == inherited[parent])
        labels[scope] = PV_NO_LABEL;
      self->is_cleared[scope] |= self->is_cleared[parent];
      inherited[scope] = labels[scope] ? labels[scope] : inherited[parent];
      state->n_pins += labels[scope] != PV_NO_LABEL;
    }
  memset (self->is_cleared, 0, self->tree->n);
}

static void
count_votes (Search *self)
{
  const PvStudy *study = self->space->study;

  memset (self->votes, 0, study->graph->n_nodes);
  memset (self->yielding_votes, 0, study->graph->n_nodes);
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      PvSpecId label = self->inherited[self->tree->by_node[node]];
      gboolean yields = self->space->influences[node] == PV_INFLUENCE_YIELDING;
      PvSpecId *votes = yields ? self->yielding_votes : self->votes;
      PvSpecId *vote = &votes[study->placement->groups[node]];

      if (label == PV_NO_LABEL)
        continue;
      *vote = (*vote == PV_NO_LABEL || *vote == label) ? label : CLASH;
    }
}

/* The model of the rule placer. FALSE if the pins are too many, clash or are barred. */
static gboolean
resolve (Search *self, State *state)
{
  const PvPinSpace *space = self->space;
  const guint *groups = space->study->placement->groups;
  guint n_nodes = space->study->graph->n_nodes;

  self->budget->spent += WORK_OF_RESOLVING * self->tree->n;
  inherit_labels (self, state);
  if (state->n_pins > self->max_pins)
    return FALSE;

  count_votes (self);
  for (guint node = 0; node < n_nodes; node++)
    {
      guint group = groups[node];
      PvSpecId label = self->votes[group] != PV_NO_LABEL ? self->votes[group] : self->yielding_votes[group];

      if (label == CLASH)
        return FALSE;
      self->devices[node] = space->outcomes[label][node];
      if (self->devices[node] == PV_BARRED)
        return FALSE;
      if (label == PV_NO_LABEL && space->influences[node] == PV_INFLUENCE_FOLLOWS_INPUT)
        self->devices[node] = (guint8) pv_pin_space_follow (space, node, self->devices);
    }
  for (guint task = 0; task < self->workload->n_tasks; task++)
    {
      guint node = self->workload->nodes[task];
      gboolean follows = space->influences[node] == PV_INFLUENCE_FOLLOWS_CONSUMERS
                         && self->votes[groups[node]] == PV_NO_LABEL;

      state->schedule->devices[task] =
          follows ? pv_pin_space_follow (space, node, self->devices) : self->devices[node];
    }
  return TRUE;
}

static void
appraise (State *state)
{
  state->cost = state->schedule->makespan * (1 + PV_PRICE_OF_PIN * state->n_pins);
}

static double
get_cost (const Search *self, const State *state)
{
  return state->cost * (1 + self->overflow_weight * state->schedule->overflow);
}

static void
assign (const Search *self, State *state, const State *other)
{
  memcpy (state->labels, other->labels, self->tree->n);
  pv_schedule_assign (state->schedule, other->schedule);
  state->n_pins = other->n_pins;
  state->cost = other->cost;
}

static gboolean
is_better (const State *a, const State *b)
{
  if (a->schedule->overflow != b->schedule->overflow)
    return a->schedule->overflow < b->schedule->overflow;
  return a->cost < b->cost;
}

static void
keep_if_best (Search *self, const State *state)
{
  if (state->schedule->makespan <= self->slowest && is_better (state, &self->best))
    assign (self, &self->best, state);
}

static guint
draw_task (const Search *self)
{
  double point = pv_budget_draw (self->budget, G_MAXINT32) / (double) G_MAXINT32
                 * self->weights[self->workload->n_tasks - 1];
  guint low = 0;
  guint high = self->workload->n_tasks - 1;

  while (low < high)
    {
      guint middle = (low + high) / 2;

      if (self->weights[middle] <= point)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* One of the scopes that hold a task, and rarely the whole graph. */
static guint
draw_scope (const Search *self)
{
  const PvScope *scopes = self->tree->items;
  guint chosen = 0;
  guint n_seen = 0;
  guint node;

  if (pv_budget_draw_chance (self->budget, CHANCE_OF_WHOLE_GRAPH))
    return 0;

  node = self->workload->nodes[draw_task (self)];
  for (guint scope = self->tree->by_node[node]; scope != 0; scope = scopes[scope].parent)
    {
      gboolean is_inner_node = !scopes[scope].has_children && scopes[scope].parent != 0;

      if (is_inner_node && !self->moves_nodes)
        continue;

      /* Reservoir sampling: each is as likely as any other to be the last one chosen. */
      n_seen++;
      if (pv_budget_draw (self->budget, n_seen) == 0)
        chosen = scope;
    }
  return chosen;
}

static guint
draw_pinned_scope (const Search *self)
{
  guint n_to_skip = pv_budget_draw (self->budget, self->current.n_pins);

  for (guint scope = 0;; scope++)
    {
      if (self->current.labels[scope] == PV_NO_LABEL)
        continue;
      if (n_to_skip == 0)
        return scope;
      n_to_skip--;
    }
}

static PvSpecId
draw_label (const Search *self)
{
  return (PvSpecId) (1 + pv_budget_draw (self->budget, self->space->specs->len - 1));
}

/* Of @scope and some of the siblings that follow it. */
static void
set_labels (Search *self, guint scope, PvSpecId label)
{
  gboolean is_alone = pv_budget_draw_chance (self->budget, CHANCE_OF_NO_SIBLINGS);
  guint n_siblings = is_alone ? 1 : pv_budget_draw_size (self->budget, MAX_SIBLINGS);
  gboolean with_twins = pv_budget_draw_chance (self->budget, CHANCE_OF_TWINS);
  gboolean clears = pv_budget_draw_chance (self->budget, CHANCE_TO_CLEAR_BENEATH);

  for (guint i = 0; i < n_siblings && scope != PV_NONE; i++)
    {
      guint twin = scope;

      do
        {
          self->trial.labels[twin] = label;
          self->is_cleared[twin] = (guint8) clears;
          twin = self->tree->items[twin].next_twin;
        }
      while (with_twins && twin != scope);
      scope = self->tree->items[scope].next_sibling;
    }
}

static void
exchange_labels (Search *self, PvSpecId a, PvSpecId b)
{
  PvSpecId *labels = self->trial.labels;
  guint n_scopes = self->tree->n;

  for (guint scope = 0; scope < n_scopes; scope++)
    if (labels[scope] == a)
      labels[scope] = b;
    else if (labels[scope] == b)
      labels[scope] = a;
}

static void
add_pins (Search *self)
{
  guint n_pins = pv_budget_draw_chance (self->budget, CHANCE_OF_TWO_PINS) ? MAX_PINS_ADDED : 1;

  for (guint i = 0; i < n_pins; i++)
    {
      guint scope = draw_scope (self);

      set_labels (self, scope, draw_label (self));
    }
}

static MoveKind
draw_move (const Search *self)
{
  gboolean is_full = self->current.n_pins + MAX_PINS_ADDED > self->max_pins;
  const struct
  {
    MoveKind kind;
    guint chance;
  } moves[] = {
    { MOVE_ADD, CHANCE_TO_ADD },           { is_full ? MOVE_REPLACE : MOVE_ADD, CHANCE_TO_ADD_OR_REPLACE },
    { MOVE_REMOVE, CHANCE_TO_REMOVE },     { MOVE_RELABEL, CHANCE_TO_RELABEL },
    { MOVE_EXCHANGE, CHANCE_TO_EXCHANGE },
  };
  guint percent;

  if (self->current.n_pins == 0)
    return MOVE_ADD;

  percent = pv_budget_draw (self->budget, 100);
  for (guint i = 0; i < G_N_ELEMENTS (moves); i++)
    {
      if (percent < moves[i].chance)
        return moves[i].kind;
      percent -= moves[i].chance;
    }
  g_assert_not_reached ();
}

/* No call has two draws among its arguments, since C leaves their order open and a seed has to repeat. */
static void
move (Search *self)
{
  guint scope;

  switch (draw_move (self))
    {
    case MOVE_ADD:
      add_pins (self);
      break;
    case MOVE_REPLACE:
      set_labels (self, draw_pinned_scope (self), PV_NO_LABEL);
      add_pins (self);
      break;
    case MOVE_REMOVE:
      set_labels (self, draw_pinned_scope (self), PV_NO_LABEL);
      break;
    case MOVE_RELABEL:
      scope = draw_pinned_scope (self);
      set_labels (self, scope, draw_label (self));
      break;
    case MOVE_EXCHANGE:
      scope = draw_pinned_scope (self);
      exchange_labels (self, self->current.labels[scope], draw_label (self));
      break;
    }
}

static void
dispatch (Search *self, State *state)
{
  pv_judge_dispatch (self->judge, state->schedule);
  self->budget->spent +=
      (self->workload->is_given ? WORK_OF_DISPATCH : WORK_OF_JUDGING_A_GRAPH) * self->workload->n_tasks;
}

/* A trial is first replayed in the order of the current state, which is much quicker than to dispatch it.
 * That leaves out the queues and all memory but the weights, so it rules out little that is good. */
static void
try_move (Search *self, double allowance)
{
  State *trial = &self->trial, *current = &self->current;
  gsize size = self->workload->n_tasks * sizeof (guint);
  double limit = get_cost (self, current) * (1 + allowance);
  gboolean moves_any;

  memcpy (trial->labels, current->labels, self->tree->n);
  move (self);
  if (!resolve (self, trial))
    return;

  moves_any = memcmp (trial->schedule->devices, current->schedule->devices, size) != 0;
  if (!moves_any && trial->n_pins > current->n_pins)
    return;
  memcpy (trial->schedule->order, current->schedule->order, size);
  pv_schedule_replay (trial->schedule);
  appraise (trial);
  self->budget->spent += WORK_OF_REPLAY * self->workload->n_tasks;
  if (get_cost (self, trial) > limit)
    return;

  if (moves_any)
    dispatch (self, trial);
  else
    pv_schedule_assign (trial->schedule, current->schedule);
  appraise (trial);
  if (get_cost (self, trial) > limit)
    return;
  assign (self, current, trial);
  keep_if_best (self, trial);
}

/* Annealing is slow to find these by itself. */
static void
try_packings (Search *self)
{
  static const double grains[] = { 1, 0.5, 0.2, 0.05 };

  for (guint i = 0; i < G_N_ELEMENTS (grains); i++)
    {
      pv_pin_space_pack (self->space, grains[i], self->trial.labels);
      if (!resolve (self, &self->trial))
        continue;
      pv_schedule_dispatch (self->trial.schedule, NULL, NULL);
      appraise (&self->trial);
      keep_if_best (self, &self->trial);
    }
}

/* Overflowing is allowed, at a price that rises for as long as it goes on. */
static void
anneal (Search *self, PvCooling cooling)
{
  assign (self, &self->current, &self->best);
  while (pv_cooling_next_stage (&cooling))
    {
      while (pv_cooling_has_work (&cooling))
        try_move (self, pv_cooling_draw_allowance (&cooling));
      if (self->current.schedule->overflow > 0)
        self->overflow_weight *= OVERFLOW_PRICE_GROWTH;
    }
}

static void
weigh_tasks (Search *self)
{
  const PvSchedule *schedule = self->best.schedule;
  g_autofree double *shares = pv_workload_dup_shares_of_peak (schedule->workload);
  guint n_tasks = self->workload->n_tasks;
  double time = 1, memory = 1, sum = 0;

  for (guint task = 0; task < n_tasks; task++)
    {
      time += self->workload->times[schedule->devices[task]][task];
      memory += shares[task];
    }
  for (guint task = 0; task < n_tasks; task++)
    {
      double share_of_time = self->workload->times[schedule->devices[task]][task] / time;
      double share_of_memory = shares[task] / memory;

      sum += share_of_time + share_of_memory + EVEN_WEIGHT / n_tasks;
      self->weights[task] = sum;
    }
  self->overflow_weight = FIRST_OVERFLOW_PRICE / memory;
}

static State
new_state (const PvPinSpace *space, PvArena *arena)
{
  PvSchedule *schedule = pv_schedule_for_devices (
      pv_study_get_workload (space->study), pv_placement_get_original (space->study->placement)->devices);

  return (State){
    .labels = pv_arena_new0 (arena, PvSpecId, space->tree->n),
    .schedule = pv_arena_keep (arena, schedule, (GDestroyNotify) pv_schedule_free),
    .cost = schedule->makespan,
  };
}

/* For when the rules use a device that the user has left out. */
static void
start_on_usable_device (Search *self)
{
  const PvMachine *machine = self->workload->machine;

  for (guint i = 0; i < machine->n_devices; i++)
    {
      self->trial.labels[0] = (PvSpecId) (machine->preferred[i] + 1);
      if (!resolve (self, &self->trial))
        continue;
      dispatch (self, &self->trial);
      appraise (&self->trial);
      assign (self, &self->best, &self->trial);
      return;
    }
}

GArray *
pv_search_pins (const PvPinSpace *space, guint max_pins, PvBudget *budget, double share)
{
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  const PvWorkload *workload = pv_study_get_workload (space->study);
  guint n_nodes = space->study->graph->n_nodes;
  g_autoptr (PvJudge) judge = pv_judge_new (workload);
  Search self = {
    .space = space,
    .tree = space->tree,
    .workload = workload,
    .judge = judge,
    .budget = budget,
    .max_pins = max_pins,
    .weights = pv_arena_new0 (arena, double, workload->n_tasks),
    .current = new_state (space, arena),
    .trial = new_state (space, arena),
    .best = new_state (space, arena),
    .inherited = pv_arena_new0 (arena, PvSpecId, space->tree->n),
    .is_cleared = pv_arena_new0 (arena, guint8, space->tree->n),
    .votes = pv_arena_new0 (arena, PvSpecId, n_nodes),
    .yielding_votes = pv_arena_new0 (arena, PvSpecId, n_nodes),
    .devices = pv_arena_new0 (arena, guint8, n_nodes),
  };

  if (!pv_pin_space_allows_all (space, pv_placement_get_original (space->study->placement)))
    start_on_usable_device (&self);
  weigh_tasks (&self);
  self.slowest = self.best.schedule->overflow > 0 ? HUGE_VAL : self.best.schedule->makespan;
  if (self.best.schedule->overflow > 0 && workload->is_given)
    try_packings (&self);
  for (guint i = 0; i < G_N_ELEMENTS (phases) && max_pins > 0 && workload->n_tasks > 0; i++)
    {
      self.moves_nodes = phases[i].moves_nodes;
      anneal (&self, pv_cooling_new (budget, share * phases[i].share, phases[i].hot, phases[i].cold));
    }
  return pv_pin_space_list_pins (space, self.best.labels);
}
