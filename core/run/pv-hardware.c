#include "core/run/pv-hardware.h"

#include <string.h>

#include "core/base/pv-file.h"

static const char *
describe_cpu (void)
{
  g_autoptr (GRegex) regex = g_regex_new ("^model name\\s*:\\s*(.+)$", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *info = NULL;
  g_autofree char *model = NULL;
  g_autofree char *description = NULL;
  guint n_cores = g_get_num_processors ();

  if (g_file_get_contents ("/proc/cpuinfo", &info, NULL, NULL) && g_regex_match (regex, info, 0, &match))
    model = g_match_info_fetch (match, 1);
  description = g_strdup_printf (ngettext ("%s, %u core", "%s, %u cores", n_cores),
                                 model ? model : _ ("Processor"), n_cores);
  return g_intern_string (description);
}

static gpointer
discover (gpointer unused)
{
  GArray *devices = g_array_new (FALSE, FALSE, sizeof (PvPhysicalDevice));
  PvPhysicalDevice cpu = { g_intern_static_string ("CPU"), g_intern_static_string (PV_BACKEND_CPU),
                           describe_cpu () };

  return g_array_append_val (devices, cpu);
}

const GArray *
pv_hardware_get_devices (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, discover, NULL);
}

static const PvBackend *
load_backend (const char *name, GError **error)
{
  g_autofree char *file_name = g_strdup_printf ("libplaceviz-%s.so", name);
  g_autofree char *path = pv_file_find_helper ("kernels", file_name);
  GModule *module = g_module_open_full (path, G_MODULE_BIND_LAZY | G_MODULE_BIND_LOCAL, error);
  gpointer backend = NULL;

  if (!module)
    {
      g_prefix_error (error, _ ("the %s backend cannot be loaded: "), name);
      return NULL;
    }

  /* Their libraries start threads of their own, so they can never be unloaded. */
  g_module_make_resident (module);
  if (g_module_symbol (module, PV_BACKEND_SYMBOL, &backend)
      && ((const PvBackend *) backend)->version == PV_BACKEND_VERSION)
    return backend;

  g_set_error (error, PV_ERROR, PV_ERROR_RUN, _ ("%s belongs to another version of Placeviz"), path);
  return NULL;
}

PvContext *
pv_hardware_open (const PvDevice *device, const PvBackend **backend, GError **error)
{
  g_auto (GStrv) words =
      g_strsplit (pv_device_is_planned (device) ? PV_BACKEND_CPU : device->backend, ":", 2);

  *backend = load_backend (words[0], error);
  return *backend ? (*backend)->open (words[1] ? (guint) g_ascii_strtoull (words[1], NULL, 10) : 0, error)
                  : NULL;
}
