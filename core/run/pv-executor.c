#include <time.h>

#include "core/run/pv-executor-private.h"

#define NANOSECONDS_PER_SECOND 1000000000

/* How often the callbacks hear of a step that is under way, in nanoseconds. */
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
  const PvGraph *graph = self->placement->typing->graph;

  self->culprit = node;
  g_prefix_error (error, _ ("%s (%s) on %s: "), graph->nodes[node]->name, graph->nodes[node]->op,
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
      pthread_cond_broadcast (&self->queues[i].signalled);
  g_atomic_int_set (&self->stopped, TRUE);
  pthread_mutex_unlock (&self->lock);
  g_clear_error (&error);
}

PvPhase
pv_executor_switch_clock (PvExecutor *self, PvPhase clock)
{
  PvPhase before = self->clock;
  gint64 now = pv_get_nanoseconds ();

  self->elapsed[before] = now - self->began;
  self->began = now - self->elapsed[clock];
  self->clock = clock;
  return before;
}

gint64
pv_executor_get_time (const PvExecutor *self)
{
  return self->is_timed ? pv_get_nanoseconds () - self->began : 0;
}

void
pv_executor_report (PvExecutor *self, PvEvent *event)
{
  event->in_set_up = self->clock == PV_PHASE_SET_UP;
  event->initialises = self->initialises;
  pthread_mutex_lock (&self->lock);
  g_array_append_vals (self->events, event, 1);
  pthread_mutex_unlock (&self->lock);
}

PvQueue *
pv_executor_open_queue (PvExecutor *self, guint device, GError **error)
{
  PvQueue *queue = &self->queues[device];

  if (queue->device.context)
    return queue;
  if (!pv_hardware_open (self->placement->machine->devices[device].backend, &queue->device, error))
    {
      g_prefix_error (error, "%s: ", self->placement->machine->devices[device].label);
      return NULL;
    }
  queue->constants = g_hash_table_new (NULL, NULL);
  queue->spares = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_ptr_array_unref);
  return queue;
}

static gboolean
set_up (PvExecutor *self, GError **error)
{
  g_autoptr (PvPerformance) initialisers =
      self->initialisers ? pv_performance_new (self, self->initialisers, self->step->state.seed) : NULL;

  self->initialises = TRUE;
  if (initialisers && !pv_performance_run (initialisers, error))
    return FALSE;
  self->initialises = FALSE;
  g_clear_pointer (&initialisers, pv_performance_free);
  pv_resources_freeze (self->resources);
  for (guint i = 0; i < self->n_queues; i++)
    pv_queue_release_spares (&self->queues[i]);
  return g_atomic_int_get (&self->stopped) || pv_performance_set_up (self->step, error);
}

static void
clear_result (gpointer tensor)
{
  if (tensor)
    pv_tensor_unref (tensor);
}

static void
obey (PvExecutor *self, PvOrder order)
{
  GError *error = NULL;

  self->clock = order == PV_ORDER_SET_UP ? PV_PHASE_SET_UP : PV_PHASE_STEP;
  self->began = pv_get_nanoseconds ();
  g_ptr_array_set_size (self->results, 0);
  g_ptr_array_set_size (self->results, (int) self->step->state.script->n_fetches);

  if (!(order == PV_ORDER_SET_UP ? set_up (self, &error) : pv_performance_run (self->step, &error)))
    pv_executor_stop (self, PV_NONE, error);
  pv_executor_switch_clock (self, PV_PHASE_STEP);
}

static gpointer
lead (gpointer data)
{
  PvExecutor *self = data;

  pthread_mutex_lock (&self->lock);
  while (self->order != PV_ORDER_END)
    {
      PvOrder order = self->order;

      if (order == PV_ORDER_NONE)
        {
          pthread_cond_wait (&self->ordered, &self->lock);
          continue;
        }
      pthread_mutex_unlock (&self->lock);
      obey (self, order);
      pthread_mutex_lock (&self->lock);
      self->order = PV_ORDER_NONE;
      pthread_cond_signal (&self->obeyed);
    }
  pthread_mutex_unlock (&self->lock);
  return NULL;
}

