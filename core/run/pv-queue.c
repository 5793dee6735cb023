/* What a device's thread does. */
#include "core/run/pv-executor-private.h"

/* A device that works by itself is given launches for about this long at a time, in nanoseconds: enough to
 * keep it busy, and little enough to stop soon. */
#define SHORTEST_BURST 20000000
#define LONGEST_BURST 200000000
#define FIRST_RUN_AHEAD 0x1p27
#define MAX_LAUNCHES_IN_BURST 1024

static gint64
get_time (const PvQueue *self)
{
  return self->executor->is_timed ? pv_get_nanoseconds () - self->executor->began : 0;
}

void
pv_queue_discard (PvQueue *self, PvTask *task)
{
  if (task->launch.prepared)
    self->device.backend->discard (self->device.context, &task->launch);
  self->held -= task->launch.prepared_size;
  task->launch = (PvLaunch){ 0 };
  g_clear_pointer (&task->staging, g_bytes_unref);
}

static gboolean
execute (PvQueue *self, PvTask *task, GError **error)
{
  switch (task->instruction->kind)
    {
    case PV_INSTRUCTION_LAUNCH:
      task->launch.step = MAX (self->executor->round, 2) - 2;
      return self->device.backend->launch (self->device.context, &task->launch, error);
    case PV_INSTRUCTION_UPLOAD:
      return pv_queue_upload (self, task, error);
    case PV_INSTRUCTION_DOWNLOAD:
      return pv_queue_download (self, task, error);
    case PV_INSTRUCTION_SEND:
      return pv_queue_send (self, task, error);
    case PV_INSTRUCTION_AWAIT:
      pv_queue_await (self, task);
    }
  return TRUE;
}

static gboolean
finish (PvQueue *self, GError **error)
{
  return !self->device.backend->finish || self->device.backend->finish (self->device.context, error);
}

static gboolean
prepare (PvQueue *self, PvTask *task, GError **error)
{
  const PvInstruction *instruction = task->instruction;
  const PvStorage *storage = self->executor->storage;
  gboolean is_prepared;

  task->launch = (PvLaunch){ .primitive = &instruction->primitive,
                             .out = storage[instruction->out].address,
                             .stopped = &self->executor->stopped,
                             .is_repeated = !instruction->is_once,
                             .activity = &self->activity };
  for (guint i = 0; i < instruction->n_in; i++)
    {
      task->launch.in[i] = storage[instruction->in[i]].address;
      task->launch.constants |= (guint) !pv_executor_get_buffer (self->executor, instruction->in[i])->varies
                                << i;
    }
  is_prepared = self->device.backend->prepare (self->device.context, &task->launch, error);
  pv_queue_hold (self, task->launch.prepared_size);
  return is_prepared;
}

/* A constant has its memory only from its first writer to its last reader, so the weights of a large model
 * are never there twice. */
static gboolean
set_up (PvQueue *self, PvTask *task, GError **error)
{
  const PvInstruction *instruction = task->instruction;
  gboolean fills_own = instruction->out != PV_NONE && instruction->kind != PV_INSTRUCTION_SEND;

  if ((fills_own && !pv_storage_give_block (self->executor, instruction->out, error))
      || (instruction->kind == PV_INSTRUCTION_LAUNCH && !prepare (self, task, error))
      || (instruction->kind == PV_INSTRUCTION_UPLOAD && !pv_queue_stage_upload (self, task, error)))
    return FALSE;
  g_atomic_pointer_set (&self->activity, NULL);

  if (instruction->is_once && instruction->kind == PV_INSTRUCTION_LAUNCH)
    task->event.start = get_time (self);
  if (instruction->is_once && (!execute (self, task, error) || !finish (self, error)))
    return FALSE;

  /* A wait that was cut short must not free what is still being sent. */
  if (g_atomic_int_get (&self->executor->stopped))
    return TRUE;
  for (guint i = 0; i < instruction->n_in; i++)
    if ((instruction->is_once || (task->launch.absorbed >> i & 1))
        && --self->executor->storage[instruction->in[i]].n_readers == 0)
      pv_storage_release (self->executor, instruction->in[i]);
  if (instruction->is_once)
    pv_queue_discard (self, task);
  return TRUE;
}

static gboolean
stamp (PvQueue *self, guint number, GError **error)
{
  return !self->executor->is_timed || self->device.backend->stamp (self->device.context, number, error);
}

