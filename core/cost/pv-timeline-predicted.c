#include "core/cost/pv-timeline-predicted.h"

#include "core/ops/pv-work.h"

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
add_copy (PvLane *lane, const PvPrediction *prediction, PvEndpoint tensor, double bytes, double delay)
{
  guint task = prediction->workload->tasks[tensor.node];
  PvSpan span = make_span (prediction->workload, PV_SPAN_COPY, task, prediction->schedule->ends[task],
                           prediction->schedule->ends[task] + delay);

  span.port = tensor.port;
  span.bytes = (gsize) pv_round_amount (bytes);
  g_array_append_val (lane->spans, span);
}

/* The copy, if there is one, that @reader waits for from @task. */
static void
add_critical_copy (PvLane *lane, const PvPrediction *prediction, guint task, guint reader)
{
  const PvWorkload *workload = prediction->workload;
  const guint *devices = prediction->schedule->devices;
  PvRouteKind route = pv_workload_get_routes (workload, devices[task])[devices[reader]];
  PvEndpoint tensor = { .node = workload->nodes[task], .port = 0 };

  if (route == PV_ROUTE_NONE)
    return;
  PV_FOR_EACH_WAIT (output, workload->outputs, task)
    if (output->task == reader)
      add_copy (lane, prediction, tensor, output->bytes, output->delay[route]);
}

static void
add_critical_path (PvLane *lane, const PvPrediction *prediction)
{
  g_autofree guint *path = g_new (guint, prediction->workload->n_tasks + 1);

  for (guint i = pv_schedule_find_critical_path (prediction->schedule, path); i-- > 0;)
    {
      add_task (lane, prediction, path[i]);
      if (i > 0)
        add_critical_copy (lane, prediction, path[i], path[i - 1]);
    }
}

static int
compare_spans (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (((const PvSpan *) a)->start, ((const PvSpan *) b)->start);
}

PvTimeline *
pv_timeline_new_predicted (PvPlacement *placement, const PvCopies *copies, const PvPrediction *prediction)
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

  for (guint i = 0; i < copies->between->len; i++)
    {
      const PvCopy *copy = pv_copies_get (copies->between, i);
      double bytes = pv_tensor_info_guess_bytes (pv_shapes_get (workload->shapes, copy->tensor));
      PvRouteKind route;

      if (!copy->in_step)
        continue;
      route = pv_machine_get_route (workload->machine, copy->from, copy->to);
      add_copy (pv_timeline_get_lane (self, copy->from, copy->to), prediction, copy->tensor, bytes,
                pv_link_get_delay (workload->links[route], bytes));
    }
  for (guint i = 0; i < self->lanes->len; i++)
    g_array_sort (((PvLane *) self->lanes->pdata[i])->spans, compare_spans);
  for (guint device = 0; device < workload->n_devices; device++)
    self->peaks[device] = (gsize) pv_round_amount (schedule->used[device]);
  pv_timeline_finish (self);
  return self;
}
