/* A prediction in words. */
#include "core/base/pv-text.h"
#include "core/cost/pv-prediction.h"

#define MAX_DEVICES_NAMED 3
#define NANOSECONDS_PER_MICROSECOND 1000
#define MEBIBYTE 0x1p20

char *
pv_text_microseconds (double microseconds)
{
  return pv_text_duration (NANOSECONDS_PER_MICROSECOND * microseconds);
}

char *
pv_prediction_dup_time (const PvPrediction *self)
{
  g_autofree char *time = pv_text_microseconds (self->schedule->makespan);

  if (pv_prediction_is_least_value (self))
    /* Translators: %s is a time or a size. */
    return g_strdup_printf (_ ("at least %s"), time);
  return g_steal_pointer (&time);
}

char *
pv_prediction_dup_range (const PvPrediction *self)
{
  PvTimeRange range = pv_prediction_get_range (self);
  g_autofree char *least = pv_text_microseconds (range.least);
  g_autofree char *most = NULL;

  if (self->workload->lacks_sizes)
    return g_strdup (_ ("Sizes that matter are unknown, so a real step may take far more time and memory."));
  if (isinf (range.most))
    return g_strdup (_ ("The turns of a loop are unknown, so a real step may take far more time."));
  if (range.least == range.most)
    return NULL;
  most = pv_text_microseconds (range.most);
  return g_strdup_printf (_ ("A real step is likely to take from %s to %s."), least, most);
}

/* Makers give the memory of cards in powers of two. A size that the user has typed keeps their kind of unit.
 */
static gboolean
has_binary_size (const PvWorkload *self, guint device)
{
  PvRates rates = pv_measurements_get_rates (self->measurements, &self->machine->devices[device]);
  double memory = rates.figures[PV_FIGURE_MEMORY];

  if (!pv_device_is_gpu (&self->machine->devices[device]) || isinf (memory))
    return FALSE;
  return !pv_profile_has (&self->machine->devices[device].profile, PV_FIGURE_MEMORY)
         || fmod (memory, MEBIBYTE) == 0;
}

char *
pv_workload_dup_size (const PvWorkload *self, guint device, double bytes)
{
  g_return_val_if_fail (device < self->n_devices, NULL);

  if (has_binary_size (self, device))
    return pv_text_binary_size (pv_round_amount (bytes));
  return pv_text_size (pv_round_amount (bytes));
}

char *
pv_prediction_dup_summary (const PvPrediction *self)
{
  g_autofree char *time = pv_prediction_dup_time (self);
  g_autofree char *overflow = NULL;

  if (self->schedule->overflow == 0)
    return g_steal_pointer (&time);
  overflow = pv_workload_dup_size (self->workload, pv_schedule_find_shortest_device (self->schedule),
                                   self->schedule->overflow);
  return g_strdup_printf (_ ("%s, but short of %s of memory"), time, overflow);
}

static char *
dup_peak (const PvPrediction *self, guint device)
{
  g_autofree char *used = pv_workload_dup_size (self->workload, device, self->schedule->used[device]);

  if (self->workload->lacks_sizes && self->schedule->used[device] > 0)
    return g_strdup_printf (_ ("at least %s"), used);
  return g_steal_pointer (&used);
}

char *
pv_prediction_dup_memory (const PvPrediction *self, guint device)
{
  g_autofree char *used = NULL;
  g_autofree char *capacity = NULL;

  g_return_val_if_fail (device < self->workload->n_devices, NULL);

  used = dup_peak (self, device);
  capacity = pv_workload_dup_size (self->workload, device, self->workload->capacities[device]);
  if (self->schedule->used[device] > self->workload->capacities[device])
    return g_strdup_printf (_ ("%s of %s: too much"), used, capacity);
  if (isinf (self->workload->capacities[device]))
    return g_steal_pointer (&used);
  return g_strdup_printf (_ ("%s of %s"), used, capacity);
}

char *
pv_prediction_dup_shortage (const PvPrediction *self, guint device)
{
  g_autofree char *needed = NULL;
  g_autofree char *capacity = NULL;

  g_return_val_if_fail (device < self->workload->n_devices, NULL);

  if (self->schedule->used[device] <= self->workload->capacities[device])
    return NULL;
  needed = dup_peak (self, device);
  capacity = pv_workload_dup_size (self->workload, device, self->workload->capacities[device]);
  return g_strdup_printf (_ ("The step is predicted not to fit: it needs %s on %s, which has %s."), needed,
                          self->workload->machine->devices[device].label, capacity);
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

      if (self->simulation->first_positions[device] == self->simulation->first_positions[device + 1])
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
  guint n_loops = self->workload->n_uncounted_loops;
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
  if (n_loops > 0)
    pv_text_add_sentence (out,
                          ngettext ("%u loop has an unknown number of turns, and counts once.",
                                    "%u loops have an unknown number of turns, and count once.", n_loops),
                          n_loops);
  return g_string_free (out, FALSE);
}

char *
pv_prediction_describe_node (const PvPrediction *self, guint node)
{
  guint task = self->workload->tasks[node];
  g_autofree char *time = NULL;
  g_autofree char *start = NULL;
  guint device;

  g_return_val_if_fail (task != PV_NONE, NULL);

  device = self->schedule->devices[task];
  time = pv_text_microseconds (self->workload->times[device][task]);
  start = pv_text_microseconds (pv_prediction_get_start (self, task));
  if (self->workload->times[device][task] == 0)
    return g_strdup (_ ("Predicted to take no time in the step."));
  if (pv_prediction_is_measured (self, task))
    return g_strdup_printf (_ ("Predicted to start at %s, and to take the %s that was measured."), start,
                            time);
  return g_strdup_printf (_ ("Predicted to start at %s, and to take %s."), start, time);
}
