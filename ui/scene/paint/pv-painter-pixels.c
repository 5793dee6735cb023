#include <math.h>

#include "ui/scene/paint/pv-painter.h"

#define MAX_SEGMENTS 48
#define RUN_LENGTH 16

/* In pixels. Smaller corners are square, and thicker lines would show their joints. */
#define MIN_RADIUS 1.0
#define MAX_LINE_WIDTH 3.0

/* A stroke in pixels, and how far along its line it has come. */
typedef struct
{
  PvColour colour;
  double width;
  double dash;
  double period; /* 0 for a solid line */
  double distance;
} Pen;

PvPixels
pv_pixels_of_surface (cairo_surface_t *surface, PvRect shown)
{
  int width = cairo_image_surface_get_width (surface), height = cairo_image_surface_get_height (surface);

  cairo_surface_flush (surface);
  return (PvPixels){
    .cr = NULL,
    .data = (gpointer) cairo_image_surface_get_data (surface),
    .stride = (gsize) cairo_image_surface_get_stride (surface) / sizeof (guint32),
    .width = width,
    .height = height,
    .origin = { shown.x, shown.y },
    .scale = { width / shown.width, height / shown.height },
  };
}

static PvPoint
to_pixel (const PvPixels *self, PvPoint point)
{
  return (PvPoint){ (point.x - self->origin.x) * self->scale.x, (point.y - self->origin.y) * self->scale.y };
}

static int
clip (double at, int limit)
{
  return (int) CLAMP (at + 0.5, 0, limit);
}

static void
fill_row (guint32 *row, int left, int right, PvColour colour)
{
  int x = left;

  /* In runs of a fixed length, which the compiler turns into wide stores. */
  for (; x + RUN_LENGTH <= right; x += RUN_LENGTH)
    for (int i = 0; i < RUN_LENGTH; i++)
      (row + x)[i] = colour;
  for (; x < right; x++)
    row[x] = colour;
}

/* However small it is, it gets a pixel. */
static void
fill (const PvPixels *self, PvPoint from, PvPoint to, PvColour colour)
{
  int left = clip (from.x, self->width), right = clip (MAX (to.x, from.x + 1), self->width);
  int bottom = clip (MAX (to.y, from.y + 1), self->height);

  for (int y = clip (from.y, self->height); y < bottom; y++)
    fill_row (self->data + (gsize) y * self->stride, left, right, colour);
}

static void
paint_square_box (const PvPixels *self, PvPoint a, PvPoint b, PvColour colour, Pen pen)
{
  double line = MAX (pen.width, 1);

  if (colour != PV_NO_COLOUR)
    fill (self, a, b, colour);
  if (pen.colour == PV_NO_COLOUR)
    return;
  fill (self, a, (PvPoint){ b.x, a.y + line }, pen.colour);
  fill (self, a, (PvPoint){ a.x + line, b.y }, pen.colour);
  fill (self, (PvPoint){ a.x, b.y - line }, b, pen.colour);
  fill (self, (PvPoint){ b.x - line, a.y }, b, pen.colour);
}

/* A pixel whose middle is that far @outside the border of a box. */
static guint32
shade (guint32 under, double outside, PvColour colour, const Pen *pen)
{
  double covered = MIN (outside + 0.5, pen->width / 2) - MAX (outside - 0.5, -pen->width / 2);

  if (colour != PV_NO_COLOUR)
    under = pv_colour_mix (under, colour, CLAMP (0.5 - outside, 0, 1));
  return pen->colour != PV_NO_COLOUR && covered > 0 ? pv_colour_mix (under, pen->colour, covered) : under;
}

/* How far @at is beyond the straight part of a side that runs from @low to @high; negative within it. */
static double
overshoot (double at, double low, double high, double radius)
{
  return MAX (low + radius - at, at - (high - radius));
}

static void
shade_run (guint32 *row, int left, int right, PvPoint a, PvPoint b, double radius, double down,
           PvColour colour, const Pen *pen)
{
  for (int x = left; x < right; x++)
    {
      double across = overshoot (x + 0.5, a.x, b.x, radius);

      row[x] = shade (row[x],
                      (across > 0 && down > 0 ? sqrt (across * across + down * down) : MAX (across, down))
                          - radius,
                      colour, pen);
    }
}

