/* Arithmetic on each element. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

/* Shapes are worked out in doubles. */
#define ELEMENT double
#define IS_FLOAT 1
#include <tgmath.h>

#include "core/program/pv-scalar-math.h"

/* A quotient of integers is rounded towards zero as it is stored. */
static double
compute (PvScalarOp op, double x, double y)
{
  if (isnan (x) || isnan (y) || (y == 0 && pv_scalar_op_can_fail (op, PV_DTYPE_INT64)))
    return NAN;
  return pv_scalar_compute (op, x, y);
}

static PvScalarOp
get_scalar_op (const PvOpContext *context)
{
  if (context->op->scalar_op == PV_SCALAR_FLOOR_MOD && pv_onnx_has_flag (context, "fmod"))
    return PV_SCALAR_MOD;
  return context->op->scalar_op;
}

static double
apply_unary (const PvOpContext *context, gint64 index, gconstpointer unused)
{
  return compute (context->op->scalar_op, pv_onnx_get_number (context->in[0], index), 0);
}

gboolean
pv_onnx_infer_unary (const PvOpContext *context, GError **error)
{
  context->out[0].shape = context->in[0]->shape;
  pv_onnx_work_out (context, apply_unary, NULL);
  return TRUE;
}

static double
apply_binary (const PvOpContext *context, gint64 index, gconstpointer unused)
{
  double result = pv_onnx_read_broadcast (context, 0, index);

  for (guint i = 1; i < context->n_in; i++)
    result = compute (get_scalar_op (context), result, pv_onnx_read_broadcast (context, i, index));
  return result;
}

gboolean
pv_onnx_infer_binary (const PvOpContext *context, GError **error)
{
  /* Before opset 7, the second input was stretched to the first at an axis of its own. */
  if (pv_onnx_has_flag (context, "broadcast"))
    return pv_infer_same (context, error);

  if (!pv_infer_broadcast (context, error))
    return FALSE;
  pv_onnx_work_out (context, apply_binary, NULL);
  return TRUE;
}

gboolean
pv_onnx_lower_binary (const PvLowering *self, GError **error)
{
  self->out[0] = self->in[0];
  for (guint i = 1; i < self->context.n_in; i++)
    self->out[0] =
        pv_emit_binary (self->program, get_scalar_op (&self->context), &self->out[0], &self->in[i]);
  return TRUE;
}

static gboolean
lower_mean (const PvLowering *self, GError **error)
{
  pv_onnx_lower_binary (self, error);
  self->out[0] = pv_emit_by_scalar (self->program, PV_SCALAR_DIV, &self->out[0], self->context.n_in);
  return TRUE;
}

/* Integers are whole already. */
static gboolean
lower_rounding (const PvLowering *self, GError **error)
{
  return pv_dtype_is_float (self->in[0].dtype) ? pv_lower_unary (self, error)
                                               : pv_lower_identity (self, error);
}

/* The exponent may be of another type. Exporters write squares and cubes so, which need no logarithm. */
static gboolean
lower_power (const PvLowering *self, GError **error)
{
  double known = self->in[1].shape.rank <= self->in[0].shape.rank ? pv_onnx_get_scalar (&self->context, 1)
                                                                  : (double) NAN;
  gboolean needs_floats = pv_dtype_is_float (self->in[1].dtype) && !pv_dtype_is_float (self->in[0].dtype);
  PvOperand base = self->in[0];
  PvOperand exponent;

  if (known == 2 || known == 3)
    {
      self->out[0] = pv_emit_unary (self->program, PV_SCALAR_SQUARE, &base);
      if (known == 3)
        self->out[0] = pv_emit_binary (self->program, PV_SCALAR_MUL, &self->out[0], &base);
      return TRUE;
    }

  if (needs_floats)
    base = pv_emit_cast (self->program, &base, PV_DTYPE_FLOAT64);
  exponent = pv_emit_cast (self->program, &self->in[1], base.dtype);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_POW, &base, &exponent);
  return TRUE;
}

static gboolean
infer_cast (const PvOpContext *context, GError **error)
{
  context->out[0].shape = context->in[0]->shape;
  pv_onnx_keep_elements (context);
  return TRUE;
}

