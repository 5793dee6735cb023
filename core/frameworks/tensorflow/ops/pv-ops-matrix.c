/* Products of matrices. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* The variants of a product. */
enum
{
  SINGLE,
  BATCHED,
  BATCHED_ALIKE, /* without broadcasting */
};

static PvShape
get_batch (const PvShape *shape)
{
  PvShape batch = PV_SHAPE_SCALAR;

  pv_shape_append (&batch, shape, 0, shape->rank - 2);
  return batch;
}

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
  gemm->m = pv_shape_get_dim (&a, gemm->transpose_a ? -1 : -2);
  gemm->k = pv_shape_get_dim (&a, gemm->transpose_a ? -2 : -1);
  gemm->n = pv_shape_get_dim (&b, gemm->transpose_b ? -2 : -1);
  return pv_dim_merge (&gemm->k, pv_shape_get_dim (&b, gemm->transpose_b ? -1 : -2))
         || pv_op_context_fail (context, error, _ ("the inner sizes of %s and %s differ"), PV_SHAPE_TEXT (&a),
                                PV_SHAPE_TEXT (&b));
}

static gboolean
infer_product (const PvOpContext *context, GError **error)
{
  PvShape a = get_batch (&context->in[0]->shape);
  PvShape b = get_batch (&context->in[1]->shape);
  PvShape shape = PV_SHAPE_SCALAR;
  PvGemm gemm;

  if (!describe_product (context, &gemm, error))
    return FALSE;
  if (context->op->variant == BATCHED_ALIKE && !(pv_shape_merge (&a, &b) && pv_shape_merge (&b, &a)))
    return pv_op_context_fail (context, error,
                               _ ("the batches %s and %s differ; BatchMatMulV2 would broadcast them"),
                               PV_SHAPE_TEXT (&a), PV_SHAPE_TEXT (&b));
  if (context->op->variant != SINGLE && !pv_shape_broadcast (&a, &b, &shape))
    return pv_op_context_fail (context, error, _ ("the batches %s and %s cannot be broadcast together"),
                               PV_SHAPE_TEXT (&a), PV_SHAPE_TEXT (&b));

  pv_shape_append (&shape, &(PvShape){ .rank = 2, .dim = { gemm.m, gemm.n } }, 0, 2);
  context->out[0].shape = shape;
  return TRUE;
}

/* Gives @x either one matrix or one for each product, and returns the stride from one to the next. */
static gint64
broadcast_matrices (PvProgram *program, PvOperand *x, const PvShape *result)
{
  PvShape shape = get_batch (result);
  int rank = x->shape.rank;

  if (pv_shape_count_range (&x->shape, 0, rank - 2) == 1)
    return 0;
  pv_shape_append (&shape, &x->shape, rank - 2, rank);
  *x = pv_emit_broadcast (program, x, &shape);
  return pv_shape_count_range (&shape, shape.rank - 2, shape.rank);
}

