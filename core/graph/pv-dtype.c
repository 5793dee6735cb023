#include "core/graph/pv-dtype.h"

static const struct
{
  const char *name;
  const char *symbol;
  gsize size;
} dtypes[PV_N_DTYPES] = {
  { "unknown", "INVALID", 0 },
  { "float32", "FLOAT", 4 },
  { "float64", "DOUBLE", 8 },
  { "int32", "INT32", 4 },
  { "uint8", "UINT8", 1 },
  { "int16", "INT16", 2 },
  { "int8", "INT8", 1 },
  { "string", "STRING", 0 },
  { "complex64", "COMPLEX64", 8 },
  { "int64", "INT64", 8 },
  { "bool", "BOOL", 1 },
  { "qint8", "QINT8", 1 },
  { "quint8", "QUINT8", 1 },
  { "qint32", "QINT32", 4 },
  { "bfloat16", "BFLOAT16", 2 },
  { "qint16", "QINT16", 2 },
  { "quint16", "QUINT16", 2 },
  { "uint16", "UINT16", 2 },
  { "complex128", "COMPLEX128", 16 },
  { "float16", "HALF", 2 },
  { "resource", "RESOURCE", 0 },
  { "variant", "VARIANT", 0 },
  { "uint32", "UINT32", 4 },
  { "uint64", "UINT64", 8 },
  { "float8_e5m2", "FLOAT8_E5M2", 1 },
  { "float8_e4m3fn", "FLOAT8_E4M3FN", 1 },
  { "float8_e4m3fnuz", "FLOAT8_E4M3FNUZ", 1 },
  { "float8_e4m3b11fnuz", "FLOAT8_E4M3B11FNUZ", 1 },
  { "float8_e5m2fnuz", "FLOAT8_E5M2FNUZ", 1 },
  { "int4", "INT4", 1 },
  { "uint4", "UINT4", 1 },
  { "int2", "INT2", 1 },
  { "uint2", "UINT2", 1 },
  { "float4_e2m1fn", "FLOAT4_E2M1FN", 1 },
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

gboolean
pv_dtype_is_runnable (PvDType dtype)
{
  return pv_dtype_is_float (dtype) || pv_dtype_is_index (dtype) || dtype == PV_DTYPE_BOOL;
}
