#include "ui/scene/paint/pv-memory-chart.h"

#include "core/base/pv-text.h"
#include "ui/scene/paint/pv-ticks.h"

#define MARGIN 10
#define TOP_MARGIN 18 /* room for a line of text above the highest curve */
#define RULER_HEIGHT 18
#define TEXT_INSET 4
#define LINE_HEIGHT 16
#define MAX_TEXT_WIDTH 300
#define MIN_TIME_TICK_DISTANCE 70
#define MIN_SIZE_TICK_DISTANCE 20
#define GRID_STRENGTH 0.35
#define FILL_STRENGTH 0.2
#define CHOSEN_LINE_WIDTH 2
#define PEAK_RADIUS 3.5

/* A capacity that is more times the highest curve than this would flatten the curves, and is only named. */
#define MAX_HEADROOM 4

#define GIBIBYTE 0x1p30
#define NANOSECONDS_PER_MICROSECOND 1000

typedef struct
{
  PvRect area;
  double top;      /* the bytes at its upper edge */
  double interval; /* the bytes between two lines of the grid */
} Plot;

static guint
find_column (const PvPrediction *prediction, guint position, guint n_columns)
{
  double start = pv_prediction_get_start (prediction, prediction->simulation->sequence[position]);
  double share = start / prediction->schedule->makespan;

  /* A step that takes no time has no shares. */
  if (!isfinite (share))
    return 0;
  return MIN ((guint) (share * n_columns), n_columns - 1);
}

double *
pv_memory_chart_dup_columns (const PvPrediction *prediction, guint device, guint n_columns)
{
  g_return_val_if_fail (device < prediction->workload->n_devices, NULL);
  g_return_val_if_fail (n_columns > 0, NULL);

  guint first = prediction->simulation->first_positions[device];
  guint end = prediction->simulation->first_positions[device + 1];
  double *columns = g_new0 (double, n_columns);

  /* A level lasts until the device starts its next task. */
  for (guint position = first; position < end; position++)
    {
      guint from = position == first ? 0 : find_column (prediction, position, n_columns);
      guint to = position + 1 == end ? n_columns - 1 : find_column (prediction, position + 1, n_columns);

      for (guint column = from; column <= to; column++)
        columns[column] = fmax (columns[column], prediction->memory->levels[position]);
    }
  return columns;
}

static char *
dup_size (const PvMemoryChart *self, double bytes)
{
  return pv_workload_dup_size (self->prediction->workload, self->device, bytes);
}

static double
measure (const PvMemoryChart *self, const char *text)
{
  return pv_labels_get (self->paint.labels, text, PV_FONT_DETAIL, MAX_TEXT_WIDTH)->width;
}

static void
paint_text (const PvMemoryChart *self, PvPoint left_middle, const char *text, PvColour colour)
{
  pv_paint_text (&self->paint, left_middle, text, PV_FONT_DETAIL, MAX_TEXT_WIDTH, colour);
}

/* A number of bytes that is round in the units of the chosen device, and no less than @least. */
static double
choose_size_interval (const PvMemoryChart *self, double least)
{
  g_autofree char *own = dup_size (self, GIBIBYTE);
  g_autofree char *binary = pv_text_binary_size ((gint64) GIBIBYTE);

  if (g_str_equal (own, binary))
    return exp2 (ceil (log2 (fmax (least, 1))));
  return pv_ticks_choose_interval (fmax (least, 1));
}

static double
find_top (const PvMemoryChart *self)
{
  double capacity = self->prediction->workload->capacities[self->device];
  double highest = 1;

  for (guint device = 0; device < self->prediction->workload->n_devices; device++)
    highest = fmax (highest, self->prediction->schedule->used[device]);
  return capacity <= MAX_HEADROOM * highest ? fmax (highest, capacity) : highest;
}

/* To the right of the sizes, and above the times. */
static Plot
find_plot (const PvMemoryChart *self)
{
  double height = fmax (self->paint.visible.height - TOP_MARGIN - RULER_HEIGHT, 1);
  Plot plot = { .top = find_top (self) };
  double left = 0;

  plot.interval = choose_size_interval (self, plot.top * MIN_SIZE_TICK_DISTANCE / height);
  for (guint tick = 0; tick * plot.interval <= plot.top; tick++)
    {
      g_autofree char *text = dup_size (self, tick * plot.interval);

      left = fmax (left, measure (self, text));
    }
  left = ceil (left) + MARGIN + TEXT_INSET;
  plot.area = (PvRect){
    .x = left,
    .y = TOP_MARGIN,
    .width = fmax (floor (self->paint.visible.width - left - MARGIN), 1),
    .height = height,
  };
  return plot;
}

