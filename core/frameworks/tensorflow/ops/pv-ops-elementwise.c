/* Ops that work element by element. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

static gboolean
lower_unary (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_unary (self->program, self->context.op->scalar_op, &self->in[0]);
  return TRUE;
}

static gboolean
lower_leaky_relu (const PvLowering *self, GError **error)
{
  PvChainLink link = { .op = PV_SCALAR_LEAKY_RELU,
                       .slope = pv_op_context_get_attr (&self->context, "alpha")->f };

  self->out[0] = pv_emit_link (self->program, link, &self->in[0]);
  return TRUE;
}

/* log (1 + x) for x from 0 to 1. The second term gives back what rounding the sum has lost, which is all of a
 * tiny x. */
static PvOperand
emit_log_1_plus (PvProgram *program, const PvOperand *x)
{
  PvOperand sum = pv_emit_by_scalar (program, PV_SCALAR_ADD, x, 1);
  PvOperand kept = pv_emit_by_scalar (program, PV_SCALAR_SUB, &sum, 1);
  PvOperand lost = pv_emit_binary (program, PV_SCALAR_SUB, x, &kept);
  PvOperand correction = pv_emit_binary (program, PV_SCALAR_DIV, &lost, &sum);
  PvOperand logarithm = pv_emit_unary (program, PV_SCALAR_LOG, &sum);

  return pv_emit_binary (program, PV_SCALAR_ADD, &logarithm, &correction);
}

/* As max (x, 0) + log (1 + exp (-|x|)), in which exp cannot overflow. */
static gboolean
lower_softplus (const PvLowering *self, GError **error)
{
  PvOperand magnitude = pv_emit_unary (self->program, PV_SCALAR_ABS, &self->in[0]);
  PvOperand exponent = pv_emit_unary (self->program, PV_SCALAR_NEG, &magnitude);
  PvOperand power = pv_emit_unary (self->program, PV_SCALAR_EXP, &exponent);
  PvOperand curve = emit_log_1_plus (self->program, &power);
  PvOperand ramp = pv_emit_unary (self->program, PV_SCALAR_RELU, &self->in[0]);

  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_ADD, &ramp, &curve);
  return TRUE;
}

