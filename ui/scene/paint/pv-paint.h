/* Paints a picture, the same way on the canvas and in every export. */
#pragma once

#include "ui/scene/layout/pv-curve.h"
#include "ui/scene/paint/pv-painter.h"
#include "ui/scene/paint/pv-picture.h"

/* Names are never smaller than this. As the zoom falls, all else makes way for them. */
#define PV_MIN_NAME_PIXELS 11

#define PV_MIN_ZOOM_FOR_NAMES 0.24
#define PV_MIN_ZOOM_FOR_DETAILS 0.78
#define PV_MIN_ZOOM_FOR_SHAPES 1.2

typedef struct PvPaint PvPaint;
struct PvPaint
{
  PvPainter *painter;
  PvLabels *labels; /* NULL to paint no text */
  const PvTheme *theme;
  const PvPicture *picture;
  PvRect visible;               /* nothing outside this is painted */
  gboolean keeps_to_visible;    /* not even the tags of a box just outside it */
  double zoom;                  /* far out, detail is dropped */
  gboolean is_cramped;          /* the legend then explains only the colours */
  gboolean is_plain;            /* it has none of the marks that only an editor needs */
  const guint8 *is_selected;    /* by item; may be NULL */
  const guint8 *holds_selected; /* by item: the closed groups with something selected inside; may be NULL */
  const gsize *peaks;           /* by device: the most bytes that it held in a run; may be NULL */

  /*< private >*/
  const PvPaint *faded;
  double magnification; /* of text and badges; 0 is 1 */
};

/* Paints the visible boxes and edges, without the background or the legend. */
void pv_paint_picture (const PvPaint *self);

/* pv-paint-legend.c: the size of the legend, which is a strip that wraps at @max_width. */
PvSize pv_paint_measure_legend (const PvPaint *self, double max_width);

/* Paints the legend of the colours and lines on show into @rect, which has the size that was measured. */
void pv_paint_legend (const PvPaint *self, PvRect rect);

/* FALSE unless the entry of a shade is at @point, in a legend that fills @rect. */
gboolean pv_paint_pick_legend (const PvPaint *self, PvRect rect, PvPoint point, guint *shade);

/* pv-paint-boxes.c: paints the frame of an open group, which goes under the edges. */
void pv_paint_frame (const PvPaint *self, guint box);

/* Paints all of a box that goes over the edges. */
void pv_paint_box (const PvPaint *self, guint box);

/* The colour of what lies around a box. */
PvColour pv_paint_get_paper (const PvPaint *self, guint box);

/* pv-paint-edges.c: paints the lines of the connectors that are on show. */
void pv_paint_connectors (const PvPaint *self);

/* Paints the sizes of copies, and from close by the shapes of tensors. */
void pv_paint_edge_labels (const PvPaint *self);

/* Paints the marks that stand for the hidden inputs and outputs of a box. */
void pv_paint_stubs (const PvPaint *self, guint box);

/* Paints the line of @arrow, and from near enough its head. */
void pv_paint_arrow (const PvPaint *self, PvArrow arrow, PvStroke stroke);

/* How an edge of this kind, with these copies on it, is drawn at the present zoom. */
PvStroke pv_paint_get_edge_stroke (const PvPaint *self, PvConnectorKind kind, const PvTraffic *traffic);

/* Whether the zoom is close enough for the names of boxes. */
static inline gboolean
pv_paint_shows_names (const PvPaint *self)
{
  return self->labels && self->zoom >= PV_MIN_ZOOM_FOR_NAMES;
}

/* Whether the zoom is close enough for badges, tags and rows too. */
static inline gboolean
pv_paint_shows_details (const PvPaint *self)
{
  return self->labels && self->zoom >= PV_MIN_ZOOM_FOR_DETAILS;
}

/* A copy of @self that paints text in @font, and badges around it, with at least that many @pixels. */
PvPaint pv_paint_magnify (const PvPaint *self, PvFont font, double pixels);

/* What to paint a thing with: @self if it @is_lit, and else a copy that paints faintly. */
static inline const PvPaint *
pv_paint_unless_faded (const PvPaint *self, gboolean is_lit)
{
  return is_lit ? self : self->faded;
}

/* The colour of one of the picture's shades, in the theme. */
PvColour pv_paint_get_shade_colour (const PvPaint *self, guint shade);

/* Paints @text, cut to @max_width. Returns the width that it took. */
double pv_paint_text (const PvPaint *self, PvPoint left_middle, const char *text, PvFont font,
                      double max_width, PvColour colour);

/* Paints @text around @centre, cut to @max_width. */
void pv_paint_centred_text (const PvPaint *self, PvPoint centre, const char *text, PvFont font,
                            double max_width, PvColour colour);

/* The width that all of @text would take. */
double pv_paint_measure_text (const PvPaint *self, const char *text, PvFont font);

/* The width that a badge with all of @text would take. */
double pv_paint_measure_badge (const PvPaint *self, const char *text);

typedef struct
{
  const char *text;
  PvColour colour;
  PvColour fill;
  PvColour outline;
} PvBadge;

/* Paints a badge, and returns its width. @align is the share of its width that lies to the left of @at, which
 * is level with its middle. */
double pv_paint_badge (const PvPaint *self, PvPoint at, double align, double max_width, PvBadge badge);

/* The badge that names @device, which may be PV_NONE. */
PvBadge pv_paint_get_device_badge (const PvPaint *self, guint device);

/* A badge in the colours of @traffic. It borrows @text. */
PvBadge pv_paint_get_copy_badge (const PvPaint *self, const char *text, const PvTraffic *traffic);

/* A grey badge. It borrows @text. */
PvBadge pv_paint_get_plain_badge (const PvPaint *self, const char *text);
