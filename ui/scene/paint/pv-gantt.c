#include "ui/scene/paint/pv-gantt.h"

#include <math.h>

#include "core/base/pv-text.h"

#define RULER_HEIGHT 20
#define LANE_HEIGHT 20
#define BAR_HEIGHT 16
#define MARGIN 10
#define MAX_NAME_WIDTH 220
#define MIN_TICK_DISTANCE 80
#define MIN_LABELLED_WIDTH 16
#define MAX_LABEL_WIDTH 600
#define REACH 3

#define FOR_EACH_SPAN(span, self, lane)                                                                     \
  for (const PvSpan *span = pv_lane_get_span (lane, 0); span < pv_lane_get_span (lane, (lane)->spans->len); \
       span++)                                                                                              \
    if (span->in_set_up == (self)->shows_set_up)

static const PvLane *
get_lane (const PvGantt *self, guint index)
{
  return self->timeline->lanes->pdata[index];
}

double
pv_gantt_get_duration (const PvGantt *self)
{
  return (double) MAX (
      self->shows_set_up ? self->timeline->step_start : self->timeline->end - self->timeline->step_start, 1);
}

double
pv_gantt_get_height (const PvGantt *self)
{
  return RULER_HEIGHT + LANE_HEIGHT * self->timeline->lanes->len;
}

double
pv_gantt_get_span_start (const PvGantt *self, const PvSpan *span)
{
  return (double) (span->start - (span->in_set_up ? 0 : self->timeline->step_start));
}

static char *
dup_lane_title (const PvGantt *self, const PvLane *lane)
{
  g_autofree char *name = pv_timeline_dup_lane_name (self->timeline, lane);

  return g_strconcat (name, pv_timeline_is_emulated (self->timeline, lane) ? _ (", emulated") : "", NULL);
}

/* To the right of the lanes' titles. */
static PvRect
find_plot (const PvGantt *self)
{
  double left = 0;

  for (guint i = 0; i < self->timeline->lanes->len; i++)
    {
      g_autofree char *title = dup_lane_title (self, get_lane (self, i));

      left = fmax (left, pv_labels_get (self->paint.labels, title, PV_FONT_DETAIL, MAX_NAME_WIDTH)->width);
    }
  left = ceil (left) + 2 * MARGIN;
  return (PvRect){ left, RULER_HEIGHT, MAX (self->paint.visible.width - left - MARGIN, 1),
                   pv_gantt_get_height (self) - RULER_HEIGHT };
}

double
pv_gantt_get_time_at (const PvGantt *self, double x)
{
  PvRect plot = find_plot (self);

  return self->start + CLAMP ((x - plot.x) / plot.width, 0, 1) * self->length;
}

/* Its width is negative if the span is out of view. */
static PvRect
find_bar (const PvGantt *self, PvRect plot, guint lane, const PvSpan *span)
{
  double scale = plot.width / self->length,
         left = (pv_gantt_get_span_start (self, span) - self->start) * scale;
  double right = MIN (left + (double) (span->end - span->start) * scale, plot.width);

  left = MAX (left, 0);
  return (PvRect){ plot.x + left, plot.y + lane * LANE_HEIGHT + (LANE_HEIGHT - BAR_HEIGHT) / 2.0,
                   right - left, BAR_HEIGHT };
}

gboolean
pv_gantt_is_selected (const PvGantt *self, const PvSpan *span)
{
  const PvTree *tree = self->paint.picture->layout->tree;

  for (guint i = 0; i < span->n_nodes; i++)
    for (guint item = tree->item_of_node[span->nodes[i]]; item != PV_ROOT; item = tree->items[item].parent)
      if (self->paint.is_selected[item])
        return TRUE;
  return FALSE;
}

static void
paint_ruler (const PvGantt *self, PvRect plot)
{
  double least = self->length * MIN_TICK_DISTANCE / plot.width, power = pow (10, floor (log10 (least)));
  double interval = power * (least > 5 * power ? 10 : least > 2 * power ? 5 : 2);
  double unit = self->length >= 2e9 ? 1e9 : self->length + self->start >= 2e6 ? 1e6 : 1e3;
  const PvPaint *paint = &self->paint;

  for (gint64 tick = (gint64) ceil (self->start / interval);
       (double) tick * interval <= self->start + self->length; tick++)
    {
      double time = (double) tick * interval,
             x = round (plot.x + (time - self->start) / self->length * plot.width);
      g_autofree char *text = g_strdup_printf ("%.9g %s", time / unit,
                                               unit == 1e9   ? _ ("s")
                                               : unit == 1e6 ? _ ("ms")
                                                             : _ ("µs"));

      paint->painter->box (paint->painter, (PvRect){ x, 4, 1, paint->visible.height }, 0,
                           pv_colour_mix (paint->theme->background, paint->theme->border, 0.5), PV_NO_STROKE);
      if (x + 4 + pv_labels_get (paint->labels, text, PV_FONT_DETAIL, MAX_NAME_WIDTH)->width
          < paint->visible.width)
        pv_paint_text (paint, (PvPoint){ x + 4, RULER_HEIGHT / 2.0 }, text, PV_FONT_DETAIL, MAX_NAME_WIDTH,
                       paint->theme->dim_text);
    }
}

