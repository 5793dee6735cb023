/* The trace that InferenceSession.end_profiling() writes. Its events come in the order in which they end. */
#include <string.h>

#include "core/formats/pv-json.h"
#include "core/frameworks/onnx/evidence/pv-onnx-record.h"

#define NODE_SUFFIX "_kernel_time"
#define NS_PER_US 1000

static const char *
get_text (const json_t *object, const char *key)
{
  const char *text = json_string_value (json_object_get (object, key));

  return text ? text : "";
}

static gint64
get_nanoseconds (const json_t *event, const char *key, gint64 most)
{
  return (gint64) CLAMP (json_number_value (json_object_get (event, key)) * NS_PER_US, 0, (double) most);
}

static gboolean
is_node (const json_t *event)
{
  return g_str_equal (get_text (event, "cat"), "Node")
         && g_str_has_suffix (get_text (event, "name"), NODE_SUFFIX);
}

/* The first run pays for warming up, so the last one counts. It is followed by the event of the run as a
 * whole. */
static size_t
find_last_run (const json_t *events)
{
  size_t first = json_array_size (events);

  while (first > 0 && !is_node (json_array_get (events, first - 1)))
    first--;
  while (first > 0 && !g_str_equal (get_text (json_array_get (events, first - 1), "name"), "model_run"))
    first--;
  return first;
}

/* A profile does not say which value a copy is of. */
static void
add_copy (PvObservation *self, const PvSighting *sighting, const json_t *args)
{
  const char *cpu = pv_onnx_add_provider (self, PV_ONNX_CPU_PROVIDER, NULL);
  gboolean is_to_host = g_str_equal (sighting->op, "MemcpyToHost");
  PvTransfer transfer = {
    .tensor = sighting->name,
    .from = is_to_host ? sighting->device : cpu,
    .to = is_to_host ? cpu : sighting->device,
    .bytes = PV_UNKNOWN,
  };

  g_ascii_string_to_signed (get_text (args, "output_size"), 10, 0, G_MAXINT64, &transfer.bytes, NULL);
  g_array_append_val (self->transfers, transfer);
}

static gboolean
add_node (PvObservation *self, const json_t *event, GError **error)
{
  static const char *const owners[] = { "If", "Loop", "Scan", NULL };
  const json_t *args = json_object_get (event, "args");
  const char *name = get_text (event, "name");
  PvSighting sighting = {
    .name = pv_arena_strndup (self->arena, name, strlen (name) - strlen (NODE_SUFFIX)),
    .op = pv_arena_strdup (self->arena, get_text (args, "op_name")),
    .device = pv_onnx_add_provider (self, get_text (args, "provider"), error),
    .start = get_nanoseconds (event, "ts", PV_MAX_SIGHTING_START),
    .length = get_nanoseconds (event, "dur", PV_MAX_SIGHTING_LENGTH),
  };

  if (!sighting.device)
    return FALSE;

  /* The time of such a node is that of its subgraph once more. */
  if (g_strv_contains (owners, sighting.op))
    sighting.length = PV_UNKNOWN;
  sighting.is_added = pv_onnx_is_added_name (sighting.name);
  if (g_str_has_prefix (sighting.op, "Memcpy"))
    add_copy (self, &sighting, args);
  else
    g_array_append_val (self->sightings, sighting);
  return TRUE;
}

static gboolean
has_subgraphs (const PvObservation *self)
{
  for (guint i = 0; i < self->sightings->len; i++)
    if (g_array_index (self->sightings, PvSighting, i).length == PV_UNKNOWN)
      return TRUE;
  return FALSE;
}

gboolean
pv_onnx_read_profile (PvObservation *self, GBytes *content, GError **error)
{
  g_autoptr (json_t) events = pv_json_load (content, error);
  PvOnnxRecord *record = self->details;

  if (!events)
    return FALSE;
  for (size_t i = find_last_run (events); i < json_array_size (events); i++)
    if (is_node (json_array_get (events, i)) && !add_node (self, json_array_get (events, i), error))
      return FALSE;
  if (self->sightings->len == 0)
    return pv_fail (
        error, PV_ERROR_FILE,
        _ ("it is a profile of ONNX Runtime with no run in it. Run the session before end_profiling()"));

  self->is_of_run = TRUE;
  record->is_complete = TRUE;

  /* A run makes the copies of a subgraph in each turn, or not at all. */
  if (!has_subgraphs (self))
    self->n_copies = self->transfers->len;
  return TRUE;
}
