/* Paints a picture, the same way on the canvas and in every export. */
#pragma once

#include "ui/scene/paint/pv-painter.h"
#include "ui/scene/paint/pv-picture.h"

#define PV_MIN_ZOOM_FOR_TEXT 0.45
#define PV_MIN_ZOOM_FOR_SHAPES 1.2

typedef struct PvPaint PvPaint;
struct PvPaint
{
  PvPainter *painter;
  PvLabels *labels;
  const PvTheme *theme;
  const PvPicture *picture;
  PvRect visible;               /* nothing outside this is painted */
  gboolean keeps_to_visible;    /* not even the tags of a box just outside it */
  double zoom;                  /* far out, detail is dropped */
  gboolean is_cramped;          /* the legend then explains only the colours */
  const guint8 *is_selected;    /* by item; may be NULL */
  const guint8 *holds_selected; /* likewise, for closed groups */
  const gsize *peaks;           /* by device: the most bytes that it held in a run; may be NULL */

  /*< private >*/
  const PvPaint *faded;
};

void pv_paint_picture (const PvPaint *self);

/* pv-paint-legend.c: the colours and lines on show. Its size has an origin of 0. */
PvRect pv_paint_measure_legend (const PvPaint *self);
void pv_paint_legend (const PvPaint *self, PvPoint corner);

/* FALSE unless the row of a shade is at @point, which is measured from the legend's corner. */
gboolean pv_paint_pick_legend (const PvPaint *self, PvPoint point, guint *shade);

/* pv-paint-boxes.c: an open group's frame goes under the edges, and all else of a box over them. */
void pv_paint_frame (const PvPaint *self, guint box);
void pv_paint_box (const PvPaint *self, guint box);

PvColour pv_paint_get_paper (const PvPaint *self, guint box); /* what lies around it */

/* pv-paint-edges.c */
void pv_paint_connectors (const PvPaint *self);
void pv_paint_edge_labels (const PvPaint *self);
void pv_paint_stubs (const PvPaint *self, guint box);
void pv_paint_arrow (const PvPaint *self, const PvStretch *stretches, guint n_stretches, gboolean points_up,
                     PvStroke stroke);
PvStroke pv_paint_get_edge_stroke (const PvPaint *self, PvConnectorKind kind, const PvTraffic *traffic);

/* What those files share. Text and badges return the width that they took. */
static inline gboolean
pv_paint_shows_text (const PvPaint *self)
{
  return self->zoom >= PV_MIN_ZOOM_FOR_TEXT;
}

static inline const PvPaint *
pv_paint_unless_faded (const PvPaint *self, gboolean is_lit)
{
  return is_lit ? self : self->faded;
}

PvColour pv_paint_get_shade_colour (const PvPaint *self, guint shade);
double pv_paint_text (const PvPaint *self, PvPoint left_middle, const char *text, PvFont font,
                      double max_width, PvColour colour);

typedef struct
{
  const char *text;
  PvColour colour;
  PvColour fill;
  PvColour outline;
} PvBadge;

/* @align is the share of its width that lies to the left of @at, which is level with its middle. */
double pv_paint_badge (const PvPaint *self, PvPoint at, double align, double max_width, PvBadge badge);
PvBadge pv_paint_get_device_badge (const PvPaint *self, guint device);
PvBadge pv_paint_get_copy_badge (const PvPaint *self, const char *text, const PvTraffic *traffic);
PvBadge pv_paint_get_plain_badge (const PvPaint *self, const char *text);