/* The device was idle at stamp 0, so its clock and ours agreed then. */
static gboolean
time_burst (PvQueue *self, PvTask *const *tasks, guint n_tasks, gint64 start, GError **error)
{
  gint64 now = get_time (self);
  gint64 end = start;
  gint64 elapsed = 0;

  for (guint i = 0; i < n_tasks; i++)
    {
      if (self->executor->is_timed
          && !self->device.backend->read_stamp (self->device.context, i + 1, &elapsed, error))
        return FALSE;
      tasks[i]->event = (PvEvent){ .instruction = tasks[i]->instruction,
                                   .only_prepared = FALSE,
                                   .start = end,
                                   .end = CLAMP (start + elapsed, end, now) };
      end = tasks[i]->event.end;
    }
  return TRUE;
}

/* Launches as many of @tasks as follow each other, without waiting in between. @n_tasks becomes that number.
 */
static gboolean
run_burst (PvQueue *self, PvTask *const *tasks, guint *n_tasks, GError **error)
{
  guint most = MIN (*n_tasks, MAX_LAUNCHES_IN_BURST);
  gint64 began = pv_get_nanoseconds ();
  gint64 start = get_time (self);
  gint64 duration;
  double work = 0;

  *n_tasks = 1;
  if (!stamp (self, 0, error))
    return FALSE;
  for (guint i = 0;
       i < most && tasks[i]->instruction->kind == PV_INSTRUCTION_LAUNCH && work < self->run_ahead; i++)
    {
      *n_tasks = i + 1;
      work += pv_program_estimate_work (self->executor->program, tasks[i]->instruction);
      if (!execute (self, tasks[i], error) || !stamp (self, i + 1, error))
        return FALSE;
    }
  if (!finish (self, error))
    return FALSE;

  duration = pv_get_nanoseconds () - began;
  if (duration > LONGEST_BURST)
    self->run_ahead = MAX (self->run_ahead / 2, 1);
  else if (duration < SHORTEST_BURST && work >= self->run_ahead)
    self->run_ahead *= 4;
  return time_burst (self, tasks, *n_tasks, start, error);
}

static gboolean
run_one (PvQueue *self, PvPhase phase, PvTask *task, GError **error)
{
  task->event = (PvEvent){ .instruction = task->instruction,
                           .only_prepared = phase == PV_PHASE_SET_UP && !task->instruction->is_once,
                           .start = get_time (self) };
  if (!(phase == PV_PHASE_STEP ? execute (self, task, error) : set_up (self, task, error)))
    return FALSE;
  task->event.end = get_time (self);
  return TRUE;
}

static void
work (PvQueue *self, PvPhase phase)
{
  const GPtrArray *agenda = self->agenda[phase];
  GError *error = NULL;

  for (guint done = 0, n_tasks; done < agenda->len; done += n_tasks)
    {
      PvTask *const *tasks = (PvTask *const *) &agenda->pdata[done];
      gboolean is_burst = phase == PV_PHASE_STEP && self->device.backend->finish
                          && tasks[0]->instruction->kind == PV_INSTRUCTION_LAUNCH;

      n_tasks = is_burst ? agenda->len - done : 1;
      if (!(is_burst ? run_burst (self, tasks, &n_tasks, &error) : run_one (self, phase, tasks[0], &error)))
        {
          /* No memory may be released while the device still works in it. */
          finish (self, NULL);
          pv_executor_stop (self->executor, tasks[n_tasks - 1]->instruction->node, error);
        }
      if (g_atomic_int_get (&self->executor->stopped))
        return;
      g_atomic_int_set (&self->n_done, (gint) (done + n_tasks));
    }
}

gpointer
pv_queue_serve (gpointer queue)
{
  PvQueue *self = queue;
  PvExecutor *executor = self->executor;

  self->run_ahead = FIRST_RUN_AHEAD;
  for (guint64 round = 1;; round++)
    {
      PvPhase phase;

      pthread_mutex_lock (&executor->lock);
      while (executor->round < round)
        pthread_cond_wait (&executor->changed, &executor->lock);
      phase = executor->phase;
      pthread_mutex_unlock (&executor->lock);
      if (phase == PV_PHASE_END)
        return NULL;

      work (self, phase);

      pthread_mutex_lock (&executor->lock);
      if (--executor->n_busy == 0)
        pthread_cond_signal (&executor->finished);
      pthread_mutex_unlock (&executor->lock);
    }
}
