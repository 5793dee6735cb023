#include "core/cost/pv-list-schedulers.h"

#include <math.h>
#include <string.h>

#include "core/cost/pv-judge.h"

/* Beyond this, the rules that take quadratic time are left out. */
#define MAX_TASKS_FOR_SLOW_RULES 6000

#define MAX_GREEDY_ROUNDS 8

typedef struct
{
  const PvGroups *groups;
  const PvWorkload *workload;
  PvSchedule *schedule;
  gboolean defers; /* a source that takes no time waits for its first reader, and goes with that */
  guint *homes;    /* by group: 1 + its device, or 0 */
  double used[PV_MAX_SEARCH_DEVICES];
} Builder;

static Builder
start_building (const PvGroups *groups, gboolean defers)
{
  return (Builder){
    .groups = groups,
    .workload = groups->workload,
    .schedule = pv_schedule_new (groups->workload),
    .defers = defers,
    .homes = g_new0 (guint, groups->n + 1),
  };
}

/* The device of the task's group; PV_NONE until it has one. */
static guint
get_home (const Builder *self, guint task)
{
  return self->homes[self->groups->by_task[task]] - 1;
}

static gboolean
is_deferred (const Builder *self, guint task)
{
  return self->defers && pv_groups_is_idle (self->groups, task)
         && pv_waits_count (self->workload->outputs, task) > 0;
}

/* Whether an input of @task is a source that is still waiting, and would go along to @device. */
static gboolean
goes_along (const Builder *self, guint input, guint task, guint device)
{
  return get_home (self, input) == PV_NONE && self->groups->by_task[input] != self->groups->by_task[task]
         && (pv_groups_get_of (self->groups, input)->allowed & PV_DEVICE_BIT (device));
}

static double
measure_excess (const Builder *self, guint task, guint device)
{
  double needed = get_home (self, task) == PV_NONE ? pv_groups_get_of (self->groups, task)->memory : 0;

  PV_FOR_EACH_WAIT (input, self->workload->inputs, task)
    if (goes_along (self, input->task, task, device))
      needed += pv_groups_get_of (self->groups, input->task)->memory;
  return MAX (self->used[device] + needed - self->workload->capacities[device], 0);
}

/* Of the devices that a task may go to, those that it overflows least. */
static PvDeviceSet
find_candidates (const Builder *self, guint task)
{
  PvDeviceSet candidates = 0;
  double least = INFINITY;

  if (get_home (self, task) != PV_NONE)
    return PV_DEVICE_BIT (get_home (self, task));
  PV_FOR_EACH_DEVICE (device, pv_groups_get_of (self->groups, task)->allowed)
    {
      double excess = measure_excess (self, task, device);

      if (excess < least)
        {
          least = excess;
          candidates = 0;
        }
      if (excess == least)
        candidates |= PV_DEVICE_BIT (device);
    }
  return candidates;
}

static guint
get_first (PvDeviceSet set)
{
  return (guint) __builtin_ctzll (set);
}

static void
settle (Builder *self, guint task, guint device)
{
  const PvGroup *group = pv_groups_get_of (self->groups, task);

  if (get_home (self, task) != PV_NONE)
    return;
  self->homes[self->groups->by_task[task]] = device + 1;
  self->used[device] += group->memory;
  for (guint i = 0; i < group->n_tasks; i++)
    self->schedule->devices[group->tasks[i]] = device;
}

/* The inputs that were deferred go along, if they may. */
static void
place (Builder *self, guint task, guint device)
{
  settle (self, task, device);
  PV_FOR_EACH_WAIT (input, self->workload->inputs, task)
    {
      PvDeviceSet candidates = find_candidates (self, input->task);

      settle (self, input->task, candidates & PV_DEVICE_BIT (device) ? device : get_first (candidates));
    }
}

static double
get_arrival (const Builder *self, guint task, guint device)
{
  const guint8 *routes = pv_workload_get_routes (self->workload, device);
  double latest = 0;

  PV_FOR_EACH_WAIT (input, self->workload->inputs, task)
    if (get_home (self, input->task) != PV_NONE)
      latest = fmax (latest,
                     self->schedule->ends[input->task] + input->delay[routes[get_home (self, input->task)]]);
  return latest;
}

