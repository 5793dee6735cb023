/* The memory of a device, and the data that lie in it between routines. */
#include "core/run/pv-executor-private.h"

/* Spare blocks are of no use once shapes change. They are released when a new size finds more than this much.
 */
#define MAX_IDLE_BYTES ((gsize) 32 << 20)

typedef struct
{
  PvMemoryBlock block;
  PvQueue *queue;
  gboolean is_recycled;
  PvTensor *constant; /* whose elements it has; or NULL */
} OwnBlock;

typedef struct
{
  PvOpenDevice device;
  gpointer block;
  gsize size;
} HostBlock;

void
pv_queue_hold (PvQueue *self, gsize size)
{
  self->held += size;
  self->peak = MAX (self->peak, self->held);
}

static void
release_block (gpointer data)
{
  g_autofree OwnBlock *own = data;
  PvQueue *queue = own->queue;

  if (own->constant)
    {
      g_hash_table_remove (queue->constants, own->constant);
      pv_tensor_unref (own->constant);
    }
  queue->device.backend->release (queue->device.context, own->block.memory, own->block.size);
  queue->held -= own->block.size;
}

static void
give_back (PvMemoryBlock *block)
{
  OwnBlock *own = (OwnBlock *) block;
  GPtrArray *spares = g_hash_table_lookup (own->queue->spares, GSIZE_TO_POINTER (block->size));

  if (!own->is_recycled)
    {
      release_block (own);
      return;
    }
  if (!spares)
    {
      spares = g_ptr_array_new_with_free_func (release_block);
      g_hash_table_insert (own->queue->spares, GSIZE_TO_POINTER (block->size), spares);
    }
  g_ptr_array_add (spares, own);
  own->queue->n_spare_bytes += block->size;
}

void
pv_queue_release_spares (PvQueue *self)
{
  if (self->spares)
    g_hash_table_remove_all (self->spares);
  self->n_spare_bytes = 0;
}

static OwnBlock *
make_block (PvQueue *self, gsize size, GError **error)
{
  OwnBlock own = { .block = { .device = self->index, .size = size, .give_back = give_back }, .queue = self };

  /* A buffer's size is cut off there, so the backend would name the wrong one. */
  if (size >= PV_MAX_BUFFER_SIZE)
    {
      g_autofree char *amount = g_format_size (PV_MAX_BUFFER_SIZE);

      g_set_error (error, PV_ERROR, PV_ERROR_RUN, _ ("out of memory for %s or more"), amount);
      return NULL;
    }

  if (self->n_spare_bytes > MAX (MAX_IDLE_BYTES, self->held / 2))
    pv_queue_release_spares (self);
  own.block.memory = self->device.backend->allocate (self->device.context, size, error);
  if (!own.block.memory)
    return NULL;
  pv_queue_hold (self, size);
  return g_memdup2 (&own, sizeof own);
}

PvMemoryBlock *
pv_queue_allocate (PvQueue *self, gsize size, gboolean is_recycled, GError **error)
{
  GPtrArray *spares = g_hash_table_lookup (self->spares, GSIZE_TO_POINTER (size));
  OwnBlock *own;

  if (spares && spares->len > 0)
    {
      own = g_ptr_array_steal_index (spares, spares->len - 1);
      self->n_spare_bytes -= size;
    }
  else
    own = make_block (self, size, error);
  if (!own)
    return NULL;

  own->is_recycled = is_recycled;
  g_ref_count_init (&own->block.references);
  return &own->block;
}

void
pv_queue_remember_constant (PvQueue *self, PvTensor *tensor, PvMemoryBlock *block)
{
  ((OwnBlock *) block)->constant = pv_tensor_ref (tensor);
  g_hash_table_insert (self->constants, tensor, block);
}

PvMemoryBlock *
pv_queue_find_constant (const PvQueue *self, const PvTensor *tensor)
{
  return g_hash_table_lookup (self->constants, tensor);
}

static void
release_on_host (gpointer data)
{
  g_autofree HostBlock *host = data;

  host->device.backend->release_on_host (host->device.index, host->block, host->size);
}

GBytes *
pv_queue_allocate_on_host (const PvQueue *self, gsize size, GError **error)
{
  HostBlock host = { .device = self->device, .size = MAX (size, 1) };

  host.block = self->device.backend->allocate_on_host (self->device.index, host.size, error);
  if (!host.block)
    return NULL;
  return g_bytes_new_with_free_func (host.block, size, release_on_host, g_memdup2 (&host, sizeof host));
}

static PvAddress
locate (const PvDatum *datum)
{
  return (PvAddress){ .block = datum->block->memory, .offset = datum->offset };
}

