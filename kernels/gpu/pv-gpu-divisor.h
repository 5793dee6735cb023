/* Division by a number that the host knows in advance. A GPU has no instruction that divides integers, and
 * takes some 100 for a division of 64 bits. This takes three, for a dividend of up to 31 bits; see Granlund
 * and Montgomery, "Division by invariant integers using multiplication", 1994. */
#pragma once

#include "core/program/pv-primitive.h"

#define PV_LARGEST_SHORT_INDEX 0x7FFFFFFF

typedef struct
{
  gint64 value;
  guint32 multiplier;
  guint32 shift;
} PvDivisor;

/* @index is at most PV_LARGEST_SHORT_INDEX. */
PV_INLINE guint32
pv_divide_short_index (guint32 index, PvDivisor divisor)
{
  guint32 high_half = (guint32) ((guint64) index * divisor.multiplier >> 32);

  return (high_half + index) >> divisor.shift;
}

/* Divides @index by @radix, and returns the remainder. */
PV_INLINE gint64
pv_take_digit (gint64 *index, PvDivisor radix)
{
  gint64 whole = *index;

  if (whole > PV_LARGEST_SHORT_INDEX)
    {
      *index = whole / radix.value;
      return whole - *index * radix.value;
    }
  *index = pv_divide_short_index ((guint32) whole, radix);
  return (guint32) whole - (guint32) *index * (guint32) radix.value;
}

/* The rest is for the host. */
#if !defined(__CUDACC__) && !defined(__OPENCL_VERSION__)

/* @value is 1 or more. */
static inline PvDivisor
pv_divisor_make (gint64 value)
{
  PvDivisor divisor = { .value = value };
  guint64 excess;

  if (value > PV_LARGEST_SHORT_INDEX)
    return (PvDivisor){ .value = value, .multiplier = 0, .shift = 31 };

  while ((gint64) 1 << divisor.shift < value)
    divisor.shift++;
  excess = ((guint64) 1 << divisor.shift) - (guint64) value;
  divisor.multiplier = (guint32) ((excess << 32) / (guint64) value + 1);
  return divisor;
}

#endif
