/* Activations, and the gradients of those and of other functions of one element. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* Klambauer and others, "Self-normalizing neural networks", 2017. */
#define SELU_SCALE 1.0507009873554805
#define SELU_ALPHA 1.6732632423543772

#define RELU6_LIMIT 6

static gboolean
lower_leaky_relu (const PvLowering *self, GError **error)
{
  PvChainLink link = { .op = PV_SCALAR_LEAKY_RELU,
                       .slope = pv_op_context_get_attr (&self->context, "alpha")->f };

  self->out[0] = pv_emit_link (self->program, link, &self->in[0]);
  return TRUE;
}

static gboolean
lower_elu (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_link (self->program, (PvChainLink){ .op = PV_SCALAR_ELU, .slope = 1 }, &self->in[0]);
  return TRUE;
}

static gboolean
lower_selu (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_selu (self->program, &self->in[0], SELU_ALPHA, SELU_SCALE);
  return TRUE;
}

/* The next take the gradient first, and then the input or the result of the activation. */

static gboolean
lower_relu_gradient (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_IF_POSITIVE, &self->in[0], &self->in[1]);
  return TRUE;
}

static gboolean
lower_relu6_gradient (const PvLowering *self, GError **error)
{
  PvOperand room = pv_emit_from_scalar (self->program, PV_SCALAR_SUB, RELU6_LIMIT, &self->in[1]);
  PvOperand margin = pv_emit_binary (self->program, PV_SCALAR_MIN, &room, &self->in[1]);

  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_IF_POSITIVE, &self->in[0], &margin);
  return TRUE;
}

static gboolean
lower_leaky_relu_gradient (const PvLowering *self, GError **error)
{
  PvOperand zero = pv_emit_scalar (self->program, self->in[1].dtype, 0);
  PvOperand is_positive = pv_emit_comparison (self->program, PV_SCALAR_LESS, &zero, &self->in[1]);
  PvOperand leak = pv_emit_by_scalar (self->program, PV_SCALAR_MUL, &self->in[0],
                                      (double) pv_op_context_get_attr (&self->context, "alpha")->f);

  self->out[0] = pv_emit_select (self->program, &is_positive, &self->in[0], &leak);
  return TRUE;
}

static gboolean
lower_elu_gradient (const PvLowering *self, GError **error)
{
  PvOperand slope = pv_emit_by_scalar (self->program, PV_SCALAR_MIN, &self->in[1], 0);

  slope = pv_emit_by_scalar (self->program, PV_SCALAR_ADD, &slope, 1);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_MUL, &slope, &self->in[0]);
  return TRUE;
}

static gboolean
lower_selu_gradient (const PvLowering *self, GError **error)
{
  PvOperand zero = pv_emit_scalar (self->program, self->in[1].dtype, 0);
  PvOperand is_negative = pv_emit_comparison (self->program, PV_SCALAR_LESS, &self->in[1], &zero);
  PvOperand below = pv_emit_by_scalar (self->program, PV_SCALAR_ADD, &self->in[1], SELU_SCALE * SELU_ALPHA);
  PvOperand above = pv_emit_scalar (self->program, self->in[1].dtype, SELU_SCALE);
  PvOperand slope = pv_emit_select (self->program, &is_negative, &below, &above);

  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_MUL, &slope, &self->in[0]);
  return TRUE;
}

static gboolean
lower_softplus_gradient (const PvLowering *self, GError **error)
{
  PvOperand slope = pv_emit_unary (self->program, PV_SCALAR_SIGMOID, &self->in[1]);

  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_MUL, &slope, &self->in[0]);
  return TRUE;
}

static gboolean
lower_softsign_gradient (const PvLowering *self, GError **error)
{
  PvOperand divisor = pv_emit_unary (self->program, PV_SCALAR_ABS, &self->in[1]);

  divisor = pv_emit_by_scalar (self->program, PV_SCALAR_ADD, &divisor, 1);
  divisor = pv_emit_unary (self->program, PV_SCALAR_SQUARE, &divisor);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_DIV, &self->in[0], &divisor);
  return TRUE;
}

