#include "ui/scene/export/pv-page.h"

#include <math.h>

#define MARGIN 12
#define LINE_HEIGHT 17
#define HEADING_HEIGHT 24
#define TEXT_INSET 8
#define CUT_BOX_MARGIN 24

/* A small graph is enlarged to fill a page, but not so far that it looks like a poster. */
#define MAX_FITTED_ZOOM 1.6

/* A page that takes the size of a narrow graph still has room for the legend. */
#define MIN_COLUMN_WIDTH 420

/* For a layout on a page of no given size, and what the legend and the caption usually take of any. */
#define USUAL_WIDTH 1600
#define USUAL_HEIGHT 1000
#define USUAL_FOOT_AREA 42000.0
#define MIN_FOOT_HEIGHT 46

#define SEPARATOR "  ·  "

PvSize
pv_page_style_get_space (const PvPageStyle *self, gboolean has_two_pictures)
{
  PvSize space = self->size.width > 0 ? self->size : (PvSize){ .width = USUAL_WIDTH, .height = USUAL_HEIGHT };

  if (has_two_pictures)
    space = (PvSize){ .width = space.width / 2, .height = space.height - HEADING_HEIGHT };
  space.width -= 2 * MARGIN;
  space.height -= 2 * MARGIN + CLAMP (USUAL_FOOT_AREA / space.width, MIN_FOOT_HEIGHT, space.height / 2);
  return space;
}

static PvPaint
start_paint (const PvPage *self, const PvPanel *panel, PvPainter *painter)
{
  return (PvPaint){
    .painter = painter,
    .labels = self->labels,
    .theme = self->style->theme,
    .picture = panel->picture,
    .visible = panel->visible,
    .keeps_to_visible = TRUE,
    .zoom = panel->zoom,
    .is_plain = TRUE,
  };
}

/* Closed boxes that lie in the area, even in part, are shown whole. */
static void
choose_area (PvPanel *panel, PvRect area)
{
  const PvLayout *layout = panel->picture->layout;

  panel->visible = area.width > 0 ? pv_rect_intersect (area, layout->bounds) : layout->bounds;
  panel->shown = panel->visible;
  for (guint i = 1; area.width > 0 && i < layout->boxes->len; i++)
    {
      const PvBox *box = pv_layout_get_box (layout, i);

      if (!box->is_open && pv_rect_overlaps (box->rect, panel->visible))
        panel->shown = pv_rect_union (panel->shown, pv_rect_grow (box->rect, CUT_BOX_MARGIN));
    }
}

/* A new array of new strings: the file, the machine, the copies and the time. */
static GPtrArray *
list_facts (const PvStudy *study)
{
  const PvSource *source = study->document->source;
  const PvPrediction *prediction = pv_study_get_prediction (study);
  GPtrArray *facts = g_ptr_array_new_with_free_func (g_free);

  if (source && source->location)
    g_ptr_array_add (facts, g_filename_display_basename (source->location));
  g_ptr_array_add (facts, pv_machine_dup_summary (study->machine));
  g_ptr_array_add (facts, pv_copy_total_dup_per_run (&study->copies->in_step));
  if (prediction)
    {
      g_autofree char *time = pv_prediction_dup_summary (prediction);

      g_ptr_array_add (facts, g_strdup_printf (_ ("predicted step: %s"), time));
    }
  return facts;
}

static void
write_caption (const PvPage *self, PvPanel *panel, double width)
{
  PvPaint paint = start_paint (self, panel, NULL);
  g_autoptr (GPtrArray) facts = list_facts (panel->picture->study);

  for (guint i = 0; i < facts->len; i++)
    {
      char **last =
          panel->caption->len > 0 ? (char **) &panel->caption->pdata[panel->caption->len - 1] : NULL;
      g_autofree char *longer = last ? g_strconcat (*last, SEPARATOR, facts->pdata[i], NULL) : NULL;

      if (longer && pv_paint_measure_text (&paint, longer, PV_FONT_DETAIL) <= width)
        {
          g_free (*last);
          *last = g_steal_pointer (&longer);
        }
      else
        g_ptr_array_add (panel->caption, g_strdup (facts->pdata[i]));
    }
}

/* Returns the height of the legend and the caption, in the panel's column. */
static double
measure_foot (const PvPage *self, PvPanel *panel)
{
  PvPaint paint = start_paint (self, panel, NULL);
  PvSize legend = pv_paint_measure_legend (&paint, panel->column.width);

  panel->legend = (PvRect){ .x = panel->column.x, .width = legend.width, .height = legend.height };
  g_ptr_array_set_size (panel->caption, 0);
  if (self->style->has_caption)
    write_caption (self, panel, panel->column.width - 2 * TEXT_INSET);
  return legend.height + LINE_HEIGHT * panel->caption->len;
}

static double
measure_tallest_foot (PvPage *self)
{
  double tallest = 0;

  for (guint i = 0; i < self->n_panels; i++)
    tallest = fmax (tallest, measure_foot (self, &self->panels[i]));
  return tallest;
}

/* Returns the width of the page. */
static double
make_columns (PvPage *self)
{
  double left = MARGIN;

  for (guint i = 0; i < self->n_panels; i++)
    {
      PvPanel *panel = &self->panels[i];
      double width = MAX (panel->shown.width, MIN_COLUMN_WIDTH);

      if (self->style->size.width > 0)
        width = self->style->size.width / self->n_panels - 2 * MARGIN;
      panel->column =
          (PvRect){ .x = left, .y = MARGIN + (self->n_panels > 1 ? HEADING_HEIGHT : 0), .width = width };
      left += width + 2 * MARGIN;
    }
  return left - MARGIN;
}

