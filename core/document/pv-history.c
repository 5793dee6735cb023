#include "core/document/pv-history.h"

/* A pin or a position, with its name and its slot in a table, rounded up. */
#define ENTRY_BYTES 160

void
pv_history_reset (PvHistory *self, PvDocument *document)
{
  pv_history_clear (self);
  *self = (PvHistory){ .documents = g_ptr_array_new_with_free_func ((GDestroyNotify) pv_document_unref),
                       .max_bytes = PV_HISTORY_MAX_BYTES };
  g_ptr_array_add (self->documents, pv_document_ref (document));
}

void
pv_history_clear (PvHistory *self)
{
  g_clear_pointer (&self->documents, g_ptr_array_unref);
}

static gsize
measure_own_feeds (const PvDocument *document, const PvDocument *next)
{
  GHashTableIter iter;
  gpointer tensor, value;
  gsize size = 0;

  g_hash_table_iter_init (&iter, document->feeds);
  while (g_hash_table_iter_next (&iter, &tensor, &value))
    {
      const PvFeedSpec *feed_spec = value;
      const PvFeedSpec *later = g_hash_table_lookup (next->feeds, tensor);

      if (feed_spec->values && (!later || later->values != feed_spec->values))
        size += g_bytes_get_size (feed_spec->values->data);
    }
  return size;
}

/* The bytes that it takes to be able to go back from @next to @document. */
static gsize
measure_step (const PvDocument *document, const PvDocument *next)
{
  gsize size = sizeof *document;

  if (document->graph != next->graph)
    size += pv_graph_measure_tables (document->graph);
  if (document->source != next->source && document->source && document->source->content)
    size += g_bytes_get_size (document->source->content) + pv_arena_get_size (document->graph->arena);
  if (document->pins != next->pins)
    size += ENTRY_BYTES * (gsize) pv_pins_get_n_pins (document->pins);
  if (document->positions != next->positions)
    size += ENTRY_BYTES * (gsize) g_hash_table_size (document->positions);
  if (document->feeds != next->feeds)
    size += measure_own_feeds (document, next);
  return size;
}

static void
drop_oldest_steps (PvHistory *self)
{
  guint oldest = self->current;

  for (gsize size = 0; oldest > 0; oldest--)
    {
      size += measure_step (self->documents->pdata[oldest - 1], self->documents->pdata[oldest]);
      if (size > self->max_bytes && oldest < self->current)
        break;
    }
  g_ptr_array_remove_range (self->documents, 0, oldest);
  self->current -= oldest;
}

void
pv_history_push (PvHistory *self, PvDocument *document, gboolean amends)
{
  g_return_if_fail (self->documents != NULL);

  if (!amends)
    self->current++;
  g_ptr_array_set_size (self->documents, (int) self->current);
  g_ptr_array_add (self->documents, pv_document_ref (document));
  drop_oldest_steps (self);
}

PvDocument *
pv_history_get_current (const PvHistory *self)
{
  return self->documents->pdata[self->current];
}

gboolean
pv_history_can_step (const PvHistory *self, int direction)
{
  gint64 wanted = (gint64) self->current + direction;

  return self->documents && wanted >= 0 && wanted < self->documents->len;
}

PvDocument *
pv_history_step (PvHistory *self, int direction)
{
  g_return_val_if_fail (pv_history_can_step (self, direction), NULL);

  self->current += (guint) direction;
  return pv_history_get_current (self);
}
