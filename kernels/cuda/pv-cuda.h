/* What the files of the CUDA backend share. */
#pragma once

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
  cublasHandle_t blas;  /* made when it is first needed */
};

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

/* Loads cuBLAS on the first call, and fails if that did not work. Any thread. */
gboolean pv_cuda_load_blas (GError **error);

/* Gives @context a handle of cuBLAS, unless it has one. */
gboolean pv_cuda_open_blas (PvContext *context, GError **error);

/* Destroys the handle of cuBLAS in @context, if it has one. */
void pv_cuda_close_blas (PvContext *context);

/* The pointer for @address on the card, which the host cannot follow. */
static inline char *
pv_cuda_resolve (PvAddress address)
{
  return (char *) address.block + address.offset;
}
