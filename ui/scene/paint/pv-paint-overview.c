/* The text of a box that is too small for its details. All sizes here are in pixels. */
#include <string.h>

#include "ui/scene/paint/pv-tile.h"

#define SIDE_MARGIN 2.5
#define NAME_LINE_HEIGHT 12.0
#define NOTE_SIZE 9.5
#define MIN_HEIGHT_FOR_TWO_LINES 22.5
#define COPY_MARK_SIZE 7.0

#define SEPARATORS "_/.:- "
#define DOT " · "

typedef struct
{
  PvPaint paint; /* magnified for the font */
  PvFont font;
} Style;

static Style
make_style (const PvPaint *self, PvFont font, double pixels)
{
  return (Style){ .paint = pv_paint_magnify (self, font, pixels), .font = font };
}

static gboolean
fits (const Style *style, const char *text, double room)
{
  return pv_paint_measure_text (&style->paint, text, style->font) <= room;
}

/* @line is -0.5 for the upper of two lines, 0.5 for the lower, and 0 for the only one. */
static void
paint_line (const Style *style, PvRect area, double line, const char *text, PvColour colour)
{
  PvPoint centre = pv_rect_get_centre (area);

  centre.y += line * NAME_LINE_HEIGHT / style->paint.zoom;
  pv_paint_centred_text (&style->paint, centre, text, style->font, area.width, colour);
}

/* Where the second line of @name starts: after the separator or at the capital that is nearest to its middle.
 */
static const char *
find_break (const char *name)
{
  const char *middle = g_utf8_offset_to_pointer (name, g_utf8_strlen (name, -1) / 2);
  const char *best = NULL;

  for (const char *at = name + 1; *at; at++)
    {
      gboolean starts_word =
          strchr (SEPARATORS, at[-1]) || (g_ascii_islower (at[-1]) && g_ascii_isupper (*at));

      if (starts_word && (!best || ABS (at - middle) < ABS (best - middle)))
        best = at;
    }
  return best ? best : middle;
}

static void
paint_in_two_lines (const Style *style, PvRect area, const char *name, PvColour colour)
{
  const char *second = find_break (name);
  g_autofree char *first = g_strndup (name, (gsize) (second - name));

  paint_line (style, area, -0.5, first, colour);
  paint_line (style, area, 0.5, second, colour);
}

/* Adds @word to @note if it then still fits. */
static void
add_word (GString *note, const char *word, const Style *style, double room)
{
  gsize length = note->len;

  if (!word)
    return;
  g_string_append (note, length > 0 ? DOT : "");
  g_string_append (note, word);
  if (!fits (style, note->str, room))
    g_string_truncate (note, length);
}

/* The legend says enough where there is one device. */
static const char *
get_device_label (const PvPaint *self, const PvTile *tile)
{
  if (tile->marks->device == PV_SEVERAL || self->picture->boxes[0].device == tile->marks->device)
    return NULL;
  return pv_paint_get_device_badge (self, tile->marks->device).text;
}

/* A new text of what matters most, as far as it fits. */
static char *
dup_note (const Style *style, const PvTile *tile, double room)
{
  const PvPaint *paint = &style->paint;
  gboolean is_group = tile->item->kind == PV_ITEM_GROUP;
  g_autofree char *own = is_group ? pv_tile_dup_share (tile, paint) : pv_tile_dup_detail (tile, paint);
  GString *note = g_string_new (NULL);

  add_word (note, get_device_label (paint, tile), style, room);
  add_word (note, own, style, room);
  if (is_group && tile->marks->main_op != PV_NONE)
    add_word (note, pv_graph_get_shown_op (paint->picture->study->graph, tile->marks->main_op), style, room);
  return g_string_free (note, FALSE);
}

/* Dots on the border stand for the tags that must not be missed. */
static void
paint_dots (const PvPaint *self, const PvTile *tile)
{
  const PvColour colours[] = {
    tile->marks->has_problem ? self->theme->error : PV_NO_COLOUR,
    pv_traffic_is_of_step (&tile->marks->inside) ? self->theme->copy : PV_NO_COLOUR,
    tile->marks->n_moved > 0 ? self->theme->selection : PV_NO_COLOUR,
  };
  double size = COPY_MARK_SIZE / self->zoom;
  PvPoint centre = { .x = tile->rect.x + tile->rect.width - size / 2, .y = tile->rect.y };

  for (guint i = 0; i < G_N_ELEMENTS (colours); i++)
    {
      if (colours[i] == PV_NO_COLOUR)
        continue;
      self->painter->box (self->painter, pv_rect_around (centre, size, size), size / 2, colours[i],
                          PV_NO_STROKE);
      centre.x -= size + 2 / self->zoom;
    }
}

void
pv_paint_overview_text (const PvPaint *self, const PvTile *tile)
{
  const char *name = tile->item->label;
  Style of_name = make_style (self, PV_FONT_NAME, PV_MIN_NAME_PIXELS);
  Style of_note = make_style (self, PV_FONT_DETAIL, NOTE_SIZE);
  PvRect area = pv_rect_grow (tile->rect, -SIDE_MARGIN / self->zoom);
  gboolean has_two_lines = tile->rect.height * self->zoom >= MIN_HEIGHT_FOR_TWO_LINES;
  g_autofree char *note = NULL;

  /* Its rows may be painted below. */
  if (tile->item->n_rows > 0 && PV_NODE_HEIGHT * self->zoom >= MIN_HEIGHT_FOR_TWO_LINES)
    area.height -= tile->rect.height - PV_NODE_HEIGHT;
  paint_dots (self, tile);

  if (!fits (&of_name, name, area.width))
    of_name = make_style (self, PV_FONT_DETAIL, PV_MIN_NAME_PIXELS);
  if (has_two_lines && !fits (&of_name, name, area.width))
    {
      paint_in_two_lines (&of_name, area, name, self->theme->text);
      return;
    }

  if (has_two_lines)
    note = dup_note (&of_note, tile, area.width);
  if (!note || note[0] == '\0')
    {
      paint_line (&of_name, area, 0, name, self->theme->text);
      return;
    }
  paint_line (&of_name, area, -0.5, name, self->theme->text);
  paint_line (&of_note, area, 0.5, note, self->theme->text);
}
