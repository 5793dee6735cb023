#include "core/proto/pv-proto-lexer.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define MAX_TOKEN_SHOWN 40

void
pv_lexer_init (PvLexer *self, const char *text, gsize length)
{
  *self = (PvLexer){ .text = g_string_new (NULL), .origin.line = 1, .at = text, .end = text + length };
  if (length >= strlen (BYTE_ORDER_MARK) && memcmp (text, BYTE_ORDER_MARK, strlen (BYTE_ORDER_MARK)) == 0)
    self->at += strlen (BYTE_ORDER_MARK);
}

void
pv_lexer_clear (PvLexer *self)
{
  g_string_free (self->text, TRUE);
}

static char
peek (const PvLexer *self)
{
  return (char) (self->at < self->end ? *self->at : '\0');
}

static gboolean
is_line_end (char c)
{
  return c == '\n' || c == '\r';
}

static void
skip_blanks (PvLexer *self)
{
  gboolean in_comment = FALSE;

  while (self->at < self->end && (in_comment || *self->at == '#' || g_ascii_isspace (*self->at)))
    {
      char c = *self->at++;

      in_comment = c == '#' || (in_comment && !is_line_end (c));
      /* Of CR LF, only the second counts. */
      if (c == '\n' || (c == '\r' && peek (self) != '\n'))
        self->origin.line++;
    }
}

static guint
read_digits (PvLexer *self, int base, guint most, gunichar *value)
{
  guint n_digits = 0;

  *value = 0;
  for (; n_digits < most; n_digits++)
    {
      int digit = g_ascii_xdigit_value (peek (self));

      if (digit < 0 || digit >= base)
        break;
      *value = *value * (guint) base + (guint) digit;
      self->at++;
    }
  return n_digits;
}

static gboolean
read_escape (PvLexer *self)
{
  static const char letters[] = "abfnrtv\\'\"?";
  static const char meanings[] = "\a\b\f\n\r\t\v\\'\"?";
  char letter = peek (self);
  const char *known = strchr (letters, letter);
  gunichar value;

  if (letter == '\0')
    return FALSE;
  if (read_digits (self, 8, 3, &value) > 0)
    {
      g_string_append_c (self->text, (char) value);
      return TRUE;
    }

  self->at++;
  if (known)
    {
      g_string_append_c (self->text, meanings[known - letters]);
      return TRUE;
    }
  if (g_ascii_tolower (letter) == 'x')
    {
      if (read_digits (self, 16, 2, &value) == 0)
        return FALSE;
      g_string_append_c (self->text, (char) value);
      return TRUE;
    }
  if (g_ascii_tolower (letter) == 'u')
    {
      guint n_digits = read_digits (self, 16, letter == 'u' ? 4 : 8, &value);

      if (n_digits < 4 || !g_unichar_validate (value))
        return FALSE;
      g_string_append_unichar (self->text, value);
      return TRUE;
    }
  return FALSE;
}

static gboolean
read_string (PvLexer *self, GError **error)
{
  char quote = *self->at++;

  while (self->at < self->end && !is_line_end (*self->at))
    {
      char c = *self->at++;

      if (c == quote)
        return TRUE;
      if (c != '\\')
        g_string_append_c (self->text, c);
      else if (!read_escape (self))
        return pv_origin_fail (self->origin, error,
                               _ ("a string holds an unknown escape; write a backslash as \\\\"));
    }
  return pv_origin_fail (self->origin, error, _ ("a string lacks its closing quote"));
}

static gboolean
is_word_character (char c)
{
  return g_ascii_isalnum (c) || c == '_' || c == '.' || c == '-' || c == '+';
}

static gboolean
is_utf8_continuation (char c)
{
  return (c & 0xc0) == 0x80;
}

gboolean
pv_lexer_next (PvLexer *self, GError **error)
{
  const char *start;

  skip_blanks (self);
  g_string_truncate (self->text, 0);
  start = self->at;
  self->start = start;
  if (self->at == self->end)
    {
      self->token = PV_TOKEN_END;
      return TRUE;
    }
  if (*start == '"' || *start == '\'')
    {
      self->token = PV_TOKEN_STRING;
      return read_string (self, error);
    }

  self->at++;
  if (is_word_character (*start))
    {
      self->token = PV_TOKEN_WORD;
      while (is_word_character (peek (self)))
        self->at++;
    }
  else
    {
      self->token = PV_TOKEN_SYMBOL;
      while (is_utf8_continuation (peek (self)))
        self->at++;
    }
  g_string_append_len (self->text, start, self->at - start);
  return TRUE;
}

gboolean
pv_lexer_is_symbol (const PvLexer *self, char symbol)
{
  return self->token == PV_TOKEN_SYMBOL && self->text->str[0] == symbol;
}

void
pv_lexer_set_expected (const PvLexer *self, const char *expectation, GError **error)
{
  g_autofree char *found =
      g_utf8_make_valid (self->text->str, (gssize) MIN (self->text->len, MAX_TOKEN_SHOWN));

  if (self->token == PV_TOKEN_END)
    /* Translators: %s is a clause such as "expected a value". */
    pv_origin_set_error (self->origin, error, _ ("%s, but the file ends"), expectation);
  else if (self->token == PV_TOKEN_STRING)
    /* Translators: the first %s is a clause such as "expected a value". */
    pv_origin_set_error (self->origin, error, _ ("%s, found the string \"%s\""), expectation, found);
  else
    /* Translators: the first %s is a clause such as "expected a value". */
    pv_origin_set_error (self->origin, error, _ ("%s, found '%s'"), expectation, found);
}