static gboolean
lower_cast (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_cast (self->program, &self->in[0], self->context.out[0].dtype);
  return TRUE;
}

static gboolean
lower_bit_cast (const PvLowering *self, GError **error)
{
  PvDType dtype = self->context.out[0].dtype;

  if (pv_dtype_get_size (dtype) != pv_dtype_get_size (self->in[0].dtype))
    return pv_op_context_fail (&self->context, error, _ ("%s and %s differ in size"),
                               pv_dtype_get_name (self->in[0].dtype), pv_dtype_get_name (dtype));
  self->out[0] = self->in[0];
  self->out[0].dtype = dtype;
  return TRUE;
}

/* A square, as in a layer norm, is one multiplication. */
static void
refine_power (const PvOpContext *context, PvWork *work)
{
  if (pv_onnx_get_number (pv_work_get_input (context, 1), 0) == 2)
    work->operations = pv_tensor_info_guess_count (pv_work_get_output (context));
}

static const PvOpCost power_cost = { .kind = PV_WORK_ELEMENTWISE,
                                     .operations_per_element = 20,
                                     .refine = refine_power };

const PvOp pv_onnx_elementwise_ops[] = {
  { .name = "Cast CastLike",
    .infer = infer_cast,
    .cost = &pv_cost_elementwise,
    .lower = lower_cast,
    .dtypes = PV_ANY_RUNNABLE,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "BitCast",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_bit_cast,
    .dtypes = PV_ANY_RUNNABLE | PV_DTYPE_BIT (PV_DTYPE_UINT64),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Neg",
    .infer = pv_onnx_infer_unary,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_NEG,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Abs",
    .infer = pv_onnx_infer_unary,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_ABS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Sign",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_SIGN,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Floor",
    .infer = pv_onnx_infer_unary,
    .cost = &pv_cost_elementwise,
    .lower = lower_rounding,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_FLOOR,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Ceil",
    .infer = pv_onnx_infer_unary,
    .cost = &pv_cost_elementwise,
    .lower = lower_rounding,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_CEIL,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Round",
    .infer = pv_onnx_infer_unary,
    .cost = &pv_cost_elementwise,
    .lower = lower_rounding,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_RINT,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Sqrt",
    .infer = pv_onnx_infer_unary,
    .cost = &pv_cost_division,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_SQRT,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Reciprocal",
    .infer = pv_onnx_infer_unary,
    .cost = &pv_cost_division,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_RECIPROCAL,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Add Sum",
    .infer = pv_onnx_infer_binary,
    .cost = &pv_cost_elementwise,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_ADD,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Sub",
    .infer = pv_onnx_infer_binary,
    .cost = &pv_cost_elementwise,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_SUB,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Mul",
    .infer = pv_onnx_infer_binary,
    .cost = &pv_cost_elementwise,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MUL,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Div",
    .infer = pv_onnx_infer_binary,
    .cost = &pv_cost_division,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_DIV,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Mod",
    .infer = pv_onnx_infer_binary,
    .cost = &pv_cost_division,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_FLOOR_MOD,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Pow",
    .infer = pv_onnx_infer_binary,
    .cost = &power_cost,
    .lower = lower_power,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_POW,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Min",
    .infer = pv_onnx_infer_binary,
    .cost = &pv_cost_elementwise,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MIN,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Max",
    .infer = pv_onnx_infer_binary,
    .cost = &pv_cost_elementwise,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MAX,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Mean",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_mean,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ADD,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Acos",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ACOS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Acosh",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ACOSH,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Asin",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ASIN,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Asinh",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ASINH,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Atan",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ATAN,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Atanh",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ATANH,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Cos",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_COS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Cosh",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_COSH,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Erf",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_ERF,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Exp",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_EXP,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Log",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_LOG,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Sin",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_SIN,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Sinh",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_SINH,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Tan",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_TAN,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "StringConcat", .infer = pv_infer_broadcast, .cost = &pv_cost_elementwise },
  { .name = "RegexFullMatch ai.onnx.ml.Binarizer ai.onnx.ml.CategoryMapper ai.onnx.ml.Imputer "
            "ai.onnx.ml.LabelEncoder ai.onnx.ml.Scaler",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise },
  { 0 },
};
