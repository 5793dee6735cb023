#include "core/frameworks/tensorflow/text/pv-pattern.h"

#include <string.h>

#define FLAGS (G_REGEX_DOLLAR_ENDONLY | G_REGEX_NEWLINE_LF)

/* The letters that mean the same to both after a backslash. */
#define SHARED_ESCAPES "AafnrtxzPp"

/* What RE2 lacks: looking around and other special groups, possessive repeats, and repeats with no least
 * count. */
#define FOREIGN_CONSTRUCTS \
  "\\(\\?(?![imsU-]*[:)]|P?<\\w)[^\\w\\s]?.|\\(\\*|[*+?]\\+|\\{[\\d,]+\\}\\+|\\{,\\d+\\}"

#define WORD "[0-9A-Z_a-z]"
#define BOUNDARY "(?:(?<=" WORD ")(?!" WORD ")|(?<!" WORD ")(?=" WORD "))"

/* GLib's classes have all of Unicode, and those of RE2 only ASCII. So they are spelled out. */
static const struct Class
{
  const char *name;   /* of a POSIX class, or the letter of an escape */
  const char *ranges; /* pairs of a first and a last character, in order */
  gboolean has_nul;
} classes[] = {
  { "d", "09", FALSE },           { "s", "\t\n\f\r  ", FALSE },       { "w", "09AZ__az", FALSE },
  { "alnum", "09AZaz", FALSE },   { "alpha", "AZaz", FALSE },         { "ascii", "\1\177", TRUE },
  { "blank", "\t\t  ", FALSE },   { "cntrl", "\1\37\177\177", TRUE }, { "digit", "09", FALSE },
  { "graph", "!~", FALSE },       { "lower", "az", FALSE },           { "print", " ~", FALSE },
  { "punct", "!/:@[`{~", FALSE }, { "space", "\t\r  ", FALSE },       { "upper", "AZ", FALSE },
  { "word", "09AZ__az", FALSE },  { "xdigit", "09AFaf", FALSE },
};

typedef struct
{
  const char *at; /* in the pattern */
  GString *out;
  const char *class_start; /* where the members of the open class start; or NULL */
} Translator;

static gboolean
refuse (const char *construct, GError **error)
{
  return pv_fail (error, PV_ERROR_UNSUPPORTED,
                  _ ("its pattern has '%s', which Placeviz would not read as TensorFlow does"), construct);
}

static const struct Class *
find_class (const char *name, gsize length)
{
  for (guint i = 0; i < G_N_ELEMENTS (classes); i++)
    if (strlen (classes[i].name) == length && strncmp (classes[i].name, name, length) == 0)
      return &classes[i];
  return NULL;
}

static void
append_class (Translator *self, const struct Class *class, gboolean is_negated)
{
  guint gap = class->has_nul ? 1 : 0;

  g_string_append (self->out, self->class_start ? "" : "[");
  g_string_append (self->out, class->has_nul && !is_negated ? "\\x00" : "");
  for (const guint8 *range = (const guint8 *) class->ranges; *range; range += 2)
    {
      if (!is_negated)
        g_string_append_printf (self->out, "\\x%02x-\\x%02x", range[0], range[1]);
      else if (gap < range[0])
        g_string_append_printf (self->out, "\\x%02x-\\x%02x", gap, range[0] - 1u);
      gap = range[1] + 1u;
    }
  if (is_negated)
    g_string_append_printf (self->out, "\\x%02x-\\x{10ffff}", gap);
  g_string_append (self->out, self->class_start ? "" : "]");
}

static void
copy (Translator *self, gsize length)
{
  g_string_append_len (self->out, self->at, (gssize) length);
  self->at += length;
}

/* Copies up to and with the next @end, or else all that is left. */
static void
copy_through (Translator *self, const char *end)
{
  const char *found = strstr (self->at, end);

  copy (self, found ? (gsize) (found - self->at) + strlen (end) : strlen (self->at));
}

static gboolean
translate_escape (Translator *self, GError **error)
{
  char letter = self->at[1];
  const struct Class *class = find_class (&(char){ g_ascii_tolower (letter) }, 1);
  gboolean is_octal = letter == '0' || strspn (self->at + 1, "01234567") >= 3;

  if (letter == 'Q' || (letter && strchr ("xPp", letter) && self->at[2] == '{'))
    copy_through (self, letter == 'Q' ? "\\E" : "}");
  else if (!g_ascii_isalnum (letter) || strchr (SHARED_ESCAPES, letter) || is_octal)
    copy (self, letter ? 2 : 1);
  else if (class || (g_ascii_tolower (letter) == 'b' && !self->class_start))
    {
      if (class)
        append_class (self, class, g_ascii_isupper (letter));
      else
        g_string_append (self->out, letter == 'b' ? BOUNDARY : "(?!" BOUNDARY ")");
      self->at += 2;
    }
  else
    return refuse ((const char[]){ '\\', letter, '\0' }, error);
  return TRUE;
}

