/* The strings of a run. A tensor holds only their numbers, so that the primitives which move and compare
 * integers serve for strings too. Equal strings have one number, and that of the empty string is 0. */
#pragma once

#include "core/graph/pv-tensor.h"

typedef struct PvStrings PvStrings;

/* A table with only the empty string, owned by the caller. */
PvStrings *pv_strings_new (void);
void pv_strings_free (PvStrings *self);

/* The number of the string with these @length bytes. */
gint64 pv_strings_add (PvStrings *self, const char *bytes, gsize length);

/* Borrows the string with that @number. */
const GString *pv_strings_get (const PvStrings *self, gint64 number);

/* A new tensor of int64, with the number of each of the @strings. */
PvTensor *pv_strings_number (PvStrings *self, const PvTensor *strings);

/* A new tensor of the strings that have these @numbers. */
PvTensor *pv_strings_spell (const PvStrings *self, const PvTensor *numbers);
