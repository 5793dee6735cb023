#include "core/program/pv-program.h"

static void
clear_instruction (gpointer data)
{
  PvInstruction *instruction = data;

  g_slist_free (instruction->fused);
}

PvProgram *
pv_program_new (void)
{
  PvProgram *self = g_new0 (PvProgram, 1);

  self->buffers = g_array_new (FALSE, FALSE, sizeof (PvBuffer));
  self->instructions = g_array_new (FALSE, FALSE, sizeof (PvInstruction));
  self->results = g_array_new (FALSE, FALSE, sizeof (PvResult));
  g_array_set_clear_func (self->instructions, clear_instruction);
  self->tensors = g_ptr_array_new_with_free_func ((GDestroyNotify) pv_tensor_unref);
  return self;
}

void
pv_program_free (PvProgram *self)
{
  g_return_if_fail (self != NULL);

  g_array_unref (self->buffers);
  g_array_unref (self->instructions);
  g_array_unref (self->results);
  g_ptr_array_unref (self->tensors);
  g_free (self);
}

PvOperand
pv_program_add_buffer (PvProgram *self, PvDType dtype, const PvShape *shape)
{
  gint64 bytes = pv_dim_multiply (pv_shape_count (shape), pv_dtype_get_runnable_size (dtype));
  PvBuffer buffer = { .node = self->node,
                      .device = self->device,
                      .replaced = PV_NONE,
                      .size = (gsize) (bytes == PV_UNKNOWN ? PV_MAX_BUFFER_SIZE
                                                           : MIN (bytes, PV_MAX_BUFFER_SIZE)) };

  g_array_append_val (self->buffers, buffer);
  return (PvOperand){ .buffer = self->buffers->len - 1, .dtype = dtype, .shape = *shape };
}

PvInstruction *
pv_program_add (PvProgram *self, PvInstructionKind kind, guint in, guint out)
{
  PvInstruction instruction = {
    .kind = kind, .node = self->node, .device = self->device, .in = { in }, .n_in = in != PV_NONE, .out = out
  };

  g_return_val_if_fail (in == PV_NONE || in < self->buffers->len, NULL);
  g_return_val_if_fail (out == PV_NONE || out < self->buffers->len, NULL);

  g_array_append_val (self->instructions, instruction);
  return pv_program_get_instruction (self, self->instructions->len - 1);
}

PvOperand
pv_program_add_constant (PvProgram *self, PvTensor *tensor)
{
  PvOperand out = pv_program_add_buffer (self, tensor->dtype, &tensor->shape);

  g_ptr_array_add (self->tensors, pv_tensor_ref (tensor));
  pv_program_get_buffer (self, out.buffer)->constant = tensor;
  if (pv_shape_count (&tensor->shape) != 0)
    pv_program_add (self, PV_INSTRUCTION_UPLOAD, PV_NONE, out.buffer)->uploaded = tensor;
  return out;
}

void
pv_program_add_result (PvProgram *self, const PvOperand *operand, guint fetch)
{
  PvResult result = { .operand = *operand, .fetch = fetch };

  g_return_if_fail (operand->buffer < self->buffers->len);

  pv_program_add (self, PV_INSTRUCTION_DOWNLOAD, operand->buffer, PV_NONE)->result = self->results->len;
  g_array_append_val (self->results, result);
}

gboolean
pv_program_can_overwrite (const PvProgram *self, const PvInstruction *instruction, guint buffer)
{
  if (instruction->kind != PV_INSTRUCTION_LAUNCH || !pv_primitive_can_overwrite (&instruction->primitive, 0))
    return FALSE;
  for (guint i = 0; i < instruction->n_in; i++)
    if (instruction->in[i] == buffer && !pv_primitive_can_overwrite (&instruction->primitive, i))
      return FALSE;
  return pv_program_get_buffer (self, buffer)->size == pv_program_get_buffer (self, instruction->out)->size;
}

static gboolean
reads_what_varies (const PvProgram *self, const PvInstruction *instruction)
{
  for (guint i = 0; i < instruction->n_in; i++)
    if (pv_program_get_buffer (self, instruction->in[i])->varies)
      return TRUE;
  return FALSE;
}

void
pv_program_find_constants (PvProgram *self)
{
  g_return_if_fail (self != NULL);

  for (guint i = 0; i < self->instructions->len; i++)
    {
      const PvInstruction *instruction = pv_program_get_instruction (self, i);

      if (instruction->out != PV_NONE && reads_what_varies (self, instruction))
        pv_program_get_buffer (self, instruction->out)->varies = TRUE;
    }

  /* In a second pass, because a constant that is joined to a feed has to be joined again on each step. */
  for (guint i = 0; i < self->instructions->len; i++)
    {
      PvInstruction *instruction = pv_program_get_instruction (self, i);
      guint subject = instruction->out != PV_NONE ? instruction->out : instruction->in[0];

      instruction->is_once = !pv_program_get_buffer (self, subject)->varies;
    }
}

guint *
pv_program_count_readers (const PvProgram *self)
{
  guint *counts = g_new0 (guint, self->buffers->len + 1);

  for (guint i = 0; i < self->instructions->len; i++)
    for (guint k = 0; k < pv_program_get_instruction (self, i)->n_in; k++)
      counts[pv_program_get_instruction (self, i)->in[k]]++;
  return counts;
}

/* How many elements go into one of the output. */
static gint64
count_terms (const PvPrimitive *p)
{
  switch (p->kind)
    {
    case PV_PRIMITIVE_REDUCE:
      return p->reduce.length;
    case PV_PRIMITIVE_GEMM:
      return p->gemm.k;
    case PV_PRIMITIVE_CONV:
      return pv_windowing_count_taps (&p->conv.window) * (p->conv.window.channels / p->conv.groups);
    case PV_PRIMITIVE_IMAGE_GRADIENT:
      return pv_windowing_count_taps (&p->conv.window) * (p->conv.out_channels / p->conv.groups);
    case PV_PRIMITIVE_FILTER_GRADIENT:
      return p->conv.window.batch * p->conv.window.rows.out * p->conv.window.columns.out;
    case PV_PRIMITIVE_POOL:
    case PV_PRIMITIVE_POOL_GRADIENT:
      return pv_windowing_count_taps (&p->pool.window);
    case PV_PRIMITIVE_MAP:
    case PV_PRIMITIVE_COPY:
    case PV_PRIMITIVE_CAST:
    case PV_PRIMITIVE_GATHER:
    case PV_PRIMITIVE_RANDOM:
    case PV_PRIMITIVE_SELECT:
    case PV_PRIMITIVE_SCATTER:
    case PV_PRIMITIVE_SCAN:
    case PV_PRIMITIVE_SOFTMAX:
    case PV_PRIMITIVE_NORMALISE:
      break;
    }
  return 1;
}

double
pv_program_estimate_work (const PvProgram *self, const PvInstruction *instruction)
{
  const PvPrimitive *p = &instruction->primitive;

  if (instruction->kind == PV_INSTRUCTION_AWAIT)
    return 0;
  if (instruction->kind != PV_INSTRUCTION_LAUNCH)
    return (double) pv_program_get_buffer (self, instruction->out != PV_NONE ? instruction->out
                                                                             : instruction->in[0])
               ->size
           / sizeof (float);

  return (double) p->count * ((double) count_terms (p) + p->n_links);
}
