#include "ui/scene/layout/pv-viewport.h"

#define MIN_ZOOM 0.00001
#define MAX_ZOOM 4.0

/* These are parts of full size. */
#define MIN_LEGIBLE_ZOOM 0.55
#define MIN_ZOOM_FOR_THE_WHOLE 0.25 /* seeing all of it is worth some squinting */
#define MIN_READABLE_ZOOM 0.68
#define READING_ZOOM 0.85

/* These are shares of the window. The start of a graph is shown between the first two. */
#define LEFTMOST_START 0.3
#define RIGHTMOST_START 0.7
#define ROOM_FOR_ONE 0.9
#define ROOM_FOR_SEVERAL 0.85

PvPoint
pv_viewport_to_picture (const PvViewport *self, PvPoint pixel)
{
  return (PvPoint){ self->origin.x + pixel.x / self->zoom, self->origin.y + pixel.y / self->zoom };
}

PvPoint
pv_viewport_to_pixel (const PvViewport *self, PvPoint point)
{
  return (PvPoint){ (point.x - self->origin.x) * self->zoom, (point.y - self->origin.y) * self->zoom };
}

PvRect
pv_viewport_get_visible (const PvViewport *self)
{
  return (PvRect){ .x = self->origin.x,
                   .y = self->origin.y,
                   .width = self->width / self->zoom,
                   .height = self->height / self->zoom };
}

void
pv_viewport_put (PvViewport *self, PvPoint point, PvPoint pixel)
{
  self->origin = (PvPoint){ point.x - pixel.x / self->zoom, point.y - pixel.y / self->zoom };
}

void
pv_viewport_zoom_at (PvViewport *self, PvPoint pixel, double zoom)
{
  PvPoint point = pv_viewport_to_picture (self, pixel);

  self->zoom = CLAMP (zoom, MIN_ZOOM, MAX_ZOOM);
  pv_viewport_put (self, point, pixel);
}

static PvSize
get_clear_size (const PvViewport *self)
{
  return (PvSize){ .width = self->width,
                   .height =
                       MAX (self->height - self->covered_top - self->covered_bottom, self->height / 2) };
}

PvSize
pv_viewport_get_space (const PvViewport *self)
{
  PvSize clear = get_clear_size (self);

  return (PvSize){ .width = clear.width / self->text_scale, .height = clear.height / self->text_scale };
}

/* The part of the picture that is shown, and that nothing covers. */
static PvRect
get_clear (const PvViewport *self)
{
  PvRect clear = pv_viewport_get_visible (self);

  clear.y += self->covered_top / self->zoom;
  clear.height = get_clear_size (self).height / self->zoom;
  return clear;
}

static void
centre_on (PvViewport *self, PvRect rect)
{
  PvPoint middle = { .x = self->width / 2, .y = self->covered_top + get_clear_size (self).height / 2 };

  pv_viewport_put (self, pv_rect_get_centre (rect), middle);
}

void
pv_viewport_fit (PvViewport *self, PvRect bounds)
{
  self->zoom = CLAMP (pv_rect_find_fitting_zoom (bounds, get_clear_size (self)), MIN_ZOOM, self->text_scale);
  centre_on (self, bounds);
}

void
pv_viewport_show_first (PvViewport *self, PvRect bounds, PvRect start)
{
  double width;

  pv_viewport_fit (self, bounds);
  if (self->zoom >= MIN_ZOOM_FOR_THE_WHOLE * self->text_scale)
    return;

  self->zoom = CLAMP (self->width / bounds.width, MIN_READABLE_ZOOM * self->text_scale,
                      READING_ZOOM * self->text_scale);
  centre_on (self, bounds);
  width = self->width / self->zoom;
  self->origin.x = CLAMP (self->origin.x, pv_rect_get_centre (start).x - RIGHTMOST_START * width,
                          pv_rect_get_centre (start).x - LEFTMOST_START * width);
  if (bounds.width > width)
    self->origin.x = CLAMP (self->origin.x, bounds.x, bounds.x + bounds.width - width);
  else
    self->origin.x = pv_rect_get_centre (bounds).x - width / 2;
  self->origin.y = MIN (self->origin.y, bounds.y);
}

void
pv_viewport_reveal (PvViewport *self, PvRect rect)
{
  PvRect visible = get_clear (self);

  if (self->zoom < MIN_READABLE_ZOOM * self->text_scale)
    self->zoom = READING_ZOOM * self->text_scale;
  else if (pv_rect_encloses (visible, rect))
    return;

  /* Of a box that is too large to show, the title matters most. */
  rect.width = MIN (rect.width, ROOM_FOR_ONE * self->width / self->zoom);
  rect.height = MIN (rect.height, ROOM_FOR_ONE * get_clear_size (self).height / self->zoom);
  centre_on (self, rect);
}

void
pv_viewport_reveal_several (PvViewport *self, PvRect all, PvRect first)
{
  double fitting = ROOM_FOR_SEVERAL * pv_rect_find_fitting_zoom (all, get_clear_size (self));

  if (fitting >= MAX (self->zoom, READING_ZOOM * self->text_scale))
    pv_viewport_reveal (self, all);
  else if (fitting >= MIN_LEGIBLE_ZOOM * self->text_scale)
    {
      self->zoom = fitting;
      centre_on (self, all);
    }
  else
    pv_viewport_reveal (self, first);
}
