#pragma once

#include "ui/pv-canvas.h"
#include "ui/scene/pv-paint.h"

typedef enum
{
  PV_DRAG_NONE,
  PV_DRAG_PAN,
  PV_DRAG_BAND,
} PvDragKind;

typedef struct
{
  PvDragKind kind;
  gboolean has_moved; /* further than a shaky click would */
  PvPoint start;      /* in the picture */
  PvPoint pixel;      /* where it began */
  PvPoint now;        /* in the picture */
} PvDrag;

struct _PvCanvas
{
  GtkDrawingArea parent_instance;

  PvStage *stage;
  PvLabels *labels;
  PvViewport viewport;
  gboolean needs_first_view;
  gboolean needs_fit; /* once the next layout is there */
  PvDrag drag;

  /* The group whose corner is to stay at a pixel when the next layout comes. */
  char *anchor;
  PvPoint anchor_pixel;
};

void pv_canvas_view_changed (PvCanvas *self);
void pv_canvas_request_menu (PvCanvas *self, const GdkEvent *event);

/* pv-canvas-pointer.c and pv-canvas-keys.c */
void pv_canvas_install_pointer (GtkWidgetClass *widget_class);
void pv_canvas_install_keys (GtkWidgetClass *widget_class);
void pv_canvas_paint_drag (PvCanvas *self, const PvPaint *paint);
