#include "core/advice/pv-layer-search.h"

#include "core/advice/pv-cuts.h"

/* The cuts are found without the tensors that a stretch receives, so they are also found with this margin. */
#define CAUTIOUS_SHARE_OF_MEMORY 0.85

/* A split that lacks more than this share of a GPU's memory is not mended by moving its cuts. */
#define MENDABLE_SHARE_OF_MEMORY 0.5

#define MAX_POLISHED 3
#define MAX_RESULTS 4
#define MAX_PASSES 6

/* A cut is tried at each of the nearest places, and at a few of those further off. */
#define NEAR 12
#define MAX_FAR_PLACES 16

/* A smaller gain is not worth a less even split. */
#define LEAST_GAIN 1e-4

/* Fractions of the makespan. */
#define HOT 0.02
#define COLD 0.001

/* In tasks simulated, for each task. */
#define WORK_OF_JUDGING 14.0

/* Annealing ends after this many trials for each link and device, however much of the budget is left. */
#define TRIALS_FOR_EACH_CHOICE 12.0

typedef struct
{
  guint8 *devices; /* by link */
  double overflow;
  double cost;
} Split;

typedef struct
{
  PvChain *chain;
  PvSchedule *schedule;
  PvBudget *budget;
  gboolean wants_only_fit;
} Search;

static void
clear_split (gpointer split)
{
  g_free (((Split *) split)->devices);
}

/* The result borrows @devices. */
static Split
judge (Search *self, guint8 *devices)
{
  double price = PV_PRICE_OF_ODDITY * pv_chain_count_oddities (self->chain, devices);

  pv_chain_judge (self->chain, devices, self->schedule);
  self->budget->spent += WORK_OF_JUDGING * self->chain->workload->n_tasks;
  return (Split){ .devices = devices,
                  .overflow = self->schedule->overflow,
                  .cost = self->schedule->makespan * (1 + price) };
}

static gboolean
is_better (const Split *a, const Split *b, double least_gain)
{
  if (a->overflow != b->overflow)
    return a->overflow < b->overflow;
  return a->cost < b->cost * (1 - least_gain);
}

static int
compare_splits (gconstpointer a, gconstpointer b)
{
  return is_better (b, a, 0) - is_better (a, b, 0);
}

static void
assign (const Search *self, Split *split, const Split *other)
{
  memcpy (split->devices, other->devices, self->chain->n_links);
  split->overflow = other->overflow;
  split->cost = other->cost;
}

static gboolean
is_done (const Search *self, const Split *split)
{
  if (self->budget->watch && g_cancellable_is_cancelled (self->budget->watch->cancellable))
    return TRUE;
  return self->wants_only_fit && split->overflow == 0;
}

static gboolean
nearly_fits (const Search *self, const Split *split)
{
  double largest = 0;

  PV_FOR_EACH_DEVICE (gpu, self->chain->gpus)
    largest = MAX (largest, self->chain->workload->capacities[gpu]);
  return split->overflow <= MENDABLE_SHARE_OF_MEMORY * largest;
}

/* Tries the cut before the link @cut at other places between its neighbours. Returns whether it has moved. */
static gboolean
move_cut (Search *self, Split *split, guint cut)
{
  guint n_links = self->chain->n_links;
  g_autofree guint8 *trial = g_memdup2 (split->devices, n_links);
  guint8 before = trial[cut - 1];
  guint8 after = trial[cut];
  guint first = cut - 1;
  guint end = cut + 1;
  gboolean has_moved = FALSE;

  while (first > 0 && trial[first - 1] == before)
    first--;
  while (end < n_links && trial[end] == after)
    end++;

  for (guint place = first + 1; place < end && !is_done (self, split); place++)
    {
      gboolean is_near = place + NEAR >= cut && place <= cut + NEAR;
      Split judged;

      if (place == cut || (!is_near && (place - first) % ((end - first) / MAX_FAR_PLACES + 1) != 0))
        continue;
      memset (trial + first, before, place - first);
      memset (trial + place, after, end - place);
      judged = judge (self, trial);
      if (is_better (&judged, split, LEAST_GAIN))
        {
          assign (self, split, &judged);
          has_moved = TRUE;
        }
    }
  return has_moved;
}

/* The simulation knows of what the cuts were found without: devices that work at once, and received tensors.
 */
static void
polish (Search *self, Split *split, double limit)
{
  gboolean has_moved = TRUE;

  for (guint pass = 0; pass < MAX_PASSES && has_moved; pass++)
    {
      has_moved = FALSE;
      for (guint cut = 1; cut < self->chain->n_links && self->budget->spent < limit; cut++)
        if (split->devices[cut] != split->devices[cut - 1])
          has_moved |= move_cut (self, split, cut);
    }
}

static guint
draw_device (const Search *self)
{
  PvDeviceSet usable = self->chain->space->usable;

  for (;;)
    {
      guint device = pv_budget_draw (self->budget, self->chain->workload->n_devices);

      if (usable & PV_DEVICE_BIT (device))
        return device;
    }
}

static void
move_some_links (Search *self, guint8 *devices)
{
  guint first = pv_budget_draw (self->budget, self->chain->n_links);
  guint n_moved = pv_budget_draw_size (self->budget, self->chain->n_links - first);

  memset (devices + first, (int) draw_device (self), n_moved);
}

