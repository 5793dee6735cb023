/* The nodes whose names do not say which layer they belong to: an optimiser's, and those between the layers.
 */
#include "core/base/pv-hash.h"
#include "core/base/pv-name.h"
#include "core/layers/pv-layer-map-private.h"

static gboolean
has_link (const PvLayerFinder *self, guint node)
{
  return pv_layer_map_get_link_of (self->map, node) != PV_NONE;
}

/* The innermost layer that holds both. PV_NONE stands for no opinion. */
static guint
join (const PvLayerMap *map, guint a, guint b)
{
  if (a == PV_NONE || b == PV_NONE)
    return MIN (a, b);
  while (a != b)
    {
      if (a > b)
        a = map->layers[a].parent;
      else
        b = map->layers[b].parent;
    }
  return a;
}

/* The layer for whose sake alone @node runs, by the @users of its consumers; PV_NONE if none of them has one.
 */
static guint
find_user (const PvLayerFinder *self, guint node, const guint *users)
{
  PvEdgeList out = pv_graph_get_out_edges (self->graph, node);
  guint variable = self->variables[node];
  guint user = PV_NONE;

  if (pv_layer_finder_is_update (self, node) && has_link (self, variable))
    return self->map->by_node[variable];
  for (guint i = 0; i < out.n; i++)
    if (!pv_edge_is_control (out.items[i]) && out.items[i]->to > node)
      user = join (self->map, user, users[out.items[i]->to]);
  return user;
}

/* Goes back from the updates of each layer's variables, as far as the nodes serve that layer alone. A
 * variable that is found in this way is a slot. */
static void
add_optimiser (PvLayerFinder *self)
{
  PvLayerMap *map = self->map;
  g_autofree guint *users = g_new (guint, self->graph->n_nodes + 1);

  for (guint node = self->graph->n_nodes; node-- > 0;)
    {
      users[node] = PV_NONE;
      if (!self->step->runs[node] || self->flows[node] == PV_FLOW_FORWARD
          || pv_layer_finder_has_gradient_name (self, node))
        continue;

      users[node] = find_user (self, node, users);
      if (users[node] == PV_NONE || map->layers[users[node]].link == PV_NONE || has_link (self, node))
        continue;
      map->by_node[node] = users[node];
      map->is_named[node] = FALSE;
      map->parts[node] = PV_LAYER_PART_OPTIMISER;
    }
}

/* Whatever takes a variable has to share its device. */
static void
follow_variables (PvLayerFinder *self)
{
  PvLayerMap *map = self->map;

  for (guint node = 0; node < self->graph->n_nodes; node++)
    {
      guint variable = self->variables[node];

      if (variable == PV_NONE || variable == node)
        continue;
      map->follows[node] = TRUE;
      if (map->layers[map->by_node[node]].link == PV_NONE
          || pv_layer_map_get_link_of (map, node) != pv_layer_map_get_link_of (map, variable))
        {
          map->by_node[node] = map->by_node[variable];
          map->is_named[node] = FALSE;
        }
    }
}

/* Moves @node into the layer at @link, unless its name has it in a scope that does not hold that layer. */
static void
attach (PvLayerFinder *self, guint node, guint link)
{
  PvLayerMap *map = self->map;

  if (link == PV_NONE || !pv_layer_map_is_within (map, map->chain[link], map->by_node[node]))
    return;
  map->by_node[node] = map->chain[link];
  map->is_named[node] = FALSE;
  if (self->flows[node] == PV_FLOW_BACKWARD)
    map->parts[node] = PV_LAYER_PART_GRADIENTS;
}

/* The link whose input to @node is the last to be ready: the latest in the forward pass, and the earliest on
 * the way back. With the node there, a cut next to it copies one tensor and not several. */
static guint
find_last_source (const PvLayerFinder *self, guint node)
{
  PvEdgeList in = pv_graph_get_in_edges (self->graph, node);
  guint latest_forward = PV_NONE;
  guint earliest_backward = PV_NONE;

  for (guint i = 0; i < in.n; i++)
    {
      guint from = in.items[i]->from;
      guint link = pv_layer_map_get_link_of (self->map, from);

      if (pv_edge_is_control (in.items[i]) || link == PV_NONE)
        continue;

      /* The shape of a forward tensor is named as a part of a gradient, but is ready long before. */
      if (self->flows[from] == PV_FLOW_BACKWARD
          && !pv_dtype_is_index (pv_typing_get_input (self->typing, in.items[i])->dtype))
        earliest_backward = MIN (earliest_backward, link);
      else if (latest_forward == PV_NONE || link > latest_forward)
        latest_forward = link;
    }
  return earliest_backward != PV_NONE ? earliest_backward : latest_forward;
}

