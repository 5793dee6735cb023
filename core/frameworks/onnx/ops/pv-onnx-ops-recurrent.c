/* RNN, GRU and LSTM. A plan knows the length of the sequences, so each is written out step by step. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

/* Each step takes a dozen instructions. */
#define MAX_STEPS 20000

#define MAX_ACTIVATIONS 3

/* The variants, which are also their numbers of gates. */
enum
{
  PLAIN = 1,
  GRU = 3,
  LSTM = 4,
};

enum
{
  INPUT_WEIGHTS = 1,
  STATE_WEIGHTS,
  BIASES,
  LENGTHS,
  FIRST_STATE,
  FIRST_CELL,
  PEEPHOLES,
  INPUT_WEIGHTS_SCALE, /* a quantised LSTM has a scale and a zero point for either matrix */
  STATE_WEIGHTS_SCALE = INPUT_WEIGHTS_SCALE + 2,
};

/* The order of an LSTM's gates, and of a GRU's. */
enum
{
  INPUT_GATE,
  OUTPUT_GATE,
  FORGET_GATE,
  CELL_GATE,
};

enum
{
  UPDATE_GATE,
  RESET_GATE,
  HIDDEN_GATE,
};

/* One direction of a layer. Its states are [batch, width]. */
typedef struct
{
  const PvLowering *lowering;
  PvProgram *program;
  gint64 n_steps;
  gint64 batch;
  gint64 width;
  gint64 n_gates;
  gint64 n_directions;
  gboolean is_batch_first;
  gboolean is_quantised;

  gint64 direction;
  PvScalarOp activations[MAX_ACTIVATIONS];
  PvOperand state_weights; /* [width, gates * width] */
  PvOperand state_bias;
  PvOperand state;
  PvOperand cell;
} Layer;

/* The outputs are the state after each element, and then the last states. */
static gboolean
infer_recurrence (const PvOpContext *context, GError **error)
{
  gboolean is_batch_first = pv_node_get_int (context->node, "layout", 0) != 0;
  gint64 length = pv_onnx_get_dim (context, 0, is_batch_first ? 1 : 0);
  gint64 batch = pv_onnx_get_dim (context, 0, is_batch_first ? 0 : 1);
  gint64 n_directions =
      g_str_equal (pv_node_get_string (context->node, "direction", ""), "bidirectional") ? 2 : 1;
  gint64 width = pv_onnx_get_size (context, "hidden_size");

  if (width == PV_UNKNOWN)
    width = pv_onnx_get_dim (context, 2, -1);
  context->out[0].shape = is_batch_first ? PV_SHAPE (batch, length, n_directions, width)
                                         : PV_SHAPE (length, n_directions, batch, width);
  for (guint port = 1; port < context->n_out; port++)
    context->out[port].shape =
        is_batch_first ? PV_SHAPE (batch, n_directions, width) : PV_SHAPE (n_directions, batch, width);
  return TRUE;
}

/* What an @input has for the current direction, without that axis. */
static PvOperand
take_direction (const Layer *self, guint input, int axis)
{
  PvOperand part = pv_emit_slices (self->program, &self->lowering->in[input], axis, self->direction, 1);

  pv_shape_remove (&part.shape, axis);
  return pv_emit_cast (self->program, &part, self->lowering->in[0].dtype);
}

/* The columns of @n_gates gates, from @first on. */
static PvOperand
take_gates (const Layer *self, const PvOperand *x, gint64 first, gint64 n_gates)
{
  return pv_emit_slices (self->program, x, x->shape.rank - 1, first * self->width, n_gates * self->width);
}

/* The weights in an @input as a second factor. If they are quantised, they are left unscaled. */
static PvOperand
take_weights (const Layer *self, guint input, guint scale_input)
{
  PvOperand weights = take_direction (self, input, 0);
  PvOperand zero;

  if (!self->is_quantised)
    return pv_emit_move_axis (self->program, &weights, 0, 1);
  zero = take_direction (self, scale_input + 1, 0);
  return pv_emit_binary (self->program, PV_SCALAR_SUB, &weights, &zero);
}

