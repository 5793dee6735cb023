#include "core/cost/pv-annealer-private.h"

/* Found by trial on public workloads, where none of them matters much. Chances are in percent. */
#define CHANCE_OF_CRITICAL_SEED 60
#define CHANCE_OF_NEAR_DEVICE 60
#define CHANCE_OF_REORDERING 30
#define CHANCE_OF_BRINGING_SOURCES 80
#define CHANCE_OF_CLUSTER 30 /* this and the next two are kinds of shift; the rest are exchanges */
#define CHANCE_OF_PATH 25
#define CHANCE_OF_RANGE 25
#define MAX_WALK 8
#define MAX_CLUSTER 31
#define MAX_EVICTIONS 12
#define MAX_SAMPLES 63
#define MAX_DRAGGED 64
#define MAX_DISTANCE 255

/* In tasks simulated, which is what the budget counts. */
#define WORK_OF_MOVE 30
#define WORK_OF_SHIFT 6
#define WORK_OF_PRICING 2 /* for each task */
#define WORK_OF_SAMPLE 2
#define WORK_OF_DRAGGING 2 /* for each position */

static guint
get_device (const PvAnnealer *self, guint group)
{
  return self->schedule->devices[self->groups->items[group].tasks[0]];
}

static void
touch (PvAnnealer *self, guint position)
{
  self->first = MIN (self->first, position);
  self->last = MAX (self->last, position);
}

static double
sum_delay_changes (const PvAnnealer *self, PvWaits waits, guint task, guint to)
{
  const guint *devices = self->schedule->devices;
  const guint8 *before = pv_workload_get_routes (self->workload, devices[task]);
  const guint8 *after = pv_workload_get_routes (self->workload, to);
  double change = 0;

  PV_FOR_EACH_WAIT (wait, waits, task)
    change += wait->delay[after[devices[wait->task]]] - wait->delay[before[devices[wait->task]]];
  return change;
}

static void
set_device (PvAnnealer *self, const PvGroup *group, guint to)
{
  PvSchedule *schedule = self->schedule;

  schedule->used[schedule->devices[group->tasks[0]]] -= group->memory;
  schedule->used[to] += group->memory;
  for (guint i = 0; i < group->n_tasks; i++)
    schedule->devices[group->tasks[i]] = to;
}

static void
shift (PvAnnealer *self, guint number, guint to)
{
  const PvWorkload *workload = self->workload;
  const PvGroup *group = &self->groups->items[number];
  guint from = get_device (self, number);

  if (self->is_shifted[number] || from == to || !(group->allowed & PV_DEVICE_BIT (to)))
    return;

  self->is_shifted[number] = TRUE;
  self->shifts[self->n_shifts++] = (PvShift){ .group = number, .from = from };
  for (guint i = 0; i < group->n_tasks; i++)
    {
      guint task = group->tasks[i];

      self->copying += sum_delay_changes (self, workload->inputs, task, to)
                       + sum_delay_changes (self, workload->outputs, task, to);
      self->schedule->devices[task] = to;
      if (self->positions[task] >= self->n_idle)
        touch (self, self->positions[task]);
      PV_FOR_EACH_WAIT (output, workload->outputs, task)
        touch (self, self->positions[output->task]);
    }
  self->schedule->used[from] -= group->memory;
  self->schedule->used[to] += group->memory;
  self->budget->spent += WORK_OF_SHIFT * group->n_tasks;
}

static guint
draw_task (const PvAnnealer *self)
{
  if (self->n_critical > 0 && pv_budget_draw_chance (self->budget, CHANCE_OF_CRITICAL_SEED))
    return self->critical[pv_budget_draw (self->budget, self->n_critical)];
  return pv_budget_draw (self->budget, self->workload->n_tasks);
}

/* The task itself, if it has none. */
static guint
draw_neighbour (const PvAnnealer *self, guint task, gboolean upstream, gboolean downstream)
{
  const PvWaits *in = &self->workload->inputs;
  const PvWaits *out = &self->workload->outputs;
  guint n_in = upstream ? pv_waits_count (*in, task) : 0;
  guint n_out = downstream ? pv_waits_count (*out, task) : 0;
  guint choice;

  if (n_in + n_out == 0)
    return task;
  choice = pv_budget_draw (self->budget, n_in + n_out);
  if (choice < n_in)
    return in->items[in->first[task] + choice].task;
  return out->items[out->first[task] + choice - n_in].task;
}

