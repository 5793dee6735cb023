#include "core/run/pv-executor.h"

#include "core/base/pv-text.h"
#include "core/run/pv-hardware.h"

typedef struct
{
  const PvBackend *backend;
  PvContext *context; /* NULL for a device that the step does not use */
  GPtrArray *instructions;
  GThreadPool *thread;
} Queue;

struct PvExecutor
{
  PvPlan *plan;
  Queue *queues;        /* by device */
  PvAddress *addresses; /* by buffer */

  /* The step under way. */
  PvEventFunc func;
  gpointer data;
  GCancellable *cancellable;

  GMutex lock; /* guards what follows */
  GCond changed;
  guint8 *awaited; /* by buffer: another device has yet to fill it */
  guint n_busy;
  GError *error;
};

static const PvBuffer *
get_buffer (const PvExecutor *self, guint buffer)
{
  return pv_program_get_buffer (self->plan->program, buffer);
}

static Queue *
get_queue (const PvExecutor *self, guint buffer)
{
  return &self->queues[get_buffer (self, buffer)->device];
}

static void
blame_node (const PvExecutor *self, guint index, GError **error)
{
  const PvNode *node = self->plan->placement->typing->graph->nodes[index];

  g_prefix_error (error, _ ("%s (%s) on %s: "), node->name, node->op,
                  pv_placement_get_device (self->plan->placement, index)->label);
}

static gpointer
allocate_on_host (gsize size, GError **error)
{
  gpointer data = g_try_malloc (MAX (size, 1));
  g_autofree char *amount = data ? NULL : pv_text_size ((gint64) size);

  if (!data)
    g_set_error (error, PV_ERROR, PV_ERROR_RUN, _ ("out of memory for %s"), amount);
  return data;
}

static GBytes *
read_buffer (const PvExecutor *self, guint buffer, GError **error)
{
  const Queue *queue = get_queue (self, buffer);
  gsize size = get_buffer (self, buffer)->size;
  g_autofree gpointer data = allocate_on_host (size, error);

  if (!data || !queue->backend->read (queue->context, self->addresses[buffer], data, size, error))
    return NULL;
  return g_bytes_new_take (g_steal_pointer (&data), size);
}

static gboolean
write_buffer (const PvExecutor *self, guint buffer, gconstpointer data, GError **error)
{
  const Queue *queue = get_queue (self, buffer);
  gsize size = get_buffer (self, buffer)->size;

  return size == 0 || queue->backend->write (queue->context, self->addresses[buffer], data, size, error);
}

/* FALSE if another queue has failed, and this one should stop. */
static gboolean
wait_for_inputs (PvExecutor *self, const PvInstruction *instruction)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&self->lock);

  for (guint i = 0; i < instruction->n_in; i++)
    while (self->awaited[instruction->in[i]] && !self->error)
      g_cond_wait (&self->changed, &self->lock);
  return !self->error;
}

static gboolean
transfer (PvExecutor *self, const PvInstruction *instruction, GError **error)
{
  g_autoptr (GBytes) staged = read_buffer (self, instruction->in[0], error);

  if (!staged || !write_buffer (self, instruction->out, g_bytes_get_data (staged, NULL), error))
    return FALSE;

  g_mutex_lock (&self->lock);
  self->awaited[instruction->out] = FALSE;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
  return TRUE;
}

static gboolean
execute (PvExecutor *self, const Queue *queue, const PvInstruction *instruction, GError **error)
{
  PvEvent event = {
    .kind = instruction->is_transfer ? PV_EVENT_COPIED : PV_EVENT_COMPUTED,
    .tensor = instruction->is_transfer ? instruction->sent : (PvEndpoint){ instruction->node, PV_CONTROL },
    .device = (guint) (queue - self->queues),
    .destination = get_buffer (self, instruction->out)->device,
  };
  PvAddress in[PV_MAX_OPERANDS];

  for (guint i = 0; i < instruction->n_in; i++)
    in[i] = self->addresses[instruction->in[i]];
  if (instruction->is_transfer ? !transfer (self, instruction, error)
                               : !queue->backend->launch (queue->context, &instruction->primitive, in,
                                                          self->addresses[instruction->out], error))
    {
      blame_node (self, instruction->node, error);
      return FALSE;
    }
  if (self->func)
    self->func (&event, self->data);
  return TRUE;
}

/* Every queue keeps the program's order, so no two can wait for each other. */
static void
drain_queue (gpointer queue_data, gpointer executor)
{
  PvExecutor *self = executor;
  const Queue *queue = queue_data;
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < queue->instructions->len; i++)
    if (!wait_for_inputs (self, queue->instructions->pdata[i])
        || g_cancellable_set_error_if_cancelled (self->cancellable, &error)
        || !execute (self, queue, queue->instructions->pdata[i], &error))
      break;

  g_mutex_lock (&self->lock);
  if (!self->error)
    self->error = g_steal_pointer (&error);
  self->n_busy--;
  g_cond_broadcast (&self->changed);
  g_mutex_unlock (&self->lock);
}

static gboolean
open_queue (PvExecutor *self, guint device, GError **error)
{
  Queue *queue = &self->queues[device];

  if (queue->context)
    return TRUE;
  queue->context =
      pv_hardware_open (&self->plan->placement->machine->devices[device], &queue->backend, error);
  if (!queue->context)
    return FALSE;

  queue->instructions = g_ptr_array_new ();
  queue->thread = g_thread_pool_new (drain_queue, self, 1, TRUE, error);
  return queue->thread != NULL;
}

