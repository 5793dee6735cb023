#include "core/document/pv-document-json.h"

#include <math.h>
#include <string.h>

#include "core/base/pv-file.h"
#include "core/document/pv-source-find.h"
#include "core/formats/pv-graph-json.h"
#include "core/formats/pv-machine-json.h"
#include "core/formats/pv-value-json.h"
#include "core/frameworks/pv-framework.h"

#define FORMAT "placeviz"
#define VERSION 2
#define MAX_COORDINATE 1e8

static json_t *
table_to_json (GHashTable *table, json_t *(*value_to_json) (gconstpointer value, gconstpointer data),
               gconstpointer data)
{
  g_autoptr (GList) keys = g_list_sort (g_hash_table_get_keys (table), (GCompareFunc) strcmp);
  json_t *json = json_object ();

  for (const GList *key = keys; key; key = key->next)
    json_object_set_new (json, key->data, value_to_json (g_hash_table_lookup (table, key->data), data));
  return json;
}

static json_t *
feed_spec_to_json (gconstpointer value, gconstpointer store)
{
  const PvFeedSpec *feed_spec = value;

  switch (feed_spec->kind)
    {
    case PV_FEED_VALUES:
      return json_pack ("{s:o}", "tensor", pv_tensor_to_json (feed_spec->values, store));
    case PV_FEED_ZEROS:
      return json_pack ("{s:b}", "zeros", TRUE);
    case PV_FEED_RANDOM:
      return json_pack ("{s:I}", "random", (json_int_t) feed_spec->seed);
    }
  g_return_val_if_reached (NULL);
}

static json_t *
position_to_json (gconstpointer value, gconstpointer unused)
{
  const PvPosition *position = value;

  if (position->width > 0)
    return json_pack ("[f, f, f, f]", position->x, position->y, position->width, position->height);
  return json_pack ("[f, f]", position->x, position->y);
}

static json_t *
shape_to_json (gconstpointer value, gconstpointer unused)
{
  return pv_shape_to_json (value);
}

static json_t *
size_to_json (gconstpointer value, gconstpointer unused)
{
  return json_integer (*(const gint64 *) value);
}

static json_t *
flag_to_json (gconstpointer value, gconstpointer unused)
{
  return json_boolean (value);
}

static void
set_if_true (json_t *json, const char *key, gboolean flag)
{
  if (flag)
    json_object_set_new (json, key, json_true ());
}

static json_t *
pins_to_json (const PvPins *pins)
{
  json_t *json = json_array ();

  for (guint i = 0; i < pv_pins_get_n_pins (pins); i++)
    {
      const PvPin *pin = pv_pins_get_pin (pins, i);
      json_t *item = json_pack ("{s:s, s:s}", "scope", pin->scope, "device", pin->spec);

      set_if_true (item, "node_only", pin->node_only);
      json_array_append_new (json, item);
    }
  return json;
}

static json_t *
view_to_json (const PvView *view)
{
  const PvFilter *filter = &view->filter;
  json_t *is_open = table_to_json (view->is_open, flag_to_json, NULL);
  json_t *json =
      json_pack ("{s:o, s:f, s:[f, f]}", "open", is_open, "zoom", view->zoom, "centre", view->x, view->y);

  set_if_true (json, "flat", view->is_flat);
  set_if_true (json, "folded", view->is_folded);
  if (view->orientation != PV_ORIENTATION_AUTOMATIC)
    json_object_set_new (json, "direction", json_string (pv_orientation_names[view->orientation]));
  if (view->row_width > 0)
    json_object_set_new (json, "rows", json_pack ("[f, f]", view->row_width, view->row_height));
  set_if_true (json, "step_only", filter->step_only);
  set_if_true (json, "boundaries_only", filter->boundaries_only);
  if (filter->aside)
    json_object_set_new (json, "aside", pins_to_json (filter->aside));
  if (filter->isolated)
    {
      json_object_set_new (json, "isolated", pins_to_json (filter->isolated));
      json_object_set_new (json, "radius", json_integer (filter->radius));
    }
  return json;
}

static json_t *
targets_to_json (const GPtrArray *targets)
{
  json_t *json = json_array ();

  for (guint i = 0; i < targets->len; i++)
    json_array_append_new (json, json_string (targets->pdata[i]));
  return json;
}

