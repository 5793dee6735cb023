/* The kernels in which each element of the output comes from many; see pv-gpu-kernels.h. */
#pragma once

PV_INLINE T
get_start (PvReducer reducer)
{
  switch (reducer)
    {
    case PV_REDUCER_MAX:
    case PV_REDUCER_ARG_MAX:
      return LOWEST;
    case PV_REDUCER_MIN:
    case PV_REDUCER_ARG_MIN:
      return HIGHEST;
    case PV_REDUCER_PRODUCT:
      return 1;
    case PV_REDUCER_SUM:
    case PV_REDUCER_MEAN:
      break;
    }
  return 0;
}

PV_INLINE T
fold (PvReducer reducer, T result, T x)
{
  switch (reducer)
    {
    case PV_REDUCER_MAX:
    case PV_REDUCER_ARG_MAX:
      return pv_larger (result, x);
    case PV_REDUCER_MIN:
    case PV_REDUCER_ARG_MIN:
      return pv_smaller (result, x);
    case PV_REDUCER_PRODUCT:
      return result * x;
    case PV_REDUCER_SUM:
    case PV_REDUCER_MEAN:
      break;
    }
  return result + x;
}

/* The output is [outer, n_parts, inner]. A part takes every n-th element, so that neighbouring threads read
 * neighbouring addresses. */
PV_KERNEL (reduce)
{
  PV_CONSTANT PvReduce *p = &args->p.reduce;
  gint64 column = i % p->inner;
  gint64 part = i / p->inner % args->n_parts;
  gint64 row = i / p->inner / args->n_parts;
  PV_GLOBAL const T *x = IN (T, 0) + row * p->length * p->inner + column;
  gint64 end = args->n_candidates > 0 ? args->n_candidates : p->length;
  gint64 position = part;
  T result = get_start (p->reducer);

  if (!pv_reducer_gives_position (p->reducer))
    {
      for (gint64 k = part; k < end; k += args->n_parts)
        result = fold (p->reducer, result, x[k * p->inner]);
      OUT (T)[i] = p->reducer == PV_REDUCER_MEAN ? result / (T) args->divisor : result;
      return;
    }

  for (gint64 k = part; k < end; k += args->n_parts)
    {
      gint64 at = args->n_candidates > 0 ? IN (gint64, 1)[(row * end + k) * p->inner + column] : k;
      T value = x[at * p->inner];
      gboolean is_better = p->reducer == PV_REDUCER_ARG_MAX ? value > result : value < result;

      if (is_better || (value == result && at < position))
        {
          result = value;
          position = at;
        }
    }
  OUT (gint64)[i] = position;
}

/* A thread walks along one line. */
PV_KERNEL (scan)
{
  PV_CONSTANT PvReduce *p = &args->p.scan.reduce;
  gint64 start = i / p->inner * p->length * p->inner + i % p->inner;
  T result = get_start (p->reducer);

  for (gint64 k = 0; k < p->length; k++)
    {
      gint64 at = start + (args->p.scan.is_reversed ? p->length - 1 - k : k) * p->inner;
      T next = fold (p->reducer, result, IN (T, 0)[at]);

      OUT (T)[at] = args->p.scan.is_exclusive ? result : next;
      result = next;
    }
}

/* For integers, which no BLAS has. */
PV_KERNEL (multiply)
{
  PV_CONSTANT PvGemm *g = &args->p.gemm;
  gint64 column = i % g->n;
  gint64 row = i / g->n % g->m;
  gint64 product = i / g->n / g->m;
  gint64 a_row_step = g->transpose_a ? 1 : g->a.leading;
  gint64 a_column_step = g->transpose_a ? g->a.leading : 1;
  gint64 b_row_step = g->transpose_b ? 1 : g->b.leading;
  gint64 b_column_step = g->transpose_b ? g->b.leading : 1;
  PV_GLOBAL const T *a = IN (T, 0) + pv_matrices_locate (g->a, g->batch, product) + row * a_row_step;
  PV_GLOBAL const T *b = IN (T, 1) + pv_matrices_locate (g->b, g->batch, product) + column * b_column_step;
  T sum = 0;

  for (gint64 k = 0; k < g->k; k++)
    sum += a[k * a_column_step] * b[k * b_row_step];
  OUT (T)[pv_matrices_locate (g->out, g->batch, product) + row * g->out.leading + column] = sum;
}

/* A thread takes one row. */
PV_KERNEL (softmax)
{
  gint64 length = args->p.rows.length;
  PV_GLOBAL const T *x = IN (T, 0) + i * length;
  T highest = LOWEST;
  T sum = 0;

  for (gint64 k = 0; k < length; k++)
    highest = pv_larger (highest, x[k]);
  for (gint64 k = 0; k < length; k++)
    sum += pv_compute_EXP (x[k] - highest, 0);
  for (gint64 k = 0; k < length; k++)
    OUT (T)[i * length + k] = pv_compute_EXP (x[k] - highest, 0) * pv_compute_RECIPROCAL (sum, 0);
}

/* A thread takes one row. */
PV_KERNEL (normalise)
{
  gint64 length = args->p.rows.length;
  PV_GLOBAL const T *x = IN (T, 0) + i * length;
  T mean = 0;
  T squares = 0;
  T gain;

  for (gint64 k = 0; k < length && args->p.rows.is_centred; k++)
    mean += x[k];
  mean /= (T) length;
  for (gint64 k = 0; k < length; k++)
    squares += (x[k] - mean) * (x[k] - mean);
  gain = pv_compute_RSQRT (squares / (T) length + (T) args->p.rows.epsilon, 0);
  for (gint64 k = 0; k < length; k++)
    OUT (T)[i * length + k] = (x[k] - mean) * gain;
}