/* Branches that can run side by side, such as the two towers of a model, need not follow each other in the
 * chain. */
static void
anneal (Search *self, Split *best, double most_work)
{
  guint n_links = self->chain->n_links;
  double n_trials = TRIALS_FOR_EACH_CHOICE * n_links * self->chain->workload->n_devices;
  double work = fmin (most_work, n_trials * WORK_OF_JUDGING * self->chain->workload->n_tasks);
  PvCooling cooling = pv_cooling_new (self->budget, work / self->budget->total, HOT, COLD);
  g_autofree guint8 *of_current = g_new (guint8, n_links);
  g_autofree guint8 *of_trial = g_new (guint8, n_links);
  Split current = { .devices = of_current };

  assign (self, &current, best);
  while (pv_cooling_next_stage (&cooling))
    while (pv_cooling_has_work (&cooling))
      {
        Split trial;

        memcpy (of_trial, of_current, n_links);
        move_some_links (self, of_trial);
        trial = judge (self, of_trial);
        if (is_better (&trial, &current, -pv_cooling_draw_allowance (&cooling)))
          assign (self, &current, &trial);
        if (trial.overflow == 0 && is_better (&trial, best, PV_PRICE_OF_ODDITY))
          assign (self, best, &trial);
      }
}

/* A new array of Split, the best first, from @cuts, an array of GBytes. */
static GArray *
judge_cuts (Search *self, const GPtrArray *cuts)
{
  GArray *splits = g_array_new (FALSE, FALSE, sizeof (Split));

  g_array_set_clear_func (splits, clear_split);
  for (guint i = 0; i < cuts->len; i++)
    {
      Split split = judge (self, g_memdup2 (g_bytes_get_data (cuts->pdata[i], NULL), self->chain->n_links));

      g_array_append_val (splits, split);
    }
  g_array_sort (splits, compare_splits);
  return splits;
}

static GPtrArray *
new_list_of_bytes (void)
{
  return g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);
}

static GPtrArray *
list_best (const Search *self, const GArray *splits)
{
  GPtrArray *best = new_list_of_bytes ();

  for (guint i = 0; i < splits->len && best->len < MAX_RESULTS; i++)
    {
      g_autoptr (GBytes) devices =
          g_bytes_new (g_array_index (splits, Split, i).devices, self->chain->n_links);

      if (!g_ptr_array_find_with_equal_func (best, devices, g_bytes_equal, NULL))
        g_ptr_array_add (best, g_steal_pointer (&devices));
    }
  return best;
}

/* Polishes the best few, and the best few of those that nearly fit, which may spare a slow CPU. */
static void
polish_best (Search *self, GArray *splits, double limit)
{
  guint n_that_fit = 0;
  guint n_that_overflow = 0;

  for (guint i = 0; i < splits->len; i++)
    {
      Split *split = &g_array_index (splits, Split, i);
      guint *n_polished = split->overflow == 0 ? &n_that_fit : &n_that_overflow;

      if (*n_polished == MAX_POLISHED || !nearly_fits (self, split))
        continue;
      polish (self, split, limit);
      (*n_polished)++;
    }
  g_array_sort (splits, compare_splits);
}

GPtrArray *
pv_search_layers (PvChain *chain, PvBudget *budget, double share)
{
  double limit = budget->spent + share * budget->total;
  g_autoptr (PvSchedule) schedule = pv_schedule_new (chain->workload);
  g_autoptr (PvStretches) stretches = NULL;
  g_autoptr (GPtrArray) cuts = new_list_of_bytes ();
  g_autoptr (GArray) splits = NULL;
  Search self = { .chain = chain, .schedule = schedule, .budget = budget };

  if (chain->n_links == 0)
    return g_steal_pointer (&cuts);

  stretches = pv_stretches_new (chain);
  pv_cuts_find (stretches, PV_CUTS_FASTEST, 1, cuts);
  pv_cuts_find (stretches, PV_CUTS_FASTEST, CAUTIOUS_SHARE_OF_MEMORY, cuts);
  pv_cuts_find (stretches, PV_CUTS_ROOMIEST, 1, cuts);
  splits = judge_cuts (&self, cuts);
  polish_best (&self, splits, limit);
  if (splits->len > 0 && budget->spent < limit)
    anneal (&self, &g_array_index (splits, Split, 0), limit - budget->spent);
  return list_best (&self, splits);
}

gboolean
pv_chain_fits_on_gpus (PvChain *chain)
{
  g_autoptr (PvSchedule) schedule = pv_schedule_new (chain->workload);
  g_autoptr (PvStretches) stretches = NULL;
  g_autoptr (GPtrArray) cuts = new_list_of_bytes ();
  g_autoptr (GArray) splits = NULL;
  PvBudget budget = { 0 };
  Search self = { .chain = chain, .schedule = schedule, .budget = &budget, .wants_only_fit = TRUE };
  Split *roomiest;

  if (chain->n_links == 0)
    return FALSE;

  stretches = pv_stretches_new (chain);
  pv_cuts_find (stretches, PV_CUTS_ROOMIEST, 1, cuts);
  splits = judge_cuts (&self, cuts);
  if (splits->len == 0)
    return FALSE;

  roomiest = &g_array_index (splits, Split, 0);
  if (nearly_fits (&self, roomiest))
    polish (&self, roomiest, HUGE_VAL);
  return roomiest->overflow == 0;
}
