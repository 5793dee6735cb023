/* The instructions that copy: to and from the host, and between devices. */
#include "core/run/pv-executor-private.h"

static PvAddress
get_address (const PvPart *self, guint buffer)
{
  return pv_storage_locate (self->routine, buffer);
}

static gsize
get_size (const PvPart *self, guint buffer)
{
  return pv_routine_get_buffer (self->routine, buffer)->size;
}

/* A GPU needs every element spelled out, and takes a feed on every step from memory that it reaches directly.
 */
gboolean
pv_part_stage_upload (PvPart *self, PvTask *task, GError **error)
{
  const PvInstruction *upload = task->instruction;

  if (self->queue->device.backend->is_host)
    return TRUE;
  if (upload->is_once && pv_tensor_is_dense (upload->uploaded))
    return TRUE;

  task->staging = pv_queue_allocate_on_host (self->queue, get_size (self, upload->out), error);
  if (!task->staging)
    return FALSE;
  pv_tensor_read (upload->uploaded, pv_get_host_pointer (task->staging));
  return TRUE;
}

gboolean
pv_part_upload (PvPart *self, const PvTask *task, GError **error)
{
  const PvInstruction *upload = task->instruction;
  PvAddress to = get_address (self, upload->out);
  GBytes *data;

  if (self->queue->device.backend->is_host)
    {
      pv_tensor_read (upload->uploaded, pv_address_get_pointer (to));
      return TRUE;
    }
  data = task->staging ? task->staging : upload->uploaded->data;
  return self->queue->device.backend->write (self->queue->device.context, to, g_bytes_get_data (data, NULL),
                                             get_size (self, upload->out), error);
}

gboolean
pv_part_download (PvPart *self, const PvTask *task, GError **error)
{
  const PvTensor *result = self->routine->results->pdata[task->instruction->result];
  guint buffer = task->instruction->in[0];

  if (get_size (self, buffer) == 0)
    return TRUE;
  return self->queue->device.backend->read (self->queue->device.context, get_address (self, buffer),
                                            pv_get_host_pointer (result->data), get_size (self, buffer),
                                            error);
}

static const PvQueue *
get_receiver (const PvPart *self, const PvTask *send)
{
  return pv_routine_get_owner (self->routine, send->instruction->out);
}

static gboolean
stage_send (PvPart *self, PvTask *task, GError **error)
{
  gsize size = get_size (self, task->instruction->out);

  if (task->staging || size == 0 || !pv_copy_route_is_staged (task->route))
    return TRUE;
  task->staging = pv_queue_allocate_on_host (self->queue, size, error);
  return task->staging != NULL;
}

/* @known maps each receiver so far to a task that has the route there. */
static gboolean
route_send (PvPart *self, PvTask *task, GHashTable *known, GError **error)
{
  const PvQueue *receiver = get_receiver (self, task);
  const PvTask *earlier = g_hash_table_lookup (known, receiver);

  if (earlier)
    task->route = earlier->route;
  else if (!pv_copy_route_find (&self->queue->device, &receiver->device, &task->route, error))
    return FALSE;
  g_hash_table_insert (known, (gpointer) receiver, task);

  /* What is sent only once has its staging only for that long. */
  if (task->instruction->is_once)
    return TRUE;
  return stage_send (self, task, error);
}

gboolean
pv_part_find_routes (PvPart *self, GError **error)
{
  g_autoptr (GHashTable) known = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < self->tasks->len; i++)
    {
      PvTask *task = &g_array_index (self->tasks, PvTask, i);

      if (task->instruction->kind == PV_INSTRUCTION_SEND && !route_send (self, task, known, error))
        return pv_executor_blame (self->queue->executor, task->instruction->node, error);
    }
  return TRUE;
}

static gboolean
transfer (PvPart *self, PvTask *task, GError **error)
{
  PvParcel parcel = {
    .sender = &self->queue->device,
    .from = get_address (self, task->instruction->in[0]),
    .receiver = &get_receiver (self, task)->device,
    .to = get_address (self, task->instruction->out),
    .size = get_size (self, task->instruction->out),
  };
  gpointer staging = NULL;

  if (!stage_send (self, task, error))
    return FALSE;
  if (task->staging)
    staging = pv_get_host_pointer (task->staging);
  return pv_copy_route_send (task->route, &parcel, staging, error);
}

gboolean
pv_part_send (PvPart *self, PvTask *task, GError **error)
{
  PvExecutor *executor = self->queue->executor;

  if (get_size (self, task->instruction->out) > 0 && !transfer (self, task, error))
    return FALSE;

  pthread_mutex_lock (&executor->lock);
  self->routine->storage[task->instruction->out].arrival = executor->round;
  pthread_cond_broadcast (&pv_routine_get_owner (self->routine, task->instruction->out)->signalled);
  pthread_mutex_unlock (&executor->lock);
  return TRUE;
}

void
pv_part_await (PvPart *self, const PvTask *task)
{
  PvExecutor *executor = self->queue->executor;

  pthread_mutex_lock (&executor->lock);
  while (self->routine->storage[task->instruction->in[0]].arrival != executor->round && !executor->error)
    pthread_cond_wait (&self->queue->signalled, &executor->lock);
  pthread_mutex_unlock (&executor->lock);
}
