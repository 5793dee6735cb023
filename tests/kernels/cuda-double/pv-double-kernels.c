/* The shared kernels as C11, in place of pv-cuda-kernels.cu. */
#include "tests/kernels/cuda-double/pv-double-kernels.h"

#include <tgmath.h>

#define PV_GLOBAL
#define PV_CONSTANT const
#define PV_LOCAL
#define PV_BLOCK_SIZE PV_CUDA_BLOCK_SIZE
#define PV_BARRIER() pv_double_wait_at_barrier ()

#include "kernels/gpu/pv-gpu-kernels.h"

#define DEFINE_SOLO_ENTRY(ID, kernel)                                                        \
  static void kernel##_thread (const PvCudaParams *params, PvThread thread, gpointer memory) \
  {                                                                                          \
    run_##kernel (params->slots, &params->args, thread);                                     \
  }                                                                                          \
  static const PvDoubleKernel kernel##_entry = { .name = #kernel, .run = kernel##_thread };

#define DEFINE_BLOCK_ENTRY(ID, kernel)                                                        \
  static void kernel##_thread (const PvCudaParams *params, PvThread thread, gpointer memory)  \
  {                                                                                           \
    run_##kernel (params->slots, &params->args, thread, memory);                              \
  }                                                                                           \
  static const PvDoubleKernel kernel##_entry = { .name = #kernel,                             \
                                                 .memory_size = sizeof (PvMemoryOf_##kernel), \
                                                 .run = kernel##_thread };

PV_SOLO_KERNELS (DEFINE_SOLO_ENTRY)
PV_BLOCK_KERNELS (DEFINE_BLOCK_ENTRY)

#define AS_POINTER(ID, name) &name##_entry,

const PvCudaKernels G_PASTE (pv_cuda_kernels_, SUFFIX) = {
  .oldest_card = 750,
  .entries = { PV_ALL_KERNELS (AS_POINTER) },
};