static void
translate_member (Translator *self)
{
  const char *end = g_str_has_prefix (self->at, "[:") ? strstr (self->at + 2, ":]") : NULL;
  const char *name = end ? self->at + (self->at[2] == '^' ? 3 : 2) : NULL;
  const struct Class *class = end ? find_class (name, (gsize) (end - name)) : NULL;

  if (class)
    {
      append_class (self, class, self->at[2] == '^');
      self->at = end + 2;
      return;
    }

  /* A bracket that comes first is a member. */
  if (*self->at == ']' && self->at != self->class_start)
    self->class_start = NULL;
  copy (self, 1);
}

static gboolean
translate_next (Translator *self, const GRegex *foreign, GError **error)
{
  g_autoptr (GMatchInfo) match = NULL;

  if (*self->at == '\\')
    return translate_escape (self, error);
  if (self->class_start)
    translate_member (self);
  else if (*self->at == '[')
    {
      copy (self, self->at[1] == '^' ? 2 : 1);
      self->class_start = self->at;
    }
  else if (strchr ("(*+?{", *self->at) && g_regex_match (foreign, self->at, G_REGEX_MATCH_ANCHORED, &match))
    {
      g_autofree char *construct = g_match_info_fetch (match, 0);

      return refuse (construct, error);
    }
  else
    copy (self, 1);
  return TRUE;
}

GRegex *
pv_pattern_compile (const char *pattern, GError **error)
{
  g_autoptr (GRegex) foreign = g_regex_new (FOREIGN_CONSTRUCTS, 0, 0, NULL);
  g_autoptr (GString) translated = g_string_new (NULL);
  Translator self = { .at = pattern, .out = translated };

  if (!g_utf8_validate (pattern, -1, NULL))
    {
      g_set_error_literal (error, PV_ERROR, PV_ERROR_UNSUPPORTED, _ ("its pattern is not UTF-8"));
      return NULL;
    }
  while (*self.at)
    if (!translate_next (&self, foreign, error))
      return NULL;
  return g_regex_new (translated->str, FLAGS, 0, error);
}

static gboolean
append_rewrite (GString *out, const GMatchInfo *match, const char *rewrite, GError **error)
{
  for (const char *at = rewrite; *at; at++)
    {
      g_autofree char *group = NULL;

      if (*at != '\\' || *++at == '\\')
        {
          g_string_append_c (out, *at);
          continue;
        }
      if (!g_ascii_isdigit (*at) || *at - '0' > g_regex_get_capture_count (g_match_info_get_regex (match)))
        return pv_fail (error, PV_ERROR_RUN, _ ("its rewrite '%s' names a group that the pattern lacks"),
                        rewrite);
      group = g_match_info_fetch (match, *at - '0');
      g_string_append (out, group ? group : "");
    }
  return TRUE;
}

/* An empty match right after another does not count. */
GString *
pv_pattern_replace (const GRegex *regex, const GString *text, const char *rewrite, gboolean is_global,
                    GError **error)
{
  g_autoptr (GString) out = g_string_new (NULL);
  int copied = 0;
  int last_end = -1;

  if (!g_utf8_validate_len (text->str, text->len, NULL))
    {
      g_set_error_literal (error, PV_ERROR, PV_ERROR_UNSUPPORTED,
                           _ ("a string is not UTF-8, or holds a NUL"));
      return NULL;
    }
  for (int from = 0; (gsize) from <= text->len && (is_global || last_end < 0);)
    {
      g_autoptr (GMatchInfo) match = NULL;
      GError *failure = NULL;
      int start, end;

      if (!g_regex_match_full (regex, text->str, (gssize) text->len, from, 0, &match, &failure))
        {
          if (!failure)
            break;
          g_propagate_error (error, failure);
          return NULL;
        }
      g_match_info_fetch_pos (match, 0, &start, &end);
      if (end == last_end)
        {
          from = (int) (g_utf8_next_char (text->str + from) - text->str);
          continue;
        }

      g_string_append_len (out, text->str + copied, start - copied);
      if (!append_rewrite (out, match, rewrite, error))
        return NULL;
      from = copied = last_end = end;
    }
  g_string_append (out, text->str + copied);
  return g_steal_pointer (&out);
}
