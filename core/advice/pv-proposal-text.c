#include <string.h>

#include "core/advice/pv-pin-space.h"
#include "core/advice/pv-proposal.h"
#include "core/base/pv-text.h"
#include "core/study/pv-assign.h"

/* A smaller gain is not worth a sentence. */
#define LEAST_GAIN 0.01

/* Beyond these, it is worth saying what holds the search back, and that a device is nearly full. */
#define LARGE_GAIN 0.1
#define NEARLY_FULL 0.9

static const PvSchedule *
get_schedule (const PvProposal *self)
{
  return pv_study_get_prediction (self->after)->schedule;
}

char *
pv_proposal_dup_summary (const PvProposal *self)
{
  g_autofree char *after = pv_prediction_dup_summary (pv_study_get_prediction (self->after));
  g_autofree char *before = NULL;

  if (self->pins->len == 0)
    return g_strdup_printf (_ ("No pin is proposed. Predicted step: %s."), after);
  before = pv_prediction_dup_summary (pv_study_get_prediction (self->before));
  if (pv_study_get_prediction (self->before)->schedule->overflow > 0 && get_schedule (self)->overflow == 0)
    return g_strdup_printf (ngettext ("Predicted to fit with %u pin, at %s a step. Without it: %s.",
                                      "Predicted to fit with %u pins, at %s a step. Without them: %s.",
                                      self->pins->len),
                            self->pins->len, after, before);
  return g_strdup_printf (ngettext ("Predicted step with %u pin: %s. Without it: %s.",
                                    "Predicted step with %u pins: %s. Without them: %s.", self->pins->len),
                          self->pins->len, after, before);
}

static void
append_requests (GString *out, const PvProposal *self)
{
  const PvSchedule *schedule = get_schedule (self);
  const PvWorkload *workload = schedule->workload;
  gboolean is_held_back = schedule->overflow > 0 || self->lower_bound < (1 - LARGE_GAIN) * schedule->makespan;
  guint n_asking = 0;

  for (guint task = 0; task < workload->n_tasks; task++)
    {
      guint node = workload->nodes[task];

      if (self->before->placement->requests[node][0] && !pv_graph_is_helper (self->before->graph, node))
        n_asking++;
    }
  if (n_asking > 0 && is_held_back)
    pv_text_add_sentence (out,
                          ngettext ("%u node keeps the device that it asks for, unless you clear it.",
                                    "%u nodes keep the devices that they ask for, unless you clear those.",
                                    n_asking),
                          n_asking);
}

static void
append_memory (GString *out, const PvSchedule *schedule)
{
  const PvWorkload *workload = schedule->workload;
  double needed = 0, on_gpus = 0, fullest = 0;

  for (guint device = 0; device < workload->n_devices; device++)
    {
      needed += schedule->used[device];
      if (pv_device_is_gpu (&workload->machine->devices[device]))
        on_gpus += workload->capacities[device];
      fullest = fmax (fullest, schedule->used[device] / workload->capacities[device]);
    }
  if (on_gpus > 0 && needed > on_gpus)
    pv_text_add_sentence (out, _ ("The GPUs cannot hold all of the step."));
  else if (schedule->overflow == 0 && fullest > NEARLY_FULL && !workload->is_given)
    pv_text_add_sentence (out, _ ("A device is %.0f%% full; to leave a margin, give it less memory."),
                          floor (100 * fullest));
}

static char *
describe_bound (const PvProposal *self)
{
  const PvSchedule *schedule = get_schedule (self);
  g_autofree char *bound = pv_text_microseconds (self->lower_bound);

  if (schedule->overflow > 0)
    return g_strdup_printf (_ ("In this model, no placement that fits takes less than %s."), bound);
  if (self->lower_bound >= (1 - LEAST_GAIN) * schedule->makespan)
    return g_strdup_printf (
        _ ("In this model, no placement that fits takes less than %s, so little or nothing is left to gain."),
        bound);
  return g_strdup_printf (
      _ ("In this model, no placement that fits takes less than %s, so at most %.0f%% is left to gain."),
      bound, ceil (100 * (1 - self->lower_bound / schedule->makespan)));
}

char *
pv_proposal_dup_outlook (const PvProposal *self)
{
  double makespan = get_schedule (self)->makespan;
  g_autofree char *bound = describe_bound (self);
  g_autofree char *with_more = pv_text_microseconds (self->makespan_with_more);
  GString *out = g_string_new (bound);

  if (self->n_more_pins > 0
      && (get_schedule (self)->overflow > 0 || self->makespan_with_more < (1 - LEAST_GAIN) * makespan))
    pv_text_add_sentence (
        /* Translators: "one" is a placement, and %s the time of its step. */
        out, ngettext ("One with %u pin takes %s.", "One with %u pins takes %s.", self->n_more_pins),
        self->n_more_pins, with_more);
  append_memory (out, get_schedule (self));
  append_requests (out, self);
  return g_string_free (out, FALSE);
}

char *
pv_proposal_dup_shortage (const PvProposal *self)
{
  const PvSchedule *schedule = get_schedule (self);
  const PvWorkload *workload = schedule->workload;
  g_autofree char *overflow = pv_text_size (pv_round_amount (schedule->overflow));
  g_autofree char *capacity = NULL;
  guint worst = 0;

  if (schedule->overflow == 0)
    return NULL;
  for (guint device = 1; device < workload->n_devices; device++)
    if (schedule->used[device] - workload->capacities[device]
        > schedule->used[worst] - workload->capacities[worst])
      worst = device;
  capacity = pv_text_size (pv_round_amount (workload->capacities[worst]));
  return g_strdup_printf (
      _ ("No placement was found that fits. The best is predicted to be short of %s of memory, most of all on %s, which has %s."),
      overflow, workload->machine->devices[worst].label, capacity);
}

GArray *
pv_proposal_dup_full_pins (const PvProposal *self)
{
  const PvMachine *machine = self->before->machine;
  const PvPlacement *proposed = pv_placement_get_original (self->after->placement);
  g_autoptr (GArray) pins = g_array_copy (self->pins);
  g_autoptr (PvPlacement) placement = NULL;

  for (guint i = 0; i < pins->len; i++)
    {
      PvPin *pin = &g_array_index (pins, PvPin, i);
      guint device = pv_machine_find_only (machine, pin->spec);

      if (device != PV_NONE)
        pin->spec = machine->devices[device].full_name;
    }

  placement = pv_study_place_with (self->before, pins);
  if (memcmp (placement->devices, proposed->devices, self->before->graph->n_nodes * sizeof (guint)) != 0)
    return g_array_copy (self->pins);
  return g_steal_pointer (&pins);
}
