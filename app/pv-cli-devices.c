#include "app/pv-cli.h"
#include "core/run/pv-hardware.h"

static void
list_physical (PvCli *cli)
{
  const GArray *hardware = pv_hardware_get_devices ();

  if (!cli->json)
    puts (_("Physical devices:"));
  for (guint i = 0; i < hardware->len; i++)
    {
      const PvPhysicalDevice *device = &g_array_index (hardware, PvPhysicalDevice, i);

      if (cli->json)
        json_array_append_new (pv_cli_get_array (cli, "physical"),
                               json_pack ("{s:s, s:s, s:s}", "type", device->type, "backend", device->backend,
                                          "description", device->description));
      else
        printf ("  %-4s %-9s %s\n", device->type, device->backend, device->description);
    }
}

static void
list_logical (PvCli *cli, const PvMachine *machine)
{
  if (!cli->json)
    puts (_("Logical devices:"));
  for (guint i = 0; i < machine->n_devices; i++)
    {
      const PvDevice *device = &machine->devices[i];

      if (cli->json)
        json_array_append_new (pv_cli_get_array (cli, "logical"),
                               json_pack ("{s:s, s:s, s:s}", "name", device->full_name, "backend",
                                          device->backend, "description", device->description));
      else
        printf ("  %-45s %-9s %s\n", device->full_name, device->backend, device->description);
    }
}

gboolean
pv_cli_devices (PvCli *cli, GError **error)
{
  g_autoptr (PvMachine) machine = cli->study ? pv_machine_ref (cli->study->document->machine)
                                             : pv_open_machine (cli->options.machine, NULL, error);

  if (!machine)
    return FALSE;
  list_physical (cli);
  list_logical (cli, machine);
  return TRUE;
}
