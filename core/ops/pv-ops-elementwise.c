/* Ops that work element by element. */
#include "core/ops/pv-op.h"

#define DEFAULT_ALPHA 0.2f

static gboolean
infer_broadcast (const PvCall *call, GError **error)
{
  const PvShape *a = &call->in[0]->shape, *b = &call->in[1]->shape;

  return pv_shape_broadcast (a, b, &call->out[0].shape)
         || pv_call_fail (call, error, _ ("the shapes %s and %s cannot be broadcast together"),
                          PV_SHAPE_TEXT (a), PV_SHAPE_TEXT (b));
}

static gboolean
infer_add_n (const PvCall *call, GError **error)
{
  PvShape shape = PV_SHAPE_UNKNOWN;

  if (call->n_in == 0)
    return pv_call_fail (call, error, _ ("it needs at least one input"));
  for (guint i = 0; i < call->n_in; i++)
    if (!pv_shape_merge (&shape, &call->in[i]->shape))
      return pv_call_fail (call, error, _ ("all inputs must have one shape, not %s and %s"),
                           PV_SHAPE_TEXT (&shape), PV_SHAPE_TEXT (&call->in[i]->shape));

  call->out[0].shape = shape;
  return TRUE;
}

static gboolean
lower_unary (const PvLowering *self, GError **error)
{
  self->out[0] =
      pv_emit_unary (self->program, (PvUnary){ .op = (PvUnaryOp) self->call.op->code }, &self->in[0]);
  return TRUE;
}

static gboolean
lower_leaky_relu (const PvLowering *self, GError **error)
{
  const PvValue *alpha = pv_node_get_attr_of_kind (self->call.node, "alpha", PV_VALUE_FLOAT);
  PvUnary unary = { .op = PV_UNARY_LEAKY_RELU, .slope = alpha ? alpha->f : DEFAULT_ALPHA };

  self->out[0] = pv_emit_unary (self->program, unary, &self->in[0]);
  return TRUE;
}

/* From left to right, over as many inputs as there are. */
static gboolean
lower_fold (const PvLowering *self, GError **error)
{
  self->out[0] = self->in[0];
  for (guint i = 1; i < self->call.n_in; i++)
    self->out[0] =
        pv_emit_binary (self->program, (PvBinaryOp) self->call.op->code, &self->out[0], &self->in[i]);
  return TRUE;
}

static const PvOpAttr leaky_relu_attrs[] = { { .name = "alpha", { PV_VALUE_FLOAT, .f = DEFAULT_ALPHA } },
                                             { 0 } };

#define UNARY(name, code, dtypes, text)                                          \
  {                                                                              \
    name, pv_infer_same, lower_unary, dtypes, PV_UNARY_##code, .summary = (text) \
  }
#define BINARY(name, code, dtypes, text)                                           \
  {                                                                                \
    name, infer_broadcast, lower_fold, dtypes, PV_BINARY_##code, .summary = (text) \
  }

const PvOp pv_arithmetic_ops[] = {
  BINARY ("AddV2", ADD, PV_NUMBERS, N_ ("Adds two tensors, element by element, with broadcasting.")),
  BINARY ("Add", ADD, PV_NUMBERS, N_ ("The older form of AddV2.")),
  { "AddN", infer_add_n, lower_fold, PV_NUMBERS, PV_BINARY_ADD,
    .summary = N_ ("Adds up any number of tensors of one shape.") },
  BINARY ("Sub", SUB, PV_NUMBERS, N_ ("Takes y from x, with broadcasting.")),
  BINARY ("Mul", MUL, PV_NUMBERS, N_ ("Multiplies two tensors, element by element, with broadcasting.")),
  BINARY ("RealDiv", DIV, PV_FLOATS, N_ ("Divides x by y, with broadcasting.")),
  BINARY ("Pow", POW, PV_NUMBERS, N_ ("Raises x to the power of y, with broadcasting.")),
  BINARY ("Maximum", MAX, PV_NUMBERS, N_ ("Keeps the larger of x and y, with broadcasting.")),
  BINARY ("Minimum", MIN, PV_NUMBERS, N_ ("Keeps the smaller of x and y, with broadcasting.")),
  BINARY ("SquaredDifference", SQUARED_DIFFERENCE, PV_NUMBERS, N_ ("Gives (x − y)², with broadcasting.")),
  UNARY ("Neg", NEG, PV_NUMBERS, N_ ("Changes the sign of each element.")),
  UNARY ("Square", SQUARE, PV_NUMBERS, N_ ("Multiplies each element by itself.")),
  UNARY ("Sqrt", SQRT, PV_FLOATS, N_ ("Takes the square root of each element.")),
  UNARY ("Rsqrt", RSQRT, PV_FLOATS, N_ ("Divides 1 by the square root of each element.")),
  UNARY ("Exp", EXP, PV_FLOATS, N_ ("Raises e to the power of each element.")),
  UNARY ("Log", LOG, PV_FLOATS, N_ ("Takes the natural logarithm of each element.")),
  UNARY ("Erf", ERF, PV_FLOATS, N_ ("Applies Gauss's error function, of which GELU is made.")),
  UNARY ("Erfc", ERFC, PV_FLOATS, N_ ("Gives 1 − Erf, without losing the digits of a small result.")),
  { 0 },
};

const PvOp pv_activation_ops[] = {
  UNARY ("Relu", RELU, PV_NUMBERS, N_ ("Turns each negative element into zero.")),
  UNARY ("Relu6", RELU6, PV_NUMBERS, N_ ("Keeps each element between 0 and 6.")),
  { "LeakyRelu", pv_infer_same, lower_leaky_relu, PV_FLOATS,
    .summary = N_ ("Multiplies each negative element by alpha."), leaky_relu_attrs },
  UNARY ("Sigmoid", SIGMOID, PV_FLOATS, N_ ("Squeezes each element into the range from 0 to 1.")),
  UNARY ("Tanh", TANH, PV_FLOATS, N_ ("Squeezes each element into the range from −1 to 1.")),
  { 0 },
};
