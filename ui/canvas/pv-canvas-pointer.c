#include <math.h>

#include "ui/canvas/pv-canvas-private.h"

#define DRAG_THRESHOLD 4
#define SCROLL_STEP 70
#define ZOOM_STEP 1.2
#define BAND_LINE_WIDTH 1.2

/* The inside of an open group is background, like the root's: only its title stands for it. */
static gboolean
is_background (const PvBox *box, PvPoint point)
{
  return box->item == PV_ROOT || (box->is_open && point.y > box->rect.y + PV_TITLE_HEIGHT);
}

/* FALSE unless the press was on a copy. */
static gboolean
select_copy (PvCanvas *self)
{
  const PvTraffic *traffic = pv_canvas_pick_traffic (self, self->drag.start);

  if (!traffic)
    return FALSE;
  pv_graph_view_select_copy (
      self->graph_view,
      pv_copy_get_name (traffic->largest, pv_graph_view_get_picture (self->graph_view)->study), FALSE);
  return TRUE;
}

static void
press_primary (PvCanvas *self, const PvLayout *layout, const GdkEventButton *event)
{
  const PvBox *box = pv_layout_pick (layout, self->drag.start);
  gboolean is_group = layout->tree->items[box->item].kind == PV_ITEM_GROUP;
  gboolean on_toggle = is_group && pv_rect_contains (pv_box_get_toggle (box), self->drag.start);
  gboolean extends = (event->state & (GDK_SHIFT_MASK | GDK_CONTROL_MASK)) != 0;
  guint item = box->item;
  gboolean is_double = event->type == GDK_2BUTTON_PRESS;

  if (!is_double && pv_canvas_begin_wire (self))
    return;
  if (!extends && !on_toggle && select_copy (self))
    return;

  if (is_background (box, self->drag.start) && is_double)
    pv_canvas_ask_for_node_at (self, self->drag.start, (PvSocket){ 0 });
  else if (is_background (box, self->drag.start))
    self->drag.kind = extends ? PV_DRAG_BAND : PV_DRAG_PAN;
  else if (is_group && on_toggle != is_double)
    pv_canvas_toggle_group (self, item);
  else if (is_double)
    pv_canvas_activate_node (self);
  else if (extends && pv_graph_view_get_selected (self->graph_view)[item])
    pv_graph_view_deselect (self->graph_view, item);
  else
    {
      /* A press on a part of the selection may be the start of moving all of it. */
      pv_graph_view_select (self->graph_view, &item, 1,
                            extends || pv_graph_view_get_selected (self->graph_view)[item]);
      self->drag.kind = PV_DRAG_MOVE;
    }
}

static void
press_secondary (PvCanvas *self, const PvLayout *layout, const GdkEventButton *event)
{
  guint item = pv_layout_pick (layout, self->drag.start)->item;

  if (select_copy (self))
    return;

  /* The root stands for the background, where a click selects nothing. */
  if (!pv_graph_view_get_selected (self->graph_view)[item]
      && !pv_graph_view_get_holds_selected (self->graph_view)[item])
    pv_graph_view_select (self->graph_view, &item, item == PV_ROOT ? 0 : 1, FALSE);
  pv_canvas_request_menu (self, (const GdkEvent *) event);
}

static void
press_legend (PvCanvas *self, PvPoint pixel)
{
  guint shade;

  if (pv_canvas_pick_legend (self, pixel, &shade))
    pv_graph_view_toggle_picked (self->graph_view, shade);
}

void
pv_canvas_end_drag (PvCanvas *self)
{
  g_clear_pointer (&self->drag.items, g_array_unref);
  g_clear_pointer (&self->drag.layout, pv_layout_unref);
  g_clear_pointer (&self->drag.latest, pv_document_unref);
  self->drag.kind = PV_DRAG_NONE;
}

