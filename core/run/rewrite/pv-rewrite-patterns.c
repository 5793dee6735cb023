/* Matches the patterns, backwards from the launch that gives their result. No map has been joined to another
 * yet, so each has one link. */
#include <math.h>

#include "core/run/rewrite/pv-patterns.h"
#include "core/run/rewrite/pv-rewriter.h"

/* The most launches that a pattern has. */
#define MAX_PARTS 24

/* Exporters write their constants with 7 digits or so. */
#define TOLERANCE 1e-6

/* An operand, as a launch of @count elements reads it. */
typedef struct
{
  guint buffer;
  PvBroadcast broadcast;
  gint64 count;
} Reading;

/* What has been matched so far. A term that has a choice tries each on a copy. */
typedef struct
{
  const PvRewriter *rewriter;
  const PvInstruction *root;
  Reading unknowns[PV_N_UNKNOWNS]; /* the count is 0 until one is known */
  gint64 row_length;               /* likewise */
  float epsilon;
  PvInstruction *parts[MAX_PARTS];
  guint n_parts;
} Match;

static gboolean match_operand (Match *self, const PvTerm *term, Reading reading);

/* NAN unless @reading is of one constant number. */
static double
read_number (const Match *self, Reading reading)
{
  const PvTensor *constant = pv_program_get_buffer (self->rewriter->program, reading.buffer)->constant;

  if (!constant || constant->dtype != self->root->primitive.dtype
      || !pv_broadcast_is_scalar (reading.broadcast))
    return NAN;
  return pv_tensor_get_double (constant, 0);
}

static gboolean
match_unknown (Match *self, PvUnknown unknown, Reading reading)
{
  Reading *known = &self->unknowns[unknown];

  if (reading.count != self->root->primitive.count)
    return FALSE;
  if (unknown == PV_UNKNOWN_X && !pv_broadcast_is_dense (reading.broadcast, reading.count))
    return FALSE;
  if (known->count == 0)
    *known = reading;
  return known->buffer == reading.buffer && known->broadcast.inner == reading.broadcast.inner
         && known->broadcast.length == reading.broadcast.length
         && known->broadcast.period == reading.broadcast.period;
}

static gboolean
match_row_length (Match *self, gint64 length)
{
  if (self->row_length == 0)
    self->row_length = length;
  return self->row_length == length && length <= PV_LONGEST_ROW;
}

static gboolean
match_both (Match *self, const PvTerm *term, Reading first, Reading second)
{
  Match attempt = *self;

  if (!match_operand (&attempt, term->first, first) || !match_operand (&attempt, term->second, second))
    return FALSE;
  *self = attempt;
  return TRUE;
}

static gboolean
match_map (Match *self, const PvTerm *term, const PvInstruction *map)
{
  const PvPrimitive *p = &map->primitive;
  Reading x = { .buffer = map->in[0], .broadcast = p->map, .count = p->count };
  Reading y = { .buffer = map->in[1], .broadcast = p->chain[0].broadcast, .count = p->count };

  if (p->kind != PV_PRIMITIVE_MAP || p->n_links != 1 || p->chain[0].op != term->op)
    return FALSE;
  if (!term->second)
    return match_operand (self, term->first, x);
  if (match_both (self, term, x, y))
    return TRUE;
  return (term->op == PV_SCALAR_ADD || term->op == PV_SCALAR_MUL) && match_both (self, term, y, x);
}

static gboolean
match_reduction (Match *self, const PvTerm *term, const PvInstruction *reduction)
{
  const PvPrimitive *p = &reduction->primitive;
  gint64 count = self->root->primitive.count;
  Reading rows = { .buffer = reduction->in[0], .broadcast = { .inner = 1, .length = count }, .count = count };

  if (p->kind != PV_PRIMITIVE_REDUCE || p->reduce.reducer != term->reducer || p->reduce.inner != 1)
    return FALSE;
  return p->reduce.outer * p->reduce.length == count && match_row_length (self, p->reduce.length)
         && match_operand (self, term->first, rows);
}

static gboolean
match_launch (Match *self, const PvTerm *term, const PvInstruction *launch)
{
  Match attempt;

  if (launch->primitive.dtype != self->root->primitive.dtype)
    return FALSE;
  if (term->kind == PV_TERM_MAP)
    return match_map (self, term, launch);
  if (term->kind == PV_TERM_REDUCE)
    return match_reduction (self, term, launch);

  attempt = *self;
  if (!match_launch (&attempt, term->first, launch))
    return match_launch (self, term->second, launch);
  *self = attempt;
  return TRUE;
}