PvExecutor *
pv_executor_new (const PvPlacement *placement, const PvScript *initialisers, const PvScript *step,
                 guint64 seed, PvFastPaths fast_paths)
{
  PvExecutor *self;
  pthread_condattr_t monotonic;

  g_return_val_if_fail (placement != NULL, NULL);
  g_return_val_if_fail (step != NULL, NULL);

  self = g_new0 (PvExecutor, 1);
  self->placement = placement;
  self->initialisers = initialisers;
  self->fast_paths = fast_paths;
  self->resources = pv_resources_new ();
  self->n_queues = placement->machine->n_devices;
  self->queues = g_new0 (PvQueue, self->n_queues);
  self->step = pv_performance_new (self, step, seed);
  self->results = g_ptr_array_new_with_free_func (clear_result);
  self->events = g_array_new (FALSE, FALSE, sizeof (PvEvent));
  self->culprit = PV_NONE;

  pthread_mutex_init (&self->lock, NULL);
  pthread_condattr_init (&monotonic);
  pthread_condattr_setclock (&monotonic, CLOCK_MONOTONIC);
  pthread_cond_init (&self->obeyed, &monotonic);
  pthread_condattr_destroy (&monotonic);
  pthread_cond_init (&self->ordered, NULL);
  pthread_cond_init (&self->finished, NULL);
  for (guint i = 0; i < self->n_queues; i++)
    {
      self->queues[i].executor = self;
      self->queues[i].index = i;
      pthread_cond_init (&self->queues[i].signalled, NULL);
    }
  return self;
}

static void
end_threads (PvExecutor *self)
{
  pthread_mutex_lock (&self->lock);
  self->order = PV_ORDER_END;
  self->is_closing = TRUE;
  pthread_cond_signal (&self->ordered);
  for (guint i = 0; i < self->n_queues; i++)
    pthread_cond_broadcast (&self->queues[i].signalled);
  pthread_mutex_unlock (&self->lock);

  g_clear_pointer (&self->leader, g_thread_join);
  for (guint i = 0; i < self->n_queues; i++)
    g_clear_pointer (&self->queues[i].thread, g_thread_join);
}

static void
close_queue (PvQueue *queue)
{
  pthread_cond_destroy (&queue->signalled);
  if (!queue->device.context)
    return;
  g_clear_pointer (&queue->workspace, pv_memory_block_unref);
  pv_queue_release_spares (queue);
  g_hash_table_unref (queue->spares);
  g_hash_table_unref (queue->constants);
  queue->device.backend->close (queue->device.context);
}

void
pv_executor_free (PvExecutor *self)
{
  end_threads (self);
  pv_performance_free (self->step);
  pv_resources_free (self->resources);
  for (guint i = 0; i < self->n_queues; i++)
    close_queue (&self->queues[i]);

  pthread_cond_destroy (&self->finished);
  pthread_cond_destroy (&self->ordered);
  pthread_cond_destroy (&self->obeyed);
  pthread_mutex_destroy (&self->lock);
  g_clear_error (&self->error);
  g_array_unref (self->events);
  g_ptr_array_unref (self->results);
  g_free (self->queues);
  g_free (self);
}

/* FALSE if the leader is still busy when it is time for the callbacks. */
static gboolean
wait_a_while (PvExecutor *self)
{
  gint64 deadline = pv_get_nanoseconds () + WATCH_INTERVAL;
  struct timespec until = { .tv_sec = deadline / NANOSECONDS_PER_SECOND,
                            .tv_nsec = deadline % NANOSECONDS_PER_SECOND };
  gboolean is_finished;

  pthread_mutex_lock (&self->lock);
  while (self->order != PV_ORDER_NONE && pthread_cond_timedwait (&self->obeyed, &self->lock, &until) == 0)
    continue;
  is_finished = self->order == PV_ORDER_NONE;
  pthread_mutex_unlock (&self->lock);
  return is_finished;
}

