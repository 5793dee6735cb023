#include "core/base/pv-text.h"
#include "ui/canvas/pv-canvas-private.h"

const PvTraffic *
pv_canvas_pick_traffic (PvCanvas *self, PvPoint point)
{
  return pv_picture_pick_traffic (pv_graph_view_get_picture (self->graph_view), point, self->viewport.zoom);
}

static char *
describe_traffic (const PvTraffic *traffic, const PvStudy *study)
{
  guint n_others = pv_traffic_get_shown (traffic)->count - 1;
  g_autofree char *name = pv_study_dup_short_tensor_name (study, traffic->largest->tensor);
  g_autofree char *route = pv_copy_dup_route (traffic->largest, study);
  g_autofree char *size = pv_text_size (traffic->largest->bytes);
  g_autoptr (GString) hint = g_string_new (NULL);

  if (n_others > 0)
    pv_text_add_sentence (hint, ngettext ("%u more copy is here.", "%u more copies are here.", n_others),
                          n_others);
  pv_text_add_sentence (hint, "%s", _ ("Click to see why, and what moving an end would do."));
  return g_markup_printf_escaped ("<b>%s</b>\n%s, %s\n%s", name, route, size, hint->str);
}

static char *
describe_box (const PvPicture *picture, const PvBox *box)
{
  const PvItem *item = &picture->layout->tree->items[box->item];
  g_autofree char *details = NULL;

  if (item->kind == PV_ITEM_GROUP)
    details = g_strdup (_ ("Double-click to open; right-click to choose a device."));
  else
    details = pv_study_dup_reason (picture->study, item->node);
  return g_markup_printf_escaped ("<b>%s</b>\n%s", item->name, details);
}

gboolean
pv_canvas_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
  PvCanvas *self = PV_CANVAS (widget);
  const PvPicture *picture = pv_graph_view_get_picture (self->graph_view);
  PvPoint pixel = { .x = x, .y = y };
  PvPoint point = pv_viewport_to_picture (&self->viewport, pixel);
  g_autofree char *markup = NULL;
  const PvTraffic *traffic;
  const PvBox *box;
  guint shade;

  if (!picture || self->drag.kind != PV_DRAG_NONE || gtk_grab_get_current ())
    return FALSE;
  if (pv_canvas_has_legend_at (self, pixel))
    {
      gtk_tooltip_set_text (tooltip, _ ("Click to pick out these nodes"));
      return pv_canvas_pick_legend (self, pixel, &shade);
    }

  /* A tooltip would cover the dot that the pointer is about to drag from. */
  if (pv_canvas_has_port_at (self, point))
    return FALSE;

  traffic = pv_canvas_pick_traffic (self, point);
  box = pv_layout_pick (picture->layout, point);
  if (!traffic && box->is_open)
    return FALSE;
  markup = traffic ? describe_traffic (traffic, picture->study) : describe_box (picture, box);
  gtk_tooltip_set_markup (tooltip, markup);
  return TRUE;
}
