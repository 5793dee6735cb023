#include "core/document/pv-document.h"

static GHashTable *
new_feed_table (void)
{
  return g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) pv_tensor_unref);
}

PvDocument *
pv_document_new (PvGraph *graph)
{
  PvDocument *self = g_atomic_rc_box_new0 (PvDocument);

  self->graph = pv_graph_ref (graph);
  self->soft = TRUE;
  self->targets = g_ptr_array_new_with_free_func (g_free);
  self->feeds = new_feed_table ();
  return self;
}

PvDocument *
pv_document_copy (const PvDocument *self)
{
  PvDocument *copy = g_atomic_rc_box_new (PvDocument);

  *copy = *self;

  pv_graph_ref (copy->graph);
  pv_pins_ref (copy->pins);
  if (copy->machine)
    pv_machine_ref (copy->machine);
  g_ptr_array_ref (copy->targets);
  g_hash_table_ref (copy->feeds);
  return copy;
}

PvDocument *
pv_document_ref (PvDocument *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvDocument *self = data;

  pv_graph_unref (self->graph);
  pv_pins_unref (self->pins);
  g_clear_pointer (&self->machine, pv_machine_unref);
  g_ptr_array_unref (self->targets);
  g_hash_table_unref (self->feeds);
}

void
pv_document_unref (PvDocument *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

void
pv_document_take_machine (PvDocument *self, PvMachine *machine)
{
  g_clear_pointer (&self->machine, pv_machine_unref);
  self->machine = machine;
}

void
pv_document_take_targets (PvDocument *self, GPtrArray *targets)
{
  g_ptr_array_unref (self->targets);
  self->targets = targets;
}

void
pv_document_set_pins (PvDocument *self, const GArray *pins)
{
  pv_pins_unref (self->pins);
  self->pins = pv_pins_new ((gconstpointer) pins->data, pins->len);
}

void
pv_document_set_feed (PvDocument *self, const char *tensor, PvTensor *value)
{
  g_autoptr (GHashTable) old = g_steal_pointer (&self->feeds);
  GHashTableIter iter;
  gpointer name, other;

  self->feeds = new_feed_table ();
  for (g_hash_table_iter_init (&iter, old); g_hash_table_iter_next (&iter, &name, &other);)
    g_hash_table_insert (self->feeds, g_strdup (name), pv_tensor_ref (other));
  g_hash_table_insert (self->feeds, g_strdup (tensor), pv_tensor_ref (value));
}
