/* Ops that bring a tensor into the graph, or pass one on. */
#include <math.h>

#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

gboolean
pv_infer_declared (const PvOpContext *context, GError **error)
{
  context->out[0].shape = pv_value_get_shape (pv_node_get_attr (context->node, "shape"), 0);
  return TRUE;
}

static gboolean
infer_const (const PvOpContext *context, GError **error)
{
  const PvValue *value = pv_node_get_attr (context->node, "value");

  if (value && value->kind == PV_VALUE_OPAQUE)
    return TRUE;
  if (!value || value->kind != PV_VALUE_TENSOR)
    return pv_op_context_fail (context, error, _ ("it has no tensor in its attribute 'value'"));
  if (value->tensor->dtype != context->out[0].dtype)
    return pv_op_context_fail (context, error, _ ("its value is %s, but its dtype is %s"),
                               pv_dtype_get_name (value->tensor->dtype),
                               pv_dtype_get_name (context->out[0].dtype));

  pv_tensor_info_set_tensor (&context->out[0], value->tensor, context->arena);
  return TRUE;
}

static gboolean
lower_const (const PvLowering *self, GError **error)
{
  const PvValue *value = pv_node_get_attr_of_kind (self->context.node, "value", PV_VALUE_TENSOR);
  g_autoptr (PvDatum) datum = NULL;

  if (!value)
    return pv_op_context_refuse (&self->context, error,
                                 _ ("its value is not a tensor of a known size and at most %d dimensions"),
                                 PV_MAX_RANK);
  datum = pv_resources_adopt_tensor (self->resources, value->tensor);
  self->out[0] = pv_emit_datum (self->program, datum);
  return TRUE;
}

static gboolean
lower_placeholder (const PvLowering *self, GError **error)
{
  return pv_node_fail (self->context.node, error, PV_ERROR_RUN, _ ("it must be fed"));
}

static gboolean
infer_default (const PvOpContext *context, GError **error)
{
  PvShape given = context->in[0]->shape;

  return pv_infer_declared (context, error)
         && (pv_shape_merge (&given, &context->out[0].shape)
             || pv_op_context_fail (context, error, _ ("its input, of shape %s, does not suit its shape %s"),
                                    PV_SHAPE_TEXT (&given), PV_SHAPE_TEXT (&context->out[0].shape)));
}

static gboolean
infer_fill (const PvOpContext *context, GError **error)
{
  gint64 value;

  return pv_op_context_read_scalar (context, 1, "value", &value, error) && pv_infer_spelled (context, error);
}

static gboolean
lower_fill (const PvLowering *self, GError **error)
{
  PvOperand value = pv_operand_reshape (&self->in[1], &PV_SHAPE_SCALAR);

  self->out[0] = pv_emit_broadcast (self->program, &value, &self->context.out[0].shape);
  return TRUE;
}

static gboolean
lower_like (const PvLowering *self, GError **error)
{
  self->out[0] =
      pv_emit_filled (self->program, self->in[0].dtype, &self->in[0].shape, self->context.op->fill_value);
  return TRUE;
}

/* Only a run knows floats. TensorFlow counts in their own type. */
static gboolean
infer_range_of_reals (const PvOpContext *context, GError **error)
{
  double start = context->in[0]->reals[0];
  double limit = context->in[1]->reals[0];
  double delta = context->in[2]->reals[0];
  double n_steps = context->out[0].dtype == PV_DTYPE_FLOAT64
                       ? (limit - start) / delta
                       : (double) ((float) (limit - start) / (float) delta);

  if (!isfinite (n_steps) || n_steps < 0 || n_steps > G_MAXINT32)
    return pv_op_context_fail (context, error, _ ("steps of %g do not lead from %g to %g"), delta, start,
                               limit);
  context->out[0].shape.dim[0] = (gint64) ceil (n_steps);
  return TRUE;
}

