#include "core/formats/pv-tf-config.h"

#include "core/device/pv-machine-builder.h"

gboolean
pv_tf_config_sniff (const json_t *json)
{
  return json_object_get (json, "cluster") != NULL;
}

static gboolean
add_task (GArray *devices, const char *job, const char *index, GError **error)
{
  g_autofree char *text = g_strdup_printf ("/job:%s/replica:0/task:%s/device:CPU:0", job, index);
  PvDeviceName name;

  if (!pv_device_name_parse (text, &name) || g_strcmp0 (pv_device_name_get_job (&name), job) != 0
      || !pv_device_name_has (&name, PV_FIELD_TASK))
    return pv_fail (error, PV_ERROR_FILE, _ ("cluster: '%s' and '%s' are no job and task"), job, index);
  pv_devices_plan_for (devices, &name);
  return TRUE;
}

/* A job is a list of addresses, or a table of them by index. */
static gboolean
add_job (GArray *devices, const char *job, json_t *tasks, GError **error)
{
  const char *key;
  json_t *address;

  if (!json_is_array (tasks) && !json_is_object (tasks))
    return pv_fail (error, PV_ERROR_FILE, _ ("cluster: %s: expected a list of addresses"), job);
  for (gsize i = 0; i < json_array_size (tasks) && i <= PV_MAX_DEVICES; i++)
    {
      g_autofree char *index = g_strdup_printf ("%zu", i);

      if (!add_task (devices, job, index, error))
        return FALSE;
    }
  json_object_foreach (tasks, key, address)
    if (!add_task (devices, job, key, error))
      return FALSE;
  return TRUE;
}

/* Where the file names no task, the client is the chief or else a worker. NULL if the cluster has neither. */
static const char *
guess_own_job (json_t *cluster)
{
  static const char *const usual_jobs[] = { "chief", "master", "worker" };

  for (guint i = 0; i < G_N_ELEMENTS (usual_jobs); i++)
    if (json_array_size (json_object_get (cluster, usual_jobs[i])) > 0)
      return usual_jobs[i];
  return NULL;
}

static gboolean
add_own_task (GArray *devices, json_t *json, GError **error)
{
  json_t *task = json_object_get (json, "task");
  json_t *number = json_object_get (task, "index");
  const char *job = json_string_value (json_object_get (task, "type"));
  g_autofree char *index = NULL;

  if (!job)
    job = guess_own_job (json_object_get (json, "cluster"));
  if (!job)
    return TRUE;

  if (json_is_string (number))
    index = g_strdup (json_string_value (number));
  else
    index = g_strdup_printf ("%" JSON_INTEGER_FORMAT, json_integer_value (number));
  return add_task (devices, job, index, error);
}

PvMachine *
pv_tf_config_read (json_t *json, GError **error)
{
  g_autoptr (GArray) devices = g_array_new (FALSE, FALSE, sizeof (PvDevice));
  const char *job;
  json_t *tasks;

  if (!pv_json_unpack (json, error, "{s:{*}, s?{*}}", "cluster", "task"))
    return NULL;
  if (!add_own_task (devices, json, error))
    return NULL;
  json_object_foreach (json_object_get (json, "cluster"), job, tasks)
    if (!add_job (devices, job, tasks, error))
      return NULL;
  return pv_machine_new_from_devices (devices, NULL, error);
}
