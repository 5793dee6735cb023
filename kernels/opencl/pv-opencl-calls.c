/* The calls of our kernels. */
#include "kernels/opencl/pv-opencl.h"

G_STATIC_ASSERT (PV_N_SLOTS == 12); /* as pv-opencl-kernels.cl has it */

/* The parameters of an entry point that follow its slots. */
enum
{
  ARG_PARAMS = PV_N_SLOTS,
  ARG_OFFSETS,
  ARG_N_ITEMS,
};

/* What PvGpuCall.native points to. */
typedef struct
{
  cl_kernel kernel;
  cl_mem params;
} Native;

#define AS_NAME(ID, name) #name "_entry",

static gboolean
make_native (PvContext *context, PvGpuCall *call, cl_program program, GError **error)
{
  static const char *const names[] = { PV_ALL_KERNELS (AS_NAME) };
  Native *self = g_new0 (Native, 1);
  cl_int status;

  call->native = self;
  self->params = clCreateBuffer (context->device->context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                                 sizeof call->args, &call->args, &status);
  if (!pv_opencl_check (status, "clCreateBuffer", error))
    return FALSE;
  self->kernel = clCreateKernel (program, names[call->kernel], &status);
  return pv_opencl_check (status, "clCreateKernel", error);
}

static gboolean
needs_doubles (const PvPrimitive *p)
{
  return pv_primitive_get_computed_type (p) == PV_DTYPE_FLOAT64
         || (p->kind == PV_PRIMITIVE_CAST && p->cast == PV_DTYPE_FLOAT64);
}

gboolean
pv_opencl_start_preparing (PvContext *context, const PvPrimitive *primitive, const char **activity,
                           GError **error)
{
  if (needs_doubles (primitive) && !context->device->has_doubles)
    return pv_fail (error, PV_ERROR_UNSUPPORTED,
                    _ ("this OpenCL device cannot compute with float64; pin the node to the CPU"));

  /* Drivers compile some of a kernel only when it is first launched, and CLBlast all of its own. */
  g_atomic_pointer_set (activity, _ ("Compiling OpenCL kernels"));
  return TRUE;
}

gboolean
pv_gpu_prepare_kernel (PvContext *context, PvGpuCall *call, const char **activity, GError **error)
{
  cl_program program;

  if (!pv_opencl_start_preparing (context, &call->args.p, activity, error))
    return FALSE;
  program = pv_opencl_get_program (context->device, pv_primitive_get_computed_type (&call->args.p), error);
  if (!program)
    return FALSE;
  return make_native (context, call, program, error);
}

void
pv_gpu_discard_call (PvGpuCall *call)
{
  g_autofree Native *self = call->native;

  if (!self)
    return;
  if (self->kernel)
    clReleaseKernel (self->kernel);
  if (self->params)
    clReleaseMemObject (self->params);
}

gboolean
pv_gpu_run_kernel (PvContext *context, const PvGpuCall *call, const PvAddress *slots, GError **error)
{
  const Native *self = call->native;
  size_t block_size = context->gpu.block_size;
  size_t n_threads = (size_t) call->n_blocks * block_size;
  cl_ulong16 offsets = { 0 };

  for (guint i = 0; i < PV_N_SLOTS; i++)
    {
      offsets.s[i] = slots[i].offset;
      if (!PV_OPENCL (clSetKernelArg, (self->kernel, i, sizeof (cl_mem), &slots[i].block), error))
        return FALSE;
    }
  return PV_OPENCL (clSetKernelArg, (self->kernel, ARG_PARAMS, sizeof (cl_mem), &self->params), error)
         && PV_OPENCL (clSetKernelArg, (self->kernel, ARG_N_ITEMS, sizeof call->n_items, &call->n_items),
                       error)
         && PV_OPENCL (clSetKernelArg, (self->kernel, ARG_OFFSETS, sizeof offsets, &offsets), error)
         && PV_OPENCL (clEnqueueNDRangeKernel,
                       (context->queue, self->kernel, 1, NULL, &n_threads, &block_size, 0, NULL, NULL),
                       error);
}
