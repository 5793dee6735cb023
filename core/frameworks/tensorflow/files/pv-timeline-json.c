/* TensorFlow's timeline, in the format of Chrome's trace viewer. Each device is a process there, and each op
 * that ran is a complete event. */
#include <string.h>

#include "core/formats/pv-json.h"
#include "core/frameworks/tensorflow/files/pv-tf-observation.h"

#define NANOS_PER_MICRO 1000
#define COMPUTE_SUFFIX " Compute"

/* The key comes first, or after the few short ones that describe the trace. */
#define SNIFFED_BYTES 4096

typedef struct
{
  const char *device;
  gboolean has_kernels;
} Process;

gboolean
pv_timeline_json_sniff (GBytes *content)
{
  gsize size;
  const char *text = g_bytes_get_data (content, &size);

  return pv_json_sniff (content)
         && g_strstr_len (text, (gssize) MIN (size, SNIFFED_BYTES), "\"traceEvents\"");
}

static gpointer
get_process_key (json_t *event)
{
  return GINT_TO_POINTER ((int) json_integer_value (json_object_get (event, "pid")));
}

static void
read_process (PvObservation *self, json_t *event, GHashTable *processes)
{
  const char *kind, *title;
  g_autofree char *device = NULL;
  Process process;

  if (json_unpack (event, "{s:s, s:{s:s}}", "name", &kind, "args", "name", &title) != 0
      || !g_str_equal (kind, "process_name") || !g_str_has_suffix (title, COMPUTE_SUFFIX))
    return;

  device = g_strndup (title, strlen (title) - strlen (COMPUTE_SUFFIX));
  process.device = pv_observation_add_timed_device (self, device, &process.has_kernels);
  if (process.device)
    g_hash_table_insert (processes, get_process_key (event), g_memdup2 (&process, sizeof process));
}

/* Whole microseconds since 1970 have more digits as nanoseconds than a double holds. */
static gint64
to_nanoseconds (double microseconds, gint64 most)
{
  double bounded = CLAMP (microseconds, 0, (double) most / NANOS_PER_MICRO);
  gint64 whole = (gint64) bounded;

  return NANOS_PER_MICRO * whole + (gint64) (NANOS_PER_MICRO * (bounded - (double) whole));
}

static void
read_op (PvObservation *self, json_t *event, const Process *process)
{
  const char *phase, *name, *op;
  double start, length;
  PvSighting sighting = { .device = process->device, .is_kernel = process->has_kernels };

  if (json_unpack (event, "{s:s, s:F, s:F, s:{s:s, s:s}}", "ph", &phase, "ts", &start, "dur", &length, "args",
                   "name", &name, "op", &op)
          != 0
      || !g_str_equal (phase, "X"))
    return;

  sighting.name = pv_arena_strndup (self->arena, name, strcspn (name, ":"));
  sighting.op = g_str_equal (op, "unknown") ? "" : pv_arena_strndup (self->arena, op, strlen (op));
  sighting.start = to_nanoseconds (start, PV_MAX_SIGHTING_START);
  sighting.length = to_nanoseconds (length, PV_MAX_SIGHTING_LENGTH);
  g_array_append_val (self->sightings, sighting);
}

gboolean
pv_observation_add_timeline (PvObservation *self, GBytes *content, GError **error)
{
  g_autoptr (json_t) json = pv_json_load (content, error);
  g_autoptr (GHashTable) processes = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  json_t *events;

  if (!json)
    return FALSE;
  events = json_object_get (json, "traceEvents");

  for (gsize i = 0; i < json_array_size (events); i++)
    read_process (self, json_array_get (events, i), processes);
  for (gsize i = 0; i < json_array_size (events); i++)
    {
      json_t *event = json_array_get (events, i);
      const Process *process = g_hash_table_lookup (processes, get_process_key (event));

      if (process)
        read_op (self, event, process);
    }
  return TRUE;
}
