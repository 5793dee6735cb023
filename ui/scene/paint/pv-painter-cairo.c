#include <pango/pangocairo.h>

#include "ui/scene/paint/pv-painter.h"

#define DASH_LENGTH 5
#define DASH_GAP 4

gboolean
pv_stroke_get_dashes (PvStroke stroke, double dashes[2])
{
  dashes[0] = stroke.style == PV_LINE_DASHED ? DASH_LENGTH : stroke.width;
  dashes[1] = stroke.style == PV_LINE_DASHED ? DASH_GAP : stroke.width + 1;
  return stroke.style != PV_LINE_SOLID;
}

static void
set_colour (cairo_t *cr, PvColour colour)
{
  cairo_set_source_rgb (cr, (colour >> 16) / 255.0, (colour >> 8 & 0xff) / 255.0, (colour & 0xff) / 255.0);
}

static void
finish_path (cairo_t *cr, PvColour fill, PvStroke stroke)
{
  double dashes[2];

  if (fill != PV_NO_COLOUR)
    {
      set_colour (cr, fill);
      cairo_fill_preserve (cr);
    }
  if (stroke.colour != PV_NO_COLOUR)
    {
      set_colour (cr, stroke.colour);
      cairo_set_line_width (cr, stroke.width);
      cairo_set_dash (cr, dashes, pv_stroke_get_dashes (stroke, dashes) ? 2 : 0, 0);
      cairo_stroke (cr);
    }
  cairo_new_path (cr);
}

static void
paint_box (PvPainter *self, PvRect rect, double radius, PvColour fill, PvStroke stroke)
{
  cairo_t *cr = self->target;
  double left = rect.x + radius;
  double right = rect.x + rect.width - radius;
  double top = rect.y + radius;
  double bottom = rect.y + rect.height - radius;

  if (radius == 0)
    cairo_rectangle (cr, rect.x, rect.y, rect.width, rect.height);
  else
    {
      cairo_arc (cr, right, top, radius, -G_PI_2, 0);
      cairo_arc (cr, right, bottom, radius, 0, G_PI_2);
      cairo_arc (cr, left, bottom, radius, G_PI_2, G_PI);
      cairo_arc (cr, left, top, radius, G_PI, 3 * G_PI_2);
      cairo_close_path (cr);
    }
  finish_path (cr, fill, stroke);
}

static void
paint_triangle (PvPainter *self, const PvPoint corners[3], PvColour fill)
{
  for (int i = 0; i < 3; i++)
    cairo_line_to (self->target, corners[i].x, corners[i].y);
  finish_path (self->target, fill, PV_NO_STROKE);
}

static void
paint_curve (PvPainter *self, const PvPoint *points, guint n_points, PvStroke stroke)
{
  cairo_move_to (self->target, points[0].x, points[0].y);
  for (const PvPoint *p = points + 1; p < points + n_points; p += 3)
    cairo_curve_to (self->target, p[0].x, p[0].y, p[1].x, p[1].y, p[2].x, p[2].y);
  finish_path (self->target, PV_NO_COLOUR, stroke);
}

static void
paint_text (PvPainter *self, PvPoint at, PvText text)
{
  cairo_t *cr = self->target;

  cairo_save (cr);
  set_colour (cr, text.colour);
  cairo_translate (cr, at.x, at.y);
  cairo_scale (cr, text.scale, text.scale);
  cairo_move_to (cr, text.is_centred ? -text.label->width / 2 : 0, -text.label->baseline);
  pango_cairo_show_layout (cr, text.label->layout);
  cairo_new_path (cr);
  cairo_restore (cr);
}

static void
begin_group (PvPainter *self, const char *title, PvRect clip)
{
  cairo_t *cr = self->target;

  cairo_save (cr);
  if (clip.width <= 0)
    return;
  cairo_rectangle (cr, clip.x, clip.y, clip.width, clip.height);
  cairo_clip (cr);
}

static void
end_group (PvPainter *self)
{
  cairo_restore (self->target);
}

PvPainter
pv_painter_for_cairo (cairo_t *cr)
{
  return (PvPainter){
    .box = paint_box,
    .triangle = paint_triangle,
    .curve = paint_curve,
    .text = paint_text,
    .begin_group = begin_group,
    .end_group = end_group,
    .target = cr,
  };
}
