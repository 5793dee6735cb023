/* What the host tells a GPU kernel. Both sides read this file, so they agree on the layout. */
#pragma once

#include "core/program/pv-primitive.h"
#include "kernels/gpu/pv-gpu-divisor.h"

/* clang-format off */

/* The kernels whose threads each work alone, as X (ID, name). */
#define PV_SOLO_KERNELS(X)             \
  X (COPY, copy)                       \
  X (CAST, cast)                       \
  X (GATHER, gather)                   \
  X (SELECT, select)                   \
  X (MAP, map)                         \
  X (LIGHT_MAP, light_map)             \
  X (SCATTER, scatter)                 \
  X (RANDOM, random)                   \
  X (SCAN, scan)                       \
  X (MULTIPLY, multiply)               \
  X (POOL, pool)                       \
  X (CONVOLVE, convolve)               \
  X (DEPTHWISE, depthwise)             \
  X (UNFOLD, unfold)                   \
  X (POOL_GRADIENT, pool_gradient)     \
  X (IMAGE_GRADIENT, image_gradient)   \
  X (FILTER_GRADIENT, filter_gradient)

/* Those in which the threads of a block work together, through local memory and barriers. */
#define PV_BLOCK_KERNELS(X) \
  X (TRANSPOSE, transpose)  \
  X (REDUCE, reduce)        \
  X (FIND, find)            \
  X (SOFTMAX, softmax)      \
  X (NORMALISE, normalise)

/* The scalar ops that take an instruction or two, and cannot fail. A chain of only these is *light*: it needs
 * so few registers that other kernels can take it on. */
#define PV_LIGHT_OPS(X) \
  X (NEG) X (ABS) X (SQUARE) X (RELU) X (RELU6) X (LEAKY_RELU) \
  X (ADD) X (SUB) X (MUL) X (MAX) X (MIN) X (SQUARED_DIFFERENCE) X (IF_POSITIVE)

/* clang-format on */

#define PV_ALL_KERNELS(X) PV_SOLO_KERNELS (X) PV_BLOCK_KERNELS (X)
#define PV_AS_KERNEL_ID(ID, name) PV_KERNEL_##ID,

typedef enum
{
  PV_ALL_KERNELS (PV_AS_KERNEL_ID) PV_N_KERNELS,
} PvKernelId;

/* The buffers that every kernel is given. */
enum
{
  PV_SLOT_OUT,
  PV_SLOT_FAULT, /* an int32 that a kernel sets if its data allows no result */
  PV_SLOT_IN,
  PV_N_SLOTS = PV_SLOT_IN + PV_MAX_OPERANDS,
};

/* The elements that a thread loads at once, and the bytes that one instruction can load. */
#define PV_VECTOR_LENGTH 4
#define PV_WIDEST_LOAD 16

/* A block transposes a square of elements with this side. */
#define PV_TILE_SIDE 32

/* Where the elements of an operand lie that go with one vector of the output. */
typedef enum
{
  PV_SPREAD_DENSE,    /* at the same place */
  PV_SPREAD_ADJACENT, /* side by side, as a bias has them */
  PV_SPREAD_SAME,     /* they are one and the same */
  PV_SPREAD_APART,
} PvSpread;

/* A PvBroadcast, as a kernel reads it. */
typedef struct
{
  PvSpread spread;
  PvDivisor inner;
  PvDivisor length;
  PvDivisor period; /* beyond the output, where the broadcast has none */
} PvReading;

/* How the threads of a block share out rows or columns: each result has a *team*. Both sizes are powers of 2.
 */
typedef struct
{
  guint size;
  guint n_leaders;   /* the members that first combine the values of the others */
  gboolean is_apart; /* neighbouring threads belong to neighbouring teams, and not to the same */
} PvTeams;

/* What the radices stand for in the kernels that slide a window. Channels count in vectors where a thread
 * takes one. */
enum
{
  PV_RADIX_CHANNELS,
  PV_RADIX_COLUMNS,
  PV_RADIX_ROWS,
  PV_RADIX_COLUMN_TAPS,
  PV_RADIX_ROW_TAPS,
};

/* And in those that see a tensor as [batch, outer, n, inner], where n counts indices or parts. */
enum
{
  PV_RADIX_INNER,
  PV_RADIX_MIDDLE,
  PV_RADIX_OUTER,
};

typedef struct
{
  PvPrimitive p;
  gint64 element_size; /* of what is moved, which may be several elements at once */
  gint64 first_pixel;  /* the output pixel at which an unfolding starts */
  gint64 n_parts;      /* into which the work for one element, or for one column of a scatter, is cut */
  gint64 n_candidates; /* the positions for each row that an earlier pass left in the second operand; or 0 */
  gint64 n_averaged;   /* what a mean divides its sum by */
  PvTeams teams;
  PvDivisor radices[PV_MAX_RANK];      /* that take the number of an item apart; for a copy, by axis */
  PvReading readings[PV_MAX_OPERANDS]; /* by operand, for those that are broadcast */
} PvKernelArgs;

/* Which thread of a launch this is. */
typedef struct
{
  gint64 n_items; /* 0 in a launch that only has the driver load the kernel */
  gint64 n_blocks;
  gint64 block;
  guint lane; /* within the block */
} PvThread;
