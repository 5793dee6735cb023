/* An OpenBLAS with buffers for three callers, which counts them. Its products of floats are always zero. */
#include <cblas.h>
#include <gmodule.h>
#include <string.h>

/* In microseconds: long enough for other callers to come in, if they may. */
#define STAY 2000

G_MODULE_EXPORT int pv_most_callers;

static GMutex lock;
static int n_callers;

static void
count_callers (int change)
{
  g_mutex_lock (&lock);
  n_callers += change;
  pv_most_callers = MAX (pv_most_callers, n_callers);
  g_mutex_unlock (&lock);
}

char *
openblas_get_config (void)
{
  static char config[] = "OpenBLAS 0.3.21 DYNAMIC_ARCH MAX_THREADS=3";

  return config;
}

void
cblas_sgemm (enum CBLAS_ORDER Order, enum CBLAS_TRANSPOSE TransA, enum CBLAS_TRANSPOSE TransB, blasint M,
             blasint N, blasint K, float alpha, const float *A, blasint lda, const float *B, blasint ldb,
             float beta, float *C, blasint ldc)
{
  count_callers (+1);
  for (gsize row = 0; row < (gsize) M; row++)
    memset (C + row * (gsize) ldc, 0, (gsize) N * sizeof (float));
  g_usleep (STAY);
  count_callers (-1);
}
