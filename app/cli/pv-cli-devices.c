#include "app/cli/pv-cli-command.h"
#include "core/run/pv-hardware.h"

static void
list_physical (PvCli *cli, const GArray *devices)
{
  if (!cli->json)
    puts (_ ("Physical devices:"));
  for (guint i = 0; i < devices->len; i++)
    {
      const PvPhysicalDevice *device = &g_array_index (devices, PvPhysicalDevice, i);

      if (cli->json)
        json_array_append_new (pv_cli_get_array (cli, "physical"),
                               json_pack ("{s:s, s:s, s:s, s:I, s:b}", "type", device->type, "backend",
                                          device->backend, "description", device->description, "memory",
                                          (json_int_t) device->memory, "default", device->is_default));
      else if (device->is_default)
        printf ("  %-5s %-9s %s\n", device->type, device->backend, device->description);
      else
        printf ("  %-5s %-9s %s; %s\n", device->type, device->backend, device->description,
                _ ("used only where it is bound by hand"));
    }
}

void
pv_cli_list_missing (PvCli *cli, const GArray *missing_backends)
{
  g_return_if_fail (cli != NULL);
  g_return_if_fail (missing_backends != NULL);

  if (cli->json)
    pv_cli_get_array (cli, "missing");
  else if (missing_backends->len > 0)
    puts (_ ("Missing backends:"));
  for (guint i = 0; i < missing_backends->len; i++)
    {
      const PvMissingBackend *missing_backend = &g_array_index (missing_backends, PvMissingBackend, i);

      if (cli->json)
        json_array_append_new (
            pv_cli_get_array (cli, "missing"),
            json_pack ("{s:s, s:s}", "backend", missing_backend->backend, "reason", missing_backend->reason));
      else
        printf ("  %-7s %s\n", missing_backend->backend, missing_backend->reason);
    }
}

static void
list_logical (PvCli *cli, const PvMachine *machine)
{
  if (!cli->json)
    puts (_ ("Logical devices:"));
  for (guint i = 0; i < machine->n_devices; i++)
    {
      const PvDevice *device = &machine->devices[i];
      g_autofree char *renumbering = pv_device_dup_renumbering (device);

      if (cli->json)
        json_array_append_new (pv_cli_get_array (cli, "logical"),
                               json_pack ("{s:s, s:s, s:s, s:i}", "name", device->full_name, "backend",
                                          device->backend, "description", device->description,
                                          "physical_index", device->physical_index));
      else if (renumbering)
        printf ("  %-45s %-9s %s; %s\n", device->full_name, device->backend, device->description,
                renumbering);
      else
        printf ("  %-45s %-9s %s\n", device->full_name, device->backend, device->description);
    }
}

static void
add_cards_to_json (PvCli *cli, const GArray *cards)
{
  for (guint i = 0; i < cards->len; i++)
    {
      const PvCardSighting *card = &g_array_index (cards, PvCardSighting, i);

      json_array_append_new (pv_cli_get_array (cli, "observed_cards"),
                             json_pack ("{s:s, s:s?, s:I, s:s, s:s}", "device", card->device, "process",
                                        card->process[0] ? card->process : NULL, "card",
                                        (json_int_t) g_ascii_strtoll (card->index, NULL, 10), "model",
                                        card->model, "bus", card->bus));
    }
}

static void
print_cards (const PvObservation *observation)
{
  if (observation->cards->len > 0)
    pv_cli_print_line (stdout, _ ("According to %s:"), observation->title);
  for (guint i = 0; i < observation->devices->len; i++)
    {
      g_autofree char *text =
          observation->diagnoser->describe_card (observation, observation->devices->pdata[i]);

      if (text)
        pv_cli_print_line (stdout, "  %s", text);
    }
}

static gboolean
run_command (PvCli *cli, GError **error)
{
  const PvHardware *hardware = pv_hardware_discover (TRUE);

  list_physical (cli, hardware->devices);
  pv_cli_list_missing (cli, hardware->missing_backends);
  list_logical (cli, cli->study->machine);
  if (cli->study->evidence && cli->json)
    add_cards_to_json (cli, cli->study->evidence->observation->cards);
  else if (cli->study->evidence)
    print_cards (cli->study->evidence->observation);
  return TRUE;
}

const PvCliCommand pv_cli_devices_command = {
  .name = "devices",
  .usage = "[FILE]",
  .summary = N_ ("List this computer's devices, and those of the machine"),
  .max_arguments = 1,
  .run = run_command,
};
