/* Conversions of the narrow types of pv-runnable-types.h, in what C, CUDA and OpenCL C have in common. */
#pragma once

#include "core/graph/pv-dtype.h"

#define PV_FLOAT_SIGN 0x80000000u
#define PV_FLOAT_INFINITY 0x7F800000u

#define PV_FLOAT16_SIGN 0x8000u
#define PV_FLOAT16_INFINITY 0x7C00u
#define PV_FLOAT16_NAN 0x7E00u
#define PV_FLOAT16_LEAST_NORMAL 0x0400u

/* How many more bits of fraction a float has, and in its bits, how much larger the bias of its exponent is.
 */
#define PV_FLOAT16_SHIFT 13
#define PV_FLOAT16_REBIAS 0x38000000u

#define PV_BFLOAT16_NAN 0x7FC0u
#define PV_HALF_BITS 16

typedef union
{
  float number;
  guint32 bits;
} PvFloatBits;

PV_INLINE guint32
pv_float_get_bits (float number)
{
  PvFloatBits both;

  both.number = number;
  return both.bits;
}

PV_INLINE float
pv_float_from_bits (guint32 bits)
{
  PvFloatBits both;

  both.bits = bits;
  return both.number;
}

/* Drops the lowest @n_bits, rounding to the nearest, and a tie to the even. */
PV_INLINE guint32
pv_round_bits (guint32 bits, int n_bits)
{
  return (bits + (1u << (n_bits - 1)) - 1 + (bits >> n_bits & 1)) >> n_bits;
}

PV_INLINE float
pv_float_from_float16 (guint32 stored)
{
  guint32 magnitude = stored & ~PV_FLOAT16_SIGN;
  guint32 bits = (magnitude << PV_FLOAT16_SHIFT) + PV_FLOAT16_REBIAS;

  if (magnitude >= PV_FLOAT16_INFINITY)
    bits |= PV_FLOAT_INFINITY;
  if (magnitude < PV_FLOAT16_LEAST_NORMAL)
    bits = pv_float_get_bits ((float) magnitude * 0x1p-24f);
  return pv_float_from_bits (bits | (stored & PV_FLOAT16_SIGN) << PV_HALF_BITS);
}

PV_INLINE guint16
pv_float_to_float16 (float number)
{
  guint32 sign = (pv_float_get_bits (number) & PV_FLOAT_SIGN) >> PV_HALF_BITS;
  guint32 bits = pv_float_get_bits (number) & ~PV_FLOAT_SIGN;
  float magnitude = pv_float_from_bits (bits);
  guint32 stored = pv_round_bits (bits - PV_FLOAT16_REBIAS, PV_FLOAT16_SHIFT);

  /* The last bit of 0.5 is worth the least float16, so adding that does the rounding. */
  if (magnitude < 0x1p-14f)
    stored = pv_float_get_bits (magnitude + 0.5f) - pv_float_get_bits (0.5f);
  if (stored > PV_FLOAT16_INFINITY)
    stored = PV_FLOAT16_INFINITY;
  if (bits > PV_FLOAT_INFINITY)
    stored = PV_FLOAT16_NAN;
  return (guint16) (sign | stored);
}

PV_INLINE guint16
pv_float_to_bfloat16 (float number)
{
  guint32 bits = pv_float_get_bits (number);

  return (guint16) ((bits & ~PV_FLOAT_SIGN) > PV_FLOAT_INFINITY ? PV_BFLOAT16_NAN
                                                                : pv_round_bits (bits, PV_HALF_BITS));
}

/* The number that a stored element of each class stands for. */
#define PV_WIDEN_BOOLEAN(x) ((x) != 0)
#define PV_WIDEN_INTEGER(x) (x)
#define PV_WIDEN_FLOAT16(x) pv_float_from_float16 (x)
#define PV_WIDEN_BFLOAT16(x) pv_float_from_bits ((guint32) (x) << PV_HALF_BITS)

/* The element that stands for the number @x. @whole is that number as an int64, which wraps round. */
#define PV_NARROW_BOOLEAN(Element, x, whole) ((Element) ((x) != 0))
#define PV_NARROW_INTEGER(Element, x, whole) ((Element) (whole))
#define PV_NARROW_FLOAT16(Element, x, whole) pv_float_to_float16 ((float) (x))
#define PV_NARROW_BFLOAT16(Element, x, whole) pv_float_to_bfloat16 ((float) (x))