static PvOperand
multiply (const Layer *self, const PvOperand *x, const PvOperand *weights, guint scale_input)
{
  PvOperand product, scale, zero, weights_scale;

  if (!self->is_quantised)
    return pv_emit_product (self->program, x, FALSE, weights, FALSE);

  pv_onnx_quantise_dynamically (self->program, x, &product, &scale, &zero);
  weights_scale = take_direction (self, scale_input, 0);
  scale = pv_emit_binary (self->program, PV_SCALAR_MUL, &scale, &weights_scale);
  product = pv_emit_binary (self->program, PV_SCALAR_SUB, &product, &zero);
  product = pv_onnx_multiply_exactly (self->program, &product, weights);
  product = pv_emit_cast (self->program, &product, x->dtype);
  return pv_emit_binary (self->program, PV_SCALAR_MUL, &product, &scale);
}

static PvOperand
combine (const Layer *self, PvScalarOp op, PvOperand a, PvOperand b)
{
  return pv_emit_binary (self->program, op, &a, &b);
}

/* The activation with that @index, on what the attribute 'clip' leaves of @x. */
static PvOperand
activate (const Layer *self, guint index, PvOperand x)
{
  double limit = pv_onnx_get_real (&self->lowering->context, "clip", NAN);

  if (!isnan (limit))
    {
      x = pv_emit_by_scalar (self->program, PV_SCALAR_MAX, &x, -limit);
      x = pv_emit_by_scalar (self->program, PV_SCALAR_MIN, &x, limit);
    }
  return pv_emit_unary (self->program, self->activations[index], &x);
}

/* The sums of the @gate of an LSTM, which may look at the cell too. */
static PvOperand
open_gate (const Layer *self, const PvOperand *sums, gint64 gate)
{
  PvOperand x = take_gates (self, sums, gate, 1);
  PvOperand peepholes;

  if (pv_lowering_find_input (self->lowering, PEEPHOLES))
    {
      peepholes = take_direction (self, PEEPHOLES, 0);
      x = combine (self, PV_SCALAR_ADD, x,
                   combine (self, PV_SCALAR_MUL, self->cell, take_gates (self, &peepholes, gate, 1)));
    }
  return activate (self, 0, x);
}

/* In these, @fed is the product of the step's input, with its bias. */

static void
step_lstm (Layer *self, const PvOperand *fed)
{
  PvOperand sums = combine (self, PV_SCALAR_ADD,
                            multiply (self, &self->state, &self->state_weights, STATE_WEIGHTS_SCALE), *fed);
  PvOperand input = open_gate (self, &sums, INPUT_GATE);
  PvOperand forget = pv_onnx_has_flag (&self->lowering->context, "input_forget")
                         ? pv_emit_from_scalar (self->program, PV_SCALAR_SUB, 1, &input)
                         : open_gate (self, &sums, FORGET_GATE);
  PvOperand fresh =
      combine (self, PV_SCALAR_MUL, activate (self, 1, take_gates (self, &sums, CELL_GATE, 1)), input);
  PvOperand output;

  self->cell = combine (self, PV_SCALAR_ADD, combine (self, PV_SCALAR_MUL, forget, self->cell), fresh);
  output = open_gate (self, &sums, OUTPUT_GATE);
  self->state =
      combine (self, PV_SCALAR_MUL, pv_emit_unary (self->program, self->activations[2], &self->cell), output);
}

/* The state's share of the hidden gate, with the reset applied before or after the product. */
static PvOperand
recall (const Layer *self, const PvOperand *weights, const PvOperand *reset)
{
  gboolean resets_last = pv_onnx_has_flag (&self->lowering->context, "linear_before_reset");
  PvOperand x = resets_last ? self->state : combine (self, PV_SCALAR_MUL, self->state, *reset);

  x = combine (self, PV_SCALAR_ADD, pv_emit_product (self->program, &x, FALSE, weights, FALSE),
               self->state_bias);
  return resets_last ? combine (self, PV_SCALAR_MUL, x, *reset) : x;
}

