#include "ui/scene/paint/pv-gantt.h"

#include <math.h>

#include "core/base/pv-text.h"
#include "ui/scene/paint/pv-ticks.h"

#define RULER_HEIGHT 20
#define LANE_HEIGHT 20
#define BAR_HEIGHT 16
#define MARGIN 10
#define MAX_NAME_WIDTH 220
#define MIN_TICK_DISTANCE 80
#define MIN_LABELLED_WIDTH 16
#define MAX_LABEL_WIDTH 600
#define REACH 3 /* how many pixels beside a bar still pick it */
#define TEXT_INSET 4
#define MIN_WIDTH_WITH_GAP 3 /* a wider bar leaves a pixel free before the next */
#define GRID_STRENGTH 0.5
#define FADED_STRENGTH 0.25
#define BLACK 0x000000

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

/* A model's ops are too many to be named, so a row above the lanes names its layers. */
static gboolean
has_row_of_layers (const PvGantt *self)
{
  return self->paint.picture && self->paint.picture->layout->tree->is_folded
         && self->timeline->lanes->len > 0;
}

static double
find_top_of_lanes (const PvGantt *self)
{
  return RULER_HEIGHT + (has_row_of_layers (self) ? LANE_HEIGHT : 0);
}

double
pv_gantt_get_height (const PvGantt *self)
{
  return find_top_of_lanes (self) + LANE_HEIGHT * self->timeline->lanes->len;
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

  if (pv_timeline_is_emulated (self->timeline, lane))
    return g_strdup_printf (_ ("%s, emulated"), name);
  return g_steal_pointer (&name);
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
  return (PvRect){ .x = left,
                   .y = find_top_of_lanes (self),
                   .width = MAX (self->paint.visible.width - left - MARGIN, 1),
                   .height = pv_gantt_get_height (self) - find_top_of_lanes (self) };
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
  double scale = plot.width / self->length;
  double left = (pv_gantt_get_span_start (self, span) - self->start) * scale;
  double right = MIN (left + (double) (span->end - span->start) * scale, plot.width);

  left = MAX (left, 0);
  return (PvRect){ .x = plot.x + left,
                   .y = plot.y + lane * LANE_HEIGHT + (LANE_HEIGHT - BAR_HEIGHT) / 2.0,
                   .width = right - left,
                   .height = BAR_HEIGHT };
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
  double interval = pv_ticks_choose_interval (self->length * MIN_TICK_DISTANCE / plot.width);
  const PvPaint *paint = &self->paint;

  for (gint64 tick = (gint64) ceil (self->start / interval);
       (double) tick * interval <= self->start + self->length; tick++)
    {
      double time = (double) tick * interval;
      double x = round (plot.x + (time - self->start) / self->length * plot.width);
      g_autofree char *text = pv_ticks_dup_time (time, self->start, self->length);

      paint->painter->box (
          paint->painter, (PvRect){ .x = x, .y = 4, .width = 1, .height = paint->visible.height }, 0,
          pv_colour_mix (paint->theme->background, paint->theme->border, GRID_STRENGTH), PV_NO_STROKE);
      if (x + TEXT_INSET + pv_labels_get (paint->labels, text, PV_FONT_DETAIL, MAX_NAME_WIDTH)->width
          < paint->visible.width)
        pv_paint_text (paint, (PvPoint){ x + TEXT_INSET, RULER_HEIGHT / 2.0 }, text, PV_FONT_DETAIL,
                       MAX_NAME_WIDTH, paint->theme->dim_text);
    }
}

static gboolean
fits (const PvGantt *self, const char *text, double room)
{
  return pv_labels_get (self->paint.labels, text, PV_FONT_DETAIL, MAX_LABEL_WIDTH)->width <= room;
}

/* The span's name if that fits, else its op if that does; else NULL. */
static char *
choose_label (const PvGantt *self, const PvSpan *span, double room)
{
  const char *op = self->timeline->placement->typing->graph->nodes[span->nodes[0]]->op;
  g_autofree char *name = NULL;

  if (room < MIN_LABELLED_WIDTH)
    return NULL;
  name = pv_timeline_dup_span_name (self->timeline, span);
  if (fits (self, name, room))
    return g_steal_pointer (&name);
  if (span->kind == PV_SPAN_COMPUTE && fits (self, op, room))
    return g_strdup (op);
  return NULL;
}

static gboolean
is_copy (const PvSpan *span)
{
  return span->kind >= PV_SPAN_UPLOAD;
}

/* Preparing is no part of the work, and so is grey. */
static PvColour
get_bar_colour (const PvGantt *self, const PvSpan *span)
{
  if (is_copy (span))
    return self->paint.theme->copy;
  if (span->kind == PV_SPAN_PREPARE || span->kind == PV_SPAN_HOST)
    return pv_theme_light.dim_text;
  return pv_palette_get (
      self->paint.picture->shading.places[self->timeline->placement->devices[span->nodes[0]]]);
}

