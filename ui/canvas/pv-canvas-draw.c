#include "ui/canvas/pv-canvas-private.h"
#include "ui/widgets/pv-style.h"

#define LEGEND_MARGIN 12
#define ZOOM_BAR_HEIGHT 36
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

/* In pixels. */
static PvRect
find_legend (PvCanvas *self, PvLegendPlace place)
{
  PvPaint paint = start_paint (self);
  PvRect legend = pv_paint_measure_legend (&paint);

  legend.width *= self->viewport.text_scale;
  legend.height *= self->viewport.text_scale;
  legend.x = LEGEND_MARGIN;
  legend.y = self->viewport.height - legend.height - LEGEND_MARGIN;
  if (place == PV_LEGEND_TOP_LEFT)
    legend.y = LEGEND_MARGIN;
  else if (place == PV_LEGEND_RIGHT)
    {
      legend.x = self->viewport.width - legend.width - LEGEND_MARGIN;
      legend.y -= ZOOM_BAR_HEIGHT;
    }
  return legend;
}

static guint
count_covered (PvCanvas *self, PvRect pixels)
{
  const PvLayout *layout = pv_graph_view_get_layout (self->graph_view);
  PvRect covered =
      pv_rect_between (pv_viewport_to_picture (&self->viewport, (PvPoint){ .x = pixels.x, .y = pixels.y }),
                       pv_viewport_to_picture (&self->viewport, (PvPoint){ .x = pixels.x + pixels.width,
                                                                           .y = pixels.y + pixels.height }));
  guint n_covered = 0;

  PV_FOR_EACH_BOX_NEAR (i, layout, covered)
    n_covered += !pv_layout_get_box (layout, i)->is_open
                 && pv_rect_overlaps (pv_layout_get_box (layout, i)->rect, covered);
  return n_covered;
}

/* Where it hides the fewest boxes. */
void
pv_canvas_place_legend (PvCanvas *self)
{
  guint fewest = G_MAXUINT;

  for (PvLegendPlace place = 0; place < PV_N_LEGEND_PLACES; place++)
    {
      guint n_covered = count_covered (self, find_legend (self, place));

      if (n_covered < fewest)
        self->legend_place = place;
      fewest = MIN (fewest, n_covered);
    }
}

gboolean
pv_canvas_has_legend_at (PvCanvas *self, PvPoint pixel)
{
  return pv_rect_contains (find_legend (self, self->legend_place), pixel);
}

gboolean
pv_canvas_pick_legend (PvCanvas *self, PvPoint pixel, guint *shade)
{
  PvPaint paint = start_paint (self);
  PvRect legend = find_legend (self, self->legend_place);
  double scale = self->viewport.text_scale;

  return pv_paint_pick_legend (
      &paint, (PvPoint){ .x = (pixel.x - legend.x) / scale, .y = (pixel.y - legend.y) / scale }, shade);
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
      PvRect legend = find_legend (self, self->legend_place);

      paint.painter = &painter;
      paint.zoom = 1;
      cairo_translate (cr, legend.x, legend.y);
      cairo_scale (cr, self->viewport.text_scale, self->viewport.text_scale);
      pv_paint_legend (&paint, (PvPoint){ 0 });
    }
  return GDK_EVENT_STOP;
}