/* Another device: mostly one that is near in the graph. */
static guint
draw_device (const PvAnnealer *self, guint task)
{
  const guint *devices = self->schedule->devices;
  guint other;

  if (pv_budget_draw_chance (self->budget, CHANCE_OF_NEAR_DEVICE))
    {
      guint near = task;

      for (guint i = 0; i < MAX_WALK; i++)
        {
          near = draw_neighbour (self, near, TRUE, TRUE);
          if (devices[near] != devices[task])
            return devices[near];
        }
    }

  /* Any but its own. */
  other = pv_budget_draw (self->budget, self->workload->n_devices - 1);
  return other < devices[task] ? other : other + 1;
}

static void
shift_neighbours (PvAnnealer *self, PvWaits waits, guint task, guint from, guint to, guint limit)
{
  PV_FOR_EACH_WAIT (wait, waits, task)
    if (self->schedule->devices[wait->task] == from && self->n_shifts < limit)
      shift (self, self->groups->by_task[wait->task], to);
}

/* Grows from @seed along the edges, breadth first, over up to @size groups of its device. */
static void
shift_cluster (PvAnnealer *self, guint seed, guint to, guint size)
{
  guint from = self->schedule->devices[seed];
  guint next = self->n_shifts;
  guint limit = next + size;

  shift (self, self->groups->by_task[seed], to);
  for (; next < self->n_shifts && self->n_shifts < limit; next++)
    {
      const PvGroup *group = &self->groups->items[self->shifts[next].group];

      for (guint i = 0; i < group->n_tasks; i++)
        {
          shift_neighbours (self, self->workload->inputs, group->tasks[i], from, to, limit);
          shift_neighbours (self, self->workload->outputs, group->tasks[i], from, to, limit);
        }
    }
}

/* Follows one path from @seed, up or down, for as long as that stays on its device. */
static void
shift_path (PvAnnealer *self, guint seed, guint to, guint length)
{
  gboolean upstream = pv_budget_toss_coin (self->budget);
  guint from = self->schedule->devices[seed];
  guint task = seed;

  for (guint i = 0; i < length; i++)
    {
      guint group = self->groups->by_task[task];

      if (self->schedule->devices[task] != from && !self->is_shifted[group])
        return;
      shift (self, group, to);
      task = draw_neighbour (self, task, upstream, !upstream);
    }
}

/* Of a stretch of the order that begins or ends at @seed, the tasks on its device. Those on @to may come in
 * exchange. */
static void
shift_range (PvAnnealer *self, guint seed, guint to, guint length, gboolean exchanges)
{
  guint from = self->schedule->devices[seed];
  guint first = self->positions[seed];

  if (pv_budget_toss_coin (self->budget))
    first -= MIN (first, length - 1);
  for (guint at = first; at < MIN (first + length, self->workload->n_tasks); at++)
    {
      guint task = self->schedule->order[at];
      guint device = self->schedule->devices[task];

      if (self->schedule->ends[task] > 0 && (device == from || (exchanges && device == to)))
        shift (self, self->groups->by_task[task], device == from ? to : from);
    }
}

static gboolean
is_source (const PvAnnealer *self, guint task)
{
  return pv_waits_count (self->workload->inputs, task) == 0;
}

/* Weights and the like go where their only reader has gone. */
static void
bring_sources (PvAnnealer *self, guint first_shift)
{
  const PvWorkload *workload = self->workload;

  for (guint k = first_shift, n = self->n_shifts; k < n; k++)
    {
      const PvGroup *group = &self->groups->items[self->shifts[k].group];

      for (guint i = 0; i < group->n_tasks; i++)
        PV_FOR_EACH_WAIT (input, workload->inputs, group->tasks[i])
          if (is_source (self, input->task) && pv_groups_get_of (self->groups, input->task)->n_tasks == 1
              && self->schedule->devices[input->task] == self->shifts[k].from)
            shift (self, self->groups->by_task[input->task], self->schedule->devices[group->tasks[i]]);
    }
}

