#include "core/jobs/pv-compare.h"

#include <math.h>

#define NS_PER_MS 1e6
#define US_PER_MS 1e3

static void
clear_trial (gpointer data)
{
  PvTrial *trial = data;

  g_free (trial->remark);
  g_clear_pointer (&trial->timeline, pv_timeline_unref);
}

/* A machine of the device and a real CPU, so that nothing can end up on a planned one. */
static PvMachine *
single_out (const PvMachine *machine, guint device)
{
  PvDevice devices[] = { machine->devices[device], machine->devices[device] };
  PvDeviceName cpu;
  gboolean is_cpu;

  pv_device_name_parse ("/device:CPU:0", &cpu);
  pv_device_name_overwrite (&devices[1].name, &cpu);
  devices[1].backend = g_intern_static_string (PV_BACKEND_CPU);
  is_cpu = devices[0].name.value[PV_FIELD_TYPE] == cpu.value[PV_FIELD_TYPE];
  return pv_machine_new (devices, is_cpu ? 1 : G_N_ELEMENTS (devices), NULL, NULL);
}

static PvStudy *
move_all_to (const PvStudy *study, guint device)
{
  g_autoptr (PvDocument) document = pv_document_copy (study->document);
  g_autoptr (GArray) pins = g_array_new (FALSE, FALSE, sizeof (PvPin));
  PvPin pin;

  pv_pin_init (&pin, "", "", NULL);
  g_array_append_val (pins, pin);
  pv_pin_init (&pin, "", study->machine->devices[device].full_name, NULL);
  g_array_append_val (pins, pin);

  pv_document_set_pins (document, pins);
  pv_document_take_machine (document, single_out (study->machine, device));
  pv_settings_set (&document->settings, PV_SETTING_LENIENCE, TRUE);
  pv_settings_set (&document->settings, PV_SETTING_PARAMETER_SERVERS, 0);
  return pv_study_update (study, document);
}

/* Infinite if the shapes differ, or only one of two elements is NaN. */
static double
find_difference_of_tensors (const PvTensor *a, const PvTensor *b)
{
  gint64 count = pv_shape_count (&a->shape);
  double largest = 0;

  if (!pv_shape_equal (&a->shape, &b->shape))
    return HUGE_VAL;
  for (gint64 i = 0; i < count; i++)
    {
      double x = pv_tensor_get_double (a, i);
      double y = pv_tensor_get_double (b, i);

      if (x == y || (isnan (x) && isnan (y)))
        continue;
      if (isnan (x) || isnan (y))
        return HUGE_VAL;
      largest = MAX (largest, fabs (x - y));
    }
  return largest;
}

static double
find_difference (const GPtrArray *results, const GPtrArray *reference)
{
  double largest = 0;

  for (guint i = 0; i < results->len; i++)
    if (results->pdata[i])
      largest = fmax (largest, find_difference_of_tensors (results->pdata[i], reference->pdata[i]));
  return largest;
}

/* The set-up is timed from its first instruction, or the first device would pay for loading the plug-in. */
static PvPhaseTimes
sum_set_up (const PvTimeline *timeline)
{
  return (PvPhaseTimes){
    .computing = (double) pv_timeline_sum (timeline, TRUE, FALSE) / NS_PER_MS,
    .copying = (double) pv_timeline_sum (timeline, TRUE, TRUE) / NS_PER_MS,
    .total = (double) timeline->step_start / NS_PER_MS,
  };
}

static char *
describe_strays (const PvStudy *study)
{
  guint n_strays = 0;

  for (guint node = 0; node < study->graph->n_nodes; node++)
    if (study->step->runs[node] && study->placement->devices[node] != 0)
      n_strays++;
  if (n_strays == 0)
    return NULL;
  return g_strdup_printf (ngettext ("%u node cannot go there, and ran on the CPU.",
                                    "%u nodes cannot go there, and ran on the CPU.", n_strays),
                          n_strays);
}

