/* The shared kernels as OpenCL C, for the type and the size of block that the build options define.
 * OpenCL has no pointers into a buffer, hence the offsets. */
#include "kernels/gpu/pv-gpu-kernels.h"

/* As many as PV_N_SLOTS, by the digits that name the parts of a vector. */
#define SLOTS(X) X (0) X (1) X (2) X (3) X (4) X (5) X (6) X (7) X (8) X (9) X (a) X (b)
#define AS_PARAMETER(n) __global char *slot##n,
#define AS_ADDRESS(n) slot##n + offsets.s##n,

#define ENTRY(name)                                                                         \
  __kernel __attribute__ ((reqd_work_group_size (PV_BLOCK_SIZE, 1, 1))) void name (         \
      SLOTS (AS_PARAMETER) __constant PvKernelArgs *args, ulong16 offsets, long n_items)

PV_INLINE PvThread
find_thread (long n_items)
{
  PvThread thread = {
    .n_items = n_items,
    .n_blocks = get_num_groups (0),
    .block = get_group_id (0),
    .lane = get_local_id (0),
  };

  return thread;
}

#define DEFINE_SOLO_ENTRY(ID, name)                            \
  ENTRY (name##_entry)                                         \
  {                                                            \
    __global char *slots[PV_N_SLOTS] = { SLOTS (AS_ADDRESS) }; \
                                                               \
    run_##name (slots, args, find_thread (n_items));           \
  }

#define DEFINE_BLOCK_ENTRY(ID, name)                           \
  ENTRY (name##_entry)                                         \
  {                                                            \
    __local PvMemoryOf_##name memory;                          \
    __global char *slots[PV_N_SLOTS] = { SLOTS (AS_ADDRESS) }; \
                                                               \
    run_##name (slots, args, find_thread (n_items), &memory);  \
  }

PV_SOLO_KERNELS (DEFINE_SOLO_ENTRY)
PV_BLOCK_KERNELS (DEFINE_BLOCK_ENTRY)