/* How far in from each side the pixels of a row have to be shaded one by one. Along the top and the bottom,
 * all do. */
static double
measure_border_run (double down, double radius, double reach)
{
  if (down - radius > -reach)
    return G_MAXINT;
  return down > 0 ? reach + radius : reach;
}

static void
paint_round_box (const PvPixels *self, PvPoint a, PvPoint b, double radius, PvColour colour, Pen pen)
{
  double reach = pen.width / 2 + 0.5;
  int left = clip (a.x - reach, self->width);
  int right = clip (b.x + reach, self->width);
  int bottom = clip (b.y + reach, self->height);

  for (int y = clip (a.y - reach, self->height); y < bottom; y++)
    {
      guint32 *row = self->data + (gsize) y * self->stride;
      double down = overshoot (y + 0.5, a.y, b.y, radius);
      double inset = measure_border_run (down, radius, reach);
      int start = MIN (clip (a.x + inset, self->width), right);
      int end = MAX (clip (b.x - inset, self->width), start);

      shade_run (row, left, start, a, b, radius, down, colour, &pen);
      if (colour != PV_NO_COLOUR)
        fill_row (row, start, end, colour);
      shade_run (row, end, right, a, b, radius, down, colour, &pen);
    }
}

static Pen
make_pen (const PvPixels *self, PvStroke stroke)
{
  double dashes[2];
  gboolean is_dashed = pv_stroke_get_dashes (stroke, dashes);

  return (Pen){
    .colour = stroke.colour,
    .width = stroke.width * self->scale.x,
    .dash = dashes[0] * self->scale.x,
    .period = is_dashed ? (dashes[0] + dashes[1]) * self->scale.x : 0,
    .distance = 0,
  };
}

static PvPainter
get_cairo (const PvPainter *painter)
{
  return pv_painter_for_cairo (((const PvPixels *) painter->target)->cr);
}

static void
paint_box (PvPainter *painter, PvRect rect, double radius, PvColour colour, PvStroke stroke)
{
  const PvPixels *self = painter->target;
  PvPoint a = to_pixel (self, (PvPoint){ rect.x, rect.y });
  PvPoint b = to_pixel (self, (PvPoint){ rect.x + rect.width, rect.y + rect.height });
  PvPainter cairo;

  if (radius * self->scale.x < MIN_RADIUS || !self->cr)
    paint_square_box (self, a, b, colour, make_pen (self, stroke));
  else if (stroke.style == PV_LINE_SOLID)
    paint_round_box (self, a, b, radius * self->scale.x, colour, make_pen (self, stroke));
  else
    {
      cairo = get_cairo (painter);
      cairo.box (&cairo, rect, radius, colour, stroke);
    }
}

/* Steps along the longer axis, which the points have as their x, and covers part of each pixel across it. */
static void
sweep (const PvPixels *self, PvPoint a, PvPoint b, gboolean is_steep, Pen *pen)
{
  int across_limit = is_steep ? self->width : self->height;
  int along_limit = is_steep ? self->height : self->width;
  gsize along_step = is_steep ? self->stride : 1;
  gsize across_step = is_steep ? 1 : self->stride;
  double slope = (b.y - a.y) / (b.x - a.x);
  double stretch = sqrt (1 + slope * slope);
  double reach = pen->width * stretch / 2;
  double start = pen->distance;

  pen->distance += fabs (b.x - a.x) * stretch;
  if (MAX (a.y, b.y) < -reach || MIN (a.y, b.y) > across_limit + reach)
    return;
  for (int along = clip (MIN (a.x, b.x), along_limit), end = clip (MAX (a.x, b.x), along_limit); along < end;
       along++)
    {
      double middle = a.y + slope * (along + 0.5 - a.x);
      double low = MAX (middle - reach, 0);
      double high = MIN (middle + reach, across_limit);
      double ink = 1;

      if (pen->period > 0)
        {
          double turns = (start + fabs (along + 0.5 - a.x) * stretch) / pen->period;

          ink =
              CLAMP (pen->dash / 2 + 0.5 - fabs (turns - (double) (gint64) turns - 0.5) * pen->period, 0, 1);
        }
      for (int across = (int) MIN (low, across_limit); across < high && ink > 0; across++)
        {
          guint32 *pixel = self->data + (gsize) along * along_step + (gsize) across * across_step;

          *pixel = pv_colour_mix (*pixel, pen->colour, ink * (MIN (high, across + 1) - MAX (low, across)));
        }
    }
}

