/* Layers nest. The chain has those at the level where people cut a model: inside the scopes that hold most of
 * it, or that repeat a block, but not inside an attention or a convolution. */
#include "core/layers/pv-layer-map-private.h"

/* Of the forward pass. A scope with more than the first share is opened, and one with more than the second if
 * it holds numbered blocks. */
#define SHARE_OF_MODEL 0.5
#define SHARE_OF_STACK 0.15

/* As a batch norm has. */
#define MAX_WEIGHTS_OF_PLAIN_LAYER 4

/* What a layer has directly within it. */
typedef struct
{
  gboolean has_scopes;
  gboolean has_weighted_ops;
  gboolean has_numbered_blocks;
} Contents;

static const PvLayerTally *
get_tally (const PvLayerFinder *self, guint layer)
{
  return &g_array_index (self->tallies, PvLayerTally, layer);
}

/* A new key that "unit_1" and "unit_12" of one parent share. */
static char *
dup_family (const PvLayer *layer)
{
  GString *family = g_string_new (NULL);

  g_string_printf (family, "%u/", layer->parent);
  for (const char *at = pv_layer_get_last_part (layer->path); *at; at++)
    if (!g_ascii_isdigit (*at) && *at != '_')
      g_string_append_c (family, *at);
  return g_string_free (family, FALSE);
}

/* A new array, by layer. */
static Contents *
find_contents (const PvLayerFinder *self)
{
  Contents *contents = g_new0 (Contents, self->map->n_layers);
  g_autoptr (GHashTable) families = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint i = 1; i < self->map->n_layers; i++)
    {
      const PvLayer *layer = &self->map->layers[i];
      Contents *outer = &contents[layer->parent];
      gboolean has_weights = get_tally (self, i)->n_weights > 0;

      if (layer->is_op)
        {
          outer->has_weighted_ops |= has_weights;
          continue;
        }
      outer->has_scopes = TRUE;
      if (has_weights && !g_hash_table_add (families, dup_family (layer)))
        outer->has_numbered_blocks = TRUE;
    }
  return contents;
}

static gboolean
is_container (const PvLayerFinder *self, guint layer, const Contents *contents)
{
  const PvLayerTally *tally = get_tally (self, layer);
  double share = (double) tally->n_ops / get_tally (self, PV_ROOT_LAYER)->n_ops;

  if (share <= (contents->has_numbered_blocks ? SHARE_OF_STACK : SHARE_OF_MODEL))
    return FALSE;
  return tally->n_weights > MAX_WEIGHTS_OF_PLAIN_LAYER
         || (contents->has_scopes && !contents->has_weighted_ops);
}

/* Files list their nodes in about the order in which they were made. */
static int
compare_by_place_in_file (gconstpointer a, gconstpointer b, gpointer finder)
{
  const PvLayerTally *x = get_tally (finder, *(const guint *) a);
  const PvLayerTally *y = get_tally (finder, *(const guint *) b);

  return PV_COMPARE (x->sum_of_indices / x->n_ops, y->sum_of_indices / y->n_ops);
}

/* A new array of the layers that lie directly in containers, and are none themselves. */
static GArray *
list_links (PvLayerFinder *self)
{
  PvLayer *layers = self->map->layers;
  g_autofree Contents *contents = find_contents (self);
  g_autofree guint8 *is_open = g_new0 (guint8, self->map->n_layers);
  GArray *links = g_array_new (FALSE, FALSE, sizeof (guint));

  is_open[PV_ROOT_LAYER] = TRUE;
  for (guint layer = 1; layer < self->map->n_layers; layer++)
    {
      if (!is_open[layers[layer].parent])
        continue;
      layers[layer].is_certain = TRUE;
      is_open[layer] = (guint8) is_container (self, layer, &contents[layer]);
      if (!is_open[layer])
        g_array_append_val (links, layer);
    }
  g_array_sort_with_data (links, compare_by_place_in_file, self);
  return links;
}

void
pv_layer_finder_make_chain (PvLayerFinder *self)
{
  PvLayerMap *map = self->map;
  g_autoptr (GArray) links = list_links (self);
  g_autoptr (GHashTable) by_path = g_hash_table_new (g_str_hash, g_str_equal);

  /* A layer that is called twice has two scopes, but one place in the chain. */
  map->chain = pv_arena_new0 (map->arena, guint, links->len);
  for (guint i = 0; i < links->len; i++)
    {
      guint index = g_array_index (links, guint, i);
      PvLayer *layer = &map->layers[index];
      const PvLayer *namesake = g_hash_table_lookup (by_path, layer->path);

      if (namesake)
        {
          layer->link = namesake->link;
          continue;
        }
      g_hash_table_insert (by_path, (gpointer) layer->path, layer);
      layer->link = map->n_links;
      map->chain[map->n_links++] = index;
    }

  for (PvLayer *layer = map->layers + 1; layer < map->layers + map->n_layers; layer++)
    if (layer->link == PV_NONE)
      layer->link = map->layers[layer->parent].link;
}
