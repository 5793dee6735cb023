/* Products and convolutions of float32 on packed weights. Constant ones are packed once. This folder is
 * compiled for each width of vector: the build defines SUFFIX, the LANES of a vector, and the TILE_ROWS whose
 * sums fit the registers. */
#pragma once

#include <string.h>

#include "kernels/cpu/pv-cpu.h"

#define PACKED(name) G_PASTE (name##_, SUFFIX)

/* Weights are packed in panels of so many columns, row after row, with zeros beyond the last column. */
#define TILE_VECTORS 2
#define PANEL ((gint64) TILE_VECTORS * LANES)

/* In bytes: what a thread reads again and again, and so has to keep in its second-level cache. */
#define CACHED_SIZE ((gint64) 256 << 10)

/* With fewer rows, a block would not pay for reading all the weights. */
#define SHORTEST_BLOCK ((gint64) 4 * TILE_ROWS)

typedef float Vector __attribute__ ((vector_size (LANES * sizeof (float))));
typedef gint32 Mask __attribute__ ((vector_size (LANES * sizeof (float))));

/* The operands of a launch. */
enum
{
  INPUT,
  WEIGHTS,
};

/* The start of a chain, which is done while the sums are in registers. */
typedef struct
{
  const float *bias;   /* by column; or NULL */
  const float *addend; /* it lies as the output does; or NULL */
  float low;
  float high;
  PvChainRest rest;
} PvEpilogue;

/* A matrix of the caller's. */
typedef struct
{
  const float *data;
  gint64 leading;
  gint64 n_rows;
  gint64 n_columns;
} PvRowBlock;

/* Where the product of a block of rows with one panel goes. */
typedef struct
{
  float *data;
  gint64 leading;
  gint64 n_columns;    /* at most PANEL */
  PvEpilogue epilogue; /* as seen from @data */
} PvStrip;

/* Some rows of the result and some of its panels, which one thread works out. */
typedef struct
{
  gint64 row;
  gint64 n_rows;
  gint64 panel;
  gint64 end_panel;
} PvShare;

typedef struct PvPackedJob PvPackedJob;

/* Works out @share with its chain. @scratch is the thread's own. */
typedef void (*PvShareFunc) (const PvPackedJob *job, const PvLaunch *launch, PvShare share, float *scratch);

/* A product of [m, k] and [k, n], cut into shares. */
struct PvPackedJob
{
  PvCpuJob parent;
  PvShareFunc work;
  float *weights;
  gint64 m;
  gint64 n;
  gint64 k;
  gint64 row_size;        /* the floats of each row that have to stay in the cache */
  gint64 shortest_block;  /* the fewest rows that are worth a share */
  gint64 scratch_per_row; /* in floats */
  gint64 n_blocks;        /* of rows */
  gint64 n_spans;         /* of panels */
};

/* What of the chain of @launch can be done in registers, if its output has @n_columns. */
PvEpilogue PACKED (pv_epilogue_find) (const PvLaunch *launch, gint64 n_columns);

/* Fills @panel with the columns of @matrix from @left on. Its sizes are those after any transposition. */
void PACKED (pv_pack_panel) (const PvRowBlock *matrix, gboolean is_transposed, gint64 left, float *panel);

/* Multiplies @block by the @panel, and has the panel that follows that fetched into the cache. */
void PACKED (pv_multiply_panel) (const PvRowBlock *block, const float *panel, const PvStrip *strip);

/* Gives @launch a copy of @job, cut up, and with room for @n_weights, which the caller fills in. Borrows that
 * copy. */
PvPackedJob *PACKED (pv_packed_job_start) (PvLaunch *launch, PvPackedJob job, gint64 n_weights,
                                           GError **error);

/* Each of these prepares @launch if it is of its kind, and otherwise leaves it as it is. */
gboolean PACKED (pv_prepare_product) (PvLaunch *launch, GError **error);
void PACKED (pv_prepare_heads) (PvLaunch *launch);
gboolean PACKED (pv_prepare_winograd) (PvLaunch *launch, GError **error);
gboolean PACKED (pv_prepare_depthwise) (PvLaunch *launch, GError **error);

static inline gint64
count_parts (gint64 whole, gint64 part)
{
  return (whole + part - 1) / part;
}

static inline Vector
load (const float *from)
{
  Vector x;

  memcpy (&x, from, sizeof x);
  return x;
}

static inline void
store (float *to, Vector x)
{
  memcpy (to, &x, sizeof x);
}

/* A NaN stays one. */
static inline Vector
clamp (Vector x, float low, float high)
{
  Vector zeros = { 0 };
  Mask is_low = x < low;
  Mask is_high = x > high;

  x = (Vector) (((Mask) (zeros + low) & is_low) | ((Mask) x & ~is_low));
  return (Vector) (((Mask) (zeros + high) & is_high) | ((Mask) x & ~is_high));
}

/* Stores @sums, which are for the columns from @column on, at the element @at of @out. */
static inline void
store_finished (const PvEpilogue *epilogue, Vector sums, gint64 column, float *out, gint64 at)
{
  if (epilogue->bias)
    sums += load (epilogue->bias + column);
  if (epilogue->addend)
    sums += load (epilogue->addend + at);
  store (out + at, clamp (sums, epilogue->low, epilogue->high));
}
