#include "core/document/pv-source.h"

#include "core/base/pv-file.h"
#include "core/base/pv-path.h"
#include "core/document/pv-edit.h"
#include "core/document/pv-graph-digest.h"
#include "core/formats/pv-graph-readers.h"

const PvFormat pv_foreign_format = { .key = "other" };

static gboolean
read_foreign (PvSource *self, const PvGraphReader *reader, GPtrArray *notes, GError **error)
{
  PvLibrary library = { .ops = self->framework->ops };
  g_autoptr (PvGraph) bare = reader->read (self->content, notes, error);
  g_autoptr (PvGraph) untyped = NULL;

  if (!bare)
    return FALSE;
  untyped = pv_graph_new (bare->arena, bare->nodes, bare->n_nodes, &library, NULL);
  self->format = &pv_foreign_format;
  self->graph = pv_edit_assume_types (untyped, notes, error);
  return self->graph != NULL;
}

static gboolean
read_content (PvSource *self, const char *graph_name, GPtrArray *notes, PvProgressSink *progress,
              GError **error)
{
  const PvGraphReader *reader = pv_graph_reader_find (self->content);

  if (reader)
    return read_foreign (self, reader, notes, error);
  if (pv_json_sniff (self->content))
    return pv_fail (error, PV_ERROR_FILE, _ ("it is JSON, and holds no model"));
  return self->framework->reading.read_source (self, graph_name, notes, progress, error);
}

gboolean
pv_source_check_content (GBytes *content, const char *path, GError **error)
{
  if (g_bytes_get_size (content) == 0)
    return pv_fail (error, PV_ERROR_FILE, _ ("the file is empty"));
  if (pv_graph_reader_find (content) || pv_framework_find_reader (content) != pv_framework_get_default ())
    return TRUE;

  for (guint i = 0; pv_framework_get (i); i++)
    if (!pv_framework_get (i)->reading.check (content, path, error))
      return FALSE;
  return TRUE;
}

PvSource *
pv_source_new (const char *location, const char *path, GBytes *content, const char *graph_name,
               GPtrArray *notes, PvProgressSink *progress, GError **error)
{
  g_autoptr (PvSource) self = g_atomic_rc_box_new0 (PvSource);
  g_autoptr (PvGraph) unclaimed = NULL;

  g_return_val_if_fail (content != NULL, NULL);

  if (location)
    self->location = pv_path_dup_absolute (location);
  if (path && g_file_test (path, G_FILE_TEST_IS_REGULAR))
    self->path = pv_path_dup_absolute (path);
  self->content = g_bytes_ref (content);
  self->framework = pv_framework_find_reader (content);
  if (!read_content (self, graph_name, notes, progress, error))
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
  g_autoptr (GBytes) content = pv_framework_locate_and_read (location, &path, error);
  PvSource *self = NULL;

  if (!content)
    return NULL;
  if (pv_source_check_content (content, path, error))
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

char *
pv_source_dup_document_folder (const char *document_path)
{
  g_autofree char *path = NULL;

  g_return_val_if_fail (document_path != NULL, NULL);

  /* A link to a document is no reason to look for its model beside the link. */
  if (g_file_test (document_path, G_FILE_TEST_IS_SYMLINK))
    path = pv_path_dup_real (document_path);
  else
    path = pv_path_dup_absolute (document_path);
  return g_path_get_dirname (path);
}

gboolean
pv_source_is_converted (const PvSource *self)
{
  return self && self->location && self->path && !pv_path_is_within (self->path, self->location)
         && g_file_test (self->location, G_FILE_TEST_IS_REGULAR);
}

gboolean
pv_source_is_folder (const PvSource *self)
{
  return self && self->format->is_folder && !pv_source_is_converted (self);
}

gboolean
pv_source_is_model (const PvSource *self)
{
  return self && self->format->is_model;
}

/* NULL if there is no @self, or it has no such signature. */
static json_t *
get_side (const PvSource *self, const char *signature, const char *side)
{
  if (!self || !signature)
    return NULL;
  return json_object_get (json_object_get (self->signatures, signature), side);
}

const char *
pv_source_get_usual_signature (const PvSource *self)
{
  const char *name;
  json_t *signature;

  if (!self || !self->signatures)
    return NULL;

  name = self->framework->reading.usual_signature;
  if (json_object_size (get_side (self, name, "outputs")) > 0)
    return name;
  json_object_foreach (self->signatures, name, signature)
    if (json_object_size (get_side (self, name, "outputs")) > 0)
      return name;
  return NULL;
}

GPtrArray *
pv_source_dup_outputs (const PvSource *self, const char *signature)
{
  json_t *outputs = get_side (self, signature, "outputs");
  GPtrArray *names;
  const char *key;
  json_t *tensor;

  if (!outputs)
    return NULL;

  names = g_ptr_array_new_with_free_func (g_free);
  json_object_foreach (outputs, key, tensor)
    {
      const char *name = json_string_value (tensor);

      if (name && !g_ptr_array_find_with_equal_func (names, name, g_str_equal, NULL))
        g_ptr_array_add (names, g_strdup (name));
    }
  return names;
}

static gboolean
has_outputs (const PvSource *self, const char *signature, const GPtrArray *targets)
{
  g_autoptr (GPtrArray) outputs = pv_source_dup_outputs (self, signature);

  if (!outputs || outputs->len == 0 || outputs->len != targets->len)
    return FALSE;
  for (guint i = 0; i < outputs->len; i++)
    if (!g_str_equal (outputs->pdata[i], targets->pdata[i]))
      return FALSE;
  return TRUE;
}

const char *
pv_source_find_signature (const PvSource *self, const GPtrArray *targets)
{
  const char *name;
  json_t *signature;

  if (!self || !self->signatures)
    return NULL;

  name = self->framework->reading.usual_signature;
  if (has_outputs (self, name, targets))
    return name;
  json_object_foreach (self->signatures, name, signature)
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
pv_source_find_key (const PvSource *self, const char *signature, const char *side, const char *tensor)
{
  const char *key;
  json_t *name;

  json_object_foreach (get_side (self, signature, side), key, name)
    if (g_strcmp0 (json_string_value (name), tensor) == 0)
      return key;
  return NULL;
}

char *
pv_source_dup_name_for_copy (const PvSource *self)
{
  g_autofree char *name = NULL;
  g_autofree char *whole = NULL;

  if (!self || !self->location)
    return NULL;

  /* The file within such a folder is named after its format, and not after the model. */
  name = g_path_get_basename (self->location);
  if (self->format->is_folder && g_str_has_prefix (name, self->format->key)
      && name[strlen (self->format->key)] == '.')
    whole = g_path_get_dirname (self->location);
  else
    whole = g_strdup (self->location);
  g_strdelimit (strrchr (whole, G_DIR_SEPARATOR), ".", '\0');
  return g_strconcat (whole, "-placed", NULL);
}