static void
tell_events (PvExecutor *self, const PvExecutorCallbacks *callbacks)
{
  g_autofree PvEvent *events = NULL;
  gsize n_events;

  pthread_mutex_lock (&self->lock);
  events = g_array_steal (self->events, &n_events);
  pthread_mutex_unlock (&self->lock);
  for (gsize i = 0; i < n_events && callbacks->event; i++)
    callbacks->event (&events[i], callbacks->data);
}

static double
find_share_done (const PvRoutine *routine, PvPhase phase)
{
  double done = 0;
  double total = 1; /* so that it is never 0 */

  for (guint i = 0; i < routine->parts->len; i++)
    {
      PvPart *part = routine->parts->pdata[i];

      for (guint k = 0; k < part->agenda[phase]->len; k++)
        {
          const PvTask *task = part->agenda[phase]->pdata[k];
          double work = pv_program_estimate_work (routine->plan->program, task->instruction);

          total += work;
          if ((gint) k < g_atomic_int_get (&part->n_done))
            done += work;
        }
    }
  return done / total;
}

/* Within a routine it goes by the work, and from one to the next by the statements. */
static PvAdvance
measure_advance (PvExecutor *self)
{
  PvAdvance advance = { .activity = NULL };
  double position = g_atomic_int_get (&self->position);
  double length = self->step->state.script->statements->len;

  pthread_mutex_lock (&self->lock);
  advance.round = self->round;
  if (self->current && !self->initialises)
    position += find_share_done (self->current, self->phase)
                * (self->current->plan->end - self->current->plan->start);
  pthread_mutex_unlock (&self->lock);

  advance.fraction = MIN (position / MAX (length, 1), 1);
  for (guint i = 0; i < self->n_queues && !advance.activity; i++)
    advance.activity = g_atomic_pointer_get (&self->queues[i].activity);
  return advance;
}

static void
tell_progress (PvExecutor *self, const PvExecutorCallbacks *callbacks)
{
  PvAdvance now = measure_advance (self);

  if (now.round == self->told.round && now.fraction == self->told.fraction
      && now.activity == self->told.activity)
    return;
  self->told = now;
  callbacks->progress (now.fraction, now.activity, callbacks->data);
}

static gboolean
give_order (PvExecutor *self, PvOrder order, const PvExecutorCallbacks *callbacks, GError **error)
{
  if (g_cancellable_set_error_if_cancelled (callbacks->cancellable, error))
    return FALSE;

  pthread_mutex_lock (&self->lock);
  self->order = order;
  self->is_timed = callbacks->event != NULL;
  pthread_mutex_unlock (&self->lock);
  pthread_cond_signal (&self->ordered);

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
  g_return_val_if_fail (self != NULL && self->leader == NULL, FALSE);

  self->leader = g_thread_try_new ("leader", lead, self, error);
  return self->leader && give_order (self, PV_ORDER_SET_UP, callbacks, error);
}

gboolean
pv_executor_step (PvExecutor *self, const PvExecutorCallbacks *callbacks, GError **error)
{
  g_return_val_if_fail (self != NULL && self->leader != NULL, FALSE);

  return give_order (self, PV_ORDER_STEP, callbacks, error);
}

gint64
pv_executor_get_set_up_time (const PvExecutor *self)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->elapsed[PV_PHASE_SET_UP];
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
  PvTensor *result;

  g_return_val_if_fail (index < self->results->len, NULL);

  result = self->results->pdata[index];
  if (!result)
    return NULL;
  if (result->dtype == PV_DTYPE_STRING)
    return pv_strings_spell (
        self->resources->strings,
        &(PvTensor){ .dtype = PV_DTYPE_INT64, .shape = result->shape, .data = result->data });
  return pv_tensor_ref (result);
}

gsize
pv_executor_get_peak (const PvExecutor *self, guint device)
{
  g_return_val_if_fail (self != NULL, 0);

  return self->queues[device].peak;
}
