/* Element types. This header stands alone, so that backends can use it without linking the core. */
#pragma once

/* GPU kernels include it too, after a prelude that has the few types that they need. */
#ifndef __CUDACC__
#include <glib.h>
#endif

#include "core/graph/pv-runnable-types.h"

/* CUDA has to be told which functions its kernels may call. */
#ifndef PV_INLINE
#define PV_INLINE static inline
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
  PV_DTYPE_FLOAT8_E5M2 = 24,
  PV_DTYPE_FLOAT8_E4M3FN = 25,
  PV_DTYPE_FLOAT8_E4M3FNUZ = 26,
  PV_DTYPE_FLOAT8_E5M2FNUZ = 28,
  PV_DTYPE_INT4 = 29,
  PV_DTYPE_UINT4 = 30,
  PV_DTYPE_INT2 = 31,
  PV_DTYPE_UINT2 = 32,
  PV_DTYPE_FLOAT4_E2M1FN = 33,
  PV_N_DTYPES = 34,
  PV_DTYPE_REF_OFFSET = 100, /* added to a type in an attribute, it makes a reference to that type */
} PvDType;

/* A set of types, with a bit for each. */
typedef guint64 PvDTypeSet;

/* The set of that one type. It is empty for a number that names no type, as a file may hold. */
#define PV_DTYPE_BIT(dtype) ((PvDTypeSet) ((guint) (dtype) < PV_N_DTYPES) << ((guint) (dtype) % 64))

typedef enum
{
  PV_TYPE_CLASS_FLOAT,
  PV_TYPE_CLASS_INTEGER,
} PvTypeClass;

#define PV_BIT_IF_CLASS(ID, class, wanted) \
  | (PV_TYPE_CLASS_##class == PV_TYPE_CLASS_##wanted ? PV_DTYPE_BIT (PV_DTYPE_##ID) : 0)
#define PV_BIT_IF_FLOAT(ID, suffix, Element, size, class) PV_BIT_IF_CLASS (ID, class, FLOAT)
#define PV_BIT_IF_INTEGER(ID, suffix, Element, size, class) PV_BIT_IF_CLASS (ID, class, INTEGER)
#define PV_BIT_OF_NARROW(ID, Element, size, WIDE, class) | PV_DTYPE_BIT (PV_DTYPE_##ID)
#define PV_BIT_OF_OPAQUE(ID, size) | PV_DTYPE_BIT (PV_DTYPE_##ID)

/* The types that backends compute with. */
#define PV_FLOATS ((PvDTypeSet) (0 PV_COMPUTED_TYPES (PV_BIT_IF_FLOAT)))
#define PV_INTEGERS ((PvDTypeSet) (0 PV_COMPUTED_TYPES (PV_BIT_IF_INTEGER)))
#define PV_NUMBERS (PV_FLOATS | PV_INTEGERS)

/* Those with the narrow types, and then with the opaque ones too. */
#define PV_ANY_RUNNABLE (PV_NUMBERS PV_NARROW_TYPES (PV_BIT_OF_NARROW))
#define PV_ANY_MOVABLE (PV_ANY_RUNNABLE PV_OPAQUE_TYPES (PV_BIT_OF_OPAQUE))

#define PV_HALVES (PV_DTYPE_BIT (PV_DTYPE_FLOAT16) | PV_DTYPE_BIT (PV_DTYPE_BFLOAT16))

/* The types in which graphs give sizes, axes and indices. */
#define PV_INDICES (PV_DTYPE_BIT (PV_DTYPE_INT32) | PV_DTYPE_BIT (PV_DTYPE_INT64))

/* NumPy's name for the type, such as "float32", or "unknown". The string is static. */
const char *pv_dtype_get_name (PvDType dtype);

/* A GraphDef's name for the type without its prefix, such as "FLOAT". The string is static. It is NULL for a
 * number that names no type. */
const char *pv_dtype_get_symbol (PvDType dtype);

/* The type that NumPy or a GraphDef calls @name, in any letter case; PV_DTYPE_UNKNOWN if there is none. */
PvDType pv_dtype_from_name (const char *name);

/* The bytes in one element; 0 where that varies, as for strings. */
gsize pv_dtype_get_size (PvDType dtype);

static inline gboolean
pv_dtype_is_in (PvDType dtype, PvDTypeSet set)
{
  return (set & PV_DTYPE_BIT (dtype)) != 0;
}

/* Whether each element is a number that the executor can compute with, if need be after a cast. */
static inline gboolean
pv_dtype_is_runnable (PvDType dtype)
{
  return pv_dtype_is_in (dtype, PV_ANY_RUNNABLE);
}

/* Whether this is a floating-point type that backends compute with. */
static inline gboolean
pv_dtype_is_float (PvDType dtype)
{
  return pv_dtype_is_in (dtype, PV_FLOATS);
}

/* Whether graphs can give sizes, axes and indices in this type. */
static inline gboolean
pv_dtype_is_index (PvDType dtype)
{
  return pv_dtype_is_in (dtype, PV_INDICES);
}

#define PV_RETURN_IF(ID, result) \
  if (dtype == PV_DTYPE_##ID)    \
    return result;
#define PV_RETURN_COMPUTED_SIZE(ID, suffix, Element, size, class) PV_RETURN_IF (ID, size)
#define PV_RETURN_NARROW_SIZE(ID, Element, size, WIDE, class) PV_RETURN_IF (ID, size)
#define PV_RETURN_WIDE_TYPE(ID, Element, size, WIDE, class) PV_RETURN_IF (ID, PV_DTYPE_##WIDE)

/* The bytes that one element takes in a run, and 0 for a type that a run cannot hold. */
static inline gint64
pv_dtype_get_runnable_size (PvDType dtype)
{
  PV_COMPUTED_TYPES (PV_RETURN_COMPUTED_SIZE)
  PV_NARROW_TYPES (PV_RETURN_NARROW_SIZE)
  PV_OPAQUE_TYPES (PV_RETURN_IF)
  return 0;
}

/* The type that a narrow one is computed in. Any other gives itself. */
static inline PvDType
pv_dtype_widen (PvDType dtype)
{
  PV_NARROW_TYPES (PV_RETURN_WIDE_TYPE)
  return dtype;
}

/* Whether this is a floating-point type that runs, of any width. */
static inline gboolean
pv_dtype_is_real (PvDType dtype)
{
  return pv_dtype_is_in (dtype, PV_FLOATS | PV_HALVES);
}
