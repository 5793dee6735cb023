#include "core/device/pv-machine-builder.h"

#include <string.h>

#include "core/base/pv-error.h"
#include "core/device/pv-device-spec.h"

/* Fills what @partial leaves unset from /job:localhost/replica:0/task:0/device:CPU:0. */
static PvDeviceName
complete_name (const PvDeviceName *partial)
{
  PvDeviceName name = { .set = PV_FIELDS_OF_TASK | PV_FIELDS_OF_DEVICE };

  name.value[PV_FIELD_JOB] = (gint32) g_quark_from_static_string ("localhost");
  name.value[PV_FIELD_TYPE] = (gint32) g_quark_from_static_string ("CPU");
  pv_device_name_overwrite (&name, partial);
  return name;
}

static PvDeviceName
make_local_name (const char *type, gint32 index)
{
  PvDeviceName name = { 0 };

  pv_device_name_set (&name, PV_FIELD_TYPE, (gint32) g_quark_from_string (type));
  pv_device_name_set (&name, PV_FIELD_INDEX, index);
  return complete_name (&name);
}

static PvDevice
make_planned (const PvDeviceName *name)
{
  return (PvDevice){ .name = complete_name (name),
                     .backend = PV_BACKEND_PLANNED,
                     .description = _ ("planned: the CPU does its work"),
                     .physical_index = name->value[PV_FIELD_INDEX] };
}

static const PvDevice *
find_fitting (const GArray *devices, const PvDeviceName *name)
{
  for (guint i = 0; i < devices->len; i++)
    if (!pv_device_name_clashes (&g_array_index (devices, PvDevice, i).name, name))
      return &g_array_index (devices, PvDevice, i);
  return NULL;
}

static GArray *
name_hardware (const PvHardware *hardware)
{
  GArray *devices = g_array_new (FALSE, FALSE, sizeof (PvDevice));

  for (guint i = 0; i < hardware->devices->len; i++)
    {
      const PvPhysicalDevice *physical = &g_array_index (hardware->devices, PvPhysicalDevice, i);
      PvDevice device = { .name = make_local_name (physical->type, 0),
                          .backend = physical->backend,
                          .description = physical->description,
                          .memory = physical->memory };

      if (!physical->is_default)
        continue;
      while (find_fitting (devices, &device.name))
        {
          device.physical_index++;
          device.name.value[PV_FIELD_INDEX] = device.physical_index;
        }
      g_array_append_val (devices, device);
    }
  return devices;
}

PvMachine *
pv_machine_new_from_devices (const GArray *devices, const PvLinkSpeed *links, GError **error)
{
  return pv_machine_new ((gconstpointer) devices->data, devices->len, links, error);
}

PvMachine *
pv_machine_new_local (PvDiscoverFunc discover, GError **error)
{
  g_autoptr (GArray) devices = name_hardware (discover (TRUE));

  return pv_machine_new_from_devices (devices, NULL, error);
}

/* "/device:gpu:0" is a slip that TensorFlow would punish. Planning a device of that type would hide it. */
static gboolean
could_exist (const PvDeviceName *name)
{
  const char *type = pv_device_name_get_type (name);

  for (PvField field = 0; field < PV_N_FIELDS; field++)
    if (name->value[field] < 0)
      return FALSE;
  return !type || !strpbrk (type, G_CSET_a_2_z);
}

static int
compare_most_specific_first (gconstpointer a, gconstpointer b)
{
  return (int) pv_device_name_count_fields (b) - (int) pv_device_name_count_fields (a);
}

static GArray *
parse_requests (const char *const *requests, guint n_requests)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *names = g_array_new (FALSE, FALSE, sizeof (PvDeviceName));

  for (guint i = 0; i < n_requests; i++)
    {
      PvDeviceName name;
      gboolean is_new = g_hash_table_add (seen, (gpointer) requests[i]);

      if (is_new && pv_device_name_parse (requests[i], &name))
        g_array_append_val (names, name);
    }
  /* A device planned for "/job:ps/task:1" then serves "/job:ps" as well. */
  g_array_sort (names, compare_most_specific_first);
  return names;
}

static void
plan_unless_served (GArray *devices, const PvDeviceName *name)
{
  PvDevice device = make_planned (name);

  if (devices->len <= PV_MAX_DEVICES && !find_fitting (devices, name))
    g_array_append_val (devices, device);
}

void
pv_devices_plan_for (GArray *devices, const PvDeviceName *name)
{
  PvDeviceName host = *name;
  const PvDevice *in_task;

  if (!could_exist (name) || find_fitting (devices, name))
    return;

  pv_device_name_unset (&host, PV_FIELDS_OF_DEVICE);
  plan_unless_served (devices, &host);

  /* Within the first task that fits, which need not be called localhost. */
  in_task = find_fitting (devices, &host);
  if (in_task)
    host = in_task->name;
  pv_device_name_unset (&host, PV_FIELDS_OF_DEVICE);
  pv_device_name_overwrite (&host, name);
  plan_unless_served (devices, &host);
}

