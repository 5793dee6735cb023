/* The GPU kernels as plain C, which the CPU backend is checked against. It uses none of that one's loops or
 * libraries, and is far too slow for a model. */
#pragma once

#include "kernels/gpu/pv-gpu-args.h"

/* Does the work of one thread. */
typedef void (*PvReferenceKernel) (char *const *slots, const PvKernelArgs *args, guint64 step, gint64 thread);

/* The code for one type of element. */
typedef struct
{
  PvReferenceKernel kernels[PV_N_KERNELS];
  void (*multiply) (const PvGemm *gemm, const void *a, const void *b, void *out); /* for floats alone */
} PvReferenceCode;

extern const PvReferenceCode pv_reference_float32;
extern const PvReferenceCode pv_reference_float64;
extern const PvReferenceCode pv_reference_int32;
extern const PvReferenceCode pv_reference_int64;
extern const PvReferenceCode pv_reference_boolean;
