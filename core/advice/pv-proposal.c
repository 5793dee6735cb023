#include "core/advice/pv-proposal.h"

#include <string.h>

#include "core/advice/pv-pin-search.h"
#include "core/cost/pv-list-schedulers.h"
#include "core/cost/pv-search.h"

/* The tasks that a search simulates at an effort of 1, on a step of the usual size: about a second's worth.
 */
#define USUAL_WORK 1.6e8
#define USUAL_N_TASKS 2000.0
#define FEW_TASKS 250.0
#define MAX_EFFORT 1e4

#define SHARE_OF_PIN_SEARCH 0.7
#define PRICE_OF_PIN_PAST_DEFAULT 0.02

static const char *const keys[] = { "rules", "greedy", "search" };

static gboolean
parse_count (const char *option, const char *typed, guint most, guint *count, GError **error)
{
  guint64 number = *count;

  if (typed && !g_ascii_string_to_unsigned (typed, 10, 0, most, &number, NULL))
    return pv_fail (error, PV_ERROR_USAGE, _ ("%s takes a number from 0 to %u, not '%s'"), option, most,
                    typed);
  *count = (guint) number;
  return TRUE;
}

gboolean
pv_placer_options_parse (PvPlacerOptions *self, const PvOptions *typed, GError **error)
{
  char *end = NULL;

  *self = PV_PLACER_OPTIONS (PV_PLACER_RULES);
  while (typed->placer && g_ascii_strcasecmp (typed->placer, keys[self->kind]) != 0)
    if (self->kind++ == PV_PLACER_SEARCH)
      return pv_fail (error, PV_ERROR_USAGE, _ ("--placer takes rules, greedy or search, not '%s'"),
                      typed->placer);
  if (self->kind != PV_PLACER_SEARCH && (typed->effort || typed->max_pins))
    return pv_fail (error, PV_ERROR_USAGE, _ ("--effort and --max-pins need --placer search"));

  if (typed->effort)
    self->effort = g_ascii_strtod (typed->effort, &end);
  if (typed->effort && (end == typed->effort || *end || !(self->effort >= 0 && self->effort <= MAX_EFFORT)))
    return pv_fail (error, PV_ERROR_USAGE, _ ("--effort takes a number from 0 to %g, such as 0.5, not '%s'"),
                    MAX_EFFORT, typed->effort);
  return parse_count ("--seed", typed->seed, G_MAXUINT32, &self->seed, error)
         && parse_count ("--max-pins", typed->max_pins, G_MAXINT32, &self->max_pins, error);
}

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

static gboolean
is_better (const Candidate *a, const Candidate *b, double price)
{
  double x, y;

  if (!b->pins || a->schedule->overflow != b->schedule->overflow)
    return !b->pins || a->schedule->overflow < b->schedule->overflow;
  x = pv_schedule_get_cost (a->schedule) * (1 + price * a->pins->len);
  y = pv_schedule_get_cost (b->schedule) * (1 + price * b->pins->len);
  return x < y || (x == y && a->pins->len < b->pins->len);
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
  g_auto (Candidate) candidate = { pins, NULL };
  Candidate *holder;

  pv_pin_space_prune (self->space, pins);
  candidate.schedule = try_pins (self, pins, order);
  holder = pins->len <= self->max_pins ? &self->best : &self->best_with_more;
  if (candidate.schedule && candidate.schedule->makespan <= self->slowest
      && is_better (&candidate, holder, self->price))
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
  return USUAL_WORK * (searches_pins ? 2 : 1)
         * fmin (n_tasks / FEW_TASKS, sqrt (fmax (n_tasks / USUAL_N_TASKS, 1)));
}

