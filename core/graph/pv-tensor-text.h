#pragma once

#include "core/graph/pv-tensor.h"

/* "[[22, 28], [49, 64]]" on one line. A large tensor shows only the ends of each axis. The caller frees the
 * result. */
char *pv_tensor_to_summary (const PvTensor *self);

/* Every element, as text that pv_tensor_parse() reads back and that the caller frees. NULL if there are none,
 * if there are over @most, or if they are not numbers. */
char *pv_tensor_to_string (const PvTensor *self, gint64 most);

/* A few rows and columns of the last two axes, lined up for a monospaced font. The caller frees the result.
 */
char *pv_tensor_to_grid (const PvTensor *self, int n_rows, int n_columns);

/* Appends the shortest text that reads back as the element at @index, with a decimal point in every locale.
 */
void pv_tensor_append_element (const PvTensor *self, gint64 index, GString *out);

/* Appends the shortest text that reads back as @value in the float type @dtype, with a decimal point in every
 * locale. */
void pv_append_real (GString *out, double value, PvDType dtype);
