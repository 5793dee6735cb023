#include "core/base/pv-text.h"
#include "ui/scene/paint/pv-paint.h"

#define ROW_HEIGHT 20
#define PADDING 8
#define SAMPLE_GAP 5
#define ENTRY_GAP 14
#define SAMPLE_WIDTH 20
#define MAX_TEXT_WIDTH 340
#define RADIUS 7
#define BORDER_WIDTH 0.7
#define SWATCH_HEIGHT 12
#define PICKED_TINT 0.2
#define SAMPLE_COPY_BYTES 1000
#define DOT_SIZE 7
#define MAX_BOXES_LOOKED_AT 2000

/* A device's badge, a grade's swatch, a sample of a line, or text alone. */
typedef struct
{
  char *text;
  PvBadge badge;
  PvStroke stroke;
  gboolean is_shade;
  guint shade;
  gboolean has_no_sample;
  gboolean has_ring;
  gboolean has_dot;
  PvRect rect; /* from the legend's corner */
} Row;

static void
clear_row (gpointer data)
{
  Row *row = data;

  g_free (row->text);
}

/* Takes @text. */
static void
add_remark (GArray *rows, char *text)
{
  Row row = { .text = text, .has_no_sample = TRUE };

  g_array_append_val (rows, row);
}

static char *
describe_share (const PvPaint *self, const PvShare *share)
{
  guint n = share->n_listed;
  g_autofree char *peak = NULL;

  if (share->shade == PV_NONE || !self->peaks)
    return g_strdup_printf (ngettext ("%u node", "%u nodes", n), n);

  peak = pv_text_size ((gint64) self->peaks[share->shade]);
  if (pv_device_is_planned (&self->picture->study->machine->devices[share->shade]))
    /* Translators: %s is the most memory that the CPU used in the place of a device. */
    return g_strdup_printf (ngettext ("%u node, simulated peak %s", "%u nodes, simulated peak %s", n), n,
                            peak);
  /* Translators: %s is the most memory that a device used. */
  return g_strdup_printf (ngettext ("%u node, peak %s", "%u nodes, peak %s", n), n, peak);
}

static void
add_device_rows (const PvPaint *self, GArray *rows)
{
  const GArray *shares = self->picture->boxes[0].shares;

  for (guint i = 0; shares && i < shares->len; i++)
    {
      const PvShare *share = &g_array_index (shares, PvShare, i);
      Row row = { .text = describe_share (self, share),
                  .badge = pv_paint_get_device_badge (self, share->shade),
                  .is_shade = TRUE,
                  .shade = share->shade };

      g_array_append_val (rows, row);
    }
}

static guint
count_nodes (const GArray *shares, guint shade)
{
  for (guint i = 0; shares && i < shares->len; i++)
    if (g_array_index (shares, PvShare, i).shade == shade)
      return g_array_index (shares, PvShare, i).n_listed;
  return 0;
}

/* All of them, since a group's total can reach a grade that no node does. */
static void
add_grade_rows (const PvPaint *self, GArray *rows)
{
  const PvShading *shading = &self->picture->shading;

  add_remark (rows, g_strdup (pv_shading_get_title (shading)));
  for (guint i = 0; i <= pv_shading_count_grades (shading); i++)
    {
      Row row = { .is_shade = TRUE, .shade = i < pv_shading_count_grades (shading) ? i : PV_NONE };
      guint n_nodes = count_nodes (self->picture->boxes[0].shares, row.shade);

      if (n_nodes == 0 && (row.shade == PV_NONE || shading->by == PV_COLOUR_BY_OBSERVED))
        continue;
      row.text = g_strdup_printf ("%s (%u)", pv_shading_get_label (shading, row.shade), n_nodes);
      g_array_append_val (rows, row);
    }
}

static char *
describe_hidden (const PvPicture *picture)
{
  guint n = picture->n_hidden;
  const PvTraffic *among = &picture->boxes[0].inside;
  g_autofree char *copies = pv_copy_total_dup_per_run (pv_traffic_get_shown (among));

  if (!picture->hides_step)
    return g_strdup_printf (ngettext ("%u node hidden (saving, initialising, unused)",
                                      "%u nodes hidden (saving, initialising, unused)", n),
                            n);
  if (!pv_traffic_is_of_step (among))
    return g_strdup_printf (ngettext ("%u node hidden", "%u nodes hidden", n), n);
  /* Translators: %s is a total such as "3 copies per run, 602 kB". */
  return g_strdup_printf (ngettext ("%u node hidden, with %s", "%u nodes hidden, with %s", n), n, copies);
}

