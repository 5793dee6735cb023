#include "core/run/pv-timeline-recorded.h"

static void
list_nodes (PvTimeline *self, const PvInstruction *instruction, PvSpan *span)
{
  guint *nodes = pv_arena_new0 (self->arena, guint, 1 + g_slist_length (instruction->fused));

  nodes[span->n_nodes++] = instruction->node;
  for (const GSList *fused = instruction->fused; fused; fused = fused->next)
    nodes[span->n_nodes++] = GPOINTER_TO_UINT (fused->data);
  span->nodes = nodes;
}

/* Waits and the news that a node has run get no span. */
static gboolean
is_shown (const PvInstruction *instruction)
{
  if (instruction->kind == PV_INSTRUCTION_SEND)
    return instruction->sent.port != PV_CONTROL;
  return instruction->kind != PV_INSTRUCTION_AWAIT;
}

/* The buffer that @instruction fills, or else the one that it reads. */
static const PvBuffer *
get_main_buffer (const PvProgram *program, const PvInstruction *instruction)
{
  if (instruction->out != PV_NONE)
    return pv_program_get_buffer (program, instruction->out);
  return pv_program_get_buffer (program, instruction->in[0]);
}

void
pv_timeline_record_event (PvTimeline *self, const PvProgram *program, const PvEvent *event)
{
  static const PvSpanKind kinds[] = { [PV_INSTRUCTION_LAUNCH] = PV_SPAN_COMPUTE,
                                      [PV_INSTRUCTION_UPLOAD] = PV_SPAN_UPLOAD,
                                      [PV_INSTRUCTION_DOWNLOAD] = PV_SPAN_DOWNLOAD,
                                      [PV_INSTRUCTION_SEND] = PV_SPAN_COPY };
  const PvInstruction *instruction = event->instruction;
  const PvBuffer *buffer = get_main_buffer (program, instruction);
  PvSpan span = { .in_set_up = instruction->is_once || event->only_prepared, .bytes = buffer->size };

  if (!is_shown (instruction))
    return;

  span.kind = event->only_prepared ? PV_SPAN_PREPARE : kinds[instruction->kind];
  if (span.kind == PV_SPAN_COPY)
    span.port = instruction->sent.port;
  span.start = event->start;
  if (!span.in_set_up)
    span.start += self->step_start;
  span.end = span.start + event->end - event->start;
  list_nodes (self, instruction, &span);
  g_array_append_val (pv_timeline_get_lane (self, instruction->device, buffer->device)->spans, span);

  self->end = MAX (self->end, span.end);
  if (span.in_set_up)
    self->step_start = self->end;
}

void
pv_timeline_record_peaks (PvTimeline *self, const PvExecutor *executor)
{
  g_return_if_fail (self != NULL);
  g_return_if_fail (executor != NULL);

  for (guint i = 0; i < self->placement->machine->n_devices; i++)
    self->peaks[i] = pv_executor_get_peak (executor, i);
}
