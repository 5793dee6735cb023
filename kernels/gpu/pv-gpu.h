/* What the CUDA and the OpenCL plug-in share on the host: each primitive becomes calls of our kernels and of
 * the library's GEMM. */
#pragma once

#include "core/run/pv-backend.h"
#include "kernels/gpu/pv-gpu-args.h"

/* Stands in PvGpuCall.kernel for the library's GEMM, whose arguments are a PV_PRIMITIVE_GEMM of floats in one
 * group, without offsets. */
#define PV_LIBRARY_GEMM PV_N_KERNELS

/* A product with fewer multiplications than this takes less time than a launch. */
#define PV_SMALL_GEMM_WORK (64 * 64 * 64)

/* What a call can work on, beside the operands of its launch, which have their own numbers. */
enum
{
  PV_AREA_OUT = PV_MAX_OPERANDS,
  PV_AREA_SCRATCH,
  PV_AREA_FAULT,
};

typedef struct
{
  guint area;
  gsize offset;
} PvGpuSlot;

/* One launch of a kernel, or one call of the library. */
typedef struct
{
  PvKernelId kernel;
  gint64 n_threads;
  PvKernelArgs args;
  PvGpuSlot slots[PV_N_SLOTS];
  gpointer native; /* the plug-in's own */
} PvGpuCall;

/* Each plug-in's PvContext starts with this. */
typedef struct
{
  gpointer fault;   /* the block for PV_SLOT_FAULT */
  gpointer scratch; /* shared by all launches, which follow each other */
  gsize scratch_size;
} PvGpu;

/* Whether one product of the batch takes less time than a launch. */
static inline gboolean
pv_gemm_is_small (const PvGemm *gemm)
{
  return (double) gemm->m * (double) gemm->n * (double) gemm->k < PV_SMALL_GEMM_WORK;
}

/* The calls that do @launch: an array of PvGpuCall, owned by the caller. They share @scratch_size bytes. */
GArray *pv_gpu_lower (const PvLaunch *launch, gsize *scratch_size);

/* PvBackend.prepare for a GPU: it lowers the launch, and has each call's code loaded. */
gboolean pv_gpu_prepare (PvContext *context, PvLaunch *launch, GError **error);

/* PvBackend.launch for a GPU: it starts the calls, and waits only for a primitive that can fail. */
gboolean pv_gpu_launch (PvContext *context, const PvLaunch *launch, GError **error);

/* PvBackend.discard for a GPU. */
void pv_gpu_discard (PvContext *context, PvLaunch *launch);

/* Releases what the context's PvGpu holds. The plug-in calls it when it closes a device. */
void pv_gpu_clear (PvContext *context);

/* Each plug-in defines this. It readies @call, and may put what it needs into its native field. */
gboolean pv_gpu_prepare_call (PvContext *context, PvGpuCall *call, const char **activity, GError **error);

/* Each plug-in defines this. It frees what is in the native field of @call. */
void pv_gpu_discard_call (PvGpuCall *call);

/* Each plug-in defines this. It starts the kernel of @call on @slots, which are all filled in, and does not
 * wait. A kernel with no threads is still launched, which has the driver load it. */
gboolean pv_gpu_run_kernel (PvContext *context, const PvGpuCall *call, const PvAddress *slots,
                            gint64 n_threads, GError **error);

/* Each plug-in defines this. It starts the library's product on @slots, which are all filled in, and does not
 * wait. It refuses a type that the library lacks. */
gboolean pv_gpu_run_gemm (PvContext *context, const PvPrimitive *gemm, const PvAddress *slots,
                          GError **error);