static double
get_y (const Plot *plot, double bytes)
{
  return round (plot->area.y + plot->area.height * (1 - bytes / plot->top));
}

static void
fill (const PvMemoryChart *self, PvRect rect, PvColour colour)
{
  self->paint.painter->box (self->paint.painter, rect, 0, colour, PV_NO_STROKE);
}

static PvColour
get_grid_colour (const PvMemoryChart *self)
{
  return pv_colour_mix (self->paint.theme->background, self->paint.theme->border, GRID_STRENGTH);
}

static void
paint_sizes (const PvMemoryChart *self, const Plot *plot)
{
  for (guint tick = 0; tick * plot->interval <= plot->top; tick++)
    {
      g_autofree char *text = tick == 0 ? g_strdup ("0") : dup_size (self, tick * plot->interval);
      double y = get_y (plot, tick * plot->interval);

      fill (self, (PvRect){ .x = plot->area.x, .y = y, .width = plot->area.width, .height = 1 },
            get_grid_colour (self));
      paint_text (self, (PvPoint){ .x = plot->area.x - TEXT_INSET - measure (self, text), .y = y }, text,
                  self->paint.theme->dim_text);
    }
}

static void
paint_times (const PvMemoryChart *self, const Plot *plot)
{
  double length = NANOSECONDS_PER_MICROSECOND * self->prediction->schedule->makespan;
  double bottom = plot->area.y + plot->area.height;
  double interval;

  if (length <= 0 || !isfinite (length))
    return;

  interval = pv_ticks_choose_interval (length * MIN_TIME_TICK_DISTANCE / plot->area.width);
  for (guint tick = 0; tick * interval <= length; tick++)
    {
      g_autofree char *text = pv_ticks_dup_time (tick * interval, 0, length);
      double x = round (plot->area.x + tick * interval / length * plot->area.width);

      fill (self, (PvRect){ .x = x, .y = bottom, .width = 1, .height = RULER_HEIGHT - TEXT_INSET },
            self->paint.theme->border);
      if (x + TEXT_INSET + measure (self, text) < self->paint.visible.width)
        paint_text (self, (PvPoint){ .x = x + TEXT_INSET, .y = bottom + RULER_HEIGHT / 2.0 }, text,
                    self->paint.theme->dim_text);
    }
}

/* Adds a straight piece to the @points of a curve, or starts it. */
static void
add_corner (GArray *points, PvPoint corner)
{
  PvPoint piece[] = { corner, corner, corner };

  g_array_append_vals (points, piece, points->len == 0 ? 1 : G_N_ELEMENTS (piece));
}

static void
paint_area (const PvMemoryChart *self, const Plot *plot, PvColour colour)
{
  guint n_columns = (guint) plot->area.width;
  g_autofree double *columns = pv_memory_chart_dup_columns (self->prediction, self->device, n_columns);

  for (guint i = 0; i < n_columns; i++)
    {
      double y = get_y (plot, columns[i]);

      fill (self, (PvRect){ .x = plot->area.x + i, .y = y, .width = 1, .height = get_y (plot, 0) - y },
            pv_colour_mix (self->paint.theme->background, colour, FILL_STRENGTH));
    }
}

static void
paint_curve (const PvMemoryChart *self, const Plot *plot, guint device, PvStroke stroke)
{
  guint n_columns = (guint) plot->area.width;
  g_autofree double *columns = pv_memory_chart_dup_columns (self->prediction, device, n_columns);
  g_autoptr (GArray) points = g_array_new (FALSE, FALSE, sizeof (PvPoint));
  double offset = fmod (stroke.width, 2) / 2; /* so that the line covers whole pixels */

  for (guint i = 0; i < n_columns; i++)
    add_corner (points, (PvPoint){ .x = plot->area.x + i + offset, .y = get_y (plot, columns[i]) + offset });
  self->paint.painter->curve (self->paint.painter, (const PvPoint *) (gpointer) points->data, points->len,
                              stroke);
}

static void
paint_capacity_line (const PvMemoryChart *self, const Plot *plot, double y, PvColour colour)
{
  PvPoint left = { .x = plot->area.x, .y = y + 0.5 };
  PvPoint right = { .x = plot->area.x + plot->area.width, .y = left.y };
  const PvPoint line[] = { left, left, right, right };

  self->paint.painter->curve (self->paint.painter, line, G_N_ELEMENTS (line),
                              (PvStroke){ .colour = colour, .width = 1, .style = PV_LINE_DASHED });
}