/* From left to right, over as many inputs as there are. */
static gboolean
lower_fold (const PvLowering *self, GError **error)
{
  self->out[0] = self->in[0];
  for (guint i = 1; i < self->context.n_in; i++)
    self->out[0] = pv_emit_binary (self->program, self->context.op->scalar_op, &self->out[0], &self->in[i]);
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

/* The condition may be a scalar, or a vector that picks whole rows. */
static gboolean
infer_select (const PvOpContext *context, GError **error)
{
  PvOpContext branches = *context;

  branches.in++;
  branches.n_in--;
  return pv_op_context_merge_inputs (&branches, &context->out[0].shape, error);
}

static const PvOpAttr leaky_relu_attrs[] = { PV_FLOAT_ATTR ("alpha", 0.2f), { 0 } };
static const PvOpAttr cast_attrs[] = { PV_FLAG_ATTR ("Truncate", FALSE), { 0 } };

const PvOp pv_arithmetic_ops[] = {
  { .name = "AddV2",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_ADD,
    .summary = N_ ("Adds two tensors, element by element, with broadcasting.") },
  { .name = "Add",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_ADD,
    .summary = N_ ("The older form of AddV2.") },
  { .name = "AddN",
    .infer = pv_infer_merged,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_ADD,
    .summary = N_ ("Adds up any number of tensors of one shape.") },
  { .name = "Sub",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_SUB,
    .summary = N_ ("Takes y from x, with broadcasting.") },
  { .name = "Mul",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MUL,
    .summary = N_ ("Multiplies two tensors, element by element, with broadcasting.") },
  { .name = "RealDiv",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_division,
    .lower = lower_fold,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_DIV,
    .summary = N_ ("Divides x by y, with broadcasting.") },
  { .name = "Div",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_division,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_DIV,
    .summary = N_ ("Divides x by y, rounding integers towards zero.") },
  { .name = "FloorDiv",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_FLOOR_DIV,
    .summary = N_ ("Divides x by y and rounds down, with broadcasting.") },
  { .name = "FloorMod",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_FLOOR_MOD,
    .summary = N_ ("Gives what FloorDiv leaves over, with the sign of y.") },
  { .name = "Pow",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_transcendental,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_POW,
    .summary = N_ ("Raises x to the power of y, with broadcasting.") },
  { .name = "Maximum",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MAX,
    .summary = N_ ("Keeps the larger of x and y, with broadcasting.") },
  { .name = "Minimum",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MIN,
    .summary = N_ ("Keeps the smaller of x and y, with broadcasting.") },
  { .name = "SquaredDifference",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_SQUARED_DIFFERENCE,
    .summary = N_ ("Gives (x − y)², with broadcasting.") },
  { .name = "Neg",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_NEG,
    .summary = N_ ("Changes the sign of each element.") },
  { .name = "Abs",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_ABS,
    .summary = N_ ("Drops the sign of each element.") },
  { .name = "Floor",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_FLOOR,
    .summary = N_ ("Rounds each element down.") },
  { .name = "Square",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_SQUARE,
    .summary = N_ ("Multiplies each element by itself.") },
  { .name = "Sqrt",
    .infer = pv_infer_same,
    .cost = &pv_cost_division,
    .lower = lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_SQRT,
    .summary = N_ ("Takes the square root of each element.") },
  { .name = "Rsqrt",
    .infer = pv_infer_same,
    .cost = &pv_cost_division,
    .lower = lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_RSQRT,
    .summary = N_ ("Divides 1 by the square root of each element.") },
  { .name = "Exp",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_EXP,
    .summary = N_ ("Raises e to the power of each element.") },
  { .name = "Log",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_LOG,
    .summary = N_ ("Takes the natural logarithm of each element.") },
  { .name = "Sin",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_SIN,
    .summary = N_ ("Takes the sine of each element, in radians.") },
  { .name = "Erf",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ERF,
    .summary = N_ ("Applies Gauss's error function, of which GELU is made.") },
  { .name = "Erfc",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ERFC,
    .summary = N_ ("Gives 1 − Erf, without losing the digits of a small result.") },
  { .name = "Cast",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_cast,
    .dtypes = PV_ANY_RUNNABLE,
    .summary = N_ ("Converts each element to the type DstT."),
    .attrs = cast_attrs },

  { .name = "BesselI0 BesselI0e BesselI1 BesselI1e PopulationCount Acos Acosh Angle Asin Asinh Atan Atanh "
            "Ceil ComplexAbs Conj Cosh Digamma Erfinv Imag Inv Invert IsFinite IsInf IsNan Lgamma "
            "LogicalNot Ndtri Real Rint Round Sign Sinh Tan Bucketize ClipByValue Dequantize "
            "FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel "
            "QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise },
  { .name = "Cos Expm1 Log1p", .infer = pv_infer_same, .cost = &pv_cost_transcendental },
  { .name = "Reciprocal", .infer = pv_infer_same, .cost = &pv_cost_division },
  { .name = "ApproximateEqual Atan2 Betainc BitwiseAnd BitwiseOr BitwiseXor Complex DivNoNan Equal "
            "Greater GreaterEqual Igamma Igammac LeftShift Less LessEqual LogicalAnd LogicalOr Mod "
            "MulNoNan NextAfter NotEqual Polygamma RightShift SelectV2 TruncateDiv TruncateMod Xdivy "
            "Xlog1py Xlogy Zeta",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise },
  { .name = "Select", .infer = infer_select, .cost = &pv_cost_elementwise },
  { .name = "AccumulateNV2", .infer = pv_infer_merged, .cost = &pv_cost_elementwise },
  { 0 },
};

const PvOp pv_activation_ops[] = {
  { .name = "Relu",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_RELU,
    .summary = N_ ("Turns each negative element into zero.") },
  { .name = "Relu6",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_unary,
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
    .lower = lower_softplus,
    .dtypes = PV_FLOATS,
    .summary = N_ ("Gives log (1 + exp x), which is a smooth Relu.") },
  { .name = "Sigmoid",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_SIGMOID,
    .summary = N_ ("Squeezes each element into the range from 0 to 1.") },
  { .name = "Tanh",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_TANH,
    .summary = N_ ("Squeezes each element into the range from −1 to 1.") },

  { .name = "Elu Selu", .infer = pv_infer_same, .cost = &pv_cost_transcendental },
  { .name = "Softsign", .infer = pv_infer_same, .cost = &pv_cost_division },
  { 0 },
};
