/* How the operands of a PvGemm lie in memory, in the terms of BLAS. This is for the host. */
#pragma once

#include "core/program/pv-primitive.h"

/* The leading dimension of the first operand: the elements in one of its rows, as it is stored. */
static inline gint64
pv_gemm_get_lda (const PvGemm *gemm)
{
  return gemm->transpose_a ? gemm->m : gemm->k;
}

/* The leading dimension of the second operand: the elements in one of its rows, as it is stored. */
static inline gint64
pv_gemm_get_ldb (const PvGemm *gemm)
{
  return gemm->transpose_b ? gemm->k : gemm->n;
}

/* Whether BLAS can take the sides of the matrices, which it counts in an int. */
static inline gboolean
pv_gemm_sides_fit_int (const PvGemm *gemm)
{
  return gemm->m <= G_MAXINT && gemm->n <= G_MAXINT && gemm->k <= G_MAXINT;
}