/* What the closed groups show that a node does not. */
static void
add_group_rows (const PvPaint *self, GArray *rows)
{
  const PvPicture *picture = self->picture;
  gboolean has_shares = FALSE;
  gboolean has_bands = FALSE;
  gboolean has_copies = FALSE;

  for (guint i = 1; i < MIN (picture->layout->boxes->len, MAX_BOXES_LOOKED_AT); i++)
    {
      has_shares |= picture->boxes[i].shares && picture->boxes[i].time > 0
                    && !pv_layout_get_box (picture->layout, i)->is_open;
      has_bands |= picture->boxes[i].shares && picture->boxes[i].shares->len > 1
                   && !pv_layout_get_box (picture->layout, i)->is_open;
      has_copies |= pv_traffic_is_of_step (&picture->boxes[i].inside);
    }
  if (has_copies && !pv_paint_shows_details (self))
    {
      Row row = { .text = g_strdup (picture->study->copies->in_step.count > 0 ? _ ("copies inside")
                                                                              : _ ("copies via host inside")),
                  .has_dot = TRUE };

      g_array_append_val (rows, row);
    }
  if (has_shares && !picture->shading.amounts)
    add_remark (rows, g_strdup (has_bands ? _ ("% and bands: shares of the predicted time")
                                          : _ ("%: share of the predicted time")));
}

static void
add_line_row (const PvPaint *self, GArray *rows, const char *text, PvConnectorKind kind, PvTraffic traffic)
{
  PvPaint at_full_size = *self;
  Row row = { .text = g_strdup (text) };

  at_full_size.zoom = 1;
  row.stroke = pv_paint_get_edge_stroke (&at_full_size, kind, &traffic);
  g_array_append_val (rows, row);
}

static void
add_line_rows (const PvPaint *self, GArray *rows)
{
  const PvTraffic *copies = &self->picture->on_show;
  const gboolean *has_kind = self->picture->layout->shows_kind;

  if (copies->in_step.count > copies->n_off_bus)
    add_line_row (self, rows, _ ("copy between devices"), PV_CONNECTOR_DATA,
                  (PvTraffic){ .in_step = { .count = 1, .bytes = SAMPLE_COPY_BYTES } });
  if (copies->n_off_bus > 0)
    add_line_row (self, rows, _ ("off bus: both ends are in host memory"), PV_CONNECTOR_DATA,
                  (PvTraffic){ .in_step.count = 1, .n_off_bus = 1 });
  if (copies->host.count > 0)
    add_line_row (self, rows, _ ("via host: GPU ↔ host memory"), PV_CONNECTOR_DATA,
                  (PvTraffic){ .host.count = 1 });
  if (self->is_cramped)
    return;

  if (self->picture->has_feeds && pv_paint_shows_details (self))
    {
      Row row = { .text = g_strdup (_ ("from the caller; a result goes back")),
                  .badge = pv_paint_get_plain_badge (self, _ ("feed")) };

      g_array_append_val (rows, row);
    }
  if (copies->outside.count > 0 && self->picture->n_hidden == 0)
    add_line_row (self, rows, _ ("copy outside the step"), PV_CONNECTOR_DATA,
                  (PvTraffic){ .outside.count = 1 });
  if (has_kind[PV_CONNECTOR_STATE])
    add_line_row (self, rows, _ ("reference or resource"), PV_CONNECTOR_STATE, (PvTraffic){ 0 });
  if (has_kind[PV_CONNECTOR_CONTROL])
    add_line_row (self, rows, _ ("control edge"), PV_CONNECTOR_CONTROL, (PvTraffic){ 0 });
  if (self->picture->has_stubs && pv_paint_shows_details (self))
    {
      add_line_row (self, rows, _ ("edges that are not drawn"), PV_CONNECTOR_DATA, (PvTraffic){ 0 });
      g_array_index (rows, Row, rows->len - 1).has_ring = TRUE;
    }
}

static double
measure_sample (const PvPaint *self, const Row *row)
{
  if (row->has_no_sample)
    return 0;
  if (row->badge.text)
    return pv_paint_measure_badge (self, row->badge.text) + SAMPLE_GAP;
  return (row->has_dot ? DOT_SIZE : SAMPLE_WIDTH) + SAMPLE_GAP;
}

/* Puts the entries side by side, like words in lines. */
static void
arrange_rows (const PvPaint *self, GArray *rows, double max_width)
{
  PvPoint at = { .x = PADDING, .y = PADDING / 2.0 };

  for (guint i = 0; i < rows->len; i++)
    {
      Row *row = &g_array_index (rows, Row, i);
      double width = measure_sample (self, row)
                     + MIN (pv_paint_measure_text (self, row->text, PV_FONT_DETAIL), MAX_TEXT_WIDTH);

      width = MIN (width, max_width - 2 * PADDING);
      if (i > 0 && at.x + width + PADDING > max_width + 0.5)
        at = (PvPoint){ .x = PADDING, .y = at.y + ROW_HEIGHT };
      row->rect = (PvRect){ .x = at.x, .y = at.y, .width = width, .height = ROW_HEIGHT };
      at.x += width + ENTRY_GAP;
    }
}

