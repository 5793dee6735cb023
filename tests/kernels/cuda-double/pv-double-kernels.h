/* What stands for a kernel in the double. */
#pragma once

#include "kernels/cuda/pv-cuda-params.h"

typedef struct
{
  const char *name;
  gsize memory_size; /* that a block shares; 0 if its threads work alone */
  void (*run) (const PvCudaParams *params, PvThread thread, gpointer memory);
} PvDoubleKernel;

/* Runs the block of @thread, with a fibre for each of its lanes. They take turns from barrier to barrier. */
void pv_double_run_block (const PvDoubleKernel *kernel, const PvCudaParams *params, PvThread thread);

/* Lets the other fibres of the block run, until all have called this. */
void pv_double_wait_at_barrier (void);
