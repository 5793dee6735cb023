#include "ui/scene/layout/pv-connect.h"

#include <math.h>

/* How far from a box's centre an edge without a port may meet it, as a share of the box's width. */
#define MAX_LEAN 0.3
#define UPWARD_LEAN 0.38

/* How many times its reach a closed box's edge has to go sideways to lean as far as an open one's. */
#define CLOSED_LEAN_DAMPING 3

#define SMALL_PRIME 31
#define LARGE_PRIME 1000003

typedef struct
{
  PvLayout *layout;
  const PvTree *tree;
  const PvArrangement *arrangement;
  const PvPoint *origins;
  GHashTable *known; /* connector to its index */
} Router;

static guint
hash_connector (gconstpointer data)
{
  const PvConnector *c = data;

  return (c->from * SMALL_PRIME + (guint) c->output) * LARGE_PRIME + c->to * SMALL_PRIME + (guint) c->input;
}

static gboolean
is_same_connector (gconstpointer a, gconstpointer b)
{
  const PvConnector *x = a, *y = b;

  return x->from == y->from && x->to == y->to && x->output == y->output && x->input == y->input
         && x->is_hidden == y->is_hidden;
}

/* As if data flowed downwards, like all else in this file. */
static PvRect
get_rect (const Router *self, const PvBox *box)
{
  return pv_rect_turn (box->rect, self->layout->format.is_sideways);
}

static PvStretch *
get_stretch (const Router *self, const PvConnector *connector, guint index)
{
  return &g_array_index (self->layout->stretches, PvStretch, connector->route.first + index);
}

static void
append (Router *self, PvConnector *connector, PvStretch stretch)
{
  g_array_append_val (self->layout->stretches, stretch);
  connector->route.n++;
}

static void
append_route (Router *self, PvConnector *connector, PvRoute route, guint group)
{
  PvPoint origin = self->origins[group];

  for (guint i = 0; i < route.n; i++)
    {
      PvStretch stretch = g_array_index (self->arrangement->stretches, PvStretch, route.first + i);

      append (self, connector,
              (PvStretch){ .x = stretch.x + origin.x,
                           .top = stretch.top + origin.y,
                           .bottom = stretch.bottom + origin.y });
    }
}

static double
get_layer_edge (const Router *self, guint item, gboolean bottom)
{
  const PvSeat *seat = &self->arrangement->seats[item];

  return self->origins[self->tree->items[item].parent].y + (bottom ? seat->layer_bottom : seat->layer_top);
}

/* From the bottom of @item, out through the border ports of the groups that hold it, to below the layer of
 * @outermost. */
static void
append_way_out (Router *self, PvConnector *connector, guint item, guint outermost)
{
  PvRect rect = get_rect (self, pv_layout_get_box_of (self->layout, item));

  append (self, connector,
          (PvStretch){ .x = pv_rect_get_centre (rect).x,
                       .top = rect.y + rect.height,
                       .bottom = get_layer_edge (self, item, TRUE) });
  for (; item != outermost; item = self->tree->items[item].parent)
    {
      append_route (self, connector, self->arrangement->seats[item].exit, self->tree->items[item].parent);
      get_stretch (self, connector, connector->route.n - 1)->bottom =
          get_layer_edge (self, self->tree->items[item].parent, TRUE);
    }
}

static void
append_way_in (Router *self, PvConnector *connector, guint outermost, guint item)
{
  PvRect rect = get_rect (self, pv_layout_get_box_of (self->layout, item));

  for (guint group = outermost; group != item; group = pv_tree_get_child_towards (self->tree, group, item))
    {
      guint border_port = connector->route.n;

      append_route (self, connector,
                    self->arrangement->seats[pv_tree_get_child_towards (self->tree, group, item)].entry,
                    group);
      get_stretch (self, connector, border_port)->top = get_layer_edge (self, group, FALSE);
    }
  append (self, connector,
          (PvStretch){ .x = pv_rect_get_centre (rect).x,
                       .top = get_layer_edge (self, item, FALSE),
                       .bottom = rect.y });
}

