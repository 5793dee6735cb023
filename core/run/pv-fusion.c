/* The program is written anew, in order. An instruction that absorbs an earlier one leaves a hole there. */
#include "core/run/pv-fusion.h"

#include "core/program/pv-emit.h"
#include "core/run/pv-backend.h"

#define HOLE PV_NONE /* in place of the node */

/* The operands of a convolution. It has the third if its chain starts with a binary link. */
enum
{
  CONV_IMAGE,
  CONV_FILTER,
  CONV_BIAS,
};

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
      || pv_program_get_buffer (self->program, buffer)->is_exported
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

/* An error has to name the right node, so a chain that can fail takes no more links. */
static gboolean
takes_link (const PvInstruction *writer)
{
  gboolean has_chain = is_launch (writer, PV_PRIMITIVE_MAP) || is_launch (writer, PV_PRIMITIVE_GEMM)
                       || is_launch (writer, PV_PRIMITIVE_CONV);

  if (!has_chain || writer->primitive.n_links >= PV_MAX_LINKS)
    return FALSE;
  return !pv_primitive_chain_can_fail (&writer->primitive);
}

/* Emits @op on the constant buffers @a and @b, as vectors of which the second repeats. Gives the buffer of
 * the result. */
static guint
combine_constants (Fuser *self, PvScalarOp op, PvDType dtype, guint a, guint b)
{
  gint64 n_a = (gint64) (pv_program_get_buffer (self->program, a)->size / pv_dtype_get_size (dtype));
  gint64 n_b = (gint64) (pv_program_get_buffer (self->program, b)->size / pv_dtype_get_size (dtype));
  PvOperand rows = { .buffer = a, .dtype = dtype, .shape = { .rank = 2, .dim = { n_a / n_b, n_b } } };
  PvOperand row = { .buffer = b, .dtype = dtype, .shape = { .rank = 1, .dim = { n_b } } };

  return pv_emit_binary (self->program, op, &rows, &row).buffer;
}

static gboolean
is_channel_constant (const Fuser *self, const PvPrimitive *conv, const PvChainLink *link, guint operand)
{
  return pv_broadcast_is_by_channel (link->broadcast, conv->conv.out_channels) && is_constant (self, operand);
}

/* Whether the chain of @conv only adds a constant to each channel. */
static gboolean
has_only_bias (const Fuser *self, const PvInstruction *conv)
{
  const PvPrimitive *p = &conv->primitive;

  if (p->n_links != 1 || p->chain[0].op != PV_SCALAR_ADD)
    return FALSE;
  return is_channel_constant (self, p, &p->chain[0], conv->in[CONV_BIAS]);
}

/* Gives @conv, which has no chain, a bias that does what @link does: add or subtract @operand. */
static void
add_bias (Fuser *self, PvInstruction *conv, const PvChainLink *link, guint operand)
{
  PvPrimitive *p = &conv->primitive;
  PvOperand bias = { .buffer = operand,
                     .dtype = p->dtype,
                     .shape = { .rank = 1, .dim = { p->conv.out_channels } } };

  if (link->op == PV_SCALAR_SUB)
    bias = pv_emit_unary (self->program, PV_SCALAR_NEG, &bias);
  p->chain[p->n_links++] = (PvChainLink){ .op = PV_SCALAR_ADD, .broadcast = link->broadcast };
  conv->in[conv->n_in++] = bias.buffer;
}

/* A bias and a batch norm become new weights and one bias, which are worked out in the set-up. */
static gboolean
fold_into_weights (Fuser *self, PvInstruction *conv, const PvChainLink *link, guint operand)
{
  const PvPrimitive *p = &conv->primitive;
  gboolean is_scale = link->op == PV_SCALAR_MUL;
  gboolean is_offset = link->op == PV_SCALAR_ADD || (link->op == PV_SCALAR_SUB && !link->is_swapped);

  if (!is_scale && !is_offset)
    return FALSE;
  if (!is_launch (conv, PV_PRIMITIVE_CONV) || !pv_dtype_is_float (p->dtype))
    return FALSE;
  if (!is_constant (self, conv->in[CONV_FILTER]) || !is_channel_constant (self, p, link, operand))
    return FALSE;
  if (p->n_links > 0 && !has_only_bias (self, conv))
    return FALSE;

  if (is_scale)
    conv->in[CONV_FILTER] = combine_constants (self, PV_SCALAR_MUL, p->dtype, conv->in[CONV_FILTER], operand);
  if (p->n_links > 0)
    conv->in[CONV_BIAS] = combine_constants (self, link->op, p->dtype, conv->in[CONV_BIAS], operand);
  else if (is_offset)
    add_bias (self, conv, link, operand);
  return TRUE;
}

