/* A device's work on its part of a routine. */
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

static gint64
get_time (const PvPart *self)
{
  return pv_executor_get_time (self->queue->executor);
}

void
pv_part_discard (PvPart *self, PvTask *task)
{
  if (task->launch.prepared)
    self->queue->device.backend->discard (self->queue->device.context, &task->launch);
  self->queue->held -= task->launch.prepared_size;
  task->launch = (PvLaunch){ 0 };
  g_clear_pointer (&task->staging, g_bytes_unref);
}

/* Waits, and the news that a node has run, are no events. */
static void
report (const PvPart *self, const PvTask *task, gboolean only_prepared, gint64 start, gint64 end)
{
  static const PvSpanKind kinds[] = { [PV_INSTRUCTION_LAUNCH] = PV_SPAN_COMPUTE,
                                      [PV_INSTRUCTION_UPLOAD] = PV_SPAN_UPLOAD,
                                      [PV_INSTRUCTION_DOWNLOAD] = PV_SPAN_DOWNLOAD,
                                      [PV_INSTRUCTION_SEND] = PV_SPAN_COPY };
  const PvInstruction *instruction = task->instruction;
  gboolean is_copy = instruction->kind == PV_INSTRUCTION_SEND;
  const PvBuffer *buffer;
  PvEvent event;

  if (!self->queue->executor->is_timed || instruction->kind == PV_INSTRUCTION_AWAIT)
    return;
  if ((is_copy && instruction->sent.port == PV_CONTROL) || (only_prepared && !task->launch.prepared))
    return;

  buffer = pv_routine_get_buffer (self->routine,
                                  instruction->out != PV_NONE ? instruction->out : instruction->in[0]);
  event = (PvEvent){
    .kind = only_prepared ? PV_SPAN_PREPARE : kinds[instruction->kind],
    .is_in_loop = self->routine->is_in_loop,
    .start = start,
    .end = end,
    .nodes = { instruction->node },
    .n_nodes = 1,
    .device = instruction->device,
    .receiver = buffer->device,
    .bytes = buffer->size,
    .fast_paths = task->launch.taken,
  };
  if (is_copy)
    event.sent = instruction->sent;
  for (const GSList *fused = instruction->fused; fused && event.n_nodes < PV_MAX_EVENT_NODES;
       fused = fused->next)
    event.nodes[event.n_nodes++] = GPOINTER_TO_UINT (fused->data);
  pv_executor_report (self->queue->executor, &event);
}

static void
locate_operands (const PvPart *self, PvTask *task)
{
  for (guint i = 0; i < task->instruction->n_in; i++)
    task->launch.in[i] = pv_storage_locate (self->routine, task->instruction->in[i]);
  task->launch.out = pv_storage_locate (self->routine, task->instruction->out);
}

static gboolean
execute (PvPart *self, PvTask *task, GError **error)
{
  switch (task->instruction->kind)
    {
    case PV_INSTRUCTION_LAUNCH:
      locate_operands (self, task);
      return self->queue->device.backend->launch (self->queue->device.context, &task->launch, error);
    case PV_INSTRUCTION_UPLOAD:
      return pv_part_upload (self, task, error);
    case PV_INSTRUCTION_DOWNLOAD:
      return pv_part_download (self, task, error);
    case PV_INSTRUCTION_SEND:
      return pv_part_send (self, task, error);
    case PV_INSTRUCTION_AWAIT:
      pv_part_await (self, task);
      break;
    }
  return TRUE;
}

static gboolean
finish (PvPart *self, GError **error)
{
  if (!self->queue->device.backend->finish)
    return TRUE;
  return self->queue->device.backend->finish (self->queue->device.context, error);
}

static gboolean
prepare (PvPart *self, PvTask *task, GError **error)
{
  const PvInstruction *instruction = task->instruction;
  PvQueue *queue = self->queue;
  gboolean is_prepared;

  task->launch = (PvLaunch){ .primitive = &instruction->primitive,
                             .stopped = &queue->executor->stopped,
                             .is_repeated = !instruction->is_once,
                             .allowed = queue->executor->fast_paths,
                             .activity = &queue->activity };
  locate_operands (self, task);
  for (guint i = 0; i < instruction->n_in; i++)
    {
      if (pv_routine_get_buffer (self->routine, instruction->in[i])->varies)
        continue;
      task->launch.constants |= 1u << i;
      if (self->routine->storage[instruction->in[i]].n_readers == 1 && !self->routine->has_siblings)
        task->launch.exclusive |= 1u << i;
    }
  is_prepared = queue->device.backend->prepare (queue->device.context, &task->launch, error);
  pv_queue_hold (queue, task->launch.prepared_size);
  return is_prepared;
}