/* At a port if there is one. Else leaning towards where the edge goes, so that edges fan out in order. */
static double
find_anchor (const Router *self, const PvConnector *connector, gboolean at_from, double towards)
{
  const PvBox *box = pv_layout_get_box (self->layout, at_from ? connector->from : connector->to);
  int port = at_from ? connector->output : connector->input;
  PvRect rect = get_rect (self, box);
  double centre = pv_rect_get_centre (rect).x;
  double reach = MAX_LEAN * rect.width;

  if (connector->points_up)
    return centre + (towards < centre - 1 ? -UPWARD_LEAN : UPWARD_LEAN) * rect.width;
  if (port != PV_CONTROL)
    return pv_point_turn (pv_layout_get_port (self->layout, box, at_from, (guint) port),
                          self->layout->format.is_sideways)
        .x;
  return centre + reach * tanh ((towards - centre) / (box->is_open ? reach : CLOSED_LEAN_DAMPING * reach));
}

static void
finish_route (Router *self, PvConnector *connector)
{
  PvStretch *first = get_stretch (self, connector, 0);
  PvStretch *last = get_stretch (self, connector, connector->route.n - 1);
  double before_last = last[-1].x;

  first->x = find_anchor (self, connector, !connector->points_up, first[1].x);
  last->x = find_anchor (self, connector, connector->points_up,
                         connector->route.n == 2 && !connector->points_up ? first->x : before_last);

  connector->bounds = pv_rect_between ((PvPoint){ first->x, first->top }, (PvPoint){ last->x, last->bottom });
  for (const PvStretch *stretch = first; stretch <= last; stretch++)
    connector->bounds =
        pv_rect_union (connector->bounds, pv_rect_between ((PvPoint){ stretch->x, stretch->top },
                                                           (PvPoint){ stretch->x, stretch->bottom }));
  connector->bounds = pv_rect_turn (connector->bounds, self->layout->format.is_sideways);
}

static void
route_connector (Router *self, PvConnector *connector, guint link_index)
{
  const PvLink *link = &self->tree->links[link_index];
  const PvBox *from = pv_layout_get_box (self->layout, connector->from);
  const PvBox *to = pv_layout_get_box (self->layout, connector->to);
  const PvBox *upper = connector->points_up ? to : from;
  const PvBox *lower = connector->points_up ? from : to;

  connector->route.first = self->layout->stretches->len;
  if (connector->is_hidden)
    {
      PvRect above = get_rect (self, upper);
      PvRect below = get_rect (self, lower);
      double start = above.y + above.height;

      append (self, connector,
              (PvStretch){ .x = pv_rect_get_centre (above).x, .top = start, .bottom = start });
      append (self, connector,
              (PvStretch){ .x = pv_rect_get_centre (below).x, .top = below.y, .bottom = below.y });
    }
  else
    {
      append_way_out (self, connector, upper->item, connector->points_up ? link->to : link->from);
      append_route (self, connector, self->arrangement->routes[link_index],
                    self->tree->items[link->from].parent);
      append_way_in (self, connector, connector->points_up ? link->from : link->to, lower->item);
    }
  finish_route (self, connector);
}

static PvConnectorKind
classify (const PvTyping *typing, const PvEdge *edge)
{
  const PvSlot *input;

  if (pv_edge_is_control (edge))
    return PV_CONNECTOR_CONTROL;
  input = pv_typing_get_input (typing, edge);
  if (input->is_ref || input->dtype == PV_DTYPE_RESOURCE)
    return PV_CONNECTOR_STATE;
  return PV_CONNECTOR_DATA;
}

/* Adds an edge to the connector that is like @wanted, which is made if there is none yet. */
static guint
add_edge (Router *self, guint shown, PvConnector wanted)
{
  const PvEdge *edge = pv_graph_get_shown_edge (self->tree->typing->graph, shown);
  gboolean has_ports = !pv_edge_is_control (edge) && !wanted.points_up;
  gpointer found, index;
  PvConnector *connector;

  wanted.output = PV_CONTROL;
  wanted.input = PV_CONTROL;
  if (has_ports
      && pv_layout_count_ports (self->layout, pv_layout_get_box (self->layout, wanted.from), TRUE) > 0)
    wanted.output = edge->output;
  if (has_ports
      && pv_layout_count_ports (self->layout, pv_layout_get_box (self->layout, wanted.to), FALSE) > 0)
    wanted.input = (int) edge->input;
  if (!g_hash_table_lookup_extended (self->known, &wanted, &found, &index))
    {
      found = g_memdup2 (&wanted, sizeof wanted);
      index = GUINT_TO_POINTER (self->layout->connectors->len);
      g_ptr_array_add (self->layout->connectors, found);
      g_hash_table_insert (self->known, found, index);
      route_connector (self, found, self->tree->link_of_edge[shown]);
    }

  connector = found;
  if (connector->kind == PV_CONNECTOR_CONTROL)
    connector->tensor = pv_edge_get_source (edge);
  else if (!pv_edge_is_control (edge)
           && (connector->tensor.node != edge->from || connector->tensor.port != edge->output))
    connector->tensor.node = PV_NONE;
  connector->kind = MAX (connector->kind, classify (self->tree->typing, edge));
  connector->has_stub_at_from |= wanted.has_stub_at_from;
  connector->has_stub_at_to |= wanted.has_stub_at_to;
  return GPOINTER_TO_UINT (index);
}

