#include "core/run/pv-hardware.h"
#include "core/base/pv-text.h"

#include <string.h>
#include <unistd.h>

#include "core/base/pv-file.h"

/* In the order in which their GPUs are numbered. */
static const struct GpuBackend
{
  const char *name;
  const char *to_build; /* the advice if the plug-in is missing */
  const char *to_load;  /* the advice if it cannot be loaded */
} gpu_backends[] = {
  { .name = "cuda",
    .to_build = N_ (
        "Placeviz was built without it. Install NVIDIA's CUDA toolkit, with nvcc and cuBLAS, and build again."),
    .to_load = N_ ("Install NVIDIA's CUDA toolkit.") },
  { .name = "opencl",
    .to_build =
        N_ ("Placeviz was built without it. Install ocl-icd-opencl-dev and libclblast-dev, and build again."),
    .to_load = N_ ("Install ocl-icd-libopencl1 and libclblast1.") },
};

static gint is_discovered;
static PvAskBackendFunc ask_backend = pv_hardware_ask_backend;

static char *
find_plug_in (const char *name)
{
  g_autofree char *file_name = g_strdup_printf ("libplaceviz-%s.so", name);
  gboolean is_for_host = g_str_equal (name, PV_BACKEND_CPU) || g_str_equal (name, PV_BACKEND_REFERENCE);
  const char *folder = g_getenv (PV_GPU_BACKENDS_VARIABLE);

  if (folder && !is_for_host)
    return g_build_filename (folder, file_name, NULL);
  return pv_file_find_helper ("kernels", file_name);
}