static void
shift_something (PvAnnealer *self, guint seed, guint to)
{
  guint first_shift = self->n_shifts;
  guint percentile = pv_budget_draw (self->budget, 100);

  if (percentile < CHANCE_OF_CLUSTER)
    shift_cluster (self, seed, to, pv_budget_draw_size (self->budget, MAX_CLUSTER));
  else if (percentile < CHANCE_OF_CLUSTER + CHANCE_OF_PATH)
    shift_path (self, seed, to, pv_budget_draw_size (self->budget, MAX_CLUSTER));
  else
    {
      gboolean exchanges = percentile >= CHANCE_OF_CLUSTER + CHANCE_OF_PATH + CHANCE_OF_RANGE;

      shift_range (self, seed, to, pv_budget_draw_size (self->budget, self->workload->n_tasks), exchanges);
    }
  if (pv_budget_draw_chance (self->budget, CHANCE_OF_BRINGING_SOURCES))
    bring_sources (self, first_shift);
}

static double
get_excess (const PvAnnealer *self, guint device)
{
  return self->schedule->used[device] - self->workload->capacities[device];
}

/* What moving the group would add in work and in copies. */
static double
price_shift (const PvAnnealer *self, const PvGroup *group, guint to)
{
  const PvWorkload *workload = self->workload;
  const guint8 *routes = pv_workload_get_routes (workload, to);
  double price = 0;

  for (guint i = 0; i < group->n_tasks; i++)
    {
      guint task = group->tasks[i];

      price += workload->times[to][task] - workload->times[self->schedule->devices[task]][task];
      PV_FOR_EACH_WAIT (input, workload->inputs, task)
        if (self->groups->by_task[input->task] != self->groups->by_task[task])
          price += input->delay[routes[self->schedule->devices[input->task]]];
    }
  self->budget->spent += WORK_OF_PRICING * group->n_tasks;
  return price;
}

/* Of a few random groups on a full @device, moves the one that frees the bytes that are needed most cheaply.
 */
static void
evict (PvAnnealer *self, guint device)
{
  double lowest = G_MAXDOUBLE;
  guint best = PV_NONE;
  guint best_device = 0;

  for (guint i = pv_budget_draw_size (self->budget, MAX_SAMPLES); i > 0; i--)
    {
      guint number = pv_budget_draw (self->budget, self->groups->n);
      guint to = pv_budget_draw (self->budget, self->workload->n_devices);
      const PvGroup *group = &self->groups->items[number];
      double price;

      self->budget->spent += WORK_OF_SAMPLE;
      if (get_device (self, number) != device || self->is_shifted[number] || group->memory == 0
          || !(group->allowed & PV_DEVICE_BIT (to)))
        continue;
      if (get_excess (self, to) + group->memory > 0)
        to = self->shifts[0].from;
      if (get_excess (self, to) + group->memory > 0 || !(group->allowed & PV_DEVICE_BIT (to)))
        continue;
      price = price_shift (self, group, to) / MIN (group->memory, get_excess (self, device));
      if (price < lowest)
        {
          lowest = price;
          best = number;
          best_device = to;
        }
    }
  if (best != PV_NONE)
    shift (self, best, best_device);
}

/* Moves something else off a device that the move has filled. */
static void
make_room (PvAnnealer *self, guint device)
{
  gboolean is_choosy = pv_budget_toss_coin (self->budget);

  for (guint i = 0; i < MAX_EVICTIONS && get_excess (self, device) > 0; i++)
    {
      guint task = pv_budget_draw (self->budget, self->workload->n_tasks);

      if (is_choosy)
        evict (self, device);
      else if (self->schedule->devices[task] == device && !self->is_shifted[self->groups->by_task[task]])
        {
          guint to = pv_budget_toss_coin (self->budget) ? self->shifts[0].from : draw_device (self, task);

          shift_something (self, task, to);
        }
    }
}