static gboolean
infer_range (const PvOpContext *context, GError **error)
{
  gint64 start, limit, delta;
  guint64 span;

  context->out[0].shape = (PvShape){ .rank = 1, .dim = { PV_UNKNOWN } };
  if (!pv_op_context_read_scalar (context, 0, "start", &start, error)
      || !pv_op_context_read_scalar (context, 1, "limit", &limit, error)
      || !pv_op_context_read_scalar (context, 2, "delta", &delta, error))
    return FALSE;
  if (context->in[0]->reals && context->in[1]->reals && context->in[2]->reals)
    return infer_range_of_reals (context, error);
  if (start == PV_NO_VALUE || limit == PV_NO_VALUE || delta == PV_NO_VALUE)
    return TRUE;
  if (delta == 0 || (start != limit && (limit > start) != (delta > 0)))
    return pv_op_context_fail (context, error, _ ("steps of %lld do not lead from %lld to %lld"),
                               (long long) delta, (long long) start, (long long) limit);

  span = (guint64) MAX (start, limit) - (guint64) MIN (start, limit);
  if (span <= G_MAXINT64)
    context->out[0].shape.dim[0] = span ? (gint64) (span - 1) / ABS (delta) + 1 : 0;
  return TRUE;
}

static gboolean
lower_range (const PvLowering *self, GError **error)
{
  PvOperand start = pv_operand_reshape (&self->in[0], &PV_SHAPE_SCALAR);
  PvOperand delta = pv_operand_reshape (&self->in[2], &PV_SHAPE_SCALAR);
  PvOperand steps = pv_emit_count (self->program, self->context.out[0].shape.dim[0]);

  steps = pv_emit_cast (self->program, &steps, start.dtype);
  steps = pv_emit_binary (self->program, PV_SCALAR_MUL, &steps, &delta);
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_ADD, &steps, &start);
  return TRUE;
}

static gboolean
infer_ensured (const PvOpContext *context, GError **error)
{
  PvShape wanted = pv_value_get_shape (pv_node_get_attr (context->node, "shape"), 0);

  context->out[0] = *context->in[0];
  return pv_shape_merge (&context->out[0].shape, &wanted)
         || pv_op_context_fail (context, error, _ ("its input, of shape %s, does not suit its shape %s"),
                                PV_SHAPE_TEXT (&context->in[0]->shape), PV_SHAPE_TEXT (&wanted));
}

static gboolean
infer_linspace (const PvOpContext *context, GError **error)
{
  context->out[0].shape = (PvShape){ .rank = 1, .dim = { pv_tensor_info_get_size (context->in[2], 0) } };
  return TRUE;
}

static gboolean
infer_multinomial (const PvOpContext *context, GError **error)
{
  context->out[0].shape = (PvShape){ .rank = 2,
                                     .dim = { pv_shape_get_dim (&context->in[0]->shape, 0),
                                              pv_tensor_info_get_size (context->in[1], 0) } };
  return TRUE;
}

static const PvOpAttr placeholder_attrs[] = {
  { .name = "shape", .value = { .kind = PV_VALUE_SHAPE, .shape = &(const PvShape){ 2, { 2, 2 } } } }, { 0 }
};

