/* What the files of the lowering share. */
#pragma once

#include "kernels/gpu/pv-gpu.h"

/* About as many threads as the largest GPUs can keep busy. */
#define PV_ENOUGH_THREADS (1 << 18)

typedef struct
{
  const PvGpu *gpu;
  const PvPrimitive *primitive;
  PvLibraryOffer offer;
  GArray *calls;
  gsize scratch_size;
} PvGpuLowering;

#define PV_SCRATCH_SLOT ((PvGpuSlot){ .area = PV_AREA_SCRATCH })

static inline gint64
pv_divide_up (gint64 count, gint64 divisor)
{
  return (count + divisor - 1) / divisor;
}

static inline gint64
pv_count_vectors (gint64 n_elements)
{
  return pv_divide_up (n_elements, PV_VECTOR_LENGTH);
}

/* pv-gpu-lower.c */

/* Adds a call of a solo kernel or of the library, with the launch's own primitive, operands and output. The
 * result is valid until the next call is added. */
PvGpuCall *pv_gpu_add_call (PvGpuLowering *self, PvKernelId kernel, gint64 n_items);

/* The same for a kernel in which a block takes @n_per_block items. */
PvGpuCall *pv_gpu_add_block_call (PvGpuLowering *self, PvKernelId kernel, gint64 n_items, gint64 n_per_block);

/* Sees to it that the scratch has @size bytes. */
void pv_gpu_need_scratch (PvGpuLowering *self, gint64 size);

/* pv-gpu-lower-chains.c */

void pv_gpu_lower_map (PvGpuLowering *self);
void pv_gpu_lower_select (PvGpuLowering *self);

/* Adds a map of the output onto itself, if the primitive has a chain. */
void pv_gpu_append_chain (PvGpuLowering *self);

/* Has the kernel of the last call apply the chain if that is light, and else appends it. The kernel's vectors
 * start afresh with each row of @row_length elements. */
void pv_gpu_fuse_chain (PvGpuLowering *self, gint64 row_length);

/* pv-gpu-lower-moves.c */

void pv_gpu_lower_copy (PvGpuLowering *self, const PvStridedCopy *copy);
void pv_gpu_lower_gather (PvGpuLowering *self);
void pv_gpu_lower_scatter (PvGpuLowering *self);

/* pv-gpu-lower-sums.c */

void pv_gpu_lower_reduce (PvGpuLowering *self);
void pv_gpu_lower_rows (PvGpuLowering *self);

/* Adds one pass that does @reduce, with each line cut into @n_parts. */
PvGpuCall *pv_gpu_add_reduction (PvGpuLowering *self, const PvReduce *reduce, gint64 n_parts);

/* pv-gpu-lower-products.c */

void pv_gpu_lower_gemm (PvGpuLowering *self);

/* For a convolution that pv_gpu_is_for_library(). */
void pv_gpu_lower_conv_to_gemm (PvGpuLowering *self);

/* pv-gpu-lower-windows.c */

void pv_gpu_lower_conv (PvGpuLowering *self);
void pv_gpu_lower_pool (PvGpuLowering *self);
void pv_gpu_lower_pool_gradient (PvGpuLowering *self);
void pv_gpu_lower_filter_gradient (PvGpuLowering *self);

/* Tells @call how to take its items apart, if each pixel or tap has @n_across of them. */
void pv_gpu_set_window_radices (PvGpuCall *call, const PvWindowing *window, gint64 n_across);
