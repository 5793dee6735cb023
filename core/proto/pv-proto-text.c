#include "core/proto/pv-proto-text.h"

#include <errno.h>
#include <string.h>

#include "core/proto/pv-proto-lexer.h"

#define MAX_NOTES 5

typedef struct
{
  PvLexer *lexer;
  PvProto *proto;
  GString *out;
  GHashTable *unknown_names;
  guint depth;
} Parser;

static gboolean parse_fields (Parser *self, const PvProtoField *message, char closer, GError **error);

static gboolean
skip_symbol (Parser *self, char symbol, GError **error)
{
  if (!pv_lexer_is_symbol (self->lexer, symbol))
    return TRUE;
  return pv_lexer_next (self->lexer, error);
}

static gboolean
parse_integer (const char *word, gint64 lowest, guint64 highest, guint64 *value)
{
  gboolean negative = word[0] == '-';
  const char *digits = word + (negative || word[0] == '+');
  guint64 largest_magnitude = negative ? -(guint64) lowest : highest;
  char *end;

  if (!g_ascii_isdigit (digits[0]))
    return FALSE;

  errno = 0;
  *value = g_ascii_strtoull (digits, &end, 0);
  if (*end != '\0' || errno != 0 || *value > largest_magnitude)
    return FALSE;
  if (negative)
    *value = -*value;
  return TRUE;
}

static gboolean
parse_real (const char *word, PvProtoKind kind, guint64 *bits)
{
  char *end;
  union
  {
    double value;
    guint64 bits;
  } wide = { g_ascii_strtod (word, &end) };
  union
  {
    float value;
    guint32 bits;
  } narrow = { (float) wide.value };

  *bits = kind == PV_PROTO_FLOAT ? narrow.bits : wide.bits;
  return end != word && (*end == '\0' || g_ascii_strcasecmp (end, "f") == 0);
}

static gboolean
parse_bool (const char *word, guint64 *value)
{
  static const char *const spellings[] = { "false", "true", "f", "t", "0", "1" };

  for (guint i = 0; i < G_N_ELEMENTS (spellings); i++)
    if (g_ascii_strcasecmp (word, spellings[i]) == 0)
      {
        *value = i % 2;
        return TRUE;
      }
  return FALSE;
}

static gboolean
parse_word (const char *word, const PvProtoField *field, guint64 *value)
{
  switch (field->kind)
    {
    case PV_PROTO_INT32:
      return parse_integer (word, G_MININT32, G_MAXINT32, value);
    case PV_PROTO_INT64:
      return parse_integer (word, G_MININT64, G_MAXINT64, value);
    case PV_PROTO_UINT32:
      return parse_integer (word, 0, G_MAXUINT32, value);
    case PV_PROTO_UINT64:
      return parse_integer (word, 0, G_MAXUINT64, value);
    case PV_PROTO_BOOL:
      return parse_bool (word, value);
    case PV_PROTO_ENUM:
      *value = (guint64) field->values->from_name (word);
      if ((gint64) *value >= 0)
        return TRUE;
      return parse_integer (word, 0, G_MAXINT32, value);
    case PV_PROTO_FLOAT:
    case PV_PROTO_DOUBLE:
      return parse_real (word, field->kind, value);
    case PV_PROTO_STRING:
    case PV_PROTO_BYTES:
    case PV_PROTO_MESSAGE:
    case PV_PROTO_SKIPPED:
      return FALSE;
    }
  g_return_val_if_reached (FALSE);
}

static char *
describe_expected_value (const PvProtoField *field)
{
  switch (field->kind)
    {
    case PV_PROTO_INT32:
      return g_strdup_printf (_ ("expected a whole number of 32 bits after '%s'"), field->name);
    case PV_PROTO_INT64:
      return g_strdup_printf (_ ("expected a whole number after '%s'"), field->name);
    case PV_PROTO_UINT32:
      return g_strdup_printf (_ ("expected a whole number from 0 to 2^32 after '%s'"), field->name);
    case PV_PROTO_UINT64:
      return g_strdup_printf (_ ("expected a whole number from 0 up after '%s'"), field->name);
    case PV_PROTO_BOOL:
      return g_strdup_printf (_ ("expected true or false after '%s'"), field->name);
    case PV_PROTO_ENUM:
      return g_strdup_printf (_ ("expected a known type after '%s'"), field->name);
    case PV_PROTO_FLOAT:
    case PV_PROTO_DOUBLE:
      return g_strdup_printf (_ ("expected a number after '%s'"), field->name);
    case PV_PROTO_STRING:
    case PV_PROTO_BYTES:
      return g_strdup_printf (_ ("expected a string in straight quotes after '%s'"), field->name);
    case PV_PROTO_MESSAGE:
      return g_strdup_printf (_ ("expected '{' after '%s'"), field->name);
    case PV_PROTO_SKIPPED:
      break;
    }
  g_return_val_if_reached (NULL);
}

