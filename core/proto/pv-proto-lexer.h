/* The tokens of the protocol buffer text format. */
#pragma once

#include "core/graph/pv-node.h"

typedef enum
{
  PV_TOKEN_END,
  PV_TOKEN_WORD,   /* a name or a number */
  PV_TOKEN_STRING, /* with its escapes resolved */
  PV_TOKEN_SYMBOL, /* any other one character */
} PvToken;

typedef struct
{
  PvToken token;
  GString *text;
  PvOrigin origin;   /* of the token */
  const char *start; /* of the token */
  const char *at;
  const char *end;
} PvLexer;

/* Stands before the first token. Borrows @text. */
void pv_lexer_init (PvLexer *self, const char *text, gsize length);
void pv_lexer_clear (PvLexer *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PvLexer, pv_lexer_clear)

/* Moves on to the next token. Fails on a malformed string. */
gboolean pv_lexer_next (PvLexer *self, GError **error);

/* Whether the current token is @symbol. */
gboolean pv_lexer_is_symbol (const PvLexer *self, char symbol);

/* Sets @error to "line N: EXPECTATION, found TOKEN". @expectation is a translated clause, such as "expected a
 * value". */
void pv_lexer_set_expected (const PvLexer *self, const char *expectation, GError **error);
#define pv_lexer_expected(...) (pv_lexer_set_expected (__VA_ARGS__), FALSE)
