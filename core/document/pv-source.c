#include "core/document/pv-source.h"

#include "core/base/pv-file.h"
#include "core/document/pv-edit.h"

#include "core/formats/pv-locate.h"

#define USUAL_SIGNATURE "serving_default"

static PvGraph *
read_model (PvSource *self, const char *graph_name, GPtrArray *notes, PvWatch *watch, GError **error)
{
  g_autoptr (PvModel) model = pv_model_parse (self->content, self->format, notes, watch, error);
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
  g_autoptr (PvGraph) bare = pv_format_find_reader (self->content)->read (self->content, error);

  return bare ? pv_edit_assume_types (bare, notes, error) : NULL;
}

PvSource *
pv_source_new (const char *location, const char *path, GBytes *content, const char *graph_name,
               GPtrArray *notes, PvWatch *watch, GError **error)
{
  g_autoptr (PvSource) self = g_atomic_rc_box_new0 (PvSource);

  self->location = location ? g_canonicalize_filename (location, NULL) : NULL;
  self->path = path ? g_canonicalize_filename (path, NULL) : NULL;
  self->content = g_bytes_ref (content);
  self->format = pv_format_sniff (content);
  if (self->format == PV_FORMAT_JSON)
    g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("it no longer holds a graph"));
  else
    self->graph = self->format == PV_FORMAT_FOREIGN ? read_foreign (self, notes, error)
                                                    : read_model (self, graph_name, notes, watch, error);
  return self->graph ? g_steal_pointer (&self) : NULL;
}

PvSource *
pv_source_read_again (const PvSource *self, const char *graph_name, GPtrArray *notes, PvWatch *watch,
                      GError **error)
{
  g_autofree char *path = NULL;
  g_autoptr (GBytes) content = pv_locate_and_read (self->location, &path, error);
  PvSource *fresh = content && pv_format_check (content, path, error)
                        ? pv_source_new (self->location, path, content, graph_name, notes, watch, error)
                        : NULL;

  if (content)
    pv_file_blame (path, error);
  return fresh;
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
}

void
pv_source_unref (PvSource *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

/* As a URI, since a path need not be UTF-8. */
json_t *
pv_source_to_json (const PvSource *self)
{
  g_autofree char *uri = self->location ? g_filename_to_uri (self->location, NULL, NULL) : NULL;

  return uri ? json_pack ("{s:s, s:s*, s:o*}", "uri", uri, "graph", self->graph_name, "signatures",
                          json_object_size (self->signatures) > 0 ? json_deep_copy (self->signatures) : NULL)
             : NULL;
}

PvSource *
pv_source_from_json (json_t *json, GError **error)
{
  g_autoptr (PvSource) self = g_atomic_rc_box_new0 (PvSource);
  const char *uri, *graph_name = NULL;

  if (!pv_json_unpack (json, error, "{s:s, s?s, s?{*} !}", "uri", &uri, "graph", &graph_name, "signatures"))
    return NULL;
  self->location = g_filename_from_uri (uri, NULL, error);
  self->graph_name = g_strdup (graph_name);
  self->signatures = json_incref (json_object_get (json, "signatures"));
  return self->location ? g_steal_pointer (&self) : NULL;
}

gboolean
pv_source_is_saved_model (const PvSource *self)
{
  if (!self)
    return FALSE;
  return self->content ? self->format == PV_FORMAT_SAVED_MODEL : self->graph_name != NULL;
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
  g_autofree char *found = NULL;
  g_autofree char *folder = NULL;
  g_autoptr (GBytes) content =
      self && self->location && !self->content ? pv_locate_and_read (self->location, &found, NULL) : NULL;
  const char *path = self && self->content ? self->path : found;

  if (!path)
    return NULL;
  folder = g_path_get_dirname (path);
  if ((content ? pv_format_sniff (content) : self->format) == PV_FORMAT_SAVED_MODEL)
    return g_build_filename (folder, "variables", "variables", NULL);
  return pv_file_has_extension (path, ".meta") ? g_strndup (path, strlen (path) - strlen (".meta")) : NULL;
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
