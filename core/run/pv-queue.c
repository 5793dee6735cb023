/* What a device's thread does. */
#include "core/run/pv-executor-private.h"

/* A device that works by itself is given launches for about this long at a time, in nanoseconds: enough to
 * keep it busy, and little enough to stop soon. */
#define SHORTEST_BURST 20000000
#define LONGEST_BURST 200000000
#define MAX_LAUNCHES_IN_BURST 1024

/* The work of the first burst, as pv_program_estimate_work() counts it, and the factors by which a burst that
 * was too short or too long changes the next. */
#define FIRST_RUN_AHEAD 0x1p27
#define RUN_AHEAD_GROWTH 4
#define RUN_AHEAD_SHRINKAGE 2

/* Nanoseconds since the phase began; 0 if it is not timed. */
static gint64
get_time (const PvQueue *self)
{
  if (!self->executor->is_timed)
    return 0;
  return pv_get_nanoseconds () - self->executor->began;
}

/* Steps count from 0, and the set-up counts as step 0 too. */
static guint64
get_step (const PvQueue *self)
{
  if (self->executor->round < PV_FIRST_STEP_ROUND)
    return 0;
  return self->executor->round - PV_FIRST_STEP_ROUND;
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
      task->launch.step = get_step (self);
      return self->device.backend->launch (self->device.context, &task->launch, error);
    case PV_INSTRUCTION_UPLOAD:
      return pv_queue_upload (self, task, error);
    case PV_INSTRUCTION_DOWNLOAD:
      return pv_queue_download (self, task, error);
    case PV_INSTRUCTION_SEND:
      return pv_queue_send (self, task, error);
    case PV_INSTRUCTION_AWAIT:
      pv_queue_await (self, task);
      break;
    }
  return TRUE;
}

static gboolean
finish (PvQueue *self, GError **error)
{
  if (!self->device.backend->finish)
    return TRUE;
  return self->device.backend->finish (self->device.context, error);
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
      if (!pv_executor_get_buffer (self->executor, instruction->in[i])->varies)
        task->launch.constants |= 1u << i;
    }
  is_prepared = self->device.backend->prepare (self->device.context, &task->launch, error);
  pv_queue_hold (self, task->launch.prepared_size);
  return is_prepared;
}

/* A constant has its memory only from its first writer to its last reader, so the weights of a large model
 * are never there twice. */
static void
release_inputs (PvQueue *self, const PvTask *task)
{
  const PvInstruction *instruction = task->instruction;

  for (guint i = 0; i < instruction->n_in; i++)
    {
      PvStorage *storage = &self->executor->storage[instruction->in[i]];
      gboolean is_absorbed = (task->launch.absorbed & (1u << i)) != 0;

      if (!instruction->is_once && !is_absorbed)
        continue;
      storage->n_readers--;
      if (storage->n_readers == 0)
        pv_storage_release (self->executor, instruction->in[i]);
    }
}

/* Readies @task for the steps, or does it now if it is done only once. */
static gboolean
set_up (PvQueue *self, PvTask *task, GError **error)
{
  const PvInstruction *instruction = task->instruction;
  gboolean fills_own = instruction->out != PV_NONE && instruction->kind != PV_INSTRUCTION_SEND;

  if (fills_own && !pv_storage_give_block (self->executor, instruction->out, error))
    return FALSE;
  if (instruction->kind == PV_INSTRUCTION_LAUNCH && !prepare (self, task, error))
    return FALSE;
  if (instruction->kind == PV_INSTRUCTION_UPLOAD && !pv_queue_stage_upload (self, task, error))
    return FALSE;
  g_atomic_pointer_set (&self->activity, NULL);

  if (instruction->is_once)
    {
      if (instruction->kind == PV_INSTRUCTION_LAUNCH)
        task->event.start = get_time (self);
      if (!execute (self, task, error) || !finish (self, error))
        return FALSE;
    }

  /* A wait that was cut short must not free what is still being sent. */
  if (g_atomic_int_get (&self->executor->stopped))
    return TRUE;
  release_inputs (self, task);
  if (instruction->is_once)
    pv_queue_discard (self, task);
  return TRUE;
}

static gboolean
stamp (PvQueue *self, guint number, GError **error)
{
  if (!self->executor->is_timed)
    return TRUE;
  return self->device.backend->stamp (self->device.context, number, error);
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
  for (guint i = 0; i < most; i++)
    {
      if (tasks[i]->instruction->kind != PV_INSTRUCTION_LAUNCH || work >= self->run_ahead)
        break;
      *n_tasks = i + 1;
      work += pv_program_estimate_work (self->executor->program, tasks[i]->instruction);
      if (!execute (self, tasks[i], error) || !stamp (self, i + 1, error))
        return FALSE;
    }
  if (!finish (self, error))
    return FALSE;

  duration = pv_get_nanoseconds () - began;
  if (duration > LONGEST_BURST)
    self->run_ahead = MAX (self->run_ahead / RUN_AHEAD_SHRINKAGE, 1);
  else if (duration < SHORTEST_BURST && work >= self->run_ahead)
    self->run_ahead *= RUN_AHEAD_GROWTH;
  return time_burst (self, tasks, *n_tasks, start, error);
}

static gboolean
run_one (PvQueue *self, PvPhase phase, PvTask *task, GError **error)
{
  task->event = (PvEvent){ .instruction = task->instruction,
                           .only_prepared = phase == PV_PHASE_SET_UP && !task->instruction->is_once,
                           .start = get_time (self) };
  if (phase == PV_PHASE_SET_UP && !set_up (self, task, error))
    return FALSE;
  if (phase == PV_PHASE_STEP && !execute (self, task, error))
    return FALSE;
  task->event.end = get_time (self);
  return TRUE;
}

/* Runs the first of @tasks, or a burst of them on a device that works by itself. @n_tasks becomes the number
 * that were started. */
static gboolean
run_next (PvQueue *self, PvPhase phase, PvTask *const *tasks, guint *n_tasks, GError **error)
{
  gboolean works_by_itself = self->device.backend->finish != NULL;

  if (phase == PV_PHASE_STEP && works_by_itself && tasks[0]->instruction->kind == PV_INSTRUCTION_LAUNCH)
    return run_burst (self, tasks, n_tasks, error);
  *n_tasks = 1;
  return run_one (self, phase, tasks[0], error);
}

static void
work (PvQueue *self, PvPhase phase)
{
  const GPtrArray *agenda = self->agenda[phase];
  GError *error = NULL;
  guint n_done = 0;

  while (n_done < agenda->len)
    {
      PvTask *const *tasks = (PvTask *const *) &agenda->pdata[n_done];
      guint n_tasks = agenda->len - n_done;

      if (!run_next (self, phase, tasks, &n_tasks, &error))
        {
          /* No memory may be released while the device still works in it. */
          finish (self, NULL);
          pv_executor_stop (self->executor, tasks[n_tasks - 1]->instruction->node, error);
        }
      if (g_atomic_int_get (&self->executor->stopped))
        return;
      n_done += n_tasks;
      g_atomic_int_set (&self->n_done, (gint) n_done);
    }
}

gpointer
pv_queue_serve (gpointer queue)
{
  PvQueue *self = queue;
  PvExecutor *executor = self->executor;

  self->run_ahead = FIRST_RUN_AHEAD;
  for (guint64 round = PV_SET_UP_ROUND;; round++)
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