static void
search (Ranking *self, const PvPlacerOptions *options, PvProgressSink *progress)
{
  gboolean searches_pins = self->max_pins != PV_NONE;
  PvBudget budget = { (guint64) options->seed << 32,
                      options->effort * get_work (self->groups->workload->n_tasks, searches_pins),
                      .watch = progress };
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

/* Greedy's placement stands even where the rules' is better. */
static void
place_greedily (Ranking *self)
{
  g_autoptr (PvSchedule) greedy = pv_schedule_greedily (self->groups);

  self->best.schedule->overflow = HUGE_VAL;
  enter_schedule (self, greedy);
  pv_schedule_replay (self->best.schedule);
}

static void
hold_contest (Ranking *self, const PvPlacerOptions *options, PvProgressSink *progress)
{
  self->best = (Candidate){ g_array_new (FALSE, FALSE, sizeof (PvPin)),
                            pv_schedule_for_devices (
                                self->groups->workload,
                                pv_placement_get_original (self->space->study->placement)->devices) };
  if (options->kind == PV_PLACER_GREEDY)
    place_greedily (self);
  else if (options->kind == PV_PLACER_SEARCH)
    search (self, options, progress);

  if (!self->best_with_more.pins
      || !pv_schedule_is_better (self->best_with_more.schedule, self->best.schedule))
    clear_candidate (&self->best_with_more);
  else if (options->max_pins == PV_NONE
           && is_better (&self->best_with_more, &self->best, PRICE_OF_PIN_PAST_DEFAULT))
    {
      clear_candidate (&self->best);
      self->best = (Candidate){ g_steal_pointer (&self->best_with_more.pins),
                                g_steal_pointer (&self->best_with_more.schedule) };
    }
}

static gboolean
check_study (const PvStudy *study, GError **error)
{
  if (study->placement->errors->len > 0)
    return pv_fail (
        error, PV_ERROR_RUN,
        _ ("the cost placers start from the rules' placement, so its errors have to be mended first"));
  if (study->machine->n_devices > PV_MAX_SEARCH_DEVICES)
    return pv_fail (error, PV_ERROR_RUN, _ ("the cost placers take up to %d devices, and the machine has %u"),
                    PV_MAX_SEARCH_DEVICES, study->machine->n_devices);
  if (pv_study_get_workload (study)->n_tasks > 0 && !pv_study_get_prediction (study))
    return pv_fail (error, PV_ERROR_RUN,
                    _ ("the rules put a node on a type of device for which it has no time"));
  return TRUE;
}

/* The contest takes the work of the step as given, but an optimiser may make other work of the new placement.
 * Takes @schedule. */
static PvPrediction *
predict (const PvPinSpace *space, const PvStudy *pinned, PvSchedule *schedule, gboolean has_choices)
{
  const PvStudy *before = space->study;

  if (pinned->optimised->fates)
    {
      pv_schedule_free (schedule);
      schedule = pv_schedule_for_devices (pv_study_get_workload (pinned), pinned->placement->devices);
    }
  if (!has_choices)
    return pv_prediction_new (schedule, NULL);
  return pv_prediction_new (schedule,
                            pv_groups_new (schedule->workload, before->placement->groups, space->allowed));
}

/* Whether the optimiser has turned the gain that a search found into a loss. */
static gboolean
has_backfired (const PvStudy *before, const PvStudy *pinned)
{
  const PvPrediction *without = pv_study_get_prediction (before);
  const PvPrediction *with = pinned->optimised->fates ? pv_study_get_prediction (pinned) : NULL;

  return without && with && without->schedule->overflow == 0
         && (with->schedule->overflow > 0 || with->schedule->makespan > without->schedule->makespan);
}

static PvStudy *
dup_study_to_search (PvStudy *study)
{
  return study->optimised->fates ? pv_study_with_most_work (study) : pv_study_ref (study);
}

static double
find_lower_bound (const PvStudy *study, const PvPinSpace *space)
{
  g_autoptr (PvGroups) groups =
      pv_groups_new (pv_study_get_workload (study), study->placement->groups, space->allowed);

  return pv_find_lower_bound (groups);
}

PvProposal *
pv_propose (PvStudy *study, const PvPlacerOptions *options, PvProgressSink *progress, GError **error)
{
  g_autoptr (PvStudy) searched = dup_study_to_search (study);
  PvWorkload *workload = pv_study_get_workload (searched);
  g_autoptr (PvPinSpace) space =
      check_study (study, error) ? pv_pin_space_new (searched, progress, error) : NULL;
  g_autoptr (PvGroups) groups =
      space ? pv_groups_new (workload, study->placement->groups, space->allowed) : NULL;
  gboolean has_default_limit =
      options->kind == PV_PLACER_SEARCH && options->max_pins == PV_NONE && !workload->is_given;
  Ranking contest = { space,
                      groups,
                      workload->is_given,
                      has_default_limit ? PV_DEFAULT_MAX_PINS : options->max_pins,
                      .price = workload->is_given ? 0 : PV_PRICE_OF_PIN,
                      HUGE_VAL };
  g_autoptr (PvDocument) document = NULL;
  g_autoptr (PvStudy) pinned = NULL;
  g_autoptr (PvPrediction) prediction = NULL;
  PvProposal *self;

  if (!space)
    return NULL;
  hold_contest (&contest, options, progress);

  self = g_atomic_rc_box_new0 (PvProposal);
  *self = (PvProposal){ options->kind, pv_study_ref (study), .pins = contest.best.pins,
                        find_lower_bound (study, space) };
  if (contest.best_with_more.pins)
    {
      self->n_more_pins = contest.best_with_more.pins->len;
      self->makespan_with_more = contest.best_with_more.schedule->makespan;
      clear_candidate (&contest.best_with_more);
    }
  document = pv_study_add_pins (study, self->pins);
  pinned = pv_study_update (study, document);
  if (options->kind == PV_PLACER_SEARCH && has_backfired (study, pinned))
    {
      g_array_set_size (self->pins, 0);
      pv_study_unref (pinned);
      pinned = pv_study_ref (study);
    }
  prediction = predict (space, pinned, contest.best.schedule, options->kind != PV_PLACER_RULES);
  self->after = pv_study_with_prediction (pinned, prediction);
  if (!pv_progress_sink_report (progress, N_ ("Searching"), 1, error))
    g_clear_pointer (&self, pv_proposal_unref);
  return self;
}

PvProposal *
pv_proposal_ref (PvProposal *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvProposal *self = data;

  g_array_unref (self->pins);
  pv_study_unref (self->after);
  pv_study_unref (self->before);
}

void
pv_proposal_unref (PvProposal *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

PvDocument *
pv_proposal_withdraw (const PvProposal *self, const PvDocument *edited)
{
  PvDocument *document = edited->pins == self->after->document->pins ? pv_document_copy (edited) : NULL;

  if (document)
    pv_document_share_pins (document, self->before->document->pins);
  return document;
}
