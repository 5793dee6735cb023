#include "app/pv-cli.h"
#include "core/run/pv-hardware.h"

static void
list_physical (PvCli *cli)
{
  const GArray *hardware = pv_hardware_get_devices ();

  if (!cli->json)
    puts (_ ("Physical devices:"));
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
      else
        printf ("  %-45s %-9s %s%s%s\n", device->full_name, device->backend, device->description,
                renumbering ? "; " : "", renumbering ? renumbering : "");
    }
}

gboolean
pv_cli_devices (PvCli *cli, GError **error)
{

  list_physical (cli);
  list_logical (cli, cli->study->machine);
  return TRUE;
}
