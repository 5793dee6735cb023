/* The name scopes of the forward pass are the layers. An op that reads a weight is one too, so that a graph
 * without scopes still has some. */
#include "core/base/pv-name.h"
#include "core/layers/pv-layer-map-private.h"

static const char *
cut (PvLayerFinder *self, const char *name, gsize length)
{
  g_string_truncate (self->scratch, 0);
  return g_string_append_len (self->scratch, name, (gssize) length)->str;
}

/* PV_ROOT_LAYER if the first @length bytes of @name are the scope of no layer. */
static guint
look_up (PvLayerFinder *self, const char *name, gsize length)
{
  return GPOINTER_TO_UINT (g_hash_table_lookup (self->by_scope, cut (self, name, length)));
}

static guint
add_layer (PvLayerFinder *self, guint parent, const char *name, gsize length)
{
  PvLayer layer = { .scope = pv_arena_strndup (self->map->arena, name, length),
                    .parent = parent,
                    .link = PV_NONE };
  guint index = self->layers->len;

  g_array_append_val (self->layers, layer);
  g_hash_table_insert (self->by_scope, (gpointer) layer.scope, GUINT_TO_POINTER (index));
  return index;
}

/* Makes a layer of each scope that @name lies under, and @with_name of the name itself. */
static void
add_scopes (PvLayerFinder *self, const char *name, gboolean with_name)
{
  guint parent = PV_ROOT_LAYER;

  for (gsize end = 0; name[end] != '\0';)
    {
      guint layer;

      end += strcspn (name + end + 1, "/") + 1;
      if (name[end] == '\0' && !with_name)
        return;
      layer = look_up (self, name, end);
      parent = layer == PV_ROOT_LAYER ? add_layer (self, parent, name, end) : layer;
    }
}

/* The innermost layer that @name lies in, or is the gradient of. */
static guint
find_named_layer (PvLayerFinder *self, const char *name)
{
  gsize start = pv_name_measure_gradient_scope (name);
  const char *forward = name + start;
  guint layer = PV_ROOT_LAYER;

  for (gsize end = 0; forward[end] != '\0';)
    {
      guint inner;

      end += strcspn (forward + end + 1, "/") + 1;
      inner = look_up (self, forward, end);
      if (inner == PV_ROOT_LAYER && start > 0 && g_str_has_suffix (self->scratch->str, PV_GRADIENT_SUFFIX))
        inner = look_up (self, forward, end - strlen (PV_GRADIENT_SUFFIX));
      if (inner == PV_ROOT_LAYER)
        break;
      layer = inner;
    }
  return layer;
}

static gboolean
is_forward_op (const PvLayerFinder *self, guint node)
{
  return self->flows[node] == PV_FLOW_FORWARD && self->names[node] && pv_layer_finder_computes (self, node);
}

static gboolean
reads_weight (const PvLayerFinder *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->graph, node);

  for (guint i = 0; i < in.n; i++)
    if (!pv_edge_is_control (in.items[i]) && self->weights[in.items[i]->from] != PV_NONE)
      return TRUE;
  return FALSE;
}

static void
make_layers (PvLayerFinder *self)
{
  add_layer (self, PV_ROOT_LAYER, "", 0);
  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (is_forward_op (self, node))
      add_scopes (self, self->names[node], reads_weight (self, node));

  g_array_set_size (self->tallies, self->layers->len);
  self->map->layers = &g_array_index (self->layers, PvLayer, 0);
  self->map->n_layers = self->layers->len;
}

static PvLayerTally *
get_tally (const PvLayerFinder *self, guint layer)
{
  return &g_array_index (self->tallies, PvLayerTally, layer);
}

static void
add_named_node (PvLayerFinder *self, guint node)
{
  PvLayerMap *map = self->map;
  guint layer = find_named_layer (self, self->names[node]);

  map->by_node[node] = layer;
  map->is_named[node] = layer != PV_ROOT_LAYER;
  if (pv_layer_finder_has_gradient_name (self, node))
    map->parts[node] = PV_LAYER_PART_GRADIENTS;
  if (!is_forward_op (self, node))
    return;

  get_tally (self, layer)->n_ops++;
  get_tally (self, layer)->sum_of_indices += node;
  if (g_str_equal (map->layers[layer].scope, self->names[node]))
    map->layers[layer].is_op = TRUE;
}

/* A weight belongs to the first op that reads it, wherever its own name puts it. */
static void
claim_weights (PvLayerFinder *self, guint reader)
{
  PvLayerMap *map = self->map;
  PvEdgeList in = pv_graph_get_in_edges (self->graph, reader);

  for (guint i = 0; i < in.n; i++)
    {
      guint weight = self->weights[in.items[i]->from];

      if (pv_edge_is_control (in.items[i]) || weight == PV_NONE
          || map->parts[weight] == PV_LAYER_PART_WEIGHTS)
        continue;
      map->by_node[weight] = map->by_node[reader];
      map->parts[weight] = PV_LAYER_PART_WEIGHTS;
      get_tally (self, map->by_node[reader])->n_weights++;
    }
}

void
pv_layer_finder_read_scopes (PvLayerFinder *self)
{
  make_layers (self);
  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (self->names[node])
      add_named_node (self, node);
  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (is_forward_op (self, node))
      claim_weights (self, node);

  for (guint layer = self->map->n_layers; layer-- > 1;)
    {
      const PvLayerTally *own = get_tally (self, layer);
      PvLayerTally *outer = get_tally (self, self->map->layers[layer].parent);

      outer->n_ops += own->n_ops;
      outer->sum_of_indices += own->sum_of_indices;
      outer->n_weights += own->n_weights;
    }
}