/* The span's name if that fits, else its op if that does; else NULL. */
static char *
choose_label (const PvGantt *self, const PvSpan *span, double room)
{
  g_autofree char *name =
      room >= MIN_LABELLED_WIDTH ? pv_timeline_dup_span_name (self->timeline, span) : NULL;
  const char *op = self->timeline->placement->typing->graph->nodes[span->nodes[0]]->op;

  if (!name || pv_labels_get (self->paint.labels, name, PV_FONT_DETAIL, MAX_LABEL_WIDTH)->width <= room)
    return g_steal_pointer (&name);
  return span->kind == PV_SPAN_COMPUTE
                 && pv_labels_get (self->paint.labels, op, PV_FONT_DETAIL, MAX_LABEL_WIDTH)->width <= room
             ? g_strdup (op)
             : NULL;
}

/* Preparing is no part of the work, and so is grey. What is not selected fades, if anything is. */
static void
paint_bar (const PvGantt *self, const PvSpan *span, PvRect bar, gboolean is_faded)
{
  const PvPaint *paint = &self->paint;
  PvColour colour =
      span->kind >= PV_SPAN_UPLOAD ? paint->theme->copy
      : span->kind == PV_SPAN_PREPARE
          ? pv_theme_light.dim_text
          : pv_palette_get (
              paint->picture->shading.places[self->timeline->placement->devices[span->nodes[0]]]);
  g_autofree char *name = choose_label (self, span, bar.width - 8);
  PvColour text = is_faded ? paint->theme->dim_text : span->kind >= PV_SPAN_UPLOAD ? 0x000000 : PV_WHITE;

  bar.width = MAX (bar.width - (bar.width > 3), 1);
  paint->painter->box (paint->painter, bar, 0,
                       pv_colour_mix (paint->theme->background, colour, is_faded ? 0.25 : 1), PV_NO_STROKE);
  if (name)
    pv_paint_text (paint, (PvPoint){ bar.x + 4, bar.y + bar.height / 2 }, name, PV_FONT_DETAIL,
                   MAX_LABEL_WIDTH, text);
}

static void
paint_lane (const PvGantt *self, PvRect plot, guint index, gboolean has_selection)
{
  const PvLane *lane = get_lane (self, index);
  g_autofree char *title = dup_lane_title (self, lane);
  double covered = 0;

  pv_paint_text (&self->paint, (PvPoint){ MARGIN, plot.y + (index + 0.5) * LANE_HEIGHT }, title,
                 PV_FONT_DETAIL, MAX_NAME_WIDTH, self->paint.theme->text);
  FOR_EACH_SPAN (span, self, lane)
    {
      PvRect bar = find_bar (self, plot, index, span);
      gboolean is_lit = has_selection && bar.width >= 0 && pv_gantt_is_selected (self, span);

      /* Thousands of spans can share a pixel. */
      if (bar.width < 0 || (bar.x + bar.width < covered && !is_lit))
        continue;
      paint_bar (self, span, bar, has_selection && !is_lit);
      covered = bar.x + MAX (bar.width, 1);
    }
}

void
pv_gantt_paint (const PvGantt *self)
{
  PvRect plot = find_plot (self);
  gboolean has_selection = pv_gantt_find_selected (self) != NULL;

  self->paint.painter->box (self->paint.painter, self->paint.visible, 0, self->paint.theme->background,
                            PV_NO_STROKE);
  paint_ruler (self, plot);
  for (guint i = 0; i < self->timeline->lanes->len; i++)
    paint_lane (self, plot, i, has_selection);
}

const PvSpan *
pv_gantt_find_span (const PvGantt *self, PvPoint at, const PvLane **lane)
{
  PvRect plot = find_plot (self);
  const PvSpan *nearest = NULL;
  double least = REACH;
  guint index;

  if (at.y < plot.y || at.y >= plot.y + plot.height)
    return NULL;

  index = (guint) ((at.y - plot.y) / LANE_HEIGHT);
  *lane = get_lane (self, index);
  FOR_EACH_SPAN (span, self, *lane)
    {
      PvRect bar = find_bar (self, plot, index, span);
      double distance = MAX (bar.x - at.x, at.x - bar.x - bar.width);

      if (bar.width >= 0 && distance < least)
        {
          nearest = span;
          least = distance;
        }
    }
  return nearest;
}

const PvSpan *
pv_gantt_find_selected (const PvGantt *self)
{
  const PvSpan *first = NULL;

  for (guint i = 0; i < self->timeline->lanes->len; i++)
    FOR_EACH_SPAN (span, self, get_lane (self, i))
      if ((!first || span->start < first->start) && pv_gantt_is_selected (self, span))
        first = span;
  return first;
}

const PvSpan *
pv_gantt_find_neighbour (const PvGantt *self, const PvSpan *from, int direction)
{
  const PvSpan *nearest = NULL;

  direction = from ? direction : 1;
  for (guint i = 0; i < self->timeline->lanes->len; i++)
    FOR_EACH_SPAN (span, self, get_lane (self, i))
      if ((!from || (span->nodes[0] != from->nodes[0] && (span->start - from->start) * direction > 0))
          && (!nearest || (nearest->start - span->start) * direction > 0))
        nearest = span;
  return nearest;
}
