#include "core/document/pv-document.h"

#include <string.h>

#include "core/frameworks/pv-framework.h"

static void
free_feed_spec (gpointer data)
{
  PvFeedSpec *feed_spec = data;

  g_clear_pointer (&feed_spec->values, pv_tensor_unref);
  g_free (feed_spec);
}

static gpointer
copy_feed_spec (gconstpointer data, gpointer unused)
{
  PvFeedSpec *copy = g_memdup2 (data, sizeof (PvFeedSpec));

  if (copy->values)
    pv_tensor_ref (copy->values);
  return copy;
}

static gpointer
copy_position (gconstpointer data, gpointer unused)
{
  return g_memdup2 (data, sizeof (PvPosition));
}

static gpointer
copy_shape (gconstpointer data, gpointer unused)
{
  return g_memdup2 (data, sizeof (PvShape));
}

static gpointer
copy_size (gconstpointer data, gpointer unused)
{
  return g_memdup2 (data, sizeof (gint64));
}

static char *
keep_name (const char *name, gboolean is_node, gpointer unused)
{
  return g_strdup (name);
}

typedef struct
{
  PvRenameFunc func;
  gpointer data;
} Renamer;

static const Renamer same_names = { .func = keep_name };

/* A key is the name of a node, of a group and a slash, or of a tensor. */
static char *
rename_key (const char *key, Renamer renamer, gboolean is_tensor)
{
  gboolean is_group = !is_tensor && g_str_has_suffix (key, "/");
  gsize length = strlen (key) - (gsize) is_group;
  g_autofree char *name = NULL;
  g_autofree char *renamed = NULL;
  const char *start;

  if (is_tensor)
    pv_input_split (key, length, &start, &length);
  name = g_strndup (key, length);
  renamed = renamer.func (name, !is_group, renamer.data);
  return renamed ? g_strconcat (renamed, key + length, NULL) : NULL;
}

static GHashTable *
copy_table (GHashTable *table, GCopyFunc copy_value, Renamer renamer)
{
  GHashTable *copy = g_hash_table_new_similar (table);
  gboolean has_tensor_keys = copy_value == copy_feed_spec || copy_value == copy_shape;
  GHashTableIter iter;
  gpointer key;
  gpointer value;

  g_hash_table_iter_init (&iter, table);
  while (g_hash_table_iter_next (&iter, &key, &value))
    {
      char *renamed = rename_key (key, renamer, has_tensor_keys);

      if (renamed)
        g_hash_table_insert (copy, renamed, copy_value ? copy_value (value, NULL) : value);
    }
  return copy;
}

static GHashTable *
replace_table (GHashTable **table, GCopyFunc copy_value, Renamer renamer)
{
  g_autoptr (GHashTable) old = *table;

  *table = copy_table (old, copy_value, renamer);
  return *table;
}

const char *const pv_orientation_names[PV_N_ORIENTATIONS + 1] = {
  [PV_ORIENTATION_AUTOMATIC] = "automatic",
  [PV_ORIENTATION_DOWN] = "down",
  [PV_ORIENTATION_RIGHT] = "right",
};

gboolean
pv_orientation_parse (const char *name, PvOrientation *orientation)
{
  g_return_val_if_fail (name != NULL, FALSE);

  for (PvOrientation candidate = 0; candidate < PV_N_ORIENTATIONS; candidate++)
    if (g_ascii_strcasecmp (name, pv_orientation_names[candidate]) == 0)
      {
        *orientation = candidate;
        return TRUE;
      }
  return FALSE;
}

static void
hold_view (PvView *self)
{
  pv_pins_ref (self->filter.aside);
  pv_pins_ref (self->filter.isolated);
}

PvView
pv_view_copy (const PvView *self)
{
  PvView copy = *self;

  copy.is_open = copy_table (self->is_open, NULL, same_names);
  hold_view (&copy);
  return copy;
}

void
pv_view_clear (PvView *self)
{
  g_clear_pointer (&self->is_open, g_hash_table_unref);
  g_clear_pointer (&self->filter.aside, pv_pins_unref);
  g_clear_pointer (&self->filter.isolated, pv_pins_unref);
}