/* How far an edge can follow border ports from the end of its link towards @item. Returns the box there. */
static guint
descend (const Router *self, guint end, guint item, gboolean outwards)
{
  while (end != item)
    {
      guint inner = pv_tree_get_child_towards (self->tree, end, item);
      const PvSeat *seat = &self->arrangement->seats[inner];
      PvRoute route = outwards ? seat->exit : seat->entry;

      if (route.n == 0)
        break;
      end = inner;
    }
  return self->layout->box_of_item[end];
}

static struct PvEdgeConnectors
connect_edge (Router *self, guint index, const PvLink *link)
{
  const PvEdge *edge = pv_graph_get_shown_edge (self->tree->typing->graph, index);
  struct PvEdgeConnectors result = { PV_NONE, PV_NONE };
  const PvLayout *layout = self->layout;
  const PvSeat *seats = self->arrangement->seats;
  guint from = layout->box_of_item[pv_tree_get_host (self->tree, self->tree->item_of_node[edge->from])];
  guint to = layout->box_of_item[pv_tree_get_host (self->tree, self->tree->item_of_node[edge->to])];
  PvConnector shown = { .from = layout->box_of_item[link->from], .to = layout->box_of_item[link->to] };
  PvConnector hidden = {
    .from = from, .to = to, .is_hidden = TRUE, .has_stub_at_from = TRUE, .has_stub_at_to = TRUE
  };

  if (from == to)
    return result;

  if (!link->is_set_aside)
    {
      /* Where the user put the boxes, an edge runs from port to port, whichever way that is. */
      shown.points_up = !seats[link->from].is_by_hand && seats[link->from].layer > seats[link->to].layer;
      if (!shown.points_up && !pv_edge_is_control (edge))
        {
          shown.from = descend (self, link->from, pv_layout_get_box (layout, from)->item, TRUE);
          shown.to = descend (self, link->to, pv_layout_get_box (layout, to)->item, FALSE);
        }
      result.shown = add_edge (self, index, shown);
      hidden.has_stub_at_from = shown.from != from && !pv_edge_is_control (edge);
      hidden.has_stub_at_to = shown.to != to && !pv_edge_is_control (edge);
    }
  hidden.points_up =
      get_rect (self, pv_layout_get_box (layout, from)).y > get_rect (self, pv_layout_get_box (layout, to)).y;
  if (link->is_set_aside || shown.from != from || shown.to != to)
    result.hidden = add_edge (self, index, hidden);
  return result;
}

void
pv_layout_connect (PvLayout *layout, const PvArrangement *arrangement, const PvPoint *origins)
{
  g_autoptr (GHashTable) known = g_hash_table_new (hash_connector, is_same_connector);
  const PvTree *tree = layout->tree;
  const PvGraph *graph = tree->typing->graph;
  Router self = {
    .layout = layout,
    .tree = tree,
    .arrangement = arrangement,
    .origins = origins,
    .known = known,
  };

  layout->connectors = g_ptr_array_new_with_free_func (g_free);
  layout->stretches = g_array_new (FALSE, FALSE, sizeof (PvStretch));
  layout->connectors_of_edge = g_new (struct PvEdgeConnectors, pv_graph_count_shown_edges (graph) + 1);
  for (guint i = 0; i < pv_graph_count_shown_edges (graph); i++)
    if (tree->link_of_edge[i] == PV_NONE)
      layout->connectors_of_edge[i] = (struct PvEdgeConnectors){ PV_NONE, PV_NONE };
    else
      layout->connectors_of_edge[i] = connect_edge (&self, i, &tree->links[tree->link_of_edge[i]]);

  for (guint i = 0; i < layout->connectors->len; i++)
    {
      const PvConnector *connector = layout->connectors->pdata[i];

      layout->shows_kind[connector->kind] |= !connector->is_hidden;
    }
}
