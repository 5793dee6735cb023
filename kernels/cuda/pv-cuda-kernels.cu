/* The shared kernels as CUDA, for the type that the build defines. */
#include "kernels/cuda/pv-cuda-prelude.h"

#include "kernels/cuda/pv-cuda-params.h"
#include "kernels/gpu/pv-gpu-kernels.h"

/* Without this, taking the address of the parameter may give every thread a copy. Older cards lack it. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define SHARED_BY_THE_GRID
#else
#define SHARED_BY_THE_GRID __grid_constant__
#endif

#define DEFINE_ENTRY(ID, name)                                         \
  static __global__ void __launch_bounds__ (PV_CUDA_BLOCK_SIZE)        \
      name##_entry (const SHARED_BY_THE_GRID PvCudaParams params)      \
  {                                                                    \
    gint64 i = (gint64) blockIdx.x * PV_CUDA_BLOCK_SIZE + threadIdx.x; \
                                                                       \
    if (i < params.n_threads)                                          \
      run_##name (params.slots, &params.args, i);                      \
  }
#define AS_POINTER(ID, name) (const void *) name##_entry,

PV_ALL_KERNELS (DEFINE_ENTRY)

/* nvcc lists them in ascending order. */
static constexpr int architectures[] = { __CUDA_ARCH_LIST__ };

const PvCudaKernels G_PASTE (pv_cuda_kernels_, SUFFIX) = { architectures[0],
                                                           { PV_ALL_KERNELS (AS_POINTER) } };
