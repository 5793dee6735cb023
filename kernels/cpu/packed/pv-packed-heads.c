/* Batches of small products, such as the heads of attention. Both operands change, so each panel is packed
 * just before its use. OpenBLAS spends more time on packing and clearing such matrices than on multiplying
 * them. */
#include <math.h>

#include "kernels/cpu/packed/pv-packed.h"

/* A panel of this depth fits the first-level cache, and the stack. */
#define DEEPEST 512

static void
multiply_head (const PvLaunch *launch, gint64 head)
{
  const PvGemm *g = &launch->primitive->gemm;
  gint64 start = pv_matrices_locate (g->out, g->batch, head);
  PvRowBlock a = { .data = (const float *) PV_IN (launch, 0) + pv_matrices_locate (g->a, g->batch, head),
                   .leading = g->a.leading,
                   .n_rows = g->m,
                   .n_columns = g->k };
  PvRowBlock b = { .data = (const float *) PV_IN (launch, 1) + pv_matrices_locate (g->b, g->batch, head),
                   .leading = g->b.leading,
                   .n_rows = g->k,
                   .n_columns = g->n };
  _Alignas(Vector) float panel[DEEPEST * PANEL];

  for (gint64 left = 0; left < g->n; left += PANEL)
    {
      PvStrip strip = { .data = (float *) PV_OUT (launch) + start + left,
                        .leading = g->out.leading,
                        .n_columns = MIN (PANEL, g->n - left),
                        .epilogue = { .low = -INFINITY, .high = INFINITY } };

      PACKED (pv_pack_panel) (&b, g->transpose_b, left, panel);
      PACKED (pv_multiply_panel) (&a, panel, &strip);
    }
  pv_cpu_finish_block (launch, &PV_WHOLE_CHAIN, start, g->m, g->n, g->out.leading);
}

static gboolean
multiply_heads (const PvLaunch *launch, gint64 start, gint64 end, gconstpointer unused)
{
  for (gint64 head = start; head < end; head++)
    multiply_head (launch, head);
  return TRUE;
}

static gboolean
run_job (PvContext *context, const PvLaunch *launch, GError **error)
{
  const PvGemm *g = &launch->primitive->gemm;

  return pv_cpu_share (launch, g->n_groups * g->batch, g->m * g->n * g->k / PV_MULTIPLICATIONS_PER_ELEMENT,
                       multiply_heads, NULL);
}

static void
free_job (PvLaunch *launch)
{
  launch->prepared = NULL;
}

void
PACKED (pv_prepare_heads) (PvLaunch *launch)
{
  static const PvCpuJob job = { .run = run_job, .free = free_job };
  const PvGemm *g = &launch->primitive->gemm;

  if (g->n_groups * g->batch < MAX (pv_cpu_count_threads (), 2) || g->transpose_a || g->m < TILE_ROWS)
    return;
  if (g->k <= DEEPEST && g->m * g->k * (gint64) sizeof (float) <= CACHED_SIZE)
    launch->prepared = (gpointer) &job;
}
