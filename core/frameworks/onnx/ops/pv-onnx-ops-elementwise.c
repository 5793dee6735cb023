/* Ops that work on each element, or on each row, and keep the shape. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

/* The variants of the ops of one argument that shapes are computed with. */
typedef enum
{
  SAME,
  NEGATE,
  ABSOLUTE,
  NOT,
  FLOOR,
  CEILING,
  ROUND,
  ROOT,
  RECIPROCAL,
} Unary;

/* The variants of those of more. */
typedef enum
{
  ADD,
  SUBTRACT,
  MULTIPLY,
  DIVIDE,
  REMAINDER,
  POWER,
  MINIMUM,
  MAXIMUM,
  EQUAL,
  LESS,
  AT_MOST,
  GREATER,
  AT_LEAST,
  AND,
  OR,
} Binary;

static double
apply_unary (const PvOpContext *context, gint64 index, gconstpointer unused)
{
  double x = pv_onnx_get_number (context->in[0], index);

  if (isnan (x))
    return NAN;
  switch ((Unary) context->op->variant)
    {
    case SAME:
      return x;
    case NEGATE:
      return -x;
    case ABSOLUTE:
      return fabs (x);
    case NOT:
      return x == 0;
    case FLOOR:
      return floor (x);
    case CEILING:
      return ceil (x);
    case ROUND:
      return nearbyint (x);
    case ROOT:
      return sqrt (x);
    case RECIPROCAL:
      return 1 / x;
    }
  g_return_val_if_reached (NAN);
}

static gboolean
infer_unary (const PvOpContext *context, GError **error)
{
  context->out[0].shape = context->in[0]->shape;
  pv_onnx_work_out (context, apply_unary, NULL);
  return TRUE;
}

/* A quotient of integers is rounded towards zero as it is stored. */
static double
combine (const PvOpContext *context, double x, double y)
{
  if (isnan (x) || isnan (y))
    return NAN;
  switch ((Binary) context->op->variant)
    {
    case ADD:
      return x + y;
    case SUBTRACT:
      return x - y;
    case MULTIPLY:
      return x * y;
    case DIVIDE:
      return y != 0 ? x / y : (double) NAN;
    case REMAINDER:
      return pv_node_get_int (context->node, "fmod", 0) ? fmod (x, y) : x - y * floor (x / y);
    case POWER:
      return pow (x, y);
    case MINIMUM:
      return fmin (x, y);
    case MAXIMUM:
      return fmax (x, y);
    case EQUAL:
      return x == y;
    case LESS:
      return x < y;
    case AT_MOST:
      return x <= y;
    case GREATER:
      return x > y;
    case AT_LEAST:
      return x >= y;
    case AND:
      return x != 0 && y != 0;
    case OR:
      return x != 0 || y != 0;
    }
  g_return_val_if_reached (NAN);
}

static double
read_broadcast (const PvOpContext *context, guint input, gint64 index)
{
  const PvTensorInfo *info = context->in[input];

  return pv_onnx_get_number (info, pv_onnx_find_broadcast (&context->out[0].shape, index, &info->shape));
}

static double
apply_binary (const PvOpContext *context, gint64 index, gconstpointer unused)
{
  double result = read_broadcast (context, 0, index);

  for (guint i = 1; i < context->n_in; i++)
    result = combine (context, result, read_broadcast (context, i, index));
  return result;
}

static gboolean
infer_binary (const PvOpContext *context, GError **error)
{
  /* Before opset 7, the second input was stretched to the first at an axis of its own. */
  if (pv_node_get_int (context->node, "broadcast", 0))
    return pv_infer_same (context, error);
  if (!pv_infer_broadcast (context, error))
    return FALSE;
  pv_onnx_work_out (context, apply_binary, NULL);
  return TRUE;
}

static double
choose (const PvOpContext *context, gint64 index, gconstpointer unused)
{
  double condition = read_broadcast (context, 0, index);

  return isnan (condition) ? (double) NAN : read_broadcast (context, condition != 0 ? 1 : 2, index);
}

static gboolean
infer_where (const PvOpContext *context, GError **error)
{
  if (!pv_infer_broadcast (context, error))
    return FALSE;
  pv_onnx_work_out (context, choose, NULL);
  return TRUE;
}