/* @weights are those of the first two gates, and of the third. */
static void
step_gru (Layer *self, const PvOperand *fed, const PvOperand weights[2])
{
  PvOperand gates = pv_emit_product (self->program, &self->state, FALSE, &weights[0], FALSE);
  PvOperand reset;
  PvOperand fresh;

  gates = activate (self, 0, combine (self, PV_SCALAR_ADD, gates, take_gates (self, fed, UPDATE_GATE, 2)));
  reset = take_gates (self, &gates, RESET_GATE, 1);
  fresh = recall (self, &weights[1], &reset);
  fresh = activate (self, 1, combine (self, PV_SCALAR_ADD, fresh, take_gates (self, fed, HIDDEN_GATE, 1)));
  self->state = combine (self, PV_SCALAR_SUB, self->state, fresh);
  self->state = combine (self, PV_SCALAR_MUL, self->state, take_gates (self, &gates, UPDATE_GATE, 1));
  self->state = combine (self, PV_SCALAR_ADD, self->state, fresh);
}

static void
step_plain (Layer *self, const PvOperand *fed)
{
  self->state = activate (
      self, 0,
      combine (self, PV_SCALAR_ADD,
               pv_emit_product (self->program, &self->state, FALSE, &self->state_weights, FALSE), *fed));
}

/* The products of all steps' inputs, with every bias but that of a GRU's hidden gate, which is kept in @self.
 */
static PvOperand
feed_all (Layer *self, const PvOperand *sequences)
{
  PvOperand rows =
      pv_operand_reshape (sequences, &PV_SHAPE (self->n_steps * self->batch, sequences->shape.dim[2]));
  PvOperand weights = take_weights (self, INPUT_WEIGHTS, INPUT_WEIGHTS_SCALE);
  PvOperand biases =
      pv_lowering_find_input (self->lowering, BIASES)
          ? take_direction (self, BIASES, 0)
          : pv_emit_filled (self->program, rows.dtype, &PV_SHAPE (2 * self->n_gates * self->width), 0);
  PvOperand of_state = take_gates (self, &biases, self->n_gates, self->n_gates == GRU ? 2 : self->n_gates);

  self->state_bias = take_gates (self, &biases, 2 * self->n_gates - 1, 1);
  of_state = pv_emit_pad (self->program, &of_state, NULL, &PV_SHAPE (self->n_gates * self->width), NULL);
  biases = combine (self, PV_SCALAR_ADD, take_gates (self, &biases, 0, self->n_gates), of_state);
  return combine (self, PV_SCALAR_ADD, multiply (self, &rows, &weights, INPUT_WEIGHTS_SCALE), biases);
}

static PvOperand
take_first_state (const Layer *self, guint input)
{
  if (pv_lowering_find_input (self->lowering, input))
    return take_direction (self, input, self->is_batch_first ? 1 : 0);
  return pv_emit_filled (self->program, self->lowering->in[0].dtype, &PV_SHAPE (self->batch, self->width), 0);
}

/* A sequence that has ended before @step keeps the states that it had @before, and gives zeros. Returns what
 * is given. */
static PvOperand
hold_ended (Layer *self, const Layer *before, gint64 step)
{
  const PvOperand *lengths = pv_lowering_find_input (self->lowering, LENGTHS);
  PvOperand zero;
  PvOperand goes_on;

  if (!lengths)
    return self->state;

  zero = pv_emit_scalar (self->program, self->state.dtype, 0);
  goes_on = pv_emit_from_scalar (self->program, PV_SCALAR_LESS, (double) step, lengths);
  goes_on = pv_emit_cast (self->program, &goes_on, PV_DTYPE_BOOL);
  goes_on = pv_operand_along (&goes_on, 0, 2);
  if (self->n_gates == LSTM)
    self->cell = pv_emit_select (self->program, &goes_on, &self->cell, &before->cell);
  self->state = pv_emit_select (self->program, &goes_on, &self->state, &before->state);
  return pv_emit_select (self->program, &goes_on, &self->state, &zero);
}