/* Replaces @map by the writer of its operand number @side, with the one link of @map added. */
static gboolean
extend_chain (Fuser *self, PvInstruction *map, guint side)
{
  PvInstruction *writer = find_writer (self, map, map->in[side]);
  PvInstruction joined;
  PvChainLink link = map->primitive.chain[0];
  guint other_side = 1 - side;

  if (!writer || !takes_link (writer) || writer->primitive.count != map->primitive.count
      || writer->primitive.dtype != map->primitive.dtype)
    return FALSE;

  joined = *writer;
  *writer = (PvInstruction){ .node = HOLE };
  if (side == 1)
    link = (PvChainLink){ .op = link.op, .is_swapped = TRUE, .broadcast = map->primitive.map };
  if (map->n_in == 1)
    joined.primitive.chain[joined.primitive.n_links++] = link;
  else if (!fold_into_weights (self, &joined, &link, map->in[other_side]))
    {
      joined.primitive.chain[joined.primitive.n_links++] = link;
      joined.in[joined.n_in++] = map->in[other_side];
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

/* Whether @pool only puts zeros around the images that @window reads. */
static gboolean
is_padding_for (const PvPool *pool, const PvWindowing *window)
{
  const PvWindowing *pad = &pool->window;

  if (pool->reducer != PV_REDUCER_SUM || !only_pads (&pad->rows) || !only_pads (&pad->columns))
    return FALSE;

  /* The sizes differ where a Reshape stands between the two. */
  return pad->rows.out == window->rows.in && pad->columns.out == window->columns.in
         && pad->channels == window->channels;
}

static void
absorb_padding (const Fuser *self, PvInstruction *conv)
{
  PvInstruction *writer = find_writer (self, conv, conv->in[CONV_IMAGE]);
  PvWindowing *window = &conv->primitive.conv.window;
  const PvWindowing *pad;

  if (!writer || !is_launch (writer, PV_PRIMITIVE_POOL) || !is_padding_for (&writer->primitive.pool, window))
    return;

  pad = &writer->primitive.pool.window;
  window->rows.in = pad->rows.in;
  window->rows.padding += pad->rows.padding;
  window->columns.in = pad->columns.in;
  window->columns.padding += pad->columns.padding;
  conv->in[CONV_IMAGE] = writer->in[0];
  add_fused_node (conv, writer->node);
  *writer = (PvInstruction){ .node = HOLE };
}

static void
absorb_writer (Fuser *self, PvInstruction *instruction)
{
  if (is_launch (instruction, PV_PRIMITIVE_CONV))
    {
      absorb_padding (self, instruction);
      return;
    }
  if (!is_launch (instruction, PV_PRIMITIVE_MAP) || pv_primitive_chain_can_fail (&instruction->primitive))
    return;
  for (guint side = 0; side < instruction->n_in; side++)
    if (extend_chain (self, instruction, side))
      return;
}

/* Most are shapes and axes, which only the lowering has read. */
static gboolean
is_unread_constant (const Fuser *self, const PvInstruction *instruction)
{
  return instruction->kind == PV_INSTRUCTION_UPLOAD && instruction->is_once
         && self->n_readers[instruction->out] == 0;
}

static void
rewrite (Fuser *self, PvInstruction instruction)
{
  GArray *written = self->program->instructions;

  self->program->node = instruction.node;
  self->program->device = instruction.device;
  if (is_unread_constant (self, &instruction))
    return;
  if (instruction.is_once)
    {
      g_array_append_val (written, instruction);
      return;
    }

  absorb_writer (self, &instruction);
  g_array_append_val (written, instruction);
  if (instruction.kind == PV_INSTRUCTION_LAUNCH)
    self->writers[instruction.out] = written->len;
  else if (instruction.kind == PV_INSTRUCTION_AWAIT)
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
