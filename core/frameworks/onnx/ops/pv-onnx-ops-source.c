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

static gboolean
infer_filled (const PvOpContext *context, GError **error)
{
  if (!pv_op_context_read_shape (context, 0, &context->out[0].shape, error))
    return FALSE;
  if (find_value (context))
    pv_onnx_work_out (context, read_element, find_value (context));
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
infer_random (const PvOpContext *context, GError **error)
{
  PvTensorInfo spelled = pv_onnx_read_list (context, "shape", 0);
  const PvTensorInfo *in = &spelled;

  return pv_op_context_read_shape (&(PvOpContext){ .node = context->node, .in = &in }, 0,
                                   &context->out[0].shape, error);
}

static gboolean
infer_multinomial (const PvOpContext *context, GError **error)
{
  context->out[0].shape = PV_SHAPE (pv_onnx_get_dim (context, 0, 0),
                                    MAX (pv_node_get_int (context->node, "sample_size", 1), PV_UNKNOWN));
  return TRUE;
}

static gboolean
infer_window (const PvOpContext *context, GError **error)
{
  context->out[0].shape = PV_SHAPE (pv_tensor_info_get_size (context->in[0], 0));
  return TRUE;
}

static gboolean
infer_one_hot (const PvOpContext *context, GError **error)
{
  return pv_infer_one_hot (context, pv_onnx_get_axis (context, -1),
                           pv_onnx_to_size (pv_onnx_get_number (context->in[1], 0)), error);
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
  { .name = "Input", .infer = pv_infer_unknown, .cost = &pv_cost_hold },
  { .name = "Initializer Constant", .infer = infer_constant, .cost = &held_cost },
  { .name = "ConstantOfShape", .infer = infer_filled },
  { .name = "Range", .infer = infer_range },
  { .name = "OneHot", .infer = infer_one_hot },
  { .name = "EyeLike", .infer = pv_infer_same },
  { .name = "RandomNormal RandomUniform", .infer = infer_random, .cost = &pv_cost_intricate },
  { .name = "RandomNormalLike RandomUniformLike Bernoulli",
    .infer = pv_infer_same,
    .cost = &pv_cost_intricate },
  { .name = "Multinomial", .infer = infer_multinomial, .cost = &pv_cost_intricate },
  { .name = "BlackmanWindow HammingWindow HannWindow", .infer = infer_window, .cost = &pv_cost_intricate },
  { 0 },
};
