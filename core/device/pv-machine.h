/* The logical devices that a graph is placed on: descriptions, never live devices. */
#pragma once

#include "core/device/pv-device-name.h"
#include "core/device/pv-profile.h"

#define PV_MAX_DEVICES 4096
#define PV_MAX_DEVICE_TYPES 8

/* The backend of hardware that is not here. In a run the CPU does its work. */
#define PV_BACKEND_PLANNED "planned"
#define PV_BACKEND_CPU "cpu"

/* Hardware that this computer has. Strings are interned. */
typedef struct
{
  const char *type;    /* "CPU", "GPU", or "other" for an OpenCL device that is no GPU */
  const char *backend; /* "cpu", "cuda:0" */
  const char *description;
  guint64 memory;
  gboolean is_default; /* it gets a name without being bound by hand */
} PvPhysicalDevice;

typedef struct
{
  const char *backend; /* "cuda" */
  const char *reason;  /* why it has no device, and what to install */
} PvMissingBackend;

typedef struct
{
  GArray *devices;          /* PvPhysicalDevice, in the order of discovery */
  GArray *missing_backends; /* PvMissingBackend */
  gboolean hides_gpus;      /* CUDA_VISIBLE_DEVICES has hidden every card */
} PvHardware;

/* Waking the drivers of GPUs takes time and memory, so that is asked for only where a machine may have one.
 */
typedef const PvHardware *(*PvDiscoverFunc) (gboolean with_gpus);

/* Strings are interned. */
typedef struct
{
  PvDeviceName name; /* with every field set */
  const char *backend;
  const char *absent_backend; /* that a file asked for, which is why the device is planned; else NULL */
  const char *description;
  guint64 memory; /* of the hardware; 0 for a planned device */
  PvProfile profile;

  gint32 physical_index; /* its index before hiding and reordering renumbered it */

  /* Filled in by pv_machine_new(). */
  const char *full_name;
  const char *label; /* the shortest that is unique: "GPU:0", "ps1 CPU:0" */
  guint type;        /* index into the machine's types */
  gboolean is_local; /* in the task of the machine's first device */
} PvDevice;

typedef struct PvMachine PvMachine;

/* Immutable; any thread may read it. */
struct PvMachine
{
  PvDevice *devices;
  guint n_devices;
  guint *preferred;                       /* the devices, in the order in which TensorFlow tries them */
  const char *types[PV_MAX_DEVICE_TYPES]; /* interned, the most preferred first */
  guint n_types;

  /* From a value of the field to a GArray of guint, the part of @preferred that has it. NULL in a small
   * machine. */
  GHashTable *by_field[PV_N_FIELDS];
  gboolean has_several_tasks;
  PvLinkSpeed links[PV_N_ROUTES]; /* as far as the user has set them */
  PvMachine *unmasked;            /* this machine with nothing hidden or reordered; NULL if nothing is */
};

/* A machine, owned by the caller, with copies of @devices. Fails on an empty list, on a name that repeats,
 * and beyond PV_MAX_DEVICES or PV_MAX_DEVICE_TYPES. @links, which are by route, may be NULL. */
PvMachine *pv_machine_new (const PvDevice *devices, guint n_devices, const PvLinkSpeed *links,
                           GError **error);
PvMachine *pv_machine_ref (PvMachine *self);
void pv_machine_unref (PvMachine *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvMachine, pv_machine_unref)

/* Borrows @n_devices indices, in the order of preference: of every device that fits @name, and in a large
 * machine of few others. */
const guint *pv_machine_narrow (const PvMachine *self, const PvDeviceName *name, guint *n_devices);

/* Borrows the most preferred device that fits @name; NULL if none does. */
const PvDevice *pv_machine_find (const PvMachine *self, const PvDeviceName *name);

/* The index of the one device that fits @request; G_MAXUINT if none does, or several do. */
guint pv_machine_find_only (const PvMachine *self, const char *request);

/* The index of the first CPU of the local task, where the caller has its data; G_MAXUINT if there is none. */
guint pv_machine_find_host (const PvMachine *self);

/* "1 CPU + 2 GPUs (planned)". The caller frees the result. */
char *pv_machine_dup_summary (const PvMachine *self);

/* "CPU:0, GPU:0 and GPU:1". The caller frees the result. */
char *pv_machine_dup_labels (const PvMachine *self);

/* The labels of the planned devices: an array of interned strings, owned by the caller. */
GPtrArray *pv_machine_list_planned (const PvMachine *self);

/* "GPU:0 is planned: its ops run on the CPU", which the caller frees; NULL if every device is real. */
char *pv_machine_dup_planned_note (const PvMachine *self);

/* What lies between the devices with the indices @from and @to. */
PvRouteKind pv_machine_get_route (const PvMachine *self, guint from, guint to);

/* Whether the device stands for hardware that is not here. */
gboolean pv_device_is_planned (const PvDevice *self);

/* Whether the device uses the GPU kernels, and has memory of its own. */
gboolean pv_device_is_gpu (const PvDevice *self);

/* "GPU:0 is physical GPU 1", which the caller frees; NULL if the device has kept its number. */
char *pv_device_dup_renumbering (const PvDevice *self);

/* Whether devices of this type use the GPU kernels, and have memory of their own. */
gboolean pv_device_type_is_gpu (const char *type);

/* Whether any of the devices is a GPU. */
gboolean pv_machine_has_gpu (const PvMachine *self);
