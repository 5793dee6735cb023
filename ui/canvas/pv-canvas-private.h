#pragma once

#include "ui/canvas/pv-canvas.h"
#include "ui/scene/paint/pv-paint.h"
#include "ui/state/pv-drawing.h"

typedef enum
{
  PV_DRAG_NONE,
  PV_DRAG_PAN,
  PV_DRAG_BAND,
  PV_DRAG_MOVE,
  PV_DRAG_WIRE,
} PvDragKind;

typedef struct
{
  PvDragKind kind;
  gboolean has_moved; /* further than a shaky click would */
  PvPoint start;      /* in the picture */
  PvPoint pixel;      /* where it began */
  PvPoint now;        /* in the picture */

  /* A move: the items, and where they were when it began. */
  GArray *items;
  PvLayout *layout;
  PvDocument *latest;

  /* A wire: the end that stays, and the input that it was pulled out of. */
  PvSocket fixed;
  PvPoint fixed_at;
  PvSocket loosened;
} PvDrag;

typedef enum
{
  PV_LEGEND_BOTTOM_LEFT,
  PV_LEGEND_TOP_LEFT,
  PV_LEGEND_RIGHT, /* between the minimap and the zoom buttons */
  PV_N_LEGEND_PLACES,
} PvLegendPlace;

struct _PvCanvas
{
  GtkDrawingArea parent_instance;

  PvRunner *runner;
  PvGraphView *graph_view;
  PvLabels *labels;
  cairo_surface_t *frame; /* an image of the widget's size */
  PvViewport viewport;
  gboolean needs_first_view;
  gboolean needs_fit; /* once the next layout is there */
  PvDrag drag;
  PvLegendPlace legend_place;
  guint hovered; /* a box, or 0 */

  /* The group whose corner is to stay at a pixel when the next layout comes. */
  char *anchor;
  PvPoint anchor_pixel;

  /* Where the node that is being asked for will go. */
  PvPoint new_at;
  PvSocket new_socket;
};

void pv_canvas_view_changed (PvCanvas *self);
void pv_canvas_request_menu (PvCanvas *self, const GdkEvent *event);
void pv_canvas_activate_node (PvCanvas *self);

/* pv-canvas-draw.c */
gboolean pv_canvas_draw (GtkWidget *widget, cairo_t *cr);
void pv_canvas_place_legend (PvCanvas *self);
gboolean pv_canvas_has_legend_at (PvCanvas *self, PvPoint pixel);
gboolean pv_canvas_pick_legend (PvCanvas *self, PvPoint pixel, guint *shade);

/* pv-canvas-pointer.c and pv-canvas-keys.c */
void pv_canvas_install_pointer (GtkWidgetClass *widget_class);
void pv_canvas_install_keys (GtkWidgetClass *widget_class);
void pv_canvas_end_drag (PvCanvas *self);
void pv_canvas_paint_drag (PvCanvas *self, const PvPaint *paint);

/* pv-canvas-wires.c */
gboolean pv_canvas_begin_wire (PvCanvas *self);
void pv_canvas_finish_wire (PvCanvas *self, GdkModifierType modifiers);
void pv_canvas_paint_ports (PvCanvas *self, const PvPaint *paint);
void pv_canvas_paint_wire (PvCanvas *self, const PvPaint *paint);
void pv_canvas_ask_for_node_at (PvCanvas *self, PvPoint at, PvSocket socket);
