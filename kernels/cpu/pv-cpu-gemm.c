/* OpenBLAS does each tile of a product on one thread, and the tiles are shared out among ours. */
#include <cblas.h>
#include <string.h>

#include "kernels/cpu/pv-cpu.h"
#include "kernels/pv-gemm.h"

/* In multiplications: the least that is worth a core of its own, and the most between two looks at whether
 * the launch has been stopped. */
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

/* @m rows and @n columns of one product, and the offsets at which they start in each buffer. */
typedef struct
{
  gint64 a;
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
  gint64 n_products = g->n_groups * g->batch;
  gint64 wanted = (n_threads + n_products - 1) / n_products;
  gint64 factor = 2;

  /* Cuts by each prime factor of the number of tiles wanted, smallest first. */
  while (wanted > 1 && get_tile_work (g, tiling) >= 2 * SMALLEST_TILE)
    {
      while (wanted % factor != 0)
        factor++;
      cut_longer_side (g, &tiling, factor);
      wanted /= factor;
    }
  while (get_tile_work (g, tiling) > LARGEST_TILE && cut_longer_side (g, &tiling, 2))
    continue;
  return tiling;
}

static gint64
find_cut (gint64 length, gint64 part, gint64 n_parts)
{
  if (part == n_parts)
    return length;
  return length * part / n_parts / GRAIN * GRAIN;
}

static Tile
find_tile (const PvGemm *g, const Tiling *tiling, gint64 index)
{
  gint64 across = index % tiling->across;
  gint64 down = index / tiling->across % tiling->down;
  gint64 product = index / tiling->across / tiling->down;
  gint64 top = find_cut (g->m, down, tiling->down);
  gint64 left = find_cut (g->n, across, tiling->across);
  gint64 row_step = g->transpose_a ? 1 : g->a.leading;
  gint64 column_step = g->transpose_b ? g->b.leading : 1;

  return (Tile){ .a = pv_matrices_locate (g->a, g->batch, product) + top * row_step,
                 .b = pv_matrices_locate (g->b, g->batch, product) + left * column_step,
                 .out = pv_matrices_locate (g->out, g->batch, product) + top * g->out.leading + left,
                 .m = (int) (find_cut (g->m, down + 1, tiling->down) - top),
                 .n = (int) (find_cut (g->n, across + 1, tiling->across) - left) };
}

static enum CBLAS_TRANSPOSE
get_transpose (gboolean is_transposed)
{
  return is_transposed ? CblasTrans : CblasNoTrans;
}

/* A single row gains nothing from packing, which would read the matrix twice. The output is cleared first,
 * because some versions scale it by 0 and so keep a stale NaN. */
#define DEFINE_BLAS_TILE(name, Type, gemm, gemv)                                                             \
  static void name (const PvGemm *g, Tile t, gconstpointer all_a, gconstpointer all_b, gpointer all_out)     \
  {                                                                                                          \
    const Type *a = (const Type *) all_a + t.a;                                                              \
    const Type *b = (const Type *) all_b + t.b;                                                              \
    Type *out = (Type *) all_out + t.out;                                                                    \
    int k = (int) g->k;                                                                                      \
    int lda = (int) g->a.leading;                                                                            \
    int ldb = (int) g->b.leading;                                                                            \
                                                                                                             \
    if (g->m > 1)                                                                                            \
      {                                                                                                      \
        gemm (CblasRowMajor, get_transpose (g->transpose_a), get_transpose (g->transpose_b), t.m, t.n, k, 1, \
              a, lda, b, ldb, 0, out, (int) g->out.leading);                                                 \
        return;                                                                                              \
      }                                                                                                      \
                                                                                                             \
    memset (out, 0, (gsize) t.n * sizeof (Type));                                                            \
    if (g->transpose_b)                                                                                      \
      gemv (CblasRowMajor, CblasNoTrans, t.n, k, 1, b, ldb, a, g->transpose_a ? lda : 1, 1, out, 1);         \
    else                                                                                                     \
      gemv (CblasRowMajor, CblasTrans, k, t.n, 1, b, ldb, a, g->transpose_a ? lda : 1, 1, out, 1);           \
  }

/* BLAS has no integers. Unsigned arithmetic wraps round, as TensorFlow's does. */
#define DEFINE_INTEGER_TILE(name, Type)                                                              \
  PV_VECTORISED static void name (const PvGemm *g, Tile t, gconstpointer all_a, gconstpointer all_b, \
                                  gpointer all_out)                                                  \
  {                                                                                                  \
    const Type *a = (const Type *) all_a + t.a;                                                      \
    const Type *b = (const Type *) all_b + t.b;                                                      \
    Type *out = (Type *) all_out + t.out;                                                            \
                                                                                                     \
    for (gint64 row = 0; row < t.m; row++)                                                           \
      {                                                                                              \
        Type *sums = out + row * g->out.leading;                                                     \
                                                                                                     \
        memset (sums, 0, (gsize) t.n * sizeof (Type));                                               \
        for (gint64 i = 0; i < g->k; i++)                                                            \
          {                                                                                          \
            Type factor = g->transpose_a ? a[i * g->a.leading + row] : a[row * g->a.leading + i];    \
                                                                                                     \
            if (g->transpose_b)                                                                      \
              for (gint64 column = 0; column < t.n; column++)                                        \
                sums[column] += factor * b[column * g->b.leading + i];                               \
            else                                                                                     \
              for (gint64 column = 0; column < t.n; column++)                                        \
                sums[column] += factor * b[i * g->b.leading + column];                               \
          }                                                                                          \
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
      pv_cpu_finish_block (launch, &PV_WHOLE_CHAIN, tile.out, tile.m, tile.n, p->gemm.out.leading);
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
  PvRangeFunc func = multiply_tiles;
  int n_threads = pv_cpu_count_threads ();
  Tiling tiling;
  gint64 cost;

  if (!multipliers[launch->primitive->dtype])
    return pv_fail_for_type (launch->primitive->dtype, error);
  if (!pv_gemm_sides_fit_int (g))
    return pv_fail (error, PV_ERROR_UNSUPPORTED, _ ("a matrix has a side of 2^31 or more"));

  if (pv_dtype_is_float (launch->primitive->dtype))
    {
      func = multiply_tiles_in_turn;
      n_threads = MIN (n_threads, pv_openblas_get_max_callers ());
    }
  tiling = choose_tiling (g, n_threads);
  cost = (gint64) (get_tile_work (g, tiling) / PV_MULTIPLICATIONS_PER_ELEMENT);
  return pv_cpu_share (launch, g->n_groups * g->batch * tiling.down * tiling.across, cost, func, &tiling);
}
