/* 3 by 3 convolutions with a quarter of the multiplications: F(4×4, 3×3) of Lavin and Gray, "Fast algorithms
 * for convolutional neural networks", 2016. A patch of 6 by 6 pixels is transformed into 36 points, each
 * point is multiplied by a matrix of its own, and the results are transformed back into 4 by 4 pixels. It
 * costs a decimal digit, and a NaN spreads over all 16. */
#include <math.h>

#include "kernels/cpu/packed/pv-packed.h"

#define TAPS 3
#define OUT_SIDE 4
#define SIDE (OUT_SIDE + TAPS - 1)
#define N_POINTS ((gint64) SIDE * SIDE)

/* With fewer patches, reading four times the weights takes longer than is saved. */
#define FEWEST_PATCHES 16

/* With fewer channels, the transforms do. */
#define FEWEST_CHANNELS 16

/* Where a patch has its first pixel of the result. */
typedef struct
{
  gint64 image;
  gint64 row;
  gint64 column;
} Corner;

static Corner
find_corner (const PvWindowing *w, gint64 patch)
{
  gint64 down = count_parts (w->rows.out, OUT_SIDE);
  gint64 across = count_parts (w->columns.out, OUT_SIDE);

  return (Corner){ .image = patch / across / down,
                   .row = patch / across % down * OUT_SIDE,
                   .column = patch % across * OUT_SIDE };
}

/* Each of these transforms along one axis, in place. */

static inline void
transform_taps (Vector x[SIDE])
{
  Vector first = x[0];
  Vector middle = x[1];
  Vector last = x[2];

  x[0] = first * 0.25f;
  x[1] = (first + last + middle) * (-1.0f / 6);
  x[2] = (first + last - middle) * (-1.0f / 6);
  x[3] = (first + 4 * last + 2 * middle) * (1.0f / 24);
  x[4] = (first + 4 * last - 2 * middle) * (1.0f / 24);
  x[5] = last;
}

static inline void
transform_pixels (Vector x[SIDE])
{
  Vector even_at_1 = x[4] - 4 * x[2];
  Vector odd_at_1 = x[3] - 4 * x[1];
  Vector even_at_2 = x[4] - x[2];
  Vector odd_at_2 = 2 * (x[3] - x[1]);

  x[0] = 4 * x[0] - 5 * x[2] + x[4];
  x[5] = 4 * x[1] - 5 * x[3] + x[5];
  x[1] = even_at_1 + odd_at_1;
  x[2] = even_at_1 - odd_at_1;
  x[3] = even_at_2 + odd_at_2;
  x[4] = even_at_2 - odd_at_2;
}

static inline void
transform_back (Vector x[SIDE])
{
  Vector even_at_1 = x[1] + x[2];
  Vector odd_at_1 = x[1] - x[2];
  Vector even_at_2 = x[3] + x[4];
  Vector odd_at_2 = x[3] - x[4];

  x[0] += even_at_1 + even_at_2;
  x[1] = odd_at_1 + 2 * odd_at_2;
  x[2] = even_at_1 + 4 * even_at_2;
  x[3] = odd_at_1 + 8 * odd_at_2 + x[5];
}

/* Transforms the first @n_rows of @square, and then the first @n_columns that come of them. */
static inline __attribute__ ((always_inline)) void
transform_square (Vector square[SIDE][SIDE], void (*transform) (Vector x[SIDE]), int n_rows, int n_columns)
{
  for (int row = 0; row < n_rows; row++)
    transform (square[row]);
  for (int column = 0; column < n_columns; column++)
    {
      Vector x[SIDE];

      for (int row = 0; row < SIDE; row++)
        x[row] = square[row][column];
      transform (x);
      for (int row = 0; row < SIDE; row++)
        square[row][column] = x[row];
    }
}

static inline void
store_points (Vector square[SIDE][SIDE], float *to, gint64 stride)
{
  for (int row = 0; row < SIDE; row++)
    for (int column = 0; column < SIDE; column++, to += stride)
      store (to, square[row][column]);
}

/* Fills in the channels of each point of a patch. */
static void
spread_patch (const PvWindowing *w, const float *images, Corner corner, float *points, gint64 stride)
{
  const float *pixels[SIDE][SIDE];

  for (int i = 0; i < SIDE; i++)
    for (int k = 0; k < SIDE; k++)
      {
        gint64 row = corner.row + i - w->rows.padding;
        gint64 column = corner.column + k - w->columns.padding;
        gboolean is_inside = row >= 0 && row < w->rows.in && column >= 0 && column < w->columns.in;

        pixels[i][k] =
            is_inside ? images + ((corner.image * w->rows.in + row) * w->columns.in + column) * w->channels
                      : NULL;
      }

  for (gint64 channel = 0; channel < w->channels; channel += LANES)
    {
      Vector square[SIDE][SIDE];

      for (int i = 0; i < SIDE; i++)
        for (int k = 0; k < SIDE; k++)
          square[i][k] = pixels[i][k] ? load (pixels[i][k] + channel) : (Vector){ 0 };
      transform_square (square, transform_pixels, SIDE, SIDE);
      store_points (square, points + channel, stride);
    }
}

/* The index of the first channel of a pixel of the result. */
static gint64
locate_result (const PvConv *p, Corner corner, gint64 row)
{
  const PvWindowing *w = &p->window;

  return ((corner.image * w->rows.out + corner.row + row) * w->columns.out + corner.column) * p->out_channels;
}

