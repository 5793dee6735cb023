#pragma once

#include "core/graph/pv-tensor.h"

/* Reads "[[1, 2], [3, 4]]", a lone number, or rows of cells as a spreadsheet copies them. One row is a
 * vector. Errors name the row or the value. @dtype is a numeric one, or a float of 16 bits. The caller owns
 * the result. */
PvTensor *pv_tensor_parse (const char *text, PvDType dtype, GError **error);

/* A tensor, owned by the caller, with the elements of @self in @dtype. Fails on one that does not fit. */
PvTensor *pv_tensor_convert (const PvTensor *self, PvDType dtype, GError **error);

/* Reads the number in @word, and appends it to @data as one element of @dtype. */
gboolean pv_element_parse (const char *word, PvDType dtype, GByteArray *data, GError **error);

/* "[2, ?]", "2x3" or "2 -1"; "[]" is a scalar, and "..." or nothing an unknown rank. */
gboolean pv_shape_parse (const char *text, PvShape *out, GError **error);
