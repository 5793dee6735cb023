#include "core/cost/pv-groups.h"

#include <math.h>

#include "core/cost/pv-judge.h"

/* Gives each group a stretch of the members, and fills that from its end. */
static void
list_members (PvGroups *self)
{
  guint *end = self->members;

  for (PvGroup *group = self->items; group < self->items + self->n; group++)
    {
      end += group->n_tasks;
      group->tasks = end;
    }
  for (guint task = self->workload->n_tasks; task-- > 0;)
    {
      PvGroup *group = &self->items[self->by_task[task]];

      group->tasks--;
      self->members[group->tasks - self->members] = task;
    }
}

PvGroups *
pv_groups_new (PvWorkload *workload, const guint *numbers, const PvDeviceSet *allowed)
{
  g_autofree guint *by_number =
      g_new0 (guint, workload->shapes->typing->graph->n_nodes + 1); /* 1 + the group */
  g_autofree double *shares = pv_workload_dup_shares_of_peak (workload);
  PvGroups *self = g_new (PvGroups, 1);
  gsize n = workload->n_tasks + 1;

  *self = (PvGroups){
    .workload = pv_workload_ref (workload),
    .items = g_new0 (PvGroup, n),
    .by_task = g_new (guint, n),
    .members = g_new (guint, n),
  };
  for (guint task = 0; task < workload->n_tasks; task++)
    {
      guint node = workload->nodes[task];
      PvGroup *group;

      if (by_number[numbers[node]] == 0)
        {
          self->items[self->n].allowed = allowed[node];
          self->n++;
          by_number[numbers[node]] = self->n;
        }
      self->by_task[task] = by_number[numbers[node]] - 1;
      group = &self->items[self->by_task[task]];
      group->n_tasks++;
      group->memory += shares[task];
      group->resident += workload->memory[task];
    }

  list_members (self);
  return self;
}

void
pv_groups_free (PvGroups *self)
{
  g_free (self->items);
  g_free (self->by_task);
  g_free (self->members);
  pv_workload_unref (self->workload);
  g_free (self);
}

double
pv_groups_get_least_time (const PvGroups *self, guint task)
{
  double least = INFINITY;

  PV_FOR_EACH_DEVICE (device, pv_groups_get_of (self, task)->allowed)
    least = MIN (least, self->workload->times[device][task]);
  return least;
}

gboolean
pv_groups_is_idle (const PvGroups *self, guint task)
{
  if (pv_waits_count (self->workload->inputs, task) > 0)
    return FALSE;
  PV_FOR_EACH_DEVICE (device, pv_groups_get_of (self, task)->allowed)
    if (self->workload->times[device][task] > 0)
      return FALSE;
  return TRUE;
}
