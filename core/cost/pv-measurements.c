#include "core/cost/pv-measurements.h"

#include <math.h>
#include <string.h>

/* The bits of all the figures of a profile that are rates. */
/* The driver, CUDA's context and its libraries take the rest. TensorFlow's logs show 91% to 92%. */
#define USABLE_SHARE_OF_CARD 0.915

#define RATES (~(1u << PV_FIGURE_MEMORY))

static void
clear_node_times (gpointer data)
{
  g_free (((PvNodeTimes *) data)->times);
}

static gsize
measure_times (const PvShapes *shapes)
{
  return (shapes->typing->graph->n_nodes + 1) * sizeof (double);
}

PvMeasurements *
pv_measurements_new (const PvMeasurements *earlier)
{
  PvMeasurements *self = g_atomic_rc_box_new0 (PvMeasurements);

  self->calibrations =
      earlier ? g_array_copy (earlier->calibrations) : g_array_new (FALSE, FALSE, sizeof (PvCalibration));
  self->node_times = g_array_new (FALSE, FALSE, sizeof (PvNodeTimes));
  g_array_set_clear_func (self->node_times, clear_node_times);
  if (!earlier)
    return self;

  memcpy (self->links, earlier->links, sizeof self->links);
  for (guint i = 0; i < earlier->node_times->len; i++)
    {
      const PvNodeTimes *old = &g_array_index (earlier->node_times, PvNodeTimes, i);

      memcpy (pv_measurements_edit_times (self, earlier->shapes, earlier->step, old->backend), old->times,
              measure_times (earlier->shapes));
    }
  return self;
}

PvMeasurements *
pv_measurements_ref (PvMeasurements *self)
{
  return g_atomic_rc_box_acquire (self);
}

void
pv_measurements_forget_times (PvMeasurements *self)
{
  g_array_set_size (self->node_times, 0);
  g_clear_pointer (&self->shapes, pv_shapes_unref);
  g_clear_pointer (&self->step, pv_step_unref);
}

static void
clear (gpointer data)
{
  PvMeasurements *self = data;

  pv_measurements_forget_times (self);
  g_array_unref (self->node_times);
  g_array_unref (self->calibrations);
}

void
pv_measurements_unref (PvMeasurements *self)
{
  g_atomic_rc_box_release_full (self, clear);
}

static PvCalibration *
find_calibration (const PvMeasurements *self, const char *backend, const char *description)
{
  for (guint i = 0; i < self->calibrations->len; i++)
    {
      PvCalibration *calibration = &g_array_index (self->calibrations, PvCalibration, i);

      if (g_str_equal (calibration->backend, backend) && g_str_equal (calibration->description, description))
        return calibration;
    }
  return NULL;
}

void
pv_measurements_set_calibration (PvMeasurements *self, const PvCalibration *calibration)
{
  PvCalibration *old = find_calibration (self, calibration->backend, calibration->description);

  if (old)
    *old = *calibration;
  else
    g_array_append_vals (self->calibrations, calibration, 1);
}

static double *
find_times (const PvMeasurements *self, const char *backend)
{
  for (guint i = 0; i < self->node_times->len; i++)
    if (g_str_equal (g_array_index (self->node_times, PvNodeTimes, i).backend, backend))
      return g_array_index (self->node_times, PvNodeTimes, i).times;
  return NULL;
}

double *
pv_measurements_edit_times (PvMeasurements *self, PvShapes *shapes, PvStep *step, const char *backend)
{
  PvNodeTimes added = { .backend = backend };

  if (self->shapes != shapes || self->step != step)
    {
      pv_measurements_forget_times (self);
      self->shapes = pv_shapes_ref (shapes);
      self->step = pv_step_ref (step);
    }
  added.times = find_times (self, backend);
  if (added.times)
    return added.times;

  added.times = g_malloc (measure_times (shapes));
  for (guint node = 0; node < shapes->typing->graph->n_nodes; node++)
    added.times[node] = NAN;
  g_array_append_val (self->node_times, added);
  return added.times;
}

const double *
pv_measurements_get_times (const PvMeasurements *self, const PvShapes *shapes, const PvStep *step,
                           const PvDevice *device)
{
  const double *observed;

  if (self->shapes != shapes || self->step != step)
    return NULL;
  if (device->profile.card || (device->profile.given & RATES))
    return NULL;

  observed = find_times (self, pv_device_name_get_type (&device->name));
  return observed ? observed : find_times (self, device->backend);
}

