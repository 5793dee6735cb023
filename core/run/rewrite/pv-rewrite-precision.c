/* Backends compute 16-bit floats as float32. This tells them which products have such operands. */
#include "core/run/rewrite/pv-rewriter.h"

/* The type of 16 bits from which @instruction widens what it writes, if any. @origins has that by buffer. */
static PvDType
find_origin (const PvInstruction *instruction, const PvDType *origins)
{
  const PvPrimitive *p = &instruction->primitive;

  if (pv_instruction_is_launch (instruction, PV_PRIMITIVE_COPY))
    return origins[instruction->in[0]];
  if (pv_instruction_is_launch (instruction, PV_PRIMITIVE_CAST) && p->cast == PV_DTYPE_FLOAT32
      && pv_dtype_is_in (p->dtype, PV_HALVES))
    return p->dtype;
  return PV_DTYPE_UNKNOWN;
}

void
pv_note_narrow_products (PvProgram *program)
{
  g_autofree PvDType *origins = g_new0 (PvDType, program->buffers->len + 1);
  g_autofree gboolean *is_written = g_new0 (gboolean, program->buffers->len + 1);

  for (guint i = 0; i < program->instructions->len; i++)
    {
      PvInstruction *instruction = pv_program_get_instruction (program, i);
      PvDType origin = find_origin (instruction, origins);
      guint out = instruction->out;

      if (instruction->kind == PV_INSTRUCTION_LAUNCH && pv_primitive_is_product (&instruction->primitive)
          && origins[instruction->in[0]] == origins[instruction->in[1]])
        instruction->primitive.narrow_type = origins[instruction->in[0]];
      if (out == PV_NONE)
        continue;

      /* Several copies may fill one buffer. */
      origins[out] = is_written[out] && origins[out] != origin ? PV_DTYPE_UNKNOWN : origin;
      is_written[out] = TRUE;
    }
}
