#include "core/device/pv-machine-edit.h"

#include <math.h>
#include <string.h>

#include "core/base/pv-error.h"
#include "core/base/pv-text.h"
#include "core/device/pv-device-spec.h"
#include "core/device/pv-machine-builder.h"

static GArray *
dup_devices (const PvMachine *machine)
{
  GArray *devices = g_array_new (FALSE, FALSE, sizeof (PvDevice));

  g_array_append_vals (devices, machine->devices, machine->n_devices);
  return devices;
}

/* The index of @physical among the devices of the unmasked machine. */
static guint
index_physical (const PvMachine *machine, const PvDevice *physical)
{
  return (guint) (physical - pv_machine_get_unmasked (machine)->devices);
}

/* The length of @indices if they lack it. */
static guint
find_index (const GArray *indices, gint32 index)
{
  guint place = 0;

  while (place < indices->len && g_array_index (indices, gint32, place) != index)
    place++;
  return place;
}

/* The old order less the devices that are gone, then the new devices. */
static GArray *
carry_visible_over (const PvMachine *old, const PvMachine *fresh, const char *type)
{
  g_autoptr (GArray) before = pv_machine_dup_visible (pv_machine_get_unmasked (old), type);
  g_autoptr (GArray) after = pv_machine_dup_visible (fresh, type);
  GArray *visible = pv_machine_dup_visible (old, type);

  for (guint i = visible->len; i-- > 0;)
    if (find_index (after, g_array_index (visible, gint32, i)) == after->len)
      g_array_remove_index (visible, i);
  for (guint i = 0; i < after->len; i++)
    if (find_index (before, g_array_index (after, gint32, i)) == before->len)
      g_array_append_val (visible, g_array_index (after, gint32, i));
  return visible;
}

/* A machine of @devices and @links, hidden and ordered as @old is. */
static PvMachine *
rebuild (const PvMachine *old, const GArray *devices, const PvLinkSpeed *links, GError **error)
{
  const PvMachine *unmasked = pv_machine_get_unmasked (old);
  g_autoptr (PvMachine) machine = pv_machine_new_from_devices (devices, links, error);

  if (!machine)
    return NULL;
  for (guint i = 0; i < unmasked->n_types; i++)
    {
      const char *type = unmasked->types[i];
      g_autoptr (GArray) visible = NULL;
      PvMachine *masked;

      if (!pv_machine_is_masked (old, type))
        continue;

      visible = carry_visible_over (old, pv_machine_get_unmasked (machine), type);
      masked = pv_machine_set_visible (machine, type, visible, error);
      if (!masked)
        return NULL;
      pv_machine_unref (machine);
      machine = masked;
    }
  return g_steal_pointer (&machine);
}

static gboolean
are_planned_alike (const PvDevice *a, const PvDevice *b)
{
  return pv_device_is_planned (a) && pv_device_is_planned (b)
         && a->name.value[PV_FIELD_TYPE] == b->name.value[PV_FIELD_TYPE];
}

guint
pv_machine_count_planned_like (const PvMachine *self, const PvDevice *physical)
{
  const PvMachine *unmasked = pv_machine_get_unmasked (self);
  guint count = 0;

  for (guint i = 0; i < unmasked->n_devices; i++)
    if (are_planned_alike (&unmasked->devices[i], physical))
      count++;
  return count;
}

PvMachine *
pv_machine_add_for (const PvMachine *self, const PvDeviceName *requests, guint n_requests, GError **error)
{
  g_autoptr (GArray) devices = dup_devices (pv_machine_get_unmasked (self));
  guint n_old = devices->len;

  for (guint i = 0; i < n_requests; i++)
    pv_devices_plan_for (devices, &requests[i]);

  /* A further planned device is most likely one more of the last. */
  for (guint i = n_old; i < devices->len; i++)
    {
      PvDevice *added = &g_array_index (devices, PvDevice, i);

      for (const PvDevice *other = &g_array_index (devices, PvDevice, 0); other < added; other++)
        if (are_planned_alike (other, added))
          added->profile = other->profile;
    }
  return rebuild (self, devices, self->links, error);
}

