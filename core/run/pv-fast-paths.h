/* The names of the fast paths, and which of them the user allows. */
#pragma once

#include "core/run/pv-backend.h"

/* Lists the fast paths that are turned off, with commas between their names, or is "all". */
#define PV_NO_FAST_PATHS_VARIABLE "PLACEVIZ_NO_FAST_PATHS"

#define PV_ALL_FAST_PATHS \
  (PV_FAST_PATH_EPILOGUES | PV_FAST_PATH_GRAPHS | PV_FAST_PATH_TENSOR_CORES | PV_FAST_PATH_TF32)

/* Declares @path, and sets it to each of @paths in turn. */
#define PV_FOR_EACH_FAST_PATH(path, paths) \
  for (PvFastPaths rest_ = (paths), path; (path = rest_ & -rest_) != 0; rest_ &= ~path)

/* The name of one @path, such as "tensor-cores". It is static. */
const char *pv_fast_path_get_name (PvFastPaths path);

/* Sets @allowed to all that the environment does not turn off, but for TF32 unless the user @asks_for_tf32.
 * Fails on a name that it does not know. */
gboolean pv_fast_paths_find_allowed (gboolean asks_for_tf32, PvFastPaths *allowed, GError **error);
