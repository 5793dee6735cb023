#include "core/cost/pv-timer.h"

/* How much of a card's peaks TensorFlow gets. These were fitted to published steps; see docs/predictions.md.
 */
#define SHARE_OF_BANDWIDTH 0.64
#define FURTHER_SHARE_IN_POOLING 0.23
#define SHARE_OF_PLAIN_PEAK 0.92
#define SHARE_WITH_SHORTCUT 1.87 /* Winograd's method and FFTs do less arithmetic than is counted */
#define SHARE_OF_TENSOR_PEAK 0.46
#define SHARE_OF_CAPPED_TENSOR_PEAK 0.85
#define SETUP_OF_CONVOLUTION 73 /* in microseconds */

/* A peak that is no more than about four times the plain one has been capped, as on GeForce cards. */
#define CAPPED_TENSOR_RATIO 4.5

PvTimer
pv_timer_for (const PvWorkload *workload, guint device)
{
  const PvDevice *subject = &workload->machine->devices[device];
  PvTimer timer = {
    .device = device,
    .type = workload->machine->types[subject->type],
    .rates = pv_measurements_get_rates (workload->measurements, subject),
    .measured = pv_measurements_get_times (workload->measurements, workload->shapes, workload->step, subject),
  };

  if (pv_device_is_gpu (subject))
    timer.host = workload->links[PV_ROUTE_HOST];
  return timer;
}

gboolean
pv_timer_is_alike (const PvTimer *a, const PvTimer *b)
{
  for (PvFigureKind kind = 0; kind < PV_N_FIGURES; kind++)
    {
      if (kind == PV_FIGURE_MEMORY)
        continue;
      if (a->rates.figures[kind] != b->rates.figures[kind]
          || pv_rates_is_peak (&a->rates, kind) != pv_rates_is_peak (&b->rates, kind))
        return FALSE;
    }
  return a->type == b->type && a->measured == b->measured && a->rates.card == b->rates.card
         && (a->rates.basis == PV_BASIS_MEASURED) == (b->rates.basis == PV_BASIS_MEASURED);
}

static PvFigureKind
get_figure (PvWorkKind kind)
{
  if (kind == PV_WORK_PRODUCT)
    return PV_FIGURE_PRODUCTS;
  if (kind == PV_WORK_CONVOLUTION)
    return PV_FIGURE_CONVOLUTIONS;
  return PV_FIGURE_OTHER_OPS;
}

/* The peak of the tensor cores for @work; 0 if they cannot do it. TensorFlow uses TF32 for float32 where a
 * card has it, and bfloat16 came with the same cards. */
static double
get_tensor_peak (const PvCard *card, const PvWork *work)
{
  if (work->kind == PV_WORK_DEPTHWISE)
    return 0;
  if (work->dtype == PV_DTYPE_FLOAT16 || (work->dtype == PV_DTYPE_BFLOAT16 && card->tf32_rate > 0))
    return card->float16_rate;
  return work->dtype == PV_DTYPE_FLOAT32 ? card->tf32_rate : 0;
}

static double
get_rate_of_card (const PvCard *card, const PvWork *work)
{
  double plain_peak = card->figures[get_figure (work->kind)];
  double tensor_peak = get_tensor_peak (card, work);

  if (tensor_peak > CAPPED_TENSOR_RATIO * plain_peak)
    return SHARE_OF_TENSOR_PEAK * tensor_peak;
  if (tensor_peak > 0)
    return SHARE_OF_CAPPED_TENSOR_PEAK * tensor_peak;
  return plain_peak * (work->has_shortcut ? SHARE_WITH_SHORTCUT : SHARE_OF_PLAIN_PEAK);
}

static gboolean
is_convolution (const PvWork *work)
{
  return work->kind == PV_WORK_CONVOLUTION || work->kind == PV_WORK_DEPTHWISE;
}

static double
time_arithmetic (const PvRates *rates, const PvWork *work)
{
  PvFigureKind figure = get_figure (work->kind);

  if (!pv_rates_is_peak (rates, figure))
    return work->operations / rates->figures[figure];

  /* On a card, all other ops wait for memory. */
  if (work->kind != PV_WORK_PRODUCT && !is_convolution (work))
    return 0;
  return work->operations / (rates->card->sustained_share * get_rate_of_card (rates->card, work));
}

static double
time_traffic (const PvRates *rates, const PvWork *work)
{
  double bandwidth = rates->figures[PV_FIGURE_BANDWIDTH];

  if (!pv_rates_is_peak (rates, PV_FIGURE_BANDWIDTH))
    return work->traffic / bandwidth;
  if (work->kind == PV_WORK_POOL)
    bandwidth *= FURTHER_SHARE_IN_POOLING;
  return work->traffic / (SHARE_OF_BANDWIDTH * bandwidth);
}

static double
time_launch (const PvRates *rates, const PvEstimate *estimate)
{
  if (estimate->is_fused)
    return 0;
  if (is_convolution (&estimate->work) && pv_rates_is_peak (rates, PV_FIGURE_LAUNCH))
    return rates->figures[PV_FIGURE_LAUNCH] + SETUP_OF_CONVOLUTION;
  return rates->figures[PV_FIGURE_LAUNCH];
}

static double
time_computing (const PvTimer *self, guint node, const PvEstimate *estimate)
{
  const PvWork *work = &estimate->work;
  double busy;

  if (work->kind <= PV_WORK_HOLD)
    return 0;
  if (self->measured && !isnan (self->measured[node]))
    return self->measured[node];

  busy = fmax (time_arithmetic (&self->rates, work), time_traffic (&self->rates, work));
  return estimate->turns * (time_launch (&self->rates, estimate) + busy);
}

static double
time_transfer (PvLinkSpeed link, double bytes)
{
  return link.rate > 0 && bytes > 0 ? pv_link_get_delay (link, bytes) : 0;
}

static double
time_node (const PvTimer *self, const PvTyping *typing, guint node, const PvEstimate *estimate)
{
  if (typing->node_types[node].given)
    return typing->node_types[node].given->get_time (typing->graph->nodes[node], self->type);
  return time_computing (self, node, estimate) + time_transfer (self->host, estimate->fed)
         + time_transfer (self->host, estimate->fetched);
}

double *
pv_timer_dup_times (const PvTimer *self, const PvWorkload *workload, const PvEstimate *estimates)
{
  const PvTyping *typing = workload->shapes->typing;
  double *times = g_new (double, workload->n_tasks + 1);
  g_autofree PvEstimate *of_own_run = NULL;

  if (self->rates.basis == PV_BASIS_MEASURED || self->measured)
    {
      of_own_run = pv_estimate_own_run (workload, estimates);
      estimates = of_own_run;
    }
  for (guint task = 0; task < workload->n_tasks; task++)
    times[task] = time_node (self, typing, workload->nodes[task], &estimates[task]);
  return times;
}