/* The slope of the function @op where its result is @y. */
static PvOperand
emit_slope (PvProgram *program, PvScalarOp op, const PvOperand *y)
{
  PvOperand term;

  if (op == PV_SCALAR_SQRT)
    return pv_emit_from_scalar (program, PV_SCALAR_DIV, 0.5, y);
  if (op == PV_SCALAR_SIGMOID)
    {
      term = pv_emit_from_scalar (program, PV_SCALAR_SUB, 1, y);
      return pv_emit_binary (program, PV_SCALAR_MUL, &term, y);
    }

  term = pv_emit_unary (program, PV_SCALAR_SQUARE, y);
  if (op == PV_SCALAR_TANH)
    return pv_emit_from_scalar (program, PV_SCALAR_SUB, 1, &term);
  if (op == PV_SCALAR_RECIPROCAL)
    return pv_emit_unary (program, PV_SCALAR_NEG, &term);

  g_assert (op == PV_SCALAR_RSQRT);
  term = pv_emit_binary (program, PV_SCALAR_MUL, &term, y);
  return pv_emit_by_scalar (program, PV_SCALAR_MUL, &term, -0.5);
}

/* It takes the result of the row's op first, and then the gradient. */
static gboolean
lower_gradient_by_result (const PvLowering *self, GError **error)
{
  PvOperand slope = emit_slope (self->program, self->context.op->scalar_op, &self->in[0]);

  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_MUL, &slope, &self->in[1]);
  return TRUE;
}

static const PvOpAttr leaky_relu_attrs[] = { PV_FLOAT_ATTR ("alpha", 0.2f), { 0 } };

const PvOp pv_activation_ops[] = {
  { .name = "Relu",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_RELU,
    .summary = N_ ("Turns each negative element into zero.") },
  { .name = "Relu6",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_RELU6,
    .summary = N_ ("Keeps each element between 0 and 6.") },
  { .name = "LeakyRelu",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_leaky_relu,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Multiplies each negative element by alpha."),
    .attrs = leaky_relu_attrs },
  { .name = "Softplus",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_softplus,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Gives log (1 + exp x), which is a smooth Relu.") },
  { .name = "Sigmoid",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_SIGMOID,
    .summary = N_ ("Squeezes each element into the range from 0 to 1.") },
  { .name = "Tanh",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_TANH,
    .summary = N_ ("Squeezes each element into the range from −1 to 1.") },
  { .name = "Elu",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_elu,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Turns each negative element into exp x − 1.") },
  { .name = "Selu",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_selu,
    .dtypes = PV_FLOATS,
    .summary = N_ ("An Elu that is scaled to keep the mean and the variance.") },
  { .name = "Softsign",
    .infer = pv_infer_same,
    .cost = &pv_cost_division,
    .lower = pv_lower_softsign,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Gives x / (1 + |x|).") },
  { .name = "ReluGrad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_relu_gradient,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Passes a gradient back through Relu.") },
  { .name = "Relu6Grad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_relu6_gradient,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Passes a gradient back through Relu6.") },
  { .name = "LeakyReluGrad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_leaky_relu_gradient,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Passes a gradient back through LeakyRelu."),
    .attrs = leaky_relu_attrs },
  { .name = "EluGrad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_elu_gradient,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Passes a gradient back through Elu.") },
  { .name = "SeluGrad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_selu_gradient,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Passes a gradient back through Selu.") },
  { .name = "SoftplusGrad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_softplus_gradient,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Passes a gradient back through Softplus.") },
  { .name = "SoftsignGrad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_softsign_gradient,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Passes a gradient back through Softsign.") },
  { .name = "SigmoidGrad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_gradient_by_result,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_SIGMOID,
    .summary = N_ ("Passes a gradient back through Sigmoid.") },
  { .name = "TanhGrad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_gradient_by_result,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_TANH,
    .summary = N_ ("Passes a gradient back through Tanh.") },
  { .name = "SqrtGrad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_gradient_by_result,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_SQRT,
    .summary = N_ ("Passes a gradient back through Sqrt.") },
  { .name = "RsqrtGrad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_gradient_by_result,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_RSQRT,
    .summary = N_ ("Passes a gradient back through Rsqrt.") },
  { .name = "ReciprocalGrad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_gradient_by_result,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_RECIPROCAL,
    .summary = N_ ("Passes a gradient back through Reciprocal.") },
  { .name = "InvGrad",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_gradient_by_result,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_RECIPROCAL,
    .summary = N_ ("Passes a gradient back through Inv.") },
  { 0 },
};