json_t *
pv_document_to_json (const PvDocument *self, const char *path, const PvByteStore *store)
{
  json_t *json = json_pack ("{s:s, s:i}", "format", FORMAT, "version", VERSION);
  const PvFramework *framework = pv_graph_get_framework (self->graph);

  /* One that claims its graphs knows them again by their nodes. */
  if (framework != pv_framework_get_default () && !framework->claims)
    json_object_set_new (json, "framework", json_string (framework->id));
  json_object_set_new (json, "machine", pv_machine_to_json (self->machine));
  pv_settings_add_numbers_to_json (&self->settings, json);
  json_object_set_new (json, "pins", pins_to_json (self->pins));
  json_object_set_new (json, "targets", targets_to_json (self->targets));
  json_object_set_new (json, "feeds", table_to_json (self->feeds, feed_spec_to_json, store));
  pv_settings_add_choices_to_json (&self->settings, json);
  if (self->batch > 0)
    json_object_set_new (json, "batch", json_integer (self->batch));
  if (g_hash_table_size (self->shapes) > 0)
    json_object_set_new (json, "shapes", table_to_json (self->shapes, shape_to_json, NULL));
  if (g_hash_table_size (self->dims) > 0)
    json_object_set_new (json, "dims", table_to_json (self->dims, size_to_json, NULL));
  pv_graph_add_to_json (self->graph, json, store);
  if (self->source && self->source->location)
    json_object_set_new (json, "source", pv_source_to_json (self->source, path));
  json_object_set_new (json, "positions", table_to_json (self->positions, position_to_json, NULL));
  json_object_set_new (json, "view", view_to_json (&self->view));
  return json;
}

static GBytes *
print_for_path (const PvDocument *self, const char *path)
{
  g_autoptr (json_t) json = pv_document_to_json (self, path, NULL);

  return pv_graph_print_json (self->graph, json, NULL);
}

GBytes *
pv_document_print (const PvDocument *self)
{
  return print_for_path (self, NULL);
}

gboolean
pv_document_save (const PvDocument *self, const char *path, GError **error)
{
  g_autoptr (GBytes) content = NULL;

  if (!pv_read_files_check_output (self->read_files, path, PV_CONTENT_DOCUMENT, error))
    return FALSE;
  content = print_for_path (self, path);
  if (g_bytes_get_size (content) <= PV_MAX_FILE_SIZE)
    return pv_file_write (path, content, error);

  g_set_error (
      error, PV_ERROR, PV_ERROR_FILE,
      _ ("it would be larger than the limit of 2 GiB, and so could not be opened again. Write the pins into a copy of the model instead."));
  pv_file_blame (path, error);
  return FALSE;
}

/* With no @json there are none. */
static gboolean
pins_from_json (json_t *json, PvPins **out, GError **error)
{
  g_autoptr (GArray) pins = g_array_new (FALSE, FALSE, sizeof (PvPin));
  json_t *item;
  size_t i;

  json_array_foreach (json, i, item)
    {
      const char *scope, *spec;
      gboolean node_only = FALSE;
      PvPin pin;

      if (!pv_json_unpack (item, error, "{s:s, s:s, s?b !}", "scope", &scope, "device", &spec, "node_only",
                           &node_only))
        return FALSE;
      if (!pv_pin_init (&pin, scope, spec, error))
        return FALSE;
      pin.node_only = node_only;
      g_array_append_val (pins, pin);
    }
  *out = pins->len > 0 ? pv_pins_new_from_array (pins) : NULL;
  return !json || pv_json_unpack (json, error, "[]");
}

static gboolean
read_pins (PvDocument *self, json_t *json, GError **error)
{
  return pins_from_json (json, &self->pins, error);
}

static gboolean
read_targets (PvDocument *self, json_t *json, GError **error)
{
  const char *name;
  json_t *item;
  size_t i;

  json_array_foreach (json, i, item)
    {
      if (!pv_json_unpack (item, error, "s", &name))
        return FALSE;
      g_ptr_array_add (self->targets, g_strdup (name));
    }
  return pv_json_unpack (json, error, "[]");
}

