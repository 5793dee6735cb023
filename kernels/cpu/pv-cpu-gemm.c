#include <cblas.h>

#include "kernels/cpu/pv-cpu.h"

/* BLAS has no integers. Unsigned arithmetic wraps round, as TensorFlow's does. */
#define DEFINE_INTEGER_GEMM(name, Type)                                          \
  static void name (const PvGemm *g, const Type a[], const Type b[], Type out[]) \
  {                                                                              \
    for (gint64 row = 0; row < g->m; row++)                                      \
      for (gint64 column = 0; column < g->n; column++)                           \
        {                                                                        \
          Type sum = 0;                                                          \
          for (gint64 i = 0; i < g->k; i++)                                      \
            sum += a[g->transpose_a ? i * g->m + row : row * g->k + i]           \
                   * b[g->transpose_b ? column * g->k + i : i * g->n + column];  \
          out[row * g->n + column] = sum;                                        \
        }                                                                        \
  }

DEFINE_INTEGER_GEMM (gemm_int32, guint32)
DEFINE_INTEGER_GEMM (gemm_int64, guint64)

gboolean
pv_cpu_gemm (const PvGemm *gemm, PvDType dtype, const void *a, const void *b, void *out, GError **error)
{
  enum CBLAS_TRANSPOSE op_a = gemm->transpose_a ? CblasTrans : CblasNoTrans,
                       op_b = gemm->transpose_b ? CblasTrans : CblasNoTrans;
  int m = (int) gemm->m, n = (int) gemm->n, k = (int) gemm->k;
  int lda = MAX (gemm->transpose_a ? m : k, 1), ldb = MAX (gemm->transpose_b ? k : n, 1);

  if (MAX (gemm->m, MAX (gemm->n, gemm->k)) > G_MAXINT)
    return pv_fail (error, PV_ERROR_UNSUPPORTED, _ ("a matrix has a side of 2^31 or more"));

  if (dtype == PV_DTYPE_FLOAT32)
    cblas_sgemm (CblasRowMajor, op_a, op_b, m, n, k, 1, a, lda, b, ldb, 0, out, n);
  else if (dtype == PV_DTYPE_FLOAT64)
    cblas_dgemm (CblasRowMajor, op_a, op_b, m, n, k, 1, a, lda, b, ldb, 0, out, n);
  else if (dtype == PV_DTYPE_INT32)
    gemm_int32 (gemm, a, b, out);
  else
    gemm_int64 (gemm, a, b, out);
  return TRUE;
}
