/* What the CUDA and the OpenCL plug-in share on the host: each primitive becomes calls of our kernels and of
 * the library's GEMM. */
#pragma once

#include "core/run/pv-backend.h"
#include "kernels/gpu/pv-gpu-args.h"

/* Stands in PvGpuCall.kernel for the library's GEMM, whose arguments are a PV_PRIMITIVE_GEMM of floats. */
#define PV_LIBRARY_GEMM PV_N_KERNELS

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

/* What a library can do to a single product before it stores that, in this order. */
typedef enum
{
  PV_EPILOGUE_RESIDUAL = 1 << 0, /* adds a matrix that lies as the output does */
  PV_EPILOGUE_BIAS = 1 << 1,     /* adds one row to each row */
  PV_EPILOGUE_RELU = 1 << 2,
} PvEpilogue;

/* The slots of the library's GEMM. */
enum
{
  PV_SLOT_A = PV_SLOT_IN,
  PV_SLOT_B,
  PV_SLOT_RESIDUAL,
  PV_SLOT_BIAS,
};

/* One launch of a kernel, or one call of the library. */
typedef struct
{
  PvKernelId kernel;
  gint64 n_items;
  gint64 n_blocks;
  PvKernelArgs args;
  PvGpuSlot slots[PV_N_SLOTS];
  PvEpilogue epilogue;
  PvFastPaths fast_paths; /* by which the library uses the tensor cores */
  gpointer native;        /* the plug-in's own */
} PvGpuCall;

/* Each plug-in's PvContext starts with this. */
typedef struct
{
  /* The plug-in sets these when it opens a device. */
  guint block_size;      /* that the kernels are compiled for */
  gboolean takes_groups; /* else its library is given one group of products at a time, without offsets */

  gpointer fault;   /* the block for PV_SLOT_FAULT */
  gpointer scratch; /* shared by all launches, which follow each other */
  gsize scratch_size;
} PvGpu;

/* How the library will do a product. */
typedef struct
{
  PvEpilogue epilogues;   /* the parts that it can do */
  PvFastPaths fast_paths; /* see PvGpuCall */
} PvLibraryOffer;

/* The calls that do @launch on @gpu: an array of PvGpuCall, owned by the caller. They share @scratch_size
 * bytes. */
GArray *pv_gpu_lower (const PvGpu *gpu, const PvLaunch *launch, PvLibraryOffer offer, gsize *scratch_size);

/* Whether pv_gpu_lower() gives @primitive to the library. */
gboolean pv_gpu_is_for_library (const PvPrimitive *primitive);

/* PvBackend.prepare for a GPU: it lowers the launch, and has each call's code loaded. */
gboolean pv_gpu_prepare (PvContext *context, PvLaunch *launch, GError **error);

/* PvBackend.launch for a GPU: it starts the calls, and waits only for a primitive that can fail. */
gboolean pv_gpu_launch (PvContext *context, const PvLaunch *launch, GError **error);

/* PvBackend.discard for a GPU. */
void pv_gpu_discard (PvContext *context, PvLaunch *launch);

/* Releases what the context's PvGpu holds. The plug-in calls it when it closes a device. */
void pv_gpu_clear (PvContext *context);

/* Each plug-in defines the rest. */

/* Readies the library for the product of @launch, and fills in what it has to @offer, which starts as zeros.
 */
gboolean pv_gpu_prepare_library (PvContext *context, const PvLaunch *launch, PvLibraryOffer *offer,
                                 GError **error);

/* Readies a @call of a kernel, and may put what it needs into its native field. */
gboolean pv_gpu_prepare_kernel (PvContext *context, PvGpuCall *call, const char **activity, GError **error);

/* Frees what is in the native field of @call. */
void pv_gpu_discard_call (PvGpuCall *call);

/* Starts the kernel of @call on @slots, which are all filled in, and does not wait. A kernel with no items is
 * still launched, which has the driver load it. */
gboolean pv_gpu_run_kernel (PvContext *context, const PvGpuCall *call, const PvAddress *slots,
                            GError **error);

/* Starts the library's product on @slots, which are all filled in, and does not wait. It may keep something
 * in the native field of @call. It fails with PV_ERROR_UNSUPPORTED for a type or an epilogue that the library
 * lacks.
 */
gboolean pv_gpu_run_gemm (PvContext *context, PvGpuCall *call, const PvAddress *slots, GError **error);