static void
overlay (PvRates *rates, const PvProfile *profile, PvBasis basis)
{
  for (PvFigureKind kind = 0; kind < PV_N_FIGURES; kind++)
    if (pv_profile_has (profile, kind))
      rates->figures[kind] = profile->figures[kind];
  rates->peaks &= ~profile->given;
  if (profile->given & RATES)
    rates->basis = basis;
}

PvRates
pv_measurements_get_rates (const PvMeasurements *self, const PvDevice *device)
{
  const PvCalibration *calibration = find_calibration (self, device->backend, device->description);
  const PvCard *chosen = device->profile.card;
  PvRates rates = { .basis = PV_BASIS_PUBLISHED, .card = chosen };

  if (!chosen)
    rates = (PvRates){ .basis = PV_BASIS_ASSUMED, .card = pv_card_get_default (pv_device_is_gpu (device)) };
  memcpy (rates.figures, rates.card->figures, sizeof rates.figures);
  if (pv_device_is_gpu (device))
    rates.peaks = (1u << PV_N_FIGURES) - 1;
  if (!chosen && device->memory > 0)
    rates.figures[PV_FIGURE_MEMORY] = (double) device->memory;
  if (!chosen && calibration)
    overlay (&rates, &calibration->profile, PV_BASIS_MEASURED);
  overlay (&rates, &device->profile, PV_BASIS_TYPED);
  return rates;
}

double
pv_rates_get_capacity (const PvRates *self)
{
  if (pv_rates_is_peak (self, PV_FIGURE_MEMORY))
    return floor (USABLE_SHARE_OF_CARD * self->figures[PV_FIGURE_MEMORY]);
  return self->figures[PV_FIGURE_MEMORY];
}

/* The slowest link of that kind that the GPUs come with; NULL unless the user has named all their cards. */
static const PvLinkModel *
find_link_of_cards (const PvMachine *machine, PvRouteKind route)
{
  const PvLinkModel *slowest = NULL;

  if (route == PV_ROUTE_NETWORK)
    return NULL;
  for (guint i = 0; i < machine->n_devices; i++)
    {
      const PvCard *card = machine->devices[i].profile.card;
      const PvLinkModel *model;

      if (!pv_device_is_gpu (&machine->devices[i]))
        continue;
      if (!card)
        return NULL;

      model = route == PV_ROUTE_PEER && card->peer_link ? card->peer_link : card->host_link;
      if (!slowest || model->link.rate < slowest->link.rate)
        slowest = model;
    }
  return slowest;
}

/* A link of this computer says nothing about one to a planned GPU. */
static gboolean
has_only_real_gpus (const PvMachine *machine)
{
  for (guint i = 0; i < machine->n_devices; i++)
    if (pv_device_is_planned (&machine->devices[i]) && pv_device_is_gpu (&machine->devices[i]))
      return FALSE;
  return TRUE;
}

PvLinkSpeed
pv_measurements_get_link (const PvMeasurements *self, const PvMachine *machine, PvRouteKind route,
                          PvBasis *basis)
{
  const PvLinkModel *of_cards = find_link_of_cards (machine, route);

  if (machine->links[route].rate > 0)
    {
      *basis = pv_link_get_model (machine->links[route]) ? PV_BASIS_PUBLISHED : PV_BASIS_TYPED;
      return machine->links[route];
    }
  if (of_cards)
    {
      *basis = PV_BASIS_PUBLISHED;
      return of_cards->link;
    }
  if (self->links[route].rate > 0 && has_only_real_gpus (machine))
    {
      *basis = PV_BASIS_MEASURED;
      return self->links[route];
    }
  *basis = PV_BASIS_ASSUMED;
  return pv_routes[route].assumed->link;
}

const char *
pv_basis_get_title (PvBasis self)
{
  static const char *const titles[] = {
    [PV_BASIS_ASSUMED] = N_ ("assumed rates"),
    [PV_BASIS_PUBLISHED] = N_ ("published rates"),
    [PV_BASIS_TYPED] = N_ ("given rates"),
    [PV_BASIS_MEASURED] = N_ ("measured rates"),
  };

  return _ (titles[self]);
}

char *
pv_rates_describe (const PvRates *self)
{
  if (self->basis > PV_BASIS_PUBLISHED || self->card == pv_card_get_default (FALSE))
    return g_strdup (pv_basis_get_title (self->basis));
  if (self->basis == PV_BASIS_ASSUMED)
    /* Translators: %s is a model of card. */
    return g_strdup_printf (_ ("assumed to be an %s"), self->card->title);
  /* Translators: %s is a model of card. */
  return g_strdup_printf (_ ("the published rates of an %s"), self->card->title);
}
