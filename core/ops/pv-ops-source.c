/* Ops that bring a tensor into the graph, or pass one on. */
#include "core/ops/pv-op.h"

static gboolean
infer_const (const PvCall *call, GError **error)
{
  const PvValue *value = pv_node_get_attr (call->node, "value");

  if (value && value->kind == PV_VALUE_OPAQUE)
    return TRUE;
  if (!value || value->kind != PV_VALUE_TENSOR)
    return pv_call_fail (call, error, _ ("it has no tensor in its attribute 'value'"));
  if (value->tensor->dtype != call->out[0].dtype)
    return pv_call_fail (call, error, _ ("its value is %s, but its dtype is %s"),
                         pv_dtype_get_name (value->tensor->dtype), pv_dtype_get_name (call->out[0].dtype));

  call->out[0].shape = value->tensor->shape;
  return TRUE;
}

static gboolean
lower_const (const PvLowering *self, GError **error)
{
  const PvValue *value = pv_node_get_attr_of_kind (self->call.node, "value", PV_VALUE_TENSOR);

  if (!value)
    return pv_node_fail (self->call.node, error, PV_ERROR_UNSUPPORTED,
                         _ ("its value is not a tensor of a known size and at most %d dimensions"),
                         PV_MAX_RANK);
  self->out[0] = pv_emit_constant (self->program, value->tensor);
  return TRUE;
}

static gboolean
infer_placeholder (const PvCall *call, GError **error)
{
  const PvValue *shape = pv_node_get_attr_of_kind (call->node, "shape", PV_VALUE_SHAPE);

  if (shape)
    call->out[0].shape = *shape->shape;
  return TRUE;
}

static gboolean
lower_placeholder (const PvLowering *self, GError **error)
{
  return pv_node_fail (self->call.node, error, PV_ERROR_RUN, _ ("it must be fed"));
}

static gboolean
lower_identity (const PvLowering *self, GError **error)
{
  self->out[0] = self->in[0];
  return TRUE;
}

static const PvOpAttr placeholder_attrs[] = {
  { .name = "shape", { PV_VALUE_SHAPE, .shape = &(const PvShape){ 2, { 2, 2 } } } }, { 0 }
};

const PvOp pv_source_ops[] = {
  { "Const", infer_const, lower_const, PV_ANY_RUNNABLE,
    .summary = N_ ("Holds a tensor that never changes.") },
  { "Placeholder", infer_placeholder, lower_placeholder, PV_ANY_RUNNABLE,
    .summary = N_ ("Stands for a tensor that each run is fed."), placeholder_attrs },
  { "Identity", pv_infer_same, lower_identity, PV_ANY_RUNNABLE,
    .summary = N_ ("Passes its input on; on another device, that makes a copy.") },
  { 0 },
};
