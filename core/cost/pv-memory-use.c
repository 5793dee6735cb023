#include "core/cost/pv-memory-use.h"

#include <string.h>

PvMemoryUse *
pv_memory_use_new (const PvSimulation *simulation)
{
  const PvWorkload *workload = simulation->workload;
  PvMemoryUse *self = g_new (PvMemoryUse, 1);
  PvArena *arena = pv_arena_new_compact ();
  gsize n_products = workload->first_product[workload->n_tasks];
  gsize n_reads = workload->inputs.first[workload->n_tasks];

  *self = (PvMemoryUse){
    .simulation = simulation,
    .allocations = pv_arena_keep (arena, g_new (PvAllocation, n_products + n_reads + 1), g_free),
    .levels = pv_arena_new0 (arena, double, workload->n_tasks + 1),
    .peak_positions = pv_arena_new0 (arena, guint, workload->n_devices),
    .by_product = pv_arena_new0 (arena, guint, n_products),
    .by_transfer = pv_arena_new0 (arena, guint, n_reads),
    .arena = arena,
  };
  return self;
}

void
pv_memory_use_free (PvMemoryUse *self)
{
  pv_arena_unref (self->arena);
  g_free (self);
}

static guint
get_last_position (const PvMemoryUse *self, guint device)
{
  return self->simulation->first_positions[device + 1] - 1;
}

/* The allocation in which the reader of @read finds its tensor; PV_NONE if there is none. */
static guint
find_read (const PvMemoryUse *self, guint read)
{
  guint product = self->simulation->workload->reads[read].product;
  guint transfer = self->simulation->transfers_by_read[read];

  if (product == PV_NONE)
    return PV_NONE;
  return transfer == PV_NONE ? self->by_product[product] : self->by_transfer[transfer];
}

/* An input of @task with that many @bytes that nothing else still needs; PV_NONE if there is none. */
static guint
find_spent_input (const PvMemoryUse *self, guint task, double bytes)
{
  PV_FOR_EACH_WAIT (input, self->simulation->workload->inputs, task)
    {
      guint index = find_read (self, input->read);
      const PvAllocation *allocation;

      if (index == PV_NONE)
        continue;
      allocation = &self->allocations[index];
      if (allocation->bytes == bytes && allocation->n_pending_reads == 1 && !allocation->is_resident
          && allocation->sent_until <= self->simulation->starts[task])
        return index;
    }
  return PV_NONE;
}

static guint
add_allocation (PvMemoryUse *self, PvAllocation allocation)
{
  self->allocations[self->n_allocations] = allocation;
  return self->n_allocations++;
}

static guint
allocate_product (PvMemoryUse *self, guint task, guint device, guint index)
{
  const PvSimulation *simulation = self->simulation;
  const PvProduct *product = &simulation->workload->products[index];
  gboolean is_off_device =
      product->is_kept_on_host && simulation->is_gpu[device] && !simulation->workload->is_given
      && pv_shapes_get (simulation->workload->shapes, product->tensor)->dtype != PV_DTYPE_RESOURCE;
  guint position = simulation->positions[task];
  guint spent;

  if (product->shares != PV_NONE)
    return find_read (self, product->shares);
  if (product->bytes == 0 || is_off_device)
    return PV_NONE;
  spent = product->overwrites ? find_spent_input (self, task, product->bytes) : PV_NONE;
  if (spent != PV_NONE)
    return spent;

  return add_allocation (self,
                         (PvAllocation){
                             .task = task,
                             .product = index,
                             .device = device,
                             .is_resident = product->is_resident,
                             .bytes = product->bytes,
                             .first = product->is_resident ? simulation->first_positions[device] : position,
                             .last = product->is_resident ? get_last_position (self, device) : position,
                         });
}

static void
add_products (PvMemoryUse *self, guint task, guint device)
{
  const PvWorkload *workload = self->simulation->workload;

  for (guint i = workload->first_product[task]; i < workload->first_product[task + 1]; i++)
    {
      guint index = allocate_product (self, task, device, i);

      self->by_product[i] = index;
      if (index != PV_NONE && workload->products[i].is_fetched)
        {
          self->allocations[index].n_pending_reads++;
          self->allocations[index].last = get_last_position (self, device);
        }
    }
}

/* The sender keeps the tensor until it has arrived. */
static void
hold_until_sent (PvMemoryUse *self, const PvSchedule *schedule, const PvTimedTransfer *transfer)
{
  const PvSimulation *simulation = self->simulation;
  PvAllocation *source = &self->allocations[self->by_product[transfer->product]];
  guint position = pv_simulation_find_position (simulation, schedule, transfer->from, transfer->end);

  if (position > get_last_position (self, transfer->from)
      || simulation->starts[simulation->sequence[position]] >= transfer->end)
    position--;
  source->sent_until = MAX (source->sent_until, transfer->end);
  if (position != PV_NONE)
    source->last = MAX (source->last, position);
}

