/* The shared kernels as OpenCL C, for the type that the build options define. OpenCL has no pointers into a
 * buffer, hence the offsets. */
#include "kernels/gpu/pv-gpu-kernels.h"

/* As many as PV_N_SLOTS, by the digits that name the parts of a vector. */
#define SLOTS(X) X (0) X (1) X (2) X (3) X (4) X (5) X (6) X (7) X (8) X (9) X (a) X (b)
#define AS_PARAMETER(n) __global char *slot##n,
#define AS_ADDRESS(n) slot##n + offsets.s##n,

#define DEFINE_ENTRY(ID, name)                                                                                      \
  __kernel void name##_entry (SLOTS (AS_PARAMETER) __constant PvKernelArgs *args, ulong16 offsets, long n_threads) \
  {                                                                                                                 \
    __global char *slots[PV_N_SLOTS] = { SLOTS (AS_ADDRESS) };                                                      \
    long i = get_global_id (0);                                                                                     \
                                                                                                                    \
    if (i < n_threads)                                                                                              \
      run_##name (slots, args, i);                                                                                  \
  }

PV_ALL_KERNELS (DEFINE_ENTRY)
