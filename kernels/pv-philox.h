/* Philox 4x32 with ten rounds (Salmon, Moraes, Dror and Shaw, 2011), used as TensorFlow uses it, so that a
 * seeded RandomUniform gives its very numbers on every device. */
#pragma once

#include "core/program/pv-primitive.h"

/* TensorFlow sets this many blocks aside for each element of each step. */
#define PV_PHILOX_BLOCKS_PER_ELEMENT 256

#define PV_PHILOX_FLOATS_PER_BLOCK 4
#define PV_PHILOX_DOUBLES_PER_BLOCK 2

typedef struct
{
  guint32 word[4];
} PvPhiloxBlock;

PV_INLINE PvPhiloxBlock
pv_philox (PvRandom random, guint64 counter)
{
  PvPhiloxBlock x = { .word = { (guint32) counter, (guint32) (counter >> 32), (guint32) random.stream,
                                (guint32) (random.stream >> 32) } };
  guint32 low_key = (guint32) random.key;
  guint32 high_key = (guint32) (random.key >> 32);

  for (int round = 0; round < 10; round++, low_key += 0x9E3779B9u, high_key += 0xBB67AE85u)
    {
      guint64 first = (guint64) x.word[0] * 0xD2511F53u;
      guint64 second = (guint64) x.word[2] * 0xCD9E8D57u;

      x = (PvPhiloxBlock){ .word = { (guint32) (second >> 32) ^ x.word[1] ^ low_key, (guint32) second,
                                     (guint32) (first >> 32) ^ x.word[3] ^ high_key, (guint32) first } };
    }
  return x;
}

/* The low bits of one word, or of two, are the fraction. */
PV_INLINE float
pv_philox_get_float (PvPhiloxBlock block, gint64 index)
{
  return (float) (block.word[index] & 0x7FFFFFu) * 0x1p-23f;
}

#ifndef PV_LACKS_DOUBLES
PV_INLINE double
pv_philox_get_double (PvPhiloxBlock block, gint64 index)
{
  return (double) ((guint64) (block.word[index * 2] & 0xFFFFFu) << 32 | block.word[index * 2 + 1]) * 0x1p-52;
}
#endif
