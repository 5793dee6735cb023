/* OpenBLAS does each tile of a product on one thread, and the tiles are shared out among ours. */
#include <cblas.h>
#include <string.h>

#include "kernels/cpu/pv-cpu.h"

/* In multiplications: the least that is worth a core of its own, and the most between looks at the flag. */
#define SMALLEST_TILE 0x1p17
#define LARGEST_TILE 0x1p31

/* Tiles start on whole vectors. */
#define GRAIN 16

/* How many tiles each product is cut into. */
typedef struct
{
  gint64 down;
  gint64 across;
} Tiling;

typedef struct
{
  gint64 a; /* offsets */
  gint64 b;
  gint64 out;
  int m;
  int n;
} Tile;

static double
get_tile_work (const PvGemm *g, Tiling tiling)
{
  return (double) g->m / (double) tiling.down * (double) g->n / (double) tiling.across * (double) g->k;
}

/* Each tile packs its share of both operands, which is least when it is square. */
static gboolean
cut_longer_side (const PvGemm *g, Tiling *tiling, gint64 n_parts)
{
  gint64 height = g->m / tiling->down;
  gint64 width = g->n / tiling->across;

  if (MAX (height, width) < GRAIN * n_parts)
    return FALSE;
  if (height > width)
    tiling->down *= n_parts;
  else
    tiling->across *= n_parts;
  return TRUE;
}

static Tiling
choose_tiling (const PvGemm *g, int n_threads)
{
  Tiling tiling = { .down = 1, .across = 1 };
  gint64 wanted = (n_threads + g->batch - 1) / g->batch;

  for (gint64 factor = 2; wanted > 1 && get_tile_work (g, tiling) >= 2 * SMALLEST_TILE; wanted /= factor)
    {
      while (wanted % factor != 0)
        factor++;
      cut_longer_side (g, &tiling, factor);
    }
  while (get_tile_work (g, tiling) > LARGEST_TILE && cut_longer_side (g, &tiling, 2))
    continue;
  return tiling;
}

static gint64
find_cut (gint64 length, gint64 part, gint64 n_parts)
{
  return part == n_parts ? length : length * part / n_parts / GRAIN * GRAIN;
}

static Tile
find_tile (const PvGemm *g, const Tiling *tiling, gint64 index)
{
  gint64 across = index % tiling->across;
  gint64 down = index / tiling->across % tiling->down;
  gint64 product = index / tiling->across / tiling->down;
  gint64 top = find_cut (g->m, down, tiling->down);
  gint64 left = find_cut (g->n, across, tiling->across);

  return (Tile){ .a = product * g->stride_a + top * (g->transpose_a ? 1 : g->k),
                 .b = product * g->stride_b + left * (g->transpose_b ? g->k : 1),
                 .out = (product * g->m + top) * g->n + left,
                 .m = (int) (find_cut (g->m, down + 1, tiling->down) - top),
                 .n = (int) (find_cut (g->n, across + 1, tiling->across) - left) };
}

/* A single row gains nothing from packing, which would read the matrix twice. The output is cleared first,
 * because some versions scale it by 0 and so keep a stale NaN. */
#define DEFINE_BLAS_TILE(name, Type, gemm, gemv)                                                         \
  static void name (const PvGemm *g, Tile t, gconstpointer all_a, gconstpointer all_b, gpointer all_out) \
  {                                                                                                      \
    const Type *a = all_a;                                                                               \
    const Type *b = all_b;                                                                               \
    Type *out = all_out;                                                                                 \
    int k = (int) g->k, lda = g->transpose_a ? (int) g->m : k, ldb = g->transpose_b ? k : (int) g->n;    \
                                                                                                         \
    if (g->m > 1)                                                                                        \
      gemm (CblasRowMajor, g->transpose_a ? CblasTrans : CblasNoTrans,                                   \
            g->transpose_b ? CblasTrans : CblasNoTrans, t.m, t.n, k, 1, a + t.a, lda, b + t.b, ldb, 0,   \
            out + t.out, (int) g->n);                                                                    \
    else                                                                                                 \
      gemv (CblasRowMajor, g->transpose_b ? CblasNoTrans : CblasTrans, g->transpose_b ? t.n : k,         \
            g->transpose_b ? k : t.n, 1, b + t.b, ldb, a + t.a, 1, 1,                                    \
            memset (out + t.out, 0, (gsize) t.n * sizeof (Type)), 1);                                    \
  }

