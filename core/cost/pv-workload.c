#include "core/cost/pv-timer.h"
#include "core/cost/pv-workload-private.h"

/* Devices that are alike share their times. */
static void
add_devices (PvWorkload *self, const PvEstimate *estimates)
{
  g_autoptr (GArray) distinct = g_array_new (FALSE, FALSE, sizeof (PvTimer));

  self->times = pv_arena_new0 (self->arena, const double *, self->n_devices);
  self->capacities = pv_arena_new0 (self->arena, double, self->n_devices);
  self->routes = pv_arena_new0 (self->arena, guint8, (gsize) self->n_devices * self->n_devices);
  for (guint device = 0; device < self->n_devices; device++)
    {
      PvTimer timer = pv_timer_for (self, device);

      self->capacities[device] = pv_rates_get_capacity (&timer.rates);
      for (guint other = 0; other < self->n_devices; other++)
        self->routes[(gsize) device * self->n_devices + other] =
            (guint8) pv_machine_get_route (self->machine, device, other);

      for (guint i = 0; i < distinct->len && !self->times[device]; i++)
        if (pv_timer_is_alike (&timer, &g_array_index (distinct, PvTimer, i)))
          self->times[device] = self->times[g_array_index (distinct, PvTimer, i).device];
      if (self->times[device])
        continue;
      self->times[device] = pv_arena_keep (self->arena, pv_timer_dup_times (&timer, self, estimates), g_free);
      g_array_append_val (distinct, timer);
    }
}

static void
count_unknowns (PvWorkload *self, const PvLoops *loops, const PvEstimate *estimates)
{
  self->n_uncounted_loops = loops ? loops->n_uncounted : 0;
  for (guint task = 0; task < self->n_tasks; task++)
    {
      if (estimates[task].work.is_guess)
        self->n_guessed++;
      if (estimates[task].work.lacks_size)
        self->lacks_sizes = TRUE;
    }
}

PvWorkload *
pv_workload_new (const PvWorkloadSource *source)
{
  PvMachine *machine = source->optimised->placement->machine;
  PvWorkload *self = g_atomic_rc_box_new0 (PvWorkload);
  g_autofree PvEstimate *estimates = NULL;
  PvBasis basis;

  *self = (PvWorkload){
    .shapes = pv_shapes_ref (source->shapes),
    .step = pv_step_ref (source->optimised->step),
    .machine = pv_machine_ref (machine),
    .measurements = pv_measurements_ref (source->measurements),
    .n_devices = machine->n_devices,
    .arena = pv_arena_new (NULL),
  };
  for (PvRouteKind route = 0; route < PV_N_ROUTES; route++)
    self->links[route] = pv_measurements_get_link (source->measurements, machine, route, &basis);

  pv_workload_link_tasks (self, source);
  estimates = pv_estimate_tasks (self, source);
  pv_workload_size_products (self, source, estimates);
  count_unknowns (self, source->loops, estimates);
  add_devices (self, estimates);
  return self;
}

PvWorkload *
pv_workload_new_scaled (PvWorkload *self, double factor)
{
  PvWorkload *scaled = g_atomic_rc_box_dup (sizeof *self, self);

  pv_shapes_ref (scaled->shapes);
  pv_step_ref (scaled->step);
  pv_machine_ref (scaled->machine);
  pv_measurements_ref (scaled->measurements);
  scaled->arena = pv_arena_new (self->arena);
  pv_workload_scale_products (scaled, factor);
  return scaled;
}

PvWorkload *
pv_workload_ref (PvWorkload *self)
{
  return g_atomic_rc_box_acquire (self);
}

static void
clear (gpointer data)
{
  PvWorkload *self = data;

  pv_arena_unref (self->arena);
  pv_measurements_unref (self->measurements);
  pv_machine_unref (self->machine);
  pv_step_unref (self->step);
  pv_shapes_unref (self->shapes);
}

void
pv_workload_unref (PvWorkload *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

double
pv_workload_get_overflow (const PvWorkload *self, const double *used)
{
  double overflow = 0;

  for (guint device = 0; device < self->n_devices; device++)
    overflow += MAX (used[device] - self->capacities[device], 0);
  return overflow;
}
