#include "core/document/pv-source.h"

#include "core/base/pv-file.h"
#include "core/base/pv-path.h"
#include "core/document/pv-edit.h"
#include "core/document/pv-graph-digest.h"
#include "core/frameworks/pv-framework.h"
#include "core/frameworks/tensorflow/files/pv-locate.h"

#define USUAL_SIGNATURE "serving_default"

static PvGraph *
read_model (PvSource *self, const char *graph_name, GPtrArray *notes, PvProgressSink *progress,
            GError **error)
{
  g_autoptr (PvModel) model = pv_model_parse (self->content, self->format, notes, progress, error);
  const PvModelGraph *chosen = model ? pv_model_find_graph (model, graph_name, error) : NULL;

  if (!chosen)
    return NULL;
  self->graph_names = pv_model_dup_graph_names (model);
  self->graph_name = self->format >= PV_FORMAT_SAVED_MODEL ? g_strdup (chosen->name) : NULL;
  self->signatures = pv_model_graph_dup_signatures (chosen);
  return pv_graphdef_decode (chosen->proto, chosen->graph_def, error);
}

static PvGraph *
read_foreign (PvSource *self, GPtrArray *notes, GError **error)
{
  g_autoptr (PvGraph) bare = pv_format_find_reader (self->content)->read (self->content, notes, error);

  PvLibrary library = { .ops = pv_framework_get_default ()->get_ops () };
  g_autoptr (PvGraph) untyped =
      bare ? pv_graph_new (bare->arena, bare->nodes, bare->n_nodes, &library, error) : NULL;

  return untyped ? pv_edit_assume_types (untyped, notes, error) : NULL;
}

PvSource *
pv_source_new (const char *location, const char *path, GBytes *content, const char *graph_name,
               GPtrArray *notes, PvProgressSink *progress, GError **error)
{
  g_autoptr (PvSource) self = g_atomic_rc_box_new0 (PvSource);
  g_autoptr (PvGraph) unclaimed = NULL;

  self->location = location ? pv_path_dup_absolute (location) : NULL;
  self->path = path && g_file_test (path, G_FILE_TEST_IS_REGULAR) ? pv_path_dup_absolute (path) : NULL;
  self->content = g_bytes_ref (content);
  self->format = pv_format_sniff (content);
  if (self->format == PV_FORMAT_JSON)
    g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("it is JSON, and holds no model"));
  else
    self->graph = self->format == PV_FORMAT_FOREIGN ? read_foreign (self, notes, error)
                                                    : read_model (self, graph_name, notes, progress, error);
  if (!self->graph)
    return NULL;
  unclaimed = self->graph;
  self->graph = pv_framework_adopt_graph (unclaimed);
  return g_steal_pointer (&self);
}

PvSource *
pv_source_read (const char *location, const char *graph_name, GPtrArray *notes, PvProgressSink *progress,
                GError **error)
{
  g_autofree char *path = NULL;
  g_autoptr (GBytes) content = pv_locate_and_read (location, &path, error);
  PvSource *self = NULL;

  if (!content)
    return NULL;
  if (pv_format_check (content, path, error))
    self = pv_source_new (location, path, content, graph_name, notes, progress, error);
  pv_file_blame (path, error);
  return self;
}

PvSource *
pv_source_read_again (const PvSource *self, const char *graph_name, GPtrArray *notes,
                      PvProgressSink *progress, GError **error)
{
  gboolean has_moved = self->nearby && g_file_test (self->nearby, G_FILE_TEST_EXISTS);

  return pv_source_read (has_moved ? self->nearby : self->location, graph_name, notes, progress, error);
}

PvSource *
pv_source_ref (PvSource *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvSource *self = data;

  g_free (self->location);
  g_free (self->graph_name);
  json_decref (self->signatures);
  g_free (self->path);
  g_clear_pointer (&self->content, g_bytes_unref);
  g_strfreev (self->graph_names);
  g_clear_pointer (&self->graph, pv_graph_unref);
  g_free (self->nearby);
  g_free (self->digest);
  g_free (self->weights);
  g_free (self->loss);
  g_free (self->caution);
}