/* A constant has its memory only from its first writer to its last reader, so the weights of a large model
 * are never there twice. */
static void
release_inputs (PvPart *self, const PvTask *task)
{
  const PvInstruction *instruction = task->instruction;

  for (guint i = 0; i < instruction->n_in; i++)
    {
      PvStorage *storage = &self->routine->storage[instruction->in[i]];
      gboolean is_absorbed = (task->launch.absorbed & (1u << i)) != 0;

      if (!instruction->is_once && !is_absorbed)
        continue;
      storage->n_readers--;
      if (storage->n_readers == 0 && !pv_routine_get_buffer (self->routine, instruction->in[i])->is_exported)
        pv_storage_release (self->routine, instruction->in[i]);
    }
}

/* The routines of a loop, and those for other shapes, share the constants that one of them has brought in. */
static gboolean
try_to_share (PvPart *self, const PvInstruction *instruction)
{
  PvMemoryBlock *block = NULL;

  if (instruction->kind == PV_INSTRUCTION_UPLOAD && instruction->is_once)
    block = pv_queue_find_constant (self->queue, instruction->uploaded);
  if (block)
    self->routine->storage[instruction->out].block = pv_memory_block_ref (block);
  return block != NULL;
}

/* Readies @task for the steps, or does it now if it is done only once. */
static gboolean
set_up (PvPart *self, PvTask *task, GError **error)
{
  const PvInstruction *instruction = task->instruction;
  gboolean fills_own = instruction->out != PV_NONE && instruction->kind != PV_INSTRUCTION_SEND;
  gint64 start = get_time (self);

  if (try_to_share (self, instruction))
    return TRUE;
  if (fills_own && !pv_storage_give_block (self->routine, instruction->out, error))
    return FALSE;
  if (instruction->kind == PV_INSTRUCTION_LAUNCH && !prepare (self, task, error))
    return FALSE;
  if (instruction->kind == PV_INSTRUCTION_UPLOAD && !pv_part_stage_upload (self, task, error))
    return FALSE;
  g_atomic_pointer_set (&self->queue->activity, NULL);

  if (instruction->is_once && instruction->kind == PV_INSTRUCTION_LAUNCH)
    start = get_time (self);
  if (instruction->is_once && !(execute (self, task, error) && finish (self, error)))
    return FALSE;
  if (instruction->is_once && instruction->kind == PV_INSTRUCTION_UPLOAD)
    pv_queue_remember_constant (self->queue, instruction->uploaded,
                                self->routine->storage[instruction->out].block);

  /* A wait that was cut short must not free what is still being sent. */
  if (g_atomic_int_get (&self->queue->executor->stopped))
    return TRUE;
  report (self, task, !instruction->is_once, start, get_time (self));
  release_inputs (self, task);
  if (instruction->is_once)
    pv_part_discard (self, task);
  return TRUE;
}

static gboolean
stamp (PvPart *self, guint number, GError **error)
{
  if (!self->queue->executor->is_timed)
    return TRUE;
  return self->queue->device.backend->stamp (self->queue->device.context, number, error);
}

/* The device was idle at stamp 0, so its clock and ours agreed then. */
static gboolean
time_burst (PvPart *self, PvTask *const *tasks, guint n_tasks, gint64 start, GError **error)
{
  const PvOpenDevice *device = &self->queue->device;
  gint64 now = get_time (self);
  gint64 end = start;

  for (guint i = 0; i < n_tasks && self->queue->executor->is_timed; i++)
    {
      gint64 previous_end = end;
      gint64 elapsed;

      if (!device->backend->read_stamp (device->context, i + 1, &elapsed, error))
        return FALSE;
      end = CLAMP (start + elapsed, end, now);
      report (self, tasks[i], FALSE, previous_end, end);
    }
  return TRUE;
}

/* How many of the first @most of @tasks make a burst. Sets @work to theirs. */
static guint
measure_burst (const PvPart *self, PvTask *const *tasks, guint most, double *work)
{
  guint n_tasks = 0;

  *work = 0;
  while (n_tasks < most && tasks[n_tasks]->instruction->kind == PV_INSTRUCTION_LAUNCH
         && *work < self->queue->run_ahead)
    *work += pv_program_estimate_work (self->routine->plan->program, tasks[n_tasks++]->instruction);
  return n_tasks;
}

/* How many of the first @most of @tasks the backend can start as one. Stamps would have to come between them.
 */
static guint
count_together (const PvPart *self, PvTask *const *tasks, guint most)
{
  guint n_tasks = 0;

  while (!self->queue->executor->is_timed && n_tasks < most
         && tasks[n_tasks]->launch.taken & PV_FAST_PATH_GRAPHS)
    n_tasks++;
  return n_tasks;
}

