#include "core/cost/pv-timeline-predicted.h"

/* Far enough from the end of the range for sums of spans. */
#define MAX_NANOSECONDS 1e15
#define NANOSECONDS_PER_MICROSECOND 1000

static gint64
to_nanoseconds (double microseconds)
{
  return pv_round_amount (fmin (NANOSECONDS_PER_MICROSECOND * microseconds, MAX_NANOSECONDS));
}

static PvSpan
make_span (const PvWorkload *workload, PvSpanKind kind, guint task, double start, double end)
{
  return (PvSpan){
    .kind = kind,
    .start = to_nanoseconds (start),
    .end = to_nanoseconds (end),
    .nodes = &workload->nodes[task],
    .n_nodes = 1,
  };
}

static void
add_task (PvLane *lane, const PvPrediction *prediction, guint task)
{
  PvSpan span = make_span (prediction->workload, PV_SPAN_COMPUTE, task,
                           pv_prediction_get_start (prediction, task), prediction->schedule->ends[task]);

  if (span.end > span.start)
    g_array_append_val (lane->spans, span);
}

static void
add_transfer (PvLane *lane, const PvWorkload *workload, const PvTimedTransfer *transfer)
{
  PvSpan span = make_span (workload, PV_SPAN_COPY, transfer->task, transfer->start, transfer->end);

  if (transfer->product != PV_NONE)
    span.port = workload->products[transfer->product].tensor.port;
  span.bytes = (gsize) pv_round_amount (transfer->bytes);
  g_array_append_val (lane->spans, span);
}

/* Its spans are added from the last one back, and are sorted later. */
static void
add_critical_path (PvLane *lane, const PvPrediction *prediction)
{
  const PvSchedule *schedule = prediction->schedule;
  guint task = PV_NONE;

  for (guint i = 0; i < prediction->workload->n_tasks; i++)
    if (schedule->ends[schedule->order[i]] == schedule->makespan)
      task = schedule->order[i];
  while (task != PV_NONE)
    {
      const PvTimedTransfer *transfer;

      add_task (lane, prediction, task);
      task = pv_simulation_find_delayer (prediction->simulation, schedule, task, &transfer);
      if (transfer && transfer->end > transfer->start)
        add_transfer (lane, prediction->workload, transfer);
    }
}

static int
compare_spans (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (((const PvSpan *) a)->start, ((const PvSpan *) b)->start);
}

PvTimeline *
pv_timeline_new_predicted (PvPlacement *placement, const PvPrediction *prediction)
{
  const PvSchedule *schedule = prediction->schedule;
  PvWorkload *workload = schedule->workload;
  PvTimeline *self = pv_timeline_new (placement, workload->step);

  self->is_predicted = TRUE;
  self->end = to_nanoseconds (schedule->makespan);
  pv_arena_keep (self->arena, pv_workload_ref (workload), (GDestroyNotify) pv_workload_unref);
  add_critical_path (pv_timeline_get_lane (self, PV_NONE, PV_NONE), prediction);
  for (guint i = 0; i < workload->n_tasks; i++)
    {
      guint task = schedule->order[i];
      guint device = schedule->devices[task];

      add_task (pv_timeline_get_lane (self, device, device), prediction, task);
    }

  for (guint i = 0; i < prediction->simulation->n_transfers; i++)
    {
      const PvTimedTransfer *transfer = &prediction->simulation->transfers[i];

      if (transfer->from != transfer->to && transfer->product != PV_NONE)
        add_transfer (pv_timeline_get_lane (self, transfer->from, transfer->to), workload, transfer);
    }
  for (guint i = 0; i < self->lanes->len; i++)
    g_array_sort (((PvLane *) self->lanes->pdata[i])->spans, compare_spans);
  for (guint device = 0; device < workload->n_devices; device++)
    self->peaks[device] = (gsize) pv_round_amount (schedule->used[device]);
  pv_timeline_finish (self);
  return self;
}
