/* Finds the layers that the user means. */
#include "core/base/pv-text.h"
#include "core/layers/pv-layer-map.h"

#define MAX_LAYERS_NAMED 6

/* Each way of matching is tried only if those before it have found nothing. */
typedef enum
{
  MATCH_WHOLE_PATH,
  MATCH_CERTAIN_LAYERS,
  MATCH_ANY_LAYER,
  MATCH_SCOPE, /* as the graph spells it */
  N_MATCHES,
} Match;

static guint
count_parts (const char *path)
{
  guint n_parts = 1;

  for (const char *at = path; *at; at++)
    if (*at == '/')
      n_parts++;
  return n_parts;
}

/* Only as many parts of @path count as the pattern has, so that a * never takes in a slash. */
static gboolean
matches_end (const char *path, GPatternSpec *pattern, guint n_parts)
{
  guint n_own = count_parts (path);

  for (; n_own > n_parts; n_own--)
    path += strcspn (path, "/") + 1;
  return n_own == n_parts && g_pattern_spec_match_string (pattern, path);
}

static gboolean
matches (const PvLayer *layer, const char *typed, GPatternSpec *pattern, Match match)
{
  switch (match)
    {
    case MATCH_WHOLE_PATH:
      return layer->is_certain && g_str_equal (layer->path, typed);
    case MATCH_CERTAIN_LAYERS:
      return layer->is_certain && matches_end (layer->path, pattern, count_parts (typed));
    case MATCH_ANY_LAYER:
      return matches_end (layer->path, pattern, count_parts (typed));
    case MATCH_SCOPE:
      return matches_end (layer->scope, pattern, count_parts (typed));
    case N_MATCHES:
      break;
    }
  g_return_val_if_reached (FALSE);
}

static void
fail_to_match (const PvLayerMap *self, const char *pattern, GError **error)
{
  g_autoptr (GPtrArray) titles = g_ptr_array_new ();
  g_autofree char *list = NULL;

  for (guint link = 0; link < self->n_links; link++)
    g_ptr_array_add (titles, (gpointer) pv_layer_map_get_link (self, link)->title);
  list = pv_text_list (titles, MAX_LAYERS_NAMED);
  if (titles->len == 0)
    g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("no layer matches '%s'; the step has no layers"),
                 pattern);
  else
    g_set_error (error, PV_ERROR, PV_ERROR_USAGE, _ ("no layer matches '%s'; the step has %s"), pattern,
                 list);
}

guint8 *
pv_layer_map_match (const PvLayerMap *self, const char *pattern, GError **error)
{
  g_autoptr (GPatternSpec) compiled = NULL;
  g_autofree guint8 *is_matched = g_new0 (guint8, self->n_layers);

  g_return_val_if_fail (pattern != NULL, NULL);

  compiled = g_pattern_spec_new (pattern);
  for (Match match = 0; match < N_MATCHES; match++)
    {
      for (guint layer = 1; layer < self->n_layers; layer++)
        is_matched[layer] = (guint8) matches (&self->layers[layer], pattern, compiled, match);
      if (memchr (is_matched, TRUE, self->n_layers))
        return g_steal_pointer (&is_matched);
    }
  fail_to_match (self, pattern, error);
  return NULL;
}
