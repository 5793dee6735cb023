#include <math.h>

#include "core/base/pv-text.h"
#include "ui/scene/paint/pv-paint.h"

#define ROW_HEIGHT 21
#define PADDING 10
#define GAP 10
#define MIN_SAMPLE_WIDTH 44
#define MAX_TEXT_WIDTH 300
#define MAX_ROWS_IN_COLUMN 16
#define RADIUS 7
#define BORDER_WIDTH 0.7
#define SWATCH_HEIGHT 12
#define PICKED_TINT 0.2
#define SAMPLE_COPY_BYTES 1000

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
} Row;

typedef struct
{
  GArray *rows;
  double sample_width;
  double column_width;
} Legend;

static void
clear_row (gpointer data)
{
  Row *row = data;

  g_free (row->text);
}

static char *
describe_share (const PvPaint *self, const PvShare *share)
{
  const PvMachine *machine = self->picture->study->machine;
  gboolean is_placed = share->shade != PV_NONE;
  gboolean is_planned = is_placed && pv_device_is_planned (&machine->devices[share->shade]);
  g_autofree char *peak = is_placed && self->peaks ? pv_text_size ((gint64) self->peaks[share->shade]) : NULL;
  guint n = share->n_nodes;

  if (is_planned && peak)
    /* Translators: it is the device that is planned. %s is the most memory that it used. */
    return g_strdup_printf (
        ngettext ("%u node, planned, emulated peak %s", "%u nodes, planned, emulated peak %s", n), n, peak);
  if (is_planned)
    /* Translators: it is the device that is planned. */
    return g_strdup_printf (ngettext ("%u node, planned", "%u nodes, planned", n), n);
  if (peak)
    /* Translators: %s is the most memory that a device used. */
    return g_strdup_printf (ngettext ("%u node, peak %s", "%u nodes, peak %s", n), n, peak);
  return g_strdup_printf (ngettext ("%u node", "%u nodes", n), n);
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
      return g_array_index (shares, PvShare, i).n_nodes;
  return 0;
}

