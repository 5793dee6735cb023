/* The actions that change what is on show, and never the document. */
#include "ui/widgets/pv-shortcuts.h"
#include "ui/window/pv-window-private.h"

#define ZOOM_STEP 1.25

static void
zoom_by (PvWindow *self, double factor)
{
  pv_canvas_set_zoom (self->canvas, pv_canvas_get_viewport (self->canvas)->zoom * factor);
}

static void
zoom_in_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  zoom_by (window, ZOOM_STEP);
}

static void
zoom_out_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  zoom_by (window, 1 / ZOOM_STEP);
}

static void
zoom_reset_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvCanvas *canvas = PV_WINDOW (window)->canvas;

  pv_canvas_set_zoom (canvas, pv_canvas_get_viewport (canvas)->text_scale);
}

static void
zoom_fit_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_canvas_fit (PV_WINDOW (window)->canvas);
}

static void
toggle_group_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  pv_canvas_toggle_group (self->canvas, pv_graph_view_get_only_selected (self->graph_view));
}

static void
open_groups_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  pv_graph_view_set_all_open (self->graph_view, TRUE);
  pv_canvas_fit (self->canvas);
}

static void
close_groups_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  pv_graph_view_set_all_open (self->graph_view, FALSE);
  pv_canvas_fit (self->canvas);
}

static void
select_all_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;
  const PvItem *root = &pv_graph_view_get_layout (self->graph_view)->tree->items[PV_ROOT];

  pv_graph_view_select (self->graph_view, root->children, root->n_children, FALSE);
}

static void
search_ops_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_window_present_page (PV_WINDOW (window)->palette);
  pv_palette_focus (PV_WINDOW (window)->palette);
}

static void
find_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_window_present_page (PV_WINDOW (window)->finder);
  pv_finder_focus (PV_WINDOW (window)->finder);
}

static void
inspect_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  gtk_widget_show (GTK_WIDGET (PV_WINDOW (window)->inspector));
  pv_inspector_start_editing (PV_WINDOW (window)->inspector);
}

static void
focus_canvas_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_window_focus_canvas (window);
}

static void
shortcuts_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  pv_shortcuts_show (window);
}

void
pv_window_add_view_actions (PvWindow *self)
{
  static const GActionEntry actions[] = {
    { .name = "zoom-in", .activate = zoom_in_cb },
    { .name = "zoom-out", .activate = zoom_out_cb },
    { .name = "zoom-reset", .activate = zoom_reset_cb },
    { .name = "zoom-fit", .activate = zoom_fit_cb },
    { .name = "toggle-group", .activate = toggle_group_cb },
    { .name = "open-groups", .activate = open_groups_cb },
    { .name = "close-groups", .activate = close_groups_cb },
    { .name = "search-ops", .activate = search_ops_cb },
    { .name = "find", .activate = find_cb },
    { .name = "inspect", .activate = inspect_cb },
    { .name = "focus-canvas", .activate = focus_canvas_cb },
    { .name = "shortcuts", .activate = shortcuts_cb },
    { .name = "select-all", .activate = select_all_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}
