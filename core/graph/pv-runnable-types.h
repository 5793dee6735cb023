/* The types that the executor computes with. The CPU's loops, the GPU's kernels, the casts between types and
 * the conformance suite are all made from this table. kernels/meson.build reads it too, so a row has to stay
 * on one line. Device code includes this file, so it needs nothing of GLib but the names of its types.
 *
 * The columns are:
 *  - ID:       the type's constant in PvDType, without its prefix;
 *  - suffix:   what ends the names of the functions that are compiled for it;
 *  - Element:  the C type of an element in memory;
 *  - size:     the bytes in an element;
 *  - Computed: the C type in which a scalar op computes its result;
 *  - class:    FLOAT, INTEGER (which is signed) or BOOLEAN (which can only be moved and cast). */
#pragma once

/* Some OpenCL devices cannot even compile the word "double". */
#ifdef PV_LACKS_DOUBLES
#define PV_WITH_DOUBLES(row)
#else
#define PV_WITH_DOUBLES(row) row
#endif

/* clang-format off */
#define PV_RUNNABLE_TYPES(X)                                       \
  X (FLOAT32, float32, float, 4, float, FLOAT)                     \
  PV_WITH_DOUBLES (X (FLOAT64, float64, double, 8, double, FLOAT)) \
  X (INT32, int32, gint32, 4, gint32, INTEGER)                     \
  X (INT64, int64, gint64, 8, gint64, INTEGER)                     \
  X (BOOL, boolean, guint8, 1, guint8, BOOLEAN)
/* clang-format on */
