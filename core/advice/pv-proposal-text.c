#include <inttypes.h>
#include <string.h>

#include "core/advice/pv-pin-space.h"
#include "core/advice/pv-proposal.h"
#include "core/base/pv-text.h"
#include "core/formats/pv-pins-text.h"
#include "core/study/pv-assign.h"

/* A smaller gain is not worth a sentence. */
#define LEAST_GAIN 0.01

/* One cut through a training step takes hundreds of pins, whose number would only alarm. */
#define MAX_PINS_COUNTED 50

/* Beyond these, it is worth saying what holds the search back, and that a device is nearly full. */
#define LARGE_GAIN 0.1
#define NEARLY_FULL 0.9
#define NOTABLE_SHARE_OF_COPIES 0.05

static const PvSchedule *
get_schedule (const PvProposal *self)
{
  return pv_study_get_prediction (self->after)->schedule;
}

static char *
describe_standstill (const PvProposal *self, const char *time)
{
  guint n_asking = pv_proposal_count_requests (self);

  return g_strdup_printf (
      ngettext ("Found nothing faster, because the device of %u node is fixed. Predicted step: %s.",
                "Found nothing faster, because the devices of %u nodes are fixed. Predicted step: %s.",
                n_asking),
      n_asking, time);
}

static gboolean
makes_it_fit (const PvProposal *self)
{
  return pv_study_get_prediction (self->before)->schedule->overflow > 0 && get_schedule (self)->overflow == 0;
}

char *
pv_proposal_dup_summary (const PvProposal *self)
{
  g_autofree char *after = pv_prediction_dup_summary (pv_study_get_prediction (self->after));
  g_autofree char *before = NULL;

  if (self->pins->len == 0 && self->makespan_if_released > 0)
    return describe_standstill (self, after);
  if (self->pins->len == 0)
    return g_strdup_printf (_ ("Found nothing faster. Predicted step: %s."), after);
  before = pv_prediction_dup_summary (pv_study_get_prediction (self->before));
  if (self->has_whole_layers && self->pins->len > MAX_PINS_COUNTED)
    return g_strdup_printf (makes_it_fit (self)
                                ? _ ("Predicted to fit with this split, at %s a step. Without it: %s.")
                                : _ ("Predicted step with this split: %s. Without it: %s."),
                            after, before);
  if (makes_it_fit (self))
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
  gboolean is_held_back = schedule->overflow > 0 || self->lower_bound < (1 - LARGE_GAIN) * schedule->makespan;
  guint n_asking = pv_proposal_count_requests (self);
  g_autofree char *if_released = pv_text_microseconds (self->makespan_if_released);

  if (n_asking == 0 || (!is_held_back && self->makespan_if_released == 0))
    return;
  pv_text_add_sentence (out,
                        ngettext ("%u node keeps the device that it asks for, unless you clear it.",
                                  "%u nodes keep the devices that they ask for, unless you clear those.",
                                  n_asking),
                        n_asking);
  if (self->makespan_if_released == 0)
    return;
  if (schedule->overflow > 0)
    pv_text_add_sentence (out, _ ("With all requests released, the step would fit, and take %s."),
                          if_released);
  else
    pv_text_add_sentence (out,
                          _ ("With all requests released, the step would take %s, which is %.0f%% less."),
                          if_released, floor (100 * (1 - self->makespan_if_released / schedule->makespan)));
}

static void
append_largest_batch (GString *out, const PvFit *fit)
{
  if (fit->batch == 0)
    return;
  if (fit->largest_batch == 0)
    pv_text_add_sentence (out, _ ("Not even a batch of 1 fits on the GPUs."));
  else if (fit->is_scaled)
    pv_text_add_sentence (out, _ ("The largest batch that fits on the GPUs is about %" PRId64 "."),
                          fit->largest_batch);
  else
    pv_text_add_sentence (out, _ ("The largest batch that fits on the GPUs is %" PRId64 "."),
                          fit->largest_batch);
}

static void
append_fit (GString *out, const PvProposal *self)
{
  const PvFit *fit = &self->fit;
  g_autofree char *size = NULL;

  append_largest_batch (out, fit);
  if (fit->n_gpus > 0)
    pv_text_add_sentence (out,
                          ngettext ("As it is, the step would fit on %u such GPU.",
                                    "As it is, the step would fit on %u such GPUs.", fit->n_gpus),
                          fit->n_gpus);
  if (!fit->largest_layer)
    return;
  size = pv_workload_dup_size (get_schedule (self)->workload, fit->gpu, fit->bytes_of_largest_layer);
  pv_text_add_sentence (out, _ ("More such GPUs would not help, since the layer '%s' alone needs %s."),
                        fit->largest_layer, size);
}

