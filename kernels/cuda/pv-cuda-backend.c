/* Streams, copies and launches. */
#include "kernels/cuda/pv-cuda-params.h"
#include "kernels/cuda/pv-cuda.h"

#define NANOSECONDS_PER_MILLISECOND 1e6

static gboolean
cuda_finish (PvContext *context, GError **error)
{
  return pv_cuda_enter (context->index, error) && PV_CUDA (cudaStreamSynchronize, (context->compute), error);
}

/* This also closes a context that was only partly opened. Nothing can be done about an error here. */
static void
cuda_close (PvContext *context)
{
  cudaStream_t streams[] = { context->compute, context->inward, context->outward };

  pv_gpu_clear (context);
  PV_CUDA (cudaSetDevice, (context->index), NULL);
  g_hash_table_unref (context->graphs);
  pv_cuda_close_blas (context);
  pv_cuda_free_spares (context);
  if (context->computed)
    g_array_append_val (context->stamps, context->computed);
  for (guint i = 0; i < context->stamps->len; i++)
    PV_CUDA (cudaEventDestroy, (g_array_index (context->stamps, cudaEvent_t, i)), NULL);
  for (guint i = 0; i < G_N_ELEMENTS (streams); i++)
    if (streams[i])
      PV_CUDA (cudaStreamDestroy, (streams[i]), NULL);

  g_array_unref (context->stamps);
  g_hash_table_unref (context->spares);
  g_free (context);
}

static PvContext *
cuda_open (guint index, GError **error)
{
  PvContext *context;

  /* By default a wait spins, on a core that the CPU's share of the graph needs. */
  if (!pv_cuda_enter ((int) index, error) || !PV_CUDA (cudaSetDeviceFlags, (cudaDeviceScheduleYield), error))
    return NULL;

  context = g_new0 (PvContext, 1);
  context->gpu.block_size = PV_CUDA_BLOCK_SIZE;
  context->index = (int) index;
  context->graphs = pv_cuda_new_graph_table ();
  context->stamps = g_array_new (FALSE, FALSE, sizeof (cudaEvent_t));
  context->spares = g_hash_table_new (NULL, NULL);
  if (PV_CUDA (cudaStreamCreateWithFlags, (&context->compute, cudaStreamNonBlocking), error)
      && PV_CUDA (cudaStreamCreateWithFlags, (&context->inward, cudaStreamNonBlocking), error)
      && PV_CUDA (cudaStreamCreateWithFlags, (&context->outward, cudaStreamNonBlocking), error)
      && PV_CUDA (cudaEventCreateWithFlags, (&context->computed, cudaEventDisableTiming), error))
    return context;

  cuda_close (context);
  return NULL;
}

static gboolean
cuda_write (PvContext *context, PvAddress to, gconstpointer data, gsize size, GError **error)
{
  return pv_cuda_enter (context->index, error)
         && PV_CUDA (cudaMemcpyAsync,
                     (pv_cuda_resolve (to), data, size, cudaMemcpyHostToDevice, context->inward), error)
         && PV_CUDA (cudaStreamSynchronize, (context->inward), error);
}

/* Makes the next outward copy wait for the launches so far. */
static gboolean
follow_computing (PvContext *context, GError **error)
{
  return pv_cuda_enter (context->index, error)
         && PV_CUDA (cudaEventRecord, (context->computed, context->compute), error)
         && PV_CUDA (cudaStreamWaitEvent, (context->outward, context->computed, 0), error);
}

static gboolean
cuda_read (PvContext *context, PvAddress from, gpointer data, gsize size, GError **error)
{
  return follow_computing (context, error)
         && PV_CUDA (cudaMemcpyAsync,
                     (data, pv_cuda_resolve (from), size, cudaMemcpyDeviceToHost, context->outward), error)
         && PV_CUDA (cudaStreamSynchronize, (context->outward), error);
}

/* Without direct access a copy still works: the driver takes it through the host. */
static gboolean
cuda_connect (PvContext *context, PvContext *receiver, gboolean *is_direct, GError **error)
{
  int is_possible = 0;
  cudaError_t status;

  *is_direct = receiver->index == context->index;
  if (*is_direct)
    return TRUE;
  if (!pv_cuda_enter (context->index, error)
      || !PV_CUDA (cudaDeviceCanAccessPeer, (&is_possible, context->index, receiver->index), error))
    return FALSE;
  if (!is_possible)
    return TRUE;

  status = cudaDeviceEnablePeerAccess (receiver->index, 0);
  *is_direct = status == cudaSuccess || status == cudaErrorPeerAccessAlreadyEnabled;
  if (!*is_direct && status != cudaErrorTooManyPeers)
    return pv_cuda_check (status, "cudaDeviceEnablePeerAccess", error);
  cudaGetLastError ();
  return TRUE;
}

