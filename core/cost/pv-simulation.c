#include "core/cost/pv-simulation.h"

#include <string.h>

PvSimulation *
pv_simulation_new (const PvWorkload *workload)
{
  PvSimulation *self = g_new (PvSimulation, 1);
  PvArena *arena = pv_arena_new_compact ();
  gsize n_tasks = workload->n_tasks;
  gsize n_devices = workload->n_devices;
  gsize n_reads = workload->inputs.first[n_tasks];

  /* Most transfers and most pairs of devices are never used, and their pages then take no memory. */
  *self = (PvSimulation){
    .workload = workload,
    .starts = pv_arena_new0 (arena, double, n_tasks),
    .transfers = pv_arena_keep (arena, g_new (PvTimedTransfer, n_reads + 1), g_free),
    .transfers_by_read = pv_arena_new0 (arena, guint, n_reads),
    .sequence = pv_arena_new0 (arena, guint, n_tasks),
    .first_positions = pv_arena_new0 (arena, guint, n_devices + 1),
    .positions = pv_arena_new0 (arena, guint, n_tasks),
    .is_gpu = pv_arena_new0 (arena, guint8, n_devices),
    .free_at = pv_arena_new0 (arena, double, n_devices),
    .link_free_at = pv_arena_keep (arena, g_new0 (double, n_devices *n_devices), g_free),
    .arrivals = pv_arena_new0 (arena, double, n_tasks),
    .n_awaited = pv_arena_new0 (arena, guint, n_tasks),
    .ready = { .items = pv_arena_new0 (arena, PvReady, n_tasks + 1) },
    .arena = arena,
  };
  for (guint device = 0; device < n_devices; device++)
    self->is_gpu[device] = (guint8) pv_device_is_gpu (&workload->machine->devices[device]);
  return self;
}

void
pv_simulation_free (PvSimulation *self)
{
  pv_arena_unref (self->arena);
  g_free (self);
}

static double *
get_link_free_at (const PvSimulation *self, const PvTimedTransfer *transfer)
{
  return &self->link_free_at[(gsize) transfer->from * self->workload->n_devices + transfer->to];
}

static void
begin (PvSimulation *self)
{
  for (guint i = 0; i < self->n_transfers; i++)
    *get_link_free_at (self, &self->transfers[i]) = 0;
  self->n_transfers = 0;
  self->n_made_ready = 0;
  memset (self->free_at, 0, self->workload->n_devices * sizeof (double));
  memset (self->arrivals, 0, self->workload->n_tasks * sizeof (double));
}

/* The link that @read takes between two devices; PV_ROUTE_NONE if the tensor is where its reader wants it. */
static PvRouteKind
find_route (const PvSimulation *self, const PvRead *read, guint from, guint to)
{
  const PvWorkload *workload = self->workload;
  gboolean starts_on_host;

  if (from != to)
    return pv_workload_get_routes (workload, from)[to];
  if (workload->is_given || read->product == PV_NONE || !self->is_gpu[from])
    return PV_ROUTE_NONE;
  starts_on_host = workload->products[read->product].is_kept_on_host;
  return starts_on_host == read->is_wanted_on_host ? PV_ROUTE_NONE : PV_ROUTE_HOST;
}

/* Whether both ends of @transfer are in the memory of one host, although one of its devices is a GPU. */
static gboolean
stays_on_host (const PvSimulation *self, const PvTimedTransfer *transfer, PvRouteKind route)
{
  gboolean is_from_gpu = self->is_gpu[transfer->from];

  if (transfer->product == PV_NONE || route == PV_ROUTE_NETWORK || !transfer->ends_on_host)
    return FALSE;
  if (!is_from_gpu)
    return self->is_gpu[transfer->to];
  return self->workload->products[transfer->product].is_kept_on_host;
}

/* A copy holds its link while its bytes pass. Its latency overlaps with other copies. */
static void
time_transfer (PvSimulation *self, PvTimedTransfer *transfer, const PvWait *wait, PvRouteKind route)
{
  const PvWorkload *workload = self->workload;
  double *link_free_at = get_link_free_at (self, transfer);

  if (workload->is_given)
    {
      transfer->end = transfer->start + wait->delay[route];
      return;
    }
  if (stays_on_host (self, transfer, route))
    {
      transfer->end = transfer->start;
      return;
    }
  if (transfer->product != PV_NONE)
    {
      transfer->start = MAX (transfer->start, *link_free_at);
      *link_free_at =
          transfer->start + workload->reads[wait->read].turns * wait->bytes / workload->links[route].rate;
    }
  transfer->end = transfer->start + wait->delay[route];
}

/* One transfer serves all the readers of a tensor on a device. Those of @task are the ones from @first on.
 * Returns when the reader of @wait has what it waits for. */
