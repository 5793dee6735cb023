/* Ports, the wires that are dragged between them, and the nodes that are added at their ends. */
#include <math.h>

#include "ui/canvas/pv-canvas-private.h"
#include "ui/widgets/pv-palette.h"

#define PORT_RADIUS 3.6
#define PORT_REACH_PIXELS 9
#define MIN_ZOOM_FOR_PORTS 0.45
#define MAX_NODES_WITH_ALL_PORTS 100
#define PORT_LINE_WIDTH 1.4
#define WIRE_WIDTH 1.8

/* Where a node goes that has not been given a place, as shares of the view. */
#define DEFAULT_PLACE_X 0.4
#define DEFAULT_PLACE_Y 0.25

static const PvNode *
get_node (const PvLayout *layout, const PvBox *box)
{
  return layout->tree->typing->graph->nodes[layout->tree->items[box->item].node];
}

/* The inputs of a node of a function cannot be changed, and only a top-level node can be read. */
static gboolean
can_be_wired (const PvLayout *layout, const PvBox *box, gboolean is_output)
{
  const PvGraph *graph = layout->tree->typing->graph;
  guint node = layout->tree->items[box->item].node;

  if (!pv_graph_is_drawable (graph))
    return FALSE;
  return is_output ? pv_graph_is_top_level (graph, node) : pv_graph_is_editable (graph, node);
}

/* The nearest port within reach of @point. */
static gboolean
pick_port (PvCanvas *self, PvPoint point, PvSocket *socket, PvPoint *at)
{
  const PvLayout *layout = pv_graph_view_get_layout (self->graph_view);
  double reach = PORT_REACH_PIXELS / self->viewport.zoom;

  *socket = (PvSocket){ 0 };
  if (self->viewport.zoom < MIN_ZOOM_FOR_PORTS || layout->tree->is_folded)
    return FALSE;

  for (guint i = 1; i < layout->boxes->len; i++)
    {
      const PvBox *box = pv_layout_get_box (layout, i);

      for (int is_output = FALSE;
           is_output <= TRUE && pv_rect_contains (pv_rect_grow (box->rect, reach), point); is_output++)
        for (guint port = 0; port < pv_layout_count_ports (layout, box, is_output); port++)
          {
            PvPoint centre = pv_layout_get_port (layout, box, is_output, port);
            double distance = hypot (centre.x - point.x, centre.y - point.y);

            if (distance > reach || !can_be_wired (layout, box, is_output))
              continue;
            reach = distance;
            *socket = (PvSocket){ .node = g_intern_string (get_node (layout, box)->name),
                                  .is_output = is_output,
                                  .port = (int) port };
            *at = centre;
          }
    }
  return socket->node != NULL;
}

gboolean
pv_canvas_has_port_at (PvCanvas *self, PvPoint point)
{
  PvSocket socket;
  PvPoint at;

  return pick_port (self, point, &socket, &at);
}

/* On a connected input, it is that edge's loose end which is picked up. */
gboolean
pv_canvas_begin_wire (PvCanvas *self)
{
  const PvLayout *layout = pv_graph_view_get_layout (self->graph_view);
  const PvGraph *graph = layout->tree->typing->graph;
  const PvEdge *edge = NULL;

  if (!pick_port (self, self->drag.start, &self->drag.fixed, &self->drag.fixed_at))
    return FALSE;

  if (!self->drag.fixed.is_output)
    edge = pv_graph_get_input (graph, pv_graph_find (graph, self->drag.fixed.node),
                               (guint) self->drag.fixed.port);
  if (edge && !pv_edge_is_control (edge) && !pv_tree_hides (layout->tree, edge->from))
    {
      PvRect source =
          pv_rect_turn (pv_layout_get_box_of_node (layout, edge->from)->rect, layout->format.is_sideways);

      self->drag.loosened = self->drag.fixed;
      self->drag.fixed = (PvSocket){ .node = g_intern_string (graph->nodes[edge->from]->name),
                                     .is_output = TRUE,
                                     .port = edge->output };
      self->drag.fixed_at =
          pv_point_turn ((PvPoint){ .x = pv_rect_get_centre (source).x, .y = source.y + source.height },
                         layout->format.is_sideways);
    }
  self->drag.kind = PV_DRAG_WIRE;
  return TRUE;
}

