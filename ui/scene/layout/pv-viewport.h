/* Which part of a picture a window shows. */
#pragma once

#include "ui/scene/layout/pv-geometry.h"

typedef struct
{
  PvPoint origin; /* the point of the picture at the top left corner */
  double zoom;
  double text_scale; /* the desktop's, and so the zoom that is full size */
  double width;      /* in pixels */
  double height;
  double covered_top; /* the pixels under bars and the legend, which fitting keeps clear of */
  double covered_bottom;
} PvViewport;

/* The point of the picture that is shown at @pixel. */
PvPoint pv_viewport_to_picture (const PvViewport *self, PvPoint pixel);

/* The pixel at which @point of the picture is shown. */
PvPoint pv_viewport_to_pixel (const PvViewport *self, PvPoint point);

/* The part of the picture that is shown. */
PvRect pv_viewport_get_visible (const PvViewport *self);

/* Moves so that @point is at @pixel. */
void pv_viewport_put (PvViewport *self, PvPoint point, PvPoint pixel);

/* Sets the zoom, within its limits. What is at @pixel stays there. */
void pv_viewport_zoom_at (PvViewport *self, PvPoint pixel, double zoom);

/* Shows all of @bounds, at no more than full size. */
void pv_viewport_fit (PvViewport *self, PvRect bounds);

/* The space for a picture of full size, without what is covered. */
PvSize pv_viewport_get_space (const PvViewport *self);

/* Fits unless no name could then be read. Then it shows the part of the picture around @start. */
void pv_viewport_show_first (PvViewport *self, PvRect bounds, PvRect start);

/* Moves, and zooms in from far out, only if @rect cannot be read as it is. */
void pv_viewport_reveal (PvViewport *self, PvRect rect);

/* Moves and zooms so that several things, which span @all, can be read. If they lie too far apart for that,
 * it shows the @first. */
void pv_viewport_reveal_several (PvViewport *self, PvRect all, PvRect first);
