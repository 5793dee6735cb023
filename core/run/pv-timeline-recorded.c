#include "core/run/pv-timeline-recorded.h"

void
pv_timeline_record_event (PvTimeline *self, const PvEvent *event)
{
  PvSpan span = {
    .kind = event->kind,
    .in_set_up = event->in_set_up,
    .start = event->start,
    .end = event->end,
    .nodes = pv_arena_memdup (self->arena, event->nodes, event->n_nodes * sizeof (guint)),
    .n_nodes = event->n_nodes,
    .port = event->sent.port,
    .bytes = event->bytes,
  };

  /* For a CPU, that the host does the work is nothing to remark on. */
  if (span.kind == PV_SPAN_HOST && !pv_device_is_gpu (&self->placement->machine->devices[event->device]))
    span.kind = PV_SPAN_COMPUTE;
  g_array_append_val (pv_timeline_get_lane (self, event->device, event->receiver)->spans, span);
  if (span.in_set_up)
    self->step_start = MAX (self->step_start, span.end);
}

static int
compare_spans (gconstpointer a, gconstpointer b)
{
  return PV_COMPARE (((const PvSpan *) a)->start, ((const PvSpan *) b)->start);
}

void
pv_timeline_record_end (PvTimeline *self, const gsize *peaks)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (peaks != NULL);

  for (guint i = 0; i < self->lanes->len; i++)
    {
      PvLane *lane = self->lanes->pdata[i];

      for (guint k = 0; k < lane->spans->len; k++)
        {
          PvSpan *span = pv_lane_get_span (lane, k);

          span->start += span->in_set_up ? 0 : self->step_start;
          span->end += span->in_set_up ? 0 : self->step_start;
          self->end = MAX (self->end, span->end);
        }
      g_array_sort (lane->spans, compare_spans);
    }
  for (guint i = 0; i < self->placement->machine->n_devices; i++)
    self->peaks[i] = peaks[i];
}
