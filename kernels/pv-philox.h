/* Philox 4x32 with ten rounds (Salmon, Moraes, Dror and Shaw, 2011), used as TensorFlow uses it, so that a
 * seeded RandomUniform gives its very numbers on every device. */
#pragma once

#include "core/program/pv-primitive.h"

/* TensorFlow sets this many blocks aside for each element of each step. */
#define PV_PHILOX_BLOCKS_PER_ELEMENT 256

#define PV_PHILOX_FLOATS_PER_BLOCK 4
#define PV_PHILOX_DOUBLES_PER_BLOCK 2

/* The constants of the paper. */
#define PV_PHILOX_ROUNDS 10
#define PV_PHILOX_FIRST_MULTIPLIER 0xD2511F53u
#define PV_PHILOX_SECOND_MULTIPLIER 0xCD9E8D57u
#define PV_PHILOX_LOW_KEY_STEP 0x9E3779B9u
#define PV_PHILOX_HIGH_KEY_STEP 0xBB67AE85u

typedef struct
{
  guint32 word[4];
} PvPhiloxBlock;

/* The block of random bits with the number @counter in the stream of @random. */
PV_INLINE PvPhiloxBlock
pv_philox (PvRandom random, guint64 counter)
{
  PvPhiloxBlock x = { .word = { (guint32) counter, (guint32) (counter >> 32), (guint32) random.stream,
                                (guint32) (random.stream >> 32) } };
  guint32 low_key = (guint32) random.key;
  guint32 high_key = (guint32) (random.key >> 32);

  for (int round = 0; round < PV_PHILOX_ROUNDS; round++)
    {
      guint64 first = (guint64) x.word[0] * PV_PHILOX_FIRST_MULTIPLIER;
      guint64 second = (guint64) x.word[2] * PV_PHILOX_SECOND_MULTIPLIER;

      x = (PvPhiloxBlock){ .word = { (guint32) (second >> 32) ^ x.word[1] ^ low_key, (guint32) second,
                                     (guint32) (first >> 32) ^ x.word[3] ^ high_key, (guint32) first } };
      low_key += PV_PHILOX_LOW_KEY_STEP;
      high_key += PV_PHILOX_HIGH_KEY_STEP;
    }
  return x;
}

/* The float in [0, 1) at @index of @block. The low 23 bits of one word are its fraction. */
PV_INLINE float
pv_philox_get_float (PvPhiloxBlock block, gint64 index)
{
  return (float) (block.word[index] & 0x7FFFFFu) * 0x1p-23f;
}

#ifndef PV_LACKS_DOUBLES
/* The double in [0, 1) at @index of @block. The low 52 bits of two words are its fraction. */
PV_INLINE double
pv_philox_get_double (PvPhiloxBlock block, gint64 index)
{
  guint64 high = block.word[index * 2] & 0xFFFFFu;
  guint64 low = block.word[index * 2 + 1];

  return (double) (high << 32 | low) * 0x1p-52;
}
#endif
