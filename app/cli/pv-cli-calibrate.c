#include "app/cli/pv-cli-command.h"
#include "core/advice/pv-calibrate.h"
#include "core/formats/pv-calibration-json.h"
#include "core/formats/pv-profile-json.h"

/* The rate of a link is kept in bytes a microsecond. */
#define GIGABYTE_A_SECOND 1000

static void
report_device (PvCli *cli, const PvMeasurements *measurements, const PvDevice *device)
{
  PvDevice bare = *device;
  PvProfile profile = { .given = (1u << PV_N_FIGURES) - 1 };
  PvRates rates;

  bare.profile = (PvProfile){ 0 };
  rates = pv_measurements_get_rates (measurements, &bare);
  memcpy (profile.figures, rates.figures, sizeof rates.figures);
  if (cli->json)
    {
      json_array_append_new (pv_cli_get_array (cli, "devices"),
                             json_pack ("{s:s, s:s, s:o}", "device", device->full_name, "backend",
                                        device->backend, "profile", pv_profile_to_json (&profile)));
      return;
    }
  pv_cli_print_line (stdout, _ ("%s (%s), measured:"), device->label, device->description);
  for (PvFigureKind kind = PV_FIGURE_PRODUCTS; kind < PV_N_FIGURES; kind++)
    pv_cli_print_line (stdout, "  %-18s %8.3g %s", _ (pv_figures[kind].title),
                       rates.figures[kind] / pv_figures[kind].scale, pv_figures[kind].unit);
}

static gboolean
run_command (PvCli *cli, GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (PvMeasurements) measurements = pv_calibrate (cli->study, NULL, &failure);
  g_autofree char *path = pv_calibration_dup_path ();
  g_autofree char *shown = g_filename_display_name (path);

  if (!measurements)
    {
      pv_cli_fail_in_one_line (cli, PV_EXIT_FAILED, NULL, failure->message);
      return TRUE;
    }
  for (guint i = 0; i < cli->study->machine->n_devices; i++)
    if (!pv_device_is_planned (&cli->study->machine->devices[i]))
      report_device (cli, measurements, &cli->study->machine->devices[i]);
  for (PvRouteKind route = 0; route < PV_N_ROUTES && !cli->json; route++)
    if (measurements->links[route].rate > 0)
      pv_cli_print_line (stdout, _ ("%s, measured: %.3g GB/s after %.3g µs"), _ (pv_routes[route].title),
                         measurements->links[route].rate / GIGABYTE_A_SECOND,
                         measurements->links[route].latency);
  if (!pv_calibration_save (measurements, error))
    return FALSE;

  if (cli->json)
    json_object_update_new (cli->json, json_pack ("{s:o*, s:s}", "links",
                                                  pv_links_to_json (measurements->links), "output", shown));
  else
    pv_cli_print_line (stdout, _ ("Predictions now use these rates, from %s."), shown);
  return TRUE;
}

const PvCliCommand pv_cli_calibrate_command = {
  .name = "calibrate",
  .usage = "",
  .summary = N_ ("Measure the real devices and links, for the sake of predictions"),
  .run = run_command,
};
