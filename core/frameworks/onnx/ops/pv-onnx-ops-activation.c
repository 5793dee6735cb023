/* Activations, and the dropout that inference leaves out. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

#define SELU_ALPHA 1.67326319
#define SELU_GAMMA 1.05070102
#define RELU6_LIMIT 6
#define QUICK_GELU_ALPHA 1.702

static PvOperand
apply_sloped (const PvLowering *self, PvScalarOp op, double slope, const PvOperand *x)
{
  return pv_emit_link (self->program, (PvChainLink){ .op = op, .slope = (float) slope }, x);
}

static gboolean
lower_leaky_relu (const PvLowering *self, GError **error)
{
  self->out[0] = apply_sloped (self, PV_SCALAR_LEAKY_RELU, pv_onnx_get_real (&self->context, "alpha", 0.01),
                               &self->in[0]);
  return TRUE;
}

static gboolean
lower_elu (const PvLowering *self, GError **error)
{
  self->out[0] =
      apply_sloped (self, PV_SCALAR_ELU, pv_onnx_get_real (&self->context, "alpha", 1), &self->in[0]);
  return TRUE;
}

static gboolean
lower_celu (const PvLowering *self, GError **error)
{
  double alpha = pv_onnx_get_real (&self->context, "alpha", 1);
  PvOperand x = pv_emit_by_scalar (self->program, PV_SCALAR_DIV, &self->in[0], alpha);

  if (alpha <= 0)
    return pv_op_context_refuse (&self->context, error, _ ("alpha must be positive"));
  x = apply_sloped (self, PV_SCALAR_ELU, 1, &x);
  self->out[0] = pv_emit_by_scalar (self->program, PV_SCALAR_MUL, &x, alpha);
  return TRUE;
}

static gboolean
lower_selu (const PvLowering *self, GError **error)
{
  self->out[0] =
      pv_emit_selu (self->program, &self->in[0], pv_onnx_get_real (&self->context, "alpha", SELU_ALPHA),
                    pv_onnx_get_real (&self->context, "gamma", SELU_GAMMA));
  return TRUE;
}

static gboolean
lower_parametric_relu (const PvLowering *self, GError **error)
{
  PvOperand above;
  PvOperand below;

  if (!pv_lowering_check_broadcast (self, 1, "slope", &self->context.in[0]->shape, error))
    return FALSE;
  above = pv_emit_unary (self->program, PV_SCALAR_RELU, &self->in[0]);
  below = pv_emit_by_scalar (self->program, PV_SCALAR_MIN, &self->in[0], 0);
  below = pv_emit_binary (self->program, PV_SCALAR_MUL, &below, &self->in[1]);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_ADD, &below, &above);
  return TRUE;
}

/* @x where the first input lies @beyond a @limit, and else 0. */
static PvOperand
keep_beyond (const PvLowering *self, const PvOperand *x, const PvOperand *beyond, double limit)
{
  PvOperand is_kept = pv_emit_from_scalar (self->program, PV_SCALAR_LESS, limit, beyond);

  return pv_emit_binary (self->program, PV_SCALAR_IF_NOT_ZERO, x, &is_kept);
}

static gboolean
lower_thresholded_relu (const PvLowering *self, GError **error)
{
  self->out[0] =
      keep_beyond (self, &self->in[0], &self->in[0], pv_onnx_get_real (&self->context, "alpha", 1));
  return TRUE;
}

static gboolean
lower_shrink (const PvLowering *self, GError **error)
{
  PvOperand magnitude = pv_emit_unary (self->program, PV_SCALAR_ABS, &self->in[0]);
  PvOperand shrunk = pv_emit_unary (self->program, PV_SCALAR_SIGN, &self->in[0]);

  shrunk =
      pv_emit_by_scalar (self->program, PV_SCALAR_MUL, &shrunk, pv_onnx_get_real (&self->context, "bias", 0));
  shrunk = pv_emit_binary (self->program, PV_SCALAR_SUB, &self->in[0], &shrunk);
  self->out[0] = keep_beyond (self, &shrunk, &magnitude, pv_onnx_get_real (&self->context, "lambd", 0.5));
  return TRUE;
}