/* BLAS has no integers. Unsigned arithmetic wraps round, as TensorFlow's does. */
#define DEFINE_INTEGER_TILE(name, Type)                                                              \
  PV_VECTORISED static void name (const PvGemm *g, Tile t, gconstpointer all_a, gconstpointer all_b, \
                                  gpointer all_out)                                                  \
  {                                                                                                  \
    const Type *a = all_a;                                                                           \
    const Type *b = all_b;                                                                           \
    Type *out = all_out;                                                                             \
                                                                                                     \
    for (gint64 row = 0; row < t.m; row++)                                                           \
      {                                                                                              \
        Type *sums = memset (out + t.out + row * g->n, 0, (gsize) t.n * sizeof (Type));              \
                                                                                                     \
        for (gint64 i = 0; i < g->k; i++)                                                            \
          for (gint64 column = 0; column < t.n; column++)                                            \
            sums[column] += a[t.a + (g->transpose_a ? i * g->m + row : row * g->k + i)]              \
                            * b[t.b + (g->transpose_b ? column * g->k + i : i * g->n + column)];     \
      }                                                                                              \
  }

DEFINE_BLAS_TILE (multiply_float32, float, cblas_sgemm, cblas_sgemv)
DEFINE_BLAS_TILE (multiply_float64, double, cblas_dgemm, cblas_dgemv)
DEFINE_INTEGER_TILE (multiply_int32, guint32)
DEFINE_INTEGER_TILE (multiply_int64, guint64)

typedef void (*MultiplyFunc) (const PvGemm *g, Tile tile, gconstpointer a, gconstpointer b, gpointer out);

/* A type that is not listed is refused. */
static const MultiplyFunc multipliers[PV_N_DTYPES] = {
  [PV_DTYPE_FLOAT32] = multiply_float32,
  [PV_DTYPE_FLOAT64] = multiply_float64,
  [PV_DTYPE_INT32] = multiply_int32,
  [PV_DTYPE_INT64] = multiply_int64,
};

static void
finish_tile (const PvLaunch *launch, Tile tile)
{
  PvRangeFunc finish = pv_cpu_get_loops (launch->primitive->dtype)->run_chain;
  gint64 n = launch->primitive->gemm.n;
  gint64 n_rows = tile.n == n ? tile.m : 1;

  for (gint64 row = 0; row < tile.m; row += n_rows)
    finish (launch, tile.out + row * n, tile.out + row * n + n_rows * tile.n,
            &(PvChainRest){ .link = 0, .operand = 2 });
}

static gboolean
multiply_tiles (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer tiling)
{
  const PvPrimitive *p = launch->primitive;
  MultiplyFunc multiply = multipliers[p->dtype];
  gconstpointer a = PV_IN (launch, 0);
  gconstpointer b = PV_IN (launch, 1);

  for (gint64 i = start; i < end; i++)
    {
      Tile tile = find_tile (&p->gemm, tiling, i);

      multiply (&p->gemm, tile, a, b, PV_OUT (launch));
      if (p->n_links > 0)
        finish_tile (launch, tile);
    }
  return TRUE;
}

static gboolean
multiply_tiles_in_turn (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer tiling)
{
  pv_openblas_enter ();
  multiply_tiles (launch, start, end, tiling);
  pv_openblas_leave ();
  return TRUE;
}

gboolean
pv_cpu_gemm (const PvLaunch *launch, GError **error)
{
  const PvGemm *g = &launch->primitive->gemm;
  gboolean needs_blas = pv_dtype_is_float (launch->primitive->dtype);
  int n_threads = pv_cpu_count_threads ();
  Tiling tiling = choose_tiling (g, needs_blas ? MIN (n_threads, pv_openblas_get_max_callers ()) : n_threads);

  if (!multipliers[launch->primitive->dtype])
    return pv_fail_for_type (launch->primitive->dtype, error);
  if (MAX (g->m, MAX (g->n, g->k)) > G_MAXINT)
    return pv_fail (error, PV_ERROR_UNSUPPORTED, _ ("a matrix has a side of 2^31 or more"));
  return pv_cpu_share (launch, g->batch * tiling.down * tiling.across,
                       (gint64) (get_tile_work (g, tiling) / 4),
                       needs_blas ? multiply_tiles_in_turn : multiply_tiles, &tiling);
}
