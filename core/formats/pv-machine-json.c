#include "core/formats/pv-machine-json.h"

#include "core/base/pv-file.h"
#include "core/device/pv-machine-builder.h"
#include "core/device/pv-visibility.h"
#include "core/formats/pv-profile-json.h"
#include "core/formats/pv-tf-config.h"

#define FORMAT "placeviz-machine"
#define VERSION 1

static gboolean
append_or_plan (GArray *devices, PvDiscoverFunc discover, const char *name, const char *backend,
                GPtrArray *notes, GError **error)
{
  if (pv_devices_append (devices, discover, name, backend, NULL))
    return TRUE;
  if (!pv_devices_append (devices, discover, name, PV_BACKEND_PLANNED, error))
    return FALSE;

  g_array_index (devices, PvDevice, devices->len - 1).absent_backend = g_intern_string (backend);
  g_ptr_array_add (
      notes,
      g_strdup_printf (_ ("This computer has no backend '%s', so %s is a planned device."), backend, name));
  return TRUE;
}

static gboolean
read_device (json_t *json, PvDiscoverFunc discover, GArray *devices, GPtrArray *notes, GError **error)
{
  static const char *const keys[] = { "name", "backend", "profile", NULL };
  const char *name = json_string_value (json);
  const char *backend = NULL;
  json_t *profile = json_object_get (json, "profile");

  /* A device is its name alone, or an object. */
  if (!name)
    {
      if (!pv_json_unpack_member (json, "name", PV_JSON_REQUIRED, error, "s", &name))
        return FALSE;
      if (!pv_json_unpack_member (json, "backend", PV_JSON_OPTIONAL, error, "s", &backend))
        return FALSE;
    }
  pv_json_note_unknown_keys (json, keys, PV_JSON_OWNER_DEVICE, notes);

  if (!append_or_plan (devices, discover, name, backend, notes, error))
    return FALSE;
  if (!profile)
    return TRUE;
  return pv_profile_from_json (profile, &g_array_index (devices, PvDevice, devices->len - 1).profile, error);
}

static PvMachine *
read_visible (const PvMachine *machine, const char *type, json_t *list, GError **error)
{
  g_autoptr (GArray) indices = g_array_new (FALSE, FALSE, sizeof (gint32));
  json_t *item;
  size_t i;

  if (!pv_json_unpack (list, error, "[]"))
    return NULL;
  json_array_foreach (list, i, item)
    {
      gint32 index;

      if (!pv_json_unpack (item, error, "i", &index))
        return NULL;
      g_array_append_val (indices, index);
    }
  return pv_machine_set_visible (machine, type, indices, error);
}

static void
note_slips (json_t *json, GPtrArray *notes)
{
  static const char *const keys[] = { "format", "version", "devices", "visible", "links", NULL };
  const char *route;
  json_t *link;

  pv_json_note_unknown_keys (json, keys, PV_JSON_OWNER_MACHINE, notes);
  json_object_foreach (json_object_get (json, "links"), route, link)
    pv_link_note_slips (link, notes);
}

PvMachine *
pv_machine_from_json (json_t *json, PvDiscoverFunc discover, GPtrArray *notes, GError **error)
{
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (PvDevice));
  json_t *item;
  const char *type;
  PvLinkSpeed links[PV_N_ROUTES] = { { 0 } };
  g_autoptr (PvMachine) machine = NULL;
  size_t i;

  note_slips (json, notes);
  if (!pv_json_unpack_member (json, "devices", PV_JSON_REQUIRED, error, "[]"))
    return NULL;
  if (!pv_json_unpack_member (json, "visible", PV_JSON_OPTIONAL, error, "{}"))
    return NULL;
  if (!pv_links_from_json (json_object_get (json, "links"), links, error))
    return NULL;
  json_array_foreach (json_object_get (json, "devices"), i, item)
    if (!read_device (item, discover, devices, notes, error))
      {
        g_prefix_error (error, "devices[%zu]: ", i);
        return NULL;
      }

  machine = pv_machine_new_from_devices (devices, links, error);
  if (!machine)
    return NULL;
  json_object_foreach (json_object_get (json, "visible"), type, item)
    {
      PvMachine *masked = read_visible (machine, type, item, error);

      if (!masked)
        {
          g_prefix_error (error, "visible: %s: ", type);
          return NULL;
        }
      pv_machine_unref (machine);
      machine = masked;
    }
  return g_steal_pointer (&machine);
}

/* The file may go back to the computer that has the backend. */
static json_t *
device_to_json (const PvDevice *device)
{
  const char *backend = device->absent_backend ? device->absent_backend : device->backend;

  return json_pack ("{s:s, s:s, s:o*}", "name", device->full_name, "backend", backend, "profile",
                    pv_profile_to_json (&device->profile));
}

json_t *
pv_machine_to_json (const PvMachine *machine)
{
  const PvMachine *unmasked = pv_machine_get_unmasked (machine);
  json_t *devices = json_array ();
  json_t *visible = json_object ();

  for (guint i = 0; i < unmasked->n_devices; i++)
    json_array_append_new (devices, device_to_json (&unmasked->devices[i]));

  for (guint type = 0; type < unmasked->n_types; type++)
    if (pv_machine_is_masked (machine, unmasked->types[type]))
      {
        g_autoptr (GArray) indices = pv_machine_dup_visible (machine, unmasked->types[type]);
        json_t *list = json_array ();

        for (guint i = 0; i < indices->len; i++)
          json_array_append_new (list, json_integer (g_array_index (indices, gint32, i)));
        json_object_set_new (visible, unmasked->types[type], list);
      }
  return json_pack ("{s:o, s:o, s:o*}", "devices", devices, "visible", visible, "links",
                    pv_links_to_json (machine->links));
}

PvMachine *
pv_machine_parse_json (GBytes *content, PvDiscoverFunc discover, GPtrArray *notes, GError **error)
{
  g_autoptr (json_t) json = pv_json_load (content, error);

  if (!json)
    return NULL;
  if (pv_tf_config_sniff (json))
    return pv_tf_config_read (json, error);
  if (!pv_json_check_marks (json, FORMAT, VERSION, FALSE, error))
    return NULL;
  return pv_machine_from_json (json, discover, notes, error);
}

PvMachine *
pv_machine_read (const char *path, PvDiscoverFunc discover, GPtrArray *notes, GError **error)
{
  g_autoptr (GBytes) content = pv_file_read (path, error);
  g_autoptr (GPtrArray) own_notes = g_ptr_array_new_with_free_func (g_free);
  PvMachine *machine;

  if (!content)
    return NULL;

  machine = pv_machine_parse_json (content, discover, own_notes, error);
  for (guint i = 0; i < own_notes->len; i++)
    g_ptr_array_add (notes, g_strdup_printf ("%s: %s", path, (char *) own_notes->pdata[i]));
  if (!machine)
    pv_file_blame (path, error);
  return machine;
}

gboolean
pv_machine_write (const char *path, const PvMachine *machine, GError **error)
{
  g_autoptr (json_t) json = json_pack ("{s:s, s:i}", "format", FORMAT, "version", VERSION);
  g_autoptr (GBytes) content = NULL;

  json_object_update_new (json, pv_machine_to_json (machine));
  content = pv_json_print (json, NULL);
  return pv_file_write (path, content, error);
}
