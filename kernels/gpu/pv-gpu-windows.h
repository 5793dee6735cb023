/* The kernels that slide a window over images; see pv-gpu-kernels.h. */
#pragma once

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
find_patch (PV_CONSTANT PvKernelArgs *args, PV_CONSTANT PvWindowing *w, gint64 pixel)
{
  Patch patch;

  patch.columns = find_taps (&w->columns, pv_take_digit (&pixel, args->radices[PV_RADIX_COLUMNS]));
  patch.rows = find_taps (&w->rows, pv_take_digit (&pixel, args->radices[PV_RADIX_ROWS]));
  patch.image = pixel;
  return patch;
}

/* Whether a tap lies within the image. */
PV_INLINE gboolean
covers (const Patch *patch, gint64 row, gint64 column)
{
  return row >= patch->rows.first && row < patch->rows.end && column >= patch->columns.first
         && column < patch->columns.end;
}

/* The index of the first channel under a tap. */
PV_INLINE gint64
locate_tap (PV_CONSTANT PvWindowing *w, const Patch *patch, gint64 row, gint64 column)
{
  gint64 y = patch->rows.origin + row * w->rows.dilation;
  gint64 x = patch->columns.origin + column * w->columns.dilation;

  return ((patch->image * w->rows.in + y) * w->columns.in + x) * w->channels;
}

/* A vector of adjacent channels. */
typedef struct
{
  gint64 first;
  int n;
} Channels;

/* Takes the channels out of the number of an @item. */
PV_INLINE Channels
take_channels (PV_CONSTANT PvKernelArgs *args, PV_CONSTANT PvWindowing *w, gint64 *item)
{
  Channels channels;

  channels.first = pv_take_digit (item, args->radices[PV_RADIX_CHANNELS]) * PV_VECTOR_LENGTH;
  channels.n = count_in_vector (channels.first, w->channels);
  return channels;
}

/* An item is a vector of one pixel's channels. */
PV_SOLO_KERNEL (pool)
{
  PV_CONSTANT PvPool *p = &args->p.pool;
  gint64 pixel = i;
  Channels channels = take_channels (args, &p->window, &pixel);
  Patch patch = find_patch (args, &p->window, pixel);
  Vector result = repeat (get_start (p->reducer));
  gint64 n_taps = 0;

  for (gint64 row = patch.rows.first; row < patch.rows.end; row++)
    for (gint64 column = patch.columns.first; column < patch.columns.end; column++, n_taps++)
      {
        Vector x =
            load (IN (T, 0) + locate_tap (&p->window, &patch, row, column) + channels.first, channels.n, 0);

        FOR_EACH_ELEMENT (k)
          result.at[k] = fold (p->reducer, result.at[k], x.at[k]);
      }

  if (p->reducer == PV_REDUCER_MEAN && n_taps > 0)
    FOR_EACH_ELEMENT (k)
      result.at[k] /= (T) n_taps;
  store (OUT (T) + pixel * p->window.channels + channels.first, channels.n, result);
}

/* A convolution that makes one channel of each. An item is as for a pool, and the chain is light. */
PV_SOLO_KERNEL (depthwise)
{
  PV_CONSTANT PvWindowing *w = &args->p.conv.window;
  Chain chain = { .first_operand = 2, .is_light = 1 };
  gint64 pixel = i;
  Channels channels = take_channels (args, w, &pixel);
  Patch patch = find_patch (args, w, pixel);
  Vector sum = repeat (0);

  for (gint64 row = patch.rows.first; row < patch.rows.end; row++)
    for (gint64 column = patch.columns.first; column < patch.columns.end; column++)
      {
        gint64 tap = row * w->columns.taps + column;
        Vector x = load (IN (T, 0) + locate_tap (w, &patch, row, column) + channels.first, channels.n, 0);
        Vector weights = load (IN (T, 1) + tap * w->channels + channels.first, channels.n, 0);

        FOR_EACH_ELEMENT (k)
          sum.at[k] += x.at[k] * weights.at[k];
      }
  finish_vector (slots, args, chain, sum, pixel * w->channels + channels.first, channels.n);
}

/* For groups and integers, where a library's GEMM does not serve. */
PV_SOLO_KERNEL (convolve)
{
  PV_CONSTANT PvConv *p = &args->p.conv;
  gint64 pixel = i;
  gint64 channel = pv_take_digit (&pixel, args->radices[PV_RADIX_CHANNELS]);
  Patch patch = find_patch (args, &p->window, pixel);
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

/* The position in the input of a @tap of the window at @position. */
PV_INLINE gint64
follow_tap (PV_CONSTANT PvWindowAxis *axis, gint64 position, gint64 tap)
{
  return position * axis->stride + tap * axis->dilation - axis->padding;
}

/* Gives each pixel a row of all that its window covers, which makes the convolution a product of matrices. An
 * item is a vector of the channels under one tap. */
PV_SOLO_KERNEL (unfold)
{
  PV_CONSTANT PvWindowing *w = &args->p.conv.window;
  gint64 rest = i;
  Channels channels = take_channels (args, w, &rest);
  PV_GLOBAL T *target = OUT (T) + rest * w->channels + channels.first;
  gint64 column_tap = pv_take_digit (&rest, args->radices[PV_RADIX_COLUMN_TAPS]);
  gint64 row_tap = pv_take_digit (&rest, args->radices[PV_RADIX_ROW_TAPS]);
  gint64 image = args->first_pixel + rest;
  gint64 x = follow_tap (&w->columns, pv_take_digit (&image, args->radices[PV_RADIX_COLUMNS]), column_tap);
  gint64 y = follow_tap (&w->rows, pv_take_digit (&image, args->radices[PV_RADIX_ROWS]), row_tap);
  Vector vector = repeat (0);

  if (x >= 0 && x < w->columns.in && y >= 0 && y < w->rows.in)
    vector = load (IN (T, 0) + ((image * w->rows.in + y) * w->columns.in + x) * w->channels + channels.first,
                   channels.n, 0);
  store (target, channels.n, vector);
}
