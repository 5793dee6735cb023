/* The shared kernels as CUDA, for the type that the build defines. */
#include "kernels/cuda/pv-cuda-prelude.h"

#include "kernels/cuda/pv-cuda-params.h"

#define PV_BLOCK_SIZE PV_CUDA_BLOCK_SIZE

#include "kernels/gpu/pv-gpu-kernels.h"

/* Without this, taking the address of the parameter may give every thread a copy. Older cards lack it. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#define SHARED_BY_THE_GRID
#else
#define SHARED_BY_THE_GRID __grid_constant__
#endif

#define ENTRY(name)                                             \
  static __global__ void __launch_bounds__ (PV_CUDA_BLOCK_SIZE) \
      name##_entry (const SHARED_BY_THE_GRID PvCudaParams params)

PV_INLINE PvThread
find_thread (gint64 n_items)
{
  return PvThread{ n_items, gridDim.x, blockIdx.x, threadIdx.x };
}

#define DEFINE_SOLO_ENTRY(ID, name) \
  ENTRY (name) { run_##name (params.slots, &params.args, find_thread (params.n_items)); }

#define DEFINE_BLOCK_ENTRY(ID, name)                                                \
  ENTRY (name)                                                                      \
  {                                                                                 \
    __shared__ PvMemoryOf_##name memory;                                            \
                                                                                    \
    run_##name (params.slots, &params.args, find_thread (params.n_items), &memory); \
  }

PV_SOLO_KERNELS (DEFINE_SOLO_ENTRY)
PV_BLOCK_KERNELS (DEFINE_BLOCK_ENTRY)

#define AS_POINTER(ID, name) (const void *) name##_entry,

/* nvcc lists them in ascending order. */
static constexpr int architectures[] = { __CUDA_ARCH_LIST__ };

const PvCudaKernels G_PASTE (pv_cuda_kernels_, SUFFIX) = { architectures[0],
                                                           { PV_ALL_KERNELS (AS_POINTER) } };
