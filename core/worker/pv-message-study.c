/* A study crosses as its document, and the worker goes through the stages again. That is JSON, but large runs
 * of bytes stand beside it. So does the file that the graph was read from, as the window has it. A graph that
 * has not been edited is read from that, which is faster. */
#include "core/document/pv-document-json.h"
#include "core/formats/pv-graph-json.h"
#include "core/run/pv-hardware.h"
#include "core/worker/pv-messages.h"

#define SMALLEST_RUN_APART 1024

/* The JSON, the runs of bytes, the source, the devices of this computer, and the checksum. */
#define STUDY "(@ay***u)"

/* The location, the path, the name of the graph and the content. An empty text stands for none. */
#define SOURCE "(^ay^ay^ay@ay)"

#define PHYSICAL_DEVICE "(ssstb)"

#define CHECKSUM_FACTOR 31

typedef struct
{
  PvDocument *document;
  GPtrArray *runs; /* floating GVariant; the JSON has an index in the place of each */
} Packing;

/* In a worker, the devices as the window knows them. */
static PvHardware windows_hardware;

static json_t *
put_cb (gconstpointer bytes, gsize size, gpointer data)
{
  Packing *self = data;
  g_autoptr (GBytes) run = NULL;

  if (size < SMALLEST_RUN_APART)
    return NULL;
  run = g_bytes_new_with_free_func (bytes, size, (GDestroyNotify) pv_document_unref,
                                    pv_document_ref (self->document));
  g_ptr_array_add (self->runs, pv_pack_bytes (run));
  return json_integer (self->runs->len - 1);
}

static GBytes *
get_cb (const json_t *reference, gpointer runs)
{
  g_autoptr (GVariant) run = NULL;

  if (!json_is_integer (reference))
    return NULL;
  run = g_variant_get_child_value (runs, (gsize) json_integer_value (reference));
  return g_variant_get_data_as_bytes (run);
}

/* Node indices are all that events and problems say, so both processes have to mean the same by them. */
static guint32
compute_checksum (const PvStudy *study)
{
  guint32 sum = study->graph->n_nodes;

  for (guint node = 0; node < study->graph->n_nodes; node++)
    sum = sum * CHECKSUM_FACTOR + g_str_hash (study->graph->nodes[node]->name)
          + study->placement->devices[node];
  for (guint i = 0; i < study->machine->n_devices; i++)
    sum = sum * CHECKSUM_FACTOR + g_str_hash (study->machine->devices[i].backend);
  return sum;
}

static gboolean
has_been_read (const PvSource *source)
{
  return source && source->content;
}

static GVariant *
pack_source (const PvSource *source)
{
  return g_variant_new (SOURCE, pv_or_empty (source->location), pv_or_empty (source->path),
                        pv_or_empty (source->graph_name), pv_pack_bytes (source->content));
}

static GBytes *
print_document (Packing *self)
{
  const PvSource *source = self->document->source;
  g_autoptr (PvDocument) document = pv_document_copy (self->document);
  PvByteStore store = { .put = put_cb, .data = self };
  g_autoptr (json_t) json = NULL;

  if (has_been_read (source))
    g_clear_pointer (&document->source, pv_source_unref);
  json = pv_document_to_json (document, NULL, &store);
  if (!has_been_read (source) || source->graph != document->graph)
    return pv_graph_print_json (document->graph, json, &store);

  json_object_del (json, "nodes");
  return pv_json_print (json, NULL);
}

/* So that the worker has to wake only the drivers that the run uses. */
static GVariant *
pack_hardware (void)
{
  const GArray *devices = pv_hardware_discover (pv_hardware_is_discovered ())->devices;
  GVariantBuilder all;

  g_variant_builder_init (&all, G_VARIANT_TYPE ("a" PHYSICAL_DEVICE));
  for (guint i = 0; i < devices->len; i++)
    {
      const PvPhysicalDevice *device = &g_array_index (devices, PvPhysicalDevice, i);

      g_variant_builder_add (&all, PHYSICAL_DEVICE, device->type, device->backend, device->description,
                             device->memory, device->is_default);
    }
  return g_variant_builder_end (&all);
}

GVariant *
pv_pack_study (const PvStudy *study)
{
  const PvSource *source = study->document->source;
  g_autoptr (GPtrArray) runs = g_ptr_array_new ();
  g_autoptr (GBytes) json = print_document (&(Packing){ .document = study->document, .runs = runs });

  return g_variant_new (STUDY, pv_pack_bytes (json),
                        g_variant_new_array (G_VARIANT_TYPE_BYTESTRING, (GVariant **) runs->pdata, runs->len),
                        g_variant_new_maybe (G_VARIANT_TYPE ("(ayayayay)"),
                                             has_been_read (source) ? pack_source (source) : NULL),
                        pack_hardware (), compute_checksum (study));
}

