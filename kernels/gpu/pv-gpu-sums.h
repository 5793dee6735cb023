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

/* Where an output pixel's window starts, and which of its taps lie within the image. */
typedef struct
{
  gint64 origin;
  gint64 first;
  gint64 end;
} Taps;

PV_INLINE Taps
find_taps (PV_CONSTANT PvWindowAxis *axis, gint64 position)
{
  Taps taps;

  taps.origin = position * axis->stride - axis->padding;
  taps.first = taps.origin < 0 ? (axis->dilation - 1 - taps.origin) / axis->dilation : 0;
  taps.end = axis->taps;
  if (taps.origin + (axis->taps - 1) * axis->dilation >= axis->in)
    taps.end = taps.origin < axis->in ? (axis->in - taps.origin + axis->dilation - 1) / axis->dilation : 0;
  return taps;
}

typedef struct
{
  gint64 image;
  Taps rows;
  Taps columns;
} Patch;

PV_INLINE Patch
find_patch (PV_CONSTANT PvWindowing *w, gint64 pixel)
{
  gint64 line = pixel / w->columns.out;
  Patch patch;

  patch.image = line / w->rows.out;
  patch.rows = find_taps (&w->rows, line - patch.image * w->rows.out);
  patch.columns = find_taps (&w->columns, pixel - line * w->columns.out);
  return patch;
}

/* The index of the first channel under a tap. */
PV_INLINE gint64
locate_tap (PV_CONSTANT PvWindowing *w, const Patch *patch, gint64 row, gint64 column)
{
  gint64 y = patch->rows.origin + row * w->rows.dilation;
  gint64 x = patch->columns.origin + column * w->columns.dilation;

  return ((patch->image * w->rows.in + y) * w->columns.in + x) * w->channels;
}

PV_KERNEL (pool)
{
  PV_CONSTANT PvPool *p = &args->p.pool;
  Patch patch = find_patch (&p->window, i / p->window.channels);
  gint64 channel = i % p->window.channels;
  gint64 n_taps = 0;
  T result = get_start (p->reducer);

  for (gint64 row = patch.rows.first; row < patch.rows.end; row++)
    for (gint64 column = patch.columns.first; column < patch.columns.end; column++, n_taps++)
      result = fold (p->reducer, result, IN (T, 0)[locate_tap (&p->window, &patch, row, column) + channel]);
  OUT (T)[i] = p->reducer == PV_REDUCER_MEAN && n_taps > 0 ? result / (T) n_taps : result;
}

/* For groups and integers, where a library's GEMM does not serve. */
PV_KERNEL (convolve)
{
  PV_CONSTANT PvConv *p = &args->p.conv;
  Patch patch = find_patch (&p->window, i / p->out_channels);
  gint64 channel = i % p->out_channels;
  gint64 depth = p->window.channels / p->groups;
  gint64 first = channel / (p->out_channels / p->groups) * depth;
  T sum = 0;

  for (gint64 row = patch.rows.first; row < patch.rows.end; row++)
    for (gint64 column = patch.columns.first; column < patch.columns.end; column++)
      {
        PV_GLOBAL const T *x = IN (T, 0) + locate_tap (&p->window, &patch, row, column) + first;
        PV_GLOBAL const T *weights =
            IN (T, 1) + (row * p->window.columns.taps + column) * depth * p->out_channels + channel;

        for (gint64 k = 0; k < depth; k++)
          sum += x[k] * weights[k * p->out_channels];
      }
  OUT (T)[i] = sum;
}

/* Gives each pixel a row of all that its window covers, which makes the convolution a product of matrices. */
PV_KERNEL (unfold)
{
  PV_CONSTANT PvWindowing *w = &args->p.conv.window;
  gint64 slot = i / w->channels;
  gint64 line = slot / w->columns.taps;
  gint64 pixel = line / w->rows.taps;
  gint64 row = line - pixel * w->rows.taps;
  gint64 column = slot - line * w->columns.taps;
  Patch patch = find_patch (w, args->first_pixel + pixel);

  if (row >= patch.rows.first && row < patch.rows.end && column >= patch.columns.first
      && column < patch.columns.end)
    OUT (T)[i] = IN (T, 0)[locate_tap (w, &patch, row, column) + i - slot * w->channels];
  else
    OUT (T)[i] = 0;
}

/* For integers, which no BLAS has. */
PV_KERNEL (multiply)
{
  PV_CONSTANT PvGemm *g = &args->p.gemm;
  gint64 column = i % g->n;
  gint64 row = i / g->n % g->m;
  gint64 product = i / g->n / g->m;
  gint64 a_row_step = g->transpose_a ? 1 : g->k;
  gint64 a_column_step = g->transpose_a ? g->m : 1;
  gint64 b_row_step = g->transpose_b ? 1 : g->n;
  gint64 b_column_step = g->transpose_b ? g->k : 1;
  PV_GLOBAL const T *a = IN (T, 0) + product * g->stride_a + row * a_row_step;
  PV_GLOBAL const T *b = IN (T, 1) + product * g->stride_b + column * b_column_step;
  T sum = 0;

  for (gint64 k = 0; k < g->k; k++)
    sum += a[k * a_column_step] * b[k * b_row_step];
  OUT (T)[i] = sum;
}