/* Until opset 11 a limit was an attribute. */
static PvOperand
apply_limit (const PvLowering *self, PvScalarOp op, const PvOperand *x, guint input, const char *attr)
{
  const PvOperand *given = pv_lowering_find_input (self, input);
  double older = pv_onnx_get_real (&self->context, attr, NAN);
  PvOperand limit;

  if (!given)
    return isnan (older) ? *x : pv_emit_by_scalar (self->program, op, x, older);
  limit = pv_operand_reshape (given, &PV_SHAPE_SCALAR);
  return pv_emit_binary (self->program, op, x, &limit);
}

static gboolean
lower_clip (const PvLowering *self, GError **error)
{
  const PvOpContext *context = &self->context;
  double low = pv_onnx_get_real (context, "min", pv_onnx_get_scalar (context, 1));
  double high = pv_onnx_get_real (context, "max", pv_onnx_get_scalar (context, 2));
  PvOperand x = self->in[0];

  if (!pv_onnx_check_count (self, 1, "min", 1, error) || !pv_onnx_check_count (self, 2, "max", 1, error))
    return FALSE;

  if (low == 0 && high == RELU6_LIMIT)
    {
      self->out[0] = pv_emit_unary (self->program, PV_SCALAR_RELU6, &x);
      return TRUE;
    }
  x = apply_limit (self, PV_SCALAR_MAX, &x, 1, "min");
  self->out[0] = apply_limit (self, PV_SCALAR_MIN, &x, 2, "max");
  return TRUE;
}

static PvOperand
emit_hard_sigmoid (PvProgram *program, const PvOperand *x, double alpha, double beta)
{
  PvOperand ramp = pv_emit_by_scalar (program, PV_SCALAR_MUL, x, alpha);

  ramp = pv_emit_by_scalar (program, PV_SCALAR_ADD, &ramp, beta);
  ramp = pv_emit_unary (program, PV_SCALAR_RELU, &ramp);
  return pv_emit_by_scalar (program, PV_SCALAR_MIN, &ramp, 1);
}

static gboolean
lower_hard_sigmoid (const PvLowering *self, GError **error)
{
  self->out[0] =
      emit_hard_sigmoid (self->program, &self->in[0], pv_onnx_get_real (&self->context, "alpha", 0.2),
                         pv_onnx_get_real (&self->context, "beta", 0.5));
  return TRUE;
}

static gboolean
lower_hard_swish (const PvLowering *self, GError **error)
{
  PvOperand gate = emit_hard_sigmoid (self->program, &self->in[0], 1.0 / RELU6_LIMIT, 0.5);

  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_MUL, &gate, &self->in[0]);
  return TRUE;
}

static gboolean
lower_mish (const PvLowering *self, GError **error)
{
  PvOperand gate = pv_emit_softplus (self->program, &self->in[0]);

  gate = pv_emit_unary (self->program, PV_SCALAR_TANH, &gate);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_MUL, &gate, &self->in[0]);
  return TRUE;
}

/* The row's fill value is the default of alpha. A second input is multiplied in. */
static gboolean
lower_swish (const PvLowering *self, GError **error)
{
  double alpha = pv_onnx_get_real (&self->context, "alpha", self->context.op->fill_value);
  PvOperand gate = self->in[0];

  if (!pv_lowering_check_broadcast (self, 1, "B", &self->context.in[0]->shape, error))
    return FALSE;

  if (alpha != 1)
    gate = pv_emit_by_scalar (self->program, PV_SCALAR_MUL, &gate, alpha);
  gate = pv_emit_unary (self->program, PV_SCALAR_SIGMOID, &gate);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_MUL, &gate, &self->in[0]);
  if (self->context.n_in > 1)
    self->out[0] = pv_emit_binary (self->program, PV_SCALAR_MUL, &self->out[0], &self->in[1]);
  return TRUE;
}

