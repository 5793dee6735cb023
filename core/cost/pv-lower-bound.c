#include <math.h>

#include "core/cost/pv-search.h"

/* The critical path, with each task on the best of its devices for that path, and the copies that this takes.
 */
static double
bound_by_path (const PvGroups *groups)
{
  const PvWorkload *workload = groups->workload;
  gsize n_devices = workload->n_devices;
  g_autofree double *ends = g_new (double, (workload->n_tasks + 1) * n_devices); /* by task and device */
  g_autofree double *earliest = g_new (double, workload->n_tasks + 1);
  double bound = 0;

  for (guint task = 0; task < workload->n_tasks; task++)
    {
      earliest[task] = INFINITY;
      for (guint device = 0; device < n_devices; device++)
        {
          double start = pv_groups_get_of (groups, task)->allowed & PV_DEVICE_BIT (device) ? 0 : HUGE_VAL;

          PV_FOR_EACH_WAIT (input, workload->inputs, task)
            {
              double delay = fmin (input->delay[PV_ROUTE_HOST],
                                   fmin (input->delay[PV_ROUTE_PEER], input->delay[PV_ROUTE_NETWORK]));

              start =
                  fmax (start, fmin (ends[input->task * n_devices + device], earliest[input->task] + delay));
            }
          ends[task * n_devices + device] = start + workload->times[device][task];
          earliest[task] = fmin (earliest[task], ends[task * n_devices + device]);
        }
      bound = fmax (bound, earliest[task]);
    }
  return bound;
}

static double
sum_times (const PvWorkload *workload, const PvGroup *group, guint device)
{
  double sum = 0;

  for (guint i = 0; i < group->n_tasks; i++)
    sum += workload->times[device][group->tasks[i]];
  return sum;
}

/* No device is busy for longer than the step, so nor is their mean, whatever its weights. Here those are
 * their speeds. */
static double
bound_by_work (const PvGroups *groups)
{
  const PvWorkload *workload = groups->workload;
  double weights[PV_MAX_SEARCH_DEVICES];
  double all_weights = 0;
  double weighted = 0;
  double longest = 0;

  for (guint device = 0; device < workload->n_devices; device++)
    {
      double own = 0;
      double least = 0;

      for (guint task = 0; task < workload->n_tasks; task++)
        if (pv_groups_get_of (groups, task)->allowed & PV_DEVICE_BIT (device))
          {
            own += workload->times[device][task];
            least += pv_groups_get_least_time (groups, task);
          }
      weights[device] = own > 0 ? least / own : 0;
      all_weights += weights[device];
    }
  for (const PvGroup *group = groups->items; group < groups->items + groups->n; group++)
    {
      double least = INFINITY;
      double least_weighted = INFINITY;

      PV_FOR_EACH_DEVICE (device, group->allowed)
        {
          least = fmin (least, sum_times (workload, group, device));
          least_weighted = fmin (least_weighted, weights[device] * sum_times (workload, group, device));
        }
      weighted += least_weighted;
      longest = fmax (longest, least);
    }
  return fmax (longest, all_weights > 0 ? weighted / all_weights : 0);
}

typedef struct
{
  double memory;
  double time_per_byte;
} Cargo;

static int
compare_cargoes (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (((const Cargo *) a)->time_per_byte, ((const Cargo *) b)->time_per_byte);
}

/* What the GPUs cannot hold has to run elsewhere. At best that is what takes least time for its size. */
static double
bound_by_memory (const PvGroups *groups)
{
  const PvWorkload *workload = groups->workload;
  g_autoptr (GArray) cargoes = g_array_new (FALSE, FALSE, sizeof (Cargo));
  PvDeviceSet others = 0;
  double excess = 0;
  double time = 0;

  for (guint device = 0; device < workload->n_devices; device++)
    if (pv_device_is_gpu (&workload->machine->devices[device]))
      excess -= workload->capacities[device];
    else
      others |= PV_DEVICE_BIT (device);
  for (const PvGroup *group = groups->items; group < groups->items + groups->n; group++)
    {
      Cargo cargo = { .memory = group->resident, .time_per_byte = INFINITY };

      excess += group->resident;
      if (group->resident <= 0)
        continue;
      PV_FOR_EACH_DEVICE (device, group->allowed & others)
        cargo.time_per_byte =
            fmin (cargo.time_per_byte, sum_times (workload, group, device) / group->resident);
      if (isfinite (cargo.time_per_byte))
        g_array_append_val (cargoes, cargo);
    }

  g_array_sort (cargoes, compare_cargoes);
  for (guint i = 0; i < cargoes->len && excess > 0; i++)
    {
      const Cargo *cargo = &g_array_index (cargoes, Cargo, i);

      time += fmin (cargo->memory, excess) * cargo->time_per_byte;
      excess -= cargo->memory;
    }
  return others ? time / __builtin_popcountll (others) : 0;
}

double
pv_find_lower_bound (const PvGroups *groups)
{
  return fmax (bound_by_path (groups), fmax (bound_by_work (groups), bound_by_memory (groups)));
}
