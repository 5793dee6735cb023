/* The GPU kernels, in a subset of C that compiles as CUDA, as OpenCL C and as C11. Thread @i mostly does
 * that element of the output, and talks to no other thread. They are compiled once for each type, by a file
 * that defines PV_GLOBAL, PV_CONSTANT and what pv-scalar-math.h needs, and wraps each in an entry point that
 * checks the index. */
#pragma once

#include "core/program/pv-scalar-math.h"
#include "kernels/gpu/pv-gpu-args.h"
#include "kernels/pv-philox.h"

#define PV_KERNEL(name) \
  PV_INLINE void run_##name (PV_GLOBAL char *const *slots, PV_CONSTANT PvKernelArgs *args, gint64 i)

#define OUT(Type) ((PV_GLOBAL Type *) slots[PV_SLOT_OUT])
#define IN(Type, index) ((PV_GLOBAL const Type *) slots[PV_SLOT_IN + (index)])
#define FAULT (*(PV_GLOBAL gint32 *) slots[PV_SLOT_FAULT])

#include "kernels/gpu/pv-gpu-map.h"
#include "kernels/gpu/pv-gpu-moves.h"
#include "kernels/gpu/pv-gpu-sums.h"
#include "kernels/gpu/pv-gpu-windows.h"
