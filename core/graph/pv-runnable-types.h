/* The types that a run can hold. The CPU's loops, the GPU's kernels, the casts between types and the
 * conformance suite are all made from these tables. Device code includes this file, so it needs nothing of
 * GLib but the names of its types.
 *
 * In each table, ID is the type's constant in PvDType without its prefix, and size is the bytes in an
 * element. */
#pragma once

/* Some OpenCL devices cannot even compile the word "double". */
#ifdef PV_LACKS_DOUBLES
#define PV_WITH_DOUBLES(row)
#else
#define PV_WITH_DOUBLES(row) row
#endif

/* clang-format off */

/* The types that backends compute with. kernels/meson.build reads these rows, so each stays on one line.
 *  - suffix:  what ends the names of the functions that are compiled for it;
 *  - Element: its C type;
 *  - class:   FLOAT, or INTEGER, which is signed. */
#define PV_COMPUTED_TYPES(X)                               \
  X (FLOAT32, float32, float, 4, FLOAT)                    \
  PV_WITH_DOUBLES (X (FLOAT64, float64, double, 8, FLOAT)) \
  X (INT32, int32, gint32, 4, INTEGER)                     \
  X (INT64, int64, gint64, 8, INTEGER)

/* The types that are stored as they are, and cast to a computed type for each op.
 *  - Element: the C type that holds one;
 *  - WIDE:    the ID of that computed type;
 *  - class:   what ends the names of its conversions in pv-narrow.h. */
#define PV_NARROW_TYPES(NARROW)                     \
  NARROW (BOOL,     guint8,  1, INT32,   BOOLEAN)   \
  NARROW (INT8,     gint8,   1, INT32,   INTEGER)   \
  NARROW (UINT8,    guint8,  1, INT32,   INTEGER)   \
  NARROW (INT16,    gint16,  2, INT32,   INTEGER)   \
  NARROW (UINT16,   guint16, 2, INT32,   INTEGER)   \
  NARROW (UINT32,   guint32, 4, INT64,   INTEGER)   \
  NARROW (FLOAT16,  guint16, 2, FLOAT32, FLOAT16)   \
  NARROW (BFLOAT16, guint16, 2, FLOAT32, BFLOAT16)

/* The types that backends only move. In a run, a string is its number in a PvStrings. */
#define PV_OPAQUE_TYPES(OPAQUE) \
  OPAQUE (UINT64,    8)         \
  OPAQUE (COMPLEX64, 8)         \
  OPAQUE (STRING,    8)

/* clang-format on */