/* Two graphs get one zoom, so that they can be compared. Returns the height that is left for them. */
static double
fit_graphs (PvPage *self)
{
  double height = MAX (self->size.height - self->panels[0].column.y - MARGIN - measure_tallest_foot (self),
                       self->size.height / 3);
  double zoom = MAX_FITTED_ZOOM;

  for (guint i = 0; i < self->n_panels; i++)
    zoom = fmin (zoom, pv_rect_find_fitting_zoom (
                           self->panels[i].shown,
                           (PvSize){ .width = self->panels[i].column.width, .height = height }));
  for (guint i = 0; i < self->n_panels; i++)
    self->panels[i].zoom = zoom;

  /* With less detail the legend has fewer entries. */
  measure_tallest_foot (self);
  return height;
}

/* Returns the height of the tallest graph. */
static double
grow_to_graphs (PvPage *self)
{
  double height = 0;

  for (guint i = 0; i < self->n_panels; i++)
    height = MAX (height, self->panels[i].shown.height);
  self->size.height = ceil (self->panels[0].column.y + height + measure_tallest_foot (self) + MARGIN);
  return height;
}

static void
add_panel (PvPage *self, const PvPicture *picture)
{
  PvPanel *panel = &self->panels[self->n_panels++];

  *panel = (PvPanel){ .picture = picture, .zoom = 1, .caption = g_ptr_array_new_with_free_func (g_free) };
  choose_area (panel, self->style->area);
}

PvPage
pv_page_make (const PvPicture *picture, const PvPageStyle *style)
{
  PvPage self = { .style = style, .labels = pv_labels_new (), .size = style->size };
  double height;

  if (style->before)
    add_panel (&self, style->before);
  add_panel (&self, picture);
  self.size.width = ceil (make_columns (&self));
  height = style->size.width > 0 ? fit_graphs (&self) : grow_to_graphs (&self);

  for (guint i = 0; i < self.n_panels; i++)
    {
      PvPanel *panel = &self.panels[i];

      panel->column.height = height;
      panel->graph = pv_rect_around (pv_rect_get_centre (panel->column), panel->zoom * panel->shown.width,
                                     panel->zoom * panel->shown.height);
      panel->legend.y = panel->column.y + height;
    }
  return self;
}

void
pv_page_clear (PvPage *self)
{
  for (guint i = 0; i < self->n_panels; i++)
    g_ptr_array_unref (self->panels[i].caption);
  g_clear_pointer (&self->labels, pv_labels_free);
  self->n_panels = 0;
}

static void
paint_graph (const PvPage *self, const PvPanel *panel, PvPainter *painter, double scale)
{
  PvTransform transform = {
    .inner = painter,
    .offset = { .x = panel->graph.x - panel->zoom * panel->shown.x,
                .y = panel->graph.y - panel->zoom * panel->shown.y },
    .scale = panel->zoom,
  };
  PvPainter transformed = pv_painter_for_transform (&transform);
  PvPaint paint = start_paint (self, panel, &transformed);

  paint.zoom *= scale;

  /* Edges that leave a part of the picture stop at its border. */
  painter->begin_group (painter, NULL, self->style->area.width > 0 ? panel->graph : (PvRect){ 0 });
  pv_paint_picture (&paint);
  painter->end_group (painter);
}

static void
paint_foot (const PvPage *self, const PvPanel *panel, PvPainter *painter)
{
  PvPaint paint = start_paint (self, panel, painter);
  PvPoint at = { .x = panel->column.x + TEXT_INSET,
                 .y = panel->legend.y + panel->legend.height + LINE_HEIGHT / 2.0 };

  painter->begin_group (painter, NULL, (PvRect){ 0 });
  pv_paint_legend (&paint, panel->legend);
  for (guint i = 0; i < panel->caption->len; i++)
    {
      pv_paint_text (&paint, at, panel->caption->pdata[i], PV_FONT_DETAIL,
                     panel->column.width - 2 * TEXT_INSET, paint.theme->text);
      at.y += LINE_HEIGHT;
    }
  painter->end_group (painter);
}

static void
paint_headings (const PvPage *self, PvPainter *painter)
{
  const char *const headings[] = { _ ("Before"), _ ("After") };
  PvPoint top = { .x = self->panels[1].column.x - MARGIN, .y = MARGIN };
  PvPoint bottom = { .x = top.x, .y = self->size.height - MARGIN };

  painter->curve (painter, (PvPoint[]){ top, top, bottom, bottom }, 4,
                  (PvStroke){ .colour = self->style->theme->border, .width = 1 });
  for (guint i = 0; i < G_N_ELEMENTS (headings); i++)
    {
      const PvPanel *panel = &self->panels[i];
      PvPaint paint = start_paint (self, panel, painter);

      pv_paint_text (&paint,
                     (PvPoint){ .x = panel->column.x + TEXT_INSET, .y = MARGIN + HEADING_HEIGHT / 2.0 },
                     headings[i], PV_FONT_NAME, panel->column.width, paint.theme->text);
    }
}

void
pv_page_paint (const PvPage *self, PvPainter *painter, double scale)
{
  PvRect all = { .width = self->size.width, .height = self->size.height };

  if (!self->style->is_transparent)
    painter->box (painter, pv_rect_grow (all, MARGIN), 0, self->style->theme->background, PV_NO_STROKE);
  if (self->n_panels > 1)
    paint_headings (self, painter);
  for (guint i = 0; i < self->n_panels; i++)
    {
      paint_graph (self, &self->panels[i], painter, scale);
      paint_foot (self, &self->panels[i], painter);
    }
}
