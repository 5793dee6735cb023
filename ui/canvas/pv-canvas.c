#include <math.h>

#include "ui/canvas/pv-canvas-private.h"
#include "ui/state/pv-signal.h"
#include "ui/widgets/pv-palette.h"
#include "ui/widgets/pv-style.h"

#define PLAIN_RESOLUTION 96.0

enum
{
  MENU_REQUESTED,
  NODE_ACTIVATED,
  VIEW_CHANGED,
  N_SIGNALS
};

static guint signals[N_SIGNALS];

G_DEFINE_FINAL_TYPE (PvCanvas, pv_canvas, GTK_TYPE_DRAWING_AREA)

void
pv_canvas_view_changed (PvCanvas *self)
{
  PvView *view = pv_workspace_get_view (pv_graph_view_get_workspace (self->graph_view));
  PvPoint centre = pv_rect_get_centre (pv_viewport_get_visible (&self->viewport));

  if (!self->needs_first_view)
    {
      view->zoom = self->viewport.zoom;
      view->x = round (centre.x);
      view->y = round (centre.y);
    }
  gtk_widget_queue_draw (GTK_WIDGET (self));
  g_signal_emit (self, signals[VIEW_CHANGED], 0);
}

void
pv_canvas_view_moved (PvCanvas *self)
{
  self->is_fitted = FALSE;
  pv_canvas_view_changed (self);
}

void
pv_canvas_request_menu (PvCanvas *self, const GdkEvent *event)
{
  g_signal_emit (self, signals[MENU_REQUESTED], 0, event);
}

void
pv_canvas_activate_node (PvCanvas *self)
{
  g_signal_emit (self, signals[NODE_ACTIVATED], 0);
}

/* The topmost box that is not a mere frame. */
static PvRect
find_start (const PvLayout *layout)
{
  PvRect start = { .y = G_MAXDOUBLE };

  for (guint i = 1; i < layout->boxes->len; i++)
    if (!pv_layout_get_box (layout, i)->is_open && pv_layout_get_box (layout, i)->rect.y < start.y)
      start = pv_layout_get_box (layout, i)->rect;
  return start;
}

static PvPoint
get_middle_pixel (PvCanvas *self)
{
  return (PvPoint){ .x = self->viewport.width / 2, .y = self->viewport.height / 2 };
}

/* An empty canvas is there to be drawn on, and stays still. */
static gboolean
shows_everything (PvCanvas *self)
{
  const PvLayout *layout = pv_graph_view_get_layout (self->graph_view);

  return layout->boxes->len > 1
         && pv_rect_encloses (pv_rect_grow (pv_viewport_get_visible (&self->viewport), 1), layout->bounds);
}

/* The legend explains the marks that the zoom shows, so fitting may change its height. */
static void
fit_beside_legend (PvCanvas *self)
{
  for (int pass = 0; pass < 2; pass++)
    {
      pv_canvas_measure_cover (self);
      pv_viewport_fit (&self->viewport, pv_graph_view_get_layout (self->graph_view)->bounds);
    }
}

/* Needs both a picture and a size, which come in either order. */
static void
show_first_view (PvCanvas *self)
{
  const PvView *view = pv_workspace_get_view (pv_graph_view_get_workspace (self->graph_view));
  PvPoint middle = get_middle_pixel (self);

  if (!self->needs_first_view || !pv_graph_view_get_layout (self->graph_view)
      || pv_graph_view_is_busy (self->graph_view) || self->viewport.width <= 1)
    return;

  /* The canvas may have got its size while the first layout was under way. */
  if (view->zoom <= 0)
    pv_graph_view_refit (self->graph_view, FALSE);
  if (pv_graph_view_is_busy (self->graph_view))
    return;

  self->needs_first_view = FALSE;
  fit_beside_legend (self);
  if (view->zoom > 0)
    {
      pv_viewport_zoom_at (&self->viewport, middle, view->zoom);
      pv_viewport_put (&self->viewport, (PvPoint){ .x = view->x, .y = view->y }, middle);
    }
  else
    pv_viewport_show_first (&self->viewport, pv_graph_view_get_layout (self->graph_view)->bounds,
                            find_start (pv_graph_view_get_layout (self->graph_view)));
  self->is_fitted = view->zoom <= 0 && shows_everything (self);
  pv_canvas_view_changed (self);
}