static const PvHardware *
get_windows_hardware (gboolean with_gpus)
{
  return &windows_hardware;
}

static void
unpack_hardware (GVariant *packed)
{
  if (!windows_hardware.devices)
    {
      windows_hardware.devices = g_array_new (FALSE, FALSE, sizeof (PvPhysicalDevice));
      windows_hardware.missing_backends = g_array_new (FALSE, FALSE, sizeof (PvMissingBackend));
    }

  g_array_set_size (windows_hardware.devices, 0);
  for (gsize i = 0; i < g_variant_n_children (packed); i++)
    {
      g_autofree char *type = NULL;
      g_autofree char *backend = NULL;
      g_autofree char *description = NULL;
      PvPhysicalDevice device;

      g_variant_get_child (packed, i, PHYSICAL_DEVICE, &type, &backend, &description, &device.memory,
                           &device.is_default);
      device.type = g_intern_string (type);
      device.backend = g_intern_string (backend);
      device.description = g_intern_string (description);
      g_array_append_val (windows_hardware.devices, device);
    }
}

static PvSource *
unpack_source (GVariant *packed, GPtrArray *notes, GError **error)
{
  g_autofree char *location = NULL;
  g_autofree char *path = NULL;
  g_autofree char *graph_name = NULL;
  g_autoptr (GVariant) packed_content = NULL;
  g_autoptr (GBytes) content = NULL;

  g_variant_get (packed, SOURCE, &location, &path, &graph_name, &packed_content);
  content = g_variant_get_data_as_bytes (packed_content);
  location = pv_unless_empty (location);
  path = pv_unless_empty (path);
  graph_name = pv_unless_empty (graph_name);
  return pv_source_new (location, path, content, graph_name, notes, NULL, error);
}

/* @packed_source may be NULL. The window has shown the @notes already. */
static PvDocument *
unpack_document (GVariant *packed_json, GVariant *runs, GVariant *packed_source, GPtrArray *notes,
                 GError **error)
{
  g_autoptr (GBytes) text = g_variant_get_data_as_bytes (packed_json);
  g_autoptr (json_t) json = pv_json_load (text, error);
  g_autoptr (PvSource) source = NULL;
  PvByteStore store = { .get = get_cb, .data = runs };
  PvDocumentReading reading = { .discover = get_windows_hardware, .notes = notes, .store = &store };

  if (!json)
    return NULL;
  if (packed_source)
    {
      source = unpack_source (packed_source, notes, error);
      if (!source)
        return NULL;
    }
  reading.source = source;
  return pv_document_from_json (json, &reading, error);
}

static PvStudy *
study_document (PvDocument *document, GPtrArray *notes, GError **error)
{
  g_autoptr (PvGraph) expanded =
      pv_graph_get_framework (document->graph)->placing.expand (document->graph, notes, error);
  g_autoptr (PvMeasurements) measurements = pv_measurements_new (NULL);
  g_autoptr (PvTyping) typing = NULL;

  if (!expanded)
    return NULL;
  typing = pv_typing_new (expanded);
  return pv_study_new (document, typing, measurements);
}

PvStudy *
pv_unpack_study (GVariant *packed, GError **error)
{
  g_autoptr (GPtrArray) notes = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GVariant) json = NULL;
  g_autoptr (GVariant) runs = NULL;
  g_autoptr (GVariant) maybe_source = NULL;
  g_autoptr (GVariant) source = NULL;
  g_autoptr (GVariant) hardware = NULL;
  g_autoptr (PvDocument) document = NULL;
  g_autoptr (PvStudy) study = NULL;
  guint32 checksum;

  g_variant_get (packed, STUDY, &json, &runs, &maybe_source, &hardware, &checksum);
  source = g_variant_get_maybe (maybe_source);
  unpack_hardware (hardware);
  document = unpack_document (json, runs, source, notes, error);
  if (!document)
    return NULL;
  study = study_document (document, notes, error);
  if (!study || compute_checksum (study) == checksum)
    return g_steal_pointer (&study);

  g_set_error (
      error, PV_ERROR, PV_ERROR_RUN,
      _ ("The process for runs places this graph differently from the window. Save your work, and start Placeviz again."));
  return NULL;
}
