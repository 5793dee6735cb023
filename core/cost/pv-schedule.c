#include "core/cost/pv-schedule.h"

#include <string.h>

#include "core/cost/pv-ready-queue.h"

PvSchedule *
pv_schedule_new (PvWorkload *workload)
{
  PvSchedule *self = g_new (PvSchedule, 1);
  gsize n = workload->n_tasks + 1;

  *self = (PvSchedule){
    .workload = pv_workload_ref (workload),
    .devices = g_new0 (guint, n),
    .order = g_new (guint, n),
    .ends = g_new0 (double, n),
    .used = g_new0 (double, workload->n_devices),
  };
  for (guint task = 0; task < workload->n_tasks; task++)
    self->order[task] = task;
  return self;
}

void
pv_schedule_assign (PvSchedule *self, const PvSchedule *other)
{
  gsize n = self->workload->n_tasks;

  g_return_if_fail (other->workload->n_tasks == n);
  g_return_if_fail (other->workload->n_devices == self->workload->n_devices);

  memcpy (self->devices, other->devices, n * sizeof (guint));
  memcpy (self->order, other->order, n * sizeof (guint));
  memcpy (self->ends, other->ends, n * sizeof (double));
  memcpy (self->used, other->used, self->workload->n_devices * sizeof (double));
  self->makespan = other->makespan;
  self->overflow = other->overflow;
}

PvSchedule *
pv_schedule_copy (const PvSchedule *self)
{
  PvSchedule *copy = pv_schedule_new (self->workload);

  pv_schedule_assign (copy, self);
  return copy;
}

void
pv_schedule_free (PvSchedule *self)
{
  g_free (self->devices);
  g_free (self->order);
  g_free (self->ends);
  g_free (self->used);
  pv_workload_unref (self->workload);
  g_free (self);
}

static void
sum_up (PvSchedule *self, const double *free_at)
{
  const PvWorkload *workload = self->workload;

  self->makespan = 0;
  for (guint device = 0; device < workload->n_devices; device++)
    {
      self->used[device] = 0;
      self->makespan = MAX (self->makespan, free_at[device]);
    }
  for (guint task = 0; task < workload->n_tasks; task++)
    self->used[self->devices[task]] += workload->memory[task];
  self->overflow = pv_workload_get_overflow (workload, self->used);
}

void
pv_schedule_replay (PvSchedule *self)
{
  g_autofree double *free_at = g_new0 (double, self->workload->n_devices);

  for (guint i = 0; i < self->workload->n_tasks; i++)
    pv_schedule_run_task (self, self->order[i], free_at);
  sum_up (self, free_at);
}

double *
pv_schedule_dup_starts (const PvSchedule *self)
{
  g_autoptr (PvSchedule) replayed = pv_schedule_copy (self);
  g_autofree double *free_at = g_new0 (double, self->workload->n_devices);
  double *starts = g_new0 (double, self->workload->n_tasks + 1);

  for (guint i = 0; i < self->workload->n_tasks; i++)
    starts[self->order[i]] = pv_schedule_run_task (replayed, self->order[i], free_at);
  return starts;
}

static PvReady
make_ready (const PvSchedule *self, guint task)
{
  PvReady ready = { .time = 0, .rank = self->workload->ranks[task], .task = task };

  PV_FOR_EACH_WAIT (input, self->workload->inputs, task)
    ready.time = MAX (ready.time, self->ends[input->task]);
  return ready;
}

void
pv_schedule_dispatch (PvSchedule *self, PvChooseFunc choose, gpointer data)
{
  const PvWorkload *workload = self->workload;
  g_autofree double *free_at = g_new0 (double, workload->n_devices);
  g_autofree guint *n_awaited = g_new (guint, workload->n_tasks + 1);
  g_autofree PvReady *items = g_new0 (PvReady, workload->n_tasks + 1);
  PvReadyQueue ready = { .items = items };

  for (guint task = 0; task < workload->n_tasks; task++)
    {
      n_awaited[task] = pv_waits_count (workload->inputs, task);
      if (n_awaited[task] == 0)
        pv_ready_queue_push (&ready, make_ready (self, task));
    }

  for (guint i = 0; ready.n > 0; i++)
    {
      guint task = pv_ready_queue_pop (&ready);

      self->order[i] = task;
      if (choose)
        self->devices[task] = choose (self, task, free_at, data);
      pv_schedule_run_task (self, task, free_at);
      PV_FOR_EACH_WAIT (output, workload->outputs, task)
        if (--n_awaited[output->task] == 0)
          pv_ready_queue_push (&ready, make_ready (self, output->task));
    }
  sum_up (self, free_at);
}

static int
compare_by_key (gconstpointer a, gconstpointer b, gpointer data)
{
  const double *keys = data;

  return PV_COMPARE (keys[*(const guint *) a], keys[*(const guint *) b]);
}

void
pv_schedule_sort (PvSchedule *self, double *keys)
{
  g_qsort_with_data (self->order, (int) self->workload->n_tasks, sizeof (guint), compare_by_key, keys);
}

double
pv_schedule_sum_copying (const PvSchedule *self)
{
  double sum = 0;

  for (guint task = 0; task < self->workload->n_tasks; task++)
    {
      const guint8 *routes = pv_workload_get_routes (self->workload, self->devices[task]);

      PV_FOR_EACH_WAIT (input, self->workload->inputs, task)
        if (self->devices[input->task] != self->devices[task])
          sum += input->delay[routes[self->devices[input->task]]];
    }
  return sum;
}

gboolean
pv_schedule_is_better (const PvSchedule *self, const PvSchedule *other)
{
  if (!other)
    return TRUE;
  if (self->overflow != other->overflow)
    return self->overflow < other->overflow;
  return self->makespan < other->makespan;
}

guint
pv_schedule_find_shortest_device (const PvSchedule *self)
{
  const double *capacities = self->workload->capacities;
  guint worst = 0;

  for (guint device = 1; device < self->workload->n_devices; device++)
    if (self->used[device] - capacities[device] > self->used[worst] - capacities[worst])
      worst = device;
  return worst;
}

/* The input that arrives last, unless the task had to wait even longer for @previous on its device. */
static guint
find_delayer (const PvSchedule *self, guint task, guint previous)
{
  const guint8 *routes = pv_workload_get_routes (self->workload, self->devices[task]);
  double latest = previous == PV_NONE ? 0 : self->ends[previous];
  guint delayer = latest > 0 ? previous : PV_NONE;

  PV_FOR_EACH_WAIT (input, self->workload->inputs, task)
    {
      double arrival = self->ends[input->task] + input->delay[routes[self->devices[input->task]]];

      if (arrival > 0 && arrival >= latest)
        {
          latest = arrival;
          delayer = input->task;
        }
    }
  return delayer;
}

guint
pv_schedule_find_critical_path (const PvSchedule *self, guint *path)
{
  g_autofree guint *previous = g_new (guint, self->workload->n_tasks + 1);
  g_autofree guint *n_latest = g_new0 (guint, self->workload->n_devices); /* 1 + the task */
  guint last = PV_NONE;
  guint n = 0;

  for (guint i = 0; i < self->workload->n_tasks; i++)
    {
      guint task = self->order[i];

      previous[task] = n_latest[self->devices[task]] - 1;
      n_latest[self->devices[task]] = task + 1;
      if (self->ends[task] == self->makespan)
        last = task;
    }
  for (guint task = last; task != PV_NONE; task = find_delayer (self, task, previous[task]))
    path[n++] = task;
  return n;
}
