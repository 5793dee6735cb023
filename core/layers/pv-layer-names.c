/* What users call the layers. Some versions of Keras 3 add a number to the scope of every layer, so that
 * "dense" becomes "dense_1", and "dense_1" becomes "dense_1_2". The names of the weights show whether that
 * has happened. */
#include "core/layers/pv-layer-map-private.h"

/* What a traced function calls a variable that it captures: it is named after its first reader. */
#define CAPTURE_SUFFIX "/resource"

/* The length of @name without a final "_12". */
static gsize
measure_stem (const char *name)
{
  const char *last = strrchr (name, '_');

  if (!last || last == name || last[1] == '\0' || last[1 + strspn (last + 1, G_CSET_DIGITS)] != '\0')
    return strlen (name);
  return (gsize) (last - name);
}

/* Whether the first @length bytes of @part are one of the scopes in @name. */
static gboolean
has_scope (const char *name, const char *part, gsize length)
{
  for (const char *slash; (slash = strchr (name, '/')); name = slash + 1)
    if ((gsize) (slash - name) == length && strncmp (name, part, length) == 0)
      return TRUE;
  return FALSE;
}

/* NULL unless @node is a weight with a name of its own. */
static const char *
get_name_of_weight (const PvLayerFinder *self, guint node)
{
  const char *name = self->names[node];

  if (self->map->parts[node] != PV_LAYER_PART_WEIGHTS || !name || g_str_has_suffix (name, CAPTURE_SUFFIX))
    return NULL;
  return name;
}

/* How many more of the weights leave the number out of a layer's scope than keep it. */
static int
poll_weights (const PvLayerFinder *self)
{
  const PvLayer *layers = self->map->layers;
  int margin = 0;

  for (guint node = 0; node < self->graph->n_nodes; node++)
    {
      const char *name = get_name_of_weight (self, node);

      for (guint layer = self->map->by_node[node]; name && layer != PV_ROOT_LAYER;
           layer = layers[layer].parent)
        {
          const char *part = pv_layer_get_last_part (layers[layer].scope);

          if (has_scope (name, part, strlen (part)))
            margin--;
          else if (has_scope (name, part, measure_stem (part)))
            margin++;
        }
    }
  return margin;
}

/* Without a word from the weights: whether a model's scope ends in "_1", and the scopes in it all have
 * numbers and differ without them. */
static gboolean
seems_numbered (const PvLayerFinder *self)
{
  const PvLayer *layers = self->map->layers;
  g_autoptr (GHashTable) stems = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  guint n_inner = 0;

  for (guint i = 1; i < self->map->n_layers; i++)
    {
      const PvLayer *outer = &layers[layers[i].parent];
      gboolean has_weights = g_array_index (self->tallies, PvLayerTally, i).n_weights > 0;

      if (!has_weights || layers[i].is_op || layers[i].parent == PV_ROOT_LAYER
          || outer->parent != PV_ROOT_LAYER)
        continue;
      if (!g_str_has_suffix (outer->scope, "_1") || layers[i].scope[measure_stem (layers[i].scope)] == '\0')
        return FALSE;
      g_hash_table_add (stems, g_strndup (layers[i].scope, measure_stem (layers[i].scope)));
      n_inner++;
    }

  /* A layer that is called twice has two scopes, but its weights belong to the first. */
  return n_inner > 0 && g_hash_table_size (stems) == n_inner;
}

static void
set_path (PvLayerFinder *self, PvLayer *layer, gboolean is_numbered)
{
  const char *part = pv_layer_get_last_part (layer->scope);
  gsize length = is_numbered && !layer->is_op ? measure_stem (part) : strlen (part);

  if (layer->parent == PV_ROOT_LAYER)
    {
      layer->path = pv_arena_strndup (self->map->arena, layer->scope, (gsize) (part - layer->scope) + length);
      return;
    }
  g_string_printf (self->scratch, "%s/%.*s", self->map->layers[layer->parent].path, (int) length, part);
  layer->path = pv_arena_strdup (self->map->arena, self->scratch->str);
}

