/* Products of matrices. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

#include "core/ops/pv-einsum.h"

/* The variants of a product. */
enum
{
  SINGLE,
  BATCHED,
  BATCHED_ALIKE, /* without broadcasting */
};

/* Leaves the batch to its callers. */
static gboolean
describe_product (const PvOpContext *context, PvGemm *gemm, GError **error)
{
  PvShape a = context->in[0]->shape;
  PvShape b = context->in[1]->shape;
  gboolean is_single = context->op->variant == SINGLE;

  if (is_single ? !pv_shape_set_rank (&a, 2) || !pv_shape_set_rank (&b, 2)
                : a.rank == 0 || a.rank == 1 || b.rank == 0 || b.rank == 1)
    return pv_op_context_fail (context, error, _ ("both inputs must be matrices, not %s and %s"),
                               PV_SHAPE_TEXT (&a), PV_SHAPE_TEXT (&b));

  gemm->transpose_a = pv_op_context_get_attr (context, is_single ? "transpose_a" : "adj_x")->b;
  gemm->transpose_b = pv_op_context_get_attr (context, is_single ? "transpose_b" : "adj_y")->b;
  return pv_size_product (context, &a, &b, gemm, error);
}

static gboolean
infer_product (const PvOpContext *context, GError **error)
{
  PvShape a = pv_shape_get_batch (&context->in[0]->shape);
  PvShape b = pv_shape_get_batch (&context->in[1]->shape);
  PvGemm gemm;

  if (!describe_product (context, &gemm, error))
    return FALSE;
  if (context->op->variant == BATCHED_ALIKE && !(pv_shape_merge (&a, &b) && pv_shape_merge (&b, &a)))
    return pv_op_context_fail (context, error,
                               _ ("the batches %s and %s differ; BatchMatMulV2 would broadcast them"),
                               PV_SHAPE_TEXT (&a), PV_SHAPE_TEXT (&b));
  if (context->op->variant != SINGLE)
    return pv_infer_product (context, &context->in[0]->shape, &context->in[1]->shape, &gemm, error);

  context->out[0].shape = (PvShape){ .rank = 2, .dim = { gemm.m, gemm.n } };
  return TRUE;
}

static gboolean
lower_product (const PvLowering *self, GError **error)
{
  PvDType dtype = self->context.out[0].dtype;
  PvGemm gemm;

  if (!describe_product (&self->context, &gemm, error))
    return FALSE;
  if (self->in[0].dtype != dtype || self->in[1].dtype != dtype)
    return pv_op_context_refuse (&self->context, error,
                                 _ ("Ta, Tb and Tout differ, but Placeviz needs them to be one type"));
  self->out[0] =
      pv_emit_product (self->program, &self->in[0], gemm.transpose_a, &self->in[1], gemm.transpose_b);
  return TRUE;
}

static gboolean
infer_sparse_product (const PvOpContext *context, GError **error)
{
  context->out[0].shape = (PvShape){
    .rank = 2,
    .dim = { pv_tensor_info_get_size (context->in[2], pv_node_get_bool (context->node, "adjoint_a", FALSE)),
             pv_shape_get_dim (&context->in[3]->shape,
                               !pv_node_get_bool (context->node, "adjoint_b", FALSE)) }
  };
  return TRUE;
}

static void
refine_product (const PvOpContext *context, PvWork *work)
{
  gboolean is_transposed =
      pv_node_get_bool (context->node, "transpose_a", pv_node_get_bool (context->node, "adj_x", FALSE));

  work->operations = 2 * pv_tensor_info_guess_count (pv_work_get_output (context))
                     * pv_shape_guess_dim (&pv_work_get_input (context, 0)->shape, is_transposed ? -2 : -1);
}

static const PvOpCost product_cost = { .kind = PV_WORK_PRODUCT, .refine = refine_product };

static const PvOpAttr einsum_attrs[] = {
  { .name = "equation", .value = PV_STRING_VALUE ("ij,jk->ik"), .is_required = TRUE }, { 0 }
};
static const PvOpAttr single_attrs[] = { PV_FLAG_ATTR ("transpose_a", FALSE),
                                         PV_FLAG_ATTR ("transpose_b", FALSE),
                                         { 0 } };
static const PvOpAttr batched_attrs[] = { PV_FLAG_ATTR ("adj_x", FALSE),
                                          PV_FLAG_ATTR ("adj_y", FALSE),
                                          { 0 } };

const PvOp pv_matrix_ops[] = {
  { .name = "MatMul",
    .infer = infer_product,
    .cost = &product_cost,
    .lower = lower_product,
    .dtypes = PV_NUMBERS,
    .variant = SINGLE,
    .summary = N_ ("Multiplies an m×k matrix by a k×n matrix."),
    .attrs = single_attrs },
  { .name = "BatchMatMulV2",
    .infer = infer_product,
    .cost = &product_cost,
    .lower = lower_product,
    .dtypes = PV_NUMBERS,
    .variant = BATCHED,
    .summary = N_ ("Multiplies the matrices in the last two axes, broadcasting over the others."),
    .attrs = batched_attrs },
  { .name = "BatchMatMulV3",
    .infer = infer_product,
    .cost = &product_cost,
    .lower = lower_product,
    .dtypes = PV_NUMBERS,
    .variant = BATCHED,
    .summary = N_ ("A newer form of BatchMatMulV2."),
    .attrs = batched_attrs },
  { .name = "BatchMatMul",
    .infer = infer_product,
    .cost = &product_cost,
    .lower = lower_product,
    .dtypes = PV_NUMBERS,
    .variant = BATCHED_ALIKE,
    .summary = N_ ("The older form of BatchMatMulV2, which does not broadcast."),
    .attrs = batched_attrs },
  { .name = "Einsum",
    .infer = pv_infer_einsum,
    .cost = &pv_cost_einsum,
    .lower = pv_lower_einsum,
    .dtypes = PV_NUMBERS,
    .summary = N_ ("Multiplies and adds up as an equation in Einstein's notation says."),
    .attrs = einsum_attrs },

  { .name = "Cross MatrixExponential Cholesky MatrixInverse MatrixSetDiag MatrixSetDiagV2 MatrixSetDiagV3",
    .infer = pv_infer_same },
  { .name = "SparseTensorDenseMatMul", .infer = infer_sparse_product },
  { .name = "SparseMatMul _FusedMatMul", .infer = pv_infer_unknown, .cost = &product_cost },
  { 0 },
};
