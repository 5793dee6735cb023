#include "core/frameworks/onnx/files/pv-onnx-source.h"

#include <string.h>

#include "core/base/pv-file.h"
#include "core/base/pv-text.h"
#include "core/document/pv-document.h"
#include "core/document/pv-graph-digest.h"
#include "core/frameworks/onnx/files/pv-onnx-reader.h"
#include "core/frameworks/onnx/tables/pv-onnx-nodes.h"
#include "core/frameworks/onnx/tables/pv-onnx-proto.h"

/* A SavedModel starts like a model of version 1, which nobody has. */
#define OLDEST_IR_VERSION 2
#define LATEST_PLAUSIBLE_IR_VERSION 127

/* A model's first fields say who made it. Each is a string, but for this one. */
#define MODEL_VERSION_FIELD 5

#define ORT_MAGIC "ORTM"
#define ORT_MAGIC_OFFSET 4
#define LFS_MAGIC "version https://git-lfs"

const PvFormat pv_onnx_formats[] = {
  { .key = "onnx", .is_model = TRUE, .is_rewritable = TRUE },
  { 0 },
};

static gboolean
is_ir_version (const PvWireField *field)
{
  return field->number == PV_ONNX_MODEL_IR_VERSION && field->type == PV_WIRE_VARINT
         && field->value >= OLDEST_IR_VERSION && field->value <= LATEST_PLAUSIBLE_IR_VERSION;
}

static gboolean
can_follow_ir_version (guint8 tag)
{
  guint number = tag >> PV_WIRE_TYPE_BITS;
  PvWireType wanted = number == MODEL_VERSION_FIELD ? PV_WIRE_VARINT : PV_WIRE_BYTES;

  return number >= PV_ONNX_MODEL_PRODUCER && number <= PV_ONNX_MODEL_OPSET
         && (tag & PV_WIRE_TYPE_MASK) == wanted;
}

/* Most writers keep the fields in order, so that even a file that is cut short can be told by its start. */
gboolean
pv_onnx_sniff (GBytes *content)
{
  PvWire wire = pv_wire_from_bytes (content);
  PvWire rest = wire;
  PvWireField field;

  if (pv_proto_is_text (wire) || !pv_wire_next (&rest, &field))
    return FALSE;
  if (is_ir_version (&field))
    return rest.at < rest.end && can_follow_ir_version (*rest.at);
  if (field.number == PV_ONNX_MODEL_IR_VERSION)
    return FALSE;
  return pv_wire_find (wire, PV_ONNX_MODEL_IR_VERSION, &field) && is_ir_version (&field)
         && pv_wire_get_size (pv_wire_get (wire, PV_ONNX_MODEL_GRAPH)) > 0;
}

GBytes *
pv_onnx_locate_and_read (const char *location, char **path, GError **error)
{
  *path = g_strdup (location);
  return pv_proto_skim_file (location, pv_onnx_model_proto, error);
}

GPtrArray *
pv_onnx_list_versions (const char *location, guint max_levels)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);

  if (g_file_test (location, G_FILE_TEST_IS_REGULAR))
    g_ptr_array_add (paths, g_strdup (location));
  return paths;
}

static gboolean
has_at (PvWire content, gsize offset, const char *magic)
{
  return pv_wire_get_size (content) >= offset + strlen (magic)
         && memcmp (content.at + offset, magic, strlen (magic)) == 0;
}

static gboolean
is_named_as_weights (const char *path)
{
  g_autofree char *name = g_ascii_strdown (path, -1);

  return g_str_has_suffix (name, ".onnx_data") || g_str_has_suffix (name, ".onnx.data");
}

gboolean
pv_onnx_check_format (GBytes *content, const char *path, GError **error)
{
  PvWire wire = pv_wire_from_bytes (content);

  if (has_at (wire, ORT_MAGIC_OFFSET, ORT_MAGIC))
    return pv_fail (
        error, PV_ERROR_FILE,
        _ ("it is in ONNX Runtime's own .ort format. Open the .onnx file that it was converted from."));
  if (has_at (wire, 0, LFS_MAGIC))
    return pv_fail (error, PV_ERROR_FILE,
                    _ ("it is only Git LFS's pointer to a file. Fetch the file itself with 'git lfs pull'."));
  if (has_at (wire, 0, "ir_version:"))
    return pv_fail (
        error, PV_ERROR_FILE,
        _ ("it is an ONNX model written as text. In Python, onnx.save() writes the binary form, which opens here."));
  if (is_named_as_weights (path))
    return pv_fail (error, PV_ERROR_FILE,
                    _ ("it holds only the weights of an ONNX model. Open the .onnx file beside it."));
  return TRUE;
}

