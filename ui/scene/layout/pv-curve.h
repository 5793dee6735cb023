/* The line of an edge, as cubic pieces. */
#pragma once

#include "ui/scene/layout/pv-layout.h"

/* At least one stretch, as in a layout: as if data flowed downwards. */
typedef struct
{
  const PvStretch *stretches;
  guint n_stretches;
  gboolean points_up; /* its head is at the first stretch */
  gboolean is_sideways;
} PvArrow;

/* In the coordinates of the picture. */
typedef struct
{
  PvPoint *points; /* a start, then three for each piece */
  guint n_points;
  PvPoint head[3];
} PvCurve;

/* The arrow of @connector, which borrows from @layout. */
PvArrow pv_connector_get_arrow (const PvConnector *connector, const PvLayout *layout);

/* The curve of @arrow, which stops at the base of a head of that length. It has to be cleared. */
PvCurve pv_curve_trace (PvArrow arrow, double head_length);
void pv_curve_clear (PvCurve *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PvCurve, pv_curve_clear)

/* How near the curve comes to @point, roughly. */
double pv_curve_measure_distance (const PvCurve *self, PvPoint point);
