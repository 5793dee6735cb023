/* Ops on sparse and ragged tensors, in which text models keep their words. The number of
 * words depends on the data, but the shape of the batch that they are padded into mostly does not. */
#include "core/frameworks/tensorflow/ops/pv-tf-families.h"

/* Its last output spells the shape of the words: one row for each string. */
static gboolean
infer_words (const PvOpContext *context, GError **error)
{
  PvShape words = { .rank = 2, .dim = { pv_shape_count (&context->in[0]->shape), PV_UNKNOWN } };

  context->out[0].shape = (PvShape){ .rank = 2, .dim = { PV_UNKNOWN, 2 } };
  context->out[1].shape = (PvShape){ .rank = 1, .dim = { PV_UNKNOWN } };
  pv_tensor_info_spell (&context->out[2], &words, context->arena);
  return TRUE;
}

/* PV_UNKNOWN unless the first of its partitions tells. */
static gint64
count_rows (const PvOpContext *context)
{
  const PvValue *kinds = pv_node_get_attr_of_kind (context->node, "row_partition_types", PV_VALUE_LIST);
  const PvTensorInfo *first = context->n_in > 3 ? context->in[3] : NULL;

  if (!first || !kinds || kinds->length == 0 || kinds->items[0].kind != PV_VALUE_STRING)
    return PV_UNKNOWN;
  if (g_str_equal (kinds->items[0].s, "FIRST_DIM_SIZE"))
    return pv_tensor_info_get_size (first, 0);
  if (g_str_equal (kinds->items[0].s, "ROW_SPLITS") && pv_shape_count (&first->shape) > 0)
    return pv_shape_count (&first->shape) - 1;
  return PV_UNKNOWN;
}

/* In the shape that it is asked for, -1 stands for as much as it takes. */
static gboolean
infer_padded (const PvOpContext *context, GError **error)
{
  const PvTensorInfo *wanted = context->in[0];
  const PvShape *values = &context->in[1]->shape;
  PvShape *shape = &context->out[0].shape;

  if (wanted->shape.rank != 1 || wanted->shape.dim[0] < 1 || wanted->shape.dim[0] > PV_MAX_RANK)
    return TRUE;

  shape->rank = (int) wanted->shape.dim[0];
  for (int axis = 0; axis < shape->rank; axis++)
    shape->dim[axis] = pv_tensor_info_get_size (wanted, axis);
  if (pv_tensor_info_get_value (wanted, 0) == -1)
    shape->dim[0] = count_rows (context);
  for (int from_end = 1; from_end < MIN (values->rank, shape->rank); from_end++)
    if (pv_tensor_info_get_value (wanted, shape->rank - from_end) == -1)
      shape->dim[shape->rank - from_end] = values->dim[values->rank - from_end];
  return TRUE;
}

static gboolean
infer_bins (const PvOpContext *context, GError **error)
{
  if (context->in[0]->shape.rank == PV_UNKNOWN)
    return TRUE;
  context->out[0].shape = (PvShape){ .rank = 1, .dim = { pv_tensor_info_get_size (context->in[1], 0) } };
  if (context->in[0]->shape.rank == 2)
    pv_shape_insert (&context->out[0].shape, 0, context->in[0]->shape.dim[0]);
  return TRUE;
}

/* It counts by rows if its sparse input is a matrix. */
static gboolean
infer_sparse_bins (const PvOpContext *context, GError **error)
{
  const PvTensorInfo *dense_shape = context->in[2];

  if (pv_shape_count (&dense_shape->shape) == PV_UNKNOWN)
    return TRUE;
  context->out[0].shape = (PvShape){ .rank = 1, .dim = { pv_tensor_info_get_size (context->in[3], 0) } };
  if (pv_shape_count (&dense_shape->shape) == 2)
    pv_shape_insert (&context->out[0].shape, 0, pv_tensor_info_get_size (dense_shape, 0));
  return TRUE;
}

static gboolean
infer_filled_rows (const PvOpContext *context, GError **error)
{
  context->out[0].shape =
      (PvShape){ .rank = 2, .dim = { PV_UNKNOWN, pv_shape_count (&context->in[2]->shape) } };
  context->out[1].shape = (PvShape){ .rank = 1, .dim = { PV_UNKNOWN } };
  context->out[2].shape = (PvShape){ .rank = 1, .dim = { pv_tensor_info_get_size (context->in[2], 0) } };
  context->out[3].shape = context->in[1]->shape;
  return TRUE;
}

/* There is one row of n-grams for each row of words. */
static gboolean
infer_n_grams (const PvOpContext *context, GError **error)
{
  context->out[0].shape = (PvShape){ .rank = 1, .dim = { PV_UNKNOWN } };
  context->out[1].shape = context->in[1]->shape;
  return TRUE;
}

const PvOp pv_sparse_ops[] = {
  { .name = "StringSplit StringSplitV2", .infer = infer_words },
  { .name = "StringNGrams", .infer = infer_n_grams },
  { .name = "RaggedTensorToTensor", .infer = infer_padded },
  { .name = "DenseBincount", .infer = infer_bins },
  { .name = "SparseBincount", .infer = infer_sparse_bins },
  { .name = "SparseFillEmptyRows", .infer = infer_filled_rows },
  { .name = "SparseToDense", .infer = pv_infer_spelled, .input = 1 },
  { 0 },
};
