/* An exp of float32 that vectorises, whatever it is given. The C library's takes each number whose result
 * underflows alone, and ten times as long; a masked softmax is full of those. */
#pragma once

#include <math.h>

#include "core/graph/pv-narrow.h"

#define PV_EXP_LOWEST (-87.33f)   /* the result for less is no normal number, and is given as 0 */
#define PV_EXP_HIGHEST 88.722831f /* for more, it overflows */

/* The first has so few digits that its product with any exponent is exact. */
#define PV_LN2_HIGH 0.693359375f
#define PV_LN2_LOW ((float) (G_LN2 - (double) PV_LN2_HIGH))

/* Adding 1.5 * 2^23 rounds a float to a whole number, which is then its lowest bits. */
#define PV_ROUNDER 0x1.8p23f
#define PV_FRACTION_BITS 23

/* As 2^n exp (r), where r is at most ln (2) / 2, and seven terms of its series are right to the last bit or
 * so. */
static inline float
pv_exp_float32 (float x)
{
  PvFloatBits rounded = { .number = x * (float) (1 / G_LN2) + PV_ROUNDER };
  float n = rounded.number - PV_ROUNDER;
  float r = x - n * PV_LN2_HIGH - n * PV_LN2_LOW;
  float tail = 1.0f / 24 + r * (1.0f / 120 + r * (1.0f / 720 + r * (1.0f / 5040)));
  PvFloatBits result = { .number = 1 + r * (1 + r * (1.0f / 2 + r * (1.0f / 6 + r * tail))) };
  float beyond = x < PV_EXP_LOWEST ? 0 : x + INFINITY;

  result.bits += rounded.bits << PV_FRACTION_BITS;
  return x >= PV_EXP_LOWEST && x <= PV_EXP_HIGHEST ? result.number : beyond;
}