gboolean
pv_executor_read_datum (PvDatum *datum, gpointer executor, GError **error)
{
  const PvQueue *queue = datum->block ? &((PvExecutor *) executor)->queues[datum->block->device] : NULL;
  g_autoptr (PvDatum) on_host = NULL;
  gpointer elements;

  if (datum->tensor || !pv_dtype_is_in (datum->dtype, PV_ANY_MOVABLE))
    return TRUE;

  on_host = pv_datum_new_on_host (datum->dtype, &datum->shape, &elements);
  if (!on_host)
    {
      pv_set_out_of_memory (error, pv_datum_get_size (datum));
      return FALSE;
    }
  if (queue && pv_datum_get_size (datum) > 0
      && !queue->device.backend->read (queue->device.context, locate (datum), elements,
                                       pv_datum_get_size (datum), error))
    return FALSE;
  datum->tensor = g_steal_pointer (&on_host->tensor);
  return TRUE;
}

/* @tensor has @size bytes when it is spelled out. NULL stands for zeros. */
static gboolean
write_tensor (PvQueue *self, PvAddress to, const PvTensor *tensor, gsize size, GError **error)
{
  g_autofree gpointer spelled = NULL;

  if (tensor && pv_tensor_is_dense (tensor))
    return self->device.backend->write (self->device.context, to, g_bytes_get_data (tensor->data, NULL), size,
                                        error);

  spelled = g_try_malloc0 (size);
  if (!spelled)
    {
      pv_set_out_of_memory (error, size);
      return FALSE;
    }
  if (tensor)
    pv_tensor_read (tensor, spelled);
  return self->device.backend->write (self->device.context, to, spelled, size, error);
}

gboolean
pv_queue_take_datum (PvQueue *self, PvDatum *datum, GError **error)
{
  gsize size = pv_datum_get_size (datum);
  PvMemoryBlock *block;

  if (size == 0 || (datum->block && datum->block->device == self->index))
    return TRUE;
  if (!pv_executor_read_datum (datum, self->executor, error))
    return FALSE;
  block = pv_queue_allocate (self, size, TRUE, error);
  if (!block)
    return FALSE;

  g_clear_pointer (&datum->block, pv_memory_block_unref);
  datum->block = block;
  datum->offset = 0;
  return write_tensor (self, locate (datum), datum->tensor, size, error);
}

/* Copies a @part that is on the device already. */
static gboolean
copy_part (PvQueue *self, const PvDatum *part, PvAddress to, GError **error)
{
  const PvBackend *backend = self->device.backend;
  gint64 count = pv_shape_count (&part->shape);
  PvPrimitive copy = {
    .kind = PV_PRIMITIVE_COPY,
    .dtype = part->dtype,
    .count = count,
    .copy = { .shape = PV_SHAPE (count), .from.stride = { 1 }, .to.stride = { 1 } },
  };
  PvLaunch launch = { .primitive = &copy,
                      .in = { locate (part) },
                      .out = to,
                      .stopped = &self->executor->stopped,
                      .activity = &self->activity };
  gboolean is_done = backend->prepare (self->device.context, &launch, error)
                     && backend->launch (self->device.context, &launch, error)
                     && (!backend->finish || backend->finish (self->device.context, error));

  g_atomic_pointer_set (&self->activity, NULL);
  if (launch.prepared)
    backend->discard (self->device.context, &launch);
  return is_done;
}

static gboolean
write_part (PvQueue *self, PvDatum *part, PvAddress to, gsize size, GError **error)
{
  if (size == 0)
    return TRUE;
  if (part && part->block && part->block->device == self->index)
    return copy_part (self, part, to, error);
  if (part && !pv_executor_read_datum (part, self->executor, error))
    return FALSE;
  return write_tensor (self, to, part ? part->tensor : NULL, size, error);
}

PvDatum *
pv_queue_join (PvQueue *self, PvDType dtype, const PvShape *shape, const GPtrArray *parts, GError **error)
{
  g_autoptr (PvDatum) whole = pv_datum_new (dtype, shape);
  gint64 size = pv_shape_bytes (shape, pv_dtype_get_carrier (dtype));
  PvAddress to;

  if (size == 0)
    return g_steal_pointer (&whole);
  whole->block = pv_queue_allocate (self, (gsize) (size > 0 ? size : PV_MAX_BUFFER_SIZE), TRUE, error);
  if (!whole->block)
    return NULL;

  to = locate (whole);
  for (guint i = 0; i < parts->len; i++)
    {
      gsize part_size = parts->pdata[i] ? pv_datum_get_size (parts->pdata[i]) : (gsize) size / parts->len;

      if (!write_part (self, parts->pdata[i], to, part_size, error))
        return NULL;
      to.offset += part_size;
    }
  return g_steal_pointer (&whole);
}