/* The one link that reads @node or, if @takes_first, the first of several; else PV_NONE. */
static guint
find_reader (const PvLayerFinder *self, guint node, gboolean takes_first)
{
  PvEdgeList out = pv_graph_get_out_edges (self->graph, node);
  guint first = PV_NONE;

  for (guint i = 0; i < out.n; i++)
    {
      guint link = pv_layer_map_get_link_of (self->map, out.items[i]->to);

      if (pv_edge_is_control (out.items[i]) || !self->step->runs[out.items[i]->to])
        continue;
      if (!takes_first && (link == PV_NONE || (first != PV_NONE && link != first)))
        return PV_NONE;
      first = MIN (first, link);
    }
  return first;
}

static gboolean
is_loose (const PvLayerFinder *self, guint node)
{
  return self->step->runs[node] && !has_link (self, node) && self->variables[node] == PV_NONE;
}

/* The nodes that only hand a result to the caller belong to no layer, and nor does one that all gradients
 * pass. */
static gboolean
lies_between_layers (const PvLayerFinder *self, guint node)
{
  if (pv_node_is_funnel (self->typing, node))
    return FALSE;
  return pv_layer_finder_computes (self, node) || find_reader (self, node, TRUE) != PV_NONE;
}

/* The link of the forward op whose gradient @node is named as; PV_NONE if that is none of the @loose_ops. */
static guint
find_forward_twin (const PvLayerFinder *self, guint node, GHashTable *loose_ops)
{
  const char *name = self->names[node];
  GString *twin = self->scratch;

  if (!pv_layer_finder_has_gradient_name (self, node))
    return PV_NONE;

  g_string_assign (twin, name + pv_name_measure_gradient_scope (name));
  for (const char *slash; (slash = strrchr (twin->str, '/'));)
    {
      gpointer found;

      g_string_truncate (twin, (gsize) (slash - twin->str));
      if (g_str_has_suffix (twin->str, PV_GRADIENT_SUFFIX))
        g_string_truncate (twin, twin->len - strlen (PV_GRADIENT_SUFFIX));
      if (g_hash_table_lookup_extended (loose_ops, twin->str, NULL, &found))
        return pv_layer_map_get_link_of (self->map, GPOINTER_TO_UINT (found));
    }
  return PV_NONE;
}

/* A metric takes the size of the batch from the model's input. On the metric's device, that would copy all of
 * the input. */
static void
add_shapes_of_inputs (PvLayerFinder *self)
{
  for (guint node = 0; node < self->graph->n_nodes; node++)
    {
      const PvEdge *edge = pv_graph_get_input (self->graph, node, 0);

      if (edge && is_loose (self, node) && pv_typing_has_role (self->typing, node, PV_ROLE_METADATA)
          && pv_typing_is_input (self->typing, edge->from))
        attach (self, node, find_reader (self, edge->from, TRUE));
    }
}

/* Such as the sum of a residual connection, and the sum of the gradients that flow back through one. */
static void
add_loose_nodes (PvLayerFinder *self)
{
  g_autoptr (GHashTable) loose_ops = g_hash_table_new (pv_hash_name, g_str_equal);

  for (guint node = 0; node < self->graph->n_nodes; node++)
    {
      guint link;

      if (!is_loose (self, node) || !lies_between_layers (self, node))
        continue;
      link = find_forward_twin (self, node, loose_ops);
      attach (self, node, link == PV_NONE ? find_last_source (self, node) : link);
      if (self->flows[node] == PV_FLOW_FORWARD && self->names[node])
        g_hash_table_insert (loose_ops, (gpointer) self->names[node], GUINT_TO_POINTER (node));
    }

  for (guint node = self->graph->n_nodes; node-- > 0;)
    if (is_loose (self, node) && !pv_typing_is_input (self->typing, node)
        && !pv_node_is_funnel (self->typing, node))
      attach (self, node,
              find_reader (self, node, self->map->is_named[node] && pv_layer_finder_computes (self, node)));
}

/* The placer puts a constant beside its consumers, if they are all on one device. */
static void
mark_constants (PvLayerFinder *self)
{
  for (guint node = 0; node < self->graph->n_nodes; node++)
    if (pv_typing_has_role (self->typing, node, PV_ROLE_CONSTANT) && self->graph->nodes[node]->n_inputs == 0
        && has_link (self, node)
        && find_reader (self, node, FALSE) == pv_layer_map_get_link_of (self->map, node))
      self->map->follows[node] = TRUE;
}

void
pv_layer_finder_add_members (PvLayerFinder *self)
{
  add_shapes_of_inputs (self);

  /* The first time finds the slots, and the second what goes into their updates. */
  add_optimiser (self);
  add_optimiser (self);
  follow_variables (self);
  add_loose_nodes (self);
  mark_constants (self);
}
