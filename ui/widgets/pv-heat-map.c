#include "ui/widgets/pv-heat-map.h"

#include <math.h>

#include "ui/widgets/pv-style.h"
#include "ui/widgets/pv-widget.h"

#define MAX_CELLS 256
#define MAX_CELL_HEIGHT 22
#define MAX_HEIGHT 110

static PvColour
shade (double value, PvRange range)
{
  static const PvColour stops[] = { 0x2a2352, 0x2b6f8e, 0x4fb47c, 0xf1ec7a };
  const int last = (int) G_N_ELEMENTS (stops) - 1;
  double place = last / 2.0;
  int below = 0;

  if (!isfinite (value))
    return pv_theme_light.error;

  /* Halving keeps the differences from overflowing. */
  if (range.max > range.min)
    place = (value / 2 - range.min / 2) / (range.max / 2 - range.min / 2) * last;
  if (isfinite (place))
    below = MIN ((int) place, last - 1);
  return pv_colour_mix (stops[below], stops[below + 1], place - below);
}

/* A large tensor is sampled. */
static cairo_surface_t *
paint_cells (const PvTensor *tensor, PvRange range)
{
  gint64 n_columns = tensor->shape.dim[tensor->shape.rank - 1];
  gint64 n_rows = pv_shape_count (&tensor->shape) / n_columns;
  int width = (int) MIN (n_columns, MAX_CELLS);
  int height = (int) MIN (n_rows, MAX_CELLS);
  cairo_surface_t *cells = cairo_image_surface_create (CAIRO_FORMAT_RGB24, width, height);

  for (gint64 y = 0; y < height; y++)
    {
      guint32 *pixels =
          (gpointer) (cairo_image_surface_get_data (cells) + y * cairo_image_surface_get_stride (cells));

      for (gint64 x = 0; x < width; x++)
        pixels[x] = shade (
            pv_tensor_get_double (tensor, y * n_rows / height * n_columns + x * n_columns / width), range);
    }
  cairo_surface_mark_dirty (cells);
  return cells;
}

static gboolean
draw_cb (GtkWidget *widget, cairo_t *cr, cairo_surface_t *cells)
{
  cairo_scale (cr, (double) gtk_widget_get_allocated_width (widget) / cairo_image_surface_get_width (cells),
               (double) gtk_widget_get_allocated_height (widget) / cairo_image_surface_get_height (cells));
  cairo_set_source_surface (cr, cells, 0, 0);
  cairo_pattern_set_filter (cairo_get_source (cr), CAIRO_FILTER_NEAREST);
  cairo_paint (cr);
  return GDK_EVENT_STOP;
}

GtkWidget *
pv_heat_map_new (const PvTensor *tensor, PvRange range)
{
  g_return_val_if_fail (tensor != NULL, NULL);
  g_return_val_if_fail (tensor->shape.rank >= 2, NULL);

  cairo_surface_t *cells = paint_cells (tensor, range);
  GtkWidget *widget =
      g_object_new (GTK_TYPE_DRAWING_AREA, "height-request",
                    MIN (cairo_image_surface_get_height (cells) * MAX_CELL_HEIGHT, MAX_HEIGHT), NULL);

  pv_widget_describe (widget, _ ("Heat map: dark is least, light is greatest"));
  g_object_set_data_full (G_OBJECT (widget), "cells", cells, (GDestroyNotify) cairo_surface_destroy);
  g_signal_connect (widget, "draw", G_CALLBACK (draw_cb), cells);
  return widget;
}
