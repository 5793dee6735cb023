/* A plan on its devices: it is set up once, and then run on other data again and again. */
#include "core/run/pv-executor-private.h"

static void
free_part (gpointer data)
{
  g_autofree PvPart *part = data;

  for (guint i = 0; i < part->tasks->len; i++)
    pv_part_discard (part, &g_array_index (part->tasks, PvTask, i));
  for (int phase = 0; phase < PV_N_PHASES; phase++)
    g_ptr_array_unref (part->agenda[phase]);
  g_array_unref (part->tasks);
}

/* @by_queue has the parts so far. */
static PvPart *
get_part (PvRoutine *self, PvQueue *queue, GHashTable *by_queue)
{
  PvPart *part = g_hash_table_lookup (by_queue, queue);

  if (part)
    return part;

  part = g_new (PvPart, 1);
  *part = (PvPart){ .routine = self, .queue = queue, .tasks = g_array_new (FALSE, FALSE, sizeof (PvTask)) };
  for (int phase = 0; phase < PV_N_PHASES; phase++)
    part->agenda[phase] = g_ptr_array_new ();
  g_hash_table_insert (by_queue, queue, part);
  g_ptr_array_add (self->parts, part);
  return part;
}

static void
fill_agendas (PvPart *part)
{
  for (guint i = 0; i < part->tasks->len; i++)
    {
      PvTask *task = &g_array_index (part->tasks, PvTask, i);
      PvInstructionKind kind = task->instruction->kind;
      gboolean needs_preparing = kind == PV_INSTRUCTION_LAUNCH || kind == PV_INSTRUCTION_UPLOAD;

      if (task->instruction->is_once || needs_preparing)
        g_ptr_array_add (part->agenda[PV_PHASE_SET_UP], task);
      if (!task->instruction->is_once)
        g_ptr_array_add (part->agenda[PV_PHASE_STEP], task);
    }
}

/* The leader does the first part, and so mostly that of the same device. */
static int
compare_parts (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE ((*(const PvPart *const *) a)->queue->index, (*(const PvPart *const *) b)->queue->index);
}

static gboolean
share_out (PvRoutine *self, GError **error)
{
  const PvProgram *program = self->plan->program;
  g_autoptr (GHashTable) by_queue = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < program->buffers->len; i++)
    if (!pv_executor_open_queue (self->executor, pv_program_get_buffer (program, i)->device, error))
      return FALSE;
  for (guint i = 0; i < program->instructions->len; i++)
    {
      PvTask task = { .instruction = pv_program_get_instruction (program, i) };
      PvQueue *queue = pv_executor_open_queue (self->executor, task.instruction->device, error);

      if (!queue)
        return FALSE;
      g_array_append_val (get_part (self, queue, by_queue)->tasks, task);
    }

  g_ptr_array_sort (self->parts, compare_parts);
  for (guint i = 0; i < self->parts->len; i++)
    {
      fill_agendas (self->parts->pdata[i]);
      if (!pv_part_find_routes (self->parts->pdata[i], error))
        return FALSE;
    }
  return TRUE;
}