static gboolean
read_feed (PvDocument *self, const char *name, json_t *json, const PvByteStore *store, GError **error)
{
  g_autoptr (PvTensor) values = NULL;
  json_t *tensor = NULL;
  json_int_t seed = -1;
  gboolean zeros;
  PvFeedSpec feed_spec = { .kind = PV_FEED_ZEROS };

  if (!pv_json_unpack (json, error, "{s?o, s?I, s?b !}", "tensor", &tensor, "random", &seed, "zeros", &zeros))
    return FALSE;

  if (seed >= 0)
    {
      feed_spec.kind = PV_FEED_RANDOM;
      feed_spec.seed = (guint32) seed;
    }
  if (tensor)
    {
      values = pv_tensor_from_json (tensor, store, error);
      if (!values)
        return FALSE;
      if (!pv_dtype_is_in (values->dtype, PV_ANY_MOVABLE))
        return pv_fail (error, PV_ERROR_FILE, _ ("a feed cannot be %s"), pv_dtype_get_name (values->dtype));
      feed_spec.kind = PV_FEED_VALUES;
      feed_spec.values = values;
    }
  pv_document_set_feed (self, name, &feed_spec);
  return TRUE;
}

static gboolean
read_feeds (PvDocument *self, json_t *json, const PvByteStore *store, GError **error)
{
  const char *name;
  json_t *item;

  json_object_foreach (json, name, item)
    if (!read_feed (self, name, item, store, error))
      return FALSE;
  return pv_json_unpack (json, error, "{}");
}

static gboolean
read_batch (PvDocument *self, json_t *json, GError **error)
{
  self->batch = json_integer_value (json);
  if (self->batch < 1 || self->batch > PV_MAX_BATCH)
    return pv_fail (error, PV_ERROR_FILE, _ ("expected a number from 1 to %d"), PV_MAX_BATCH);
  return TRUE;
}

static gboolean
read_shapes (PvDocument *self, json_t *json, GError **error)
{
  const char *name;
  json_t *item;

  json_object_foreach (json, name, item)
    {
      PvShape shape;

      if (!pv_shape_from_json (item, &shape, error))
        return FALSE;
      g_hash_table_insert (self->shapes, g_strdup (name), g_memdup2 (&shape, sizeof shape));
    }
  return pv_json_unpack (json, error, "{}");
}

static gboolean
read_dims (PvDocument *self, json_t *json, GError **error)
{
  const char *name;
  json_t *item;

  json_object_foreach (json, name, item)
    {
      gint64 size = json_integer_value (item);

      if (!json_is_integer (item) || size < 0 || size > PV_MAX_BATCH)
        return pv_fail (error, PV_ERROR_FILE, _ ("expected a number from 0 to %u"), PV_MAX_BATCH);
      g_hash_table_insert (self->dims, g_strdup (name), g_memdup2 (&size, sizeof size));
    }
  return pv_json_unpack (json, error, "{}");
}

static gboolean
read_positions (PvDocument *self, json_t *json, GError **error)
{
  const char *name;
  json_t *item;

  json_object_foreach (json, name, item)
    {
      const char *format = json_array_size (item) == 2 ? "[F, F]" : "[F, F, F, F !]";
      PvPosition p = { 0 };

      if (!pv_json_unpack (item, error, format, &p.x, &p.y, &p.width, &p.height))
        return FALSE;
      if (fabs (p.x) + fabs (p.y) + fabs (p.width) + fabs (p.height) > MAX_COORDINATE)
        return pv_fail (error, PV_ERROR_FILE, _ ("'%s' is too far away"), name);
      pv_positions_set (self->positions, name, FALSE, p);
    }
  return pv_json_unpack (json, error, "{}");
}

static gboolean
read_view (PvDocument *self, json_t *json, GError **error)
{
  PvView *view = &self->view;
  json_t *aside = NULL, *isolated = NULL;
  const char *direction = NULL;
  int radius = 0;
  const char *name;
  json_t *item;

  if (!pv_json_unpack (json, error,
                       "{s?{*}, s?F, s?[F, F], s?b, s?b, s?b, s?o, s?o, s?i, s?b, s?s, s?[F, F] !}", "open",
                       "zoom", &view->zoom, "centre", &view->x, &view->y, "flat", &view->is_flat, "step_only",
                       &view->filter.step_only, "boundaries_only", &view->filter.boundaries_only, "aside",
                       &aside, "isolated", &isolated, "radius", &radius, "folded", &view->is_folded,
                       "direction", &direction, "rows", &view->row_width, &view->row_height))
    return FALSE;
  if (direction && !pv_orientation_parse (direction, &view->orientation))
    return pv_fail (error, PV_ERROR_FILE, _ ("the direction is '%s', and not automatic, down or right"),
                    direction);
  if (!pins_from_json (aside, &view->filter.aside, error))
    return FALSE;
  if (!pins_from_json (isolated, &view->filter.isolated, error))
    return FALSE;
  view->filter.radius = (guint) MAX (radius, 0);
  json_object_foreach (json_object_get (json, "open"), name, item)
    g_hash_table_insert (view->is_open, g_strdup (name), GINT_TO_POINTER (json_is_true (item)));
  if (view->zoom < 0 || view->zoom + fabs (view->x) + fabs (view->y) > MAX_COORDINATE)
    return pv_fail (error, PV_ERROR_FILE, _ ("the zoom or the centre is out of range"));
  return TRUE;
}

