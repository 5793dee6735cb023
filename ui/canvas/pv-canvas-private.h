/* What the files of PvCanvas share. */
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
  gboolean is_fitted;   /* the user has not moved the view since */
  double covered_top;   /* the pixels that bars take */
  double covered_right; /* the pixels that the buttons take beside the legend */
  guint hovered;        /* a box, or 0 */

  /* The group whose corner is to stay at a pixel when the next layout comes. */
  char *anchor;
  PvPoint anchor_pixel;

  /* Where the node that is being asked for will go. */
  PvPoint new_at;
  PvSocket new_socket;
};

/* Stores the viewport in the workspace's view, redraws, and emits "view-changed". */
void pv_canvas_view_changed (PvCanvas *self);

/* Does what pv_canvas_view_changed() does, for a view that the user has chosen. */
void pv_canvas_view_moved (PvCanvas *self);

/* Emits "menu-requested". @event is NULL if a key asked. */
void pv_canvas_request_menu (PvCanvas *self, const GdkEvent *event);

/* Emits "node-activated". */
void pv_canvas_activate_node (PvCanvas *self);

/* pv-canvas-draw.c: the widget's draw function. */
gboolean pv_canvas_draw (GtkWidget *widget, cairo_t *cr);

/* Tells the viewport what the bars and the legend cover. */
void pv_canvas_measure_cover (PvCanvas *self);

/* Whether the legend covers @pixel. */
gboolean pv_canvas_has_legend_at (PvCanvas *self, PvPoint pixel);

/* Sets @shade to that of the legend's row at @pixel. Returns FALSE if there is no such row. */
gboolean pv_canvas_pick_legend (PvCanvas *self, PvPoint pixel, guint *shade);

/* pv-canvas-tooltip.c: the widget's query_tooltip function. */
gboolean pv_canvas_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip);

/* Borrows the copies that are drawn at @point of the picture; NULL if there are none. */
const PvTraffic *pv_canvas_pick_traffic (PvCanvas *self, PvPoint point);

/* pv-canvas-pointer.c: sets the handlers of the buttons, the motion and the wheel. */
void pv_canvas_install_pointer (GtkWidgetClass *widget_class);

/* pv-canvas-keys.c: sets the handlers of the keys. */
void pv_canvas_install_keys (GtkWidgetClass *widget_class);

/* pv-canvas-pointer.c: forgets the drag under way. */
void pv_canvas_end_drag (PvCanvas *self);

/* Paints the wire or the band that is being dragged. */
void pv_canvas_paint_drag (PvCanvas *self, const PvPaint *paint);

/* pv-canvas-wires.c: starts to drag a wire. Returns FALSE unless the press was on a port. */
gboolean pv_canvas_begin_wire (PvCanvas *self);

/* Whether a wire can be dragged from @point of the picture. */
gboolean pv_canvas_has_port_at (PvCanvas *self, PvPoint point);

/* Makes the edit that dropping the wire stands for. */
void pv_canvas_finish_wire (PvCanvas *self, GdkModifierType modifiers);

/* Paints the ports that a wire can be dragged from. */
void pv_canvas_paint_ports (PvCanvas *self, const PvPaint *paint);

/* Paints the wire that is being dragged. */
void pv_canvas_paint_wire (PvCanvas *self, const PvPaint *paint);

/* Asks which op to add at the point @at of the picture, and connects it to @socket. */
void pv_canvas_ask_for_node_at (PvCanvas *self, PvPoint at, PvSocket socket);
