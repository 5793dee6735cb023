#include <math.h>

#include "ui/scene/pv-paint.h"

#define STUB_LENGTH 14
#define STUB_INSET 12
#define MIN_BEND 14
#define MAX_REVEALED 400

PvStroke
pv_paint_get_edge_stroke (const PvPaint *self, PvConnectorKind kind, const PvTraffic *traffic)
{
  static const PvLineStyle styles[] = { [PV_CONNECTOR_CONTROL] = PV_LINE_DASHED,
                                        [PV_CONNECTOR_STATE] = PV_LINE_DOTTED,
                                        [PV_CONNECTOR_DATA] = PV_LINE_SOLID };
  PvStroke stroke = { self->theme->edge, kind == PV_CONNECTOR_STATE ? 1.8 : 1.2,
                      pv_paint_shows_text (self) ? styles[kind] : PV_LINE_SOLID };

  /* From 2 points for a few bytes to 6 for a gigabyte. */
  if (traffic->in_step.count > 0)
    stroke =
        (PvStroke){ self->theme->copy, CLAMP (0.5 + 0.6 * log10 (1 + (double) traffic->in_step.bytes), 2, 6),
                    PV_LINE_SOLID };
  else if (traffic->outside.count > 0)
    stroke =
        (PvStroke){ pv_colour_mix (self->theme->background, self->theme->copy, 0.35), 1.4, PV_LINE_SOLID };

  stroke.width = MAX (stroke.width, (traffic->in_step.count ? 1.5 : 0.6) / self->zoom);
  return stroke;
}

static void
add_piece (GArray *points, PvPoint to, double bend)
{
  PvPoint from = g_array_index (points, PvPoint, points->len - 1);
  const PvPoint piece[] = { { from.x, from.y + bend }, { to.x, to.y - bend }, to };

  g_array_append_vals (points, piece, G_N_ELEMENTS (piece));
}

void
pv_paint_arrow (const PvPaint *self, const PvStretch *stretches, guint n_stretches, gboolean points_up,
                PvStroke stroke)
{
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (PvPoint));
  double length = 6 + MIN (stroke.width, 6), sign = points_up ? -1 : 1;
  PvPoint start = { stretches[0].x, stretches[0].top },
          end = { stretches[n_stretches - 1].x, stretches[n_stretches - 1].bottom };
  PvPoint tip = points_up ? start : end;

  /* The line stops at the base of its head. */
  (points_up ? &start : &end)->y -= sign * (length - 1);
  g_array_append_val (points, start);
  for (guint i = 0; i < n_stretches; i++)
    {
      double top = i + 1 == n_stretches ? MIN (stretches[i].top, end.y) : stretches[i].top;
      double bottom = i + 1 == n_stretches ? end.y : stretches[i].bottom;
      PvPoint last = g_array_index (points, PvPoint, points->len - 1);

      if (i > 0)
        add_piece (points, (PvPoint){ stretches[i].x, top },
                   MAX (fabs (top - last.y) / 2, MIN (MIN_BEND, fabs (stretches[i].x - last.x))));
      if (bottom > (i > 0 ? top : start.y))
        add_piece (points, (PvPoint){ stretches[i].x, bottom }, 0);
    }
  self->painter->curve (self->painter, (gconstpointer) points->data, points->len, stroke);

  if (pv_paint_shows_text (self))
    self->painter->triangle (self->painter,
                             (PvPoint[]){ tip,
                                          { tip.x - 0.55 * length, tip.y - sign * length },
                                          { tip.x + 0.55 * length, tip.y - sign * length } },
                             stroke.colour);
}

static gboolean
is_selected (const PvPaint *self, const PvConnector *connector)
{
  const PvLayout *layout = self->picture->layout;

  return self->is_selected
         && (self->is_selected[pv_layout_get_box (layout, connector->from)->item]
             || self->is_selected[pv_layout_get_box (layout, connector->to)->item]);
}

static gboolean
is_on_show (const PvPaint *self, const PvConnector *connector)
{
  return pv_rect_overlaps (pv_rect_grow (connector->bounds, 4 * MIN_BEND), self->visible)
         && (!connector->is_hidden || is_selected (self, connector));
}

/* The copies of the step go last, so that no other edge covers them. */
void
pv_paint_connectors (const PvPaint *self)
{
  const PvLayout *layout = self->picture->layout;

  for (int in_step = FALSE; in_step <= TRUE; in_step++)
    for (guint i = 0, n_revealed = 0; i < layout->connectors->len; i++)
      {
        const PvConnector *connector = layout->connectors->pdata[i];
        const PvTraffic *traffic = &self->picture->connectors[i].traffic;
        PvStroke stroke;

        if ((traffic->in_step.count > 0) != in_step || !is_on_show (self, connector)
            || (connector->is_hidden && n_revealed++ >= MAX_REVEALED))
          continue;
        stroke = pv_paint_get_edge_stroke (self, connector->kind, traffic);
        if (is_selected (self, connector) && pv_traffic_get_shown (traffic)->count == 0)
          stroke.colour = self->theme->selection;
        pv_paint_arrow (self, &g_array_index (layout->stretches, PvStretch, connector->route.first),
                        connector->route.n, connector->points_up, stroke);
      }
}

void
pv_paint_copy_labels (const PvPaint *self)
{
  for (guint i = 0; i < self->picture->layout->connectors->len; i++)
    {
      const PvConnectorMarks *marks = &self->picture->connectors[i];
      g_autofree char *text = NULL;

      if (marks->traffic.in_step.count == 0
          || !is_on_show (self, self->picture->layout->connectors->pdata[i]))
        continue;
      text = pv_traffic_dup_label (&marks->traffic);
      pv_paint_badge (self, pv_rect_get_centre (marks->label), 0.5, 2 * marks->label.width,
                      pv_paint_get_copy_badge (self, text, &marks->traffic));
    }
}

/* A short line with a ring at its loose end, which stands for the box's hidden inputs or outputs. */
static void
paint_stub (const PvPaint *self, PvRect rect, gboolean is_output, const PvTraffic *traffic)
{
  PvStroke stroke = pv_paint_get_edge_stroke (self, PV_CONNECTOR_DATA, traffic);
  PvPoint foot = { rect.x + STUB_INSET, is_output ? rect.y + rect.height : rect.y };
  PvPoint end = { foot.x, foot.y + (is_output ? STUB_LENGTH : -STUB_LENGTH + 2) };
  g_autofree char *text = traffic->in_step.count ? pv_traffic_dup_label (traffic) : NULL;

  stroke.width = MIN (stroke.width, 2);
  self->painter->curve (self->painter, (PvPoint[]){ foot, foot, end, end }, 4, stroke);
  if (text)
    pv_paint_badge (self, (PvPoint){ rect.x + 2, end.y }, 0, rect.width,
                    pv_paint_get_copy_badge (self, text, traffic));
  else
    self->painter->box (self->painter, pv_rect_around (end, 6, 6), 3, self->theme->background, stroke);
}

void
pv_paint_stubs (const PvPaint *self, guint box)
{
  const PvBoxMarks *marks = &self->picture->boxes[box];

  for (int is_output = FALSE; is_output <= TRUE && pv_paint_shows_text (self); is_output++)
    if (marks->has_stub[is_output])
      paint_stub (self, pv_layout_get_box (self->picture->layout, box)->rect, is_output,
                  &marks->stub[is_output]);
}