/* Each operand is followed by its scale and its zero point. */
static gboolean
infer_quantised_binary (const PvOpContext *context, GError **error)
{
  const PvTensorInfo *operands[] = { context->in[0], context->in[3] };
  PvOpContext plain = *context;

  plain.in = operands;
  plain.n_in = G_N_ELEMENTS (operands);
  return pv_infer_broadcast (&plain, error);
}

/* The result, and then its scale and its zero point. */
static gboolean
infer_quantised_dynamically (const PvOpContext *context, GError **error)
{
  pv_infer_scalars (context, error);
  return pv_infer_same (context, error);
}

/* The further outputs have one number for each row. */
static gboolean
infer_layer_norm (const PvOpContext *context, GError **error)
{
  PvShape rows = context->in[0]->shape;
  int first;

  if (!pv_op_context_find_axis (context, pv_onnx_get_axis (context, -1), rows.rank, &first, error))
    return FALSE;
  for (int axis = MAX (first, 0); axis < rows.rank; axis++)
    rows.dim[axis] = 1;
  for (guint port = 1; port < context->n_out; port++)
    context->out[port].shape = rows;
  return pv_infer_same (context, error);
}

/* The last output is the sum that is normalised. */
static gboolean
infer_skip_norm (const PvOpContext *context, GError **error)
{
  pv_onnx_set_shape (context, 1, pv_onnx_resize_last (context->in[0]->shape, 1));
  pv_onnx_set_shape (context, 2, pv_onnx_resize_last (context->in[0]->shape, 1));
  pv_onnx_set_shape (context, 3, context->in[0]->shape);
  return pv_infer_same (context, error);
}

static gboolean
infer_batch_norm (const PvOpContext *context, GError **error)
{
  for (guint port = 1; port < context->n_out; port++)
    context->out[port].shape = context->in[1]->shape;
  return pv_infer_same (context, error);
}