/* The receiver has room for the tensor from when it is sent. */
static guint
allocate_received (PvMemoryUse *self, const PvSchedule *schedule, const PvTimedTransfer *transfer)
{
  const PvSimulation *simulation = self->simulation;
  guint position = pv_simulation_find_position (simulation, schedule, transfer->to, transfer->start);

  if (transfer->bytes == 0 || simulation->workload->is_given
      || (transfer->ends_on_host && simulation->is_gpu[transfer->to]))
    return PV_NONE;
  return add_allocation (self, (PvAllocation){
                                   .task = transfer->task,
                                   .product = transfer->product,
                                   .device = transfer->to,
                                   .is_received = TRUE,
                                   .bytes = transfer->bytes,
                                   .first = position,
                               });
}

static void
add_transfer (PvMemoryUse *self, const PvSchedule *schedule, guint index)
{
  const PvTimedTransfer *transfer = &self->simulation->transfers[index];

  if (transfer->product == PV_NONE)
    return;
  if (self->by_product[transfer->product] != PV_NONE)
    hold_until_sent (self, schedule, transfer);
  self->by_transfer[index] = allocate_received (self, schedule, transfer);
}

static void
count_reads (PvMemoryUse *self, guint task)
{
  const PvWorkload *workload = self->simulation->workload;
  guint position = self->simulation->positions[task];

  PV_FOR_EACH_WAIT (output, workload->outputs, task)
    {
      guint index = find_read (self, output->read);

      if (index != PV_NONE)
        self->allocations[index].n_pending_reads++;
    }
  PV_FOR_EACH_WAIT (input, workload->inputs, task)
    {
      guint index = find_read (self, input->read);
      PvAllocation *allocation;

      if (index == PV_NONE)
        continue;
      allocation = &self->allocations[index];
      allocation->n_pending_reads--;
      allocation->first = MIN (allocation->first, position);
      allocation->last = MAX (allocation->last, position);
    }
}

static void
sum_levels (PvMemoryUse *self)
{
  const PvSimulation *simulation = self->simulation;

  /* First the change at each position, and then the running sum within each device. */
  memset (self->levels, 0, simulation->workload->n_tasks * sizeof (double));
  for (const PvAllocation *item = self->allocations; item < self->allocations + self->n_allocations; item++)
    {
      self->levels[item->first] += item->bytes;
      if (item->last < get_last_position (self, item->device))
        self->levels[item->last + 1] -= item->bytes;
    }
  for (guint device = 0; device < simulation->workload->n_devices; device++)
    for (guint at = simulation->first_positions[device] + 1; at < simulation->first_positions[device + 1];
         at++)
      self->levels[at] += self->levels[at - 1];
}

static void
find_peaks (PvMemoryUse *self, PvSchedule *schedule)
{
  const PvSimulation *simulation = self->simulation;

  for (guint device = 0; device < simulation->workload->n_devices; device++)
    {
      guint peak = PV_NONE;

      for (guint at = simulation->first_positions[device]; at < simulation->first_positions[device + 1]; at++)
        if (peak == PV_NONE || self->levels[at] > self->levels[peak])
          peak = at;
      self->peak_positions[device] = peak;
      schedule->used[device] = peak == PV_NONE ? 0 : self->levels[peak];
    }
  schedule->overflow = pv_workload_get_overflow (simulation->workload, schedule->used);
}

void
pv_memory_use_follow (PvMemoryUse *self, PvSchedule *schedule)
{
  const PvSimulation *simulation = self->simulation;
  guint transfer = 0;

  g_return_if_fail (schedule->workload == simulation->workload);

  self->n_allocations = 0;
  for (guint i = 0; i < simulation->workload->n_tasks; i++)
    {
      guint task = schedule->order[i];

      add_products (self, task, schedule->devices[task]);
      for (; transfer < simulation->n_transfers && simulation->transfers[transfer].task == task; transfer++)
        add_transfer (self, schedule, transfer);
      count_reads (self, task);
    }
  sum_levels (self);
  find_peaks (self, schedule);
}

static int
compare_sizes (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE ((*(const PvAllocation *const *) b)->bytes, (*(const PvAllocation *const *) a)->bytes);
}

GPtrArray *
pv_memory_use_list_peak (const PvMemoryUse *self, guint device)
{
  GPtrArray *live = g_ptr_array_new ();

  for (PvAllocation *item = self->allocations; item < self->allocations + self->n_allocations; item++)
    if (item->device == device && pv_memory_use_is_at_peak (self, item))
      g_ptr_array_add (live, item);
  g_ptr_array_sort (live, compare_sizes);
  return live;
}
