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
} cublasStatus_t;

typedef enum
{
  CUBLAS_OP_N,
  CUBLAS_OP_T,
} cublasOperation_t;

typedef struct PvDoubleBlas *cublasHandle_t;

const char *cublasGetStatusString (cublasStatus_t status);
cublasStatus_t cublasCreate_v2 (cublasHandle_t *handle);
cublasStatus_t cublasDestroy_v2 (cublasHandle_t handle);
cublasStatus_t cublasSetStream_v2 (cublasHandle_t handle, cudaStream_t stream);

#define PV_GEMM_PARAMETERS(Type)                                                              \
  cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, \
      const Type *alpha, const Type *a, int lda, const Type *b, int ldb, const Type *beta, Type *c, int ldc
#define PV_BATCHED_GEMM_PARAMETERS(Type)                                                      \
  cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, \
      const Type *alpha, const Type *a, int lda, long long stride_a, const Type *b, int ldb,  \
      long long stride_b, const Type *beta, Type *c, int ldc, long long stride_c, int batch

cublasStatus_t cublasSgemm_v2 (PV_GEMM_PARAMETERS (float));
cublasStatus_t cublasDgemm_v2 (PV_GEMM_PARAMETERS (double));
cublasStatus_t cublasSgemmStridedBatched (PV_BATCHED_GEMM_PARAMETERS (float));
cublasStatus_t cublasDgemmStridedBatched (PV_BATCHED_GEMM_PARAMETERS (double));