static gboolean
button_press (GtkWidget *widget, GdkEventButton *event)
{
  PvCanvas *self = PV_CANVAS (widget);
  PvPoint pixel = { .x = event->x, .y = event->y };
  PvPoint point = pv_viewport_to_picture (&self->viewport, pixel);
  const PvPicture *picture;

  /* First, since it commits what was being typed, and that replaces the picture. */
  gtk_widget_grab_focus (widget);
  picture = pv_graph_view_get_picture (self->graph_view);
  if (!picture || event->type == GDK_3BUTTON_PRESS)
    return GDK_EVENT_STOP;

  pv_canvas_end_drag (self);
  self->drag = (PvDrag){ .start = point, .pixel = pixel, .now = point };
  if (pv_canvas_has_legend_at (self, pixel))
    {
      if (event->type == GDK_BUTTON_PRESS && event->button == GDK_BUTTON_PRIMARY)
        press_legend (self, pixel);
    }
  else if (gdk_event_triggers_context_menu ((GdkEvent *) event))
    press_secondary (self, picture->layout, event);
  else if (event->button == GDK_BUTTON_PRIMARY)
    press_primary (self, picture->layout, event);
  else if (event->button == GDK_BUTTON_MIDDLE)
    self->drag.kind = PV_DRAG_PAN;
  return GDK_EVENT_STOP;
}

/* The whole drag is one step to undo. What cannot be moved takes the picture with it. */
static void
move_selection (PvCanvas *self, const PvPicture *picture)
{
  PvWorkspace *workspace = pv_graph_view_get_workspace (self->graph_view);
  gboolean continues = self->drag.latest == pv_workspace_get_document (workspace);
  PvDocument *moved;

  if (!self->drag.items)
    {
      self->drag.items = pv_drawing_list_movable (self->graph_view);
      self->drag.layout = pv_layout_ref (picture->layout);
    }
  if (self->drag.items->len == 0)
    {
      self->drag.kind = PV_DRAG_PAN;
      return;
    }

  moved = pv_drawing_move (
      self->drag.layout, self->drag.items, pv_workspace_get_document (workspace),
      (PvPoint){ .x = self->drag.now.x - self->drag.start.x, .y = self->drag.now.y - self->drag.start.y });
  g_clear_pointer (&self->drag.latest, pv_document_unref);
  self->drag.latest = pv_document_ref (moved);
  if (continues)
    pv_workspace_amend (workspace, moved);
  else
    pv_workspace_edit (workspace, moved);
}

static void
hover (PvCanvas *self, const PvLayout *layout)
{
  guint box = layout->box_of_item[pv_layout_pick (layout, self->drag.now)->item];

  if (box != self->hovered)
    gtk_widget_queue_draw (GTK_WIDGET (self));
  self->hovered = box;
}

static gboolean
motion_notify (GtkWidget *widget, GdkEventMotion *event)
{
  PvCanvas *self = PV_CANVAS (widget);
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);
  PvPoint pixel = { .x = event->x, .y = event->y };

  if (!picture)
    return GDK_EVENT_PROPAGATE;

  self->drag.now = pv_viewport_to_picture (&self->viewport, pixel);
  self->drag.has_moved |= hypot (pixel.x - self->drag.pixel.x, pixel.y - self->drag.pixel.y) > DRAG_THRESHOLD;
  hover (self, picture->layout);
  if (self->drag.kind == PV_DRAG_NONE || !self->drag.has_moved)
    return GDK_EVENT_PROPAGATE;

  if (self->drag.kind == PV_DRAG_PAN)
    pv_viewport_put (&self->viewport, self->drag.start, pixel);
  else if (self->drag.kind == PV_DRAG_MOVE)
    move_selection (self, picture);
  pv_canvas_view_moved (self);
  return GDK_EVENT_STOP;
}

