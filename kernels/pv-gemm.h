/* What BLAS asks of a PvGemm. This is for the host. */
#pragma once

#include "core/program/pv-primitive.h"

/* Whether BLAS can take the sides of the matrices, which it counts in an int. */
static inline gboolean
pv_gemm_sides_fit_int (const PvGemm *gemm)
{
  gint64 leading = MAX (MAX (gemm->a.leading, gemm->b.leading), gemm->out.leading);

  return MAX (MAX (gemm->m, gemm->n), MAX (gemm->k, leading)) <= G_MAXINT;
}
