/* What the files of the CUDA backend share. */
#pragma once

#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>

#include "kernels/gpu/pv-gpu.h"

struct PvContext
{
  PvGpu gpu;
  int index;
  cudaStream_t compute;
  cudaStream_t inward;  /* for copies to the card, which go on beside the computing */
  cudaStream_t outward; /* for copies from the card */
  cudaEvent_t computed; /* orders an outward copy after the launches before it */
  GArray *stamps;       /* cudaEvent_t */
  GHashTable *spares;   /* a size to a GSList of released blocks */
  gsize spare_size;     /* the bytes of all spare blocks */
  GHashTable *graphs;   /* see pv-cuda-graphs.c */

  /* These are made or found out when they are first needed. */
  cublasHandle_t blas;
  cublasLtHandle_t light_blas;
  gpointer workspace; /* of both */
  int generation;     /* the major number of the compute capability */
  gboolean has_tried_relu;
  gboolean relu_keeps_nans;
};

/* What NVIDIA advises for Hopper, which is the most for any card. */
#define PV_CUDA_WORKSPACE_SIZE ((gsize) 32 << 20)

/* pv-cuda-status.c */

/* Fails unless @status, which the function named @call returned, is a success. After some errors CUDA serves
 * the process no more, and then every later pv_cuda_enter() says so. */
gboolean pv_cuda_check (cudaError_t status, const char *call, GError **error);

/* Calls @function with @arguments, which are in parentheses, and checks its status. */
#define PV_CUDA(function, arguments, error) pv_cuda_check (function arguments, #function, error)

/* Makes the card at @index the current one, and gives it a context. The current card is per thread, so every
 * entry point starts with this. */
gboolean pv_cuda_enter (int index, GError **error);

/* PvBackend.discover for CUDA. */
gboolean pv_cuda_discover (PvDiscovery *discovery, GError **error);

/* pv-cuda-memory.c */

/* PvBackend.allocate for CUDA. It takes a spare block if there is one of that size. */
gpointer pv_cuda_allocate (PvContext *context, gsize size, GError **error);

/* PvBackend.release for CUDA. It keeps the block as a spare, unless the spares have grown too large. */
void pv_cuda_release (PvContext *context, gpointer block, gsize size);

/* Gives all spare blocks back to the card, which has to be the current one. */
void pv_cuda_free_spares (PvContext *context);

/* PvBackend.allocate_on_host for CUDA, which gives pinned memory. */
gpointer pv_cuda_allocate_on_host (guint index, gsize size, GError **error);

/* PvBackend.release_on_host for CUDA. */
void pv_cuda_release_on_host (guint index, gpointer block, gsize size);

/* pv-cuda-blas.c */

/* Destroys the handles of cuBLAS in @context, and their workspace, if it has any. */
void pv_cuda_close_blas (PvContext *context);

/* The precision in which the library is to do the product of @call. */
cublasComputeType_t pv_cuda_get_compute_type (const PvGpuCall *call);

/* pv-cuda-epilogues.c */

/* Sets @epilogues to those that cuBLASLt, which is open, does rightly for @primitive. */
gboolean pv_cuda_offer_epilogues (PvContext *context, const PvPrimitive *primitive, PvEpilogue *epilogues,
                                  GError **error);

/* pv_gpu_run_gemm() for a call with an epilogue. */
gboolean pv_cuda_run_with_epilogue (PvContext *context, PvGpuCall *call, const PvAddress *slots,
                                    GError **error);

/* Frees what that has kept in the native field of a call. */
void pv_cuda_free_matmul (gpointer matmul);

/* pv-cuda-graphs.c */

/* An empty table for PvContext.graphs, owned by the caller. Emptying it destroys its graphs. */
GHashTable *pv_cuda_new_graph_table (void);

/* PvBackend.launch_together for CUDA. */
gboolean pv_cuda_launch_together (PvContext *context, const PvLaunch *const *launches, guint n_launches,
                                  GError **error);

/* The pointer for @address on the card, which the host cannot follow. */
static inline char *
pv_cuda_resolve (PvAddress address)
{
  return (char *) address.block + address.offset;
}