static void
select_band (PvCanvas *self, const PvLayout *layout)
{
  g_autoptr (GArray) items = g_array_new (FALSE, FALSE, sizeof (guint));
  PvRect band = pv_rect_between (self->drag.start, self->drag.now);

  for (guint i = 1; i < layout->boxes->len; i++)
    {
      const PvBox *box = pv_layout_get_box (layout, i);

      if (!box->is_open && layout->tree->items[box->item].kind != PV_ITEM_CHIP
          && pv_rect_overlaps (box->rect, band))
        g_array_append_val (items, box->item);
    }
  pv_graph_view_select (self->graph_view, (gconstpointer) items->data, items->len, TRUE);
}

static void
finish_drag (PvCanvas *self, const PvLayout *layout, GdkModifierType modifiers)
{
  const PvBox *box = pv_layout_pick (layout, self->drag.start);
  guint item = box->item;

  if (self->drag.kind == PV_DRAG_BAND)
    select_band (self, layout);
  else if (self->drag.kind == PV_DRAG_WIRE && self->drag.has_moved)
    pv_canvas_finish_wire (self, modifiers);
  else if (self->drag.kind != PV_DRAG_NONE && !self->drag.has_moved
           && !(modifiers & (GDK_SHIFT_MASK | GDK_CONTROL_MASK | GDK_BUTTON2_MASK)))
    pv_graph_view_select (self->graph_view, &item, is_background (box, self->drag.start) ? 0 : 1, FALSE);
}

static gboolean
button_release (GtkWidget *widget, GdkEventButton *event)
{
  PvCanvas *self = PV_CANVAS (widget);
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);

  if (picture)
    finish_drag (self, picture->layout, event->state);
  pv_canvas_end_drag (self);
  gtk_widget_queue_draw (widget);
  return GDK_EVENT_STOP;
}

static gboolean
scroll (GtkWidget *widget, GdkEventScroll *event)
{
  static const PvPoint steps[] = {
    [GDK_SCROLL_UP] = { .x = 0, .y = -1 },
    [GDK_SCROLL_DOWN] = { .x = 0, .y = 1 },
    [GDK_SCROLL_LEFT] = { .x = -1, .y = 0 },
    [GDK_SCROLL_RIGHT] = { .x = 1, .y = 0 },
  };
  PvCanvas *self = PV_CANVAS (widget);
  PvPoint step = event->direction == GDK_SCROLL_SMOOTH ? (PvPoint){ .x = event->delta_x, .y = event->delta_y }
                                                       : steps[event->direction];

  if (event->state & GDK_SHIFT_MASK)
    step = (PvPoint){ .x = step.y, .y = step.x };
  if (event->state & GDK_CONTROL_MASK)
    pv_viewport_zoom_at (&self->viewport, (PvPoint){ .x = event->x, .y = event->y },
                         self->viewport.zoom * pow (ZOOM_STEP, -step.y));
  else
    self->viewport.origin = pv_viewport_to_picture (
        &self->viewport, (PvPoint){ .x = SCROLL_STEP * step.x, .y = SCROLL_STEP * step.y });
  pv_canvas_view_moved (self);
  return GDK_EVENT_STOP;
}

void
pv_canvas_paint_drag (PvCanvas *self, const PvPaint *paint)
{
  if (self->drag.kind == PV_DRAG_WIRE && self->drag.has_moved)
    pv_canvas_paint_wire (self, paint);
  else if (self->drag.kind == PV_DRAG_BAND)
    paint->painter->box (paint->painter, pv_rect_between (self->drag.start, self->drag.now), 0, PV_NO_COLOUR,
                         (PvStroke){ .colour = paint->theme->selection,
                                     .width = BAND_LINE_WIDTH / paint->zoom,
                                     .style = PV_LINE_SOLID });
}

void
pv_canvas_install_pointer (GtkWidgetClass *widget_class)
{
  widget_class->button_press_event = button_press;
  widget_class->button_release_event = button_release;
  widget_class->motion_notify_event = motion_notify;
  widget_class->scroll_event = scroll;
}