static gboolean
lower_product (const PvLowering *self, GError **error)
{
  const PvTensorInfo *out = &self->context.out[0];
  PvOperand a = self->in[0];
  PvOperand b = self->in[1];
  PvGemm gemm;

  if (!describe_product (&self->context, &gemm, error))
    return FALSE;
  if (a.dtype != out->dtype || b.dtype != out->dtype)
    return pv_op_context_refuse (&self->context, error,
                                 _ ("Ta, Tb and Tout differ, but Placeviz needs them to be one type"));
  if (gemm.k == 0)
    {
      self->out[0] = pv_emit_filled (self->program, out->dtype, &out->shape, 0);
      return TRUE;
    }

  gemm.batch = pv_shape_count_range (&out->shape, 0, out->shape.rank - 2);
  gemm.stride_a = broadcast_matrices (self->program, &a, &out->shape);
  gemm.stride_b = broadcast_matrices (self->program, &b, &out->shape);

  /* Matrices that lie one below the other and share their partner are one tall matrix. */
  if (gemm.stride_b == 0 && !gemm.transpose_a)
    {
      gemm.m *= gemm.batch;
      gemm.batch = 1;
    }
  self->out[0] = pv_emit_primitive (self->program, (PvPrimitive){ .kind = PV_PRIMITIVE_GEMM, .gemm = gemm },
                                    out->dtype, &out->shape, &a, &b);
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

/* Each letter is an axis, and the dots stand for those that are left. Adds their sizes to @sizes and @dots.
 */
static void
read_subscripts (const char *letters, const PvShape *shape, gint64 *sizes, PvShape *dots)
{
  const char *gap = strstr (letters, "...");
  int n_dots = gap ? (int) strlen ("...") : 0;
  int n_letters = (int) strlen (letters) - n_dots;
  int n_before = gap ? (int) (gap - letters) : n_letters;
  PvShape rest = PV_SHAPE_SCALAR;

  for (int i = 0; i < n_before; i++)
    pv_dim_merge (&sizes[(guchar) letters[i]], pv_shape_get_dim (shape, i));

  /* The letters after the dots count from the last axis. */
  for (int i = n_before; i < n_letters; i++)
    pv_dim_merge (&sizes[(guchar) letters[i + n_dots]], pv_shape_get_dim (shape, i - n_letters));
  if (gap)
    pv_shape_append (&rest, shape, n_before, shape->rank - (n_letters - n_before));
  pv_shape_broadcast (dots, &rest, dots);
}

static gboolean
infer_einsum (const PvOpContext *context, GError **error)
{
  g_auto (GStrv) sides = g_strsplit (pv_node_get_string (context->node, "equation", ""), "->", -1);
  g_auto (GStrv) operands = g_strv_length (sides) == 2 ? g_strsplit (sides[0], ",", -1) : NULL;
  PvShape dots = PV_SHAPE_SCALAR;
  PvShape shape = PV_SHAPE_SCALAR;
  gint64 sizes[G_MAXUINT8 + 1];

  if (!operands || g_strv_length (operands) != context->n_in)
    return TRUE;
  for (guint i = 0; i < G_N_ELEMENTS (sizes); i++)
    sizes[i] = PV_UNKNOWN;
  for (guint i = 0; i < context->n_in; i++)
    read_subscripts (operands[i], &context->in[i]->shape, sizes, &dots);

  for (const char *letter = sides[1]; *letter; letter += g_str_has_prefix (letter, "...") ? 3 : 1)
    if (g_str_has_prefix (letter, "..."))
      pv_shape_append (&shape, &dots, 0, dots.rank);
    else
      pv_shape_insert (&shape, shape.rank, sizes[(guchar) *letter]);
  context->out[0].shape = shape;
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

/* Each element of the output sums over the letters that only the inputs have. */
static void
refine_einsum (const PvOpContext *context, PvWork *work)
{
  const char *equation = pv_node_get_string (context->node, "equation", "");
  const char *result = strstr (equation, "->");
  const PvShape *first = &pv_work_get_input (context, 0)->shape;
  int n_letters = (int) strcspn (equation, ",-");

  work->operations = 2 * pv_tensor_info_guess_count (pv_work_get_output (context));
  for (int i = 0; result && i < n_letters; i++)
    if (equation[i] != '.' && !strchr (result, equation[i]))
      work->operations *= pv_shape_guess_dim (first, memchr (equation, '.', (gsize) i) ? i - n_letters : i);
}

static const PvOpCost product_cost = { .kind = PV_WORK_PRODUCT, .refine = refine_product };
static const PvOpCost einsum_cost = { .kind = PV_WORK_PRODUCT, .refine = refine_einsum };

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

  { .name = "Cross MatrixExponential Cholesky MatrixBandPart MatrixInverse MatrixSetDiag MatrixSetDiagV2 "
            "MatrixSetDiagV3",
    .infer = pv_infer_same },
  { .name = "SparseTensorDenseMatMul", .infer = infer_sparse_product },
  { .name = "Einsum", .infer = infer_einsum, .cost = &einsum_cost },
  { .name = "SparseMatMul _FusedMatMul", .infer = pv_infer_unknown, .cost = &product_cost },
  { 0 },
};
