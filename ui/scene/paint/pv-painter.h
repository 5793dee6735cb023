/* The few shapes that pictures are made of, on cairo or as SVG. */
#pragma once

#include <cairo.h>

#include "ui/scene/layout/pv-geometry.h"
#include "ui/scene/paint/pv-labels.h"
#include "ui/scene/paint/pv-theme.h"

typedef enum
{
  PV_LINE_SOLID,
  PV_LINE_DASHED,
  PV_LINE_DOTTED,
} PvLineStyle;

typedef struct
{
  PvColour colour;
  double width;
  PvLineStyle style;
} PvStroke;

#define PV_NO_STROKE ((PvStroke){ .colour = PV_NO_COLOUR })

typedef struct
{
  const PvLabel *label;
  PvFont font;
  double scale; /* of the font's own size */
  gboolean is_centred;
  PvColour colour;
} PvText;

typedef struct PvPainter PvPainter;
struct PvPainter
{
  void (*box) (PvPainter *self, PvRect rect, double radius, PvColour fill, PvStroke stroke);
  void (*triangle) (PvPainter *self, const PvPoint corners[3], PvColour fill);

  /* A start, then three points for each cubic piece. */
  void (*curve) (PvPainter *self, const PvPoint *points, guint n_points, PvStroke stroke);

  /* @at is the middle of the baseline of a centred text, and else its start. */
  void (*text) (PvPainter *self, PvPoint at, PvText text);

  /* What is painted between these two belongs together. It may have a @title, and is cut to @clip if that has
   * a width. */
  void (*begin_group) (PvPainter *self, const char *title, PvRect clip);
  void (*end_group) (PvPainter *self);

  gpointer target;
};

/* Paints on @cr, which it borrows. */
PvPainter pv_painter_for_cairo (cairo_t *cr);

/* Appends elements to @svg. Text stays text, so that it can be searched and edited. */
PvPainter pv_painter_for_svg (GString *svg);

/* An image of 0xRRGGBB, and which part of a picture it shows. */
typedef struct
{
  cairo_t *cr; /* on the same image, in the picture's coordinates; NULL to do without text and arrowheads */
  guint32 *data;
  gsize stride; /* in pixels */
  int width;
  int height;
  PvPoint origin;
  PvPoint scale;
} PvPixels;

/* The pixels of an image @surface that shows the part @shown of a picture. They are borrowed, and have no
 * cr. */
PvPixels pv_pixels_of_surface (cairo_surface_t *surface, PvRect shown);

/* Writes boxes and thin lines straight into the image, in a time that depends only on what shows of them.
 * Cairo took three times too long for a frame. Mark the surface dirty afterwards. */
PvPainter pv_painter_for_pixels (PvPixels *pixels);

typedef struct
{
  PvPainter *inner;
  PvColour paper;
} PvFade;

/* Paints with another painter, in colours that have nearly sunk into the paper. */
PvPainter pv_painter_for_fade (PvFade *fade);

typedef struct
{
  PvPainter *inner;
  PvPoint offset; /* where the origin goes */
  double scale;
} PvTransform;

/* Paints with another painter, in its coordinates. So an SVG states the true sizes of its text. */
PvPainter pv_painter_for_transform (PvTransform *transform);

/* The lengths of a dash and of a gap; FALSE for a solid line. */
gboolean pv_stroke_get_dashes (PvStroke stroke, double dashes[2]);