/* At once, or as soon as the layout under way is there. */
static void
fit (PvCanvas *self)
{
  self->needs_fit = pv_graph_view_is_busy (self->graph_view);
  if (pv_graph_view_get_layout (self->graph_view) && !self->needs_fit)
    {
      fit_beside_legend (self);
      self->is_fitted = TRUE;
    }
  pv_canvas_view_changed (self);
}

static void
picture_changed_cb (PvCanvas *self)
{
  const PvLayout *layout = pv_graph_view_get_layout (self->graph_view);
  guint anchor = PV_ROOT;

  if (layout && self->anchor)
    anchor = GPOINTER_TO_UINT (g_hash_table_lookup (layout->tree->groups, self->anchor));
  if (anchor != PV_ROOT)
    {
      PvRect rect = pv_layout_get_box_of (layout, anchor)->rect;

      pv_viewport_put (&self->viewport, (PvPoint){ .x = rect.x, .y = rect.y }, self->anchor_pixel);
      self->is_fitted = FALSE;
    }
  if (!pv_graph_view_is_busy (self->graph_view))
    {
      g_clear_pointer (&self->anchor, g_free);
      if (self->needs_fit)
        fit (self);
    }
  if (!layout)
    {
      pv_canvas_end_drag (self);
      self->needs_first_view = TRUE;
    }
  show_first_view (self);
  pv_canvas_view_changed (self);
}

/* The two ends stand for a copy. */
static gboolean
is_selected (PvCanvas *self, guint index)
{
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);
  const PvBox *box = pv_layout_get_box (picture->layout, index);

  if (picture->copy)
    return !box->is_open && picture->boxes[index].is_lit;
  return pv_graph_view_get_selected (self->graph_view)[box->item]
         || pv_graph_view_get_holds_selected (self->graph_view)[box->item];
}

/* FALSE if nothing is selected. */
static gboolean
measure_selection (PvCanvas *self, PvRect *bounds, PvRect *topmost)
{
  const PvLayout *layout = pv_graph_view_get_layout (self->graph_view);
  gboolean found = FALSE;

  for (guint i = 1; layout && i < layout->boxes->len; i++)
    {
      const PvBox *box = pv_layout_get_box (layout, i);

      if (!is_selected (self, i))
        continue;
      if (!found || box->rect.y < topmost->y)
        *topmost = box->rect;
      *bounds = found ? pv_rect_union (*bounds, box->rect) : box->rect;
      found = TRUE;
    }
  return found;
}

static void
reveal_requested_cb (PvCanvas *self)
{
  PvRect bounds, topmost;

  if (measure_selection (self, &bounds, &topmost))
    {
      PvPoint origin = self->viewport.origin;

      pv_canvas_measure_cover (self);
      pv_viewport_reveal_several (&self->viewport, bounds, topmost);
      self->is_fitted &= origin.x == self->viewport.origin.x && origin.y == self->viewport.origin.y;
    }
  pv_canvas_view_changed (self);
}

GdkRectangle
pv_canvas_get_selection_area (PvCanvas *self)
{
  g_return_val_if_fail (PV_IS_CANVAS (self), (GdkRectangle){ 0 });

  GdkRectangle all = { .width = (int) self->viewport.width, .height = (int) self->viewport.height };
  GdkRectangle area;
  PvRect bounds, topmost;

  if (measure_selection (self, &bounds, &topmost))
    {
      PvPoint corner = pv_viewport_to_pixel (&self->viewport, (PvPoint){ .x = bounds.x, .y = bounds.y });

      area =
          (GdkRectangle){ .x = (int) corner.x,
                          .y = (int) corner.y,
                          .width = (int) (bounds.width * self->viewport.zoom) + 1,
                          .height = (int) (MIN (bounds.height, PV_NODE_HEIGHT) * self->viewport.zoom) + 1 };
      if (gdk_rectangle_intersect (&area, &all, &area))
        return area;
    }
  return (GdkRectangle){ .x = all.width / 2, .y = all.height / 3, .width = 1, .height = 1 };
}

const PvViewport *
pv_canvas_get_viewport (PvCanvas *self)
{
  g_return_val_if_fail (PV_IS_CANVAS (self), NULL);

  return &self->viewport;
}

