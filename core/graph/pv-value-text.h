/* Attribute values as people read and type them. */
#pragma once

#include "core/base/pv-arena.h"
#include "core/graph/pv-node.h"

/* The value on one line, with long lists and large tensors abridged. The caller frees the result. */
char *pv_value_to_string (const PvValue *self);

/* Whether pv_value_parse() reads back what pv_value_to_string() gives. */
gboolean pv_value_is_typeable (const PvValue *self);

/* Reads a value of the same kind as @like. If that is NULL, the text tells: 3, 0.5, true, float32, [1, 2]
 * or else a string. What @out points to lives in @arena. */
gboolean pv_value_parse (const char *text, const PvValue *like, PvArena *arena, PvValue *out, GError **error);

/* A value that holds @tensor, to which @arena takes a reference of its own. */
PvValue pv_value_from_tensor (PvTensor *tensor, PvArena *arena);

/* A value that holds a copy of @text, which lives in @arena. */
PvValue pv_value_from_string (const char *text, PvArena *arena);
