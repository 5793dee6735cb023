/* Products, and convolutions as products: the filter is a matrix as it lies, and each pixel of the result has
 * the row of all that lies under its window. */
#include "kernels/cpu/packed/pv-packed.h"

/* The most that is unfolded for one pixel. A window can be far larger than its image. */
#define DEEPEST_WINDOW (1 << 16)

static void
multiply_share (const PvPackedJob *self, const PvLaunch *launch, PvShare share, const PvRowBlock *block)
{
  PvEpilogue epilogue = PACKED (pv_epilogue_find) (launch, self->n);
  gint64 left = share.panel * PANEL;
  gint64 right = MIN (share.end_panel * PANEL, self->n);

  for (gint64 column = left; column < right; column += PANEL)
    {
      gint64 at = share.row * self->n + column;
      PvStrip strip = { .data = (float *) PV_OUT (launch) + at,
                        .leading = self->n,
                        .n_columns = MIN (PANEL, right - column),
                        .epilogue = epilogue };

      if (epilogue.bias)
        strip.epilogue.bias += column;
      if (epilogue.addend)
        strip.epilogue.addend += at;
      PACKED (pv_multiply_panel) (block, self->weights + column * self->k, &strip);
    }
  pv_cpu_finish_block (launch, &epilogue.rest, share.row * self->n + left, share.n_rows, right - left,
                       self->n);
}

static void
multiply_rows (const PvPackedJob *self, const PvLaunch *launch, PvShare share, float *scratch)
{
  const PvPrimitive *p = launch->primitive;
  PvMatrices input = p->kind == PV_PRIMITIVE_GEMM ? p->gemm.a : (PvMatrices){ .leading = self->k };
  PvRowBlock block = { .data =
                           (const float *) PV_IN (launch, INPUT) + input.offset + share.row * input.leading,
                       .leading = input.leading,
                       .n_rows = share.n_rows,
                       .n_columns = self->k };

  multiply_share (self, launch, share, &block);
}

/* Copies what lies under one row of a window, whose first tap is at the column @left of the image's @line. */
static void
unfold_line (const PvWindowing *w, const float *line, gint64 left, float *to)
{
  gsize pixel_size = (gsize) w->channels * sizeof (float);

  if (w->columns.dilation == 1 && left >= 0 && left + w->columns.taps <= w->columns.in)
    {
      memcpy (to, line + left * w->channels, (gsize) w->columns.taps * pixel_size);
      return;
    }

  for (gint64 tap = 0; tap < w->columns.taps; tap++, to += w->channels)
    {
      gint64 column = left + tap * w->columns.dilation;

      if (column >= 0 && column < w->columns.in)
        memcpy (to, line + column * w->channels, pixel_size);
      else
        memset (to, 0, pixel_size);
    }
}

static void
unfold_pixel (const PvWindowing *w, const float *images, gint64 pixel, float *to)
{
  gint64 line = pixel / w->columns.out;
  gint64 top = line % w->rows.out * w->rows.stride - w->rows.padding;
  gint64 left = pixel % w->columns.out * w->columns.stride - w->columns.padding;
  gint64 line_size = w->columns.in * w->channels;
  gint64 width = w->columns.taps * w->channels;
  const float *image = images + line / w->rows.out * w->rows.in * line_size;

  for (gint64 tap = 0; tap < w->rows.taps; tap++, to += width)
    {
      gint64 row = top + tap * w->rows.dilation;

      if (row >= 0 && row < w->rows.in)
        unfold_line (w, image + row * line_size, left, to);
      else
        memset (to, 0, (gsize) width * sizeof (float));
    }
}

static void
multiply_windows (const PvPackedJob *self, const PvLaunch *launch, PvShare share, float *scratch)
{
  PvRowBlock block = { .data = scratch, .leading = self->k, .n_rows = share.n_rows, .n_columns = self->k };

  for (gint64 i = 0; i < share.n_rows; i++)
    unfold_pixel (&launch->primitive->conv.window, PV_IN (launch, INPUT), share.row + i,
                  scratch + i * self->k);
  multiply_share (self, launch, share, &block);
}

/* A single row reads each weight once, and gains nothing from packing. */
static PvPackedJob
describe_gemm (const PvGemm *g)
{
  if (g->n_groups * g->batch > 1 || g->m == 1 || g->transpose_a)
    return (PvPackedJob){ 0 };
  return (PvPackedJob){ .work = multiply_rows, .m = g->m, .n = g->n, .k = g->k };
}

static PvPackedJob
describe_conv (const PvConv *p)
{
  const PvWindowing *w = &p->window;
  PvPackedJob job = { .m = w->batch * w->rows.out * w->columns.out,
                      .n = p->out_channels,
                      .k = w->rows.taps * w->columns.taps * w->channels };

  if (pv_window_axis_is_pointwise (&w->rows) && pv_window_axis_is_pointwise (&w->columns))
    job.work = multiply_rows;
  else if (job.k <= DEEPEST_WINDOW)
    {
      job.work = multiply_windows;
      job.scratch_per_row = job.k;
    }
  return job;
}

static gboolean
pack_panels (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  const PvPackedJob *self = launch->prepared;
  const PvPrimitive *p = launch->primitive;
  gboolean is_transposed = p->kind == PV_PRIMITIVE_GEMM && p->gemm.transpose_b;
  PvMatrices where = p->kind == PV_PRIMITIVE_GEMM ? p->gemm.b : (PvMatrices){ .leading = self->n };
  PvRowBlock weights = { .data = (const float *) PV_IN (launch, WEIGHTS) + where.offset,
                         .leading = where.leading,
                         .n_rows = self->k,
                         .n_columns = self->n };

  for (gint64 left = start * PANEL; left < end * PANEL; left += PANEL)
    PACKED (pv_pack_panel) (&weights, is_transposed, left, self->weights + left * self->k);
  return TRUE;
}

gboolean
PACKED (pv_prepare_product) (PvLaunch *launch, GError **error)
{
  const PvPrimitive *p = launch->primitive;
  PvPackedJob job = p->kind == PV_PRIMITIVE_GEMM ? describe_gemm (&p->gemm) : describe_conv (&p->conv);
  gint64 n_panels = count_parts (job.n, PANEL);

  if (!job.work)
    return TRUE;
  job.row_size = job.k;
  job.shortest_block = SHORTEST_BLOCK;
  return PACKED (pv_packed_job_start) (launch, job, n_panels * PANEL * job.k, error)
         && pv_cpu_share (launch, n_panels, PANEL * job.k, pack_panels, NULL);
}