/* What was deferred costs nothing at the very start, and there it is never late. */
static PvSchedule *
finish_building (Builder *self)
{
  g_autofree double *keys = g_new (double, self->workload->n_tasks + 1);

  for (guint task = 0; task < self->workload->n_tasks; task++)
    keys[task] = !is_deferred (self, task);
  pv_schedule_sort (self->schedule, keys);
  pv_schedule_replay (self->schedule);
  g_free (self->homes);
  return self->schedule;
}

static guint
choose_earliest_end (const PvSchedule *schedule, guint task, const double *free_at, gpointer data)
{
  Builder *self = data;
  PvDeviceSet candidates = find_candidates (self, task);
  guint best = get_first (candidates);
  double earliest = INFINITY;

  if (is_deferred (self, task))
    return best;
  PV_FOR_EACH_DEVICE (device, candidates)
    {
      double end =
          fmax (get_arrival (self, task, device), free_at[device]) + self->workload->times[device][task];

      if (end < earliest)
        {
          earliest = end;
          best = device;
        }
    }
  place (self, task, best);
  return best;
}

/* @reserved has the bytes to leave free on each device, and may be NULL. */
static PvSchedule *
take_as_ready (const PvGroups *groups, gboolean defers, const double *reserved)
{
  Builder self = start_building (groups, defers);

  if (reserved)
    memcpy (self.used, reserved, sizeof self.used);
  pv_schedule_dispatch (self.schedule, choose_earliest_end, &self);
  return finish_building (&self);
}

/* A builder does not see the copies that a device receives. So a device that turns out to overflow keeps ever
 * more free in the next rounds. */
PvSchedule *
pv_schedule_greedily (const PvGroups *groups)
{
  const PvWorkload *workload = groups->workload;
  double reserved[PV_MAX_SEARCH_DEVICES] = { 0 };
  g_autoptr (PvJudge) judge = NULL;

  if (workload->is_given)
    return take_as_ready (groups, FALSE, NULL);

  judge = pv_judge_new (workload);
  for (guint round = 1;; round++)
    {
      g_autoptr (PvSchedule) schedule = take_as_ready (groups, FALSE, reserved);

      pv_judge_dispatch (judge, schedule);
      if (schedule->overflow == 0 || round == MAX_GREEDY_ROUNDS)
        return g_steal_pointer (&schedule);
      for (guint device = 0; device < workload->n_devices; device++)
        reserved[device] += round * MAX (schedule->used[device] - workload->capacities[device], 0);
    }
}

/* Each task comes straight after the last of its inputs that nothing earlier needs. */
static void
order_depth_first (PvSchedule *schedule)
{
  const PvWorkload *workload = schedule->workload;
  g_autofree guint *next = g_memdup2 (workload->inputs.first, (workload->n_tasks + 1) * sizeof (guint));
  g_autofree guint *stack = g_new (guint, workload->n_tasks + 1);
  g_autofree guint8 *is_seen = g_new0 (guint8, workload->n_tasks + 1);
  guint n_ordered = 0;

  for (guint sink = 0; sink < workload->n_tasks; sink++)
    {
      guint depth = 0;

      if (pv_waits_count (workload->outputs, sink) > 0)
        continue;

      stack[depth++] = sink;
      while (depth > 0)
        {
          guint task = stack[depth - 1];
          guint input;

          if (next[task] == workload->inputs.first[task + 1])
            {
              schedule->order[n_ordered++] = task;
              depth--;
              continue;
            }

          input = workload->inputs.items[next[task]++].task;
          if (!is_seen[input])
            {
              is_seen[input] = TRUE;
              stack[depth++] = input;
            }
        }
    }
}

static PvDeviceSet
list_gpus (const PvMachine *machine)
{
  PvDeviceSet gpus = 0;

  for (guint device = 0; device < machine->n_devices; device++)
    if (pv_device_is_gpu (&machine->devices[device]))
      gpus |= PV_DEVICE_BIT (device);
  return gpus;
}