PvRoutine *
pv_routine_new (PvExecutor *executor, PvPlan *plan, GError **error)
{
  g_autoptr (PvRoutine) self = g_new (PvRoutine, 1);

  *self = (PvRoutine){
    .executor = executor,
    .plan = plan,
    .parts = g_ptr_array_new_with_free_func (free_part),
    .storage = g_new0 (PvStorage, plan->program->buffers->len + 1),
    .results = g_ptr_array_new_with_free_func ((GDestroyNotify) pv_tensor_unref),
  };
  if (!share_out (self, error) || !pv_storage_set_aside (self, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
pv_routine_free (PvRoutine *self)
{
  g_ptr_array_unref (self->parts);
  for (guint i = 0; i < self->plan->program->buffers->len; i++)
    pv_storage_release (self, i);
  g_ptr_array_unref (self->results);
  g_free (self->storage);
  pv_plan_free (self->plan);
  g_free (self);
}

static gboolean
bind_import (PvRoutine *self, guint buffer, PvDatum *datum, GError **error)
{
  PvStorage *storage = &self->storage[buffer];

  storage->datum = datum;
  if (storage->n_readers == 0 || pv_routine_get_buffer (self, buffer)->size == 0)
    return TRUE;
  if (!pv_queue_take_datum (pv_routine_get_owner (self, buffer), datum, error))
    return pv_executor_blame (self->executor, pv_routine_get_buffer (self, buffer)->node, error);

  g_clear_pointer (&storage->block, pv_memory_block_unref);
  storage->block = pv_memory_block_ref (datum->block);
  storage->offset = datum->offset;
  return TRUE;
}

/* Borrows the block of the value that @buffer replaces, if nothing but its variable has that; else NULL. */
static PvMemoryBlock *
find_reusable (PvRoutine *self, const PvBuffer *buffer)
{
  PvStorage *old = buffer->replaced != PV_NONE ? &self->storage[buffer->replaced] : NULL;
  gboolean is_unshared;

  if (!old || !old->block || old->offset != 0 || old->block->size != buffer->size)
    return NULL;

  /* The routine's own reference does not count. */
  pv_memory_block_unref (old->block);
  is_unshared = pv_datum_is_unshared (old->datum);
  pv_memory_block_ref (old->block);
  return is_unshared ? old->block : NULL;
}

static gboolean
bind_export (PvRoutine *self, guint index, GError **error)
{
  const PvBuffer *buffer = pv_routine_get_buffer (self, index);
  PvStorage *storage = &self->storage[index];
  PvMemoryBlock *reusable;

  if (buffer->is_imported || !buffer->varies || buffer->size == 0 || storage->block)
    return TRUE;

  reusable = find_reusable (self, buffer);
  storage->block = reusable
                       ? pv_memory_block_ref (reusable)
                       : pv_queue_allocate (pv_routine_get_owner (self, index), buffer->size, TRUE, error);
  return storage->block || pv_executor_blame (self->executor, buffer->node, error);
}

static gboolean
bind_data (PvRoutine *self, const PvRunState *state, GError **error)
{
  for (guint i = 0; i < self->plan->imports->len; i++)
    {
      const PvImport *import = &g_array_index (self->plan->imports, PvImport, i);

      if (import->buffer != PV_NONE
          && !bind_import (self, import->buffer, *pv_run_state_locate (state, import->home), error))
        return FALSE;
    }
  for (guint i = 0; i < self->plan->exports->len; i++)
    {
      const PvExport *export = &g_array_index (self->plan->exports, PvExport, i);

      if (!export->fixed && export->operand.buffer != PV_NONE
          && !bind_export (self, export->operand.buffer, error))
        return FALSE;
    }
  return TRUE;
}

static void
unbind_data (PvRoutine *self)
{
  for (guint i = 0; i < self->plan->imports->len; i++)
    if (g_array_index (self->plan->imports, PvImport, i).buffer != PV_NONE)
      pv_storage_release (self, g_array_index (self->plan->imports, PvImport, i).buffer);
  for (guint i = 0; i < self->plan->exports->len; i++)
    {
      const PvExport *export = &g_array_index (self->plan->exports, PvExport, i);

      if (!export->fixed && export->operand.buffer != PV_NONE
          && pv_routine_get_buffer (self, export->operand.buffer)->varies)
        pv_storage_release (self, export->operand.buffer);
    }
}

/* Call it with the lock held. */
static void
assign (PvPart *part)
{
  PvQueue *queue = part->queue;

  if (!queue->thread)
    queue->thread = g_thread_new ("device", pv_queue_serve, queue);
  queue->assignment = part;
  queue->executor->n_busy++;
  pthread_cond_broadcast (&queue->signalled);
}

static void
work (PvRoutine *self, PvPhase phase)
{
  PvExecutor *executor = self->executor;
  PvPart *own = NULL;

  pthread_mutex_lock (&executor->lock);
  executor->current = self;
  executor->phase = phase;
  executor->round++;
  for (guint i = 0; i < self->parts->len; i++)
    {
      PvPart *part = self->parts->pdata[i];

      part->n_done = 0;
      if (part->agenda[phase]->len > 0 && own)
        assign (part);
      else if (part->agenda[phase]->len > 0)
        own = part;
    }
  pthread_mutex_unlock (&executor->lock);

  if (own)
    pv_part_work (own);

  pthread_mutex_lock (&executor->lock);
  while (executor->n_busy > 0)
    pthread_cond_wait (&executor->finished, &executor->lock);
  executor->current = NULL;
  pthread_mutex_unlock (&executor->lock);
}

gboolean
pv_routine_set_up (PvRoutine *self, const PvRunState *state, GError **error)
{
  if (!bind_data (self, state, error))
    return FALSE;
  work (self, PV_PHASE_SET_UP);
  unbind_data (self);
  return TRUE;
}

static PvDatum *
dup_export (PvRoutine *self, PvExport *export)
{
  const PvOperand *operand = &export->operand;
  const PvStorage *storage;
  PvDatum *datum;

  if (export->fixed || operand->buffer == PV_NONE)
    return pv_datum_ref (export->fixed);

  storage = &self->storage[operand->buffer];
  if (storage->datum && storage->datum->dtype == operand->dtype
      && pv_shape_equal (&storage->datum->shape, &operand->shape))
    return pv_datum_ref (storage->datum);

  datum = storage->datum ? pv_datum_new_view (storage->datum, operand->dtype, &operand->shape, 0)
                         : pv_datum_new (operand->dtype, &operand->shape);
  if (!storage->datum && storage->block)
    datum->block = pv_memory_block_ref (storage->block);
  if (!pv_routine_get_buffer (self, operand->buffer)->varies)
    {
      datum->is_constant = TRUE;
      export->fixed = pv_datum_ref (datum);
    }
  return datum;
}

/* All are made before any is stored, since storing one can free an import that another comes from. */
static void
hand_over (PvRoutine *self, const PvRunState *state)
{
  GArray *exports = self->plan->exports;
  g_autoptr (GPtrArray) data = g_ptr_array_new_full (exports->len, (GDestroyNotify) pv_datum_unref);

  for (guint i = 0; i < exports->len; i++)
    g_ptr_array_add (data, dup_export (self, &g_array_index (exports, PvExport, i)));
  for (guint i = 0; i < exports->len; i++)
    {
      PvHome home = g_array_index (exports, PvExport, i).home;

      pv_datum_replace (pv_run_state_locate (state, home),
                        home.is_variable ? pv_datum_thaw (data->pdata[i]) : pv_datum_ref (data->pdata[i]));
    }
  for (guint i = 0; i < self->results->len; i++)
    self->executor->results->pdata[pv_program_get_result (self->plan->program, i)->fetch] =
        pv_tensor_ref (self->results->pdata[i]);
}

gboolean
pv_routine_run (PvRoutine *self, const PvRunState *state, GError **error)
{
  if (g_atomic_int_get (&self->executor->stopped))
    return TRUE;
  if (!bind_data (self, state, error))
    return FALSE;
  work (self, PV_PHASE_STEP);
  if (!g_atomic_int_get (&self->executor->stopped))
    hand_over (self, state);
  unbind_data (self);
  return TRUE;
}