static gboolean
upload_initial (PvExecutor *self, guint buffer, GError **error)
{
  const PvTensor *tensor = get_buffer (self, buffer)->initial;
  g_autofree gpointer dense = NULL;

  if (pv_tensor_is_dense (tensor))
    return write_buffer (self, buffer, g_bytes_get_data (tensor->data, NULL), error);

  dense = allocate_on_host (get_buffer (self, buffer)->size, error);
  if (dense)
    pv_tensor_read (tensor, dense);
  return dense && write_buffer (self, buffer, dense, error);
}

static gboolean
set_up_buffer (PvExecutor *self, guint index, GError **error)
{
  const PvBuffer *buffer = get_buffer (self, index);
  const Queue *queue = &self->queues[buffer->device];

  if (!open_queue (self, buffer->device, error))
    return FALSE;

  self->addresses[index].block = queue->backend->allocate (queue->context, MAX (buffer->size, 1), error);
  if (self->addresses[index].block && (!buffer->initial || upload_initial (self, index, error)))
    return TRUE;

  blame_node (self, buffer->node, error);
  return FALSE;
}

PvExecutor *
pv_executor_new (PvPlan *plan, GCancellable *cancellable, GError **error)
{
  g_autoptr (PvExecutor) self = g_new0 (PvExecutor, 1);
  const PvProgram *program = plan->program;

  self->plan = plan;
  self->queues = g_new0 (Queue, plan->placement->machine->n_devices);
  self->addresses = g_new0 (PvAddress, program->buffers->len + 1);
  self->awaited = g_new0 (guint8, program->buffers->len + 1);
  g_mutex_init (&self->lock);
  g_cond_init (&self->changed);

  for (guint i = 0; i < program->buffers->len; i++)
    if (g_cancellable_set_error_if_cancelled (cancellable, error) || !set_up_buffer (self, i, error))
      return NULL;

  /* The sender does a transfer, so a buffer is only ever read by its own device's queue. */
  for (guint i = 0; i < program->instructions->len; i++)
    {
      PvInstruction *instruction = pv_program_get_instruction (program, i);

      g_ptr_array_add (
          get_queue (self, instruction->is_transfer ? instruction->in[0] : instruction->out)->instructions,
          instruction);
    }
  return g_steal_pointer (&self);
}

void
pv_executor_free (PvExecutor *self)
{
  for (guint i = 0; i < self->plan->program->buffers->len; i++)
    if (self->addresses[i].block)
      get_queue (self, i)->backend->release (get_queue (self, i)->context, self->addresses[i].block);

  for (guint i = 0; i < self->plan->placement->machine->n_devices; i++)
    {
      Queue *queue = &self->queues[i];

      if (queue->thread)
        g_thread_pool_free (queue->thread, FALSE, TRUE);
      if (queue->context)
        queue->backend->close (queue->context);
      g_clear_pointer (&queue->instructions, g_ptr_array_unref);
    }
  g_cond_clear (&self->changed);
  g_mutex_clear (&self->lock);
  g_free (self->awaited);
  g_free (self->addresses);
  g_free (self->queues);
  pv_plan_free (self->plan);
  g_free (self);
}

gboolean
pv_executor_step (PvExecutor *self, PvEventFunc func, gpointer data, GCancellable *cancellable,
                  GError **error)
{
  g_autoptr (GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new (&self->lock);
  const PvProgram *program = self->plan->program;

  self->func = func;
  self->data = data;
  self->cancellable = cancellable;
  for (guint i = 0; i < program->instructions->len; i++)
    self->awaited[pv_program_get_instruction (program, i)->out] =
        pv_program_get_instruction (program, i)->is_transfer != FALSE;

  for (guint i = 0; i < self->plan->placement->machine->n_devices; i++)
    if (self->queues[i].thread)
      {
        self->n_busy++;
        g_thread_pool_push (self->queues[i].thread, &self->queues[i], NULL);
      }
  while (self->n_busy > 0)
    g_cond_wait (&self->changed, &self->lock);

  if (!self->error)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}

PvTensor *
pv_executor_fetch (PvExecutor *self, PvEndpoint tensor, GError **error)
{
  const PvOperand *operand =
      &self->plan->tensors[pv_typing_get_tensor_id (self->plan->placement->typing, tensor)];
  GBytes *data;

  g_return_val_if_fail (operand->buffer != PV_NONE, NULL);

  data = read_buffer (self, operand->buffer, error);
  return data ? pv_tensor_new (operand->dtype, &operand->shape, data) : NULL;
}

gboolean
pv_executor_has_tensor (const PvExecutor *self, PvEndpoint tensor)
{
  return self->plan->tensors[pv_typing_get_tensor_id (self->plan->placement->typing, tensor)].buffer
         != PV_NONE;
}

PvTensor *
pv_executor_copy (PvExecutor *self, PvEndpoint tensor, guint device, GError **error)
{
  g_autoptr (PvTensor) sent = pv_executor_fetch (self, tensor, error);
  const Queue *queue = &self->queues[device];
  gsize size = sent ? g_bytes_get_size (sent->data) : 0;
  g_autofree gpointer arrived =
      sent && open_queue (self, device, error) ? allocate_on_host (size, error) : NULL;
  PvAddress address = { arrived ? queue->backend->allocate (queue->context, MAX (size, 1), error) : NULL, 0 };
  gboolean is_done;

  if (!address.block)
    return NULL;

  is_done =
      size == 0
      || (queue->backend->write (queue->context, address, g_bytes_get_data (sent->data, NULL), size, error)
          && queue->backend->read (queue->context, address, arrived, size, error));
  queue->backend->release (queue->context, address.block);
  return is_done
             ? pv_tensor_new (sent->dtype, &sent->shape, g_bytes_new_take (g_steal_pointer (&arrived), size))
             : NULL;
}
