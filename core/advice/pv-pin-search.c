#include "core/advice/pv-pin-search.h"

#include <string.h>

#define MAX_SIBLINGS 63

/* In tasks simulated, for each scope and for each task. */
#define WORK_OF_RESOLVING 1.0
#define WORK_OF_REPLAY 1.5
#define WORK_OF_DISPATCH 8.0

/* The temperatures are fractions of the makespan. */
static const struct
{
  gboolean moves_nodes;
  double share;
  double hot;
  double cold;
} phases[] = { { FALSE, 0.65, 2e-2, 5e-4 }, { TRUE, 0.35, 1e-3, 1e-4 } };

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
  PvBudget *budget;
  guint max_pins;
  double slowest; /* the makespan that no result may pass */
  gboolean moves_nodes;
  double overflow_weight; /* the share of the time that is added for each byte */
  double *weights;        /* by task, summed up to it: its shares of the time and the memory */
  State current, trial, best;

  /* Scratch. */
  PvSpecId *inherited; /* by scope */
  guint8 *is_cleared;  /* by scope: the pins beneath it go */
  PvSpecId *votes[2];  /* by group: of the members that have a say, and of those that yield */
  guint8 *devices;     /* by node */
} Search;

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

  memset (self->votes[0], 0, study->graph->n_nodes);
  memset (self->votes[1], 0, study->graph->n_nodes);
  for (guint node = 0; node < study->graph->n_nodes; node++)
    {
      PvSpecId label = self->inherited[self->tree->by_node[node]];
      PvSpecId *vote = &self->votes[self->space->influences[node] == PV_INFLUENCE_YIELDING]
                                   [study->placement->groups[node]];

      if (label != PV_NO_LABEL)
        *vote = *vote == PV_NO_LABEL || *vote == label ? label : CLASH;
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
      PvSpecId label = self->votes[self->votes[0][groups[node]] == PV_NO_LABEL][groups[node]];

      if (label == CLASH || (self->devices[node] = space->outcomes[label][node]) == PV_BARRED)
        return FALSE;
      if (label == PV_NO_LABEL && space->influences[node] == PV_INFLUENCE_FOLLOWS_INPUT)
        self->devices[node] = (guint8) pv_pin_space_follow (space, node, self->devices);
    }
  for (guint task = 0; task < self->workload->n_tasks; task++)
    {
      guint node = self->workload->nodes[task];
      gboolean follows = space->influences[node] == PV_INFLUENCE_FOLLOWS_CONSUMERS
                         && self->votes[0][groups[node]] == PV_NO_LABEL;

      state->schedule->devices[task] =
          follows ? pv_pin_space_follow (space, node, self->devices) : self->devices[node];
    }
  return TRUE;
}

