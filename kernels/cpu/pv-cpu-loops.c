/* Elementwise primitives and reductions, for each type of element. */
#include <tgmath.h>

#include "kernels/cpu/pv-cpu.h"

/* Unsigned arithmetic wraps round, as TensorFlow's does. */
static guint64
raise_integer (guint64 base, guint64 exponent)
{
  guint64 power = 1;

  for (; exponent > 0; exponent /= 2, base *= base)
    if (exponent % 2 == 1)
      power *= base;
  return power;
}

#define T float
#define TYPED(name) name##_float32
#define IS_FLOAT 1
#define LOWEST (-INFINITY)
#include "kernels/cpu/pv-cpu-loops.inc"

#define T double
#define TYPED(name) name##_float64
#define IS_FLOAT 1
#define LOWEST (-HUGE_VAL)
#include "kernels/cpu/pv-cpu-loops.inc"

#define T gint32
#define TYPED(name) name##_int32
#define IS_FLOAT 0
#define LOWEST G_MININT32
#include "kernels/cpu/pv-cpu-loops.inc"

#define T gint64
#define TYPED(name) name##_int64
#define IS_FLOAT 0
#define LOWEST G_MININT64
#include "kernels/cpu/pv-cpu-loops.inc"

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

gboolean
pv_cpu_binary (const PvBinary *binary, PvDType dtype, const void *a, const void *b, void *out, GError **error)
{
  return DISPATCH (dtype, binary, binary, 0, a, b, out, 0)
         || pv_fail (error, PV_ERROR_RUN, _ ("an integer cannot be raised to a negative power"));
}

void
pv_cpu_reduce (const PvReduce *reduce, PvDType dtype, const void *x, void *out)
{
  DISPATCH (dtype, reduce, reduce, x, out);
}
