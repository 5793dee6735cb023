/* Arithmetic, element by element and on matrices. */
#include "core/ops/pv-op.h"

static gboolean
infer_broadcast (const PvCall *call, GError **error)
{
  const PvShape *a = &call->in[0]->shape, *b = &call->in[1]->shape;

  return pv_shape_broadcast (a, b, &call->out[0].shape)
         || pv_call_fail (call, error, _ ("the shapes %s and %s cannot be broadcast together"),
                          PV_SHAPE_TEXT (a), PV_SHAPE_TEXT (b));
}

static gboolean
lower_unary (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_unary (self->program, (PvUnaryOp) self->call.op->code, &self->in[0]);
  return TRUE;
}

static gboolean
lower_binary (const PvLowering *self, GError **error)
{
  self->out[0] = pv_emit_binary (self->program, (PvBinaryOp) self->call.op->code, &self->in[0], &self->in[1]);
  return TRUE;
}

static gboolean
describe_matmul (const PvCall *call, PvGemm *gemm, GError **error)
{
  PvShape a = call->in[0]->shape, b = call->in[1]->shape;

  if (!pv_shape_set_rank (&a, 2) || !pv_shape_set_rank (&b, 2))
    return pv_call_fail (call, error, _ ("both inputs must be matrices, not %s and %s"), PV_SHAPE_TEXT (&a),
                         PV_SHAPE_TEXT (&b));

  gemm->transpose_a = pv_node_get_bool (call->node, "transpose_a", FALSE);
  gemm->transpose_b = pv_node_get_bool (call->node, "transpose_b", FALSE);
  gemm->m = a.dim[gemm->transpose_a];
  gemm->k = a.dim[!gemm->transpose_a];
  gemm->n = b.dim[!gemm->transpose_b];
  return pv_dim_merge (&gemm->k, b.dim[gemm->transpose_b])
         || pv_call_fail (call, error, _ ("the inner sizes of %s and %s differ"), PV_SHAPE_TEXT (&a),
                          PV_SHAPE_TEXT (&b));
}

static gboolean
infer_matmul (const PvCall *call, GError **error)
{
  PvGemm gemm;

  if (!describe_matmul (call, &gemm, error))
    return FALSE;
  call->out[0].shape = (PvShape){ 2, { gemm.m, gemm.n } };
  return TRUE;
}

static gboolean
lower_matmul (const PvLowering *self, GError **error)
{
  PvGemm gemm;

  if (!describe_matmul (&self->call, &gemm, error))
    return FALSE;
  self->out[0] = pv_emit_gemm (self->program, &gemm, &self->in[0], &self->in[1]);
  return TRUE;
}

static const PvOpAttr matmul_attrs[] = {
  { .name = "transpose_a", { .kind = PV_VALUE_BOOL } },
  { .name = "transpose_b", { .kind = PV_VALUE_BOOL } },
  { 0 },
};

const PvOp pv_math_ops[] = {
  { "MatMul", infer_matmul, lower_matmul, PV_NUMBERS,
    .summary = N_ ("Multiplies an m×k matrix by a k×n matrix."), matmul_attrs },
  { "AddV2", infer_broadcast, lower_binary, PV_NUMBERS, PV_BINARY_ADD,
    .summary = N_ ("Adds two tensors, element by element, with broadcasting.") },
  { "Add", infer_broadcast, lower_binary, PV_NUMBERS, PV_BINARY_ADD,
    .summary = N_ ("The older form of AddV2.") },
  { "Mul", infer_broadcast, lower_binary, PV_NUMBERS, PV_BINARY_MUL,
    .summary = N_ ("Multiplies two tensors, element by element, with broadcasting.") },
  { "Relu", pv_infer_same, lower_unary, PV_NUMBERS, PV_UNARY_RELU,
    .summary = N_ ("Turns each negative element into zero.") },
  { 0 },
};
