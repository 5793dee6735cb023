/* Attention as one op, as newer opsets and ONNX Runtime's optimiser for transformers write it. */
#include "core/frameworks/onnx/ops/pv-onnx-families.h"

/* The caches of keys and of values follow the result among the outputs. */
#define PRESENT_KEY 1
#define PRESENT_VALUE 2
#define SCORES 3

/* The inputs of an Attention that follow the queries, the keys and the values. */
enum
{
  MASK = 3,
  PAST_KEY,
  PAST_VALUE,
  KEY_LENGTHS,
};

/* When its scores are taken for the output of that name. */
enum
{
  SCALED,
  CAPPED,
  MASKED,
  NORMALISED,
};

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

/* The shape of an @input when it is laid out as a cache. The attribute @attr has its number of heads. */
static PvShape
split_shape (const PvOpContext *context, guint input, const char *attr)
{
  gint64 n_heads = pv_onnx_get_size (context, attr);
  const PvShape *shape = &context->in[input]->shape;

  if (shape->rank != CACHE_RANK - 1)
    return shape->rank == CACHE_RANK ? *shape : PV_SHAPE_UNKNOWN;
  return PV_SHAPE (shape->dim[0], n_heads, shape->dim[1], pv_onnx_divide (shape->dim[2], n_heads));
}

static gboolean
infer_attention (const PvOpContext *context, GError **error)
{
  const PvShape *queries = &context->in[0]->shape;
  gint64 width = pv_onnx_get_dim (context, 2, -1);
  gint64 n_past = pv_op_context_find_input (context, PAST_KEY) ? count_positions (context, PAST_KEY) : 0;
  PvShape scores;

  if (queries->rank != CACHE_RANK)
    width = pv_dim_multiply (pv_onnx_divide (width, pv_onnx_get_size (context, "kv_num_heads")),
                             pv_onnx_get_size (context, "q_num_heads"));
  context->out[0].shape = pv_onnx_resize_last (*queries, width);
  extend_caches (context);
  if (!pv_op_context_find_input (context, context->op->input))
    {
      pv_onnx_set_shape (context, PRESENT_KEY, split_shape (context, 1, "kv_num_heads"));
      pv_onnx_set_shape (context, PRESENT_VALUE, split_shape (context, 2, "kv_num_heads"));
    }

  scores = split_shape (context, 0, "q_num_heads");
  pv_onnx_set_shape (context, SCORES,
                     pv_onnx_resize_last (scores, pv_dim_add (count_positions (context, 1), n_past)));
  return TRUE;
}

/* Sets @heads to an @input, laid out as a cache. */
static gboolean
take_heads (const PvLowering *self, guint input, const char *attr, PvOperand *heads, GError **error)
{
  PvShape shape = split_shape (&self->context, input, attr);

  *heads = pv_emit_cast (self->program, &self->in[input], self->in[0].dtype);
  if (pv_shape_count (&shape) != pv_shape_count (&heads->shape) || pv_operand_is_empty (heads))
    return pv_op_context_fail (&self->context, error, _ ("a tensor of shape %s cannot be cut into its heads"),
                               PV_SHAPE_TEXT (&heads->shape));
  if (heads->shape.rank == CACHE_RANK)
    return TRUE;

  heads->shape = PV_SHAPE (shape.dim[0], shape.dim[2], shape.dim[1], shape.dim[3]);
  *heads = pv_emit_move_axis (self->program, heads, SEQUENCE_AXIS, 1);
  return TRUE;
}

/* Makes @heads the first output, which may have them side by side. */
static void
give_heads (const PvLowering *self, const PvOperand *heads)
{
  const PvShape *shape = &self->context.out[0].shape;

  self->out[0] =
      shape->rank == CACHE_RANK ? *heads : pv_emit_move_axis (self->program, heads, 1, SEQUENCE_AXIS);
  self->out[0].shape = *shape;
}