/* Writes the state after each step into @history, which is [steps, directions, batch, width]. */
static void
run_direction (Layer *self, const PvOperand *sequences, gboolean is_reversed, const PvOperand *history)
{
  PvOperand all_fed = feed_all (self, sequences);
  PvOperand gru_weights[2];

  self->state_weights = take_weights (self, STATE_WEIGHTS, STATE_WEIGHTS_SCALE);
  self->state = take_first_state (self, FIRST_STATE);
  self->cell = take_first_state (self, FIRST_CELL);
  if (self->n_gates == GRU)
    {
      gru_weights[0] = take_gates (self, &self->state_weights, UPDATE_GATE, 2);
      gru_weights[1] = take_gates (self, &self->state_weights, HIDDEN_GATE, 1);
    }

  for (gint64 i = 0; i < self->n_steps; i++)
    {
      gint64 step = is_reversed ? self->n_steps - 1 - i : i;
      PvOperand fed = pv_emit_slices (self->program, &all_fed, 0, step * self->batch, self->batch);
      Layer before = *self;
      PvOperand given;

      if (self->n_gates == LSTM)
        step_lstm (self, &fed);
      else if (self->n_gates == GRU)
        step_gru (self, &fed, gru_weights);
      else
        step_plain (self, &fed);
      given = hold_ended (self, &before, step);
      pv_emit_paste (self->program, history, (const gint64[]){ step, self->direction, 0, 0 }, &given,
                     &PV_SHAPE (1, 1, self->batch, self->width));
    }
}

static gboolean
read_activations (Layer *self, GError **error)
{
  const PvOpContext *context = &self->lowering->context;
  guint n_activations = self->n_gates == PLAIN ? 1 : (guint) self->n_gates - 1;

  for (guint i = 0; i < n_activations; i++)
    {
      const PvValue *named = pv_onnx_node_get_item (
          context->node, "activations", (guint) self->direction * n_activations + i, PV_VALUE_STRING);
      const char *usual = i == 0 && self->n_gates != PLAIN ? "Sigmoid" : "Tanh";
      const char *name = named ? named->s : usual;

      if (g_ascii_strcasecmp (name, "Sigmoid") == 0)
        self->activations[i] = PV_SCALAR_SIGMOID;
      else if (g_ascii_strcasecmp (name, "Tanh") == 0)
        self->activations[i] = PV_SCALAR_TANH;
      else if (g_ascii_strcasecmp (name, "Relu") == 0)
        self->activations[i] = PV_SCALAR_RELU;
      else
        return pv_op_context_refuse (context, error,
                                     _ ("Placeviz knows only the activations Sigmoid, Tanh and Relu"));
    }
  return TRUE;
}

/* A quantised matrix is stored the other way round, and has a scale for each direction or for each column. */
static gboolean
check_weights (const Layer *self, guint input, const char *what, gint64 depth, guint scale_input,
               GError **error)
{
  const PvLowering *lowering = self->lowering;
  gint64 n_columns = self->n_gates * self->width;
  PvShape scales = PV_SHAPE (self->n_directions, n_columns);

  if (!self->is_quantised)
    return pv_lowering_check_shape (lowering, input, what, &PV_SHAPE (self->n_directions, n_columns, depth),
                                    error);

  scales.rank = CLAMP (lowering->in[scale_input].shape.rank, 1, 2);
  return pv_lowering_check_shape (lowering, input, what, &PV_SHAPE (self->n_directions, depth, n_columns),
                                  error)
         && pv_lowering_check_shape (lowering, scale_input, "scale", &scales, error)
         && pv_lowering_check_shape (lowering, scale_input + 1, "zero_point", &scales, error);
}

static gboolean
check_inputs (const Layer *self, GError **error)
{
  const PvLowering *lowering = self->lowering;
  PvShape state = self->is_batch_first ? PV_SHAPE (self->batch, self->n_directions, self->width)
                                       : PV_SHAPE (self->n_directions, self->batch, self->width);
  PvShape sequences;

  if (!pv_op_context_read_ranked (&lowering->context, 0, "X", 3, &sequences, error))
    return FALSE;
  if (self->n_steps > MAX_STEPS)
    return pv_op_context_refuse (&lowering->context, error, _ ("Placeviz runs sequences of at most %d steps"),
                                 MAX_STEPS);

  return check_weights (self, INPUT_WEIGHTS, "W", sequences.dim[2], INPUT_WEIGHTS_SCALE, error)
         && check_weights (self, STATE_WEIGHTS, "R", self->width, STATE_WEIGHTS_SCALE, error)
         && pv_lowering_check_shape (lowering, BIASES, "B",
                                     &PV_SHAPE (self->n_directions, 2 * self->n_gates * self->width), error)
         && pv_lowering_check_shape (lowering, LENGTHS, "sequence_lens", &PV_SHAPE (self->batch), error)
         && pv_lowering_check_shape (lowering, FIRST_STATE, "initial_h", &state, error)
         && pv_lowering_check_shape (lowering, FIRST_CELL, "initial_c", &state, error)
         && pv_lowering_check_shape (lowering, PEEPHOLES, "P",
                                     &PV_SHAPE (self->n_directions, CELL_GATE * self->width), error);
}

