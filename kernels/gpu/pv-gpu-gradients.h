/* The gradients of the kernels that slide a window; see pv-gpu-kernels.h. */
#pragma once

/* The windows from @first to before @end are those that can reach a position of the input. */
typedef struct
{
  gint64 first;
  gint64 end;
} Reach;

PV_INLINE Reach
find_reach (PV_CONSTANT PvWindowAxis *axis, gint64 position)
{
  gint64 beyond_first = position + axis->padding - (axis->taps - 1) * axis->dilation;
  Reach reach;

  reach.first = beyond_first > 0 ? (beyond_first + axis->stride - 1) / axis->stride : 0;
  reach.end = MIN ((position + axis->padding) / axis->stride + 1, axis->out);
  return reach;
}

/* The tap of a @window that lies on a @position within its reach; negative if that falls between two. */
PV_INLINE gint64
find_tap (PV_CONSTANT PvWindowAxis *axis, gint64 window, gint64 position)
{
  gint64 distance = position + axis->padding - window * axis->stride;

  return distance % axis->dilation == 0 ? distance / axis->dilation : -1;
}

/* The index of the first of the largest elements of one @channel under a @patch. */
PV_INLINE gint64
locate_largest (PV_GLOBAL const T *images, PV_CONSTANT PvWindowing *w, const Patch *patch, gint64 channel)
{
  gint64 best = -1;

  for (gint64 row = patch->rows.first; row < patch->rows.end; row++)
    for (gint64 column = patch->columns.first; column < patch->columns.end; column++)
      {
        gint64 at = locate_tap (w, patch, row, column) + channel;

        if (best < 0 || images[at] > images[best])
          best = at;
      }
  return best;
}

PV_SOLO_KERNEL (pool_gradient)
{
  PV_CONSTANT PvWindowing *w = &args->p.pool.window;
  gint64 channel = i % w->channels;
  gint64 x = i / w->channels % w->columns.in;
  gint64 y = i / w->channels / w->columns.in % w->rows.in;
  gint64 image = i / w->channels / w->columns.in / w->rows.in;
  Reach rows = find_reach (&w->rows, y);
  Reach columns = find_reach (&w->columns, x);
  T sum = 0;

  for (gint64 row = rows.first; row < rows.end; row++)
    for (gint64 column = columns.first; column < columns.end; column++)
      {
        gint64 pixel = (image * w->rows.out + row) * w->columns.out + column;
        Patch patch = find_patch (args, w, pixel);
        gint64 n_taps = (patch.rows.end - patch.rows.first) * (patch.columns.end - patch.columns.first);
        T share = IN (T, 0)[pixel * w->channels + channel];

        if (find_tap (&w->rows, row, y) < 0 || find_tap (&w->columns, column, x) < 0)
          continue;
        if (args->p.pool.reducer == PV_REDUCER_MEAN)
          share /= (T) (n_taps > 0 ? n_taps : 1);
        if (args->p.pool.reducer != PV_REDUCER_MAX || locate_largest (IN (T, 1), w, &patch, channel) == i)
          sum += share;
      }
  OUT (T)[i] = sum;
}

PV_SOLO_KERNEL (image_gradient)
{
  PV_CONSTANT PvConv *p = &args->p.conv;
  PV_CONSTANT PvWindowing *w = &p->window;
  gint64 depth = w->channels / p->groups;
  gint64 width = p->out_channels / p->groups;
  gint64 first = i % w->channels / depth * width;
  gint64 x = i / w->channels % w->columns.in;
  gint64 y = i / w->channels / w->columns.in % w->rows.in;
  gint64 image = i / w->channels / w->columns.in / w->rows.in;
  Reach rows = find_reach (&w->rows, y);
  Reach columns = find_reach (&w->columns, x);
  T sum = 0;

  for (gint64 row = rows.first; row < rows.end; row++)
    for (gint64 column = columns.first; column < columns.end; column++)
      {
        gint64 row_tap = find_tap (&w->rows, row, y);
        gint64 column_tap = find_tap (&w->columns, column, x);
        gint64 gradient = ((image * w->rows.out + row) * w->columns.out + column) * p->out_channels + first;
        gint64 weight =
            ((row_tap * w->columns.taps + column_tap) * depth + i % depth) * p->out_channels + first;

        for (gint64 k = 0; k < width && row_tap >= 0 && column_tap >= 0; k++)
          sum += IN (T, 0)[gradient + k] * IN (T, 1)[weight + k];
      }
  OUT (T)[i] = sum;
}

/* The output is [n_parts, filter]. A part takes every n-th pixel. */
PV_SOLO_KERNEL (filter_gradient)
{
  PV_CONSTANT PvConv *p = &args->p.conv;
  PV_CONSTANT PvWindowing *w = &p->window;
  gint64 depth = w->channels / p->groups;
  gint64 out_channel = i % p->out_channels;
  gint64 channel = out_channel / (p->out_channels / p->groups) * depth + i / p->out_channels % depth;
  gint64 column = i / p->out_channels / depth % w->columns.taps;
  gint64 row = i / p->out_channels / depth / w->columns.taps % w->rows.taps;
  T sum = 0;

  for (gint64 pixel = i / args->p.count; pixel < w->batch * w->rows.out * w->columns.out;
       pixel += args->n_parts)
    {
      Patch patch = find_patch (args, w, pixel);

      if (covers (&patch, row, column))
        sum += IN (T, 0)[locate_tap (w, &patch, row, column) + channel]
               * IN (T, 1)[pixel * p->out_channels + out_channel];
    }
  OUT (T)[i] = sum;
}
