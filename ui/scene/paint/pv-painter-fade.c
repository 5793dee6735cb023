#include "ui/scene/paint/pv-painter.h"

#define STRENGTH 0.3

static PvColour
fade (const PvPainter *self, PvColour colour)
{
  return colour == PV_NO_COLOUR ? colour
                                : pv_colour_mix (((const PvFade *) self->target)->paper, colour, STRENGTH);
}

static PvPainter *
get_inner (const PvPainter *self)
{
  return ((const PvFade *) self->target)->inner;
}

static void
paint_box (PvPainter *self, PvRect rect, double radius, PvColour fill, PvStroke stroke)
{
  stroke.colour = fade (self, stroke.colour);
  get_inner (self)->box (get_inner (self), rect, radius, fade (self, fill), stroke);
}

static void
paint_triangle (PvPainter *self, const PvPoint corners[3], PvColour fill)
{
  get_inner (self)->triangle (get_inner (self), corners, fade (self, fill));
}

static void
paint_curve (PvPainter *self, const PvPoint *points, guint n_points, PvStroke stroke)
{
  stroke.colour = fade (self, stroke.colour);
  get_inner (self)->curve (get_inner (self), points, n_points, stroke);
}

static void
paint_text (PvPainter *self, PvPoint at, PvText text)
{
  text.colour = fade (self, text.colour);
  get_inner (self)->text (get_inner (self), at, text);
}

static void
begin_group (PvPainter *self, const char *title, PvRect clip)
{
  get_inner (self)->begin_group (get_inner (self), title, clip);
}

static void
end_group (PvPainter *self)
{
  get_inner (self)->end_group (get_inner (self));
}

PvPainter
pv_painter_for_fade (PvFade *fade)
{
  return (PvPainter){
    .box = paint_box,
    .triangle = paint_triangle,
    .curve = paint_curve,
    .text = paint_text,
    .begin_group = begin_group,
    .end_group = end_group,
    .target = fade,
  };
}
