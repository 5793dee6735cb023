/* Our kernels, and CLBlast's GEMM. */
#include "kernels/opencl/pv-opencl.h"
#include "kernels/pv-gemm.h"

#include <clblast_c.h>

/* Fixed, because some drivers compile a kernel again for each size of work-group. */
#define GROUP_SIZE 64

G_STATIC_ASSERT (PV_N_SLOTS == 12); /* as pv-opencl-kernels.cl has it */

/* The parameters of an entry point that follow its slots. */
enum
{
  ARG_PARAMS = PV_N_SLOTS,
  ARG_OFFSETS,
  ARG_N_THREADS,
};

/* What PvGpuCall.native points to. */
typedef struct
{
  cl_kernel kernel;
  cl_mem params;
  size_t group_size;
} Native;

/* CLBlast's caches are not safe for threads. A call only enqueues, so the devices still work at the same
 * time. */
static GMutex clblast_lock;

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
  if (!pv_opencl_check (status, "clCreateKernel", error))
    return FALSE;
  if (!PV_OPENCL (clGetKernelWorkGroupInfo,
                  (self->kernel, context->device->id, CL_KERNEL_WORK_GROUP_SIZE, sizeof self->group_size,
                   &self->group_size, NULL),
                  error))
    return FALSE;
  self->group_size = CLAMP (self->group_size, 1, GROUP_SIZE);
  return TRUE;
}

static gboolean
prepare_gemm (PvContext *context, PvDType dtype, GError **error)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&clblast_lock);

  return pv_opencl_mend_tuning (context, dtype, error);
}

static gboolean
needs_doubles (const PvPrimitive *p)
{
  return pv_primitive_get_computed_type (p) == PV_DTYPE_FLOAT64
         || (p->kind == PV_PRIMITIVE_CAST && p->cast == PV_DTYPE_FLOAT64);
}

