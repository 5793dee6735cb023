/* Simulated annealing. A trial replays the order only from where its move begins, and past the move's end
 * gives up as soon as what is known of the rest makes it too slow. */
#include <math.h>
#include <string.h>

#include "core/cost/pv-annealer-private.h"

/* The positions in the order from one checkpoint to the next. */
#define STRIDE 32

/* To fit is worth far more than any time: the overflow at the start costs this many makespans. */
#define COST_OF_OVERFLOW 1e4

/* The share of the time of all copies that is added to the makespan. It only points the way, where two
 * schedules are as fast. */
#define WEIGHT_OF_COPYING 0.003

/* The temperatures are fractions of the makespan. */
static const struct
{
  double share;
  double hot;
  double cold;
} phases[] = {
  { .share = 0.8, .hot = 1e-2, .cold = 2e-5 },
  { .share = 0.2, .hot = 1e-4, .cold = 3e-6 },
};

/* In passes over all tasks. */
#define WORK_OF_STAGE 25
#define WORK_BETWEEN_PATHS 30

/* A task whose tail is only copied is this many times less work than one that is simulated. */
#define COPIED_TAILS_PER_TASK 4.0

typedef struct
{
  PvAnnealer annealer;
  PvSchedule *best;
  double overflow_weight;
  double *trial_checkpoints;

  /* Of the schedule without the move on trial. */
  double cost;
  double *ends;
  double *tails;       /* by task: the longest path from its start to the end */
  double *checkpoints; /* for every STRIDE positions: when each device is free */
} Search;

static double
get_surcharge (const Search *self)
{
  return WEIGHT_OF_COPYING * self->annealer.copying
         + self->overflow_weight * self->annealer.schedule->overflow;
}

/* Those after position @last are up to date. */
static void
find_tails (Search *self, guint last)
{
  const PvSchedule *schedule = self->annealer.schedule;
  const PvWorkload *workload = schedule->workload;
  double next[PV_MAX_SEARCH_DEVICES];

  memset (next, 0, workload->n_devices * sizeof (double));
  for (guint at = workload->n_tasks - 1; at > last; at--)
    next[schedule->devices[schedule->order[at]]] = self->tails[schedule->order[at]];
  for (guint at = last + 1; at-- > self->annealer.n_idle;)
    {
      guint task = schedule->order[at];
      guint device = schedule->devices[task];
      const guint8 *routes = pv_workload_get_routes (workload, device);
      double tail = next[device];

      PV_FOR_EACH_WAIT (output, workload->outputs, task)
        {
          double via = self->tails[output->task] + output->delay[routes[schedule->devices[output->task]]];

          tail = MAX (tail, via);
        }
      tail += workload->times[device][task];
      self->tails[task] = tail;
      next[device] = tail;
    }
  self->annealer.budget->spent += last + (workload->n_tasks - last) / COPIED_TAILS_PER_TASK;
}

/* Replays from position @first, a multiple of STRIDE, and returns the next position. The makespan is infinite
 * if it gives up on seeing that it would pass @limit. */
static guint
replay_within (Search *self, guint first, double limit)
{
  PvSchedule *schedule = self->annealer.schedule;
  guint n_tasks = schedule->workload->n_tasks;
  guint last = self->annealer.last;
  gsize n_devices = schedule->workload->n_devices;
  double free_at[PV_MAX_SEARCH_DEVICES];

  schedule->makespan = HUGE_VAL;
  memcpy (free_at, &self->checkpoints[first / STRIDE * n_devices], n_devices * sizeof (double));
  for (guint at = first; at < n_tasks; at++)
    {
      guint task = schedule->order[at];
      double start;

      if (at % STRIDE == 0)
        memcpy (&self->trial_checkpoints[at / STRIDE * n_devices], free_at, n_devices * sizeof (double));
      start = pv_schedule_run_task (schedule, task, free_at);
      if (start + self->tails[task] > limit && at > last)
        return at + 1;
    }

  schedule->makespan = 0;
  for (guint device = 0; device < n_devices; device++)
    schedule->makespan = MAX (schedule->makespan, free_at[device]);
  return n_tasks;
}

static void
keep_replay (Search *self, guint first)
{
  PvSchedule *schedule = self->annealer.schedule;
  gsize n_tasks = schedule->workload->n_tasks;
  gsize n_devices = schedule->workload->n_devices;
  gsize skipped = first / STRIDE * n_devices;

  memcpy (self->ends, schedule->ends, n_tasks * sizeof (double));
  memcpy (self->checkpoints + skipped, self->trial_checkpoints + skipped,
          ((n_tasks / STRIDE + 1) * n_devices - skipped) * sizeof (double));
  find_tails (self, self->annealer.last);
  self->cost = schedule->makespan + get_surcharge (self);
}

static void
offer (Search *self)
{
  if (pv_schedule_is_better (self->annealer.schedule, self->best))
    pv_schedule_assign (self->best, self->annealer.schedule);
}

/* Leaves the times of the tasks as they were, unless the move on trial is good enough to keep. */
static gboolean
judge_move (Search *self, double allowance)
{
  PvSchedule *schedule = self->annealer.schedule;
  double overflow = schedule->overflow;
  guint first = self->annealer.first / STRIDE * STRIDE;
  double limit;
  guint end;

  schedule->overflow = pv_workload_get_overflow (schedule->workload, schedule->used);
  limit = self->cost + allowance - get_surcharge (self);
  if (schedule->overflow > overflow || limit < 0)
    return FALSE;

  end = replay_within (self, first, limit);
  self->annealer.budget->spent += end - first;
  if (schedule->makespan <= limit)
    {
      keep_replay (self, first);
      return TRUE;
    }
  for (guint at = first; at < end; at++)
    schedule->ends[schedule->order[at]] = self->ends[schedule->order[at]];
  return FALSE;
}

