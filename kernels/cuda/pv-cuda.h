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
  cudaStream_t inward; /* copies, which go on beside the computing */
  cudaStream_t outward;
  cudaEvent_t computed; /* orders an outward copy after the launches before it */
  GArray *stamps;       /* cudaEvent_t */
  GHashTable *spares;   /* a size to a GSList of released blocks */
  gsize spare_size;     /* of them all */
  cublasHandle_t blas;  /* made when it is first needed */
};

/* pv-cuda-status.c. After some errors CUDA serves the process no more, and then every later call says so. */
gboolean pv_cuda_check (cudaError_t status, const char *call, GError **error);
#define PV_CUDA(function, arguments, error) pv_cuda_check (function arguments, #function, error)

/* The current card is per thread, so every entry point starts with this. It gives the card a context. */
gboolean pv_cuda_enter (int index, GError **error);

gboolean pv_cuda_discover (PvDiscovery *discovery, GError **error);

/* pv-cuda-memory.c */
gpointer pv_cuda_allocate (PvContext *context, gsize size, GError **error);
void pv_cuda_release (PvContext *context, gpointer block, gsize size);
void pv_cuda_free_spares (PvContext *context);
gpointer pv_cuda_allocate_on_host (guint index, gsize size, GError **error);
void pv_cuda_release_on_host (guint index, gpointer block, gsize size);

/* pv-cuda-blas.c */
gboolean pv_cuda_load_blas (GError **error);
gboolean pv_cuda_open_blas (PvContext *context, GError **error);
void pv_cuda_close_blas (PvContext *context);

static inline char *
pv_cuda_resolve (PvAddress address)
{
  return (char *) address.block + address.offset;
}
