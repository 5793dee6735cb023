/* The functions that a chain applies to single elements. The CPU's loops, the GPU's kernels, the folding of
 * shapes and the conformance suite are all made from this table. Integers wrap round, and arithmetic passes
 * a NaN on. A comparison gives 0 or 1. Device code includes this file, so it needs nothing of GLib but the
 * names of its types.
 *
 * The columns are:
 *  - ID:         the op's constant in PvScalarOp, without its prefix;
 *  - name:       what the conformance suite calls it;
 *  - arity:      1 or 2;
 *  - types:      FLOATS, INTEGERS or NUMBERS;
 *  - failure:    the PvScalarFailure that it can meet on integers, without its prefix;
 *  - folds:      1 if shape inference works it out, for which it must not overflow 64 bits on int32;
 *  - expression: its result, from x and y, in what C, CUDA and OpenCL C have in common and with the helpers
 *                of pv-scalar-math.h. For an op of one argument, y is the slope of its link.
 *
 * Plug-ins know an op by its place, so a new row goes at the end. */
#pragma once

#include "core/graph/pv-dtype.h"

/* clang-format off */
#define PV_SCALAR_OPS(X) \
  X (NEG,                "neg",                1, NUMBERS,  NONE,           1, -x) \
  X (ABS,                "abs",                1, NUMBERS,  NONE,           1, pv_absolute (x)) \
  X (SQUARE,             "square",             1, NUMBERS,  NONE,           1, x * x) \
  X (RELU,               "relu",               1, NUMBERS,  NONE,           0, pv_at_least (x, 0)) \
  X (RELU6,              "relu6",              1, NUMBERS,  NONE,           0, pv_at_most (pv_at_least (x, 0), 6)) \
  X (LEAKY_RELU,         "leaky-relu",         1, FLOATS,   NONE,           0, x > 0 ? x : x * y) \
  X (FLOOR,              "floor",              1, FLOATS,   NONE,           0, floor (x)) \
  X (SQRT,               "sqrt",               1, FLOATS,   NONE,           0, sqrt (x)) \
  X (RSQRT,              "rsqrt",              1, FLOATS,   NONE,           0, 1 / sqrt (x)) \
  X (EXP,                "exp",                1, FLOATS,   NONE,           0, exp (x)) \
  X (LOG,                "log",                1, FLOATS,   NONE,           0, log (x)) \
  X (TANH,               "tanh",               1, FLOATS,   NONE,           0, tanh (x)) \
  X (SIGMOID,            "sigmoid",            1, FLOATS,   NONE,           0, 1 / (1 + exp (-x))) \
  X (ERF,                "erf",                1, FLOATS,   NONE,           0, erf (x)) \
  X (ERFC,               "erfc",               1, FLOATS,   NONE,           0, erfc (x)) \
  X (ADD,                "add",                2, NUMBERS,  NONE,           1, x + y) \
  X (SUB,                "sub",                2, NUMBERS,  NONE,           1, x - y) \
  X (MUL,                "mul",                2, NUMBERS,  NONE,           1, x * y) \
  X (MAX,                "max",                2, NUMBERS,  NONE,           1, pv_larger (x, y)) \
  X (MIN,                "min",                2, NUMBERS,  NONE,           1, pv_smaller (x, y)) \
  X (SQUARED_DIFFERENCE, "squared-difference", 2, NUMBERS,  NONE,           0, (x - y) * (x - y)) \
  X (POW,                "pow",                2, NUMBERS,  NEGATIVE_POWER, 0, pv_power (x, y)) \
  X (DIV,                "div",                2, NUMBERS,  ZERO_DIVISOR,   1, pv_divide (x, y)) \
  X (FLOOR_DIV,          "floor-div",          2, NUMBERS,  ZERO_DIVISOR,   1, pv_floor_divide (x, y)) \
  X (FLOOR_MOD,          "floor-mod",          2, NUMBERS,  ZERO_DIVISOR,   1, pv_floor_remainder (x, y)) \
  X (SIN,                "sin",                1, FLOATS,   NONE,           0, sin (x)) \
  X (COS,                "cos",                1, FLOATS,   NONE,           0, cos (x)) \
  X (TAN,                "tan",                1, FLOATS,   NONE,           0, tan (x)) \
  X (ASIN,               "asin",               1, FLOATS,   NONE,           0, asin (x)) \
  X (ACOS,               "acos",               1, FLOATS,   NONE,           0, acos (x)) \
  X (ATAN,               "atan",               1, FLOATS,   NONE,           0, atan (x)) \
  X (SINH,               "sinh",               1, FLOATS,   NONE,           0, sinh (x)) \
  X (COSH,               "cosh",               1, FLOATS,   NONE,           0, cosh (x)) \
  X (ASINH,              "asinh",              1, FLOATS,   NONE,           0, asinh (x)) \
  X (ACOSH,              "acosh",              1, FLOATS,   NONE,           0, acosh (x)) \
  X (ATANH,              "atanh",              1, FLOATS,   NONE,           0, atanh (x)) \
  X (EXPM1,              "expm1",              1, FLOATS,   NONE,           0, expm1 (x)) \
  X (LOG1P,              "log1p",              1, FLOATS,   NONE,           0, log1p (x)) \
  X (RECIPROCAL,         "reciprocal",         1, FLOATS,   NONE,           0, 1 / x) \
  X (CEIL,               "ceil",               1, FLOATS,   NONE,           0, ceil (x)) \
  X (RINT,               "rint",               1, FLOATS,   NONE,           0, rint (x)) \
  X (SIGN,               "sign",               1, NUMBERS,  NONE,           0, pv_sign (x)) \
  X (ELU,                "elu",                1, FLOATS,   NONE,           0, pv_elu (x, y)) \
  X (ATAN2,              "atan2",              2, FLOATS,   NONE,           0, atan2 (x, y)) \
  X (MOD,                "mod",                2, NUMBERS,  ZERO_DIVISOR,   0, pv_remainder (x, y)) \
  X (UNSIGNED_MOD,       "unsigned-mod",       2, INTEGERS, ZERO_DIVISOR,   0, pv_unsigned_remainder (x, y)) \
  X (BIT_AND,            "bit-and",            2, INTEGERS, NONE,           0, x & y) \
  X (BIT_OR,             "bit-or",             2, INTEGERS, NONE,           0, x | y) \
  X (BIT_XOR,            "bit-xor",            2, INTEGERS, NONE,           0, x ^ y) \
  X (SHIFT_LEFT,         "shift-left",         2, INTEGERS, NONE,           0, (T) ((guint64) x << pv_limit_shift (y))) \
  X (SHIFT_RIGHT,        "shift-right",        2, INTEGERS, NONE,           0, x >> pv_limit_shift (y)) \
  X (EQUAL,              "equal",              2, NUMBERS,  NONE,           0, (T) (x == y)) \
  X (NOT_EQUAL,          "not-equal",          2, NUMBERS,  NONE,           0, (T) (x != y)) \
  X (LESS,               "less",               2, NUMBERS,  NONE,           0, (T) (x < y)) \
  X (LESS_EQUAL,         "less-equal",         2, NUMBERS,  NONE,           0, (T) (x <= y)) \
  X (IF_POSITIVE,        "if-positive",        2, NUMBERS,  NONE,           0, y > 0 ? x : 0) \
  X (IF_NOT_ZERO,        "if-not-zero",        2, NUMBERS,  NONE,           0, y != 0 ? x : 0) \
  X (REPLACE,            "replace",            2, NUMBERS,  NONE,           0, y) \
  X (GELU,               "gelu",               1, FLOATS,   NONE,           0, pv_gelu (x)) \
  X (TANH_GELU,          "tanh-gelu",          1, FLOATS,   NONE,           0, pv_tanh_gelu (x)) \
  X (SWISH,              "swish",              1, FLOATS,   NONE,           0, x / (1 + exp (-x)))