static int
compare_for_listing (gconstpointer a, gconstpointer b)
{
  const PvDeviceName *x = &((const PvDevice *) a)->name;
  const PvDeviceName *y = &((const PvDevice *) b)->name;
  PvDeviceName local = make_local_name ("CPU", 0);
  gboolean x_is_remote = (pv_device_name_clashes (x, &local) & PV_FIELDS_OF_TASK) != 0;
  gboolean y_is_remote = (pv_device_name_clashes (y, &local) & PV_FIELDS_OF_TASK) != 0;
  int field = g_bit_nth_lsf (pv_device_name_clashes (x, y), -1);

  if (x_is_remote != y_is_remote || field < 0)
    return x_is_remote - y_is_remote;
  if (field == PV_FIELD_JOB || field == PV_FIELD_TYPE)
    return strcmp (g_quark_to_string ((GQuark) x->value[field]),
                   g_quark_to_string ((GQuark) y->value[field]));
  return x->value[field] < y->value[field] ? -1 : 1;
}

PvMachine *
pv_machine_new_auto (PvDiscoverFunc discover, const char *const *requests, guint n_requests, GError **error)
{
  g_autoptr (GArray) devices = name_hardware (discover (TRUE));
  g_autoptr (GArray) names = parse_requests (requests, n_requests);
  PvDeviceName first_gpu = make_local_name ("GPU", 0);

  if (!discover (TRUE)->hides_gpus)
    plan_unless_served (devices, &first_gpu);
  for (guint i = 0; i < names->len; i++)
    pv_devices_plan_for (devices, &g_array_index (names, PvDeviceName, i));
  g_array_sort (devices, compare_for_listing);
  return pv_machine_new_from_devices (devices, NULL, error);
}

static gboolean
parse_listed_name (const char *text, PvDeviceName *name, GError **error)
{
  g_autofree char *prefixed = g_strconcat ("/device:", text, NULL);
  PvDeviceSpec spec;

  /* The second try is for a short name of a type that Python does not know, such as SYCL:0. */
  if (!pv_device_spec_parse (text, &spec, NULL))
    pv_device_spec_parse (prefixed, &spec, NULL);
  if (!pv_device_name_parse (pv_device_spec_to_string (&spec), name)
      || (name->set & PV_FIELDS_OF_DEVICE) != PV_FIELDS_OF_DEVICE)
    return pv_fail (error, PV_ERROR_USAGE,
                    _ ("'%s' does not name one device, as GPU:0 and /job:ps/task:0/device:CPU:0 do"), text);
  *name = complete_name (name);
  return TRUE;
}

static gboolean
explain_missing (const PvHardware *hardware, const char *backend, GError **error)
{
  g_autoptr (GString) known = g_string_new (PV_BACKEND_PLANNED);

  for (guint i = 0; i < hardware->devices->len; i++)
    g_string_append_printf (known, ", %s", g_array_index (hardware->devices, PvPhysicalDevice, i).backend);
  for (guint i = 0; i < hardware->missing_backends->len; i++)
    {
      const PvMissingBackend *missing_backend =
          &g_array_index (hardware->missing_backends, PvMissingBackend, i);

      if (g_ascii_strncasecmp (backend, missing_backend->backend, strlen (missing_backend->backend)) == 0)
        g_string_append_printf (known, ". %s", missing_backend->reason);
    }
  return pv_fail (error, PV_ERROR_USAGE, _ ("this computer has no backend '%s'; it has: %s"), backend,
                  known->str);
}

gboolean
pv_device_bind (PvDevice *device, PvDiscoverFunc discover, const char *backend, GError **error)
{
  const PvHardware *hardware;

  *device = make_planned (&device->name);
  if (g_ascii_strcasecmp (backend, PV_BACKEND_PLANNED) == 0)
    return TRUE;

  hardware = discover (g_ascii_strcasecmp (backend, PV_BACKEND_CPU) != 0);
  for (guint i = 0; i < hardware->devices->len; i++)
    {
      const PvPhysicalDevice *physical = &g_array_index (hardware->devices, PvPhysicalDevice, i);

      if (g_ascii_strcasecmp (backend, physical->backend) == 0)
        {
          device->backend = physical->backend;
          device->description = physical->description;
          device->memory = physical->memory;
          return TRUE;
        }
    }
  return explain_missing (hardware, backend, error);
}

static PvDevice
find_real_or_plan (PvDiscoverFunc discover, const PvDeviceName *name)
{
  gboolean is_gpu = g_str_equal (pv_device_name_get_type (name), "GPU");
  g_autoptr (GArray) devices = name_hardware (discover (is_gpu));
  const PvDevice *real = find_fitting (devices, name);

  return real ? *real : make_planned (name);
}

gboolean
pv_devices_append (GArray *devices, PvDiscoverFunc discover, const char *name, const char *backend,
                   GError **error)
{
  PvDevice device;

  if (!parse_listed_name (name, &device.name, error))
    return FALSE;

  if (!backend)
    device = find_real_or_plan (discover, &device.name);
  else if (!pv_device_bind (&device, discover, backend, error))
    return FALSE;
  g_array_append_val (devices, device);
  return TRUE;
}

PvMachine *
pv_machine_new_from_list (PvDiscoverFunc discover, const char *list, GError **error)
{
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (PvDevice));
  g_auto (GStrv) entries = g_strsplit (list, ",", -1);

  for (guint i = 0; entries[i]; i++)
    {
      g_auto (GStrv) halves = g_strsplit (g_strstrip (entries[i]), "=", 2);
      const char *backend = NULL;

      if (!halves[0])
        continue;
      if (halves[1])
        backend = g_strstrip (halves[1]);
      if (!pv_devices_append (devices, discover, g_strstrip (halves[0]), backend, error))
        return NULL;
    }
  return pv_machine_new_from_devices (devices, NULL, error);
}