const PvOp pv_source_ops[] = {
  { .name = "Const",
    .infer = infer_const,
    .cost = &pv_cost_hold,
    .lower = lower_const,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Holds a tensor that never changes.") },
  { .name = "Placeholder",
    .infer = pv_infer_declared,
    .cost = &pv_cost_hold,
    .lower = lower_placeholder,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Stands for a tensor that each run is fed."),
    .attrs = placeholder_attrs },
  { .name = "Identity",
    .infer = pv_infer_forwarded,
    .cost = &pv_cost_none,
    .lower = pv_lower_identity,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Passes its input on; on another device, that makes a copy.") },
  { .name = "Fill",
    .infer = infer_fill,
    .lower = lower_fill,
    .dtypes = PV_ANY_MOVABLE,
    .needs = PV_INPUT (0),
    .summary = N_ ("Makes a tensor of the given shape from one value.") },
  { .name = "ZerosLike",
    .infer = pv_infer_same,
    .lower = lower_like,
    .dtypes = PV_ANY_MOVABLE | PV_LISTS,
    .fill_value = 0,
    .summary = N_ ("Gives zeros in the shape of its input."),
    .for_lists = &pv_list_zeros_op },
  { .name = "OnesLike",
    .infer = pv_infer_same,
    .lower = lower_like,
    .dtypes = PV_ANY_RUNNABLE,
    .fill_value = 1,
    .summary = N_ ("Gives ones in the shape of its input.") },
  { .name = "Range",
    .infer = infer_range,
    .lower = lower_range,
    .dtypes = PV_NUMBERS,
    .needs = PV_INPUT (0) | PV_INPUT (1) | PV_INPUT (2),
    .summary = N_ ("Counts from start up to limit, in steps of delta.") },
  { .name = "PlaceholderWithDefault",
    .infer = infer_default,
    .cost = &pv_cost_none,
    .lower = pv_lower_identity,
    .dtypes = PV_ANY_MOVABLE,
    .summary = N_ ("Passes its input on, unless it is fed."),
    .attrs = placeholder_attrs,
    .shapes_late = TRUE },
  { .name = "StopGradient",
    .infer = pv_infer_forwarded,
    .cost = &pv_cost_none,
    .lower = pv_lower_identity,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Passes its input on, and hides it from gradients.") },
  { .name = "IdentityN",
    .infer = pv_infer_forwarded,
    .cost = &pv_cost_none,
    .lower = pv_lower_identity,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Passes each of its inputs on.") },
  { .name = "NoOp",
    .infer = pv_infer_scalars,
    .cost = &pv_cost_none,
    .lower = pv_lower_identity,
    .summary = N_ ("Does nothing but wait for its control inputs.") },
  { .name = "PreventGradient",
    .infer = pv_infer_forwarded,
    .cost = &pv_cost_none,
    .lower = pv_lower_identity,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Passes its input on, and forbids a gradient.") },
  { .name = "EnsureShape",
    .infer = infer_ensured,
    .cost = &pv_cost_none,
    .lower = pv_lower_identity,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Passes its input on, and fails unless it has the given shape."),
    .attrs = placeholder_attrs },
  { .name = "Snapshot",
    .infer = pv_infer_forwarded,
    .lower = pv_lower_identity,
    .dtypes = PV_ANY_TYPE,
    .summary = N_ ("Passes on its input as it is now.") },

  { .name = "CheckNumericsV2 DebugGradientIdentity DebugIdentity DebugIdentityV2 DeepCopy Print "
            "XlaSharding",
    .infer = pv_infer_forwarded },
  { .name = "GuaranteeConst", .infer = pv_infer_forwarded, .cost = &pv_cost_none },
  { .name = "HostConst", .infer = infer_const, .cost = &pv_cost_hold },
  { .name = "Timestamp", .infer = pv_infer_scalars },
  { .name = "PlaceholderV2", .infer = pv_infer_declared, .cost = &pv_cost_hold },
  { .name = "ImmutableConst FakeParam InfeedDequeue OutfeedDequeue", .infer = pv_infer_declared },
  { .name = "Empty ParameterizedTruncatedNormal StatelessRandomGammaV2 StatelessRandomGammaV3 "
            "StatelessRandomBinomial StatelessRandomPoisson StatelessRandomUniformFullInt "
            "StatelessRandomUniformFullIntV2 StatelessRandomUniformInt",
    .infer = pv_infer_spelled,
    .input = 0 },
  { .name = "StatefulStandardNormalV2 StatefulTruncatedNormal StatefulUniform StatefulUniformFullInt "
            "StatefulUniformInt",
    .infer = pv_infer_spelled,
    .input = 2 },
  { .name = "LinSpace", .infer = infer_linspace },
  { .name = "Multinomial StatelessMultinomial", .infer = infer_multinomial },
  { .name = "_Arg", .infer = pv_infer_unknown, .cost = &pv_cost_hold },
  { 0 },
};
