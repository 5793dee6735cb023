/* Softmax and normalisation, a row at a time, which stays in the first-level cache. The output may be the
 * input. */
#include "kernels/cpu/typed/pv-typed.h"

/* In elements: how much is normalised before the chain is run on it. */
#define STRETCH 4096

PV_VECTORISED gboolean
TYPED (pv_softmax) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  gint64 length = launch->primitive->rows.length;

  for (gint64 row = start; row < end; row++)
    {
      const T *x = (const T *) PV_IN (launch, 0) + row * length;
      T *out = (T *) PV_OUT (launch) + row * length;
      T highest = LOWEST;
      T sum = 0;
      T gain;

      /* A NaN that this passes over still spoils the sum. */
#pragma omp simd reduction(max : highest)
      for (gint64 i = 0; i < length; i++)
        highest = MAX (highest, x[i]);

#pragma omp simd reduction(+ : sum)
      for (gint64 i = 0; i < length; i++)
        {
          out[i] = pv_compute_EXP (x[i] - highest, 0);
          sum += out[i];
        }

      gain = pv_compute_RECIPROCAL (sum, 0);
      for (gint64 i = 0; i < length; i++)
        out[i] *= gain;
    }
  return TRUE;
}

static inline void
normalise_row (const PvRowScaling *p, const T x[], T out[])
{
  gint64 length = p->length;
  T mean = 0;
  T squares = 0;
  T gain;

#pragma omp simd reduction(+ : mean)
  for (gint64 i = 0; i < length; i++)
    mean += x[i];
  mean = p->is_centred ? mean / (T) length : 0;

#pragma omp simd reduction(+ : squares)
  for (gint64 i = 0; i < length; i++)
    squares += (x[i] - mean) * (x[i] - mean);
  gain = pv_compute_RSQRT (squares / (T) length + (T) p->epsilon, 0);

#pragma omp simd
  for (gint64 i = 0; i < length; i++)
    out[i] = (x[i] - mean) * gain;
}

PV_VECTORISED gboolean
TYPED (pv_normalise) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  static const PvChainRest chain = { .link = 0, .operand = 1 };
  const PvRowScaling *p = &launch->primitive->rows;

  for (gint64 n_rows; start < end; start += n_rows)
    {
      n_rows = CLAMP (STRETCH / p->length, 1, end - start);
      for (gint64 row = start; row < start + n_rows; row++)
        normalise_row (p, (const T *) PV_IN (launch, 0) + row * p->length,
                       (T *) PV_OUT (launch) + row * p->length);
      pv_cpu_finish_block (launch, &chain, start * p->length, n_rows, p->length, p->length);
    }
  return TRUE;
}
