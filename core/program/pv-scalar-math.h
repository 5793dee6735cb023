/* The scalar ops and the casts for one type of element, in what C, CUDA and OpenCL C have in common.
 *
 * Whoever includes this file defines ELEMENT and IS_FLOAT from that type's row in pv-runnable-types.h. For
 * floats, C also needs <tgmath.h>. */
#pragma once

#include "core/graph/pv-narrow.h"
#include "core/program/pv-scalar-ops.h"

typedef ELEMENT T;

#define PV_HIGHEST_INTEGER(Type) ((Type) (((guint64) 1 << (8 * sizeof (Type) - 1)) - 1))
#define PV_LOWEST_INTEGER(Type) (-PV_HIGHEST_INTEGER (Type) - 1)

#if IS_FLOAT
#define HIGHEST ((T) INFINITY)
#define LOWEST (-HIGHEST)
#define IS_NAN(x) isunordered (x, x)
#else
#define HIGHEST PV_HIGHEST_INTEGER (T)
#define LOWEST PV_LOWEST_INTEGER (T)
#define IS_NAN(x) 0
#endif

/* CUDA's kernels cannot call isunordered(). */
#if IS_FLOAT && defined(__CUDACC__)
#undef IS_NAN
#define IS_NAN(x) isnan (x)
#endif

/* A cast to a type of each class. An integer that does not fit wraps round. A float that does not fit, or is
 * a NaN, becomes the lowest integer, as on x86. */
#define PV_CAST_TO_FLOAT(To, x) ((To) (x))
#if IS_FLOAT
#define PV_FITS(To, x) ((x) > (T) PV_LOWEST_INTEGER (To) && (x) < -(T) PV_LOWEST_INTEGER (To))
#define PV_CAST_TO_INTEGER(To, x) (PV_FITS (To, x) ? (To) (x) : PV_LOWEST_INTEGER (To))
#else
#define PV_CAST_TO_INTEGER(To, x) ((To) (x))
#endif

#define PV_CAST_TO_NARROW(To, class, x) PV_NARROW_##class(To, x, PV_CAST_TO_INTEGER (gint64, x))

/* Not fmax and fmin: those would turn a NaN into a number, and hide a broken model. */
PV_INLINE T
pv_larger (T x, T y)
{
  return x > y || IS_NAN (x) ? x : y;
}

PV_INLINE T
pv_smaller (T x, T y)
{
  return x < y || IS_NAN (x) ? x : y;
}

/* For a @limit that is no NaN, one comparison is enough. */
PV_INLINE T
pv_at_least (T x, T limit)
{
  return x < limit ? limit : x;
}

PV_INLINE T
pv_at_most (T x, T limit)
{
  return x > limit ? limit : x;
}

PV_INLINE T
pv_sign (T x)
{
  return x == 0 || IS_NAN (x) ? x : (T) (x > 0 ? 1 : -1);
}

/* Whether a division by @y that left @rest has rounded up, by rounding towards zero. */
PV_INLINE gboolean
pv_has_rounded_up (T rest, T y)
{
  return rest != 0 && (rest < 0) != (y < 0);
}

#if IS_FLOAT

/* What the columns "types" and "failure" of the table mean for floats. */
#define PV_TAKES_FLOATS 1
#define PV_ON_FLOATS(expression) (expression)
#define PV_TAKES_INTEGERS 0
#define PV_ON_INTEGERS(expression) 0
#define PV_ESCAPES_NEGATIVE_POWER(y) 1
#define PV_ESCAPES_ZERO_DIVISOR(y) 1

#define pv_absolute(x) fabs (x)
#define pv_power(x, y) pow (x, y)
#define pv_divide(x, y) ((x) / (y))
#define pv_floor_divide(x, y) floor ((x) / (y))
#define pv_remainder(x, y) fmod (x, y)

/* Both sides are worked out first, so that a loop of it needs no branch. */
PV_INLINE T
pv_elu (T x, T alpha)
{
  T curve = alpha * expm1 (x);

  return x > 0 ? x : curve;
}