static PvColour
get_label_colour (const PvGantt *self, const PvSpan *span, gboolean is_faded)
{
  if (is_faded)
    return self->paint.theme->dim_text;
  return is_copy (span) ? BLACK : PV_WHITE;
}

/* What is not selected fades, if anything is. */
static void
paint_bar (const PvGantt *self, const PvSpan *span, PvRect bar, gboolean is_faded)
{
  const PvPaint *paint = &self->paint;
  PvColour fill =
      pv_colour_mix (paint->theme->background, get_bar_colour (self, span), is_faded ? FADED_STRENGTH : 1);
  g_autofree char *name = choose_label (self, span, bar.width - 2 * TEXT_INSET);

  if (bar.width > MIN_WIDTH_WITH_GAP)
    bar.width -= 1;
  bar.width = MAX (bar.width, 1);
  paint->painter->box (paint->painter, bar, 0, fill, PV_NO_STROKE);
  if (name)
    pv_paint_text (paint, (PvPoint){ bar.x + TEXT_INSET, bar.y + bar.height / 2 }, name, PV_FONT_DETAIL,
                   MAX_LABEL_WIDTH, get_label_colour (self, span, is_faded));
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

static guint
find_busiest_lane (const PvGantt *self)
{
  guint busiest = 0;

  for (guint i = 1; i < self->timeline->lanes->len; i++)
    if (get_lane (self, i)->spans->len > get_lane (self, busiest)->spans->len)
      busiest = i;
  return busiest;
}

static void
paint_layer (const PvGantt *self, guint item, PvRect bar)
{
  const PvPaint *paint = &self->paint;
  const char *name = paint->picture->layout->tree->items[item].label;
  double room = bar.width - 2 * TEXT_INSET;

  if (item == PV_ROOT || bar.width < MIN_WIDTH_WITH_GAP)
    return;
  bar.y = RULER_HEIGHT + (LANE_HEIGHT - BAR_HEIGHT) / 2.0;
  bar.width -= 1;
  paint->painter->box (paint->painter, bar, 0,
                       pv_colour_mix (paint->theme->background, paint->theme->dim_text, FADED_STRENGTH),
                       PV_NO_STROKE);

  /* What tells a layer from its neighbours is mostly its number. */
  if (!fits (self, name, room) && strrchr (name, '_'))
    name = strrchr (name, '_') + 1;
  if (fits (self, name, room))
    pv_paint_text (paint, (PvPoint){ bar.x + TEXT_INSET, bar.y + bar.height / 2 }, name, PV_FONT_DETAIL, room,
                   paint->theme->text);
}

/* A bar for each stretch in which the busiest lane works for one box of the picture. */
static void
paint_row_of_layers (const PvGantt *self, PvRect plot)
{
  const PvLayout *layout = self->paint.picture->layout;
  guint lane = find_busiest_lane (self);
  guint item = PV_ROOT;
  PvRect stretch = { 0 };

  pv_paint_text (&self->paint, (PvPoint){ MARGIN, RULER_HEIGHT + LANE_HEIGHT / 2.0 }, _ ("Layers"),
                 PV_FONT_DETAIL, MAX_NAME_WIDTH, self->paint.theme->text);
  FOR_EACH_SPAN (span, self, get_lane (self, lane))
    {
      PvRect bar = find_bar (self, plot, lane, span);
      guint own = pv_layout_get_box_of_node (layout, span->nodes[0])->item;

      if (bar.width <= 0)
        continue;
      if (own != item)
        paint_layer (self, item, stretch);
      stretch = own == item ? pv_rect_union (stretch, bar) : bar;
      item = own;
    }
  paint_layer (self, item, stretch);
}

void
pv_gantt_paint (const PvGantt *self)
{
  PvRect plot = find_plot (self);
  gboolean has_selection = pv_gantt_find_selected (self) != NULL;

  self->paint.painter->box (self->paint.painter, self->paint.visible, 0, self->paint.theme->background,
                            PV_NO_STROKE);
  paint_ruler (self, plot);
  if (has_row_of_layers (self))
    paint_row_of_layers (self, plot);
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

  if (!from)
    direction = 1;
  for (guint i = 0; i < self->timeline->lanes->len; i++)
    FOR_EACH_SPAN (span, self, get_lane (self, i))
      if ((!from || (span->nodes[0] != from->nodes[0] && (span->start - from->start) * direction > 0))
          && (!nearest || (nearest->start - span->start) * direction > 0))
        nearest = span;
  return nearest;
}