/* A new array of Row. */
static GArray *
list_rows (const PvPaint *self, double max_width)
{
  GArray *rows = g_array_new (FALSE, FALSE, sizeof (Row));

  g_array_set_clear_func (rows, clear_row);
  if (self->picture->shading.by == PV_COLOUR_BY_DEVICE)
    add_device_rows (self, rows);
  else
    add_grade_rows (self, rows);
  add_line_rows (self, rows);
  add_group_rows (self, rows);
  if (self->picture->n_hidden > 0)
    add_remark (rows, describe_hidden (self->picture));
  arrange_rows (self, rows, max_width);
  return rows;
}

PvSize
pv_paint_measure_legend (const PvPaint *self, double max_width)
{
  g_autoptr (GArray) rows = list_rows (self, max_width);
  PvSize size = { 0 };

  for (guint i = 0; i < rows->len; i++)
    {
      PvRect rect = g_array_index (rows, Row, i).rect;

      size.width = MAX (size.width, rect.x + rect.width + PADDING);
      size.height = rect.y + rect.height + PADDING / 2.0;
    }
  return size;
}

gboolean
pv_paint_pick_legend (const PvPaint *self, PvRect rect, PvPoint point, guint *shade)
{
  g_autoptr (GArray) rows = list_rows (self, rect.width);

  for (guint i = 0; i < rows->len; i++)
    {
      const Row *row = &g_array_index (rows, Row, i);

      if (row->is_shade
          && pv_rect_contains (row->rect, (PvPoint){ .x = point.x - rect.x, .y = point.y - rect.y }))
        {
          *shade = row->shade;
          return TRUE;
        }
    }
  return FALSE;
}

static void
paint_sample (const PvPaint *self, const Row *row, PvPoint left)
{
  PvPoint right = { .x = left.x + SAMPLE_WIDTH, .y = left.y };
  PvRect swatch = {
    .x = left.x, .y = left.y - SWATCH_HEIGHT / 2.0, .width = SAMPLE_WIDTH, .height = SWATCH_HEIGHT
  };
  PvRect dot = { .x = left.x, .y = left.y - DOT_SIZE / 2.0, .width = DOT_SIZE, .height = DOT_SIZE };

  if (row->badge.text)
    pv_paint_badge (self, left, 0, MAX_TEXT_WIDTH, row->badge);
  else if (row->is_shade)
    self->painter->box (self->painter, swatch, 3, pv_paint_get_shade_colour (self, row->shade), PV_NO_STROKE);
  else if (row->has_dot)
    self->painter->box (self->painter, dot, DOT_SIZE / 2.0, self->theme->copy, PV_NO_STROKE);
  else if (!row->has_no_sample)
    self->painter->curve (self->painter, (PvPoint[]){ left, left, right, right }, 4, row->stroke);
  if (row->has_ring)
    self->painter->box (self->painter, pv_rect_around (right, 6, 6), 3, self->theme->background, row->stroke);
}

static void
paint_row (const PvPaint *self, const Row *row, PvRect rect)
{
  PvPoint left = { .x = rect.x, .y = pv_rect_get_centre (rect).y };
  double indent = measure_sample (self, row);

  if (row->is_shade && self->picture->overlay.has_picked && self->picture->overlay.picked == row->shade)
    self->painter->box (
        self->painter,
        (PvRect){ .x = rect.x - 4, .y = rect.y, .width = rect.width + 8, .height = rect.height }, 5,
        pv_colour_mix (self->theme->card, self->theme->selection, PICKED_TINT), PV_NO_STROKE);
  paint_sample (self, row, left);
  pv_paint_text (self, (PvPoint){ .x = left.x + indent, .y = left.y }, row->text, PV_FONT_DETAIL,
                 rect.width - indent + 0.5, row->has_no_sample ? self->theme->dim_text : self->theme->text);
}

void
pv_paint_legend (const PvPaint *self, PvRect rect)
{
  g_autoptr (GArray) rows = list_rows (self, rect.width);
  PvStroke border = { .colour = self->theme->border, .width = BORDER_WIDTH, .style = PV_LINE_SOLID };

  if (rows->len > 0 && !self->is_plain)
    self->painter->box (self->painter, rect, RADIUS, self->theme->card, border);
  for (guint i = 0; i < rows->len; i++)
    {
      const Row *row = &g_array_index (rows, Row, i);
      PvRect place = row->rect;

      place.x += rect.x;
      place.y += rect.y;
      paint_row (self, row, place);
    }
}