/* Sets @cache to the keys or the values in an @input, after those of the past, and gives that out. */
static gboolean
take_cache (const PvLowering *self, guint input, PvOperand *cache, GError **error)
{
  guint past = PAST_KEY + input - PRESENT_KEY;
  PvOperand parts[2];
  PvShape expected;

  if (!take_heads (self, input, "kv_num_heads", cache, error))
    return FALSE;

  if (pv_lowering_find_input (self, past))
    {
      expected = cache->shape;
      expected.dim[SEQUENCE_AXIS] = count_positions (&self->context, past);
      if (!pv_lowering_check_shape (self, past, past == PAST_KEY ? "past_key" : "past_value", &expected,
                                    error))
        return FALSE;
      parts[0] = pv_emit_cast (self->program, &self->in[past], cache->dtype);
      parts[1] = *cache;
      *cache = pv_emit_join (self->program, parts, G_N_ELEMENTS (parts), SEQUENCE_AXIS);
    }
  pv_lowering_give (self, input, cache);
  return TRUE;
}

/* @bias where @is_allowed is not 0, and else minus infinity. */
static PvOperand
forbid (PvProgram *program, const PvOperand *bias, const PvOperand *is_allowed)
{
  PvOperand condition = pv_emit_cast (program, is_allowed, PV_DTYPE_BOOL);
  PvOperand never = pv_emit_scalar (program, bias->dtype, -HUGE_VAL);

  return pv_emit_select (program, &condition, bias, &never);
}

/* Sets @bias from the node's mask. That may be too short, and then forbids the last keys. */
static gboolean
apply_mask (const PvLowering *self, const PvShape *scores, PvOperand *bias, GError **error)
{
  const PvOperand *mask = &self->in[MASK];
  PvOperand never = pv_emit_scalar (self->program, bias->dtype, -HUGE_VAL);
  PvShape covered =
      pv_onnx_resize_last (*scores, MIN (pv_onnx_get_dim (&self->context, MASK, -1), scores->dim[3]));
  PvShape padded = pv_onnx_resize_last (mask->shape, scores->dim[3]);

  if (mask->shape.rank > 0 && !pv_lowering_check_broadcast (self, MASK, "attn_mask", &covered, error))
    return FALSE;
  *bias = self->context.in[MASK]->dtype == PV_DTYPE_BOOL ? forbid (self->program, bias, mask)
                                                         : pv_emit_cast (self->program, mask, bias->dtype);
  *bias = pv_emit_pad (self->program, bias, NULL, &padded, &never);
  return TRUE;
}

/* Forbids the keys that lie too far before or after each query, or beyond the length of their sequence. */
static void
apply_positions (const PvLowering *self, const PvShape *scores, PvOperand *bias)
{
  PvProgram *program = self->program;
  gint64 n_before = pv_node_get_int (self->context.node, "left_window_size", -1);
  gint64 n_after = pv_onnx_has_flag (&self->context, "is_causal")
                       ? 0
                       : pv_node_get_int (self->context.node, "right_window_size", -1);
  PvOperand keys = pv_emit_count (program, scores->dim[3]);
  PvOperand queries = pv_emit_count (program, scores->dim[2]);
  PvOperand start =
      pv_emit_scalar (program, PV_DTYPE_INT64, (double) MAX (count_positions (&self->context, PAST_KEY), 0));
  PvOperand lead, is_allowed;

  if (pv_lowering_find_input (self, KEY_LENGTHS))
    {
      start = pv_emit_cast (program, &self->in[KEY_LENGTHS], PV_DTYPE_INT64);
      start = pv_operand_along (&start, 0, CACHE_RANK);
      is_allowed = pv_emit_binary (program, PV_SCALAR_LESS, &keys, &start);
      *bias = forbid (program, bias, &is_allowed);
      start = pv_emit_by_scalar (program, PV_SCALAR_SUB, &start, (double) scores->dim[2]);
    }
  if (n_before < 0 && n_after < 0)
    return;

  queries = pv_operand_along (&queries, 0, 2);
  queries = pv_emit_binary (program, PV_SCALAR_ADD, &queries, &start);
  lead = pv_emit_binary (program, PV_SCALAR_SUB, &keys, &queries);
  is_allowed = n_before < 0 ? lead : pv_emit_by_scalar (program, PV_SCALAR_MAX, &lead, (double) -n_before);
  if (n_after >= 0)
    is_allowed = pv_emit_by_scalar (program, PV_SCALAR_MIN, &is_allowed, (double) n_after);
  is_allowed = pv_emit_binary (program, PV_SCALAR_EQUAL, &is_allowed, &lead);
  *bias = forbid (program, bias, &is_allowed);
}