/* Counts @field of @name up to the first value that the machine lacks, and adds that. */
static PvMachine *
add_next (const PvMachine *self, PvDeviceName name, PvField field, GError **error)
{
  pv_device_name_set (&name, field, 0);
  while (pv_machine_find (pv_machine_get_unmasked (self), &name))
    name.value[field]++;
  return pv_machine_add_for (self, &name, 1, error);
}

PvMachine *
pv_machine_add_gpu (const PvMachine *self, const PvDevice *physical, GError **error)
{
  PvDeviceName name = physical->name;

  pv_device_name_set (&name, PV_FIELD_TYPE, (gint32) g_quark_from_static_string ("GPU"));
  return add_next (self, name, PV_FIELD_INDEX, error);
}

PvMachine *
pv_machine_add_task (const PvMachine *self, const char *job, GError **error)
{
  g_autofree char *text = g_strconcat ("/job:", job, NULL);
  PvDeviceName name;

  if (pv_device_name_parse (text, &name) && name.set == PV_FIELD_BIT (PV_FIELD_JOB))
    return add_next (self, name, PV_FIELD_TASK, error);

  g_set_error (error, PV_ERROR, PV_ERROR_USAGE,
               _ ("the name of a job is a letter, then letters, digits or underscores"));
  return NULL;
}

PvMachine *
pv_machine_bind (const PvMachine *self, const PvDevice *physical, PvDiscoverFunc discover,
                 const char *backend, GError **error)
{
  g_autoptr (GArray) devices = dup_devices (pv_machine_get_unmasked (self));
  guint index = index_physical (self, physical);

  g_return_val_if_fail (index < devices->len, NULL);

  if (!pv_device_bind (&g_array_index (devices, PvDevice, index), discover, backend, error))
    return NULL;
  return rebuild (self, devices, self->links, error);
}

PvMachine *
pv_machine_remove (const PvMachine *self, const PvDevice *physical, GError **error)
{
  g_autoptr (GArray) devices = dup_devices (pv_machine_get_unmasked (self));
  guint index = index_physical (self, physical);

  g_return_val_if_fail (index < devices->len, NULL);

  g_array_remove_index (devices, index);
  return rebuild (self, devices, self->links, error);
}

PvMachine *
pv_machine_set_profile (const PvMachine *self, const PvDevice *physical, gboolean for_all_like,
                        const PvProfile *profile)
{
  g_autoptr (GArray) devices = dup_devices (pv_machine_get_unmasked (self));

  for (guint i = 0; i < devices->len; i++)
    if (&pv_machine_get_unmasked (self)->devices[i] == physical
        || (for_all_like && are_planned_alike (&g_array_index (devices, PvDevice, i), physical)))
      g_array_index (devices, PvDevice, i).profile = *profile;
  return rebuild (self, devices, self->links, NULL);
}

PvMachine *
pv_machine_set_link (const PvMachine *self, PvRouteKind route, PvLinkSpeed link)
{
  g_autoptr (GArray) devices = dup_devices (pv_machine_get_unmasked (self));
  PvLinkSpeed links[PV_N_ROUTES];

  g_return_val_if_fail (route < PV_N_ROUTES, NULL);

  memcpy (links, self->links, sizeof links);
  links[route] = link;
  return rebuild (self, devices, links, NULL);
}

/* A card, a size of memory, or both. */
static gboolean
parse_profile (const char *text, PvProfile *profile, GError **error)
{
  g_auto (GStrv) words = g_strsplit (text, ",", -1);
  const PvCard *card = NULL;
  double bytes = NAN;

  for (guint i = 0; words[i]; i++)
    {
      const char *word = g_strstrip (words[i]);
      gboolean is_size = g_ascii_isdigit (word[0]);
      gboolean is_repeated = is_size ? !isnan (bytes) : card != NULL;

      if (is_repeated)
        return pv_fail (error, PV_ERROR_USAGE, _ ("a profile has one card and one size at most"));
      if (is_size)
        {
          if (!pv_text_parse_size (word, &bytes, error))
            return FALSE;
        }
      else
        {
          card = pv_card_find (word, error);
          if (!card)
            return FALSE;
        }
    }
  if (card)
    *profile = (PvProfile){ .card = card };
  if (isnan (bytes))
    return TRUE;
  return pv_profile_set (profile, PV_FIGURE_MEMORY, bytes, error);
}

