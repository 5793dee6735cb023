#pragma once

#include "core/graph/pv-tensor.h"

/* "[[22, 28], [49, 64]]" on one line. A large tensor shows only the ends of each axis. */
char *pv_tensor_to_summary (const PvTensor *self);

/* Every element, which pv_tensor_parse() reads back; NULL if there are over @most. */
char *pv_tensor_to_string (const PvTensor *self, gint64 most);

/* A few rows and columns of the last two axes, lined up for a monospaced font. */
char *pv_tensor_to_grid (const PvTensor *self, int n_rows, int n_columns);

/* The shortest text that reads back as the same element, with a decimal point in every locale. */
void pv_tensor_append_element (const PvTensor *self, gint64 index, GString *out);
void pv_append_real (GString *out, double value, PvDType dtype);
