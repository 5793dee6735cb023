#include <time.h>

#include "core/run/pv-executor-private.h"

#define NANOSECONDS_PER_SECOND 1000000000

/* How often the callbacks hear of a phase that is under way, in nanoseconds. */
#define WATCH_INTERVAL (NANOSECONDS_PER_SECOND / 25)

gint64
pv_get_nanoseconds (void)
{
  struct timespec now;

  clock_gettime (CLOCK_MONOTONIC, &now);
  return (gint64) now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

gboolean
pv_executor_blame (PvExecutor *self, guint node, GError **error)
{
  const PvNode *blamed = self->placement->typing->graph->nodes[node];

  self->culprit = node;
  g_prefix_error (error, _ ("%s (%s) on %s: "), blamed->name, blamed->op,
                  pv_placement_get_device (self->placement, node)->label);
  return FALSE;
}

void
pv_executor_stop (PvExecutor *self, guint node, GError *error)
{
  pthread_mutex_lock (&self->lock);
  if (!self->error)
    {
      if (node != PV_NONE)
        pv_executor_blame (self, node, &error);
      self->error = g_steal_pointer (&error);
    }
  if (!g_atomic_int_get (&self->stopped))
    for (guint i = 0; i < self->n_queues; i++)
      pthread_cond_signal (&self->queues[i].delivered);
  g_atomic_int_set (&self->stopped, TRUE);
  pthread_mutex_unlock (&self->lock);
  g_clear_error (&error);
}

static PvQueue *
open_queue (PvExecutor *self, guint device, GError **error)
{
  PvQueue *queue = &self->queues[device];

  if (queue->device.context)
    return queue;
  if (!pv_hardware_open (self->placement->machine->devices[device].backend, &queue->device, error))
    {
      g_prefix_error (error, "%s: ", self->placement->machine->devices[device].label);
      return NULL;
    }

  queue->executor = self;
  queue->tasks = g_array_new (FALSE, FALSE, sizeof (PvTask));
  for (int phase = 0; phase < PV_PHASE_END; phase++)
    queue->agenda[phase] = g_ptr_array_new ();
  return queue;
}

static gboolean
open_queues (PvExecutor *self, GError **error)
{
  for (guint i = 0; i < self->program->buffers->len; i++)
    if (!open_queue (self, pv_program_get_buffer (self->program, i)->device, error))
      return FALSE;
  for (guint i = 0; i < self->program->instructions->len; i++)
    {
      PvTask task = { .instruction = pv_program_get_instruction (self->program, i) };
      PvQueue *queue = open_queue (self, task.instruction->device, error);

      if (!queue)
        return FALSE;
      g_array_append_val (queue->tasks, task);
    }
  return TRUE;
}

static gboolean
start_queue (PvQueue *queue, GError **error)
{
  for (guint i = 0; i < queue->tasks->len; i++)
    {
      PvTask *task = &g_array_index (queue->tasks, PvTask, i);
      PvInstructionKind kind = task->instruction->kind;
      gboolean needs_preparing = kind == PV_INSTRUCTION_LAUNCH || kind == PV_INSTRUCTION_UPLOAD;

      if (task->instruction->is_once || needs_preparing)
        g_ptr_array_add (queue->agenda[PV_PHASE_SET_UP], task);
      if (!task->instruction->is_once)
        g_ptr_array_add (queue->agenda[PV_PHASE_STEP], task);
    }
  queue->thread = g_thread_try_new ("device", pv_queue_serve, queue, error);
  return queue->thread != NULL;
}

PvExecutor *
pv_executor_new (const PvPlacement *placement, const PvProgram *program)
{
  PvExecutor *self;
  pthread_condattr_t monotonic;

  g_return_val_if_fail (placement != NULL, NULL);
  g_return_val_if_fail (program != NULL, NULL);

  self = g_new0 (PvExecutor, 1);
  self->placement = placement;
  self->program = program;
  self->n_queues = placement->machine->n_devices;
  self->queues = g_new0 (PvQueue, self->n_queues);
  self->storage = g_new0 (PvStorage, program->buffers->len + 1);
  self->results = g_ptr_array_new_with_free_func ((GDestroyNotify) pv_tensor_unref);
  pthread_condattr_init (&monotonic);
  pthread_condattr_setclock (&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init (&self->finished, &monotonic);
  pthread_condattr_destroy (&monotonic);
  pthread_cond_init (&self->changed, NULL);
  for (guint i = 0; i < self->n_queues; i++)
    pthread_cond_init (&self->queues[i].delivered, NULL);
  pthread_mutex_init (&self->lock, NULL);
  self->culprit = PV_NONE;
  return self;
}

static void
begin (PvExecutor *self, PvPhase phase, gboolean is_timed)
{
  pthread_mutex_lock (&self->lock);
  for (PvQueue *queue = self->queues; queue < self->queues + self->n_queues; queue++)
    {
      queue->n_done = 0;
      queue->n_told = 0;
      if (queue->thread)
        self->n_busy++;
    }
  self->phase = phase;
  self->round++;
  self->is_timed = is_timed;
  self->began = pv_get_nanoseconds ();
  pthread_mutex_unlock (&self->lock);
  pthread_cond_broadcast (&self->changed);
}

static void
close_queue (PvQueue *queue)
{
  for (guint i = 0; i < queue->tasks->len; i++)
    pv_queue_discard (queue, &g_array_index (queue->tasks, PvTask, i));
  if (queue->workspace)
    queue->device.backend->release (queue->device.context, queue->workspace, queue->workspace_size);
  queue->device.backend->close (queue->device.context);
  for (int phase = 0; phase < PV_PHASE_END; phase++)
    g_ptr_array_unref (queue->agenda[phase]);
  g_array_unref (queue->tasks);
}

void
pv_executor_free (PvExecutor *self)
{
  begin (self, PV_PHASE_END, FALSE);
  for (guint i = 0; i < self->n_queues; i++)
    g_clear_pointer (&self->queues[i].thread, g_thread_join);
  for (guint i = 0; i < self->program->buffers->len; i++)
    pv_storage_release (self, i);
  for (guint i = 0; i < self->n_queues; i++)
    if (self->queues[i].device.context)
      close_queue (&self->queues[i]);

  for (guint i = 0; i < self->n_queues; i++)
    pthread_cond_destroy (&self->queues[i].delivered);
  pthread_cond_destroy (&self->finished);
  pthread_cond_destroy (&self->changed);
  pthread_mutex_destroy (&self->lock);
  g_clear_error (&self->error);
  g_ptr_array_unref (self->results);
  g_free (self->storage);
  g_free (self->queues);
  g_free (self);
}

/* FALSE if the queues are still busy when it is time for the callbacks. */
static gboolean
wait_a_while (PvExecutor *self)
{
  gint64 deadline = pv_get_nanoseconds () + WATCH_INTERVAL;
  struct timespec until = { .tv_sec = deadline / NANOSECONDS_PER_SECOND,
                            .tv_nsec = deadline % NANOSECONDS_PER_SECOND };
  gboolean is_finished;

  pthread_mutex_lock (&self->lock);
  while (self->n_busy > 0 && pthread_cond_timedwait (&self->finished, &self->lock, &until) == 0)
    continue;
  is_finished = self->n_busy == 0;
  pthread_mutex_unlock (&self->lock);
  return is_finished;
}

static void
tell_events (PvExecutor *self, const PvExecutorCallbacks *callbacks)
{
  if (!callbacks->event)
    return;

  for (PvQueue *queue = self->queues; queue < self->queues + self->n_queues; queue++)
    {
      guint n_done = (guint) g_atomic_int_get (&queue->n_done);

      for (; queue->n_told < n_done; queue->n_told++)
        {
          const PvTask *task = queue->agenda[self->phase]->pdata[queue->n_told];

          if (!task->event.only_prepared || task->launch.prepared)
            callbacks->event (&task->event, callbacks->data);
        }
    }
}

static void
tell_progress (PvExecutor *self, const PvExecutorCallbacks *callbacks)
{
  const char *activity = NULL;
  double done = 0;
  double total = 1; /* so that it is never 0 */

  for (PvQueue *queue = self->queues; queue < self->queues + self->n_queues; queue++)
    for (guint i = 0; queue->thread && i < queue->agenda[self->phase]->len; i++)
      {
        const PvTask *task = queue->agenda[self->phase]->pdata[i];
        double work = pv_program_estimate_work (self->program, task->instruction);

        total += work;
        if ((gint) i < g_atomic_int_get (&queue->n_done))
          done += work;
      }
  for (guint i = 0; i < self->n_queues && !activity; i++)
    activity = g_atomic_pointer_get (&self->queues[i].activity);
  callbacks->progress (done / total, activity, callbacks->data);
}

static gboolean
run_phase (PvExecutor *self, PvPhase phase, const PvExecutorCallbacks *callbacks, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (callbacks->cancellable, error))
    return FALSE;

  begin (self, phase, callbacks->event != NULL);
  while (!wait_a_while (self))
    {
      GError *cancelled = NULL;

      tell_events (self, callbacks);
      if (callbacks->progress)
        tell_progress (self, callbacks);
      if (g_cancellable_set_error_if_cancelled (callbacks->cancellable, &cancelled))
        pv_executor_stop (self, PV_NONE, cancelled);
    }
  tell_events (self, callbacks);

  if (!self->error)
    return TRUE;
  g_propagate_error (error, g_steal_pointer (&self->error));
  return FALSE;
}

gboolean
pv_executor_set_up (PvExecutor *self, const PvExecutorCallbacks *callbacks, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  if (!open_queues (self, error))
    return FALSE;
  for (guint i = 0; i < self->n_queues; i++)
    if (self->queues[i].device.context && !pv_queue_find_routes (&self->queues[i], error))
      return FALSE;
  if (!pv_storage_set_aside (self, error))
    return FALSE;
  for (guint i = 0; i < self->n_queues; i++)
    if (self->queues[i].device.context && !start_queue (&self->queues[i], error))
      return FALSE;
  return run_phase (self, PV_PHASE_SET_UP, callbacks, error);
}

static gboolean
check_assumptions (PvExecutor *self, GError **error)
{
  for (guint i = 0; i < self->results->len; i++)
    {
      const PvResult *result = pv_program_get_result (self->program, i);
      const PvTensor *found = self->results->pdata[i];

      if (result->assumed && !g_bytes_equal (result->assumed->data, found->data))
        {
          g_set_error_literal (
              error, PV_ERROR, PV_ERROR_UNSUPPORTED,
              _ ("an input that gives it a shape, an axis or a bound changes from step to step, which Placeviz cannot follow"));
          return pv_executor_blame (self, result->node, error);
        }
    }
  return TRUE;
}

gboolean
pv_executor_step (PvExecutor *self, const PvExecutorCallbacks *callbacks, GError **error)
{
  g_return_val_if_fail (self != NULL, FALSE);

  return run_phase (self, PV_PHASE_STEP, callbacks, error) && check_assumptions (self, error);
}

guint
pv_executor_get_culprit (const PvExecutor *self)
{
  g_return_val_if_fail (self != NULL, PV_NONE);

  return self->culprit;
}

PvTensor *
pv_executor_dup_result (const PvExecutor *self, guint index)
{
  g_return_val_if_fail (index < self->program->results->len, NULL);

  return pv_tensor_ref (self->results->pdata[index]);
}

gsize
pv_executor_get_peak (const PvExecutor *self, guint device)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->queues[device].peak;
}

GPtrArray *
pv_execute (const PvPlacement *placement, const PvProgram *program, GCancellable *cancellable, GError **error)
{
  g_autoptr (PvExecutor) self = pv_executor_new (placement, program);
  PvExecutorCallbacks callbacks = { .cancellable = cancellable };

  if (!pv_executor_set_up (self, &callbacks, error) || !pv_executor_step (self, &callbacks, error))
    return NULL;
  return g_ptr_array_ref (self->results);
}
