/* Attention as one op, as newer opsets and ONNX Runtime's optimiser for transformers write it. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

/* The caches of keys and of values follow the result among the outputs. */
#define PRESENT_KEY 1
#define PRESENT_VALUE 2

/* A cache is [batch, heads, sequence, size of a head]. */
#define CACHE_RANK 4
#define SEQUENCE_AXIS 2

/* The number of positions in an input that is [batch, sequence, width], or is laid out as a cache. */
static gint64
count_positions (const PvOpContext *context, guint input)
{
  const PvTensorInfo *info = pv_op_context_find_input (context, input);

  return pv_onnx_get_dim (context, input, info && info->shape.rank == CACHE_RANK ? SEQUENCE_AXIS : 1);
}

/* The row's input is the past keys, which the past values follow. */
static void
extend_caches (const PvOpContext *context)
{
  gint64 n_new = count_positions (context, pv_op_context_find_input (context, 1) ? 1 : 0);

  for (guint port = PRESENT_KEY; port <= PRESENT_VALUE; port++)
    {
      const PvTensorInfo *past = pv_op_context_find_input (context, context->op->input + port - PRESENT_KEY);
      PvShape cache = past ? past->shape : PV_SHAPE_UNKNOWN;

      if (cache.rank != CACHE_RANK)
        continue;
      cache.dim[SEQUENCE_AXIS] = pv_dim_add (cache.dim[SEQUENCE_AXIS], n_new);
      pv_onnx_set_shape (context, port, cache);
    }
}

static gboolean
infer_attention (const PvOpContext *context, GError **error)
{
  const PvShape *queries = &context->in[0]->shape;
  gint64 width = pv_onnx_get_dim (context, 2, -1);

  if (queries->rank != CACHE_RANK)
    width = pv_dim_multiply (pv_onnx_divide (width, pv_onnx_get_size (context, "kv_num_heads")),
                             pv_onnx_get_size (context, "q_num_heads"));
  context->out[0].shape = pv_onnx_resize_last (*queries, width);
  extend_caches (context);
  return TRUE;
}

static gboolean
infer_multi_head (const PvOpContext *context, GError **error)
{
  gint64 width = pv_onnx_get_dim (context, 2, -1);

  if (pv_onnx_get_dim (context, 2, CACHE_RANK - 1) != PV_UNKNOWN)
    width = pv_dim_multiply (width, pv_onnx_get_size (context, "num_heads"));
  context->out[0].shape = PV_SHAPE (pv_onnx_get_dim (context, 0, 0), pv_onnx_get_dim (context, 0, 1), width);
  extend_caches (context);
  return TRUE;
}

/* Without keys of their own, the first input has queries, keys and values side by side. */
static gboolean
infer_grouped (const PvOpContext *context, GError **error)
{
  gint64 n_heads = pv_onnx_get_size (context, "num_heads");
  gint64 n_all_heads = pv_dim_add (n_heads, pv_dim_multiply (2, pv_onnx_get_size (context, "kv_num_heads")));
  gint64 width = pv_onnx_get_dim (context, 0, -1);

  if (!pv_op_context_find_input (context, 1))
    width = pv_dim_multiply (pv_onnx_divide (width, n_all_heads), n_heads);
  context->out[0].shape = pv_onnx_resize_last (context->in[0]->shape, width);
  extend_caches (context);
  return TRUE;
}

/* The second input has the weights of queries, keys and values side by side. */
static gboolean
infer_projecting (const PvOpContext *context, GError **error)
{
  gint64 width = pv_onnx_node_get_int_at (context->node, "qkv_hidden_sizes", 2,
                                          pv_onnx_divide (pv_onnx_get_dim (context, 1, -1), 3));

  context->out[0].shape = pv_onnx_resize_last (context->in[0]->shape, MAX (width, PV_UNKNOWN));
  return TRUE;
}

static gboolean
infer_embedding (const PvOpContext *context, GError **error)
{
  gint64 batch = pv_onnx_get_dim (context, 0, 0);
  PvShape embedded = PV_SHAPE (batch, pv_onnx_get_dim (context, 0, 1), pv_onnx_get_dim (context, 2, -1));

  pv_onnx_set_shape (context, 0, embedded);
  pv_onnx_set_shape (context, 1, PV_SHAPE (batch));
  pv_onnx_set_shape (context, 2, embedded);
  return TRUE;
}

/* There are two products: one for the scores, and one for their sum over the values. */
static void
refine_attention (const PvOpContext *context, PvWork *work)
{
  gint64 n_keys = count_positions (context, pv_op_context_find_input (context, 1) ? 1 : 0);
  gint64 n_past = count_positions (context, context->op->input);

  work->operations = 4 * pv_tensor_info_guess_count (pv_work_get_output (context))
                     * ((double) MAX (n_keys, 1) + (double) MAX (n_past, 0));
}

static void
refine_projecting (const PvOpContext *context, PvWork *work)
{
  const PvShape *in = &pv_work_get_input (context, 0)->shape;
  double n_positions = pv_shape_guess_dim (in, 0) * pv_shape_guess_dim (in, 1);

  work->operations =
      2 * n_positions * pv_tensor_info_guess_count (pv_work_get_input (context, 1))
      + 4 * pv_tensor_info_guess_count (pv_work_get_output (context)) * pv_shape_guess_dim (in, 1);
}

static const PvOpCost attention_cost = { .kind = PV_WORK_PRODUCT, .refine = refine_attention };
static const PvOpCost projecting_cost = { .kind = PV_WORK_PRODUCT, .refine = refine_projecting };

const PvOp pv_onnx_attention_ops[] = {
  { .name = "Attention", .infer = infer_attention, .cost = &attention_cost, .input = 4 },
  { .name = "com.microsoft.MultiHeadAttention",
    .infer = infer_multi_head,
    .cost = &attention_cost,
    .input = 6 },
  { .name = "com.microsoft.GroupQueryAttention",
    .infer = infer_grouped,
    .cost = &attention_cost,
    .input = 3 },
  { .name = "com.microsoft.Attention com.microsoft.QAttention",
    .infer = infer_projecting,
    .cost = &projecting_cost },
  { .name = "com.microsoft.EmbedLayerNormalization", .infer = infer_embedding, .cost = &pv_cost_pick },
  { 0 },
};