static void
appraise (State *state)
{
  state->cost = pv_schedule_get_cost (state->schedule) * (1 + PV_PRICE_OF_PIN * state->n_pins);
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

static void
offer (Search *self, const State *state)
{
  const PvSchedule *own = state->schedule, *best = self->best.schedule;

  if (own->makespan <= self->slowest
      && (own->overflow != best->overflow ? own->overflow < best->overflow : state->cost < self->best.cost))
    assign (self, &self->best, state);
}

static guint
draw_task (const Search *self)
{
  double point = pv_budget_draw (self->budget, G_MAXINT32) / (double) G_MAXINT32
                 * self->weights[self->workload->n_tasks - 1];
  guint low = 0, high = self->workload->n_tasks - 1;

  while (low < high)
    if (self->weights[(low + high) / 2] <= point)
      low = (low + high) / 2 + 1;
    else
      high = (low + high) / 2;
  return low;
}

/* One of the scopes that hold a task, and rarely the whole graph. */
static guint
draw_scope (const Search *self)
{
  guint chosen = 0, n_seen = 0;

  if (pv_budget_draw_chance (self->budget, 2))
    return 0;
  for (guint scope = self->tree->by_node[self->workload->nodes[draw_task (self)]]; scope != 0;
       scope = self->tree->items[scope].parent)
    if ((self->moves_nodes || self->tree->items[scope].has_children || self->tree->items[scope].parent == 0)
        && pv_budget_draw (self->budget, ++n_seen) == 0)
      chosen = scope;
  return chosen;
}

static guint
draw_pinned_scope (const Search *self)
{
  guint n_skipped = pv_budget_draw (self->budget, self->current.n_pins), scope = 0;

  while (self->current.labels[scope] == PV_NO_LABEL || n_skipped-- > 0)
    scope++;
  return scope;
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
  guint n_siblings =
      pv_budget_draw_chance (self->budget, 60) ? 1 : pv_budget_draw_size (self->budget, MAX_SIBLINGS);
  gboolean with_twins = pv_budget_draw_chance (self->budget, 80),
           clears = pv_budget_draw_chance (self->budget, 70);

  for (; scope != PV_NONE && n_siblings-- > 0; scope = self->tree->items[scope].next_sibling)
    {
      guint twin = scope;

      do
        {
          self->trial.labels[twin] = label;
          self->is_cleared[twin] = (guint8) clears;
        }
      while (with_twins && (twin = self->tree->items[twin].next_twin) != scope);
    }
}

static void
exchange_labels (Search *self, PvSpecId a, PvSpecId b)
{
  for (PvSpecId *label = self->trial.labels; label < self->trial.labels + self->tree->n; label++)
    *label = *label == a ? b : *label == b ? a : *label;
}

static void
move (Search *self)
{
  guint kind = self->current.n_pins > 0 ? pv_budget_draw (self->budget, 100) : 0;
  gboolean is_full = self->current.n_pins + 2 > self->max_pins;

  if (kind >= 97)
    {
      PvSpecId used = self->current.labels[draw_pinned_scope (self)];

      exchange_labels (self, used, draw_label (self));
      return;
    }
  if (kind >= 70 || (is_full && kind >= 30))
    {
      guint pinned = draw_pinned_scope (self);

      set_labels (self, pinned, kind >= 85 ? draw_label (self) : PV_NO_LABEL);
    }
  for (guint n_pinned = kind >= 70                                 ? 0
                        : pv_budget_draw_chance (self->budget, 20) ? 2
                                                                   : 1;
       n_pinned > 0; n_pinned--)
    {
      guint scope = draw_scope (self);

      set_labels (self, scope, draw_label (self));
    }
}

/* A trial is judged in the order of the current state, which is much quicker than to dispatch it. */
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
    {
      pv_schedule_dispatch (trial->schedule, NULL, NULL);
      appraise (trial);
      self->budget->spent += WORK_OF_DISPATCH * self->workload->n_tasks;
    }
  if (get_cost (self, trial) > limit)
    return;
  assign (self, current, trial);
  offer (self, trial);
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
      offer (self, &self->trial);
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
      self->overflow_weight *= self->current.schedule->overflow > 0 ? 1.15 : 1;
    }
}

static void
weigh_tasks (Search *self)
{
  const PvSchedule *schedule = self->best.schedule;
  guint n_tasks = self->workload->n_tasks;
  double time = 1, memory = 1, sum = 0;

  for (guint task = 0; task < n_tasks; task++)
    {
      time += self->workload->times[schedule->devices[task]][task];
      memory += self->workload->memory[task];
    }
  for (guint task = 0; task < n_tasks; task++)
    self->weights[task] = sum += self->workload->times[schedule->devices[task]][task] / time
                                 + self->workload->memory[task] / memory + 0.2 / n_tasks;
  self->overflow_weight = 2 / memory;
}

static State
new_state (const PvPinSpace *space, PvArena *arena)
{
  PvSchedule *schedule = pv_schedule_for_devices (
      pv_study_get_workload (space->study), pv_placement_get_original (space->study->placement)->devices);

  return (State){ pv_arena_new0 (arena, PvSpecId, space->tree->n), 0,
                  pv_arena_keep (arena, schedule, (GDestroyNotify) pv_schedule_free),
                  pv_schedule_get_cost (schedule) };
}

GArray *
pv_search_pins (const PvPinSpace *space, guint max_pins, PvBudget *budget, double share)
{
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  const PvWorkload *workload = pv_study_get_workload (space->study);
  guint n_nodes = space->study->graph->n_nodes;
  Search self = {
    space,
    space->tree,
    workload,
    budget,
    max_pins,
    .weights = pv_arena_new0 (arena, double, workload->n_tasks),
    new_state (space, arena),
    new_state (space, arena),
    new_state (space, arena),
    .inherited = pv_arena_new0 (arena, PvSpecId, space->tree->n),
    .is_cleared = pv_arena_new0 (arena, guint8, space->tree->n),
    .votes = { pv_arena_new0 (arena, PvSpecId, n_nodes), pv_arena_new0 (arena, PvSpecId, n_nodes) },
    .devices = pv_arena_new0 (arena, guint8, n_nodes),
  };

  weigh_tasks (&self);
  self.slowest = self.best.schedule->overflow > 0 ? HUGE_VAL : self.best.schedule->makespan;
  if (self.best.schedule->overflow > 0)
    try_packings (&self);
  for (guint i = 0; i < G_N_ELEMENTS (phases) && max_pins > 0 && workload->n_tasks > 0; i++)
    {
      self.moves_nodes = phases[i].moves_nodes;
      anneal (&self, pv_cooling_new (budget, share * phases[i].share, phases[i].hot, phases[i].cold));
    }
  return pv_pin_space_list_pins (space, self.best.labels);
}
