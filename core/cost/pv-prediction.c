#include "core/cost/pv-prediction.h"

#include <math.h>

#include "core/base/pv-text.h"

#define MAX_DEVICES_NAMED 3
#define NANOSECONDS_PER_MICROSECOND 1000

static void
list_by_device (PvPrediction *self)
{
  const PvSchedule *schedule = self->schedule;

  self->first_on_device = g_new0 (guint, self->workload->n_devices + 1);
  self->by_device = g_new (guint, self->workload->n_tasks + 1);
  for (guint task = 0; task < self->workload->n_tasks; task++)
    self->first_on_device[schedule->devices[task]]++;
  for (guint device = 0; device < self->workload->n_devices; device++)
    self->first_on_device[device + 1] += self->first_on_device[device];
  for (guint at = self->workload->n_tasks; at-- > 0;)
    {
      guint task = schedule->order[at];
      guint *first = &self->first_on_device[schedule->devices[task]];

      (*first)--;
      self->by_device[*first] = task;
    }
}

PvPrediction *
pv_prediction_new (PvSchedule *schedule, PvGroups *choices)
{
  PvPrediction *self = g_atomic_rc_box_new0 (PvPrediction);

  *self = (PvPrediction){
    .workload = schedule->workload,
    .schedule = schedule,
    .choices = choices,
    .starts = pv_schedule_dup_starts (schedule),
  };
  list_by_device (self);
  return self;
}

PvPrediction *
pv_prediction_ref (PvPrediction *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvPrediction *self = data;

  g_free (self->by_device);
  g_free (self->first_on_device);
  g_free (self->starts);
  g_clear_pointer (&self->choices, pv_groups_free);
  pv_schedule_free (self->schedule);
}