/* clang-format on */

/* Hendrycks and Gimpel, "Gaussian error linear units", 2016: x Φ(x), or with x (LINEAR + LINEAR CUBIC x²)
 * under a tanh. */
#define PV_GELU_ROOT_OF_HALF 0.70710678f
#define PV_GELU_LINEAR 0.79788456f
#define PV_GELU_CUBIC 0.044715f

#define PV_AS_SCALAR_OP(ID, name, arity, types, failure, folds, expression) PV_SCALAR_##ID,

typedef enum
{
  PV_SCALAR_OPS (PV_AS_SCALAR_OP)
} PvScalarOp;

/* What can leave an op on integers without a result. It always lies in the second argument. */
typedef enum
{
  PV_SCALAR_FAILURE_NONE,
  PV_SCALAR_FAILURE_NEGATIVE_POWER,
  PV_SCALAR_FAILURE_ZERO_DIVISOR,
} PvScalarFailure;

#define PV_OR_IS_BINARY(ID, name, arity, types, failure, folds, expression) \
  || ((arity) == 2 && op == PV_SCALAR_##ID)

/* Whether @op takes two arguments. Kernels may call this too. */
PV_INLINE gboolean
pv_scalar_op_is_binary (PvScalarOp op)
{
  return 0 PV_SCALAR_OPS (PV_OR_IS_BINARY);
}

/* The rest is for the host. */
#if !defined(__CUDACC__) && !defined(__OPENCL_VERSION__)

typedef struct
{
  const char *name;
  PvDTypeSet dtypes;
  PvScalarFailure failure;
  gboolean is_folded;
} PvScalarOpInfo;

#define PV_AS_SCALAR_OP_INFO(ID, text, arity, types, fault, folds, expression) \
  { .name = (text), .dtypes = PV_##types, .failure = PV_SCALAR_FAILURE_##fault, .is_folded = (folds) },

/* The row of @op, which is static; NULL for a number beyond the table. */
static inline const PvScalarOpInfo *
pv_scalar_op_get_info (PvScalarOp op)
{
  static const PvScalarOpInfo rows[] = { PV_SCALAR_OPS (PV_AS_SCALAR_OP_INFO) };

  return (guint) op < G_N_ELEMENTS (rows) ? &rows[op] : NULL;
}

/* Whether @op is defined for elements of @dtype. */
static inline gboolean
pv_scalar_op_takes (PvScalarOp op, PvDType dtype)
{
  const PvScalarOpInfo *info = pv_scalar_op_get_info (op);

  return info && pv_dtype_is_in (dtype, info->dtypes);
}

/* Whether some elements of @dtype leave @op without a result. */
static inline gboolean
pv_scalar_op_can_fail (PvScalarOp op, PvDType dtype)
{
  const PvScalarOpInfo *info = pv_scalar_op_get_info (op);

  return info && info->failure != PV_SCALAR_FAILURE_NONE && pv_dtype_is_in (dtype, PV_INTEGERS);
}

#endif
