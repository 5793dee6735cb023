#include "ui/canvas/pv-canvas-private.h"
#include "ui/widgets/pv-style.h"

#define LEGEND_MARGIN 6
#define MIN_LEGEND_WIDTH 260
#define ZOOM_BAR_HEIGHT 34
#define USUAL_LEGEND_HEIGHT 48
#define BREADCRUMB_INSET 8
#define MIN_HEIGHT_FOR_FULL_LEGEND 560

static PvPaint
start_paint (PvCanvas *self)
{
  const PvTimeline *timeline = pv_runner_get_timeline (self->runner);
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);
  gboolean is_run_on_show =
      timeline && picture && pv_placement_is_alike (timeline->placement, picture->study->placement);

  return (PvPaint){
    .labels = self->labels,
    .theme = pv_style_get_theme (GTK_WIDGET (self)),
    .picture = picture,
    .visible = pv_viewport_get_visible (&self->viewport),
    .zoom = self->viewport.zoom,
    .is_cramped = self->viewport.height < MIN_HEIGHT_FOR_FULL_LEGEND * self->viewport.text_scale,
    .is_selected = pv_graph_view_get_selected (self->graph_view),
    .holds_selected = pv_graph_view_get_holds_selected (self->graph_view),
    .peaks = is_run_on_show ? timeline->peaks : NULL,
  };
}

/* In points. It lies beside the buttons, or on a narrow canvas above them. */
static PvRect
find_legend (PvCanvas *self)
{
  PvPaint paint = start_paint (self);
  double scale = self->viewport.text_scale;
  double width = (self->viewport.width - self->covered_right) / scale - 2 * LEGEND_MARGIN;
  double bottom = self->viewport.height / scale - LEGEND_MARGIN;
  PvSize size;

  if (width < MIN_LEGEND_WIDTH)
    {
      width += self->covered_right / scale;
      bottom -= ZOOM_BAR_HEIGHT;
    }
  size = pv_paint_measure_legend (&paint, width);
  return (
      PvRect){ .x = LEGEND_MARGIN, .y = bottom - size.height, .width = size.width, .height = size.height };
}

static PvPoint
to_points (PvCanvas *self, PvPoint pixel)
{
  return (PvPoint){ .x = pixel.x / self->viewport.text_scale, .y = pixel.y / self->viewport.text_scale };
}

void
pv_canvas_measure_cover (PvCanvas *self)
{
  PvViewport *viewport = &self->viewport;

  viewport->covered_top = self->covered_top;
  viewport->covered_bottom = viewport->text_scale * (USUAL_LEGEND_HEIGHT + LEGEND_MARGIN);
  if (viewport->width > 1)
    pv_graph_view_set_space (self->graph_view, pv_viewport_get_space (viewport));
  if (pv_graph_view_get_picture (self->graph_view))
    viewport->covered_bottom = MAX (viewport->height - viewport->text_scale * find_legend (self).y,
                                    viewport->text_scale * ZOOM_BAR_HEIGHT);
}

gboolean
pv_canvas_has_legend_at (PvCanvas *self, PvPoint pixel)
{
  return pv_rect_contains (find_legend (self), to_points (self, pixel));
}

gboolean
pv_canvas_pick_legend (PvCanvas *self, PvPoint pixel, guint *shade)
{
  PvPaint paint = start_paint (self);

  return pv_paint_pick_legend (&paint, find_legend (self), to_points (self, pixel), shade);
}

/* Deep in a model, the titles of the groups around what is on show lie out of sight. */
static void
paint_breadcrumb (PvCanvas *self, const PvPaint *paint)
{
  const PvLayout *layout = paint->picture->layout;
  const PvBox *middle = pv_layout_pick (layout, pv_rect_get_centre (paint->visible));
  g_autoptr (GString) path = g_string_new (NULL);
  double scale = self->viewport.text_scale;

  for (guint item = middle->item; item != PV_ROOT; item = layout->tree->items[item].parent)
    {
      const PvBox *box = pv_layout_get_box_of (layout, item);

      if (!box->is_open
          || (path->len == 0
              && pv_rect_contains (paint->visible, (PvPoint){ .x = box->rect.x, .y = box->rect.y })))
        continue;
      g_string_prepend (path, path->len > 0 ? " › " : "");
      g_string_prepend (path, layout->tree->items[item].label);
    }
  if (path->len > 0)
    pv_paint_badge (paint,
                    (PvPoint){ .x = BREADCRUMB_INSET, .y = self->covered_top / scale + 2 * BREADCRUMB_INSET },
                    0, self->viewport.width / scale / 2, pv_paint_get_plain_badge (paint, path->str));
}

static void
paint_frame (PvCanvas *self, PvPaint paint)
{
  PvPixels pixels = pv_pixels_of_surface (self->frame, paint.visible);
  PvPainter painter = pv_painter_for_pixels (&pixels);
  cairo_t *cr = cairo_create (self->frame);

  painter.box (&painter, paint.visible, 0, paint.theme->background, PV_NO_STROKE);
  cairo_scale (cr, paint.zoom, paint.zoom);
  cairo_translate (cr, -paint.visible.x, -paint.visible.y);
  pixels.cr = cr;

  paint.painter = &painter;
  if (paint.picture)
    {
      pv_paint_picture (&paint);
      pv_canvas_paint_ports (self, &paint);
      pv_canvas_paint_drag (self, &paint);
    }
  cairo_destroy (cr);
  cairo_surface_mark_dirty (self->frame);
}

static void
size_frame (PvCanvas *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  int scale = gtk_widget_get_scale_factor (widget);
  int width = scale * gtk_widget_get_allocated_width (widget);
  int height = scale * gtk_widget_get_allocated_height (widget);

  if (self->frame && cairo_image_surface_get_width (self->frame) == width
      && cairo_image_surface_get_height (self->frame) == height)
    return;
  g_clear_pointer (&self->frame, cairo_surface_destroy);
  self->frame = gdk_window_create_similar_image_surface (gtk_widget_get_window (widget), CAIRO_FORMAT_RGB24,
                                                         width, height, scale);
}

gboolean
pv_canvas_draw (GtkWidget *widget, cairo_t *cr)
{
  PvCanvas *self = PV_CANVAS (widget);
  PvPainter painter = pv_painter_for_cairo (cr);
  PvPaint paint = start_paint (self);

  size_frame (self);
  paint_frame (self, paint);
  cairo_set_source_surface (cr, self->frame, 0, 0);
  cairo_paint (cr);

  if (paint.picture)
    {
      paint.painter = &painter;
      cairo_scale (cr, self->viewport.text_scale, self->viewport.text_scale);
      pv_paint_legend (&paint, find_legend (self));
      paint_breadcrumb (self, &paint);
    }
  return GDK_EVENT_STOP;
}
