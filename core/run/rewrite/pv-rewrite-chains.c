/* Chains: what follows a primitive element by element is done before its result is stored. */
#include "core/run/rewrite/pv-rewriter.h"

#include "core/program/pv-emit.h"

/* The operands of a convolution. It has the third if its chain starts with a binary link. */
enum
{
  CONV_IMAGE,
  CONV_FILTER,
  CONV_BIAS,
};

/* An error has to name the right node, so a chain that can fail takes no more links. */
static gboolean
takes_link (const PvInstruction *writer)
{
  gboolean has_chain = pv_instruction_is_launch (writer, PV_PRIMITIVE_MAP)
                       || pv_instruction_is_launch (writer, PV_PRIMITIVE_GEMM)
                       || pv_instruction_is_launch (writer, PV_PRIMITIVE_CONV)
                       || pv_instruction_is_launch (writer, PV_PRIMITIVE_NORMALISE);

  if (!has_chain || writer->primitive.n_links >= PV_MAX_LINKS)
    return FALSE;
  return !pv_primitive_chain_can_fail (&writer->primitive);
}

/* Emits @op on the constant buffers @a and @b, as vectors of which the second repeats. Gives the buffer of
 * the result. */
static guint
combine_constants (PvRewriter *self, PvScalarOp op, PvDType dtype, guint a, guint b)
{
  gint64 n_a = (gint64) (pv_program_get_buffer (self->program, a)->size / pv_dtype_get_size (dtype));
  gint64 n_b = (gint64) (pv_program_get_buffer (self->program, b)->size / pv_dtype_get_size (dtype));
  PvOperand rows = { .buffer = a, .dtype = dtype, .shape = { .rank = 2, .dim = { n_a / n_b, n_b } } };
  PvOperand row = { .buffer = b, .dtype = dtype, .shape = { .rank = 1, .dim = { n_b } } };

  return pv_emit_binary (self->program, op, &rows, &row).buffer;
}

static gboolean
is_channel_constant (const PvRewriter *self, const PvPrimitive *conv, const PvChainLink *link, guint operand)
{
  return pv_broadcast_is_by_channel (link->broadcast, conv->conv.out_channels)
         && pv_rewriter_is_constant (self, operand);
}

/* Whether the chain of @conv only adds a constant to each channel. */
static gboolean
has_only_bias (const PvRewriter *self, const PvInstruction *conv)
{
  const PvPrimitive *p = &conv->primitive;

  if (p->n_links != 1 || p->chain[0].op != PV_SCALAR_ADD)
    return FALSE;
  return is_channel_constant (self, p, &p->chain[0], conv->in[CONV_BIAS]);
}

/* Gives @conv, which has no chain, a bias that does what @link does: add or subtract @operand. */
static void
add_bias (PvRewriter *self, PvInstruction *conv, const PvChainLink *link, guint operand)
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
fold_into_weights (PvRewriter *self, PvInstruction *conv, const PvChainLink *link, guint operand)
{
  const PvPrimitive *p = &conv->primitive;
  gboolean is_scale = link->op == PV_SCALAR_MUL;
  gboolean is_offset = link->op == PV_SCALAR_ADD || (link->op == PV_SCALAR_SUB && !link->is_swapped);

  if (!is_scale && !is_offset)
    return FALSE;
  if (!pv_instruction_is_launch (conv, PV_PRIMITIVE_CONV) || !pv_dtype_is_float (p->dtype))
    return FALSE;
  if (!pv_rewriter_is_constant (self, conv->in[CONV_FILTER]) || !is_channel_constant (self, p, link, operand))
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
extend_chain (PvRewriter *self, PvInstruction *map, guint side)
{
  PvInstruction *writer = pv_rewriter_find_own_writer (self, map, map->in[side]);
  PvInstruction joined;
  PvChainLink link = map->primitive.chain[0];
  guint other_side = 1 - side;

  if (!writer || !takes_link (writer) || writer->primitive.count != map->primitive.count
      || writer->primitive.dtype != map->primitive.dtype)
    return FALSE;

  joined = pv_instruction_steal (writer);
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
  pv_instruction_take_over (&joined, map);
  *map = joined;
  return TRUE;
}

/* Whether @map gives each element of its first operand the same treatment, wherever it lies. */
static gboolean
is_uniform (const PvRewriter *self, const PvInstruction *map)
{
  const PvPrimitive *p = &map->primitive;

  if (!pv_broadcast_is_dense (p->map, p->count))
    return FALSE;
  return map->n_in == 1
         || (pv_broadcast_is_scalar (p->chain[0].broadcast) && pv_rewriter_is_constant (self, map->in[1]));
}

/* PyTorch scales the queries and the keys after it has transposed them. If the two change places, the scaling
 * joins the product before, and the transposition the one after. */
static void
move_before_copy (PvRewriter *self, PvInstruction *map)
{
  PvInstruction *copy = pv_rewriter_find_own_writer (self, map, map->in[0]);
  const PvInstruction *source;
  PvInstruction moved;
  guint between;

  if (!pv_instruction_is_launch (copy, PV_PRIMITIVE_COPY) || copy->primitive.count != map->primitive.count
      || copy->primitive.dtype != map->primitive.dtype || !is_uniform (self, map))
    return;
  source = pv_rewriter_find_own_writer (self, map, copy->in[0]);
  if (!source || !takes_link (source) || source->primitive.count != map->primitive.count
      || source->primitive.dtype != map->primitive.dtype)
    return;

  moved = pv_instruction_steal (copy);
  between = moved.out;
  map->in[0] = moved.in[0];
  moved.in[0] = between;
  moved.out = map->out;
  map->out = between;
  extend_chain (self, map, 0);
  pv_rewriter_write (self, map);
  *map = moved;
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
absorb_padding (const PvRewriter *self, PvInstruction *conv)
{
  PvInstruction *writer = pv_rewriter_find_own_writer (self, conv, conv->in[CONV_IMAGE]);
  PvWindowing *window = &conv->primitive.conv.window;
  const PvWindowing *pad;

  if (!writer || !pv_instruction_is_launch (writer, PV_PRIMITIVE_POOL)
      || !is_padding_for (&writer->primitive.pool, window))
    return;

  pad = &writer->primitive.pool.window;
  window->rows.in = pad->rows.in;
  window->rows.padding += pad->rows.padding;
  window->columns.in = pad->columns.in;
  window->columns.padding += pad->columns.padding;
  conv->in[CONV_IMAGE] = writer->in[0];
  pv_instruction_take_over (conv, writer);
}

void
pv_join_chain (PvRewriter *self, PvInstruction *launch)
{
  if (pv_instruction_is_launch (launch, PV_PRIMITIVE_CONV))
    {
      absorb_padding (self, launch);
      return;
    }
  if (!pv_instruction_is_launch (launch, PV_PRIMITIVE_MAP)
      || pv_primitive_chain_can_fail (&launch->primitive))
    return;
  for (guint side = 0; side < launch->n_in; side++)
    if (extend_chain (self, launch, side))
      return;
  move_before_copy (self, launch);
}