static gboolean
expected_value (Parser *self, const PvProtoField *field, GError **error)
{
  g_autofree char *expectation = describe_expected_value (field);

  return pv_lexer_expected (self->lexer, expectation, error);
}

/* Here and below, a NULL @field is one that is skipped. */
static gboolean
parse_nested (Parser *self, const PvProtoField *field, GError **error)
{
  char closer = pv_lexer_is_symbol (self->lexer, '<') ? '>' : '}';
  gsize opened = 0;

  if (field)
    opened = pv_wire_open (self->out, field->number);

  self->depth++;
  if (self->depth > PV_PROTO_MAX_DEPTH)
    return pv_origin_fail (self->lexer->origin, error, _ ("fields are nested more than %d deep"),
                           PV_PROTO_MAX_DEPTH);
  if (!parse_fields (self, field ? field->message : NULL, closer, error))
    return FALSE;

  self->depth--;
  if (field)
    pv_wire_close (self->out, opened);
  return pv_lexer_next (self->lexer, error);
}

/* Strings side by side are one, as in C. */
static gboolean
parse_strings (Parser *self, const PvProtoField *field, GError **error)
{
  g_autoptr (GString) joined = g_string_new (NULL);
  const char *text = (const char *) pv_proto_get_wire (self->proto).at;
  PvTextSpan span = { .field = (guint) self->out->len, .start = (guint) (self->lexer->start - text) };

  while (self->lexer->token == PV_TOKEN_STRING)
    {
      g_string_append_len (joined, self->lexer->text->str, (gssize) self->lexer->text->len);
      span.end = (guint) (self->lexer->at - text);
      if (!pv_lexer_next (self->lexer, error))
        return FALSE;
    }
  if (field)
    pv_wire_put_bytes (self->out, field->number, joined->str, joined->len);
  if (field && field->is_tracked)
    g_array_append_val (self->proto->spans, span);
  return TRUE;
}

static void
mark_line (Parser *self)
{
  GArray *lines = self->proto->lines;
  PvOrigin mark = { .line = self->lexer->origin.line, .offset = (guint) self->out->len };

  if (lines->len == 0 || g_array_index (lines, PvOrigin, lines->len - 1).line != mark.line)
    g_array_append_val (lines, mark);
}

static gboolean
parse_value (Parser *self, const PvProtoField *field, GError **error)
{
  PvLexer *lexer = self->lexer;
  gboolean is_nested = pv_lexer_is_symbol (lexer, '{') || pv_lexer_is_symbol (lexer, '<');
  guint64 value;

  mark_line (self);
  if (is_nested && (!field || field->kind == PV_PROTO_MESSAGE))
    return parse_nested (self, field, error);
  if (lexer->token == PV_TOKEN_STRING
      && (!field || field->kind == PV_PROTO_STRING || field->kind == PV_PROTO_BYTES))
    return parse_strings (self, field, error);
  if (!field)
    {
      if (lexer->token != PV_TOKEN_WORD)
        return pv_lexer_expected (lexer, _ ("expected a value"), error);
      return pv_lexer_next (lexer, error);
    }

  if (lexer->token != PV_TOKEN_WORD || !parse_word (lexer->text->str, field, &value))
    return expected_value (self, field, error);
  pv_wire_put_scalar (self->out, field->number, pv_proto_get_wire_type (field->kind), value);
  return pv_lexer_next (lexer, error);
}

static gboolean
parse_list (Parser *self, const PvProtoField *field, GError **error)
{
  if (field && !field->repeated)
    return pv_origin_fail (self->lexer->origin, error, _ ("'%s' takes one value, not a list"), field->name);
  if (!pv_lexer_next (self->lexer, error))
    return FALSE;

  while (!pv_lexer_is_symbol (self->lexer, ']'))
    {
      if (!parse_value (self, field, error))
        return FALSE;
      if (!pv_lexer_is_symbol (self->lexer, ',') && !pv_lexer_is_symbol (self->lexer, ']'))
        return pv_lexer_expected (self->lexer, _ ("expected ',' or ']'"), error);
      if (!skip_symbol (self, ',', error))
        return FALSE;
    }
  return pv_lexer_next (self->lexer, error);
}