static void
append_memory (GString *out, const PvProposal *self)
{
  const PvSchedule *schedule = get_schedule (self);
  const PvWorkload *workload = schedule->workload;
  double needed = 0, on_gpus = 0, fullest = 0;

  for (guint device = 0; device < workload->n_devices; device++)
    {
      needed += schedule->used[device];
      if (pv_device_is_gpu (&workload->machine->devices[device]))
        on_gpus += workload->capacities[device];
      fullest = fmax (fullest, schedule->used[device] / workload->capacities[device]);
    }
  if (self->overflows_gpus || (workload->is_given && on_gpus > 0 && needed > on_gpus))
    pv_text_add_sentence (out, _ ("The GPUs cannot hold all of the step."));
  if (self->overflows_gpus && schedule->overflow == 0)
    append_fit (out, self);
  else if (schedule->overflow == 0 && fullest > NEARLY_FULL && !workload->is_given)
    pv_text_add_sentence (out, _ ("A device is %.0f%% full; to leave a margin, give it less memory."),
                          floor (100 * fullest));
}

/* The copies to a node that only hands tensors on, and from it again, serve nothing. Yet no placement avoids
 * them. */
static void
append_funnel (GString *out, const PvStudy *study)
{
  PvCopyTotal detour = { 0 };
  guint funnel = PV_NONE;
  g_autofree char *size = NULL;

  for (guint i = 0; i < study->copies->between->len; i++)
    {
      const PvCopy *copy = pv_copies_get (study->copies->between, i);

      if (!copy->in_step || !pv_node_is_funnel (study->typing, copy->tensor.node))
        continue;
      funnel = copy->tensor.node;
      pv_copy_total_add (&detour, copy);
    }
  if ((double) detour.bytes <= NOTABLE_SHARE_OF_COPIES * (double) study->copies->in_step.bytes)
    return;

  size = pv_copy_total_dup_size (&detour);
  pv_text_add_sentence (
      out,
      _ ("'%s' gathers the tensors of all layers on one device, so %s of them are copied there and back."),
      pv_graph_get_shown_name (study->graph, funnel), size);
}

static char *
describe_bound (const PvProposal *self)
{
  const PvSchedule *schedule = get_schedule (self);
  g_autofree char *bound = pv_text_microseconds (self->lower_bound);

  /* The bound holds only while the nodes keep their devices. */
  if (self->makespan_if_released > 0)
    return g_strdup ("");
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
  append_memory (out, self);
  if (self->has_whole_layers)
    append_funnel (out, self->after);
  append_requests (out, self);
  return g_string_free (out, FALSE);
}

char *
pv_proposal_dup_shortage (const PvProposal *self)
{
  const PvSchedule *schedule = get_schedule (self);
  const PvWorkload *workload = schedule->workload;
  guint worst = pv_schedule_find_shortest_device (schedule);
  g_autofree char *overflow = pv_workload_dup_size (workload, worst, schedule->overflow);
  g_autofree char *capacity = pv_workload_dup_size (workload, worst, workload->capacities[worst]);
  GString *out;

  if (schedule->overflow == 0)
    return NULL;

  out = g_string_new (NULL);
  pv_text_add_sentence (
      out,
      _ ("No placement was found that fits. The best is predicted to be short of %s of memory, most of all on %s, which has %s."),
      overflow, workload->machine->devices[worst].label, capacity);
  if (self->overflows_gpus)
    append_fit (out, self);
  return g_string_free (out, FALSE);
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

static void
escape_scopes (GArray *pins)
{
  for (guint i = 0; i < pins->len; i++)
    {
      PvPin *pin = &g_array_index (pins, PvPin, i);
      g_autoptr (GString) scope = g_string_new (pin->scope);

      pin->scope = g_intern_string (pv_text_escape_controls (scope, 0)->str);
    }
}

static char *
dup_options (const GArray *values, const char *option, gboolean is_for_terminal)
{
  g_autoptr (GArray) shown = g_array_copy ((GArray *) values);

  if (is_for_terminal)
    escape_scopes (shown);
  return pv_pins_to_options (shown, option);
}

char *
pv_proposal_dup_options (const PvProposal *self, gboolean is_for_terminal)
{
  g_autoptr (GArray) patterns = g_array_new (FALSE, FALSE, sizeof (PvPin));
  g_autoptr (GArray) further = g_array_new (FALSE, FALSE, sizeof (PvPin));
  g_autofree char *of_layers = NULL;
  g_autofree char *of_pins = NULL;

  if (!pv_proposal_tell_in_layers (self, patterns, further)
      || patterns->len + further->len >= self->pins->len)
    return dup_options (self->pins, "--pin", is_for_terminal);
  if (further->len == 0)
    return dup_options (patterns, "--layer", is_for_terminal);

  of_layers = dup_options (patterns, "--layer", is_for_terminal);
  of_pins = dup_options (further, "--pin", is_for_terminal);
  return g_strconcat (g_strchomp (of_layers), " \\\n", of_pins, NULL);
}
