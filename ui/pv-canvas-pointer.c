#include <math.h>

#include "ui/pv-canvas-private.h"

#define DRAG_THRESHOLD 4
#define SCROLL_STEP 70
#define ZOOM_STEP 1.2

/* The inside of an open group is background, like the root's: only its title stands for it. */
static gboolean
is_background (const PvBox *box, PvPoint point)
{
  return box->item == PV_ROOT || (box->is_open && point.y > box->rect.y + PV_TITLE_HEIGHT);
}

static void
press_primary (PvCanvas *self, const PvLayout *layout, const GdkEventButton *event)
{
  const PvBox *box = pv_layout_pick (layout, self->drag.start);
  gboolean is_group = layout->tree->items[box->item].kind == PV_ITEM_GROUP;
  gboolean on_toggle = is_group && pv_rect_contains (pv_box_get_toggle (box), self->drag.start);
  gboolean extends = (event->state & (GDK_SHIFT_MASK | GDK_CONTROL_MASK)) != 0;
  guint item = box->item;

  self->drag.kind = PV_DRAG_PAN;
  if (is_background (box, self->drag.start))
    self->drag.kind = extends ? PV_DRAG_BAND : PV_DRAG_PAN;
  else if (is_group && on_toggle != (event->type == GDK_2BUTTON_PRESS))
    {
      self->drag.kind = PV_DRAG_NONE;
      pv_canvas_toggle_group (self, item);
    }
  else if (extends && pv_stage_get_selected (self->stage)[item])
    pv_stage_deselect (self->stage, item);
  else
    pv_stage_select (self->stage, &item, 1, extends);
}

static void
press_secondary (PvCanvas *self, const PvLayout *layout, const GdkEventButton *event)
{
  guint item = pv_layout_pick (layout, self->drag.start)->item;

  if (!pv_stage_get_selected (self->stage)[item])
    pv_stage_select (self->stage, &item, item != PV_ROOT, FALSE);
  pv_canvas_request_menu (self, (const GdkEvent *) event);
}

static gboolean
button_press (GtkWidget *widget, GdkEventButton *event)
{
  PvCanvas *self = PV_CANVAS (widget);
  const PvPicture *picture = pv_stage_get_picture (self->stage);
  PvPoint pixel = { event->x, event->y }, point = pv_viewport_to_picture (&self->viewport, pixel);

  gtk_widget_grab_focus (widget);
  if (!picture || event->type == GDK_3BUTTON_PRESS)
    return GDK_EVENT_STOP;

  self->drag = (PvDrag){ .start = point, .pixel = pixel, .now = point };
  if (gdk_event_triggers_context_menu ((GdkEvent *) event))
    press_secondary (self, picture->layout, event);
  else if (event->button == GDK_BUTTON_PRIMARY)
    press_primary (self, picture->layout, event);
  else if (event->button == GDK_BUTTON_MIDDLE)
    self->drag.kind = PV_DRAG_PAN;
  return GDK_EVENT_STOP;
}

static gboolean
motion_notify (GtkWidget *widget, GdkEventMotion *event)
{
  PvCanvas *self = PV_CANVAS (widget);
  PvPoint pixel = { event->x, event->y };

  self->drag.now = pv_viewport_to_picture (&self->viewport, pixel);
  self->drag.has_moved |= hypot (pixel.x - self->drag.pixel.x, pixel.y - self->drag.pixel.y) > DRAG_THRESHOLD;
  if (self->drag.kind == PV_DRAG_NONE || !self->drag.has_moved)
    return GDK_EVENT_PROPAGATE;

  if (self->drag.kind == PV_DRAG_PAN)
    pv_viewport_put (&self->viewport, self->drag.start, pixel);
  pv_canvas_view_changed (self);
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
  pv_stage_select (self->stage, (gconstpointer) items->data, items->len, TRUE);
}

static gboolean
button_release (GtkWidget *widget, GdkEventButton *event)
{
  PvCanvas *self = PV_CANVAS (widget);
  const PvPicture *picture = pv_stage_get_picture (self->stage);

  if (picture && self->drag.kind == PV_DRAG_BAND)
    select_band (self, picture->layout);
  else if (picture && self->drag.kind == PV_DRAG_PAN && !self->drag.has_moved
           && is_background (pv_layout_pick (picture->layout, self->drag.start), self->drag.start))
    pv_stage_select (self->stage, NULL, 0, FALSE);

  self->drag.kind = PV_DRAG_NONE;
  gtk_widget_queue_draw (widget);
  return GDK_EVENT_STOP;
}

static gboolean
scroll (GtkWidget *widget, GdkEventScroll *event)
{
  static const PvPoint steps[] = { [GDK_SCROLL_UP] = { 0, -1 },
                                   [GDK_SCROLL_DOWN] = { 0, 1 },
                                   [GDK_SCROLL_LEFT] = { -1, 0 },
                                   [GDK_SCROLL_RIGHT] = { 1, 0 } };
  PvCanvas *self = PV_CANVAS (widget);
  PvPoint step = event->direction == GDK_SCROLL_SMOOTH ? (PvPoint){ event->delta_x, event->delta_y }
                                                       : steps[event->direction];

  if (event->state & GDK_SHIFT_MASK)
    step = (PvPoint){ step.y, step.x };
  if (event->state & GDK_CONTROL_MASK)
    pv_viewport_zoom_at (&self->viewport, (PvPoint){ event->x, event->y },
                         self->viewport.zoom * pow (ZOOM_STEP, -step.y));
  else
    self->viewport.origin =
        pv_viewport_to_picture (&self->viewport, (PvPoint){ SCROLL_STEP * step.x, SCROLL_STEP * step.y });
  pv_canvas_view_changed (self);
  return GDK_EVENT_STOP;
}

void
pv_canvas_paint_drag (PvCanvas *self, const PvPaint *paint)
{
  if (self->drag.kind == PV_DRAG_BAND)
    paint->painter->box (paint->painter, pv_rect_between (self->drag.start, self->drag.now), 0, PV_NO_COLOUR,
                         (PvStroke){ paint->theme->selection, 1.2 / paint->zoom, PV_LINE_SOLID });
}

void
pv_canvas_install_pointer (GtkWidgetClass *widget_class)
{
  widget_class->button_press_event = button_press;
  widget_class->button_release_event = button_release;
  widget_class->motion_notify_event = motion_notify;
  widget_class->scroll_event = scroll;
}
