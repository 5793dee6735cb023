#include "core/formats/pv-calibration-json.h"

#include <errno.h>

#include "core/base/pv-file.h"
#include "core/formats/pv-profile-json.h"

#define FORMAT "placeviz-calibration"
#define VERSION 1

char *
pv_calibration_dup_path (void)
{
  return g_build_filename (g_get_user_config_dir (), "placeviz", "calibration.json", NULL);
}

static gboolean
read_device (json_t *json, PvMeasurements *measurements, GError **error)
{
  PvCalibration calibration;
  json_t *profile;

  if (!pv_json_unpack (json, error, "{s:s, s:s, s:o}", "backend", &calibration.backend, "description",
                       &calibration.description, "profile", &profile))
    return FALSE;
  if (!pv_profile_from_json (profile, &calibration.profile, error))
    return FALSE;
  calibration.backend = g_intern_string (calibration.backend);
  calibration.description = g_intern_string (calibration.description);
  pv_measurements_set_calibration (measurements, &calibration);
  return TRUE;
}

static gboolean
parse (GBytes *content, PvMeasurements *measurements, GError **error)
{
  g_autoptr (json_t) json = pv_json_load (content, error);
  json_t *item;
  size_t i;

  if (!json)
    return FALSE;
  if (!pv_json_check_marks (json, FORMAT, VERSION, TRUE, error))
    return FALSE;
  if (!pv_json_unpack (json, error, "{s:[]}", "devices"))
    return FALSE;
  json_array_foreach (json_object_get (json, "devices"), i, item)
    if (!read_device (item, measurements, error))
      {
        g_prefix_error (error, "devices[%zu]: ", i);
        return FALSE;
      }
  return pv_links_from_json (json_object_get (json, "links"), measurements->links, error);
}

static gboolean
read_file (const char *path, PvMeasurements *measurements, GError **error)
{
  g_autoptr (GBytes) content = pv_file_read (path, error);

  if (!content)
    return FALSE;
  if (!parse (content, measurements, error))
    {
      pv_file_blame (path, error);
      return FALSE;
    }
  return TRUE;
}

PvMeasurements *
pv_calibration_load (GPtrArray *notes)
{
  g_autoptr (PvMeasurements) measurements = pv_measurements_new (NULL);
  g_autofree char *path = pv_calibration_dup_path ();
  g_autoptr (GError) error = NULL;

  if (!g_file_test (path, G_FILE_TEST_EXISTS) || read_file (path, measurements, &error))
    return g_steal_pointer (&measurements);

  g_ptr_array_add (notes, g_strdup_printf (_ ("Predictions go without the calibration. %s"), error->message));
  return pv_measurements_new (NULL);
}

gboolean
pv_calibration_save (const PvMeasurements *measurements, GError **error)
{
  g_autofree char *path = pv_calibration_dup_path ();
  g_autofree char *folder = g_path_get_dirname (path);
  json_t *devices = json_array ();
  g_autoptr (json_t) json = json_pack ("{s:s, s:i, s:o, s:o*}", "format", FORMAT, "version", VERSION,
                                       "devices", devices, "links", pv_links_to_json (measurements->links));
  g_autoptr (GBytes) content = NULL;

  for (guint i = 0; i < measurements->calibrations->len; i++)
    {
      const PvCalibration *calibration = &g_array_index (measurements->calibrations, PvCalibration, i);

      json_array_append_new (devices, json_pack ("{s:s, s:s, s:o}", "backend", calibration->backend,
                                                 "description", calibration->description, "profile",
                                                 pv_profile_to_json (&calibration->profile)));
    }
  content = pv_json_print (json, NULL);
  if (g_mkdir_with_parents (folder, 0700) != 0)
    return pv_fail (error, PV_ERROR_FILE, "%s: %s", folder, g_strerror (errno));
  return pv_file_write (path, content, error);
}
