/* The step statistics say what ran and when. The partition graphs say where each node was, and what was sent.
 */
#include <string.h>

#include "core/frameworks/tensorflow/files/pv-graphdef.h"
#include "core/frameworks/tensorflow/files/pv-tf-observation.h"
#include "core/frameworks/tensorflow/files/pv-tf-schema.h"
#include "core/frameworks/tensorflow/files/pv-tf-value.h"

#define NANOS_PER_MICRO 1000
#define BEFORE_OP " = "

typedef struct
{
  PvObservation *observation;
  GHashTable *timed; /* names of nodes */
  GHashTable *sizes; /* name of a tensor to its bytes */
} Reader;

static const char *
read_string (Reader *self, PvWire wire, guint number)
{
  return pv_arena_keep (self->observation->arena, pv_wire_dup_text (pv_wire_get (wire, number)), g_free);
}

static gint64
read_time (PvWire stats, guint nanos, guint micros, gint64 most)
{
  guint64 precise = pv_wire_get_value (stats, nanos);

  if (precise == 0)
    precise = NANOS_PER_MICRO * pv_wire_get_value (stats, micros);
  return (gint64) MIN (precise, (guint64) most);
}

/* From a label such as "[cpu 0.2MB] y = Sum(x)". */
static const char *
read_op (Reader *self, PvWire stats)
{
  g_autofree char *label = pv_wire_dup_text (pv_wire_get (stats, PV_STATS_LABEL));
  const char *op = strstr (label, BEFORE_OP);

  if (!op)
    return "";
  op += strlen (BEFORE_OP);
  return pv_arena_strndup (self->observation->arena, op, strcspn (op, "("));
}

static void
read_sizes (Reader *self, PvWire stats, const char *name)
{
  PV_FOR_EACH_FIELD (output, stats, PV_STATS_OUTPUT)
    {
      PvWire description = pv_wire_get (output.payload, PV_OUTPUT_DESCRIPTION);
      PvShape shape;
      gint64 bytes = PV_UNKNOWN;

      if (pv_tf_read_shape (pv_wire_get (description, PV_DESCRIPTION_SHAPE), &shape))
        bytes = pv_shape_bytes (&shape, (PvDType) pv_wire_get_value (description, PV_DESCRIPTION_DTYPE));

      g_hash_table_insert (
          self->sizes,
          g_strdup_printf ("%s:%u", name, (guint) pv_wire_get_value (output.payload, PV_OUTPUT_SLOT)),
          g_memdup2 (&bytes, sizeof bytes));
    }
}

/* On a GPU's own clock, a node is "NAME:OP". */
static void
read_device_stats (Reader *self, PvWire wire)
{
  g_autofree char *title = pv_wire_dup_text (pv_wire_get (wire, PV_DEVICE_STATS_NAME));
  gboolean has_kernels;
  const char *device = pv_observation_add_timed_device (self->observation, title, &has_kernels);

  if (device)
    PV_FOR_EACH_FIELD (stats, wire, PV_DEVICE_STATS_NODE)
      {
        char *name = (char *) read_string (self, stats.payload, PV_STATS_NAME);
        PvSighting sighting = {
          .name = name,
          .op = read_op (self, stats.payload),
          .device = device,
          .start =
              read_time (stats.payload, PV_STATS_START_NANOS, PV_STATS_START_MICROS, PV_MAX_SIGHTING_START),
          .length = read_time (stats.payload, PV_STATS_LENGTH_NANOS, PV_STATS_LENGTH_MICROS,
                               PV_MAX_SIGHTING_LENGTH),
          .is_kernel = has_kernels,
        };

        name[strcspn (name, ":")] = '\0';
        g_array_append_val (self->observation->sightings, sighting);
        g_hash_table_add (self->timed, name);
        read_sizes (self, stats.payload, name);
      }
}

static const char *
read_device_attr (Reader *self, PvWire node, const char *attr)
{
  PV_FOR_EACH_FIELD (entry, node, PV_NODE_ATTR)
    if (pv_wire_is_text (pv_wire_get (entry.payload, PV_ENTRY_KEY), attr))
      return pv_observation_add_device (
          self->observation, read_string (self, pv_wire_get (entry.payload, PV_ENTRY_VALUE), PV_ATTR_S));
  return NULL;
}

static void
read_send (Reader *self, PvWire node)
{
  PvTransfer transfer = { .tensor = NULL,
                          .from = read_device_attr (self, node, "send_device"),
                          .to = read_device_attr (self, node, "recv_device"),
                          .bytes = PV_UNKNOWN };

  PV_FOR_EACH_FIELD (input, node, PV_NODE_INPUT)
    {
      const char *name;
      gsize length;
      int port =
          pv_input_split ((const char *) input.payload.at, pv_wire_get_size (input.payload), &name, &length);
      const gint64 *bytes;

      if (port == PV_CONTROL || !transfer.from || !transfer.to)
        continue;
      transfer.tensor = pv_arena_keep (self->observation->arena,
                                       g_strdup_printf ("%.*s:%d", (int) length, name, port), g_free);
      bytes = g_hash_table_lookup (self->sizes, transfer.tensor);
      transfer.bytes = bytes ? *bytes : PV_UNKNOWN;
      g_array_append_val (self->observation->transfers, transfer);
    }
}

static void
read_partition (Reader *self, PvWire graph_def)
{
  PV_FOR_EACH_FIELD (node, graph_def, PV_GRAPH_NODE)
    {
      PvSighting sighting = { .name = read_string (self, node.payload, PV_NODE_NAME),
                              .op = read_string (self, node.payload, PV_NODE_OP),
                              .device = pv_observation_add_device (
                                  self->observation, read_string (self, node.payload, PV_NODE_DEVICE)),
                              .length = PV_UNKNOWN };

      if (g_str_equal (sighting.op, "_Send") || g_str_equal (sighting.op, "_HostSend"))
        read_send (self, node.payload);
      if (sighting.device && !g_hash_table_contains (self->timed, sighting.name))
        g_array_append_val (self->observation->sightings, sighting);
    }
}

gboolean
pv_observation_add_run (PvObservation *observation, GBytes *content, GError **error)
{
  g_autoptr (PvProto) proto = pv_proto_parse (content, pv_tf_run_metadata, NULL, NULL, error);
  g_autoptr (GHashTable) timed = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GHashTable) sizes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  Reader self = { .observation = observation, .timed = timed, .sizes = sizes };
  PvWire run, step;

  if (!proto)
    return FALSE;
  run = pv_proto_get_wire (proto);
  step = pv_wire_get (run, PV_RUN_STEP_STATS);
  PV_FOR_EACH_FIELD (device, step, PV_STEP_STATS_DEVICE)
    read_device_stats (&self, device.payload);
  PV_FOR_EACH_FIELD (partition, run, PV_RUN_PARTITION)
    read_partition (&self, partition.payload);

  PV_FOR_EACH_FIELD (trace, run, PV_RUN_FUNCTION_GRAPHS)
    PV_FOR_EACH_FIELD (partition, trace.payload, PV_FUNCTION_GRAPHS_PARTITION)
      read_partition (&self, partition.payload);
  return TRUE;
}