static double
get_peak_x (const PvMemoryChart *self, const Plot *plot)
{
  guint position = self->prediction->memory->peak_positions[self->device];

  if (position == PV_NONE)
    return plot->area.x;
  return plot->area.x + find_column (self->prediction, position, (guint) plot->area.width);
}

static gboolean
is_peak_on_the_left (const PvMemoryChart *self, const Plot *plot)
{
  return get_peak_x (self, plot) < plot->area.x + plot->area.width / 2;
}

/* On a plain ground, since curves may pass behind it. */
static void
paint_note (const PvMemoryChart *self, double x, double line_y, const char *text, PvColour colour)
{
  double y = line_y - LINE_HEIGHT / 2.0 - 1;

  fill (self,
        (PvRect){ .x = x - 2,
                  .y = y - LINE_HEIGHT / 2.0 + 1,
                  .width = measure (self, text) + 4,
                  .height = LINE_HEIGHT - 2 },
        self->paint.theme->background);
  paint_text (self, (PvPoint){ .x = x, .y = y }, text, colour);
}

/* Its name keeps to the side on which the peak is not. */
static void
paint_capacity (const PvMemoryChart *self, const Plot *plot)
{
  double capacity = self->prediction->workload->capacities[self->device];
  gboolean overflows = self->prediction->schedule->used[self->device] > capacity;
  PvColour colour = overflows ? self->paint.theme->error : self->paint.theme->dim_text;
  double y = get_y (plot, fmin (capacity, plot->top));
  double x = plot->area.x + TEXT_INSET;
  g_autofree char *size = NULL;
  g_autofree char *text = NULL;

  if (isinf (capacity))
    return;

  size = dup_size (self, capacity);
  if (capacity > plot->top)
    /* Translators: the arrow says that this size lies above the chart. */
    text = g_strdup_printf (_ ("capacity: %s ↑"), size);
  else
    {
      text = g_strdup_printf (_ ("capacity: %s"), size);
      paint_capacity_line (self, plot, y, colour);
    }
  if (is_peak_on_the_left (self, plot))
    x = plot->area.x + plot->area.width - measure (self, text);
  paint_note (self, x, y, text, colour);
}

static void
paint_peak (const PvMemoryChart *self, const Plot *plot, PvColour colour)
{
  double used = self->prediction->schedule->used[self->device];
  PvPoint at = { .x = get_peak_x (self, plot), .y = get_y (plot, used) };
  PvRect dot = {
    .x = at.x - PEAK_RADIUS, .y = at.y - PEAK_RADIUS, .width = 2 * PEAK_RADIUS, .height = 2 * PEAK_RADIUS
  };
  const char *text = _ ("peak");
  double x = CLAMP (at.x - measure (self, text) / 2, plot->area.x + TEXT_INSET,
                    plot->area.x + plot->area.width - measure (self, text));

  if (used == 0)
    return;
  paint_note (self, x, at.y - 2, text, self->paint.theme->text);
  self->paint.painter->box (self->paint.painter, dot, PEAK_RADIUS, colour,
                            (PvStroke){ .colour = self->paint.theme->text, .width = 1 });
}

void
pv_memory_chart_paint (const PvMemoryChart *self)
{
  g_return_if_fail (self->device < self->prediction->workload->n_devices);

  const PvTheme *theme = self->paint.theme;
  g_autofree guint *places = pv_palette_assign (self->prediction->workload->machine);
  PvColour colour = pv_theme_get_device_colour (theme, places[self->device]);
  Plot plot = find_plot (self);

  fill (self, self->paint.visible, theme->background);
  paint_area (self, &plot, colour);
  paint_sizes (self, &plot);
  paint_times (self, &plot);
  for (guint device = 0; device < self->prediction->workload->n_devices; device++)
    if (device != self->device && self->prediction->schedule->used[device] > 0)
      paint_curve (self, &plot, device,
                   (PvStroke){ .colour = pv_theme_get_device_colour (theme, places[device]), .width = 1 });
  paint_capacity (self, &plot);
  paint_curve (self, &plot, self->device, (PvStroke){ .colour = colour, .width = CHOSEN_LINE_WIDTH });
  paint_peak (self, &plot, colour);
}
