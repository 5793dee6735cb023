/* Elementwise chains. Each link is a vector loop over a tile that stays in the first-level cache. */
#include "kernels/cpu/typed/pv-typed.h"

#define TILE 1024
#define CACHE_LINE 64

/* The second argument of an op, by its arity. */
#define SECOND_OF_1 slope
#define SECOND_OF_2 y[i]

#define CASE_LOOP(ID, name, arity, types, failure, folds, expression) \
  case PV_SCALAR_##ID:                                                \
    _Pragma ("omp simd") for (gint64 i = 0; i < n; i++) out[i] =      \
        (T) pv_compute_##ID (x[i], SECOND_OF_##arity);                \
    break;

/* Only a binary op reads @y. @out may be an input, but never overlaps one in part. */
PV_VECTORISED static void
apply (const PvChainLink *link, gint64 n, const T x[], const T y[], T out[])
{
  T slope = (T) link->slope;

  switch (link->op)
    {
      PV_SCALAR_OPS (CASE_LOOP)
    }
}

static inline gboolean
has_results (const PvPrimitive *p, PvScalarOp op, gint64 n, const T y[])
{
  if (IS_FLOAT || !pv_scalar_op_can_fail (op, p->dtype))
    return TRUE;
  for (gint64 i = 0; i < n; i++)
    /* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): read_broadcast() has filled all n */
    if (!pv_scalar_has_result (op, y[i]))
      return FALSE;
  return TRUE;
}

/* Fills @scratch with the @n elements that the output reads from @start on, all in one period, whose own are
 * @data. */
static inline void
repeat_elements (const T data[], PvBroadcast broadcast, gint64 start, gint64 n, T scratch[])
{
  gint64 inner = broadcast.length == 1 ? G_MAXINT64 : broadcast.inner;
  gint64 at = start / inner % broadcast.length;
  gint64 run;

  for (gint64 done = 0, left = inner - start % inner; done < n; done += run, left = inner)
    {
      if (inner == 1)
        {
          run = MIN (broadcast.length - at, n - done);
          memcpy (&scratch[done], &data[at], (gsize) run * sizeof (T));
          at = 0;
        }
      else
        {
          T value = data[at];

          run = MIN (left, n - done);
          for (gint64 i = 0; i < run; i++)
            scratch[done + i] = value;
          at = at + 1 == broadcast.length ? 0 : at + 1;
        }
    }
}

/* The @n elements of an operand that the output reads from @start on: where they lie, or else put into
 * @scratch. */
static inline const T *
read_broadcast (const T data[], PvBroadcast broadcast, gint64 start, gint64 n, T scratch[])
{
  gint64 period = broadcast.period > 0 ? broadcast.period : G_MAXINT64;

  if (broadcast.inner == 1 && start % broadcast.length + n <= broadcast.length)
    return &data[pv_broadcast_locate (broadcast, start)];

  for (gint64 at = start, run; at < start + n; at += run)
    {
      run = MIN (period - at % period, start + n - at);
      repeat_elements (&data[at / period * broadcast.length], broadcast, at, run, &scratch[at - start]);
    }
  return scratch;
}

PV_VECTORISED gboolean
TYPED (pv_run_chain) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer chain_rest)
{
  static const PvChainRest whole_map = { .link = 0, .operand = 1 };
  const PvChainRest *rest = chain_rest ? chain_rest : &whole_map;
  const PvPrimitive *p = launch->primitive;
  _Alignas(CACHE_LINE) T first[TILE];
  _Alignas(CACHE_LINE) T other[TILE];

  for (; start < end; start += TILE)
    {
      gint64 n = MIN (end - start, TILE);
      guint operand = rest->operand;
      T *out = (T *) PV_OUT (launch) + start;
      const T *so_far = chain_rest ? out : read_broadcast (PV_IN (launch, 0), p->map, start, n, first);

      for (const PvChainLink *link = &p->chain[rest->link]; link < &p->chain[p->n_links]; link++)
        {
          const T *next = so_far;
          const T *x;
          const T *y;

          if (pv_scalar_op_is_binary (link->op))
            next = read_broadcast (PV_IN (launch, operand++), link->broadcast, start, n, other);
          x = link->is_swapped ? next : so_far;
          y = link->is_swapped ? so_far : next;
          if (!has_results (p, link->op, n, y))
            return FALSE;

          /* A later link may have the output as its operand. */
          apply (link, n, x, y, link + 1 == &p->chain[p->n_links] ? out : first);
          so_far = first;
        }
    }
  return TRUE;
}

gboolean
TYPED (pv_scatter) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvGather *p = &launch->primitive->scatter.indexing;
  PvChainLink link = { .op = launch->primitive->scatter.op };

  for (gint64 n; start < end; start += n)
    {
      gint64 row = start / p->inner;
      const gint64 *indices = (const gint64 *) PV_IN (launch, 1) + row / p->outer * p->n_indices;
      const T *updates = (const T *) PV_IN (launch, 2) + row * p->n_indices * p->inner + start % p->inner;
      T *out = (T *) PV_OUT (launch) + row * p->length * p->inner + start % p->inner;

      n = MIN (end - start, p->inner - start % p->inner);
      for (gint64 k = 0; k < p->n_indices; k++)
        if (indices[k] >= 0)
          apply (&link, n, out + indices[k] * p->inner, updates + k * p->inner, out + indices[k] * p->inner);
    }
  return TRUE;
}
