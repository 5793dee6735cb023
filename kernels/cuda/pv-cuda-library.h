/* cuBLAS takes a good part of a second to load, so it is opened by hand, and only where there is a card. */
#pragma once

#include "kernels/cuda/pv-cuda.h"

/* clang-format off */
#define PV_CUBLAS_FUNCTIONS(X)             \
  X (cublasGetStatusString)                \
  X (cublasCreate_v2)                      \
  X (cublasDestroy_v2)                     \
  X (cublasSetStream_v2)                   \
  X (cublasSetWorkspace_v2)                \
  X (cublasGemmEx)                         \
  X (cublasGemmStridedBatchedEx)           \
  X (cublasLtCreate)                       \
  X (cublasLtDestroy)                      \
  X (cublasLtMatmul)                       \
  X (cublasLtMatmulAlgoGetHeuristic)       \
  X (cublasLtMatmulDescCreate)             \
  X (cublasLtMatmulDescDestroy)            \
  X (cublasLtMatmulDescSetAttribute)       \
  X (cublasLtMatmulPreferenceCreate)       \
  X (cublasLtMatmulPreferenceDestroy)      \
  X (cublasLtMatmulPreferenceSetAttribute) \
  X (cublasLtMatrixLayoutCreate)           \
  X (cublasLtMatrixLayoutDestroy)
/* clang-format on */

#define PV_AS_CUBLAS_FIELD(name) __typeof__ (name) *name;

typedef struct
{
  PV_CUBLAS_FUNCTIONS (PV_AS_CUBLAS_FIELD)
} PvCublas;

/* It is filled in once pv_cublas_load() has succeeded. */
extern PvCublas pv_cublas;

/* Loads cuBLAS on the first call, and fails if that did not work. Any thread. */
gboolean pv_cublas_load (GError **error);

/* Fails unless @status is a success; with PV_ERROR_UNSUPPORTED if cuBLAS has no code for what was asked. */
gboolean pv_cublas_check (PvContext *context, cublasStatus_t status, GError **error);

/* Calls @function with @arguments, which are in parentheses, and checks its status. */
#define PV_CUBLAS(context, function, arguments, error) \
  pv_cublas_check (context, pv_cublas.function arguments, error)

static inline cublasOperation_t
pv_cublas_get_operation (gboolean is_transposed)
{
  return is_transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}
