/* The GPU kernels as plain C, which the CPU backend is checked against. It shares the table of scalar ops
 * with that one, but none of its loops or libraries, and is far too slow for a model. */
#pragma once

#include "kernels/gpu/pv-gpu-args.h"

/* A thread that is alone in its block never has to wait at a barrier. */
#define PV_REFERENCE_BLOCK_SIZE 1

/* Does the work of one thread. */
typedef void (*PvReferenceKernel) (char *const *slots, const PvKernelArgs *args, PvThread thread);

/* The code for one type of element. */
typedef struct
{
  PvReferenceKernel kernels[PV_N_KERNELS];
  void (*multiply) (const PvGemm *gemm, const void *a, const void *b, void *out); /* for floats alone */
} PvReferenceCode;

#define PV_DECLARE_REFERENCE(ID, suffix, Element, size, class) \
  extern const PvReferenceCode pv_reference_##suffix;

PV_COMPUTED_TYPES (PV_DECLARE_REFERENCE)