static void
try_move (Search *self, double allowance)
{
  PvAnnealer *annealer = &self->annealer;
  PvSchedule *schedule = annealer->schedule;
  double makespan = schedule->makespan;
  double overflow = schedule->overflow;
  double copying = annealer->copying;

  if (pv_annealer_move (annealer) && judge_move (self, allowance))
    {
      pv_annealer_keep_move (annealer);
      if (annealer->reorders)
        offer (self);
      return;
    }
  pv_annealer_undo_move (annealer);
  schedule->makespan = makespan;
  schedule->overflow = overflow;
  annealer->copying = copying;
}

/* Takes @keys, sorts the order by them, and works out all that follows from that. */
static void
arrange (Search *self, double *keys)
{
  PvAnnealer *annealer = &self->annealer;
  guint n_tasks = annealer->workload->n_tasks;

  annealer->n_idle = 0;
  for (guint task = 0; task < n_tasks; task++)
    if (pv_groups_is_idle (annealer->groups, task))
      {
        keys[task] = -HUGE_VAL;
        annealer->n_idle++;
      }
  pv_schedule_sort (annealer->schedule, keys);
  g_free (keys);

  for (guint at = 0; at < n_tasks; at++)
    annealer->positions[annealer->schedule->order[at]] = at;
  annealer->copying = pv_schedule_sum_copying (annealer->schedule);
  annealer->last = n_tasks - 1;
  replay_within (self, 0, HUGE_VAL);
  keep_replay (self, 0);
}

/* Tasks that run at about the same time come to lie together in the order, by their earliest or their latest
 * start. That changes no time, but it does change what a move can do. */
static void
begin_stage (Search *self)
{
  PvAnnealer *annealer = &self->annealer;
  guint n_tasks = annealer->workload->n_tasks;

  if (!annealer->reorders)
    {
      pv_schedule_dispatch (annealer->schedule, NULL, NULL);
      offer (self);
    }
  arrange (self, pv_schedule_dup_starts (annealer->schedule));
  if (annealer->reorders && pv_budget_toss_coin (annealer->budget))
    {
      double *latest = g_new (double, n_tasks);

      for (guint task = 0; task < n_tasks; task++)
        latest[task] = -self->tails[task];
      arrange (self, latest);
    }
  annealer->budget->spent += (double) WORK_OF_STAGE * n_tasks;
}

static void
anneal (Search *self, PvCooling cooling)
{
  PvAnnealer *annealer = &self->annealer;
  double path_due = 0;

  while (pv_cooling_next_stage (&cooling))
    {
      begin_stage (self);
      while (pv_cooling_has_work (&cooling))
        {
          if (annealer->budget->spent >= path_due)
            {
              annealer->n_critical = pv_schedule_find_critical_path (annealer->schedule, annealer->critical);
              annealer->budget->spent += annealer->workload->n_tasks;
              path_due = annealer->budget->spent + (double) WORK_BETWEEN_PATHS * annealer->workload->n_tasks;
            }
          try_move (self, pv_cooling_draw_allowance (&cooling) * self->best->makespan);
        }
    }
  begin_stage (self);
}

PvSchedule *
pv_search (const PvGroups *groups, const PvSchedule *start, gboolean reorders, PvBudget *budget, double share)
{
  const PvWorkload *workload = groups->workload;
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  g_autoptr (PvSchedule) schedule = pv_schedule_copy (start);
  gsize n = workload->n_tasks;
  gsize n_checkpoints = (n / STRIDE + 1) * workload->n_devices;
  PvAnnealer annealer = {
    .groups = groups,
    .workload = workload,
    .budget = budget,
    .reorders = reorders,
    .schedule = schedule,
    .positions = pv_arena_new0 (arena, guint, n),
    .critical = pv_arena_new0 (arena, guint, n),
    .shifts = pv_arena_new0 (arena, PvShift, groups->n),
    .is_shifted = pv_arena_new0 (arena, guint8, groups->n),
    .old_order = pv_arena_new0 (arena, guint, n),
    .dragged = pv_arena_new0 (arena, guint, n),
    .is_dragged = pv_arena_new0 (arena, guint8, n),
  };
  Search self = {
    .annealer = annealer,
    .best = pv_schedule_copy (start),
    .overflow_weight = start->overflow > 0 ? COST_OF_OVERFLOW * (start->makespan + 1) / start->overflow : 0,
    .trial_checkpoints = pv_arena_new0 (arena, double, n_checkpoints),
    .ends = pv_arena_new0 (arena, double, n),
    .tails = pv_arena_new0 (arena, double, n),
    .checkpoints = pv_arena_new0 (arena, double, n_checkpoints),
  };

  for (guint i = 0; i < G_N_ELEMENTS (phases) && n > 0; i++)
    {
      pv_schedule_assign (schedule, self.best);
      anneal (&self, pv_cooling_new (budget, share * phases[i].share, phases[i].hot, phases[i].cold));
    }
  return self.best;
}
