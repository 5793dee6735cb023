#include "ui/scene/layout/pv-curve.h"

#include <math.h>

#define MIN_BEND 14
#define MAX_TURN_BEND 40
#define HEAD_SPREAD 0.55 /* half of a head's width, as a share of its length */

/* A piece and a straight run for each stretch. */
#define POINTS_PER_STRETCH 6

#define SEGMENTS_PER_PIECE 12

PvArrow
pv_connector_get_arrow (const PvConnector *connector, const PvLayout *layout)
{
  return (PvArrow){
    .stretches = &g_array_index (layout->stretches, PvStretch, connector->route.first),
    .n_stretches = connector->route.n,
    .points_up = connector->points_up,
    .is_sideways = layout->format.is_sideways,
  };
}

/* The piece leaves by @out and arrives by @in, which are both distances in y. */
static void
add_piece (PvCurve *self, PvPoint to, double out, double in)
{
  PvPoint *last = &self->points[self->n_points - 1];

  last[1] = (PvPoint){ last->x, last->y + out };
  last[2] = (PvPoint){ to.x, to.y - in };
  last[3] = to;
  self->n_points += 3;
}

/* 1 for a stretch that leads down, and -1 for one that leads back up. The two ends always lead down. */
static double
get_heading (PvArrow arrow, guint index)
{
  gboolean is_end = index == 0 || index + 1 == arrow.n_stretches;

  return !is_end && arrow.stretches[index].bottom < arrow.stretches[index].top - MAX_TURN_BEND ? -1 : 1;
}

static void
add_bend (PvCurve *self, PvPoint to, double heading_before, double heading)
{
  PvPoint from = self->points[self->n_points - 1];
  double across = fabs (to.x - from.x);
  double bend = MAX (fabs (to.y - from.y) / 2, MIN (MIN_BEND, across));

  if (heading != heading_before)
    bend = MIN (across, MAX_TURN_BEND);
  add_piece (self, to, heading_before * bend, heading * bend);
}

static void
add_stretches (PvCurve *self, PvArrow arrow, double end)
{
  for (guint i = 0; i < arrow.n_stretches; i++)
    {
      const PvStretch *stretch = &arrow.stretches[i];
      gboolean is_last = i + 1 == arrow.n_stretches;
      double heading = get_heading (arrow, i);
      double bottom = is_last ? end : stretch->bottom;

      if (i > 0)
        add_bend (self, (PvPoint){ stretch->x, is_last ? MIN (stretch->top, end) : stretch->top },
                  get_heading (arrow, i - 1), heading);
      if (heading * (bottom - self->points[self->n_points - 1].y) > 0)
        add_piece (self, (PvPoint){ stretch->x, bottom }, 0, 0);
    }
}

PvCurve
pv_curve_trace (PvArrow arrow, double head_length)
{
  const PvStretch *last = &arrow.stretches[arrow.n_stretches - 1];
  PvPoint start = { arrow.stretches[0].x, arrow.stretches[0].top };
  PvPoint end = { last->x, last->bottom };
  PvPoint tip = arrow.points_up ? start : end;
  double base = arrow.points_up ? tip.y + head_length : tip.y - head_length;
  PvCurve self = {
    .points = g_new (PvPoint, POINTS_PER_STRETCH * arrow.n_stretches + 1),
    .n_points = 1,
    .head = { tip, { tip.x - HEAD_SPREAD * head_length, base }, { tip.x + HEAD_SPREAD * head_length, base } },
  };

  if (arrow.points_up)
    start.y = base - 1;
  else
    end.y = base + 1;
  self.points[0] = start;
  add_stretches (&self, arrow, end.y);

  for (guint i = 0; i < self.n_points; i++)
    self.points[i] = pv_point_turn (self.points[i], arrow.is_sideways);
  for (guint i = 0; i < G_N_ELEMENTS (self.head); i++)
    self.head[i] = pv_point_turn (self.head[i], arrow.is_sideways);
  return self;
}

void
pv_curve_clear (PvCurve *self)
{
  g_clear_pointer (&self->points, g_free);
}

static PvPoint
interpolate (const PvPoint piece[4], double t)
{
  double s = 1 - t;
  const double weights[] = { s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t };
  PvPoint point = { 0 };

  for (guint i = 0; i < G_N_ELEMENTS (weights); i++)
    {
      point.x += weights[i] * piece[i].x;
      point.y += weights[i] * piece[i].y;
    }
  return point;
}

static double
measure_to_segment (PvPoint a, PvPoint b, PvPoint point)
{
  PvPoint along = { b.x - a.x, b.y - a.y };
  double squared = along.x * along.x + along.y * along.y;
  double t = squared > 0 ? ((point.x - a.x) * along.x + (point.y - a.y) * along.y) / squared : 0;

  t = CLAMP (t, 0, 1);
  return hypot (a.x + t * along.x - point.x, a.y + t * along.y - point.y);
}

double
pv_curve_measure_distance (const PvCurve *self, PvPoint point)
{
  double least = G_MAXDOUBLE;

  for (const PvPoint *piece = self->points; piece + 1 < self->points + self->n_points; piece += 3)
    for (guint i = 0; i < SEGMENTS_PER_PIECE; i++)
      least = MIN (least, measure_to_segment (interpolate (piece, (double) i / SEGMENTS_PER_PIECE),
                                              interpolate (piece, (i + 1.0) / SEGMENTS_PER_PIECE), point));
  return least;
}