/* A port that faces the right way, or else any of the node under the pointer. */
static PvSocket
find_other_end (PvCanvas *self)
{
  const PvLayout *layout = pv_graph_view_get_layout (self->graph_view);
  const PvBox *box = pv_layout_pick (layout, self->drag.now);
  gboolean wants_output = !self->drag.fixed.is_output;
  PvSocket socket;
  PvPoint at;

  if (pick_port (self, self->drag.now, &socket, &at) && socket.is_output == wants_output)
    return socket;
  if (!socket.node && layout->tree->items[box->item].kind != PV_ITEM_GROUP)
    socket.node = g_intern_string (get_node (layout, box)->name);
  return (PvSocket){ .node = socket.node,
                     .is_output = wants_output,
                     .port = wants_output ? 0 : (int) PV_ANY_INPUT };
}

static gboolean
has_ports (PvCanvas *self, PvSocket socket)
{
  const PvTyping *typing = pv_graph_view_get_layout (self->graph_view)->tree->typing;
  guint node = pv_graph_find (typing->graph, socket.node);

  return node != PV_NONE
         && (socket.is_output ? typing->node_types[node].n_outputs > 0
                              : !pv_typing_has_role (typing, node, PV_ROLE_BARRIER));
}

void
pv_canvas_finish_wire (PvCanvas *self, GdkModifierType modifiers)
{
  PvSocket other = find_other_end (self);
  PvSocket loosened = self->drag.loosened;
  PvSocket from = other.is_output ? other : self->drag.fixed;
  PvSocket to = other.is_output ? self->drag.fixed : other;
  gboolean is_control = other.node
                        && ((modifiers & (GDK_CONTROL_MASK | GDK_SHIFT_MASK)) || !has_ports (self, from)
                            || !has_ports (self, to));
  g_autoptr (GError) error = NULL;

  /* Let go where it was picked up. */
  if (other.node == self->drag.fixed.node && !loosened.node
      && hypot (self->drag.now.x - self->drag.start.x, self->drag.now.y - self->drag.start.y)
             < PV_NODE_HEIGHT / 2.0)
    return;
  if (loosened.node && other.node == loosened.node
      && (other.port == loosened.port || other.port == (int) PV_ANY_INPUT) && !is_control)
    return;

  if (!other.node && !pv_layout_pick (pv_graph_view_get_layout (self->graph_view), self->drag.now)->is_open)
    pv_workspace_warn (pv_graph_view_get_workspace (self->graph_view),
                       _ ("Open the group to connect a node in it."));
  else if (!other.node && !loosened.node)
    pv_canvas_ask_for_node_at (self, self->drag.now, self->drag.fixed);
  else
    {
      int port = is_control ? PV_CONTROL : from.port;
      PvInput source = { .node = other.node ? from.node : NULL, .port = port };
      PvDocument *document = pv_drawing_connect (self->graph_view, source, to, loosened, &error);

      pv_workspace_try_edit (pv_graph_view_get_workspace (self->graph_view), document, &error);
    }
}

static void
paint_port (const PvPaint *paint, PvPoint centre, PvColour fill, PvColour outline)
{
  PvStroke stroke = { .colour = outline, .width = PORT_LINE_WIDTH, .style = PV_LINE_SOLID };

  paint->painter->box (paint->painter, pv_rect_around (centre, 2 * PORT_RADIUS, 2 * PORT_RADIUS), PORT_RADIUS,
                       fill, stroke);
}

