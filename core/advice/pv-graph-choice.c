/* The search for a graph. Its stages work with approximations, so each placement that they find is judged as
 * a study of its own, in which the framework has placed and optimised the graph anew. */
#include "core/advice/pv-layer-search.h"
#include "core/advice/pv-pin-choice.h"
#include "core/advice/pv-pin-search.h"
#include "core/cost/pv-list-schedulers.h"
#include "core/layers/pv-layer-runs.h"

#define SHARE_OF_LAYER_SEARCH 0.5

/* Shares of the step's time. */
#define PRICE_OF_PIN_PAST_DEFAULT 0.02
#define PRICE_OF_CUT 0.0002
#define PRICE_OF_ANY_CHANGE 0.01

typedef struct
{
  GArray *pins; /* NULL if there is no such candidate */
  gboolean is_allowed;
  guint n_broken; /* layers */
  double overflow;
  double makespan;
  double heaviest; /* the most time that one layer takes, with the copies that it sends */
  double cost;     /* the makespan, with the prices of what makes the placement harder to follow */
} Candidate;

typedef struct
{
  PvStudy *study;
  PvChain *chain;
  guint max_pins;
  double slowest; /* the makespan that no result may pass */
  Candidate best;
  Candidate best_with_more;
} Ranking;

static gboolean
is_better (const Candidate *a, const Candidate *b)
{
  if (!b->pins || a->is_allowed != b->is_allowed)
    return !b->pins || a->is_allowed;
  if (a->overflow != b->overflow)
    return a->overflow < b->overflow;
  return a->cost < b->cost;
}

/* The factor by which the cuts of @placement, and its odd stretches, add to its cost. */
static double
find_surcharge (const Ranking *self, const PvPlacement *placement)
{
  const PvChain *chain = self->chain;
  g_autofree guint *found = pv_layer_map_dup_devices (chain->layers, placement);
  g_autofree guint8 *devices = g_new0 (guint8, chain->n_links + 1);

  if (chain->n_links == 0)
    return 1 + PRICE_OF_ANY_CHANGE;
  for (guint link = 0; link < chain->n_links; link++)
    devices[link] = (guint8) found[link];
  return 1 + PRICE_OF_ANY_CHANGE + PRICE_OF_CUT * (pv_chain_count_runs (chain, devices) - 1)
         + PV_PRICE_OF_ODDITY * pv_chain_count_oddities (chain, devices);
}

/* The nodes that belong to no layer count as one more. */
static double
find_heaviest_layer (const PvChain *chain, const PvPrediction *prediction)
{
  const PvWorkload *workload = prediction->workload;
  const PvSimulation *simulation = prediction->simulation;
  g_autofree double *times = g_new0 (double, chain->n_links + 1);
  double heaviest = 0;

  for (guint task = 0; task < workload->n_tasks; task++)
    times[MIN (chain->links[workload->nodes[task]], chain->n_links)] +=
        workload->times[prediction->schedule->devices[task]][task];
  for (guint i = 0; i < simulation->n_transfers; i++)
    {
      const PvTimedTransfer *transfer = &simulation->transfers[i];

      times[MIN (chain->links[workload->nodes[transfer->task]], chain->n_links)] +=
          transfer->end - transfer->start;
    }
  for (guint link = 0; link <= chain->n_links; link++)
    heaviest = MAX (heaviest, times[link]);
  return heaviest;
}

/* What @pins do. They are borrowed, and the result has none if the framework cannot place the graph with
 * them. */
static Candidate
judge (const Ranking *self, GArray *pins)
{
  g_autoptr (PvDocument) document = pv_study_add_pins (self->study, pins);
  g_autoptr (PvStudy) pinned = pv_study_update (self->study, document);
  const PvPlacement *placement = pv_placement_get_original (pinned->placement);
  const PvPrediction *prediction = pv_study_get_prediction (pinned);

  if (!prediction || placement->errors->len > 0)
    return (Candidate){ 0 };

  return (Candidate){
    .pins = pins,
    .n_broken = pv_chain_count_broken (self->chain, placement),
    .is_allowed = pv_pin_space_allows_all (self->chain->space, placement),
    .overflow = prediction->schedule->overflow,
    .makespan = prediction->schedule->makespan,
    .heaviest = find_heaviest_layer (self->chain, prediction),
    .cost = prediction->schedule->makespan * (pins->len > 0 ? find_surcharge (self, placement) : 1),
  };
}

static void
offer (Ranking *self, Candidate candidate)
{
  Candidate *holder;

  if (!candidate.pins || candidate.makespan > self->slowest
      || (!candidate.is_allowed && candidate.pins->len > 0))
    return;
  holder = candidate.pins->len <= self->max_pins ? &self->best : &self->best_with_more;
  if (!is_better (&candidate, holder))
    return;

  g_clear_pointer (&holder->pins, g_array_unref);
  *holder = candidate;
  g_array_ref (holder->pins);
}