gboolean
pv_gpu_prepare_call (PvContext *context, PvGpuCall *call, const char **activity, GError **error)
{
  const PvPrimitive *p = &call->args.p;
  cl_program program;

  if (needs_doubles (p) && !context->device->has_doubles)
    return pv_fail (error, PV_ERROR_UNSUPPORTED,
                    _ ("this OpenCL device cannot compute with float64; pin the node to the CPU"));

  /* Drivers compile some of a kernel only when it is first launched, and CLBlast all of its own. */
  g_atomic_pointer_set (activity, _ ("Compiling OpenCL kernels"));
  if (call->kernel == PV_LIBRARY_GEMM)
    return prepare_gemm (context, p->dtype, error);
  program = pv_opencl_get_program (context->device, pv_primitive_get_computed_type (p), error);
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
pv_gpu_run_kernel (PvContext *context, const PvGpuCall *call, const PvAddress *slots, gint64 n_threads,
                   GError **error)
{
  const Native *self = call->native;
  size_t n_groups = ((size_t) MAX (n_threads, 1) + self->group_size - 1) / self->group_size;
  size_t n_items = n_groups * self->group_size;
  cl_ulong16 offsets = { 0 };

  for (guint i = 0; i < PV_N_SLOTS; i++)
    {
      offsets.s[i] = slots[i].offset;
      if (!PV_OPENCL (clSetKernelArg, (self->kernel, i, sizeof (cl_mem), &slots[i].block), error))
        return FALSE;
    }
  return PV_OPENCL (clSetKernelArg, (self->kernel, ARG_PARAMS, sizeof (cl_mem), &self->params), error)
         && PV_OPENCL (clSetKernelArg, (self->kernel, ARG_N_THREADS, sizeof n_threads, &n_threads), error)
         && PV_OPENCL (clSetKernelArg, (self->kernel, ARG_OFFSETS, sizeof offsets, &offsets), error)
         && PV_OPENCL (clEnqueueNDRangeKernel,
                       (context->queue, self->kernel, 1, NULL, &n_items, &self->group_size, 0, NULL, NULL),
                       error);
}

static CLBlastTranspose
get_transpose (gboolean is_transposed)
{
  return is_transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
}

#define DEFINE_MULTIPLY(name, Type, gemm, batched)                                                         \
  static CLBlastStatusCode name (cl_command_queue queue, const PvGemm *g, PvAddress a, PvAddress b,        \
                                 PvAddress out)                                                            \
  {                                                                                                        \
    CLBlastTranspose op_a = get_transpose (g->transpose_a);                                                \
    CLBlastTranspose op_b = get_transpose (g->transpose_b);                                                \
    size_t m = (size_t) g->m;                                                                              \
    size_t n = (size_t) g->n;                                                                              \
    size_t k = (size_t) g->k;                                                                              \
    size_t lda = (size_t) g->a.leading;                                                                    \
    size_t ldb = (size_t) g->b.leading;                                                                    \
    size_t ldc = (size_t) g->out.leading;                                                                  \
    size_t a_start = a.offset / sizeof (Type);                                                             \
    size_t b_start = b.offset / sizeof (Type);                                                             \
    size_t out_start = out.offset / sizeof (Type);                                                         \
                                                                                                           \
    if (g->batch == 1)                                                                                     \
      return gemm (CLBlastLayoutRowMajor, op_a, op_b, m, n, k, 1, a.block, a_start, lda, b.block, b_start, \
                   ldb, 0, out.block, out_start, ldc, &queue, NULL);                                       \
    return batched (CLBlastLayoutRowMajor, op_a, op_b, m, n, k, 1, a.block, a_start, lda,                  \
                    (size_t) g->a.stride, b.block, b_start, ldb, (size_t) g->b.stride, 0, out.block,       \
                    out_start, ldc, (size_t) g->out.stride, (size_t) g->batch, &queue, NULL);              \
  }

DEFINE_MULTIPLY (multiply_float32, float, CLBlastSgemm, CLBlastSgemmStridedBatched)
DEFINE_MULTIPLY (multiply_float64, double, CLBlastDgemm, CLBlastDgemmStridedBatched)

typedef CLBlastStatusCode (*MultiplyFunc) (cl_command_queue queue, const PvGemm *g, PvAddress a, PvAddress b,
                                           PvAddress out);

/* A type that is not listed is refused. */
static const MultiplyFunc multipliers[PV_N_DTYPES] = {
  [PV_DTYPE_FLOAT32] = multiply_float32,
  [PV_DTYPE_FLOAT64] = multiply_float64,
};

/* Beyond a size that depends on the device, the batched GEMM of CLBlast 1.5 ignores offsets and strides. */
static CLBlastStatusCode
multiply (MultiplyFunc multiplier, cl_command_queue queue, const PvPrimitive *p, PvAddress a, PvAddress b,
          PvAddress out)
{
  gint64 size = pv_dtype_get_runnable_size (p->dtype);
  CLBlastStatusCode status = CLBlastSuccess;
  PvGemm g = p->gemm;

  if (!pv_gemm_is_small (&g))
    g.batch = 1;
  for (gint64 done = 0; done < p->gemm.batch && status == CLBlastSuccess; done += g.batch)
    {
      status = multiplier (queue, &g, a, b, out);
      a.offset += (gsize) (g.a.stride * size);
      b.offset += (gsize) (g.b.stride * size);
      out.offset += (gsize) (g.out.stride * size);
    }
  return status;
}

/* The element of its block at which the matrices in @slot end, or a little beyond. */
static gint64
find_end (const PvPrimitive *p, PvAddress slot, PvMatrices matrices, gint64 n_rows)
{
  gint64 start = (gint64) slot.offset / MAX (pv_dtype_get_runnable_size (p->dtype), 1);

  return start + (p->gemm.batch - 1) * matrices.stride + n_rows * matrices.leading;
}

/* CLBlast counts the elements of a buffer in an int. */
static gboolean
is_within_reach (const PvPrimitive *p, const PvAddress *slots)
{
  const PvGemm *g = &p->gemm;

  return find_end (p, slots[PV_SLOT_IN], g->a, g->transpose_a ? g->k : g->m) <= G_MAXINT
         && find_end (p, slots[PV_SLOT_IN + 1], g->b, g->transpose_b ? g->n : g->k) <= G_MAXINT
         && find_end (p, slots[PV_SLOT_OUT], g->out, g->m) <= G_MAXINT;
}

gboolean
pv_gpu_run_gemm (PvContext *context, const PvPrimitive *gemm, const PvAddress *slots, GError **error)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&clblast_lock);
  MultiplyFunc multiplier = multipliers[gemm->dtype];
  CLBlastStatusCode status;

  if (!multiplier)
    return pv_fail_for_type (gemm->dtype, error);
  if (!is_within_reach (gemm, slots))
    return pv_fail (error, PV_ERROR_UNSUPPORTED,
                    _ ("CLBlast cannot reach beyond the first 2^31 elements of the step's memory"));
  status = multiply (multiplier, context->queue, gemm, slots[PV_SLOT_IN], slots[PV_SLOT_IN + 1],
                     slots[PV_SLOT_OUT]);
  return pv_opencl_check (status, "CLBlast's GEMM", error);
}
