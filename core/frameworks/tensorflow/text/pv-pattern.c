#include "core/frameworks/tensorflow/text/pv-pattern.h"

#include <string.h>

/* Asked this way, GLib reads UTF-8 but keeps its classes and word boundaries to ASCII, as RE2 does. */
#define PREAMBLE "(*UTF)"
#define FLAGS (G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY | G_REGEX_NEWLINE_LF)

/* The letters that mean the same to both after a backslash. */
#define SHARED_ESCAPES "AabBDdEfnPpQrSstWwxz"

/* Each match is an escape, a class, or else in the first group what RE2 lacks: looking around, possessive
 * repeats, and other special groups. */
#define CONSTRUCTS                                                                                   \
  "\\\\Q.*?(?:\\\\E|$)|\\\\[pPx]\\{\\^?\\w+\\}|\\\\.|\\[\\^?\\]?(?:\\[:\\^?\\w+:\\]|\\\\.|[^]])*\\]" \
  "|(\\(\\?(?![imsU-]*[:)]|P?<\\w)[^\\w\\s]?.|\\(\\*|[*+?}]\\+|\\{,\\d+\\})"

static gboolean
refuse (const char *construct, GError **error)
{
  return pv_fail (error, PV_ERROR_UNSUPPORTED,
                  _ ("its pattern has '%s', which Placeviz would not read as TensorFlow does"), construct);
}

static gboolean
check_escapes (const char *pattern, GError **error)
{
  for (const char *escape = strchr (pattern, '\\'); escape && escape[1]; escape = strchr (escape + 2, '\\'))
    {
      gboolean is_octal =
          escape[1] == '0'
          || (g_ascii_isdigit (escape[1]) && g_ascii_isdigit (escape[2]) && g_ascii_isdigit (escape[3]));

      if (g_ascii_isalnum (escape[1]) && !strchr (SHARED_ESCAPES, escape[1]) && !is_octal)
        return refuse ((const char[]){ '\\', escape[1], '\0' }, error);
    }
  return TRUE;
}

static gboolean
check_constructs (const char *pattern, GError **error)
{
  g_autoptr (GRegex) constructs = g_regex_new (CONSTRUCTS, G_REGEX_DOTALL, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;

  for (g_regex_match (constructs, pattern, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *foreign = g_match_info_fetch (match, 1);

      if (foreign && foreign[0])
        return refuse (foreign, error);
    }
  return TRUE;
}

GRegex *
pv_pattern_compile (const char *pattern, GError **error)
{
  g_autofree char *whole = g_strconcat (PREAMBLE, pattern, NULL);

  if (!g_utf8_validate (pattern, -1, NULL))
    {
      g_set_error_literal (error, PV_ERROR, PV_ERROR_UNSUPPORTED, _ ("its pattern is not UTF-8"));
      return NULL;
    }
  if (!check_escapes (pattern, error) || !check_constructs (pattern, error))
    return NULL;
  return g_regex_new (whole, FLAGS, 0, error);
}

/* Only GLib takes a vertical tab for a space. */
static gboolean
check_text (const GRegex *regex, const GString *text, GError **error)
{
  const char *pattern = g_regex_get_pattern (regex);

  if (!g_utf8_validate_len (text->str, text->len, NULL))
    return pv_fail (error, PV_ERROR_UNSUPPORTED, _ ("a string is not UTF-8, or holds a NUL"));
  if (strchr (text->str, '\v') && (strstr (pattern, "\\s") || strstr (pattern, "\\S")))
    return pv_fail (
        error, PV_ERROR_UNSUPPORTED,
        _ ("a string holds a vertical tab, which Placeviz would take for a space, unlike TensorFlow"));
  return TRUE;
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

  if (!check_text (regex, text, error))
    return NULL;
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
