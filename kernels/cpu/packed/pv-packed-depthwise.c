/* Depthwise convolutions, a vector of channels at a time. */
#include "kernels/cpu/packed/pv-packed.h"

#define MAX_TAPS 49

/* What one pixel of the result is made of: for each tap, the first channel of its input. */
typedef struct
{
  const float *inputs[MAX_TAPS];
  gint64 at; /* in the output */
} Pixel;

static inline __attribute__ ((always_inline)) void
convolve_pixel (const PvPackedJob *self, const Pixel *pixel, gint64 n_taps, const PvEpilogue *epilogue,
                gint64 left, gint64 right, float *out)
{
  const float *weights = self->weights + left * n_taps;

  for (gint64 channel = left; channel < right; channel += LANES)
    {
      Vector sums = { 0 };

      for (gint64 tap = 0; tap < n_taps; tap++, weights += LANES)
        sums += load (pixel->inputs[tap] + channel) * load (weights);
      store_finished (epilogue, sums, channel, out, pixel->at + channel);
    }
}

/* A tap in the padding reads @zeros. */
static inline __attribute__ ((always_inline)) void
find_inputs (const PvWindowing *w, const float *image, gint64 top, gint64 left, const float *zeros,
             Pixel *pixel)
{
  const float **input = pixel->inputs;

  for (gint64 i = 0, row = top; i < w->rows.taps; i++, row += w->rows.dilation)
    for (gint64 k = 0, column = left; k < w->columns.taps; k++, column += w->columns.dilation)
      {
        gboolean is_inside = row >= 0 && row < w->rows.in && column >= 0 && column < w->columns.in;

        *input++ = is_inside ? image + (row * w->columns.in + column) * w->channels : zeros;
      }
}

/* The rows of the job are the lines of the result. */
static inline __attribute__ ((always_inline)) void
convolve_lines (const PvPackedJob *self, const PvLaunch *launch, PvShare share, PvWindowing w)
{
  PvEpilogue epilogue = PACKED (pv_epilogue_find) (launch, self->n);
  const float *zeros = self->weights + self->k * self->n;
  gint64 left = share.panel * PANEL;
  gint64 right = MIN (share.end_panel * PANEL, self->n);
  float *out = PV_OUT (launch);

  for (gint64 line = share.row; line < share.row + share.n_rows; line++)
    {
      const float *image =
          (const float *) PV_IN (launch, INPUT) + line / w.rows.out * w.rows.in * w.columns.in * w.channels;
      gint64 top = line % w.rows.out * w.rows.stride - w.rows.padding;
      gint64 start = line * w.columns.out * w.channels;

      for (gint64 column = 0; column < w.columns.out; column++)
        {
          Pixel pixel;

          pixel.at = start + column * w.channels;
          find_inputs (&w, image, top, column * w.columns.stride - w.columns.padding, zeros, &pixel);
          convolve_pixel (self, &pixel, w.rows.taps * w.columns.taps, &epilogue, left, right, out);
        }
      pv_cpu_finish_block (launch, &epilogue.rest, start + left, w.columns.out, right - left, w.channels);
    }
}

static void
convolve_any (const PvPackedJob *self, const PvLaunch *launch, PvShare share, float *scratch)
{
  convolve_lines (self, launch, share, launch->primitive->conv.window);
}

/* With constants for the taps, the compiler unrolls the loops over them. */
static void
convolve_3_by_3 (const PvPackedJob *self, const PvLaunch *launch, PvShare share, float *scratch)
{
  PvWindowing w = launch->primitive->conv.window;

  w.rows.taps = 3;
  w.columns.taps = 3;
  convolve_lines (self, launch, share, w);
}

/* The weights become [vector, tap, lane], and a pixel of zeros follows them. */
gboolean
PACKED (pv_prepare_depthwise) (PvLaunch *launch, GError **error)
{
  const PvConv *p = &launch->primitive->conv;
  const PvWindowing *w = &p->window;
  const float *filter = PV_IN (launch, WEIGHTS);
  PvPackedJob job = { .work = w->rows.taps == 3 && w->columns.taps == 3 ? convolve_3_by_3 : convolve_any,
                      .m = w->batch * w->rows.out,
                      .n = w->channels,
                      .k = w->rows.taps * w->columns.taps,
                      .row_size = 1,
                      .shortest_block = 1 };
  const PvPackedJob *self;
  float *to;

  if (p->groups != job.n || p->out_channels != job.n || job.n % LANES != 0 || job.k > MAX_TAPS)
    return TRUE;
  self = PACKED (pv_packed_job_start) (launch, job, (job.k + 1) * job.n, error);
  if (!self)
    return FALSE;

  to = self->weights;
  for (gint64 channel = 0; channel < job.n; channel += LANES)
    for (gint64 tap = 0; tap < job.k; tap++, to += LANES)
      store (to, load (filter + tap * job.n + channel));
  memset (to, 0, (gsize) job.n * sizeof (float));
  return TRUE;
}
