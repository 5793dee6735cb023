/* What a cost placer may choose: a device for each group of tasks that have to share one. */
#pragma once

#include "core/cost/pv-workload.h"

#define PV_MAX_SEARCH_DEVICES 64

typedef guint64 PvDeviceSet;

#define PV_DEVICE_BIT(device) ((PvDeviceSet) 1 << (device))

#define PV_ALL_DEVICES G_MAXUINT64

/* Declares @device, and sets it to each member of @set. The inner loop runs once, only to declare it. */
#define PV_FOR_EACH_DEVICE(device, set)                                                        \
  for (PvDeviceSet device##_rest = (set), device##_once; (device##_once = device##_rest) != 0; \
       device##_rest &= device##_rest - 1)                                                     \
    for (guint device = (guint) __builtin_ctzll (device##_rest); device##_once; device##_once = 0)

typedef struct
{
  const guint *tasks;
  guint n_tasks;
  PvDeviceSet allowed; /* never empty */
  double memory;       /* its share of the peak */
  double resident;     /* the part of that which it holds for all of the step */
} PvGroup;

typedef struct
{
  PvWorkload *workload;
  PvGroup *items;
  guint n;
  guint *by_task;

  /*< private >*/
  guint *members;
} PvGroups;

/* The groups of the tasks, owned by the caller. Nodes with the same entry in @numbers, which is less than the
 * number of nodes, form a group, and @allowed has its devices. Both arrays are by node. */
PvGroups *pv_groups_new (PvWorkload *workload, const guint *numbers, const PvDeviceSet *allowed);
void pv_groups_free (PvGroups *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvGroups, pv_groups_free)

/* Borrows the group that holds @task. */
static inline const PvGroup *
pv_groups_get_of (const PvGroups *self, guint task)
{
  return &self->items[self->by_task[task]];
}

/* Whether the task has no inputs and takes no time, wherever it is: a weight, for one. */
gboolean pv_groups_is_idle (const PvGroups *self, guint task);

/* The least time that the task can take. */
double pv_groups_get_least_time (const PvGroups *self, guint task);