GPtrArray *
pv_onnx_list_locations (const PvGraph *graph)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);
  GPtrArray *locations = g_ptr_array_new ();

  for (guint node = 0; node < graph->n_nodes; node++)
    {
      const char *location = pv_node_get_string (graph->nodes[node], PV_ONNX_LOCATION_ATTR, NULL);

      if (location && g_hash_table_add (seen, (gpointer) location))
        g_ptr_array_add (locations, (gpointer) location);
    }
  return locations;
}

GPtrArray *
pv_onnx_list_companions (const PvSource *source)
{
  GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GPtrArray) locations = NULL;
  g_autofree char *folder = NULL;

  if (!source->graph || !source->path)
    return paths;

  locations = pv_onnx_list_locations (source->graph);
  folder = g_path_get_dirname (source->path);
  for (guint i = 0; i < locations->len; i++)
    g_ptr_array_add (paths, g_build_filename (folder, locations->pdata[i], NULL));
  return paths;
}

static void
note_missing_weights (const PvSource *source, GPtrArray *notes)
{
  g_autoptr (GPtrArray) paths = pv_onnx_list_companions (source);

  for (guint i = 0; i < paths->len; i++)
    {
      g_autofree char *shown = g_filename_display_name (paths->pdata[i]);

      if (g_file_test (paths->pdata[i], G_FILE_TEST_EXISTS))
        continue;
      g_ptr_array_add (
          notes,
          g_strdup_printf (_ ("its weights are missing from %s. Placing it does not need them."), shown));
      return;
    }
}

gboolean
pv_onnx_read_source (PvSource *source, const char *graph_name, GPtrArray *notes, PvProgressSink *progress,
                     GError **error)
{
  g_autoptr (PvProto) proto = NULL;

  if (graph_name)
    return pv_fail (error, PV_ERROR_USAGE, _ ("it has no graph '%s': an ONNX model holds only one"),
                    graph_name);

  proto = pv_proto_parse (source->content, pv_onnx_model_proto, NULL, progress, error);
  if (!proto)
    return FALSE;
  source->format = &pv_onnx_formats[0];
  source->graph = pv_onnx_read_graph (proto, source->framework->ops, NULL, notes, error);
  if (!source->graph)
    return FALSE;
  if (source->graph->n_nodes == 0)
    return pv_fail (error, PV_ERROR_FILE, _ ("it is an ONNX model with no nodes, or one that is cut short"));

  note_missing_weights (source, notes);
  return TRUE;
}

const PvFormat *
pv_onnx_guess_format (const PvSource *source, const PvGraph *graph)
{
  return &pv_onnx_formats[0];
}

/* A checksum would have to read them all. */
char *
pv_onnx_dup_weights_digest (const PvSource *source)
{
  return NULL;
}

/* The extras are only a header, which is read where it is needed. */
gboolean
pv_onnx_read_library (PvLibrary *library, PvArena *arena, GError **error)
{
  g_autoptr (GBytes) header = g_bytes_new_static (library->extras.s, library->extras.length);
  g_autoptr (PvProto) proto = pv_proto_parse (header, pv_onnx_model_proto, NULL, NULL, error);

  return proto != NULL;
}

/* The source has skipped the weights, unless it came through a pipe. */
GBytes *
pv_onnx_read_whole_model (const PvSource *source, GError **error)
{
  if (!source || !source->content)
    {
      g_set_error_literal (error, PV_ERROR, PV_ERROR_FILE,
                           source && source->loss ? source->loss : _ ("The graph has no model file."));
      return NULL;
    }
  return source->path ? pv_file_read (source->path, error) : g_bytes_ref (source->content);
}

PvGraph *
pv_onnx_read_again (const PvDocument *document, const PvProto *proto, GHashTable *sites, GError **error)
{
  g_autoptr (GPtrArray) slips = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (PvGraph) graph = pv_onnx_read_graph (proto, document->graph->library.ops, sites, slips, error);
  g_autofree char *wanted = pv_graph_dup_digest (document->graph);
  g_autofree char *found = graph ? pv_graph_dup_digest (graph) : NULL;

  if (!graph || g_str_equal (found, wanted))
    return g_steal_pointer (&graph);
  g_set_error_literal (error, PV_ERROR, PV_ERROR_FILE,
                       _ ("it is no longer the model that this graph came from; reload it first"));
  return NULL;
}
