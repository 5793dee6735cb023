/* ONNX's types, by the names that ONNX Runtime's tables use. "" is a type that is not known. All results are
 * static or interned. */
#pragma once

#include "core/graph/pv-dtype.h"

#define PV_ONNX_UNKNOWN_TYPE ""

/* The element type that has that @number in a file. */
const char *pv_onnx_type_from_number (gint64 number);

/* The element type that @dtype stands for. */
const char *pv_onnx_type_from_dtype (PvDType dtype);

/* What the stages call @type, which may be NULL. A sequence, a map or an optional is a variant to them. */
PvDType pv_onnx_type_to_dtype (const char *type);

/* The bits in one element; 0 for a string, and for what is no element type. */
guint pv_onnx_type_get_bits (const char *type);

/* Such as "seq(float)", of "seq" and "float". It is not known if @inner is not. */
const char *pv_onnx_type_wrap (const char *wrapper, const char *inner);

/* What @type holds if it is of that @wrapper, and else @type itself. */
const char *pv_onnx_type_unwrap (const char *wrapper, const char *type);