static PvDeviceSet
prefer (PvDeviceSet candidates, PvDeviceSet liked)
{
  PvDeviceSet both = candidates & liked;

  return both != 0 ? both : candidates;
}

/* Fills the @liked devices one after another, and uses others only for what those cannot take. */
static PvSchedule *
fill (const PvGroups *groups, PvDeviceSet liked, gboolean defers)
{
  Builder self = start_building (groups, defers);
  PvDeviceSet unfilled = liked;

  order_depth_first (self.schedule);
  for (guint i = 0; i < self.workload->n_tasks; i++)
    {
      guint task = self.schedule->order[i];
      guint device = get_first (prefer (prefer (find_candidates (&self, task), liked), unfilled));

      if (is_deferred (&self, task))
        continue;

      /* A free group that has had to pass over the earlier devices shows that they are full. */
      if ((unfilled & PV_DEVICE_BIT (device)) && get_home (&self, task) == PV_NONE
          && (unfilled & ~pv_groups_get_of (groups, task)->allowed) == 0)
        unfilled &= ~(PV_DEVICE_BIT (device) - 1);
      place (&self, task, device);
    }
  return finish_building (&self);
}

typedef struct
{
  double start;
  double end;
} Interval;

/* The place in a device's @busy intervals of the first gap that takes @wanted, which is put off until then.
 */
static guint
find_gap (const GArray *busy, Interval *wanted)
{
  const Interval *intervals = (const Interval *) busy->data;
  double length = wanted->end - wanted->start;
  guint at = busy->len;

  while (at > 0 && intervals[at - 1].end > wanted->start)
    at--;
  for (; at < busy->len && intervals[at].start < wanted->end; at++)
    *wanted = (Interval){ intervals[at].end, intervals[at].end + length };
  return at;
}

/* Less than 0 by the length of the longest path from each task to the end, so that it sorts them. */
static double *
rank_upwards (const PvGroups *groups)
{
  const PvWorkload *workload = groups->workload;
  double *ranks = g_new0 (double, workload->n_tasks + 1);

  for (guint task = workload->n_tasks; task-- > 0;)
    {
      PV_FOR_EACH_WAIT (output, workload->outputs, task)
        ranks[task] = fmin (ranks[task], ranks[output->task] - output->delay[PV_ROUTE_PEER]);
      ranks[task] -= pv_groups_get_least_time (groups, task);
    }
  return ranks;
}

/* Returns the start. */
static double
insert_where_earliest (Builder *self, guint task, const GPtrArray *busy)
{
  PvDeviceSet candidates = find_candidates (self, task);
  Interval best = { .start = 0, .end = INFINITY };
  guint best_device = get_first (candidates);
  guint best_place = 0;

  PV_FOR_EACH_DEVICE (device, candidates)
    {
      double arrival = get_arrival (self, task, device);
      Interval slot = { arrival, arrival + self->workload->times[device][task] };
      guint at = find_gap (busy->pdata[device], &slot);

      if (slot.end < best.end)
        {
          best = slot;
          best_device = device;
          best_place = at;
        }
    }
  place (self, task, best_device);
  g_array_insert_val (busy->pdata[best_device], best_place, best);
  self->schedule->ends[task] = best.end;
  return best.start;
}

/* HEFT: the tasks with the most still to follow come first, and each takes the gap in which it ends earliest.
 */
static PvSchedule *
take_by_rank (const PvGroups *groups, gboolean defers)
{
  Builder self = start_building (groups, defers);
  g_autoptr (GPtrArray) busy = g_ptr_array_new_with_free_func ((GDestroyNotify) g_array_unref);
  g_autofree double *ranks = rank_upwards (groups);
  g_autofree double *starts = g_new0 (double, self.workload->n_tasks + 1);

  for (guint device = 0; device < self.workload->n_devices; device++)
    g_ptr_array_add (busy, g_array_new (FALSE, FALSE, sizeof (Interval)));
  pv_schedule_sort (self.schedule, ranks);
  for (guint i = 0; i < self.workload->n_tasks; i++)
    {
      guint task = self.schedule->order[i];

      if (!is_deferred (&self, task))
        starts[task] = insert_where_earliest (&self, task, busy);
    }
  pv_schedule_sort (self.schedule, self.schedule->ends);
  pv_schedule_sort (self.schedule, starts);
  return finish_building (&self);
}