PV_INLINE T
pv_gelu (T x)
{
  return x / 2 * erfc (x * -sqrt ((T) 0.5f));
}

/* With (1 + tanh u) / 2 as a sigmoid, in which nothing cancels. */
PV_INLINE T
pv_tanh_gelu (T x)
{
  return x / (1 + exp (-2 * (T) PV_GELU_LINEAR * x * (1 + (T) PV_GELU_CUBIC * x * x)));
}

#else

/* What they mean for integers. pv_scalar_has_result() keeps the 0 from being used. */
#define PV_TAKES_FLOATS 0
#define PV_ON_FLOATS(expression) 0
#define PV_TAKES_INTEGERS 1
#define PV_ON_INTEGERS(expression) (expression)
#define PV_ESCAPES_NEGATIVE_POWER(y) ((y) >= 0)
#define PV_ESCAPES_ZERO_DIVISOR(y) ((y) != 0)

PV_INLINE T
pv_absolute (T x)
{
  return x < 0 ? -x : x;
}

/* Unsigned products wrap round on every device. */
PV_INLINE T
pv_power (T base, T exponent)
{
  guint64 factor = (guint64) base;
  guint64 power = 1;

  for (; exponent > 0; exponent /= 2)
    {
      if (exponent % 2 == 1)
        power *= factor;
      factor *= factor;
    }
  return (T) power;
}

/* A processor may trap on the lowest integer divided by -1. */
PV_INLINE T
pv_divide (T x, T y)
{
  return y == -1 ? -x : x / y;
}

PV_INLINE T
pv_remainder (T x, T y)
{
  return x - pv_divide (x, y) * y;
}

/* Takes the bits of both as numbers without a sign. */
PV_INLINE T
pv_unsigned_remainder (T x, T y)
{
  return sizeof (T) == sizeof (guint32) ? (T) ((guint32) x % (guint32) y) : (T) ((guint64) x % (guint64) y);
}

PV_INLINE int
pv_limit_shift (T n_bits)
{
  return (int) pv_at_most (pv_at_least (n_bits, 0), 8 * (T) sizeof (T) - 1);
}

PV_INLINE T
pv_floor_divide (T x, T y)
{
  return pv_divide (x, y) - pv_has_rounded_up (pv_remainder (x, y), y);
}

#endif

#define PV_TAKES_NUMBERS 1
#define PV_ON_NUMBERS(expression) (expression)
#define PV_ESCAPES_NONE(y) 1

PV_INLINE T
pv_floor_remainder (T x, T y)
{
  T rest = pv_remainder (x, y);

  return pv_has_rounded_up (rest, y) ? rest + y : rest;
}

/* Each op as a function of its own, such as pv_compute_ADD(). */
#define PV_DEFINE_COMPUTE(ID, name, arity, types, failure, folds, expression) \
  PV_INLINE T pv_compute_##ID (T x, T y) { return PV_ON_##types (expression); }

PV_SCALAR_OPS (PV_DEFINE_COMPUTE)

#define PV_CASE_HAS_RESULT(ID, name, arity, types, failure, folds, expression) \
  case PV_SCALAR_##ID:                                                         \
    return PV_TAKES_##types && PV_ESCAPES_##failure (y);

/* Whether @op is defined for this type, and for @y as its second argument. */
PV_INLINE gboolean
pv_scalar_has_result (PvScalarOp op, T y)
{
  switch (op)
    {
      /* NOLINTNEXTLINE(bugprone-branch-clone): most rows have the same answer */
      PV_SCALAR_OPS (PV_CASE_HAS_RESULT)
    }
  return 0;
}

#define PV_CASE_COMPUTE(ID, name, arity, types, failure, folds, expression) \
  case PV_SCALAR_##ID:                                                      \
    return pv_compute_##ID (x, y);

/* The result of @op, where pv_scalar_has_result() has found that there is one. */
PV_INLINE T
pv_scalar_compute (PvScalarOp op, T x, T y)
{
  switch (op)
    {
      PV_SCALAR_OPS (PV_CASE_COMPUTE)
    }
  return 0;
}
