#include "kernels/cpu/typed/pv-typed.h"

/* The most columns that are reduced side by side. */
#define TILE 256

/* A single row of LONG_ROW elements or more is shared out in N_PARTS parts. */
#define LONG_ROW (1 << 16)
#define N_PARTS 64

/* Floats are added up as doubles, so that a long sum loses nothing and its order hardly matters. */
#if IS_FLOAT
typedef double Wide;
#else
typedef T Wide;
#endif

static inline Wide
get_start (PvReducer reducer)
{
  switch (reducer)
    {
    case PV_REDUCER_MAX:
    case PV_REDUCER_ARG_MAX:
      return (Wide) LOWEST;
    case PV_REDUCER_MIN:
    case PV_REDUCER_ARG_MIN:
      return (Wide) HIGHEST;
    case PV_REDUCER_PRODUCT:
      return 1;
    case PV_REDUCER_SUM:
    case PV_REDUCER_MEAN:
      break;
    }
  return 0;
}

/* Folds @n_rows rows, @stride apart, into @n running results. */
static inline void
fold_rows (PvReducer reducer, const T x[], gint64 n_rows, gint64 stride, gint64 n, Wide results[])
{
  for (gint64 row = 0; row < n_rows; row++, x += stride)
    if (reducer == PV_REDUCER_MAX)
      for (gint64 i = 0; i < n; i++)
        results[i] = (Wide) pv_larger ((T) results[i], x[i]);
    else if (reducer == PV_REDUCER_MIN)
      for (gint64 i = 0; i < n; i++)
        results[i] = (Wide) pv_smaller ((T) results[i], x[i]);
    else if (reducer == PV_REDUCER_PRODUCT)
      for (gint64 i = 0; i < n; i++)
        results[i] *= (Wide) x[i];
    else
      for (gint64 i = 0; i < n; i++)
        results[i] += (Wide) x[i];
}

static inline Wide
fold_row (PvReducer reducer, const T x[], gint64 n)
{
  Wide result = get_start (reducer);
  T high = LOWEST;
  T low = HIGHEST;
  int has_nan = FALSE;

  if (reducer == PV_REDUCER_PRODUCT)
    fold_rows (reducer, x, n, 1, 1, &result);
  else if (reducer == PV_REDUCER_SUM || reducer == PV_REDUCER_MEAN)
    {
#pragma omp simd reduction(+ : result)
      for (gint64 i = 0; i < n; i++)
        result += (Wide) x[i];
    }
  else
    {
#pragma omp simd reduction(max : high) reduction(min : low) reduction(| : has_nan)
      for (gint64 i = 0; i < n; i++)
        {
          high = MAX (high, x[i]);
          low = MIN (low, x[i]);
          has_nan |= IS_NAN (x[i]);
        }
      result = (Wide) (reducer == PV_REDUCER_MAX ? high : low);
      if (has_nan)
        fold_rows (reducer, x, n, 1, 1, &result);
    }
  return result;
}

static inline T
finish (const PvReduce *p, Wide result)
{
  if (p->reducer == PV_REDUCER_MEAN)
    return (T) (result / (Wide) p->length);
  return (T) result;
}

/* The first of the elements that are folded into element @at of the output. */
static inline const T *
find_column (const PvLaunch *launch, gint64 at)
{
  const PvReduce *p = &launch->primitive->reduce;
  const T *in = PV_IN (launch, 0);

  return in + at / p->inner * p->length * p->inner + at % p->inner;
}

PV_VECTORISED static gboolean
reduce_rows (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvReduce *p = &launch->primitive->reduce;
  const T *in = PV_IN (launch, 0);
  T *out = PV_OUT (launch);

  for (gint64 row = start; row < end; row++)
    out[row] = finish (p, fold_row (p->reducer, in + row * p->length, p->length));
  return TRUE;
}

PV_VECTORISED static gboolean
reduce_columns (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvReduce *p = &launch->primitive->reduce;
  T *out = PV_OUT (launch);
  Wide results[TILE];

  while (start < end)
    {
      gint64 n_adjacent = MIN (end - start, p->inner - start % p->inner);
      gint64 n = MIN (n_adjacent, TILE);

      for (gint64 i = 0; i < n; i++)
        results[i] = get_start (p->reducer);
      fold_rows (p->reducer, find_column (launch, start), p->length, p->inner, n, results);
      for (gint64 i = 0; i < n; i++)
        out[start + i] = finish (p, results[i]);
      start += n;
    }
  return TRUE;
}

static gboolean
find_positions (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvReduce *p = &launch->primitive->reduce;
  gboolean wants_max = p->reducer == PV_REDUCER_ARG_MAX;

  for (gint64 at = start; at < end; at++)
    {
      const T *x = find_column (launch, at);
      T best = wants_max ? LOWEST : HIGHEST;
      gint64 position = 0;

      for (gint64 i = 0; i < p->length; i++)
        if (wants_max ? x[i * p->inner] > best : x[i * p->inner] < best)
          {
            best = x[i * p->inner];
            position = i;
          }
      ((gint64 *) PV_OUT (launch))[at] = position;
    }
  return TRUE;
}

PV_VECTORISED static gboolean
reduce_parts (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer results)
{
  const PvReduce *p = &launch->primitive->reduce;
  const T *in = PV_IN (launch, 0);
  Wide *parts = (Wide *) results;

  for (gint64 part = start; part < end; part++)
    {
      gint64 first = p->length * part / N_PARTS;
      gint64 next = p->length * (part + 1) / N_PARTS;

      parts[part] = fold_row (p->reducer, in + first, next - first);
    }
  return TRUE;
}

static void
reduce_long_row (const PvLaunch *launch)
{
  const PvReduce *p = &launch->primitive->reduce;
  Wide parts[N_PARTS] = { 0 };
  Wide result = get_start (p->reducer);

  pv_cpu_share (launch, N_PARTS, p->length / N_PARTS, reduce_parts, parts);
  for (int i = 0; i < N_PARTS; i++)
    if (p->reducer == PV_REDUCER_SUM || p->reducer == PV_REDUCER_MEAN)
      result += parts[i];
    else
      fold_rows (p->reducer, &(T){ (T) parts[i] }, 1, 1, 1, &result);
  *(T *) PV_OUT (launch) = finish (p, result);
}

void
TYPED (pv_reduce) (const PvLaunch *launch)
{
  const PvReduce *p = &launch->primitive->reduce;

  if (pv_reducer_gives_position (p->reducer))
    pv_cpu_share (launch, launch->primitive->count, p->length, find_positions, NULL);
  else if (launch->primitive->count == 1 && p->length >= LONG_ROW)
    reduce_long_row (launch);
  else if (p->inner == 1)
    pv_cpu_share (launch, launch->primitive->count, p->length, reduce_rows, NULL);
  else
    pv_cpu_share_columns (launch, launch->primitive->count, p->length, reduce_columns);
}

gboolean
TYPED (pv_scan) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvScan *scan = &launch->primitive->scan;
  const PvReduce *p = &scan->reduce;
  const T *in = PV_IN (launch, 0);
  T *out = PV_OUT (launch);

  for (gint64 line = start; line < end; line++)
    {
      gint64 first = line / p->inner * p->length * p->inner + line % p->inner;
      T result = (T) get_start (p->reducer);

      for (gint64 k = 0; k < p->length; k++)
        {
          gint64 at = first + (scan->is_reversed ? p->length - 1 - k : k) * p->inner;
          T next = p->reducer == PV_REDUCER_PRODUCT ? result * in[at] : result + in[at];

          out[at] = scan->is_exclusive ? result : next;
          result = next;
        }
    }
  return TRUE;
}
