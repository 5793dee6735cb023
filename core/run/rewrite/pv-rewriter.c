#include "core/run/rewrite/pv-rewriter.h"

#define HOLE PV_NONE /* in place of the node */

/* Putting a launch off past a wait would keep this device idle while the other one works. */
PvInstruction *
pv_rewriter_find_writer (const PvRewriter *self, const PvInstruction *reader, guint buffer)
{
  if (pv_rewriter_is_constant (self, buffer) || pv_program_get_buffer (self->program, buffer)->is_exported
      || self->writers[buffer] <= self->waits[reader->device])
    return NULL;
  return pv_program_get_instruction (self->program, self->writers[buffer] - 1);
}

PvInstruction *
pv_rewriter_find_own_writer (const PvRewriter *self, const PvInstruction *reader, guint buffer)
{
  if (pv_rewriter_is_constant (self, buffer) || self->n_readers[buffer] != 1)
    return NULL;
  return pv_rewriter_find_writer (self, reader, buffer);
}

static void
add_node (PvInstruction *instruction, guint node)
{
  if (node != instruction->node && !g_slist_find (instruction->fused, GUINT_TO_POINTER (node)))
    instruction->fused = g_slist_append (instruction->fused, GUINT_TO_POINTER (node));
}

PvInstruction
pv_instruction_steal (PvInstruction *instruction)
{
  PvInstruction stolen = *instruction;

  *instruction = (PvInstruction){ .node = HOLE };
  return stolen;
}

void
pv_instruction_take_over (PvInstruction *heir, PvInstruction *earlier)
{
  add_node (heir, earlier->node);
  for (const GSList *fused = earlier->fused; fused; fused = fused->next)
    add_node (heir, GPOINTER_TO_UINT (fused->data));
  g_slist_free (pv_instruction_steal (earlier).fused);
}

/* Most are shapes and axes, which only the lowering has read. */
static gboolean
is_unread_constant (const PvRewriter *self, const PvInstruction *instruction)
{
  return instruction->kind == PV_INSTRUCTION_UPLOAD && instruction->is_once
         && self->n_readers[instruction->out] == 0;
}

void
pv_rewriter_write (PvRewriter *self, const PvInstruction *instruction)
{
  GArray *written = self->program->instructions;

  g_array_append_vals (written, instruction, 1);
  if (instruction->is_once)
    return;
  if (instruction->kind == PV_INSTRUCTION_LAUNCH)
    self->writers[instruction->out] = written->len;
  else if (instruction->kind == PV_INSTRUCTION_AWAIT)
    self->waits[instruction->device] = written->len;
}

static void
rewrite (PvRewriter *self, PvInstruction instruction, PvRewriteFunc func)
{
  self->program->node = instruction.node;
  self->program->device = instruction.device;
  if (is_unread_constant (self, &instruction))
    return;
  if (!instruction.is_once && instruction.kind == PV_INSTRUCTION_LAUNCH)
    func (self, &instruction);
  pv_rewriter_write (self, &instruction);
}

static void
close_holes (GArray *instructions)
{
  gsize length;
  g_autofree PvInstruction *all = g_array_steal (instructions, &length);

  for (gsize i = 0; i < length; i++)
    if (all[i].node != HOLE)
      g_array_append_val (instructions, all[i]);
}

void
pv_rewrite (PvProgram *program, guint n_devices, PvRewriteFunc func)
{
  g_autofree guint *n_readers = pv_program_count_readers (program);
  g_autofree guint *writers = g_new0 (guint, program->buffers->len + 1);
  g_autofree guint *waits = g_new0 (guint, n_devices);
  g_autofree PvInstruction *original = NULL;
  PvRewriter self = { .program = program, .n_readers = n_readers, .writers = writers, .waits = waits };
  gsize length;

  pv_program_find_constants (program);
  original = g_array_steal (program->instructions, &length);
  for (gsize i = 0; i < length; i++)
    rewrite (&self, original[i], func);
  close_holes (program->instructions);
  pv_program_find_constants (program);
}
