/* The devices of this computer, and the plug-ins that drive them. */
#pragma once

#include <gio/gio.h>

#include "core/device/pv-machine.h"
#include "core/run/pv-backend.h"

/* Names the folder of the GPU plug-ins, in place of the program's own. */
#define PV_GPU_BACKENDS_VARIABLE "PLACEVIZ_GPU_BACKENDS"

/* A plug-in that can be opened, but is no device: the GPU kernels as plain C, for checking the CPU. */
#define PV_BACKEND_REFERENCE "reference"

/* The CPU, and the GPUs too if @with_gpus. The result is found once and never freed. This is a
 * PvDiscoverFunc, for any thread, and does not load the CPU's plug-in. */
const PvHardware *pv_hardware_discover (gboolean with_gpus);

/* Whether pv_hardware_discover() would return at once when asked for the GPUs. */
gboolean pv_hardware_is_discovered (void);

/* Discovers the GPUs in the background, and then calls @callback with @source. */
void pv_hardware_discover_async (gpointer source, GCancellable *cancellable, GAsyncReadyCallback callback);

/* Fills in @discovery from the GPU backend of that @name and returns NULL, or else returns a new text on why
 * that has no devices. */
typedef char *(*PvAskBackendFunc) (const char *name, PvDiscovery *discovery);

/* The PvAskBackendFunc that loads the backend, and its drivers, into this process. */
char *pv_hardware_ask_backend (const char *name, PvDiscovery *discovery);

/* Has discovery ask through @func instead. Call it before there are other threads. */
void pv_hardware_delegate (PvAskBackendFunc func);

/* An empty array for PvDiscovery.devices, owned by the caller. It owns the strings of its devices. */
GArray *pv_found_devices_new (void);

/* A device that pv_hardware_open() has opened. */
typedef struct
{
  const PvBackend *backend;
  guint index;
  PvContext *context;
} PvOpenDevice;

/* Opens the device of the backend @name, such as "cuda:0"; the CPU's plug-in serves a planned one. The caller
 * closes the context in @device with its backend. Any thread. */
gboolean pv_hardware_open (const char *name, PvOpenDevice *device, GError **error);
