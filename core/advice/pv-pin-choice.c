#include "core/advice/pv-pin-choice.h"

#include <string.h>

#include "core/advice/pv-pin-search.h"
#include "core/cost/pv-list-schedulers.h"
#include "core/cost/pv-search.h"

/* The tasks that a search simulates at an effort of 1, on a step of the usual size: about a second's worth.
 */
#define USUAL_WORK 1.6e8
#define USUAL_N_TASKS 2000.0
#define FEW_TASKS 250.0

#define SHARE_OF_PIN_SEARCH 0.7
#define PRICE_OF_PIN_PAST_DEFAULT 0.02

/* Pins, and what they really do. */
typedef struct
{
  GArray *pins;
  PvSchedule *schedule;
} Candidate;

static void
clear_candidate (Candidate *self)
{
  g_clear_pointer (&self->pins, g_array_unref);
  g_clear_pointer (&self->schedule, pv_schedule_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Candidate, clear_candidate)

typedef struct
{
  const PvPinSpace *space;
  const PvGroups *groups;
  gboolean reorders; /* pins cannot carry an order, so only a workload's result has one of its own */
  guint max_pins;
  double price;   /* of a pin */
  double slowest; /* the makespan that no result may pass */
  Candidate best;
  Candidate best_with_more;
} Ranking;

static void
clear_ranking (Ranking *self)
{
  clear_candidate (&self->best);
  clear_candidate (&self->best_with_more);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Ranking, clear_ranking)

static gboolean
is_better (const Candidate *a, const Candidate *b, double price)
{
  double cost_of_a;
  double cost_of_b;

  if (!b->pins)
    return TRUE;
  if (a->schedule->overflow != b->schedule->overflow)
    return a->schedule->overflow < b->schedule->overflow;

  cost_of_a = a->schedule->makespan * (1 + price * a->pins->len);
  cost_of_b = b->schedule->makespan * (1 + price * b->pins->len);
  if (cost_of_a != cost_of_b)
    return cost_of_a < cost_of_b;
  return a->pins->len < b->pins->len;
}

/* NULL unless the rule placer, given the pins, puts every node where it may be. @order may be NULL. */
static PvSchedule *
try_pins (const Ranking *self, const GArray *pins, const guint *order)
{
  g_autoptr (PvPlacement) placement = pv_study_place_with (self->space->study, pins);
  PvWorkload *workload = self->groups->workload;
  PvSchedule *schedule;

  for (guint node = 0; node < self->space->study->graph->n_nodes; node++)
    if (!pv_pin_space_allows (self->space, placement, node))
      return NULL;
  schedule = pv_schedule_for_devices (workload, placement->devices);
  if (schedule && order)
    {
      memcpy (schedule->order, order, workload->n_tasks * sizeof (guint));
      pv_schedule_replay (schedule);
    }
  return schedule;
}

/* Takes @pins. */
static void
enter_pins (Ranking *self, GArray *pins, const guint *order)
{
  g_auto (Candidate) candidate = { .pins = pins };
  Candidate *holder;

  pv_pin_space_prune (self->space, pins);
  candidate.schedule = try_pins (self, pins, order);
  if (!candidate.schedule || candidate.schedule->makespan > self->slowest)
    return;

  holder = pins->len <= self->max_pins ? &self->best : &self->best_with_more;
  if (is_better (&candidate, holder, self->price))
    {
      Candidate loser = *holder;

      *holder = candidate;
      candidate = loser;
    }
}

static void
enter_schedule (Ranking *self, const PvSchedule *schedule)
{
  enter_pins (self, pv_pin_space_cover (self->space, schedule), self->reorders ? schedule->order : NULL);
}

static double
get_work (guint n_tasks, gboolean searches_pins)
{
  double n_searches = searches_pins ? 2 : 1;
  double scale_if_small = n_tasks / FEW_TASKS;
  double scale_if_large = sqrt (fmax (n_tasks / USUAL_N_TASKS, 1));

  return USUAL_WORK * n_searches * fmin (scale_if_small, scale_if_large);
}

static void
search (Ranking *self, const PvPlacerOptions *options, PvProgressSink *progress)
{
  gboolean searches_pins = self->max_pins != PV_NONE;
  PvBudget budget = {
    .state = (guint64) options->seed << 32,
    .total = options->effort * get_work (self->groups->workload->n_tasks, searches_pins),
    .watch = progress,
  };
  g_autoptr (PvSchedule) start = pv_schedule_by_best_rule (self->groups, self->reorders);
  g_autoptr (PvSchedule) found = NULL;

  if (self->best.schedule->overflow == 0)
    self->slowest = self->best.schedule->makespan;
  if (searches_pins)
    {
      enter_pins (self, pv_search_pins (self->space, self->max_pins, &budget, SHARE_OF_PIN_SEARCH), NULL);
      enter_schedule (self, self->best.schedule);
      enter_schedule (self, start);
    }
  if (pv_schedule_is_better (self->best.schedule, start))
    pv_schedule_assign (start, self->best.schedule);
  found =
      pv_search (self->groups, start, self->reorders, &budget, searches_pins ? 1 - SHARE_OF_PIN_SEARCH : 1);
  if (!budget.is_cancelled)
    enter_schedule (self, found);
}

/* What the rules do with no further pins. */
static Candidate
new_unpinned (const Ranking *self)
{
  const PvPlacement *rules = pv_placement_get_original (self->space->study->placement);

  return (Candidate){
    .pins = g_array_new (FALSE, FALSE, sizeof (PvPin)),
    .schedule = pv_schedule_for_devices (self->groups->workload, rules->devices),
  };
}

/* Greedy's placement stands even where the rules' is better, so theirs enters only if it cannot be pinned. */
static void
place_greedily (Ranking *self)
{
  g_autoptr (PvSchedule) greedy = pv_schedule_greedily (self->groups);

  enter_schedule (self, greedy);
  if (!self->best.pins)
    self->best = new_unpinned (self);
}

static void
run_placer (Ranking *self, const PvPlacerOptions *options, PvProgressSink *progress)
{
  switch (options->kind)
    {
    case PV_PLACER_RULES:
      self->best = new_unpinned (self);
      break;
    case PV_PLACER_GREEDY:
      place_greedily (self);
      break;
    case PV_PLACER_SEARCH:
      self->best = new_unpinned (self);
      search (self, options, progress);
      break;
    }
}

static guint
get_max_pins (const PvPlacerOptions *options, const PvWorkload *workload)
{
  if (options->kind == PV_PLACER_SEARCH && options->max_pins == PV_NONE && !workload->is_given)
    return PV_DEFAULT_MAX_PINS;
  return options->max_pins;
}

static PvPinChoice
take_choice (Candidate *winner)
{
  return (PvPinChoice){ .pins = g_steal_pointer (&winner->pins),
                        .schedule = g_steal_pointer (&winner->schedule) };
}

PvPinChoice
pv_choose_pins (const PvPinSpace *space, const PvPlacerOptions *options, PvProgressSink *progress)
{
  PvWorkload *workload = pv_study_get_workload (space->study);
  g_autoptr (PvGroups) groups = pv_groups_new (workload, space->study->placement->groups, space->allowed);
  g_auto (Ranking) ranking = {
    .space = space,
    .groups = groups,
    .reorders = workload->is_given,
    .max_pins = get_max_pins (options, workload),
    .price = workload->is_given ? 0 : PV_PRICE_OF_PIN,
    .slowest = HUGE_VAL,
  };
  Candidate *best = &ranking.best;
  Candidate *with_more = &ranking.best_with_more;
  PvPinChoice choice;

  run_placer (&ranking, options, progress);
  if (!with_more->pins || !pv_schedule_is_better (with_more->schedule, best->schedule))
    return take_choice (best);

  /* Unlike a limit that the user has set, the default one gives way to a large gain. */
  if (options->max_pins == PV_NONE && is_better (with_more, best, PRICE_OF_PIN_PAST_DEFAULT))
    return take_choice (with_more);

  choice = take_choice (best);
  choice.n_more_pins = with_more->pins->len;
  choice.makespan_with_more = with_more->schedule->makespan;
  return choice;
}
