#include "core/base/pv-arena.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define ALIGNMENT ((gsize) 8)
#define SMALLEST_BLOCK ((gsize) 512)
#define HUGE_PAGE ((gsize) 2 << 20)
#define WORTH_A_HUGE_PAGE ((gsize) 128 << 10) /* since more arrays of that size tend to follow */

typedef struct
{
  gpointer object;
  GDestroyNotify destroy;
} Kept;

typedef struct
{
  char *start;
  gsize size;
} Mapping;

struct PvArena
{
  gatomicrefcount ref_count;
  PvArena *parent;
  GArray *kept;
  char *free_space;
  gsize n_free;
  gsize block_size;
  gsize size;
  gboolean is_compact;
};

PvArena *
pv_arena_new (PvArena *parent)
{
  PvArena *self = g_new0 (PvArena, 1);

  g_atomic_ref_count_init (&self->ref_count);
  if (parent)
    self->parent = pv_arena_ref (parent);
  self->kept = g_array_new (FALSE, FALSE, sizeof (Kept));
  self->block_size = SMALLEST_BLOCK;
  return self;
}

PvArena *
pv_arena_new_compact (void)
{
  PvArena *self = pv_arena_new (NULL);

  self->is_compact = TRUE;
  return self;
}

PvArena *
pv_arena_ref (PvArena *self)
{
  g_atomic_ref_count_inc (&self->ref_count);
  return self;
}

void
pv_arena_unref (PvArena *self)
{
  /* A loop, not recursion: every edit adds one link to the chain of parents. */
  while (self && g_atomic_ref_count_dec (&self->ref_count))
    {
      PvArena *parent = self->parent;

      for (guint i = self->kept->len; i-- > 0;)
        {
          Kept *kept = &g_array_index (self->kept, Kept, i);

          kept->destroy (kept->object);
        }
      g_array_unref (self->kept);
      g_free (self);
      self = parent;
    }
}

gpointer
pv_arena_keep (PvArena *self, gpointer object, GDestroyNotify destroy)
{
  Kept kept = { object, destroy };

  g_array_append_val (self->kept, kept);
  return object;
}

PvArena *
pv_arena_add_annex (PvArena *self)
{
  return pv_arena_keep (self, pv_arena_new (NULL), (GDestroyNotify) pv_arena_unref);
}

gsize
pv_arena_get_size (const PvArena *self)
{
  return self->size;
}

gpointer
pv_try_alloc_huge (gsize size)
{
  gpointer block;

  if (posix_memalign (&block, HUGE_PAGE, size) != 0)
    return NULL;
  madvise (block, size, MADV_HUGEPAGE);
  return block;
}

static void
free_mapping (gpointer data)
{
  Mapping *mapping = data;

  munmap (mapping->start, mapping->size);
  g_free (mapping);
}

/* Mapped, and not from malloc(): its heap cannot use the hole of such a block again once something that lasts
 * has settled there, and so would grow with each edit. NULL if there is no room. */
static gpointer
add_huge_block (PvArena *self, gsize wanted)
{
  /* The kernel would give small pages to a last part that does not fill a huge one. */
  gsize size = (wanted + HUGE_PAGE - 1) & ~(HUGE_PAGE - 1);
  char *room = mmap (NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  gsize lead;
  Mapping mapping;

  if (room == MAP_FAILED)
    return NULL;
  lead = (HUGE_PAGE - (guintptr) room % HUGE_PAGE) % HUGE_PAGE;
  mapping = (Mapping){ .start = room + lead, .size = size };
  if (lead > 0)
    munmap (room, lead);
  munmap (mapping.start + size, HUGE_PAGE - lead);
  madvise (mapping.start, size, MADV_HUGEPAGE);

  pv_arena_keep (self, g_memdup2 (&mapping, sizeof mapping), free_mapping);
  self->size += size;
  return mapping.start;
}

static gpointer
add_block (PvArena *self, gsize size)
{
  if (size >= HUGE_PAGE && !self->is_compact)
    {
      gpointer block = add_huge_block (self, size);

      if (block)
        return block;
    }
  self->size += size;
  return pv_arena_keep (self, g_malloc0 (size), g_free);
}

gpointer
pv_arena_alloc (PvArena *self, gsize size)
{
  size = (MAX (size, 1) + ALIGNMENT - 1) & ~(ALIGNMENT - 1);
  if (size > self->n_free)
    {
      gboolean starts_huge_page = size >= WORTH_A_HUGE_PAGE && size <= HUGE_PAGE;

      if (self->is_compact || (size > self->block_size / 2 && !starts_huge_page))
        return add_block (self, size);

      self->block_size = starts_huge_page ? HUGE_PAGE : MIN (4 * self->block_size, HUGE_PAGE);
      self->free_space = add_block (self, self->block_size);
      self->n_free = self->block_size;
    }
  self->n_free -= size;
  self->free_space += size;
  return self->free_space - size;
}

gpointer
pv_arena_memdup (PvArena *self, gconstpointer data, gsize size)
{
  gpointer copy = pv_arena_alloc (self, size);

  if (size > 0)
    memcpy (copy, data, size);
  return copy;
}

char *
pv_arena_strndup (PvArena *self, const char *text, gsize length)
{
  char *copy = pv_arena_alloc (self, length + 1);

  if (length > 0)
    memcpy (copy, text, length);
  return copy;
}

char *
pv_arena_strdup (PvArena *self, const char *text)
{
  return pv_arena_strndup (self, text, strlen (text));
}
