#include "ui/canvas/pv-minimap.h"

#include <math.h>

#include "ui/scene/paint/pv-paint.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-style.h"

#define MAX_SIDE 160.0
#define MIN_SIDE 56.0 /* a strip is stretched to this, or it would be a line */
#define MIN_VIEW_SIDE 5.0

/* Neither the blank margin of a picture nor a drawing that has just been begun is worth a map. */
#define FEW_BOXES 8
#define SLACK 40

struct _PvMinimap
{
  GtkDrawingArea parent_instance;

  PvCanvas *canvas;
  PvGraphView *graph_view;
  cairo_surface_t *image; /* NULL when it is out of date */
};

G_DEFINE_FINAL_TYPE (PvMinimap, pv_minimap, GTK_TYPE_DRAWING_AREA)

static PvPoint
get_scale (PvMinimap *self)
{
  PvRect bounds = pv_graph_view_get_layout (self->graph_view)->bounds;

  return (PvPoint){ .x = gtk_widget_get_allocated_width (GTK_WIDGET (self)) / bounds.width,
                    .y = gtk_widget_get_allocated_height (GTK_WIDGET (self)) / bounds.height };
}

static cairo_surface_t *
render (PvMinimap *self, const PvPicture *picture)
{
  GtkWidget *widget = GTK_WIDGET (self);
  int factor = gtk_widget_get_scale_factor (widget);
  cairo_surface_t *image = gdk_window_create_similar_image_surface (
      gtk_widget_get_window (widget), CAIRO_FORMAT_RGB24, factor * gtk_widget_get_allocated_width (widget),
      factor * gtk_widget_get_allocated_height (widget), factor);
  PvPixels pixels = pv_pixels_of_surface (image, picture->layout->bounds);
  PvPainter painter = pv_painter_for_pixels (&pixels);
  PvPaint paint = { .painter = &painter,
                    .theme = pv_style_get_theme (widget),
                    .picture = picture,
                    .visible = picture->layout->bounds,
                    .zoom = fmin (get_scale (self).x, PV_MIN_ZOOM_FOR_NAMES) };

  painter.box (&painter, paint.visible, 0, paint.theme->background, PV_NO_STROKE);
  pv_paint_picture (&paint);
  cairo_surface_mark_dirty (image);
  return image;
}

static gboolean
pv_minimap_draw (GtkWidget *widget, cairo_t *cr)
{
  PvMinimap *self = PV_MINIMAP (widget);
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);
  const PvTheme *theme = pv_style_get_theme (widget);
  PvPainter painter = pv_painter_for_cairo (cr);
  PvRect all = { .width = gtk_widget_get_allocated_width (widget),
                 .height = gtk_widget_get_allocated_height (widget) };
  PvRect view = pv_viewport_get_visible (pv_canvas_get_viewport (self->canvas));
  PvPoint scale = get_scale (self);
  PvPoint centre = pv_rect_get_centre (view);

  if (!self->image)
    self->image = render (self, picture);
  cairo_set_source_surface (cr, self->image, 0, 0);
  cairo_paint (cr);

  centre = (PvPoint){ .x = (centre.x - picture->layout->bounds.x) * scale.x,
                      .y = (centre.y - picture->layout->bounds.y) * scale.y };
  view = pv_rect_around (centre, MAX (view.width * scale.x, MIN_VIEW_SIDE),
                         MAX (view.height * scale.y, MIN_VIEW_SIDE));
  painter.box (&painter, pv_rect_grow (all, -0.5), 0, PV_NO_COLOUR,
               (PvStroke){ .colour = theme->border, .width = 1, .style = PV_LINE_SOLID });
  painter.box (&painter, pv_rect_intersect (view, pv_rect_grow (all, -1)), 0, PV_NO_COLOUR,
               (PvStroke){ .colour = theme->selection, .width = 2, .style = PV_LINE_SOLID });
  return GDK_EVENT_STOP;
}

static gboolean
go_to (PvMinimap *self, double x, double y)
{
  PvRect bounds = pv_graph_view_get_layout (self->graph_view)->bounds;
  PvPoint scale = get_scale (self);

  pv_canvas_centre_on (self->canvas, (PvPoint){ .x = bounds.x + CLAMP (x / scale.x, 0, bounds.width),
                                                .y = bounds.y + CLAMP (y / scale.y, 0, bounds.height) });
  return GDK_EVENT_STOP;
}

static gboolean
pv_minimap_button_press (GtkWidget *widget, GdkEventButton *event)
{
  return go_to (PV_MINIMAP (widget), event->x, event->y);
}

static gboolean
pv_minimap_motion_notify (GtkWidget *widget, GdkEventMotion *event)
{
  return go_to (PV_MINIMAP (widget), event->x, event->y);
}

static gboolean
is_needed (PvMinimap *self)
{
  const PvLayout *layout = pv_graph_view_get_layout (self->graph_view);
  PvRect view = pv_rect_grow (pv_viewport_get_visible (pv_canvas_get_viewport (self->canvas)), SLACK);
  PvRect seen;

  if (!layout || layout->boxes->len <= FEW_BOXES)
    return FALSE;
  seen = pv_rect_intersect (view, layout->bounds);
  return seen.width < layout->bounds.width - 1 || seen.height < layout->bounds.height - 1;
}

static void
view_changed_cb (PvMinimap *self)
{
  gtk_widget_set_visible (GTK_WIDGET (self), is_needed (self));
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
forget_image (PvMinimap *self)
{
  g_clear_pointer (&self->image, cairo_surface_destroy);
}

static void
picture_changed_cb (PvMinimap *self)
{
  const PvLayout *layout = pv_graph_view_get_layout (self->graph_view);
  double longer = layout ? MAX (layout->bounds.width, layout->bounds.height) : 0;

  forget_image (self);
  if (layout)
    gtk_widget_set_size_request (GTK_WIDGET (self),
                                 (int) fmax (MAX_SIDE * layout->bounds.width / longer, MIN_SIDE),
                                 (int) fmax (MAX_SIDE * layout->bounds.height / longer, MIN_SIDE));
  view_changed_cb (self);
}

void
pv_minimap_attach (PvMinimap *self, PvCanvas *canvas, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_MINIMAP (self));
  g_return_if_fail (PV_IS_CANVAS (canvas));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->canvas = canvas;
  self->graph_view = g_object_ref (graph_view);
  pv_listen (graph_view, "picture-changed", picture_changed_cb, self);
  pv_listen (canvas, "view-changed", view_changed_cb, self);
  pv_listen (self, "style-updated", forget_image, self);
}

static void
pv_minimap_finalize (GObject *object)
{
  forget_image (PV_MINIMAP (object));
  g_clear_object (&PV_MINIMAP (object)->graph_view);
  G_OBJECT_CLASS (pv_minimap_parent_class)->finalize (object);
}

static void
pv_minimap_class_init (PvMinimapClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = pv_minimap_finalize;
  GTK_WIDGET_CLASS (klass)->draw = pv_minimap_draw;
  GTK_WIDGET_CLASS (klass)->button_press_event = pv_minimap_button_press;
  GTK_WIDGET_CLASS (klass)->motion_notify_event = pv_minimap_motion_notify;
}

static void
pv_minimap_init (PvMinimap *self)
{
  gtk_widget_add_events (GTK_WIDGET (self), GDK_BUTTON_PRESS_MASK | GDK_BUTTON1_MOTION_MASK);
  atk_object_set_name (gtk_widget_get_accessible (GTK_WIDGET (self)), _ ("Minimap"));
}
