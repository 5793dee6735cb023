/* In points, with y growing downwards. */
#pragma once

#include <glib.h>

typedef struct
{
  double x;
  double y;
} PvPoint;

typedef struct
{
  double x;
  double y;
  double width;
  double height;
} PvRect;

typedef struct
{
  double width;
  double height;
} PvSize;

/* A layout is worked out as if data flowed downwards. For one that @is_sideways, these exchange x and y. Each
 * is its own inverse. */
static inline PvPoint
pv_point_turn (PvPoint p, gboolean is_sideways)
{
  return is_sideways ? (PvPoint){ .x = p.y, .y = p.x } : p;
}

static inline PvRect
pv_rect_turn (PvRect r, gboolean is_sideways)
{
  return is_sideways ? (PvRect){ .x = r.y, .y = r.x, .width = r.height, .height = r.width } : r;
}

/* The zoom at which @r just fits @space. */
static inline double
pv_rect_find_fitting_zoom (PvRect r, PvSize space)
{
  return MIN (space.width / r.width, space.height / r.height);
}

static inline PvPoint
pv_rect_get_centre (PvRect r)
{
  return (PvPoint){ r.x + r.width / 2, r.y + r.height / 2 };
}

static inline PvRect
pv_rect_grow (PvRect r, double margin)
{
  return (PvRect){
    .x = r.x - margin, .y = r.y - margin, .width = r.width + 2 * margin, .height = r.height + 2 * margin
  };
}

static inline PvRect
pv_rect_around (PvPoint centre, double width, double height)
{
  return (PvRect){ .x = centre.x - width / 2, .y = centre.y - height / 2, .width = width, .height = height };
}

static inline gboolean
pv_rect_contains (PvRect r, PvPoint p)
{
  return p.x >= r.x && p.x <= r.x + r.width && p.y >= r.y && p.y <= r.y + r.height;
}

static inline gboolean
pv_rect_encloses (PvRect outer, PvRect inner)
{
  return pv_rect_contains (outer, (PvPoint){ inner.x, inner.y })
         && pv_rect_contains (outer, (PvPoint){ inner.x + inner.width, inner.y + inner.height });
}

static inline gboolean
pv_rect_overlaps (PvRect a, PvRect b)
{
  return a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
}

static inline PvRect
pv_rect_union (PvRect a, PvRect b)
{
  double left = MIN (a.x, b.x), top = MIN (a.y, b.y);

  return (PvRect){ .x = left,
                   .y = top,
                   .width = MAX (a.x + a.width, b.x + b.width) - left,
                   .height = MAX (a.y + a.height, b.y + b.height) - top };
}

/* It has no size if they do not overlap. */
static inline PvRect
pv_rect_intersect (PvRect a, PvRect b)
{
  double left = MAX (a.x, b.x), top = MAX (a.y, b.y);
  double right = MIN (a.x + a.width, b.x + b.width), bottom = MIN (a.y + a.height, b.y + b.height);

  return (PvRect){ .x = left, .y = top, .width = MAX (right - left, 0), .height = MAX (bottom - top, 0) };
}

static inline PvRect
pv_rect_between (PvPoint a, PvPoint b)
{
  return pv_rect_union ((PvRect){ .x = a.x, .y = a.y, .width = 0, .height = 0 },
                        (PvRect){ .x = b.x, .y = b.y, .width = 0, .height = 0 });
}
