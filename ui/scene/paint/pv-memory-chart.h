/* The predicted memory of each device in the course of the step, as a chart. */
#pragma once

#include "core/cost/pv-prediction.h"
#include "ui/scene/paint/pv-paint.h"

typedef struct
{
  PvPaint paint; /* it needs no picture, and is visible from the origin on */
  const PvPrediction *prediction;
  guint
      device; /* the chosen one: its curve is filled, and the units, the capacity and the peak are its own */
} PvMemoryChart;

/* Divides the step into @n_columns equal times, and gives the most bytes that @device holds during each, in
 * an array that the caller frees. */
double *pv_memory_chart_dup_columns (const PvPrediction *prediction, guint device, guint n_columns);

/* Paints the background, the axes and the curves. */
void pv_memory_chart_paint (const PvMemoryChart *self);
