/* Memory for immutable values that live and die together, such as the nodes of one file. */
#pragma once

#include <glib.h>

typedef struct PvArena PvArena;

/* The new arena keeps @parent alive, so its values may point into the parent's. Any thread may read
 * an arena, once the one thread that fills it has finished. */
PvArena *pv_arena_new (PvArena *parent);

/* For a few large arrays, of which many sets may be kept: each gets a block of just its size. Huge pages are
 * quicker to fill, but rounding up to them can take half as much again. */
PvArena *pv_arena_new_compact (void);
PvArena *pv_arena_ref (PvArena *self);
void pv_arena_unref (PvArena *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PvArena, pv_arena_unref)

/* Returns zeroed memory that lasts as long as the arena. Never NULL, even for a @size of 0. */
gpointer pv_arena_alloc (PvArena *self, gsize size) __attribute__ ((returns_nonnull));
#define pv_arena_new0(self, Type, n) ((Type *) pv_arena_alloc (self, sizeof (Type) * (gsize) (n)))

/* A copy of @size bytes, owned by the arena. @data may be NULL if @size is 0. */
gpointer pv_arena_memdup (PvArena *self, gconstpointer data, gsize size);

/* A copy of exactly @length bytes of @text with a NUL after them, owned by the arena. */
char *pv_arena_strndup (PvArena *self, const char *text, gsize length);

/* A copy of @text, owned by the arena. */
char *pv_arena_strdup (PvArena *self, const char *text);

/* Borrows a new arena that goes when @self does, for another thread to fill or to keep some values together.
 */
PvArena *pv_arena_add_annex (PvArena *self);

/* The bytes of its blocks, without its parent's and without the objects that it keeps. */
gsize pv_arena_get_size (const PvArena *self);

/* Takes over @object until the arena goes, and returns it. */
gpointer pv_arena_keep (PvArena *self, gpointer object, GDestroyNotify destroy);

/* Memory that the caller frees with g_free(), or NULL if there is no room. It is in huge pages where there
 * are any: faulting in small ones was a fifth of the time to open a large graph. */
gpointer pv_try_alloc_huge (gsize size);
