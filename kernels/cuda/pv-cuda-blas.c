/* cuBLAS takes a good part of a second to load, so it is opened by hand, and only where there is a card. */
#include <dlfcn.h>

#include "kernels/cuda/pv-cuda.h"
#include "kernels/pv-gemm.h"

#ifndef PV_CUBLAS_LIBRARY
#define PV_CUBLAS_LIBRARY "libcublas.so." G_STRINGIFY (CUBLAS_VER_MAJOR)
#endif

#define HANDLE_FUNCTIONS(X) X (cublasCreate_v2) X (cublasDestroy_v2) X (cublasSetStream_v2)
#define FLOAT_FUNCTIONS(X) X (cublasSgemm_v2) X (cublasSgemmStridedBatched)
#define DOUBLE_FUNCTIONS(X) X (cublasDgemm_v2) X (cublasDgemmStridedBatched)
#define FUNCTIONS(X) HANDLE_FUNCTIONS (X) FLOAT_FUNCTIONS (X) DOUBLE_FUNCTIONS (X) X (cublasGetStatusString)
#define AS_FIELD(name) __typeof__ (name) *name;
#define AS_LOOKUP(name) { .symbol = #name, .function = (void **) &blas.name },

static struct
{
  FUNCTIONS (AS_FIELD)
} blas;

/* Gives NULL, or else the reason why it failed. It does not use GModule, whose dlopen would not search the
 * folders that the build wrote into this plug-in. */
static gpointer
load (gpointer unused)
{
  static const struct
  {
    const char *symbol;
    void **function;
  } lookups[] = { FUNCTIONS (AS_LOOKUP) };
  void *library = dlopen (PV_CUBLAS_LIBRARY, RTLD_LAZY | RTLD_LOCAL);

  if (!library)
    return g_strdup (dlerror ());
  for (guint i = 0; i < G_N_ELEMENTS (lookups); i++)
    {
      *lookups[i].function = dlsym (library, lookups[i].symbol);
      if (!*lookups[i].function)
        return g_strdup (dlerror ());
    }
  return NULL;
}

gboolean
pv_cuda_load_blas (GError **error)
{
  static GOnce once = G_ONCE_INIT;
  const char *failure = g_once (&once, load, NULL);

  if (!failure)
    return TRUE;
  return pv_fail (
      error, PV_ERROR_RUN,
      _ ("There is a card, but no cuBLAS. Install that of CUDA %d, or add its folder to LD_LIBRARY_PATH (%s)."),
      CUBLAS_VER_MAJOR, failure);
}

/* A lost card shows here only as a failure to execute, so the stream is asked for the cause. */
static gboolean
check (PvContext *context, cublasStatus_t status, GError **error)
{
  if (status == CUBLAS_STATUS_SUCCESS)
    return TRUE;
  if (status == CUBLAS_STATUS_ALLOC_FAILED)
    return pv_fail (error, PV_ERROR_RUN, _ ("out of memory for cuBLAS"));
  if (!PV_CUDA (cudaStreamSynchronize, (context->compute), error))
    return FALSE;
  return pv_fail (error, PV_ERROR_RUN, _ ("cuBLAS failed: %s"), blas.cublasGetStatusString (status));
}

/* The stream is set once, since setting it resets the handle's workspace. Its default math never uses TF32.
 */
gboolean
pv_cuda_open_blas (PvContext *context, GError **error)
{
  if (context->blas)
    return TRUE;
  if (!pv_cuda_load_blas (error) || !pv_cuda_enter (context->index, error))
    return FALSE;
  if (!check (context, blas.cublasCreate_v2 (&context->blas), error))
    return FALSE;
  return check (context, blas.cublasSetStream_v2 (context->blas, context->compute), error);
}

void
pv_cuda_close_blas (PvContext *context)
{
  if (context->blas)
    check (context, blas.cublasDestroy_v2 (context->blas), NULL);
}

static cublasOperation_t
get_operation (gboolean is_transposed)
{
  return is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

/* cuBLAS is column-major, so it sees each of our matrices transposed. As (AB)' = B'A', it gets B first. */
#define DEFINE_MULTIPLY(name, Type, gemm, batched)                                                           \
  static cublasStatus_t name (cublasHandle_t handle, const PvGemm *g, const void *a, const void *b,          \
                              void *out)                                                                     \
  {                                                                                                          \
    cublasOperation_t op_a = get_operation (g->transpose_a);                                                 \
    cublasOperation_t op_b = get_operation (g->transpose_b);                                                 \
    int m = (int) g->m;                                                                                      \
    int n = (int) g->n;                                                                                      \
    int k = (int) g->k;                                                                                      \
    int lda = (int) g->a.leading;                                                                            \
    int ldb = (int) g->b.leading;                                                                            \
    int ldc = (int) g->out.leading;                                                                          \
    const Type one = 1;                                                                                      \
    const Type zero = 0;                                                                                     \
                                                                                                             \
    if (g->batch == 1)                                                                                       \
      return blas.gemm (handle, op_b, op_a, n, m, k, &one, b, ldb, a, lda, &zero, out, ldc);                 \
    return blas.batched (handle, op_b, op_a, n, m, k, &one, b, ldb, g->b.stride, a, lda, g->a.stride, &zero, \
                         out, ldc, g->out.stride, (int) g->batch);                                           \
  }

DEFINE_MULTIPLY (multiply_float32, float, cublasSgemm_v2, cublasSgemmStridedBatched)
DEFINE_MULTIPLY (multiply_float64, double, cublasDgemm_v2, cublasDgemmStridedBatched)

gboolean
pv_gpu_run_gemm (PvContext *context, const PvPrimitive *gemm, const PvAddress *slots, GError **error)
{
  const void *a = pv_cuda_resolve (slots[PV_SLOT_IN]);
  const void *b = pv_cuda_resolve (slots[PV_SLOT_IN + 1]);
  void *out = pv_cuda_resolve (slots[PV_SLOT_OUT]);

  if (!pv_cuda_enter (context->index, error))
    return FALSE;
  if (gemm->dtype == PV_DTYPE_FLOAT32)
    return check (context, multiply_float32 (context->blas, &gemm->gemm, a, b, out), error);
  if (gemm->dtype == PV_DTYPE_FLOAT64)
    return check (context, multiply_float64 (context->blas, &gemm->gemm, a, b, out), error);
  return pv_fail_for_type (gemm->dtype, error);
}
