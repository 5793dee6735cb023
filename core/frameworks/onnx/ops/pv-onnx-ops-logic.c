/* Comparisons, and ops on truth values and on bits. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

/* x > y is y < x. */
static gboolean
infer_swapped (const PvOpContext *context, GError **error)
{
  const PvTensorInfo *swapped[] = { context->in[1], context->in[0] };
  PvOpContext mirrored = *context;

  if (pv_onnx_has_flag (context, "broadcast"))
    return pv_infer_same (context, error);
  mirrored.in = swapped;
  return pv_onnx_infer_binary (&mirrored, error);
}

static gboolean
lower_swapped (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_binary (self->program, self->context.op->scalar_op, &self->in[1], &self->in[0]);
  return TRUE;
}

/* Equal strings have one number. */
static gboolean
lower_equal (const PvLowering *self, GError **error)
{
  PvOperand a = self->in[0];
  PvOperand b = self->in[1];

  a.dtype = pv_dtype_get_carrier (a.dtype);
  b.dtype = a.dtype;
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_EQUAL, &a, &b);
  return TRUE;
}

/* Nothing equals a NaN. */
static gboolean
lower_is_infinite (const PvLowering *self, GError **error)
{
  double high = pv_node_get_int (self->context.node, "detect_positive", 1) ? HUGE_VAL : (double) NAN;
  double low = pv_node_get_int (self->context.node, "detect_negative", 1) ? -HUGE_VAL : (double) NAN;
  PvOperand is_high = pv_emit_by_scalar (self->program, PV_SCALAR_EQUAL, &self->in[0], high);
  PvOperand is_low = pv_emit_by_scalar (self->program, PV_SCALAR_EQUAL, &self->in[0], low);

  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_ADD, &is_low, &is_high);
  return TRUE;
}

static double
choose (const PvOpContext *context, gint64 index, gconstpointer unused)
{
  double condition = pv_onnx_read_broadcast (context, 0, index);

  if (isnan (condition))
    return NAN;
  return pv_onnx_read_broadcast (context, condition != 0 ? 1 : 2, index);
}

static gboolean
infer_where (const PvOpContext *context, GError **error)
{
  if (!pv_infer_broadcast (context, error))
    return FALSE;
  pv_onnx_work_out (context, choose, NULL);
  return TRUE;
}

static gboolean
lower_where (const PvLowering *self, GError **error)
{
  if (self->in[0].dtype != PV_DTYPE_BOOL)
    return pv_op_context_fail (&self->context, error, _ ("its condition must be bool"));
  self->out[0] = pv_emit_select (self->program, &self->in[0], &self->in[1], &self->in[2]);
  return TRUE;
}

static gboolean
lower_invert (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_by_scalar (self->program, PV_SCALAR_BIT_XOR, &self->in[0], -1);
  return TRUE;
}

/* A count that is negative, or too large for the type, shifts every bit out. */
static gboolean
lower_shift (const PvLowering *self, GError **error)
{
  static const char *const directions[] = { "LEFT", "RIGHT", NULL };
  PvProgram *program = self->program;
  double n_bits = (double) (CHAR_BIT * pv_dtype_get_size (self->in[0].dtype));
  PvOperand counts = pv_emit_by_scalar (program, PV_SCALAR_MIN, &self->in[1], n_bits - 1);
  PvOperand emptied = pv_emit_scalar (program, self->in[0].dtype, 0);
  PvOperand is_in_range;
  int goes_right;

  if (!pv_onnx_read_choice (&self->context, "direction", directions, &goes_right, error))
    return FALSE;

  counts = pv_emit_unary (program, PV_SCALAR_RELU, &counts);
  is_in_range = pv_emit_comparison (program, PV_SCALAR_EQUAL, &counts, &self->in[1]);
  if (goes_right)
    emptied = pv_emit_by_scalar (program, PV_SCALAR_SHIFT_RIGHT, &self->in[0], n_bits - 1);
  self->out[0] = pv_emit_binary (program, goes_right ? PV_SCALAR_SHIFT_RIGHT : PV_SCALAR_SHIFT_LEFT,
                                 &self->in[0], &counts);
  self->out[0] = pv_emit_select (program, &is_in_range, &self->out[0], &emptied);
  return TRUE;
}

const PvOp pv_onnx_logic_ops[] = {
  { .name = "Equal",
    .infer = pv_onnx_infer_binary,
    .cost = &pv_cost_elementwise,
    .lower = lower_equal,
    .dtypes = PV_NUMBERS | PV_STRINGS,
    .scalar_op = PV_SCALAR_EQUAL,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Less",
    .infer = pv_onnx_infer_binary,
    .cost = &pv_cost_elementwise,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_LESS,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "LessOrEqual",
    .infer = pv_onnx_infer_binary,
    .cost = &pv_cost_elementwise,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_LESS_EQUAL,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Greater",
    .infer = infer_swapped,
    .cost = &pv_cost_elementwise,
    .lower = lower_swapped,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_LESS,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "GreaterOrEqual",
    .infer = infer_swapped,
    .cost = &pv_cost_elementwise,
    .lower = lower_swapped,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_LESS_EQUAL,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Not",
    .infer = pv_onnx_infer_unary,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_not,
    .dtypes = PV_INTEGERS,
    .scalar_op = PV_SCALAR_EQUAL,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "And",
    .infer = pv_onnx_infer_binary,
    .cost = &pv_cost_elementwise,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_INTEGERS,
    .scalar_op = PV_SCALAR_MUL,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Or",
    .infer = pv_onnx_infer_binary,
    .cost = &pv_cost_elementwise,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_INTEGERS,
    .scalar_op = PV_SCALAR_MAX,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "Xor",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_INTEGERS,
    .scalar_op = PV_SCALAR_NOT_EQUAL,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "IsNaN",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_is_nan,
    .dtypes = PV_NUMBERS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "IsInf",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_is_infinite,
    .dtypes = PV_NUMBERS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Where",
    .infer = infer_where,
    .cost = &pv_cost_elementwise,
    .lower = lower_where,
    .dtypes = PV_ANY_MOVABLE,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "BitwiseAnd",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_INTEGERS,
    .scalar_op = PV_SCALAR_BIT_AND,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "BitwiseOr",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_INTEGERS,
    .scalar_op = PV_SCALAR_BIT_OR,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "BitwiseXor",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = pv_onnx_lower_binary,
    .dtypes = PV_INTEGERS,
    .scalar_op = PV_SCALAR_BIT_XOR,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "BitwiseNot",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_invert,
    .dtypes = PV_INTEGERS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "BitShift",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_shift,
    .dtypes = PV_INTEGERS,
    .layout = PV_LAYOUT_OF_ANY },
  { 0 },
};
