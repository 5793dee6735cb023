/* The part of cuBLAS that the plug-in uses; see cuda_runtime_api.h. */
#pragma once

#include "cuda_runtime_api.h"

#define CUBLAS_VER_MAJOR 12

typedef enum
{
  CUBLAS_STATUS_SUCCESS = 0,
  CUBLAS_STATUS_ALLOC_FAILED = 3,
  CUBLAS_STATUS_INVALID_VALUE = 7,
  CUBLAS_STATUS_EXECUTION_FAILED = 13,
  CUBLAS_STATUS_NOT_SUPPORTED = 15,
} cublasStatus_t;

typedef enum
{
  CUBLAS_OP_N,
  CUBLAS_OP_T,
} cublasOperation_t;

typedef enum
{
  CUDA_R_32F = 0,
  CUDA_R_64F = 1,
} cudaDataType_t;

typedef enum
{
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_64F = 70,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
} cublasComputeType_t;

typedef enum
{
  CUBLAS_GEMM_DEFAULT = -1,
} cublasGemmAlgo_t;

typedef struct PvDoubleBlas *cublasHandle_t;

const char *cublasGetStatusString (cublasStatus_t status);
cublasStatus_t cublasCreate_v2 (cublasHandle_t *handle);
cublasStatus_t cublasDestroy_v2 (cublasHandle_t handle);
cublasStatus_t cublasSetStream_v2 (cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasSetWorkspace_v2 (cublasHandle_t handle, void *workspace, size_t size);

cublasStatus_t cublasSgemm_v2 (cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m,
                               int n, int k, const float *alpha, const float *a, int lda, const float *b,
                               int ldb, const float *beta, float *c, int ldc);
cublasStatus_t cublasGemmEx (cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m,
                             int n, int k, const void *alpha, const void *a, cudaDataType_t a_type, int lda,
                             const void *b, cudaDataType_t b_type, int ldb, const void *beta, void *c,
                             cudaDataType_t c_type, int ldc, cublasComputeType_t precision,
                             cublasGemmAlgo_t algorithm);
cublasStatus_t cublasGemmStridedBatchedEx (cublasHandle_t handle, cublasOperation_t op_a,
                                           cublasOperation_t op_b, int m, int n, int k, const void *alpha,
                                           const void *a, cudaDataType_t a_type, int lda, long long stride_a,
                                           const void *b, cudaDataType_t b_type, int ldb, long long stride_b,
                                           const void *beta, void *c, cudaDataType_t c_type, int ldc,
                                           long long stride_c, int batch, cublasComputeType_t precision,
                                           cublasGemmAlgo_t algorithm);
