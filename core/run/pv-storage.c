/* Where each buffer of a routine lies. */
#include "core/run/pv-executor-private.h"
#include "core/run/pv-memory.h"

PvAddress
pv_storage_locate (const PvRoutine *self, guint buffer)
{
  const PvStorage *storage = &self->storage[buffer];
  const PvMemoryBlock *block =
      storage->is_in_workspace ? pv_routine_get_owner (self, buffer)->workspace : storage->block;

  if (storage->pinned)
    return (PvAddress){ .block = pv_get_host_pointer (storage->pinned), .offset = 0 };
  return (PvAddress){ .block = block ? block->memory : NULL, .offset = storage->offset };
}

gboolean
pv_storage_give_block (PvRoutine *self, guint buffer, GError **error)
{
  const PvBuffer *about = pv_routine_get_buffer (self, buffer);
  PvStorage *storage = &self->storage[buffer];

  if (storage->block || about->varies || about->size == 0)
    return TRUE;
  storage->block = pv_queue_allocate (pv_routine_get_owner (self, buffer), about->size, FALSE, error);
  return storage->block != NULL;
}

void
pv_storage_release (PvRoutine *self, guint buffer)
{
  PvStorage *storage = &self->storage[buffer];

  if (storage->pinned)
    pv_routine_get_owner (self, buffer)->held -= g_bytes_get_size (storage->pinned);
  g_clear_pointer (&storage->pinned, g_bytes_unref);
  g_clear_pointer (&storage->block, pv_memory_block_unref);
}

static gboolean
blame_buffer (PvRoutine *self, guint buffer, GError **error)
{
  return pv_executor_blame (self->executor, pv_routine_get_buffer (self, buffer)->node, error);
}

/* Whether it is filled and read within each run of the routine. */
static gboolean
is_passing (const PvBuffer *buffer)
{
  return buffer->varies && !buffer->is_imported && !buffer->is_exported;
}

/* The host's end of a copy, if the other end is a GPU, lies in memory that the GPU reaches directly. */
static gboolean
pin (PvRoutine *self, guint buffer, guint other_end, GError **error)
{
  PvQueue *owner = pv_routine_get_owner (self, buffer);
  PvQueue *partner = pv_routine_get_owner (self, other_end);
  const PvBuffer *about = pv_routine_get_buffer (self, buffer);
  PvStorage *storage = &self->storage[buffer];

  if (!owner->device.backend->is_host || partner->device.backend->is_host)
    return TRUE;
  if (storage->pinned || !is_passing (about))
    return TRUE;

  storage->pinned = pv_queue_allocate_on_host (partner, about->size, error);
  if (!storage->pinned)
    return blame_buffer (self, buffer, error);
  pv_queue_hold (owner, about->size);
  return TRUE;
}

/* What a device is sent needs its room before the sender starts. */
static gboolean
set_aside_for_sends (PvRoutine *self, GError **error)
{
  const PvProgram *program = self->plan->program;

  for (guint i = 0; i < program->instructions->len; i++)
    {
      const PvInstruction *send = pv_program_get_instruction (program, i);

      if (send->kind != PV_INSTRUCTION_SEND || pv_routine_get_buffer (self, send->out)->size == 0)
        continue;
      if (!pv_storage_give_block (self, send->out, error))
        return blame_buffer (self, send->out, error);
      if (!pin (self, send->in[0], send->out, error) || !pin (self, send->out, send->in[0], error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
grow_workspace (PvQueue *queue, gsize size, GError **error)
{
  if (size == 0 || (queue->workspace && queue->workspace->size >= size))
    return TRUE;
  g_clear_pointer (&queue->workspace, pv_memory_block_unref);
  queue->workspace = pv_queue_allocate (queue, size, FALSE, error);
  return queue->workspace != NULL;
}

static gboolean
set_aside_workspaces (PvRoutine *self, GError **error)
{
  guint n_buffers = self->plan->program->buffers->len;
  guint n_devices = self->executor->n_queues;
  g_autofree PvWorkspace *workspaces = g_new (PvWorkspace, n_devices);
  g_autofree guint8 *is_in_workspace = g_new (guint8, n_buffers + 1);
  g_autofree gsize *offsets = NULL;

  for (guint i = 0; i < n_buffers; i++)
    is_in_workspace[i] = is_passing (pv_routine_get_buffer (self, i)) && !self->storage[i].pinned;
  offsets = pv_memory_lay_out (self->plan->program, is_in_workspace, workspaces, n_devices);

  for (guint i = 0; i < n_devices; i++)
    if (!grow_workspace (&self->executor->queues[i], workspaces[i].size, error))
      return blame_buffer (self, workspaces[i].largest, error);
  for (guint i = 0; i < n_buffers; i++)
    {
      self->storage[i].is_in_workspace = is_in_workspace[i];
      self->storage[i].offset = offsets[i];
    }
  return TRUE;
}

static gboolean
set_aside_results (PvRoutine *self, GError **error)
{
  for (guint i = 0; i < self->plan->program->results->len; i++)
    {
      const PvOperand *operand = &pv_program_get_result (self->plan->program, i)->operand;
      GBytes *data = pv_queue_allocate_on_host (pv_routine_get_owner (self, operand->buffer),
                                                pv_routine_get_buffer (self, operand->buffer)->size, error);

      if (!data)
        return blame_buffer (self, operand->buffer, error);
      g_ptr_array_add (self->results, pv_tensor_new (operand->dtype, &operand->shape, data));
    }
  return TRUE;
}

gboolean
pv_storage_set_aside (PvRoutine *self, GError **error)
{
  g_autofree guint *n_readers = pv_program_count_readers (self->plan->program);

  for (guint i = 0; i < self->plan->program->buffers->len; i++)
    self->storage[i].n_readers = n_readers[i];
  return set_aside_for_sends (self, error) && set_aside_workspaces (self, error)
         && set_aside_results (self, error);
}
