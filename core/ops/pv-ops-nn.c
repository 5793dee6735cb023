/* The layers of neural networks. */
#include "core/ops/pv-op.h"

static gboolean
find_channel_axis (const PvCall *call, int rank, int *axis, GError **error)
{
  const char *format = pv_node_get_string (call->node, "data_format", "NHWC");

  *axis = g_str_equal (format, "NCHW") ? 1 : rank - 1;
  return g_str_equal (format, "NCHW") || g_str_equal (format, "NHWC")
         || pv_call_fail (call, error, _ ("data_format is '%s', not NHWC or NCHW"), format);
}

static gboolean
infer_bias_add (const PvCall *call, GError **error)
{
  PvShape value = call->in[0]->shape, bias = call->in[1]->shape;
  int axis;

  if (!find_channel_axis (call, value.rank, &axis, error))
    return FALSE;
  if (!pv_shape_set_rank (&bias, 1))
    return pv_call_fail (call, error, _ ("the bias must be a vector, not %s"), PV_SHAPE_TEXT (&bias));
  if (value.rank == PV_UNKNOWN)
    return TRUE;
  if (value.rank < 2)
    return pv_call_fail (call, error, _ ("the input must have 2 dimensions or more, not %s"),
                         PV_SHAPE_TEXT (&value));
  if (!pv_dim_merge (&value.dim[axis], bias.dim[0]))
    return pv_call_fail (call, error, _ ("a bias of shape %s does not suit the channels of %s"),
                         PV_SHAPE_TEXT (&bias), PV_SHAPE_TEXT (&value));

  call->out[0].shape = value;
  return TRUE;
}

static gboolean
lower_bias_add (const PvLowering *self, GError **error)
{
  PvOperand bias = self->in[1];
  int axis;

  if (!find_channel_axis (&self->call, self->in[0].shape.rank, &axis, error))
    return FALSE;
  while (bias.shape.rank < self->in[0].shape.rank - axis)
    bias.shape.dim[bias.shape.rank++] = 1;
  self->out[0] = pv_emit_binary (self->program, PV_BINARY_ADD, &self->in[0], &bias);
  return TRUE;
}

static gboolean
infer_softmax (const PvCall *call, GError **error)
{
  return call->in[0]->shape.rank != 0 ? pv_infer_same (call, error)
                                      : pv_call_fail (call, error, _ ("the input must not be a scalar"));
}

/* Taking away each row's maximum changes no result, and keeps exp from overflowing. */
static gboolean
lower_softmax (const PvLowering *self, GError **error)
{
  int axis = self->in[0].shape.rank - 1;
  PvOperand max = pv_emit_reduce (self->program, PV_BINARY_MAX, &self->in[0], axis);
  PvOperand shifted = pv_emit_binary (self->program, PV_BINARY_SUB, &self->in[0], &max);
  PvOperand powers = pv_emit_unary (self->program, (PvUnary){ .op = PV_UNARY_EXP }, &shifted);
  PvOperand sum = pv_emit_reduce (self->program, PV_BINARY_ADD, &powers, axis);

  self->out[0] = pv_emit_binary (self->program, PV_BINARY_DIV, &powers, &sum);
  return TRUE;
}

static const PvOpAttr bias_add_attrs[] = { { "data_format", PV_STRING_VALUE ("NHWC"), "NHWC NCHW" }, { 0 } };

const PvOp pv_nn_ops[] = {
  { "BiasAdd", infer_bias_add, lower_bias_add, PV_NUMBERS,
    .summary = N_ ("Adds a vector along the axis of channels."), bias_add_attrs },
  { "Softmax", infer_softmax, lower_softmax, PV_FLOATS,
    .summary = N_ ("Turns each row of scores into probabilities that add up to 1.") },
  { 0 },
};
