/* cuBLAS: its handles, and its ways of asking for a product. */
#include "tests/kernels/cuda-double/pv-double-product.h"

struct PvDoubleBlas
{
  int card;
  cudaStream_t stream;
  gboolean has_workspace;
};

const char *
cublasGetStatusString (cublasStatus_t status)
{
  return status == CUBLAS_STATUS_INVALID_VALUE ? "an invalid value" : "an injected failure";
}

cublasStatus_t
cublasCreate_v2 (cublasHandle_t *handle)
{
  PV_DOUBLE_LOCK ();

  if (pv_double_enter () != cudaSuccess)
    return CUBLAS_STATUS_EXECUTION_FAILED;
  *handle = g_new0 (struct PvDoubleBlas, 1);
  (*handle)->card = pv_double_get_card ();
  pv_double.n_handles++;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t
cublasDestroy_v2 (cublasHandle_t handle)
{
  PV_DOUBLE_LOCK ();

  g_free (handle);
  pv_double.n_handles--;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t
cublasSetStream_v2 (cublasHandle_t handle, cudaStream_t stream)
{
  PV_DOUBLE_LOCK ();

  handle->stream = stream;
  handle->has_workspace = FALSE;
  return pv_double_enter () == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

cublasStatus_t
cublasSetWorkspace_v2 (cublasHandle_t handle, void *workspace, size_t size)
{
  PV_DOUBLE_LOCK ();

  handle->has_workspace = pv_double_translate (handle->card, workspace, size) != NULL;
  return pv_double_enter () == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_EXECUTION_FAILED;
}

static PvDoubleMatrix
describe (const void *address, cublasOperation_t op, int n_rows, int n_columns, int leading, long long stride)
{
  PvDoubleMatrix x = {
    .address = address, .n_rows = n_rows, .n_columns = n_columns, .leading = leading, .stride = stride
  };

  if (op == CUBLAS_OP_T)
    {
      x.n_rows = n_columns;
      x.n_columns = n_rows;
    }
  return x;
}

static double
read_factor (const void *factor, cudaDataType_t type)
{
  return type == CUDA_R_64F ? *(const double *) factor : (double) *(const float *) factor;
}

cublasStatus_t
cublasGemmStridedBatchedEx (cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m,
                            int n, int k, const void *alpha, const void *a, cudaDataType_t a_type, int lda,
                            long long stride_a, const void *b, cudaDataType_t b_type, int ldb,
                            long long stride_b, const void *beta, void *c, cudaDataType_t c_type, int ldc,
                            long long stride_c, int batch, cublasComputeType_t precision,
                            cublasGemmAlgo_t algorithm)
{
  PV_DOUBLE_LOCK ();
  cudaDataType_t type = precision == CUBLAS_COMPUTE_64F ? CUDA_R_64F : CUDA_R_32F;
  PvDoubleProduct product = {
    .precision = precision,
    .op_a = op_a,
    .op_b = op_b,
    .alpha = read_factor (alpha, c_type),
    .beta = read_factor (beta, c_type),
    .batch = batch,
    .a = describe (a, op_a, m, k, lda, stride_a),
    .b = describe (b, op_b, k, n, ldb, stride_b),
    .d = describe (c, CUBLAS_OP_N, m, n, ldc, stride_c),
    .card = handle->card,
  };

  if (a_type != type || b_type != type || c_type != type)
    return CUBLAS_STATUS_NOT_SUPPORTED;

  /* It might have to allocate one. */
  if (!handle->has_workspace && pv_double_is_capturing (handle->stream))
    return CUBLAS_STATUS_INVALID_VALUE;
  return pv_double_enqueue_product (product, handle->stream);
}

cublasStatus_t
cublasGemmEx (cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,
              const void *alpha, const void *a, cudaDataType_t a_type, int lda, const void *b,
              cudaDataType_t b_type, int ldb, const void *beta, void *c, cudaDataType_t c_type, int ldc,
              cublasComputeType_t precision, cublasGemmAlgo_t algorithm)
{
  return cublasGemmStridedBatchedEx (handle, op_a, op_b, m, n, k, alpha, a, a_type, lda, 0, b, b_type, ldb, 0,
                                     beta, c, c_type, ldc, 0, 1, precision, algorithm);
}

cublasStatus_t
cublasSgemm_v2 (cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k,
                const float *alpha, const float *a, int lda, const float *b, int ldb, const float *beta,
                float *c, int ldc)
{
  return cublasGemmEx (handle, op_a, op_b, m, n, k, alpha, a, CUDA_R_32F, lda, b, CUDA_R_32F, ldb, beta, c,
                       CUDA_R_32F, ldc, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}
