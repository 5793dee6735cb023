/* The scalar ops and the casts for one type of element, in what C, CUDA and OpenCL C have in common.
 *
 * Whoever includes this file defines ELEMENT, COMPUTED, IS_FLOAT and IS_NUMBER from that type's row in
 * pv-runnable-types.h. For floats, C also needs <tgmath.h>. */
#pragma once

#include "core/program/pv-scalar-ops.h"

typedef ELEMENT T;
typedef COMPUTED PvComputed;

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
#define PV_CAST_TO_BOOLEAN(To, x) ((To) ((x) != 0))
#if IS_FLOAT
#define PV_FITS(To, x) \
  ((x) > (PvComputed) PV_LOWEST_INTEGER (To) && (x) < -(PvComputed) PV_LOWEST_INTEGER (To))
#define PV_CAST_TO_INTEGER(To, x) (PV_FITS (To, x) ? (To) (x) : PV_LOWEST_INTEGER (To))
#else
#define PV_CAST_TO_INTEGER(To, x) ((To) (x))
#endif

#if IS_NUMBER

/* Not fmax and fmin: those would turn a NaN into a number, and hide a broken model. */
PV_INLINE PvComputed
pv_larger (PvComputed x, PvComputed y)
{
  return x > y || IS_NAN (x) ? x : y;
}

PV_INLINE PvComputed
pv_smaller (PvComputed x, PvComputed y)
{
  return x < y || IS_NAN (x) ? x : y;
}

/* For a @limit that is no NaN, one comparison is enough. */
PV_INLINE PvComputed
pv_at_least (PvComputed x, PvComputed limit)
{
  return x < limit ? limit : x;
}

PV_INLINE PvComputed
pv_at_most (PvComputed x, PvComputed limit)
{
  return x > limit ? limit : x;
}

/* Whether a division by @y that left @rest has rounded up, by rounding towards zero. */
PV_INLINE gboolean
pv_has_rounded_up (PvComputed rest, PvComputed y)
{
  return rest != 0 && (rest < 0) != (y < 0);
}

#if IS_FLOAT

/* What the columns "types" and "failure" of the table mean for floats. */
#define PV_TAKES_FLOATS 1
#define PV_ON_FLOATS(expression) (expression)
#define PV_ESCAPES_NEGATIVE_POWER(y) 1
#define PV_ESCAPES_ZERO_DIVISOR(y) 1

#define pv_absolute(x) fabs (x)
#define pv_power(x, y) pow (x, y)
#define pv_divide(x, y) ((x) / (y))
#define pv_floor_divide(x, y) floor ((x) / (y))
#define pv_remainder(x, y) fmod (x, y)

#else

/* What they mean for integers. pv_scalar_has_result() keeps the 0 from being used. */
#define PV_TAKES_FLOATS 0
#define PV_ON_FLOATS(expression) 0
#define PV_ESCAPES_NEGATIVE_POWER(y) ((y) >= 0)
#define PV_ESCAPES_ZERO_DIVISOR(y) ((y) != 0)

PV_INLINE PvComputed
pv_absolute (PvComputed x)
{
  return x < 0 ? -x : x;
}

/* Unsigned products wrap round on every device. */
PV_INLINE PvComputed
pv_power (PvComputed base, PvComputed exponent)
{
  guint64 factor = (guint64) base;
  guint64 power = 1;

  for (; exponent > 0; exponent /= 2)
    {
      if (exponent % 2 == 1)
        power *= factor;
      factor *= factor;
    }
  return (PvComputed) power;
}

/* A processor may trap on the lowest integer divided by -1. */
PV_INLINE PvComputed
pv_divide (PvComputed x, PvComputed y)
{
  return y == -1 ? -x : x / y;
}

PV_INLINE PvComputed
pv_remainder (PvComputed x, PvComputed y)
{
  return x - pv_divide (x, y) * y;
}

PV_INLINE PvComputed
pv_floor_divide (PvComputed x, PvComputed y)
{
  return pv_divide (x, y) - pv_has_rounded_up (pv_remainder (x, y), y);
}

#endif

#define PV_TAKES_NUMBERS 1
#define PV_ON_NUMBERS(expression) (expression)
#define PV_ESCAPES_NONE(y) 1

PV_INLINE PvComputed
pv_floor_remainder (PvComputed x, PvComputed y)
{
  PvComputed rest = pv_remainder (x, y);

  return pv_has_rounded_up (rest, y) ? rest + y : rest;
}

/* Each op as a function of its own, such as pv_compute_ADD(). */
#define PV_DEFINE_COMPUTE(ID, name, arity, types, failure, folds, expression) \
  PV_INLINE PvComputed pv_compute_##ID (PvComputed x, PvComputed y) { return PV_ON_##types (expression); }

PV_SCALAR_OPS (PV_DEFINE_COMPUTE)

#define PV_CASE_HAS_RESULT(ID, name, arity, types, failure, folds, expression) \
  case PV_SCALAR_##ID:                                                         \
    return PV_TAKES_##types && PV_ESCAPES_##failure (y);

/* Whether @op is defined for this type, and for @y as its second argument. */
PV_INLINE gboolean
pv_scalar_has_result (PvScalarOp op, PvComputed y)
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
PV_INLINE PvComputed
pv_scalar_compute (PvScalarOp op, PvComputed x, PvComputed y)
{
  switch (op)
    {
      PV_SCALAR_OPS (PV_CASE_COMPUTE)
    }
  return 0;
}

#endif
