/* Pools, the convolutions that oneDNN does not do, and the gradients of both. The inner loops run along the
 * channels. */
#include "kernels/cpu/typed/pv-typed.h"

/* The most channels whose largest taps are looked for side by side. */
#define TILE 256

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
  gint64 image; /* the index of its first element */
  Taps rows;
  Taps columns;
} Patch;

static inline Patch
find_patch (const PvWindowing *w, gint64 pixel)
{
  gint64 image_size = w->rows.in * w->columns.in * w->channels;
  gint64 line = pixel / w->columns.out;

  return (Patch){ .image = line / w->rows.out * image_size,
                  .rows = find_taps (&w->rows, line % w->rows.out),
                  .columns = find_taps (&w->columns, pixel % w->columns.out) };
}

/* The index of the first channel under a tap. */
static inline gint64
locate_tap (const Patch *patch, const PvWindowing *w, gint64 row_tap, gint64 column_tap)
{
  gint64 row = patch->rows.origin + row_tap * w->rows.dilation;
  gint64 column = patch->columns.origin + column_tap * w->columns.dilation;

  return patch->image + (row * w->columns.in + column) * w->channels;
}

static inline void
pool_pixel (const PvPool *p, const Patch *patch, const T *images, T *restrict out)
{
  gint64 n = p->window.channels;
  gint64 n_taps = 0;

  for (gint64 row = patch->rows.first; row < patch->rows.end; row++)
    for (gint64 column = patch->columns.first; column < patch->columns.end; column++)
      {
        const T *restrict x = images + locate_tap (patch, &p->window, row, column);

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
      Patch patch = find_patch (&p->window, pixel);

      pool_pixel (p, &patch, PV_IN (launch, 0), (T *) PV_OUT (launch) + pixel * p->window.channels);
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
      Patch patch = find_patch (&p->window, pixel);
      T *out = (T *) PV_OUT (launch) + pixel * p->out_channels;

      memset (out, 0, (gsize) p->out_channels * sizeof (T));
      for (gint64 row = patch.rows.first; row < patch.rows.end; row++)
        for (gint64 column = patch.columns.first; column < patch.columns.end; column++)
          add_tap (p, (const T *) PV_IN (launch, 0) + locate_tap (&patch, &p->window, row, column),
                   (const T *) PV_IN (launch, 1) + (row * p->window.columns.taps + column) * tap_size, out);
    }
  return TRUE;
}

/* Hands the gradients of @n channels to the first of the largest elements under @patch. */
static inline void
route_to_largest (const PvWindowing *w, const Patch *patch, const T *images, const T *gradients, gint64 n,
                  T *out)
{
  T largest[TILE];
  gint32 winners[TILE];
  gint32 tap = 0;

  for (gint64 row = patch->rows.first; row < patch->rows.end; row++)
    for (gint64 column = patch->columns.first; column < patch->columns.end; column++, tap++)
      {
        const T *x = images + locate_tap (patch, w, row, column);

        if (tap == 0)
          {
            memcpy (largest, x, (gsize) n * sizeof (T));
            memset (winners, 0, (gsize) n * sizeof *winners);
          }
        for (gint64 i = 0; i < n; i++)
          {
            winners[i] = x[i] > largest[i] ? tap : winners[i];
            largest[i] = x[i] > largest[i] ? x[i] : largest[i];
          }
      }

  tap = 0;
  for (gint64 row = patch->rows.first; row < patch->rows.end; row++)
    for (gint64 column = patch->columns.first; column < patch->columns.end; column++, tap++)
      {
        T *restrict sums = out + locate_tap (patch, w, row, column);

        for (gint64 i = 0; i < n; i++)
          {
            T share = gradients[i];

            sums[i] += winners[i] == tap ? share : 0;
          }
      }
}

static inline void
spread_evenly (const PvPool *p, const Patch *patch, const T *restrict gradients, T *out)
{
  gint64 n_taps = (patch->rows.end - patch->rows.first) * (patch->columns.end - patch->columns.first);
  T divisor = p->reducer == PV_REDUCER_MEAN ? (T) n_taps : 1;

  for (gint64 row = patch->rows.first; row < patch->rows.end; row++)
    for (gint64 column = patch->columns.first; column < patch->columns.end; column++)
      {
        T *restrict sums = out + locate_tap (patch, &p->window, row, column);

        for (gint64 i = 0; i < p->window.channels; i++)
          sums[i] += gradients[i] / divisor;
      }
}

