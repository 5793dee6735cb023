/* Ops that work element by element. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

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
  PvDType from = self->in[0].dtype;
  PvDType to = self->context.out[0].dtype;
  gboolean narrows =
      pv_dtype_is_real (from) && pv_dtype_is_real (to) && pv_dtype_get_size (to) < pv_dtype_get_size (from);

  /* It means nothing for any other pair of our types. */
  if (narrows && pv_op_context_get_attr (&self->context, "Truncate")->b)
    return pv_op_context_refuse (&self->context, error,
                                 _ ("Truncate is true, but Placeviz only rounds %s to %s"),
                                 pv_dtype_get_name (from), pv_dtype_get_name (to));
  self->out[0] = pv_emit_cast (self->program, &self->in[0], to);
  return TRUE;
}

static gboolean
lower_round (const PvLowering *self, GError **error)
{
  self->out[0] = pv_dtype_is_float (self->in[0].dtype)
                     ? pv_emit_unary (self->program, PV_SCALAR_RINT, &self->in[0])
                     : self->in[0];
  return TRUE;
}

static gboolean
lower_truncated_division (const PvLowering *self, GError **error)
{
  PvOperand quotient = pv_emit_binary (self->program, PV_SCALAR_DIV, &self->in[0], &self->in[1]);
  PvOperand magnitude;
  PvOperand sign;

  self->out[0] = quotient;
  if (!pv_dtype_is_float (quotient.dtype))
    return TRUE;
  magnitude = pv_emit_unary (self->program, PV_SCALAR_ABS, &quotient);
  magnitude = pv_emit_unary (self->program, PV_SCALAR_FLOOR, &magnitude);
  sign = pv_emit_unary (self->program, PV_SCALAR_SIGN, &quotient);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_MUL, &magnitude, &sign);
  return TRUE;
}

/* The row's op on x and y, but 0 wherever y is. */
static gboolean
lower_zero_with_y (const PvLowering *self, GError **error)
{
  PvOperand result = pv_emit_binary (self->program, self->context.op->scalar_op, &self->in[0], &self->in[1]);

  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_IF_NOT_ZERO, &result, &self->in[1]);
  return TRUE;
}

/* The row's op on x and y, or x times its op on y, but 0 wherever x is. */
static gboolean
lower_zero_with_x (const PvLowering *self, GError **error)
{
  PvScalarOp op = self->context.op->scalar_op;
  PvOperand result = self->in[1];

  if (!pv_scalar_op_is_binary (op))
    {
      result = pv_emit_unary (self->program, op, &result);
      op = PV_SCALAR_MUL;
    }
  result = pv_emit_binary (self->program, op, &self->in[0], &result);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_IF_NOT_ZERO, &result, &self->in[0]);
  return TRUE;
}

static gboolean
lower_clip (const PvLowering *self, GError **error)
{
  PvOperand capped;

  if (!pv_lowering_check_shape_or_scalar (self, 1, "clip_value_min", &self->in[0].shape, error)
      || !pv_lowering_check_shape_or_scalar (self, 2, "clip_value_max", &self->in[0].shape, error))
    return FALSE;
  capped = pv_emit_binary (self->program, PV_SCALAR_MIN, &self->in[0], &self->in[2]);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_MAX, &capped, &self->in[1]);
  return TRUE;
}

/* No shift goes beyond the type, which may be narrower than what it is computed in. */
static gboolean
lower_shift (const PvLowering *self, GError **error)
{
  double n_bits = (double) pv_dtype_get_size (self->context.in[0]->dtype) * CHAR_BIT;
  PvOperand distance = pv_emit_by_scalar (self->program, PV_SCALAR_MIN, &self->in[1], n_bits - 1);

  self->out[0] = pv_emit_binary (self->program, self->context.op->scalar_op, &self->in[0], &distance);
  return TRUE;
}

