/* What the passes that rewrite a program share. Each writes it anew, in order, and an instruction that takes
 * over the work of an earlier one leaves a hole there. */
#pragma once

#include "core/program/pv-program.h"

typedef struct
{
  PvProgram *program;
  guint *n_readers; /* by buffer */
  guint *writers;   /* by buffer: the position of its instruction, plus 1 */
  guint *waits;     /* by device: the position of its latest wait in the step, plus 1 */
} PvRewriter;

/* May change @launch, which belongs to the step and is about to be written. */
typedef void (*PvRewriteFunc) (PvRewriter *self, PvInstruction *launch);

/* Calls @func on each launch of the step, and then marks the constants of @program again. */
void pv_rewrite (PvProgram *program, guint n_devices, PvRewriteFunc func);

/* Borrows the launch of the step that fills @buffer, if that can be put off until @reader; else NULL. */
PvInstruction *pv_rewriter_find_writer (const PvRewriter *self, const PvInstruction *reader, guint buffer);

/* The same, unless @buffer has another reader. */
PvInstruction *pv_rewriter_find_own_writer (const PvRewriter *self, const PvInstruction *reader,
                                            guint buffer);

/* Writes @instruction before the launch that is being rewritten. What has been borrowed is then invalid. */
void pv_rewriter_write (PvRewriter *self, const PvInstruction *instruction);

/* Returns @instruction, and leaves a hole in its place. */
PvInstruction pv_instruction_steal (PvInstruction *instruction);

/* Has @heir stand for the nodes of @earlier too, and leaves a hole in its place. */
void pv_instruction_take_over (PvInstruction *heir, PvInstruction *earlier);

static inline gboolean
pv_instruction_is_launch (const PvInstruction *instruction, PvPrimitiveKind kind)
{
  return instruction && instruction->kind == PV_INSTRUCTION_LAUNCH && instruction->primitive.kind == kind;
}

static inline gboolean
pv_rewriter_is_constant (const PvRewriter *self, guint buffer)
{
  return !pv_program_get_buffer (self->program, buffer)->varies;
}

/* The passes, in their order. */

/* Puts one primitive in place of the maps and reductions that spell a softmax, a normalisation or an
 * activation. */
void pv_recognise_pattern (PvRewriter *self, PvInstruction *launch);

/* Adds a map to the chain of what fills its operand, and a padding to a convolution. */
void pv_join_chain (PvRewriter *self, PvInstruction *launch);

/* Has a product read its operands, and write its result, where a copy would have taken them. */
void pv_fold_copies (PvRewriter *self, PvInstruction *launch);

/* Sets the narrow type of each product. It comes last, since a pass may scale an operand. */
void pv_note_narrow_products (PvProgram *program);