/* The products of @heads with the keys or the values of their group. */
static PvOperand
multiply_by_group (PvProgram *program, const PvOperand *heads, const PvOperand *cache, gboolean is_transposed)
{
  const gint64 *dim = heads->shape.dim;
  PvOperand x = pv_operand_reshape (
      heads, &PV_SHAPE (dim[0], cache->shape.dim[1], dim[1] / cache->shape.dim[1] * dim[2], dim[3]));

  x = pv_emit_product (program, &x, FALSE, cache, is_transposed);
  return pv_operand_reshape (&x, &PV_SHAPE (dim[0], dim[1], dim[2], x.shape.dim[3]));
}

static void
offer_scores (const PvLowering *self, gint64 moment, const PvOperand *scores)
{
  if (CLAMP (pv_node_get_int (self->context.node, "qk_matmul_output_mode", SCALED), SCALED, NORMALISED)
      == moment)
    pv_lowering_give (self, SCORES, scores);
}

static PvOperand
score (const PvLowering *self, const PvOperand *queries, const PvOperand *keys)
{
  double cap = pv_onnx_get_real (&self->context, "softcap", 0);
  PvOperand scores = multiply_by_group (self->program, queries, keys, TRUE);

  scores = pv_emit_by_scalar (
      self->program, PV_SCALAR_MUL, &scores,
      pv_onnx_get_real (&self->context, "scale", 1 / sqrt ((double) queries->shape.dim[3])));
  offer_scores (self, SCALED, &scores);
  if (cap > 0)
    {
      scores = pv_emit_by_scalar (self->program, PV_SCALAR_DIV, &scores, cap);
      scores = pv_emit_unary (self->program, PV_SCALAR_TANH, &scores);
      scores = pv_emit_by_scalar (self->program, PV_SCALAR_MUL, &scores, cap);
    }
  offer_scores (self, CAPPED, &scores);
  return scores;
}

/* Turns @scores into weights. A query that may see no key gives none any weight. */
static gboolean
normalise (const PvLowering *self, PvOperand *scores, GError **error)
{
  PvOperand nothing = pv_emit_scalar (self->program, scores->dtype, 0);
  PvOperand bias = nothing;
  PvOperand sees_any;

  if (pv_lowering_find_input (self, MASK) && !apply_mask (self, &scores->shape, &bias, error))
    return FALSE;
  apply_positions (self, &scores->shape, &bias);

  if (bias.buffer != nothing.buffer)
    *scores = pv_emit_binary (self->program, PV_SCALAR_ADD, scores, &bias);
  offer_scores (self, MASKED, scores);
  *scores = pv_emit_softmax (self->program, scores, 1u << (CACHE_RANK - 1));
  if (bias.shape.rank > 0)
    {
      sees_any = pv_emit_reduce (self->program, PV_REDUCER_MAX, &bias, 1u << (bias.shape.rank - 1));
      sees_any = pv_emit_by_scalar (self->program, PV_SCALAR_NOT_EQUAL, &sees_any, -HUGE_VAL);
      *scores = pv_emit_binary (self->program, PV_SCALAR_IF_NOT_ZERO, scores, &sees_any);
    }
  offer_scores (self, NORMALISED, scores);
  return TRUE;
}

static gboolean
lower_attention (const PvLowering *self, GError **error)
{
  PvOperand queries, keys, values, weights;

  if (!take_heads (self, 0, "q_num_heads", &queries, error) || !take_cache (self, PRESENT_KEY, &keys, error)
      || !take_cache (self, PRESENT_VALUE, &values, error)
      || !pv_onnx_check_count (self, KEY_LENGTHS, "nonpad_kv_seqlen", queries.shape.dim[0], error))
    return FALSE;
  if (keys.shape.dim[0] != queries.shape.dim[0] || queries.shape.dim[1] % keys.shape.dim[1] != 0
      || self->in[2].shape.rank != self->in[0].shape.rank
      || !pv_shape_equal (&keys.shape, &PV_SHAPE (values.shape.dim[0], values.shape.dim[1],
                                                  values.shape.dim[2], queries.shape.dim[3])))
    return pv_op_context_fail (
        &self->context, error, _ ("its queries %s, keys %s and values %s do not suit each other"),
        PV_SHAPE_TEXT (&queries.shape), PV_SHAPE_TEXT (&keys.shape), PV_SHAPE_TEXT (&values.shape));

  weights = score (self, &queries, &keys);
  if (!normalise (self, &weights, error))
    return FALSE;
  values = multiply_by_group (self->program, &weights, &values, FALSE);
  give_heads (self, &values);
  return TRUE;
}