gboolean
pv_device_is_named (const PvDevice *device, const char *name)
{
  PvDeviceSpec spec;
  PvDeviceName wanted;

  if (g_ascii_strcasecmp (name, pv_device_name_get_type (&device->name)) == 0)
    return TRUE;
  if (!pv_device_spec_parse (name, &spec, NULL))
    return FALSE;
  if (!pv_device_name_parse (pv_device_spec_to_string (&spec), &wanted))
    return FALSE;
  return !pv_device_name_clashes (&device->name, &wanted);
}

static PvMachine *
profile_devices (const PvMachine *self, const char *name, const char *text, GError **error)
{
  const PvMachine *unmasked = pv_machine_get_unmasked (self);
  g_autoptr (GArray) devices = dup_devices (unmasked);
  gboolean is_found = FALSE;

  for (guint i = 0; i < devices->len; i++)
    {
      const PvDevice *logical = pv_machine_find_logical (self, &unmasked->devices[i]);

      if (!logical || !pv_device_is_named (logical, name))
        continue;
      if (!parse_profile (text, &g_array_index (devices, PvDevice, i).profile, error))
        return NULL;
      is_found = TRUE;
    }
  if (!is_found)
    {
      g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("the machine has no device '%s'"), name);
      return NULL;
    }
  return rebuild (self, devices, self->links, error);
}

PvMachine *
pv_machine_parse_profile (const PvMachine *self, const char *text, GError **error)
{
  g_auto (GStrv) halves = g_strsplit (text, "=", 2);

  for (guint i = 0; halves[i]; i++)
    g_strstrip (halves[i]);
  if (g_strv_length (halves) < 2 || halves[1][0] == '\0')
    {
      g_set_error (error, PV_ERROR, PV_ERROR_USAGE,
                   _ ("it takes WHAT=PROFILE, such as GPU=t4, GPU:1=t4,8GB or peer=nvlink3"));
      return NULL;
    }
  for (PvRouteKind route = 0; route < PV_N_ROUTES; route++)
    if (g_ascii_strcasecmp (halves[0], pv_routes[route].key) == 0)
      {
        const PvLinkModel *model = pv_link_model_find (halves[1], error);

        if (!model)
          return NULL;
        return pv_machine_set_link (self, route, model->link);
      }
  return profile_devices (self, halves[0], halves[1], error);
}

PvMachine *
pv_machine_show (const PvMachine *self, const PvDevice *physical, gboolean is_visible, GError **error)
{
  const char *type = pv_device_name_get_type (&physical->name);
  g_autoptr (GArray) visible = pv_machine_dup_visible (self, type);
  guint place = find_index (visible, physical->physical_index);

  if (place < visible->len)
    g_array_remove_index (visible, place);
  if (is_visible)
    {
      place = 0;
      while (place < visible->len && g_array_index (visible, gint32, place) < physical->physical_index)
        place++;
      g_array_insert_vals (visible, place, &physical->physical_index, 1);
    }
  return pv_machine_set_visible (self, type, visible, error);
}

PvMachine *
pv_machine_move (const PvMachine *self, const PvDevice *physical, gboolean earlier, GError **error)
{
  const char *type = pv_device_name_get_type (&physical->name);
  g_autoptr (GArray) visible = pv_machine_dup_visible (self, type);
  guint place = find_index (visible, physical->physical_index);
  guint other = earlier ? place - 1 : place + 1;

  if (place < visible->len && other < visible->len)
    {
      g_array_remove_index (visible, place);
      g_array_insert_vals (visible, other, &physical->physical_index, 1);
    }
  return pv_machine_set_visible (self, type, visible, error);
}