void
pv_source_unref (PvSource *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

const char *
pv_source_get_digest (const PvSource *self)
{
  char **digest = &((PvSource *) self)->digest;

  if (self->graph && g_once_init_enter (digest))
    g_once_init_leave (digest, pv_graph_dup_digest (self->graph));
  return *digest;
}

/* The index has a checksum of each tensor. */
char *
pv_source_dup_weights_digest (const PvSource *self)
{
  g_autofree char *prefix = pv_source_dup_checkpoint (self);
  g_autofree char *path = prefix ? g_strconcat (prefix, ".index", NULL) : NULL;
  g_autoptr (GBytes) index =
      path && g_file_test (path, G_FILE_TEST_IS_REGULAR) ? pv_file_read (path, NULL) : NULL;

  return index ? g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, index) : NULL;
}

gboolean
pv_source_is_saved_model (const PvSource *self)
{
  return self && self->format == PV_FORMAT_SAVED_MODEL;
}

gboolean
pv_source_is_model (const PvSource *self)
{
  return self && (self->format == PV_FORMAT_SAVED_MODEL || self->format == PV_FORMAT_META_GRAPH);
}

static json_t *
get_side (const PvSource *self, const char *signature, const char *side)
{
  return self && signature ? json_object_get (json_object_get (self->signatures, signature), side) : NULL;
}

const char *
pv_source_get_usual_signature (const PvSource *self)
{
  const char *name;
  json_t *signature;

  if (json_object_size (get_side (self, USUAL_SIGNATURE, "outputs")) > 0)
    return USUAL_SIGNATURE;
  json_object_foreach (self ? self->signatures : NULL, name, signature)
    if (json_object_size (get_side (self, name, "outputs")) > 0)
      return name;
  return NULL;
}

GPtrArray *
pv_source_dup_outputs (const PvSource *self, const char *signature)
{
  json_t *outputs = get_side (self, signature, "outputs"), *tensor;
  GPtrArray *names = outputs ? g_ptr_array_new_with_free_func (g_free) : NULL;
  const char *key;

  json_object_foreach (outputs, key, tensor)
    if (json_is_string (tensor)
        && !g_ptr_array_find_with_equal_func (names, json_string_value (tensor), g_str_equal, NULL))
      g_ptr_array_add (names, g_strdup (json_string_value (tensor)));
  return names;
}

static gboolean
has_outputs (const PvSource *self, const char *signature, const GPtrArray *targets)
{
  g_autoptr (GPtrArray) outputs = pv_source_dup_outputs (self, signature);
  gboolean is_same = outputs && outputs->len > 0 && outputs->len == targets->len;

  for (guint i = 0; is_same && i < outputs->len; i++)
    is_same = g_str_equal (outputs->pdata[i], targets->pdata[i]);
  return is_same;
}

const char *
pv_source_find_signature (const PvSource *self, const GPtrArray *targets)
{
  const char *name;
  json_t *signature;

  if (has_outputs (self, USUAL_SIGNATURE, targets))
    return USUAL_SIGNATURE;
  json_object_foreach (self ? self->signatures : NULL, name, signature)
    if (has_outputs (self, name, targets))
      return name;
  return NULL;
}

const char *
pv_source_look_up (const PvSource *self, const char *signature, const char *side, const char *key)
{
  return json_string_value (json_object_get (get_side (self, signature, side), key));
}

const char *
pv_source_find_input_key (const PvSource *self, const char *signature, const char *tensor)
{
  const char *key;
  json_t *name;

  json_object_foreach (get_side (self, signature, "inputs"), key, name)
    if (g_strcmp0 (json_string_value (name), tensor) == 0)
      return key;
  return NULL;
}

char *
pv_source_dup_checkpoint (const PvSource *self)
{
  return self && self->path ? pv_locate_checkpoint (self->path, self->format) : NULL;
}

char *
pv_source_dup_name_for_copy (const PvSource *self)
{
  g_autofree char *name = self && self->location ? g_path_get_basename (self->location) : NULL;
  g_autofree char *whole = !name                                     ? NULL
                           : g_str_has_prefix (name, "saved_model.") ? g_path_get_dirname (self->location)
                                                                     : g_strdup (self->location);

  if (!whole)
    return NULL;
  g_strdelimit (strrchr (whole, G_DIR_SEPARATOR), ".", '\0');
  return g_strconcat (whole, "-placed", NULL);
}
