#include "core/layers/pv-layer-pins.h"

#include "core/layers/pv-layer-map-private.h"
#include "core/place/pv-requests.h"
#include "core/place/pv-scope-tree.h"

typedef enum
{
  WANTS_PIN = 1 << 0,
  REFUSES_PIN = 1 << 1,
} Wishes;

/* A new array of flags by layer, in which those within a chosen one are chosen too. */
static guint8 *
choose_inner_layers (const PvLayerMap *self, const guint8 *is_chosen)
{
  guint8 *is_within = g_memdup2 (is_chosen, self->n_layers);

  for (guint layer = 1; layer < self->n_layers; layer++)
    is_within[layer] |= is_within[self->layers[layer].parent];
  return is_within;
}

static Wishes
find_wish (const PvLayerMap *self, guint node, const guint8 *is_chosen, const char *request)
{
  if (!pv_typing_is_listed (self->typing, node))
    return 0;
  if (is_chosen[self->by_node[node]])
    return self->follows[node] && !request[0] ? 0 : WANTS_PIN;

  /* What initialises or saves a variable, and lies under its name, may go along. */
  if (self->by_node[node] == PV_ROOT_LAYER && !self->step->runs[node])
    return 0;
  return REFUSES_PIN;
}

static gpointer
make_scope_tree (gpointer typing)
{
  return pv_scope_tree_new (((const PvTyping *) typing)->graph);
}

GArray *
pv_layer_map_list_pins (const PvLayerMap *self, const guint8 *is_chosen, const char *const *requests,
                        const char *spec)
{
  const PvScopeTree *tree = g_once (&((PvLayerMap *) self)->scope_tree, make_scope_tree, self->typing);
  g_autofree guint8 *is_moved = choose_inner_layers (self, is_chosen);
  g_autofree guint8 *own = g_new0 (guint8, tree->n);    /* Wishes, by scope: those of its node */
  g_autofree guint8 *within = g_new0 (guint8, tree->n); /* and those of all that it holds */
  GArray *pins = g_array_new (FALSE, FALSE, sizeof (PvPin));

  for (guint scope = tree->n; scope-- > 1;)
    {
      guint node = tree->items[scope].node;

      if (node != PV_NONE)
        own[scope] = (guint8) find_wish (self, node, is_moved, requests[node]);
      within[scope] |= own[scope];
      within[tree->items[scope].parent] |= within[scope];
    }

  /* A pin on the whole graph would also hold whatever is added to it later. */
  within[0] |= REFUSES_PIN;
  for (guint scope = 1; scope < tree->n; scope++)
    {
      gboolean is_outermost = within[scope] == WANTS_PIN && within[tree->items[scope].parent] != WANTS_PIN;
      gboolean is_alone = own[scope] == WANTS_PIN && within[scope] != WANTS_PIN;
      PvPin pin;

      if (!is_outermost && !is_alone)
        continue;
      pin = pv_scope_tree_make_pin (tree, scope, spec);
      pin.node_only = is_alone;
      g_array_append_val (pins, pin);
    }
  return pins;
}

/* Of one part of a layer. */
typedef struct
{
  guint n_nodes;
  guint n_covered;
} Coverage;

/* A new array, by layer. */
static Coverage *
measure_coverage (const PvLayerMap *self, const guint8 *is_covered, PvLayerPart part)
{
  Coverage *coverage = g_new0 (Coverage, self->n_layers);

  for (guint node = 0; node < self->typing->graph->n_nodes; node++)
    {
      gboolean counts = part == PV_LAYER_PART_WEIGHTS
                        || (self->is_named[node] && !pv_graph_is_helper (self->typing->graph, node));

      if (self->parts[node] != part || !self->step->runs[node] || !counts)
        continue;
      coverage[self->by_node[node]].n_nodes++;
      coverage[self->by_node[node]].n_covered += is_covered[node];
    }
  for (guint layer = self->n_layers; layer-- > 1;)
    {
      coverage[self->layers[layer].parent].n_nodes += coverage[layer].n_nodes;
      coverage[self->layers[layer].parent].n_covered += coverage[layer].n_covered;
    }
  return coverage;
}

static gboolean
is_whole (Coverage coverage)
{
  return coverage.n_nodes > 0 && coverage.n_covered == coverage.n_nodes;
}

guint8 *
pv_layer_map_find_in_scopes (const PvLayerMap *self, const GArray *scopes)
{
  g_autoptr (GArray) groups = g_array_new (FALSE, FALSE, sizeof (PvPin));
  g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
  g_autofree guint8 *is_covered = NULL;
  g_autofree Coverage *ops = NULL;
  g_autofree Coverage *weights = NULL;
  g_autofree guint8 *is_found = g_new0 (guint8, self->n_layers);

  for (guint i = 0; i < scopes->len; i++)
    {
      const PvPin *scope = &g_array_index (scopes, PvPin, i);

      if (scope->node_only)
        continue;
      g_array_append_vals (groups, scope, 1);
      g_hash_table_add (names, (gpointer) pv_layer_get_last_part (scope->scope));
    }
  if (groups->len == 0)
    return NULL;

  is_covered = pv_requests_find_covered (self->typing->graph, groups);
  ops = measure_coverage (self, is_covered, PV_LAYER_PART_OPS);
  weights = measure_coverage (self, is_covered, PV_LAYER_PART_WEIGHTS);
  for (guint i = 1; i < self->n_layers; i++)
    {
      gboolean has_its_name = g_hash_table_contains (names, pv_layer_get_last_part (self->layers[i].path));

      if (!self->layers[i].is_op)
        is_found[i] = is_whole (ops[i]) || (has_its_name && is_whole (weights[i]));
    }
  return memchr (is_found, TRUE, self->n_layers) ? g_steal_pointer (&is_found) : NULL;
}