static gboolean
lower_gelu (const PvLowering *self, GError **error)
{
  static const char *const forms[] = { "none", "tanh", NULL };
  int is_approximate;

  if (!pv_onnx_read_choice (&self->context, "approximate", forms, &is_approximate, error))
    return FALSE;
  self->out[0] =
      pv_emit_unary (self->program, is_approximate ? PV_SCALAR_TANH_GELU : PV_SCALAR_GELU, &self->in[0]);
  return TRUE;
}

static gboolean
lower_after_bias (const PvLowering *self, GError **error)
{
  PvOperand x;

  if (!pv_lowering_check_broadcast (self, 1, "bias", &self->in[0].shape, error))
    return FALSE;
  x = pv_onnx_add_input (self, &self->in[0], 1);
  self->out[0] = pv_emit_unary (self->program, self->context.op->scalar_op, &x);
  return TRUE;
}

/* ONNX does not say which numbers are drawn for it. */
static gboolean
lower_dropout (const PvLowering *self, GError **error)
{
  gboolean is_training = pv_lowering_find_input (self, 2) && pv_onnx_get_scalar (&self->context, 2) != 0;

  if (is_training && pv_onnx_get_scalar (&self->context, 1) != 0)
    return pv_op_context_refuse (&self->context, error, _ ("Placeviz does not run it in training mode"));

  self->out[0] = self->in[0];
  if (self->context.n_out > 1)
    self->out[1] = pv_emit_filled (self->program, PV_DTYPE_BOOL, &self->in[0].shape, TRUE);
  return TRUE;
}

static gboolean
infer_gated (const PvOpContext *context, GError **error)
{
  context->out[0].shape =
      pv_onnx_resize_last (context->in[0]->shape, pv_onnx_divide (pv_onnx_get_dim (context, 0, -1), 2));
  return TRUE;
}

const PvOp pv_onnx_activation_ops[] = {
  { .name = "Relu",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = pv_lower_unary,
    .dtypes = PV_NUMBERS,
    .scalar_op = PV_SCALAR_RELU,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "LeakyRelu",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_leaky_relu,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "PRelu",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_parametric_relu,
    .dtypes = PV_NUMBERS,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "ThresholdedRelu",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_thresholded_relu,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Clip",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_clip,
    .dtypes = PV_NUMBERS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Shrink",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_shrink,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "HardSigmoid",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_hard_sigmoid,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "HardSwish",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise,
    .lower = lower_hard_swish,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Softsign",
    .infer = pv_infer_same,
    .cost = &pv_cost_division,
    .lower = pv_lower_softsign,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Sigmoid",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_SIGMOID,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Tanh",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_unary,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_TANH,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Elu",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_elu,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Celu",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_celu,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Selu",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_selu,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Softplus",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = pv_lower_softplus,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Mish",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_mish,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Swish SwiGLU",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_swish,
    .dtypes = PV_FLOATS,
    .fill_value = 1,
    .layout = PV_LAYOUT_OF_ANY },
  { .name = "com.microsoft.QuickGelu",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_swish,
    .dtypes = PV_FLOATS,
    .fill_value = QUICK_GELU_ALPHA,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "Gelu com.microsoft.Gelu",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_gelu,
    .dtypes = PV_FLOATS,
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "com.microsoft.BiasGelu",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_after_bias,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_GELU },
  { .name = "com.microsoft.FastGelu",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental,
    .lower = lower_after_bias,
    .dtypes = PV_FLOATS,
    .scalar_op = PV_SCALAR_TANH_GELU },
  { .name = "Dropout",
    .infer = pv_infer_like,
    .cost = &pv_cost_none,
    .lower = lower_dropout,
    .dtypes = PV_ANY_RUNNABLE,
    .input = 0,
    .needs = PV_INPUT (1) | PV_INPUT (2),
    .layout = PV_LAYOUT_OF_FIRST },
  { .name = "com.microsoft.BiasAdd", .infer = pv_infer_same, .cost = &pv_cost_elementwise },
  { .name = "com.microsoft.BiasSplitGelu", .infer = infer_gated, .cost = &pv_cost_intricate },
  { 0 },
};
