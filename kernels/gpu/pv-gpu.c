/* Prepares and runs the calls of a launch, through the plug-in's own pv_backend. */
#include "kernels/gpu/pv-gpu.h"

#include "kernels/pv-gemm.h"

/* A product with fewer multiplications than this takes less time than a launch. */
#define SMALL_GEMM_WORK (64 * 64 * 64)

static PvAddress
get_fault_address (PvContext *context)
{
  const PvGpu *self = (PvGpu *) context;

  return (PvAddress){ .block = self->fault, .offset = 0 };
}

static gboolean
clear_fault (PvContext *context, GError **error)
{
  gint32 no_fault = 0;

  return pv_backend.write (context, get_fault_address (context), &no_fault, sizeof no_fault, error);
}

/* Allocates the fault flag, and grows the scratch to @scratch_size. The growth is put down to @launch, so
 * that the device's peak counts it. */
static gboolean
set_aside (PvContext *context, PvLaunch *launch, gsize scratch_size, GError **error)
{
  PvGpu *self = (PvGpu *) context;

  if (!self->fault)
    {
      self->fault = pv_backend.allocate (context, sizeof (gint32), error);
      if (!self->fault || !clear_fault (context, error))
        return FALSE;
    }
  if (scratch_size <= self->scratch_size)
    return TRUE;
  if (!pv_backend.finish (context, error))
    return FALSE;

  if (self->scratch)
    pv_backend.release (context, self->scratch, self->scratch_size);
  launch->prepared_size += scratch_size - self->scratch_size;
  self->scratch = pv_backend.allocate (context, scratch_size, error);
  if (!self->scratch)
    {
      self->scratch_size = 0;
      return FALSE;
    }
  self->scratch_size = scratch_size;
  return TRUE;
}

void
pv_gpu_clear (PvContext *context)
{
  PvGpu *self = (PvGpu *) context;

  if (self->fault)
    pv_backend.release (context, self->fault, sizeof (gint32));
  if (self->scratch)
    pv_backend.release (context, self->scratch, self->scratch_size);
}

/* A kernel is given every slot, so one that it has no use for gets the output. */
static PvAddress
resolve (PvContext *context, const PvLaunch *launch, PvGpuSlot slot)
{
  const PvGpu *self = (PvGpu *) context;
  PvAddress address = launch->out;

  if (slot.area == PV_AREA_FAULT)
    address = get_fault_address (context);
  else if (slot.area == PV_AREA_SCRATCH)
    address = (PvAddress){ .block = self->scratch, .offset = 0 };
  else if (slot.area != PV_AREA_OUT && launch->in[slot.area].block)
    address = launch->in[slot.area];
  address.offset += slot.offset;
  return address;
}

static gboolean
run_call (PvContext *context, const PvLaunch *launch, PvGpuCall *call, GError **error)
{
  const PvGemm *gemm = &call->args.p.gemm;
  PvAddress slots[PV_N_SLOTS];

  /* A scatter in place has nothing to copy. */
  if (call->kernel == PV_KERNEL_COPY && pv_address_equal (launch->in[0], launch->out))
    return TRUE;

  for (guint i = 0; i < PV_N_SLOTS; i++)
    slots[i] = resolve (context, launch, call->slots[i]);
  if (call->kernel != PV_LIBRARY_GEMM)
    return pv_gpu_run_kernel (context, call, slots, error);
  if (!pv_gemm_sides_fit_int (gemm) || gemm->batch > G_MAXINT)
    return pv_fail (error, PV_ERROR_UNSUPPORTED, _ ("a matrix has a side of 2^31 or more"));
  return pv_gpu_run_gemm (context, call, slots, error);
}

static gboolean
is_small (const PvGemm *gemm)
{
  return (double) gemm->m * (double) gemm->n * (double) gemm->k < SMALL_GEMM_WORK;
}

/* Drivers and libraries load or compile code on its first use, which is no part of a node's time. So a kernel
 * is launched on nothing, and a product is worked out on whatever its operands hold: in full if each step
 * repeats it, since the library picks its code by the sizes. */
static gboolean
warm_up (PvContext *context, const PvLaunch *launch, PvGpuCall *call, GError **error)
{
  PvGpuCall idle = *call;

  if (g_atomic_int_get (launch->stopped))
    return TRUE;
  if (call->kernel != PV_LIBRARY_GEMM)
    {
      idle.n_items = 0;
      idle.n_blocks = 1;
      return run_call (context, launch, &idle, error);
    }
  if (launch->is_repeated || call->epilogue || is_small (&call->args.p.gemm))
    return run_call (context, launch, call, error);
  idle.args.p.gemm = pv_gemm_make_dense ((PvGemm){ .batch = 1, .m = 1, .n = 1, .k = 1 });
  return run_call (context, launch, &idle, error);
}

