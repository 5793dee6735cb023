#include "ui/scene/paint/pv-labels.h"

#include <pango/pangocairo.h>

#define MAX_CACHED 8192
#define MAX_CHARACTERS 200
#define WIDTH_STEP 4
#define REPLACEMENT_CHARACTER 0xfffd

const PvFontStyle pv_font_styles[PV_N_FONTS] = {
  [PV_FONT_NAME] = { 12, TRUE },
  [PV_FONT_DETAIL] = { 11, FALSE },
  [PV_FONT_BADGE] = { 9.5, TRUE },
  [PV_FONT_SHAPE] = { 8.5, FALSE },
};

struct PvLabels
{
  PangoContext *context;
  PangoFontDescription *fonts[PV_N_FONTS];
  GHashTable *cache;
  GString *key;
};

static void
free_label (gpointer data)
{
  PvLabel *label = data;

  g_object_unref (label->layout);
  g_free (label->text);
  g_free (label);
}

PvLabels *
pv_labels_new (void)
{
  PvLabels *self = g_new0 (PvLabels, 1);
  cairo_font_options_t *options = cairo_font_options_create ();

  /* Unhinted text has the same width at every zoom. */
  cairo_font_options_set_hint_metrics (options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style (options, CAIRO_HINT_STYLE_NONE);
  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  self->context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  pango_cairo_context_set_font_options (self->context, options);
  pango_context_set_round_glyph_positions (self->context, FALSE);
  cairo_font_options_destroy (options);

  for (PvFont font = 0; font < PV_N_FONTS; font++)
    {
      self->fonts[font] =
          pango_font_description_from_string (pv_font_styles[font].is_bold ? "Sans Bold" : "Sans");
      pango_font_description_set_absolute_size (self->fonts[font], pv_font_styles[font].size * PANGO_SCALE);
    }
  self->cache = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_label);
  self->key = g_string_new (NULL);
  return self;
}

void
pv_labels_free (PvLabels *self)
{
  g_hash_table_unref (self->cache);
  for (PvFont font = 0; font < PV_N_FONTS; font++)
    pango_font_description_free (self->fonts[font]);
  g_string_free (self->key, TRUE);
  g_object_unref (self->context);
  g_free (self);
}

/* XML allows neither control characters nor U+FFFE and U+FFFF. */
static gboolean
is_printable (gunichar c)
{
  return !g_unichar_iscntrl (c) && c != 0xfffe && c != 0xffff;
}

char *
pv_dup_printable (const char *text)
{
  GString *printable = g_string_new (NULL);

  for (; *text; text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);

      g_string_append_unichar (printable, is_printable (c) ? c : REPLACEMENT_CHARACTER);
    }
  return g_string_free (printable, FALSE);
}

/* Keeps @n_kept of the @length characters, at both ends: names differ at either. */
static void
set_text (PvLabel *label, const char *text, glong length, glong n_kept)
{
  GString *cut = g_string_new (NULL);
  int width;

  for (glong i = 0; i < length; i++, text = g_utf8_next_char (text))
    {
      gunichar c = g_utf8_get_char (text);

      if (i < n_kept / 2 || i >= length - (n_kept + 1) / 2)
        g_string_append_unichar (cut, is_printable (c) ? c : REPLACEMENT_CHARACTER);
      else if (i == n_kept / 2)
        g_string_append (cut, "…");
    }
  g_free (label->text);
  label->text = g_string_free (cut, FALSE);
  pango_layout_set_text (label->layout, label->text, -1);
  pango_layout_get_size (label->layout, &width, NULL);
  label->width = (double) width / PANGO_SCALE;
}

static PvLabel *
make_label (PvLabels *self, const char *text, PvFont font, double max_width)
{
  PvLabel *label = g_new0 (PvLabel, 1);
  glong length = g_utf8_strlen (text, -1), n_kept = MIN (length, MAX_CHARACTERS);

  label->layout = pango_layout_new (self->context);
  pango_layout_set_font_description (label->layout, self->fonts[font]);
  pango_layout_set_single_paragraph_mode (label->layout, TRUE);
  set_text (label, text, length, n_kept);
  while (label->width > max_width && n_kept > 0)
    {
      n_kept = CLAMP ((glong) ((double) n_kept * max_width / label->width), 0, n_kept - 1);
      set_text (label, text, length, n_kept);
    }

  label->baseline = (double) pango_layout_get_baseline (label->layout) / PANGO_SCALE;
  return label;
}

static const PvLabel *
look_up (PvLabels *self, const char *text, PvFont font, int max_width)
{
  PvLabel *label;

  g_string_printf (self->key, "%u %d %s", font, max_width, text);
  label = g_hash_table_lookup (self->cache, self->key->str);
  if (!label)
    {
      if (g_hash_table_size (self->cache) == MAX_CACHED)
        g_hash_table_remove_all (self->cache);
      label = make_label (self, text, font, max_width);
      g_hash_table_insert (self->cache, g_strdup (self->key->str), label);
    }
  return label;
}

/* The room for a text changes with the zoom, so the whole one is tried first, and widths go in steps. */
const PvLabel *
pv_labels_get (PvLabels *self, const char *text, PvFont font, double max_width)
{
  const PvLabel *whole = look_up (self, text, font, G_MAXINT);

  if (whole->width <= max_width)
    return whole;
  return look_up (self, text, font, (int) (max_width / WIDTH_STEP) * WIDTH_STEP);
}