PvDocument *
pv_document_new (PvGraph *graph)
{
  g_autoptr (PvArena) arena = pv_arena_new (NULL);
  PvLibrary library = { .ops = pv_framework_get_default ()->ops };
  PvDocument *self = g_atomic_rc_box_new0 (PvDocument);

  self->graph = graph ? pv_framework_adopt_graph (graph) : pv_graph_new (arena, NULL, 0, &library, NULL);
  self->settings = pv_settings_new (pv_graph_get_framework (self->graph)->settings);
  self->targets = g_ptr_array_new_with_free_func (g_free);
  self->feeds = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_feed_spec);
  self->shapes = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->dims = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->positions = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free);
  self->view.is_open = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  self->read_files = pv_read_files_new ();
  return self;
}

PvDocument *
pv_document_copy (const PvDocument *self)
{
  PvDocument *copy = g_atomic_rc_box_new (PvDocument);

  *copy = *self;
  pv_graph_ref (copy->graph);
  if (copy->source)
    pv_source_ref (copy->source);
  pv_pins_ref (copy->pins);
  if (copy->machine)
    pv_machine_ref (copy->machine);
  g_ptr_array_ref (copy->targets);
  g_hash_table_ref (copy->feeds);
  g_hash_table_ref (copy->shapes);
  g_hash_table_ref (copy->dims);
  g_hash_table_ref (copy->positions);
  g_hash_table_ref (copy->view.is_open);
  hold_view (&copy->view);
  pv_read_files_ref (copy->read_files);
  return copy;
}

PvDocument *
pv_document_ref (PvDocument *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvDocument *self = data;

  pv_graph_unref (self->graph);
  g_clear_pointer (&self->source, pv_source_unref);
  pv_pins_unref (self->pins);
  g_clear_pointer (&self->machine, pv_machine_unref);
  g_ptr_array_unref (self->targets);
  g_hash_table_unref (self->feeds);
  g_hash_table_unref (self->shapes);
  g_hash_table_unref (self->dims);
  g_hash_table_unref (self->positions);
  pv_view_clear (&self->view);
  pv_read_files_unref (self->read_files);
}