/* A part is read either element by element, or with one element for each row. */
static gboolean
match_broadcast (Match *self, Reading reading)
{
  gint64 length = reading.count / reading.broadcast.length;

  if (pv_broadcast_is_dense (reading.broadcast, reading.count))
    return TRUE;
  if (reading.count != self->root->primitive.count || reading.broadcast.period > 0)
    return FALSE;
  return (reading.broadcast.length == 1 || reading.broadcast.inner == length)
         && match_row_length (self, length);
}

static gboolean
add_part (Match *self, PvInstruction *part)
{
  for (guint i = 0; i < self->n_parts; i++)
    if (self->parts[i] == part)
      return TRUE;
  if (self->n_parts == MAX_PARTS)
    return FALSE;
  self->parts[self->n_parts++] = part;
  return TRUE;
}

static gboolean
match_operand (Match *self, const PvTerm *term, Reading reading)
{
  PvInstruction *writer;

  switch (term->kind)
    {
    case PV_TERM_UNKNOWN:
      return match_unknown (self, term->unknown, reading);
    case PV_TERM_NUMBER:
      return fabs (read_number (self, reading) / (double) term->number - 1) < TOLERANCE;
    case PV_TERM_EPSILON:
      if (isnan (self->epsilon))
        self->epsilon = (float) read_number (self, reading);
      return self->epsilon == (float) read_number (self, reading);
    case PV_TERM_MAP:
    case PV_TERM_REDUCE:
    case PV_TERM_EITHER:
      break;
    }

  writer = pv_rewriter_find_writer (self->rewriter, self->root, reading.buffer);
  return writer && match_broadcast (self, reading) && add_part (self, writer)
         && match_launch (self, term, writer);
}

static guint
count_readings (const PvInstruction *instruction, guint buffer)
{
  guint count = 0;

  for (guint i = 0; i < instruction->n_in; i++)
    count += instruction->in[i] == buffer;
  return count;
}

/* Whether nothing else needs what the parts compute, as the gradients of a training step do. */
static gboolean
is_closed (const Match *self)
{
  for (guint i = 0; i < self->n_parts; i++)
    {
      guint buffer = self->parts[i]->out;
      guint n_readers = count_readings (self->root, buffer);

      for (guint k = 0; k < self->n_parts; k++)
        n_readers += count_readings (self->parts[k], buffer);
      if (n_readers != self->rewriter->n_readers[buffer])
        return FALSE;
      for (int unknown = 0; unknown < PV_N_UNKNOWNS; unknown++)
        if (self->unknowns[unknown].count > 0 && self->unknowns[unknown].buffer == buffer)
          return FALSE;
    }
  return TRUE;
}

static void
add_link (PvInstruction *launch, PvScalarOp op, Reading operand)
{
  PvPrimitive *p = &launch->primitive;

  if (operand.count == 0)
    return;
  p->chain[p->n_links++] = (PvChainLink){ .op = op, .broadcast = operand.broadcast };
  launch->in[launch->n_in++] = operand.buffer;
}

static void
replace (const Match *self, const PvPattern *pattern, PvInstruction *launch)
{
  PvPrimitive *p = &launch->primitive;

  *p = (PvPrimitive){ .kind = pattern->kind, .dtype = p->dtype, .count = p->count };
  if (pattern->kind == PV_PRIMITIVE_MAP)
    {
      p->map = self->unknowns[PV_UNKNOWN_X].broadcast;
      p->chain[p->n_links++] = (PvChainLink){ .op = pattern->op };
    }
  else
    p->rows = (PvRowScaling){ .length = self->row_length,
                              .epsilon = self->epsilon,
                              .is_centred = pattern->is_centred };

  launch->in[0] = self->unknowns[PV_UNKNOWN_X].buffer;
  launch->n_in = 1;
  add_link (launch, PV_SCALAR_MUL, self->unknowns[PV_UNKNOWN_GAIN]);
  add_link (launch, PV_SCALAR_ADD, self->unknowns[PV_UNKNOWN_OFFSET]);
  for (guint i = self->n_parts; i-- > 0;)
    pv_instruction_take_over (launch, self->parts[i]);
}

/* The patterns have their constants to the digits of a float32. */
void
pv_recognise_pattern (PvRewriter *self, PvInstruction *launch)
{
  if (launch->primitive.kind != PV_PRIMITIVE_MAP || launch->primitive.dtype != PV_DTYPE_FLOAT32)
    return;

  for (const PvPattern *pattern = pv_patterns; pattern->term; pattern++)
    {
      Match match = { .rewriter = self, .root = launch, .epsilon = NAN };

      if (match_launch (&match, pattern->term, launch) && is_closed (&match))
        {
          replace (&match, pattern, launch);
          return;
        }
    }
}
