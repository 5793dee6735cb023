/* One phase of a timeline as a chart: a ruler, and below it a lane for each device and link. */
#pragma once

#include "core/place/pv-timeline.h"
#include "ui/scene/paint/pv-paint.h"

typedef struct
{
  PvPaint paint; /* its picture is of the timeline's placement, and it is visible from the origin on */
  const PvTimeline *timeline;
  gboolean shows_set_up;
  double start; /* the stretch on show, in nanoseconds since the phase began */
  double length;
} PvGantt;

/* The length of the whole phase, in nanoseconds; at least 1. */
double pv_gantt_get_duration (const PvGantt *self);

/* The height of the ruler and all the lanes, in pixels. */
double pv_gantt_get_height (const PvGantt *self);

/* The time that is shown at @x, in nanoseconds since the phase began. */
double pv_gantt_get_time_at (const PvGantt *self, double x);

/* When @span starts, in nanoseconds since its phase began. */
double pv_gantt_get_span_start (const PvGantt *self, const PvSpan *span);

/* Paints the background, the ruler and the lanes. */
void pv_gantt_paint (const PvGantt *self);

/* The span under a point, or one within a few pixels of it; NULL if there is none. */
const PvSpan *pv_gantt_find_span (const PvGantt *self, PvPoint at, const PvLane **lane);

/* Whether the span does work for a selected node. */
gboolean pv_gantt_is_selected (const PvGantt *self, const PvSpan *span);

/* The first span of the phase that does work for a selected node, or NULL. It belongs to the timeline. */
const PvSpan *pv_gantt_find_selected (const PvGantt *self);

/* The span of the phase, of another node than @from's, that starts next before (-1) or after (1) it. With no
 * @from, the first. NULL if there is none. */
const PvSpan *pv_gantt_find_neighbour (const PvGantt *self, const PvSpan *from, int direction);
