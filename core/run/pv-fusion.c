/* The program is written anew, in order. An instruction that absorbs an earlier one leaves a hole there. */
#include "core/run/pv-fusion.h"

#include "core/program/pv-emit.h"

#define HOLE PV_NONE /* in place of the node */

typedef struct
{
  PvProgram *program;
  guint *n_readers; /* by buffer */
  guint *writers;   /* by buffer: the position of its instruction, plus 1 */
  guint *waits;     /* by device: the position of its latest wait in the step, plus 1 */
} Fuser;

static gboolean
is_launch (const PvInstruction *instruction, PvPrimitiveKind kind)
{
  return instruction->kind == PV_INSTRUCTION_LAUNCH && instruction->primitive.kind == kind;
}

static gboolean
is_constant (const Fuser *self, guint buffer)
{
  return !pv_program_get_buffer (self->program, buffer)->varies;
}

/* The instruction that fills @buffer for @reader alone, and can be put off until then; else NULL. Putting it
 * off past a wait would keep this device idle while the other one works. */
static PvInstruction *
find_writer (const Fuser *self, const PvInstruction *reader, guint buffer)
{
  if (is_constant (self, buffer) || self->n_readers[buffer] != 1
      || self->writers[buffer] <= self->waits[reader->device])
    return NULL;
  return pv_program_get_instruction (self->program, self->writers[buffer] - 1);
}

static void
add_fused_node (PvInstruction *instruction, guint node)
{
  if (node != instruction->node && !g_slist_find (instruction->fused, GUINT_TO_POINTER (node)))
    instruction->fused = g_slist_append (instruction->fused, GUINT_TO_POINTER (node));
}

/* An error has to name the right node, so what can fail stands alone. */
static gboolean
can_fail (const PvPrimitive *primitive)
{
  return primitive->n_links > 0 && pv_scalar_op_can_fail (primitive->chain[0].op, primitive->dtype);
}

static gboolean
takes_link (const PvInstruction *writer)
{
  return writer
         && (is_launch (writer, PV_PRIMITIVE_MAP) || is_launch (writer, PV_PRIMITIVE_GEMM)
             || is_launch (writer, PV_PRIMITIVE_CONV))
         && writer->primitive.n_links < PV_MAX_LINKS && !can_fail (&writer->primitive);
}

/* Works on two constants, as vectors of which the second repeats. */
static guint
combine_constants (Fuser *self, PvScalarOp op, PvDType dtype, guint a, guint b)
{
  gint64 n_a = (gint64) (pv_program_get_buffer (self->program, a)->size / pv_dtype_get_size (dtype));
  gint64 n_b = (gint64) (pv_program_get_buffer (self->program, b)->size / pv_dtype_get_size (dtype));

  return pv_emit_binary (
             self->program, op,
             &(PvOperand){ .buffer = a, .dtype = dtype, .shape = { .rank = 2, .dim = { n_a / n_b, n_b } } },
             &(PvOperand){ .buffer = b, .dtype = dtype, .shape = { .rank = 1, .dim = { n_b } } })
      .buffer;
}

static gboolean
is_channel_constant (const Fuser *self, const PvPrimitive *conv, const PvChainLink *link, guint operand)
{
  return pv_broadcast_is_by_channel (link->broadcast, conv->conv.out_channels) && is_constant (self, operand);
}

/* A bias and a batch norm become new weights and one bias, which are worked out in the set-up. */
static gboolean
fold_into_weights (Fuser *self, PvInstruction *conv, const PvChainLink *link, guint operand)
{
  PvPrimitive *p = &conv->primitive;
  gboolean has_bias = p->n_links == 1 && p->chain[0].op == PV_SCALAR_ADD
                      && is_channel_constant (self, p, &p->chain[0], conv->in[2]);
  gboolean is_offset = link->op == PV_SCALAR_ADD || (link->op == PV_SCALAR_SUB && !link->is_swapped);

  if (!is_launch (conv, PV_PRIMITIVE_CONV) || !pv_dtype_is_float (p->dtype)
      || !is_constant (self, conv->in[1]) || (p->n_links > 0 && !has_bias)
      || (link->op != PV_SCALAR_MUL && !is_offset) || !is_channel_constant (self, p, link, operand))
    return FALSE;

  if (link->op == PV_SCALAR_MUL)
    conv->in[1] = combine_constants (self, PV_SCALAR_MUL, p->dtype, conv->in[1], operand);
  if (has_bias)
    conv->in[2] = combine_constants (self, link->op, p->dtype, conv->in[2], operand);
  else if (is_offset)
    {
      PvOperand bias = { .buffer = operand,
                         .dtype = p->dtype,
                         .shape = { .rank = 1, .dim = { p->conv.out_channels } } };

      p->chain[p->n_links++] = (PvChainLink){ .op = PV_SCALAR_ADD, .broadcast = link->broadcast };
      conv->in[conv->n_in++] =
          link->op == PV_SCALAR_ADD ? operand : pv_emit_unary (self->program, PV_SCALAR_NEG, &bias).buffer;
    }
  return TRUE;
}

