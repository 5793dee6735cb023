/* Linux promises more memory than it has, and ends the process when the promise is called in. So we keep
 * count. */
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "kernels/cpu/pv-cpu.h"

#define ALIGNMENT 64
#define PAGE ((gsize) 4096)
#define HUGE_PAGE ((gsize) 2 << 20)
#define MAX_TOUCHED ((gsize) 256 << 20)

#define KIBIBYTE 1024

/* In bytes, over all contexts, because planned devices share the one memory. */
static atomic_size_t n_in_use;
static atomic_size_t n_allowed;

/* The number that follows @label in a file; G_MAXSIZE if there is none. */
static gsize
read_amount (const char *path, const char *label, gsize unit)
{
  g_autofree char *text = NULL;
  const char *found;
  gsize amount;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return G_MAXSIZE;
  found = strstr (text, label);
  if (!found)
    return G_MAXSIZE;
  amount = g_ascii_strtoull (found + strlen (label), NULL, 10);
  return amount > 0 ? amount * unit : G_MAXSIZE;
}

static gsize
measure_free_memory (void)
{
  gsize available = read_amount ("/proc/meminfo", "MemAvailable:", KIBIBYTE);
  gsize container = read_amount ("/sys/fs/cgroup/memory.max", "", 1);

  return MIN (available, container);
}

/* Free memory is measured at the start of a run, and again before saying no, since other programs come and
 * go. */
static gboolean
reserve (gsize size)
{
  if (n_in_use == 0 || n_in_use + size > n_allowed)
    n_allowed = measure_free_memory ();
  if (atomic_fetch_add (&n_in_use, size) + size <= n_allowed)
    return TRUE;
  n_in_use -= size;
  return FALSE;
}

/* Mapped, so that freeing it gives it back at once; in huge pages, which the matrix kernels walk faster; and
 * touched, so that the first step is timed like the others. */
static gpointer
map_large (gsize size)
{
  char *block = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (block == MAP_FAILED)
    return NULL;
  madvise (block, size, MADV_HUGEPAGE);
  for (gsize at = 0; at < MIN (size, MAX_TOUCHED); at += PAGE)
    block[at] = 0;
  return block;
}

static gpointer
take_block (gsize size)
{
  if (size >= HUGE_PAGE)
    return map_large (size);
  return aligned_alloc (ALIGNMENT, (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT);
}

gpointer
pv_cpu_allocate (gsize size, GError **error)
{
  if (reserve (size))
    {
      gpointer block = take_block (size);

      if (block)
        return block;
      n_in_use -= size;
    }
  pv_set_out_of_memory (error, size);
  return NULL;
}

void
pv_cpu_release (gpointer block, gsize size)
{
  if (size >= HUGE_PAGE)
    munmap (block, size);
  else
    free (block);
  n_in_use -= size;
}

gboolean
pv_cpu_grow_scratch (PvContext *context, gsize size, GError **error)
{
  gpointer larger;

  if (size <= context->scratch_size)
    return TRUE;
  larger = pv_cpu_allocate (size, error);
  if (!larger)
    return FALSE;
  if (context->scratch)
    pv_cpu_release (context->scratch, context->scratch_size);
  context->scratch = larger;
  context->scratch_size = size;
  return TRUE;
}
