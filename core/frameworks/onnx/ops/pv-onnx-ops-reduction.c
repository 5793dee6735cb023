/* Ops that fold axes away, search a tensor, or classify its rows. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

/* The variants of a reduction. Exporters count elements with a product. */
enum
{
  OTHER,
  PRODUCT,
};

static gboolean
keeps_dims (const PvOpContext *context)
{
  return pv_node_get_int (context->node, "keepdims", 1) != 0;
}

static double
multiply_all (const PvOpContext *context, gint64 index, gconstpointer unused)
{
  double product = 1;

  for (gint64 i = 0; i < pv_shape_count (&context->in[0]->shape); i++)
    product *= pv_onnx_get_number (context->in[0], i);
  return product;
}

/* No axes stand for all, unless the node says that they stand for none. */
static gboolean
infer_reduction (const PvOpContext *context, GError **error)
{
  static const gint64 all_axes[PV_MAX_RANK] = { 0, 1, 2, 3, 4, 5, 6, 7 };
  PvTensorInfo axes = pv_onnx_read_list (context, "axes", 1);

  if (axes.shape.dim[0] == 0 && pv_node_get_int (context->node, "noop_with_empty_axes", 0))
    return pv_infer_same (context, error);
  if (axes.shape.dim[0] == 0 && !keeps_dims (context))
    context->out[0].shape = PV_SHAPE_SCALAR;
  if (axes.shape.dim[0] == 0)
    axes = (PvTensorInfo){ .shape = PV_SHAPE (context->in[0]->shape.rank), .values = all_axes };

  if (!pv_infer_reduced (context, &axes, keeps_dims (context), error))
    return FALSE;
  if (context->op->variant == PRODUCT && context->in[0]->values
      && pv_shape_count (&context->out[0].shape) == 1)
    pv_onnx_work_out (context, multiply_all, NULL);
  return TRUE;
}

static gboolean
infer_arg (const PvOpContext *context, GError **error)
{
  gint64 axis = pv_onnx_get_axis (context, 0);
  PvTensorInfo axes = { .shape = PV_SHAPE (1), .values = &axis };

  return pv_infer_reduced (context, &axes, keeps_dims (context), error);
}

static gboolean
infer_top (const PvOpContext *context, GError **error)
{
  const PvTensorInfo *count = pv_op_context_find_input (context, 1);
  PvShape shape = context->in[0]->shape;
  int axis;

  if (!pv_op_context_find_axis (context, pv_onnx_get_axis (context, -1), shape.rank, &axis, error))
    return FALSE;
  if (axis != PV_UNKNOWN)
    shape.dim[axis] = count ? pv_tensor_info_get_size (count, 0) : pv_onnx_get_size (context, "k");
  pv_onnx_set_shape (context, 0, shape);
  pv_onnx_set_shape (context, 1, shape);
  return TRUE;
}

static gboolean
infer_non_zero (const PvOpContext *context, GError **error)
{
  int rank = context->in[0]->shape.rank;

  context->out[0].shape = PV_SHAPE (rank > 0 ? rank : PV_UNKNOWN, PV_UNKNOWN);
  return TRUE;
}

/* Each box that is kept is a batch, a class and an index. */
static gboolean
infer_suppression (const PvOpContext *context, GError **error)
{
  context->out[0].shape = PV_SHAPE (PV_UNKNOWN, 3);
  return TRUE;
}

static gint64
count_rows (const PvOpContext *context)
{
  return context->in[0]->shape.rank == 1 ? 1 : pv_onnx_get_dim (context, 0, 0);
}

static gboolean
infer_classifier (const PvOpContext *context, GError **error)
{
  static const char *const lists[] = { "classlabels_strings", "classlabels_ints", "classlabels_int64s" };
  gint64 n_classes = 0;

  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    n_classes += pv_onnx_node_count_items (context->node, lists[i]);
  pv_onnx_set_shape (context, 0, PV_SHAPE (count_rows (context)));
  pv_onnx_set_shape (context, 1, PV_SHAPE (count_rows (context), n_classes));
  return TRUE;
}

static gboolean
infer_regressor (const PvOpContext *context, GError **error)
{
  gint64 n_targets =
      pv_node_get_int (context->node, "n_targets", pv_node_get_int (context->node, "targets", 1));

  context->out[0].shape = PV_SHAPE (count_rows (context), MAX (n_targets, PV_UNKNOWN));
  return TRUE;
}

const PvOp pv_onnx_reduction_ops[] = {
  { .name = "ReduceL1 ReduceL2 ReduceLogSum ReduceMax ReduceMean ReduceMin ReduceSum ReduceSumSquare",
    .infer = infer_reduction,
    .variant = OTHER },
  { .name = "ReduceLogSumExp", .infer = infer_reduction, .cost = &pv_cost_intricate, .variant = OTHER },
  { .name = "ReduceProd", .infer = infer_reduction, .variant = PRODUCT },
  { .name = "ArgMax ArgMin", .infer = infer_arg },
  { .name = "TopK", .infer = infer_top, .cost = &pv_cost_intricate },
  { .name = "NonZero", .infer = infer_non_zero },
  { .name = "NonMaxSuppression", .infer = infer_suppression, .cost = &pv_cost_intricate },
  { .name = "ai.onnx.ml.LinearClassifier ai.onnx.ml.SVMClassifier ai.onnx.ml.TreeEnsembleClassifier",
    .infer = infer_classifier,
    .cost = &pv_cost_intricate },
  { .name = "ai.onnx.ml.LinearRegressor ai.onnx.ml.SVMRegressor ai.onnx.ml.TreeEnsemble "
            "ai.onnx.ml.TreeEnsembleRegressor",
    .infer = infer_regressor,
    .cost = &pv_cost_intricate },
  { 0 },
};
