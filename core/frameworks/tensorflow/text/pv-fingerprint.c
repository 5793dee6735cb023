/* The algorithm and its constants are those of FarmHash, by Geoff Pike. It has a recipe for each range of
 * lengths. */
#include "core/frameworks/tensorflow/text/pv-fingerprint.h"

#include <string.h>

#define K0 G_GUINT64_CONSTANT (0xc3a5c85c97cb3127)
#define K1 G_GUINT64_CONSTANT (0xb492b66fbe98f273)
#define K2 G_GUINT64_CONSTANT (0x9ae16a3b2f90404f)
#define SEED 81
#define BLOCK_SIZE 64

typedef struct
{
  guint64 first;
  guint64 second;
} Pair;

typedef struct
{
  guint64 x;
  guint64 y;
  guint64 z;
  Pair v;
  Pair w;
} State;

static guint64
fetch (const char *bytes)
{
  guint64 word;

  memcpy (&word, bytes, sizeof word);
  return GUINT64_FROM_LE (word);
}

static guint64
fetch_half (const char *bytes)
{
  guint32 word;

  memcpy (&word, bytes, sizeof word);
  return GUINT32_FROM_LE (word);
}

static guint64
rotate (guint64 word, int distance)
{
  return word >> distance | word << (64 - distance);
}

static guint64
stir (guint64 word)
{
  return word ^ word >> 47;
}

static guint64
combine (guint64 u, guint64 v, guint64 factor)
{
  return stir ((v ^ stir ((u ^ v) * factor)) * factor) * factor;
}

static guint64
hash_up_to_16 (const char *s, gsize length)
{
  guint64 factor = K2 + 2 * length;
  guint64 ends;

  if (length >= 8)
    {
      guint64 a = fetch (s) + K2;
      guint64 b = fetch (s + length - 8);

      return combine (rotate (b, 37) * factor + a, (rotate (a, 25) + b) * factor, factor);
    }
  if (length >= 4)
    return combine (length + (fetch_half (s) << 3), fetch_half (s + length - 4), factor);
  if (length == 0)
    return K2;

  ends = (guint8) s[0] + ((guint64) (guint8) s[length / 2] << 8);
  return stir (ends * K2 ^ (length + ((guint64) (guint8) s[length - 1] << 2)) * K0) * K2;
}

static guint64
hash_up_to_64 (const char *s, gsize length)
{
  guint64 factor = K2 + 2 * length;
  guint64 a = fetch (s) * (length <= 32 ? K1 : K2);
  guint64 b = fetch (s + 8);
  guint64 c = fetch (s + length - 8) * factor;
  guint64 y = rotate (a + b, 43) + rotate (c, 30) + fetch (s + length - 16) * K2;
  guint64 z = combine (y, a + rotate (b + K2, 18) + c, factor);
  guint64 e, f, g, h;

  if (length <= 32)
    return z;
  e = fetch (s + 16) * factor;
  f = fetch (s + 24);
  g = (y + fetch (s + length - 32)) * factor;
  h = (z + fetch (s + length - 24)) * factor;
  return combine (rotate (e + f, 43) + rotate (g, 30) + h, e + rotate (f + a, 18) + g, factor);
}

static Pair
hash_half_block (const char *s, guint64 a, guint64 b)
{
  guint64 start = a + fetch (s);
  guint64 sum = start + fetch (s + 8) + fetch (s + 16);

  return (Pair){ .first = sum + fetch (s + 24),
                 .second = rotate (b + start + fetch (s + 24), 21) + rotate (sum, 44) + start };
}

static void
absorb_block (State *self, const char *s, guint64 factor, guint64 weight)
{
  guint64 x =
      rotate (self->x + self->y + self->v.first + fetch (s + 8), 37) * factor ^ self->w.second * weight;
  guint64 y = rotate (self->y + self->v.second + fetch (s + 48), 42) * factor + self->v.first * weight
              + fetch (s + 40);
  guint64 z = rotate (self->z + self->w.first, 33) * factor;

  self->v = hash_half_block (s, self->v.second * factor, x + self->w.first);
  self->w = hash_half_block (s + BLOCK_SIZE / 2, z + self->w.second, y + fetch (s + 16));
  self->x = z;
  self->y = y;
  self->z = x;
}

/* The last block ends with the string, and so overlaps the one before. */
static guint64
hash_blocks (const char *s, gsize length)
{
  State state = { .x = SEED * K2 + fetch (s), .y = SEED * K1 + 113 };
  guint64 factor;

  state.z = stir (state.y * K2 + 113) * K2;
  for (gsize start = 0; start + BLOCK_SIZE < length; start += BLOCK_SIZE)
    absorb_block (&state, s + start, K1, 1);

  factor = K1 + ((state.z & 0xff) << 1);
  state.w.first += (length - 1) % BLOCK_SIZE;
  state.v.first += state.w.first;
  state.w.first += state.v.first;
  absorb_block (&state, s + length - BLOCK_SIZE, factor, 9);
  return combine (combine (state.v.first, state.w.first, factor) + stir (state.y) * K0 + state.z,
                  combine (state.v.second, state.w.second, factor) + state.x, factor);
}

guint64
pv_fingerprint (const char *bytes, gsize length)
{
  if (length <= 16)
    return hash_up_to_16 (bytes, length);
  return length <= BLOCK_SIZE ? hash_up_to_64 (bytes, length) : hash_blocks (bytes, length);
}
