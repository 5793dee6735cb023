/* NumPy's .npy files, for the types that we can run. */
#pragma once

#include "core/graph/pv-tensor.h"

/* The tensor in @content, owned by the caller. Takes either byte order, and C or Fortran order. */
PvTensor *pv_npy_parse (GBytes *content, GError **error);

/* The tensor in a file, owned by the caller. Errors name the file. */
PvTensor *pv_npy_read (const char *path, GError **error);

/* Writes @tensor, whose type is one that runs. Errors name the file. */
gboolean pv_npy_write (const char *path, const PvTensor *tensor, GError **error);
