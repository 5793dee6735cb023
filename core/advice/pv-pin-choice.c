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
is_better (const Candidate *a, const Candidate *b)
{
  if (!b->pins || pv_schedule_is_better (a->schedule, b->schedule))
    return TRUE;
  return !pv_schedule_is_better (b->schedule, a->schedule) && a->pins->len < b->pins->len;
}

/* NULL unless the rule placer, given the pins, puts every node where it may be. @order may be NULL. */
static PvSchedule *
try_pins (const Ranking *self, const GArray *pins, const guint *order)
{
  g_autoptr (PvPlacement) placement = pv_study_place_with (self->space->study, pins);
  PvWorkload *workload = self->groups->workload;
  PvSchedule *schedule;

  if (!pv_pin_space_allows_all (self->space, placement))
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
  if (is_better (&candidate, holder))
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

PvBudget
pv_placer_options_get_budget (const PvPlacerOptions *options, guint n_tasks, PvProgressSink *progress)
{
  double scale_if_small = n_tasks / FEW_TASKS;
  double scale_if_large = sqrt (fmax (n_tasks / USUAL_N_TASKS, 1));

  return (PvBudget){
    .state = (guint64) options->seed << 32,
    .total = options->effort * (USUAL_WORK * fmin (scale_if_small, scale_if_large)),
    .watch = progress,
  };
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

static void
search (Ranking *self, const PvPlacerOptions *options, PvProgressSink *progress)
{
  gboolean searches_pins = self->max_pins != PV_NONE;
  PvBudget budget = pv_placer_options_get_budget (options, self->groups->workload->n_tasks, progress);
  g_autoptr (PvSchedule) start = pv_schedule_by_best_rule (self->groups, self->reorders);
  g_autoptr (PvSchedule) found = NULL;

  if (!self->best.pins)
    enter_schedule (self, start);
  if (!self->best.pins)
    self->best = new_unpinned (self);
  if (self->best.schedule->overflow == 0)
    self->slowest = self->best.schedule->makespan;
  if (searches_pins)
    {
      budget.total *= 2;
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
      if (pv_pin_space_allows_all (self->space, pv_placement_get_original (self->space->study->placement)))
        self->best = new_unpinned (self);
      search (self, options, progress);
      break;
    }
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
    .max_pins = options->max_pins,
    .slowest = HUGE_VAL,
  };
  Candidate *best = &ranking.best;
  Candidate *with_more = &ranking.best_with_more;
  PvPinChoice choice;

  run_placer (&ranking, options, progress);
  if (!with_more->pins || !pv_schedule_is_better (with_more->schedule, best->schedule))
    return take_choice (best);

  choice = take_choice (best);
  choice.n_more_pins = with_more->pins->len;
  choice.makespan_with_more = with_more->schedule->makespan;
  return choice;
}