void
pv_canvas_set_zoom (PvCanvas *self, double zoom)
{
  g_return_if_fail (PV_IS_CANVAS (self));

  pv_viewport_zoom_at (&self->viewport, get_middle_pixel (self), zoom);
  pv_canvas_view_moved (self);
}

void
pv_canvas_centre_on (PvCanvas *self, PvPoint point)
{
  g_return_if_fail (PV_IS_CANVAS (self));

  pv_viewport_put (&self->viewport, point, get_middle_pixel (self));
  pv_canvas_view_moved (self);
}

void
pv_canvas_fit (PvCanvas *self)
{
  g_return_if_fail (PV_IS_CANVAS (self));

  pv_graph_view_refit (self->graph_view, TRUE);
  fit (self);
}

void
pv_canvas_set_cover (PvCanvas *self, double top, double bottom_right)
{
  g_return_if_fail (PV_IS_CANVAS (self));

  if (top == self->covered_top && bottom_right == self->covered_right)
    return;

  self->covered_top = top;
  self->covered_right = bottom_right;
  pv_canvas_measure_cover (self);
  if (self->is_fitted && !self->needs_first_view)
    fit (self);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
pv_canvas_show_first_view (PvCanvas *self)
{
  g_return_if_fail (PV_IS_CANVAS (self));

  pv_workspace_get_view (pv_graph_view_get_workspace (self->graph_view))->zoom = 0;
  self->needs_first_view = TRUE;
}

void
pv_canvas_toggle_group (PvCanvas *self, guint item)
{
  g_return_if_fail (PV_IS_CANVAS (self));

  const PvBox *box = pv_layout_get_box_of (pv_graph_view_get_layout (self->graph_view), item);
  PvPoint corner = pv_viewport_to_pixel (&self->viewport, (PvPoint){ .x = box->rect.x, .y = box->rect.y });

  /* The corner of a large open group may be far out of sight. */
  g_free (self->anchor);
  self->anchor = g_strdup (pv_graph_view_get_layout (self->graph_view)->tree->items[item].name);
  self->anchor_pixel = (PvPoint){ .x = MAX (corner.x, 0), .y = MAX (corner.y, 0) };
  pv_graph_view_set_open (self->graph_view, item, !box->is_open);
}

/* What is in the middle stays there as the window grows, and a picture that was fitted stays so. */
static void
pv_canvas_size_allocate (GtkWidget *widget, GtkAllocation *allocation)
{
  PvCanvas *self = PV_CANVAS (widget);
  gboolean has_changed =
      allocation->width != self->viewport.width || allocation->height != self->viewport.height;

  GTK_WIDGET_CLASS (pv_canvas_parent_class)->size_allocate (widget, allocation);
  if (!has_changed)
    return;

  self->viewport.origin.x -= (allocation->width - self->viewport.width) / 2 / self->viewport.zoom;
  self->viewport.width = allocation->width;
  self->viewport.height = allocation->height;
  pv_canvas_measure_cover (self);
  if (self->is_fitted && !self->needs_first_view)
    {
      pv_graph_view_refit (self->graph_view, FALSE);
      fit (self);
    }
  show_first_view (self);
}

static gboolean
drag_motion_cb (GtkWidget *widget, GdkDragContext *context, int x, int y, guint time)
{
  gboolean is_op = gtk_drag_dest_find_target (widget, context, NULL) != GDK_NONE;

  if (is_op)
    gdk_drag_status (context, GDK_ACTION_COPY, time);
  return is_op;
}

static gboolean
drag_drop_cb (GtkWidget *widget, GdkDragContext *context, int x, int y, guint time)
{
  GdkAtom target = gtk_drag_dest_find_target (widget, context, NULL);

  if (target != GDK_NONE)
    gtk_drag_get_data (widget, context, target, time);
  return target != GDK_NONE;
}

static void
pv_canvas_drag_data_received (GtkWidget *widget, GdkDragContext *context, int x, int y,
                              GtkSelectionData *data, guint info, guint time)
{
  PvCanvas *self = PV_CANVAS (widget);
  g_autofree char *op = g_strndup ((const char *) gtk_selection_data_get_data (data),
                                   (gsize) MAX (gtk_selection_data_get_length (data), 0));
  const PvGraph *graph = pv_workspace_get_document (pv_graph_view_get_workspace (self->graph_view))->graph;

  if (op && pv_graph_find_op_def (graph, op) && pv_graph_view_get_layout (self->graph_view))
    pv_drawing_add (self->graph_view, op,
                    pv_viewport_to_picture (&self->viewport, (PvPoint){ .x = x, .y = y }), (PvSocket){ 0 });
  gtk_drag_finish (context, TRUE, FALSE, time);
  gtk_widget_grab_focus (widget);
}

void
pv_canvas_attach (PvCanvas *self, PvRunner *runner, PvGraphView *graph_view)
{
  g_return_if_fail (PV_IS_CANVAS (self));
  g_return_if_fail (PV_IS_RUNNER (runner));
  g_return_if_fail (PV_IS_GRAPH_VIEW (graph_view));

  self->runner = g_object_ref (runner);
  self->graph_view = g_object_ref (graph_view);
  pv_listen (runner, "state-changed", gtk_widget_queue_draw, self);
  pv_listen (graph_view, "picture-changed", picture_changed_cb, self);
  pv_listen (graph_view, "selection-changed", gtk_widget_queue_draw, self);
  pv_listen (graph_view, "reveal-requested", reveal_requested_cb, self);
  pv_listen (graph_view, "refiltered", pv_canvas_show_first_view, self);
}

/* The boxes are as large as their text, so it is the whole picture that follows the desktop's fonts. */
static void
follow_text_scale (PvCanvas *self)
{
  double resolution = gdk_screen_get_resolution (gtk_widget_get_screen (GTK_WIDGET (self)));

  self->viewport.text_scale = resolution > 0 ? resolution / PLAIN_RESOLUTION : 1;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
pv_canvas_finalize (GObject *object)
{
  PvCanvas *self = PV_CANVAS (object);

  pv_canvas_end_drag (self);
  g_clear_object (&self->graph_view);
  g_clear_object (&self->runner);
  pv_labels_free (self->labels);
  g_clear_pointer (&self->frame, cairo_surface_destroy);
  g_free (self->anchor);
  G_OBJECT_CLASS (pv_canvas_parent_class)->finalize (object);
}

static void
pv_canvas_class_init (PvCanvasClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = pv_canvas_finalize;
  widget_class->draw = pv_canvas_draw;
  widget_class->query_tooltip = pv_canvas_query_tooltip;
  widget_class->size_allocate = pv_canvas_size_allocate;
  widget_class->drag_data_received = pv_canvas_drag_data_received;
  pv_canvas_install_pointer (widget_class);
  pv_canvas_install_keys (widget_class);
  signals[MENU_REQUESTED] = pv_signal_new (klass, "menu-requested", G_TYPE_POINTER);
  signals[NODE_ACTIVATED] = pv_signal_new (klass, "node-activated", G_TYPE_NONE);
  signals[VIEW_CHANGED] = pv_signal_new (klass, "view-changed", G_TYPE_NONE);
}

static void
pv_canvas_init (PvCanvas *self)
{
  GtkWidget *widget = GTK_WIDGET (self);

  self->labels = pv_labels_new ();
  follow_text_scale (self);
  pv_listen (gtk_widget_get_screen (widget), "notify::resolution", follow_text_scale, self);
  self->viewport.zoom = self->viewport.text_scale;
  gtk_widget_set_can_focus (widget, TRUE);
  gtk_widget_set_has_tooltip (widget, TRUE);
  gtk_widget_add_events (widget, GDK_BUTTON_PRESS_MASK | GDK_BUTTON_RELEASE_MASK | GDK_POINTER_MOTION_MASK
                                     | GDK_SCROLL_MASK | GDK_SMOOTH_SCROLL_MASK);
  /* With none of GTK's defaults, a drag of anything else goes on to the window. */
  g_signal_connect (self, "drag-motion", G_CALLBACK (drag_motion_cb), NULL);
  g_signal_connect (self, "drag-drop", G_CALLBACK (drag_drop_cb), NULL);
  gtk_drag_dest_set (widget, 0, &pv_palette_drag_target, 1, GDK_ACTION_COPY);
  atk_object_set_name (gtk_widget_get_accessible (widget), _ ("Graph"));
}
