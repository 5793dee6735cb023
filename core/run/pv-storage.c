/* Where each buffer of an executor lies. */
#include "core/run/pv-executor-private.h"
#include "core/run/pv-memory.h"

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

static gpointer
allocate (PvQueue *queue, gsize size, GError **error)
{
  gpointer block;

  /* A buffer's size is cut off there, so the backend would name the wrong one. */
  if (size >= PV_MAX_BUFFER_SIZE)
    {
      g_autofree char *amount = g_format_size (PV_MAX_BUFFER_SIZE);

      g_set_error (error, PV_ERROR, PV_ERROR_RUN, _ ("out of memory for %s or more"), amount);
      return NULL;
    }
  block = queue->device.backend->allocate (queue->device.context, size, error);
  if (block)
    pv_queue_hold (queue, size);
  return block;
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

gboolean
pv_storage_give_block (PvExecutor *self, guint buffer, GError **error)
{
  PvStorage *storage = &self->storage[buffer];
  gsize size = pv_executor_get_buffer (self, buffer)->size;

  if (storage->address.block || size == 0)
    return TRUE;
  storage->address.block = allocate (pv_executor_get_owner (self, buffer), size, error);
  storage->has_own_block = storage->address.block != NULL;
  return storage->has_own_block;
}

void
pv_storage_release (PvExecutor *self, guint buffer)
{
  PvQueue *owner = pv_executor_get_owner (self, buffer);
  PvStorage *storage = &self->storage[buffer];

  g_clear_pointer (&storage->pinned, g_bytes_unref);
  if (!storage->has_own_block)
    return;
  owner->device.backend->release (owner->device.context, g_steal_pointer (&storage->address.block),
                                  pv_executor_get_buffer (self, buffer)->size);
  owner->held -= pv_executor_get_buffer (self, buffer)->size;
  storage->has_own_block = FALSE;
}

static gboolean
blame_buffer (PvExecutor *self, guint buffer, GError **error)
{
  return pv_executor_blame (self, pv_executor_get_buffer (self, buffer)->node, error);
}

/* The host's end of a copy, if the other end is a GPU, lies in memory that the GPU reaches directly. */
static gboolean
pin (PvExecutor *self, guint buffer, guint other_end, GError **error)
{
  PvQueue *owner = pv_executor_get_owner (self, buffer);
  PvQueue *partner = pv_executor_get_owner (self, other_end);
  const PvBuffer *about = pv_executor_get_buffer (self, buffer);
  PvStorage *storage = &self->storage[buffer];

  if (!owner->device.backend->is_host || partner->device.backend->is_host)
    return TRUE;
  if (storage->pinned || !about->varies || about->is_variable)
    return TRUE;

  storage->pinned = pv_queue_allocate_on_host (partner, about->size, error);
  if (!storage->pinned)
    return blame_buffer (self, buffer, error);
  storage->address.block = pv_get_host_pointer (storage->pinned);
  pv_queue_hold (owner, about->size);
  return TRUE;
}

/* What a device is sent needs its room before the sender starts. */
static gboolean
set_aside_for_sends (PvExecutor *self, GError **error)
{
  for (guint i = 0; i < self->program->instructions->len; i++)
    {
      const PvInstruction *send = pv_program_get_instruction (self->program, i);

      if (send->kind != PV_INSTRUCTION_SEND || pv_executor_get_buffer (self, send->out)->size == 0)
        continue;
      if (!pv_executor_get_buffer (self, send->out)->varies
          && !pv_storage_give_block (self, send->out, error))
        return blame_buffer (self, send->out, error);
      if (!pin (self, send->in[0], send->out, error) || !pin (self, send->out, send->in[0], error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
set_aside_workspaces (PvExecutor *self, GError **error)
{
  guint n_buffers = self->program->buffers->len;
  g_autofree PvWorkspace *workspaces = g_new (PvWorkspace, self->n_queues);
  g_autofree guint8 *is_in_workspace = g_new (guint8, n_buffers + 1);
  g_autofree gsize *offsets = NULL;

  for (guint i = 0; i < n_buffers; i++)
    {
      const PvBuffer *buffer = pv_executor_get_buffer (self, i);

      is_in_workspace[i] = buffer->varies && !buffer->is_variable && !self->storage[i].pinned;
    }
  offsets = pv_memory_lay_out (self->program, is_in_workspace, workspaces, self->n_queues);

  for (guint i = 0; i < self->n_queues; i++)
    {
      PvQueue *queue = &self->queues[i];

      if (workspaces[i].size == 0)
        continue;
      queue->workspace_size = workspaces[i].size;
      queue->workspace = allocate (queue, workspaces[i].size, error);
      if (!queue->workspace)
        return blame_buffer (self, workspaces[i].largest, error);
    }
  for (guint i = 0; i < n_buffers; i++)
    if (is_in_workspace[i])
      self->storage[i].address =
          (PvAddress){ .block = pv_executor_get_owner (self, i)->workspace, .offset = offsets[i] };
  return TRUE;
}

static gboolean
set_aside_results (PvExecutor *self, GError **error)
{
  for (guint i = 0; i < self->program->results->len; i++)
    {
      const PvOperand *operand = &pv_program_get_result (self->program, i)->operand;
      GBytes *data = pv_queue_allocate_on_host (pv_executor_get_owner (self, operand->buffer),
                                                pv_executor_get_buffer (self, operand->buffer)->size, error);

      if (!data)
        return blame_buffer (self, operand->buffer, error);
      g_ptr_array_add (self->results, pv_tensor_new (operand->dtype, &operand->shape, data));
    }
  return TRUE;
}

gboolean
pv_storage_set_aside (PvExecutor *self, GError **error)
{
  g_autofree guint *n_readers = pv_program_count_readers (self->program);

  for (guint i = 0; i < self->program->buffers->len; i++)
    {
      self->storage[i].n_readers = n_readers[i];

      /* A variable has a reader that never finishes, so it is never released. */
      if (pv_executor_get_buffer (self, i)->is_variable)
        self->storage[i].n_readers++;
    }
  return set_aside_for_sends (self, error) && set_aside_workspaces (self, error)
         && set_aside_results (self, error);
}
