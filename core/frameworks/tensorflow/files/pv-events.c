#include "core/frameworks/tensorflow/files/pv-events.h"

#include "core/base/pv-error.h"
#include "core/base/pv-wire.h"
#include "core/frameworks/tensorflow/files/pv-crc.h"
#include "core/frameworks/tensorflow/files/pv-little-endian.h"

/* A record is its length, the checksum of that, an Event, and the checksum of that. */
#define LENGTH_SIZE 8
#define CRC_SIZE 4
#define HEADER_SIZE (LENGTH_SIZE + CRC_SIZE)

enum
{
  EVENT_GRAPH = 4,
  EVENT_SUMMARY = 5,
  EVENT_RUN = 8,
  EVENT_META_GRAPH = 9,
  RUN_TAG = 1,
  RUN_METADATA = 2,
  SUMMARY_VALUE = 1,
  VALUE_TAG = 1,
  VALUE_TENSOR = 8,
  VALUE_METADATA = 9,
  METADATA_PLUGIN = 1,
  PLUGIN_NAME = 1,
  TENSOR_STRING = 8,
};

static gboolean
has_valid_crc (const guint8 *data, gsize size)
{
  return pv_masked_crc (data, size) == pv_read_little_endian (data + size, CRC_SIZE);
}

gboolean
pv_events_sniff (GBytes *content)
{
  return g_bytes_get_size (content) >= HEADER_SIZE
         && has_valid_crc (g_bytes_get_data (content, NULL), LENGTH_SIZE);
}

static void
clear_enclosure (gpointer data)
{
  PvEnclosure *enclosure = data;

  g_free (enclosure->name);
  g_bytes_unref (enclosure->content);
}

/* Takes @name. The bytes are copied, so that a long run's other events need not be kept. */
static void
add_enclosure (GArray *enclosures, PvTfFormat kind, char *name, PvWire message, gsize offset)
{
  PvEnclosure enclosure = { .kind = kind, .name = name, .offset = offset };

  if (pv_wire_get_size (message) == 0)
    {
      g_free (name);
      return;
    }
  enclosure.content = g_bytes_new (message.at, pv_wire_get_size (message));
  g_array_append_val (enclosures, enclosure);
}

static void
read_event (PvWire event, gsize offset, GArray *enclosures)
{
  PvWire run = pv_wire_get (event, EVENT_RUN), summary = pv_wire_get (event, EVENT_SUMMARY);

  add_enclosure (enclosures, PV_TF_GRAPHDEF, g_strdup ("graph"), pv_wire_get (event, EVENT_GRAPH), offset);
  add_enclosure (enclosures, PV_TF_META_GRAPH, g_strdup ("graph"), pv_wire_get (event, EVENT_META_GRAPH),
                 offset);
  add_enclosure (enclosures, PV_TF_RUN_METADATA, pv_wire_dup_text (pv_wire_get (run, RUN_TAG)),
                 pv_wire_get (run, RUN_METADATA), offset);
  PV_FOR_EACH_FIELD (value, summary, SUMMARY_VALUE)
    {
      PvWire plugin = pv_wire_get (pv_wire_get (pv_wire_get (value.payload, VALUE_METADATA), METADATA_PLUGIN),
                                   PLUGIN_NAME);

      if (pv_wire_is_text (plugin, "graph_run_metadata_graph")
          || pv_wire_is_text (plugin, "graph_run_metadata"))
        add_enclosure (enclosures, PV_TF_RUN_METADATA,
                       pv_wire_dup_text (pv_wire_get (value.payload, VALUE_TAG)),
                       pv_wire_get (pv_wire_get (value.payload, VALUE_TENSOR), TENSOR_STRING), offset);
    }
}

GArray *
pv_events_read (GBytes *content, GError **error)
{
  g_autoptr (GArray) enclosures = g_array_new (FALSE, FALSE, sizeof (PvEnclosure));
  gsize size;
  const guint8 *data = g_bytes_get_data (content, &size);

  g_array_set_clear_func (enclosures, clear_enclosure);
  for (gsize at = 0, length; size - at >= HEADER_SIZE + CRC_SIZE; at += HEADER_SIZE + length + CRC_SIZE)
    {
      gboolean is_sound = has_valid_crc (data + at, LENGTH_SIZE);
      guint n_before = enclosures->len;

      length = pv_read_little_endian (data + at, LENGTH_SIZE);
      if (is_sound && length > size - at - HEADER_SIZE - CRC_SIZE)
        break;
      if (is_sound)
        read_event (pv_wire_from_data (data + at + HEADER_SIZE, length), at, enclosures);
      if (!is_sound || (enclosures->len > n_before && !has_valid_crc (data + at + HEADER_SIZE, length)))
        {
          g_set_error (error, PV_ERROR, PV_ERROR_FILE,
                       _ ("byte %zu: the record here is damaged: its checksum is wrong"), at);
          return NULL;
        }
    }
  return g_steal_pointer (&enclosures);
}
