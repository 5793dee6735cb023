/* Values that come from outside the step, or from a shape alone. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"
#include "core/frameworks/onnx/tables/pv-onnx-types.h"

static double
read_element (const PvOpContext *context, gint64 index, gconstpointer data)
{
  const PvTensor *tensor = data;

  return pv_tensor_get_double (tensor, MIN (index, pv_shape_count (&tensor->shape) - 1));
}

/* NULL unless the node has a value of at least one number. */
static const PvTensor *
find_value (const PvOpContext *context)
{
  const PvValue *value = pv_node_get_attr_of_kind (context->node, PV_ONNX_VALUE_ATTR, PV_VALUE_TENSOR);

  return value && pv_tensor_is_numeric (value->tensor) && pv_shape_count (&value->tensor->shape) > 0
             ? value->tensor
             : NULL;
}

/* One without a value has only what is declared. */
static gboolean
infer_constant (const PvOpContext *context, GError **error)
{
  const PvTensor *tensor = find_value (context);

  if (!tensor)
    return TRUE;
  context->out[0].shape = tensor->shape;
  pv_onnx_work_out (context, read_element, tensor);
  return TRUE;
}

/* Its script has found the value, in the node or among the weights. */
static gboolean
lower_constant (const PvLowering *self, GError **error)
{
  g_autoptr (PvDatum) datum = pv_resources_adopt_tensor (self->resources, self->restored);

  self->out[0] = pv_emit_datum (self->program, datum);
  return TRUE;
}

static gboolean
lower_input (const PvLowering *self, GError **error)
{
  return pv_node_fail (self->context.node, error, PV_ERROR_RUN, _ ("it is not fed"));
}

static gboolean
infer_filled (const PvOpContext *context, GError **error)
{
  if (!pv_op_context_read_shape (context, 0, &context->out[0].shape, error))
    return FALSE;
  if (find_value (context))
    pv_onnx_work_out (context, read_element, find_value (context));
  return TRUE;
}

static gboolean
lower_filled (const PvLowering *self, GError **error)
{
  const PvValue *value = pv_node_get_attr (self->context.node, PV_ONNX_VALUE_ATTR);
  PvOperand element;

  if (value && (value->kind != PV_VALUE_TENSOR || pv_shape_count (&value->tensor->shape) != 1))
    return pv_op_context_fail (&self->context, error, _ ("its value must be one number"));

  element = value ? pv_emit_constant (self->program, value->tensor)
                  : pv_emit_scalar (self->program, PV_DTYPE_FLOAT32, 0);
  element.shape = PV_SHAPE_SCALAR;
  self->out[0] = pv_emit_broadcast (self->program, &element, &self->context.out[0].shape);
  return TRUE;
}

static double
count_up (const PvOpContext *context, gint64 index, gconstpointer unused)
{
  return pv_onnx_get_number (context->in[0], 0) + (double) index * pv_onnx_get_number (context->in[2], 0);
}

static gboolean
infer_range (const PvOpContext *context, GError **error)
{
  double span = pv_onnx_get_number (context->in[1], 0) - pv_onnx_get_number (context->in[0], 0);
  double n_steps = ceil (span / pv_onnx_get_number (context->in[2], 0));

  context->out[0].shape = PV_SHAPE (n_steps < 0 ? 0 : pv_onnx_to_size (n_steps));
  pv_onnx_work_out (context, count_up, NULL);
  return TRUE;
}

static gboolean
lower_range (const PvLowering *self, GError **error)
{
  PvOperand steps = pv_emit_count (self->program, self->context.out[0].shape.dim[0]);

  steps = pv_emit_cast (self->program, &steps, self->in[0].dtype);
  steps = pv_emit_by_scalar (self->program, PV_SCALAR_MUL, &steps, pv_lowering_get_real (self, 2, 0));
  self->out[0] = pv_emit_by_scalar (self->program, PV_SCALAR_ADD, &steps, pv_lowering_get_real (self, 0, 0));
  return TRUE;
}

static gboolean
lower_eye (const PvLowering *self, GError **error)
{
  gint64 diagonal = pv_node_get_int (self->context.node, "k", 0);
  PvOperand ones = pv_emit_filled (self->program, self->context.out[0].dtype, &self->in[0].shape, 1);

  if (!pv_lowering_check_least_rank (self, 2, error))
    return FALSE;
  self->out[0] = pv_emit_band (self->program, &ones, diagonal, diagonal);
  return TRUE;
}

static gboolean
infer_random (const PvOpContext *context, GError **error)
{
  PvTensorInfo spelled = pv_onnx_read_list (context, "shape", 0);
  const PvTensorInfo *in = &spelled;

  return pv_op_context_read_shape (&(PvOpContext){ .node = context->node, .in = &in }, 0,
                                   &context->out[0].shape, error);
}

/* ONNX does not say which numbers are drawn, so they are not those of ONNX Runtime. The row's variant is a
 * PvDistribution. */
