#include "ui/scene/paint/pv-paint.h"

#define BADGE_HEIGHT 16
#define BADGE_PADDING 5.0
#define COPY_FILL_TINT 0.08
#define MINOR_COPY_OUTLINE_TINT 0.4

/* From the middle of a line of text down to its baseline, as a share of its size. */
#define BASELINE_DROP 0.35

PvColour
pv_paint_get_shade_colour (const PvPaint *self, guint shade)
{
  return pv_shading_get_colour (&self->picture->shading, self->theme, shade);
}

static double
get_magnification (const PvPaint *self)
{
  return MAX (self->magnification, 1);
}

PvPaint
pv_paint_magnify (const PvPaint *self, PvFont font, double pixels)
{
  PvPaint magnified = *self;

  magnified.magnification = pixels / (self->zoom * pv_font_styles[font].size);
  return magnified;
}

static PvText
make_text (const PvPaint *self, const char *text, PvFont font, double max_width, PvColour colour)
{
  double scale = get_magnification (self);

  return (PvText){ .label = pv_labels_get (self->labels, text, font, max_width / scale),
                   .font = font,
                   .scale = scale,
                   .colour = colour };
}

static double
paint_text (const PvPaint *self, PvPoint middle, PvText text)
{
  middle.y += BASELINE_DROP * text.scale * pv_font_styles[text.font].size;
  self->painter->text (self->painter, middle, text);
  return text.scale * text.label->width;
}

double
pv_paint_text (const PvPaint *self, PvPoint left_middle, const char *text, PvFont font, double max_width,
               PvColour colour)
{
  return paint_text (self, left_middle, make_text (self, text, font, max_width, colour));
}

void
pv_paint_centred_text (const PvPaint *self, PvPoint centre, const char *text, PvFont font, double max_width,
                       PvColour colour)
{
  PvText centred = make_text (self, text, font, max_width, colour);

  centred.is_centred = TRUE;
  paint_text (self, centre, centred);
}

double
pv_paint_measure_text (const PvPaint *self, const char *text, PvFont font)
{
  return get_magnification (self) * pv_labels_get (self->labels, text, font, G_MAXDOUBLE)->width;
}

double
pv_paint_measure_badge (const PvPaint *self, const char *text)
{
  return pv_paint_measure_text (self, text, PV_FONT_BADGE) + 2 * BADGE_PADDING * get_magnification (self);
}

double
pv_paint_badge (const PvPaint *self, PvPoint at, double align, double max_width, PvBadge badge)
{
  double scale = get_magnification (self);
  PvText text =
      make_text (self, badge.text, PV_FONT_BADGE, max_width - 2 * scale * BADGE_PADDING, badge.colour);
  double width = scale * (text.label->width + 2 * BADGE_PADDING);
  PvPoint centre = { .x = at.x + (0.5 - align) * width, .y = at.y };

  self->painter->box (self->painter, pv_rect_around (centre, width, scale * BADGE_HEIGHT),
                      scale * BADGE_HEIGHT / 2, badge.fill,
                      (PvStroke){ .colour = badge.outline, .width = scale, .style = PV_LINE_SOLID });
  text.is_centred = TRUE;
  paint_text (self, centre, text);
  return width;
}

PvBadge
pv_paint_get_device_badge (const PvPaint *self, guint device)
{
  if (device == PV_NONE)
    return (PvBadge){
      .text = _ ("no device"), .colour = PV_WHITE, .fill = pv_theme_light.error, .outline = PV_NO_COLOUR
    };
  /* Colour means one thing at a time. */
  if (self->picture->shading.by != PV_COLOUR_BY_DEVICE)
    return (PvBadge){ .text = self->picture->study->machine->devices[device].label,
                      .colour = self->theme->text,
                      .fill = self->theme->background,
                      .outline = self->theme->border };
  return (PvBadge){ .text = self->picture->study->machine->devices[device].label,
                    .colour = PV_WHITE,
                    .fill = pv_palette_get (self->picture->shading.places[device]),
                    .outline = PV_NO_COLOUR };
}

PvBadge
pv_paint_get_copy_badge (const PvPaint *self, const char *text, const PvTraffic *traffic)
{
  const PvTheme *theme = self->theme;

  if (pv_traffic_get_kind (traffic) == PV_TRAFFIC_COPY)
    return (PvBadge){ .text = text,
                      .colour = theme->copy_text,
                      .fill = pv_colour_mix (theme->background, theme->copy, COPY_FILL_TINT),
                      .outline = theme->copy };
  return (PvBadge){ .text = text,
                    .colour = pv_traffic_is_of_step (traffic) ? theme->copy_text : theme->dim_text,
                    .fill = theme->background,
                    .outline = pv_colour_mix (theme->background, theme->copy, MINOR_COPY_OUTLINE_TINT) };
}

PvBadge
pv_paint_get_plain_badge (const PvPaint *self, const char *text)
{
  return (PvBadge){ .text = text,
                    .colour = self->theme->dim_text,
                    .fill = self->theme->background,
                    .outline = self->theme->border };
}

static gboolean
is_visible (const PvPaint *self, guint box)
{
  return pv_rect_overlaps (pv_rect_grow (pv_layout_get_box (self->picture->layout, box)->rect,
                                         self->keeps_to_visible ? 0 : PV_OVERHANG),
                           self->visible);
}

static void
paint_all (const PvPaint *self)
{
  const PvLayout *layout = self->picture->layout;

  PV_FOR_EACH_BOX_NEAR (i, layout, self->visible)
    if (pv_layout_get_box (layout, i)->is_open && is_visible (self, i))
      pv_paint_frame (pv_paint_unless_faded (self, self->picture->boxes[i].is_lit != 0), i);
  pv_paint_connectors (self);

  PV_FOR_EACH_BOX_NEAR (i, layout, self->visible)
    if (is_visible (self, i))
      {
        pv_paint_stubs (pv_paint_unless_faded (self, self->picture->boxes[i].is_lit != 0), i);
        pv_paint_box (self, i);
      }
  if (self->labels)
    pv_paint_edge_labels (self);
}

void
pv_paint_picture (const PvPaint *self)
{
  PvFade fade = { self->painter, self->theme->background };
  PvPainter painter = pv_painter_for_fade (&fade);
  PvPaint lit = *self, faded = *self;

  if (self->is_selected && !memchr (self->is_selected, TRUE, self->picture->layout->tree->n_items))
    lit.is_selected = lit.holds_selected = NULL;
  faded.painter = &painter;
  lit.faded = &faded;
  paint_all (&lit);
}