/* Makes one vector of channels of a patch's result from @points, which are PANEL apart. */
static void
gather_patch (const PvLaunch *launch, const PvEpilogue *epilogue, Corner corner, gint64 channel,
              const float *points)
{
  const PvConv *p = &launch->primitive->conv;
  gint64 n_rows = MIN (OUT_SIDE, p->window.rows.out - corner.row);
  gint64 n_columns = MIN (OUT_SIDE, p->window.columns.out - corner.column);
  Vector square[SIDE][SIDE];

  for (int row = 0; row < SIDE; row++)
    for (int column = 0; column < SIDE; column++, points += PANEL)
      square[row][column] = load (points);
  transform_square (square, transform_back, SIDE, OUT_SIDE);

  for (gint64 row = 0; row < n_rows; row++)
    {
      gint64 at = locate_result (p, corner, row) + channel;

      for (gint64 column = 0; column < n_columns; column++, at += p->out_channels)
        store_finished (epilogue, square[row][column], channel, PV_OUT (launch), at);
    }
}

static void
finish_patch (const PvLaunch *launch, const PvChainRest *rest, Corner corner, gint64 left, gint64 right)
{
  const PvConv *p = &launch->primitive->conv;
  gint64 n_columns = MIN (OUT_SIDE, p->window.columns.out - corner.column);

  for (gint64 row = 0; row < MIN (OUT_SIDE, p->window.rows.out - corner.row); row++)
    pv_cpu_finish_block (launch, rest, locate_result (p, corner, row) + left, n_columns, right - left,
                         p->out_channels);
}

/* The scratch has the points of the input as [point, patch, channel], and then those of one panel of the
 * result as [patch, point, channel]. Each matrix of the input has a row to spare, so that they do not all
 * compete for the same lines of the cache. */
static void
convolve_patches (const PvPackedJob *self, const PvLaunch *launch, PvShare share, float *scratch)
{
  const PvWindowing *w = &launch->primitive->conv.window;
  PvEpilogue epilogue = PACKED (pv_epilogue_find) (launch, self->n);
  gint64 stride = share.n_rows * self->k + PANEL;
  float *products = scratch + N_POINTS * stride;
  gint64 right = MIN (share.end_panel * PANEL, self->n);

  for (gint64 i = 0; i < share.n_rows; i++)
    spread_patch (w, PV_IN (launch, INPUT), find_corner (w, share.row + i), scratch + i * self->k, stride);

  for (gint64 left = share.panel * PANEL; left < right; left += PANEL)
    {
      PvRowBlock block = { .leading = self->k, .n_rows = share.n_rows, .n_columns = self->k };
      PvStrip strip = { .leading = N_POINTS * PANEL,
                        .n_columns = MIN (PANEL, right - left),
                        .epilogue = { .low = -INFINITY, .high = INFINITY } };

      for (gint64 point = 0; point < N_POINTS; point++)
        {
          block.data = scratch + point * stride;
          strip.data = products + point * PANEL;
          PACKED (pv_multiply_panel)
          (&block, self->weights + (left * N_POINTS + point * PANEL) * self->k, &strip);
        }
      for (gint64 i = 0; i < share.n_rows; i++)
        for (gint64 lane = 0; lane < strip.n_columns; lane += LANES)
          gather_patch (launch, &epilogue, find_corner (w, share.row + i), left + lane,
                        products + i * strip.leading + lane);
    }

  for (gint64 i = 0; i < share.n_rows && epilogue.rest.link < launch->primitive->n_links; i++)
    finish_patch (launch, &epilogue.rest, find_corner (w, share.row + i), share.panel * PANEL, right);
}

/* Over the vectors of the result's channels. The weights become [panel, point, channel, PANEL]. */
static gboolean
pack_filter (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvPackedJob *self = launch->prepared;
  const float *filter = PV_IN (launch, WEIGHTS);

  for (gint64 left = start * LANES; left < end * LANES; left += LANES)
    for (gint64 channel = 0; channel < self->k; channel++)
      {
        float *panel = self->weights + left / PANEL * N_POINTS * self->k * PANEL;
        Vector square[SIDE][SIDE] = { 0 };

        for (gint64 tap = 0; tap < (gint64) TAPS * TAPS; tap++)
          square[tap / TAPS][tap % TAPS] = load (filter + (tap * self->k + channel) * self->n + left);
        transform_square (square, transform_taps, TAPS, SIDE);
        store_points (square, panel + channel * PANEL + left % PANEL, self->k * PANEL);
      }
  return TRUE;
}

static gboolean
is_plain (const PvWindowAxis *axis)
{
  return axis->taps == TAPS && axis->stride == 1 && axis->dilation == 1;
}

gboolean
PACKED (pv_prepare_winograd) (PvLaunch *launch, GError **error)
{
  const PvConv *p = &launch->primitive->conv;
  const PvWindowing *w = &p->window;
  PvPackedJob job = {
    .work = convolve_patches,
    .m = w->batch * count_parts (w->rows.out, OUT_SIDE) * count_parts (w->columns.out, OUT_SIDE),
    .n = p->out_channels,
    .k = w->channels,
    .row_size = N_POINTS * (w->channels + PANEL),
    .shortest_block = SHORTEST_BLOCK,
    .scratch_per_row = N_POINTS * (w->channels + 2 * PANEL),
  };

  if (!is_plain (&w->rows) || !is_plain (&w->columns) || job.m < FEWEST_PATCHES)
    return TRUE;
  if (MIN (job.k, job.n) < FEWEST_CHANNELS || job.k % LANES != 0 || job.n % LANES != 0)
    return TRUE;
  return PACKED (pv_packed_job_start) (launch, job, count_parts (job.n, PANEL) * PANEL * N_POINTS * job.k,
                                       error)
         && pv_cpu_share (launch, job.n / LANES, LANES * N_POINTS * job.k, pack_filter, NULL);
}
