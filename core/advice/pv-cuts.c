/* Devices that are alike form a *pool*, whose members are taken in the machine's order. A *state* says how
 * many of each pool have been taken, so the work does not grow with the ways to arrange them. */
#include "core/advice/pv-cuts.h"

/* A machine with more kinds of device than this allows has only its most preferred ones used. */
#define MAX_STATES 256
#define MAX_POOLS 8

/* A CPU may take both ends of the chain, such as an embedding and a head. */
#define STRETCHES_OF_CPU 2

/* Among cuts that are as fast, the one with the most even memory is to win. This is the share of a stretch's
 * time that is added if it fills its device. */
#define PRICE_OF_FULL_DEVICE 1e-4

typedef struct
{
  guint8 devices[PV_MAX_SEARCH_DEVICES];
  guint n_devices;
  guint stride; /* what taking one more adds to the number of the state */
} Pool;

/* The best way to a stop, in a state, with a last stretch from a pool. */
typedef struct
{
  double cost;
  guint16 start; /* the stop at which that stretch begins */
  guint16 previous_pool;
} Cell;

typedef struct
{
  const PvStretches *stretches;
  const PvWorkload *workload;
  PvCutsGoal goal;
  double share;
  Pool pools[MAX_POOLS];
  guint n_pools;
  guint n_states;
  Cell *cells;
} Table;

static gboolean
are_alike (const PvWorkload *workload, guint a, guint b)
{
  return workload->times[a] == workload->times[b] && workload->capacities[a] == workload->capacities[b]
         && pv_workload_get_routes (workload, a)[b] != PV_ROUTE_NETWORK;
}

static void
add_to_pool (Table *self, guint device)
{
  guint index = 0;
  Pool *pool;
  guint n_states;

  while (index < self->n_pools && !are_alike (self->workload, self->pools[index].devices[0], device))
    index++;
  if (index == MAX_POOLS)
    return;

  pool = &self->pools[index];
  n_states = self->n_states / (pool->n_devices + 1) * (pool->n_devices + 2);
  if (n_states > MAX_STATES || pool->n_devices == PV_MAX_SEARCH_DEVICES)
    return;
  pool->devices[pool->n_devices++] = (guint8) device;
  self->n_pools = MAX (self->n_pools, index + 1);
  self->n_states = n_states;
}

static void
make_pools (Table *self)
{
  const PvMachine *machine = self->workload->machine;
  guint stride = 1;

  self->n_states = 1;
  for (guint i = 0; i < machine->n_devices; i++)
    {
      guint device = machine->preferred[i];

      if (!self->stretches->times[device])
        continue;
      if (pv_device_is_gpu (&machine->devices[device]))
        add_to_pool (self, device);
      else if (self->goal == PV_CUTS_FASTEST)
        for (guint k = 0; k < STRETCHES_OF_CPU; k++)
          add_to_pool (self, device);
    }
  for (Pool *pool = self->pools; pool < self->pools + self->n_pools; pool++)
    {
      pool->stride = stride;
      stride *= pool->n_devices + 1;
    }
}

static guint
count_taken (const Table *self, guint state, guint pool)
{
  g_assert (self->pools[pool].stride > 0);
  return state / self->pools[pool].stride % (self->pools[pool].n_devices + 1);
}

/* The one that @state has taken last from @pool. */
static guint
get_device (const Table *self, guint state, guint pool)
{
  return self->pools[pool].devices[count_taken (self, state, pool) - 1];
}

/* By stop. */
static Cell *
get_cells (const Table *self, guint state, guint pool)
{
  return &self->cells[((gsize) state * self->n_pools + pool) * self->stretches->n_stops];
}

/* The cost of getting to the stop @last, if it is @so_far at the stop @first and @device has what lies
 * between. */
static double
add_stretch (const Table *self, double so_far, guint first, guint last, guint device)
{
  const double *times = self->stretches->times[device];
  double memory = pv_stretches_get_memory (self->stretches, first, last);
  double fullness = memory > 0 ? memory / (self->share * self->workload->capacities[device]) : 0;

  if (self->goal == PV_CUTS_ROOMIEST)
    return MAX (so_far, fullness);
  if (fullness > 1)
    return HUGE_VAL;
  return so_far + (times[last] - times[first]) * (1 + PRICE_OF_FULL_DEVICE * fullness);
}

/* Offers each stretch from the stop @first on to the @cells of @device. */
static void
extend (const Table *self, Cell *cells, guint device, guint first, double so_far, guint previous_pool)
{
  for (guint last = first + 1; last < self->stretches->n_stops; last++)
    {
      double cost = add_stretch (self, so_far, first, last, device);

      if (isinf (cost))
        return;
      if (cost < cells[last].cost)
        cells[last] =
            (Cell){ .cost = cost, .start = (guint16) first, .previous_pool = (guint16) previous_pool };
    }
}

