#include "core/frameworks/onnx/tables/pv-onnx-types.h"

#include <string.h>

typedef struct
{
  const char *name;
  PvDType dtype;
  guint bits;
} Element;

/* By their numbers in a file. */
static const Element elements[] = {
  { .name = PV_ONNX_UNKNOWN_TYPE, .dtype = PV_DTYPE_UNKNOWN, .bits = 0 },
  { .name = "float", .dtype = PV_DTYPE_FLOAT32, .bits = 32 },
  { .name = "uint8", .dtype = PV_DTYPE_UINT8, .bits = 8 },
  { .name = "int8", .dtype = PV_DTYPE_INT8, .bits = 8 },
  { .name = "uint16", .dtype = PV_DTYPE_UINT16, .bits = 16 },
  { .name = "int16", .dtype = PV_DTYPE_INT16, .bits = 16 },
  { .name = "int32", .dtype = PV_DTYPE_INT32, .bits = 32 },
  { .name = "int64", .dtype = PV_DTYPE_INT64, .bits = 64 },
  { .name = "string", .dtype = PV_DTYPE_STRING, .bits = 0 },
  { .name = "bool", .dtype = PV_DTYPE_BOOL, .bits = 8 },
  { .name = "float16", .dtype = PV_DTYPE_FLOAT16, .bits = 16 },
  { .name = "double", .dtype = PV_DTYPE_FLOAT64, .bits = 64 },
  { .name = "uint32", .dtype = PV_DTYPE_UINT32, .bits = 32 },
  { .name = "uint64", .dtype = PV_DTYPE_UINT64, .bits = 64 },
  { .name = "complex64", .dtype = PV_DTYPE_COMPLEX64, .bits = 64 },
  { .name = "complex128", .dtype = PV_DTYPE_COMPLEX128, .bits = 128 },
  { .name = "bfloat16", .dtype = PV_DTYPE_BFLOAT16, .bits = 16 },
  { .name = "float8e4m3fn", .dtype = PV_DTYPE_FLOAT8_E4M3FN, .bits = 8 },
  { .name = "float8e4m3fnuz", .dtype = PV_DTYPE_FLOAT8_E4M3FNUZ, .bits = 8 },
  { .name = "float8e5m2", .dtype = PV_DTYPE_FLOAT8_E5M2, .bits = 8 },
  { .name = "float8e5m2fnuz", .dtype = PV_DTYPE_FLOAT8_E5M2FNUZ, .bits = 8 },
  { .name = "uint4", .dtype = PV_DTYPE_UINT4, .bits = 4 },
  { .name = "int4", .dtype = PV_DTYPE_INT4, .bits = 4 },
  { .name = "float4e2m1", .dtype = PV_DTYPE_FLOAT4_E2M1FN, .bits = 4 },
  { .name = "float8e8m0", .dtype = PV_DTYPE_UNKNOWN, .bits = 8 },
  { .name = "uint2", .dtype = PV_DTYPE_UINT2, .bits = 2 },
  { .name = "int2", .dtype = PV_DTYPE_INT2, .bits = 2 },
  { .name = "float6e2m3", .dtype = PV_DTYPE_UNKNOWN, .bits = 6 },
  { .name = "float6e3m2", .dtype = PV_DTYPE_UNKNOWN, .bits = 6 },
};

const char *
pv_onnx_type_from_number (gint64 number)
{
  return number > 0 && (guint64) number < G_N_ELEMENTS (elements) ? elements[number].name
                                                                  : PV_ONNX_UNKNOWN_TYPE;
}

const char *
pv_onnx_type_from_dtype (PvDType dtype)
{
  for (guint i = 0; i < G_N_ELEMENTS (elements); i++)
    if (elements[i].dtype == dtype)
      return elements[i].name;
  return PV_ONNX_UNKNOWN_TYPE;
}

static const Element *
find_element (const char *type)
{
  for (guint i = 0; type && i < G_N_ELEMENTS (elements); i++)
    if (g_str_equal (elements[i].name, type))
      return &elements[i];
  return &elements[0];
}

PvDType
pv_onnx_type_to_dtype (const char *type)
{
  return type && strchr (type, '(') ? PV_DTYPE_VARIANT : find_element (type)->dtype;
}

guint
pv_onnx_type_get_bits (const char *type)
{
  return find_element (type)->bits;
}

const char *
pv_onnx_type_wrap (const char *wrapper, const char *inner)
{
  g_autofree char *type = g_strdup_printf ("%s(%s)", wrapper, inner);

  return inner[0] ? g_intern_string (type) : PV_ONNX_UNKNOWN_TYPE;
}

const char *
pv_onnx_type_unwrap (const char *wrapper, const char *type)
{
  gsize length = strlen (wrapper);
  g_autofree char *inner = NULL;

  if (!g_str_has_prefix (type, wrapper) || type[length] != '(' || !g_str_has_suffix (type, ")"))
    return type;
  inner = g_strndup (type + length + 1, strlen (type) - length - 2);
  return g_intern_string (inner);
}
