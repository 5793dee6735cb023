#include "core/graph/pv-dtype.h"

#define CHECK_SIZE(ID, suffix, Element, size, class) G_STATIC_ASSERT (sizeof (Element) == (size));
#define CHECK_NARROW_SIZE(ID, Element, size, WIDE, class) G_STATIC_ASSERT (sizeof (Element) == (size));

PV_COMPUTED_TYPES (CHECK_SIZE)
PV_NARROW_TYPES (CHECK_NARROW_SIZE)
G_STATIC_ASSERT (PV_N_DTYPES <= 8 * sizeof (PvDTypeSet));

/* By PvDType. */
static const struct
{
  const char *name;
  const char *symbol;
  gsize size;
} dtypes[PV_N_DTYPES] = {
  { .name = "unknown", .symbol = "INVALID", .size = 0 },
  { .name = "float32", .symbol = "FLOAT", .size = 4 },
  { .name = "float64", .symbol = "DOUBLE", .size = 8 },
  { .name = "int32", .symbol = "INT32", .size = 4 },
  { .name = "uint8", .symbol = "UINT8", .size = 1 },
  { .name = "int16", .symbol = "INT16", .size = 2 },
  { .name = "int8", .symbol = "INT8", .size = 1 },
  { .name = "string", .symbol = "STRING", .size = 0 },
  { .name = "complex64", .symbol = "COMPLEX64", .size = 8 },
  { .name = "int64", .symbol = "INT64", .size = 8 },
  { .name = "bool", .symbol = "BOOL", .size = 1 },
  { .name = "qint8", .symbol = "QINT8", .size = 1 },
  { .name = "quint8", .symbol = "QUINT8", .size = 1 },
  { .name = "qint32", .symbol = "QINT32", .size = 4 },
  { .name = "bfloat16", .symbol = "BFLOAT16", .size = 2 },
  { .name = "qint16", .symbol = "QINT16", .size = 2 },
  { .name = "quint16", .symbol = "QUINT16", .size = 2 },
  { .name = "uint16", .symbol = "UINT16", .size = 2 },
  { .name = "complex128", .symbol = "COMPLEX128", .size = 16 },
  { .name = "float16", .symbol = "HALF", .size = 2 },
  { .name = "resource", .symbol = "RESOURCE", .size = 0 },
  { .name = "variant", .symbol = "VARIANT", .size = 0 },
  { .name = "uint32", .symbol = "UINT32", .size = 4 },
  { .name = "uint64", .symbol = "UINT64", .size = 8 },
  { .name = "float8_e5m2", .symbol = "FLOAT8_E5M2", .size = 1 },
  { .name = "float8_e4m3fn", .symbol = "FLOAT8_E4M3FN", .size = 1 },
  { .name = "float8_e4m3fnuz", .symbol = "FLOAT8_E4M3FNUZ", .size = 1 },
  { .name = "float8_e4m3b11fnuz", .symbol = "FLOAT8_E4M3B11FNUZ", .size = 1 },
  { .name = "float8_e5m2fnuz", .symbol = "FLOAT8_E5M2FNUZ", .size = 1 },
  { .name = "int4", .symbol = "INT4", .size = 1 },
  { .name = "uint4", .symbol = "UINT4", .size = 1 },
  { .name = "int2", .symbol = "INT2", .size = 1 },
  { .name = "uint2", .symbol = "UINT2", .size = 1 },
  { .name = "float4_e2m1fn", .symbol = "FLOAT4_E2M1FN", .size = 1 },
};

static gboolean
is_listed (PvDType dtype)
{
  return (guint) dtype < PV_N_DTYPES;
}

const char *
pv_dtype_get_name (PvDType dtype)
{
  return dtypes[is_listed (dtype) ? dtype : PV_DTYPE_UNKNOWN].name;
}

const char *
pv_dtype_get_symbol (PvDType dtype)
{
  return is_listed (dtype) ? dtypes[dtype].symbol : NULL;
}

PvDType
pv_dtype_from_name (const char *name)
{
  g_return_val_if_fail (name != NULL, PV_DTYPE_UNKNOWN);

  for (PvDType dtype = 0; dtype < PV_N_DTYPES; dtype++)
    if (g_ascii_strcasecmp (name, dtypes[dtype].name) == 0
        || g_ascii_strcasecmp (name, dtypes[dtype].symbol) == 0)
      return dtype;
  return PV_DTYPE_UNKNOWN;
}

gsize
pv_dtype_get_size (PvDType dtype)
{
  return is_listed (dtype) ? dtypes[dtype].size : 0;
}