/* The index among the @ready tasks of the one that can start first, and of those has the most to follow. */
static guint
find_earliest_start (const Builder *self, const GArray *ready, const double *ranks, PvDeviceSet liked,
                     const double *free_at, guint *best_device)
{
  double earliest = INFINITY;
  guint best = 0;

  for (guint i = 0; i < ready->len; i++)
    {
      guint task = g_array_index (ready, guint, i);
      PvDeviceSet candidates = prefer (find_candidates (self, task), liked);

      if (is_deferred (self, task))
        {
          *best_device = get_first (candidates);
          return i;
        }
      PV_FOR_EACH_DEVICE (device, candidates)
        {
          double start = fmax (get_arrival (self, task, device), free_at[device]);

          if (start < earliest
              || (start == earliest && ranks[task] < ranks[g_array_index (ready, guint, best)]))
            {
              earliest = start;
              best = i;
              *best_device = device;
            }
        }
    }
  return best;
}

/* Earliest task first: of all that are ready, the one that can start soonest on a GPU. */
static PvSchedule *
take_by_start (const PvGroups *groups, gboolean defers)
{
  Builder self = start_building (groups, defers);
  const PvWorkload *workload = self.workload;
  PvDeviceSet gpus = list_gpus (workload->machine);
  g_autoptr (GArray) ready = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autofree guint *n_awaited = g_new (guint, workload->n_tasks + 1);
  g_autofree double *ranks = rank_upwards (groups);
  double free_at[PV_MAX_SEARCH_DEVICES] = { 0 };

  for (guint task = 0; task < workload->n_tasks; task++)
    {
      n_awaited[task] = pv_waits_count (workload->inputs, task);
      if (n_awaited[task] == 0)
        g_array_append_val (ready, task);
    }
  for (guint i = 0; ready->len > 0; i++)
    {
      guint device = 0;
      guint at = find_earliest_start (&self, ready, ranks, gpus, free_at, &device);
      guint task = g_array_index (ready, guint, at);

      self.schedule->order[i] = task;
      g_array_remove_index (ready, at);
      if (!is_deferred (&self, task))
        {
          place (&self, task, device);
          pv_schedule_run_task (self.schedule, task, free_at);
        }
      PV_FOR_EACH_WAIT (output, workload->outputs, task)
        if (--n_awaited[output->task] == 0)
          g_array_append_vals (ready, &output->task, 1);
    }
  return finish_building (&self);
}

/* Takes @schedule. */
static void
keep_better (PvSchedule **best, PvSchedule *schedule, gboolean reorders)
{
  if (!reorders)
    pv_schedule_dispatch (schedule, NULL, NULL);
  if (*best && !pv_schedule_is_better (schedule, *best))
    {
      pv_schedule_free (schedule);
      return;
    }
  g_clear_pointer (best, pv_schedule_free);
  *best = schedule;
}

PvSchedule *
pv_schedule_by_best_rule (const PvGroups *groups, gboolean reorders)
{
  PvDeviceSet gpus = list_gpus (groups->workload->machine);
  PvSchedule *best = NULL;

  keep_better (&best, fill (groups, ~gpus, TRUE), reorders);
  for (gboolean defers = FALSE; defers <= TRUE; defers++)
    {
      keep_better (&best, fill (groups, gpus, defers), reorders);
      keep_better (&best, take_as_ready (groups, defers, NULL), reorders);
      if (groups->workload->n_tasks > MAX_TASKS_FOR_SLOW_RULES)
        continue;
      keep_better (&best, take_by_rank (groups, defers), reorders);
      keep_better (&best, take_by_start (groups, defers), reorders);
    }
  return best;
}
