#include <math.h>

#include "app/cli/pv-cli-command.h"
#include "core/jobs/pv-compare.h"

#define BAR_WIDTH 24

static json_t *
times_to_json (const PvTrial *trial, const PvPhaseTimes *times)
{
  if (!trial->is_measured)
    return NULL;
  return json_pack ("{s:f, s:f, s:f}", "total", times->total, "computing", times->computing, "copying",
                    times->copying);
}

/* JSON has no infinity. */
static json_t *
trial_to_json (const PvTrial *trial, const PvDevice *device)
{
  return json_pack ("{s:s, s:s, s:b, s:o?, s:o?, s:o?, s:s?}", "device", device->full_name, "backend",
                    device->backend, "measured", trial->is_measured, "step_ms",
                    times_to_json (trial, &trial->step), "set_up_ms", times_to_json (trial, &trial->set_up),
                    "max_difference",
                    trial->is_measured ? json_real (MIN (trial->difference, G_MAXDOUBLE / 2)) : NULL,
                    "remark", trial->remark);
}

static void
print_phase (const char *label, const char *phase, const PvPhaseTimes *times, double longest)
{
  long n_computing = lround (BAR_WIDTH * times->computing / longest);
  long n_filled = lround (BAR_WIDTH * (times->computing + times->copying) / longest);

  printf ("%-12s %-7s %10.3f %10.3f %10.3f  ", label, phase, times->total, times->computing, times->copying);
  for (long i = 0; i < n_filled; i++)
    putchar (i < n_computing ? '#' : '+');
  putchar ('\n');
}

static void
print_chart (const GArray *trials, const PvMachine *machine)
{
  g_autofree char *summary = pv_compare_summarise (trials, machine);
  PvLongest longest = pv_compare_find_longest (trials);

  pv_cli_print_line (stdout, "%-20s %10s %10s %10s  %s", _ ("Milliseconds"), _ ("total"), _ ("computing"),
                     _ ("copying"), _ ("# computing, + copying"));
  for (guint i = 0; i < trials->len; i++)
    {
      const PvTrial *trial = &g_array_index (trials, PvTrial, i);
      const char *label = machine->devices[trial->device].label;

      if (trial->is_measured)
        {
          print_phase (label, _ ("step"), &trial->step, longest.step);
          print_phase ("", _ ("set-up"), &trial->set_up, longest.set_up);
        }
      if (trial->remark)
        pv_cli_print_line (stdout, "%-12s %s", trial->is_measured ? "" : label, trial->remark);
    }
  pv_cli_print_line (stdout, "%s", summary);
}

static gboolean
run_command (PvCli *cli, GError **error)
{
  const PvMachine *machine = cli->study->machine;
  PvRunOptions options = {
    .n_steps = pv_cli_get_repeat (PV_COMPARE_STEPS),
    .seed = g_random_int (),
  };
  PvProgressSink progress = pv_cli_make_progress_sink (cli);
  g_autoptr (GArray) trials = pv_compare (cli->study, &options, &progress);
  guint n_real = 0;

  pv_cli_erase_progress (cli);
  if (!cli->json)
    print_chart (trials, machine);
  for (guint i = 0; i < trials->len; i++)
    {
      const PvTrial *trial = &g_array_index (trials, PvTrial, i);

      n_real += !pv_device_is_planned (&machine->devices[i]);
      if (cli->json)
        json_array_append_new (pv_cli_get_array (cli, "devices"),
                               trial_to_json (trial, &machine->devices[i]));
      if (!trial->is_measured && !pv_device_is_planned (&machine->devices[i]))
        pv_cli_fail_in_one_line (cli, PV_EXIT_FAILED, NULL, trial->remark);
    }
  if (n_real == 0)
    pv_cli_fail (cli, PV_EXIT_FAILED, NULL,
                 _ ("every device of the machine is planned, so there is nothing to measure"));
  return TRUE;
}

static const PvCliOptionSet *const option_sets[] = {
  &pv_cli_repeat_options,
  NULL,
};

const PvCliCommand pv_cli_compare_command = {
  .name = "compare",
  .usage = "FILE",
  .summary = N_ ("Run the step on each real device in turn, and compare them"),
  .min_arguments = 1,
  .max_arguments = 1,
  .option_sets = option_sets,
  .run = run_command,
};
