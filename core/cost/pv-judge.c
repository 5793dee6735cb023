#include "core/cost/pv-judge.h"

PvJudge *
pv_judge_new (const PvWorkload *workload)
{
  PvJudge *self = g_new (PvJudge, 1);

  self->simulation = pv_simulation_new (workload);
  self->memory = pv_memory_use_new (self->simulation);
  return self;
}

void
pv_judge_free (PvJudge *self)
{
  pv_memory_use_free (self->memory);
  pv_simulation_free (self->simulation);
  g_free (self);
}

void
pv_judge_dispatch (PvJudge *self, PvSchedule *schedule)
{
  if (schedule->workload->is_given)
    {
      pv_schedule_dispatch (schedule, NULL, NULL);
      return;
    }
  pv_simulation_dispatch (self->simulation, schedule);
  pv_memory_use_follow (self->memory, schedule);
}

void
pv_judge_replay (PvJudge *self, PvSchedule *schedule)
{
  pv_simulation_replay (self->simulation, schedule);
  pv_memory_use_follow (self->memory, schedule);
}

PvSchedule *
pv_judge_dispatch_on_one_device (PvJudge *self, PvWorkload *workload)
{
  PvSchedule *schedule = pv_schedule_new (workload);

  for (guint task = 0; task < workload->n_tasks; task++)
    schedule->devices[task] = workload->machine->preferred[0];
  pv_judge_dispatch (self, schedule);
  return schedule;
}

PvSchedule *
pv_schedule_for_devices (PvWorkload *workload, const guint *devices)
{
  g_autoptr (PvSchedule) schedule = pv_schedule_new (workload);
  g_autoptr (PvJudge) judge = NULL;

  for (guint task = 0; task < workload->n_tasks; task++)
    {
      guint device = devices[workload->nodes[task]];

      if (device == PV_NONE || isinf (workload->times[device][task]))
        return NULL;
      schedule->devices[task] = device;
    }
  judge = pv_judge_new (workload);
  pv_judge_dispatch (judge, schedule);
  return g_steal_pointer (&schedule);
}

double *
pv_workload_dup_shares_of_peak (PvWorkload *workload)
{
  g_autoptr (PvJudge) judge = NULL;
  const PvMemoryUse *memory;
  double *shares;

  if (workload->is_given)
    return g_memdup2 (workload->memory, workload->n_tasks * sizeof (double));

  judge = pv_judge_new (workload);
  pv_schedule_free (pv_judge_dispatch_on_one_device (judge, workload));
  memory = judge->memory;
  shares = g_new0 (double, workload->n_tasks + 1);
  for (guint i = 0; i < memory->n_allocations; i++)
    if (pv_memory_use_is_at_peak (memory, &memory->allocations[i]))
      shares[memory->allocations[i].task] += memory->allocations[i].bytes;
  return shares;
}
