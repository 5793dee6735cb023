/* Elementwise primitives and reductions. The build lets signed integers wrap round, as TensorFlow's do. */
#include <math.h>

#include "kernels/cpu/pv-cpu.h"

/* Relu and Max pass a NaN on: fmax would hide a broken model. */
#define DEFINE_LOOPS(suffix, Type, lowest)                                                                   \
  static Type combine_##suffix (PvBinaryOp op, Type a, Type b)                                               \
  {                                                                                                          \
    switch (op)                                                                                              \
      {                                                                                                      \
      case PV_BINARY_ADD:                                                                                    \
        return a + b;                                                                                        \
      case PV_BINARY_SUB:                                                                                    \
        return a - b;                                                                                        \
      case PV_BINARY_MUL:                                                                                    \
        return a * b;                                                                                        \
      case PV_BINARY_DIV:                                                                                    \
        return a / b;                                                                                        \
      default:                                                                                               \
        return a > b || a != a ? a : b;                                                                      \
      }                                                                                                      \
  }                                                                                                          \
  static void unary_##suffix (const PvUnary *p, const Type x[], Type out[])                                  \
  {                                                                                                          \
    for (gint64 i = 0; i < p->count; i++)                                                                    \
      out[i] = p->op == PV_UNARY_EXP ? (Type) exp ((double) x[i]) : x[i] < 0 ? 0 : x[i];                     \
  }                                                                                                          \
  static void binary_##suffix (const PvBinary *p, int axis, const Type a[], const Type b[], Type out[],      \
                               gint64 at)                                                                    \
  {                                                                                                          \
    for (gint64 i = 0, n = p->shape.dim[axis]; i < n; i++, a += p->stride[0][axis], b += p->stride[1][axis]) \
      if (axis + 1 < p->shape.rank)                                                                          \
        binary_##suffix (p, axis + 1, a, b, out, at * n + i);                                                \
      else                                                                                                   \
        out[at * n + i] = combine_##suffix (p->op, *a, *b);                                                  \
  }                                                                                                          \
  static void reduce_##suffix (const PvReduce *p, const Type x[], Type out[])                                \
  {                                                                                                          \
    for (gint64 i = 0; i < p->outer * p->inner; i++)                                                         \
      {                                                                                                      \
        out[i] = p->op == PV_BINARY_MAX ? (lowest) : 0;                                                      \
        for (gint64 k = 0; k < p->length; k++)                                                               \
          out[i] =                                                                                           \
              combine_##suffix (p->op, out[i], x[(i / p->inner * p->length + k) * p->inner + i % p->inner]); \
      }                                                                                                      \
  }

DEFINE_LOOPS (float32, float, -INFINITY)
DEFINE_LOOPS (float64, double, -HUGE_VAL)
DEFINE_LOOPS (int32, gint32, G_MININT32)
DEFINE_LOOPS (int64, gint64, G_MININT64)

#define DISPATCH(dtype, loop, ...)                              \
  ((dtype) == PV_DTYPE_FLOAT32   ? loop##_float32 (__VA_ARGS__) \
   : (dtype) == PV_DTYPE_FLOAT64 ? loop##_float64 (__VA_ARGS__) \
   : (dtype) == PV_DTYPE_INT32   ? loop##_int32 (__VA_ARGS__)   \
                                 : loop##_int64 (__VA_ARGS__))

void
pv_cpu_unary (const PvUnary *unary, PvDType dtype, const void *x, void *out)
{
  DISPATCH (dtype, unary, unary, x, out);
}

void
pv_cpu_binary (const PvBinary *binary, PvDType dtype, const void *a, const void *b, void *out)
{
  DISPATCH (dtype, binary, binary, 0, a, b, out, 0);
}

void
pv_cpu_reduce (const PvReduce *reduce, PvDType dtype, const void *x, void *out)
{
  DISPATCH (dtype, reduce, reduce, x, out);
}
