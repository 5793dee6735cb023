/* The member "source" of a document; see docs/formats.md. Paths are escaped as in a URI, since they need not
 * be UTF-8. */
#include <string.h>

#include "core/base/pv-path.h"
#include "core/document/pv-source.h"

static void
set_text (json_t *json, const char *key, const char *text)
{
  if (text)
    json_object_set_new (json, key, json_string (text));
}

static void
set_path (json_t *json, const char *key, const char *path)
{
  g_autofree char *escaped = g_uri_escape_string (path, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH, TRUE);

  set_text (json, key, escaped);
}

/* The way keeps the links that the user went by, unless they would make it lead elsewhere. */
static char *
dup_way (const char *location, const char *document_path)
{
  g_autofree char *folder = pv_source_dup_document_folder (document_path);
  g_autofree char *way = pv_path_dup_relative (location, folder);
  g_autofree char *real_folder = NULL;
  g_autofree char *real_location = NULL;

  if (!pv_path_climbs (way))
    return g_steal_pointer (&way);

  real_folder = pv_path_dup_real (folder);
  real_location = pv_path_dup_real (location);
  return pv_path_dup_relative (real_location, real_folder);
}

json_t *
pv_source_to_json (const PvSource *self, const char *document_path)
{
  g_autofree char *uri = NULL;
  json_t *json;

  if (!self->location)
    return NULL;
  uri = g_filename_to_uri (self->location, NULL, NULL);
  if (!uri)
    return NULL;

  json = json_pack ("{s:s}", "uri", uri);
  if (document_path)
    {
      g_autofree char *way = dup_way (self->nearby ? self->nearby : self->location, document_path);

      set_path (json, "path", way);
    }
  if (self->path && !g_str_equal (self->path, self->location) && !pv_source_is_converted (self))
    {
      g_autofree char *file = pv_path_dup_relative (self->path, self->location);

      set_path (json, "file", file);
    }
  set_text (json, "format", self->format->key);
  set_text (json, "graph", self->graph_name);
  if (pv_source_is_model (self))
    {
      g_autofree char *weights =
          self->graph ? self->framework->reading.dup_weights_digest (self) : g_strdup (self->weights);

      set_text (json, "digest", pv_source_get_digest (self));
      set_text (json, "weights", weights);
    }
  if (json_object_size (self->signatures) > 0)
    json_object_set_new (json, "signatures", json_deep_copy (self->signatures));
  return json;
}

static const PvFormat *
find_format (const PvFramework *framework, const char *key)
{
  for (const PvFormat *format = framework->reading.formats; format->key; format++)
    if (g_str_equal (key, format->key))
      return format;
  return g_str_equal (key, pv_foreign_format.key) ? &pv_foreign_format : NULL;
}

/* An older document has no @key. */
static gboolean
read_format (PvSource *self, const char *key, const PvGraph *graph, GError **error)
{
  if (!key)
    {
      self->format = self->framework->reading.guess_format (self, graph);
      return TRUE;
    }

  self->format = find_format (self->framework, key);
  if (!self->format)
    return pv_fail (error, PV_ERROR_FILE, _ ("there is no format '%s'"), key);
  return TRUE;
}

static char *
follow_way (const char *folder, const char *escaped, GError **error)
{
  g_autofree char *way = g_uri_unescape_string (escaped, NULL);
  g_autofree char *path = NULL;

  if (!way)
    {
      g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("in '%s', a percent sign has to be written as %%25"),
                   escaped);
      return NULL;
    }
  path = g_path_is_absolute (way) ? g_strdup (way) : g_build_filename (folder, way, NULL);
  return pv_path_dup_absolute (path);
}

PvSource *
pv_source_from_json (json_t *json, const PvGraph *graph, const char *document_path, GError **error)
{
  g_autoptr (PvSource) self = g_atomic_rc_box_new0 (PvSource);
  g_autofree char *folder = document_path ? pv_source_dup_document_folder (document_path) : NULL;
  g_autofree char *location = NULL;
  const char *uri;
  const char *way = NULL;
  const char *file = NULL;
  const char *format = NULL;
  const char *graph_name = NULL;
  const char *digest = NULL;
  const char *weights = NULL;

  if (!pv_json_unpack (json, error, "{s:s, s?s, s?s, s?s, s?s, s?s, s?s, s?{*} !}", "uri", &uri, "path", &way,
                       "file", &file, "format", &format, "graph", &graph_name, "digest", &digest, "weights",
                       &weights, "signatures"))
    return NULL;
  location = g_filename_from_uri (uri, NULL, error);
  if (!location)
    return NULL;

  self->framework = pv_graph_get_framework (graph);
  self->location = pv_path_dup_absolute (location);
  self->graph_name = g_strdup (graph_name);
  self->signatures = json_incref (json_object_get (json, "signatures"));
  self->digest = g_strdup (digest);
  self->weights = g_strdup (weights);
  if (way && folder)
    {
      self->nearby = follow_way (folder, way, error);
      if (!self->nearby)
        return NULL;
    }
  if (file)
    {
      self->path = follow_way (self->location, file, error);
      if (!self->path)
        return NULL;
    }
  if (!read_format (self, format, graph, error))
    return NULL;
  return g_steal_pointer (&self);
}
