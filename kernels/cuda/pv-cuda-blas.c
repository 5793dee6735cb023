/* Products by cuBLAS, and the precision that it may use for them. */
#include "kernels/cuda/pv-cuda-library.h"

/* The first generations whose tensor cores take these types. */
#define GENERATION_WITH_FLOAT16 7
#define GENERATION_WITH_BFLOAT16 8
#define GENERATION_WITH_TF32 8

/* Setting the stream would reset the workspace. With one of ours, cuBLAS allocates nothing while a graph is
 * being recorded. */
static gboolean
open_blas (PvContext *context, GError **error)
{
  if (context->light_blas)
    return TRUE;
  pv_cuda_close_blas (context);
  if (!pv_cublas_load (error) || !pv_cuda_enter (context->index, error))
    return FALSE;

  context->workspace = pv_cuda_allocate (context, PV_CUDA_WORKSPACE_SIZE, error);
  return context->workspace
         && PV_CUDA (cudaDeviceGetAttribute,
                     (&context->generation, cudaDevAttrComputeCapabilityMajor, context->index), error)
         && PV_CUBLAS (context, cublasCreate_v2, (&context->blas), error)
         && PV_CUBLAS (context, cublasSetStream_v2, (context->blas, context->compute), error)
         && PV_CUBLAS (context, cublasSetWorkspace_v2,
                       (context->blas, context->workspace, PV_CUDA_WORKSPACE_SIZE), error)
         && PV_CUBLAS (context, cublasLtCreate, (&context->light_blas), error);
}

void
pv_cuda_close_blas (PvContext *context)
{
  if (context->light_blas)
    pv_cublas.cublasLtDestroy (g_steal_pointer (&context->light_blas));
  if (context->blas)
    pv_cublas.cublasDestroy_v2 (g_steal_pointer (&context->blas));
  if (context->workspace)
    pv_cuda_release (context, g_steal_pointer (&context->workspace), PV_CUDA_WORKSPACE_SIZE);
}

static gboolean
has_tensor_cores_for (const PvContext *context, PvDType narrow_type)
{
  if (narrow_type == PV_DTYPE_FLOAT16)
    return context->generation >= GENERATION_WITH_FLOAT16;
  return narrow_type == PV_DTYPE_BFLOAT16 && context->generation >= GENERATION_WITH_BFLOAT16;
}

gboolean
pv_gpu_prepare_library (PvContext *context, const PvLaunch *launch, PvLibraryOffer *offer, GError **error)
{
  if (!open_blas (context, error))
    return FALSE;

  /* What is done only once has little to gain. */
  if (launch->primitive->dtype != PV_DTYPE_FLOAT32 || !launch->is_repeated)
    return TRUE;

  if (launch->allowed & PV_FAST_PATH_TENSOR_CORES
      && has_tensor_cores_for (context, launch->primitive->narrow_type))
    offer->fast_paths = PV_FAST_PATH_TENSOR_CORES;
  else if (launch->allowed & PV_FAST_PATH_TF32 && context->generation >= GENERATION_WITH_TF32)
    offer->fast_paths = PV_FAST_PATH_TF32;

  if (launch->allowed & PV_FAST_PATH_EPILOGUES)
    return pv_cuda_offer_epilogues (context, launch->primitive, &offer->epilogues, error);
  return TRUE;
}

/* Operands that were widened from 16 bits lose nothing when cuBLAS narrows them again. It adds up in 32. */
cublasComputeType_t
pv_cuda_get_compute_type (const PvGpuCall *call)
{
  const PvPrimitive *p = &call->args.p;

  if (p->dtype == PV_DTYPE_FLOAT64)
    return CUBLAS_COMPUTE_64F;
  if (call->fast_paths & PV_FAST_PATH_TENSOR_CORES)
    return p->narrow_type == PV_DTYPE_FLOAT16 ? CUBLAS_COMPUTE_32F_FAST_16F : CUBLAS_COMPUTE_32F_FAST_16BF;
  if (call->fast_paths & PV_FAST_PATH_TF32)
    return CUBLAS_COMPUTE_32F_FAST_TF32;
  return CUBLAS_COMPUTE_32F;
}

/* cuBLAS's name for a type, and the factors by which it scales a product and the old output. */
typedef struct
{
  cudaDataType_t id;
  gconstpointer one;
  gconstpointer zero;
} Type;

/* A type that is not listed is refused. */
static const Type types[PV_N_DTYPES] = {
  [PV_DTYPE_FLOAT32] = { .id = CUDA_R_32F, .one = &(const float){ 1 }, .zero = &(const float){ 0 } },
  [PV_DTYPE_FLOAT64] = { .id = CUDA_R_64F, .one = &(const double){ 1 }, .zero = &(const double){ 0 } },
};

/* cuBLAS is column-major, so it sees each of our matrices transposed. As (AB)' = B'A', it gets B first. */
static cublasStatus_t
multiply (cublasHandle_t handle, const PvGpuCall *call, const PvAddress *slots)
{
  const PvGemm *g = &call->args.p.gemm;
  const Type *type = &types[call->args.p.dtype];
  cublasComputeType_t precision = pv_cuda_get_compute_type (call);
  cublasOperation_t op_a = pv_cublas_get_operation (g->transpose_a);
  cublasOperation_t op_b = pv_cublas_get_operation (g->transpose_b);
  const void *a = pv_cuda_resolve (slots[PV_SLOT_A]);
  const void *b = pv_cuda_resolve (slots[PV_SLOT_B]);
  void *out = pv_cuda_resolve (slots[PV_SLOT_OUT]);

  if (g->batch == 1)
    return pv_cublas.cublasGemmEx (handle, op_b, op_a, (int) g->n, (int) g->m, (int) g->k, type->one, b,
                                   type->id, (int) g->b.leading, a, type->id, (int) g->a.leading, type->zero,
                                   out, type->id, (int) g->out.leading, precision, CUBLAS_GEMM_DEFAULT);
  return pv_cublas.cublasGemmStridedBatchedEx (
      handle, op_b, op_a, (int) g->n, (int) g->m, (int) g->k, type->one, b, type->id, (int) g->b.leading,
      g->b.stride, a, type->id, (int) g->a.leading, g->a.stride, type->zero, out, type->id,
      (int) g->out.leading, g->out.stride, (int) g->batch, precision, CUBLAS_GEMM_DEFAULT);
}

gboolean
pv_gpu_run_gemm (PvContext *context, PvGpuCall *call, const PvAddress *slots, GError **error)
{
  if (!types[call->args.p.dtype].one)
    return pv_fail_for_type (call->args.p.dtype, error);
  if (!pv_cuda_enter (context->index, error))
    return FALSE;
  if (call->epilogue)
    return pv_cuda_run_with_epilogue (context, call, slots, error);
  return pv_cublas_check (context, multiply (context->blas, call, slots), error);
}