static gboolean
prepare_calls (PvContext *context, PvLaunch *launch, PvLibraryOffer offer, GError **error)
{
  gsize scratch_size;
  GArray *calls = pv_gpu_lower ((PvGpu *) context, launch, offer, &scratch_size);

  launch->prepared = calls;
  launch->taken = offer.fast_paths;
  if (!set_aside (context, launch, scratch_size, error))
    return FALSE;
  for (guint i = 0; i < calls->len; i++)
    {
      PvGpuCall *call = &g_array_index (calls, PvGpuCall, i);

      if (call->epilogue)
        launch->taken |= PV_FAST_PATH_EPILOGUES;
      if (call->kernel != PV_LIBRARY_GEMM && !pv_gpu_prepare_kernel (context, call, launch->activity, error))
        return FALSE;
      if (!warm_up (context, launch, call, error))
        return FALSE;
    }
  return TRUE;
}

/* A library may turn out to lack an epilogue for just these sizes. */
static gboolean
prepare_product (PvContext *context, PvLaunch *launch, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  PvLibraryOffer offer = { 0 };

  if (!pv_gpu_prepare_library (context, launch, &offer, error))
    return FALSE;
  if (prepare_calls (context, launch, offer, &refusal))
    return TRUE;
  if (!offer.epilogues || !g_error_matches (refusal, PV_ERROR, PV_ERROR_UNSUPPORTED))
    {
      g_propagate_error (error, g_steal_pointer (&refusal));
      return FALSE;
    }

  pv_gpu_discard (context, launch);
  offer.epilogues = 0;
  return prepare_calls (context, launch, offer, error);
}

gboolean
pv_gpu_prepare (PvContext *context, PvLaunch *launch, GError **error)
{
  gboolean is_prepared;

  if (!pv_primitive_check_types (launch->primitive, error))
    return FALSE;

  if (pv_gpu_is_for_library (launch->primitive))
    is_prepared = prepare_product (context, launch, error);
  else
    is_prepared = prepare_calls (context, launch, (PvLibraryOffer){ 0 }, error);
  return is_prepared && pv_backend.finish (context, error);
}

void
pv_gpu_discard (PvContext *context, PvLaunch *launch)
{
  g_autoptr (GArray) calls = g_steal_pointer (&launch->prepared);

  for (guint i = 0; i < calls->len; i++)
    pv_gpu_discard_call (&g_array_index (calls, PvGpuCall, i));
}

/* The kernel says only that an index is bad. Which one, the host finds out. */
static gboolean
explain_indices (PvContext *context, const PvLaunch *launch, GError **error)
{
  const PvGather *p = pv_primitive_get_indexing (launch->primitive);
  gsize n_indices = (gsize) (p->batch * p->n_indices);
  g_autofree gint64 *indices = g_try_new (gint64, n_indices);

  if (indices && !pv_backend.read (context, launch->in[1], indices, n_indices * sizeof *indices, error))
    return FALSE;
  if (indices && !pv_primitive_check_indices (launch->primitive, indices, error))
    return FALSE;
  return pv_fail (error, PV_ERROR_RUN, _ ("an index is out of range"));
}

/* This waits for the device, so that the error names the right node. Few primitives can fail. */
static gboolean
check_fault (PvContext *context, const PvLaunch *launch, GError **error)
{
  const PvPrimitive *p = launch->primitive;
  gint32 fault;

  if (!pv_primitive_can_fail (p))
    return TRUE;
  if (!pv_backend.read (context, get_fault_address (context), &fault, sizeof fault, error))
    return FALSE;
  if (!fault)
    return TRUE;
  if (!clear_fault (context, error))
    return FALSE;
  if (pv_primitive_get_indexing (p))
    return explain_indices (context, launch, error);
  return pv_fail_in_chain (p, error);
}

gboolean
pv_gpu_launch (PvContext *context, const PvLaunch *launch, GError **error)
{
  const GArray *calls = launch->prepared;

  for (guint i = 0; i < calls->len; i++)
    if (!run_call (context, launch, &g_array_index (calls, PvGpuCall, i), error))
      return FALSE;
  return check_fault (context, launch, error);
}