static gboolean
cuda_copy (PvContext *context, PvAddress from, PvContext *receiver, PvAddress to, gsize size, GError **error)
{
  return follow_computing (context, error)
         && PV_CUDA (cudaMemcpyPeerAsync,
                     (pv_cuda_resolve (to), receiver->index, pv_cuda_resolve (from), context->index, size,
                      context->outward),
                     error)
         && PV_CUDA (cudaStreamSynchronize, (context->outward), error);
}

static gboolean
cuda_stamp (PvContext *context, guint number, GError **error)
{
  cudaEvent_t event;

  if (!pv_cuda_enter (context->index, error))
    return FALSE;
  if (number == context->stamps->len)
    {
      if (!PV_CUDA (cudaEventCreateWithFlags, (&event, cudaEventDefault), error))
        return FALSE;
      g_array_append_val (context->stamps, event);
    }
  return PV_CUDA (cudaEventRecord, (g_array_index (context->stamps, cudaEvent_t, number), context->compute),
                  error);
}

static gboolean
cuda_read_stamp (PvContext *context, guint number, gint64 *nanoseconds, GError **error)
{
  const cudaEvent_t *stamps = (cudaEvent_t *) context->stamps->data;
  float milliseconds;

  if (!PV_CUDA (cudaEventElapsedTime, (&milliseconds, stamps[0], stamps[number]), error))
    return FALSE;
  *nanoseconds = (gint64) ((double) milliseconds * NANOSECONDS_PER_MILLISECOND);
  return TRUE;
}

#define AS_KERNELS(ID, suffix, Element, size, class) [PV_DTYPE_##ID] = &pv_cuda_kernels_##suffix,

gboolean
pv_gpu_prepare_kernel (PvContext *context, PvGpuCall *call, const char **activity, GError **error)
{
  static const PvCudaKernels *const kernels[PV_N_DTYPES] = { PV_COMPUTED_TYPES (AS_KERNELS) };

  call->native = (gpointer) kernels[pv_primitive_get_computed_type (&call->args.p)]->entries[call->kernel];
  if (call->n_blocks > G_MAXINT32)
    return pv_fail (error, PV_ERROR_UNSUPPORTED, _ ("a tensor has more elements than CUDA has threads"));
  return TRUE;
}

void
pv_gpu_discard_call (PvGpuCall *call)
{
  if (call->kernel == PV_LIBRARY_GEMM)
    g_clear_pointer (&call->native, pv_cuda_free_matmul);
}

gboolean
pv_gpu_run_kernel (PvContext *context, const PvGpuCall *call, const PvAddress *slots, GError **error)
{
  PvCudaParams params = { .n_items = call->n_items, .args = call->args };
  dim3 grid = { .x = (unsigned) call->n_blocks, .y = 1, .z = 1 };
  dim3 block = { .x = PV_CUDA_BLOCK_SIZE, .y = 1, .z = 1 };
  void *parameters[] = { &params };

  for (guint i = 0; i < PV_N_SLOTS; i++)
    params.slots[i] = pv_cuda_resolve (slots[i]);
  return pv_cuda_enter (context->index, error)
         && PV_CUDA (cudaLaunchKernel, (call->native, grid, block, parameters, 0, context->compute), error);
}

/* A launch that can fail waits for the card, which a graph cannot. */
static gboolean
cuda_prepare (PvContext *context, PvLaunch *launch, GError **error)
{
  if (!pv_gpu_prepare (context, launch, error))
    return FALSE;
  if (launch->is_repeated && !pv_primitive_can_fail (launch->primitive))
    launch->taken |= launch->allowed & PV_FAST_PATH_GRAPHS;
  return TRUE;
}

static void
cuda_discard (PvContext *context, PvLaunch *launch)
{
  if (launch->taken & PV_FAST_PATH_GRAPHS)
    g_hash_table_remove_all (context->graphs);
  pv_gpu_discard (context, launch);
}

const PvBackend pv_backend = {
  .version = PV_BACKEND_VERSION,
  .fast_paths = PV_FAST_PATH_EPILOGUES | PV_FAST_PATH_GRAPHS | PV_FAST_PATH_TENSOR_CORES | PV_FAST_PATH_TF32,
  .discover = pv_cuda_discover,
  .open = cuda_open,
  .close = cuda_close,
  .allocate = pv_cuda_allocate,
  .release = pv_cuda_release,
  .allocate_on_host = pv_cuda_allocate_on_host,
  .release_on_host = pv_cuda_release_on_host,
  .write = cuda_write,
  .read = cuda_read,
  .connect = cuda_connect,
  .copy = cuda_copy,
  .prepare = cuda_prepare,
  .launch = pv_gpu_launch,
  .launch_together = pv_cuda_launch_together,
  .discard = cuda_discard,
  .finish = cuda_finish,
  .stamp = cuda_stamp,
  .read_stamp = cuda_read_stamp,
};
