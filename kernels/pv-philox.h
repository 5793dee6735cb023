/* Random numbers from Philox 4x32 with ten rounds (Salmon, Moraes, Dror and Shaw, 2011), drawn as TensorFlow
 * draws them, so that a seed gives its very numbers on every device. It needs pv-scalar-math.h first. */
#pragma once

#include "core/program/pv-primitive.h"

/* The constants of the paper. */
#define PV_PHILOX_ROUNDS 10
#define PV_PHILOX_FIRST_MULTIPLIER 0xD2511F53u
#define PV_PHILOX_SECOND_MULTIPLIER 0xCD9E8D57u
#define PV_PHILOX_LOW_KEY_STEP 0x9E3779B9u
#define PV_PHILOX_HIGH_KEY_STEP 0xBB67AE85u

/* The elements that one block of bits gives. */
#define PV_GROUP_SIZE (PV_RANDOM_BLOCK_SIZE / (int) sizeof (T))

/* The blocks that are set aside for a group that draws again whatever is too large. */
#define PV_BLOCKS_PER_TRUNCATED_GROUP ((guint64) 64 * PV_GROUP_SIZE)
#define PV_TRUNCATION 2

typedef struct
{
  guint32 word[4];
} PvPhiloxBlock;

typedef struct
{
  T element[PV_GROUP_SIZE];
} PvRandomGroup;

/* The bits that lie @distance blocks beyond the counter of @state. */
PV_INLINE PvPhiloxBlock
pv_philox (PvRandomState state, guint64 distance)
{
  guint64 low = state.low + distance;
  guint64 high = state.high + (low < distance);
  PvPhiloxBlock x = { { (guint32) low, (guint32) (low >> 32), (guint32) high, (guint32) (high >> 32) } };
  guint32 low_key = (guint32) state.key;
  guint32 high_key = (guint32) (state.key >> 32);

  for (int round = 0; round < PV_PHILOX_ROUNDS; round++)
    {
      guint64 first = (guint64) x.word[0] * PV_PHILOX_FIRST_MULTIPLIER;
      guint64 second = (guint64) x.word[2] * PV_PHILOX_SECOND_MULTIPLIER;

      x.word[0] = (guint32) (second >> 32) ^ x.word[1] ^ low_key;
      x.word[1] = (guint32) second;
      x.word[2] = (guint32) (first >> 32) ^ x.word[3] ^ high_key;
      x.word[3] = (guint32) first;
      low_key += PV_PHILOX_LOW_KEY_STEP;
      high_key += PV_PHILOX_HIGH_KEY_STEP;
    }
  return x;
}

/* The 64 bits at @index of @block, which has two such. */
PV_INLINE guint64
pv_philox_join_words (PvPhiloxBlock block, int index, gboolean is_high_first)
{
  guint64 first = block.word[index == 0 ? 0 : 2];
  guint64 second = block.word[index == 0 ? 1 : 3];

  return is_high_first ? first << 32 | second : second << 32 | first;
}

#if IS_FLOAT

/* Keeps the logarithm finite. */
#define PV_LEAST_UNIFORM ((T) 1 / 10000000)
#define PV_FULL_TURN ((T) 6283185307179586 / (T) 1000000000000000)

/* The number in [0, 1) at @index of @block. The low @n_bits of one word, or of two, are its fraction. */
PV_INLINE T
pv_philox_get_uniform (PvPhiloxBlock block, int index, int n_bits)
{
  guint64 bits = sizeof (T) == sizeof (guint32) ? block.word[index] : pv_philox_join_words (block, index, 1);
  gint64 unit = (gint64) 1 << n_bits;

  return (T) ((gint64) bits & (unit - 1)) / (T) unit;
}

/* By the transform of Box and Muller, which turns each two uniform numbers into two normal ones. */
PV_INLINE PvRandomGroup
pv_draw_normal (PvPhiloxBlock block, int n_bits)
{
  PvRandomGroup group;

  for (int i = 0; i < PV_GROUP_SIZE; i += 2)
    {
      T radius = sqrt (-2 * log (pv_at_least (pv_philox_get_uniform (block, i, n_bits), PV_LEAST_UNIFORM)));
      T angle = PV_FULL_TURN * pv_philox_get_uniform (block, i + 1, n_bits);

      group.element[i] = radius * sin (angle);
      group.element[i + 1] = radius * cos (angle);
    }
  return group;
}

/* Moves the elements down to make room. With an index that varied, a GPU could not keep them in registers. */
PV_INLINE PvRandomGroup
pv_append_to_group (PvRandomGroup group, T element)
{
  for (int i = 0; i + 1 < PV_GROUP_SIZE; i++)
    group.element[i] = group.element[i + 1];
  group.element[PV_GROUP_SIZE - 1] = element;
  return group;
}

PV_INLINE PvRandomGroup
pv_draw_truncated (PvRandomState state, gint64 index, int n_bits)
{
  guint64 distance = (guint64) index * PV_BLOCKS_PER_TRUNCATED_GROUP;
  PvRandomGroup group = { { 0 } };
  int n_kept = 0;

  while (n_kept < PV_GROUP_SIZE)
    {
      PvRandomGroup drawn = pv_draw_normal (pv_philox (state, distance++), n_bits);

      for (int i = 0; i < PV_GROUP_SIZE; i++)
        if (n_kept < PV_GROUP_SIZE && fabs (drawn.element[i]) < PV_TRUNCATION)
          {
            group = pv_append_to_group (group, drawn.element[i]);
            n_kept++;
          }
    }
  return group;
}

/* The group of elements with that @index. */
PV_INLINE PvRandomGroup
pv_draw_group (PvRandom random, PvRandomState state, gint64 index)
{
  PvPhiloxBlock block;
  PvRandomGroup group;

  if (random.distribution == PV_DISTRIBUTION_TRUNCATED_NORMAL)
    return pv_draw_truncated (state, index, random.n_bits);

  block = pv_philox (state, (guint64) index);
  if (random.distribution == PV_DISTRIBUTION_NORMAL)
    return pv_draw_normal (block, random.n_bits);
  for (int i = 0; i < PV_GROUP_SIZE; i++)
    group.element[i] = pv_philox_get_uniform (block, i, random.n_bits);
  return group;
}

#else

PV_INLINE PvRandomGroup
pv_draw_group (PvRandom random, PvRandomState state, gint64 index)
{
  PvPhiloxBlock block = pv_philox (state, (guint64) index);
  PvRandomGroup group;

  for (int i = 0; i < PV_GROUP_SIZE; i++)
    group.element[i] =
        sizeof (T) == sizeof (guint32) ? (T) block.word[i] : (T) pv_philox_join_words (block, i, 0);
  return group;
}

#endif