static gboolean
launch_together (PvPart *self, PvTask *const *tasks, guint n_tasks, GError **error)
{
  const PvLaunch *launches[MAX_LAUNCHES_IN_BURST];

  for (guint i = 0; i < n_tasks; i++)
    {
      locate_operands (self, tasks[i]);
      launches[i] = &tasks[i]->launch;
    }
  return self->queue->device.backend->launch_together (self->queue->device.context, launches, n_tasks, error);
}

/* Starts @n_tasks launches, and counts them in @n_started. */
static gboolean
launch_burst (PvPart *self, PvTask *const *tasks, guint n_tasks, guint *n_started, GError **error)
{
  for (guint first = 0; first < n_tasks; first = *n_started)
    {
      guint n_together = count_together (self, &tasks[first], n_tasks - first);
      gboolean is_launched;

      *n_started = first + MAX (n_together, 1);
      if (n_together > 1)
        is_launched = launch_together (self, &tasks[first], n_together, error);
      else
        is_launched = execute (self, tasks[first], error) && stamp (self, first + 1, error);
      if (!is_launched)
        return FALSE;
    }
  return TRUE;
}

/* Launches as many of @tasks as follow each other, without waiting in between. @n_tasks becomes that number.
 */
static gboolean
run_burst (PvPart *self, PvTask *const *tasks, guint *n_tasks, GError **error)
{
  PvQueue *queue = self->queue;
  gint64 began = pv_get_nanoseconds ();
  gint64 start = get_time (self);
  gint64 duration;
  double work;
  guint length;

  if (queue->run_ahead == 0)
    queue->run_ahead = FIRST_RUN_AHEAD;
  length = measure_burst (self, tasks, MIN (*n_tasks, MAX_LAUNCHES_IN_BURST), &work);
  *n_tasks = 1;
  if (!stamp (self, 0, error) || !launch_burst (self, tasks, length, n_tasks, error) || !finish (self, error))
    return FALSE;

  duration = pv_get_nanoseconds () - began;
  if (duration > LONGEST_BURST)
    queue->run_ahead = MAX (queue->run_ahead / RUN_AHEAD_SHRINKAGE, 1);
  else if (duration < SHORTEST_BURST && work >= queue->run_ahead)
    queue->run_ahead *= RUN_AHEAD_GROWTH;
  return time_burst (self, tasks, *n_tasks, start, error);
}

static gboolean
run_one (PvPart *self, PvTask *task, GError **error)
{
  gint64 start = get_time (self);

  if (!execute (self, task, error))
    return FALSE;
  if (!g_atomic_int_get (&self->queue->executor->stopped))
    report (self, task, FALSE, start, get_time (self));
  return TRUE;
}

/* Runs the first of @tasks, or a burst of them on a device that works by itself. @n_tasks becomes the number
 * that were started. */
static gboolean
run_next (PvPart *self, PvPhase phase, PvTask *const *tasks, guint *n_tasks, GError **error)
{
  gboolean works_by_itself = self->queue->device.backend->finish != NULL;

  if (phase == PV_PHASE_STEP && works_by_itself && tasks[0]->instruction->kind == PV_INSTRUCTION_LAUNCH)
    return run_burst (self, tasks, n_tasks, error);
  *n_tasks = 1;
  return phase == PV_PHASE_STEP ? run_one (self, tasks[0], error) : set_up (self, tasks[0], error);
}

void
pv_part_work (PvPart *self)
{
  PvExecutor *executor = self->queue->executor;
  const GPtrArray *agenda = self->agenda[executor->phase];
  GError *error = NULL;
  guint n_done = 0;

  while (n_done < agenda->len)
    {
      PvTask *const *tasks = (PvTask *const *) &agenda->pdata[n_done];
      guint n_tasks = agenda->len - n_done;

      if (!run_next (self, executor->phase, tasks, &n_tasks, &error))
        {
          /* No memory may be released while the device still works in it. */
          finish (self, NULL);
          pv_executor_stop (executor, tasks[n_tasks - 1]->instruction->node, error);
        }
      if (g_atomic_int_get (&executor->stopped))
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

  pthread_mutex_lock (&executor->lock);
  while (!executor->is_closing)
    {
      PvPart *part = g_steal_pointer (&self->assignment);

      if (!part)
        {
          pthread_cond_wait (&self->signalled, &executor->lock);
          continue;
        }
      pthread_mutex_unlock (&executor->lock);
      pv_part_work (part);
      pthread_mutex_lock (&executor->lock);
      if (--executor->n_busy == 0)
        pthread_cond_signal (&executor->finished);
    }
  pthread_mutex_unlock (&executor->lock);
  return NULL;
}
