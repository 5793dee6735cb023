/* Products of matrices. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

#include "core/ops/pv-einsum.h"

static PvGemm
read_transposes (const PvOpContext *context)
{
  return (PvGemm){
    .transpose_a = pv_node_get_int (context->node, "transA", 0) != 0,
    .transpose_b = pv_node_get_int (context->node, "transB", 0) != 0,
  };
}

/* The row's input is the second factor. A vector counts as a matrix, and its axis is then dropped again. */
gboolean
pv_onnx_infer_product (const PvOpContext *context, GError **error)
{
  PvShape a = context->in[0]->shape;
  PvShape b = context->in[context->op->input]->shape;
  gboolean is_row = a.rank == 1;
  gboolean is_column = b.rank == 1;
  PvGemm gemm = read_transposes (context);
  PvShape *result = &context->out[0].shape;

  if (a.rank == 0 || b.rank == 0)
    return pv_op_context_fail (context, error, _ ("both inputs must be matrices, not %s and %s"),
                               PV_SHAPE_TEXT (&a), PV_SHAPE_TEXT (&b));
  if (pv_node_get_int (context->node, "transBatchA", 0) || pv_node_get_int (context->node, "transBatchB", 0))
    return TRUE;
  if (is_row)
    pv_shape_insert (&a, 0, 1);
  if (is_column)
    pv_shape_insert (&b, 1, 1);
  gemm.transpose_a &= !is_row;
  gemm.transpose_b &= !is_column;

  if (!pv_size_product (context, &a, &b, &gemm, error))
    return FALSE;
  if (!pv_infer_product (context, &a, &b, &gemm, error))
    return FALSE;
  if (is_row && result->rank != PV_UNKNOWN)
    pv_shape_remove (result, result->rank - 2);
  if (is_column && result->rank != PV_UNKNOWN)
    pv_shape_remove (result, result->rank - 1);
  return TRUE;
}

PvOperand
pv_onnx_emit_product (const PvLowering *self, const PvOperand *a, const PvOperand *b)
{
  PvGemm gemm = read_transposes (&self->context);
  PvOperand left = *a;
  PvOperand right = *b;
  PvOperand product;

  if (a->shape.rank == 1)
    pv_shape_insert (&left.shape, 0, 1);
  if (b->shape.rank == 1)
    pv_shape_insert (&right.shape, 1, 1);
  product = pv_emit_product (self->program, &left, gemm.transpose_a && a->shape.rank > 1, &right,
                             gemm.transpose_b && b->shape.rank > 1);
  return pv_operand_reshape (&product, &self->context.out[0].shape);
}

static PvOperand
scale_by_attr (const PvLowering *self, const PvOperand *x, const char *attr)
{
  double factor = pv_onnx_get_real (&self->context, attr, 1);

  return factor == 1 ? *x : pv_emit_by_scalar (self->program, PV_SCALAR_MUL, x, factor);
}

/* alpha A B + beta C, of which most nodes have only some. */
static gboolean
lower_product (const PvLowering *self, GError **error)
{
  PvOperand product = pv_onnx_emit_product (self, &self->in[0], &self->in[1]);
  PvOperand term;

  self->out[0] = scale_by_attr (self, &product, "alpha");
  if (!pv_lowering_find_input (self, 2) || pv_onnx_get_real (&self->context, "beta", 1) == 0)
    return TRUE;

  if (!pv_lowering_check_broadcast (self, 2, "C", &product.shape, error))
    return FALSE;
  term = scale_by_attr (self, &self->in[2], "beta");
  self->out[0] = pv_emit_binary (self->program, PV_SCALAR_ADD, &self->out[0], &term);
  return TRUE;
}

static gboolean
infer_determinant (const PvOpContext *context, GError **error)
{
  if (context->in[0]->shape.rank >= 2)
    context->out[0].shape = pv_shape_get_batch (&context->in[0]->shape);
  return TRUE;
}

static void
refine_product (const PvOpContext *context, PvWork *work)
{
  int inner_axis = read_transposes (context).transpose_a ? -2 : -1;

  work->operations = 2 * pv_tensor_info_guess_count (pv_work_get_output (context))
                     * pv_shape_guess_dim (&pv_work_get_input (context, 0)->shape, inner_axis);
}

const PvOpCost pv_onnx_cost_product = { .kind = PV_WORK_PRODUCT, .refine = refine_product };

const PvOp pv_onnx_matrix_ops[] = {
  { .name = "MatMul Gemm com.microsoft.FusedMatMul com.microsoft.TransposeMatMul",
    .infer = pv_onnx_infer_product,
    .cost = &pv_onnx_cost_product,
    .lower = lower_product,
    .dtypes = PV_NUMBERS,
    .input = 1 },
  { .name = "Einsum",
    .infer = pv_infer_einsum,
    .cost = &pv_cost_einsum,
    .lower = pv_lower_einsum,
    .dtypes = PV_NUMBERS },
  { .name = "com.microsoft.FusedGemm com.microsoft.GemmFastGelu",
    .infer = pv_onnx_infer_product,
    .cost = &pv_onnx_cost_product,
    .input = 1 },
  { .name = "Det", .infer = infer_determinant, .cost = &pv_cost_intricate },
  { 0 },
};