/* An unknown field is as often a slip of the hand as a newer TensorFlow, so it is worth a note. */
static const PvProtoField *
look_up_field (Parser *self, const PvProtoField *message)
{
  const char *name = self->lexer->text->str;

  for (const PvProtoField *field = message; field && field->name; field++)
    if (g_ascii_strcasecmp (field->name, name) == 0)
      return field->kind == PV_PROTO_SKIPPED ? NULL : field;

  if (!message || self->proto->notes->len >= MAX_NOTES)
    return NULL;
  if (g_hash_table_add (self->unknown_names, g_strdup (name)))
    g_ptr_array_add (self->proto->notes, g_strdup_printf (_ ("line %u: skipped the unknown field '%s'"),
                                                          self->lexer->origin.line, name));
  return NULL;
}

/* "[some.extension]" and "[type.example/some.Type]" name fields that we never know. */
static gboolean
skip_extension_name (Parser *self, GError **error)
{
  do
    if (!pv_lexer_next (self->lexer, error))
      return FALSE;
  while (self->lexer->token == PV_TOKEN_WORD || pv_lexer_is_symbol (self->lexer, '/'));

  if (!pv_lexer_is_symbol (self->lexer, ']'))
    return pv_lexer_expected (self->lexer, _ ("expected ']'"), error);
  return TRUE;
}

static gboolean
parse_value_or_list (Parser *self, const PvProtoField *field, GError **error)
{
  if (pv_lexer_is_symbol (self->lexer, '['))
    return parse_list (self, field, error);
  return parse_value (self, field, error);
}

static gboolean
parse_field (Parser *self, const PvProtoField *message, guint64 *seen, GError **error)
{
  PvLexer *lexer = self->lexer;
  const PvProtoField *field = NULL;

  if (lexer->token == PV_TOKEN_WORD)
    field = look_up_field (self, message);
  else if (!pv_lexer_is_symbol (lexer, '['))
    return pv_lexer_expected (lexer, _ ("expected the name of a field"), error);
  else if (!skip_extension_name (self, error))
    return FALSE;

  if (field && !field->repeated)
    {
      guint64 bit = G_GUINT64_CONSTANT (1) << (field - message);

      if (*seen & bit)
        return pv_origin_fail (lexer->origin, error, _ ("'%s' is given twice"), field->name);
      *seen |= bit;
    }

  if (!pv_lexer_next (lexer, error) || !skip_symbol (self, ':', error))
    return FALSE;
  if (!parse_value_or_list (self, field, error))
    return FALSE;
  return skip_symbol (self, ',', error) && skip_symbol (self, ';', error);
}

static gboolean
is_at_closer (const PvLexer *lexer, char closer)
{
  if (closer == '\0')
    return lexer->token == PV_TOKEN_END;
  return pv_lexer_is_symbol (lexer, closer);
}

/* Starts on the opening bracket and stops on @closer, which is NUL for the end of the file. */
static gboolean
parse_fields (Parser *self, const PvProtoField *message, char closer, GError **error)
{
  PvLexer *lexer = self->lexer;
  PvOrigin opening = lexer->origin;
  guint64 seen = 0;

  if (!pv_lexer_next (lexer, error))
    return FALSE;
  while (!is_at_closer (lexer, closer))
    {
      if (lexer->token == PV_TOKEN_END)
        return pv_origin_fail (opening, error, _ ("the bracket opened here is never closed by a '%c'"),
                               closer);

      if (!parse_field (self, message, &seen, error))
        return FALSE;
      if (closer == '\0' && !pv_proto_report (self->proto, PV_PASS_TEXT, lexer->at, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
pv_proto_text_to_wire (PvProto *proto, const PvProtoField *message, GError **error)
{
  PvWire text = pv_proto_get_wire (proto);
  g_autoptr (GHashTable) unknown_names = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr (GString) out = g_string_new (NULL);
  g_auto (PvLexer) lexer = { 0 };
  Parser self = { .lexer = &lexer, .proto = proto, .out = out, .unknown_names = unknown_names };

  pv_lexer_init (&lexer, (const char *) text.at, pv_wire_get_size (text));
  if (!parse_fields (&self, message, '\0', error))
    return FALSE;

  g_bytes_unref (proto->wire);
  proto->wire = g_string_free_to_bytes (g_steal_pointer (&out));
  return TRUE;
}
