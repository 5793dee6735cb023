/* The GPU kernels, in a subset of C that compiles as CUDA, as OpenCL C and as C11. They are compiled once for
 * each type, by a file that wraps each in an entry point. That file defines what pv-scalar-math.h needs, and:
 *  - PV_GLOBAL, PV_CONSTANT and PV_LOCAL, which say where a pointer points;
 *  - PV_BLOCK_SIZE, the threads in a block, which may be any power of 2 up to 256;
 *  - PV_BARRIER(), at which each thread of a block waits for all the others. */
#pragma once

#include "core/program/pv-scalar-math.h"
#include "kernels/gpu/pv-gpu-args.h"
#include "kernels/pv-philox.h"

/* Comes before a loop whose body is too long to be there several times. */
#if defined(__CUDACC__) || defined(__OPENCL_VERSION__)
#define PV_KEEP_ROLLED _Pragma ("unroll 1")
#else
#define PV_KEEP_ROLLED
#endif

/* A kernel that does item @i, which is mostly an element or a vector of the output. The threads stride over
 * the items. */
#define PV_SOLO_KERNEL(name)                                                                                \
  PV_INLINE void do_##name (PV_GLOBAL char *const *slots, PV_CONSTANT PvKernelArgs *args, gint64 i);        \
  PV_INLINE void run_##name (PV_GLOBAL char *const *slots, PV_CONSTANT PvKernelArgs *args, PvThread thread) \
  {                                                                                                         \
    for (gint64 i = thread.block * PV_BLOCK_SIZE + thread.lane; i < thread.n_items;                         \
         i += thread.n_blocks * PV_BLOCK_SIZE)                                                              \
      do_##name (slots, args, i);                                                                           \
  }                                                                                                         \
  PV_INLINE void do_##name (PV_GLOBAL char *const *slots, PV_CONSTANT PvKernelArgs *args, gint64 i)

/* A kernel whose block has some local @memory. All threads reach each barrier, also those that have no item.
 */
#define PV_BLOCK_KERNEL(name, Memory)                                                                       \
  typedef Memory PvMemoryOf_##name;                                                                         \
  PV_INLINE void run_##name (PV_GLOBAL char *const *slots, PV_CONSTANT PvKernelArgs *args, PvThread thread, \
                             PV_LOCAL PvMemoryOf_##name *memory)

#define OUT(Type) ((PV_GLOBAL Type *) slots[PV_SLOT_OUT])
#define IN(Type, index) ((PV_GLOBAL const Type *) slots[PV_SLOT_IN + (index)])
#define FAULT (*(PV_GLOBAL gint32 *) slots[PV_SLOT_FAULT])

/* Each builds on those before it. */
/* clang-format off */
#include "kernels/gpu/pv-gpu-vectors.h"
#include "kernels/gpu/pv-gpu-map.h"
#include "kernels/gpu/pv-gpu-moves.h"
#include "kernels/gpu/pv-gpu-teams.h"
#include "kernels/gpu/pv-gpu-sums.h"
#include "kernels/gpu/pv-gpu-rows.h"
#include "kernels/gpu/pv-gpu-windows.h"
#include "kernels/gpu/pv-gpu-gradients.h"
/* clang-format on */
