/* The layout pass. A convolution leaves its result with the channels last, and the ops that follow keep it so
 * for as long as their rows allow. A network whose graph has the channels first is then transposed only at
 * its ends. */
#include "core/run/pv-planner.h"

static PvOperand
move_channels (PvProgram *program, const PvOperand *x, PvTensorLayout layout)
{
  int last = x->shape.rank - 1;

  if (layout == PV_LAYOUT_CHANNELS_LAST)
    return pv_emit_move_axis (program, x, PV_CHANNEL_AXIS, last);
  return pv_emit_move_axis (program, x, last, PV_CHANNEL_AXIS);
}

PvOperand
pv_planner_arrange (PvPlanner *self, PvPlanned *value, PvTensorLayout layout)
{
  guint current_device = self->program->device;

  if (value->layout == layout)
    return value->operand;

  if (value->other.buffer == PV_NONE)
    {
      self->program->device = pv_program_get_buffer (self->program, value->operand.buffer)->device;
      pv_planner_await (self, value);
      value->other = move_channels (self->program, &value->operand, layout);
      self->program->device = current_device;
    }
  return value->other;
}

/* NULL for an input that is left out. */
static PvPlanned *
find_input (PvPlanner *self, const PvStatement *statement, guint input)
{
  return statement->in.items[input] != PV_NONE ? pv_planner_get (self, statement->in.items[input]) : NULL;
}

/* The rank that all inputs are given with their channels last; 0 if they are to be as written. */
static int
find_common_rank (PvPlanner *self, const PvStatement *statement)
{
  int highest = 0;
  int rank = 0;

  for (guint i = 0; i < statement->in.n; i++)
    {
      const PvPlanned *input = find_input (self, statement, i);

      if (!input)
        continue;
      highest = MAX (highest, input->operand.shape.rank);
      if (input->layout == PV_LAYOUT_CHANNELS_LAST)
        rank = MAX (rank, input->operand.shape.rank);
    }
  return rank == highest ? rank : 0;
}

/* An operand of a lower rank first gets the axes that broadcasting would give it. */
static PvOperand
arrange_for_broadcast (PvPlanner *self, PvPlanned *value, int rank)
{
  PvOperand x;

  if (value->operand.shape.rank == rank)
    return pv_planner_arrange (self, value, PV_LAYOUT_CHANNELS_LAST);

  x = pv_planner_arrange (self, value, PV_LAYOUT_AS_WRITTEN);
  while (x.shape.rank < rank)
    pv_shape_insert (&x.shape, 0, 1);
  return move_channels (self->program, &x, PV_LAYOUT_CHANNELS_LAST);
}

PvTensorLayout
pv_planner_gather_operands (PvPlanner *self, const PvStatement *statement, PvOperand *operands)
{
  PvTensorLayoutRule rule = statement->op->layout;
  int rank = rule == PV_LAYOUT_OF_ANY ? find_common_rank (self, statement) : 0;
  PvTensorLayout layout = rank > 0 ? PV_LAYOUT_CHANNELS_LAST : PV_LAYOUT_AS_WRITTEN;

  for (guint i = 0; i < statement->in.n; i++)
    {
      PvPlanned *input = find_input (self, statement, i);

      if (!input)
        operands[i] = PV_NO_OPERAND;
      else if (rank > 0)
        operands[i] = arrange_for_broadcast (self, input, rank);
      else if (i == 0 && rule == PV_LAYOUT_OF_FIRST)
        {
          operands[i] = input->operand;
          layout = input->layout;
        }
      else
        operands[i] = pv_planner_arrange (self, input, PV_LAYOUT_AS_WRITTEN);
    }
  return layout;
}
