/* Products of matrices. */
#include "core/ops/pv-op.h"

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

const PvOp pv_matrix_ops[] = {
  { "MatMul", infer_matmul, lower_matmul, PV_NUMBERS,
    .summary = N_ ("Multiplies an m×k matrix by a k×n matrix."), matmul_attrs },
  { 0 },
};
