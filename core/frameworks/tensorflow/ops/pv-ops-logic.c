/* Comparisons, and what is done with their bools. Those are computed as integers. */
#include <math.h>

#include "core/frameworks/tensorflow/ops/pv-tf-families.h"
#include "core/graph/pv-tensor-text.h"

#define COMPARABLE (PV_NUMBERS | PV_STRINGS | PV_DTYPE_BIT (PV_DTYPE_UINT64))

static gboolean
lower_comparison (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_binary (self->program, self->context.op->scalar_op, &self->in[0], &self->in[1]);
  return TRUE;
}

static gboolean
lower_swapped_comparison (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_binary (self->program, self->context.op->scalar_op, &self->in[1], &self->in[0]);
  return TRUE;
}

/* If the node says so, tensors whose shapes do not suit each other are simply unequal. */
static gboolean
differ_in_shape (const PvOpContext *context)
{
  PvShape shape;

  return !pv_node_get_bool (context->node, "incompatible_shape_error", TRUE)
         && !pv_shape_broadcast (&context->in[0]->shape, &context->in[1]->shape, &shape);
}

static gboolean
infer_equality (const PvOpContext *context, GError **error)
{
  return differ_in_shape (context) ? pv_infer_scalars (context, error) : pv_infer_broadcast (context, error);
}

static gboolean
lower_equality (const PvLowering *self, GError **error)
{
  PvScalarOp op = self->context.op->scalar_op;
  PvOperand a = self->in[0];
  PvOperand b = self->in[1];

  /* Equal strings have one number. */
  if (!pv_dtype_is_runnable (a.dtype))
    a.dtype = b.dtype = PV_DTYPE_INT64;
  if (differ_in_shape (&self->context))
    self->out[0] = pv_emit_scalar (self->program, PV_DTYPE_BOOL, op == PV_SCALAR_NOT_EQUAL);
  else
    self->out[0] = pv_emit_binary (self->program, op, &a, &b);
  return TRUE;
}

static gboolean
lower_against_infinity (const PvLowering *self, GError **error)
{
  PvOperand magnitude = pv_emit_unary (self->program, PV_SCALAR_ABS, &self->in[0]);

  self->out[0] = pv_emit_by_scalar (self->program, self->context.op->scalar_op, &magnitude, HUGE_VAL);
  return TRUE;
}

static gboolean
lower_broadcast_select (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_select (self->program, &self->in[0], &self->in[1], &self->in[2]);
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

static gboolean
lower_select (const PvLowering *self, GError **error)
{
  const PvShape *shape = &self->in[1].shape;
  PvOperand condition = self->in[0];

  if (condition.shape.rank == 1 && shape->rank > 1 && condition.shape.dim[0] == shape->dim[0])
    condition = pv_operand_along (&condition, 0, shape->rank);
  else if (!pv_lowering_check_shape_or_scalar (self, 0, "condition", shape, error))
    return FALSE;
  self->out[0] = pv_emit_select (self->program, &condition, &self->in[1], &self->in[2]);
  return TRUE;
}

static gboolean
append_datum (const PvHostCall *call, PvDatum *datum, GString *text, GError **error)
{
  g_autoptr (PvTensor) tensor = NULL;
  g_autofree char *summary = NULL;

  if (!call->read (call, datum, error))
    return FALSE;
  tensor = datum->dtype == PV_DTYPE_STRING ? pv_strings_spell (call->resources->strings, datum->tensor)
                                           : pv_tensor_ref (datum->tensor);
  summary = pv_tensor_to_summary (tensor);
  g_string_append_printf (text, " %s", summary);
  return TRUE;
}

static gboolean
run_assertion (const PvHostCall *call, GError **error)
{
  g_autoptr (GString) data = NULL;
  gint64 holds;

  if (!pv_host_call_read_integer (call, 0, "condition", &holds, error))
    return FALSE;
  if (holds)
    return TRUE;

  data = g_string_new (NULL);
  for (guint i = 1; i < call->context.n_in; i++)
    if (!append_datum (call, call->in[i], data, error))
      return FALSE;
  return pv_host_call_fail (call, error, _ ("the assertion failed:%s"), data->str);
}

static gboolean
run_check (const PvHostCall *call, GError **error)
{
  const char *message = pv_node_get_string (call->context.node, "message", "");

  if (pv_tensor_get_range (call->in[0]->tensor).n_finite < pv_datum_count (call->in[0]))
    return pv_host_call_fail (call, error, _ ("its input holds a NaN or an infinity: %s"), message);
  call->out[0] = pv_datum_ref (call->in[0]);
  return TRUE;
}

const PvOp pv_logic_ops[] = {
  { .name = "Less",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_comparison,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_LESS,
    .summary = N_ ("Says where x is less than y, with broadcasting.") },
  { .name = "LessEqual",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_comparison,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_LESS_EQUAL,
    .summary = N_ ("Says where x is at most y, with broadcasting.") },
  { .name = "Greater",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_swapped_comparison,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_LESS,
    .summary = N_ ("Says where x is greater than y, with broadcasting.") },
  { .name = "GreaterEqual",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_swapped_comparison,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_LESS_EQUAL,
    .summary = N_ ("Says where x is at least y, with broadcasting.") },
  { .name = "Equal",
    .infer = infer_equality,
    .cost = &pv_cost_elementwise,
    .lower = lower_equality,
    .dtypes = COMPARABLE,
    .scalar_op = PV_SCALAR_EQUAL,
    .summary = N_ ("Says where x equals y, with broadcasting.") },
  { .name = "NotEqual",
    .infer = infer_equality,
    .cost = &pv_cost_elementwise,
    .lower = lower_equality,
    .dtypes = COMPARABLE,
    .scalar_op = PV_SCALAR_NOT_EQUAL,
    .summary = N_ ("Says where x differs from y, with broadcasting.") },
  { .name = "LogicalAnd",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_comparison,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MIN,
    .summary = N_ ("Says where both x and y are true.") },
  { .name = "LogicalOr",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_comparison,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_MAX,
    .summary = N_ ("Says where x or y is true.") },
  { .name = "LogicalNot",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_not,
    .dtypes = PV_NUMBERS,
    .summary = N_ ("Says where x is false.") },
  { .name = "IsNan",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_is_nan,
    .dtypes = PV_NUMBERS,
    .summary = N_ ("Says which elements are not a number.") },
  { .name = "IsInf",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_against_infinity,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_EQUAL,
    .summary = N_ ("Says which elements are infinite.") },
  { .name = "IsFinite",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_against_infinity,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_LESS,
    .summary = N_ ("Says which elements are neither infinite nor NaN.") },
  { .name = "SelectV2",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise,
    .lower = lower_broadcast_select,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Takes each element from t where the condition is true, and else from e.") },
  { .name = "Select",
    .infer = infer_select,
    .cost = &pv_cost_elementwise,
    .lower = lower_select,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("The older form of SelectV2, in which a vector picks whole rows.") },
  { .name = "Assert",
    .infer = pv_infer_unknown,
    .run = run_assertion,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Fails the run unless the condition is true."),
    .keeps_books = TRUE },
  { .name = "CheckNumerics",
    .infer = pv_infer_forwarded,
    .run = run_check,
    .dtypes = PV_FLOATS | PV_HALVES,
    .summary = N_ ("Passes its input on, and fails the run on a NaN or an infinity.") },
  { 0 },
};