static Layer
describe_layer (const PvLowering *lowering)
{
  const PvShape *history = &lowering->context.out[0].shape;
  gboolean is_batch_first = pv_onnx_has_flag (&lowering->context, "layout");

  return (Layer){
    .lowering = lowering,
    .program = lowering->program,
    .n_steps = history->dim[is_batch_first ? 1 : 0],
    .batch = history->dim[is_batch_first ? 0 : 2],
    .width = history->dim[3],
    .n_gates = lowering->context.op->variant,
    .n_directions = history->dim[is_batch_first ? 2 : 1],
    .is_batch_first = is_batch_first,
    .is_quantised = lowering->context.n_in > STATE_WEIGHTS_SCALE,
  };
}

/* @lasts has one for each direction. */
static void
give_last (const Layer *self, guint port, PvOperand *lasts)
{
  int axis = self->is_batch_first ? 1 : 0;

  for (gint64 i = 0; i < self->n_directions; i++)
    pv_shape_insert (&lasts[i].shape, axis, 1);
  if (port < self->lowering->context.n_out)
    self->lowering->out[port] = pv_emit_join (self->program, lasts, (guint) self->n_directions, axis);
}

static gboolean
lower_recurrence (const PvLowering *lowering, GError **error)
{
  gboolean is_backwards =
      g_str_equal (pv_node_get_string (lowering->context.node, "direction", ""), "reverse");
  Layer self = describe_layer (lowering);
  PvOperand sequences, history, states[2], cells[2];

  if (!check_inputs (&self, error))
    return FALSE;

  sequences = pv_emit_move_axis (self.program, &lowering->in[0], self.is_batch_first ? 1 : 0, 0);
  history = pv_program_add_buffer (self.program, sequences.dtype,
                                   &PV_SHAPE (self.n_steps, self.n_directions, self.batch, self.width));
  for (self.direction = 0; self.direction < self.n_directions; self.direction++)
    {
      if (!read_activations (&self, error))
        return FALSE;
      run_direction (&self, &sequences, is_backwards || self.direction == 1, &history);
      states[self.direction] = self.state;
      cells[self.direction] = self.cell;
    }

  lowering->out[0] = self.is_batch_first ? pv_emit_move_axis (self.program, &history, 2, 0) : history;
  give_last (&self, 1, states);
  give_last (&self, 2, cells);
  return TRUE;
}

/* Each element of each sequence meets every weight. */
static void
refine_recurrence (const PvOpContext *context, PvWork *work)
{
  const PvShape *sequences = &pv_work_get_input (context, 0)->shape;
  double n_weights = pv_tensor_info_guess_count (pv_work_get_input (context, 1))
                     + pv_tensor_info_guess_count (pv_work_get_input (context, 2));

  work->operations = 2 * pv_shape_guess_dim (sequences, 0) * pv_shape_guess_dim (sequences, 1) * n_weights;
}

static const PvOpCost recurrence_cost = { .kind = PV_WORK_PRODUCT, .refine = refine_recurrence };

const PvOp pv_onnx_recurrent_ops[] = {
  { .name = "RNN",
    .infer = infer_recurrence,
    .cost = &recurrence_cost,
    .lower = lower_recurrence,
    .dtypes = PV_NUMBERS,
    .variant = PLAIN },
  { .name = "GRU",
    .infer = infer_recurrence,
    .cost = &recurrence_cost,
    .lower = lower_recurrence,
    .dtypes = PV_NUMBERS,
    .variant = GRU },
  { .name = "LSTM com.microsoft.DynamicQuantizeLSTM",
    .infer = infer_recurrence,
    .cost = &recurrence_cost,
    .lower = lower_recurrence,
    .dtypes = PV_NUMBERS,
    .variant = LSTM },
  { 0 },
};