static void
paint_box_ports (const PvPaint *paint, const PvBox *box, gboolean shows_all)
{
  const PvLayout *layout = paint->picture->layout;
  guint node = layout->tree->items[box->item].node;

  for (int is_output = FALSE; is_output <= TRUE; is_output++)
    for (guint port = 0; port < pv_layout_count_ports (layout, box, is_output); port++)
      {
        PvColour colour = pv_paint_get_shade_colour (paint, paint->picture->shading.shades[node]);
        gboolean is_loose = !is_output && !pv_graph_get_input (paint->picture->study->graph, node, port);

        if (is_loose)
          paint_port (paint, pv_layout_get_port (layout, box, is_output, port), paint->theme->background,
                      paint->theme->error);
        else if (is_output && shows_all)
          paint_port (paint, pv_layout_get_port (layout, box, is_output, port), colour, colour);
      }
}

/* A connected input is marked by its arrow. In a large graph outputs show only where the user is looking. */
void
pv_canvas_paint_ports (PvCanvas *self, const PvPaint *paint)
{
  const PvLayout *layout = paint->picture->layout;

  if (paint->zoom < MIN_ZOOM_FOR_PORTS || layout->tree->is_folded)
    return;
  PV_FOR_EACH_BOX_NEAR (i, layout, paint->visible)
    {
      const PvBox *box = pv_layout_get_box (layout, i);

      if (pv_rect_overlaps (box->rect, paint->visible))
        paint_box_ports (paint, box,
                         paint->picture->study->graph->n_nodes <= MAX_NODES_WITH_ALL_PORTS
                             || i == self->hovered || paint->is_selected[box->item]);
    }
}

void
pv_canvas_paint_wire (PvCanvas *self, const PvPaint *paint)
{
  gboolean is_sideways = paint->picture->layout->format.is_sideways;
  PvPoint from =
      pv_point_turn (self->drag.fixed.is_output ? self->drag.fixed_at : self->drag.now, is_sideways);
  PvPoint to = pv_point_turn (self->drag.fixed.is_output ? self->drag.now : self->drag.fixed_at, is_sideways);
  PvStretch ends[] = {
    { .x = from.x, .top = from.y, .bottom = from.y },
    { .x = to.x, .top = to.y, .bottom = to.y },
  };

  pv_paint_arrow (
      paint, (PvArrow){ .stretches = ends, .n_stretches = G_N_ELEMENTS (ends), .is_sideways = is_sideways },
      (PvStroke){ .colour = paint->theme->selection, .width = WIRE_WIDTH, .style = PV_LINE_SOLID });
}

static void
op_chosen_cb (PvCanvas *self, const char *op)
{
  if (pv_graph_view_get_picture (self->graph_view))
    pv_drawing_add (self->graph_view, op, self->new_at, self->new_socket);
}

void
pv_canvas_ask_for_node_at (PvCanvas *self, PvPoint at, PvSocket socket)
{
  PvPoint pixel = pv_viewport_to_pixel (&self->viewport, at);
  GdkRectangle area = { .x = (int) CLAMP (pixel.x, 0, self->viewport.width - 1),
                        .y = (int) CLAMP (pixel.y, 0, self->viewport.height - 1),
                        .width = 1,
                        .height = 1 };

  if (!pv_graph_is_drawable (pv_graph_view_get_layout (self->graph_view)->tree->typing->graph))
    return;

  self->new_at = at;
  self->new_socket = socket;
  g_signal_connect_swapped (pv_palette_pop_up (GTK_WIDGET (self), area, socket.node && socket.is_output),
                            "chosen", G_CALLBACK (op_chosen_cb), self);
}

static PvPoint
get_default_place (PvCanvas *self)
{
  return pv_viewport_to_picture (&self->viewport, (PvPoint){ .x = self->viewport.width * DEFAULT_PLACE_X,
                                                             .y = self->viewport.height * DEFAULT_PLACE_Y });
}

void
pv_canvas_add_node (PvCanvas *self, const char *op)
{
  g_return_if_fail (PV_IS_CANVAS (self));
  g_return_if_fail (op != NULL);

  if (pv_graph_view_get_picture (self->graph_view))
    pv_drawing_add (self->graph_view, op, get_default_place (self), (PvSocket){ 0 });
}

void
pv_canvas_ask_for_node (PvCanvas *self)
{
  g_return_if_fail (PV_IS_CANVAS (self));

  pv_canvas_ask_for_node_at (self, get_default_place (self), (PvSocket){ 0 });
}
