#include "ui/scene/paint/pv-painter.h"

static void
put_number (GString *svg, const char *before, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  g_string_append (g_string_append (svg, before), g_ascii_formatd (text, sizeof text, "%.1f", value));
  if (g_str_has_suffix (text, ".0"))
    g_string_truncate (svg, svg->len - 2);
}

static void
put_attribute (GString *svg, const char *name, double value)
{
  g_string_append_printf (svg, " %s=", name);
  put_number (svg, "\"", value);
  g_string_append_c (svg, '"');
}

static void
put_rect (GString *svg, PvRect rect)
{
  put_attribute (svg, "x", rect.x);
  put_attribute (svg, "y", rect.y);
  put_attribute (svg, "width", rect.width);
  put_attribute (svg, "height", rect.height);
}

static void
put_points (GString *svg, const char *command, const PvPoint *points, guint n_points)
{
  for (guint i = 0; i < n_points; i++)
    {
      put_number (svg, i == 0 ? command : " ", points[i].x);
      put_number (svg, ",", points[i].y);
    }
}

static void
finish_element (GString *svg, PvColour fill, PvStroke stroke)
{
  double dashes[2];

  if (fill == PV_NO_COLOUR)
    g_string_append (svg, " fill=\"none\"");
  else
    g_string_append_printf (svg, " fill=\"#%06x\"", fill);

  if (stroke.colour != PV_NO_COLOUR)
    {
      g_string_append_printf (svg, " stroke=\"#%06x\"", stroke.colour);
      put_attribute (svg, "stroke-width", stroke.width);
    }
  if (pv_stroke_get_dashes (stroke, dashes))
    {
      put_points (svg, " stroke-dasharray=\"", &(PvPoint){ dashes[0], dashes[1] }, 1);
      g_string_append_c (svg, '"');
    }
  g_string_append (svg, "/>\n");
}

static void
paint_box (PvPainter *self, PvRect rect, double radius, PvColour fill, PvStroke stroke)
{
  GString *svg = g_string_append (self->target, "<rect");

  put_rect (svg, rect);
  put_attribute (svg, "rx", radius);
  finish_element (svg, fill, stroke);
}

static void
paint_triangle (PvPainter *self, const PvPoint corners[3], PvColour fill)
{
  put_points (self->target, "<polygon points=\"", corners, 3);
  finish_element (g_string_append (self->target, "\""), fill, PV_NO_STROKE);
}

static void
paint_curve (PvPainter *self, const PvPoint *points, guint n_points, PvStroke stroke)
{
  put_points (self->target, "<path d=\"M", points, 1);
  put_points (self->target, "C", points + 1, n_points - 1);
  finish_element (g_string_append (self->target, "\""), PV_NO_COLOUR, stroke);
}

static void
paint_text (PvPainter *self, PvPoint at, PvText text)
{
  g_autofree char *escaped = g_markup_escape_text (text.label->text, -1);
  GString *svg = g_string_append (self->target, "<text");

  put_attribute (svg, "x", at.x);
  put_attribute (svg, "y", at.y);
  put_attribute (svg, "font-size", text.scale * pv_font_styles[text.font].size);
  if (pv_font_styles[text.font].is_bold)
    g_string_append (svg, " font-weight=\"bold\"");
  if (text.is_centred)
    g_string_append (svg, " text-anchor=\"middle\"");
  g_string_append_printf (svg, " fill=\"#%06x\">%s</text>\n", text.colour, escaped);
}

static void
put_clip_path (GString *svg, gsize id, PvRect clip)
{
  g_string_append_printf (svg, "<clipPath id=\"clip%" G_GSIZE_FORMAT "\"><rect", id);
  put_rect (svg, clip);
  g_string_append (svg, "/></clipPath>\n");
}

static void
begin_group (PvPainter *self, const char *title, PvRect clip)
{
  GString *svg = self->target;
  gsize id = svg->len;

  if (clip.width > 0)
    {
      put_clip_path (svg, id, clip);
      g_string_append_printf (svg, "<g clip-path=\"url(#clip%" G_GSIZE_FORMAT ")\">", id);
    }
  else
    g_string_append (svg, "<g>");

  if (title)
    {
      g_autofree char *printable = pv_dup_printable (title);
      g_autofree char *escaped = g_markup_escape_text (printable, -1);

      g_string_append_printf (svg, "<title>%s</title>", escaped);
    }
  g_string_append_c (svg, '\n');
}

static void
end_group (PvPainter *self)
{
  g_string_append (self->target, "</g>\n");
}

PvPainter
pv_painter_for_svg (GString *svg)
{
  return (PvPainter){
    .box = paint_box,
    .triangle = paint_triangle,
    .curve = paint_curve,
    .text = paint_text,
    .begin_group = begin_group,
    .end_group = end_group,
    .target = svg,
  };
}