void
pv_document_unref (PvDocument *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

gboolean
pv_document_places_alike (const PvDocument *a, const PvDocument *b)
{
  return a->pins == b->pins && a->machine == b->machine && pv_settings_equal (&a->settings, &b->settings);
}

gboolean
pv_document_has_same_inputs (const PvDocument *a, const PvDocument *b)
{
  return a->feeds == b->feeds && a->batch == b->batch && a->shapes == b->shapes && a->dims == b->dims;
}

gboolean
pv_document_has_same_step (const PvDocument *a, const PvDocument *b)
{
  return pv_document_places_alike (a, b) && a->graph == b->graph && a->targets == b->targets
         && pv_document_has_same_inputs (a, b);
}

const char **
pv_document_dup_own_requests (const PvDocument *self, const PvTyping *typing, const PvPins *pins)
{
  const char **requests = pv_requests_new_own (typing->graph, pins);

  pv_graph_get_framework (self->graph)->placing.adjust_requests (requests, self, typing);
  return requests;
}

const char **
pv_document_dup_requests (const PvDocument *self, const PvTyping *typing, const PvPins *pins)
{
  return pv_requests_inherit (pv_document_dup_own_requests (self, typing, pins), typing->graph);
}

void
pv_document_take_source (PvDocument *self, PvSource *source)
{
  g_clear_pointer (&self->source, pv_source_unref);
  self->source = source;
  pv_read_files_add_source (self->read_files, source);
}

void
pv_document_set_source (PvDocument *self, PvSource *source, const char *signature)
{
  GPtrArray *outputs = pv_source_dup_outputs (source, signature);

  pv_document_take_source (self, pv_source_ref (source));
  pv_document_take_graph (self, pv_graph_ref (source->graph));
  if (outputs)
    pv_document_take_targets (self, outputs);
}

void
pv_document_take_graph (PvDocument *self, PvGraph *graph)
{
  const PvSetting *settings = pv_graph_get_framework (graph)->settings;

  pv_graph_unref (self->graph);
  self->graph = graph;
  if (self->settings.definitions != settings)
    self->settings = pv_settings_new (settings);
}

void
pv_document_take_machine (PvDocument *self, PvMachine *machine)
{
  g_clear_pointer (&self->machine, pv_machine_unref);
  self->machine = machine;
}

void
pv_document_take_targets (PvDocument *self, GPtrArray *targets)
{
  g_ptr_array_unref (self->targets);
  self->targets = targets;
}

void
pv_document_set_view (PvDocument *self, const PvView *view)
{
  PvView copy = pv_view_copy (view);

  pv_view_clear (&self->view);
  self->view = copy;
}

void
pv_document_share_pins (PvDocument *self, PvPins *pins)
{
  g_autoptr (PvPins) old = self->pins;

  self->pins = pv_pins_ref (pins);
}

void
pv_document_set_pins (PvDocument *self, const GArray *pins)
{
  g_autoptr (PvPins) old = self->pins;

  self->pins = pv_pins_new_from_array (pins);
}

char *
pv_dup_feed_name (const char *name)
{
  return g_strconcat (name, ":0", NULL);
}

void
pv_document_set_feed (PvDocument *self, const char *tensor, const PvFeedSpec *feed_spec)
{
  GHashTable *feeds = replace_table (&self->feeds, copy_feed_spec, same_names);

  if (feed_spec)
    g_hash_table_insert (feeds, g_strdup (tensor), copy_feed_spec (feed_spec, NULL));
  else
    g_hash_table_remove (feeds, tensor);
}

void
pv_document_set_shape (PvDocument *self, const char *tensor, const PvShape *shape)
{
  GHashTable *shapes = replace_table (&self->shapes, copy_shape, same_names);

  if (shape)
    g_hash_table_insert (shapes, g_strdup (tensor), copy_shape (shape, NULL));
  else
    g_hash_table_remove (shapes, tensor);
}

void
pv_document_set_dim (PvDocument *self, const char *name, gint64 size)
{
  GHashTable *dims = replace_table (&self->dims, copy_size, same_names);

  if (size == PV_UNKNOWN)
    g_hash_table_remove (dims, name);
  else
    g_hash_table_insert (dims, g_strdup (name), copy_size (&size, NULL));
}

void
pv_document_share_sizes (PvDocument *self, const PvDocument *other)
{
  g_autoptr (GHashTable) old_shapes = self->shapes;
  g_autoptr (GHashTable) old_dims = self->dims;

  self->batch = other->batch;
  self->shapes = g_hash_table_ref (other->shapes);
  self->dims = g_hash_table_ref (other->dims);
}

GHashTable *
pv_document_edit_positions (PvDocument *self)
{
  return replace_table (&self->positions, copy_position, same_names);
}

static char *
dup_position_key (const char *name, gboolean is_group)
{
  return g_strconcat (name, is_group ? "/" : "", NULL);
}

void
pv_positions_set (GHashTable *positions, const char *name, gboolean is_group, PvPosition position)
{
  g_hash_table_insert (positions, dup_position_key (name, is_group), copy_position (&position, NULL));
}

void
pv_positions_remove (GHashTable *positions, const char *name, gboolean is_group)
{
  g_autofree char *key = dup_position_key (name, is_group);

  g_hash_table_remove (positions, key);
}

const PvPosition *
pv_positions_get (GHashTable *positions, const char *name, gboolean is_group)
{
  g_autofree char *key = NULL;

  if (!positions || g_hash_table_size (positions) == 0)
    return NULL;
  key = dup_position_key (name, is_group);
  return g_hash_table_lookup (positions, key);
}

void
pv_document_follow_names (PvDocument *self, PvRenameFunc func, gpointer data)
{
  g_autoptr (GArray) pins = g_array_new (FALSE, FALSE, sizeof (PvPin));
  GPtrArray *targets = g_ptr_array_new_with_free_func (g_free);
  Renamer renamer = { .func = func, .data = data };

  for (guint i = 0; i < pv_pins_get_n_pins (self->pins); i++)
    {
      PvPin pin = *pv_pins_get_pin (self->pins, i);
      g_autofree char *scope = pin.scope[0] ? func (pin.scope, pin.node_only, data) : g_strdup ("");

      pin.scope = g_intern_string (scope);
      if (scope)
        g_array_append_val (pins, pin);
    }
  for (guint i = 0; i < self->targets->len; i++)
    {
      char *target = rename_key (self->targets->pdata[i], renamer, TRUE);

      if (target)
        g_ptr_array_add (targets, target);
    }
  pv_document_set_pins (self, pins);
  pv_document_take_targets (self, targets);
  replace_table (&self->feeds, copy_feed_spec, renamer);
  replace_table (&self->shapes, copy_shape, renamer);
  replace_table (&self->positions, copy_position, renamer);
}
