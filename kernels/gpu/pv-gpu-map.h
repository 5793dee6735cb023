/* The kernels that work element by element; see pv-gpu-kernels.h. */
#pragma once

/* Not fmax and fmin: those would turn a NaN into a number, and hide a broken model. */
PV_INLINE T
larger (T x, T y)
{
  return x > y || IS_NAN (x) ? x : y;
}

PV_INLINE T
smaller (T x, T y)
{
  return x < y || IS_NAN (x) ? x : y;
}

#if IS_FLOAT
PV_INLINE T
apply_special (PvScalarOp op, T x, T y)
{
  switch (op)
    {
    case PV_SCALAR_ABS:
      return fabs (x);
    case PV_SCALAR_LEAKY_RELU:
      return x > 0 ? x : x * y;
    case PV_SCALAR_FLOOR:
      return floor (x);
    case PV_SCALAR_SQRT:
      return sqrt (x);
    case PV_SCALAR_RSQRT:
      return 1 / sqrt (x);
    case PV_SCALAR_EXP:
      return exp (x);
    case PV_SCALAR_LOG:
      return log (x);
    case PV_SCALAR_TANH:
      return tanh (x);
    case PV_SCALAR_SIGMOID:
      return 1 / (1 + exp (-x));
    case PV_SCALAR_ERF:
      return erf (x);
    case PV_SCALAR_ERFC:
      return erfc (x);
    case PV_SCALAR_POW:
      return pow (x, y);
    case PV_SCALAR_DIV:
      return x / y;
    case PV_SCALAR_FLOOR_DIV:
      return floor (x / y);
    default:
      x = fmod (x, y);
      return x != 0 && (x < 0) != (y < 0) ? x + y : x;
    }
}
#else
PV_INLINE T
apply_special (PvScalarOp op, T x, T y)
{
  T result = 1, rest;

  if (op == PV_SCALAR_ABS)
    return x < 0 ? -x : x;
  if (op == PV_SCALAR_POW)
    {
      for (; y > 0; y /= 2, x = (T) ((guint64) x * (guint64) x))
        result = (T) ((guint64) result * (guint64) (y % 2 == 1 ? x : 1));
      return result;
    }

  /* A processor may trap on the lowest integer divided by -1. */
  result = y == -1 ? -x : x / y;
  rest = x - result * y;
  if (op == PV_SCALAR_DIV || rest == 0 || (rest < 0) == (y < 0))
    return op == PV_SCALAR_FLOOR_MOD ? rest : result;
  return op == PV_SCALAR_FLOOR_MOD ? rest + y : result - 1;
}
#endif

/* For a function of one argument, @y is the slope. */
PV_INLINE T
apply (PvScalarOp op, T x, T y)
{
  switch (op)
    {
    case PV_SCALAR_NEG:
      return -x;
    case PV_SCALAR_SQUARE:
      return x * x;
    case PV_SCALAR_RELU:
      return x < 0 ? 0 : x;
    case PV_SCALAR_RELU6:
      return x < 0 ? 0 : x > 6 ? 6 : x;
    case PV_SCALAR_ADD:
      return x + y;
    case PV_SCALAR_SUB:
      return x - y;
    case PV_SCALAR_MUL:
      return x * y;
    case PV_SCALAR_MAX:
      return larger (x, y);
    case PV_SCALAR_MIN:
      return smaller (x, y);
    case PV_SCALAR_SQUARED_DIFFERENCE:
      return (x - y) * (x - y);
    default:
      return apply_special (op, x, y);
    }
}

/* Dividing is slow, and mostly not needed. */
PV_INLINE gint64
locate (PV_CONSTANT PvBroadcast *broadcast, gint64 i)
{
  if (broadcast->inner > 1)
    i /= broadcast->inner;
  return i < broadcast->length ? i : broadcast->length == 1 ? 0 : i % broadcast->length;
}

PV_KERNEL (map)
{
  T x = IN (T, 0)[locate (&args->p.map, i)];

  for (guint k = 0, operand = 1; k < args->p.n_links; k++)
    {
      PV_CONSTANT PvChainLink *link = &args->p.chain[k];
      T other = pv_scalar_op_is_binary (link->op) ? IN (T, operand++)[locate (&link->broadcast, i)]
                                                  : (T) link->slope;
      T y = link->is_swapped ? x : other;

      if (!IS_FLOAT && link->op >= PV_SCALAR_POW && (link->op == PV_SCALAR_POW ? y < 0 : y == 0))
        FAULT = 1;
      else
        x = apply (link->op, link->is_swapped ? other : x, y);
    }
  OUT (T)[i] = x;
}

PV_KERNEL (random)
{
  gint64 per_block = sizeof (T) == sizeof (float) ? 4 : 2;
  PvPhiloxBlock block =
      pv_philox (args->p.random, step_number * (guint64) args->p.count * PV_PHILOX_BLOCKS_PER_ELEMENT
                                     + (guint64) (i / per_block));

  if (sizeof (T) == sizeof (float))
    OUT (T)[i] = (T) pv_philox_get_float (block, i % per_block);
#ifndef PV_LACKS_DOUBLES
  else
    OUT (T)[i] = (T) pv_philox_get_double (block, i % per_block);
#endif
}
