#include <math.h>

#include "core/ops/pv-tensor-info-text.h"
#include "ui/scene/paint/pv-occupancy.h"
#include "ui/scene/paint/pv-paint.h"

#define STUB_LENGTH 14
#define STUB_INSET 12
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
#define MIN_NEAR_EDGE_PIXELS 1.0
#define MIN_COPY_PIXELS 1.5

#define OUTSIDE_COPY_STRENGTH 0.35
#define HEAD_LENGTH 6 /* beyond the width of the line */
#define MIN_HEAD_PIXELS 4.5

/* From afar, labels grow and would cover each other. The largest few always show, and so many others. */
#define N_LABELS_ALWAYS_SHOWN 3
#define MAX_GROWN_LABELS 60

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
  if (!pv_paint_shows_names (self))
    stroke.style = PV_LINE_SOLID;

  if (pv_paint_shows_names (self))
    stroke.width = MAX (stroke.width, MIN_NEAR_EDGE_PIXELS / self->zoom);
  stroke.width =
      MAX (stroke.width, (traffic->in_step.count ? MIN_COPY_PIXELS : MIN_EDGE_PIXELS) / self->zoom);
  return stroke;
}

void
pv_paint_arrow (const PvPaint *self, PvArrow arrow, PvStroke stroke)
{
  gboolean has_head = pv_paint_shows_names (self);
  double length = MAX (HEAD_LENGTH + MIN (stroke.width, MAX_COPY_WIDTH), MIN_HEAD_PIXELS / self->zoom);
  g_auto (PvCurve) curve = pv_curve_trace (arrow, has_head ? length : 1);

  if (curve.n_points > 1)
    self->painter->curve (self->painter, curve.points, curve.n_points, stroke);
  if (has_head && pv_rect_contains (pv_rect_grow (self->visible, PV_OVERHANG), curve.head[0]))
    self->painter->triangle (self->painter, curve.head, stroke.colour);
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
is_revealed (const PvPaint *self, guint index)
{
  if (self->picture->copy)
    return self->picture->connectors[index].is_lit;
  return is_selected (self, self->picture->layout->connectors->pdata[index]);
}

static gboolean
is_on_show (const PvPaint *self, guint index)
{
  const PvConnector *connector = self->picture->layout->connectors->pdata[index];

  if (connector->is_hidden && !is_revealed (self, index))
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
  pv_paint_arrow (pv_paint_unless_faded (self, marks->is_lit), pv_connector_get_arrow (connector, layout),
                  stroke);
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

      if (!is_on_show (self, i))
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
paint_copy_label (const PvPaint *self, const PvCopyLabel *label)
{
  PvPaint magnified = pv_paint_magnify (pv_paint_unless_faded (self, label->is_lit), PV_FONT_BADGE,
                                        PV_MIN_ZOOM_OF_LABELS * pv_font_styles[PV_FONT_BADGE].size);
  g_autofree char *text = pv_copy_label_dup_text (label);

  pv_paint_badge (&magnified, pv_rect_get_centre (label->rect), 0.5, G_MAXDOUBLE,
                  pv_paint_get_copy_badge (self, text, label->traffic));
}

static gboolean
overlaps_any (PvRect rect, const PvRect *others, guint n_others)
{
  for (guint i = 0; i < n_others; i++)
    if (pv_rect_overlaps (rect, others[i]))
      return TRUE;
  return FALSE;
}

static void
paint_labels_from_afar (const PvPaint *self)
{
  const GArray *labels = self->picture->labels;
  guint most = pv_paint_shows_names (self) ? MAX_GROWN_LABELS : N_LABELS_ALWAYS_SHOWN;
  PvRect painted[MAX_GROWN_LABELS];
  guint n_painted = 0;

  for (guint i = 0; i < labels->len && n_painted < most; i++)
    {
      const PvCopyLabel *label = &g_array_index (labels, PvCopyLabel, i);
      PvRect rect = pv_copy_label_get_rect (label, self->zoom);

      if (!label->is_lit || !pv_rect_overlaps (rect, self->visible)
          || overlaps_any (rect, painted, n_painted))
        continue;
      paint_copy_label (self, label);
      painted[n_painted++] = rect;
    }
}

/* Beside the start of the edge, if there is room. So edges from one port share one. */
static void
paint_shape (const PvPaint *self, const PvConnector *connector, PvOccupancy *taken)
{
  PvArrow arrow = pv_connector_get_arrow (connector, self->picture->layout);
  g_autofree char *text = NULL;
  PvRect rect = { .x = arrow.stretches[0].x + 6,
                  .y = arrow.stretches[0].top + 5,
                  .height = SHAPE_HEIGHT / 2.0 };

  /* Between the boxes of a row there is no room. */
  if (connector->kind != PV_CONNECTOR_DATA || connector->tensor.node == PV_NONE || arrow.points_up
      || arrow.is_sideways)
    return;
  text = pv_tensor_info_describe_shape (pv_shapes_get (self->picture->study->shapes, connector->tensor));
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

  if (!pv_paint_shows_details (self))
    {
      paint_labels_from_afar (self);
      return;
    }

  /* The largest come to lie on top. */
  for (guint i = self->picture->labels->len; i-- > 0;)
    {
      const PvCopyLabel *label = &g_array_index (self->picture->labels, PvCopyLabel, i);

      if (!pv_rect_overlaps (label->rect, self->visible))
        continue;
      paint_copy_label (self, label);
      if (taken)
        pv_occupancy_claim (taken, label->rect);
    }
  if (!taken)
    return;
  PV_FOR_EACH_CONNECTOR_NEAR (i, self->picture->layout, self->visible)
    if (is_on_show (self, i))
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

  stroke.width = MIN (stroke.width, MAX (MIN_COPY_WIDTH, MIN_COPY_PIXELS / self->zoom));
  self->painter->curve (self->painter, (PvPoint[]){ foot, foot, end, end }, 4, stroke);
  self->painter->box (self->painter, pv_rect_around (end, 6, 6), 3, self->theme->background, stroke);
}

void
pv_paint_stubs (const PvPaint *self, guint box)
{
  const PvBoxMarks *marks = &self->picture->boxes[box];
  PvRect rect = pv_layout_get_box (self->picture->layout, box)->rect;

  for (int is_output = FALSE; is_output <= TRUE; is_output++)
    {
      gboolean is_copy = pv_traffic_is_of_step (&marks->stub[is_output]);
      PvPoint foot = { .x = rect.x + STUB_INSET, .y = rect.y + is_output * rect.height };

      if (!marks->has_stub[is_output] || (!is_copy && !pv_paint_shows_details (self)))
        continue;
      if (pv_paint_shows_names (self))
        paint_stub (self, rect, is_output, &marks->stub[is_output]);
      else
        self->painter->box (self->painter,
                            pv_rect_around (foot, MAX (20, 4 / self->zoom), MAX (30, 4 / self->zoom)), 0,
                            self->theme->copy, PV_NO_STROKE);
    }
}