static gboolean
lower_random (const PvLowering *self, GError **error)
{
  const PvOpContext *context = &self->context;
  PvDistribution distribution = (PvDistribution) context->op->variant;
  gboolean is_uniform = distribution == PV_DISTRIBUTION_UNIFORM;
  double seed = pv_onnx_get_real (context, "seed", NAN);
  double origin = pv_onnx_get_real (context, is_uniform ? "low" : "mean", 0);
  double spread =
      is_uniform ? pv_onnx_get_real (context, "high", 1) - origin : pv_onnx_get_real (context, "scale", 1);
  PvOperand x;

  if (!pv_dtype_is_real (context->out[0].dtype))
    return pv_op_context_refuse (context, error, _ ("it cannot draw %s"),
                                 pv_dtype_get_name (context->out[0].dtype));

  x = pv_lowering_advance_randomness (self, isnan (seed) ? 0 : g_double_hash (&seed), !isnan (seed),
                                      pv_shape_count (&context->out[0].shape));
  x = pv_emit_random (self->program, distribution, context->out[0].dtype, &context->out[0].shape, &x);
  x = pv_emit_by_scalar (self->program, PV_SCALAR_MUL, &x, spread);
  self->out[0] = pv_emit_by_scalar (self->program, PV_SCALAR_ADD, &x, origin);
  return TRUE;
}

static gboolean
infer_multinomial (const PvOpContext *context, GError **error)
{
  context->out[0].shape = PV_SHAPE (pv_onnx_get_dim (context, 0, 0),
                                    MAX (pv_node_get_int (context->node, "sample_size", 1), PV_UNKNOWN));
  return TRUE;
}

static gboolean
infer_one_hot (const PvOpContext *context, GError **error)
{
  return pv_infer_one_hot (context, pv_onnx_get_axis (context, -1),
                           pv_onnx_to_size (pv_onnx_get_number (context->in[1], 0)), error);
}

/* The third input has the value for off, and then that for on. */
static gboolean
lower_one_hot (const PvLowering *self, GError **error)
{
  const PvShape *shape = &self->context.out[0].shape;
  PvOperand values = pv_operand_reshape (&self->in[2], &PV_SHAPE (2));
  PvOperand is_hot, on, off;
  int axis;

  if (!pv_onnx_check_count (self, 2, "values", 2, error)
      || !pv_op_context_find_axis (&self->context, pv_onnx_get_axis (&self->context, -1), shape->rank, &axis,
                                   error))
    return FALSE;

  off = pv_emit_slices (self->program, &values, 0, 0, 1);
  on = pv_emit_slices (self->program, &values, 0, 1, 1);
  is_hot = pv_emit_from_end (self->program, &self->in[0], shape->dim[axis]);
  is_hot = pv_emit_one_hot (self->program, &is_hot, axis, shape->dim[axis]);
  self->out[0] = pv_emit_select (self->program, &is_hot, &on, &off);
  return TRUE;
}

/* Elements of fewer than eight bits share their bytes. */
static void
refine_held (const PvOpContext *context, PvWork *work)
{
  guint bits = pv_onnx_type_get_bits (pv_onnx_node_get_declared_type (context->node, 0));

  if (bits > 0)
    work->memory = pv_tensor_info_guess_count (pv_work_get_output (context)) * bits / CHAR_BIT;
}

static const PvOpCost held_cost = { .kind = PV_WORK_HOLD, .refine = refine_held };

const PvOp pv_onnx_source_ops[] = {
  { .name = "Input",
    .infer = pv_infer_unknown,
    .cost = &pv_cost_hold,
    .lower = lower_input,
    .dtypes = PV_ANY_MOVABLE,
    .shapes_late = TRUE },
  { .name = "Initializer Constant",
    .infer = infer_constant,
    .cost = &held_cost,
    .lower = lower_constant,
    .dtypes = PV_ANY_MOVABLE,
    .shapes_late = TRUE,
    .has_state = TRUE },
  { .name = "ConstantOfShape",
    .infer = infer_filled,
    .lower = lower_filled,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (0) },
  { .name = "Range",
    .infer = infer_range,
    .lower = lower_range,
    .dtypes = PV_NUMBERS,
    .needs = PV_INPUT (0) | PV_INPUT (1) | PV_INPUT (2) },
  { .name = "OneHot",
    .infer = infer_one_hot,
    .lower = lower_one_hot,
    .dtypes = PV_ANY_RUNNABLE,
    .needs = PV_INPUT (1) },
  { .name = "EyeLike", .infer = pv_infer_same, .lower = lower_eye, .dtypes = PV_ANY_RUNNABLE },
  { .name = "RandomNormal",
    .infer = infer_random,
    .cost = &pv_cost_intricate,
    .lower = lower_random,
    .dtypes = PV_ANY_RUNNABLE,
    .variant = PV_DISTRIBUTION_NORMAL,
    .has_state = TRUE },
  { .name = "RandomUniform",
    .infer = infer_random,
    .cost = &pv_cost_intricate,
    .lower = lower_random,
    .dtypes = PV_ANY_RUNNABLE,
    .variant = PV_DISTRIBUTION_UNIFORM,
    .has_state = TRUE },
  { .name = "RandomNormalLike",
    .infer = pv_infer_same,
    .cost = &pv_cost_intricate,
    .lower = lower_random,
    .dtypes = PV_ANY_RUNNABLE,
    .variant = PV_DISTRIBUTION_NORMAL,
    .has_state = TRUE },
  { .name = "RandomUniformLike",
    .infer = pv_infer_same,
    .cost = &pv_cost_intricate,
    .lower = lower_random,
    .dtypes = PV_ANY_RUNNABLE,
    .variant = PV_DISTRIBUTION_UNIFORM,
    .has_state = TRUE },
  { .name = "Bernoulli", .infer = pv_infer_same, .cost = &pv_cost_intricate },
  { .name = "Multinomial", .infer = infer_multinomial, .cost = &pv_cost_intricate },
  { 0 },
};
