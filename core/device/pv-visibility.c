#include "core/device/pv-visibility.h"

#include <string.h>

#include "core/base/pv-error.h"

const PvMachine *
pv_machine_get_unmasked (const PvMachine *self)
{
  return self->unmasked ? self->unmasked : self;
}

static gboolean
is_in_local_task (const PvMachine *self, const PvDevice *device)
{
  const PvDevice *first = &pv_machine_get_unmasked (self)->devices[0];

  return (pv_device_name_clashes (&device->name, &first->name) & PV_FIELDS_OF_TASK) == 0;
}

static gboolean
is_affected (const PvMachine *self, const PvDevice *device, const char *type)
{
  return is_in_local_task (self, device)
         && g_ascii_strcasecmp (pv_device_name_get_type (&device->name), type) == 0;
}

GArray *
pv_machine_dup_visible (const PvMachine *self, const char *type)
{
  GArray *indices = g_array_new (FALSE, FALSE, sizeof (gint32));

  for (guint i = 0; i < self->n_devices; i++)
    if (is_affected (self, &self->devices[i], type))
      g_array_append_val (indices, self->devices[i].physical_index);
  return indices;
}

const PvDevice *
pv_machine_find_logical (const PvMachine *self, const PvDevice *physical)
{
  for (const PvDevice *device = self->devices; device < self->devices + self->n_devices; device++)
    if (device->physical_index == physical->physical_index
        && !(pv_device_name_clashes (&device->name, &physical->name) & ~PV_FIELD_BIT (PV_FIELD_INDEX)))
      return device;
  return NULL;
}

gboolean
pv_machine_is_masked (const PvMachine *self, const char *type)
{
  const PvMachine *unmasked = pv_machine_get_unmasked (self);

  for (const PvDevice *device = unmasked->devices; device < unmasked->devices + unmasked->n_devices; device++)
    {
      const PvDevice *logical;

      if (!is_affected (self, device, type))
        continue;
      logical = pv_machine_find_logical (self, device);
      if (!logical || logical->full_name != device->full_name)
        return TRUE;
    }
  return FALSE;
}

static const PvDevice *
find_physical (const PvMachine *self, const char *type, gint32 index)
{
  const PvMachine *unmasked = pv_machine_get_unmasked (self);

  for (const PvDevice *device = unmasked->devices; device < unmasked->devices + unmasked->n_devices; device++)
    if (device->physical_index == index && is_affected (self, device, type))
      return device;
  return NULL;
}

static gboolean
append_renumbered (const PvMachine *self, const char *type, const GArray *indices, GArray *devices,
                   GError **error)
{
  for (guint logical = 0; logical < indices->len; logical++)
    {
      gint32 index = g_array_index (indices, gint32, logical);
      const PvDevice *physical = find_physical (self, type, index);
      PvDevice renumbered;

      for (guint earlier = 0; earlier < logical; earlier++)
        if (g_array_index (indices, gint32, earlier) == index)
          return pv_fail (error, PV_ERROR_USAGE, _ ("%s %d is listed twice"), type, index);
      if (!physical)
        return pv_fail (error, PV_ERROR_USAGE, _ ("the machine has no %s %d"), type, index);

      renumbered = *physical;
      renumbered.name.value[PV_FIELD_INDEX] = (gint32) logical;
      g_array_append_val (devices, renumbered);
    }
  return TRUE;
}

PvMachine *
pv_machine_set_visible (const PvMachine *self, const char *type, const GArray *indices, GError **error)
{
  const PvMachine *unmasked = pv_machine_get_unmasked (self);
  g_autoptr (GArray) renumbered = g_array_new (FALSE, FALSE, sizeof (PvDevice));
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (PvDevice));
  guint place = 0;
  PvMachine *masked;

  if (!append_renumbered (self, type, indices, renumbered, error))
    return NULL;

  /* They go where the first of their type stood, which keeps the local task first. */
  while (place < unmasked->n_devices && !is_affected (self, &unmasked->devices[place], type))
    place++;
  for (guint i = 0; i < self->n_devices; i++)
    if (!is_affected (self, &self->devices[i], type))
      g_array_append_val (devices, self->devices[i]);
  g_array_insert_vals (devices, MIN (place, devices->len), renumbered->data, renumbered->len);

  if (devices->len == 0 || !is_in_local_task (self, &g_array_index (devices, PvDevice, 0)))
    {
      g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("the local task has to keep a device"));
      return NULL;
    }
  masked = pv_machine_new ((gconstpointer) devices->data, devices->len, self->links, error);
  if (masked)
    masked->unmasked = pv_machine_ref ((PvMachine *) unmasked);
  return masked;
}

/* "GPU=" is accepted on any machine, so that one command line serves them all. */
static gboolean
check_type (const PvMachine *self, const char *type, GError **error)
{
  const PvMachine *unmasked = pv_machine_get_unmasked (self);

  if (g_ascii_strcasecmp (type, "GPU") == 0)
    return TRUE;
  for (guint i = 0; i < unmasked->n_types; i++)
    if (g_ascii_strcasecmp (type, unmasked->types[i]) == 0)
      return TRUE;
  return pv_fail (error, PV_ERROR_USAGE, _ ("the machine has no device of type '%s'"), type);
}

static gboolean
parse_indices (const char *list, GArray *indices, GError **error)
{
  g_auto (GStrv) words = g_strsplit (list, ",", -1);

  for (guint i = 0; words[i]; i++)
    {
      gint64 number;
      gint32 index;

      if (!g_ascii_string_to_signed (g_strstrip (words[i]), 10, 0, G_MAXINT32, &number, NULL))
        return pv_fail (error, PV_ERROR_USAGE, _ ("'%s' is not the index of a device"), words[i]);
      index = (gint32) number;
      g_array_append_val (indices, index);
    }
  return TRUE;
}

PvMachine *
pv_machine_parse_visible (const PvMachine *self, const char *text, GError **error)
{
  g_auto (GStrv) halves = g_strsplit (text, "=", 2);
  g_autoptr (GArray) indices = g_array_new (FALSE, FALSE, sizeof (gint32));
  const char *type;

  if (g_strv_length (halves) < 2)
    {
      g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("it takes TYPE=LIST, such as GPU=1,0"));
      return NULL;
    }

  type = g_strstrip (halves[0]);
  if (!check_type (self, type, error))
    return NULL;
  if (!parse_indices (g_strstrip (halves[1]), indices, error))
    return NULL;
  return pv_machine_set_visible (self, type, indices, error);
}