static void
put (PvAnnealer *self, guint task, guint position)
{
  self->schedule->order[position] = task;
  self->positions[task] = position;
}

static gboolean
follows_dragged (const PvAnnealer *self, PvWaits waits, guint task)
{
  PV_FOR_EACH_WAIT (wait, waits, task)
    if (self->is_dragged[wait->task])
      return TRUE;
  return FALSE;
}

/* Drags @task past @distance others, with all that has to stay on that side of it. Returns whether that
 * changes the order of any device. */
static gboolean
drag (PvAnnealer *self, guint task, gboolean later, guint distance)
{
  const guint *devices = self->schedule->devices;
  PvWaits leaders = later ? self->workload->inputs : self->workload->outputs;
  guint step = later ? 1 : (guint) -1; /* unsigned sums wrap round */
  guint from = self->positions[task];
  guint at = from;
  guint vacant = from;
  guint n_dragged = 0;
  PvDeviceSet dragged_devices = 0;
  gboolean matters = FALSE;

  for (; at >= self->n_idle && at < self->workload->n_tasks && distance > 0 && n_dragged < MAX_DRAGGED;
       at += step)
    {
      guint other = self->schedule->order[at];

      self->old_order[at] = other;
      if (at == from || follows_dragged (self, leaders, other))
        {
          self->dragged[n_dragged++] = other;
          self->is_dragged[other] = TRUE;
          dragged_devices |= PV_DEVICE_BIT (devices[other]);
          continue;
        }
      if ((dragged_devices & PV_DEVICE_BIT (devices[other]))
          && self->workload->times[devices[other]][other] > 0)
        matters = TRUE;
      put (self, other, vacant);
      vacant += step;
      distance--;
    }
  for (guint i = 0; i < n_dragged; i++)
    {
      self->is_dragged[self->dragged[i]] = FALSE;
      put (self, self->dragged[i], vacant);
      vacant += step;
    }
  self->first_reordered = later ? from : at + 1;
  self->n_reordered = later ? at - from : from - at;
  self->budget->spent += WORK_OF_DRAGGING * self->n_reordered;
  return matters;
}

static void
reorder (PvAnnealer *self, guint task)
{
  gboolean later = pv_budget_toss_coin (self->budget);
  gboolean matters;

  if (self->positions[task] < self->n_idle)
    return;
  matters = drag (self, task, later, pv_budget_draw_size (self->budget, MAX_DISTANCE));
  if (!matters && self->n_shifts == 0)
    return;
  touch (self, self->first_reordered);
  touch (self, self->first_reordered + self->n_reordered - 1);
}

gboolean
pv_annealer_move (PvAnnealer *self)
{
  guint seed = draw_task (self);

  self->budget->spent += WORK_OF_MOVE;
  self->first = G_MAXUINT;
  self->last = 0;
  if (self->reorders && pv_budget_draw_chance (self->budget, CHANCE_OF_REORDERING))
    reorder (self, seed);
  else if (self->workload->n_devices > 1)
    {
      guint to = draw_device (self, seed);

      shift_something (self, seed, to);
      if (self->n_shifts > 0)
        make_room (self, to);
      if (self->n_shifts > 0 && self->reorders && pv_budget_draw_chance (self->budget, CHANCE_OF_REORDERING))
        reorder (self, seed);
    }
  /* Idle tasks that nothing reads change no time, but they do take memory. */
  if (self->n_shifts > 0 && self->first > self->last)
    touch (self, self->workload->n_tasks - 1);
  return self->first <= self->last;
}

void
pv_annealer_keep_move (PvAnnealer *self)
{
  for (guint i = 0; i < self->n_shifts; i++)
    self->is_shifted[self->shifts[i].group] = FALSE;
  self->n_shifts = 0;
  self->n_reordered = 0;
}

void
pv_annealer_undo_move (PvAnnealer *self)
{
  for (guint i = 0; i < self->n_shifts; i++)
    set_device (self, &self->groups->items[self->shifts[i].group], self->shifts[i].from);
  for (guint at = self->first_reordered; at < self->first_reordered + self->n_reordered; at++)
    put (self, self->old_order[at], at);
  pv_annealer_keep_move (self);
}