static double
time_cut (const Table *self, guint stop, guint from, guint to)
{
  PvRouteKind route = pv_workload_get_routes (self->workload, from)[to];

  if (route == PV_ROUTE_NONE)
    return HUGE_VAL;
  if (self->goal == PV_CUTS_ROOMIEST)
    return 0;
  return pv_link_get_delay (self->workload->links[route], self->stretches->crossing[stop]);
}

static void
fill_cells (const Table *self, guint state, guint pool)
{
  Cell *cells = get_cells (self, state, pool);
  guint device = get_device (self, state, pool);
  guint before = state - self->pools[pool].stride;

  if (before == 0)
    extend (self, cells, device, 0, 0, 0);
  for (guint previous = 0; previous < self->n_pools; previous++)
    {
      const Cell *earlier = get_cells (self, before, previous);

      if (count_taken (self, before, previous) == 0)
        continue;
      for (guint stop = 1; stop + 1 < self->stretches->n_stops; stop++)
        {
          double so_far =
              earlier[stop].cost + time_cut (self, stop, get_device (self, before, previous), device);

          if (isfinite (so_far))
            extend (self, cells, device, stop, so_far, previous);
        }
    }
}

static void
fill_table (Table *self)
{
  gsize n_cells = (gsize) self->n_states * self->n_pools * self->stretches->n_stops;

  self->cells = g_new0 (Cell, n_cells + 1);
  for (gsize i = 0; i < n_cells; i++)
    self->cells[i].cost = HUGE_VAL;
  for (guint state = 1; state < self->n_states; state++)
    for (guint pool = 0; pool < self->n_pools; pool++)
      if (count_taken (self, state, pool) > 0)
        fill_cells (self, state, pool);
}

static GBytes *
trace_back (const Table *self, guint state, guint pool)
{
  const PvStretches *stretches = self->stretches;
  guint8 *devices = g_new0 (guint8, stretches->chain->n_links);

  for (guint stop = stretches->n_stops - 1; stop > 0;)
    {
      const Cell *cell = &get_cells (self, state, pool)[stop];
      guint first = stretches->stops[cell->start];

      memset (devices + first, (int) get_device (self, state, pool), stretches->stops[stop] - first);
      state -= self->pools[pool].stride;
      pool = cell->previous_pool;
      stop = cell->start;
    }
  return g_bytes_new_take (devices, stretches->chain->n_links);
}

static guint
count_stretches (const Table *self, guint state)
{
  guint count = 0;

  for (guint pool = 0; pool < self->n_pools; pool++)
    count += count_taken (self, state, pool);
  return count;
}

/* The best split into @n_stretches; NULL if there is none. */
static GBytes *
dup_best_split (const Table *self, guint n_stretches)
{
  double least = HUGE_VAL;
  guint best_state = 0;
  guint best_pool = 0;

  for (guint state = 1; state < self->n_states; state++)
    for (guint pool = 0; pool < self->n_pools && count_stretches (self, state) == n_stretches; pool++)
      {
        double cost = get_cells (self, state, pool)[self->stretches->n_stops - 1].cost;

        if (cost < least)
          {
            least = cost;
            best_state = state;
            best_pool = pool;
          }
      }
  return best_state == 0 ? NULL : trace_back (self, best_state, best_pool);
}

void
pv_cuts_find (const PvStretches *stretches, PvCutsGoal goal, double share, GPtrArray *splits)
{
  Table self = {
    .stretches = stretches, .workload = stretches->chain->workload, .goal = goal, .share = share
  };

  make_pools (&self);
  fill_table (&self);
  for (guint n_stretches = 1; n_stretches <= count_stretches (&self, self.n_states - 1); n_stretches++)
    {
      g_autoptr (GBytes) split = dup_best_split (&self, n_stretches);

      if (split && !g_ptr_array_find_with_equal_func (splits, split, g_bytes_equal, NULL))
        g_ptr_array_add (splits, g_steal_pointer (&split));
    }
  g_free (self.cells);
}

guint
pv_cuts_count_devices (const PvStretches *stretches, double capacity, guint *largest)
{
  guint n_devices = 1;
  guint first = 0;

  *largest = 0;
  for (guint stop = 1; stop < stretches->n_stops; stop++)
    {
      if (pv_stretches_get_memory (stretches, stop - 1, stop)
          > pv_stretches_get_memory (stretches, *largest, *largest + 1))
        *largest = stop - 1;
      if (pv_stretches_get_memory (stretches, first, stop) > capacity)
        {
          first = stop - 1;
          n_devices++;
        }
    }
  return pv_stretches_get_memory (stretches, *largest, *largest + 1) > capacity ? PV_NONE : n_devices;
}
