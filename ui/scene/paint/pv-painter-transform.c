#include "ui/scene/paint/pv-painter.h"

static PvPoint
map_point (const PvTransform *self, PvPoint point)
{
  return (PvPoint){ .x = self->offset.x + self->scale * point.x,
                    .y = self->offset.y + self->scale * point.y };
}

static PvRect
map_rect (const PvTransform *self, PvRect rect)
{
  PvPoint corner = map_point (self, (PvPoint){ .x = rect.x, .y = rect.y });

  return (PvRect){
    .x = corner.x, .y = corner.y, .width = self->scale * rect.width, .height = self->scale * rect.height
  };
}

static void
paint_box (PvPainter *painter, PvRect rect, double radius, PvColour fill, PvStroke stroke)
{
  const PvTransform *self = painter->target;

  stroke.width *= self->scale;
  self->inner->box (self->inner, map_rect (self, rect), self->scale * radius, fill, stroke);
}

static void
paint_triangle (PvPainter *painter, const PvPoint corners[3], PvColour fill)
{
  const PvTransform *self = painter->target;
  const PvPoint mapped[] = { map_point (self, corners[0]), map_point (self, corners[1]),
                             map_point (self, corners[2]) };

  self->inner->triangle (self->inner, mapped, fill);
}

static void
paint_curve (PvPainter *painter, const PvPoint *points, guint n_points, PvStroke stroke)
{
  const PvTransform *self = painter->target;
  g_autofree PvPoint *mapped = g_new (PvPoint, n_points);

  for (guint i = 0; i < n_points; i++)
    mapped[i] = map_point (self, points[i]);
  stroke.width *= self->scale;
  self->inner->curve (self->inner, mapped, n_points, stroke);
}

static void
paint_text (PvPainter *painter, PvPoint at, PvText text)
{
  const PvTransform *self = painter->target;

  text.scale *= self->scale;
  self->inner->text (self->inner, map_point (self, at), text);
}

static void
begin_group (PvPainter *painter, const char *title, PvRect clip)
{
  const PvTransform *self = painter->target;

  self->inner->begin_group (self->inner, title, map_rect (self, clip));
}

static void
end_group (PvPainter *painter)
{
  const PvTransform *self = painter->target;

  self->inner->end_group (self->inner);
}

PvPainter
pv_painter_for_transform (PvTransform *transform)
{
  return (PvPainter){
    .box = paint_box,
    .triangle = paint_triangle,
    .curve = paint_curve,
    .text = paint_text,
    .begin_group = begin_group,
    .end_group = end_group,
    .target = transform,
  };
}
