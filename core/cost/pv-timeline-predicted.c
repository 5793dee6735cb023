#include "core/cost/pv-timeline-predicted.h"

#include "core/ops/pv-work.h"

/* Far enough from the end of the range for sums of spans. */
#define MAX_NANOSECONDS 1e15

static PvSpan
make_span (const PvWorkload *workload, PvSpanKind kind, guint task, double start, double end)
{
  return (PvSpan){ kind,
                   FALSE,
                   pv_round_amount (fmin (1000 * start, MAX_NANOSECONDS)),
                   pv_round_amount (fmin (1000 * end, MAX_NANOSECONDS)),
                   &workload->nodes[task],
                   .n_nodes = 1 };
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

static void
add_critical_path (PvLane *lane, const PvPrediction *prediction)
{
  const PvWorkload *workload = prediction->workload;
  const guint *devices = prediction->schedule->devices;
  g_autofree guint *path = g_new (guint, workload->n_tasks + 1);

  for (guint i = pv_schedule_find_critical_path (prediction->schedule, path); i-- > 0;)
    {
      add_task (lane, prediction, path[i]);
      PV_FOR_EACH_WAIT (output, workload->outputs, path[i])
        if (i > 0 && output->task == path[i - 1] && devices[output->task] != devices[path[i]])
          add_copy (
              lane, prediction, (PvEndpoint){ workload->nodes[path[i]], 0 }, output->bytes,
              output->delay[pv_workload_get_routes (workload, devices[path[i]])[devices[output->task]]]);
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
  self->end = make_span (workload, PV_SPAN_COMPUTE, 0, 0, schedule->makespan).end;
  pv_arena_keep (self->arena, pv_workload_ref (workload), (GDestroyNotify) pv_workload_unref);
  add_critical_path (pv_timeline_get_lane (self, PV_NONE, PV_NONE), prediction);
  for (guint i = 0; i < workload->n_tasks; i++)
    add_task (pv_timeline_get_lane (self, schedule->devices[schedule->order[i]],
                                    schedule->devices[schedule->order[i]]),
              prediction, schedule->order[i]);

  for (guint i = 0; i < copies->between->len; i++)
    {
      const PvCopy *copy = pv_copies_get (copies->between, i);
      double bytes = pv_tensor_info_guess_bytes (pv_shapes_get (workload->shapes, copy->tensor));

      if (copy->in_step)
        add_copy (
            pv_timeline_get_lane (self, copy->from, copy->to), prediction, copy->tensor, bytes,
            pv_link_get_delay (
                workload->links[pv_machine_get_route (workload->machine, copy->from, copy->to)], bytes));
    }
  for (guint i = 0; i < self->lanes->len; i++)
    g_array_sort (((PvLane *) self->lanes->pdata[i])->spans, compare_spans);
  for (guint device = 0; device < workload->n_devices; device++)
    self->peaks[device] = (gsize) pv_round_amount (schedule->used[device]);
  pv_timeline_finish (self);
  return self;
}
