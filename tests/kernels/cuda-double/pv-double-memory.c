/* A card's address is in pages that nobody may touch. What it stands for is stored elsewhere. */
#include <string.h>
#include <sys/mman.h>

#include "tests/kernels/cuda-double/pv-double-private.h"

/* In place of a card. */
#define HOST (-1)

typedef struct
{
  int card;
  char *address;
  char *storage;
  gsize size;
} Block;

typedef struct
{
  int to_card;
  int from_card;
  void *to;
  const void *from;
  gsize size;
} Copy;

static GList *blocks;

static Block *
find_block (const void *address)
{
  for (const GList *item = blocks; item; item = item->next)
    {
      Block *block = item->data;

      if ((guintptr) address - (guintptr) block->address < block->size)
        return block;
    }
  return NULL;
}

char *
pv_double_translate (int card, const void *address, gsize size)
{
  const Block *block = find_block (address);
  gsize offset;

  if (!block)
    return card == HOST ? (char *) address : NULL;

  offset = (gsize) ((const char *) address - block->address);
  if (block->card != card || size > block->size - offset)
    return NULL;
  return block->storage + offset;
}

static void *
add_block (int card, gsize size)
{
  Block block = { .card = card, .storage = g_malloc (size), .size = size };

  memset (block.storage, PV_DOUBLE_FRESH_BYTE, size);
  if (card == HOST)
    block.address = block.storage;
  else
    block.address = mmap (NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  blocks = g_list_prepend (blocks, g_memdup2 (&block, sizeof block));
  return block.address;
}

static cudaError_t
remove_block (void *address, gboolean is_on_host)
{
  PV_DOUBLE_LOCK ();
  Block *block = find_block (address);

  pv_double_make_context ();
  g_assert_true (block && block->address == address && (block->card == HOST) == is_on_host);
  if (is_on_host)
    pv_double.n_handles--;
  else
    {
      pv_double_drain_card (block->card);
      pv_double.allocated[block->card] -= block->size;
      munmap (block->address, block->size);
    }
  blocks = g_list_remove (blocks, block);
  g_free (block->storage);
  g_free (block);
  return cudaSuccess;
}

cudaError_t
cudaMalloc (void **block, size_t size)
{
  PV_DOUBLE_ENTER ();

  if (size > PV_DOUBLE_CARD_MEMORY - pv_double.allocated[pv_double_get_card ()])
    return cudaErrorMemoryAllocation;
  *block = add_block (pv_double_get_card (), size);
  pv_double.allocated[pv_double_get_card ()] += size;
  pv_double.n_allocations++;
  return cudaSuccess;
}

cudaError_t
cudaFree (void *block)
{
  return remove_block (block, FALSE);
}

cudaError_t
cudaHostAlloc (void **block, size_t size, unsigned flags)
{
  PV_DOUBLE_ENTER ();

  if (size > PV_DOUBLE_CARD_MEMORY)
    return cudaErrorMemoryAllocation;
  *block = add_block (HOST, size);
  pv_double.n_handles++;
  return cudaSuccess;
}

cudaError_t
cudaFreeHost (void *block)
{
  return remove_block (block, TRUE);
}

static gboolean
try_copy (const Copy *copy, gboolean for_real)
{
  char *to = pv_double_translate (copy->to_card, copy->to, copy->size);
  const char *from = pv_double_translate (copy->from_card, copy->from, copy->size);
  gboolean is_between_cards =
      copy->from_card != HOST && copy->to_card != HOST && copy->from_card != copy->to_card;
  gsize n_lost = is_between_cards && pv_double_damages_copies_from (copy->from_card) ? 1 : 0;

  if (!to || !from)
    return FALSE;
  if (for_real)
    memcpy (to, from, copy->size - n_lost);
  return TRUE;
}

static void
do_copy (gconstpointer copy)
{
  if (!try_copy (copy, TRUE))
    pv_double_lose_cards (cudaErrorIllegalAddress);
}

static cudaError_t
enqueue_copy (Copy copy, cudaStream_t stream)
{
  if (!try_copy (&copy, FALSE))
    return cudaErrorInvalidValue;
  return pv_double_enqueue (stream, do_copy, &copy, sizeof copy);
}

/* It treats pageable memory as strictly as pinned: neither is touched before the stream gets there. */
cudaError_t
cudaMemcpyAsync (void *to, const void *from, size_t size, enum cudaMemcpyKind kind, cudaStream_t stream)
{
  PV_DOUBLE_ENTER ();
  gboolean is_inward = kind == cudaMemcpyHostToDevice;
  const void *on_host = is_inward ? from : to;
  Copy copy = { .to_card = HOST, .from_card = HOST, .to = to, .from = from, .size = size };

  if (kind != cudaMemcpyDeviceToHost)
    copy.to_card = pv_double_get_card ();
  if (!is_inward)
    copy.from_card = pv_double_get_card ();
  if (!find_block (on_host))
    pv_double.n_pageable_copies++;
  return enqueue_copy (copy, stream);
}

cudaError_t
cudaMemcpyPeerAsync (void *to, int to_device, const void *from, int from_device, size_t size,
                     cudaStream_t stream)
{
  PV_DOUBLE_ENTER ();

  if (pv_double_find_card (to_device) < 0 || pv_double_find_card (from_device) < 0)
    return cudaErrorInvalidDevice;
  pv_double.n_peer_copies++;
  return enqueue_copy ((Copy){ .to_card = pv_double_find_card (to_device),
                               .from_card = pv_double_find_card (from_device),
                               .to = to,
                               .from = from,
                               .size = size },
                       stream);
}