static gboolean
read_source (PvDocument *self, json_t *json, const char *path, GPtrArray *notes, GError **error)
{
  g_autoptr (PvSource) remembered = pv_source_from_json (json, self->graph, path, error);

  if (!remembered)
    return FALSE;
  pv_document_take_source (self, pv_source_find (remembered, self->graph, path, notes));
  return TRUE;
}

static const struct
{
  const char *key;
  gboolean (*read) (PvDocument *self, json_t *json, GError **error);
} members[] = {
  { .key = "pins", .read = read_pins },           { .key = "targets", .read = read_targets },
  { .key = "batch", .read = read_batch },         { .key = "shapes", .read = read_shapes },
  { .key = "positions", .read = read_positions }, { .key = "view", .read = read_view },
  { .key = "dims", .read = read_dims },
};

/* These are read before there is a document. */
static const char *const keys_of_graph[] = { "format", "version", "framework", "nodes", "library", NULL };

/* An unknown key is refused, since saving would lose it. */
static gboolean
read_member (PvDocument *self, const char *key, json_t *json, const PvDocumentReading *reading,
             GError **error)
{
  if (g_str_equal (key, "machine"))
    {
      self->machine = pv_machine_from_json (json, reading->discover, reading->notes, error);
      return self->machine != NULL;
    }
  if (g_str_equal (key, "source"))
    return read_source (self, json, reading->path, reading->notes, error);
  if (g_str_equal (key, "feeds"))
    return read_feeds (self, json, reading->store, error);

  if (pv_settings_has_key (&self->settings, key) || g_strv_contains (keys_of_graph, key))
    return TRUE;

  for (guint i = 0; i < G_N_ELEMENTS (members); i++)
    if (g_str_equal (key, members[i].key))
      return members[i].read (self, json, error);
  return pv_fail (error, PV_ERROR_FILE, _ ("a document has no such key"));
}

static const PvFramework *
read_framework (json_t *json, GError **error)
{
  const char *id = pv_framework_get_default ()->id;

  if (!pv_json_unpack_member (json, "framework", PV_JSON_OPTIONAL, error, "s", &id))
    return NULL;
  for (guint i = 0; pv_framework_get (i); i++)
    if (g_str_equal (pv_framework_get (i)->id, id))
      return pv_framework_get (i);
  g_set_error (error, PV_ERROR, PV_ERROR_FILE, _ ("there is no framework '%s'"), id);
  return NULL;
}

static PvGraph *
read_graph (json_t *json, const PvDocumentReading *reading, GError **error)
{
  const PvFramework *framework;

  if (reading->source && !json_object_get (json, "nodes"))
    return pv_graph_ref (reading->source->graph);
  framework = read_framework (json, error);
  if (!framework)
    return NULL;
  return pv_graph_from_json (json, reading->store, framework->ops, framework->reading.read_library, error);
}

PvDocument *
pv_document_from_json (json_t *json, const PvDocumentReading *reading, GError **error)
{
  g_autoptr (PvGraph) graph = NULL;
  g_autoptr (PvDocument) self = NULL;
  const char *key;
  json_t *member;

  if (!pv_json_check_marks (json, FORMAT, VERSION, TRUE, error))
    return NULL;
  graph = read_graph (json, reading, error);
  if (!graph)
    return NULL;

  self = pv_document_new (graph);
  self->was_saved = TRUE;
  if (reading->source)
    pv_document_take_source (self, pv_source_ref (reading->source));
  json_object_foreach (json, key, member)
    if (!read_member (self, key, member, reading, error))
      {
        g_prefix_error (error, "%s: ", key);
        return NULL;
      }

  /* What an older version had no setting for is as the graph's own file would have it. */
  pv_settings_choose (&self->settings, self->graph, self->source);
  if (!pv_settings_read_json (&self->settings, json, error))
    return NULL;
  return g_steal_pointer (&self);
}
