/* The few operations that every op is lowered to, and all that a backend has to implement.
 * Buffers are dense and row-major. Counts, strides and offsets are in elements. */
#pragma once

#include "core/graph/pv-shape.h"

#define PV_MAX_OPERANDS 2

typedef enum
{
  PV_PRIMITIVE_UNARY,
  PV_PRIMITIVE_BINARY,
  PV_PRIMITIVE_REDUCE,
  PV_PRIMITIVE_GEMM,
} PvPrimitiveKind;

typedef enum
{
  PV_UNARY_NEG,
  PV_UNARY_SQUARE,
  PV_UNARY_RELU,
  PV_UNARY_RELU6,

  /* For floats alone. */
  PV_UNARY_LEAKY_RELU,
  PV_UNARY_SQRT,
  PV_UNARY_RSQRT,
  PV_UNARY_EXP,
  PV_UNARY_LOG,
  PV_UNARY_TANH,
  PV_UNARY_SIGMOID,
  PV_UNARY_ERF,
  PV_UNARY_ERFC,
} PvUnaryOp;

typedef enum
{
  PV_BINARY_ADD,
  PV_BINARY_SUB,
  PV_BINARY_MUL,
  PV_BINARY_MAX,
  PV_BINARY_MIN,
  PV_BINARY_SQUARED_DIFFERENCE,
  PV_BINARY_POW, /* fails for an integer to a negative power */
  PV_BINARY_DIV, /* for floats alone */
} PvBinaryOp;

typedef struct
{
  PvUnaryOp op;
  gint64 count;
  float slope; /* of PV_UNARY_LEAKY_RELU */
} PvUnary;

/* The output has @shape, of rank 1 or more. A stride of 0 broadcasts an input. */
typedef struct
{
  PvBinaryOp op;
  PvShape shape;
  gint64 stride[2][PV_MAX_RANK];
} PvBinary;

/* Folds [outer, length, inner] into [outer, inner] with PV_BINARY_ADD or PV_BINARY_MAX. */
typedef struct
{
  PvBinaryOp op;
  gint64 outer;
  gint64 length;
  gint64 inner;
} PvReduce;

/* [m, k] times [k, n]; a transposed input is stored the other way round. */
typedef struct
{
  gint64 m;
  gint64 n;
  gint64 k;
  gboolean transpose_a;
  gboolean transpose_b;
} PvGemm;

/* Never has an empty output. */
typedef struct
{
  PvPrimitiveKind kind;
  PvDType dtype;
  union
  {
    PvUnary unary;
    PvBinary binary;
    PvReduce reduce;
    PvGemm gemm;
  };
} PvPrimitive;