static double
deliver (PvSimulation *self, const PvSchedule *schedule, guint task, const PvWait *wait, guint first)
{
  const PvRead *read = &self->workload->reads[wait->read];
  guint from = schedule->devices[task];
  guint to = schedule->devices[wait->task];
  PvRouteKind route = find_route (self, read, from, to);
  guint index = first;

  if (route == PV_ROUTE_NONE)
    {
      self->transfers_by_read[wait->read] = PV_NONE;
      return schedule->ends[task];
    }

  while (index < self->n_transfers
         && (self->transfers[index].product != read->product || self->transfers[index].to != to))
    index++;
  if (index == self->n_transfers)
    {
      self->transfers[self->n_transfers++] = (PvTimedTransfer){
        .task = task,
        .product = read->product,
        .from = from,
        .to = to,
        .ends_on_host = !self->is_gpu[to] || read->is_wanted_on_host,
        .bytes = wait->bytes,
        .start = schedule->ends[task],
      };
      time_transfer (self, &self->transfers[index], wait, route);
    }
  self->transfers_by_read[wait->read] = index;
  return self->transfers[index].end;
}

static void
run_task (PvSimulation *self, PvSchedule *schedule, guint task)
{
  guint device = schedule->devices[task];
  guint first_transfer = self->n_transfers;

  self->starts[task] = MAX (self->arrivals[task], self->free_at[device]);
  schedule->ends[task] = self->starts[task] + self->workload->times[device][task];
  self->free_at[device] = schedule->ends[task];
  PV_FOR_EACH_WAIT (output, self->workload->outputs, task)
    {
      double arrival = deliver (self, schedule, task, output, first_transfer);

      self->arrivals[output->task] = MAX (self->arrivals[output->task], arrival);
    }
}

static void
finish (PvSimulation *self, PvSchedule *schedule)
{
  const PvWorkload *workload = self->workload;
  guint *first = self->first_positions;

  schedule->makespan = 0;
  for (guint device = 0; device < workload->n_devices; device++)
    schedule->makespan = MAX (schedule->makespan, self->free_at[device]);

  /* Each device's stretch of the sequence is filled from its end. */
  memset (first, 0, (workload->n_devices + 1) * sizeof (guint));
  for (guint task = 0; task < workload->n_tasks; task++)
    first[schedule->devices[task]]++;
  for (guint device = 0; device < workload->n_devices; device++)
    first[device + 1] += first[device];
  for (guint i = workload->n_tasks; i-- > 0;)
    {
      guint task = schedule->order[i];

      self->positions[task] = --first[schedule->devices[task]];
      self->sequence[self->positions[task]] = task;
    }
}

/* Tasks that are ready at the same time run first in, first out. */
static void
make_ready (PvSimulation *self, guint task)
{
  PvReady ready = { .time = self->arrivals[task], .rank = self->n_made_ready++, .task = task };

  pv_ready_queue_push (&self->ready, ready);
}

void
pv_simulation_dispatch (PvSimulation *self, PvSchedule *schedule)
{
  const PvWorkload *workload = self->workload;

  g_return_if_fail (schedule->workload == workload);

  begin (self);
  for (guint task = 0; task < workload->n_tasks; task++)
    {
      self->n_awaited[task] = pv_waits_count (workload->inputs, task);
      if (self->n_awaited[task] == 0)
        make_ready (self, task);
    }

  for (guint i = 0; self->ready.n > 0; i++)
    {
      guint task = pv_ready_queue_pop (&self->ready);

      schedule->order[i] = task;
      run_task (self, schedule, task);
      PV_FOR_EACH_WAIT (output, workload->outputs, task)
        if (--self->n_awaited[output->task] == 0)
          make_ready (self, output->task);
    }
  finish (self, schedule);
}

void
pv_simulation_replay (PvSimulation *self, PvSchedule *schedule)
{
  g_return_if_fail (schedule->workload == self->workload);

  begin (self);
  for (guint i = 0; i < self->workload->n_tasks; i++)
    run_task (self, schedule, schedule->order[i]);
  finish (self, schedule);
}

guint
pv_simulation_find_position (const PvSimulation *self, const PvSchedule *schedule, guint device, double time)
{
  guint low = self->first_positions[device];
  guint high = self->first_positions[device + 1];

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (schedule->ends[self->sequence[middle]] <= time)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

guint
pv_simulation_find_delayer (const PvSimulation *self, const PvSchedule *schedule, guint task,
                            const PvTimedTransfer **transfer)
{
  *transfer = NULL;
  if (self->starts[task] == 0)
    return PV_NONE;

  PV_FOR_EACH_WAIT (input, self->workload->inputs, task)
    {
      const PvTimedTransfer *way = pv_simulation_get_transfer (self, input);

      if ((way ? way->end : schedule->ends[input->task]) == self->starts[task])
        {
          *transfer = way;
          return input->task;
        }
    }
  return self->sequence[self->positions[task] - 1];
}
