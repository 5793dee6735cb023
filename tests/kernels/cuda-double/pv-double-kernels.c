/* The shared kernels as C11, in place of pv-cuda-kernels.cu. The double calls an entry once for each thread.
 */
#include <tgmath.h>

#define PV_GLOBAL
#define PV_CONSTANT const

#include "kernels/cuda/pv-cuda-params.h"
#include "kernels/gpu/pv-gpu-kernels.h"

#define DEFINE_ENTRY(ID, name)                                     \
  static void name##_thread (const PvCudaParams *params, gint64 i) \
  {                                                                \
    if (i < params->n_threads)                                     \
      run_##name (params->slots, &params->args, i);                \
  }                                                                \
  static void (*const name##_entry) (const PvCudaParams *, gint64) = name##_thread;
#define AS_POINTER(ID, name) &name##_entry,

PV_ALL_KERNELS (DEFINE_ENTRY)

const PvCudaKernels G_PASTE (pv_cuda_kernels_, SUFFIX) = {
  .oldest_card = 750,
  .entries = { PV_ALL_KERNELS (AS_POINTER) },
};
