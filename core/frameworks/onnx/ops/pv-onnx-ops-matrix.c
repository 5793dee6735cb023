/* Products of matrices, and the recurrent layers that are made of them. */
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
static gboolean
infer_product (const PvOpContext *context, GError **error)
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

/* The weights are packed into bytes, so only an attribute has their width. */
static gboolean
infer_packed_product (const PvOpContext *context, GError **error)
{
  context->out[0].shape = pv_onnx_resize_last (context->in[0]->shape, pv_onnx_get_size (context, "N"));
  return TRUE;
}

static gboolean
infer_determinant (const PvOpContext *context, GError **error)
{
  if (context->in[0]->shape.rank >= 2)
    context->out[0].shape = pv_shape_get_batch (&context->in[0]->shape);
  return TRUE;
}

/* The outputs are the state after each element, and then the last states. */
static gboolean
infer_recurrence (const PvOpContext *context, GError **error)
{
  gboolean is_batch_first = pv_node_get_int (context->node, "layout", 0) != 0;
  gint64 length = pv_onnx_get_dim (context, 0, is_batch_first ? 1 : 0);
  gint64 batch = pv_onnx_get_dim (context, 0, is_batch_first ? 0 : 1);
  gint64 n_directions =
      g_str_equal (pv_node_get_string (context->node, "direction", ""), "bidirectional") ? 2 : 1;
  gint64 width = pv_onnx_get_size (context, "hidden_size");

  if (width == PV_UNKNOWN)
    width = pv_onnx_get_dim (context, 2, -1);
  context->out[0].shape = is_batch_first ? PV_SHAPE (batch, length, n_directions, width)
                                         : PV_SHAPE (length, n_directions, batch, width);
  for (guint port = 1; port < context->n_out; port++)
    context->out[port].shape =
        is_batch_first ? PV_SHAPE (batch, n_directions, width) : PV_SHAPE (n_directions, batch, width);
  return TRUE;
}

static void
refine_product (const PvOpContext *context, PvWork *work)
{
  int inner_axis = read_transposes (context).transpose_a ? -2 : -1;

  work->operations = 2 * pv_tensor_info_guess_count (pv_work_get_output (context))
                     * pv_shape_guess_dim (&pv_work_get_input (context, 0)->shape, inner_axis);
}

/* Each element of each sequence meets every weight. */
static void
refine_recurrence (const PvOpContext *context, PvWork *work)
{
  const PvShape *sequences = &pv_work_get_input (context, 0)->shape;
  double n_weights = pv_tensor_info_guess_count (pv_work_get_input (context, 1))
                     + pv_tensor_info_guess_count (pv_work_get_input (context, 2));

  work->operations = 2 * pv_shape_guess_dim (sequences, 0) * pv_shape_guess_dim (sequences, 1) * n_weights;
}

static const PvOpCost product_cost = { .kind = PV_WORK_PRODUCT, .refine = refine_product };
static const PvOpCost recurrence_cost = { .kind = PV_WORK_PRODUCT, .refine = refine_recurrence };

const PvOp pv_onnx_matrix_ops[] = {
  { .name = "MatMul MatMulInteger Gemm com.microsoft.DynamicQuantizeMatMul com.microsoft.FusedGemm "
            "com.microsoft.FusedMatMul com.microsoft.GemmFastGelu com.microsoft.MatMulInteger16 "
            "com.microsoft.MatMulIntegerToFloat com.microsoft.TransposeMatMul",
    .infer = infer_product,
    .cost = &product_cost,
    .input = 1 },
  { .name = "QLinearMatMul com.microsoft.QGemm", .infer = infer_product, .cost = &product_cost, .input = 3 },
  { .name = "com.microsoft.MatMulBnb4 com.microsoft.MatMulNBits",
    .infer = infer_packed_product,
    .cost = &product_cost },
  { .name = "Einsum", .infer = pv_infer_einsum, .cost = &pv_cost_einsum },
  { .name = "Det", .infer = infer_determinant, .cost = &pv_cost_intricate },
  { .name = "GRU LSTM RNN com.microsoft.DynamicQuantizeLSTM",
    .infer = infer_recurrence,
    .cost = &recurrence_cost },
  { 0 },
};