static PvTrial
predict (const PvStudy *moved, guint device)
{
  const PvPrediction *prediction = pv_study_get_prediction (moved);

  return (PvTrial){
    .device = device,
    .remark = g_strdup (_ ("Planned, so there is nothing to measure.")),
    .predicted = prediction ? prediction->schedule->makespan / US_PER_MS : 0,
  };
}

/* @reference takes the results of the first trial that has any. */
static PvTrial
try_device (const PvStudy *study, guint device, const PvRunOptions *options, PvProgressSink *progress,
            GPtrArray **reference)
{
  g_autoptr (PvStudy) moved = move_all_to (study, device);
  g_autoptr (PvRun) run = NULL;

  if (pv_device_is_planned (&study->machine->devices[device]))
    return predict (moved, device);

  run = pv_run (moved, options, progress);
  if (run->problems->len > 0)
    return (PvTrial){ .device = device, .remark = g_strdup (pv_problems_get (run->problems, 0)->message) };

  if (!*reference)
    *reference = g_ptr_array_ref (run->results);
  return (PvTrial){
    .device = device,
    .remark = describe_strays (moved),
    .is_measured = TRUE,
    .set_up = sum_set_up (run->timeline),
    .step.computing = pv_get_median (run->computing_ms),
    .step.copying = pv_get_median (run->copying_ms),
    .step.total = pv_get_median (run->step_ms),
    .difference = find_difference (run->results, *reference),
    .timeline = pv_timeline_ref (run->timeline),
  };
}

GArray *
pv_compare (const PvStudy *study, const PvRunOptions *options, PvProgressSink *progress)
{
  g_autoptr (GArray) trials = g_array_new (FALSE, FALSE, sizeof (PvTrial));
  g_autoptr (GPtrArray) reference = NULL;
  PvRunOptions quiet = *options;

  quiet.log = NULL;
  quiet.splits_every_step = TRUE;
  g_array_set_clear_func (trials, clear_trial);
  for (guint i = 0; i < study->machine->n_devices; i++)
    {
      PvTrial trial = try_device (study, i, &quiet, progress, &reference);

      g_array_append_val (trials, trial);
    }
  if (g_cancellable_is_cancelled (pv_progress_sink_get_cancellable (progress)))
    return NULL;
  return g_steal_pointer (&trials);
}

char *
pv_compare_summarise (const GArray *trials, const PvMachine *machine)
{
  const PvTrial *first = NULL;
  const PvTrial *worst = NULL;

  for (guint i = 0; i < trials->len; i++)
    {
      const PvTrial *trial = &g_array_index (trials, PvTrial, i);

      if (!trial->is_measured)
        continue;
      if (!first)
        first = trial;
      else if (!worst || trial->difference > worst->difference)
        worst = trial;
    }

  if (!first)
    return g_strdup (_ ("The step ran on no device."));
  if (!worst)
    return g_strdup_printf (_ ("Only %s ran the step, so there are no results to compare."),
                            machine->devices[first->device].label);
  if (worst->difference == 0)
    return g_strdup (_ ("The results are identical."));
  return g_strdup_printf (_ ("The largest difference between results is %.3g, between %s and %s."),
                          worst->difference, machine->devices[first->device].label,
                          machine->devices[worst->device].label);
}

PvLongest
pv_compare_find_longest (const GArray *trials)
{
  PvLongest longest = { .step = G_MINDOUBLE, .set_up = G_MINDOUBLE };

  for (guint i = 0; i < trials->len; i++)
    {
      const PvTrial *trial = &g_array_index (trials, PvTrial, i);

      longest.step = fmax (longest.step, fmax (pv_phase_times_get_length (&trial->step), trial->predicted));
      longest.set_up = fmax (longest.set_up, pv_phase_times_get_length (&trial->set_up));
    }
  return longest;
}