/* Sets @figures to the cosines or the sines in an @input, as [batch, 1, sequence, pairs]. The last input may
 * pick them. */
static gboolean
take_angles (const PvLowering *self, guint input, const PvShape *pairs, PvOperand *figures, GError **error)
{
  const PvOperand *positions = pv_lowering_find_input (self, 3);
  PvShape expected = PV_SHAPE (pairs->dim[0], pairs->dim[2], pairs->dim[3]);

  if (!pv_lowering_check_shape (self, 3, "position_ids", &PV_SHAPE (pairs->dim[0], pairs->dim[2]), error))
    return FALSE;
  if (positions)
    expected = PV_SHAPE (MAX (pv_onnx_get_dim (&self->context, input, 0), 1), pairs->dim[3]);
  if (!pv_lowering_check_shape (self, input, input == 1 ? "cos_cache" : "sin_cache", &expected, error))
    return FALSE;

  *figures = positions ? pv_emit_gather (self->program, &self->in[input], positions, 0, 0) : self->in[input];
  pv_shape_insert (&figures->shape, 1, 1);
  return TRUE;
}

/* Each pair of a head's first elements is turned by an angle. The two lie side by side, or half of them
 * apart. */
static gboolean
lower_rotation (const PvLowering *self, GError **error)
{
  PvProgram *program = self->program;
  int pair_axis = pv_onnx_has_flag (&self->context, "interleaved") ? CACHE_RANK : CACHE_RANK - 1;
  gint64 width = pv_onnx_get_size (&self->context, "rotary_embedding_dim");
  PvOperand heads, cosines, sines, signs, crossed, parts[2];
  PvShape pairs;

  if (!take_heads (self, 0, "num_heads", &heads, error))
    return FALSE;
  width = width > 0 ? MIN (width, heads.shape.dim[3]) : heads.shape.dim[3];
  pairs = pv_onnx_resize_last (heads.shape, width / 2);
  if (!take_angles (self, 1, &pairs, &cosines, error) || !take_angles (self, 2, &pairs, &sines, error))
    return FALSE;

  width -= width % 2;
  pv_shape_insert (&pairs, pair_axis, 2);
  pv_shape_insert (&cosines.shape, pair_axis, 1);
  pv_shape_insert (&sines.shape, pair_axis, 1);
  signs = pv_emit_reals (program, heads.dtype, &PV_SHAPE (2), (const double[]){ -1, 1 });
  signs = pv_operand_along (&signs, pair_axis, pairs.rank);
  sines = pv_emit_binary (program, PV_SCALAR_MUL, &sines, &signs);

  parts[0] = pv_emit_slices (program, &heads, CACHE_RANK - 1, 0, width);
  parts[0].shape = pairs;
  crossed = pv_emit_reverse (program, &parts[0], 1u << pair_axis);
  crossed = pv_emit_binary (program, PV_SCALAR_MUL, &crossed, &sines);
  parts[0] = pv_emit_binary (program, PV_SCALAR_MUL, &parts[0], &cosines);
  parts[0] = pv_emit_binary (program, PV_SCALAR_ADD, &parts[0], &crossed);
  parts[0].shape = pv_onnx_resize_last (heads.shape, width);
  parts[1] = pv_emit_slices (program, &heads, CACHE_RANK - 1, width, heads.shape.dim[3] - width);
  heads = pv_emit_join (program, parts, pv_operand_is_empty (&parts[1]) ? 1 : 2, CACHE_RANK - 1);
  give_heads (self, &heads);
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
  { .name = "Attention",
    .infer = infer_attention,
    .cost = &attention_cost,
    .lower = lower_attention,
    .dtypes = PV_ANY_RUNNABLE & ~PV_HALVES,
    .input = PAST_KEY },
  { .name = "RotaryEmbedding",
    .infer = pv_infer_same,
    .cost = &pv_onnx_cost_norm,
    .lower = lower_rotation,
    .dtypes = PV_NUMBERS },
  { .name = "com.microsoft.RotaryEmbedding", .infer = pv_infer_same, .cost = &pv_onnx_cost_norm },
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
