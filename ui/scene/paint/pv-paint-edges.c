#include <math.h>

#include "ui/scene/paint/pv-occupancy.h"
#include "ui/scene/paint/pv-paint.h"

#define STUB_LENGTH 14
#define STUB_INSET 12
#define MIN_BEND 14
#define MAX_REVEALED 400
#define MIN_PIXELS 2.5 /* of an ordinary edge that is worth drawing */
#define SHAPE_HEIGHT 11
#define MAX_SHAPE_WIDTH 200

/* The widths of lines, in points, and the least that they may have in pixels. */
#define EDGE_WIDTH 1.2
#define STATE_EDGE_WIDTH 1.8
#define MINOR_COPY_WIDTH 1.4
#define HOST_COPY_WIDTH 2.4
#define MIN_COPY_WIDTH 2
#define MAX_COPY_WIDTH 6
#define MIN_EDGE_PIXELS 0.6
#define MIN_COPY_PIXELS 1.5

#define OUTSIDE_COPY_STRENGTH 0.35
#define HEAD_LENGTH 6    /* beyond the width of the line */
#define HEAD_SPREAD 0.55 /* half of a head's width, as a share of its length */

/* The least for a few bytes, and the most for a gigabyte. */
static double
get_copy_width (gint64 bytes)
{
  double width = 0.5 + 0.6 * log10 (1 + (double) bytes);

  return CLAMP (width, MIN_COPY_WIDTH, MAX_COPY_WIDTH);
}

PvStroke
pv_paint_get_edge_stroke (const PvPaint *self, PvConnectorKind kind, const PvTraffic *traffic)
{
  static const PvLineStyle styles[] = { [PV_CONNECTOR_CONTROL] = PV_LINE_DASHED,
                                        [PV_CONNECTOR_STATE] = PV_LINE_DOTTED,
                                        [PV_CONNECTOR_DATA] = PV_LINE_SOLID };
  PvStroke stroke = { .colour = self->theme->edge,
                      .width = kind == PV_CONNECTOR_STATE ? STATE_EDGE_WIDTH : EDGE_WIDTH,
                      .style = styles[kind] };

  switch (pv_traffic_get_kind (traffic))
    {
    case PV_TRAFFIC_COPY:
      stroke = (PvStroke){ .colour = self->theme->copy,
                           .width = get_copy_width (traffic->in_step.bytes),
                           .style = PV_LINE_SOLID };
      break;
    case PV_TRAFFIC_OFF_BUS:
      stroke = (PvStroke){ .colour = self->theme->copy, .width = MINOR_COPY_WIDTH, .style = PV_LINE_DASHED };
      break;
    case PV_TRAFFIC_HOST:
      stroke = (PvStroke){ .colour = self->theme->copy, .width = HOST_COPY_WIDTH, .style = PV_LINE_DOTTED };
      break;
    case PV_TRAFFIC_OUTSIDE:
      stroke = (PvStroke){ .colour = pv_colour_mix (self->theme->background, self->theme->copy,
                                                    OUTSIDE_COPY_STRENGTH),
                           .width = MINOR_COPY_WIDTH,
                           .style = PV_LINE_SOLID };
      break;
    case PV_TRAFFIC_NONE:
      break;
    }
  if (!pv_paint_shows_text (self))
    stroke.style = PV_LINE_SOLID;

  stroke.width =
      MAX (stroke.width, (traffic->in_step.count ? MIN_COPY_PIXELS : MIN_EDGE_PIXELS) / self->zoom);
  return stroke;
}

/* Returns the new last point. */
static PvPoint *
add_piece (PvPoint *last, PvPoint to, double bend)
{
  last[1] = (PvPoint){ last->x, last->y + bend };
  last[2] = (PvPoint){ to.x, to.y - bend };
  last[3] = to;
  return last + 3;
}