/* Makes @map the writer of its operand number @side, with one more link. */
static gboolean
extend_chain (Fuser *self, PvInstruction *map, guint side)
{
  PvInstruction *writer = find_writer (self, map, map->in[side]);
  PvInstruction joined;
  PvChainLink link = map->primitive.chain[0];

  if (!takes_link (writer) || writer->primitive.count != map->primitive.count)
    return FALSE;

  joined = *writer;
  *writer = (PvInstruction){ .node = HOLE };
  if (side == 1)
    link = (PvChainLink){ .op = link.op, .is_swapped = TRUE, .broadcast = map->primitive.map };
  if (map->n_in == 1 || !fold_into_weights (self, &joined, &link, map->in[!side]))
    {
      joined.primitive.chain[joined.primitive.n_links++] = link;
      if (map->n_in > 1)
        joined.in[joined.n_in++] = map->in[!side];
    }
  joined.out = map->out;
  add_fused_node (&joined, map->node);
  *map = joined;
  return TRUE;
}

static gboolean
only_pads (const PvWindowAxis *axis)
{
  return axis->taps == 1 && axis->stride == 1 && axis->out >= axis->padding + axis->in;
}

static void
absorb_padding (const Fuser *self, PvInstruction *conv)
{
  PvInstruction *writer = find_writer (self, conv, conv->in[0]);
  const PvPool *pad = writer && is_launch (writer, PV_PRIMITIVE_POOL) ? &writer->primitive.pool : NULL;
  PvWindowing *window = &conv->primitive.conv.window;

  /* The sizes differ where a Reshape stands between the two. */
  if (!pad || pad->reducer != PV_REDUCER_SUM || !only_pads (&pad->window.rows)
      || !only_pads (&pad->window.columns) || pad->window.rows.out != window->rows.in
      || pad->window.columns.out != window->columns.in || pad->window.channels != window->channels)
    return;

  window->rows.in = pad->window.rows.in;
  window->rows.padding += pad->window.rows.padding;
  window->columns.in = pad->window.columns.in;
  window->columns.padding += pad->window.columns.padding;
  conv->in[0] = writer->in[0];
  add_fused_node (conv, writer->node);
  *writer = (PvInstruction){ .node = HOLE };
}

static void
rewrite (Fuser *self, PvInstruction instruction)
{
  GArray *written = self->program->instructions;

  self->program->node = instruction.node;
  self->program->device = instruction.device;
  if (!instruction.is_once && is_launch (&instruction, PV_PRIMITIVE_CONV))
    absorb_padding (self, &instruction);
  else if (!instruction.is_once && is_launch (&instruction, PV_PRIMITIVE_MAP)
           && !can_fail (&instruction.primitive))
    for (guint side = 0; side < instruction.n_in && !extend_chain (self, &instruction, side);)
      side++;

  g_array_append_val (written, instruction);
  if (instruction.kind == PV_INSTRUCTION_LAUNCH && !instruction.is_once)
    self->writers[instruction.out] = written->len;
  else if (instruction.kind == PV_INSTRUCTION_AWAIT && !instruction.is_once)
    self->waits[instruction.device] = written->len;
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
pv_fuse (PvProgram *program, guint n_devices)
{
  g_autofree guint *n_readers = pv_program_count_readers (program);
  g_autofree guint *writers = g_new0 (guint, program->buffers->len + 1);
  g_autofree guint *waits = g_new0 (guint, n_devices);
  g_autofree PvInstruction *original = NULL;
  Fuser self = { .program = program, .n_readers = n_readers, .writers = writers, .waits = waits };
  gsize length;

  pv_program_find_constants (program);
  original = g_array_steal (program->instructions, &length);
  for (gsize i = 0; i < length; i++)
    rewrite (&self, original[i]);
  close_holes (program->instructions);
  pv_program_find_constants (program);
}