void
pv_prediction_unref (PvPrediction *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

PvSchedule *
pv_schedule_for_devices (PvWorkload *workload, const guint *devices)
{
  g_autoptr (PvSchedule) schedule = pv_schedule_new (workload);

  for (guint task = 0; task < workload->n_tasks; task++)
    {
      guint device = devices[workload->nodes[task]];

      if (device == PV_NONE || isinf (workload->times[device][task]))
        return NULL;
      schedule->devices[task] = device;
    }
  pv_schedule_dispatch (schedule, NULL, NULL);
  return g_steal_pointer (&schedule);
}

char *
pv_text_microseconds (double microseconds)
{
  return pv_text_duration (NANOSECONDS_PER_MICROSECOND * microseconds);
}

char *
pv_prediction_dup_summary (const PvPrediction *self)
{
  g_autofree char *time = pv_text_microseconds (self->schedule->makespan);
  g_autofree char *overflow = pv_text_size (pv_round_amount (self->schedule->overflow));

  if (self->schedule->overflow > 0)
    return g_strdup_printf (_ ("%s, but short of %s of memory"), time, overflow);
  return g_steal_pointer (&time);
}

char *
pv_prediction_dup_memory (const PvPrediction *self, guint device)
{
  g_autofree char *used = NULL;
  g_autofree char *capacity = NULL;

  g_return_val_if_fail (device < self->workload->n_devices, NULL);

  used = pv_text_size (pv_round_amount (self->schedule->used[device]));
  capacity = pv_text_size (pv_round_amount (self->workload->capacities[device]));
  if (self->schedule->used[device] > self->workload->capacities[device])
    return g_strdup_printf (_ ("%s of %s: too much"), used, capacity);
  if (isinf (self->workload->capacities[device]))
    return g_steal_pointer (&used);
  return g_strdup_printf (_ ("%s of %s"), used, capacity);
}

static const double *
get_measured (const PvWorkload *workload, guint device)
{
  return pv_measurements_get_times (workload->measurements, workload->shapes, workload->step,
                                    &workload->machine->devices[device]);
}

guint
pv_prediction_count_measured (const PvPrediction *self)
{
  guint count = 0;

  for (guint device = 0; device < self->workload->n_devices; device++)
    {
      const double *times = get_measured (self->workload, device);

      if (!times)
        continue;
      for (guint i = self->first_on_device[device]; i < self->first_on_device[device + 1]; i++)
        if (!isnan (times[self->workload->nodes[self->by_device[i]]]))
          count++;
    }
  return count;
}

static char *
describe_rates (const PvWorkload *workload, guint device)
{
  PvRates rates = pv_measurements_get_rates (workload->measurements, &workload->machine->devices[device]);

  return pv_rates_describe (&rates);
}

static void
append_clause (GString *out, const GPtrArray *labels, const char *rates)
{
  g_autofree char *list = pv_text_list (labels, MAX_DEVICES_NAMED);

  g_string_append_printf (out, "\n%s: %s.", list, rates);
}

/* Of the devices in use. Neighbours that are alike share a clause. */
static void
append_rates (const PvPrediction *self, GString *out)
{
  g_autoptr (GPtrArray) labels = g_ptr_array_new ();
  g_autofree char *shared = NULL;

  for (guint device = 0; device < self->workload->n_devices; device++)
    {
      char *own;

      if (self->first_on_device[device] == self->first_on_device[device + 1])
        continue;

      own = describe_rates (self->workload, device);
      if (shared && !g_str_equal (own, shared))
        {
          append_clause (out, labels, shared);
          g_ptr_array_set_size (labels, 0);
        }
      g_free (shared);
      shared = own;
      g_ptr_array_add (labels, (gpointer) self->workload->machine->devices[device].label);
    }
  if (shared)
    append_clause (out, labels, shared);
}

char *
pv_prediction_dup_basis (const PvPrediction *self)
{
  guint n_measured = pv_prediction_count_measured (self);
  guint n_guessed = self->workload->n_guessed;
  GString *out;

  if (self->workload->n_tasks == 0)
    return g_strdup (_ ("The step has no nodes."));
  if (self->workload->is_given && self->choices)
    return g_strdup (_ ("Predicted from the costs that the workload gives, in the placer's own order, which "
                        "pins do not carry."));
  if (self->workload->is_given)
    return g_strdup (_ ("Predicted from the costs that the workload gives."));
  if (n_measured == self->workload->n_tasks)
    return g_strdup (_ ("Predicted from the measured times of all ops."));

  out = g_string_new (NULL);
  if (n_measured == 0)
    g_string_append (out, _ ("Predicted from the shapes of the ops."));
  else
    g_string_append_printf (
        out, _ ("Predicted from measured times for %u of the %u ops, and from the shapes of the rest."),
        n_measured, self->workload->n_tasks);

  append_rates (self, out);
  g_string_append_c (out, '\n');
  if (n_guessed == 0)
    g_string_append (out, _ ("No op had an unknown shape."));
  else
    g_string_append_printf (out,
                            ngettext ("%u op had an unknown shape; what is unknown counts as 1.",
                                      "%u ops had unknown shapes; what is unknown counts as 1.", n_guessed),
                            n_guessed);
  return g_string_free (out, FALSE);
}

char *
pv_prediction_describe_node (const PvPrediction *self, guint node)
{
  guint task = self->workload->tasks[node];
  g_autofree char *time = NULL;
  g_autofree char *start = NULL;
  const double *measured;
  guint device;

  g_return_val_if_fail (task != PV_NONE, NULL);

  device = self->schedule->devices[task];
  measured = get_measured (self->workload, device);
  time = pv_text_microseconds (self->workload->times[device][task]);
  start = pv_text_microseconds (self->starts[task]);
  if (self->workload->times[device][task] == 0)
    return g_strdup (_ ("Predicted to take no time in the step."));
  if (measured && !isnan (measured[node]))
    return g_strdup_printf (_ ("Predicted to start at %s, and to take the %s that was measured."), start,
                            time);
  return g_strdup_printf (_ ("Predicted to start at %s, and to take %s."), start, time);
}
