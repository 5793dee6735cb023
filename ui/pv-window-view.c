/* The actions that change what is on show, and never the document. */
#include "ui/pv-window-private.h"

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
  pv_canvas_set_zoom (PV_WINDOW (window)->canvas, 1);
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

  pv_canvas_toggle_group (self->canvas, pv_stage_get_only_selected (self->stage));
}

static void
set_all_open_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;

  pv_stage_set_all_open (self->stage, g_str_equal (g_action_get_name (G_ACTION (action)), "open-groups"));
  pv_canvas_fit (self->canvas);
}

static void
select_all_cb (GSimpleAction *action, GVariant *parameter, gpointer window)
{
  PvWindow *self = window;
  const PvItem *root = &pv_stage_get_picture (self->stage)->layout->tree->items[PV_ROOT];

  pv_stage_select (self->stage, root->children, root->n_children, FALSE);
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
    { .name = "open-groups", .activate = set_all_open_cb },
    { .name = "close-groups", .activate = set_all_open_cb },
    { .name = "select-all", .activate = select_all_cb },
  };

  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
}
