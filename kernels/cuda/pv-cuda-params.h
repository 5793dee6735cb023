/* The one parameter of every CUDA kernel, and the tables by which the host finds the kernels. */
#pragma once

#include "kernels/gpu/pv-gpu-args.h"

#define PV_CUDA_BLOCK_SIZE 256

typedef struct
{
  char *slots[PV_N_SLOTS];
  gint64 n_items;
  PvKernelArgs args;
} PvCudaParams;

/* The kernels for one type of element. */
typedef struct
{
  int oldest_card;                   /* the compute capability that they need, as 750 for 7.5 */
  const void *entries[PV_N_KERNELS]; /* by PvKernelId, as cudaLaunchKernel() takes them */
} PvCudaKernels;

#define PV_DECLARE_CUDA_KERNELS(ID, suffix, Element, size, class) \
  extern const PvCudaKernels pv_cuda_kernels_##suffix;

G_BEGIN_DECLS
PV_COMPUTED_TYPES (PV_DECLARE_CUDA_KERNELS)
G_END_DECLS
