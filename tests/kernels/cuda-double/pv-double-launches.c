/* The launches of kernels, and the trace. */
#include "tests/kernels/cuda-double/pv-double-kernels.h"
#include "tests/kernels/cuda-double/pv-double-private.h"

#define MAX_THREADS_IN_BLOCK 1024

typedef struct
{
  const PvDoubleKernel *kernel;
  int card;
  gint64 n_blocks;
  PvCudaParams params;
} Launch;

void
pv_double_note_launch (const char *name)
{
  pv_double.n_launches++;
  if (g_getenv ("PV_DOUBLE_TRACE"))
    g_printerr ("launch: %s\n", name);
}

static void
run_alone (const Launch *launch, PvThread thread)
{
  for (thread.lane = PV_CUDA_BLOCK_SIZE; thread.lane-- > 0;)
    launch->kernel->run (&launch->params, thread, NULL);
}

/* A slot that is none of the card's becomes NULL, so a kernel that uses it crashes. */
static void
run_kernel (gconstpointer data)
{
  Launch launch = *(const Launch *) data;
  PvThread thread = { .n_items = launch.params.n_items, .n_blocks = launch.n_blocks };

  pv_double_note_launch (launch.kernel->name);
  pv_double_misbehave (launch.kernel->name);
  for (guint i = 0; i < PV_N_SLOTS; i++)
    launch.params.slots[i] = pv_double_translate (launch.card, launch.params.slots[i], 1);

  /* Backwards, since a kernel must not count on any order. */
  for (thread.block = launch.n_blocks; thread.block-- > 0;)
    if (launch.kernel->memory_size > 0)
      pv_double_run_block (launch.kernel, &launch.params, thread);
    else
      run_alone (&launch, thread);
}

/* Whether the launch is along one axis, in blocks of the size that the kernels are compiled for. */
static gboolean
is_valid_configuration (dim3 grid, dim3 block)
{
  if (grid.y != 1 || grid.z != 1 || block.y != 1 || block.z != 1)
    return FALSE;
  if (grid.x == 0 || grid.x > G_MAXINT32)
    return FALSE;
  return block.x <= MAX_THREADS_IN_BLOCK && block.x == PV_CUDA_BLOCK_SIZE;
}

cudaError_t
cudaLaunchKernel (const void *kernel, dim3 grid, dim3 block, void **parameters, size_t shared,
                  cudaStream_t stream)
{
  PV_DOUBLE_ENTER ();
  Launch launch = { .kernel = kernel,
                    .card = pv_double_get_card (),
                    .n_blocks = grid.x,
                    .params = *(const PvCudaParams *) parameters[0] };

  if (!kernel || !is_valid_configuration (grid, block))
    return cudaErrorInvalidConfiguration;
  if (pv_double_is_old (launch.card))
    return cudaErrorNoKernelImageForDevice;
  return pv_double_enqueue (stream, run_kernel, &launch, sizeof launch);
}
