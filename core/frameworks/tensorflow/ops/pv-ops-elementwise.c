/* Ops that work element by element. */
#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"

static gboolean
lower_unary (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_unary (self->program, (PvScalarOp) self->context.op->code, &self->in[0]);
  return TRUE;
}

static gboolean
lower_leaky_relu (const PvLowering *self, GError **error)
{
  PvChainLink link = { PV_SCALAR_LEAKY_RELU, .slope = pv_op_context_get_attr (&self->context, "alpha")->f };

  self->out[0] = pv_emit_link (self->program, link, &self->in[0]);
  return TRUE;
}

/* From left to right, over as many inputs as there are. */
static gboolean
lower_fold (const PvLowering *self, GError **error)
{
  self->out[0] = self->in[0];
  for (guint i = 1; i < self->context.n_in; i++)
    self->out[0] =
        pv_emit_binary (self->program, (PvScalarOp) self->context.op->code, &self->out[0], &self->in[i]);
  return TRUE;
}

static gboolean
lower_cast (const PvLowering *self, GError **error)
{
  PvDType dtype = self->context.out[0].dtype;

  /* It means nothing for any other pair of our types. */
  if (pv_op_context_get_attr (&self->context, "Truncate")->b && self->in[0].dtype == PV_DTYPE_FLOAT64
      && dtype == PV_DTYPE_FLOAT32)
    return pv_op_context_refuse (&self->context, error,
                                 _ ("Truncate is true, but Placeviz only rounds float64 to float32"));
  self->out[0] = pv_emit_cast (self->program, &self->in[0], dtype);
  return TRUE;
}

static const PvOpAttr leaky_relu_attrs[] = { PV_FLOAT_ATTR ("alpha", 0.2f), { 0 } };
static const PvOpAttr cast_attrs[] = { PV_FLAG_ATTR ("Truncate", FALSE), { 0 } };

#define UNARY(name, code, dtypes, text)                                           \
  {                                                                               \
    name, pv_infer_same, lower_unary, dtypes, PV_SCALAR_##code, .summary = (text) \
  }
#define BINARY(name, code, dtypes, text)                                              \
  {                                                                                   \
    name, pv_infer_broadcast, lower_fold, dtypes, PV_SCALAR_##code, .summary = (text) \
  }

const PvOp pv_arithmetic_ops[] = {
  BINARY ("AddV2", ADD, PV_NUMBERS, N_ ("Adds two tensors, element by element, with broadcasting.")),
  BINARY ("Add", ADD, PV_NUMBERS, N_ ("The older form of AddV2.")),
  { "AddN", pv_infer_merged, lower_fold, PV_NUMBERS, PV_SCALAR_ADD,
    .summary = N_ ("Adds up any number of tensors of one shape.") },
  BINARY ("Sub", SUB, PV_NUMBERS, N_ ("Takes y from x, with broadcasting.")),
  BINARY ("Mul", MUL, PV_NUMBERS, N_ ("Multiplies two tensors, element by element, with broadcasting.")),
  BINARY ("RealDiv", DIV, PV_FLOATS, N_ ("Divides x by y, with broadcasting.")),
  BINARY ("Div", DIV, PV_NUMBERS, N_ ("Divides x by y, rounding integers towards zero.")),
  BINARY ("FloorDiv", FLOOR_DIV, PV_NUMBERS, N_ ("Divides x by y and rounds down, with broadcasting.")),
  BINARY ("FloorMod", FLOOR_MOD, PV_NUMBERS, N_ ("Gives what FloorDiv leaves over, with the sign of y.")),
  BINARY ("Pow", POW, PV_NUMBERS, N_ ("Raises x to the power of y, with broadcasting.")),
  BINARY ("Maximum", MAX, PV_NUMBERS, N_ ("Keeps the larger of x and y, with broadcasting.")),
  BINARY ("Minimum", MIN, PV_NUMBERS, N_ ("Keeps the smaller of x and y, with broadcasting.")),
  BINARY ("SquaredDifference", SQUARED_DIFFERENCE, PV_NUMBERS, N_ ("Gives (x − y)², with broadcasting.")),
  UNARY ("Neg", NEG, PV_NUMBERS, N_ ("Changes the sign of each element.")),
  UNARY ("Abs", ABS, PV_NUMBERS, N_ ("Drops the sign of each element.")),
  UNARY ("Floor", FLOOR, PV_FLOATS, N_ ("Rounds each element down.")),
  UNARY ("Square", SQUARE, PV_NUMBERS, N_ ("Multiplies each element by itself.")),
  UNARY ("Sqrt", SQRT, PV_FLOATS, N_ ("Takes the square root of each element.")),
  UNARY ("Rsqrt", RSQRT, PV_FLOATS, N_ ("Divides 1 by the square root of each element.")),
  UNARY ("Exp", EXP, PV_FLOATS, N_ ("Raises e to the power of each element.")),
  UNARY ("Log", LOG, PV_FLOATS, N_ ("Takes the natural logarithm of each element.")),
  UNARY ("Erf", ERF, PV_FLOATS, N_ ("Applies Gauss's error function, of which GELU is made.")),
  UNARY ("Erfc", ERFC, PV_FLOATS, N_ ("Gives 1 − Erf, without losing the digits of a small result.")),
  { "Cast", pv_infer_same, lower_cast, PV_ANY_RUNNABLE,
    .summary = N_ ("Converts each element to the type DstT."), cast_attrs },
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