/* Returns the number of windows in an image. */
static inline gint64
clear_image (const PvLaunch *launch, const PvWindowing *w, gint64 image)
{
  gint64 size = launch->primitive->count / w->batch;

  memset ((T *) PV_OUT (launch) + image * size, 0, (gsize) size * sizeof (T));
  return w->rows.out * w->columns.out;
}

PV_VECTORISED gboolean
TYPED (pv_pool_gradient) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvPool *p = &launch->primitive->pool;
  gint64 channels = p->window.channels;
  T *out = PV_OUT (launch);

  for (gint64 image = start; image < end; image++)
    {
      gint64 n_pixels = clear_image (launch, &p->window, image);

      for (gint64 pixel = image * n_pixels; pixel < (image + 1) * n_pixels; pixel++)
        {
          const T *gradients = (const T *) PV_IN (launch, 0) + pixel * channels;
          Patch patch = find_patch (&p->window, pixel);

          if (p->reducer != PV_REDUCER_MAX)
            spread_evenly (p, &patch, gradients, out);
          else
            for (gint64 i = 0; i < channels; i += TILE)
              route_to_largest (&p->window, &patch, (const T *) PV_IN (launch, 1) + i, gradients + i,
                                MIN (channels - i, TILE), out + i);
        }
    }
  return TRUE;
}

/* Adds what one pixel of the result owes to the pixel under one tap of the filter. */
static inline void
add_tap_backwards (const PvConv *p, const T *restrict gradients, const T *restrict weights, T *restrict out)
{
  gint64 depth = p->window.channels / p->groups;
  gint64 width = p->out_channels / p->groups;

  for (gint64 group = 0; group < p->groups; group++)
    for (gint64 k = 0; k < depth; k++)
      for (gint64 i = group * width; i < (group + 1) * width; i++)
        out[group * depth + k] += gradients[i] * weights[k * p->out_channels + i];
}

gboolean
TYPED (pv_image_gradient) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvConv *p = &launch->primitive->conv;
  gint64 tap_size = p->window.channels / p->groups * p->out_channels;

  for (gint64 image = start; image < end; image++)
    {
      gint64 n_pixels = clear_image (launch, &p->window, image);

      for (gint64 pixel = image * n_pixels; pixel < (image + 1) * n_pixels; pixel++)
        {
          Patch patch = find_patch (&p->window, pixel);

          for (gint64 row = patch.rows.first; row < patch.rows.end; row++)
            for (gint64 column = patch.columns.first; column < patch.columns.end; column++)
              add_tap_backwards (p, (const T *) PV_IN (launch, 0) + pixel * p->out_channels,
                                 (const T *) PV_IN (launch, 1)
                                     + (row * p->window.columns.taps + column) * tap_size,
                                 (T *) PV_OUT (launch) + locate_tap (&patch, &p->window, row, column));
        }
    }
  return TRUE;
}

/* Adds what one pixel of the result owes to the weights of one tap. */
static inline void
add_to_weights (const PvConv *p, const T *restrict x, const T *restrict gradients, T *restrict weights)
{
  gint64 depth = p->window.channels / p->groups;
  gint64 width = p->out_channels / p->groups;

  for (gint64 group = 0; group < p->groups; group++)
    for (gint64 k = 0; k < depth; k++)
      for (gint64 i = group * width; i < (group + 1) * width; i++)
        weights[k * p->out_channels + i] += x[group * depth + k] * gradients[i];
}

gboolean
TYPED (pv_filter_gradient) (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvConv *p = &launch->primitive->conv;
  const PvWindowing *w = &p->window;
  gint64 tap_size = w->channels / p->groups * p->out_channels;

  for (gint64 tap = start; tap < end; tap++)
    {
      T *weights = memset ((T *) PV_OUT (launch) + tap * tap_size, 0, (gsize) tap_size * sizeof (T));
      gint64 row = tap / w->columns.taps;
      gint64 column = tap % w->columns.taps;

      for (gint64 pixel = 0; pixel < w->batch * w->rows.out * w->columns.out; pixel++)
        {
          Patch patch = find_patch (w, pixel);

          if (row >= patch.rows.first && row < patch.rows.end && column >= patch.columns.first
              && column < patch.columns.end)
            add_to_weights (p, (const T *) PV_IN (launch, 0) + locate_tap (&patch, w, row, column),
                            (const T *) PV_IN (launch, 1) + pixel * p->out_channels, weights);
        }
    }
  return TRUE;
}
