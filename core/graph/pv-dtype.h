/* Element types. This header stands alone, so that backends can use it without linking the core. */
#pragma once

/* GPU kernels include it too, after a prelude that has the few types that they need. */
#ifndef __CUDACC__
#include <glib.h>
#endif

/* The numbers are those of a GraphDef. Rarer types have no constant here but keep their number. */
typedef enum
{
  PV_DTYPE_UNKNOWN = 0,
  PV_DTYPE_FLOAT32 = 1,
  PV_DTYPE_FLOAT64 = 2,
  PV_DTYPE_INT32 = 3,
  PV_DTYPE_UINT8 = 4,
  PV_DTYPE_INT16 = 5,
  PV_DTYPE_INT8 = 6,
  PV_DTYPE_STRING = 7,
  PV_DTYPE_COMPLEX64 = 8,
  PV_DTYPE_INT64 = 9,
  PV_DTYPE_BOOL = 10,
  PV_DTYPE_BFLOAT16 = 14,
  PV_DTYPE_UINT16 = 17,
  PV_DTYPE_COMPLEX128 = 18,
  PV_DTYPE_FLOAT16 = 19,
  PV_DTYPE_RESOURCE = 20,
  PV_DTYPE_VARIANT = 21,
  PV_DTYPE_UINT32 = 22,
  PV_DTYPE_UINT64 = 23,
  PV_N_DTYPES = 34,
  PV_DTYPE_REF_OFFSET = 100, /* added to a type in an attribute, it makes a reference to that type */
} PvDType;

/* NumPy's spelling, "float32". Never NULL. */
const char *pv_dtype_get_name (PvDType dtype);
/* A GraphDef's spelling without its prefix, "FLOAT"; NULL for a number that names no type. */
const char *pv_dtype_get_symbol (PvDType dtype);
/* Takes either spelling in any letter case. */
PvDType pv_dtype_from_name (const char *name);
/* Bytes in one element; 0 where that varies, as for strings. */
gsize pv_dtype_get_size (PvDType dtype);
/* Whether the executor computes with this type. */
gboolean pv_dtype_is_runnable (PvDType dtype);

static inline gboolean
pv_dtype_is_float (PvDType dtype)
{
  return dtype == PV_DTYPE_FLOAT32 || dtype == PV_DTYPE_FLOAT64;
}

static inline gboolean
pv_dtype_is_index (PvDType dtype)
{
  return dtype == PV_DTYPE_INT32 || dtype == PV_DTYPE_INT64;
}

/* Of the types that run, those of 8 bytes. */
static inline gboolean
pv_dtype_is_wide (PvDType dtype)
{
  return dtype == PV_DTYPE_FLOAT64 || dtype == PV_DTYPE_INT64;
}
