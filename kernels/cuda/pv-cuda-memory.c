/* cudaMalloc and cudaFree are slow, and the second waits for the whole card. So released blocks are kept for
 * the next request of their size, which the set-up of a model with repeating layers soon makes. */
#include "kernels/cuda/pv-cuda.h"

/* Sizes are rounded up to a multiple of this, so that more requests can use the same spare block. */
#define GRAIN 512

/* cuBLAS and the loading of kernels need memory too, and cannot ask for ours. */
#define MAX_SPARE_SIZE ((gsize) 64 << 20)

static gsize
round_up (gsize size)
{
  return (size + GRAIN - 1) / GRAIN * GRAIN;
}

static gboolean
free_list (gpointer size, gpointer list, gpointer unused)
{
  for (const GSList *spare = list; spare; spare = spare->next)
    PV_CUDA (cudaFree, (spare->data), NULL);
  g_slist_free (list);
  return TRUE;
}

void
pv_cuda_free_spares (PvContext *context)
{
  g_hash_table_foreach_remove (context->spares, free_list, NULL);
  context->spare_size = 0;
}

static gpointer
check_allocation (cudaError_t status, const char *call, gpointer block, gsize size, GError **error)
{
  if (status == cudaErrorMemoryAllocation)
    {
      pv_cuda_check (status, call, NULL); /* which clears CUDA's last error */
      pv_set_out_of_memory (error, size);
      return NULL;
    }
  if (!pv_cuda_check (status, call, error))
    return NULL;
  return block;
}

gpointer
pv_cuda_allocate (PvContext *context, gsize size, GError **error)
{
  gsize rounded = round_up (size);
  GSList *spares = g_hash_table_lookup (context->spares, GSIZE_TO_POINTER (rounded));
  gpointer block = NULL;
  cudaError_t status;

  if (spares)
    {
      block = spares->data;
      g_hash_table_insert (context->spares, GSIZE_TO_POINTER (rounded), g_slist_delete_link (spares, spares));
      context->spare_size -= rounded;
      return block;
    }
  if (!pv_cuda_enter (context->index, error))
    return NULL;

  status = cudaMalloc (&block, rounded);
  if (status == cudaErrorMemoryAllocation)
    {
      cudaGetLastError ();
      pv_cuda_free_spares (context);
      status = cudaMalloc (&block, rounded);
    }
  return check_allocation (status, "cudaMalloc", block, size, error);
}

void
pv_cuda_release (PvContext *context, gpointer block, gsize size)
{
  gsize rounded = round_up (size);
  GSList *spares = g_hash_table_lookup (context->spares, GSIZE_TO_POINTER (rounded));

  g_hash_table_insert (context->spares, GSIZE_TO_POINTER (rounded), g_slist_prepend (spares, block));
  context->spare_size += rounded;
  if (context->spare_size > MAX_SPARE_SIZE && pv_cuda_enter (context->index, NULL))
    pv_cuda_free_spares (context);
}

/* This and the release enter the card first. On a fresh thread they would otherwise give a context to card 0,
 * which may be hidden. */
gpointer
pv_cuda_allocate_on_host (guint index, gsize size, GError **error)
{
  gpointer block = NULL;
  cudaError_t status;

  if (!pv_cuda_enter ((int) index, error))
    return NULL;
  status = cudaHostAlloc (&block, size, cudaHostAllocPortable);
  return check_allocation (status, "cudaHostAlloc", block, size, error);
}

void
pv_cuda_release_on_host (guint index, gpointer block, gsize size)
{
  if (pv_cuda_enter ((int) index, NULL))
    PV_CUDA (cudaFreeHost, (block), NULL);
}