static gboolean
lower_invert (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_by_scalar (self->program, PV_SCALAR_BIT_XOR, &self->in[0], -1);
  return TRUE;
}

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
    .dtypes = PV_NUMBERS | PV_LISTS,
    .scalar_op = PV_SCALAR_ADD,
    .summary = N_ ("Adds up any number of tensors of one shape."),
    .for_lists = &pv_list_sum_op },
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
    .lower = pv_lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_NEG,
    .summary = N_ ("Changes the sign of each element.") },
  { .name = "Abs",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_ABS,
    .summary = N_ ("Drops the sign of each element.") },
  { .name = "Floor",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_FLOOR,
    .summary = N_ ("Rounds each element down.") },
  { .name = "Square",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_SQUARE,
    .summary = N_ ("Multiplies each element by itself.") },
  { .name = "Sqrt",
    .infer = pv_infer_same,
    .cost = &pv_cost_division,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_SQRT,
    .summary = N_ ("Takes the square root of each element.") },
  { .name = "Rsqrt",
    .infer = pv_infer_same,
    .cost = &pv_cost_division,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_RSQRT,
    .summary = N_ ("Divides 1 by the square root of each element.") },
  { .name = "Exp",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_EXP,
    .summary = N_ ("Raises e to the power of each element.") },
  { .name = "Log",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_LOG,
    .summary = N_ ("Takes the natural logarithm of each element.") },
  { .name = "Sin",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_SIN,
    .summary = N_ ("Takes the sine of each element, in radians.") },
  { .name = "Erf",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ERF,
    .summary = N_ ("Applies Gauss's error function, of which GELU is made.") },
  { .name = "Erfc",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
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
  { .name = "Cos",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_COS,
    .summary = N_ ("Takes the cosine of each element, in radians.") },
  { .name = "Tan",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_TAN,
    .summary = N_ ("Takes the tangent of each element, in radians.") },
  { .name = "Asin",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ASIN,
    .summary = N_ ("Gives the angle of which each element is the sine.") },
  { .name = "Acos",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ACOS,
    .summary = N_ ("Gives the angle of which each element is the cosine.") },
  { .name = "Atan",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ATAN,
    .summary = N_ ("Gives the angle of which each element is the tangent.") },
  { .name = "Atan2",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ATAN2,
    .summary = N_ ("Gives the angle of the point (x, y), with broadcasting.") },
  { .name = "Sinh",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_SINH,
    .summary = N_ ("Takes the hyperbolic sine of each element.") },
  { .name = "Cosh",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_COSH,
    .summary = N_ ("Takes the hyperbolic cosine of each element.") },
  { .name = "Asinh",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ASINH,
    .summary = N_ ("Undoes Sinh.") },
  { .name = "Acosh",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ACOSH,
    .summary = N_ ("Undoes Cosh.") },
  { .name = "Atanh",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ATANH,
    .summary = N_ ("Undoes Tanh.") },
  { .name = "Expm1",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_EXPM1,
    .summary = N_ ("Gives exp x − 1, without losing the digits of a small x.") },
  { .name = "Log1p",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_LOG1P,
    .summary = N_ ("Gives log (1 + x), without losing the digits of a small x.") },
  { .name = "Reciprocal",
    .infer = pv_infer_same,
    .cost = &pv_cost_division,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_RECIPROCAL,
    .summary = N_ ("Divides 1 by each element.") },
  { .name = "Inv",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_RECIPROCAL,
    .summary = N_ ("The older form of Reciprocal.") },
  { .name = "Ceil",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_CEIL,
    .summary = N_ ("Rounds each element up.") },
  { .name = "Round",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_round,
    .dtypes = PV_NUMBERS,
    .summary = N_ ("Rounds each element to the nearest whole number, and halves to an even one.") },
  { .name = "Rint",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_RINT,
    .summary = N_ ("The same as Round, for floats alone.") },
  { .name = "Sign",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_SIGN,
    .summary = N_ ("Gives −1, 0 or 1, by the sign of each element.") },
  { .name = "ClipByValue",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_clip,
    .dtypes = PV_NUMBERS,
    .summary = N_ ("Keeps each element between two limits.") },
  { .name = "DivNoNan",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_zero_with_y,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_DIV,
    .summary = N_ ("Divides x by y, but gives 0 where y is 0.") },
  { .name = "MulNoNan",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_zero_with_y,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_MUL,
    .summary = N_ ("Multiplies x by y, but gives 0 where y is 0, whatever x is.") },
  { .name = "Xdivy",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_zero_with_x,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_DIV,
    .summary = N_ ("Divides x by y, but gives 0 where x is 0.") },
  { .name = "Xlogy",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_zero_with_x,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_LOG,
    .summary = N_ ("Gives x · log y, but 0 where x is 0.") },
  { .name = "Xlog1py",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_zero_with_x,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_LOG1P,
    .summary = N_ ("Gives x · log (1 + y), but 0 where x is 0.") },
  { .name = "TruncateDiv",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_truncated_division,
    .dtypes = PV_NUMBERS,
    .summary = N_ ("Divides x by y and rounds towards zero, with broadcasting.") },
  { .name = "TruncateMod",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MOD,
    .summary = N_ ("Gives what TruncateDiv leaves over, with the sign of x.") },
  { .name = "Mod",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MOD,
    .summary = N_ ("The older form of TruncateMod.") },
  { .name = "BitwiseAnd",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_INTEGERS,
    .scalar_op = PV_SCALAR_BIT_AND,
    .summary = N_ ("Keeps the bits that both x and y have.") },
  { .name = "BitwiseOr",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_INTEGERS,
    .scalar_op = PV_SCALAR_BIT_OR,
    .summary = N_ ("Keeps the bits that x or y has.") },
  { .name = "BitwiseXor",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_fold,
    .dtypes = PV_INTEGERS,
    .scalar_op = PV_SCALAR_BIT_XOR,
    .summary = N_ ("Keeps the bits that only one of x and y has.") },
  { .name = "Invert",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_invert,
    .dtypes = PV_INTEGERS,
    .summary = N_ ("Flips each bit.") },
  { .name = "LeftShift",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_shift,
    .dtypes = PV_INTEGERS,
    .scalar_op = PV_SCALAR_SHIFT_LEFT,
    .summary = N_ ("Moves the bits of x up by y places.") },
  { .name = "RightShift",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_shift,
    .dtypes = PV_INTEGERS,
    .scalar_op = PV_SCALAR_SHIFT_RIGHT,
    .summary = N_ ("Moves the bits of x down by y places.") },

  { .name = "BesselI0 BesselI0e BesselI1 BesselI1e PopulationCount Angle Conj Digamma Erfinv Lgamma Ndtri "
            "Dequantize FakeQuantWithMinMaxArgs FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel "
            "QuantizeAndDequantizeV2 QuantizeAndDequantizeV3 QuantizeAndDequantizeV4",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise },
  { .name = "ApproximateEqual Betainc Igamma Igammac NextAfter Polygamma Zeta",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise },
  { .name = "AccumulateNV2", .infer = pv_infer_merged, .cost = &pv_cost_elementwise },
  { 0 },
};