void
pv_paint_arrow (const PvPaint *self, const PvStretch *stretches, guint n_stretches, gboolean points_up,
                PvStroke stroke)
{
  g_autofree PvPoint *points = g_new (PvPoint, 6 * n_stretches + 1);
  PvPoint *last = points;
  double length = pv_paint_shows_text (self) ? HEAD_LENGTH + MIN (stroke.width, MAX_COPY_WIDTH) : 1;
  double sign = points_up ? -1 : 1;
  PvPoint start = { stretches[0].x, stretches[0].top };
  PvPoint end = { stretches[n_stretches - 1].x, stretches[n_stretches - 1].bottom };
  PvPoint tip = points_up ? start : end;

  /* The line stops at the base of its head. */
  if (points_up)
    start.y += length - 1;
  else
    end.y -= length - 1;
  *last = start;
  for (guint i = 0; i < n_stretches; i++)
    {
      double top = i + 1 == n_stretches ? MIN (stretches[i].top, end.y) : stretches[i].top;
      double bottom = i + 1 == n_stretches ? end.y : stretches[i].bottom;
      if (i > 0)
        last = add_piece (last, (PvPoint){ stretches[i].x, top },
                          MAX (fabs (top - last->y) / 2, MIN (MIN_BEND, fabs (stretches[i].x - last->x))));
      if (bottom > (i > 0 ? top : start.y))
        last = add_piece (last, (PvPoint){ stretches[i].x, bottom }, 0);
    }
  if (last > points)
    self->painter->curve (self->painter, points, (guint) (last - points) + 1, stroke);

  if (pv_paint_shows_text (self) && pv_rect_contains (pv_rect_grow (self->visible, PV_OVERHANG), tip))
    self->painter->triangle (self->painter,
                             (PvPoint[]){ tip,
                                          { tip.x - HEAD_SPREAD * length, tip.y - sign * length },
                                          { tip.x + HEAD_SPREAD * length, tip.y - sign * length } },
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
  if (connector->is_hidden && !is_selected (self, connector))
    return FALSE;
  return pv_rect_overlaps (pv_rect_grow (connector->bounds, PV_OVERHANG), self->visible);
}

static void
paint_connector (const PvPaint *self, guint index)
{
  const PvLayout *layout = self->picture->layout;
  const PvConnector *connector = layout->connectors->pdata[index];
  const PvConnectorMarks *marks = &self->picture->connectors[index];
  PvStroke stroke = pv_paint_get_edge_stroke (self, connector->kind, &marks->traffic);

  if (is_selected (self, connector) && pv_traffic_get_shown (&marks->traffic)->count == 0)
    stroke.colour = self->theme->selection;
  pv_paint_arrow (pv_paint_unless_faded (self, marks->is_lit),
                  &g_array_index (layout->stretches, PvStretch, connector->route.first), connector->route.n,
                  connector->points_up, stroke);
}

/* The copies of the step go last, so that no other edge covers them. */
void
pv_paint_connectors (const PvPaint *self)
{
  g_autoptr (GArray) copies = g_array_new (FALSE, FALSE, sizeof (guint));
  const GPtrArray *connectors = self->picture->layout->connectors;
  guint n_revealed[2] = { 0 };

  PV_FOR_EACH_CONNECTOR_NEAR (i, self->picture->layout, self->visible)
    {
      const PvConnector *connector = connectors->pdata[i];
      gboolean in_step;

      if (!is_on_show (self, connector))
        continue;
      in_step = pv_traffic_is_of_step (&self->picture->connectors[i].traffic);
      if (connector->is_hidden && n_revealed[in_step]++ >= MAX_REVEALED)
        continue;
      if (in_step)
        g_array_append_val (copies, i);
      else if ((connector->bounds.width + connector->bounds.height) * self->zoom >= MIN_PIXELS)
        paint_connector (self, i);
    }
  for (guint i = 0; i < copies->len; i++)
    paint_connector (self, g_array_index (copies, guint, i));
}

static void
paint_copy_label (const PvPaint *self, const PvConnectorMarks *marks, PvOccupancy *taken)
{
  g_autofree char *text = pv_traffic_dup_label (&marks->traffic);

  pv_paint_badge (self, pv_rect_get_centre (marks->label), 0.5, 2 * marks->label.width,
                  pv_paint_get_copy_badge (self, text, &marks->traffic));
  if (taken)
    pv_occupancy_claim (taken, marks->label);
}

/* "1×224×224×3". NULL if not even the rank is known. */
static char *
describe_shape (const PvShape *shape)
{
  GString *text;

  if (shape->rank == PV_UNKNOWN)
    return NULL;
  text = g_string_new (shape->rank == 0 ? _ ("scalar") : "");
  for (int i = 0; i < shape->rank; i++)
    if (shape->dim[i] == PV_UNKNOWN)
      g_string_append (text, i > 0 ? "×?" : "?");
    else
      g_string_append_printf (text, "%s%" G_GINT64_FORMAT, i > 0 ? "×" : "", shape->dim[i]);
  return g_string_free (text, FALSE);
}

/* Beside the start of the edge, if there is room. So edges from one port share one. */
static void
paint_shape (const PvPaint *self, const PvConnector *connector, PvOccupancy *taken)
{
  const PvStretch *start =
      &g_array_index (self->picture->layout->stretches, PvStretch, connector->route.first);
  g_autofree char *text = NULL;
  PvRect rect = { .x = start->x + 6, .y = start->top + 5, .width = 0, .height = SHAPE_HEIGHT / 2.0 };

  if (connector->kind != PV_CONNECTOR_DATA || connector->tensor.node == PV_NONE || connector->points_up)
    return;
  text = describe_shape (&pv_shapes_get (self->picture->study->shapes, connector->tensor)->shape);
  if (!text)
    return;
  rect.width = pv_labels_get (self->labels, text, PV_FONT_SHAPE, MAX_SHAPE_WIDTH)->width;
  if (pv_occupancy_count (taken, rect) > 0)
    return;
  pv_occupancy_claim (taken, rect);
  self->painter->box (
      self->painter,
      (PvRect){ .x = rect.x - 1, .y = rect.y - 1, .width = rect.width + 2, .height = SHAPE_HEIGHT }, 2,
      pv_paint_get_paper (self, connector->from), PV_NO_STROKE);
  pv_paint_text (self, (PvPoint){ rect.x, rect.y + SHAPE_HEIGHT / 2.0 - 1 }, text, PV_FONT_SHAPE,
                 MAX_SHAPE_WIDTH, self->theme->dim_text);
}

void
pv_paint_edge_labels (const PvPaint *self)
{
  g_autoptr (PvOccupancy) taken = self->zoom >= PV_MIN_ZOOM_FOR_SHAPES ? pv_occupancy_new () : NULL;
  const GPtrArray *connectors = self->picture->layout->connectors;

  PV_FOR_EACH_CONNECTOR_NEAR (i, self->picture->layout, self->visible)
    {
      const PvConnectorMarks *marks = &self->picture->connectors[i];

      if (marks->label.width > 0 && pv_rect_overlaps (marks->label, self->visible)
          && is_on_show (self, connectors->pdata[i]))
        paint_copy_label (pv_paint_unless_faded (self, marks->is_lit), marks, taken);
    }
  if (!taken)
    return;
  PV_FOR_EACH_CONNECTOR_NEAR (i, self->picture->layout, self->visible)
    if (is_on_show (self, connectors->pdata[i]))
      paint_shape (pv_paint_unless_faded (self, self->picture->connectors[i].is_lit), connectors->pdata[i],
                   taken);
}

/* A short line with a ring at its loose end, which stands for the box's hidden inputs or outputs. */
static void
paint_stub (const PvPaint *self, PvRect rect, gboolean is_output, const PvTraffic *traffic)
{
  PvStroke stroke = pv_paint_get_edge_stroke (self, PV_CONNECTOR_DATA, traffic);
  PvPoint foot = { rect.x + STUB_INSET, is_output ? rect.y + rect.height : rect.y };
  PvPoint end = { foot.x, foot.y + (is_output ? STUB_LENGTH : -STUB_LENGTH + 2) };
  g_autofree char *text = pv_traffic_is_of_step (traffic) ? pv_traffic_dup_label (traffic) : NULL;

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
  PvRect rect = pv_layout_get_box (self->picture->layout, box)->rect;

  for (int is_output = FALSE; is_output <= TRUE; is_output++)
    if (marks->has_stub[is_output] && pv_paint_shows_text (self))
      paint_stub (self, rect, is_output, &marks->stub[is_output]);
    else if (marks->has_stub[is_output] && pv_traffic_is_of_step (&marks->stub[is_output]))
      self->painter->box (self->painter,
                          pv_rect_around ((PvPoint){ rect.x + STUB_INSET, rect.y + is_output * rect.height },
                                          MAX (20, 4 / self->zoom), MAX (30, 4 / self->zoom)),
                          0, self->theme->copy, PV_NO_STROKE);
}
