/* Pools, and the convolutions that oneDNN does not do. The inner loops run along the channels. */
#include "kernels/cpu/typed/pv-typed.h"

/* The taps of one position that lie within the image. */
typedef struct
{
  gint64 origin; /* where tap 0 would be */
  gint64 first;
  gint64 end;
} Taps;

/* The number of taps that lie less than @distance beyond tap 0, if the window were endless. */
static inline gint64
count_taps_within (const PvWindowAxis *axis, gint64 distance)
{
  return (MAX (distance, 0) + axis->dilation - 1) / axis->dilation;
}

static inline Taps
find_taps (const PvWindowAxis *axis, gint64 position)
{
  gint64 origin = position * axis->stride - axis->padding;
  gint64 end = count_taps_within (axis, axis->in - origin);

  return (Taps){ .origin = origin, .first = count_taps_within (axis, -origin), .end = MIN (end, axis->taps) };
}

/* The part of an image that the window of one output pixel covers. */
typedef struct
{
  const T *image;
  Taps rows;
  Taps columns;
} Patch;

static inline Patch
find_patch (const PvLaunch *launch, const PvWindowing *w, gint64 pixel)
{
  const T *images = PV_IN (launch, 0);
  gint64 image_size = w->rows.in * w->columns.in * w->channels;
  gint64 line = pixel / w->columns.out;

  return (Patch){ .image = images + line / w->rows.out * image_size,
                  .rows = find_taps (&w->rows, line % w->rows.out),
                  .columns = find_taps (&w->columns, pixel % w->columns.out) };
}

static inline const T *
get_pixel (const Patch *patch, const PvWindowing *w, gint64 row_tap, gint64 column_tap)
{
  gint64 row = patch->rows.origin + row_tap * w->rows.dilation;
  gint64 column = patch->columns.origin + column_tap * w->columns.dilation;

  return &patch->image[(row * w->columns.in + column) * w->channels];
}

static inline void
pool_pixel (const PvPool *p, const Patch *patch, T *restrict out)
{
  gint64 n = p->window.channels;
  gint64 n_taps = 0;

  for (gint64 row = patch->rows.first; row < patch->rows.end; row++)
    for (gint64 column = patch->columns.first; column < patch->columns.end; column++)
      {
        const T *restrict x = get_pixel (patch, &p->window, row, column);

        if (n_taps++ == 0)
          memcpy (out, x, (gsize) n * sizeof (T));
        else if (p->reducer == PV_REDUCER_MAX)
          for (gint64 i = 0; i < n; i++)
            out[i] = pv_larger (out[i], x[i]);
        else
          for (gint64 i = 0; i < n; i++)
            out[i] += x[i];
      }

  if (n_taps == 0)
    for (gint64 i = 0; i < n; i++)
      out[i] = p->reducer == PV_REDUCER_MAX ? LOWEST : 0;
  else if (p->reducer == PV_REDUCER_MEAN)
    for (gint64 i = 0; i < n; i++)
      out[i] /= (T) n_taps;
}

PV_VECTORISED gboolean
TYPED (pv_pool) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvPool *p = &launch->primitive->pool;

  for (gint64 pixel = start; pixel < end; pixel++)
    {
      Patch patch = find_patch (launch, &p->window, pixel);

      pool_pixel (p, &patch, (T *) PV_OUT (launch) + pixel * p->window.channels);
    }
  return TRUE;
}

/* Adds what one pixel gives under one tap of the filter. */
static inline void
add_tap (const PvConv *p, const T *restrict x, const T *restrict weights, T *restrict out)
{
  gint64 depth = p->window.channels / p->groups;
  gint64 width = p->out_channels / p->groups;

  if (depth == 1 && width == 1)
    for (gint64 i = 0; i < p->groups; i++)
      out[i] += x[i] * weights[i];
  else
    for (gint64 group = 0; group < p->groups; group++)
      for (gint64 k = 0; k < depth; k++)
        for (gint64 i = group * width; i < (group + 1) * width; i++)
          out[i] += x[group * depth + k] * weights[k * p->out_channels + i];
}

PV_VECTORISED gboolean
TYPED (pv_convolve) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvConv *p = &launch->primitive->conv;
  gint64 tap_size = p->window.channels / p->groups * p->out_channels;

  for (gint64 pixel = start; pixel < end; pixel++)
    {
      Patch patch = find_patch (launch, &p->window, pixel);
      T *out = (T *) PV_OUT (launch) + pixel * p->out_channels;

      memset (out, 0, (gsize) p->out_channels * sizeof (T));
      for (gint64 row = patch.rows.first; row < patch.rows.end; row++)
        for (gint64 column = patch.columns.first; column < patch.columns.end; column++)
          add_tap (p, get_pixel (&patch, &p->window, row, column),
                   (const T *) PV_IN (launch, 1) + (row * p->window.columns.taps + column) * tap_size, out);
    }
  return TRUE;
}