static void
draw_line (const PvPixels *self, PvPoint a, PvPoint b, Pen *pen)
{
  if (fabs (b.y - a.y) > fabs (b.x - a.x))
    sweep (self, (PvPoint){ a.y, a.x }, (PvPoint){ b.y, b.x }, TRUE, pen);
  else if (a.x != b.x)
    sweep (self, a, b, FALSE, pen);
}

static double
interpolate (double a, double b, double c, double d, double t)
{
  double s = 1 - t;

  return s * s * s * a + 3 * s * t * (s * b + t * c) + t * t * t * d;
}

static void
draw_piece (const PvPixels *self, const PvPoint piece[4], Pen *pen)
{
  PvPoint a = to_pixel (self, piece[0]);
  PvPoint b = to_pixel (self, piece[1]);
  PvPoint c = to_pixel (self, piece[2]);
  PvPoint d = to_pixel (self, piece[3]);
  PvPoint last = a;
  PvRect bounds = pv_rect_union (pv_rect_between (a, d), pv_rect_between (b, c));
  int n_segments = (int) MIN (1 + sqrt (4 * MIN (bounds.width, bounds.height)), MAX_SEGMENTS);

  for (int i = 1; i <= n_segments; i++)
    {
      double t = (double) i / n_segments;
      PvPoint next = { interpolate (a.x, b.x, c.x, d.x, t), interpolate (a.y, b.y, c.y, d.y, t) };

      draw_line (self, last, next, pen);
      last = next;
    }
}

static void
paint_curve (PvPainter *painter, const PvPoint *points, guint n_points, PvStroke stroke)
{
  const PvPixels *self = painter->target;
  PvRect shown = { .x = self->origin.x,
                   .y = self->origin.y,
                   .width = self->width / self->scale.x,
                   .height = self->height / self->scale.y };
  PvPainter cairo = get_cairo (painter);
  Pen pen = make_pen (self, stroke);

  for (const PvPoint *piece = points; piece + 1 < points + n_points; piece += 3)
    {
      PvRect bounds =
          pv_rect_union (pv_rect_between (piece[0], piece[3]), pv_rect_between (piece[1], piece[2]));
      gboolean is_straight = bounds.width == 0 || bounds.height == 0;

      /* Dashes start afresh in each piece, so that they stay put whichever pieces show. */
      pen.distance = 0;
      if (!pv_rect_overlaps (pv_rect_grow (bounds, stroke.width), shown))
        continue;
      if (self->cr && pen.width > MAX_LINE_WIDTH && pen.period == 0 && !is_straight)
        cairo.curve (&cairo, piece, 4, stroke);
      else
        draw_piece (self, piece, &pen);
    }
}

static void
paint_triangle (PvPainter *painter, const PvPoint corners[3], PvColour colour)
{
  PvPainter cairo = get_cairo (painter);

  if (cairo.target)
    cairo.triangle (&cairo, corners, colour);
}

static void
paint_text (PvPainter *painter, PvPoint at, PvText text)
{
  PvPainter cairo = get_cairo (painter);

  if (cairo.target)
    cairo.text (&cairo, at, text);
}

/* Pixels have no titles, and the window cuts nothing off. */
static void
begin_group (PvPainter *painter, const char *title, PvRect clip)
{
  g_return_if_fail (clip.width <= 0);
}

static void
end_group (PvPainter *painter)
{
}

PvPainter
pv_painter_for_pixels (PvPixels *pixels)
{
  return (PvPainter){
    .box = paint_box,
    .triangle = paint_triangle,
    .curve = paint_curve,
    .text = paint_text,
    .begin_group = begin_group,
    .end_group = end_group,
    .target = pixels,
  };
}