static void
enter_rules (Ranking *self)
{
  g_autoptr (GArray) none = g_array_new (FALSE, FALSE, sizeof (PvPin));

  offer (self, judge (self, none));
  if (self->best.is_allowed && self->best.overflow == 0)
    self->slowest = self->best.makespan;
}

/* Whole layers are told by their names, so it does not matter how many pins they take. */
static void
enter_layers (Ranking *self, PvBudget *budget)
{
  g_autoptr (GPtrArray) splits = pv_search_layers (self->chain, budget, SHARE_OF_LAYER_SEARCH);

  for (guint i = 0; i < splits->len && !budget->is_cancelled; i++)
    {
      const guint8 *devices = g_bytes_get_data (splits->pdata[i], NULL);
      g_autoptr (GArray) pins = pv_chain_list_pins (self->chain, devices);

      offer (self, judge (self, pins));
    }
}

/* Takes @taken, pins that were found with no regard to layers. */
static void
enter_loose_pins (Ranking *self, GArray *taken)
{
  g_autoptr (GArray) pins = taken;
  Candidate candidate = judge (self, pins);
  gboolean is_past_default = self->max_pins == PV_NONE && pins->len > PV_DEFAULT_MAX_PINS;

  /* Where nothing fits, a plain split shows best how far off it is. */
  if (candidate.overflow > 0 && candidate.n_broken > 0 && self->best.pins && self->best.pins->len > 0)
    return;

  candidate.cost *= 1 + (is_past_default ? PRICE_OF_PIN_PAST_DEFAULT : PV_PRICE_OF_PIN) * pins->len;
  candidate.cost /= pow (1 - PV_PRICE_OF_ODDITY, candidate.n_broken);
  offer (self, candidate);
}

static void
break_layers (Ranking *self, PvBudget *budget)
{
  const PvPinSpace *space = self->chain->space;
  guint max_pins = self->max_pins == PV_NONE ? PV_DEFAULT_MAX_PINS : self->max_pins;
  g_autoptr (PvGroups) groups = NULL;
  g_autoptr (PvSchedule) listed = NULL;

  enter_loose_pins (self, pv_search_pins (space, max_pins, budget, 1 - SHARE_OF_LAYER_SEARCH));
  if (budget->is_cancelled)
    return;

  groups =
      pv_groups_new (pv_study_get_workload (space->study), space->study->placement->groups, space->allowed);
  listed = pv_schedule_by_best_rule (groups, FALSE);
  enter_loose_pins (self, pv_pin_space_cover (space, listed));
}

/* To share a layer between two devices gains at most half of its time. */
static gboolean
may_gain_by_breaking (const Candidate *best)
{
  return !best->is_allowed || best->overflow > 0 || best->heaviest / 2 >= PV_PRICE_OF_ODDITY * best->makespan;
}

/* The last resort, which takes one pin. */
static void
enter_single_devices (Ranking *self)
{
  const PvPinSpace *space = self->chain->space;

  for (guint label = 1; label <= space->n_exact; label++)
    {
      GArray *pins = g_array_new (FALSE, FALSE, sizeof (PvPin));
      PvPin pin = { .scope = "", .spec = space->specs->pdata[label] };

      enter_loose_pins (self, g_array_append_val (pins, pin));
    }
}

PvPinChoice
pv_choose_pins_for_graph (PvStudy *study, const PvPinSpace *space, const PvPlacerOptions *options,
                          gboolean breaks_layers, PvProgressSink *progress)
{
  PvWorkload *workload = pv_study_get_workload (study);
  g_autoptr (PvChain) chain = pv_chain_new (space, workload);
  PvBudget budget = pv_placer_options_get_budget (options, workload->n_tasks, progress);
  Ranking ranking = { .study = study, .chain = chain, .max_pins = options->max_pins, .slowest = HUGE_VAL };
  PvPinChoice choice = { 0 };

  budget.total *= 2;
  enter_rules (&ranking);
  enter_layers (&ranking, &budget);
  if (breaks_layers && may_gain_by_breaking (&ranking.best) && !budget.is_cancelled)
    break_layers (&ranking, &budget);
  if (ranking.best.overflow > 0 && !budget.is_cancelled)
    enter_single_devices (&ranking);

  choice.pins = ranking.best.pins;
  pv_pin_space_prune (space, choice.pins);
  if (!ranking.best_with_more.pins)
    return choice;

  if (is_better (&ranking.best_with_more, &ranking.best))
    {
      choice.n_more_pins = ranking.best_with_more.pins->len;
      choice.makespan_with_more = ranking.best_with_more.makespan;
    }
  g_array_unref (ranking.best_with_more.pins);
  return choice;
}