static void
mark_named_by_weights (PvLayerFinder *self)
{
  PvLayer *layers = self->map->layers;

  for (guint node = 0; node < self->graph->n_nodes; node++)
    {
      const char *name = get_name_of_weight (self, node);

      for (guint layer = self->map->by_node[node]; name && layer != PV_ROOT_LAYER;
           layer = layers[layer].parent)
        {
          const char *part = pv_layer_get_last_part (layers[layer].path);

          if (has_scope (name, part, strlen (part)))
            layers[layer].is_certain = TRUE;
        }
    }
}

void
pv_layer_finder_name_layers (PvLayerFinder *self)
{
  int margin = poll_weights (self);
  gboolean is_numbered = margin == 0 ? seems_numbered (self) : margin > 0;

  self->map->layers[PV_ROOT_LAYER].path = "";
  for (guint i = 1; i < self->map->n_layers; i++)
    set_path (self, &self->map->layers[i], is_numbered);
  mark_named_by_weights (self);
}

/* NULL unless the name of the @weight has the last part of @layer's path, with or without its number. */
static char *
dup_name_by_weight (const PvLayer *layer, const char *weight)
{
  const char *part = pv_layer_get_last_part (layer->path);

  if (g_str_has_suffix (weight, CAPTURE_SUFFIX) || has_scope (weight, part, strlen (part)))
    return g_strdup (layer->title);

  /* TensorFlow adds a number to a scope that is taken, as by the second call of another layer. */
  if (has_scope (weight, part, measure_stem (part)))
    return g_strndup (layer->title,
                      (gsize) (pv_layer_get_last_part (layer->title) - layer->title) + measure_stem (part));
  return NULL;
}

GPtrArray *
pv_layer_map_dup_owner_names (const PvLayerMap *self)
{
  const PvGraph *graph = self->typing->graph;
  GPtrArray *names = g_ptr_array_new_full (self->n_links, g_free);

  g_ptr_array_set_size (names, (int) self->n_links);
  for (guint node = 0; node < graph->n_nodes; node++)
    {
      guint link = pv_layer_map_get_link_of (self, node);

      if (self->parts[node] == PV_LAYER_PART_WEIGHTS && link != PV_NONE && !names->pdata[link]
          && !pv_layer_map_get_link (self, link)->is_op)
        names->pdata[link] =
            dup_name_by_weight (pv_layer_map_get_link (self, link), graph->nodes[node]->name);
    }
  return names;
}

/* The next longer end of @path; NULL if @end is all of it. */
static const char *
extend (const char *path, const char *end)
{
  if (end == path)
    return NULL;
  for (end--; end > path && end[-1] != '/'; end--)
    ;
  return end;
}

void
pv_layer_finder_title_layers (PvLayerFinder *self)
{
  PvLayer *layers = self->map->layers;
  g_autoptr (GHashTable) paths =
      g_hash_table_new (g_str_hash, g_str_equal); /* by end: one path that has it */
  g_autoptr (GHashTable) shared = g_hash_table_new (g_str_hash, g_str_equal); /* the ends that several have */

  for (const PvLayer *layer = layers + 1; layer < layers + self->map->n_layers; layer++)
    for (const char *end = pv_layer_get_last_part (layer->path); end && layer->is_certain;
         end = extend (layer->path, end))
      {
        const char *other = g_hash_table_lookup (paths, end);

        if (other && !g_str_equal (other, layer->path))
          g_hash_table_add (shared, (gpointer) end);
        g_hash_table_insert (paths, (gpointer) end, (gpointer) layer->path);
      }

  for (PvLayer *layer = layers; layer < layers + self->map->n_layers; layer++)
    {
      layer->title = layer->is_certain ? pv_layer_get_last_part (layer->path) : layer->path;
      while (layer->title != layer->path && g_hash_table_contains (shared, layer->title))
        layer->title = extend (layer->path, layer->title);
    }
}
