#include "core/base/pv-text.h"

#include <math.h>
#include <string.h>

#include "core/base/pv-error.h"

#define MAX_SLIPS_NOTED 16

/* From here on an amount rounds to 1000, and so takes the next unit. */
#define ROUNDS_TO_THOUSAND 999.5

/* Shorter than g_format_size's, because these labels sit on edges. */
char *
pv_text_size (gint64 bytes)
{
  static const char *const units[] = { "kB", "MB", "GB", "TB", "PB", "EB" };
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  double amount = (double) bytes / 1000;
  guint unit = 0;

  if (bytes < 0)
    return g_strdup (_ ("size unknown"));
  if (bytes < 1000)
    return g_strdup_printf (ngettext ("%d byte", "%d bytes", (gulong) bytes), (int) bytes);

  for (; amount >= ROUNDS_TO_THOUSAND && unit + 1 < G_N_ELEMENTS (units); unit++)
    amount /= 1000;
  g_ascii_formatd (digits, sizeof digits, amount < 9.95 ? "%.1f" : "%.0f", amount);
  return g_strdup_printf ("%s %s", digits, units[unit]);
}

char *
pv_text_binary_size (gint64 bytes)
{
  static const char *const units[] = { "KiB", "MiB", "GiB", "TiB", "PiB", "EiB" };
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  double amount = (double) bytes / 1024;
  guint unit = 0;

  if (bytes < 1000)
    return pv_text_size (bytes);

  for (; amount >= ROUNDS_TO_THOUSAND && unit + 1 < G_N_ELEMENTS (units); unit++)
    amount /= 1024;
  g_ascii_formatd (digits, sizeof digits, amount < 99.95 ? "%.1f" : "%.0f", amount);
  return g_strdup_printf ("%s %s", digits, units[unit]);
}

gboolean
pv_text_parse_size (const char *text, double *bytes, GError **error)
{
  static const struct
  {
    const char *name;
    double size;
  } units[] = { { "B", 1 },        { "kB", 1e3 },     { "MB", 1e6 },     { "GB", 1e9 },    { "TB", 1e12 },
                { "KiB", 0x1p10 }, { "MiB", 0x1p20 }, { "GiB", 0x1p30 }, { "TiB", 0x1p40 } };
  char *unit;
  double amount = g_ascii_strtod (text, &unit);

  for (guint i = 0; unit > text && i < G_N_ELEMENTS (units); i++)
    if (g_ascii_strcasecmp (unit + strspn (unit, " "), units[i].name) == 0)
      {
        *bytes = round (amount * units[i].size);
        return TRUE;
      }
  return pv_fail (error, PV_ERROR_USAGE, _ ("'%s' is not a size, as 500MB and 16GiB are"), text);
}

char *
pv_text_list (const GPtrArray *items, guint most)
{
  g_autoptr (GString) start = NULL;
  gboolean is_cut_short = items->len > most + 1;
  guint n_in_start;

  if (items->len == 0)
    return g_strdup ("");
  if (items->len == 1)
    return g_strdup (items->pdata[0]);

  start = g_string_new (NULL);
  n_in_start = is_cut_short ? most : items->len - 1;
  for (guint i = 0; i < n_in_start; i++)
    g_string_append_printf (start, "%s%s", i > 0 ? ", " : "", (const char *) items->pdata[i]);

  if (is_cut_short)
    /* Translators: %s is the start of a list, such as "a, b". */
    return g_strdup_printf (_ ("%s and %u more"), start->str, items->len - most);

  /* Translators: the start of a list, such as "a, b", and its last item. */
  return g_strdup_printf (_ ("%s and %s"), start->str, (const char *) items->pdata[n_in_start]);
}

void
pv_text_add_sentence (GString *text, const char *format, ...)
{
  va_list args;

  g_return_if_fail (text != NULL);
  g_return_if_fail (format != NULL);

  if (text->len > 0)
    g_string_append_c (text, ' ');
  va_start (args, format);
  g_string_append_vprintf (text, format, args);
  va_end (args);
}

/* Returns what follows the character. */
static const char *
append_visibly (GString *out, const char *at)
{
  gunichar character = g_utf8_get_char_validated (at, -1);
  gboolean is_stray = !g_unichar_validate (character);
  const char *next = is_stray ? at + 1 : g_utf8_next_char (at);

  if (character == '\n')
    g_string_append (out, "\\n");
  else if (is_stray || g_ascii_iscntrl (*at))
    g_string_append_printf (out, "\\x%02x", (guchar) *at);
  else if (g_unichar_iscntrl (character) || g_unichar_type (character) == G_UNICODE_LINE_SEPARATOR
           || g_unichar_type (character) == G_UNICODE_PARAGRAPH_SEPARATOR)
    g_string_append_printf (out, "\\u%04x", character);
  else
    g_string_append_len (out, at, next - at);
  return next;
}

GString *
pv_text_escape_controls (GString *text, gsize start)
{
  const char *plain_end = text->str + start;
  g_autofree char *rest = NULL;

  while (g_ascii_isprint (*plain_end))
    plain_end++;
  if (*plain_end == '\0')
    return text;

  rest = g_strdup (plain_end);
  g_string_truncate (text, (gsize) (plain_end - text->str));
  for (const char *at = rest; *at;)
    at = append_visibly (text, at);
  return text;
}

void
pv_notes_add_slip (GPtrArray *notes, const char *format, ...)
{
  g_autofree char *note = NULL;
  va_list args;

  if (notes->len >= MAX_SLIPS_NOTED)
    return;
  va_start (args, format);
  note = g_strdup_vprintf (format, args);
  va_end (args);
  if (!g_ptr_array_find_with_equal_func (notes, note, g_str_equal, NULL))
    g_ptr_array_add (notes, g_steal_pointer (&note));
}

/* The decimals that show @amount with three significant digits, once it has been rounded. */
static int
count_decimals (double amount)
{
  if (amount < 9.995)
    return 2;
  if (amount < 99.95)
    return 1;
  return 0;
}

char *
pv_text_duration (double nanoseconds)
{
  static const char *const units[] = { N_ ("µs"), N_ ("ms"), N_ ("s") };
  double amount = nanoseconds / 1000;
  guint unit = 0;

  for (; amount >= ROUNDS_TO_THOUSAND && unit + 1 < G_N_ELEMENTS (units); unit++)
    amount /= 1000;
  return g_strdup_printf ("%.*f %s", count_decimals (amount), amount, _ (units[unit]));
}

char *
pv_text_share (double share)
{
  double percent = 100 * share;

  return percent < 0.5 ? g_strdup (_ ("<1%")) : g_strdup_printf (_ ("%.0f%%"), percent);
}
