#include <math.h>

#include "ui/canvas/pv-canvas-private.h"
#include "ui/widgets/pv-shortcuts.h"

#define PAN_STEP 80
#define MOVE_STEP 10

/* How much more a step to the side counts than one ahead. */
#define SIDEWAYS_COST 2.5

static PvPoint
get_handle (const PvBox *box)
{
  return (PvPoint){ .x = pv_rect_get_centre (box->rect).x,
                    .y = box->rect.y + MIN (box->rect.height, PV_TITLE_HEIGHT) / 2 };
}

/* The nearest box in a direction from the selected one, or with none selected the nearest to the middle. */
static guint
find_neighbour (PvCanvas *self, const PvLayout *layout, PvPoint direction)
{
  guint current = pv_graph_view_get_only_selected (self->graph_view);
  guint best = PV_NONE;
  PvPoint from = current == PV_NONE ? pv_rect_get_centre (pv_viewport_get_visible (&self->viewport))
                                    : get_handle (pv_layout_get_box_of (layout, current));
  double best_cost = G_MAXDOUBLE;

  for (guint i = 1; i < layout->boxes->len; i++)
    {
      PvPoint to = get_handle (pv_layout_get_box (layout, i));
      double ahead = (to.x - from.x) * direction.x + (to.y - from.y) * direction.y;
      double cost =
          fabs (ahead) + SIDEWAYS_COST * fabs ((to.x - from.x) * direction.y + (to.y - from.y) * direction.x);

      if ((current == PV_NONE || ahead > 1) && cost < best_cost)
        {
          best_cost = cost;
          best = pv_layout_get_box (layout, i)->item;
        }
    }
  return best;
}

static void
nudge (PvCanvas *self, const PvLayout *layout, PvPoint direction)
{
  g_autoptr (GArray) items = pv_drawing_list_movable (self->graph_view);
  PvWorkspace *workspace = pv_graph_view_get_workspace (self->graph_view);

  if (items->len > 0)
    pv_workspace_edit (
        workspace, pv_drawing_move (layout, items, pv_workspace_get_document (workspace),
                                    (PvPoint){ .x = MOVE_STEP * direction.x, .y = MOVE_STEP * direction.y }));
}

static void
press_arrow (PvCanvas *self, const PvLayout *layout, PvPoint direction, GdkModifierType modifiers)
{
  guint item = find_neighbour (self, layout, direction);

  if (modifiers & GDK_MOD1_MASK)
    nudge (self, layout, direction);
  else if (modifiers & GDK_CONTROL_MASK)
    self->viewport.origin = pv_viewport_to_picture (
        &self->viewport, (PvPoint){ .x = PAN_STEP * direction.x, .y = PAN_STEP * direction.y });
  else if (item != PV_NONE)
    {
      pv_viewport_reveal (&self->viewport, pv_layout_get_box_of (layout, item)->rect);
      pv_graph_view_select (self->graph_view, &item, 1, (modifiers & GDK_SHIFT_MASK) != 0);
    }
  pv_canvas_view_moved (self);
}

static gboolean
activate_shortcut (GtkWidget *widget, guint key, GdkModifierType modifiers)
{
  GActionGroup *actions = gtk_widget_get_action_group (widget, "win");

  if (modifiers == 0 && key >= GDK_KEY_0 && key <= GDK_KEY_9)
    {
      g_action_group_activate_action (actions, "assign", g_variant_new_int32 ((int) (key - GDK_KEY_1)));
      return TRUE;
    }
  return pv_shortcuts_activate_on_canvas (widget, key, modifiers);
}

static gboolean
key_press (GtkWidget *widget, GdkEventKey *event)
{
  /* In the order of their keys: left, up, right and down. */
  static const PvPoint directions[] = {
    { .x = -1, .y = 0 },
    { .x = 0, .y = -1 },
    { .x = 1, .y = 0 },
    { .x = 0, .y = 1 },
  };
  PvCanvas *self = PV_CANVAS (widget);
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);
  GdkModifierType modifiers = event->state & gtk_accelerator_get_default_mod_mask ();

  if (!picture)
    return GDK_EVENT_PROPAGATE;

  /* Shift is left out of the shortcuts, because some keyboards need it for digits. */
  if (event->keyval >= GDK_KEY_Left && event->keyval <= GDK_KEY_Down)
    press_arrow (self, picture->layout, directions[event->keyval - GDK_KEY_Left], modifiers);
  else if (event->keyval == GDK_KEY_Escape && self->drag.kind != PV_DRAG_NONE)
    {
      pv_canvas_end_drag (self);
      gtk_widget_queue_draw (widget);
    }
  else if (event->keyval == GDK_KEY_Escape)
    {
      if (!pv_graph_view_clear_marks (self->graph_view))
        pv_graph_view_select (self->graph_view, NULL, 0, FALSE);
    }
  else if (!activate_shortcut (widget, gdk_keyval_to_lower (event->keyval),
                               modifiers & ~(guint) GDK_SHIFT_MASK))
    return gtk_bindings_activate_event (G_OBJECT (widget), event);
  return GDK_EVENT_STOP;
}

static gboolean
popup_menu (GtkWidget *widget)
{
  pv_canvas_request_menu (PV_CANVAS (widget), NULL);
  return TRUE;
}

void
pv_canvas_install_keys (GtkWidgetClass *widget_class)
{
  widget_class->key_press_event = key_press;
  widget_class->popup_menu = popup_menu;
}