static const PvBackend *
load_backend (const char *name, GError **error)
{
  g_autofree char *path = find_plug_in (name);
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

static void
add_device (PvHardware *self, PvPhysicalDevice device, const char *name)
{
  g_autofree char *memory = pv_text_size ((gint64) device.memory);
  g_autofree char *valid = g_utf8_make_valid (name, -1);
  g_autofree char *description = g_strconcat (g_strstrip (valid), ", ", memory, NULL);

  device.type = g_intern_string (device.type);
  device.backend = g_intern_string (device.backend);
  device.description = g_intern_string (description);
  g_array_append_val (self->devices, device);
}

static gpointer
discover_cpu (gpointer unused)
{
  g_autoptr (GRegex) regex = g_regex_new ("^model name\\s*:\\s*(.+)$", G_REGEX_MULTILINE, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autofree char *info = NULL;
  g_autofree char *model = NULL;
  g_autofree char *name = NULL;
  guint n_cores = g_get_num_processors ();
  guint64 memory = (guint64) sysconf (_SC_PHYS_PAGES) * (guint64) sysconf (_SC_PAGESIZE);
  PvHardware *self = g_new0 (PvHardware, 1);

  if (g_file_get_contents ("/proc/cpuinfo", &info, NULL, NULL) && g_regex_match (regex, info, 0, &match))
    model = g_match_info_fetch (match, 1);
  name = g_strdup_printf (ngettext ("%s, %u core", "%s, %u cores", n_cores), model ? model : _ ("Processor"),
                          n_cores);

  self->devices = g_array_new (FALSE, FALSE, sizeof (PvPhysicalDevice));
  self->missing_backends = g_array_new (FALSE, FALSE, sizeof (PvMissingBackend));
  add_device (
      self,
      (PvPhysicalDevice){ .type = "CPU", .backend = PV_BACKEND_CPU, .memory = memory, .is_default = TRUE },
      name);
  return self;
}

static const struct GpuBackend *
find_gpu_backend (const char *name)
{
  for (guint i = 0; i < G_N_ELEMENTS (gpu_backends); i++)
    if (g_str_equal (gpu_backends[i].name, name))
      return &gpu_backends[i];
  return NULL;
}

char *
pv_hardware_ask_backend (const char *name, PvDiscovery *discovery)
{
  const struct GpuBackend *gpu = find_gpu_backend (name);
  g_autofree char *path = find_plug_in (name);
  g_autoptr (GError) error = NULL;
  const PvBackend *backend;

  g_return_val_if_fail (gpu != NULL, NULL);

  if (!g_file_test (path, G_FILE_TEST_EXISTS))
    return g_strdup (_ (gpu->to_build));
  backend = load_backend (name, &error);
  if (!backend)
    return g_strdup_printf ("%s (%s)", _ (gpu->to_load), error->message);
  if (!backend->discover (discovery, &error))
    return g_strdup (error->message);
  return NULL;
}

void
pv_hardware_delegate (PvAskBackendFunc func)
{
  ask_backend = func;
}

/* OpenCL offers NVIDIA's cards a second time, and is to have only those that CUDA leaves. */
typedef struct
{
  gboolean are_taken; /* an earlier backend serves them, or has hidden them */
  GPtrArray *refused; /* the interned names of the models that an earlier backend has refused */
} NvidiaCards;

static gboolean
is_taken (const NvidiaCards *cards, const PvFoundDevice *device)
{
  return device->is_nvidia && cards->are_taken
         && !g_ptr_array_find (cards->refused, g_intern_string (device->name), NULL);
}

static void
add_missing_backend (PvHardware *self, const char *backend, const char *reason)
{
  PvMissingBackend missing_backend = { .backend = g_intern_string (backend),
                                       .reason = g_intern_string (reason) };

  g_array_append_val (self->missing_backends, missing_backend);
}

static void
clear_found_device (gpointer data)
{
  PvFoundDevice *device = data;

  g_free (device->name);
  g_free (device->refusal);
}

GArray *
pv_found_devices_new (void)
{
  GArray *devices = g_array_new (FALSE, FALSE, sizeof (PvFoundDevice));

  g_array_set_clear_func (devices, clear_found_device);
  return devices;
}

static void
add_backend (PvHardware *self, const struct GpuBackend *gpu, NvidiaCards *cards)
{
  g_autoptr (GArray) found = pv_found_devices_new ();
  PvDiscovery discovery = { .devices = found };
  g_autofree char *reason = ask_backend (gpu->name, &discovery);
  g_autofree char *advice = discovery.advice;
  gboolean serves_nvidia = FALSE;

  if (reason)
    add_missing_backend (self, gpu->name, reason);
  else if (advice)
    add_missing_backend (self, gpu->name, advice);

  for (guint i = 0; !reason && i < found->len; i++)
    {
      const PvFoundDevice *device = &g_array_index (found, PvFoundDevice, i);
      g_autofree char *backend = g_strdup_printf ("%s:%u", gpu->name, i);

      if (device->refusal)
        {
          add_missing_backend (self, backend, device->refusal);
          g_ptr_array_add (cards->refused, (gpointer) g_intern_string (device->name));
          continue;
        }
      add_device (self,
                  (PvPhysicalDevice){ .type = device->is_gpu ? "GPU" : "other",
                                      .backend = backend,
                                      .memory = device->memory,
                                      .is_default = device->is_gpu && !is_taken (cards, device) },
                  device->name);
      serves_nvidia |= device->is_nvidia;
    }
  self->hides_gpus |= discovery.hides_gpus;
  cards->are_taken |= serves_nvidia || discovery.hides_gpus;
}

static gpointer
discover_all (gpointer unused)
{
  PvHardware *self = discover_cpu (NULL);
  g_autoptr (GPtrArray) refused = g_ptr_array_new ();
  NvidiaCards cards = { .refused = refused };

  for (guint i = 0; i < G_N_ELEMENTS (gpu_backends); i++)
    add_backend (self, &gpu_backends[i], &cards);
  g_atomic_int_set (&is_discovered, TRUE);
  return self;
}

const PvHardware *
pv_hardware_discover (gboolean with_gpus)
{
  static GOnce cpu = G_ONCE_INIT;
  static GOnce all = G_ONCE_INIT;

  if (with_gpus)
    return g_once (&all, discover_all, NULL);
  return g_once (&cpu, discover_cpu, NULL);
}

gboolean
pv_hardware_is_discovered (void)
{
  return g_atomic_int_get (&is_discovered);
}

static void
discover_in_thread (GTask *task, gpointer source, gpointer unused, GCancellable *cancellable)
{
  pv_hardware_discover (TRUE);
  g_task_return_boolean (task, TRUE);
}

void
pv_hardware_discover_async (gpointer source, GCancellable *cancellable, GAsyncReadyCallback callback)
{
  g_autoptr (GTask) task = g_task_new (source, cancellable, callback, NULL);

  g_task_run_in_thread (task, discover_in_thread);
}

gboolean
pv_hardware_open (const char *name, PvOpenDevice *device, GError **error)
{
  g_auto (GStrv) words = NULL;

  g_return_val_if_fail (name != NULL, FALSE);
  g_return_val_if_fail (device != NULL, FALSE);

  if (g_str_equal (name, PV_BACKEND_PLANNED))
    name = PV_BACKEND_CPU;
  words = g_strsplit (name, ":", 2);
  *device = (PvOpenDevice){ .backend = load_backend (words[0], error) };
  if (!device->backend)
    return FALSE;

  if (words[1])
    device->index = (guint) g_ascii_strtoull (words[1], NULL, 10);
  device->context = device->backend->open (device->index, error);
  return device->context != NULL;
}