/* All of them, since a group's total can reach a grade that no node does. */
static void
add_grade_rows (const PvPaint *self, GArray *rows)
{
  const PvShading *shading = &self->picture->shading;

  g_array_append_vals (rows,
                       &(Row){ .text = g_strdup (pv_shading_get_title (shading)), .has_no_sample = TRUE }, 1);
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

static void
add_hidden_row (const PvPaint *self, GArray *rows)
{
  guint n_hidden = pv_graph_count_shown_nodes (self->picture->study->graph)
                   - self->picture->layout->tree->items[PV_ROOT].n_nodes;
  const PvTraffic *among = &self->picture->boxes[0].inside;
  g_autofree char *copies = pv_copy_total_to_string (pv_traffic_get_shown (among));
  Row row = { .has_no_sample = TRUE };

  if (n_hidden == 0)
    return;
  row.text = g_strdup_printf (ngettext ("%u node left out", "%u nodes left out", n_hidden), n_hidden);
  g_array_append_val (rows, row);
  if (pv_traffic_get_shown (among)->count == 0)
    return;
  row.text = g_strdup_printf (
      /* Translators: the line below "5 nodes left out". %s is a total such as "3 copies, 602 kB". */
      pv_traffic_is_of_step (among) ? _ ("with %s in the step") : _ ("with %s outside the step"), copies);
  g_array_append_val (rows, row);
}

static void
add_line_row (const PvPaint *self, GArray *rows, const char *text, PvConnectorKind kind, PvTraffic traffic)
{
  Row row = { .text = g_strdup (text), .stroke = pv_paint_get_edge_stroke (self, kind, &traffic) };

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
    add_line_row (self, rows, _ ("copy that never crosses the bus"), PV_CONNECTOR_DATA,
                  (PvTraffic){ .in_step.count = 1, .n_off_bus = 1 });
  if (copies->host.count > 0)
    add_line_row (self, rows, _ ("copy between a GPU and host memory"), PV_CONNECTOR_DATA,
                  (PvTraffic){ .host.count = 1 });
  if (self->is_cramped)
    return;

  if (self->picture->has_feeds)
    {
      Row row = { .text = g_strdup (_ ("from the caller; a result goes back")),
                  .badge = pv_paint_get_plain_badge (self, _ ("feed")) };

      g_array_append_val (rows, row);
    }
  if (copies->outside.count > 0)
    add_line_row (self, rows, _ ("copy outside the step"), PV_CONNECTOR_DATA,
                  (PvTraffic){ .outside.count = 1 });
  if (has_kind[PV_CONNECTOR_STATE])
    add_line_row (self, rows, _ ("reference or resource"), PV_CONNECTOR_STATE, (PvTraffic){ 0 });
  if (has_kind[PV_CONNECTOR_CONTROL])
    add_line_row (self, rows, _ ("control edge"), PV_CONNECTOR_CONTROL, (PvTraffic){ 0 });
  if (self->picture->has_stubs)
    {
      add_line_row (self, rows, _ ("edges that are not drawn"), PV_CONNECTOR_DATA, (PvTraffic){ 0 });
      g_array_index (rows, Row, rows->len - 1).has_ring = TRUE;
    }
}

static Legend
make_legend (const PvPaint *self)
{
  Legend legend = { .rows = g_array_new (FALSE, FALSE, sizeof (Row)), .sample_width = MIN_SAMPLE_WIDTH };
  double text_width = 0, whole_width = 0;

  g_array_set_clear_func (legend.rows, clear_row);
  if (self->picture->shading.by == PV_COLOUR_BY_DEVICE)
    add_device_rows (self, legend.rows);
  else
    add_grade_rows (self, legend.rows);
  add_line_rows (self, legend.rows);
  add_hidden_row (self, legend.rows);
  for (guint i = 0; i < legend.rows->len; i++)
    {
      const Row *row = &g_array_index (legend.rows, Row, i);
      double *widest = row->has_no_sample ? &whole_width : &text_width;

      if (row->badge.text)
        legend.sample_width =
            fmax (legend.sample_width,
                  pv_labels_get (self->labels, row->badge.text, PV_FONT_BADGE, MAX_TEXT_WIDTH)->width + 12);
      *widest =
          fmax (*widest, pv_labels_get (self->labels, row->text, PV_FONT_DETAIL, MAX_TEXT_WIDTH)->width);
    }
  legend.column_width = MAX (legend.sample_width + GAP + text_width, whole_width) + PADDING;
  return legend;
}

static PvRect
measure (const Legend *legend)
{
  guint n_columns = (legend->rows->len + MAX_ROWS_IN_COLUMN - 1) / MAX_ROWS_IN_COLUMN;

  return (PvRect){ .x = 0,
                   .y = 0,
                   .width = PADDING + n_columns * legend->column_width,
                   .height = PADDING + ROW_HEIGHT * MIN (legend->rows->len, MAX_ROWS_IN_COLUMN) };
}

PvRect
pv_paint_measure_legend (const PvPaint *self)
{
  Legend legend = make_legend (self);
  PvRect size = measure (&legend);

  g_array_unref (legend.rows);
  return size;
}

/* From the legend's corner. */
static PvRect
locate_row (const Legend *legend, guint index)
{
  guint column = index / MAX_ROWS_IN_COLUMN;

  return (PvRect){ .x = PADDING + column * legend->column_width,
                   .y = PADDING / 2.0 + index % MAX_ROWS_IN_COLUMN * ROW_HEIGHT,
                   .width = legend->column_width - PADDING,
                   .height = ROW_HEIGHT };
}

gboolean
pv_paint_pick_legend (const PvPaint *self, PvPoint point, guint *shade)
{
  Legend legend = make_legend (self);
  g_autoptr (GArray) rows = legend.rows;

  for (guint i = 0; i < rows->len; i++)
    if (g_array_index (rows, Row, i).is_shade && pv_rect_contains (locate_row (&legend, i), point))
      {
        *shade = g_array_index (rows, Row, i).shade;
        return TRUE;
      }
  return FALSE;
}

static void
paint_row (const PvPaint *self, const Row *row, PvRect rect, double sample_width)
{
  PvPoint left = { rect.x, pv_rect_get_centre (rect).y }, right = { left.x + sample_width, left.y };

  if (row->is_shade && self->picture->overlay.has_picked && self->picture->overlay.picked == row->shade)
    self->painter->box (
        self->painter,
        (PvRect){ .x = rect.x - 4, .y = rect.y, .width = rect.width + 8, .height = rect.height }, 5,
        pv_colour_mix (self->theme->card, self->theme->selection, PICKED_TINT), PV_NO_STROKE);

  if (row->badge.text)
    pv_paint_badge (self, left, 0, MAX_TEXT_WIDTH, row->badge);
  else if (row->is_shade)
    self->painter->box (
        self->painter,
        (PvRect){
            .x = left.x, .y = left.y - SWATCH_HEIGHT / 2.0, .width = sample_width, .height = SWATCH_HEIGHT },
        3, pv_paint_get_shade_colour (self, row->shade), PV_NO_STROKE);
  else if (!row->has_no_sample)
    self->painter->curve (self->painter, (PvPoint[]){ left, left, right, right }, 4, row->stroke);
  if (row->has_ring)
    self->painter->box (self->painter, pv_rect_around (right, 6, 6), 3, self->theme->background, row->stroke);
  if (row->has_no_sample)
    pv_paint_text (self, left, row->text, PV_FONT_DETAIL, MAX_TEXT_WIDTH, self->theme->dim_text);
  else
    pv_paint_text (self, (PvPoint){ right.x + GAP, right.y }, row->text, PV_FONT_DETAIL, MAX_TEXT_WIDTH,
                   self->theme->text);
}

void
pv_paint_legend (const PvPaint *self, PvPoint corner)
{
  Legend legend = make_legend (self);
  PvRect size = measure (&legend);

  if (legend.rows->len > 0)
    self->painter->box (
        self->painter, (PvRect){ .x = corner.x, .y = corner.y, .width = size.width, .height = size.height },
        RADIUS, self->theme->card,
        (PvStroke){ .colour = self->theme->border, .width = BORDER_WIDTH, .style = PV_LINE_SOLID });
  for (guint i = 0; i < legend.rows->len; i++)
    {
      PvRect rect = locate_row (&legend, i);

      rect.x += corner.x;
      rect.y += corner.y;
      paint_row (self, &g_array_index (legend.rows, Row, i), rect, legend.sample_width);
    }
  g_array_unref (legend.rows);
}
