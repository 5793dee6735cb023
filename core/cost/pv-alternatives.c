/* What would become of one task on another device, with all the others left as they are. */
#include <math.h>

#include "core/base/pv-text.h"
#include "core/cost/pv-prediction.h"

#define MAX_ALTERNATIVES 3

typedef struct
{
  guint device;
  double done; /* when its readers have its result */
  guint n_copies;
  double bytes;
} Option;

/* The end of what @device is doing at @time, or else that time. */
static double
wait_for_device (const PvPrediction *self, guint device, double time)
{
  const PvSimulation *simulation = self->simulation;
  guint position = pv_simulation_find_position (simulation, self->schedule, device, time);

  if (position < simulation->first_positions[device + 1]
      && simulation->starts[simulation->sequence[position]] <= time)
    return self->schedule->ends[simulation->sequence[position]];
  return time;
}

static double
find_start (const PvPrediction *self, guint task, guint device)
{
  if (device == self->schedule->devices[task])
    return pv_prediction_get_start (self, task);
  return wait_for_device (self, device, pv_schedule_get_arrival (self->schedule, task, device));
}

static Option
weigh (const PvPrediction *self, guint task, guint device)
{
  const PvSchedule *schedule = self->schedule;
  const guint8 *routes = pv_workload_get_routes (self->workload, device);
  double delivery = 0;
  Option option = { .device = device };
  PvDeviceSet served = PV_DEVICE_BIT (device);

  PV_FOR_EACH_WAIT (input, self->workload->inputs, task)
    if (schedule->devices[input->task] != device && input->bytes > 0)
      {
        option.n_copies++;
        option.bytes += input->bytes;
      }
  PV_FOR_EACH_WAIT (output, self->workload->outputs, task)
    {
      guint reader_device = schedule->devices[output->task];

      delivery = fmax (delivery, output->delay[routes[reader_device]]);
      if ((served & PV_DEVICE_BIT (reader_device)) || output->bytes == 0)
        continue;
      served |= PV_DEVICE_BIT (reader_device);
      option.n_copies++;
      option.bytes += output->bytes;
    }
  option.done = find_start (self, task, device) + self->workload->times[device][task] + delivery;
  return option;
}

/* Counts the copies that it would take @there, or if there are none those @here. */
static char *
describe_slower (const char *difference, const char *label, const Option *here, const Option *there)
{
  g_autofree char *size_here = pv_text_size (pv_round_amount (here->bytes));
  g_autofree char *size_there = pv_text_size (pv_round_amount (there->bytes));

  if (there->n_copies == 1)
    /* Translators: this and its like complete "It is predicted to be done". A time, a device and a size. */
    return g_strdup_printf (_ ("%s sooner here than on %s, counting a %s copy there"), difference, label,
                            size_there);
  if (there->n_copies > 1)
    return g_strdup_printf (_ ("%s sooner here than on %s, counting %u copies there, %s in all"), difference,
                            label, there->n_copies, size_there);
  if (here->n_copies == 1)
    return g_strdup_printf (_ ("%s sooner here than on %s, counting a %s copy here"), difference, label,
                            size_here);
  if (here->n_copies > 1)
    return g_strdup_printf (_ ("%s sooner here than on %s, counting %u copies here, %s in all"), difference,
                            label, here->n_copies, size_here);
  return g_strdup_printf (_ ("%s sooner here than on %s"), difference, label);
}

static char *
describe_option (const PvPrediction *self, guint task, const Option *here, const Option *there)
{
  const PvGroup *group = pv_groups_get_of (self->choices, task);
  const char *label = self->workload->machine->devices[there->device].label;
  g_autofree char *difference = pv_text_microseconds (fabs (there->done - here->done));

  if (there->done == here->done)
    return g_strdup_printf (_ ("no sooner on %s"), label);
  if (there->done > here->done)
    return describe_slower (difference, label, here, there);

  /* It would be faster there, so say why it stays. */
  if (self->schedule->used[there->device] + group->memory > self->workload->capacities[there->device])
    return g_strdup_printf (_ ("%s sooner on %s, which has no room for it"), difference, label);
  if (group->n_tasks > 1)
    return g_strdup_printf (_ ("%s sooner on %s, but its group would have to go along"), difference, label);
  return g_strdup_printf (_ ("%s sooner on %s, taken by itself"), difference, label);
}

static int
compare_options (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (((const Option *) a)->done, ((const Option *) b)->done);
}

/* The first few of the sorted @others. Of those that tie, one stands for all. */
static char *
describe_options (const PvPrediction *self, guint task, const Option *here, const GArray *others)
{
  GString *out = g_string_new (NULL);
  guint n_named = 0;

  for (guint i = 0; i < others->len && n_named < MAX_ALTERNATIVES; i++)
    {
      const Option *there = &g_array_index (others, Option, i);
      g_autofree char *description = NULL;

      if (i > 0 && compare_options (there - 1, there) == 0)
        continue;
      if (n_named > 0)
        g_string_append (out, "; ");
      description = describe_option (self, task, here, there);
      g_string_append (out, description);
      n_named++;
    }
  return g_string_free (out, FALSE);
}

char *
pv_prediction_dup_alternatives (const PvPrediction *self, guint node)
{
  g_autoptr (GArray) others = g_array_new (FALSE, FALSE, sizeof (Option));
  g_autofree char *comparisons = NULL;
  const char *label;
  Option here;
  guint task;

  g_return_val_if_fail (node < self->workload->shapes->typing->graph->n_nodes, NULL);

  task = self->workload->tasks[node];
  if (!self->choices || task == PV_NONE)
    return NULL;

  here = weigh (self, task, self->schedule->devices[task]);
  PV_FOR_EACH_DEVICE (device, pv_groups_get_of (self->choices, task)->allowed & ~PV_DEVICE_BIT (here.device))
    {
      Option option = weigh (self, task, device);

      g_array_append_val (others, option);
    }
  if (others->len == 0)
    return NULL;

  g_array_sort (others, compare_options);
  comparisons = describe_options (self, task, &here, others);
  label = self->workload->machine->devices[here.device].label;
  if (self->schedule->used[here.device] > self->workload->capacities[here.device])
    return g_strdup_printf (
        /* Translators: the last %s is a list of comparisons, such as "5 µs sooner here than on CPU:0". */
        _ ("The cost placer puts it on %s, which is short of memory. It is predicted to be done %s."), label,
        comparisons);
  /* Translators: the last %s is a list of comparisons, such as "5 µs sooner here than on CPU:0". */
  return g_strdup_printf (_ ("The cost placer puts it on %s. It is predicted to be done %s."), label,
                          comparisons);
}