static gboolean
infer_gated (const PvOpContext *context, GError **error)
{
  context->out[0].shape =
      pv_onnx_resize_last (context->in[0]->shape, pv_onnx_divide (pv_onnx_get_dim (context, 0, -1), 2));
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
static const PvOpCost norm_cost = { .kind = PV_WORK_OTHER, .operations_per_element = 8, .overwrites = TRUE };

const PvOp pv_onnx_elementwise_ops[] = {
  { .name = "Cast CastLike", .infer = infer_unary, .cost = &pv_cost_elementwise, .variant = SAME },
  { .name = "Neg", .infer = infer_unary, .cost = &pv_cost_elementwise, .variant = NEGATE },
  { .name = "Abs", .infer = infer_unary, .cost = &pv_cost_elementwise, .variant = ABSOLUTE },
  { .name = "Not", .infer = infer_unary, .cost = &pv_cost_elementwise, .variant = NOT },
  { .name = "Floor", .infer = infer_unary, .cost = &pv_cost_elementwise, .variant = FLOOR },
  { .name = "Ceil", .infer = infer_unary, .cost = &pv_cost_elementwise, .variant = CEILING },
  { .name = "Round", .infer = infer_unary, .cost = &pv_cost_elementwise, .variant = ROUND },
  { .name = "Sqrt", .infer = infer_unary, .cost = &pv_cost_division, .variant = ROOT },
  { .name = "Reciprocal", .infer = infer_unary, .cost = &pv_cost_division, .variant = RECIPROCAL },
  { .name = "Add Sum", .infer = infer_binary, .cost = &pv_cost_elementwise, .variant = ADD },
  { .name = "Sub", .infer = infer_binary, .cost = &pv_cost_elementwise, .variant = SUBTRACT },
  { .name = "Mul", .infer = infer_binary, .cost = &pv_cost_elementwise, .variant = MULTIPLY },
  { .name = "Div", .infer = infer_binary, .cost = &pv_cost_division, .variant = DIVIDE },
  { .name = "Mod", .infer = infer_binary, .cost = &pv_cost_division, .variant = REMAINDER },
  { .name = "Pow", .infer = infer_binary, .cost = &power_cost, .variant = POWER },
  { .name = "Min", .infer = infer_binary, .cost = &pv_cost_elementwise, .variant = MINIMUM },
  { .name = "Max", .infer = infer_binary, .cost = &pv_cost_elementwise, .variant = MAXIMUM },
  { .name = "Equal", .infer = infer_binary, .cost = &pv_cost_elementwise, .variant = EQUAL },
  { .name = "Less", .infer = infer_binary, .cost = &pv_cost_elementwise, .variant = LESS },
  { .name = "LessOrEqual", .infer = infer_binary, .cost = &pv_cost_elementwise, .variant = AT_MOST },
  { .name = "Greater", .infer = infer_binary, .cost = &pv_cost_elementwise, .variant = GREATER },
  { .name = "GreaterOrEqual", .infer = infer_binary, .cost = &pv_cost_elementwise, .variant = AT_LEAST },
  { .name = "And", .infer = infer_binary, .cost = &pv_cost_elementwise, .variant = AND },
  { .name = "Or", .infer = infer_binary, .cost = &pv_cost_elementwise, .variant = OR },
  { .name = "Where", .infer = infer_where, .cost = &pv_cost_elementwise },
  { .name = "Xor Mean BitShift BitwiseAnd BitwiseOr BitwiseXor StringConcat",
    .infer = pv_infer_broadcast,
    .cost = &pv_cost_elementwise },
  { .name = "Relu LeakyRelu PRelu ThresholdedRelu Clip Sign Shrink HardSigmoid HardSwish IsInf IsNaN "
            "BitwiseNot BitCast Trilu RegexFullMatch com.microsoft.Trilu com.microsoft.BiasAdd "
            "com.microsoft.QLinearLeakyRelu com.microsoft.QLinearSigmoid ai.onnx.ml.Binarizer "
            "ai.onnx.ml.CategoryMapper ai.onnx.ml.Imputer ai.onnx.ml.LabelEncoder ai.onnx.ml.Scaler",
    .infer = pv_infer_same,
    .cost = &pv_cost_elementwise },
  { .name = "Softsign QuantizeLinear DequantizeLinear com.microsoft.QuantizeLinear "
            "com.microsoft.DequantizeLinear",
    .infer = pv_infer_same,
    .cost = &pv_cost_division },
  { .name = "Acos Acosh Asin Asinh Atan Atanh Celu Cos Cosh Elu Erf Exp Gelu Log Mish Selu Sigmoid Sin "
            "Sinh Softplus Swish Tan Tanh com.microsoft.BiasGelu com.microsoft.FastGelu "
            "com.microsoft.Gelu com.microsoft.QuickGelu",
    .infer = pv_infer_same,
    .cost = &pv_cost_transcendental },
  { .name = "com.microsoft.BiasSplitGelu", .infer = infer_gated, .cost = &pv_cost_intricate },
  { .name = "com.microsoft.QLinearAdd com.microsoft.QLinearMul",
    .infer = infer_quantised_binary,
    .cost = &pv_cost_division },
  { .name = "DynamicQuantizeLinear", .infer = infer_quantised_dynamically, .cost = &norm_cost },
  { .name = "Softmax LogSoftmax com.microsoft.BiasSoftmax com.microsoft.QLinearSoftmax",
    .infer = pv_infer_same,
    .cost = &pv_cost_softmax },
  { .name = "LRN", .infer = pv_infer_same, .cost = &pv_cost_intricate },
  { .name = "BatchNormalization", .infer = infer_batch_norm, .cost = &pv_cost_elementwise },
  { .name = "LayerNormalization SimplifiedLayerNormalization",
    .infer = infer_layer_norm,
    .cost = &norm_cost },
  { .name = "com.microsoft.SkipLayerNormalization com.microsoft.SkipSimplifiedLayerNormalization",
    .infer = infer_skip_norm,
    .cost = &norm_cost },
  { .name = "GroupNormalization InstanceNormalization LpNormalization MeanVarianceNormalization "
            "RMSNormalization RotaryEmbedding com.microsoft.GroupNorm com.microsoft.RotaryEmbedding "
            "ai.onnx.ml.Normalizer",
    .infer = pv_infer_same,
    .cost = &norm_cost },
  { .name = "CumSum CumProd Hardmax ReverseSequence", .infer = pv_infer_same },
  { .name = "Dropout", .infer = pv_infer_like, .cost = &pv_cost_none, .input = 0 },
  { 0 },
};
