#pragma once

#include "core/graph/pv-tensor.h"

/* "[[22, 28], [49, 64]]" on one line. A large tensor shows only the ends of each axis. */
char *pv_tensor_to_summary (const PvTensor *self);

/* The shortest text that reads back as the same element, with a decimal point in every locale. */
void pv_tensor_append_element (const PvTensor *self, gint64 index, GString *out);
void pv_append_real (GString *out, double value, PvDType dtype);
