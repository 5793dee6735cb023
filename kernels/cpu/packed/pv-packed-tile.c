/* The innermost loop: a few rows times one panel, with all the sums in registers. The rows are read where
 * they lie, and the whole depth is added up in one go, so nothing is packed or stored on the way. */
#include "kernels/cpu/packed/pv-packed.h"

#define FLOATS_PER_CACHE_LINE 16

/* The locality that __builtin_prefetch() takes for the second-level cache. */
#define SECOND_LEVEL 2

#define UNROLLED _Pragma ("GCC unroll 16")

/* The last columns of a result, which fill no whole vector. */
static void
store_partly (const PvStrip *strip, Vector sums, gint64 column, gint64 at)
{
  PvEpilogue epilogue = strip->epilogue;
  gsize size = (gsize) (strip->n_columns - column) * sizeof (float);
  float bias[LANES] = { 0 };
  float addend[LANES] = { 0 };
  float out[LANES];

  if (epilogue.bias)
    epilogue.bias = memcpy (bias, epilogue.bias + column, size);
  if (epilogue.addend)
    epilogue.addend = memcpy (addend, epilogue.addend + at, size);
  store_finished (&epilogue, sums, 0, out, 0);
  memcpy (strip->data + at, out, size);
}

/* The part of the next panel that is yet to be fetched. */
typedef struct
{
  const float *at;
  gint64 step;
} Lookahead;

/* @n_rows and @n_vectors are constants, so that the loops over them vanish. */
static inline __attribute__ ((always_inline)) void
multiply_tile (const PvRowBlock *block, gint64 first_row, const float *panel, const PvStrip *strip,
               Lookahead *lookahead, int n_rows, int n_vectors)
{
  const float *rows = block->data + first_row * block->leading;
  Vector sums[TILE_ROWS][TILE_VECTORS] = { 0 };

  /* If this is unrolled too, the compiler runs out of registers. */
  for (gint64 k = 0; k < block->n_columns; k++, panel += PANEL)
    {
      __builtin_prefetch (lookahead->at, 0, SECOND_LEVEL);
      lookahead->at += lookahead->step;
      UNROLLED for (int row = 0; row < n_rows; row++)
      {
        UNROLLED for (int i = 0; i < n_vectors; i++)
        {
          sums[row][i] += rows[row * block->leading + k] * load (panel + (gint64) i * LANES);
        }
      }
    }

  UNROLLED for (int row = 0; row < n_rows; row++)
  {
    UNROLLED for (int i = 0; i < n_vectors; i++)
    {
      gint64 column = (gint64) i * LANES;
      gint64 at = (first_row + row) * strip->leading + column;

      if (G_LIKELY (column + LANES <= strip->n_columns))
        store_finished (&strip->epilogue, sums[row][i], column, strip->data, at);
      else
        store_partly (strip, sums[row][i], column, at);
    }
  }
}

#define CASE_ROWS(n_rows)                                                                     \
  case n_rows:                                                                                \
    multiply_tile (block, row, panel, strip, &lookahead, MIN (n_rows, TILE_ROWS), n_vectors); \
    break;

/* The rows are dealt out evenly, since a tile of one or two has too few sums to keep the processor busy. */
static inline __attribute__ ((always_inline)) void
multiply_tiles (const PvRowBlock *block, const float *panel, const PvStrip *strip, int n_vectors)
{
  gint64 n_tiles = count_parts (block->n_rows, TILE_ROWS);
  gint64 height = block->n_rows / n_tiles;
  gint64 n_taller = block->n_rows % n_tiles;
  Lookahead lookahead = { .at = panel + block->n_columns * PANEL,
                          .step = MIN (count_parts (PANEL, n_tiles), FLOATS_PER_CACHE_LINE) };

  G_STATIC_ASSERT (TILE_ROWS <= 8);
  for (gint64 tile = 0; tile < n_tiles; tile++)
    {
      gint64 row = tile * height + MIN (tile, n_taller);

      switch (MIN (height + (tile < n_taller), TILE_ROWS))
        {
          CASE_ROWS (1)
          CASE_ROWS (2)
          CASE_ROWS (3)
          CASE_ROWS (4)
          CASE_ROWS (5)
          CASE_ROWS (6)
          CASE_ROWS (7)
          CASE_ROWS (8)
        default:
          break;
        }
    }
}

/* The copies tell the compiler that storing a result changes neither. */
void
PACKED (pv_multiply_panel) (const PvRowBlock *block, const float *panel, const PvStrip *strip)
{
  PvRowBlock own_block = *block;
  PvStrip own_strip = *strip;

  if (strip->n_columns > LANES)
    multiply_tiles (&own_block, panel, &own_strip, TILE_VECTORS);
  else
    multiply_tiles (&own_block, panel, &own_strip, 1);
}

void
PACKED (pv_pack_panel) (const PvRowBlock *matrix, gboolean is_transposed, gint64 left, float *panel)
{
  gint64 width = MIN (matrix->n_columns - left, PANEL);
  gint64 row_step = is_transposed ? 1 : matrix->leading;
  gint64 column_step = is_transposed ? matrix->leading : 1;
  const float *from = matrix->data + left * column_step;

  if (width < PANEL)
    memset (panel, 0, (gsize) (matrix->n_rows * PANEL) * sizeof (float));
  for (gint64 row = 0; row < matrix->n_rows; row++, from += row_step, panel += PANEL)
    if (column_step == 1 && width == PANEL)
      memcpy (panel, from, PANEL * sizeof (float));
    else
      for (gint64 column = 0; column < width; column++)
        panel[column] = from[column * column_step];
}
